//! Questions about the layers: what is in each, in what order, and how many. Nothing here changes
//! the state.

use std::collections::BTreeMap;

use super::{ItemIndex, Layer, Policy, State, Status};
use crate::model::{DAY_MS, Now, Timestamp};

const DUE_SOON_MS: i64 = 3 * DAY_MS;
const RAN_OUT_LATELY_MS: i64 = 7 * DAY_MS;

/// The items of a layer, oldest bookmark first. `pending` and `watching` are ordered first by when
/// each item entered the layer.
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

/// The number of items in each layer, including the empty layers.
pub type Counts = BTreeMap<Layer, usize>;

pub fn count_layers(state: &State, items: impl IntoIterator<Item = ItemIndex>) -> Counts {
    let mut counts = [0; Layer::ALL.len()];
    items.into_iter().for_each(|position| counts[state.status(position).layer as usize] += 1);
    Layer::ALL.iter().copied().zip(counts).collect()
}

/// The watches that `today` should remind the person of. First come those with under 3 days left,
/// soonest first. Then come those that ran out and have not been decided since, if they ran out in
/// the last 7 days or were never named.
pub fn watches_to_name(state: &State, policy: &Policy, now: Timestamp) -> Vec<ItemIndex> {
    let is_due = |status: &Status| {
        status.layer == Layer::Watching && policy.deadline(status) < Some(now.plus(DUE_SOON_MS))
    };
    let mut watches: Vec<_> =
        state.having(|status| !status.is_away && (status.was_watched || is_due(status))).collect();
    watches.retain(|at| {
        let is_recent = state.status(*at).entered_at >= now.plus(-RAN_OUT_LATELY_MS);
        is_due(state.status(*at)) || is_recent || !state.is_watch_named(*at)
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

/// How many decisions of this local calendar day still stand.
pub fn decided_today(state: &State, now: Now) -> usize {
    let today = now.day_start..=now.at.max(now.day_start.plus(DAY_MS - 1));
    let moved = state.having(|status| status.entered_at >= now.day_start && !status.is_undecided());
    let decisions = moved.filter_map(|position| state.item(position).standing_decision());
    decisions.filter(|decision| today.contains(&decision.at)).count()
}
