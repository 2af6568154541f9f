//! `bringBack`: making anew, from the items' records, the links that the person deleted in the
//! browser. A link that is dropped is never brought back. `returning.rs` handles the links that
//! still have an entry to return to.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::Organizer;
use super::destination::Destination;
use super::instruction::{Instruction, Target};
use super::request::Mistake;
use crate::actions::select::conditions::Where;
use crate::actions::select::view::View;
use crate::collection::catalog::{CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, ledger};
use crate::collection::tree::{Draft, EntryId, SourceTree};
use crate::model::{FolderPath, Link, SourceId};

impl Organizer<'_> {
    /// Goes through the items in stored order, which is the order of the tree when they were taken in.
    pub(super) fn bring_back(&mut self, change: &Instruction) -> Result<(), Mistake> {
        let (state, catalog, target) = (self.view.state, self.view.catalog, &change.target);
        let named = target.ids().map(|ids| HashSet::from_iter(self.find_items(ids)));
        self.return_entries(change, named.as_ref())?;
        let names_only_places =
            |it: &Where| Where { source_gone: None, ..it.clone() }.names_only_places();
        let asks_for_folders = named.is_none()
            && self.selection.is_none_or(|selection| names_only_places(&selection.conditions))
            && (target.folder().is_some() || self.selection.is_some_and(|it| it.names_folders()));
        let mut remade = Vec::new();
        for item in catalog.items(state) {
            if self.recovered.contains(&item)
                || named.as_ref().is_some_and(|it| !it.contains(&item))
            {
                continue;
            }
            let mut copies = Vec::new();
            if catalog.is_gone(item) && self.scope.binary_search(&item).is_ok() {
                copies = self.deleted_copies(item, target);
            } else if asks_for_folders {
                copies = self.copies_in_deleted_folders(item, target);
            } else if named.is_some() {
                copies = deleted_additions(self.view, item);
                self.edits.skipped.already_so += usize::from(copies.is_empty());
            }
            if copies.is_empty() {
                continue;
            }
            self.recovered.insert(item);
            if state.status(item).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else {
                remade.extend(self.remake(item, &copies, change.destination())?);
            }
        }
        if change.destination().is_none() {
            self.restore_order(&remade);
        }
        Ok(())
    }

    /// Items are stored in the order that the tree had when they were taken in. So a link or folder
    /// that is made anew goes after the sibling that was stored last before it: if `Work[a b c]` was
    /// taken in, `b` comes back after `a`.
    fn restore_order(&mut self, remade: &[EntryRef]) {
        let nearest_old_folder = |at: &EntryRef| {
            let draft = self.draft_of(*at);
            Some((at.tree, draft.lineage(at.entry).find(|id| !draft.is_made(*id))?))
        };
        let folders: BTreeSet<_> = remade.iter().filter_map(nearest_old_folder).collect();
        for (tree, folder) in folders {
            let (view, draft) = (self.view, self.draft(tree));
            let (new, old): (Vec<_>, Vec<_>) =
                draft.children(folder).into_iter().partition(|child| draft.is_made(*child));
            let stored = |child: &EntryId| first_stored(view, draft, *child);
            let mut ranked: Vec<_> = old.iter().copied().zip(1..).collect();
            let siblings: BTreeMap<_, _> =
                ranked.iter().filter_map(|(child, rank)| Some((stored(child)?, *rank))).collect();
            let rank = |child: &EntryId| {
                let Some(own) = stored(child) else { return old.len() };
                siblings.range(..own).next_back().map_or(0, |(_, rank)| *rank)
            };
            ranked.extend(new.iter().map(|child| (*child, rank(child))));
            ranked.sort_by_key(|(_, rank)| *rank);
            draft.fit_in(folder, &Vec::from_iter(ranked.into_iter().map(|(child, _)| child)));
        }
    }

    /// The chosen copies of a link that is gone, but for those that a plan removed as duplicates.
    fn deleted_copies(&mut self, item: ItemIndex, target: &Target) -> Vec<LinkCopy> {
        let catalog = self.view.catalog;
        let was_deleted = |copy: &&LinkCopy| {
            let node = copy.entry_ref.and_then(|at| catalog.tree_at(at).wanted.tracked(at.entry));
            node.is_none_or(|node| node.presence == ledger::Presence::DeletedByUser)
        };
        self.choose_copies(item, target).into_iter().filter(was_deleted).cloned().collect()
    }

    /// A deleted folder comes back whole, also with the links that still have a copy elsewhere.
    /// This returns the copies that such a link had in deleted folders.
    fn copies_in_deleted_folders(&self, item: ItemIndex, target: &Target) -> Vec<LinkCopy> {
        let (stored, catalog) = (self.view.state.item(item), self.view.catalog);
        let remaining = || catalog.copies(item).iter().filter(|it| it.presence != CopyStatus::Gone);
        let mut lost: Vec<_> =
            stored.changes.iter().flat_map(|it| &it.lost_from).map(|it| (&it.0, &it.1)).collect();
        // If a source has fewer copies than the record lists, no intake has noticed the loss yet.
        for listing in &stored.sources {
            let folders = stored.folders_in(listing);
            if remaining().filter(|copy| copy.source == listing.source).count() < folders.len() {
                lost.extend(folders.iter().flatten().map(|folder| (&listing.source, folder)));
            }
        }
        let copy = |(source, folder): (&SourceId, &FolderPath)| {
            let model = remaining().next()?.clone();
            let copy = LinkCopy { source: source.clone(), folder: Some(folder.clone()), ..model };
            let is_chosen =
                target.folder().is_none_or(|it| it.holds(folder)) && self.is_selected(&copy);
            if is_chosen && !catalog.has_folder(source, folder) { Some(copy) } else { None }
        };
        lost.into_iter().filter_map(copy).collect()
    }

    /// Makes each copy anew in its browser, in `to_folder` or else in the folder where it was. No
    /// folder gets the link twice. Returns the new entries.
    fn remake(
        &mut self,
        item: ItemIndex,
        copies: &[LinkCopy],
        to_folder: Option<&[String]>,
    ) -> Result<Vec<EntryRef>, Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let (mut filled, mut remade) = (HashSet::default(), Vec::new());
        for copy in copies.iter().filter(|copy| copy.source.is_profile()) {
            let own =
                catalog.known_trees().find(|(_, it)| it.is_reliable && it.source == copy.source);
            let Some((tree, _)) = own else { continue };
            let recorded =
                || copy.folder.iter().flat_map(FolderPath::names).map(String::from).collect();
            let (names, draft) = (to_folder.map_or_else(recorded, Vec::from), self.draft(tree));
            let in_account = draft.adds_to_account();
            let destination = match to_folder {
                Some(_) => {
                    Destination::for_filing(draft, &names, in_account, catalog)?.checked(draft)?
                }
                None => Destination::typed(draft, &names, in_account, catalog),
            };
            if destination.is_in_holding(draft) {
                return Err(Mistake::HoldingFolder);
            }
            let folder = destination.make(draft);
            // A protected folder that was itself deleted has nothing left to guard.
            let guards = |it| draft.protects(it) && draft.wanted.is_in_reading(it);
            if draft.lineage(folder).any(guards) {
                self.edits.skipped.protected += 1;
                return Ok(remade);
            }
            if filled.insert((tree, folder)) {
                let link = catalog.as_bookmark(state, item, copy).link;
                let link = Link { guid: None, browser_id: None, ..(*link).clone() };
                remade.push(EntryRef { tree, entry: draft.add_recovered_link(folder, link) });
            }
        }
        self.edits.skipped.out_of_reach += usize::from(filled.is_empty());
        Ok(remade)
    }
}

