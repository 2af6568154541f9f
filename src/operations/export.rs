//! Settling one export in the state: what holds for it alone, and the plan that it hands out.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::take_in;
use crate::catalog::Catalog;
use crate::cleanup::merge::Merge;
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
    /// Those of `merge_from` that can be read.
    pub merged_scans: &'a [Scan],
}

pub struct Exported {
    pub tree: SourceTree,
    pub plan: Vec<Change>,
    pub plan_id: String,
    /// The merge's.
    pub batch: Option<BatchId>,
}

pub fn settle(
    state: &mut State,
    call: &Call,
    request: &Request,
    was_left_out: WasLeftOut,
) -> Exported {
    Settling { request, was_left_out }.run(state, call)
}

struct Settling<'a> {
    request: &'a Request<'a>,
    was_left_out: WasLeftOut<'a>,
}

impl Settling<'_> {
    fn run(&self, state: &mut State, call: &Call) -> Exported {
        let mut tree = self.derive(state);
        let waiting = self.end_one_offs(state, &tree);
        if self.request.also_timed_out {
            tree = self.derive(state);
            self.drop_timed_out(state, &tree.wanted);
        }
        let mut batch = None;
        if !self.request.merge_from.is_empty() {
            batch = self.merge(state, call, &waiting);
        }
        if state.has_new_edition() {
            tree = self.derive(state);
        }
        let plan = plan(&tree.wanted);
        let mut ledger = self.remember(state, &tree.wanted, &plan);
        if ledger.key.is_empty() {
            ledger.key =
                short_hash(format!("{} {}", call.at, self.request.source.path.display()), 6).into();
        }
        let plan_id =
            ledger.exports.last().map(|export| ledger.plan_id(export)).unwrap_or_default();
        state.header.ledgers.insert(self.request.source.id.clone(), Arc::new(ledger));
        state.remember_source(self.request.source);
        Exported { tree, plan, plan_id, batch }
    }

    fn scan(&self) -> Scan {
        Scan { source: self.request.source.clone(), outcome: Ok(self.request.reading.clone()) }
    }

    fn derive(&self, state: &mut State) -> SourceTree {
        let tree =
            SourceTree::of(state, &self.scan(), self.was_left_out).expect("the scan has a reading");
        tree.record(state);
        tree
    }

    /// `alsoTimedOut` and `mergeFrom` hold for one export, unless they were carried out. Returns
    /// the additions that were still waiting, by URL.
    fn end_one_offs(
        &self,
        state: &mut State,
        SourceTree { wanted, .. }: &SourceTree,
    ) -> HashMap<Text, NodeId> {
        let (mut waiting, mut leaving) = (HashMap::default(), HashSet::default());
        for entry in &wanted.entries {
            let Some((id, node)) = entry.node.map(|id| (id, &wanted.ledger.nodes[id])) else {
                continue;
            };
            match (entry.fate, node.address()) {
                (Fate::Arrives, Some(url)) if node.presence == Presence::Unborn => {
                    _ = waiting.insert(url.clone(), id)
                }
                (Fate::Leaves, _) => _ = leaving.insert(id),
                _ => {}
            }
        }
        let is_one_off = |step: &Step| match (&step.cause, &wanted.ledger.nodes[step.node]) {
            (Cause::Verdict { item, .. }, _) => {
                leaving.contains(&step.node)
                    && state.find(&item.0).is_some_and(|at| state.status(at).has_timed_out())
            }
            (Cause::Edit(_), node) => node.kind == Kind::Link && node.presence == Presence::Unborn,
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
            state.change_ledger(&self.request.source.id, ledger);
        }
        waiting
    }

    /// Saving or filing a link by hand is a newer word than its timing out.
    fn drop_timed_out(&self, state: &mut State, wanted: &Wanted) {
        let timed_out: Vec<_> = state.having(|status| status.has_timed_out()).collect();
        let mut copies = wanted.copies_of(state, &timed_out);
        copies.retain(|&(position, entry)| {
            let item = state.item(position);
            wanted.entries[entry].fate == Fate::Stays
                && (wanted.is_filed_by_us(entry)
                    || wanted.is_as_recorded(entry, item, &self.request.source.id, item.entered_at))
        });
        if copies.is_empty() {
            return;
        }
        state.change_ledger(&self.request.source.id, wanted.with_drops(state, &copies).ledger);
        // An item with `changes` is one whose moves between layers may change a tree.
        copies.iter().for_each(|(position, _)| state.amend(*position, |_| ()));
    }

    /// Asking again for additions that still wait makes no new batch: the rest join theirs.
    fn merge(
        &self,
        state: &mut State,
        call: &Call,
        waiting: &HashMap<Text, NodeId>,
    ) -> Option<BatchId> {
        // Only an item can be added, and taken out again by an undo.
        take_in(state, self.request.merged_scans, self.was_left_out, call.at, |_| ());
        let catalog = Catalog::new(
            state,
            &[&[self.scan()], self.request.merged_scans].concat(),
            self.was_left_out,
        );
        let target = &catalog.trees()[0];
        let merge = Merge {
            target,
            from: self.request.merge_from,
            leaves_out_timed_out: self.request.also_timed_out,
        };
        let mut lacking = merge.lacking(state, &catalog);
        let again: HashSet<_> =
            lacking.iter().filter_map(|(at, _)| waiting.get(&state.item(*at).url)).collect();
        lacking.retain(|(at, _)| !waiting.contains_key(&state.item(*at).url));

        let steps = &target.wanted.ledger.steps;
        let earlier =
            steps.iter().find(|step| again.contains(&step.node)).and_then(|step| step.deed());
        let deed = earlier.cloned().unwrap_or_else(|| call.deed(state));
        let mut draft = Draft::new(&target.wanted);
        merge.add(state, &catalog, &mut draft, &lacking);
        let mut ledger =
            draft.into_ledger(&deed).unwrap_or_else(|| (*target.wanted.ledger).clone());
        for step in
            ledger.steps.iter_mut().filter(|step| again.contains(&step.node) && !step.is_by_hand())
        {
            step.void = false;
        }
        state.change_ledger(&self.request.source.id, ledger);
        if earlier.is_none() {
            return call.close(state, lacking.len());
        }
        let batches = Arc::make_mut(&mut state.header.batches);
        if let Some(batch) =
            batches.iter_mut().rfind(|batch| Some(&batch.batch_id) == deed.made_by())
        {
            batch.count += lacking.len();
        }
        deed.made_by().cloned()
    }

    /// The ledger with this plan as its latest export.
    fn remember(&self, state: &State, wanted: &Wanted, plan: &[Change]) -> Ledger {
        let mut tracker = wanted.tracker();
        // What merely goes along with its folder may not have been followed yet.
        let changes =
            plan.iter().map(|change| change.asked(wanted, tracker.track(change.entry))).collect();
        let mut ledger = tracker.ledger;
        // What the page makes anew has its latest title from the start.
        for change in plan.iter().filter(|change| wanted.sight(change.entry).is_none()) {
            let entry = &wanted.entries[change.entry];
            if let Some(node) = entry.node {
                ledger.nodes[node].see_titled(&entry.content.title());
            }
        }
        let number = ledger.exports.last().map_or(1, |export| export.number.saturating_add(1));
        ledger.exports.retain(|export| {
            export.changes.iter().any(|change| change.outcome != Some(Outcome::Done))
        });
        ledger.exports.drain(..ledger.exports.len().saturating_sub(REMEMBERED_EXPORTS - 1));
        let wishes = ledger.wishes(state);
        ledger.exports.push(Export { number, wishes, changes, unknown: Default::default() });
        ledger
    }
}
