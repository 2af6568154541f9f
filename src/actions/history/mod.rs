//! Tells what each batch did, and what has become of it.
//!
//! None of this is stored. It is worked out from the events, edits and steps, so it also covers the
//! batches of earlier releases. Nothing here changes the state.

mod overruled;
mod wording;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::ledger::{Act, Cause, NodeId, NodeKind, SlotPosition, Step};
use crate::collection::lifecycle::rule::Rule;
use crate::collection::lifecycle::{Batch, BatchId, Item, ItemIndex, State};
use crate::collection::tree::Wanted;
use crate::collection::tree::plan::plan;
use crate::model::named_enum;
use crate::model::text::counted;
use overruled::overruled_by_hand;
use wording::{Phrase, Tally};

named_enum! {
    /// How far a batch has come. If its changes differ, the value that is listed last here wins: a
    /// batch is `Waiting` while any change waits, and `Undone` only once every change is undone.
    Standing { Undone = "undone", Recorded = "recorded", Applied = "applied", Waiting = "waiting" }
}

/// What is known about one batch.
#[derive(Default)]
pub struct Account<'a> {
    /// The items that the batch changed. An item may be listed more than once.
    pub items: Vec<ItemIndex>,
    standing: Option<Standing>,
    /// The nodes whose change the person unticked or reversed, each with the number of its tree.
    left_by_you: HashSet<(usize, NodeId)>,
    tally: Tally<'a>,
    /// If the batch is an undo, the batch that it took back.
    undoes: Option<&'a BatchId>,
}

/// Lists every batch, newest first. Earlier releases kept a list of only the last five, so their
/// older batches are pieced together from the events.
pub fn batches(state: &State) -> Vec<Batch> {
    let recorded: HashSet<_> = state.header.batches.iter().map(|batch| &batch.batch_id).collect();
    let mut unrecorded = BTreeMap::new();
    let events =
        state.with_histories(|status| status.has_batches).flat_map(|at| &state.item(at).history);
    for event in events {
        let Some(id) = event.batch().filter(|id| !recorded.contains(id)) else { continue };
        let blank = || Batch {
            batch_id: id.clone(),
            at: event.at,
            tool: if event.undoes().is_some() { "undo" } else { "decide" }.into(),
            count: 0,
            unknown: Default::default(),
        };
        unrecorded.entry(id).or_insert_with(blank).count += 1;
    }
    let mut all: Vec<_> = unrecorded.into_values().collect();
    all.sort_by_key(|batch| batch.at);
    all.extend(state.header.batches.iter().cloned());
    all.reverse();
    all
}

/// The account of every batch.
pub struct Accounts<'a>(HashMap<&'a BatchId, Account<'a>>);

