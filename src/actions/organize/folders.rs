//! Changes to a folder as a whole: finding, renaming, moving, merging and protecting it.

use std::collections::BTreeSet;

use super::Organizer;
use super::entries::{child_folders, is_inside, is_stray, namesake};
use super::instruction::{Instruction, Operation, Target};
use super::request::Mistake;
use crate::actions::select::folder_match::FolderMatch;
use crate::collection::catalog::EntryRef;
use crate::collection::tree::{Draft, EntryId, Fate};
use crate::model::Text;
use crate::model::text::cut;
use crate::model::tree::MAX_DEPTH;

/// How many paths a refusal lists, when a name fits several folders.
const MOST_LISTED: usize = 10;

impl Organizer<'_> {
    /// The folders that the change is about as a whole, in every source. There are none if its
    /// target is links.
    pub(super) fn find_folders(&mut self, change: &Instruction) -> Result<Vec<EntryRef>, Mistake> {
        let Target::Folder(from) = &change.target else { return Ok(Vec::new()) };
        // Protecting a folder that is waiting to be removed holds its removal back.
        let mut folders = self.folders_named(from, change.has(Operation::Protect(true)));
        folders.retain(|folder| self.is_in_scope(*folder));
        // A plain move takes every folder of that name. All else must be told which one is meant.
        let places = change.placement().is_some();
        if !places && !change.any(Operation::needs_a_folder) {
            return Ok(folders);
        }
        self.check_one_path(&folders)?;
        if folders.is_empty() {
            return Err(Mistake::NoSuchFolder);
        }
        let side = |it: &EntryRef| (it.tree, self.draft_of(*it).is_in_account(it.entry));
        let has_twins = folders.iter().map(side).collect::<BTreeSet<_>>().len() < folders.len();
        if has_twins && (places || change.any(|it| matches!(it, Operation::Rename(_)))) {
            return Err(Mistake::Twins(change.label.clone().unwrap_or_default()));
        }
        Ok(folders)
    }

    /// Whether there is no need to go through the links one by one. A move under a `where` does
    /// need that: `where` may take links in a folder that it does not take whole.
    pub(super) fn is_only_about_folders(&self, change: &Instruction, folders: &[EntryRef]) -> bool {
        let is_about_folders = change.any(Operation::needs_a_folder) || !folders.is_empty();
        let moves_a_selection = self.selection.is_some() && change.destination().is_some();
        is_about_folders && !change.any(Operation::needs_links) && !moves_a_selection
    }

    /// Whether `where` takes the folder whole. The holding folder is never taken.
    pub(super) fn is_in_scope(&self, folder: EntryRef) -> bool {
        let (draft, source) = (self.draft_of(folder), &self.view.catalog.tree_at(folder).source);
        !is_stray(draft, folder.entry)
            && self
                .selection
                .is_none_or(|it| it.takes_folder(source, draft.path(folder.entry).as_ref()))
    }

    /// The outermost folders that match. `or_leaving` adds those that are waiting to be removed.
    pub(super) fn folders_named(&mut self, from: &FolderMatch, or_leaving: bool) -> Vec<EntryRef> {
        let mut named = Vec::new();
        for tree in self.editable_trees() {
            let draft = self.draft(tree);
            let mut folders = draft.folders();
            if or_leaving {
                let is_leaving = |id: &&EntryId| {
                    draft.wanted.entries[**id].fate == Fate::Leaves && !draft.stays(**id)
                };
                folders.extend(draft.wanted.folders.iter().filter(is_leaving));
            }
            folders.retain(|id| from.may_end_in(&draft.title(*id)));
            folders.retain(|id| {
                draft.path(*id).is_some_and(|it| from.depth_in(&it) == Some(it.depth()))
            });
            named.extend(folders.into_iter().map(|entry| EntryRef { tree, entry }));
        }
        named
    }

    /// Refuses folders that have different paths. The same path in several sources is one folder.
    pub(super) fn check_one_path(&self, folders: &[EntryRef]) -> Result<(), Mistake> {
        let path = |it: &EntryRef| Some(self.draft_of(*it).path(it.entry)?.typed());
        let paths: BTreeSet<_> = folders.iter().filter_map(path).collect();
        let listed: Vec<_> = paths.iter().take(MOST_LISTED).map(|path| cut(path, 200)).collect();
        if paths.len() > 1 { Err(Mistake::SeveralFolders(listed.join("; "))) } else { Ok(()) }
    }

    /// Returns what `position` or `after` is to place: the folder, or its former children if it
    /// was merged into another.
    pub(super) fn change_folder(
        &mut self,
        at: EntryRef,
        change: &Instruction,
    ) -> Result<Vec<EntryRef>, Mistake> {
        let (draft, folder) = (self.draft(at.tree), at.entry);
        if let [Operation::Protect(is_on)] = change.operations[..] {
            draft.protect(folder, is_on);
        }
        // This also holds for ending the protection of a folder that lies in a protected one.
        if !change.has(Operation::Protect(true)) && draft.is_protected(folder) {
            draft.spared.insert(folder);
            return Ok(Vec::new());
        }
        let mut children = draft.children(folder);
        for operation in &change.operations {
            match operation {
                Operation::Rename(name) => rename(self.draft(at.tree), folder, name)?,
                Operation::MoveTo { names, .. } => self.move_folder(at, names, change)?,
                _ => {}
            }
        }
        let draft = self.draft(at.tree);
        children.retain(|child| draft.parent(*child) != folder);
        let is_whole = children.is_empty() && draft.stays(folder);
        let to_place = if is_whole { vec![folder] } else { children };
        Ok(to_place.into_iter().map(|entry| EntryRef { entry, ..at }).collect())
    }

    /// Moving `Work[a]` to Job gives `Job[a]` if there is no Job yet: the folder itself is moved and
    /// renamed. If `Job[b]` exists, the two are merged into `Job[b a]`.
    fn move_folder(
        &mut self,
        at: EntryRef,
        names: &[String],
        change: &Instruction,
    ) -> Result<(), Mistake> {
        let Some(name) = names.last() else { return Ok(()) };
        let mut destination = self.destination(at, names, &change.target)?;
        let (draft, folder) = (self.draft(at.tree), at.entry);
        let is_root = draft.is_root(folder);
        // The folder is there already. Moving `work` to `Work` still corrects its letter case.
        if destination.found == folder && destination.missing.is_empty() {
            let title = draft.title(folder);
            if !is_root && *title != **name && title.to_lowercase() == name.to_lowercase() {
                draft.retitle(folder, name.as_str().into());
            }
            return Ok(());
        }
        if draft.is_protected(destination.found) {
            draft.spared.insert(folder);
            return Ok(());
        }
        if is_inside(draft, destination.found, folder) {
            return Err(Mistake::IntoItself);
        }
        let depth = draft.lineage(destination.found).count() + destination.missing.len();
        if depth + height(draft, folder) >= MAX_DEPTH {
            return Err(Mistake::OddName);
        }
        // One of the browser's own top folders counts as existing, even if this source lacks it.
        let exists = match destination.missing.last() {
            Some(last) => last.role.is_some(),
            None => draft.stays(destination.found),
        };
        if !exists && !is_root {
            // The folder becomes the last one on the path, so only those above it are made.
            if destination.missing.pop().is_none() {
                destination.found = draft.parent(destination.found);
            }
            let parent = destination.make(draft);
            draft.move_to(folder, parent);
            draft.retitle(folder, name.as_str().into());
            return Ok(());
        }
        let target = destination.make(draft);
        if change.placement().is_some() && !is_root {
            // A merged folder could not be given a position, so it goes inside whole.
            draft.move_to(folder, target);
        } else {
            merge(draft, folder, target);
        }
        Ok(())
    }
}

