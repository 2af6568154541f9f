//! Reading the layers: their order, and their figures.

use std::collections::BTreeMap;

use super::{Layer, Policy, Position, State};
use crate::model::{DAY_MS, Now, Timestamp};

const DUE_SOON_MS: i64 = 3 * DAY_MS;
const RAN_OUT_LATELY_MS: i64 = 7 * DAY_MS;

/// A layer oldest first; `pending` and `watching` by deadline before that.
pub fn in_layer(state: &State, layer: Layer) -> Vec<Position> {
    if !matches!(layer, Layer::Pending | Layer::Watching) {
        let all = state.oldest_first().iter().copied();
        return all.filter(|position| state.status(*position).layer == layer).collect();
    }
    let mut members: Vec<_> = state.having(|status| status.layer == layer).collect();
    members.sort_unstable_by_key(|position| {
        let item = state.item(*position);
        (item.entered_at, item.added_at, &item.folder, &item.id)
    });
    members
}

/// Has every layer, also the empty ones.
pub type Counts = BTreeMap<Layer, usize>;

pub fn count_layers(state: &State, items: impl IntoIterator<Item = Position>) -> Counts {
    let mut counts = [0; Layer::ALL.len()];
    items.into_iter().for_each(|position| counts[state.status(position).layer as usize] += 1);
    Layer::ALL.iter().copied().zip(counts).collect()
}

/// Watched items with under 3 days left, soonest first.
pub fn watching_due_soon(state: &State, policy: &Policy, now: Timestamp) -> Vec<Position> {
    let mut watched = in_layer(state, Layer::Watching);
    watched
        .retain(|at| state.status(*at).entered_at.plus(policy.watching_ms) < now.plus(DUE_SOON_MS));
    watched
}

/// Items whose watch ran out in the last 7 days, and that nobody has decided about since.
pub fn watching_ran_out(state: &State, now: Timestamp) -> Vec<Position> {
    let lately = state.having(|status| {
        status.has_timed_out() && status.entered_at >= now.plus(-RAN_OUT_LATELY_MS)
    });
    let was_watched = |at: &Position| {
        state
            .item(*at)
            .standing_events()
            .nth(1)
            .is_some_and(|(_, event)| event.layer == Layer::Watching)
    };
    lately.filter(was_watched).collect()
}

/// Decisions of the local calendar day that still stand.
pub fn decided_today(state: &State, now: Now) -> usize {
    let today = now.day_start..=now.at.max(now.day_start.plus(DAY_MS - 1));
    let moved = state.having(|status| status.entered_at >= now.day_start && !status.is_undecided());
    moved
        .filter_map(|position| state.item(position).standing_decision())
        .filter(|decision| today.contains(&decision.at))
        .count()
}
