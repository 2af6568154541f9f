//! What the standing steps ask of each node. The last one wins.

use super::fate::Sparing;
use super::seen::EntryId;
use crate::lifecycle::State;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::ledger::{Act, Kind, Ledger, NodeId, PlaceId, Seat, StepId};

#[derive(Clone, Copy)]
pub struct Intent {
    pub place: PlaceId,
    /// The step that gives it its title.
    pub title: Option<StepId>,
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
    pub ground: Ground,
    pub is_verdict: bool,
}

impl Ground {
    /// Whether it holds whatever else stays.
    pub fn is_outright(self) -> bool {
        matches!(self, Ground::Page | Ground::Unknown)
    }
}

pub fn replay(ledger: &Ledger, seats: &[Seat], state: &State) -> Vec<Intent> {
    let mut intents: Vec<_> = (ledger.nodes.iter())
        .map(|node| Intent {
            place: node.origin,
            title: None,
            drop: None,
            is_placed_by_hand: !node.made,
            is_unmade: node.made,
            reprieve: None,
            emptied_by: None,
            kept_by: None,
        })
        .collect();
    for id in ledger.step_ids().filter(|id| ledger.steps[*id].stands(state)) {
        let step = &ledger.steps[id];
        let mut intent = intents[step.node];
        let takes_it = !matches!(step.act, Act::Title(_) | Act::Drop(Ground::Along));
        if takes_it && intent.is_placed_by_hand && !step.is_by_hand() {
            intents[seats[intent.place].folder].emptied_by = Some(id);
        }
        match step.act {
            Act::Put(place) => {
                intent.place = place;
                intent.is_placed_by_hand = step.is_by_hand();
                intent.is_unmade = false;
                // A new place counts afresh after an untick, and takes it out of a dropped folder.
                intent.drop.take_if(|drop| {
                    ledger.steps[drop.step].is_by_hand() || drop.ground == Ground::Along
                });
            }
            Act::Title(_) => intent.title = Some(id),
            Act::Drop(ground) => {
                let ground = if step.is_outlived(state) { Ground::Repeat } else { ground };
                let is_verdict = step.deed().is_none() && !step.is_by_hand();
                if !intent
                    .drop
                    .is_some_and(|earlier| earlier.ground.is_outright() && !ground.is_outright())
                {
                    intent.drop = Some(Dropping { step: id, ground, is_verdict });
                }
                intent.reprieve = None;
            }
        }
        // The person has the last word. Renaming a folder says nothing about keeping it.
        let is_rename = ledger.nodes[step.node].kind == Kind::Folder && !takes_it;
        if step.is_by_hand() && !is_rename && !matches!(step.act, Act::Drop(_)) {
            if intent.drop.is_some() {
                let is_as_before = step.act == Act::Put(intents[step.node].place);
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

/// The folders that the standing steps put inside themselves.
pub fn folders_in_cycles(ledger: &Ledger, state: &State) -> Vec<NodeId> {
    let seats = ledger.seats();
    let intents = replay(ledger, &seats, state);
    let parents: Vec<_> =
        intents.iter().map(|intent| EntryId(seats[intent.place].folder.0)).collect();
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
