//! Replaying: what the steps that stand ask of each node.
//!
//! The steps are read from the oldest on, and a later one overrides an earlier one about the same
//! thing. An undo removes no step. It only makes a step cease to stand, and replaying again then gives
//! what was wanted before. With these steps for `a`:
//!
//! 1. put `a` in `Work`, by an edit
//! 2. drop `a`, by a verdict
//! 3. give `a` a new title, by hand
//!
//! `a` is wanted in `Work` under its new title. The person has edited it since the drop, so it is spared.
//!
//! This looks only at the ledger and the state, and never at a reading. `fate.rs` joins the two.

use foldhash::HashSet;

use super::seen::EntryId;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, SlotId, SlotPosition, Step, StepId, Tracked,
};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Text, named_enum};

/// What the steps ask of one node.
#[derive(Clone, Copy)]
pub struct Intent {
    pub slot: SlotId,
    /// The steps that give it its title, its URL, and the order of its children.
    pub title: Option<StepId>,
    pub address: Option<StepId>,
    pub order: Option<StepId>,
    /// It is a protected folder.
    pub protects: bool,
    pub drop: Option<Dropping>,
    /// The person put it in that folder, and we did not.
    pub is_placed_by_hand: bool,
    /// It is of our making, and no step that stands wants it, as after the undo of a merge.
    pub is_unmade: bool,
    /// Why it stays although it was dropped: the person has since unticked, moved or edited it.
    pub reprieve: Option<Sparing>,
    /// For a folder, the latest step of ours that took out something that the person had put there.
    /// Such a folder goes if it is left empty, unless `kept_by` is later.
    pub emptied_by: Option<StepId>,
    /// For a folder, the latest step by which the person moved it, or unticked its removal.
    pub kept_by: Option<StepId>,
    /// It is a folder that a standing rule needs, so being emptied is no reason for it to go.
    pub is_kept_for_a_rule: bool,
}

#[derive(Clone, Copy)]
pub struct Dropping {
    pub step: StepId,
    pub reason: DropReason,
    /// It follows from the drop or time-out of the whole link. Otherwise it is about this copy alone.
    pub is_verdict: bool,
}

named_enum! {
    /// Why a copy stays although it was to go.
    Sparing {
        Changed = "changed in the browser since the drop",
        Left = "unticked on the page, or put back by hand",
        NotCovered = "saved or found after the drop",
        LastCopy = "the last copy of this page here",
        Protected = "in a protected folder",
    }
}

impl DropReason {
    /// Whether the copy goes in any case. With the other reasons it goes only on a condition, such as
    /// that another copy stays.
    pub fn is_outright(self) -> bool {
        matches!(self, DropReason::Page | DropReason::TimedOut | DropReason::Unknown)
    }
}

/// Returns an intent for each node.
pub fn replay(ledger: &Ledger, positions: &[SlotPosition], state: &State) -> Vec<Intent> {
    let mut intents: Vec<_> = ledger.nodes.iter().map(Intent::before_any_step).collect();
    // Protecting a folder holds back the changes that were waiting in it.
    let held_back: HashSet<_> = ledger.protections(state).into_values().flatten().collect();
    for (id, step) in ledger.step_ids().zip(&ledger.steps) {
        if !step.stands(state) || held_back.contains(&id) {
            continue;
        }
        let (node, before) = (&ledger.nodes[step.node], intents[step.node]);
        let folder = positions[before.slot].folder;
        let stays_in_folder = step.act.slot().is_some_and(|to| positions[to].folder == folder);
        let takes_it_out = match step.act {
            Act::Put(_) => !stays_in_folder,
            // It goes only if its folder does, so it cannot be the reason for that.
            Act::Drop(DropReason::Along) => false,
            Act::Drop(DropReason::Unsaved) => !node.made,
            _ => step.act.is_drop(),
        };
        if takes_it_out && before.is_placed_by_hand && !step.is_by_hand() {
            intents[folder].emptied_by = Some(id);
        }

        let intent = &mut intents[step.node];
        match step.act {
            Act::Put(slot) => intent.put(slot, step, stays_in_folder, ledger),
            Act::Title(_) => intent.title = Some(id),
            Act::Address(_) => intent.address = Some(id),
            Act::Order(_) => intent.order = Some(id),
            Act::Protect(_) => intent.protects = true,
            Act::Unprotect => intent.protects = false,
            Act::Drop(reason) => {
                if let Some(reason) = present_reason(ledger, step, reason, state) {
                    intent.add_drop(Dropping {
                        step: id,
                        reason,
                        is_verdict: step.cause.event().is_some(),
                    });
                }
            }
        }
        // The person has the last word: what they move or edit, they want. But renaming or sorting a
        // folder says nothing about keeping it.
        let shows_a_wish_to_keep =
            step.act.is_put() || (node.kind != NodeKind::Folder && !step.act.is_drop());
        if step.is_by_hand() && shows_a_wish_to_keep {
            if intent.drop.take().is_some() {
                let is_untouched = step.act == Act::Put(before.slot);
                intent.reprieve = Some(if is_untouched { Sparing::Left } else { Sparing::Changed });
            }
            intent.is_unmade = false;
            intent.kept_by = Some(id);
        }
    }
    for node in ledger.kept_for_rules(state) {
        let intent = &mut intents[node];
        (intent.is_kept_for_a_rule, intent.emptied_by) = (true, None);
        intent.is_unmade &= !ledger.nodes[node].is_present();
    }
    intents
}

