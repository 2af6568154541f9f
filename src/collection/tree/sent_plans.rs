//! What has become of the exported changes, by the receipts or else by the look of the tree.

use foldhash::{HashMap, HashSet};

use super::bind::Made;
use super::looks_applied::{LooksApplied, TreeSigns};
use super::seen::Seen;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Outcome, PlannedChange, Presence,
};

/// The changes that were exported, and what is known of each.
pub struct PlanProgress {
    by_node: HashMap<NodeId, Vec<ChangeRef>>,
    /// For each export.
    looks_applied: Vec<LooksApplied>,
    /// The nodes to which a change has just been seen to happen.
    changed: HashSet<NodeId>,
}

/// Which export, and which of its changes.
#[derive(Clone, Copy)]
struct ChangeRef {
    at: usize,
    number: usize,
}

impl PlanProgress {
    pub fn of(ledger: &Ledger) -> PlanProgress {
        let mut by_node: HashMap<_, Vec<_>> = HashMap::default();
        for (at, export) in ledger.sent_plans.iter().enumerate() {
            for (number, change) in export.changes.iter().enumerate() {
                by_node.entry(change.node).or_default().push(ChangeRef { at, number });
            }
        }
        let looks_applied = vec![LooksApplied::None; ledger.sent_plans.len()];
        PlanProgress { by_node, looks_applied, changed: HashSet::default() }
    }

    pub fn hear_receipts(&mut self, ledger: &mut Ledger, seen: &Seen) -> Made {
        let mut made = Made::default();
        for at in 0..ledger.sent_plans.len() {
            let (plan, count) =
                (ledger.plan_id(&ledger.sent_plans[at]), ledger.sent_plans[at].changes.len());
            for (_, receipt) in seen.receipts.iter().filter(|(_, receipt)| receipt.plan == plan) {
                self.looks_applied[at] = LooksApplied::Changes;
                for PlannedChange { node, brings, outcome, .. } in &ledger.sent_plans[at].changes {
                    if let Some(span) = &receipt.made
                        && *brings
                        && *outcome != Some(Outcome::Done)
                    {
                        made.insert(*node, span.clone());
                    }
                }
                for (number, outcome) in receipt.outcomes(count) {
                    self.hear(ledger, ChangeRef { at, number }, outcome);
                }
                // Earlier plans have been overtaken, however much of them the tree now resembles.
                for change in ledger.sent_plans[..at].iter_mut().flat_map(|it| &mut it.changes) {
                    change.outcome.get_or_insert(Outcome::Skipped);
                }
            }
        }
        made
    }

    fn hear(&mut self, ledger: &mut Ledger, ChangeRef { at, number }: ChangeRef, outcome: Outcome) {
        let PlannedChange { node, act, brings, outcome: known, untick, .. } =
            ledger.sent_plans[at].changes[number].clone();
        if known == Some(outcome) || known == Some(Outcome::Done) {
            return;
        }
        if let Some(step) = untick {
            ledger.steps[step].void = true;
        }
        ledger.sent_plans[at].changes[number].outcome = Some(outcome);
        let tracked = &mut ledger.nodes[node];
        let is_drop = matches!(act, Act::Drop(_));
        // It was taken for dropped because it was gone, but the page did not take it.
        if outcome != Outcome::Done && is_drop && known.is_none() && tracked.is_removed_by_plan() {
            tracked.presence = Presence::DeletedByUser;
        }
        match (outcome, &act) {
            (Outcome::Done, Act::Put(slot)) => {
                // The person had deleted it, and it is back only to hold what we sent there.
                tracked.made |= brings
                    && tracked.kind == NodeKind::Folder
                    && tracked.presence == Presence::DeletedByUser;
                tracked.see_at(*slot);
                tracked.presence = Presence::Present;
            }
            (Outcome::Done, Act::Title(title)) => tracked.see_titled(title),
            (Outcome::Done, Act::Address(url)) => tracked.see_addressed(url),
            (Outcome::Done, Act::Order(list)) => tracked.see_ordered(list),
            (Outcome::Done, Act::Drop(_)) => tracked.presence = Presence::RemovedByPlan,
            (Outcome::Unticked, _) => {
                let stay = match act {
                    Act::Title(_) => Act::Title(tracked.seen_title().cloned().unwrap_or_default()),
                    Act::Address(_) => {
                        Act::Address(tracked.seen_address().cloned().unwrap_or_default())
                    }
                    Act::Order(_) => {
                        let list = tracked.slots().to_vec();
                        tracked.see_ordered(&list);
                        Act::Order(list)
                    }
                    Act::Put(_) if brings => Act::Drop(DropReason::Page),
                    _ => Act::Put(tracked.seen()),
                };
                ledger.sent_plans[at].changes[number].untick =
                    Some(ledger.add_step(node, stay, Cause::Hand));
                // A later plan may have been made before the browser saved this receipt.
                self.close(ledger, node, Outcome::Skipped, |asked| *asked == act);
            }
            _ => {}
        }
        if outcome == Outcome::Done {
            self.mark_done(ledger, node, &act);
        }
    }

