//! Taking away what is there twice, and what holds nothing. No link loses its last copy in a source.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Organizer;
use super::folders::{is_nameless, merge, namesake};
use super::request::Tidy;
use crate::collection::catalog::{EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::tree::{EntryId, HoldingStatus};
use crate::model::Folder;
use crate::model::link_kinds::{may_give_way, serves_as_separator};

/// A link in more folders than this is a fixture of them, and no sign of a mirror.
const MOST_MIRRORS: usize = 50;

impl<'a> Organizer<'a> {
    pub(super) fn tidy(&mut self, kind: Tidy) {
        let is_of_folders = self.selection.is_none_or(|selection| selection.is_of_places);
        for tree in self.editable_trees().into_iter().filter(|_| is_of_folders) {
            match kind {
                Tidy::TwinFolders => self.join_twins(EntryRef { tree, entry: EntryId::TOP }),
                Tidy::EmptyFolders => {
                    _ = self.remove_empty_folders(EntryRef { tree, entry: EntryId::TOP })
                }
                Tidy::MirroredFolders => self.empty_mirrors(tree),
                Tidy::Repeats | Tidy::Copies => {}
            }
        }
        for &position in self.scope {
            match kind {
                Tidy::Repeats | Tidy::Copies if self.view.catalog.copies(position).len() > 1 => {
                    self.thin_out(position, kind);
                }
                Tidy::TwinFolders if !is_of_folders => self.leave_twins(position),
                _ => {}
            }
        }
    }

    /// The copies that are to stay, in sources that can be changed. The best come first.
    pub(super) fn ranked(&mut self, position: ItemIndex) -> Vec<(&'a LinkCopy, EntryRef)> {
        let catalog = self.view.catalog;
        let mut copies: Vec<_> = catalog
            .known_copies(position)
            .filter_map(|copy| Some((copy, self.editable(copy)?)))
            .collect();
        copies.sort_by_key(|(copy, entry_ref)| {
            let wanted = &catalog.tree_at(*entry_ref).wanted;
            let added_at = wanted.entries[entry_ref.entry].content.added_at();
            let is_yet_to_come = !wanted.seen.is_shown(entry_ref.entry);
            let is_in_holding =
                wanted.holding_status(entry_ref.entry) == Some(HoldingStatus::Stray);
            let place = (is_in_holding, Reverse(catalog.filing(copy)));
            (place, is_yet_to_come, added_at.is_none(), added_at)
        });
        copies
    }

    fn is_selected(&self, copy: &LinkCopy) -> bool {
        self.selection.is_none_or(|selection| selection.selects(copy))
    }

    /// Those of `others` that the heir can stand for.
    fn replaceable(
        &self,
        survivor: &LinkCopy,
        others: impl IntoIterator<Item = &'a LinkCopy>,
    ) -> Vec<&'a LinkCopy> {
        let catalog = self.view.catalog;
        let (mut keyword, mut found) =
            (catalog.link(survivor).and_then(|link| link.keyword()), Vec::new());
        for copy in others {
            if let Some(link) = catalog.link(copy).filter(|link| may_give_way(link, keyword)) {
                keyword = keyword.or(link.keyword());
                found.push(copy);
            }
        }
        found
    }

    /// Of each group of copies that count as the same, the best stays.
    fn thin_out(&mut self, position: ItemIndex, kind: Tidy) {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (copy, EntryRef { tree, entry }) in self.ranked(position) {
            if self.view.catalog.link(copy).is_some_and(|link| serves_as_separator(link)) {
                continue;
            }
            let draft = self.draft(tree);
            let looks = (kind == Tidy::Repeats).then(|| {
                (draft.path(draft.parent(entry)), draft.title(entry), draft.is_in_account(entry))
            });
            groups.entry((tree, draft.url(entry).cloned(), looks)).or_default().push(copy);
        }
        for mut others in groups.into_values() {
            let best = others.remove(0);
            let others =
                self.replaceable(best, others.into_iter().filter(|copy| self.is_selected(copy)));
            self.remove_in_favour_of(position, best, &others);
        }
    }

    /// Removes `chosen`, but for the best in a source where nothing else stays. False if it spared one.
    pub(super) fn remove_but_one(&mut self, position: ItemIndex, chosen: &[EntryRef]) -> bool {
        let chosen: HashSet<_> = chosen.iter().copied().map(Some).collect();
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (copy, EntryRef { tree, entry }) in self.ranked(position) {
            groups.entry((tree, self.draft(tree).url(entry).cloned())).or_default().push(copy);
        }
        let mut took_all = true;
        for mut others in groups.into_values() {
            let unchosen = others.iter().position(|copy| !chosen.contains(&copy.entry_ref));
            took_all &= unchosen.is_some();
            let best = others.remove(unchosen.unwrap_or(0));
            others.retain(|copy| chosen.contains(&copy.entry_ref));
            self.remove_in_favour_of(position, best, &others);
        }
        took_all
    }

    /// From the last folder up, so that of two alike the first stays, and subfolders go first.
    fn empty_mirrors(&mut self, tree: u32) {
        for entry in self.draft(tree).folders().into_iter().rev() {
            for (position, survivor, copy) in
                self.mirrored(EntryRef { tree, entry }).unwrap_or_default()
            {
                self.remove_in_favour_of(position, survivor, &[copy]);
            }
        }
    }

    /// If one other folder has all of this one's links: each item, its copy there, and its copy here.
    fn mirrored(
        &mut self,
        folder: EntryRef,
    ) -> Option<Vec<(ItemIndex, &'a LinkCopy, &'a LinkCopy)>> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let draft = &self.edits.drafts[&folder.tree];
        let mut items = Vec::new();
        for child in draft.children(folder.entry) {
            match draft.url(child) {
                Some(url) => {
                    let item = state
                        .find_url(url)
                        .filter(|at| (2..=MOST_MIRRORS).contains(&catalog.copies(*at).len()))?;
                    items.push((item, child));
                }
                None if draft.link_count(child) > 0 => return None,
                None => {}
            }
        }
        if items.len() < 2 || draft.is_root(folder.entry) || !self.is_in_scope(folder) {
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
                && !self.replaceable(survivor, [copy]).is_empty();
            may_go.then_some((item, survivor, copy))
        };
        let is_home = |other: &EntryId| {
            draft.lineage(folder.entry).all(|above| above != *other)
                && draft.wanted.holding_status(*other) != Some(HoldingStatus::Stray)
                && draft.is_in_account(*other) == draft.is_in_account(folder.entry)
        };
        let mut homes = copies(items[0].0).map(|(_, entry)| draft.parent(entry)).filter(is_home);
        let pairs = homes.find_map(|other| items.iter().map(|it| pair(other, it)).collect());
        pairs.filter(|_| !is_nameless(draft, folder.entry))
    }

    /// Merges each later subfolder into the first of its name, here and further down.
    fn join_twins(&mut self, folder: EntryRef) {
        for entry in self.subfolders(folder) {
            let draft = self.draft(folder.tree);
            let first = namesake(draft, entry, folder.entry)
                .filter(|first| *first != entry && !draft.is_root(entry));
            if let Some(first) = first.filter(|_| self.is_in_scope(EntryRef { entry, ..folder })) {
                merge(self.draft(folder.tree), entry, first);
            }
        }
        for entry in self.subfolders(folder) {
            self.join_twins(EntryRef { entry, ..folder });
        }
    }

    fn subfolders(&mut self, folder: EntryRef) -> Vec<EntryId> {
        let draft = self.draft(folder.tree);
        draft.children(folder.entry).into_iter().filter(|child| draft.is_folder(*child)).collect()
    }

    /// Moves just this item's copies to the first folders of their paths.
    fn leave_twins(&mut self, position: ItemIndex) {
        for (copy, EntryRef { tree, entry }) in self.ranked(position) {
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

    /// Returns whether the folder holds a link, or something else that has to stay.
    fn remove_empty_folders(&mut self, folder: EntryRef) -> bool {
        let draft = self.draft(folder.tree);
        let is_link = |child: &EntryId| !draft.is_folder(*child) && !draft.is_separator(*child);
        let mut is_needed = folder.entry == EntryId::TOP
            || draft.is_root(folder.entry)
            || is_nameless(draft, folder.entry)
            || draft.children(folder.entry).iter().any(is_link);
        for entry in self.subfolders(folder) {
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
