//! Proposes a folder for each loose link, for `browse` with the view `filing`. It changes nothing.

use std::collections::BTreeMap;

use super::listing::Listed;
use super::near_copies::staying;
use super::selection::Selection;
use super::view::View;
use crate::collection::catalog::LinkCopy;
use crate::collection::lifecycle::ItemIndex;
use crate::model::FolderPath;

#[derive(Default)]
pub struct FilingProposal<'a> {
    /// The links for which one folder stands out, grouped by that folder.
    pub placed: Vec<Listed<'a>>,
    /// The folder for each link of `placed`.
    pub folders: Vec<&'a FolderPath>,
    pub unplaced: usize,
}

pub fn propose_filing<'a>(view: &View<'a>, selection: Option<&Selection>) -> FilingProposal<'a> {
    let View { state, catalog, .. } = *view;
    // A folder that `where` names is the one to be sorted out, so nothing is sent there.
    let is_allowed = |folder: &FolderPath| !selection.is_some_and(|it| it.names_exactly(folder));
    let (mut proposal, mut by_folder) = (FilingProposal::default(), BTreeMap::<_, Vec<_>>::new());
    for position in view.select(selection) {
        let Some(copy) = loose_copy(view, selection, position) else { continue };
        match catalog.folder_hints(state, position, is_allowed).first() {
            Some(hint) if hint.is_confident => {
                by_folder.entry(hint.folder).or_default().push(Listed { position, copy });
            }
            _ => proposal.unplaced += 1,
        }
    }
    for (folder, mut links) in by_folder {
        links.sort_by_key(|link| link.copy.rank);
        proposal.folders.extend(links.iter().map(|_| folder));
        proposal.placed.extend(links);
    }
    proposal
}

/// A copy of the link that is in need of a folder. That is one in a top folder such as Other bookmarks,
/// in a folder that a program has named, or directly in a folder that `where` names. A link that also has
/// a copy in a folder of the person's choice is filed already. The toolbar counts only if `where` asks for it.
fn loose_copy<'a>(
    view: &View<'a>,
    selection: Option<&Selection>,
    position: ItemIndex,
) -> Option<&'a LinkCopy> {
    let View { state, catalog, .. } = *view;
    let is_named = |copy: &LinkCopy| {
        selection.zip(copy.folder.as_ref()).is_some_and(|(it, folder)| it.names_exactly(folder))
    };
    let takes_toolbar = selection.is_some_and(|it| {
        let conditions = &it.conditions;
        conditions.on_toolbar == Some(true) || conditions.ids.is_some() || conditions.urls.is_some()
    });
    let is_placed = |copy: &LinkCopy| {
        !is_named(copy) && (catalog.is_at_home(state, copy) || (copy.on_toolbar && !takes_toolbar))
    };
    let status = state.status(position);
    if status.is_dropped() || status.is_protected || staying(catalog, position).any(is_placed) {
        return None;
    }
    staying(catalog, position).find(|copy| selection.is_none_or(|it| it.selects(copy)))
}
