//! Reading the layers: their order, and their figures.

use std::collections::BTreeMap;

use super::{Item, Layer, Policy, Position, State};
use crate::model::text::{fold_into, fold_url_into};
use crate::model::{DAY_MS, Now, Timestamp};

const DUE_SOON_MS: i64 = 3 * DAY_MS;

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

/// Whether the item's title, URL, folders and note hold all `words` between them.
/// `scratch` saves an allocation for each item.
pub fn holds_words(item: &Item, words: &[String], scratch: &mut String) -> bool {
    scratch.clear();
    fold_url_into(scratch, &item.url);
    let title = Some(&*item.title).filter(|title| *title != &*item.url);
    for field in item
        .places()
        .map(|place| place.map(|path| &**path))
        .chain([title, item.note.as_deref()])
        .flatten()
    {
        scratch.push('\n');
        fold_into(scratch, field);
    }
    words.iter().all(|word| scratch.contains(word.as_str()))
}

/// Has every layer, also the empty ones.
pub type Counts = BTreeMap<Layer, usize>;

pub fn count_layers(state: &State, items: impl IntoIterator<Item = Position>) -> Counts {
    let mut counts = [0; Layer::ALL.len()];
    items.into_iter().for_each(|position| counts[state.status(position).layer as usize] += 1);
    Layer::ALL.iter().copied().zip(counts).collect()
}

pub fn watching_due_soon(state: &State, policy: &Policy, now: Timestamp) -> usize {
    state.count(|status| {
        status.layer == Layer::Watching
            && status.entered_at.plus(policy.watching_ms) < now.plus(DUE_SOON_MS)
    })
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
