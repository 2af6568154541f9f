//! Records a merge as a batch, whose additions wait for Apply like any other change. `merge_choice`
//! chooses what to add. A merge never changes the bookmarks of the sources that it takes from.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::merge_choice::{Merge, Merged};
use crate::actions::organize::request::Mistake;
use crate::actions::take_in::take_in;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::{Act, Cause, Presence, StepId, Tracked};
use crate::collection::lifecycle::{BatchId, State};
use crate::collection::tree::{Draft, Fate, SourceTree};
use crate::model::Scan;

/// `scans` has the target first, and then those of the merged sources that can be read.
///
/// If an earlier merge of the same sources has not been applied, this one takes its place: it
/// keeps that batch's id, and the batch then holds what the sources have now.
pub fn merge(
    state: &mut State,
    call: &Call,
    merge: &Merge,
    scans: &[Scan],
    fresh_ms: i64,
) -> Result<Merged, Mistake> {
    // Take the merged sources in first, because only a link that has an item can be added and undone.
    take_in(state, &scans[1..], call.at, fresh_ms, |_| ());
    let mut catalog = Catalog::new(state, scans);
    let waiting = waiting_additions(state, merge, &catalog.trees()[0]);
    // With `alsoTimedOut` the call may have begun a batch, and one undo is to take back all of the call.
    let has_begun =
        state.header.batches.last().is_some_and(|it| it.batch_id == call.batch_id(state));
    let replaced = if has_begun { None } else { unapplied_stamp(&catalog.trees()[0], &waiting) };
    if cancel_outdated(state, merge, &catalog, &waiting) {
        catalog = Catalog::new(state, scans);
    }
    let stamp = replaced.clone().unwrap_or_else(|| call.stamp(state));
    let mut merged = Merged::default();
    let added = add_what_is_lacking(state, merge, &catalog, &stamp, &mut merged)?;
    merged.batch = match replaced.as_ref().and_then(EditStamp::made_by) {
        Some(batch) => {
            recount(state, batch, |count| count + added);
            Some(batch.clone())
        }
        None => call.close(state, added),
    };
    Ok(merged)
}

/// Changes the number of changes that is recorded for a batch.
fn recount(state: &mut State, id: &BatchId, new_count: impl FnOnce(usize) -> usize) {
    let batches = Arc::make_mut(&mut state.header.batches);
    if let Some(batch) = batches.iter_mut().rfind(|batch| batch.batch_id == *id) {
        batch.count = new_count(batch.count);
    }
}

/// The steps that are still to add a link from one of the merged sources, oldest first.
fn waiting_additions(state: &State, merge: &Merge, target: &SourceTree) -> Vec<StepId> {
    let (wanted, ledger) = (&target.wanted, &target.wanted.ledger);
    let arriving = wanted.entries.iter().filter(|entry| entry.fate == Fate::Arrives);
    let arriving: HashSet<_> = arriving.filter_map(|entry| entry.node).collect();
    let is_from_them = |node: &Tracked| match node.merged_from() {
        Some(origin) => merge.from.contains(&origin.source),
        // An earlier release did not record the source, so the link's item has to tell.
        None => {
            let item = node.address().and_then(|url| state.find_url(url)).map(|at| state.item(at));
            !node.is_recovered()
                && !node.is_saved_here()
                && item.is_some_and(|it| merge.from.iter().any(|from| it.is_in(from)))
        }
    };
    let is_waiting = |id: &StepId| {
        let (step, node) = (&ledger.steps[*id], &ledger.nodes[ledger.steps[*id].node]);
        node.presence == Presence::ToBeCreated
            && is_from_them(node)
            && arriving.contains(&step.node)
            && ledger.is_addition(step)
            && step.stands(state)
    };
    ledger.step_ids().filter(is_waiting).collect()
}

