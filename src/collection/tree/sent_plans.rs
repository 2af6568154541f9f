//! What has become of the plans that we have sent to the browser.
//!
//! Each change of a plan is "open" until we know its outcome. A receipt gives the outcomes. Without
//! one, `looks_applied.rs` judges the plan, and `observe` closes each change that it sees to be done.

use foldhash::{HashMap, HashSet};

use super::bind::MakingTimes;
use super::looks_applied::{LooksApplied, TreeSigns};
use super::seen::Seen;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Outcome, PlannedChange, Presence, Tracked,
};

pub struct PlanProgress {
    /// The changes that are about each node, oldest first.
    by_node: HashMap<NodeId, Vec<ChangeRef>>,
    /// These two have a value for each sent plan.
    has_receipt: Vec<bool>,
    looks_applied: Vec<LooksApplied>,
    /// The nodes to which this reading shows a change to have happened.
    changed: HashSet<NodeId>,
}

/// Which sent plan, and which of its changes.
#[derive(Clone, Copy)]
struct ChangeRef {
    plan: usize,
    number: usize,
}

impl PlanProgress {
    pub fn of(ledger: &Ledger) -> PlanProgress {
        let mut by_node: HashMap<_, Vec<_>> = HashMap::default();
        for (plan, sent) in ledger.sent_plans.iter().enumerate() {
            for (number, change) in sent.changes.iter().enumerate() {
                by_node.entry(change.node).or_default().push(ChangeRef { plan, number });
            }
        }
        let has_receipt = vec![false; ledger.sent_plans.len()];
        PlanProgress {
            by_node,
            has_receipt,
            looks_applied: Vec::new(),
            changed: HashSet::default(),
        }
    }

    /// Records each outcome that a receipt gives. Returns when the page made what it made anew.
    pub fn read_receipts(&mut self, ledger: &mut Ledger, seen: &Seen) -> MakingTimes {
        let mut made = MakingTimes::default();
        for plan in 0..ledger.sent_plans.len() {
            let id = ledger.plan_id(&ledger.sent_plans[plan]);
            for (_, receipt) in seen.receipts.iter().filter(|(_, receipt)| receipt.plan == id) {
                self.has_receipt[plan] = true;
                let changes = &ledger.sent_plans[plan].changes;
                if let Some(span) = &receipt.made {
                    let new =
                        changes.iter().filter(|it| it.brings && it.outcome != Some(Outcome::Done));
                    made.extend(new.map(|change| (change.node, span.clone())));
                }
                for (number, outcome) in receipt.outcomes(changes.len()) {
                    self.record_outcome(ledger, ChangeRef { plan, number }, outcome);
                }
                // This plan has replaced the earlier ones, however much of them the tree now resembles.
                for change in ledger.sent_plans[..plan].iter_mut().flat_map(|it| &mut it.changes) {
                    change.outcome.get_or_insert(Outcome::Skipped);
                }
            }
        }
        made
    }

    fn record_outcome(
        &mut self,
        ledger: &mut Ledger,
        ChangeRef { plan, number }: ChangeRef,
        outcome: Outcome,
    ) {
        let PlannedChange { node, act, brings, outcome: known, untick, .. } =
            ledger.sent_plans[plan].changes[number].clone();
        if known == Some(outcome) || known == Some(Outcome::Done) {
            return;
        }
        // The person had unticked it, and has now clicked Apply again with another result.
        if let Some(step) = untick {
            ledger.steps[step].is_cancelled = true;
        }
        ledger.sent_plans[plan].changes[number].outcome = Some(outcome);
        let tracked = &mut ledger.nodes[node];
        if outcome == Outcome::Done {
            carry_out(&act, brings, tracked);
            return self.mark_done(ledger, node, &act);
        }
        // We took it for dropped because it was gone. But the page did not take it, so the person did.
        if act.is_drop() && known.is_none() && tracked.is_removed_by_plan() {
            tracked.presence = Presence::DeletedByUser;
        }
        if outcome == Outcome::Unticked {
            let as_it_is = leave_as_it_is(&act, brings, tracked);
            let untick = ledger.add_step(node, as_it_is, Cause::Hand);
            ledger.sent_plans[plan].changes[number].untick = Some(untick);
            // A later plan may have asked for the same before the browser had saved this receipt.
            self.skip(ledger, node, |asked| *asked == act);
        }
    }

