//! What `today` releases on top of the drip: fresh saves, and links that timed out unseen.

use std::cmp::Reverse;

use super::drip::{drip_after, is_drip_due, release};
use super::{By, Event, ItemIndex, Layer, Move, Policy, State};
use crate::model::Now;

pub fn open_day(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    if state.is_clock_doubted() {
        return Vec::new();
    }
    let mut moves = release_fresh(state, policy, now);
    let unseen = state.unlisted().into_iter().filter(|at| !state.is_fresh(*at));
    let (unseen, released): (Vec<_>, Vec<_>) =
        unseen.partition(|at| state.status(*at).has_timed_out());
    if is_drip_due(state, now) {
        moves.extend(drip_after(state, policy, now, &unseen));
        return moves;
    }
    // Another tool has made the day's drip. They take what it left of the quota, and then the turns
    // of those of its links that nobody has seen.
    let was_released_today = |at: &ItemIndex| {
        state.item(*at).history.iter().any(|it| it.by == By::Drip && it.at >= now.day_start)
    };
    if unseen.is_empty() {
        return moves;
    }
    let count =
        state.having(|it| it.entered_at >= now.day_start).filter(was_released_today).count();
    let room = (policy.drip_per_day + fresh_today(state, now)).saturating_sub(count);
    let is_of_today = |at: &ItemIndex| {
        let came_from = state.item(*at).history.iter().rev().nth(1).map(|event| event.layer);
        state.status(*at).layer == Layer::Pending
            && state.status(*at).entered_at >= now.day_start
            && came_from == Some(Layer::Inbox)
    };
    let released: Vec<_> = released.into_iter().rev().filter(is_of_today).collect();
    let mut unseen = unseen.into_iter().take(policy.drip_per_day);
    moves.extend(unseen.by_ref().take(room).map(|position| release(state, position, now.at)));
    for (returning, yielding) in unseen.zip(released) {
        moves.push(state.record(yielding, Event::new(Layer::Inbox, now.at, By::System)));
        state.remove_from_agenda(yielding);
        moves.push(release(state, returning, now.at));
    }
    moves
}

fn fresh_today(state: &State, now: Now) -> usize {
    let agenda = &state.header.agenda;
    let is_of_today = agenda.fresh_at.is_some_and(|at| (now.day_start..=now.at).contains(&at));
    if is_of_today { agenda.fresh_count } else { 0 }
}

/// Up to one quota a day. The newest go first, so that 90 saved tabs do not hold up the next save.
fn release_fresh(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    let (used, mut fresh) = (fresh_today(state, now), state.held_back());
    fresh.retain(|at| state.is_fresh(*at));
    fresh.sort_by_cached_key(|at| Reverse(state.fresh_since(*at)));
    fresh.truncate(policy.drip_per_day.saturating_sub(used));
    if !fresh.is_empty() {
        let agenda = state.agenda_mut();
        (agenda.fresh_at, agenda.fresh_count) = (Some(now.at), used + fresh.len());
    }
    fresh.into_iter().map(|position| release(state, position, now.at)).collect()
}

/// The pending links as `today` lists them: fresh ones, newest first, then those that come round
/// again, then the rest, and last those that have left the browser.
pub fn in_order_of_the_day(state: &State, mut pending: Vec<ItemIndex>) -> Vec<ItemIndex> {
    pending.retain(|at| !state.status(*at).is_away);
    pending.sort_by_cached_key(|at| {
        let item = state.item(*at);
        let comes_round = matches!(
            &item.history[..],
            [.., Event { by: By::Expiry, .. }, Event { by: By::Drip, .. }]
        );
        (item.source_gone, !state.is_fresh(*at), Reverse(state.fresh_since(*at)), !comes_round)
    });
    pending
}
