//! What `today` releases on top of the drip: fresh saves, and links that timed out unseen.

use super::drip::{drip_after, is_drip_due, release};
use super::{By, Event, Layer, Move, Policy, Position, State};
use crate::model::Now;

pub fn open_day(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    let mut moves = release_fresh(state, policy, now);
    let unseen = state.unlisted().into_iter().filter(|at| !state.is_fresh(*at));
    let (unseen, released): (Vec<_>, Vec<_>) =
        unseen.partition(|at| state.status(*at).has_timed_out());
    if is_drip_due(state, now) {
        moves.extend(drip_after(state, policy, now, &unseen));
        return moves;
    }
    // Another tool has made the day's drip. What nobody has seen of that gives way, within the quota.
    let is_of_today = |at: &Position| {
        state.status(*at).layer == Layer::Pending
            && state.status(*at).entered_at >= now.day_start
            && state
                .item(*at)
                .history
                .iter()
                .rev()
                .nth(1)
                .is_some_and(|it| it.layer == Layer::Inbox)
    };
    let released: Vec<_> = released.into_iter().rev().filter(is_of_today).collect();
    for (returning, yielding) in unseen.into_iter().zip(released).take(policy.drip_per_day) {
        moves.push(state.record(yielding, Event::new(Layer::Inbox, now.at, By::System)));
        state.end_turn(yielding);
        moves.push(release(state, returning, now.at));
    }
    moves
}

/// Up to one quota a day.
fn release_fresh(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    let agenda = &state.header.agenda;
    let is_of_today = agenda.fresh_at.is_some_and(|at| (now.day_start..=now.at).contains(&at));
    let used = if is_of_today { agenda.fresh_count } else { 0 };
    let mut fresh = state.unlisted();
    fresh.retain(|at| state.is_fresh(*at) && state.status(*at).layer != Layer::Pending);
    fresh.truncate(if policy.fresh_ms > 0 { policy.drip_per_day.saturating_sub(used) } else { 0 });
    if !fresh.is_empty() {
        let agenda = state.agenda_mut();
        (agenda.fresh_at, agenda.fresh_count) = (Some(now.at), used + fresh.len());
    }
    fresh.into_iter().map(|position| release(state, position, now.at)).collect()
}

/// The pending links as `today` lists them: fresh ones, then those that come round again, then the
/// rest, and last those that have left the browser.
pub fn in_order_of_the_day(state: &State, mut pending: Vec<Position>) -> Vec<Position> {
    pending.sort_by_cached_key(|at| {
        let item = state.item(*at);
        let comes_round = matches!(
            &item.history[..],
            [.., Event { by: By::Expiry, .. }, Event { by: By::Drip, .. }]
        );
        (item.source_gone, !state.is_fresh(*at), !comes_round)
    });
    pending
}