    /// Settles how far each plan looks applied. That can be done only once the entries are bound.
    pub fn judge_plans(&mut self, state: &State, signs: &TreeSigns) {
        self.looks_applied = signs.judge(state, &self.has_receipt);
    }

    /// The node's open changes in the plans that look applied, the latest first.
    pub fn open<'a>(&'a self, ledger: &'a Ledger, node: NodeId) -> impl Iterator<Item = &'a Act> {
        self.open_in(ledger, node, LooksApplied::ButForAdditions)
    }

    /// Whether a plan about the node is so sure to be applied that a new link counts as our addition.
    pub fn looks_added(&self, ledger: &Ledger, node: NodeId) -> bool {
        self.open_in(ledger, node, LooksApplied::Wholly).next().is_some()
    }

    /// The node's open drop, in a plan that looks applied at least as far as `least`.
    pub fn open_drop(&self, ledger: &Ledger, node: NodeId, least: LooksApplied) -> Option<Act> {
        self.open_in(ledger, node, least).find(|act| act.is_drop()).cloned()
    }

    fn open_in<'a>(
        &'a self,
        ledger: &'a Ledger,
        node: NodeId,
        least: LooksApplied,
    ) -> impl Iterator<Item = &'a Act> {
        let all = self.by_node.get(&node).into_iter().flatten().rev();
        all.filter(move |at| self.looks_applied[at.plan] >= least)
            .map(|at| &ledger.sent_plans[at.plan].changes[at.number])
            .filter(|change| change.outcome.is_none())
            .map(|change| &change.act)
    }

    /// Whether the latest plan that is about the node was to add it, or put it back.
    pub fn brings(&self, ledger: &Ledger, node: NodeId) -> bool {
        let latest = self.by_node.get(&node).and_then(|changes| changes.last());
        latest.is_some_and(|at| ledger.sent_plans[at.plan].changes[at.number].brings)
    }

    /// Closes those of the node's open changes that something has overruled.
    pub fn skip(&self, ledger: &mut Ledger, node: NodeId, is_overruled: impl Fn(&Act) -> bool) {
        self.close(ledger, node, Outcome::Skipped, is_overruled);
    }

    pub fn mark_done(&mut self, ledger: &mut Ledger, node: NodeId, done: &Act) {
        self.close(ledger, node, Outcome::Done, |act| act == done);
        self.changed.insert(node);
    }

    fn close(
        &self,
        ledger: &mut Ledger,
        node: NodeId,
        outcome: Outcome,
        is_meant: impl Fn(&Act) -> bool,
    ) {
        for at in self.by_node.get(&node).into_iter().flatten() {
            let change = &mut ledger.sent_plans[at.plan].changes[at.number];
            if change.outcome.is_none() && is_meant(&change.act) {
                change.outcome = Some(outcome);
            }
        }
    }

    /// Marks the steps that have shown in the source. That tells a batch which was applied from one which
    /// never had to be. The wanted tree does not depend on it.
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

/// Makes the node as the page has left it, so that `observe` finds no difference.
fn carry_out(act: &Act, brings: bool, node: &mut Tracked) {
    match act {
        Act::Put(slot) => {
            // The person had deleted this folder, and it is back only to hold what we sent there.
            node.made |= brings && node.kind == NodeKind::Folder && node.is_deleted();
            node.see_at(*slot);
            node.presence = Presence::Present;
        }
        Act::Title(title) => node.see_titled(title),
        Act::Address(url) => node.see_addressed(url),
        Act::Order(slots) => node.see_ordered(slots),
        Act::Drop(_) => node.presence = Presence::RemovedByPlan,
        Act::Protect(_) | Act::Unprotect => {}
    }
}

/// The act that records an untick: it asks for the node to be as it is now. For an unticked addition
/// that is a drop, and for an unticked drop or move it is the slot that the node is in.
fn leave_as_it_is(unticked: &Act, brings: bool, node: &mut Tracked) -> Act {
    match unticked {
        Act::Title(_) => Act::Title(node.seen_title().cloned().unwrap_or_default()),
        Act::Address(_) => Act::Address(node.seen_address().cloned().unwrap_or_default()),
        Act::Order(_) => {
            let slots = node.slots().to_vec();
            node.see_ordered(&slots);
            Act::Order(slots)
        }
        Act::Put(_) if brings => Act::Drop(DropReason::Page),
        _ => Act::Put(node.seen()),
    }
}
