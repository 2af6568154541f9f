//! Bringing back links that the person deleted in the browser, from their records.

use std::collections::HashSet;
use std::sync::Arc;

use super::Organizer;
use super::request::{Checked, Mistake};
use crate::catalog::Copy;
use crate::cleanup::filing::Destination;
use crate::lifecycle::Position;
use crate::lifecycle::ledger::Presence;
use crate::model::{FolderPath, Link};

impl Organizer<'_> {
    pub(super) fn bring_back(
        &mut self,
        position: Position,
        copies: &[&Copy],
        change: &Checked,
    ) -> Result<(), Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        if !catalog.is_gone(position) || !self.recovered.insert(position) {
            self.edits.skipped.already_so += usize::from(change.ids.is_some());
            return Ok(());
        }
        if state.status(position).is_dropped() {
            self.edits.skipped.dropped += 1;
            return Ok(());
        }
        // A copy that went in favour of another was not deleted by the person.
        let was_deleted = |copy: &&&Copy| {
            let node = copy.spot.and_then(|spot| catalog.tree_at(spot).wanted.tracked(spot.entry));
            node.is_none_or(|node| node.presence == Presence::Missing)
        };
        let mut filled = HashSet::new();
        for copy in copies.iter().filter(was_deleted) {
            let mut trees = catalog
                .known_trees()
                .filter(|(_, tree)| tree.is_reliable && tree.source.is_profile());
            let Some((tree, _)) = trees.find(|(_, tree)| tree.source == copy.source) else {
                continue;
            };
            let recorded =
                || copy.folder.iter().flat_map(FolderPath::names).map(String::from).collect();
            let (names, draft) = (change.to.clone().unwrap_or_else(recorded), self.draft(tree));
            let destination = Destination::typed(draft, &names, draft.adds_to_account(), catalog);
            if destination.is_in_holding(draft) {
                return Err(Mistake::HoldingFolder);
            }
            let folder = destination.make(draft);
            if draft.is_protected(folder) {
                self.edits.skipped.protected += 1;
                return Ok(());
            }
            if filled.insert((tree, folder)) {
                let link = catalog.as_bookmark(state, position, copy).link;
                let link = Link { guid: None, browser_id: None, ..(*link).clone() };
                draft.add_link(folder, Arc::new(link), true);
            }
        }
        self.edits.skipped.out_of_reach += usize::from(filled.is_empty());
        Ok(())
    }
}
