//! The wanted trees, joined to the items, so that every link is listed with its copies. Selections,
//! sweeps, listings and search all read this.
//!
//! A catalog is derived from one version of the state and one set of scans. It is never stored, and
//! nothing here touches a file.

mod build;
mod documents;
pub mod folder_hints;
mod protection;
pub mod shown;
mod waiting;

use std::cell::OnceCell;
use std::sync::{Arc, OnceLock};

pub use waiting::Waiting;

use super::lifecycle::url_change::revive;
use super::lifecycle::{ItemIndex, State};
use super::search::Index;
use super::tree::{EntryId, SourceTree};
use crate::model::saved_tabs::names_no_subject;
use crate::model::{FolderPath, Link, Scan, SourceId, Text};

/// Each link is an *entry* of the catalog, with a number. The state's items come first, each under
/// its `ItemIndex`. After them come the links that a source has but that have not been taken in.
/// (An `EntryRef` is something else: it names one bookmark in one tree.)
pub struct Catalog {
    scans: Vec<Scan>,
    /// The version of the state that the catalog was built from.
    version: u64,
    trees: Vec<SourceTree>,
    /// For each tree, whether the person has had the chance to see its links.
    are_known: Vec<bool>,
    /// The copies of all entries, entry by entry.
    copies: Vec<LinkCopy>,
    /// The copies of entry `n` are `copies[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    index: OnceLock<Index>,
    homes: OnceCell<folder_hints::Homes>,
    waiting: OnceLock<Vec<Waiting>>,
    purposes: OnceCell<Vec<Purposes>>,
}

/// One bookmark of a link, with the folder and title that it has once the waiting changes are
/// applied.
#[derive(Clone, Debug)]
pub struct LinkCopy {
    pub source: SourceId,
    pub folder: Option<FolderPath>,
    pub title: Text,
    pub presence: CopyStatus,
    pub on_toolbar: bool,
    pub in_saved_tabs: bool,
    /// The link is lapsed, but the person kept this copy: they unticked its drop, dragged it back
    /// or changed it.
    pub is_left_by_you: bool,
    /// False in a profile that was never taken in. Such a copy is shown by search and protects
    /// its link from a sweep, but nothing is done to it.
    pub is_known: bool,
    /// Orders all copies by source, and within one as its tree does.
    pub rank: u32,
    /// `None` for a copy that only its item's record lists.
    pub entry_ref: Option<EntryRef>,
}

/// What kind of page a link is. Each answer is cached, since every suggestion asks it of every old
/// link.
#[derive(Clone, Default)]
pub struct Purposes {
    pub is_entry_point: OnceCell<bool>,
    pub is_own_document: OnceCell<bool>,
    pub is_reference: OnceCell<bool>,
}

/// An entry of one of the catalog's trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryRef {
    pub tree: u32,
    pub entry: EntryId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyStatus {
    /// In the source, or on its way there.
    Stays,
    /// Dropped, or to go for having timed out, and still in the source.
    Leaving,
    /// No longer in the source. Listed only for a link that has no other copy.
    Gone,
}

/// How deliberately a copy was placed. Of several, the highest survives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filing {
    SavedTab,
    Loose,
    /// In a folder that a browser named: a new one, or that of an import.
    Unsorted,
    Filed,
    Toolbar,
}

/// The folders that read-later services file links under. The person did not choose them.
pub const SHELVES: [&str; 3] = ["Unread", "Archive", "Read Archive"];

/// Whether a browser named the folder and not the person, as with `Imported from Firefox/News`,
/// `Imported (2)` or `New folder`.
fn is_unsorted(folder: &FolderPath) -> bool {
    folder.names().any(is_name_of_an_import) || folder.names().last().is_some_and(names_no_subject)
}

pub fn is_name_of_an_import(name: &str) -> bool {
    const IMPORTED: &str =
        "Imported Importés Importé Importados Importado Importiert Импортировано";
    const FROM: &str = "from From depuis de desde aus из";
    let is_among = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let mut words = name.split(' ');
    let says_imported = words.next().is_some_and(|word| is_among(IMPORTED, word));
    let rest_fits = words.next().is_none_or(|it| is_among(FROM, it) || it.starts_with('('));
    (says_imported && rest_fits) || name.ends_with("导入")
}

impl Catalog {
    pub fn purposes(&self, entry: usize) -> &Purposes {
        &self.purposes.get_or_init(|| vec![Purposes::default(); self.entry_count()])[entry]
    }

    /// Whether the catalog is still valid for this state and these scans.
    pub fn is_of(&self, state: &State, scans: &[Scan]) -> bool {
        self.version == state.version()
            && self.scans.len() == scans.len()
            && self.scans.iter().zip(scans).all(|(old, new)| old.is_same_as(new))
    }

    /// Stores what was seen of every source, before a change adds to it.
    pub fn record(&self, state: &mut State) {
        self.trees.iter().for_each(|tree| tree.record(state));
    }

