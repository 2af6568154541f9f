//! Which items are the same page under slightly different URLs.

use foldhash::HashMap;

use super::{Item, ItemIndex};
use crate::model::page_key::page_key;
use crate::model::text::lasting_hash;

#[derive(Debug)]
pub struct NearCopies {
    groups: Vec<Vec<ItemIndex>>,
    group_of: HashMap<ItemIndex, usize>,
}

impl NearCopies {
    pub(super) fn among(items: &[Item]) -> NearCopies {
        let key = |position: ItemIndex| page_key(&items[position].url);
        // Comparing hashes first finds the few candidates without holding every key in memory. The
        // keys themselves then decide.
        let mut hashed: Vec<_> = (0..items.len()).map(|at| (lasting_hash(key(at)), at)).collect();
        hashed.sort_unstable();
        let mut groups = Vec::new();
        for run in hashed.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let mut keyed: Vec<_> = run.iter().map(|&(_, at)| (key(at), at)).collect();
            keyed.sort_unstable();
            for copies in keyed.chunk_by(|a, b| a.0 == b.0).filter(|copies| copies.len() > 1) {
                groups.push(copies.iter().map(|(_, position)| *position).collect::<Vec<_>>());
            }
        }
        let mut group_of = HashMap::default();
        for (index, group) in groups.iter().enumerate() {
            group_of.extend(group.iter().map(|position| (*position, index)));
        }
        NearCopies { groups, group_of }
    }

    /// Every group of two or more, in no particular order.
    pub fn groups(&self) -> &[Vec<ItemIndex>] {
        &self.groups
    }

    /// Up to 100 of `others`. Use this in a pass over every item, which a page with thousands of
    /// near copies would otherwise make quadratic.
    pub fn some_others(&self, position: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        self.others(position).take(100)
    }

    /// The item's near copies, without the item itself.
    pub fn others(&self, position: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        let group = self.group_of.get(&position).map_or(&[][..], |index| &self.groups[*index]);
        group.iter().copied().filter(move |other| *other != position)
    }
}
