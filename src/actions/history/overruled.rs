//! Finds the changes that the person has overruled, by unticking them or reversing them by hand.

use foldhash::{HashMap, HashSet};

use crate::collection::lifecycle::ledger::{Act, Cause, Ledger, NodeId, NodeKind, Step};
use crate::collection::lifecycle::{BatchId, State};

/// Returns the batch and the node of each overruled change. A step that was undone counts for the
/// batch that undid it: if a drop is undone and the person unticks the link's return, they have
/// overruled the undo, and not the drop.
pub fn overruled_by_hand<'a>(state: &'a State, ledger: &'a Ledger) -> Vec<(&'a BatchId, NodeId)> {
    let mut overruled = Vec::new();
    // For each node, our steps that the person has not overruled and no later step has replaced.
    let mut open: HashMap<NodeId, Vec<&Step>> = HashMap::default();
    let by_hand = ledger.steps.iter().filter(|step| step.cause == Cause::Hand);
    let touched: HashSet<_> = by_hand.map(|step| step.node).collect();
    for step in ledger.steps.iter().filter(|it| !it.is_cancelled && touched.contains(&it.node)) {
        let kind = ledger.nodes[step.node].kind;
        if step.cause == Cause::Hand {
            let Some(ours) = open.get_mut(&step.node) else { continue };
            for our in ours.extract_if(.., |our| overrules(state, step, our, kind)) {
                overruled.extend(latest_batch(state, our).map(|batch| (batch, step.node)));
            }
        } else if !step.is_by_hand() && kind != NodeKind::Separator {
            let ours = open.entry(step.node).or_default();
            if step.stands(state) || step.reached {
                ours.retain(|earlier| !earlier.act.is_like(&step.act));
            }
            ours.push(step);
        }
    }
    overruled
}

fn overrules(state: &State, by_hand: &Step, our: &Step, kind: NodeKind) -> bool {
    let stands = our.stands(state);
    // A step that was undone before it reached the browser left nothing to overrule.
    if !stands && !our.reached {
        return false;
    }
    match (&our.act, &by_hand.act) {
        // A drop by hand records the unticking of an addition, or of a return.
        (Act::Put(_), Act::Drop(_)) => stands,
        (Act::Drop(_), Act::Drop(_)) => !stands,
        // Moving a dropped node, or editing a dropped link, keeps it. Renaming a folder does not.
        (Act::Drop(_), act) => stands && (act.is_put() || kind == NodeKind::Link),
        (ours, theirs) => ours.is_like(theirs),
    }
}

/// The batch that made the step, or else the last one that undid or redid it.
fn latest_batch<'a>(state: &'a State, step: &'a Step) -> Option<&'a BatchId> {
    if let Some(stamp) = step.stamp() {
        return stamp.batches().last();
    }
    let (item, event) = step.cause.event()?;
    let item = state.item(state.history_of(&item.0)?);
    let mut latest = std::iter::successors(Some(event), |at| item.undo_of(*at)).last()?;
    // If the drop no longer stands but was never undone, the next event ended it: a keep or a `restore`.
    if latest == event && !step.stands(state) {
        latest += 1;
    }
    item.history.get(latest)?.batch()
}
