//! Hints for the daily queue: the folders in which the person keeps other links of a link's site.
//! Counting them takes a pass over all items, so the catalog caches the counts.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Catalog, CopyStatus, EntryRef, Filing};
use crate::collection::lifecycle::{Item, ItemIndex, State};
use crate::collection::tree::HoldingStatus;
use crate::model::FolderPath;
use crate::model::address::site;
use crate::model::link_kinds::is_search_results;

/// For each site, the folders that hold its links, and how many each holds.
pub type FoldersBySite = HashMap<Box<str>, HashMap<FolderPath, usize>>;

impl Catalog {
    /// The two folders that hold the most other links of the item's site, with their counts. Empty
    /// until `index_folders_by_site` has run for that site.
    pub fn filed_with(&self, state: &State, position: ItemIndex) -> Vec<(FolderPath, usize)> {
        let folders_by_site = self.folders_by_site.borrow();
        let folders_by_site =
            own_site(&state.item(position).url).and_then(|site| folders_by_site.get(&*site));
        let its_folders = self.chosen_folders(position);
        let others = |(folder, links): (_, &usize)| {
            (folder, links - usize::from(its_folders.contains(&folder)))
        };
        let mut ranked: Vec<_> = folders_by_site
            .into_iter()
            .flatten()
            .map(others)
            .filter(|(_, links)| *links > 0)
            .collect();
        ranked.sort_unstable_by_key(|(folder, links)| (Reverse(*links), *folder));
        ranked.into_iter().take(2).map(|(folder, links)| (folder.clone(), links)).collect()
    }

    /// Counts the folders for the sites of all these items, in one pass.
    pub fn index_folders_by_site(&self, state: &State, items: &[ItemIndex]) {
        let mut known = self.folders_by_site.borrow_mut();
        let sites = items.iter().filter_map(|at| own_site(&state.item(*at).url));
        let mut new: FoldersBySite = sites
            .filter(|it| !known.contains_key(&**it))
            .map(|it| (it.into(), HashMap::default()))
            .collect();
        if new.is_empty() {
            return;
        }
        for (position, Item { url, .. }) in state.items().iter().enumerate() {
            let folders_by_site = site(url).and_then(|site| new.get_mut(&*site));
            if let Some(folders_by_site) = folders_by_site
                && !is_search_results(url)
            {
                self.chosen_folders(position)
                    .into_iter()
                    .for_each(|it| *folders_by_site.entry(it.clone()).or_default() += 1);
            }
        }
        known.extend(new);
    }

    /// The folders in which the person has filed the link, each once.
    fn chosen_folders(&self, position: ItemIndex) -> Vec<&FolderPath> {
        let is_in_holding = |entry_ref: EntryRef| {
            let wanted = &self.tree_at(entry_ref).wanted;
            wanted
                .holding_status(wanted.entries[entry_ref.entry].parent)
                .is_some_and(|it| it != HoldingStatus::Open)
        };
        let filed = (self.known_copies(position)).filter(|copy| {
            copy.presence == CopyStatus::Stays
                && matches!(self.filing(copy), Filing::Unsorted | Filing::Filed)
                && !copy.entry_ref.is_some_and(is_in_holding)
        });
        let mut folders: Vec<_> = filed
            .filter_map(|copy| copy.folder.as_ref())
            .filter(|it| it.names().all(|name| !name.trim().is_empty()))
            .collect();
        folders.sort_unstable();
        folders.dedup();
        folders
    }
}

/// The URL's site, unless it is a page of search results: a search engine's host says nothing of
/// what was searched for.
fn own_site(url: &str) -> Option<Cow<'_, str>> {
    if is_search_results(url) { None } else { site(url) }
}
