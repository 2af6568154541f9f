//! Working in bulk: what a `where` selects, what a sweep spares, what an edit does, and what to suggest. Pure.

pub mod conditions;
pub mod evidence;
mod filing;
mod folder_match;
pub mod kinds;
pub mod listing;
pub mod merge;
pub mod organize;
pub mod overview;
pub mod selection;
mod spares;
mod sparing;
pub mod suggestions;
pub mod sweep;

#[cfg(test)]
mod tests;

use evidence::Evidence;
use foldhash::HashSet;
use selection::Selection;

use crate::catalog::Catalog;
use crate::checks::{Check, Finding};
use crate::lifecycle::{Position, State};

/// All that a selection is judged by.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    pub catalog: &'a Catalog,
    pub evidence: &'a Evidence,
}

impl View<'_> {
    /// With no selection, every item. In stored order.
    pub fn select(&self, selection: Option<&Selection>) -> Vec<Position> {
        selection.map_or_else(
            || self.catalog.items(self.state).collect(),
            |selection| selection.matches(self),
        )
    }

    /// What the latest report said of the link, in the light of its use.
    pub fn check(&self, position: Position) -> Option<Check> {
        let item = self.state.item(position);
        Some(self.evidence.checks.get(&item.id)?.given(self.evidence.use_of(&item.url)))
    }

    /// Those of `items` that have this finding. It starts from the report, in which most links are ok.
    pub fn having(&self, finding: Finding, mut items: Vec<Position>) -> Vec<Position> {
        let may_have_it = |check: &Check| {
            check.finding == finding || (check.is_broken() && finding == Finding::Unsure)
        };
        let found: HashSet<_> = (self.evidence.checks.iter())
            .filter(|(_, check)| may_have_it(check))
            .filter_map(|(id, _)| self.state.find(&id.0))
            .filter(|at| self.check(*at).is_some_and(|check| check.finding == finding))
            .collect();
        items.retain(|position| found.contains(position));
        items
    }
}

/// Up to `count` of `all`, evenly spread, so that a sample shows more than the first folder.
pub fn spread<T: Copy>(all: &[T], count: usize) -> Vec<T> {
    let count = count.min(all.len());
    (0..count).map(|index| all[index * all.len() / count]).collect()
}
