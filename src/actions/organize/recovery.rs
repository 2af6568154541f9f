//! Bringing back links that the person deleted in the browser, from their records.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Organizer;
use super::destination::Destination;
use super::request::{Checked, Mistake};
use crate::actions::select::conditions::Where;
use crate::actions::select::view::View;
use crate::collection::catalog::{CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, ledger};
use crate::collection::tree::{Draft, EntryId, SourceTree};
use crate::model::{FolderPath, Link};

impl Organizer<'_> {
    /// In stored order, which is that of the tree when they were taken in.
    pub(super) fn bring_back(&mut self, change: &Checked) -> Result<(), Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let named: Option<HashSet<_>> = change.ids.map(|ids| {
            let found: Vec<_> = ids.iter().filter_map(|id| state.find(id)).collect();
            self.edits.skipped.not_found += ids.len() - found.len();
            found.into_iter().collect()
        });
        self.bring_back_held(change, named.as_ref())?;
        let mut remade = Vec::new();
        let is_of_places =
            |it: &Where| Where { source_gone: None, ..it.clone() }.names_only_places();
        let is_of_folders = named.is_none()
            && self.selection.is_none_or(|selection| is_of_places(&selection.conditions))
            && (change.from.is_some() || self.selection.is_some_and(|it| it.names_folders()));
        for position in
            catalog.items(state).filter(|at| named.as_ref().is_none_or(|it| it.contains(at)))
        {
            if self.recovered.contains(&position) {
                continue;
            }
            let copies = if catalog.is_gone(position) && self.scope.binary_search(&position).is_ok()
            {
                self.deleted_copies(position, change)
            } else if is_of_folders {
                self.copies_in_deleted_folders(position, change)
            } else if named.is_some() {
                let copies = deleted_additions(self.view, position);
                self.edits.skipped.already_so += usize::from(copies.is_empty());
                copies
            } else {
                continue;
            };
            if copies.is_empty() {
                continue;
            }
            self.recovered.insert(position);
            if state.status(position).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else {
                remade.extend(self.remake(position, &copies, change)?);
            }
        }
        if change.to.is_none() {
            self.return_to_former_places(&remade);
        }
        Ok(())
    }

    /// Items are stored in the order that the tree had when they were taken in. So a link or folder
    /// that is made anew goes after the sibling that was stored last before it.
    fn return_to_former_places(&mut self, remade: &[EntryRef]) {
        let mut folders = BTreeSet::new();
        for &EntryRef { tree, entry } in remade {
            let draft = &self.edits.drafts[&tree];
            folders
                .extend(draft.lineage(entry).find(|id| !draft.is_made(*id)).map(|id| (tree, id)));
        }
        for (tree, folder) in folders {
            let (view, draft) = (self.view, self.draft(tree));
            let (new, old): (Vec<_>, Vec<_>) =
                draft.children(folder).into_iter().partition(|child| draft.is_made(*child));
            let stored = |child: &EntryId| first_stored(view, draft, *child);
            let siblings: BTreeMap<_, _> = old
                .iter()
                .zip(1..)
                .filter_map(|(child, rank)| Some((stored(child)?, rank)))
                .collect();
            let rank = |child: &EntryId| {
                let Some(own) = stored(child) else { return old.len() };
                siblings.range(..own).next_back().map_or(0, |(_, rank)| *rank)
            };
            let mut ranked: Vec<_> = old.iter().copied().zip(1..).collect();
            ranked.extend(new.iter().map(|child| (*child, rank(child))));
            ranked.sort_by_key(|(_, rank)| *rank);
            draft.fit_in(folder, &Vec::from_iter(ranked.into_iter().map(|(child, _)| child)));
        }
    }

    /// A copy that went in favour of another was not deleted by the person.
    fn deleted_copies(&mut self, position: ItemIndex, change: &Checked) -> Vec<LinkCopy> {
        let catalog = self.view.catalog;
        let was_deleted = |copy: &&LinkCopy| {
            let node = copy
                .entry_ref
                .and_then(|entry_ref| catalog.tree_at(entry_ref).wanted.tracked(entry_ref.entry));
            node.is_none_or(|node| node.presence == ledger::Presence::DeletedByUser)
        };
        self.chosen(position, change).into_iter().filter(was_deleted).cloned().collect()
    }

    /// A folder comes back whole: also with the links that have another copy elsewhere.
    fn copies_in_deleted_folders(
        &mut self,
        position: ItemIndex,
        change: &Checked,
    ) -> Vec<LinkCopy> {
        let (item, catalog) = (self.view.state.item(position), self.view.catalog);
        let there =
            || catalog.copies(position).iter().filter(|copy| copy.presence != CopyStatus::Gone);
        let mut lost: Vec<_> =
            item.changes.iter().flat_map(|it| &it.lost_from).map(|it| (&it.0, &it.1)).collect();
        // What no intake has noticed yet.
        for listing in &item.sources {
            if there().filter(|copy| copy.source == listing.source).count()
                < item.folders_in(listing).len()
            {
                lost.extend(
                    item.folders_in(listing)
                        .iter()
                        .flatten()
                        .map(|folder| (&listing.source, folder)),
                );
            }
        }
        let copy = |(source, folder): (&_, &FolderPath)| {
            let model = there().next()?.clone();
            let copy =
                LinkCopy { source: Clone::clone(source), folder: Some(folder.clone()), ..model };
            let is_selected = change.from.as_ref().is_none_or(|from| from.holds(folder))
                && self.selection.is_none_or(|selection| selection.selects(&copy));
            (is_selected && !catalog.has_folder(source, folder)).then_some(copy)
        };
        lost.into_iter().filter_map(copy).collect()
    }

    fn remake(
        &mut self,
        position: ItemIndex,
        copies: &[LinkCopy],
        change: &Checked,
    ) -> Result<Vec<EntryRef>, Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let (mut filled, mut remade) = (HashSet::default(), Vec::new());
        for copy in copies {
            let mut trees = catalog
                .known_trees()
                .filter(|(_, tree)| tree.is_reliable && tree.source.is_profile());
            let Some((tree, _)) = trees.find(|(_, tree)| tree.source == copy.source) else {
                continue;
            };
            let recorded =
                || copy.folder.iter().flat_map(FolderPath::names).map(String::from).collect();
            let (names, draft) = (change.to.clone().unwrap_or_else(recorded), self.draft(tree));
            let mut destination =
                Destination::typed(draft, &names, draft.adds_to_account(), catalog);
            if change.to.is_some() {
                destination = destination.checked(draft)?;
            }
            if destination.is_in_holding(draft) {
                return Err(Mistake::HoldingFolder);
            }
            let folder = destination.make(draft);
            // A protected folder that was itself deleted has nothing left to guard.
            if draft
                .lineage(folder)
                .any(|it| draft.protects(it) && draft.wanted.holding_status(it).is_some())
            {
                self.edits.skipped.protected += 1;
                return Ok(remade);
            }
            if filled.insert((tree, folder)) {
                let link = catalog.as_bookmark(state, position, copy).link;
                let link = Link { guid: None, browser_id: None, ..(*link).clone() };
                remade.push(EntryRef { tree, entry: draft.add_recovered_link(folder, link) });
            }
        }
        self.edits.skipped.out_of_reach += usize::from(filled.is_empty());
        Ok(remade)
    }
}

