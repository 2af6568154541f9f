//! Feeding the daily queue from the inbox.

use super::state::Status;
use super::{By, Event, Layer, Move, Policy, State};
use crate::model::{DAY_MS, Now, Timestamp, named_enum};

named_enum! {
    Order { Oldest = "oldest", Newest = "newest" }
}

/// Releases one quota per local calendar day, and nothing for days missed.
pub fn drip(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    let is_wrong_clock = |last: Timestamp| last > now.at.plus(DAY_MS);
    if state.header.last_drip_at.is_some_and(|last| last >= now.day_start && !is_wrong_clock(last))
    {
        return Vec::new();
    }
    let moves = pull(state, policy.drip_per_day, Order::Oldest, now.at);
    if !moves.is_empty() {
        state.header.last_drip_at = Some(now.at);
    }
    moves
}

/// Moves up to `count` items to `pending`, whatever the quota.
pub fn pull(state: &mut State, count: usize, order: Order, now: Timestamp) -> Vec<Move> {
    if state.having(Status::can_drip).next().is_none() {
        return Vec::new();
    }
    let waiting = state.oldest_first().iter().copied().filter(|at| state.status(*at).can_drip());
    let chosen: Vec<_> = match order {
        Order::Oldest => waiting.take(count).collect(),
        Order::Newest => waiting.rev().take(count).collect(),
    };
    let release = |position| state.record(position, Event::new(Layer::Pending, now, By::Drip));
    chosen.into_iter().map(release).collect()
}
