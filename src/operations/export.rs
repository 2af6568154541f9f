//! Settling one export in the state: what holds for it alone, and the plan that it hands out.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::take_in::take_in;
use crate::catalog::Catalog;
use crate::cleanup::merge::Merge;
use crate::cleanup::organize::request::Mistake;
use crate::lifecycle::decide::Call;
use crate::lifecycle::ledger::{Cause, Export, Kind, Ledger, NodeId, Outcome, Presence, Step};
use crate::lifecycle::{BatchId, State};
use crate::model::text::short_hash;
use crate::model::{Reading, Scan, Source, SourceId, Text};
use crate::plan::{Change, plan};
use crate::tree::{Draft, Fate, SourceTree, Wanted, WasLeftOut};

/// A page that was open at the last export, or a browser that had not saved, may lag this far.
const REMEMBERED_EXPORTS: usize = 3;

pub struct Request<'a> {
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
    pub plan: Vec<Change>,
    pub merged: Merged,
}

#[derive(Default)]
pub struct Merged {
    pub batch: Option<BatchId>,
    /// How many links are another browser's own pages.
    pub left_out: usize,
    /// How many would have gone into a protected folder.
    pub protected: usize,
    /// How many take over tags, a note or a keyword from another copy.
    pub annotated: usize,
}

pub fn settle(
    state: &mut State,
    call: &Call,
    request: &Request,
    was_left_out: WasLeftOut,
) -> Result<Exported, Mistake> {
    let derive = |state: &mut State| {
        let tree =
            SourceTree::of(state, &request.scan(), was_left_out).expect("the scan has a reading");
        tree.record(state);
        tree
    };
    let mut tree = derive(state);
    let waiting = end_one_offs(state, &tree);
    if request.also_timed_out {
        tree = derive(state);
        drop_timed_out(state, &tree);
    }
    let mut merged = Merged::default();
    if !request.merge_from.is_empty() {
        merged = merge(state, call, request, was_left_out, &waiting)?;
    }
    if state.has_new_edition() {
        tree = derive(state);
    }
    let plan = plan(&tree.wanted);
    let mut ledger = remember(state, &tree.wanted, &plan);
    if ledger.key.is_empty() {
        ledger.key = short_hash(format!("{} {}", call.at, request.source.path.display()), 6).into();
    }
    state.header.ledgers.insert(request.source.id.clone(), Arc::new(ledger));
    state.remember_source(request.source);
    Ok(Exported { tree, plan, merged })
}

/// Whether the latest plan has no receipt yet, and asked for something that is no longer wanted.
pub fn may_have_been_clicked(wanted: &Wanted) -> bool {
    let planned: HashSet<_> = plan(wanted).iter().map(|it| wanted.entries[it.entry].node).collect();
    let mut changes = wanted.ledger.exports.last().into_iter().flat_map(|export| &export.changes);
    !wanted.has_latest_receipt()
        && changes.any(|asked| asked.outcome.is_none() && !planned.contains(&Some(asked.node)))
}

impl Request<'_> {
    fn scan(&self) -> Scan {
        Scan { source: self.source.clone(), outcome: Ok(self.reading.clone()) }
    }
}

/// `alsoTimedOut` and `mergeFrom` hold for one export, unless they were carried out. Returns
/// the additions that were still waiting, by URL.
fn end_one_offs(
    state: &mut State,
    SourceTree { source, wanted, .. }: &SourceTree,
) -> HashMap<Text, Vec<NodeId>> {
    let (mut waiting, mut leaving) = (HashMap::<_, Vec<_>>::default(), HashSet::default());
    for entry in &wanted.entries {
        let Some((id, node)) = entry.node.map(|id| (id, &wanted.ledger.nodes[id])) else {
            continue;
        };
        match (entry.fate, node.address()) {
            (Fate::Arrives, Some(url)) if node.presence == Presence::Unborn => {
                waiting.entry(url.clone()).or_default().push(id);
            }
            (Fate::Leaves, _) => {
                leaving.insert(id);
            }
            _ => {}
        }
    }
    let is_one_off = |step: &Step| match (&step.cause, &wanted.ledger.nodes[step.node]) {
        (Cause::Verdict { item, .. }, _) => {
            leaving.contains(&step.node)
                && state.history_of(&item.0).is_some_and(|at| state.status(at).has_timed_out())
        }
        (Cause::Edit(_), node) => {
            node.kind == Kind::Link && node.presence == Presence::Unborn && !node.is_recovered()
        }
        _ => false,
    };
    let steps = &wanted.ledger.steps;
    let ended: Vec<_> = wanted
        .ledger
        .step_ids()
        .filter(|id| steps[*id].stands(state) && is_one_off(&steps[*id]))
        .collect();
    if !ended.is_empty() {
        let mut ledger = (*wanted.ledger).clone();
        ended.into_iter().for_each(|id| ledger.steps[id].void = true);
        state.change_ledger(source, ledger);
    }
    waiting
}

