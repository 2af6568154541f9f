//! Which events an undo is aimed at, and taking back one item's event or edit. History only grows:
//! an undo is a further event.

use serde::Deserialize;

use super::batch::EditStamp;
use super::changes::DropReason;
use super::decide::Call;
use super::{BatchId, By, Event, Item, ItemIndex, Layer, Move, RefusalReason, State};
use crate::model::Timestamp;

pub enum UndoTarget {
    Events(Vec<String>),
    Batch(BatchId),
    Filter(Filter),
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    pub source_id: Option<String>,
    pub since_ms: Option<i64>,
    pub until_ms: Option<i64>,
    pub by: Option<String>,
}

/// An event: its item, and its index in that item's history.
pub type EventRef = (ItemIndex, usize);

impl UndoTarget {
    /// `None` stands for an unknown id.
    pub fn events(&self, state: &State, force: bool) -> Vec<Option<EventRef>> {
        match self {
            UndoTarget::Events(ids) => ids.iter().map(|id| find_event(state, id)).collect(),
            UndoTarget::Batch(id) => one_per_item(state, |item| item.event_of(id)),
            UndoTarget::Filter(filter) => one_per_item(state, |item| filter.pick(item, force)),
        }
    }

    /// Why the event cannot be taken back, if it cannot.
    pub fn objection(&self, item: &Item, event: usize, force: bool) -> Option<RefusalReason> {
        // Batches can be undone in reverse order: later events that were taken back don't count.
        // Nor does the clock, where it has only moved a link that was given a dropped one's address.
        let mut later = item.standing_events().take_while(|(index, _)| *index != event);
        let has_only_drifted = item.changes.iter().any(|changes| changes.joins.contains(&event))
            && later.all(|(index, it)| index > event && !matches!(it.by, By::Caller(_)));
        let is_last = event == item.latest_index()
            || has_only_drifted
            || (matches!(self, UndoTarget::Batch(_)) && item.is_in_effect(event));
        if !force && (!is_last || item.retirement().is_some()) {
            return Some(RefusalReason::NotLatestEvent);
        }
        (event == 0).then_some(RefusalReason::NothingToUndo)
    }
}

/// The event is one to which there is no objection.
pub fn undo_event(state: &mut State, call: &Call, (position, event): EventRef) -> Move {
    let item = state.item(position);
    // A link that was saved here had no earlier life, and no record is ever deleted.
    let reversal = if item.changes.as_ref().is_some_and(|changes| changes.saves.contains(&event)) {
        call.event(state, Layer::Lapsed, None)
    } else {
        call.event(state, item.history[event - 1].layer, Some(event))
    };
    state.record(position, reversal)
}

/// Undoes one of an item's edits if it stands, and otherwise redoes it.
pub fn flip_edit(state: &mut State, position: ItemIndex, index: usize, by: &BatchId) {
    state.amend(position, |changes| changes.edits[index].stamp.flip(by.clone()));
    if let Some(mut other) = state.item(position).edits()[index].other_record.clone() {
        let mut item = state.item(position).clone();
        item.swap_whereabouts(&mut other);
        item.changes.get_or_insert_default().edits[index].other_record = Some(other);
        state.revise(position, item);
    }
}

impl Item {
    pub fn event_of(&self, batch: &BatchId) -> Option<usize> {
        self.history.iter().position(|event| event.batch() == Some(batch))
    }
}

fn one_per_item(state: &State, pick: impl Fn(&Item) -> Option<usize>) -> Vec<Option<EventRef>> {
    state
        .with_histories(|_| true)
        .filter_map(|at| Some((at, pick(state.item(at))?)))
        .map(Some)
        .collect()
}

fn find_event(state: &State, id: &str) -> Option<EventRef> {
    let regular = || {
        let (item_id, index) = id.rsplit_once('#')?;
        let (position, index) = (state.history_of(item_id)?, index.parse().ok()?);
        let item = state.item(position);
        (index < item.history.len() && item.event_id(index) == format!("{}#{index}", item.id.0))
            .then_some((position, index))
    };
    let has_odd_id = |event: &Event| {
        event.detail.as_ref().is_some_and(|detail| detail.odd_id.as_deref() == Some(id))
    };
    regular()
        .or_else(|| one_per_item(state, |item| item.history.iter().position(has_odd_id)).pop()?)
}

impl Filter {
    /// The item's latest event if it matches; with `force`, the oldest match that still stands.
    /// Neither is ever an undo, so running a filter again does nothing.
    fn pick(&self, item: &Item, force: bool) -> Option<usize> {
        if !self.has_source_of(item)
            || item.retirement().is_some()
            || item.drop_reason() == Some(DropReason::Unsaved)
        {
            return None;
        }
        let candidates = item.standing_events().filter(|(index, event)| {
            *index > 0
                && (force || *index == item.latest_index())
                && self.matches(event.at, event.by.name())
        });
        candidates.last().map(|(index, _)| index)
    }

    pub fn has_source_of(&self, item: &Item) -> bool {
        let is_in = |name: &String| item.sources.iter().any(|entry| entry.source.answers_to(name));
        self.source_id.as_ref().is_none_or(is_in)
    }

    /// The batch that made an edit, if the edit stands and matches.
    pub fn batch_of<'a>(&self, stamp: &'a EditStamp) -> Option<&'a BatchId> {
        stamp.made_by().filter(|_| stamp.stands() && self.matches(stamp.at, &stamp.by))
    }

    fn matches(&self, at: Timestamp, by: &str) -> bool {
        self.since_ms.is_none_or(|since| at.0 >= since)
            && self.until_ms.is_none_or(|until| at.0 <= until)
            && self.by.as_ref().is_none_or(|wanted| by == wanted)
    }
}
