//! What the standing steps ask of each node. The last one wins.

use foldhash::HashSet;

use super::seen::EntryId;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Presence, SlotId, SlotPosition, Step, StepId,
};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Text, named_enum};

#[derive(Clone, Copy)]
pub struct Intent {
    pub slot: SlotId,
    /// The steps that give it its title, its URL, and the order of its children.
    pub title: Option<StepId>,
    pub address: Option<StepId>,
    pub order: Option<StepId>,
    pub protects: bool,
    pub drop: Option<Dropping>,
    /// The person put it in that place.
    pub is_placed_by_hand: bool,
    /// We made it, and no standing step wants it.
    pub is_unmade: bool,
    /// It was to be dropped, and then the person had a word.
    pub reprieve: Option<Sparing>,
    /// The latest step that took from this folder something that the person had put there.
    pub emptied_by: Option<StepId>,
    /// The latest step by which the person moved this folder, or unticked its removal.
    pub kept_by: Option<StepId>,
}

#[derive(Clone, Copy)]
pub struct Dropping {
    pub step: StepId,
    pub reason: DropReason,
    /// It follows from what became of the item: a drop, or a time-out. Otherwise it is of this copy alone.
    pub is_verdict: bool,
}

named_enum! {
    Sparing {
        Changed = "changed in the browser since the drop",
        Left = "unticked on the page, or put back by hand",
        NotCovered = "saved or found after the drop",
        LastCopy = "the last copy of this page here",
        Protected = "in a protected folder",
    }
}

impl DropReason {
    /// Whether it holds whatever else stays.
    pub fn is_outright(self) -> bool {
        matches!(self, DropReason::Page | DropReason::TimedOut | DropReason::Unknown)
    }
}

pub fn replay(ledger: &Ledger, positions: &[SlotPosition], state: &State) -> Vec<Intent> {
    let mut intents: Vec<_> = (ledger.nodes.iter())
        .map(|node| Intent {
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
        })
        .collect();
    let suspended: HashSet<_> = ledger.protections(state).into_values().flatten().collect();
    for id in
        ledger.step_ids().filter(|id| ledger.steps[*id].stands(state) && !suspended.contains(id))
    {
        let step = &ledger.steps[id];
        let mut intent = intents[step.node];
        let is_reorder = !step.is_by_hand()
            && matches!(step.act, Act::Put(to) if positions[to].folder == positions[intent.slot].folder);
        let takes_it = matches!(step.act, Act::Put(_) | Act::Drop(_))
            && step.act != Act::Drop(DropReason::Along);
        let is_undoing = step.act == Act::Drop(DropReason::Unsaved) && ledger.nodes[step.node].made;
        if takes_it && !is_reorder && !is_undoing && intent.is_placed_by_hand && !step.is_by_hand()
        {
            intents[positions[intent.slot].folder].emptied_by = Some(id);
        }
        match step.act {
            Act::Put(slot) => {
                intent.slot = slot;
                intent.is_placed_by_hand =
                    step.is_by_hand() || (is_reorder && intent.is_placed_by_hand);
                intent.is_unmade = false;
                // Asking for a place ends what was no decision against it: an unticked return,
                // a time-out, or the drop of the folder around it.
                intent.drop.take_if(|drop| {
                    ledger.steps[drop.step].is_by_hand()
                        || drop.reason == DropReason::Along
                        || (drop.reason == DropReason::TimedOut && !step.is_by_hand())
                });
            }
            Act::Title(_) => intent.title = Some(id),
            Act::Address(_) => intent.address = Some(id),
            Act::Order(_) => intent.order = Some(id),
            Act::Protect(_) | Act::Unprotect => intent.protects = step.act != Act::Unprotect,
            Act::Drop(reason) => {
                let Some(reason) = present_reason(ledger, step, reason, state) else { continue };
                let is_verdict = step.cause.event().is_some();
                if !intent
                    .drop
                    .is_some_and(|earlier| earlier.reason.is_outright() && !reason.is_outright())
                {
                    intent.drop = Some(Dropping { step: id, reason, is_verdict });
                }
                intent.reprieve = None;
            }
        }
        // The person has the last word. Renaming a folder says nothing about keeping it.
        let is_rename = ledger.nodes[step.node].kind == NodeKind::Folder && !takes_it;
        if step.is_by_hand() && !is_rename && !matches!(step.act, Act::Drop(_)) {
            if intent.drop.is_some() {
                let is_as_before = step.act == Act::Put(intents[step.node].slot);
                intent.reprieve = Some(if is_as_before { Sparing::Left } else { Sparing::Changed });
            }
            intent.drop = None;
            intent.is_unmade = false;
            intent.kept_by = Some(id);
        }
        intents[step.node] = intent;
    }
    intents
}

/// Once a dropped link has been saved again, its old copy goes only in favour of the new one. A copy
/// that has been given another item's address is no longer under the verdict at all.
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
        None
    } else if matches!(step.cause, Cause::TimeOut(_)) {
        Some(DropReason::TimedOut)
    } else if item.lapse_event() != Some(event) {
        Some(DropReason::Repeat)
    } else if state.status(position).has_timed_out() {
        Some(DropReason::TimedOut)
    } else {
        Some(reason)
    }
}

impl Intent {
    /// The URL that a link with its details is to have. What is dropped keeps the one that it has.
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
        match &ledger.steps[self.order?].act {
            Act::Order(list) if !ledger.nodes[node].was_ordered(list) => Some(list),
            _ => None,
        }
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
        let is_wanted = node.kind != NodeKind::Separator
            && node.presence != Presence::DeletedByUser
            && intent.drop.is_none()
            && !intent.is_unmade;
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

/// Those from which the parents lead back to themselves, and never to the top.
pub fn in_cycles(parents: &[EntryId]) -> Vec<EntryId> {
    // For each, the start of the first walk that came by it.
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
