//! Which profiles `today` has to take in. Doing so is a pass over every link, so it is left out
//! while neither they nor the items have changed.

use std::sync::{Arc, Weak};

use super::Session;
use super::error::ToolError;
use crate::collection::lifecycle::{Item, State};
use crate::model::{Reading, Scan, SourceKind};

/// What was last taken in, and the state that this left.
#[derive(Default)]
pub struct Noticed {
    readings: Vec<Weak<Reading>>,
    version: u64,
}

impl Session {
    /// Those of `scans` that are of known profiles, were read whole and just now, and may have news.
    pub fn unnoticed(&mut self, scans: &[Scan]) -> Result<Vec<Scan>, ToolError> {
        let state = self.store.as_mut().map_err(|error| error.clone())?.read()?;
        let has_news = |reading: &Arc<Reading>| {
            let is_noticed = |old: &Weak<Reading>| old.as_ptr() == Arc::as_ptr(reading);
            !reading.is_incomplete()
                && (self.noticed.version != state.version()
                    || !self.noticed.readings.iter().any(is_noticed))
        };
        let chosen = scans.iter().filter(|scan| {
            scan.outcome.as_ref().is_ok_and(has_news)
                && self.sources.is_current(&scan.source)
                && is_known_profile(state, scan)
                && !is_emptied(state, scan)
        });
        Ok(chosen.cloned().collect())
    }

    /// After an update that has taken in what `unnoticed` gave for these scans.
    pub fn mark_noticed(&mut self, scans: &[Scan]) -> Result<(), ToolError> {
        let readings = scans.iter().flat_map(|scan| &scan.outcome).map(Arc::downgrade).collect();
        self.noticed = Noticed { readings, version: self.last_state()?.version() };
        Ok(())
    }
}

/// It had links and now has none, which only an `intake` is to take at its word.
pub fn is_emptied(state: &State, scan: &Scan) -> bool {
    let is_listed = |item: &Item| item.is_in(&scan.source.id);
    scan.bookmarks().is_empty()
        && state.having(|status| !status.source_gone).any(|at| is_listed(state.item(at)))
}

/// An earlier release, or the Node package, noted that only in the items.
fn is_known_profile(state: &State, Scan { source, .. }: &Scan) -> bool {
    let is_listed = || state.items().iter().any(|item| state.has_seen(item, &source.id));
    source.kind != SourceKind::Export && (state.has_taken_in(&source.id) || is_listed())
}
