//! Which items are the same page under slightly different URLs.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Item, Position};
use crate::model::address::page_key;

#[derive(Debug)]
pub struct NearCopies {
    groups: Vec<Vec<Position>>,
    group_of: HashMap<Position, usize>,
}

impl NearCopies {
    pub(super) fn among(items: &[Item]) -> NearCopies {
        let key = |position: Position| page_key(&items[position].url);
        // Hashes find the few candidates without holding every key; the keys then decide.
        let mut hashed: Vec<_> = (0..items.len()).map(|at| (hash(&key(at)), at)).collect();
        hashed.sort_unstable();
        let mut groups = Vec::new();
        for run in hashed.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let mut keyed: Vec<_> = run.iter().map(|&(_, at)| (key(at), at)).collect();
            keyed.sort_unstable();
            let copies = keyed.chunk_by(|a, b| a.0 == b.0).filter(|copies| copies.len() > 1);
            groups
                .extend(copies.map(|copies| copies.iter().map(|copy| copy.1).collect::<Vec<_>>()));
        }
        let members = |(index, group): (usize, &Vec<Position>)| {
            group.clone().into_iter().map(move |position| (position, index))
        };
        NearCopies { group_of: groups.iter().enumerate().flat_map(members).collect(), groups }
    }

    /// Every group of two or more, in no particular order.
    pub fn groups(&self) -> &[Vec<Position>] {
        &self.groups
    }

    pub fn others(&self, position: Position) -> impl Iterator<Item = Position> {
        let group = self.group_of.get(&position).map_or(&[][..], |index| &self.groups[*index]);
        group.iter().copied().filter(move |other| *other != position)
    }
}

fn hash(key: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish()
}
