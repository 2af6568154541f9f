//! Saves the links that the assistant hands in. It never makes a second item for a page that is known,
//! and never gives a browser a second bookmark of a page.

use std::rc::Rc;

use foldhash::HashMap;

use super::organize::destination::Destination;
use super::organize::folder_search::AmbiguousNames;
use super::organize::request::Mistake;
use super::select::near_copies::staying;
use crate::collection::catalog::{Catalog, CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::decide::{Action, Call};
use crate::collection::lifecycle::save::{NewLink, save};
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::collection::tree::{Draft, EntryId, SourceTree};
use crate::model::page_key::page_key;
use crate::model::{FolderPath, Link, Role, SourceId, Text};

pub struct SaveRequest<'a> {
    pub call: &'a Call,
    pub links: &'a [NewLink],
    pub action: Option<Action>,
    /// The source that is to gain the links. It must be one whose tree can be changed.
    pub into: Option<&'a SourceId>,
}

#[derive(Default)]
pub struct Saved {
    pub item: ItemIndex,
    /// The copies that the link had before this call.
    pub copies: Vec<LinkCopy>,
    /// An earlier link in the same call was the same page, so this one was not saved again.
    pub is_repeat: bool,
    /// The folder of `into` to which the link is to be added or moved. It is `None` if the link goes
    /// nowhere, and `Some(None)` if it goes to the top of a source, outside any folder.
    pub added_to: Option<Option<FolderPath>>,
    /// That folder has to be made first.
    pub is_folder_new: bool,
    /// The link had been dropped from `into`, and gets its old bookmarks back there.
    pub is_returning: bool,
    pub replaced_note: Option<Text>,
    /// Before this call, the link had a bookmark in the wanted tree of `into`.
    was_to_stay: bool,
    is_changed: bool,
}

/// A link's index in the call, and what is wrong with its folder.
pub type LinkMistake = (usize, Mistake);

