//! Links by folder, and folders with their counts.

use chrono::NaiveDate;
use foldhash::HashMap;
use serde::Serialize;

use super::selection::Selection;
use super::view::View;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::model::random::Random;
use crate::model::text::lasting_hash;
use crate::model::{FolderPath, named_enum};

named_enum! {
    ListOrder { Folder = "folder", Newest = "newest", Oldest = "oldest", Random = "random" }
}

#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub position: ItemIndex,
    pub copy: &'a LinkCopy,
}

#[derive(Default, Serialize)]
pub struct FolderCount {
    /// `None` for the links that are in no folder.
    pub path: Option<String>,
    pub links: usize,
    pub undecided: usize,
}

/// Each selected link once for each folder that it is in. One that has left every source shows
/// only if the selection asks after such links.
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
    let shows_gone =
        selection.is_some_and(|selection| selection.conditions.asks_after_gone_links());
    let mut listed: Vec<Listed> = Vec::with_capacity(items.len());
    let mut folders = foldhash::HashSet::default();
    for position in items {
        let copies = view.catalog.copies(position);
        folders.clear();
        for copy in copies
            .iter()
            .filter(|copy| selection.map_or(copy.is_known, |selection| selection.selects(copy)))
        {
            if (shows_gone || copy.presence != CopyStatus::Gone)
                && (copies.len() == 1 || folders.insert(&copy.folder))
            {
                listed.push(Listed { position, copy });
            }
        }
    }
    if order == ListOrder::Folder { in_tree_order(view.catalog, listed) } else { listed }
}

/// In an order that depends on the day and on each link alone, so that paging holds all day.
pub fn shuffle(listed: &mut [Listed], state: &State, day: NaiveDate) {
    let day = lasting_hash(day.to_string());
    listed.sort_by_cached_key(|link| {
        let seed = lasting_hash(&*state.item(link.position).id.0) ^ day;
        Random(seed).below(usize::MAX)
    });
}

fn in_tree_order<'a>(catalog: &Catalog, listed: Vec<Listed<'a>>) -> Vec<Listed<'a>> {
    let mut groups: HashMap<_, Vec<Listed>> = HashMap::default();
    for run in listed.chunk_by(|a, b| a.copy.folder == b.copy.folder) {
        groups.entry(&run[0].copy.folder).or_default().extend(run);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    let ranks = FolderRanks::of(catalog);
    groups.sort_by_cached_key(|(folder, _)| ranks.key(folder));
    groups.iter_mut().for_each(|(_, links)| links.sort_by_key(|link| link.copy.rank));
    groups.into_iter().flat_map(|(_, links)| links).collect()
}

/// Folders of one path are listed as one, where the first source that has it does.
struct FolderRanks<'a>(HashMap<&'a FolderPath, usize>);

impl FolderRanks<'_> {
    fn of(catalog: &Catalog) -> FolderRanks<'_> {
        let mut ranks = HashMap::default();
        for wanted in catalog.trees().iter().map(|tree| &tree.wanted) {
            for path in wanted.folders.iter().filter_map(|id| wanted.path(*id)) {
                let next = ranks.len();
                ranks.entry(path).or_insert(next);
            }
        }
        FolderRanks(ranks)
    }

    /// Each folder comes before its subfolders. One that only a record names comes last.
    fn key(&self, folder: &Option<FolderPath>) -> Vec<(usize, FolderPath)> {
        let ranked = |path: FolderPath| (self.0.get(&path).copied().unwrap_or(usize::MAX), path);
        folder.iter().flat_map(FolderPath::lineage).map(ranked).collect()
    }
}

/// A link counts once in each folder that it is in or below. With no selection, empty folders show too.
pub fn folders(view: &View, selection: Option<&Selection>) -> Vec<FolderCount> {
    let mut numbers: HashMap<Option<FolderPath>, usize> = HashMap::default();
    let mut lineages: HashMap<&Option<FolderPath>, Vec<usize>> = HashMap::default();
    // For each folder its count, and the link that it counted last.
    let mut counts: Vec<(FolderCount, Option<ItemIndex>)> = Vec::new();
    let mut number_of = |folder: Option<FolderPath>, counts: &mut Vec<_>| {
        *numbers.entry(folder).or_insert_with_key(|folder| {
            counts.push((
                FolderCount {
                    path: folder.as_ref().map(FolderPath::typed),
                    ..FolderCount::default()
                },
                None,
            ));
            counts.len() - 1
        })
    };
    for Listed { position, copy } in links(view, selection, ListOrder::Oldest) {
        let lineage = lineages.entry(&copy.folder).or_insert_with(|| match &copy.folder {
            Some(folder) => {
                folder.lineage().map(|path| number_of(Some(path), &mut counts)).collect()
            }
            None => vec![number_of(None, &mut counts)],
        });
        for number in lineage {
            let (count, last) = &mut counts[*number];
            if last.replace(position) != Some(position) {
                count.links += 1;
                if view.state.status(position).is_undecided() {
                    count.undecided += 1;
                }
            }
        }
    }
    for (_, tree) in view.catalog.known_trees().filter(|_| selection.is_none()) {
        let wanted = &tree.wanted;
        for &folder in
            wanted.folders.iter().filter(|id| wanted.stays(**id) && !wanted.is_root(**id))
        {
            for path in wanted.path(folder).into_iter().flat_map(FolderPath::lineage) {
                number_of(Some(path), &mut counts);
            }
        }
    }
    let ranks = FolderRanks::of(view.catalog);
    let mut order: Vec<_> = numbers.into_iter().collect();
    order.sort_by_cached_key(|(folder, _)| ranks.key(folder));
    order.into_iter().map(|(_, number)| std::mem::take(&mut counts[number].0)).collect()
}

/// Up to `count` of `all`, evenly spread, so that a sample shows more than the first folder.
pub fn spread<T: Clone>(all: &[T], count: usize) -> Vec<T> {
    let count = count.min(all.len());
    (0..count).map(|index| all[index * all.len() / count].clone()).collect()
}
