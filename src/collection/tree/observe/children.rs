//! Finding the slot that each child of a folder is in.
//!
//! A reading shows only the order of the children. Mostly each is in the slot where it was last seen.
//! But a plan may have moved `a` within its own folder, from its slot before `b` to a new slot after
//! `b`. Then `a` has two slots there, and only the order of all the children tells which one it is in.

use super::Observer;
use crate::collection::lifecycle::ledger::{Act, NodeId, SlotId};
use crate::collection::tree::order::{arranged, longest_run, rank, rearranged};
use crate::collection::tree::seen::EntryId;

/// The slots in its present folder that a child may be in.
#[derive(Clone, Copy, Default)]
pub(super) struct PossibleSlots {
    /// Where it was last seen. `None` if that was in another folder.
    pub seen: Option<SlotId>,
    /// Where a plan that looks applied was to put it.
    pub asked: Option<SlotId>,
    /// Where the steps that stand want it.
    wanted: Option<SlotId>,
    /// It is the holding folder, which a sort leaves last. So it says nothing about the others' order.
    is_out_of_order: bool,
}

/// One way to give each of a folder's children a slot.
struct Fit {
    /// `None` for a child that needs a new slot.
    slots: Vec<Option<SlotId>>,
    /// For each child, whether its slot lies in order with the others, and so need not move.
    are_in_order: Vec<bool>,
    /// How many children have a slot that is not in order. The fewer, the better the fit.
    misfits: usize,
}

impl Observer<'_> {
    /// Follows the children of each folder that the ledger lists. A folder is listed from now on if
    /// something that we follow has come to lie in it, or below it.
    pub(super) fn follow_folders(&mut self) {
        let seen = self.tracker.seen;
        let mut leads_to_a_node = vec![false; seen.entries.len()];
        for entry in seen.ids().rev().filter(|entry| seen.is_shown(*entry)) {
            if leads_to_a_node[entry] || self.tracker.node_of[entry].is_some() {
                leads_to_a_node[seen.entries[entry].parent] = true;
            }
        }
        for folder in EntryId::below(seen.entries.len()) {
            if let Some(node) = self.tracker.node_of[folder]
                && (leads_to_a_node[folder] || self.tracker.ledger.nodes[node].is_listed())
            {
                self.follow_children(folder, node);
            }
        }
    }

    fn follow_children(&mut self, folder: EntryId, folder_node: NodeId) {
        let seen = self.tracker.seen;
        let children: Vec<_> =
            seen.children(folder).filter(|child| seen.is_shown(*child)).collect();
        let possible: Vec<_> =
            children.iter().map(|child| self.possible_slots(*child, folder_node)).collect();
        let Fit { slots, are_in_order, .. } = self.fit_with_or_without_sort(folder_node, &possible);

        let mut order = Vec::with_capacity(children.len());
        for (at, &child) in children.iter().enumerate() {
            let slot = slots[at].unwrap_or_else(|| self.tracker.ledger.new_slot());
            match self.tracker.node_of[child] {
                Some(node) => self.follow(child, node, slot, possible[at]),
                None => _ = self.tracker.add(child, slot),
            }
            order.push((slot, are_in_order[at]));
        }
        // Reordering by hand logs no step. The slots themselves move, so every step keeps its meaning.
        let listed = self.tracker.ledger.nodes[folder_node].slots_mut();
        if are_in_order.contains(&false) {
            *listed = rearranged(listed, &order);
        }
    }

    /// If no receipt tells us of a sort, it counts as carried out if it explains the order better.
    fn fit_with_or_without_sort(&mut self, folder: NodeId, possible: &[PossibleSlots]) -> Fit {
        let (mut best, ledger) = (self.best_fit(possible), &self.tracker.ledger);
        let waiting = self.intent(folder).and_then(|intent| intent.waiting_order(ledger, folder));
        let asked = self.progress.open(ledger, folder).filter_map(Act::order);
        let sorts: Vec<_> = waiting.into_iter().chain(asked).map(<[_]>::to_vec).collect();
        for sort in sorts {
            rank(&mut self.positions, &arranged(self.tracker.ledger.nodes[folder].slots(), &sort));
            let (fit, ledger) = (self.best_fit(possible), &mut self.tracker.ledger);
            if fit.misfits < best.misfits {
                best = fit;
                ledger.nodes[folder].see_ordered(&sort);
                self.progress.mark_done(ledger, folder, &Act::Order(sort));
            }
            rank(&mut self.positions, ledger.nodes[folder].slots());
        }
        best
    }

    fn possible_slots(&self, child: EntryId, folder: NodeId) -> PossibleSlots {
        let ledger = &self.tracker.ledger;
        let is_here = |slot: &SlotId| self.positions[*slot].folder == folder;
        let Some(node) = self.tracker.node_of[child] else {
            // A link with an edited address is a new node, but it lies where the old one did.
            let seen = self.readdressed.get(&child).map(|former| ledger.nodes[*former].seen());
            return PossibleSlots { seen: seen.filter(is_here), ..PossibleSlots::default() };
        };
        let tracked = &ledger.nodes[node];
        let asked = self.progress.open(ledger, node).filter_map(Act::slot).find(is_here);
        // What a plan has added or put back is in the slot that the plan named. What merely was missing,
        // as during a sync, may be back just where it was.
        let has_arrived = asked.is_some() && !tracked.is_present() && !tracked.is_deleted();
        let seen = Some(tracked.seen()).filter(|slot| is_here(slot) && !has_arrived);
        let wanted = seen.and(Some(self.intents[node].slot)).filter(is_here);
        let is_sorted = self.intent(folder).is_some_and(|intent| intent.order.is_some());
        let is_out_of_order = is_sorted && self.tracker.seen.holdings.contains(&child);
        PossibleSlots { seen, asked, wanted, is_out_of_order }
    }

    /// Tries three readings of the order: nothing has moved, all is as wanted, or all is as a plan asked.
    fn best_fit(&self, possible: &[PossibleSlots]) -> Fit {
        let as_seen = self.fit(possible, |child| child.seen.or(child.asked));
        let has_two_slots = |child: &PossibleSlots| {
            let mut others = child.asked.iter().chain(&child.wanted);
            child.seen.is_some_and(|seen| others.any(|other| *other != seen))
        };
        if !possible.iter().any(has_two_slots) {
            return as_seen;
        }
        let as_wanted = self.fit(possible, |child| child.wanted.or(child.asked).or(child.seen));
        if as_wanted.misfits == 0 {
            return as_wanted;
        }
        let as_asked = self.fit(possible, |child| child.asked.or(child.seen));
        if as_asked.misfits < as_seen.misfits { as_asked } else { as_seen }
    }

    fn fit(&self, possible: &[PossibleSlots], choose: fn(&PossibleSlots) -> Option<SlotId>) -> Fit {
        let rank_of = |child: &PossibleSlots| match choose(child) {
            Some(slot) if !child.is_out_of_order => Some(self.positions[slot].rank),
            _ => None,
        };
        let ranks: Vec<_> = possible.iter().map(rank_of).collect();
        let are_in_order = longest_run(&ranks);
        let in_order = are_in_order.iter().filter(|is_in_order| **is_in_order).count();
        let misfits = ranks.iter().flatten().count() - in_order;
        Fit { slots: possible.iter().map(choose).collect(), are_in_order, misfits }
    }
}
