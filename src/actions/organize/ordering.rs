//! The order within folders: placing links and folders, and sorting.

use std::collections::BTreeMap;

use super::Organizer;
use super::request::{Checked, End, Mistake};
use crate::actions::select::folder_match::FolderMatch;
use crate::collection::catalog::EntryRef;
use crate::collection::lifecycle::ledger::SortBy;
use crate::collection::tree::{Anchor, Draft, EntryId, HoldingStatus};
use crate::model::Role;
use crate::model::address::site;
use crate::model::text::sort_key;

impl Organizer<'_> {
    /// What `after` names, in every source.
    pub(super) fn anchors(&mut self, change: &Checked) -> Result<Vec<EntryRef>, Mistake> {
        let Some(after) = &change.asked.after else { return Ok(Vec::new()) };
        let catalog = self.view.catalog;
        let mut anchors = match self.view.state.find(after.trim()) {
            Some(item) => {
                catalog.known_copies(item).filter_map(|copy| self.editable(copy)).collect()
            }
            None => {
                let named =
                    self.folders_named(&FolderMatch::new([after]).ok_or(Mistake::NoAnchor)?, false);
                self.one_folder(named)?
            }
        };
        anchors.retain(|&EntryRef { tree, entry }| {
            let draft = &self.edits.drafts[&tree];
            !draft.is_root(entry)
                && draft.wanted.holding_status(entry) != Some(HoldingStatus::Stray)
        });
        Some(anchors).filter(|all| !all.is_empty()).ok_or(Mistake::NoAnchor)
    }

    /// The anchor in the entry's own folder, or else one that it can be moved to.
    pub(super) fn anchor_for(&self, entry_ref: EntryRef) -> Option<EntryId> {
        let draft = &self.edits.drafts[&entry_ref.tree];
        let is_near = |it: &&EntryRef| {
            it.tree == entry_ref.tree
                && draft.is_in_account(it.entry) == draft.is_in_account(entry_ref.entry)
        };
        let near = self.anchors.iter().filter(is_near).map(|anchor| anchor.entry);
        near.min_by_key(|anchor| draft.parent(*anchor) != draft.parent(entry_ref.entry))
    }

    /// They keep the order in which they are given.
    pub(super) fn place(
        &mut self,
        entry_refs: &[EntryRef],
        change: &Checked,
    ) -> Result<(), Mistake> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &entry_ref in entry_refs.iter().filter(|entry_ref| !self.anchors.contains(entry_ref)) {
            let draft = &self.edits.drafts[&entry_ref.tree];
            let own_folder = draft.parent(entry_ref.entry);
            let (folder, anchor) = match (change.asked.position, self.anchor_for(entry_ref)) {
                _ if draft.is_root(entry_ref.entry) => return Err(Mistake::Root),
                (Some(End::First), _) => (own_folder, Anchor::First),
                (Some(End::Last), _) => (own_folder, Anchor::Last),
                (None, Some(other)) => (draft.parent(other), Anchor::After(other)),
                (None, None) => continue,
            };
            if draft.lineage(folder).any(|above| above == entry_ref.entry) {
                return Err(Mistake::IntoItself);
            }
            if change.to.is_some()
                && folder != own_folder
                && !draft.spared.contains(&entry_ref.entry)
            {
                return Err(Mistake::NoAnchor);
            }
            groups.entry((entry_ref.tree, folder, anchor)).or_default().push(entry_ref.entry);
        }
        if groups.is_empty() && !entry_refs.is_empty() {
            return Err(Mistake::NoAnchor);
        }
        for ((tree, folder, anchor), mut entries) in groups {
            let draft = self.draft(tree);
            entries.retain(|entry| !draft.spared.contains(entry));
            draft.put_in_order(&entries, folder, anchor);
        }
        Ok(())
    }

    /// With no `fromFolder` it is about every folder in scope. The toolbar is sorted only when named.
    pub(super) fn sort(&mut self, named: &[EntryRef], order: SortBy, change: &Checked) {
        for tree in self.editable_trees() {
            let all = self.draft(tree).folders();
            let draft = &self.edits.drafts[&tree];
            let is_named = |entry: EntryId| named.contains(&EntryRef { tree, entry });
            let is_reached = |&entry: &EntryId| {
                let is_below = change.asked.subfolders && draft.lineage(entry).any(is_named);
                (change.from.is_none() || is_below) && self.is_in_scope(EntryRef { tree, entry })
            };
            let is_meant = |entry: &EntryId| {
                is_named(*entry) || (is_reached(entry) && draft.role(*entry) != Some(Role::Toolbar))
            };
            for folder in all.into_iter().filter(is_meant).collect::<Vec<_>>() {
                self.draft(tree).sort(folder, order, |draft, child| key(draft, child, order));
            }
        }
    }
}

/// Folders come first, and the undated last. A link with no title goes by its site.
fn key(draft: &Draft, entry: EntryId, order: SortBy) -> impl Ord + use<> {
    let site = || draft.url(entry).map(|url| sort_key(&site(url).unwrap_or_default()));
    let title = || Some(sort_key(&draft.title(entry))).filter(|key| !key.is_empty()).or_else(site);
    let added = draft.content(entry).added_at().map(|at| at.0);
    let (date, site, title) = match order {
        SortBy::Title => (0, None, title()),
        SortBy::Site => (0, site(), title()),
        SortBy::Newest => (added.map_or(i64::MAX, |at| -at), None, None),
        SortBy::Oldest => (added.unwrap_or(i64::MAX), None, None),
    };
    (!draft.is_folder(entry), date, site, title)
}
