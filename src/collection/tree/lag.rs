//! Recognising a second computer whose browser has not synced yet.
//!
//! Say `a` was dropped on the first computer. The second still has `a` in its old place, which looks
//! just as if the person had dragged it back. So we remember how things lay before each applied
//! plan, and which profiles that plan has reached. A profile lags behind if it is none of those,
//! lacks the plan's receipt, and mostly looks as things did before.

use std::cell::LazyCell;

use super::wanted::Wanted;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, AppliedPlan, Ledger, NodeId, NodeKind, Outcome, PlannedChange, Presence, SlotPosition,
};
use crate::model::Timestamp;
use crate::model::text::is_same_title;

const REMEMBERED_PLANS: usize = 10;
const SAMPLED_CHANGES: usize = 15;

/// `wanted` was derived from `stored` and from a reading of the profile that was made at `created_at`.
pub fn lags_behind(stored: &Ledger, wanted: &Wanted, created_at: Timestamp) -> bool {
    let (stored_positions, seen_positions) =
        (LazyCell::new(|| stored.positions()), LazyCell::new(|| wanted.ledger.positions()));
    let mut unseen = stored.applied.iter().filter(|plan| {
        !plan.seen_in.contains(&created_at) && wanted.highest_receipt() < Some(plan.number)
    });
    unseen.any(|plan| {
        let (mut lacking, mut showing) = (0, 0);
        for change in &plan.before {
            // A change that a later plan has taken back tells nothing.
            if is_as_before(stored, &stored_positions, change) {
                continue;
            }
            // Nor does one whose entry we cannot find, such as a renamed folder after an import.
            let is_present = |ledger: &Ledger| ledger.nodes[change.0].is_present();
            if is_as_before(&wanted.ledger, &seen_positions, change) {
                lacking += 1;
            } else if is_present(stored) == is_present(&wanted.ledger) {
                showing += 1;
            }
        }
        lacking > showing
    })
}

fn is_as_before(
    ledger: &Ledger,
    positions: &[SlotPosition],
    (node, before): &(NodeId, Act),
) -> bool {
    let node = &ledger.nodes[*node];
    let is_there = node.is_present();
    match before {
        Act::Drop(_) => !is_there,
        Act::Put(slot) => is_there && positions[node.seen()].folder == positions[*slot].folder,
        Act::Title(title) => {
            is_there && node.seen_title().is_some_and(|it| is_same_title(it, title))
        }
        Act::Address(url) => is_there && node.seen_address() == Some(url),
        Act::Order(_) | Act::Protect(_) | Act::Unprotect => false,
    }
}

/// The applied plans after a reading that does not lag behind.
pub fn applied_plans(stored: &Ledger, wanted: &Wanted, created_at: Timestamp) -> Vec<AppliedPlan> {
    let mut plans = stored.applied.clone();
    // A profile that a sync has only begun to fill lacks dropped links, but that shows nothing.
    let is_filled = LazyCell::new(|| {
        let count =
            |presence| wanted.ledger.nodes.iter().filter(|it| it.presence == presence).count();
        wanted.seen.has_links() && count(Presence::DeletedByUser) * 2 < count(Presence::Present)
    });
    for plan in plans.iter_mut().filter(|plan| !plan.seen_in.contains(&created_at)) {
        if wanted.highest_receipt() >= Some(plan.number) || *is_filled {
            plan.seen_in.push(created_at);
        }
    }
    for (earlier, sent) in stored.sent_plans.iter().zip(&wanted.ledger.sent_plans) {
        // A drop that left no receipt has no outcome. It shows only in that its node is gone.
        let is_done = |ledger: &Ledger, change: &PlannedChange| {
            let is_gone = change.act.is_drop() && ledger.nodes[change.node].is_removed_by_plan();
            change.outcome == Some(Outcome::Done) || (is_gone && *is_filled)
        };
        let changes = earlier.changes.iter().zip(&sent.changes);
        let just_done = changes
            .filter(|(earlier, now)| is_done(&wanted.ledger, now) && !is_done(stored, earlier));
        let before = just_done.filter_map(|(change, _)| way_back(stored, change));
        let before: Vec<_> = before.take(SAMPLED_CHANGES).collect();
        if !before.is_empty() {
            let (number, seen_in) = (sent.number, vec![created_at]);
            plans.push(AppliedPlan { number, before, seen_in, ..AppliedPlan::default() });
        }
    }
    plans.drain(..plans.len().saturating_sub(REMEMBERED_PLANS));
    plans
}

/// The act that would undo this change. A sort is left out: seeing the old order logs no step, so
/// the next reading on the first computer puts that right by itself.
fn way_back(stored: &Ledger, change: &PlannedChange) -> Option<(NodeId, Act)> {
    let node = &stored.nodes[change.node];
    let act = match change.act {
        _ if node.kind == NodeKind::Separator => return None,
        Act::Put(_) if change.brings => Act::Drop(DropReason::Page),
        Act::Put(_) | Act::Drop(_) => Act::Put(node.seen()),
        Act::Title(_) => Act::Title(node.seen_title()?.clone()),
        Act::Address(_) => Act::Address(node.seen_address()?.clone()),
        Act::Order(_) | Act::Protect(_) | Act::Unprotect => return None,
    };
    Some((change.node, act))
}
