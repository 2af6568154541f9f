//! The Node package names some profiles otherwise than we do. Under an id that no scan answers
//! to, a link could never be found to have left its browser.

use std::collections::BTreeMap;

use super::{Position, State};
use crate::model::{Reading, Scan, SourceId};

/// Gives each foreign id's links to the profile that holds most of them. `scans` are of all sources.
pub fn take_over_ids(state: &mut State, scans: &[Scan]) {
    let is_ours = |id: &SourceId| {
        !id.is_profile()
            || scans.iter().any(|scan| scan.source.id == *id)
            || state.header.sources.iter().any(|known| known.id == *id)
    };
    let mut foreign: BTreeMap<SourceId, Vec<Position>> = BTreeMap::new();
    for (position, item) in state.items().iter().enumerate().filter(|(_, item)| !item.source_gone) {
        for entry in item.sources.iter().filter(|entry| !is_ours(&entry.source)) {
            foreign.entry(entry.source.clone()).or_default().push(position);
        }
    }
    for (id, positions) in foreign {
        let held_by = |reading: &Reading| {
            let urls = positions.iter().map(|position| &state.item(*position).url);
            urls.filter(|url| reading.outline.copies_of(url).next().is_some()).count()
        };
        let profiles = scans.iter().filter(|scan| scan.proves_absence());
        let best = profiles
            .filter_map(|scan| Some((held_by(scan.outcome.as_ref().ok()?), &scan.source.id)))
            .max();
        let Some((_, heir)) = best.filter(|(held, _)| held * 3 >= positions.len() * 2) else {
            continue;
        };
        for position in positions {
            let mut item = state.item(position).clone();
            if item.sources.iter().any(|entry| entry.source == *heir) {
                item.sources.retain(|entry| entry.source != id);
            }
            for entry in item.sources.iter_mut().filter(|entry| entry.source == id) {
                entry.source = heir.clone();
            }
            state.revise(position, item);
        }
    }
}
