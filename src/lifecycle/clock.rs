//! Telling a wrong clock by the record, so that it does no lasting harm.

use std::collections::BTreeSet;

use super::item::EventDetail;
use super::{By, Event, Layer, Position, State};
use crate::model::time::WEEK_MS;
use crate::model::{DAY_MS, Now, Timestamp};

/// A doubted clock is believed once it has been used on more days than this, and on more than the
/// record has ahead of it.
const FEWEST_DAYS_OF_DOUBT: usize = 3;

pub enum Finding {
    /// It ran ahead, until this time, and what came of that has been put right.
    WasAhead(Timestamp),
    /// The record goes on until this time. Expiry and the drip wait.
    IsBehind(Timestamp),
}

pub fn check(state: &mut State, now: Now) -> Option<Finding> {
    let limit = now.at.plus(WEEK_MS);
    let ahead = times_after(state, limit);
    let (Some(&first), Some(&last)) = (ahead.first(), ahead.last()) else {
        end_doubt(state);
        return None;
    };
    let first_event = || Some(state.items().first()?.history.first()?.at);
    let has_a_past = state.header.first_intake_at.or_else(first_event) <= Some(limit);
    if !(has_a_past && last < first.plus(DAY_MS)) {
        let day = now.date.to_string();
        if !state.header.agenda.doubted_days.contains(&day) {
            state.agenda_mut().doubted_days.insert(day);
        }
        let days: BTreeSet<_> = ahead.iter().map(|at| at.0 / DAY_MS).collect();
        if state.header.agenda.doubted_days.len() <= days.len().max(FEWEST_DAYS_OF_DOUBT) {
            return Some(Finding::IsBehind(last));
        }
    }
    end_doubt(state);
    put_right(state, now.at, limit);
    Some(Finding::WasAhead(last))
}

impl State {
    pub fn is_clock_doubted(&self) -> bool {
        !self.header.agenda.doubted_days.is_empty()
    }
}

fn end_doubt(state: &mut State) {
    if state.is_clock_doubted() {
        state.agenda_mut().doubted_days.clear();
    }
}

/// When calls were made after `limit`, as far as they still have effect.
fn times_after(state: &State, limit: Timestamp) -> BTreeSet<Timestamp> {
    let last_call = |position: Position| {
        let item = state.item(position);
        // A time-out bears the time of its deadline.
        let before = || item.history.iter().rfind(|it| it.by != By::Expiry).map(|it| it.at);
        if state.status(position).has_timed_out() { before() } else { Some(item.entered_at) }
    };
    let moves = state.having(|status| status.entered_at > limit).filter_map(last_call);
    let upkeep = [state.header.last_drip_at, state.header.agenda.last_expiry_at];
    moves.chain(upkeep.into_iter().flatten()).filter(|at| *at > limit).collect()
}

/// Takes back what expiry and the drip did too early. A decision stands, and its time starts now.
fn put_right(state: &mut State, now: Timestamp, limit: Timestamp) {
    let is_early = |(index, event): &(usize, &Event)| match event.by {
        By::Expiry => *index > 0 && event.at > now,
        By::Drip => *index > 0 && event.at > limit,
        _ => false,
    };
    for position in state.having(|status| status.entered_at > now).collect::<Vec<_>>() {
        while let Some((index, _)) =
            { state.item(position).standing_events().next() }.filter(is_early)
        {
            let Event { layer, at, .. } = state.item(position).history[index - 1];
            let detail = Some(EventDetail { undoes: Some(index), ..EventDetail::default() }.into());
            state.record(position, Event { layer, at, by: By::System, detail });
            if layer == Layer::Inbox && !state.is_fresh(position) {
                state.end_turn(position);
            } else if layer == Layer::Lapsed {
                state.set_listed(position, false);
            }
        }
        if state.status(position).entered_at > limit {
            state.restart_clock(position, now);
        }
    }
    let events = state.items().iter().flat_map(|item| &item.history);
    let drips = events.filter(|event| event.by == By::Drip && event.at <= limit);
    state.header.last_drip_at = drips.map(|event| event.at).max();
    state.header.first_intake_at = state.header.first_intake_at.min(Some(now));
    state.agenda_mut().last_expiry_at = None;
}
