//! Lists the selected links, or their folders with counts, for `browse`.

use std::cmp::Reverse;

use chrono::NaiveDate;
use foldhash::HashMap;
use serde::Serialize;

use super::selection::Selection;
use super::view::View;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::tree::SourceTree;
use crate::model::random::Random;
use crate::model::text::lasting_hash;
use crate::model::{FolderPath, named_enum};

named_enum! {
    ListOrder { Folder = "folder", Newest = "newest", Oldest = "oldest", Random = "random", Visits = "visits" }
}

#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub position: ItemIndex,
    pub copy: &'a LinkCopy,
}

#[derive(Serialize)]
pub struct FolderCount {
    /// `None` for the links that are in no folder.
    pub path: Option<String>,
    pub links: usize,
    pub undecided: usize,
}

/// Lists each selected link once for each folder that it is in. A link that has left every source is
/// listed only if the selection asks for such links.
pub fn links<'a>(
    view: &View<'a>,
    selection: Option<&Selection>,
    order: ListOrder,
) -> Vec<Listed<'a>> {
    let mut items = view.select(selection);
    if order != ListOrder::Folder {
        let mut is_selected = vec![false; view.state.items().len()];
        items.iter().for_each(|position| is_selected[*position] = true);
        items = view.state.oldest_first().iter().copied().filter(|at| is_selected[*at]).collect();
    }
    if order == ListOrder::Newest {
        items.reverse();
    }
    if order == ListOrder::Visits {
        items.sort_by_cached_key(|position| {
            let used = view.evidence.use_of(&view.state.item(*position).url);
            Reverse((used.visits, used.last))
        });
    }
    let shows_gone =
        selection.is_some_and(|selection| selection.conditions.asks_after_gone_links());
    let mut listed: Vec<Listed> = Vec::with_capacity(items.len());
    let mut folders = foldhash::HashSet::default();
    for position in items {
        let copies = view.catalog.copies(position);
        folders.clear();
        for copy in copies {
            let is_selected = selection.map_or(copy.is_known, |selection| selection.selects(copy));
            let is_shown = is_selected && (shows_gone || copy.presence != CopyStatus::Gone);
            if is_shown && (copies.len() == 1 || folders.insert(&copy.folder)) {
                listed.push(Listed { position, copy });
            }
        }
    }
    if order != ListOrder::Folder {
        return listed;
    }
    let mut groups = in_tree_order(view.catalog, grouped_by_folder(&listed));
    groups.iter_mut().for_each(|(_, links)| links.sort_by_key(|link| link.copy.rank));
    groups.into_iter().flat_map(|(_, links)| links).collect()
}

/// Shuffles into an order that depends only on the day and on each link's id, so that the pages of a
/// listing fit together all day.
pub fn shuffle(listed: &mut [Listed], state: &State, day: NaiveDate) {
    let day = lasting_hash(day.to_string());
    listed.sort_by_cached_key(|link| {
        let seed = lasting_hash(&*state.item(link.position).id.0) ^ day;
        Random(seed).below(usize::MAX)
    });
}

/// Lists the folders of the selected links. A link counts once in each folder that it is in or below.
/// With no selection, empty folders are listed too.
pub fn folders(view: &View, selection: Option<&Selection>) -> Vec<FolderCount> {
    let mut below: ByFolder<ItemIndex> = HashMap::default();
    for (folder, links) in grouped_by_folder(&links(view, selection, ListOrder::Oldest)) {
        let lineage = folder.map_or(vec![None], |folder| folder.lineage().map(Some).collect());
        for path in lineage {
            below.entry(path).or_default().extend(links.iter().map(|link| link.position));
        }
    }
    if selection.is_none() {
        for (_, SourceTree { wanted, .. }) in view.catalog.known_trees() {
            let shown =
                wanted.folders.iter().filter(|id| wanted.stays(**id) && !wanted.is_root(**id));
            for path in shown.filter_map(|id| wanted.path(*id)).flat_map(FolderPath::lineage) {
                below.entry(Some(path)).or_default();
            }
        }
    }
    let count = |(folder, mut items): (Option<FolderPath>, Vec<ItemIndex>)| {
        items.sort_unstable();
        items.dedup();
        let undecided = items.iter().filter(|at| view.state.status(**at).is_undecided()).count();
        FolderCount { path: folder.as_ref().map(FolderPath::typed), links: items.len(), undecided }
    };
    in_tree_order(view.catalog, below).into_iter().map(count).collect()
}

/// The key `None` is for the links that are in no folder.
type ByFolder<T> = HashMap<Option<FolderPath>, Vec<T>>;

fn grouped_by_folder<'a>(listed: &[Listed<'a>]) -> ByFolder<Listed<'a>> {
    let mut groups: ByFolder<Listed> = HashMap::default();
    for run in listed.chunk_by(|a, b| a.copy.folder == b.copy.folder) {
        groups.entry(run[0].copy.folder.clone()).or_default().extend(run);
    }
    groups
}

/// Sorts folders as the browser shows them, each before its subfolders. If several sources have a
/// path, the first source decides. A folder that no tree has comes after its siblings.
fn in_tree_order<T>(catalog: &Catalog, groups: ByFolder<T>) -> Vec<(Option<FolderPath>, Vec<T>)> {
    let mut ranks = HashMap::default();
    for SourceTree { wanted, .. } in catalog.trees() {
        for path in wanted.folders.iter().filter_map(|id| wanted.path(*id)) {
            let next = ranks.len();
            ranks.entry(path).or_insert(next);
        }
    }
    let ranked = |path: FolderPath| (ranks.get(&path).copied().unwrap_or(usize::MAX), path);
    let mut groups = Vec::from_iter(groups);
    groups.sort_by_cached_key(|(folder, _)| {
        folder.iter().flat_map(FolderPath::lineage).map(ranked).collect::<Vec<_>>()
    });
    groups
}

/// Up to `count` of `all`, evenly spread, so that a sample shows more than the first folder.
pub fn spread<T: Clone>(all: &[T], count: usize) -> Vec<T> {
    let count = count.min(all.len());
    (0..count).map(|index| all[index * all.len() / count].clone()).collect()
}
