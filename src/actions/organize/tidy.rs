//! Removing duplicate copies, twin folders and empty folders. No link ever loses its last copy in a
//! source.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Organizer;
use super::entries::{child_folders, is_inside, is_nameless, is_stray, namesake};
use super::folders::merge;
use super::request::Tidy;
use crate::collection::catalog::{EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::tree::EntryId;
use crate::model::Folder;
use crate::model::link_kinds::{may_give_way, serves_as_separator};

/// A link with more copies than this is put in folders routinely, and is no sign of a mirrored one.
const MOST_MIRRORS: usize = 50;

impl<'a> Organizer<'a> {
    pub(super) fn tidy(&mut self, kind: Tidy) {
        // A `where` such as `site` selects single links, and never a folder as a whole.
        let takes_folders = self.selection.is_none_or(|selection| selection.is_of_places);
        let trees = if takes_folders { self.editable_trees() } else { Vec::new() };
        let tops = trees.into_iter().map(|tree| EntryRef { tree, entry: EntryId::TOP });
        let items = self.scope.iter().copied();
        match kind {
            Tidy::Repeats | Tidy::Copies => {
                items.for_each(|item| self.remove_duplicates(item, kind))
            }
            Tidy::MirroredFolders => tops.for_each(|top| self.empty_mirrors(top.tree)),
            Tidy::TwinFolders if takes_folders => tops.for_each(|top| self.join_twins(top)),
            Tidy::TwinFolders => items.for_each(|item| self.move_to_first_twins(item)),
            Tidy::EmptyFolders => tops.for_each(|top| _ = self.remove_empty_folders(top)),
        }
    }

    /// The item's editable copies, with the best survivor first. That is a copy outside the holding
    /// folder, then the most deliberately filed, then one that the browser has, then the oldest.
    pub(super) fn ranked(&mut self, item: ItemIndex) -> Vec<(&'a LinkCopy, EntryRef)> {
        let catalog = self.view.catalog;
        let editable = |copy| Some((copy, self.editable(copy)?));
        let mut copies: Vec<_> = catalog.known_copies(item).filter_map(editable).collect();
        copies.sort_by_key(|(copy, at)| {
            let draft = self.draft_of(*at);
            let added_at = draft.content(at.entry).added_at();
            let is_yet_to_come = !draft.wanted.seen.is_shown(at.entry);
            let filing = (is_stray(draft, at.entry), Reverse(catalog.filing(copy)));
            (filing, is_yet_to_come, added_at.is_none(), added_at)
        });
        copies
    }

    /// Those of `others` that can go in favour of the survivor. A bookmark has room for one keyword,
    /// so a copy whose keyword would be lost has to stay.
    fn replaceable(&self, survivor: &LinkCopy, others: Vec<&'a LinkCopy>) -> Vec<&'a LinkCopy> {
        let catalog = self.view.catalog;
        let mut keyword = catalog.link(survivor).and_then(|link| link.keyword());
        let mut found = Vec::new();
        for copy in others {
            if let Some(link) = catalog.link(copy).filter(|link| may_give_way(link, keyword)) {
                keyword = keyword.or(link.keyword());
                found.push(copy);
            }
        }
        found
    }

    /// Keeps the best of each group of duplicates. For `copies`, a group is one URL in one source.
    /// For `repeats`, its members also have the same folder and title.
    fn remove_duplicates(&mut self, item: ItemIndex, kind: Tidy) {
        if self.view.catalog.copies(item).len() < 2 {
            return;
        }
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (copy, EntryRef { tree, entry }) in self.ranked(item) {
            if self.view.catalog.link(copy).is_some_and(|link| serves_as_separator(link)) {
                continue;
            }
            let draft = self.draft(tree);
            let mut looks = None;
            if kind == Tidy::Repeats {
                let folder = draft.path(draft.parent(entry));
                looks = Some((folder, draft.title(entry), draft.is_in_account(entry)));
            }
            groups.entry((tree, draft.url(entry).cloned(), looks)).or_default().push(copy);
        }
        for mut others in groups.into_values() {
            let best = others.remove(0);
            others.retain(|copy| self.is_selected(copy));
            self.remove_in_favour_of(item, best, &self.replaceable(best, others));
        }
    }

    /// Removes the `chosen` copies. In a source where that would leave none, the best of them stays,
    /// and the link is counted as `lastCopy`.
    pub(super) fn remove_copies(&mut self, item: ItemIndex, chosen: &[EntryRef]) {
        let chosen: HashSet<_> = chosen.iter().copied().map(Some).collect();
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (copy, EntryRef { tree, entry }) in self.ranked(item) {
            groups.entry((tree, self.draft(tree).url(entry).cloned())).or_default().push(copy);
        }
        let mut took_all = true;
        for mut others in groups.into_values() {
            let unchosen = others.iter().position(|copy| !chosen.contains(&copy.entry_ref));
            took_all &= unchosen.is_some();
            let best = others.remove(unchosen.unwrap_or(0));
            others.retain(|copy| chosen.contains(&copy.entry_ref));
            self.remove_in_favour_of(item, best, &others);
        }
        self.edits.skipped.last_copy += usize::from(!took_all);
    }

    /// Empties each folder whose links are all in one other folder too. It starts from the last
    /// folder, so that subfolders go first, and the first of two equal folders keeps its links.
    fn empty_mirrors(&mut self, tree: u32) {
        for entry in self.draft(tree).folders().into_iter().rev() {
            let mirrored = self.mirrored(EntryRef { tree, entry });
            for (item, survivor, copy) in mirrored.unwrap_or_default() {
                self.remove_in_favour_of(item, survivor, &[copy]);
            }
        }
    }

    /// If one other folder has all of this folder's links, returns for each link its item, its copy
    /// there and its copy here. It takes two links to make a mirror, and no subfolder may hold any.
    fn mirrored(&self, folder: EntryRef) -> Option<Vec<(ItemIndex, &'a LinkCopy, &'a LinkCopy)>> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let draft = self.draft_of(folder);
        let has_duplicates =
            |at: &ItemIndex| (2..=MOST_MIRRORS).contains(&catalog.copies(*at).len());
        let mut items = Vec::new();
        for child in draft.children(folder.entry) {
            match draft.url(child) {
                Some(url) => items.push((state.find_url(url).filter(has_duplicates)?, child)),
                None if draft.link_count(child) > 0 => return None,
                None => {}
            }
        }
        let is_special = draft.is_root(folder.entry) || is_nameless(draft, folder.entry);
        if items.len() < 2 || is_special || !self.is_in_scope(folder) {
            return None;
        }
        let copies = |item: ItemIndex| {
            let here = catalog.known_copies(item).filter_map(|copy| Some((copy, copy.entry_ref?)));
            let staying = here.filter(|(_, it)| it.tree == folder.tree && draft.stays(it.entry));
            staying.map(|(copy, entry_ref)| (copy, entry_ref.entry))
        };
        let pair = |other: EntryId, &(item, child): &(ItemIndex, EntryId)| {
            let (copy, _) = copies(item).find(|(_, entry)| *entry == child)?;
            let (survivor, _) = copies(item).find(|(_, entry)| draft.parent(*entry) == other)?;
            let may_go = catalog.filing(survivor) >= catalog.filing(copy)
                && !self.replaceable(survivor, vec![copy]).is_empty();
            if may_go { Some((item, survivor, copy)) } else { None }
        };
        let is_home = |other: &EntryId| {
            !is_inside(draft, folder.entry, *other)
                && !is_stray(draft, *other)
                && draft.is_in_account(*other) == draft.is_in_account(folder.entry)
        };
        let mut homes = copies(items[0].0).map(|(_, entry)| draft.parent(entry)).filter(is_home);
        homes.find_map(|other| items.iter().map(|it| pair(other, it)).collect())
    }

    /// Merges each subfolder into the first of its name, here and further down. `A[x] B[y] A[z]`
    /// becomes `A[x z] B[y]`.
    fn join_twins(&mut self, folder: EntryRef) {
        for entry in child_folders(self.draft(folder.tree), folder.entry) {
            let draft = self.draft(folder.tree);
            let Some(first) = namesake(draft, entry, folder.entry) else { continue };
            let is_later_twin = first != entry && !draft.is_root(entry);
            if is_later_twin && self.is_in_scope(EntryRef { entry, ..folder }) {
                merge(self.draft(folder.tree), entry, first);
            }
        }
        for entry in child_folders(self.draft(folder.tree), folder.entry) {
            self.join_twins(EntryRef { entry, ..folder });
        }
    }

    /// Moves only this item's copies out of later twins. For `z`, `A[x] A[y z]` becomes `A[x z] A[y]`.
    fn move_to_first_twins(&mut self, item: ItemIndex) {
        for (copy, EntryRef { tree, entry }) in self.ranked(item) {
            if !self.is_selected(copy) {
                continue;
            }
            let draft = self.draft(tree);
            let lineage: Vec<_> = draft.lineage(draft.parent(entry)).collect();
            let mut first = EntryId::TOP;
            for folder in lineage.into_iter().rev() {
                first = match namesake(draft, folder, first) {
                    Some(namesake) => namesake,
                    None if draft.parent(folder) == first => folder,
                    None => {
                        draft.add_folder(first, Folder::named(&draft.title(folder), Vec::new()))
                    }
                };
            }
            draft.move_to(entry, first);
        }
    }

    /// Removes the empty folders at and below `folder`, and returns whether `folder` itself stays.
    fn remove_empty_folders(&mut self, folder: EntryRef) -> bool {
        let (state, draft) = (self.view.state, self.draft(folder.tree));
        let is_link = |child: &EntryId| !draft.is_folder(*child) && !draft.is_separator(*child);
        let mut is_needed = folder.entry == EntryId::TOP
            || draft.is_root(folder.entry)
            || is_nameless(draft, folder.entry)
            || (!draft.is_made(folder.entry)
                && draft.wanted.is_needed_by_a_rule(folder.entry, state))
            || draft.children(folder.entry).iter().any(is_link);
        for entry in child_folders(draft, folder.entry) {
            is_needed |= self.remove_empty_folders(EntryRef { entry, ..folder });
        }
        if is_needed || !self.is_in_scope(folder) {
            return true;
        }
        let draft = self.draft(folder.tree);
        draft.remove(folder.entry);
        draft.stays(folder.entry)
    }
}
