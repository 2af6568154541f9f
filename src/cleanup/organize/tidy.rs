//! Taking away what is there twice, and what holds nothing. No link loses its last copy in a source.

use std::collections::HashSet;

use super::Organizer;
use super::folders::{merge, namesake};
use super::request::Tidy;
use crate::catalog::{Copy, Spot};
use crate::lifecycle::Position;
use crate::model::Folder;
use crate::tree::{EntryId, Sight};

impl<'a> Organizer<'a> {
    pub(super) fn tidy(&mut self, kind: Tidy) {
        let is_of_folders = self.selection.is_none_or(|selection| selection.is_of_places);
        for tree in self.editable_trees().into_iter().filter(|_| is_of_folders) {
            match kind {
                Tidy::TwinFolders => self.join_twins(Spot { tree, entry: EntryId::TOP }),
                Tidy::EmptyFolders => {
                    _ = self.remove_empty_folders(Spot { tree, entry: EntryId::TOP })
                }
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
    fn ranked(&mut self, position: Position) -> Vec<(&'a Copy, Spot)> {
        let catalog = self.view.catalog;
        let mut copies: Vec<_> = catalog
            .known_copies(position)
            .filter_map(|copy| Some((copy, self.editable(copy)?)))
            .collect();
        copies.sort_by_key(|(copy, spot)| {
            let wanted = &catalog.tree_at(*spot).wanted;
            let added_at = wanted.entries[spot.entry].content.added_at();
            let is_yet_to_come = !wanted.seen.is_shown(spot.entry);
            let is_in_holding = wanted.sight(spot.entry) == Some(Sight::Stray);
            let place = (is_in_holding, !copy.on_toolbar, copy.in_saved_tabs);
            (place, is_yet_to_come, added_at.is_none(), added_at)
        });
        copies
    }

    fn is_selected(&self, copy: &Copy) -> bool {
        self.selection.is_none_or(|selection| selection.selects(copy))
    }

    /// Of each group of copies that count as the same, the best stays.
    fn thin_out(&mut self, position: Position, kind: Tidy) {
        let mut groups = HashSet::new();
        for (copy, Spot { tree, entry }) in self.ranked(position) {
            let draft = self.draft(tree);
            let looks = (kind == Tidy::Repeats).then(|| {
                (draft.path(draft.parent(entry)), draft.title(entry), draft.is_in_account(entry))
            });
            if !groups.insert((tree, draft.url(entry).cloned(), looks)) && self.is_selected(copy) {
                self.draft(tree).remove(entry);
            }
        }
    }

    /// Removes `chosen`, but for the best in a source where nothing else stays. False if it spared one.
    pub(super) fn remove_but_one(&mut self, position: Position, chosen: &[Spot]) -> bool {
        let chosen: HashSet<_> = chosen.iter().collect();
        let ranked = self.ranked(position).into_iter().map(|(_, spot)| spot);
        let (chosen, others): (Vec<_>, Vec<_>) = ranked.partition(|spot| chosen.contains(spot));
        let mut served: HashSet<_> =
            others.iter().map(|it| (it.tree, self.draft(it.tree).url(it.entry).cloned())).collect();
        let mut took_all = true;
        for Spot { tree, entry } in chosen {
            if served.insert((tree, self.draft(tree).url(entry).cloned())) {
                took_all = false;
            } else {
                self.draft(tree).remove(entry);
            }
        }
        took_all
    }

    /// Merges each later subfolder into the first of its name, here and further down.
    fn join_twins(&mut self, folder: Spot) {
        for entry in self.subfolders(folder) {
            let draft = self.draft(folder.tree);
            let first = namesake(draft, entry, folder.entry)
                .filter(|first| *first != entry && !draft.is_root(entry));
            if let Some(first) = first.filter(|_| self.is_in_scope(Spot { entry, ..folder })) {
                merge(self.draft(folder.tree), entry, first);
            }
        }
        for entry in self.subfolders(folder) {
            self.join_twins(Spot { entry, ..folder });
        }
    }

    fn subfolders(&mut self, folder: Spot) -> Vec<EntryId> {
        let draft = self.draft(folder.tree);
        draft.children(folder.entry).into_iter().filter(|child| draft.is_folder(*child)).collect()
    }

    /// Moves just this item's copies to the first folders of their paths.
    fn leave_twins(&mut self, position: Position) {
        for (copy, Spot { tree, entry }) in self.ranked(position) {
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
    fn remove_empty_folders(&mut self, folder: Spot) -> bool {
        let draft = self.draft(folder.tree);
        let is_link = |child: &EntryId| !draft.is_folder(*child) && !draft.is_separator(*child);
        let mut is_needed = folder.entry == EntryId::TOP
            || draft.is_root(folder.entry)
            || draft.children(folder.entry).iter().any(is_link);
        for entry in self.subfolders(folder) {
            is_needed |= self.remove_empty_folders(Spot { entry, ..folder });
        }
        if is_needed || !self.is_in_scope(folder) {
            return true;
        }
        let draft = self.draft(folder.tree);
        draft.remove(folder.entry);
        draft.stays(folder.entry)
    }
}
