//! Decides whether a part can be taken back, and if not, why. It never changes the state.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::UndoOutcome::{Refused, TakenBack, Withdrawn};
use super::{Part, Trial, UndoOutcome, tags};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::{DropReason, Edit};
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::event_undo::UndoTarget;
use crate::collection::lifecycle::ledger::{Act, Ledger, NodeId, NodeKind, Step, StepId};
use crate::collection::lifecycle::{RefusalReason, State};
use crate::collection::tree::{SourceTree, is_to_hold_something};
use crate::model::page_key::page_key;
use crate::model::{SourceId, Text};

/// What stays the same for all the parts of one undo.
pub struct Judge<'a> {
    /// The catalog from before the undo.
    pub catalog: &'a Catalog,
    pub call: &'a Call,
    pub target: &'a UndoTarget,
    pub force: bool,
    /// The result of `standing_additions`, once it has been needed.
    pub additions: OnceCell<HashMap<(&'a SourceId, &'a Text), NodeId>>,
}

impl Judge<'_> {
    /// The first rule that applies gives the outcome.
    pub fn outcome(&self, state: &State, trials: &[Trial], part: &Part) -> UndoOutcome {
        if !self.call.is_authorized() {
            return Refused(RefusalReason::AiNotAuthorized);
        }
        if part.steps.iter().any(|&(number, id)| self.would_double(state, &trials[number], id)) {
            return Refused(RefusalReason::NotLatestEvent);
        }
        if part.item.is_none() && part.batch.is_none() {
            return Refused(RefusalReason::NotFound);
        }
        if !part.rule_stamps.is_empty() {
            return TakenBack;
        }
        if let (Some(position), Some(event)) = (part.item, part.event) {
            match self.target.objection(state.item(position), event, self.force) {
                Some(why) => return Refused(why),
                // The item changes its layer, so the undo shows even if its edits are covered.
                None if self.force || part.batch.is_none() => return TakenBack,
                None => {}
            }
        } else if part.edits.is_empty() && part.steps.is_empty() {
            return Refused(RefusalReason::NothingToUndo);
        }
        let objection = objection_unless_forced(state, trials, part)
            .or_else(|| tags::objection(state, self.catalog, part));
        match objection {
            None => TakenBack,
            Some(_) if self.force => Withdrawn,
            Some(why) => Refused(why),
        }
    }

    /// Whether flipping the step would add a link a second time. That happens when a merge is undone,
    /// another merge adds the same link, and then the first merge is redone.
    fn would_double(&self, state: &State, trial: &Trial, id: StepId) -> bool {
        let (step, node) = trial.step_and_node(id);
        if !trial.ledger.is_addition(step) || node.is_recovered() || step.stands(state) {
            return false;
        }
        let Some(url) = node.address() else { return false };
        let additions = self.additions.get_or_init(|| standing_additions(self.catalog));
        additions.get(&(&trial.source, url)).is_some_and(|other| *other != step.node)
    }
}

/// The links that we have added or are about to add, by source and URL.
fn standing_additions(catalog: &Catalog) -> HashMap<(&SourceId, &Text), NodeId> {
    let mut additions = HashMap::default();
    for SourceTree { source, wanted, .. } in catalog.trees() {
        for &id in wanted.order.iter().filter(|id| wanted.stays(**id)) {
            if wanted.is_our_addition(id)
                && let (Some(link), Some(node)) = (wanted.bookmark(id), wanted.entries[id].node)
            {
                additions.insert((source, &link.url), node);
            }
        }
    }
    additions
}

/// Why flipping the part's edits and steps would not give back what the person had before.
fn objection_unless_forced(state: &State, trials: &[Trial], part: &Part) -> Option<RefusalReason> {
    let edits = part.item.map_or(&[][..], |at| state.item(at).edits());
    let steps = || part.steps.iter().map(|&(number, id)| (&trials[number], id));
    let has_only_steps = part.edits.is_empty() && part.event.is_none();
    if part.edits.iter().any(|index| is_note_replaced(edits, *index)) {
        return Some(RefusalReason::NotLatestEvent);
    }
    match steps().find_map(|(trial, id)| covering_step(state, trial, id)) {
        Some(later) if later.is_by_hand() => return Some(RefusalReason::ChangedInBrowser),
        Some(_) => return Some(RefusalReason::NotLatestEvent),
        None => {}
    }
    if has_only_steps && steps().all(|(trial, id)| stays_deleted(state, trial, id)) {
        return Some(RefusalReason::DeletedInBrowser);
    }
    if steps().any(|(trial, id)| stands_for_another_copy(state, trial, id)) {
        return Some(RefusalReason::StandsForAnotherCopy);
    }
    None
}

/// Whether the edit wrote a note, and a later edit that stands has written another.
fn is_note_replaced(edits: &[Edit], index: usize) -> bool {
    edits[index].note.is_some()
        && edits[index + 1..].iter().any(|later| later.stamp.stands() && later.note.is_some())
}