/// Where a merge added the link and the person deleted it since, in each source that has no other
/// copy. The merged source still has the link, so it does not count as gone.
fn deleted_additions(View { state, catalog, .. }: View, position: ItemIndex) -> Vec<LinkCopy> {
    let (url, copies) = (&state.item(position).url, catalog.copies(position));
    let mut deleted = Vec::new();
    for SourceTree { source, wanted, .. } in catalog.trees() {
        if copies.iter().any(|copy| copy.source == *source && copy.presence != CopyStatus::Gone) {
            continue;
        }
        let is_it = |id: &&EntryId| {
            wanted.is_declined(**id) && wanted.bookmark(**id).is_some_and(|link| link.url == *url)
        };
        if let Some((entry, model)) = wanted.order.iter().find(is_it).zip(copies.first()) {
            let folder = wanted.folder_of(*entry).cloned();
            deleted.push(LinkCopy { source: source.clone(), folder, ..model.clone() });
        }
    }
    deleted
}

/// Where a link is stored among the items, or else the first of a folder's links. A link with a copy
/// elsewhere tells nothing, since it may be stored for that copy.
fn first_stored(view: View, draft: &Draft, entry: EntryId) -> Option<ItemIndex> {
    match draft.content(entry).as_link() {
        Some(link) => {
            view.state.find_url(&link.url).filter(|at| view.catalog.copies(*at).len() == 1)
        }
        None => draft
            .children(entry)
            .into_iter()
            .filter_map(|child| first_stored(view, draft, child))
            .min(),
    }
}
