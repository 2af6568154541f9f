//! Changes to a folder as a whole: renaming, moving, merging and protecting it.

use std::collections::BTreeSet;

use super::Organizer;
use super::request::{Checked, Mistake};
use crate::actions::select::folder_match::FolderMatch;
use crate::actions::select::selection::Selection;
use crate::collection::catalog::EntryRef;
use crate::collection::tree::{Draft, EntryId, Fate, HoldingStatus};
use crate::model::text::cut;
use crate::model::tree::MAX_DEPTH;

const LISTED: usize = 10;

impl Organizer<'_> {
    /// The numbers of the trees whose folders may be changed.
    pub(super) fn editable_trees(&self) -> Vec<u32> {
        let reliable = self.view.catalog.known_trees().filter(|(_, tree)| tree.is_reliable);
        reliable.map(|(number, _)| number).collect()
    }

    /// Whether `where` takes the folder whole. The holding folder and its contents are never taken.
    pub(super) fn is_in_scope(&self, EntryRef { tree, entry }: EntryRef) -> bool {
        let (draft, source) =
            (&self.edits.drafts[&tree], &self.view.catalog.trees()[tree as usize].source);
        let is_selected =
            |selection: &Selection| selection.takes_folder(source, draft.path(entry).as_ref());
        draft.wanted.holding_status(entry) != Some(HoldingStatus::Stray)
            && self.selection.is_none_or(is_selected)
    }

    /// The outermost folders that match, of those that stay and perhaps of those that are to leave.
    pub(super) fn folders_named(&mut self, from: &FolderMatch, or_leaving: bool) -> Vec<EntryRef> {
        let mut named = Vec::new();
        for tree in self.editable_trees() {
            let draft = self.draft(tree);
            let is_named = |id: &EntryId| {
                from.may_end_in(&draft.title(*id))
                    && draft
                        .path(*id)
                        .is_some_and(|path| from.depth_in(&path) == Some(path.depth()))
            };
            let is_leaving = |id: &EntryId| {
                or_leaving && draft.wanted.entries[*id].fate == Fate::Leaves && !draft.stays(*id)
            };
            let all = draft
                .folders()
                .into_iter()
                .chain(draft.wanted.folders.iter().copied().filter(is_leaving));
            named.extend(all.filter(is_named).map(|entry| EntryRef { tree, entry }));
        }
        named
    }

    /// Refuses folders of several paths. One path in several sources is one folder.
    pub(super) fn one_folder(&self, named: Vec<EntryRef>) -> Result<Vec<EntryRef>, Mistake> {
        let path = |it: &EntryRef| Some(self.edits.drafts[&it.tree].path(it.entry)?.typed());
        let paths: BTreeSet<_> = named.iter().filter_map(path).collect();
        let listed: Vec<_> = paths.iter().take(LISTED).map(|path| cut(path, 200)).collect();
        if paths.len() > 1 { Err(Mistake::SeveralFolders(listed.join("; "))) } else { Ok(named) }
    }

    /// The folders that the change is about as a whole.
    pub(super) fn folders_meant(&mut self, change: &Checked) -> Result<Vec<EntryRef>, Mistake> {
        let could_be = !change.picks_links()
            && !change.asked.bring_back
            && self
                .selection
                .is_none_or(|it| it.is_of_places && (change.places() || !it.has_exceptions()));
        let must_be_one = change.needs_a_folder() || (could_be && change.places());
        let Some(from) =
            change.from.as_ref().filter(|_| must_be_one || (could_be && change.to.is_some()))
        else {
            return Ok(Vec::new());
        };
        let mut named = self.folders_named(from, change.protect == Some(true));
        named.retain(|folder| self.is_in_scope(*folder));
        if !must_be_one {
            return Ok(named);
        }
        let named = self.one_folder(named)?;
        let side = |it: &EntryRef| (it.tree, self.edits.drafts[&it.tree].is_in_account(it.entry));
        let has_twins = named.iter().map(side).collect::<BTreeSet<_>>().len() < named.len();
        match named.first() {
            None => Err(Mistake::NoSuchFolder),
            Some(_) if has_twins && (change.name.is_some() || change.places()) => {
                Err(Mistake::Twins(change.asked.from_folder.clone().unwrap_or_default()))
            }
            Some(_) => Ok(named),
        }
    }

    /// Returns what is to be placed: the folder, or what it held if that has joined another.
    pub(super) fn change_folder(
        &mut self,
        entry_ref: EntryRef,
        change: &Checked,
    ) -> Result<Vec<EntryRef>, Mistake> {
        let (draft, folder) = (self.draft(entry_ref.tree), entry_ref.entry);
        if let Some(is_on) = change.protect {
            draft.protect(folder, is_on);
        }
        if change.protect != Some(true) && draft.is_protected(folder) {
            draft.spared.insert(folder);
            return Ok(Vec::new());
        }
        if let Some(name) = &change.name {
            let mut namesakes = draft.subfolders(draft.parent(folder), name);
            if namesakes.any(|other| other != folder && draft.stays(other)) {
                return Err(Mistake::NameTaken);
            } else if draft.is_root(folder) {
                return Err(Mistake::Root);
            }
            drop(namesakes);
            draft.retitle(folder, name.clone());
        }
        let mut children = draft.children(folder);
        self.move_folder(entry_ref, change)?;
        let draft = self.draft(entry_ref.tree);
        children.retain(|child| draft.parent(*child) != folder);
        let placed =
            if children.is_empty() && draft.stays(folder) { vec![folder] } else { children };
        Ok(placed.into_iter().map(|entry| EntryRef { entry, ..entry_ref }).collect())
    }

    /// Where `toFolder` does not exist yet, the folder itself becomes that. Otherwise its contents join it.
    fn move_folder(&mut self, entry_ref: EntryRef, change: &Checked) -> Result<(), Mistake> {
        let Some((names @ [.., name], folder)) =
            change.to.as_deref().map(|names| (names, entry_ref.entry))
        else {
            return Ok(());
        };
        let mut destination = self.destination(entry_ref, names)?;
        let draft = self.draft(entry_ref.tree);
        if destination.found == folder && destination.missing.is_empty() {
            let title = draft.title(folder);
            if !draft.is_root(folder)
                && *title != **name
                && title.to_lowercase() == name.to_lowercase()
            {
                draft.retitle(folder, name.as_str().into());
            }
            return Ok(());
        }
        if draft.is_protected(destination.found) {
            draft.spared.insert(folder);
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
        // Only a folder that stays whole can be given a place.
        if exists && change.places() && !draft.is_root(folder) {
            let parent = destination.make(draft);
            draft.move_to(folder, parent);
            return Ok(());
        }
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
    if draft.is_protected(folder) || draft.is_protected(target) {
        draft.spared.insert(folder);
        return;
    }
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
    // Around a protected folder.
    if draft.children(folder).iter().any(|child| !draft.is_separator(*child)) {
        draft.keep(folder);
    }
}

/// The first subfolder of `parent` that has the name of `folder`, in any letter case.
pub(super) fn namesake(draft: &Draft, folder: EntryId, parent: EntryId) -> Option<EntryId> {
    if !draft.is_folder(folder) || is_nameless(draft, folder) {
        return None;
    }
    let is_ordinary = |id: &EntryId| {
        !draft.is_root(*id) && draft.wanted.holding_status(*id) != Some(HoldingStatus::Stray)
    };
    draft.subfolders(parent, &draft.title(folder)).find(|id| draft.stays(*id) && is_ordinary(id))
}

/// On a toolbar it shows as an icon, or serves as a gap. Two such have nothing in common.
pub(super) fn is_nameless(draft: &Draft, folder: EntryId) -> bool {
    !draft.title(folder).contains(|c: char| !c.is_whitespace() && !"|-_─│".contains(c))
}
