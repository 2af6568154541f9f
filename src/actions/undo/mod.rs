//! Takes back decisions, edits, saves and merges.
//!
//! An undo deletes nothing from the record, and does not touch the browser. It makes a change cease
//! to stand, so the next wanted tree is derived without that change. There are three kinds of change:
//!
//! - An **event**, such as a drop, is taken back by a further event that returns the item to the
//!   layer it was in. The steps that the verdict caused cease to stand with it.
//! - An **edit** of an item's tags or note is taken back by *flipping* its stamp, which adds the
//!   undo's batch to the stamp's list. The edit stands while that list has an odd length.
//! - A **step** that has a stamp, such as a move or a merge's addition, is flipped in the same way.
//!   So is the making or forgetting of a standing rule.
//!
//! An undo is a batch too, so a redo is simply the undo of an undo:
//!
//! ```text
//! batch 1: move a      stamp [1]        the move stands
//! batch 2: undo 1      stamp [1 2]      the move does not stand
//! batch 3: undo 2      stamp [1 2 3]    the move stands again
//! ```
//!
//! All that one batch did to one item, one folder or one rule is a [`Part`]. A part is taken back whole
//! or not at all, and a refused part does not stop the others. A part must never be reported as
//! taken back if the person would see no difference.
//!
//! # Example
//!
//! | Batch | Call                   | Wanted tree afterwards      | Outcome                     |
//! |-------|------------------------|-----------------------------|-----------------------------|
//! |       |                        | `In[a b c] Work[w] Home[h]` |                             |
//! | 1     | move `a b` to `Work`   | `In[c] Work[w a b] Home[h]` |                             |
//! | 2     | move `b` to `Home`     | `In[c] Work[w a] Home[h b]` |                             |
//! | 3     | undo batch 1           | `In[a c] Work[w] Home[h b]` | `a` taken back, `b` refused |
//! | 4     | undo batch 1, by force | `In[a c] Work[w] Home[h b]` | `b` withdrawn               |
//! | 5     | undo batch 2           | `In[a b c] Work[w] Home[h]` | `b` taken back              |
//!
//! Batch 1 has two parts, `a` and `b`. Batch 3 refuses `b`, because batch 2 *covers* the first move:
//! `b` would stay in `Home` anyway. Batch 4 flips that move all the same. The effect shows only in
//! batch 5, where `b` returns to `In` and not to `Work`.
//!
//! # The files, in the order in which they run
//!
//! 1. `gather` finds the parts that the call is aimed at.
//! 2. `objections` decides whether a part can be taken back. It asks `tags` about tags.
//! 3. `take_back` changes the state, with the help of a working copy of each ledger (`trial`).
//! 4. `notes` adds what the reply should tell the person, such as that a copy cannot return.

mod gather;
mod notes;
mod objections;
mod tags;
mod take_back;
mod trial;

#[cfg(test)]
mod tests;

use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::event_undo::UndoTarget;
use crate::collection::lifecycle::{BatchId, ItemIndex, Move, RefusalReason, State};
use crate::model::Text;
use objections::Judge;
use trial::{StepRef, Trial};

/// All that one batch did to one item or folder, and what came of undoing it.
#[derive(Default)]
pub struct Part {
    /// `None` for a folder, for a link that has no item, and for an unknown event id.
    pub item: Option<ItemIndex>,
    /// The title of a folder or of a link that has no item, or the description of a rule.
    pub title: Option<Text>,
    /// The event to take back, as an index into the item's history.
    pub event: Option<usize>,
    pub outcome: UndoOutcome,
    /// The move between layers that took the event back.
    pub moved: Option<Move>,
    /// The drop was taken back, but the person has deleted a copy, which does not return.
    pub lacks_a_copy: bool,
    /// The drop was taken back, but the person has given a copy another address, which it keeps.
    pub has_changed_copy: bool,
    /// The link will be made anew in Firefox, where the apply page cannot set tags or a keyword.
    pub loses_tags: bool,
    /// The rest was taken back, but a tag stays as the browser has it.
    pub keeps_browser_tags: bool,
    /// The batch being undone. `None` for an event outside any batch, such as a time-out.
    batch: Option<BatchId>,
    /// The edits to flip, as indexes into the item's edits.
    edits: Vec<usize>,
    /// The steps to flip.
    steps: Vec<StepRef>,
    /// The stamps of rules to flip, each as the rule's index and the stamp's index in that rule.
    rule_stamps: Vec<(usize, usize)>,
    /// Separators are taken back like anything else, but are neither counted nor reported.
    is_separator: bool,
}

impl Part {
    fn is_refused(&self) -> bool {
        matches!(self.outcome, UndoOutcome::Refused(_))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum UndoOutcome {
    #[default]
    TakenBack,
    /// The part was flipped only because the call has `force`, despite an objection such as that a
    /// later change covers it. It does not count as having come back.
    Withdrawn,
    Refused(RefusalReason),
}

/// Returns the undo's own batch, if it changed anything, and the outcome of each part.
/// For `UndoTarget::Events`, the parts are in the order of the ids.
pub fn undo(
    state: &mut State,
    catalog: &Catalog,
    call: &Call,
    target: &UndoTarget,
    force: bool,
) -> (Option<BatchId>, Vec<Part>) {
    catalog.record(state);
    let (batch, mut trials) = (call.batch_id(state), Trial::of_each_ledger(state));
    let mut parts = gather::parts(state, &trials, target, force);

    // Each part is judged after the parts before it have been taken back, since they may cover it.
    let judge = Judge { catalog, call, target, force, additions: Default::default() };
    for part in &mut parts {
        gather::skip_what_is_already_back(state, &trials, part);
        part.outcome = judge.outcome(state, &trials, part);
        if !part.is_refused() {
            part.keeps_browser_tags = tags::is_any_kept_by_the_browser(state, catalog, part);
            take_back::apply(state, &mut trials, call, &batch, part);
        }
    }
    take_back::refuse_cycles(state, &mut trials, &mut parts);
    take_back::store(state, catalog, trials, &parts);

    notes::note_missing_copies(state, catalog, &mut parts);
    take_back::follow_addresses_back(state, call, &parts);
    notes::note_lost_tags(state, catalog, &mut parts);
    parts.retain(|part| !part.is_separator);
    let changed = parts.iter().filter(|part| !part.is_refused()).count();
    (call.close(state, changed), parts)
}
