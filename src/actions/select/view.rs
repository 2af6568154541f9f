//! The three things that a selection looks at: the state, the catalog and the evidence.

use foldhash::HashSet;

use super::evidence::Evidence;
use crate::actions::checks::{Check, Finding};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::{ItemIndex, State};

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub state: &'a State,
    pub catalog: &'a Catalog,
    pub evidence: &'a Evidence,
}

impl View<'_> {
    /// What the latest link check found. A link that seemed broken but was used lately is `Unsure`.
    pub fn check(&self, position: ItemIndex) -> Option<Check> {
        let item = self.state.item(position);
        Some(self.evidence.checks.get(&item.id)?.given(self.evidence.use_of(&item.url)))
    }

    /// Keeps those of `items` that have this finding.
    pub fn having(&self, finding: Finding, mut items: Vec<ItemIndex>) -> Vec<ItemIndex> {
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
