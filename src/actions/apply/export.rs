//! Settling one export in the state: the batches that it makes, and the plan that it hands out.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::merge::{Merged, merge};
use super::merge_choice::Merge;
use super::timed_out::{self, TimedOut};
use super::waiting_batches::{BatchKind, WaitingBatch, waiting_batches};
use crate::actions::organize::request::Mistake;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::ledger::{Ledger, Outcome, SentPlan};
use crate::collection::lifecycle::{BatchId, State};
use crate::collection::tree::plan::{Operation, OperationKind, plan};
use crate::collection::tree::{SourceTree, Wanted};
use crate::model::text::short_hash;
use crate::model::{Reading, Scan, Source, SourceId, Text};

/// A page that was open at the last export, or a browser that had not saved, may lag this far.
const REMEMBERED_EXPORTS: usize = 3;

pub struct ExportRequest<'a> {
    pub source: &'a Source,
    pub reading: &'a Arc<Reading>,
    pub also_timed_out: bool,
    pub merge_from: &'a [SourceId],
    pub merge_into: Option<&'a [String]>,
    /// Those of `merge_from` that can be read.
    pub merged_scans: &'a [Scan],
    /// For the new saves that taking those in finds.
    pub fresh_ms: i64,
}

pub struct Exported {
    pub tree: SourceTree,
    pub plan: Vec<Operation>,
    pub merged: Merged,
    /// `None` unless the call has `alsoTimedOut`.
    pub timed_out: Option<TimedOut>,
    pub waiting_batches: Vec<WaitingBatch>,
    /// The URLs that the plan drops on the word of a backup that `--repair` used.
    pub dropped_as_in_backup: Vec<Text>,
}

pub enum CannotExport {
    /// The profile lags behind another computer.
    Behind(SourceId),
    MergeInto(Mistake),
}

impl Exported {
    /// The batch that the call made, or else the waiting one that it asked for again.
    pub fn batch(&self) -> Option<&BatchId> {
        let Some(timed_out) = &self.timed_out else { return self.merged.batch.as_ref() };
        let earlier = self.waiting_batches.iter().rfind(|it| it.kind == BatchKind::AlsoTimedOut);
        (timed_out.batch.as_ref().or(self.merged.batch.as_ref()))
            .or(earlier.and_then(|it| it.batch_id.as_ref()))
    }
}

pub fn settle(
    state: &mut State,
    call: &Call,
    request: &ExportRequest,
) -> Result<Exported, CannotExport> {
    let derive = |state: &mut State| {
        let tree = SourceTree::of(state, &request.scan()).expect("the scan has a reading");
        tree.record(state);
        tree
    };
    let version = state.version();
    let mut tree = derive(state);
    if tree.is_behind {
        return Err(CannotExport::Behind(tree.source));
    }
    let timed_out = request.also_timed_out.then(|| timed_out::take_out(state, call, &tree));
    let mut merged = Merged::default();
    if !request.merge_from.is_empty() {
        let asked = Merge {
            source: request.source,
            from: request.merge_from,
            into: request.merge_into,
            leaves_out_timed_out: request.also_timed_out,
        };
        let scans = [&[request.scan()], request.merged_scans].concat();
        merged = merge(state, call, &asked, &scans, request.fresh_ms)
            .map_err(CannotExport::MergeInto)?;
    }
    if state.version() != version {
        tree = derive(state);
    }
    let plan = plan(&tree.wanted);
    let mut ledger = remember(state, &tree.wanted, &plan);
    if ledger.key.is_empty() {
        ledger.key = short_hash(format!("{} {}", call.at, request.source.path.display()), 6).into();
    }
    state.set_ledger(&request.source.id, ledger);
    state.remember_source(request.source);
    let waiting_batches = waiting_batches(state, &tree.wanted, &plan);
    let dropped_as_in_backup = dropped_as_in_backup(state, &tree.wanted, &plan);
    Ok(Exported { tree, plan, merged, timed_out, waiting_batches, dropped_as_in_backup })
}

fn dropped_as_in_backup(state: &State, wanted: &Wanted, plan: &[Operation]) -> Vec<Text> {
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
    let mut changes =
        wanted.ledger.sent_plans.last().into_iter().flat_map(|export| &export.changes);
    !wanted.has_latest_receipt()
        && changes.any(|asked| asked.outcome.is_none() && !planned.contains(&Some(asked.node)))
}

impl ExportRequest<'_> {
    fn scan(&self) -> Scan {
        Scan { source: self.source.clone(), outcome: Ok(self.reading.clone()) }
    }
}

/// The ledger with this plan as its latest export.
fn remember(state: &State, wanted: &Wanted, plan: &[Operation]) -> Ledger {
    let mut tracker = wanted.tracker();
    // What merely goes along with its folder may not have been followed yet.
    let mut changes: Vec<_> =
        plan.iter().map(|change| change.asked(wanted, tracker.track(change.entry))).collect();
    let mut ledger = tracker.ledger;
    // What the page makes anew has its latest title and URL from the start.
    for change in plan.iter().filter(|change| wanted.holding_status(change.entry).is_none()) {
        let entry = &wanted.entries[change.entry];
        if let Some(node) = entry.node {
            ledger.nodes[node].see_titled(&entry.content.title());
            entry.content.as_link().inspect(|link| ledger.nodes[node].see_addressed(&link.url));
        }
    }
    if let Some(last) = ledger.sent_plans.last() {
        let open = last.changes.iter().filter(|asked| asked.outcome.is_none());
        let since: HashMap<_, _> =
            open.map(|it| ((it.node, &it.act), it.since.unwrap_or(last.number))).collect();
        for asked in &mut changes {
            asked.since = since.get(&(asked.node, &asked.act)).copied();
        }
    }
    // After an older state has come back, the browser may have receipts of later plans.
    let used = ledger.sent_plans.last().map(|export| export.number).max(wanted.highest_receipt());
    let number = used.map_or(1, |number| number % u32::MAX + 1);
    ledger
        .sent_plans
        .retain(|export| export.changes.iter().any(|change| change.outcome != Some(Outcome::Done)));
    ledger.sent_plans.drain(..ledger.sent_plans.len().saturating_sub(REMEMBERED_EXPORTS - 1));
    let steps_hash = ledger.steps_hash(state);
    ledger.sent_plans.push(SentPlan { number, steps_hash, changes, unknown: Default::default() });
    ledger
}
