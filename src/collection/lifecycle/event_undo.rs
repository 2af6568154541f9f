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

/// Selects events by source, time and author. A field that is `None` matches everything.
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
    /// The events to take back. `None` stands for an event id that is unknown.
    pub fn events(&self, state: &State, force: bool) -> Vec<Option<EventRef>> {
        match self {
            UndoTarget::Events(ids) => ids.iter().map(|id| find_event(state, id)).collect(),
            UndoTarget::Batch(id) => one_per_item(state, |item| item.event_of(id)),
            UndoTarget::Filter(filter) => one_per_item(state, |item| filter.pick(item, force)),
        }
    }

    /// Why the event cannot be taken back, if it cannot.
    pub fn objection(&self, item: &Item, event: usize, force: bool) -> Option<RefusalReason> {
        // A link that took its verdict from a join may have been dripped or timed out since. That
        // is no obstacle, as long as no caller has moved it.
        let mut later = item.standing_events().take_while(|(index, _)| *index != event);
        let has_only_drifted = item.joins().contains(&event)
            && later.all(|(index, it)| index > event && !matches!(it.by, By::Caller(_)));
        // Batches can be undone in reverse order, so later events that were undone do not count.
        let is_in_effect = matches!(self, UndoTarget::Batch(_)) && item.is_in_effect(event);
        let is_last = event == item.latest_index() || has_only_drifted || is_in_effect;
        if !force && (!is_last || item.retirement().is_some()) {
            return Some(RefusalReason::NotLatestEvent);
        }
        (event == 0).then_some(RefusalReason::NothingToUndo)
    }
}

/// Takes an event back. The caller has checked that there is no `objection`.
pub fn undo_event(state: &mut State, call: &Call, (position, event): EventRef) -> Move {
    let item = state.item(position);
    // A link that was saved here has no earlier layer to return to, and no item is ever deleted, so
    // undoing the save drops it.
    let reversal = if item.is_save(event) {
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
    /// The first event that `batch` added to the history.
    pub fn event_of(&self, batch: &BatchId) -> Option<usize> {
        self.history.iter().position(|event| event.batch() == Some(batch))
    }
}

fn one_per_item(state: &State, pick: impl Fn(&Item) -> Option<usize>) -> Vec<Option<EventRef>> {
    let event_of = |position| Some((position, pick(state.item(position))?));
    state.with_histories(|_| true).filter_map(event_of).map(Some).collect()
}

/// Finds an event by an id of the form `<item id>#<index>`, or else by an odd id that was stored
/// with it.
fn find_event(state: &State, id: &str) -> Option<EventRef> {
    if let Some((item_id, index)) = id.rsplit_once('#')
        && let (Some(position), Ok(index)) = (state.history_of(item_id), index.parse::<usize>())
        && let Some(event) = state.item(position).history.get(index)
        && event.odd_id().is_none_or(|odd| *odd == format!("{}#{index}", state.item(position).id.0))
    {
        return Some((position, index));
    }
    let has_odd_id = |event: &Event| event.odd_id() == Some(id);
    one_per_item(state, |item| item.history.iter().position(has_odd_id)).pop()?
}

impl Filter {
    /// The item's latest event if it matches; with `force`, the oldest match that still stands.
    /// Neither is ever an undo, so running a filter again does nothing.
    fn pick(&self, item: &Item, force: bool) -> Option<usize> {
        let is_unsaved = item.drop_reason() == Some(DropReason::Unsaved);
        if !self.has_source_of(item) || item.retirement().is_some() || is_unsaved {
            return None;
        }
        let candidates = item.standing_events().filter(|(index, event)| {
            let is_undoable = *index > 0 && (force || *index == item.latest_index());
            is_undoable && self.matches(event.at, event.by.name())
        });
        candidates.last().map(|(index, _)| index)
    }

    pub fn has_source_of(&self, item: &Item) -> bool {
        let is_in = |name: &String| item.sources.iter().any(|entry| entry.source.answers_to(name));
        self.source_id.as_ref().is_none_or(is_in)
    }

    /// The batch that made an edit, if the edit stands and matches.
    pub fn batch_of<'a>(&self, stamp: &'a EditStamp) -> Option<&'a BatchId> {
        if stamp.stands() && self.matches(stamp.at, &stamp.by) { stamp.made_by() } else { None }
    }

    fn matches(&self, at: Timestamp, by: &str) -> bool {
        self.since_ms.is_none_or(|since| at.0 >= since)
            && self.until_ms.is_none_or(|until| at.0 <= until)
            && self.by.as_ref().is_none_or(|wanted| by == wanted)
    }
}