/// A later step of another batch, or by hand, that stands and would hide the flip of this step.
fn covering_step<'a>(state: &State, trial: &'a Trial, id: StepId) -> Option<&'a Step> {
    let (ledger, step) = (&trial.ledger, &trial.ledger.steps[id]);
    let batch = step.stamp().map(EditStamp::made_by);
    let later_steps_of = |node: NodeId| {
        let newest_first = trial.steps_of.get(&node).into_iter().flatten().rev();
        newest_first
            .take_while(|later| **later > id)
            .map(|later| &ledger.steps[*later])
            .filter(|later| later.stands(state) && later.stamp().map(EditStamp::made_by) != batch)
    };
    if let Some(later) = later_steps_of(step.node).find(|later| covers(ledger, later, step)) {
        return Some(later);
    }
    // A move within one folder is also covered if we have sorted that folder since.
    let folder = folder_reordered_by(state, trial, id)?;
    later_steps_of(folder).find(|later| later.act.order().is_some() && !later.is_by_hand())
}

/// Whether `later` overrides `step`. Both are about the same node.
fn covers(ledger: &Ledger, later: &Step, step: &Step) -> bool {
    let is_link = ledger.nodes[step.node].kind == NodeKind::Link;
    let adds_or_drops = ledger.is_addition(step) || step.act.is_drop();
    match (&step.act, &later.act) {
        // Dropped again, unless the second drop only lets the node go along with its folder.
        (Act::Drop(_), Act::Drop(reason)) => *reason != DropReason::Along,
        // Taken out for having timed out, and filed somewhere since.
        (Act::Drop(DropReason::TimedOut), Act::Put(_)) => true,
        // Dropped, but the person unticked the drop or dragged the node back.
        (Act::Drop(_), Act::Put(_)) => later.is_by_hand(),
        // Moved twice, retitled twice, and so on: the later step wins.
        (first, second) if first.is_like(second) => true,
        // A link that the person has edited is theirs, and stays whether we add it or drop it.
        (_, Act::Title(_) | Act::Address(_)) => later.is_by_hand() && is_link && adds_or_drops,
        // Given another address, and dropped under that address.
        (Act::Address(_), Act::Drop(_)) => true,
        // The person unticked the node's arrival, so no change to the node can show. The addition
        // itself can still be undone, which lets a later merge offer the link again.
        (_, Act::Drop(_)) => later.is_by_hand() && !ledger.is_addition(step),
        _ => false,
    }
}

/// If the step moves its node to another slot of the same folder, returns that folder.
fn folder_reordered_by(state: &State, trial: &Trial, id: StepId) -> Option<NodeId> {
    let (step, node) = trial.step_and_node(id);
    let to = step.act.slot()?;
    let earlier = trial.steps_of[&step.node].iter().filter(|earlier| **earlier < id);
    let standing = earlier.map(|id| &trial.ledger.steps[*id]).filter(|step| step.stands(state));
    let from = standing.rev().find_map(|step| step.act.slot()).unwrap_or(node.origin);
    let folder = trial.positions[to].folder;
    if to != from && folder == trial.positions[from].folder { Some(folder) } else { None }
}

/// Whether the person has deleted the step's node, so that the flip has nothing to act on. There are
/// two exceptions: our own addition can always be undone, and a deleted folder is made anew if
/// something is to lie in it.
fn stays_deleted(state: &State, trial: &Trial, id: StepId) -> bool {
    let (step, node) = trial.step_and_node(id);
    if !node.is_deleted() || trial.is_standing_addition(state, step) {
        return false;
    }
    node.kind != NodeKind::Folder || !is_to_hold_something(&trial.ledger, state, step.node)
}

/// Whether the step added a link that has since become the survivor of the person's own copy. If a
/// merge added `a`, and their own copy of that page was then removed as a duplicate, undoing the merge
/// would take away the copy in whose favour theirs was removed.
fn stands_for_another_copy(state: &State, trial: &Trial, id: StepId) -> bool {
    let (step, node) = trial.step_and_node(id);
    if !trial.is_standing_addition(state, step) || !node.is_present() {
        return false;
    }
    let Some(url) = node.address() else { return false };
    let by_page = trial.conditional_drops.get_or_init(|| conditional_drops(&trial.ledger));
    let Some(drops) = by_page.get(&page_key(url)) else { return false };
    drops.iter().any(|drop| *drop > id && trial.ledger.steps[*drop].stands(state))
}

/// The steps that drop one of the person's own copies in favour of another copy, by page key.
fn conditional_drops(ledger: &Ledger) -> HashMap<String, Vec<StepId>> {
    let mut by_page: HashMap<_, Vec<_>> = HashMap::default();
    for (id, step) in ledger.step_ids().zip(&ledger.steps) {
        let node = &ledger.nodes[step.node];
        if matches!(step.act, Act::Drop(DropReason::Repeat | DropReason::NearCopy))
            && !node.made
            && let Some(url) = node.address()
        {
            by_page.entry(page_key(url)).or_default().push(id);
        }
    }
    by_page
}
