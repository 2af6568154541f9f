//! What the daily queue says beside its links: where their sites' other links are kept, and how many
//! changes wait. Both take a pass over everything, so a catalog keeps what it has worked out.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use super::{Catalog, CopyStatus, EntryRef, Filing};
use crate::collection::lifecycle::{Item, ItemIndex, State};
use crate::collection::tree::HoldingStatus;
use crate::collection::tree::plan::plan;
use crate::model::address::site;
use crate::model::link_kinds::is_search_results;
use crate::model::{FolderPath, SourceId};

/// By site, the folders with its links, and how many each has.
pub type FoldersBySite = HashMap<Box<str>, HashMap<FolderPath, usize>>;

#[derive(Serialize)]
pub struct Waiting {
    source: SourceId,
    changes: usize,
}

impl Catalog {
    /// The two folders that have most of the other links of the item's site, once `index_folders_by_site` has run.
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

    /// One pass for the sites of all these items.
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
            if let Some(folders_by_site) = folders_by_site.filter(|_| !is_search_results(url)) {
                self.chosen_folders(position)
                    .into_iter()
                    .for_each(|it| *folders_by_site.entry(it.clone()).or_default() += 1);
            }
        }
        known.extend(new);
    }

    /// Where someone has filed the link, each folder once.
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

    /// The browsers that lack some change.
    pub fn waiting(&self) -> &[Waiting] {
        self.waiting.get_or_init(|| {
            let browsers =
                self.trees.iter().filter(|tree| tree.source.is_profile() && tree.is_reliable);
            let all = browsers.map(|tree| {
                let is_listed = |entry| {
                    tree.wanted.bookmark(entry).is_some() || tree.wanted.folder(entry).is_some()
                };
                let changes = plan(&tree.wanted).iter().filter(|it| is_listed(it.entry)).count();
                Waiting { source: tree.source.clone(), changes }
            });
            all.filter(|waiting| waiting.changes > 0).collect()
        })
    }
}

/// A search engine's host says nothing of what was searched for.
fn own_site(url: &str) -> Option<Cow<'_, str>> {
    site(url).filter(|_| !is_search_results(url))
}
