//! What an export settles in the state, and whether it still holds.

use std::collections::BTreeSet;

use super::cover::store;
use super::observe::observe;
use crate::lifecycle::changes::{Step, TrackedCopy};
use crate::lifecycle::{By, Item, LapsedBy, Position, State};
use crate::model::{Reading, Source, SourceId, SourceKind};

/// Ends what only the previous export asked for, and covers what this one leaves out besides the
/// recorded drops: every dropped URL of an export file, and on request what timed out.
pub fn prepare(state: &mut State, source: &Source, reading: &Reading, also_timed_out: bool) {
    let is_file = source.kind == SourceKind::Export;
    let is_left_out = |lapsed_by| match lapsed_by {
        Some(LapsedBy::Drop) => is_file,
        Some(LapsedBy::Expiry) => also_timed_out,
        None => false,
    };
    let concerned: Vec<_> =
        state.having(|status| status.is_tracked || is_left_out(status.lapsed_by)).collect();
    for position in concerned {
        let item = state.item(position);
        let lapse = item.lapse_event().filter(|_| is_left_out(item.lapsed_by()));
        let mut copies: Vec<_> =
            item.copies().iter().filter(|copy| copy.source != source.id).cloned().collect();
        let is_tracked_here = copies.len() < item.copies().len();
        if !is_tracked_here && lapse.is_none() {
            continue;
        }
        for mut copy in observe(item, &source.id, reading).into_iter().map(|own| own.copy) {
            end_one_off_steps(item, &mut copy);
            if let Some(event) = lapse
                && !copy.is_dropped(item)
                && (is_file || timed_out_with_it(item, &copy))
            {
                copy.steps.push(Step::Drop { event });
            }
            copies.push(copy);
        }
        store(state, position, copies);
    }
}

/// `alsoTimedOut` and `mergeFrom` hold for one export, unless they were carried out.
fn end_one_off_steps(item: &Item, copy: &mut TrackedCopy) {
    let (is_there, has_arrived) = (copy.seen.is_some(), copy.arrived);
    copy.steps.retain(|step| match step {
        Step::Drop { event } if is_there => {
            item.history.get(*event).is_none_or(|own| own.by != By::Expiry)
        }
        Step::Add { .. } => has_arrived,
        _ => true,
    });
}

/// Saving or filing a link is a newer word than its timing out.
fn timed_out_with_it(item: &Item, copy: &TrackedCopy) -> bool {
    let folder = copy.origin.as_ref().and_then(|spot| spot.folder.as_deref());
    let entry = item.sources.iter().find(|entry| entry.source == copy.source);
    let is_listed = entry
        .is_some_and(|entry| item.folders_in(entry).iter().any(|own| own.as_deref() == folder));
    let was_saved_by_then = copy.added_at <= item.added_at.max(Some(item.entered_at));
    (is_listed || !copy.steps.is_empty()) && was_saved_by_then && !copy.overruled
}

/// Notes what the export asks of each copy and folder, so that it is known when it comes about.
pub fn record(state: &mut State, source: &SourceId) {
    let tracked: Vec<_> = state.having(|status| status.is_tracked).collect();
    for position in tracked {
        let item = state.item(position);
        let mut copies = item.copies().to_vec();
        for copy in copies.iter_mut().filter(|copy| copy.source == *source) {
            let wanted = copy.wanted(item);
            let earlier = copy.exported.pop();
            let earlier =
                earlier.filter(|own| !copy.is_same(own, &copy.seen) && !copy.is_same(own, &wanted));
            let is_asked = earlier.is_some() || copy.is_waiting(item);
            copy.exported = earlier.into_iter().chain(is_asked.then_some(wanted)).collect();
        }
        store(state, position, copies);
    }
    for edit in state.header.folder_edits.iter_mut().filter(|edit| edit.source == *source) {
        edit.exported = edit.is_waiting();
    }
}

/// The sources in which a folder, or a copy of one of `items`, should now be otherwise than
/// the latest export has it.
pub fn out_of_date(state: &State, items: impl Iterator<Item = Position>) -> BTreeSet<SourceId> {
    let mut sources = BTreeSet::new();
    for item in items.map(|position| state.item(position)) {
        for copy in item.copies() {
            if !sources.contains(&copy.source) && !copy.is_same(&copy.wanted(item), copy.promised())
            {
                sources.insert(copy.source.clone());
            }
        }
    }
    for edit in state.header.folder_edits.iter().filter(|edit| !edit.overruled) {
        if edit.is_waiting() != edit.exported {
            sources.insert(edit.source.clone());
        }
    }
    sources
}
