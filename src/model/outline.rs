//! A tree laid out flat: its bookmarks, each with its place, and its folders.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use serde::{Deserialize, Serialize};

use super::{Folder, FolderPath, Link, Node, Role, Text, Timestamp, Tree};

/// Where the apply page puts what was dropped. To us its links are no bookmarks.
pub const HOLDING_FOLDER: &str = "Dropped (bookmarks-lifecycle)";
/// In `Outline::folders`, the place of whatever is in no folder.
pub const TOP: usize = 0;
const MIN_TABS: usize = 5;
const MINUTE_MS: i64 = 60_000;

#[derive(Debug)]
pub struct Outline {
    /// In tree order.
    pub bookmarks: Vec<Bookmark>,
    /// The links in the holding folder.
    pub held: Vec<Bookmark>,
    /// `TOP`, and then every folder, each before its subfolders.
    pub folders: Vec<FolderEntry>,
    by_url: OnceLock<UrlIndex>,
}

/// One copy of a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub link: Arc<Link>,
    pub folder: Option<FolderPath>,
    /// Directly on it, not in a folder there.
    pub on_toolbar: bool,
    /// Its folder, in `Outline::folders`.
    pub parent: usize,
    /// Its place among that folder's children.
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub struct FolderEntry {
    pub path: Option<FolderPath>,
    /// Tells it from other folders of the same path, for as long as the source allows.
    pub key: Text,
    pub browser_id: Option<u64>,
    pub twin: Option<Twin>,
    /// The role of the root that it is, or lies in.
    pub root: Option<Role>,
    pub is_root: bool,
    pub in_account: bool,
    pub is_held: bool,
    /// Whether any link lies in it, or below it.
    pub has_links: bool,
    /// Its own links were all added within a minute, and not by an import.
    pub is_saved_tabs: bool,
}

/// Siblings of one name share a path, which leads to the first. This names a later one: the
/// outermost on the way to some folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Twin {
    /// Which name of the path it is, from 0.
    pub depth: usize,
    pub key: Text,
}

#[derive(Debug)]
struct UrlIndex {
    first: HashMap<Text, usize>,
    /// For each bookmark, the next one with its URL.
    next: Vec<Option<u32>>,
}

impl Outline {
    pub fn of(tree: &Tree) -> Outline {
        let mut outline = Outline {
            bookmarks: Vec::new(),
            held: Vec::new(),
            folders: vec![FolderEntry::default()],
            by_url: OnceLock::new(),
        };
        outline.add_children(&tree.roots, TOP);
        outline.mark_saved_tabs();
        outline
    }

    fn mark_saved_tabs(&mut self) {
        // For each folder: how many links, and the first and the last date. No date is the least.
        let mut spans = vec![(0, Some(Timestamp(i64::MAX)), None); self.folders.len()];
        for bookmark in &self.bookmarks {
            let (count, first, last) = &mut spans[bookmark.parent];
            *count += 1;
            *first = bookmark.link.added_at.min(*first);
            *last = bookmark.link.added_at.max(*last);
        }
        let dates = LazyCell::new(|| {
            let mut dates: Vec<_> =
                self.bookmarks.iter().filter_map(|own| own.link.added_at).collect();
            dates.sort_unstable();
            dates
        });
        for (entry, span) in self.folders.iter_mut().zip(spans).skip(1) {
            if let (MIN_TABS.., Some(first), Some(last)) = span
                && last <= first.plus(MINUTE_MS)
                && !entry.is_root
            {
                let before = dates.partition_point(|at| *at < last.plus(-MINUTE_MS));
                let at_that_time =
                    dates.partition_point(|at| *at <= first.plus(MINUTE_MS)) - before;
                entry.is_saved_tabs = at_that_time * 2 <= self.bookmarks.len();
            }
        }
    }

    fn add_children(&mut self, nodes: &[Node], parent: usize) {
        let mut names = HashSet::new();
        for (index, node) in nodes.iter().enumerate() {
            match node {
                Node::Link(link) => self.add_link(link, parent, index),
                Node::Folder(folder) => {
                    let is_later_twin = !names.insert((&folder.title, folder.in_account));
                    let own = self.folders.len();
                    self.folders.push(self.folders[parent].child(folder, index, is_later_twin));
                    self.add_children(&folder.children, own);
                    self.folders[parent].has_links |= self.folders[own].has_links;
                }
                Node::Separator(_) => {}
            }
        }
    }

    fn add_link(&mut self, link: &Arc<Link>, parent: usize, index: usize) {
        let entry = &mut self.folders[parent];
        entry.has_links = true;
        if link.is_bookmark() {
            let on_toolbar = entry.is_root && entry.root == Some(Role::Toolbar);
            let list = if entry.is_held { &mut self.held } else { &mut self.bookmarks };
            list.push(Bookmark {
                link: link.clone(),
                folder: entry.path.clone(),
                on_toolbar,
                parent,
                index,
            });
        }
    }

    /// The places in `bookmarks` of every copy of `url`.
    pub fn copies_of(&self, url: &str) -> impl Iterator<Item = usize> + use<'_> {
        let index = self.by_url.get_or_init(|| {
            let mut first = HashMap::with_capacity(self.bookmarks.len());
            let mut next = vec![None; self.bookmarks.len()];
            for (at, bookmark) in self.bookmarks.iter().enumerate().rev() {
                next[at] = first.insert(bookmark.link.url.clone(), at).map(|later| later as u32);
            }
            UrlIndex { first, next }
        });
        let first = index.first.get(url).copied();
        std::iter::successors(first, |at| index.next[*at].map(|later| later as usize))
    }
}

impl FolderEntry {
    fn child(&self, folder: &Folder, index: usize, is_later_twin: bool) -> FolderEntry {
        let path = FolderPath::child(self.path.as_ref(), &folder.title);
        let key = folder.guid.clone().unwrap_or_else(|| index.to_string().into());
        let own_twin = is_later_twin.then(|| Twin { depth: path.depth() - 1, key: key.clone() });
        FolderEntry {
            path: Some(path),
            key,
            browser_id: folder.browser_id,
            twin: self.twin.clone().or(own_twin),
            root: folder.role.or(self.root),
            is_root: folder.role.is_some(),
            in_account: self.in_account || folder.in_account,
            is_held: self.is_held || &*folder.title == HOLDING_FOLDER,
            has_links: false,
            is_saved_tabs: false,
        }
    }
}
