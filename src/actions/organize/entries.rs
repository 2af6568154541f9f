//! Small questions about the entries of a draft, which several kinds of change ask.

use crate::collection::tree::{Draft, EntryId, HoldingStatus};
use crate::model::Role;

/// Whether the entry is a holding folder, or lies in one without our having put it there.
pub fn is_stray(draft: &Draft, entry: EntryId) -> bool {
    draft.wanted.holding_status(entry) == Some(HoldingStatus::Stray)
}

/// Whether the entry lies on the toolbar itself, and not in one of its folders.
pub fn is_on_toolbar(draft: &Draft, entry: EntryId) -> bool {
    draft.role(draft.parent(entry)) == Some(Role::Toolbar)
}

/// Whether the entry is `folder`, or lies anywhere below it.
pub fn is_inside(draft: &Draft, entry: EntryId, folder: EntryId) -> bool {
    draft.lineage(entry).any(|above| above == folder)
}

/// Whether the folder's name is blank or a mere line, such as `---`. People use such folders as
/// icons or gaps on a toolbar, so two of them are not twins, and an empty one is not clutter.
pub fn is_nameless(draft: &Draft, folder: EntryId) -> bool {
    !draft.title(folder).contains(|c: char| !c.is_whitespace() && !"|-_─│".contains(c))
}

/// The first subfolder of `parent` that has the name of `folder`, in any letter case.
pub fn namesake(draft: &Draft, folder: EntryId, parent: EntryId) -> Option<EntryId> {
    if !draft.is_folder(folder) || is_nameless(draft, folder) {
        return None;
    }
    let is_ordinary =
        |id: &EntryId| draft.stays(*id) && !draft.is_root(*id) && !is_stray(draft, *id);
    draft.subfolders(parent, &draft.title(folder)).find(is_ordinary)
}

pub fn child_folders(draft: &Draft, folder: EntryId) -> Vec<EntryId> {
    draft.children(folder).into_iter().filter(|child| draft.is_folder(*child)).collect()
}
