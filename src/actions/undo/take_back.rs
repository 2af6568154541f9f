//! Changes the state for the parts that were not refused. Events and edits change in the state at
//! once. Steps are flipped in the trials, and reach the state only through `store`.

use foldhash::HashSet;

use super::{Part, StepRef, Trial, UndoOutcome};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::event_undo::{flip_edit, undo_event};
use crate::collection::lifecycle::url_change::join;
use crate::collection::lifecycle::{BatchId, RefusalReason, State, Status};
use crate::collection::tree::{cover_drops, folders_in_cycles, follow_addresses};

/// Takes back the part's event, and flips its edits and steps. `by` is the undo's own batch.
pub fn apply(state: &mut State, trials: &mut [Trial], call: &Call, by: &BatchId, part: &mut Part) {
    if let Some(position) = part.item {
        part.moved = part.event.map(|event| undo_event(state, call, (position, event)));
        part.edits.iter().for_each(|index| flip_edit(state, position, *index, by));
    }
    for &(rule, index) in &part.rule_stamps {
        state.rules_mut()[rule].stamps[index].flip(by.clone());
    }
    for &(number, id) in &part.steps {
        trials[number].is_changed = true;
        if let Some(stamp) = trials[number].ledger.steps[id].stamp_mut() {
            stamp.flip(by.clone());
        }
    }
}

/// Refuses the parts that would put a folder inside itself, and cancels their flips.
///
/// With `A[B]`, move `B` out of `A`, and then `A` into `B`. Undoing only the first move would put each
/// folder inside the other. Undoing both is fine, so this can be judged only after all the flips.
pub fn refuse_cycles(state: &State, trials: &mut [Trial], parts: &mut [Part]) {
    for (number, Trial { ledger, is_changed, .. }) in trials.iter_mut().enumerate() {
        // Cancelling a flip can close another cycle, so look again until no part is refused.
        let mut may_have_cycle = *is_changed;
        while may_have_cycle {
            may_have_cycle = false;
            let members: HashSet<_> = folders_in_cycles(ledger, state).into_iter().collect();
            for part in parts.iter_mut().filter(|part| !part.is_refused()) {
                let moves_a_member = |&(of, id): &StepRef| {
                    of == number
                        && members.contains(&ledger.steps[id].node)
                        && ledger.steps[id].act.is_put()
                };
                if part.steps.iter().any(moves_a_member) {
                    part.outcome = UndoOutcome::Refused(RefusalReason::FolderInsideItself);
                    may_have_cycle = true;
                    for &(_, id) in &part.steps {
                        if let Some(stamp) = ledger.steps[id].stamp_mut() {
                            stamp.cancel_flip();
                        }
                    }
                }
            }
        }
    }
}

/// Stores the flipped steps, and drops the copies of the links whose saving was undone.
pub fn store(state: &mut State, catalog: &Catalog, trials: Vec<Trial>, parts: &[Part]) {
    let moves: Vec<_> = parts.iter().filter_map(|part| part.moved).collect();
    cover_drops(state, catalog.trees(), &moves, DropReason::Unsaved, &|_, _| false);
    // `cover_drops` stores ledgers that lack the flips, and may have further steps at the end.
    // So the trial's steps replace only the start of the stored list.
    for Trial { source, mut ledger, .. } in trials.into_iter().filter(|trial| trial.is_changed) {
        let mut stored = (*state.header.ledgers[&source]).clone();
        stored.steps[..ledger.steps.len()].swap_with_slice(&mut ledger.steps);
        state.set_ledger(&source, stored);
    }
}

/// Lets each item follow its copies back to their former address. If that address has been saved
/// again meanwhile and is undecided, it takes over the verdict of the link that returns to it.
/// A link that is undecided because of this very undo does not, since that would cancel the undo.
pub fn follow_addresses_back(state: &mut State, call: &Call, parts: &[Part]) {
    let mut undecided: HashSet<_> = state.having(Status::is_undecided).collect();
    for moved in parts.iter().filter_map(|part| part.moved) {
        undecided.remove(&moved.item);
    }
    for (from, to) in follow_addresses(state) {
        if undecided.contains(&to) && state.status(from).is_retired {
            join(state, call, from, to);
        }
    }
}
