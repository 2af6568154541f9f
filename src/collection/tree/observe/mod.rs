//! Observing: bringing a ledger up to date with a new reading of its source.
//!
//! We expect the tree as it was last seen, with the changes that our plans have made. Any other
//! difference is the person's doing. A move to another folder or a new title is logged as a step "by
//! hand". Such a step comes after all earlier ones and cannot be undone here, so the person always has
//! the last word. A new entry only gets a node, and a new order only rearranges the slots.
//!
//! A plan was applied if it has left a receipt, or else if more than half of its changes show in the tree
//! and it had not been withdrawn. `looks_applied.rs` has the exact rule.
//!
//! Say we last saw `Work[a b] Home[]`, and a drop of `a` is waiting:
//!
//! | The reading | What is recorded |
//! |---|---|
//! | `Work[b] Home[]`, and the plan was applied | `a` was removed by the plan, so an undo brings it back |
//! | `Work[b] Home[]`, and no plan was sent | `a` was deleted by the person |
//! | `Work[b] Home[a]` | a step by hand that puts `a` in `Home`, and so overrules the drop |
//! | `Work[b a] Home[]` | the new order of the slots, and no step: the drop still waits |
//!
//! An absence never becomes a step. A profile is often empty or half filled during a sync, and when
//! its links return, all must be as it was. Observing the same reading twice changes nothing more.

mod absences;
mod changes;
mod children;
mod holding;

#[cfg(test)]
mod tests;

use foldhash::HashMap;

use super::addresses::Addresses;
use super::bind::{Binding, MakingTimes, bind};
use super::looks_applied::TreeSigns;
use super::replay::{Intent, replay};
use super::seen::{EntryId, Seen};
use super::sent_plans::PlanProgress;
use super::tracker::Tracker;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{Ledger, NodeId, SlotPosition};

/// Returns the updated ledger, and each entry's node. It also settles each entry's `holding_status`.
pub fn observe(
    state: &State,
    mut ledger: Ledger,
    seen: &mut Seen,
) -> (Ledger, Vec<Option<NodeId>>) {
    // The receipts come first, since they say where to look for what the page has moved or made.
    let mut progress = PlanProgress::of(&ledger);
    let making_times = progress.read_receipts(&mut ledger, seen);
    let addresses = Addresses::of(&ledger);
    let mut binding = bind(&ledger, seen, &making_times, &addresses);

    // A plan that has left no receipt is judged by how much of it shows.
    let positions = ledger.positions();
    let readdressed = absences::readdressed_by_hand(&ledger, seen, &binding);
    let signs = TreeSigns {
        ledger: &ledger,
        seen,
        binding: &binding,
        positions: &positions,
        readdressed: readdressed.values().copied().collect(),
    };
    progress.judge_plans(state, &signs);

    holding::sort_out(&mut ledger, seen, &mut binding, &mut progress);
    if ledger.follows_nothing() {
        return (ledger, binding.node_of);
    }
    absences::note(&mut ledger, seen, &binding, &progress, &readdressed);
    changes::cancel_finished_imports(&mut ledger, seen, &binding, &positions);

    let Binding { node_of, are_ids_renewed, .. } = binding;
    let mut observer = Observer {
        intents: replay(&ledger, &positions, state),
        tracker: Tracker { ledger, seen, node_of },
        progress,
        making_times,
        addresses,
        positions,
        readdressed,
        are_ids_renewed,
        dragged: Vec::new(),
    };
    observer.follow_folders();
    observer.keep_dragged_folders();
    let Observer { mut tracker, progress, .. } = observer;
    progress.note_what_has_reached(&mut tracker.ledger, state);
    (tracker.ledger, tracker.node_of)
}

/// Goes through the entries that are in the source. `children.rs` finds the slot of each, and
/// `changes.rs` records how it differs from its node.
struct Observer<'a> {
    tracker: Tracker<'a>,
    progress: PlanProgress,
    making_times: MakingTimes,
    addresses: Addresses,
    /// These two are from before this reading, so they lack the slots and nodes that it adds.
    positions: Vec<SlotPosition>,
    intents: Vec<Intent>,
    /// For each link whose address the person has edited, the node that it was.
    readdressed: HashMap<EntryId, NodeId>,
    are_ids_renewed: bool,
    /// The folders that this reading shows the person to have moved.
    dragged: Vec<EntryId>,
}

impl Observer<'_> {
    /// What was wanted of a node before this reading. `None` for a node that this reading has added.
    fn intent(&self, node: NodeId) -> Option<&Intent> {
        self.intents.get(node.index())
    }
}
