//! Short ids: a listing shows only as much of the start of an id as tells it from all the others.

use super::{Item, ItemIndex};
use crate::model::Text;

pub const MIN_LENGTH: usize = 6;

#[derive(Debug)]
pub struct ShortIds {
    sorted: Vec<Text>,
    /// For each item, how many bytes at the start of its id some other id has too.
    shared_lengths: Vec<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("The id {prefix} is ambiguous: it is the start of {}. Give more of it. Nothing was changed.", ids.join(" and "))]
pub struct AmbiguousId {
    prefix: String,
    ids: Vec<String>,
}

impl ShortIds {
    pub(super) fn among(items: &[Item]) -> ShortIds {
        let mut sorted: Vec<_> = items.iter().map(|item| &item.id.0).zip(0..).collect();
        sorted.sort_unstable();
        // In sorted order, no id shares a longer start with another than with one of its neighbours.
        let mut shared_lengths = vec![0; items.len()];
        for pair in sorted.windows(2) {
            let bytes = pair[0].0.bytes().zip(pair[1].0.bytes());
            let shared = bytes.take_while(|(a, b)| a == b).count();
            for (_, position) in pair {
                shared_lengths[*position] = shared.max(shared_lengths[*position]);
            }
        }
        ShortIds { sorted: sorted.into_iter().map(|(id, _)| id.clone()).collect(), shared_lengths }
    }

    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = &str> {
        let first = self.sorted.partition_point(|id| **id < *prefix);
        self.sorted[first..].iter().map(|id| &**id).take_while(move |id| id.starts_with(prefix))
    }

    /// The whole id that `prefix` stands for, if there is one.
    pub fn expand(&self, prefix: &str) -> Result<Option<String>, AmbiguousId> {
        let mut ids: Vec<_> = self.starting_with(prefix).take(5).map(String::from).collect();
        if ids.len() > 1 { Err(AmbiguousId { prefix: prefix.into(), ids }) } else { Ok(ids.pop()) }
    }

    /// The shortest start of the item's `id` that no other id has, and at least `MIN_LENGTH` bytes of it.
    pub fn shorten<'a>(&self, position: ItemIndex, id: &'a str) -> &'a str {
        let least = MIN_LENGTH.max(self.shared_lengths[position] + 1);
        (least..id.len()).find_map(|length| id.get(..length)).unwrap_or(id)
    }
}
