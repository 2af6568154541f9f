//! Telling what Apply has put in a holding folder from whatever else lies there.

use crate::collection::lifecycle::ledger::{Ledger, NodeKind, Presence, Tracked};
use crate::collection::tree::bind::Binding;
use crate::collection::tree::looks_applied::LooksApplied;
use crate::collection::tree::seen::{EntryId, HoldingStatus, Seen};
use crate::collection::tree::sent_plans::PlanProgress;

/// Everything in a holding folder starts as a stray. This marks what is held, and what is foreign.
pub fn sort_out(
    ledger: &mut Ledger,
    seen: &mut Seen,
    binding: &mut Binding,
    progress: &mut PlanProgress,
) {
    for holding in seen.holdings.clone() {
        mark_what_was_dropped(holding, ledger, seen, binding, progress);
        if !is_ours(holding, ledger, seen) {
            mark_as_foreign(holding, seen, binding);
        } else if let Some(guid) = seen.guid_hash(holding)
            && !ledger.holding.contains(&guid)
        {
            ledger.holding.push(guid);
        }
    }
    // A tree that is put together from the items' records still has the links that a plan has removed:
    // for a profile until the next intake, and for an export file always. They count as held.
    if seen.is_from_records {
        for node in ledger.node_ids().filter(|node| ledger.nodes[*node].is_removed_by_plan()) {
            if let Some(entry) = binding.entry_of[node] {
                seen.entries[entry].holding_status = HoldingStatus::Held;
            }
        }
    }
}

fn mark_what_was_dropped(
    holding: EntryId,
    ledger: &mut Ledger,
    seen: &mut Seen,
    binding: &Binding,
    progress: &mut PlanProgress,
) {
    for entry in seen.subtree(holding) {
        let Some(node) = binding.node_of[entry] else { continue };
        // An earlier release removed an emptied folder, and made another of its name here.
        let is_namesake = entry != holding && ledger.nodes[node].is_only_a_name();
        if let Some(drop) = progress.open_drop(ledger, node, LooksApplied::InHoldingFolder) {
            progress.mark_done(ledger, node, &drop);
        } else if !ledger.nodes[node].is_removed_by_plan() && !is_namesake {
            continue;
        }
        ledger.nodes[node].presence = Presence::RemovedByPlan;
        ledger.nodes[node].guid = seen.guid_hash(entry);
        seen.entries[entry].holding_status = HoldingStatus::Held;
    }
}

/// Whether our own plans have filled it. A sync may also bring one that was filled under another state.
fn is_ours(holding: EntryId, ledger: &Ledger, seen: &Seen) -> bool {
    let mut receipts = seen.receipts.iter().filter(|(folder, _)| *folder == holding).peekable();
    if receipts.peek().is_some() {
        return receipts.all(|(_, receipt)| receipt.is_of(&ledger.key));
    }
    seen.guid_hash(holding).is_some_and(|guid| ledger.holding.contains(&guid))
        || ledger.nodes.iter().any(Tracked::is_removed_by_plan)
}

/// We cannot tell who put these links there, so they are neither shown nor followed.
fn mark_as_foreign(holding: EntryId, seen: &mut Seen, binding: &mut Binding) {
    for entry in seen.subtree(holding) {
        let is_stray = seen.entries[entry].holding_status == HoldingStatus::Stray;
        if is_stray && seen.kind(entry) != NodeKind::Folder {
            seen.entries[entry].holding_status = HoldingStatus::Foreign;
            if let Some(node) = binding.node_of[entry].take() {
                binding.entry_of[node] = None;
            }
        }
    }
}