    /// Like `record`, and also revives each retired item whose URL is in a source again. Call this
    /// before a change by `where`, which may select such a link.
    pub fn record_and_revive(&self, state: &mut State) {
        self.record(state);
        let is_saved_again = |at: &ItemIndex| {
            state.status(*at).is_retired
                && self.known_copies(*at).any(|copy| copy.presence == CopyStatus::Stays)
        };
        let items = 0..state.items().len().min(self.entry_count());
        for position in items.filter(is_saved_again).collect::<Vec<_>>() {
            revive(state, position);
        }
    }

    pub fn scans(&self) -> &[Scan] {
        &self.scans
    }

    pub fn trees(&self) -> &[SourceTree] {
        &self.trees
    }

    /// The trees of the sources that have been taken in, each with its number.
    pub fn known_trees(&self) -> impl Iterator<Item = (u32, &SourceTree)> {
        (0..).zip(&self.trees).filter(|(number, _)| self.are_known[*number as usize])
    }

    pub fn tree_at(&self, entry_ref: EntryRef) -> &SourceTree {
        &self.trees[entry_ref.tree as usize]
    }

    pub fn link(&self, copy: &LinkCopy) -> Option<&Arc<Link>> {
        let entry_ref = copy.entry_ref?;
        self.tree_at(entry_ref).wanted.bookmark(entry_ref.entry)
    }

    /// How many bookmarks come before the copy in its source as it is now. A copy that is in no
    /// tree gets a number that sorts it after those.
    pub fn number_in_source(&self, entry: usize, copy: &LinkCopy) -> usize {
        match copy.entry_ref {
            Some(entry_ref) => self.tree_at(entry_ref).wanted.number_of(entry_ref.entry),
            None => self.copies.len() + entry,
        }
    }

    pub fn entry_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn copies(&self, entry: usize) -> &[LinkCopy] {
        &self.copies[self.starts[entry] as usize..self.starts[entry + 1] as usize]
    }

    pub fn known_copies(&self, position: ItemIndex) -> impl Iterator<Item = &LinkCopy> {
        self.copies(position).iter().filter(|copy| copy.is_known)
    }

    /// Whether no source holds the link any more.
    pub fn is_gone(&self, entry: usize) -> bool {
        self.copies(entry).iter().all(|copy| copy.presence == CopyStatus::Gone)
    }

    /// All items, except the retired ones whose URL no source has.
    pub fn items<'a>(&'a self, state: &'a State) -> impl Iterator<Item = ItemIndex> {
        (0..state.items().len()).filter(|at| !state.status(*at).is_retired || !self.is_gone(*at))
    }

    /// False if the person has deleted the source's folder of that path, or it never had one.
    pub fn has_folder(&self, source: &SourceId, path: &FolderPath) -> bool {
        let has_it = |SourceTree { wanted, .. }: &SourceTree| {
            let mut folders = wanted.folders.iter().filter(|id| wanted.path(**id) == Some(path));
            folders.any(|id| wanted.stays(*id) || wanted.is_in_reading(*id))
        };
        self.trees.iter().filter(|tree| tree.source == *source).any(has_it)
    }

    pub fn filing(&self, copy: &LinkCopy) -> Filing {
        let is_in_root = copy.entry_ref.is_some_and(|entry_ref| {
            let wanted = &self.tree_at(entry_ref).wanted;
            wanted.is_root(wanted.entries[entry_ref.entry].parent)
        });
        if copy.on_toolbar {
            Filing::Toolbar
        } else if copy.in_saved_tabs {
            Filing::SavedTab
        } else if is_in_root || copy.folder.as_deref().is_none_or(|it| SHELVES.contains(&it)) {
            Filing::Loose
        } else if copy.folder.as_ref().is_some_and(is_unsorted) {
            Filing::Unsorted
        } else {
            Filing::Filed
        }
    }

    pub fn is_left_by_you(&self, entry: usize) -> bool {
        self.copies(entry).iter().any(|copy| copy.is_left_by_you)
    }

    pub fn is_on_toolbar(&self, position: ItemIndex) -> bool {
        self.copies(position).iter().any(|copy| copy.on_toolbar)
    }

    /// The title and folder that an item is listed with. They come from its first browser, and from
    /// another source only where that browser has none.
    pub fn title_and_folder<'a>(
        &'a self,
        state: &'a State,
        position: ItemIndex,
    ) -> (&'a Text, Option<&'a FolderPath>) {
        let item = state.item(position);
        let sources = item.sources.iter().map(|listing| &listing.source);
        let leader = sources.min_by_key(|source| !source.is_profile());
        let mut copies: Vec<_> = self.known_copies(position).collect();
        copies.sort_by_key(|copy| Some(&copy.source) != leader);
        let mut titles = copies.iter().map(|copy| &copy.title);
        let title = titles.find(|title| !title.trim().is_empty()).unwrap_or(&item.url);
        (title, copies.iter().find_map(|copy| copy.folder.as_ref()))
    }
}
