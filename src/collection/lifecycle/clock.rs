//! Noticing that the computer's date is more than a week before dates that are already recorded.
//!
//! Either the clock was ahead then, or it is behind now, and nothing tells us which. Say that the
//! clock shows 10 January:
//!
//! - The record has one day of calls dated 1 June, and all the others are in the past. That day was
//!   probably the mistake. We **believe** the clock, and take back what expiry and the drip did
//!   then.
//! - The record has calls on many days in May and June. The clock is probably wrong now. We
//!   **doubt** it, and expiry and the drip wait. If the clock goes on like that for days, we
//!   believe it after all.
//!
//! If we believed a wrong clock, `catch_up` gives each link its old deadline again once the date
//! reaches the record. Nothing here ever takes back a person's decision.

use std::collections::BTreeSet;

use super::item::EventDetail;
use super::{By, Event, Item, ItemIndex, Layer, Policy, State};
use crate::model::time::WEEK_MS;
use crate::model::{DAY_MS, Now, Timestamp};

/// A doubted clock is believed once it has been used on more days than this, and on more days than
/// the record has in the future.
const FEWEST_DAYS_OF_DOUBT: usize = 3;

/// What we concluded from a record that lies in the future. Each variant holds the time of the
/// latest call in that record.
pub enum ClockVerdict {
    /// What expiry and the drip did in the future has been taken back.
    ClockIsBelieved(Timestamp),
    /// Expiry and the drip wait.
    ClockIsDoubted(Timestamp),
}

/// Compares the clock with the record, and repairs the record if the clock is believed. Returns
/// `None` if the two agree.
pub fn check(state: &mut State, policy: &Policy, now: Now) -> Option<ClockVerdict> {
    catch_up(state, policy, now.at);
    let limit = now.at.plus(WEEK_MS);
    let future = calls_after(state, limit);
    let (Some(&first), Some(&last)) = (future.first(), future.last()) else {
        end_doubt(state);
        return None;
    };
    // If the whole record lies in the future, even a single day of it is a reason for doubt.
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

/// The times of the calls that were made after `limit` and whose effects still stand.
fn calls_after(state: &State, limit: Timestamp) -> BTreeSet<Timestamp> {
    let last_call = |position: ItemIndex| {
        let item = state.item(position);
        // A time-out is dated at its deadline, and not at the call that noticed it.
        let before = || item.history.iter().rfind(|it| it.by != By::Expiry).map(|it| it.at);
        if state.status(position).has_timed_out() { before() } else { Some(item.entered_at) }
    };
    let moves = state.having(|status| status.entered_at > limit).filter_map(last_call);
    let housekeeping = [state.header.last_drip_at, state.header.agenda.last_expiry_at];
    moves.chain(housekeeping.into_iter().flatten()).filter(|at| *at > limit).collect()
}

/// Takes back what expiry and the drip did too early. A decision dated after `limit` stands, but
/// its timer starts now: a watch dated 1 June counts from 10 January.
fn take_back_the_future(state: &mut State, now: Timestamp, limit: Timestamp) {
    let early_event = |item: &Item| match item.standing_events().next()? {
        (0, _) => None,
        (index, Event { by: By::Expiry, at, .. }) if *at > now => Some(index),
        (index, Event { by: By::Drip, at, .. }) if *at > limit => Some(index),
        _ => None,
    };
    for position in state.having(|status| status.entered_at > now).collect::<Vec<_>>() {
        while let Some(index) = early_event(state.item(position)) {
            match return_to(state, position, index - 1) {
                Layer::Inbox if !state.is_fresh(position) => state.remove_from_agenda(position),
                // The link had timed out before that drip, so it is again waiting to be shown.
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

/// Restores the timers that were restarted under a clock that was behind.
///
/// Say a link was watched on 1 February, and a clock that showed 15 January restarted that watch.
/// Once the date is 1 February again, the watch counts from that day, as it did at first.
fn catch_up(state: &mut State, policy: &Policy, now: Timestamp) {
    let last_housekeeping = state.header.last_drip_at.max(state.header.agenda.last_expiry_at);
    for position in state.having(|status| status.has_later_event).collect::<Vec<_>>() {
        let item = state.item(position);
        // Find the event that started the timer: the person's last decision or a drip after it,
        // whichever has the latest date.
        let decision = item.history.iter().rposition(|it| matches!(it.by, By::Caller(_)));
        let starts = item.history.iter().enumerate().skip(decision.unwrap_or(0));
        let starts = starts.filter(|(_, it)| matches!(it.by, By::Caller(_) | By::Drip));
        let Some((index, event)) = starts.max_by_key(|(_, event)| event.at) else { continue };
        let (began_at, is_drip) = (event.at, event.by == By::Drip);
        // If housekeeping has run up to the week before that event, the days in between have really
        // passed, and a link that timed out in them stays timed out.
        let have_days_passed = last_housekeeping >= Some(began_at.plus(-WEEK_MS));
        let has_timed_out_since = state.status(position).has_timed_out() && have_days_passed;
        // If the time that the drip gave the link has run out anyway, there is nothing to restore.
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

/// Takes back every event after `event`, and returns the layer that the item is then in.
fn return_to(state: &mut State, position: ItemIndex, event: usize) -> Layer {
    let Event { layer, at, .. } = state.item(position).history[event];
    let detail = EventDetail { undoes: Some(event + 1), ..EventDetail::default() };
    state.record(position, Event { layer, at, by: By::System, detail: Some(detail.into()) }).to
}
