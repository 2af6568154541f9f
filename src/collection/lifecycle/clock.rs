//! Noticing that the computer's date is more than a week before dates that are already recorded.
//!
//! Either the clock was ahead then, or it is behind now, and nothing tells us which. If only one
//! day of the record lies in the future, we go by the clock and take that day back. If more of it
//! does, we doubt the clock, and wait. Either way, `catch_up` gives each link its old deadline again
//! once the date reaches the record.

use std::collections::BTreeSet;

use super::item::EventDetail;
use super::{By, Event, ItemIndex, Layer, Policy, State};
use crate::model::time::WEEK_MS;
use crate::model::{DAY_MS, Now, Timestamp};

/// A doubted clock is believed once it has been used on more days than this, and on more days than
/// the record has in the future.
const FEWEST_DAYS_OF_DOUBT: usize = 3;

/// What was made of a record that lies in the future. The time is the latest that it has.
pub enum ClockVerdict {
    /// What expiry and the drip did in the future has been taken back.
    ClockIsBelieved(Timestamp),
    /// Expiry and the drip wait.
    ClockIsDoubted(Timestamp),
}

pub fn check(state: &mut State, policy: &Policy, now: Now) -> Option<ClockVerdict> {
    catch_up(state, policy, now.at);
    let limit = now.at.plus(WEEK_MS);
    let future = calls_after(state, limit);
    let (Some(&first), Some(&last)) = (future.first(), future.last()) else {
        end_doubt(state);
        return None;
    };
    let first_event = || Some(state.items().first()?.history.first()?.at);
    let has_a_past = state.header.first_intake_at.or_else(first_event) <= Some(limit);
    let is_one_odd_day = has_a_past && last < first.plus(DAY_MS);
    if !is_one_odd_day {
        state.agenda_mut().doubted_days.insert(now.date.to_string());
        let days: BTreeSet<_> = future.iter().map(|at| at.0 / DAY_MS).collect();
        if state.header.agenda.doubted_days.len() <= days.len().max(FEWEST_DAYS_OF_DOUBT) {
            return Some(ClockVerdict::ClockIsDoubted(last));
        }
    }
    end_doubt(state);
    take_back_the_future(state, now.at, limit);
    Some(ClockVerdict::ClockIsBelieved(last))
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
fn calls_after(state: &State, limit: Timestamp) -> BTreeSet<Timestamp> {
    let last_call = |position: ItemIndex| {
        let item = state.item(position);
        // A time-out is dated at its deadline, and not at the call that noticed it.
        let before = || item.history.iter().rfind(|it| it.by != By::Expiry).map(|it| it.at);
        if state.status(position).has_timed_out() { before() } else { Some(item.entered_at) }
    };
    let moves = state.having(|status| status.entered_at > limit).filter_map(last_call);
    let housekeeping_scope = [state.header.last_drip_at, state.header.agenda.last_expiry_at];
    moves.chain(housekeeping_scope.into_iter().flatten()).filter(|at| *at > limit).collect()
}

/// Takes back what expiry and the drip did too early. A decision stands, and its time starts now.
fn take_back_the_future(state: &mut State, now: Timestamp, limit: Timestamp) {
    let is_early = |(index, event): &(usize, &Event)| match event.by {
        By::Expiry => *index > 0 && event.at > now,
        By::Drip => *index > 0 && event.at > limit,
        _ => false,
    };
    for position in state.having(|status| status.entered_at > now).collect::<Vec<_>>() {
        while let Some((index, _)) =
            { state.item(position).standing_events().next() }.filter(is_early)
        {
            match return_to(state, position, index - 1) {
                Layer::Inbox if !state.is_fresh(position) => state.remove_from_agenda(position),
                Layer::Lapsed => state.set_listed(position, false),
                _ => {}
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

/// Say a link was watched on 1 February, and a clock that showed 15 January started that watch anew.
/// Once the date is 1 February again, the watch counts from that day, as it did at first.
fn catch_up(state: &mut State, policy: &Policy, now: Timestamp) {
    let last_housekeeping = state.header.last_drip_at.max(state.header.agenda.last_expiry_at);
    for position in state.having(|status| status.has_later_event).collect::<Vec<_>>() {
        let item = state.item(position);
        // Nothing before the person's last decision counts. Expiry takes care of its own events.
        let decision = item.history.iter().rposition(|it| matches!(it.by, By::Caller(_)));
        let starts = item.history.iter().enumerate().skip(decision.unwrap_or(0));
        let starts = starts.filter(|(_, it)| matches!(it.by, By::Caller(_) | By::Drip));
        let Some((index, event)) = starts.max_by_key(|(_, event)| event.at) else { continue };
        let (began_at, is_drip) = (event.at, event.by == By::Drip);
        // If the days in between have really passed, a link that timed out in them stays so.
        let have_days_passed = last_housekeeping >= Some(began_at.plus(-WEEK_MS));
        let has_timed_out_since = state.status(position).has_timed_out() && have_days_passed;
        // A day in the queue that is over has no deadline left to give back.
        let is_over = is_drip && began_at.plus(policy.pending_ms) < now;
        if began_at <= item.entered_at || began_at > now || has_timed_out_since || is_over {
            continue;
        }
        if index == item.latest_index() {
            state.restart_clock(position, began_at);
        } else {
            return_to(state, position, index);
        }
        if is_drip {
            state.header.last_drip_at = state.header.last_drip_at.max(Some(began_at));
        }
    }
}

/// Takes back every event after this one, and returns the layer that the item is then in.
fn return_to(state: &mut State, position: ItemIndex, event: usize) -> Layer {
    let Event { layer, at, .. } = state.item(position).history[event];
    let detail = EventDetail { undoes: Some(event + 1), ..EventDetail::default() };
    state.record(position, Event { layer, at, by: By::System, detail: Some(detail.into()) }).to
}