impl<'a> Accounts<'a> {
    pub fn of(state: &'a State, catalog: &'a Catalog) -> Accounts<'a> {
        let mut accounts = Accounts(HashMap::default());
        for position in state.with_histories(|status| status.has_batches || status.has_changes) {
            accounts.add_item(position, state.item(position));
        }
        state.header.rules.iter().for_each(|rule| accounts.add_rule(rule));
        let trees = catalog.trees().iter().filter(|tree| !tree.wanted.ledger.steps.is_empty());
        for (number, tree) in trees.enumerate() {
            let (wanted, ledger) = (&tree.wanted, &*tree.wanted.ledger);
            // Links that were saved here are in no browser, so their changes never wait for Apply.
            let changes = if tree.source.is_saved() { Vec::new() } else { plan(wanted) };
            let mut is_planned = vec![false; ledger.nodes.len()];
            for node in changes.iter().filter_map(|change| wanted.entries[change.entry].node) {
                is_planned[node] = true;
            }
            let positions = ledger.positions();
            for step in &ledger.steps {
                accounts.add_step(state, wanted, &positions, step, is_planned[step.node]);
            }
            for (batch, node) in overruled_by_hand(state, ledger) {
                accounts.0.entry(batch).or_default().left_by_you.insert((number, node));
            }
        }
        accounts
    }

    pub fn get(&self, batch: &BatchId) -> Option<&Account<'a>> {
        self.0.get(batch)
    }

    /// Records the standing of one of the batch's changes, and returns the batch's account.
    fn note(&mut self, batch: &'a BatchId, standing: Standing) -> &mut Account<'a> {
        let account = self.0.entry(batch).or_default();
        account.standing = account.standing.max(Some(standing));
        account
    }

    fn add_item(&mut self, position: ItemIndex, item: &'a Item) {
        for (index, event) in item.history.iter().enumerate() {
            let Some(batch) = event.batch() else { continue };
            let account = self.note(batch, recorded_if(!item.is_taken_back(index)));
            account.items.push(position);
            account.undoes = event.undoes().and_then(|undone| item.history.get(undone)?.batch());
            account.tally.add(Phrase::of_event(item, index), &item.title, item.folder.as_deref());
        }
        for edit in item.edits() {
            for (batch, undone) in chain(&edit.stamp) {
                let account = self.note(batch, recorded_if(edit.stamp.is_as_left_by(batch)));
                account.items.push(position);
                account.undoes = undone.or(account.undoes);
                if let Some(phrase) = Phrase::of_edit(edit) {
                    account.tally.add(phrase, &item.title, None);
                }
            }
        }
    }

    fn add_rule(&mut self, rule: &'a Rule) {
        for (index, stamp) in rule.stamps.iter().enumerate() {
            for (batch, undone) in chain(stamp) {
                let account = self.note(batch, recorded_if(stamp.is_as_left_by(batch)));
                account.undoes = undone.or(account.undoes);
                account.tally.add(Phrase::of_rule(index), &rule.rule_id.0, None);
            }
        }
    }

    /// `is_planned` says whether the next plan has a change for the step's node.
    fn add_step(
        &mut self,
        state: &'a State,
        Wanted { ledger, .. }: &'a Wanted,
        positions: &[SlotPosition],
        step: &'a Step,
        is_planned: bool,
    ) {
        let node = &ledger.nodes[step.node];
        let progress = |is_undo: bool| {
            // An undo waits only if it must reverse the step in the browser, or is itself a redo.
            let has_work = if is_undo { step.reached || step.stands(state) } else { !step.reached };
            match (is_planned && has_work, step.reached) {
                (true, _) => Standing::Waiting,
                (false, true) => Standing::Applied,
                (false, false) => Standing::Recorded,
            }
        };
        if let Cause::Verdict { item, event, .. } = &step.cause {
            // `add_item` has described the verdict. The step only adds how far it has come, and the
            // same for the verdict's undo, the undo of that, and so on.
            let Some(item) = state.history_of(&item.0).map(|at| state.item(at)) else { return };
            for index in std::iter::successors(Some(*event), |index| item.undo_of(*index)) {
                let Some(batch) = item.history.get(index).and_then(|it| it.batch()) else { break };
                if !item.is_taken_back(index) {
                    self.note(batch, progress(index != *event));
                }
            }
        }
        let Some(stamp) = step.stamp() else { return };
        if step.has_left_its_batch(state) && !step.reached {
            if let Some(batch) = stamp.made_by() {
                self.note(batch, Standing::Undone);
            }
        } else if node.kind != NodeKind::Separator {
            let item = node.address().and_then(|url| state.find_url(url));
            for (batch, undone) in chain(stamp) {
                let standing = match &step.act {
                    _ if !stamp.is_as_left_by(batch) => Standing::Undone,
                    _ if step.has_left_its_batch(state) => Standing::Applied,
                    Act::Protect(_) | Act::Unprotect => Standing::Recorded,
                    _ => progress(undone.is_some()),
                };
                let account = self.note(batch, standing);
                account.items.extend(item);
                account.undoes = undone.or(account.undoes);
                if let Some(detail) = &node.detail {
                    let name = if detail.title.is_empty() { &detail.url } else { &detail.title };
                    account.tally.add(Phrase::of_step(ledger, positions, step), name, None);
                }
            }
        }
    }

    /// A line by which a person can recognise the batch. An undo or a redo is described by the batch
    /// that first made the change, as in `took back 1 change of: dropped the link "a"`.
    pub fn summary(&self, batch: &Batch) -> String {
        let (mut original, mut undos) = (self.get(&batch.batch_id), 0);
        // The limit ends the walk if a damaged state has batches that undo each other.
        while undos < self.0.len()
            && let Some(undone) = original.and_then(|account| self.get(account.undoes?))
        {
            (original, undos) = (Some(undone), undos + 1);
        }
        let words = original.map(|account| account.tally.in_words()).unwrap_or_default();
        let changes = counted(batch.count, "change");
        let is_undone = self.standing(&batch.batch_id) == Standing::Undone;
        match undos {
            _ if words.is_empty() && is_undone => "cancelled before it was applied".into(),
            _ if words.is_empty() => changes,
            0 => words,
            _ if undos % 2 == 1 => format!("took back {changes} of: {words}"),
            _ => format!("redid {changes} of: {words}"),
        }
    }

    /// How many of the batch's changes the person unticked or reversed by hand.
    pub fn left_by_you(&self, batch: &BatchId) -> usize {
        self.get(batch).map_or(0, |account| account.left_by_you.len())
    }

    pub fn standing(&self, batch: &BatchId) -> Standing {
        self.get(batch).and_then(|account| account.standing).unwrap_or(Standing::Recorded)
    }
}

fn recorded_if(stands: bool) -> Standing {
    if stands { Standing::Recorded } else { Standing::Undone }
}

/// Each batch that made, undid or redid a change, with the batch that it took back.
/// For the batches 1, 2 and 3, that gives `(1, None)`, `(2, Some(1))` and `(3, Some(2))`.
fn chain(stamp: &EditStamp) -> impl Iterator<Item = (&BatchId, Option<&BatchId>)> {
    let batches = stamp.batches();
    batches.iter().enumerate().map(|(index, batch)| (batch, batches[..index].last()))
}
