//! Taking events back, by appending new ones.

use serde::Deserialize;

use super::changes::Ground;
use super::decide::{Applied, Call, Step};
use super::{Event, Item, Layer, Position, Refusal, RefusalReason, State};

pub enum Target {
    Events(Vec<String>),
    Batch(String),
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
pub type EventRef = (Position, usize);

/// Returns the events aimed at (`None` for an unknown id) beside what became of each.
pub fn undo(
    state: &mut State,
    call: &Call,
    target: &Target,
    force: bool,
) -> (Vec<Option<EventRef>>, Applied) {
    let events = match target {
        Target::Events(ids) => ids.iter().map(|id| find_event(state, id)).collect(),
        Target::Batch(id) => one_per_item(state, |item| {
            item.history.iter().position(|event| event.batch().is_some_and(|own| *own.0 == **id))
        }),
        Target::Filter(filter) => one_per_item(state, |item| filter.pick(item, force)),
    };
    let applied = call.apply(state, &events, |state, event| {
        let (position, index) = event.ok_or(Refusal::NOT_FOUND)?;
        let item = state.item(position);
        // Batches can be undone in reverse order: later events that were taken back don't count.
        let stands_last = matches!(target, Target::Batch(_))
            && item.standing_events().next().is_some_and(|(standing, _)| standing == index);
        if !(force || index == item.latest_index() || stands_last) {
            return Err(Refusal::of(position, RefusalReason::NotLatestEvent));
        }
        // A link that was saved here had no earlier life, and no record is ever deleted.
        if item.changes.as_ref().is_some_and(|changes| changes.saves.contains(&index)) {
            return Ok(Step { item: position, to: Layer::Lapsed, undoes: None });
        }
        let before =
            index.checked_sub(1).ok_or(Refusal::of(position, RefusalReason::NothingToUndo))?;
        Ok(Step { item: position, to: item.history[before].layer, undoes: Some(index) })
    });
    (events, applied)
}

fn one_per_item(state: &State, pick: impl Fn(&Item) -> Option<usize>) -> Vec<Option<EventRef>> {
    let items = state.items().iter().enumerate();
    items.filter_map(|(position, item)| Some((position, pick(item)?))).map(Some).collect()
}

fn find_event(state: &State, id: &str) -> Option<EventRef> {
    let regular = || {
        let (item_id, index) = id.rsplit_once('#')?;
        let (position, index) = (state.find(item_id)?, index.parse().ok()?);
        let item = state.item(position);
        (index < item.history.len() && item.event_id(index) == id).then_some((position, index))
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
        let in_source = |name: &String| item.sources.iter().any(|s| s.source.answers_to(name));
        if !self.source_id.as_ref().is_none_or(in_source)
            || item.drop_ground() == Some(Ground::Unsaved)
        {
            return None;
        }
        let candidates = item.standing_events().filter(|(index, event)| {
            *index > 0 && (force || *index == item.latest_index()) && self.matches(event)
        });
        candidates.last().map(|(index, _)| index)
    }

    fn matches(&self, event: &Event) -> bool {
        self.since_ms.is_none_or(|since| event.at.0 >= since)
            && self.until_ms.is_none_or(|until| event.at.0 <= until)
            && self.by.as_ref().is_none_or(|by| event.by.name() == by)
    }
}
