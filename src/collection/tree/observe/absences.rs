//! Recording why a node is no longer in its source.

use foldhash::{HashMap, HashSet};

use crate::collection::lifecycle::ledger::{Ledger, NodeId, NodeKind, Presence};
use crate::collection::tree::bind::Binding;
use crate::collection::tree::looks_applied::LooksApplied;
use crate::collection::tree::seen::{EntryId, Seen};
use crate::collection::tree::sent_plans::PlanProgress;

/// The links whose address the person has edited. Each is a free entry with the id of a free node.
pub fn readdressed_by_hand(
    ledger: &Ledger,
    seen: &Seen,
    binding: &Binding,
) -> HashMap<EntryId, NodeId> {
    let free = ledger.node_ids().filter(|id| binding.entry_of[*id].is_none());
    let by_guid: HashMap<_, _> = free.filter_map(|id| Some((ledger.nodes[id].guid?, id))).collect();
    if by_guid.is_empty() {
        return HashMap::default();
    }
    let new = seen.ids().filter(|entry| binding.node_of[*entry].is_none());
    new.filter_map(|entry| Some((entry, *by_guid.get(&seen.guid_hash(entry)?)?))).collect()
}

/// A node that has gone counts as dropped if a plan that looks applied was to drop it. Otherwise the
/// person has deleted it. The difference matters to undo, which brings back only the first kind.
pub fn note(
    ledger: &mut Ledger,
    seen: &Seen,
    binding: &Binding,
    progress: &PlanProgress,
    readdressed: &HashMap<EntryId, NodeId>,
) {
    let readdressed: HashSet<_> = readdressed.values().collect();
    let has_gone =
        |node: &NodeId| binding.entry_of[*node].is_none() && ledger.nodes[*node].is_present();
    let was_to_go = |node: &NodeId| {
        !seen.is_from_records
            && !readdressed.contains(node)
            && progress.open_drop(ledger, *node, LooksApplied::ButForAdditions).is_some()
    };
    let (dropped, deleted): (Vec<_>, Vec<_>) =
        ledger.node_ids().filter(has_gone).partition(was_to_go);
    // A half-filled profile lacks the dropped links too. So a drop is only presumed: if the link comes
    // back with its old date, the drop still waits. A link without a date could not be told from a
    // new save, so its drop is final, unless other links are missing as well.
    let is_all_else_there =
        seen.has_links() && deleted.iter().all(|node| ledger.nodes[*node].kind != NodeKind::Link);
    for node in dropped {
        let node = &mut ledger.nodes[node];
        let is_final = is_all_else_there && node.added.is_none();
        node.presence = if is_final { Presence::RemovedByPlan } else { Presence::PresumedRemoved };
    }
    for node in deleted {
        ledger.nodes[node].presence = Presence::DeletedByUser;
    }
}
