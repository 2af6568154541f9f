//! The order within folders: placing links and folders, and sorting.

use std::collections::BTreeMap;

use super::Organizer;
use super::entries::{is_inside, is_stray};
use super::instruction::{Instruction, Placement};
use super::request::{End, Mistake};
use crate::actions::select::folder_match::FolderMatch;
use crate::collection::catalog::EntryRef;
use crate::collection::lifecycle::ledger::SortBy;
use crate::collection::tree::{Anchor, Draft, EntryId};
use crate::model::Role;
use crate::model::address::site;
use crate::model::text::sort_key;

impl Organizer<'_> {
    /// The copies or folders that `after` names, in every source.
    pub(super) fn find_anchors(&mut self, change: &Instruction) -> Result<Vec<EntryRef>, Mistake> {
        let Some(Placement::After(after)) = change.placement() else { return Ok(Vec::new()) };
        let mut anchors = Vec::new();
        if let Some(item) = self.view.state.find(after.trim()) {
            anchors.extend(self.view.catalog.known_copies(item).filter_map(|it| self.editable(it)));
        } else if let Some(folder) = FolderMatch::new([after]) {
            anchors = self.folders_named(&folder, false);
            self.check_one_path(&anchors)?;
        }
        anchors.retain(|at| !self.draft_of(*at).is_root(at.entry));
        anchors.retain(|at| !is_stray(self.draft_of(*at), at.entry));
        if anchors.is_empty() { Err(Mistake::NoAnchor) } else { Ok(anchors) }
    }

    /// The anchor in the entry's own folder, or else one that the entry can be moved to: in the same
    /// source, and on the same side of the account or the device.
    pub(super) fn anchor_for(&self, at: EntryRef) -> Option<EntryId> {
        let draft = self.draft_of(at);
        let in_source =
            self.current.anchors.iter().filter(|it| it.tree == at.tree).map(|it| it.entry);
        let near = in_source.filter(|it| draft.is_in_account(*it) == draft.is_in_account(at.entry));
        near.min_by_key(|anchor| draft.parent(*anchor) != draft.parent(at.entry))
    }

    /// Entries that go to the same position keep the order in which they are given.
    pub(super) fn place(
        &mut self,
        entries: &[EntryRef],
        placement: &Placement,
        change: &Instruction,
    ) -> Result<(), Mistake> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &at in entries.iter().filter(|at| !self.current.anchors.contains(at)) {
            let draft = self.draft_of(at);
            let own_folder = draft.parent(at.entry);
            let (folder, anchor) = match (placement, self.anchor_for(at)) {
                _ if draft.is_root(at.entry) => return Err(Mistake::Root),
                (Placement::At(End::First), _) => (own_folder, Anchor::First),
                (Placement::At(End::Last), _) => (own_folder, Anchor::Last),
                (Placement::After(_), Some(other)) => (draft.parent(other), Anchor::After(other)),
                (Placement::After(_), None) => continue,
            };
            if is_inside(draft, folder, at.entry) {
                return Err(Mistake::IntoItself);
            }
            // `toFolder` has just moved the entry, so an anchor in another folder contradicts it.
            let was_moved = change.destination().is_some() && !draft.spared.contains(&at.entry);
            if was_moved && folder != own_folder {
                return Err(Mistake::NoAnchor);
            }
            groups.entry((at.tree, folder, anchor)).or_default().push(at.entry);
        }
        if groups.is_empty() && !entries.is_empty() {
            return Err(Mistake::NoAnchor);
        }
        for ((tree, folder, anchor), mut entries) in groups {
            let draft = self.draft(tree);
            entries.retain(|entry| !draft.spared.contains(entry));
            draft.put_in_order(&entries, folder, anchor);
        }
        Ok(())
    }

    /// Sorts the `named` folders, or every folder in scope if none is named. People arrange their
    /// toolbar by hand, so it is sorted only when it is named.
    pub(super) fn sort(&mut self, named: &[EntryRef], by: SortBy, subfolders: bool) {
        for tree in self.editable_trees() {
            let mut folders = self.draft(tree).folders();
            let draft = &self.edits.drafts[&tree];
            let is_named = |entry: EntryId| named.contains(&EntryRef { tree, entry });
            folders.retain(|&entry| {
                let is_covered =
                    named.is_empty() || (subfolders && draft.lineage(entry).any(is_named));
                let is_toolbar = draft.role(entry) == Some(Role::Toolbar);
                is_named(entry)
                    || (is_covered && !is_toolbar && self.is_in_scope(EntryRef { tree, entry }))
            });
            for folder in folders {
                self.draft(tree).sort(folder, by, |draft, child| key(draft, child, by));
            }
        }
    }
}

/// Folders come before links. By date, undated entries come last. By title, a link that has no title
/// is sorted by its site.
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
