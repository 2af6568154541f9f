//! Finds the events, edits and steps that an undo is aimed at, and groups them into parts.
//! It never changes the state.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{Part, Trial};
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::event_undo::{EventRef, UndoTarget};
use crate::collection::lifecycle::ledger::{NodeId, NodeKind};
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::model::Timestamp;

/// The parts that have an event come first. The rest follow with the newest batch first, so that a
/// later edit is out of the way before an earlier edit of the same link is judged.
pub fn parts(state: &State, trials: &[Trial], target: &UndoTarget, force: bool) -> Vec<Part> {
    let events = target.events(state, force);
    let mut parts: Vec<_> = events.into_iter().map(|event| part_of_event(state, event)).collect();
    add_steps_of_events(state, trials, &mut parts);

    let ranks = state.header.batches.iter().map(|batch| &batch.batch_id).zip(0..).collect();
    let mut others = EventlessParts { state, target, ranks, parts: BTreeMap::new() };
    others.add_edits();
    others.add_rules();
    for (number, trial) in trials.iter().enumerate() {
        others.add_steps(number, trial);
    }
    parts.extend(others.parts.into_values());
    parts
}

/// Leaves out the edits and steps that another undo has flipped already, since a second flip would
/// redo them. That is rare, since an undo takes a part back whole. But if two links have since come to
/// share an address, their two parts are one now, and one of them may have been undone before.
pub fn skip_what_is_already_back(state: &State, trials: &[Trial], part: &mut Part) {
    let Some(batch) = &part.batch else { return };
    let is_open = |stamp: &EditStamp| stamp.is_as_left_by(batch);
    let edits = part.item.map_or(&[][..], |at| state.item(at).edits());
    part.edits.retain(|index| is_open(&edits[*index].stamp));
    part.rule_stamps.retain(|&(rule, index)| is_open(&state.header.rules[rule].stamps[index]));
    part.steps.retain(|&(number, id)| trials[number].ledger.steps[id].stamp().is_some_and(is_open));
}

/// The event, with the edits that its batch made to the same item. An unknown id gives an empty part.
fn part_of_event(state: &State, event: Option<EventRef>) -> Part {
    let Some((position, event)) = event else { return Part::default() };
    let item = state.item(position);
    let batch = item.history[event].batch().cloned();
    let is_of_batch =
        |index: &usize| batch.as_ref().is_some_and(|it| item.edits()[*index].stamp.involves(it));
    let edits = (0..item.edits().len()).filter(is_of_batch).collect();
    Part { item: Some(position), event: Some(event), batch, edits, ..Part::default() }
}

/// Gives each event's part the steps that its batch made for the same link. So if one call kept a
/// link and filed it in a folder, the verdict and the move are taken back together or not at all.
fn add_steps_of_events(state: &State, trials: &[Trial], parts: &mut [Part]) {
    let by_item: HashMap<_, _> = parts.iter().map(|part| part.item).zip(0_usize..).collect();
    for (number, Trial { ledger, .. }) in trials.iter().enumerate() {
        for (id, step) in ledger.step_ids().zip(&ledger.steps) {
            if let (Some(stamp), Some(url)) = (step.stamp(), ledger.nodes[step.node].address())
                && let Some(&at) = state.find_url(url).and_then(|item| by_item.get(&Some(item)))
                && parts[at].batch.as_ref().is_some_and(|batch| stamp.is_as_left_by(batch))
            {
                parts[at].steps.push((number, id));
            }
        }
    }
}

/// What a part is about.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    /// A link, with its copies in every source.
    Item(ItemIndex),
    /// A folder, a separator or a link that has no item, with the index of its `Trial`.
    Node(usize, NodeId),
    /// A standing rule, by its index.
    Rule(usize),
}

/// Sorts the newest batch first: by its rank in the list of batches, and then by its time.
type Age = Reverse<(Option<usize>, Timestamp)>;

/// Collects the parts that consist of edits and steps alone.
struct EventlessParts<'a> {
    state: &'a State,
    target: &'a UndoTarget,
    ranks: HashMap<&'a BatchId, usize>,
    parts: BTreeMap<(Age, BatchId, Subject), Part>,
}

impl EventlessParts<'_> {
    fn add_edits(&mut self) {
        let state = self.state;
        for position in state.having(|status| status.has_changes) {
            for (index, edit) in state.item(position).edits().iter().enumerate() {
                if let Some(part) = self.part_for(&edit.stamp, Subject::Item(position), None) {
                    part.edits.push(index);
                }
            }
        }
    }

    fn add_rules(&mut self) {
        for (number, rule) in self.state.header.rules.iter().enumerate() {
            for (index, stamp) in rule.stamps.iter().enumerate() {
                if let Some(part) = self.part_for(stamp, Subject::Rule(number), None) {
                    part.rule_stamps.push((number, index));
                    part.title =
                        Some(format!("Rule {}. {}", rule.rule_id.0, rule.describe(None)).into());
                }
            }
        }
    }

    fn add_steps(&mut self, number: usize, trial: &Trial) {
        for id in trial.ledger.step_ids() {
            let (step, node) = trial.step_and_node(id);
            let Some(stamp) = step.stamp() else { continue };
            if step.has_left_its_batch(self.state) {
                continue;
            }
            let item = node.address().and_then(|url| self.state.find_url(url));
            let subject = item.map_or(Subject::Node(number, step.node), Subject::Item);
            let Some(part) = self.part_for(stamp, subject, Some(trial)) else { continue };
            part.steps.push((number, id));
            part.is_separator = node.kind == NodeKind::Separator;
            if item.is_none() {
                part.title = node.seen_title().cloned();
            }
        }
    }

    /// The part to which the edit or step with this stamp belongs, or `None` if the undo is not aimed
    /// at it. For a step, `trial` is the ledger that has the step.
    fn part_for(
        &mut self,
        stamp: &EditStamp,
        subject: Subject,
        trial: Option<&Trial>,
    ) -> Option<&mut Part> {
        let item = if let Subject::Item(position) = subject { Some(position) } else { None };
        let (batch, time) = match self.target {
            UndoTarget::Batch(batch) if stamp.involves(batch) => (batch, Timestamp(0)),
            UndoTarget::Batch(_) | UndoTarget::Events(_) => return None,
            UndoTarget::Filter(filter) => {
                let batch = filter.batch_of(stamp)?;
                let is_in_source = filter.source_id.as_ref().is_none_or(|name| {
                    trial.is_some_and(|trial| trial.source.answers_to(name))
                        || item.is_some_and(|at| filter.has_source_of(self.state.item(at)))
                });
                if !is_in_source {
                    return None;
                }
                (batch, stamp.at)
            }
        };
        // If the batch also gave the item an event, the change is taken back only with that event.
        if item.is_some_and(|at| self.state.item(at).event_of(batch).is_some()) {
            return None;
        }
        let key = (Reverse((self.ranks.get(batch).copied(), time)), batch.clone(), subject);
        let empty = || Part { item, batch: Some(batch.clone()), ..Part::default() };
        Some(self.parts.entry(key).or_insert_with(empty))
    }
}