fn rename(draft: &mut Draft, folder: EntryId, name: &Text) -> Result<(), Mistake> {
    if draft.subfolders(draft.parent(folder), name).any(|it| it != folder && draft.stays(it)) {
        return Err(Mistake::NameTaken);
    }
    if draft.is_root(folder) {
        return Err(Mistake::Root);
    }
    draft.retitle(folder, name.clone());
    Ok(())
}

/// How many levels of folders lie below the folder.
fn height(draft: &Draft, folder: EntryId) -> usize {
    child_folders(draft, folder).into_iter().map(|it| height(draft, it) + 1).max().unwrap_or(0)
}

/// Moves the contents of `folder` to the end of `target`, and removes it. Subfolders of the same
/// name are merged in turn: `A[x Sub[y]]` into `B[Sub[z]]` gives `B[Sub[z y] x]`.
pub(super) fn merge(draft: &mut Draft, folder: EntryId, target: EntryId) {
    if draft.is_protected(folder) || draft.is_protected(target) {
        draft.spared.insert(folder);
        return;
    }
    let has_content =
        |draft: &Draft| draft.children(folder).iter().any(|it| !draft.is_separator(*it));
    let children = if has_content(draft) { draft.children(folder) } else { Vec::new() };
    // The folder goes first. If `A[A[x]]` is merged into its parent, the inner A must not find the
    // outer one there as its namesake.
    if !draft.is_root(folder) {
        draft.remove(folder);
    }
    for child in children {
        match namesake(draft, child, target) {
            Some(namesake) => merge(draft, child, namesake),
            None => draft.move_to(child, target),
        }
    }
    // What is protected could not move out, so the folder has to stay around it.
    if has_content(draft) {
        draft.keep(folder);
    }
}