impl SaveRequest<'_> {
    /// Returns the batch, if anything changed, and one result for each link.
    pub fn apply(
        &self,
        state: &mut State,
        catalog_of: &mut dyn FnMut(&State) -> Rc<Catalog>,
    ) -> Result<(Option<BatchId>, Vec<Saved>), LinkMistake> {
        let catalog = catalog_of(state);
        let links = self.with_whole_paths(state, &catalog)?;
        catalog.record(state);
        let mut results = self.save_items(state, &catalog, &links);
        drop(catalog);
        if self.into.is_some() {
            // Saving a dropped link again may have spared its old bookmark, so look at the tree anew.
            self.add_bookmarks(state, &catalog_of(state), &links, &mut results)?;
        }
        Ok((self.call.close(state, results.iter().filter(|it| it.is_changed).count()), results))
    }

    fn target<'a>(&self, catalog: &'a Catalog) -> Option<&'a SourceTree> {
        catalog.trees().iter().find(|tree| Some(&tree.source) == self.into)
    }

    /// Gives each link the path that it is to have in `into`, so that listings show it in one folder.
    /// A link that was saved here before keeps its folder, unless it is given another.
    fn with_whole_paths(
        &self,
        state: &State,
        catalog: &Catalog,
    ) -> Result<Vec<NewLink>, LinkMistake> {
        let mut links = self.links.to_vec();
        let Some(tree) = self.target(catalog) else { return Ok(links) };
        let draft = Draft::new(&tree.wanted);
        let (mut ambiguous, mut first_ambiguous) = (AmbiguousNames::default(), None);
        for (index, link) in links.iter_mut().enumerate() {
            if link.folder.is_none()
                && let Some(known) = state.find_url(&link.url)
            {
                link.folder = staying(catalog, known)
                    .find(|it| it.source.is_saved())
                    .and_then(|it| it.folder.clone());
            }
            match destination(&draft, link, catalog) {
                Ok(destination) => link.folder = destination.path(&draft),
                Err(Mistake::Ambiguous(names)) => {
                    first_ambiguous.get_or_insert(index);
                    ambiguous.add(names);
                }
                Err(mistake) => return Err((index, mistake)),
            }
        }
        first_ambiguous.map_or(Ok(links), |index| Err((index, ambiguous.into())))
    }

    fn save_items(&self, state: &mut State, catalog: &Catalog, links: &[NewLink]) -> Vec<Saved> {
        let entries = catalog.entries_for(state, links.iter().map(|link| &*link.url));
        let item_count = state.items().len();
        let (mut by_page, mut results) = (HashMap::default(), Vec::new());
        for (link, entry) in links.iter().zip(entries) {
            let copies = entry.iter().flat_map(|entry| catalog.copies(*entry));
            let copies: Vec<_> =
                copies.filter(|copy| copy.presence != CopyStatus::Gone).cloned().collect();
            let stays = |at: EntryRef| catalog.tree_at(at).wanted.stays(at.entry);
            let was_to_stay = copies
                .iter()
                .any(|copy| Some(&copy.source) == self.into && copy.entry_ref.is_some_and(stays));
            let page = page_key(&link.url);
            let mut saved = Saved { copies, was_to_stay, ..Saved::default() };
            if let Some(&item) = by_page.get(&page) {
                results.push(Saved { item, is_repeat: true, ..saved });
                continue;
            }
            // A catalog entry past the items is a bookmark that has not been taken in yet.
            let known = entry.filter(|entry| *entry < item_count).or(state.find_url(&link.url));
            saved.replaced_note =
                known.and_then(|at| state.item(at).note_replaced_by(link.note.as_ref())).cloned();
            let (item, is_changed) =
                save(state, self.call, link, known, !saved.copies.is_empty(), self.action);
            by_page.insert(page, item);
            results.push(Saved { item, is_changed, ..saved });
        }
        results
    }

    /// Adds a bookmark to `into` for each page that it lacks. That waits for Apply like any other change.
    fn add_bookmarks(
        &self,
        state: &mut State,
        catalog: &Catalog,
        links: &[NewLink],
        results: &mut [Saved],
    ) -> Result<(), LinkMistake> {
        let Some(tree) = self.target(catalog) else { return Ok(()) };
        let holds = |entry: usize| staying(catalog, entry).any(|copy| copy.source == tree.source);
        let held = (0..catalog.entry_count()).filter(|entry| holds(*entry));
        // Near copies, such as one page under `http` and under `https`, are several links of one page.
        let mut links_by_page: HashMap<_, usize> = HashMap::default();
        for entry in held {
            *links_by_page.entry(page_key(catalog.url(state, entry))).or_default() += 1;
        }
        let mut draft = Draft::new(&tree.wanted);
        for (index, (link, saved)) in links.iter().zip(results).enumerate() {
            let returning = returning_copy(catalog, tree, saved);
            saved.is_returning = returning.is_some();
            let count = links_by_page.get(&page_key(&link.url)).copied().unwrap_or(0);
            // A returning bookmark goes to the folder that the caller gave. But if the browser also has
            // a near copy, it has the page already, and then a save moves nothing.
            let is_to_move = count == 1 && saved.is_returning && self.links[index].folder.is_some();
            if saved.is_repeat || (count > 0 && !is_to_move) {
                continue;
            }
            let folder =
                destination(&draft, link, catalog).map_err(|it| (index, it))?.make(&mut draft);
            match returning {
                Some(entry) if draft.parent(entry) == folder => continue,
                Some(entry) => draft.move_to(entry, folder),
                None => {
                    let url = state.item(saved.item).url.clone();
                    let known_title = catalog.title_and_folder(state, saved.item).0;
                    let title = link.title.as_ref().unwrap_or(known_title).clone();
                    let added_at = Some(self.call.at);
                    draft.add_saved_link(folder, Link { url, title, added_at, ..Link::default() });
                }
            }
            saved.is_folder_new = draft.is_made(folder);
            (saved.added_to, saved.is_changed) = (Some(draft.path(folder)), true);
        }
        if let Some(ledger) = draft.into_ledger(&self.call.stamp(state), state) {
            state.set_ledger(&tree.source, ledger);
        }
        Ok(())
    }
}

/// Saving a dropped link again ends the drop, so its old bookmarks come back. This gives the first of them.
fn returning_copy(catalog: &Catalog, tree: &SourceTree, saved: &Saved) -> Option<EntryId> {
    if saved.was_to_stay {
        return None;
    }
    let copies = staying(catalog, saved.item).filter(|copy| copy.source == tree.source);
    let mut entries = copies.filter_map(|copy| Some(copy.entry_ref?.entry));
    entries.find(|id| !tree.wanted.entries[*id].is_protected)
}

/// A link without a folder goes to Other bookmarks.
fn destination(draft: &Draft, link: &NewLink, catalog: &Catalog) -> Result<Destination, Mistake> {
    let names: Vec<_> = link.folder.iter().flat_map(FolderPath::names).map(String::from).collect();
    let destination = if names.is_empty() {
        Destination::under(draft, Role::Other, &[], draft.adds_to_account())
    } else {
        Destination::for_filing(draft, &names, draft.adds_to_account(), catalog)?
    };
    if draft.is_protected(destination.found) {
        Err(Mistake::ProtectedFolder)
    } else {
        destination.checked(draft)
    }
}
