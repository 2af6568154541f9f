//! Chooses the profiles in which `today` has to look for new and deleted links. Looking is a pass
//! over every link, so it is skipped while neither the profile nor the state has changed.

use std::sync::{Arc, Weak};

use super::Session;
use super::error::ToolError;
use crate::collection::lifecycle::{Item, State};
use crate::model::{Reading, Scan, SourceKind};

/// The readings that `today` last took in, and the version of the state afterwards.
#[derive(Default)]
pub struct Noticed {
    readings: Vec<Weak<Reading>>,
    version: u64,
}

impl Session {
    /// The scans that `today` should take in: current and complete readings of known profiles,
    /// which may hold something new.
    pub fn unnoticed(&mut self, scans: &[Scan]) -> Result<Vec<Scan>, ToolError> {
        let state = self.store.as_mut().map_err(|error| error.clone())?.read()?;
        let has_news = |reading: &Arc<Reading>| {
            let is_noticed = |old: &Weak<Reading>| old.as_ptr() == Arc::as_ptr(reading);
            let is_state_unchanged = self.noticed.version == state.version();
            let is_old_news = is_state_unchanged && self.noticed.readings.iter().any(is_noticed);
            !reading.is_incomplete() && !is_old_news
        };
        let chosen = scans.iter().filter(|scan| {
            scan.outcome.as_ref().is_ok_and(has_news)
                && self.sources.is_current(&scan.source)
                && is_known_profile(state, scan)
                && !is_emptied(state, scan)
        });
        Ok(chosen.cloned().collect())
    }

    /// Call this after an update has taken in what `unnoticed` returned for `scans`.
    pub fn mark_noticed(&mut self, scans: &[Scan]) -> Result<(), ToolError> {
        let readings = scans.iter().flat_map(|scan| &scan.outcome).map(Arc::downgrade).collect();
        self.noticed = Noticed { readings, version: self.last_state()?.version() };
        Ok(())
    }
}

/// Whether the source had links and now has none. Its file may only be missing for a while, so
/// `today` must not conclude that the links were deleted. Only `intake` may do that.
pub fn is_emptied(state: &State, scan: &Scan) -> bool {
    let is_listed = |item: &Item| item.is_in(&scan.source.id);
    scan.bookmarks().is_empty()
        && state.having(|status| !status.source_gone).any(|at| is_listed(state.item(at)))
}

/// Whether the scan is of a browser profile that has been taken in. Earlier releases and the Node
/// package recorded that only in the items, so those are searched too.
fn is_known_profile(state: &State, Scan { source, .. }: &Scan) -> bool {
    let is_listed = || state.items().iter().any(|item| state.has_seen(item, &source.id));
    source.kind != SourceKind::Export && (state.has_taken_in(&source.id) || is_listed())
}
