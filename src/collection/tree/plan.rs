//! A plan lists the differences between the wanted tree and the tree that was seen.
//!
//! The apply page carries it out, the clean
//! file is its result, and `verify_clean` reports what is left of it.

use super::{EntryId, Fate, Wanted};
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Act, NodeId, PlannedChange};
use crate::model::named_enum;
use crate::model::text::is_same_title;

named_enum! {
    OperationKind {
        Readdress = "readdress",
        Retitle = "retitle",
        PutBack = "put-back",
        Add = "add",
        Move = "move",
        Sort = "sort",
        Drop = "drop",
    }
}

/// One thing to do to a link, a folder or a separator. The wanted tree has its particulars.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanOperation {
    pub kind: OperationKind,
    pub entry: EntryId,
}

/// In the order in which to carry them out. What arrives goes from the top down, so that its folder
/// and its neighbour are in place. The drops come last, since they may rely on a copy that arrives.
pub fn plan(wanted: &Wanted) -> Vec<PlanOperation> {
    let (mut edits, mut arrivals, mut drops) = (Vec::new(), Vec::new(), Vec::new());
    for &entry in wanted.order.iter().filter(|id| !wanted.is_root(**id)) {
        let Some(node) = wanted.tracked(entry) else {
            if wanted.entries[entry].fate == Fate::Leaves {
                drops.push(PlanOperation { kind: OperationKind::Drop, entry });
            }
            continue;
        };
        let change = |kind| PlanOperation { kind, entry };
        if wanted.waiting_address(entry).is_some() && !wanted.would_delete_keyword(entry) {
            edits.push(change(OperationKind::Readdress));
        }
        match wanted.entries[entry].fate {
            Fate::Stays | Fate::Spared(_) => {
                let seen = &wanted.seen.entries[entry];
                if !is_same_title(&seen.content.title(), &wanted.entries[entry].content.title()) {
                    edits.push(change(OperationKind::Retitle));
                }
                if wanted.wanted_slot(entry) != Some(node.seen()) {
                    arrivals.push(change(OperationKind::Move));
                }
            }
            Fate::Arrives => arrivals.push(change(if node.made && !node.is_recovered() {
                OperationKind::Add
            } else {
                OperationKind::PutBack
            })),
            Fate::Leaves => drops.push(change(OperationKind::Drop)),
            Fate::Held | Fate::Gone => {}
        }
    }
    let unsorted = wanted
        .folders
        .iter()
        .filter(|id| wanted.stays(**id) && wanted.waiting_order(**id).is_some());
    let sorts = unsorted.map(|&entry| PlanOperation { kind: OperationKind::Sort, entry }).collect();
    [edits, arrivals, sorts, drops].concat()
}

impl PlanOperation {
    /// The operation in the form in which the ledger stores it. `node` is the node of its entry.
    pub fn asked(self, wanted: &Wanted, node: NodeId) -> PlannedChange {
        let act = match (self.kind, wanted.wanted_slot(self.entry)) {
            (OperationKind::Retitle, _) => Act::Title(wanted.entries[self.entry].content.title()),
            (OperationKind::Readdress, _) => {
                Act::Address(wanted.waiting_address(self.entry).cloned().unwrap_or_default())
            }
            (OperationKind::Sort, _) => {
                Act::Order(wanted.waiting_order(self.entry).unwrap_or_default().into())
            }
            (OperationKind::PutBack | OperationKind::Add | OperationKind::Move, Some(slot)) => {
                Act::Put(slot)
            }
            _ => Act::Drop(DropReason::Page),
        };
        PlannedChange {
            brings: matches!(self.kind, OperationKind::PutBack | OperationKind::Add),
            ..PlannedChange::new(node, act)
        }
    }
}