/// Saving or filing a link by hand is a newer word than its timing out.
fn drop_timed_out(state: &mut State, SourceTree { source, wanted, .. }: &SourceTree) {
    let timed_out: Vec<_> = state.having(|status| status.has_timed_out()).collect();
    let mut copies = wanted.copies_of(state, &timed_out);
    copies.retain(|&(position, entry)| {
        let item = state.item(position);
        wanted.entries[entry].fate == Fate::Stays
            && !wanted.entries[entry].is_protected
            && (wanted.is_filed_by_us(entry)
                || wanted.is_as_recorded(entry, item, source, item.entered_at))
    });
    if copies.is_empty() {
        return;
    }
    let mut ledger = wanted.with_drops(state, &copies).ledger;
    // Asking again revives the step that an earlier export ended, so the log does not grow.
    let added = ledger.steps.split_off(wanted.ledger.steps.len());
    let latest: HashMap<_, _> = ledger.step_ids().map(|id| (ledger.steps[id].node, id)).collect();
    for step in added {
        match latest.get(&step.node).map(|id| &mut ledger.steps[*id]) {
            Some(ended) if ended.cause == step.cause => ended.void = false,
            _ => ledger.steps.push(step),
        }
    }
    state.change_ledger(source, ledger);
    // An item with `changes` is one whose moves between layers may change a tree.
    for (position, _) in copies {
        state.amend(position, |_| ());
        state.end_turn(position);
    }
}

/// Asking again for additions that still wait makes no new batch: the rest join theirs.
fn merge(
    state: &mut State,
    call: &Call,
    request: &Request,
    was_left_out: WasLeftOut,
    waiting: &HashMap<Text, Vec<NodeId>>,
) -> Result<Merged, Mistake> {
    // Only an item can be added, and taken out again by an undo.
    take_in(state, request.merged_scans, was_left_out, call.at, request.fresh_ms, |_| ());
    let catalog =
        Catalog::new(state, &[&[request.scan()], request.merged_scans].concat(), was_left_out);
    let target = &catalog.trees()[0];
    let merge = Merge {
        source: request.source,
        target,
        from: request.merge_from,
        into: request.merge_into,
        leaves_out_timed_out: request.also_timed_out,
    };
    let (lacking, left_out) = merge.lacking(state, &catalog);
    let (mut draft, in_account) =
        (Draft::new(&target.wanted), target.wanted.is_mostly_in_account());
    let seats = target.wanted.ledger.seats();
    let (mut again, mut added, mut protected) = (HashSet::default(), 0, 0);
    for addition in &lacking {
        let folder = merge.destination(addition, &catalog, &draft, in_account)?.make(&mut draft);
        // With another `mergeInto` it is another merge.
        let is_same = |node: &&NodeId| {
            let first = seats[target.wanted.ledger.nodes[**node].origin].folder;
            !draft.is_made(folder) && target.wanted.entries[folder].node == Some(first)
        };
        if draft.is_protected(folder) {
            protected += 1;
        } else if let Some(node) = waiting.get(&addition.url).into_iter().flatten().find(is_same) {
            again.insert(*node);
        } else {
            draft.add_link(folder, addition.link(state, &catalog).into(), false);
            added += 1;
        }
    }

    let steps = &target.wanted.ledger.steps;
    let earlier = steps.iter().find(|step| again.contains(&step.node)).and_then(|step| step.deed());
    let deed = earlier.cloned().unwrap_or_else(|| call.deed(state));
    let mut ledger =
        draft.into_ledger(&deed, state).unwrap_or_else(|| (*target.wanted.ledger).clone());
    for step in
        ledger.steps.iter_mut().filter(|step| again.contains(&step.node) && !step.is_by_hand())
    {
        step.void = false;
    }
    state.change_ledger(&request.source.id, ledger);
    let annotations = merge.annotations(state, &catalog, &lacking, &deed);
    let annotated = annotations.len();
    for (position, edit) in annotations {
        state.amend(position, |changes| changes.edits.push(edit));
    }
    added += annotated;
    if earlier.is_none() {
        return Ok(Merged { batch: call.close(state, added), left_out, protected, annotated });
    }
    let batches = Arc::make_mut(&mut state.header.batches);
    if let Some(batch) = batches.iter_mut().rfind(|batch| Some(&batch.batch_id) == deed.made_by()) {
        batch.count += added;
    }
    Ok(Merged { batch: deed.made_by().cloned(), left_out, protected, annotated })
}

/// The ledger with this plan as its latest export.
fn remember(state: &State, wanted: &Wanted, plan: &[Change]) -> Ledger {
    let mut tracker = wanted.tracker();
    // What merely goes along with its folder may not have been followed yet.
    let mut changes: Vec<_> =
        plan.iter().map(|change| change.asked(wanted, tracker.track(change.entry))).collect();
    let mut ledger = tracker.ledger;
    // What the page makes anew has its latest title and URL from the start.
    for change in plan.iter().filter(|change| wanted.sight(change.entry).is_none()) {
        let entry = &wanted.entries[change.entry];
        if let Some(node) = entry.node {
            ledger.nodes[node].see_titled(&entry.content.title());
            entry.content.as_link().inspect(|link| ledger.nodes[node].see_addressed(&link.url));
        }
    }
    if let Some(last) = ledger.exports.last() {
        let open = last.changes.iter().filter(|asked| asked.outcome.is_none());
        let since: HashMap<_, _> =
            open.map(|it| ((it.node, &it.act), it.since.unwrap_or(last.number))).collect();
        for asked in &mut changes {
            asked.since = since.get(&(asked.node, &asked.act)).copied();
        }
    }
    // After an older state has come back, the browser may have receipts of later plans.
    let used = ledger.exports.last().map(|export| export.number).max(wanted.highest_receipt());
    let number = used.map_or(1, |number| number % u32::MAX + 1);
    ledger
        .exports
        .retain(|export| export.changes.iter().any(|change| change.outcome != Some(Outcome::Done)));
    ledger.exports.drain(..ledger.exports.len().saturating_sub(REMEMBERED_EXPORTS - 1));
    let wishes = ledger.wishes(state);
    ledger.exports.push(Export { number, wishes, changes, unknown: Default::default() });
    ledger
}
