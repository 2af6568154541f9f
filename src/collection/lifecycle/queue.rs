//! Reading the layers: their order, and their figures.

use std::collections::BTreeMap;

use super::{ItemIndex, Layer, Policy, State, Status};
use crate::model::{DAY_MS, Now, Timestamp};

const DUE_SOON_MS: i64 = 3 * DAY_MS;
const RAN_OUT_LATELY_MS: i64 = 7 * DAY_MS;

/// A layer oldest first; `pending` and `watching` by deadline before that.
pub fn in_layer(state: &State, layer: Layer) -> Vec<ItemIndex> {
    if !matches!(layer, Layer::Pending | Layer::Watching) {
        let all = state.oldest_first().iter().copied();
        let is_member = |status: &Status| status.layer == layer && !status.is_retired;
        return all.filter(|position| is_member(state.status(*position))).collect();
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

pub fn count_layers(state: &State, items: impl IntoIterator<Item = ItemIndex>) -> Counts {
    let mut counts = [0; Layer::ALL.len()];
    items.into_iter().for_each(|position| counts[state.status(position).layer as usize] += 1);
    Layer::ALL.iter().copied().zip(counts).collect()
}

/// The watches with under 3 days left, soonest first. Then those that ran out in the last 7 days, or
/// at any time without having been named, and that nobody has decided about since.
pub fn watches_to_name(state: &State, policy: &Policy, now: Timestamp) -> Vec<ItemIndex> {
    let is_due = |status: &Status| {
        status.layer == Layer::Watching && policy.deadline(status) < Some(now.plus(DUE_SOON_MS))
    };
    let is_to_name = |status: &Status| !status.is_away && (status.was_watched || is_due(status));
    let mut watches: Vec<_> = state.having(is_to_name).collect();
    watches.retain(|at| {
        let status = state.status(*at);
        is_due(status)
            || status.entered_at >= now.plus(-RAN_OUT_LATELY_MS)
            || !state.is_watch_named(*at)
    });
    watches.sort_by_key(|at| (state.status(*at).was_watched, policy.deadline(state.status(*at))));
    watches
}

/// How many of these links the daily queue has yet to bring up.
pub fn yet_to_come(state: &State, items: impl IntoIterator<Item = ItemIndex>) -> usize {
    let will_come = |at: &ItemIndex| {
        let status = state.status(*at);
        let is_unseen = || status.is_at_hand() && state.was_never_listed(*at);
        status.can_drip() || status.is_open() || (status.has_timed_out() && is_unseen())
    };
    items.into_iter().filter(will_come).count()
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
