//! Filling in what earlier releases did not store, once, as the state is loaded.
//!
//! One migration cannot be done here. A source's first ledger is built from the edits of an earlier
//! release and from the browser's present tree, so `tree/migration.rs` does that.

use std::collections::BTreeSet;
use std::path::Path;

use super::clean_record;
use crate::collection::lifecycle::State;

pub fn migrate(state: &mut State, folder: &Path) {
    note_profiles_as_seen_together(state);
    load_what_the_first_release_left_out(state, folder);
    state.commit();
}

/// Earlier releases did not record which profiles were on a computer at the same time, so we assume
/// that all were. The first release listed its profiles only in the items.
fn note_profiles_as_seen_together(state: &mut State) {
    if state.header.sources.iter().any(|known| known.seen_with.is_some()) {
        return;
    }
    let known = state.header.sources.iter().filter(|known| known.taken_in).map(|known| &known.id);
    let listed = state.items().iter().flat_map(|item| &item.sources).map(|entry| &entry.source);
    let older: BTreeSet<_> = known.chain(listed).filter(|id| id.is_profile()).collect();
    let older: Vec<_> = older.into_iter().filter(|id| !id.is_of_node_package()).cloned().collect();
    for id in &older {
        let others = older.iter().filter(|other| *other != id).cloned().collect();
        state.known_source_mut(id).seen_with = Some(others);
    }
}

/// The first release noted which drops it had exported only in its record of that export.
fn load_what_the_first_release_left_out(state: &mut State, folder: &Path) {
    let dropped = state.having(|status| status.has_uncovered_drop).map(|at| state.item(at));
    let sources: BTreeSet<_> =
        dropped.flat_map(|item| &item.sources).map(|it| &it.source).collect();
    let records = sources.into_iter().filter_map(|source| {
        Some((source.clone(), clean_record::load(folder, source).ok()??.removed))
    });
    state.left_out_by_first_release = records.collect();
}