/// The copies that a merge added and the person has since deleted, in each source that has no other
/// copy. The source that was merged still has the link, so the link does not count as gone.
fn deleted_additions(View { state, catalog, .. }: View, item: ItemIndex) -> Vec<LinkCopy> {
    let (url, copies) = (&state.item(item).url, catalog.copies(item));
    let mut deleted = Vec::new();
    for SourceTree { source, wanted, .. } in catalog.trees() {
        if copies.iter().any(|copy| copy.source == *source && copy.presence != CopyStatus::Gone) {
            continue;
        }
        let is_deleted_addition = |id: &&EntryId| {
            wanted.is_declined(**id) && wanted.bookmark(**id).is_some_and(|link| link.url == *url)
        };
        if let Some((entry, model)) =
            wanted.order.iter().find(is_deleted_addition).zip(copies.first())
        {
            let folder = wanted.folder_of(*entry).cloned();
            deleted.push(LinkCopy { source: source.clone(), folder, ..model.clone() });
        }
    }
    deleted
}

/// The link's index among the stored items, or for a folder the lowest index of its links. A link
/// that has several copies tells nothing, since its index may come from another copy.
fn first_stored(view: View, draft: &Draft, entry: EntryId) -> Option<ItemIndex> {
    if let Some(link) = draft.content(entry).as_link() {
        return view.state.find_url(&link.url).filter(|at| view.catalog.copies(*at).len() == 1);
    }
    draft.children(entry).into_iter().filter_map(|child| first_stored(view, draft, child)).min()
}
