//! Records one export in the state: the batches that `alsoTimedOut` and a merge make, and the plan that
//! is sent. The caller writes the files.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::merge::merge;
use super::merge_choice::{Merge, Merged};
use super::timed_out::{TimedOut, take_out};
use super::waiting_batches::{BatchKind, WaitingBatch, waiting_batches};
use crate::actions::organize::request::Mistake;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::{Ledger, Outcome, SentPlan};
use crate::collection::lifecycle::{BatchId, State};
use crate::collection::tree::plan::{OperationKind, PlanOperation, plan};
use crate::collection::tree::{SourceTree, Wanted};
use crate::model::text::short_hash;
use crate::model::{Reading, Scan, Source, SourceId, Text};

/// How many sent plans a ledger keeps. An apply page that was left open, or a browser that was slow
/// to save, may still report on an earlier plan.
const REMEMBERED_PLANS: usize = 3;

pub struct ExportRequest<'a> {
    pub source: &'a Source,
    pub reading: &'a Arc<Reading>,
    pub also_timed_out: bool,
    pub merge_from: &'a [SourceId],
    pub merge_into: Option<&'a [String]>,
    /// The scans of those sources in `merge_from` that can be read.
    pub merged_scans: &'a [Scan],
    /// Passed to `take_in`, which a merge runs on the merged sources.
    pub fresh_ms: i64,
}

pub struct Exported {
    pub tree: SourceTree,
    pub plan: Vec<PlanOperation>,
    pub merged: Merged,
    /// `None` unless the call has `alsoTimedOut`.
    pub timed_out: Option<TimedOut>,
    pub waiting_batches: Vec<WaitingBatch>,
    /// The URLs whose drop `--repair` took from a backup. A change that was lost may have undone it.
    pub dropped_as_in_backup: Vec<Text>,
}

pub enum CannotExport {
    /// The profile lags behind another computer.
    Behind(SourceId),
    MergeInto(Mistake),
}

impl Exported {
    /// The batch that the call made. If `alsoTimedOut` found nothing new, it is the earlier such batch
    /// that is still waiting.
    pub fn batch(&self) -> Option<&BatchId> {
        let Some(timed_out) = &self.timed_out else { return self.merged.batch.as_ref() };
        let earlier = self.waiting_batches.iter().rfind(|it| it.kind == BatchKind::AlsoTimedOut);
        (timed_out.batch.as_ref().or(self.merged.batch.as_ref()))
            .or(earlier.and_then(|it| it.batch_id.as_ref()))
    }
}

/// Makes the batches that the request asks for, then makes the plan and stores it as sent.
pub fn settle(
    state: &mut State,
    call: &Call,
    request: &ExportRequest,
) -> Result<Exported, CannotExport> {
    let scan = Scan { source: request.source.clone(), outcome: Ok(request.reading.clone()) };
    let derive = |state: &mut State| {
        let tree = SourceTree::of(state, &scan).expect("the scan has a reading");
        tree.record(state);
        tree
    };
    let version = state.version();
    let mut tree = derive(state);
    if tree.is_behind {
        return Err(CannotExport::Behind(tree.source));
    }
    let timed_out = if request.also_timed_out { Some(take_out(state, call, &tree)) } else { None };
    let mut merged = Merged::default();
    if !request.merge_from.is_empty() {
        let asked = Merge {
            source: request.source,
            from: request.merge_from,
            into: request.merge_into,
            leaves_out_timed_out: request.also_timed_out,
        };
        let scans = [std::slice::from_ref(&scan), request.merged_scans].concat();
        merged = merge(state, call, &asked, &scans, request.fresh_ms)
            .map_err(CannotExport::MergeInto)?;
    }
    if state.version() != version {
        tree = derive(state);
    }
    let plan = plan(&tree.wanted);
    let mut ledger = ledger_with_plan(state, &tree.wanted, &plan);
    if ledger.key.is_empty() {
        ledger.key = short_hash(format!("{} {}", call.at, request.source.path.display()), 6).into();
    }
    state.set_ledger(&request.source.id, ledger);
    state.remember_source(request.source);
    let waiting_batches = waiting_batches(state, &tree.wanted, &plan);
    let dropped_as_in_backup = dropped_as_in_backup(state, &tree.wanted, &plan);
    Ok(Exported { tree, plan, merged, timed_out, waiting_batches, dropped_as_in_backup })
}

fn dropped_as_in_backup(state: &State, wanted: &Wanted, plan: &[PlanOperation]) -> Vec<Text> {
    let items = state.having(|status| status.is_dropped()).map(|at| state.item(at));
    let mut recovered: HashSet<_> =
        items.filter(|item| item.is_dropped_as_in_backup()).map(|item| &item.url).collect();
    let drops = plan.iter().filter(|change| change.kind == OperationKind::Drop);
    let urls = drops.filter_map(|change| Some(&wanted.bookmark(change.entry)?.url));
    urls.filter(|url| recovered.remove(url)).cloned().collect()
}

/// Whether the latest plan has no receipt yet, and asked for something that is no longer wanted.
pub fn may_have_been_clicked(wanted: &Wanted) -> bool {
    let planned: HashSet<_> = plan(wanted).iter().map(|it| wanted.entries[it.entry].node).collect();
    let mut changes = wanted.ledger.sent_plans.last().into_iter().flat_map(|sent| &sent.changes);
    !wanted.has_latest_receipt()
        && changes.any(|asked| asked.outcome.is_none() && !planned.contains(&Some(asked.node)))
}

/// The ledger with this plan added as its latest sent plan.
fn ledger_with_plan(state: &State, wanted: &Wanted, plan: &[PlanOperation]) -> Ledger {
    let mut tracker = wanted.tracker();
    // An entry that only goes along with its folder may have no node yet, so `track` gives it one.
    let mut changes: Vec<_> =
        plan.iter().map(|change| change.asked(wanted, tracker.track(change.entry))).collect();
    let mut ledger = tracker.ledger;
    // The apply page creates a bookmark with its latest title and URL, so expect to see those.
    for change in plan.iter().filter(|change| !wanted.is_in_reading(change.entry)) {
        let entry = &wanted.entries[change.entry];
        if let Some(node) = entry.node {
            ledger.nodes[node].see_titled(&entry.content.title());
            if let Some(link) = entry.content.as_link() {
                ledger.nodes[node].see_addressed(&link.url);
            }
        }
    }
    // A change that is asked for again remembers the first plan that asked for it.
    if let Some(last) = ledger.sent_plans.last() {
        let open = last.changes.iter().filter(|asked| asked.outcome.is_none());
        let since: HashMap<_, _> =
            open.map(|it| ((it.node, &it.act), it.since.unwrap_or(last.number))).collect();
        for asked in &mut changes {
            asked.since = since.get(&(asked.node, &asked.act)).copied();
        }
    }
    // If state.json was restored from a backup, the browser may have receipts with higher numbers
    // than the ledger knows. The new number must be above those too.
    let used = ledger.sent_plans.last().map(|sent| sent.number).max(wanted.highest_receipt());
    let number = used.map_or(1, |number| number % u32::MAX + 1);
    ledger
        .sent_plans
        .retain(|sent| sent.changes.iter().any(|it| it.outcome != Some(Outcome::Done)));
    ledger.sent_plans.drain(..ledger.sent_plans.len().saturating_sub(REMEMBERED_PLANS - 1));
    let steps_hash = ledger.steps_hash(state);
    ledger.sent_plans.push(SentPlan { number, steps_hash, changes, unknown: Default::default() });
    ledger
}
