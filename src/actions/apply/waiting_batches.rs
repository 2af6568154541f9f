//! Finds the merges and `alsoTimedOut` batches that a plan includes. An earlier export may have asked
//! for them long ago, so every export names them again.

use foldhash::HashSet;
use serde::Serialize;

use crate::collection::lifecycle::ledger::Tracked;
use crate::collection::lifecycle::{BatchId, State};
use crate::collection::tree::Wanted;
use crate::collection::tree::plan::{OperationKind, PlanOperation};
use crate::model::named_enum;

named_enum! {
    BatchKind { Merge = "merge", AlsoTimedOut = "alsoTimedOut" }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitingBatch {
    /// `None` for timed-out links that an earlier release was to take out, since it made no batch.
    pub batch_id: Option<BatchId>,
    pub kind: BatchKind,
    /// How many of the batch's bookmarks the plan adds or takes out.
    pub count: usize,
}

/// Lists the batches, oldest first.
pub fn waiting_batches(
    state: &State,
    wanted: &Wanted,
    plan: &[PlanOperation],
) -> Vec<WaitingBatch> {
    let ledger = &wanted.ledger;
    let (mut steps, mut to_add) = (Vec::new(), HashSet::default());
    for &PlanOperation { kind, entry } in
        plan.iter().filter(|it| wanted.bookmark(it.entry).is_some())
    {
        if kind == OperationKind::Add && !wanted.tracked(entry).is_some_and(Tracked::is_saved_here)
        {
            to_add.extend(wanted.entries[entry].node);
        } else if kind == OperationKind::Drop {
            steps.extend(wanted.time_out(entry).map(|id| (id, BatchKind::AlsoTimedOut)));
        }
    }
    for (id, step) in ledger.step_ids().zip(&ledger.steps) {
        if ledger.is_addition(step) && step.stands(state) && to_add.remove(&step.node) {
            steps.push((id, BatchKind::Merge));
        }
    }
    steps.sort_unstable();

    let mut batches: Vec<WaitingBatch> = Vec::new();
    for (id, kind) in steps {
        let batch_id = ledger.steps[id].stamp().and_then(|stamp| stamp.made_by());
        match batches.iter_mut().rfind(|it| (it.batch_id.as_ref(), it.kind) == (batch_id, kind)) {
            Some(batch) => batch.count += 1,
            None => batches.push(WaitingBatch { batch_id: batch_id.cloned(), kind, count: 1 }),
        }
    }
    batches
}
