//! Which links and folders are protected. The trees are the only place that says so.

use std::collections::BTreeSet;

use super::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::tree::SourceTree;
use crate::model::SourceId;
use crate::model::text::cut;

const PATH_LIMIT: usize = 120;

impl Catalog {
    /// Whether the source is a profile that is not on this computer.
    fn is_away(&self, source: &SourceId) -> bool {
        source.is_profile() && self.scans.iter().all(|scan| scan.source.id != *source)
    }

    /// A folder in a profile that is away does not protect a link that a source on this computer
    /// has too, because nobody could lift that protection. The copy in that folder stays safe.
    pub fn is_protected(&self, position: ItemIndex) -> bool {
        let copies =
            || self.copies(position).iter().filter(|copy| copy.presence != CopyStatus::Gone);
        let is_here = |copy: &LinkCopy| !self.is_away(&copy.source);
        let is_in_protected_folder = |copy: &&LinkCopy| {
            copy.entry_ref.is_some_and(|entry_ref| {
                self.tree_at(entry_ref).wanted.entries[entry_ref.entry].is_protected
            })
        };
        copies().filter(is_in_protected_folder).any(|copy| is_here(copy) || !copies().any(is_here))
    }

    pub fn protected_items(&self, state: &State) -> Vec<ItemIndex> {
        let mut items = Vec::new();
        for SourceTree { wanted, .. } in &self.trees {
            let entries = wanted.order.iter().filter(|id| wanted.entries[**id].is_protected);
            items.extend(entries.filter_map(|id| state.find_url(&wanted.bookmark(*id)?.url)));
        }
        items.retain(|position| self.is_protected(*position));
        items
    }

    /// The paths of the folders that the person has protected. A path comes with its source if that
    /// source is away, or if another source has a folder of the same path that is not protected.
    pub fn protected_folders(&self) -> BTreeSet<String> {
        let has_unprotected = |tree: &SourceTree, path| {
            let wanted = &tree.wanted;
            let mut folders = wanted.folders.iter().filter(|id| wanted.path(**id) == Some(path));
            !self.is_away(&tree.source)
                && folders.any(|id| wanted.stays(*id) && !wanted.entries[*id].is_protected)
        };
        let mut lines = BTreeSet::new();
        for SourceTree { source, wanted, .. } in &self.trees {
            let folders =
                wanted.folders.iter().filter(|id| wanted.protects(**id) && wanted.stays(**id));
            for path in folders.filter_map(|id| wanted.path(*id)) {
                let mut others = self.known_trees().filter(|(_, tree)| tree.source != *source);
                let line = cut(&path.typed(), PATH_LIMIT).into_owned();
                lines.insert(if self.is_away(source) {
                    format!("{line} (in {source}, which is away)")
                } else if others.any(|(_, tree)| has_unprotected(tree, path)) {
                    format!("{line} (in {source})")
                } else {
                    line
                });
            }
        }
        lines
    }
}