/// The reason for which a drop holds now, which depends on what has since become of its link.
/// `None` if it no longer holds.
fn present_reason(
    ledger: &Ledger,
    step: &Step,
    reason: DropReason,
    state: &State,
) -> Option<DropReason> {
    let Some((item, event)) = step.cause.event() else { return Some(reason) };
    let (position, node) = (state.history_of(&item.0)?, &ledger.nodes[step.node]);
    let item = state.item(position);
    if node.seen_address().is_some() && node.address() != Some(&item.url) {
        // The copy has been given another link's address, so the verdict is no longer about it.
        None
    } else if matches!(step.cause, Cause::TimeOut(_)) {
        Some(DropReason::TimedOut)
    } else if item.lapse_event() != Some(event) {
        // The link has been saved again, so the old copy goes only as long as the new one stays.
        Some(DropReason::Repeat)
    } else if state.status(position).has_timed_out() {
        Some(DropReason::TimedOut)
    } else {
        Some(reason)
    }
}

impl Intent {
    fn before_any_step(node: &Tracked) -> Intent {
        Intent {
            slot: node.origin,
            title: None,
            address: None,
            order: None,
            protects: false,
            drop: None,
            is_placed_by_hand: !node.made,
            is_unmade: node.made,
            reprieve: None,
            emptied_by: None,
            kept_by: None,
            is_kept_for_a_rule: false,
        }
    }

    fn put(&mut self, slot: SlotId, step: &Step, stays_in_folder: bool, ledger: &Ledger) {
        self.slot = slot;
        // Reordering a node, or unticking its drop, does not change who filed it in this folder.
        if !stays_in_folder {
            self.is_placed_by_hand = step.is_by_hand();
        }
        self.is_unmade = false;
        // A step of ours that puts a node somewhere never takes back a decision to drop it. (`organize`
        // skips dropped links anyway, and `replay` deals with a move by hand.) But it ends a drop that
        // was no such decision: an unticked return, the drop of the folder around it, or a time-out.
        self.drop.take_if(|drop| {
            ledger.steps[drop.step].is_by_hand()
                || drop.reason == DropReason::Along
                || (drop.reason == DropReason::TimedOut && !step.is_by_hand())
        });
    }

    /// A drop on a condition does not weaken an earlier outright one.
    fn add_drop(&mut self, drop: Dropping) {
        if drop.reason.is_outright() || !self.drop.is_some_and(|it| it.reason.is_outright()) {
            self.drop = Some(drop);
        }
        self.reprieve = None;
    }

    pub fn is_wanted(&self) -> bool {
        self.drop.is_none() && !self.is_unmade
    }

    /// The title that the node is to have. `None` if the ledger lacks its details.
    pub fn title<'a>(&self, ledger: &'a Ledger, node: NodeId) -> Option<&'a Text> {
        let given = self.title.and_then(|step| ledger.steps[step].act.title());
        given.or(Some(&ledger.nodes[node].detail.as_ref()?.title))
    }

    /// The URL that a link is to have. A dropped link keeps the one that it has.
    pub fn url<'a>(&self, ledger: &'a Ledger, node: NodeId) -> Option<&'a Text> {
        let detail = ledger.nodes[node].detail.as_ref()?;
        match self.address.map(|step| &ledger.steps[step].act) {
            _ if self.drop.is_some() => Some(&detail.url),
            Some(Act::Address(url)) => Some(url),
            _ => detail.first_url.as_ref().or(Some(&detail.url)),
        }
    }

    /// The order that a folder is to have, if that has yet to reach the source.
    pub fn waiting_order<'a>(&self, ledger: &'a Ledger, node: NodeId) -> Option<&'a [SlotId]> {
        ledger.steps[self.order?].act.order().filter(|slots| !ledger.nodes[node].was_ordered(slots))
    }
}

/// Whether the standing steps leave a link or folder below this folder. Then it is made anew even
/// if the person has deleted it.
pub fn is_to_hold_something(ledger: &Ledger, state: &State, folder: NodeId) -> bool {
    let positions = ledger.positions();
    let intents = replay(ledger, &positions, state);
    let parent =
        |node: &NodeId| (*node != NodeId::TOP).then(|| positions[intents[*node].slot].folder);
    ledger.node_ids().any(|id| {
        let (node, intent) = (&ledger.nodes[id], &intents[id]);
        let is_wanted =
            node.kind != NodeKind::Separator && !node.is_deleted() && intent.is_wanted();
        // The limit ends the walk if the steps put a folder inside itself.
        let mut above = std::iter::successors(parent(&id), parent).take(MAX_DEPTH);
        is_wanted && above.any(|it| it == folder)
    })
}

/// The folders that the standing steps put inside themselves.
pub fn folders_in_cycles(ledger: &Ledger, state: &State) -> Vec<NodeId> {
    let positions = ledger.positions();
    let intents = replay(ledger, &positions, state);
    let parents: Vec<_> =
        intents.iter().map(|intent| EntryId(positions[intent.slot].folder.0)).collect();
    in_cycles(&parents).into_iter().map(|id| NodeId(id.0)).collect()
}

/// The entries whose chain of parents leads back to themselves, and never to the top. That happens
/// if we are to move `A` into `B`, and the person has meanwhile moved `B` into `A`.
pub fn in_cycles(parents: &[EntryId]) -> Vec<EntryId> {
    // For each entry, where the first walk started that came by it. A walk that meets itself is a cycle.
    let mut walk_of = vec![None; parents.len()];
    walk_of[EntryId::TOP] = Some(EntryId::TOP);
    let mut members = Vec::new();
    for start in EntryId::below(parents.len()).skip(1) {
        let mut at = start;
        while walk_of[at].is_none() {
            walk_of[at] = Some(start);
            at = parents[at];
        }
        if walk_of[at] == Some(start) {
            let next = |member: &EntryId| Some(parents[*member]).filter(|next| *next != at);
            members.extend(std::iter::successors(Some(at), next));
        }
    }
    members
}
