//! Changes to a folder as a whole: renaming it, moving it, and merging it into another.

use super::Organizer;
use super::request::{Checked, Mistake};
use crate::catalog::Spot;
use crate::cleanup::folder_match::FolderMatch;
use crate::cleanup::selection::Selection;
use crate::model::tree::MAX_DEPTH;
use crate::tree::{Draft, EntryId, Sight};

impl Organizer<'_> {
    /// The numbers of the trees whose folders may be changed.
    pub(super) fn editable_trees(&self) -> Vec<u32> {
        let reliable = self.view.catalog.known_trees().filter(|(_, tree)| tree.is_reliable);
        reliable.map(|(number, _)| number).collect()
    }

    /// Whether `where` takes the folder whole. The holding folder and its contents are never taken.
    pub(super) fn is_in_scope(&self, Spot { tree, entry }: Spot) -> bool {
        let (draft, source) =
            (&self.edits.drafts[&tree], &self.view.catalog.trees()[tree as usize].source);
        let is_selected =
            |selection: &Selection| selection.takes_folder(source, draft.path(entry).as_ref());
        draft.wanted.sight(entry) != Some(Sight::Stray) && self.selection.is_none_or(is_selected)
    }

    /// The outermost folders that match.
    pub(super) fn folders_named(&mut self, from: &FolderMatch) -> Vec<Spot> {
        let mut named = Vec::new();
        for tree in self.editable_trees() {
            let draft = self.draft(tree);
            let is_named = |id: &EntryId| {
                from.may_end_in(&draft.title(*id))
                    && draft
                        .path(*id)
                        .is_some_and(|path| from.depth_in(&path) == Some(path.depth()))
            };
            named.extend(
                draft.folders().into_iter().filter(is_named).map(|entry| Spot { tree, entry }),
            );
        }
        named.retain(|folder| self.is_in_scope(*folder));
        named
    }

    /// Where `toFolder` does not exist yet, the folder itself becomes that. Otherwise its contents join it.
    pub(super) fn move_folder(&mut self, spot: Spot, change: &Checked) -> Result<(), Mistake> {
        let Some((names @ [.., name], folder)) =
            change.to.as_deref().map(|names| (names, spot.entry))
        else {
            return Ok(());
        };
        let mut destination = self.destination(spot, names)?;
        let draft = self.draft(spot.tree);
        if destination.found == folder && destination.missing.is_empty() {
            let title = draft.title(folder);
            if !draft.is_root(folder)
                && *title != **name
                && title.to_lowercase() == name.to_lowercase()
            {
                draft.retitle(folder, name.as_str().into());
            } else {
                self.edits.skipped.already_so += 1;
            }
            return Ok(());
        }
        if draft.lineage(destination.found).any(|above| above == folder) {
            return Err(Mistake::IntoItself);
        }
        if draft.lineage(destination.found).count()
            + destination.missing.len()
            + height(draft, folder)
            >= MAX_DEPTH
        {
            return Err(Mistake::OddName);
        }
        let exists = match destination.missing.last() {
            Some(last) => last.role.is_some(),
            None => draft.stays(destination.found),
        };
        if exists || draft.is_root(folder) {
            let target = destination.make(draft);
            merge(draft, folder, target);
            return Ok(());
        }
        if destination.missing.pop().is_none() {
            destination.found = draft.parent(destination.found);
        }
        let parent = destination.make(draft);
        draft.move_to(folder, parent);
        draft.retitle(folder, name.as_str().into());
        Ok(())
    }
}

fn height(draft: &Draft, folder: EntryId) -> usize {
    let subfolders = draft.children(folder).into_iter().filter(|child| draft.is_folder(*child));
    subfolders.map(|child| height(draft, child) + 1).max().unwrap_or(0)
}

/// Moves the contents of `folder` to the end of `target`, where subfolders of one name become one.
pub(super) fn merge(draft: &mut Draft, folder: EntryId, target: EntryId) {
    let children = draft.children(folder);
    let has_only_separators = children.iter().all(|child| draft.is_separator(*child));
    // First, so that it is not taken for the namesake of one of its own subfolders.
    if !draft.is_root(folder) {
        draft.remove(folder);
    }
    for child in children.into_iter().filter(|_| !has_only_separators) {
        match namesake(draft, child, target) {
            Some(namesake) => merge(draft, child, namesake),
            None => draft.move_to(child, target),
        }
    }
}

/// The first subfolder of `parent` that has just the name of `folder`.
pub(super) fn namesake(draft: &Draft, folder: EntryId, parent: EntryId) -> Option<EntryId> {
    let title = Some(draft.title(folder)).filter(|_| draft.is_folder(folder))?;
    let is_ordinary =
        |id: &EntryId| !draft.is_root(*id) && draft.wanted.sight(*id) != Some(Sight::Stray);
    draft
        .subfolders(parent, &title)
        .find(|id| draft.stays(*id) && draft.title(*id) == title && is_ordinary(id))
}
