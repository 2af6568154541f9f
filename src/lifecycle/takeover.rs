//! A profile is known by what it is, and not only by its name: when it was made, and which links
//! it holds.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::{Item, State};
use crate::model::source::KnownSource;
use crate::model::text::short_hash;
use crate::model::{Scan, SourceId};

/// Whether a profile of this name is known, and the scan is of one that was made at another time.
pub fn is_namesake(known: &[KnownSource], scan: &Scan) -> bool {
    let has_other_dates = |it: &KnownSource| !it.created_at.is_empty() && !has_date_of(it, scan);
    !scan.created_at().is_empty()
        && known.iter().any(|it| it.id == scan.source.id && has_other_dates(it))
}

fn has_date_of(known: &KnownSource, scan: &Scan) -> bool {
    scan.created_at().iter().any(|at| known.created_at.contains(at))
}

/// It is the profile that was made at its time, or else the one whose links it holds, or a new one.
pub fn id_of_namesake(state: &State, scan: &Scan) -> SourceId {
    let name = scan.source.id.name();
    // Another path is another installation, which may be here too.
    let is_candidate = |it: &&KnownSource| {
        it.id == scan.source.id || (it.id.name() == name && scan.source.path == Path::new(&it.path))
    };
    let candidates = || state.header.sources.iter().filter(is_candidate);
    let known = candidates()
        .find(|it| has_date_of(it, scan))
        .or_else(|| candidates().find(|it| share_held(state, &it.id, scan) > 0.5));
    let new = || format!("{name}~{}", short_hash(scan.created_at()[0].to_string(), 6));
    known.map_or_else(|| SourceId(new().into()), |known| known.id.clone())
}

/// How much the scan holds of the links that the source had. Dropped ones may have left.
fn share_held(state: &State, source: &SourceId, scan: &Scan) -> f64 {
    let Ok(reading) = &scan.outcome else { return 0.0 };
    let (mut held, mut expected) = (0, 0);
    for position in state.having(|status| !status.source_gone) {
        let item = state.item(position);
        if !item.is_in(source) {
            continue;
        }
        let is_held = reading.outline.copies_of(&item.url).next().is_some();
        held += u32::from(is_held);
        expected += u32::from(is_held || !state.status(position).is_dropped());
    }
    // A namesake that has mostly other links is another computer's.
    if scan.source.id.name() == source.name() && held as usize * 4 < reading.outline.bookmarks.len()
    {
        return 0.0;
    }
    f64::from(held) / f64::from(expected.max(1))
}

/// Each profile that is not `here`, with the scan that holds most of its links. Nothing must
/// have been changed in that one, unless the id is one that only the Node package uses.
pub fn heirs<'a>(state: &State, scans: &'a [Scan], here: &[SourceId]) -> Vec<(SourceId, &'a Scan)> {
    let known = |id: &SourceId| state.header.sources.iter().find(|known| known.id == *id);
    let listings =
        state.items().iter().filter(|item| !item.source_gone).flat_map(|item| &item.sources);
    let is_gone = |id: &&SourceId| {
        !here.contains(id) && id.is_profile() && !known(id).is_some_and(|it| it.imported)
    };
    let gone: BTreeSet<_> = listings.map(|entry| &entry.source).filter(is_gone).collect();
    let mut found: Vec<(SourceId, &Scan)> = Vec::new();
    for id in gone {
        let is_new = |heir: &SourceId| {
            state.header.ledgers.get(heir).is_none_or(|ledger| ledger.steps.is_empty())
                && found.iter().all(|(_, taken)| taken.source.id != *heir)
        };
        let candidates = scans.iter().filter(|scan| {
            scan.proves_absence() && (known(id).is_none() || is_new(&scan.source.id))
        });
        let best = candidates
            .map(|scan| (share_held(state, id, scan), scan))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        found.extend(best.filter(|(share, _)| *share > 0.5).map(|(_, scan)| (id.clone(), scan)));
    }
    found
}

/// Gives `heir` all that is recorded of `source`.
pub fn hand_over(state: &mut State, source: &SourceId, heir: &SourceId) {
    for position in 0..state.items().len() {
        let known = state.item(position);
        if !known.is_in(source) && known.changes.is_none() {
            continue;
        }
        let mut item = known.clone();
        if item.is_in(heir) {
            item.sources.retain(|entry| entry.source != *source);
        }
        item.source_ids().filter(|id| *id == source).for_each(|id| *id = heir.clone());
        if item != *known {
            state.revise(position, item);
        }
    }
    if let Some(ledger) = state.header.ledgers.remove(source) {
        state.change_ledger(heir, Arc::unwrap_or_clone(ledger));
    }
    if let Some(at) = state.header.sources.iter().position(|known| known.id == *source) {
        let known = KnownSource { id: heir.clone(), ..state.header.sources.remove(at) };
        state.header.sources.retain(|other| other.id != *heir);
        state.header.sources.push(known);
    }
}

impl Item {
    fn source_ids(&mut self) -> impl Iterator<Item = &mut SourceId> {
        let in_changes = self.changes.iter_mut().flat_map(|changes| {
            let earlier = changes.edits.iter_mut().flat_map(|edit| &mut edit.other_record);
            (earlier.flat_map(|record| &mut record.sources).map(|entry| &mut entry.source))
                .chain(changes.drops.iter_mut().flat_map(|record| &mut record.unread))
                .chain(changes.lost_from.iter_mut().map(|(source, _)| source))
                .chain(&mut changes.protected_in)
        });
        self.sources.iter_mut().map(|entry| &mut entry.source).chain(in_changes)
    }
}
