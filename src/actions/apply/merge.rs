//! Recording a merge as a batch, whose additions wait like any other change.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::merge_choice::{Lacking, Merge};
use crate::actions::organize::request::Mistake;
use crate::actions::take_in::take_in;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::{Act, Cause, Presence, StepId, Tracked};
use crate::collection::lifecycle::{BatchId, State};
use crate::collection::tree::{Draft, Fate, SourceTree};
use crate::model::Scan;

#[derive(Default)]
pub struct Merged {
    pub batch: Option<BatchId>,
    /// How many links are another browser's own pages.
    pub left_out: usize,
    /// How many the person unticked or deleted after an earlier merge.
    pub left_by_you: usize,
    /// How many have timed out, and are left out because the call has `alsoTimedOut` too.
    pub timed_out: usize,
    /// How many would have gone into a protected folder.
    pub protected: usize,
    /// How many take over tags, a note or a keyword from another copy.
    pub annotated: usize,
}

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
    // Only an item can be added, and taken out again by an undo.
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
    let (added, mut merged) = add_what_is_lacking(state, merge, &catalog, &stamp)?;
    merged.batch = match replaced.as_ref().and_then(EditStamp::made_by) {
        Some(batch) => {
            *count_of(state, batch).unwrap_or(&mut 0) += added;
            Some(batch.clone())
        }
        None => call.close(state, added),
    };
    Ok(merged)
}

fn count_of<'a>(state: &'a mut State, id: &BatchId) -> Option<&'a mut usize> {
    let batches = Arc::make_mut(&mut state.header.batches);
    batches.iter_mut().rfind(|batch| batch.batch_id == *id).map(|batch| &mut batch.count)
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

/// The batch of the latest waiting addition, unless some of that batch has reached the browser.
fn unapplied_stamp(target: &SourceTree, waiting: &[StepId]) -> Option<EditStamp> {
    let steps = &target.wanted.ledger.steps;
    let stamp = steps[*waiting.last()?].stamp()?;
    let is_applied = steps.iter().any(|step| step.reached && step.stamp() == Some(stamp));
    (!is_applied).then(|| stamp.clone())
}

/// Cancels for good each waiting addition that this merge would not make: its source has deleted
/// or moved the link, or `mergeInto` is another folder. A link that was edited here since stays.
/// Returns whether there was any.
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
        let batch = ledger.steps[id].stamp().and_then(EditStamp::made_by);
        if let Some(count) = batch.and_then(|batch| count_of(state, batch)) {
            *count = count.saturating_sub(1);
        }
    }
    state.set_ledger(&merge.source.id, ledger);
    true
}

/// Returns how many changes that makes.
fn add_what_is_lacking(
    state: &mut State,
    merge: &Merge,
    catalog: &Catalog,
    stamp: &EditStamp,
) -> Result<(usize, Merged), Mistake> {
    let wanted = &catalog.trees()[0].wanted;
    let Lacking { additions, left_out, left_by_you, timed_out } = merge.lacking(state, catalog);
    // After the undo of an applied merge, its links are in the browser until the next Apply.
    let undone = wanted.order.iter().filter(|id| wanted.is_undone_addition(**id));
    let mut still_there: HashMap<_, _> = (undone.map(|id| (*id, &wanted.entries[*id])))
        .filter(|(_, entry)| entry.fate == Fate::Leaves)
        .filter_map(|(id, entry)| Some(((&wanted.bookmark(id)?.url, entry.parent), entry.node?)))
        .collect();

    let (mut draft, in_account) = (Draft::new(wanted), wanted.is_mostly_in_account());
    let (mut kept, mut protected) = (Vec::new(), 0);
    for addition in &additions {
        let folder = merge.destination(addition, catalog, &draft, in_account)?.make(&mut draft);
        if draft.is_protected(folder) {
            protected += 1;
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
    let annotated = annotations.len();
    for (position, edit) in annotations {
        state.amend(position, |changes| changes.edits.push(edit));
    }
    let count = additions.len() - protected + annotated;
    Ok((count, Merged { batch: None, left_out, left_by_you, timed_out, protected, annotated }))
}
