//! Short ids: a listing shows only as much of the start of an id as tells it from all the others.

use super::Item;
use crate::model::Text;

pub const MIN_LENGTH: usize = 6;

#[derive(Debug)]
pub struct ShortIds {
    sorted: Vec<Text>,
}

#[derive(Debug, thiserror::Error)]
#[error("The id {prefix} is ambiguous: it is the start of {}. Give more of it. Nothing was changed.", ids.join(" and "))]
pub struct AmbiguousId {
    prefix: String,
    ids: Vec<String>,
}

impl ShortIds {
    pub(super) fn among(items: &[Item]) -> ShortIds {
        let mut sorted: Vec<_> = items.iter().map(|item| item.id.0.clone()).collect();
        sorted.sort_unstable();
        ShortIds { sorted }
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

    /// The shortest start of `id` that no other id has, and at least `MIN_LENGTH` bytes of it.
    pub fn shorten<'a>(&self, id: &'a str) -> &'a str {
        // In sorted order, no id shares a longer start with this one than its two neighbours do.
        let at = self.sorted.partition_point(|other| **other < *id);
        let neighbours = [self.sorted[..at].last(), self.sorted.get(at + 1)];
        let is_shared = |prefix: &str| neighbours.iter().flatten().any(|it| it.starts_with(prefix));
        let mut prefixes = (MIN_LENGTH..id.len()).filter_map(|length| id.get(..length));
        prefixes.find(|prefix| !is_shared(prefix)).unwrap_or(id)
    }
}
