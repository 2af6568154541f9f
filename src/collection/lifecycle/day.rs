//! What `today` puts in the queue besides the drip, and the order in which it lists the queue.
//!
//! Fresh links have a daily quota of their own. Links that timed out before `today` ever showed
//! them come round again, and share the drip's quota. With a quota of 3, one such link and two
//! fresh ones, the day brings five links: the two fresh ones, the one that comes round, and two
//! from the inbox.

use std::cmp::Reverse;

use super::drip::{drip_after, is_drip_due, release};
use super::{By, Event, ItemIndex, Layer, Move, Policy, State};
use crate::model::Now;

/// Releases the day's links into the queue. Does nothing while the clock is doubted.
pub fn open_day(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    if state.is_clock_doubted() {
        return Vec::new();
    }
    let mut moves = release_fresh(state, policy, now);
    let unlisted = state.unlisted().into_iter().filter(|at| !state.is_fresh(*at));
    let (timed_out, mut replaceable): (Vec<_>, Vec<_>) =
        unlisted.partition(|at| state.status(*at).has_timed_out());
    if is_drip_due(state, now) {
        moves.extend(drip_after(state, policy, now, &timed_out));
        return moves;
    }
    if timed_out.is_empty() {
        return moves;
    }

    // Today's drip has already run. The timed-out links first take what it left of the quota. Then
    // they replace the links that it released and nobody has seen, which go back to the inbox. If
    // `stats` dripped `a b c`, and `x` timed out unseen, the queue becomes `x a b`.
    let is_drip_of_today = |event: &Event| event.by == By::Drip && event.at >= now.day_start;
    let moved_today = state.having(|status| status.entered_at >= now.day_start);
    let released = moved_today.filter(|at| state.item(*at).history.iter().any(is_drip_of_today));
    let room = (policy.drip_per_day + fresh_today(state, now)).saturating_sub(released.count());
    replaceable.retain(|at| {
        let item = state.item(*at);
        let came_from_inbox =
            matches!(item.history[..], [.., Event { layer: Layer::Inbox, .. }, _]);
        item.layer == Layer::Pending && item.entered_at >= now.day_start && came_from_inbox
    });
    let mut timed_out = timed_out.into_iter().take(policy.drip_per_day);
    moves.extend(timed_out.by_ref().take(room).map(|position| release(state, position, now.at)));
    for (returning, replaced) in timed_out.zip(replaceable.into_iter().rev()) {
        moves.push(state.record(replaced, Event::new(Layer::Inbox, now.at, By::System)));
        state.remove_from_agenda(replaced);
        moves.push(release(state, returning, now.at));
    }
    moves
}

/// How many fresh links have joined the queue today.
fn fresh_today(state: &State, now: Now) -> usize {
    let agenda = &state.header.agenda;
    let is_of_today = agenda.fresh_at.is_some_and(|at| (now.day_start..=now.at).contains(&at));
    if is_of_today { agenda.fresh_count } else { 0 }
}

/// Releases fresh links, up to one quota a day. The newest go first, so that 90 tabs saved
/// yesterday do not hold up a link that was saved today.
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

/// Sorts the pending links as `today` lists them: fresh ones, newest first, then those that come
/// round again after timing out, then the rest, and last those that have left the browser. Leaves
/// out the links of absent profiles.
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
