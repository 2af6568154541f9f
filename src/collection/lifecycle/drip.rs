//! Feeding the daily queue from the inbox.

use super::{By, Event, ItemIndex, Layer, Move, Policy, State, Status};
use crate::model::{DAY_MS, Now, Timestamp, named_enum};

named_enum! {
    DripOrder { Oldest = "oldest", Newest = "newest" }
}

/// Releases one quota per local calendar day, and nothing for days missed.
pub fn drip(state: &mut State, policy: &Policy, now: Now) -> Vec<Move> {
    if is_drip_due(state, now) { drip_after(state, policy, now, &[]) } else { Vec::new() }
}

/// Whether today's drip has yet to run. A last drip that is dated over a day ahead came from a
/// wrong clock, and does not count.
pub(super) fn is_drip_due(state: &State, now: Now) -> bool {
    let is_wrong_clock = |last: Timestamp| last > now.at.plus(DAY_MS);
    !state.is_clock_doubted()
        && state.header.last_drip_at.is_none_or(|last| last < now.day_start || is_wrong_clock(last))
}

/// Runs the day's drip. The links in `first` take the quota, and the oldest of the inbox take what
/// is left of it.
pub(super) fn drip_after(
    state: &mut State,
    policy: &Policy,
    now: Now,
    first: &[ItemIndex],
) -> Vec<Move> {
    let first = first.iter().take(policy.drip_per_day);
    let mut moves: Vec<_> = first.map(|position| release(state, *position, now.at)).collect();
    moves.extend(pull(state, policy.drip_per_day - moves.len(), DripOrder::Oldest, now.at));
    if !moves.is_empty() {
        state.header.last_drip_at = Some(now.at);
    }
    moves
}

/// Moves up to `count` items to `pending`, whatever the quota.
pub fn pull(state: &mut State, count: usize, order: DripOrder, now: Timestamp) -> Vec<Move> {
    // With nothing to release, the drip stays due on every call. Do not sort all items for that.
    if state.having(Status::can_drip).next().is_none() {
        return Vec::new();
    }
    let waiting = state.oldest_first().iter().copied().filter(|at| state.status(*at).can_drip());
    let chosen: Vec<_> = match order {
        DripOrder::Oldest => waiting.take(count).collect(),
        DripOrder::Newest => waiting.rev().take(count).collect(),
    };
    chosen.into_iter().map(|position| release(state, position, now)).collect()
}

/// Moves one item into the queue, and notes that `today` has yet to show it.
pub(super) fn release(state: &mut State, position: ItemIndex, now: Timestamp) -> Move {
    state.add_to_agenda(position);
    state.record(position, Event::new(Layer::Pending, now, By::Drip))
}

/// Returns to the inbox what the drip had released from a folder that is protected now.
pub fn recall_protected(state: &mut State, now: Timestamp) -> Vec<Move> {
    let mut recalled: Vec<_> =
        state.having(|status| status.is_protected && status.layer == Layer::Pending).collect();
    recalled.retain(|at| state.item(*at).history.last().is_some_and(|it| it.by == By::Drip));
    let recall = |position| state.record(position, Event::new(Layer::Inbox, now, By::System));
    recalled.into_iter().map(recall).collect()
}