/// The stamp of the latest waiting addition, unless some of its batch has reached the browser.
fn unapplied_stamp(target: &SourceTree, waiting: &[StepId]) -> Option<EditStamp> {
    let steps = &target.wanted.ledger.steps;
    let stamp = steps[*waiting.last()?].stamp()?;
    let is_applied = steps.iter().any(|step| step.reached && step.stamp() == Some(stamp));
    if is_applied { None } else { Some(stamp.clone()) }
}

/// Cancels for good each waiting addition that this merge would not make: its source has deleted
/// or moved the link, or `mergeInto` is another folder. A link that was edited here since stays.
/// Returns whether any addition was cancelled.
fn cancel_outdated(
    state: &mut State,
    merge: &Merge,
    catalog: &Catalog,
    waiting: &[StepId],
) -> bool {
    if waiting.is_empty() {
        return false;
    }
    let ledger = &catalog.trees()[0].wanted.ledger;
    let current = merge.origins(state, catalog);
    let edits = ledger.steps.iter().filter(|step| !ledger.is_addition(step) && step.stands(state));
    let edited: HashSet<_> = edits.map(|step| step.node).collect();
    let is_outdated = |id: &&StepId| {
        let node = ledger.steps[**id].node;
        !edited.contains(&node)
            && ledger.nodes[node].merged_from().is_none_or(|origin| !current.contains(origin))
    };
    let outdated: Vec<_> = waiting.iter().filter(is_outdated).collect();
    if outdated.is_empty() {
        return false;
    }
    let mut ledger = (**ledger).clone();
    for &id in outdated {
        ledger.steps[id].is_cancelled = true;
        if let Some(batch) = ledger.steps[id].stamp().and_then(EditStamp::made_by) {
            recount(state, batch, |count| count.saturating_sub(1));
        }
    }
    state.set_ledger(&merge.source.id, ledger);
    true
}

/// Stores the additions and the edits of tags and notes. Returns how many changes that makes.
fn add_what_is_lacking(
    state: &mut State,
    merge: &Merge,
    catalog: &Catalog,
    stamp: &EditStamp,
    counts: &mut Merged,
) -> Result<usize, Mistake> {
    let wanted = &catalog.trees()[0].wanted;
    let additions = merge.lacking(state, catalog, counts);
    // After the undo of an applied merge, its links are in the browser until the next Apply.
    // If this merge wants such a link in the same folder, it keeps that bookmark and adds no second one.
    let undone = wanted.order.iter().filter(|id| wanted.is_undone_addition(**id));
    let mut still_there: HashMap<_, _> = (undone.map(|id| (*id, &wanted.entries[*id])))
        .filter(|(_, entry)| entry.fate == Fate::Leaves)
        .filter_map(|(id, entry)| Some(((&wanted.bookmark(id)?.url, entry.parent), entry.node?)))
        .collect();

    let (mut draft, in_account) = (Draft::new(wanted), wanted.is_mostly_in_account());
    let mut kept = Vec::new();
    for addition in &additions {
        let folder = merge.destination(addition, catalog, &draft, in_account)?.make(&mut draft);
        if draft.is_protected(folder) {
            counts.protected += 1;
        } else if let Some(node) = still_there.remove(&(&addition.url, folder)) {
            kept.push(node);
        } else {
            draft.add_merged_link(folder, addition.link(state, catalog), merge.origin_of(addition));
        }
    }
    let mut ledger = draft.into_ledger(stamp, state).unwrap_or_else(|| (*wanted.ledger).clone());
    for node in kept {
        let step =
            ledger.add_step(node, Act::Put(ledger.nodes[node].origin), Cause::Edit(stamp.clone()));
        ledger.steps[step].reached = true;
    }
    state.set_ledger(&merge.source.id, ledger);

    let annotations = merge.annotations(state, catalog, &additions, stamp);
    counts.annotated = annotations.len();
    for (position, edit) in annotations {
        state.amend(position, |changes| changes.edits.push(edit));
    }
    Ok(additions.len() - counts.protected + counts.annotated)
}
