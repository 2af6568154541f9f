//! The shortest start of each id that names it alone.

use super::{Item, ItemIndex};

pub const MIN_LENGTH: usize = 6;

#[derive(Debug)]
pub struct ShortIds {
    /// In the order of their ids.
    sorted: Vec<(u64, ItemIndex)>,
}

#[derive(Debug, thiserror::Error)]
#[error("The id {prefix} is ambiguous: it is the start of {}. Give more of it. Nothing was changed.", ids.join(" and "))]
pub struct AmbiguousId {
    prefix: String,
    ids: Vec<String>,
}

/// They nearly always decide the order, and comparing them follows no pointer.
fn first_bytes(id: &str) -> u64 {
    id.bytes().chain([0; 8]).take(8).fold(0, |sum, byte| sum << 8 | u64::from(byte))
}

impl ShortIds {
    pub(super) fn among(items: &[Item]) -> ShortIds {
        let mut keyed: Vec<_> = items.iter().map(|item| first_bytes(&item.id.0)).zip(0..).collect();
        keyed.sort_unstable_by(|a: &(u64, ItemIndex), b| {
            a.0.cmp(&b.0).then_with(|| items[a.1].id.cmp(&items[b.1].id))
        });
        ShortIds { sorted: keyed }
    }

    fn starting_with<'a>(
        &'a self,
        items: &'a [Item],
        prefix: &'a str,
    ) -> impl Iterator<Item = &'a str> {
        let sought = first_bytes(prefix);
        let first = self.sorted.partition_point(|(key, at)| {
            *key < sought || (*key == sought && *items[*at].id.0 < *prefix)
        });
        self.sorted[first..]
            .iter()
            .map(|(_, at)| &*items[*at].id.0)
            .take_while(move |id| id.starts_with(prefix))
    }

    /// The whole id that `prefix` stands for, if there is one.
    pub fn expand(&self, items: &[Item], prefix: &str) -> Result<Option<String>, AmbiguousId> {
        let mut ids: Vec<_> = self.starting_with(items, prefix).take(5).map(String::from).collect();
        if ids.len() > 1 { Err(AmbiguousId { prefix: prefix.into(), ids }) } else { Ok(ids.pop()) }
    }

    pub fn shorten<'a>(&self, items: &[Item], id: &'a str) -> &'a str {
        let mut prefixes = (MIN_LENGTH..id.len()).filter_map(|length| id.get(..length));
        prefixes.find(|prefix| self.starting_with(items, prefix).nth(1).is_none()).unwrap_or(id)
    }
}