    /// Settles how far each export is to be trusted, now that the entries are bound.
    pub fn weigh(&mut self, state: &State, evidence: &TreeSigns) {
        let has_receipt: Vec<_> = self
            .looks_applied
            .iter()
            .map(|looks_applied| *looks_applied != LooksApplied::None)
            .collect();
        self.looks_applied = evidence.weigh(state, &has_receipt);
    }

    /// What exports that count as applied ask of the node, with no word on it yet.
    pub fn open<'a>(
        &'a self,
        ledger: &'a Ledger,
        node: NodeId,
    ) -> impl Iterator<Item = (&'a Act, LooksApplied)> {
        self.unanswered(ledger, node)
            .filter(|(_, looks_applied)| *looks_applied >= LooksApplied::Changes)
    }

    /// What any export asks of the node, with no word on it yet. The latest comes first.
    fn unanswered<'a>(
        &'a self,
        ledger: &'a Ledger,
        node: NodeId,
    ) -> impl Iterator<Item = (&'a Act, LooksApplied)> {
        let all = self.by_node.get(&node).into_iter().flatten().rev();
        all.filter_map(|&ChangeRef { at, number }| {
            let change = &ledger.sent_plans[at].changes[number];
            change.outcome.is_none().then_some((&change.act, self.looks_applied[at]))
        })
    }

    /// Whether the latest export that is about the node was to add it, or put it back.
    pub fn brings(&self, ledger: &Ledger, node: NodeId) -> bool {
        let latest = self.by_node.get(&node).and_then(|progress| progress.last());
        latest.is_some_and(|ask| ledger.sent_plans[ask.at].changes[ask.number].brings)
    }

    /// The node's unanswered drop, in an export that is trusted at least so far.
    pub fn open_drop(&self, ledger: &Ledger, node: NodeId, least: LooksApplied) -> Option<Act> {
        let mut trusted =
            self.unanswered(ledger, node).filter(|(_, looks_applied)| *looks_applied >= least);
        trusted.find(|(act, _)| matches!(act, Act::Drop(_))).map(|(act, _)| act.clone())
    }

    pub fn close(
        &self,
        ledger: &mut Ledger,
        node: NodeId,
        outcome: Outcome,
        is_meant: impl Fn(&Act) -> bool,
    ) {
        for &ChangeRef { at, number } in self.by_node.get(&node).into_iter().flatten() {
            let change = &mut ledger.sent_plans[at].changes[number];
            if change.outcome.is_none() && is_meant(&change.act) {
                change.outcome = Some(outcome);
            }
        }
    }

    pub fn mark_done(&mut self, ledger: &mut Ledger, node: NodeId, done: &Act) {
        self.close(ledger, node, Outcome::Done, |act| act == done);
        self.changed.insert(node);
    }

    /// Only `history` asks this of a step, to tell what was applied from what never had to be.
    pub fn note_what_has_reached(&self, ledger: &mut Ledger, state: &State) {
        for step in ledger.steps.iter_mut().filter(|step| !step.reached && !step.is_by_hand()) {
            let has_shown = match step.act {
                Act::Drop(_) => ledger.nodes[step.node].is_removed_by_plan(),
                Act::Protect(_) | Act::Unprotect => false,
                _ => self.changed.contains(&step.node),
            };
            step.reached = has_shown && step.stands(state);
        }
    }
}
