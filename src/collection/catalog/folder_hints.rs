//! Which of the person's own folders a link would fit in. `search/folder_model.rs` does the scoring.
//!
//! A hint never changes anything, and never names a folder that the person did not choose to have, or
//! that may not be changed.

use foldhash::HashMap;

use super::{Catalog, CopyStatus, LinkCopy, SHELVES, is_name_of_an_import};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::search::folder_model::{FolderModel, LinkText};
use crate::collection::tree::{EntryId, HoldingStatus, Wanted};
use crate::model::FolderPath;
use crate::model::saved_tabs::names_no_subject;

/// A folder with a lower score shares no more with the link than a word such as "the".
const LEAST_SCORE: f32 = 0.04;
/// A hint is confident if its folder is well ahead of the next best, and some term of the link points
/// clearly to it. This is the least that the lead times the strength of that clue must come to.
const ENOUGH_CONFIDENCE: f32 = 0.85;
/// This is added to the next best score, so that a poor score is no lead even if it is the only one.
const DOUBT: f32 = 0.2;

pub struct FolderHint<'a> {
    pub folder: &'a FolderPath,
    /// How many other links there share the site or the word that points most clearly to the folder.
    pub links_alike: u32,
    pub is_confident: bool,
}

/// A folder in which the person files links. Folders of one path in several sources are one home.
struct Home {
    path: FolderPath,
    trees: Vec<u32>,
}

pub struct Homes {
    all: Vec<Home>,
    /// For each tree's folder that is a home, its index in `all`.
    indexes: HashMap<(u32, EntryId), usize>,
    model: FolderModel,
}

fn is_home(wanted: &Wanted, folder: EntryId, path: &FolderPath) -> bool {
    let name = wanted.entries[folder].content.title();
    let is_named_by_a_program =
        SHELVES.contains(&&**path) || is_name_of_an_import(&name) || names_no_subject(&name);
    wanted.stays(folder)
        && !wanted.is_root(folder)
        && !wanted.entries[folder].is_protected
        && wanted.holding_status(folder).is_none_or(|status| status == HoldingStatus::Open)
        && !is_named_by_a_program
        && !name.trim().is_empty()
}

impl Catalog {
    fn homes(&self, state: &State) -> &Homes {
        self.homes.get_or_init(|| {
            let (mut all, mut indexes, mut by_path) =
                (Vec::new(), HashMap::default(), HashMap::default());
            for (tree, source_tree) in self.known_trees() {
                let wanted = &source_tree.wanted;
                for &folder in &wanted.folders {
                    let Some(path) = wanted.path(folder).filter(|it| is_home(wanted, folder, it))
                    else {
                        continue;
                    };
                    let index = *by_path.entry(path).or_insert(all.len());
                    if index == all.len() {
                        all.push(Home { path: path.clone(), trees: Vec::new() });
                    }
                    all[index].trees.push(tree);
                    indexes.insert((tree, folder), index);
                }
            }
            let mut homes = Homes { all, indexes, model: FolderModel::default() };
            let mut links = vec![Vec::new(); homes.all.len()];
            for position in self.items(state) {
                for home in self.homes_of(&homes, position) {
                    links[home].push(self.link_text(state, position));
                }
            }
            homes.model = FolderModel::new(homes.all.iter().map(|home| &home.path).zip(links));
            homes
        })
    }

    fn home_of(&self, homes: &Homes, copy: &LinkCopy) -> Option<usize> {
        let at = copy.entry_ref?;
        let folder = self.tree_at(at).wanted.entries[at.entry].parent;
        if copy.presence == CopyStatus::Stays {
            homes.indexes.get(&(at.tree, folder)).copied()
        } else {
            None
        }
    }

    /// The homes that hold the link, each once.
    fn homes_of(&self, homes: &Homes, position: ItemIndex) -> Vec<usize> {
        let mut own: Vec<_> =
            self.known_copies(position).filter_map(|copy| self.home_of(homes, copy)).collect();
        own.sort_unstable();
        own.dedup();
        own
    }

    fn link_text<'a>(&'a self, state: &'a State, position: ItemIndex) -> LinkText<'a> {
        let title = self.known_copies(position).map(|copy| &*copy.title).find(|it| !it.is_empty());
        (title.unwrap_or_default(), &state.item(position).url)
    }

    /// Whether the copy lies in a folder that the person has chosen, or below one, as in `Trip/New folder`.
    pub fn is_at_home(&self, state: &State, copy: &LinkCopy) -> bool {
        let Some(at) = copy.entry_ref else { return false };
        let (homes, entries) = (self.homes(state), &self.tree_at(at).wanted.entries);
        let mut above = std::iter::successors(Some(at.entry), |id| Some(entries[*id].parent))
            .take_while(|id| *id != EntryId::TOP);
        above.any(|folder| homes.indexes.contains_key(&(at.tree, folder)))
    }

    /// Up to two folders that the link fits, the best first. They are folders of the link's own sources.
    /// If those have none, as with a list from a read-later service, they are folders of any source.
    pub fn folder_hints(
        &self,
        state: &State,
        position: ItemIndex,
        is_allowed: impl Fn(&FolderPath) -> bool,
    ) -> Vec<FolderHint<'_>> {
        let homes = self.homes(state);
        let trees: Vec<_> =
            self.known_copies(position).filter_map(|copy| Some(copy.entry_ref?.tree)).collect();
        let is_in_its_source = |home: &Home| home.trees.iter().any(|tree| trees.contains(tree));
        let has_own_homes = homes.all.iter().any(is_in_its_source);
        let (link, own) = (self.link_text(state, position), self.homes_of(homes, position));
        let scores = homes.model.scores(link, &own);

        let mut best: Vec<(usize, f32)> = Vec::new();
        for (index, (home, score)) in homes.all.iter().zip(scores).enumerate() {
            let to_beat = best.get(1).map_or(LEAST_SCORE, |(_, second)| *second);
            if score > to_beat
                && (!has_own_homes || is_in_its_source(home))
                && is_allowed(&home.path)
            {
                best.insert(best.partition_point(|(_, other)| *other >= score), (index, score));
                best.truncate(2);
            }
        }
        let second = best.get(1).map_or(0.0, |(_, score)| *score);
        let hint = |(rank, (home, score)): (usize, (usize, f32))| {
            let clue = homes.model.best_clue(link, home, &own);
            let is_confident =
                rank == 0 && score / (second + DOUBT) * clue.strength >= ENOUGH_CONFIDENCE;
            FolderHint { folder: &homes.all[home].path, links_alike: clue.links, is_confident }
        };
        best.into_iter().enumerate().map(hint).collect()
    }
}
