//! A tree laid out as two flat lists: its bookmarks and its folders.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt, HashSet};

use super::bookmark::{Bookmark, FolderEntry};
use super::{Folder, FolderPath, Link, Node, Role, Text, Tree, saved_tabs};

/// The index in `Outline::folders` that stands for the top level, outside any folder.
const TOP: usize = 0;

#[derive(Debug)]
pub struct Outline {
    /// In tree order.
    pub bookmarks: Vec<Bookmark>,
    /// `TOP`, and then every folder, each before its subfolders.
    pub folders: Vec<FolderEntry>,
    /// The links for which the source recorded when they were last opened.
    pub used: Vec<Arc<Link>>,
    /// Built by the first call of `copies_of`.
    by_url: OnceLock<UrlIndex>,
}

/// The copies of each URL as a linked list, which saves a `Vec` for every URL.
#[derive(Debug)]
struct UrlIndex {
    first: HashMap<Text, usize>,
    /// For each bookmark, the next one with its URL.
    next: Vec<Option<usize>>,
}

impl Outline {
    pub fn of(tree: &Tree) -> Outline {
        let mut outline = Outline {
            bookmarks: Vec::new(),
            folders: vec![FolderEntry::default()],
            used: Vec::new(),
            by_url: OnceLock::new(),
        };
        outline.add_children(&tree.roots, TOP);
        saved_tabs::mark(&outline.bookmarks, &mut outline.folders);
        outline
    }

    fn add_children(&mut self, nodes: &[Node], parent: usize) {
        let mut names = HashSet::default();
        for node in nodes {
            match node {
                Node::Link(link) => self.add_link(link, parent),
                Node::Folder(folder) => {
                    let is_later_twin = !names.insert((&folder.title, folder.in_account));
                    let number = self.folders.len();
                    self.folders.push(self.folders[parent].child(folder, is_later_twin));
                    self.add_children(&folder.children, number);
                    self.folders[parent].has_links |= self.folders[number].has_links;
                }
                Node::Separator(_) => {}
            }
        }
    }

    fn add_link(&mut self, link: &Arc<Link>, parent: usize) {
        let entry = &mut self.folders[parent];
        entry.has_links = true;
        if link.is_bookmark() {
            let on_toolbar = entry.is_root && entry.root == Some(Role::Toolbar);
            let folder = entry.path.clone();
            self.bookmarks.push(Bookmark { link: link.clone(), folder, on_toolbar, parent });
            if link.last_used_at.is_some() {
                self.used.push(link.clone());
            }
        }
    }

    /// The index in `bookmarks` of every copy of `url`, in tree order.
    pub fn copies_of(&self, url: &str) -> impl Iterator<Item = usize> + use<'_> {
        let index = self.by_url.get_or_init(|| {
            let mut first = HashMap::with_capacity(self.bookmarks.len());
            let mut next = vec![None; self.bookmarks.len()];
            for (at, bookmark) in self.bookmarks.iter().enumerate().rev() {
                next[at] = first.insert(bookmark.link.url.clone(), at);
            }
            UrlIndex { first, next }
        });
        let first = index.first.get(url).copied();
        std::iter::successors(first, |at| index.next[*at])
    }
}

impl FolderEntry {
    fn child(&self, folder: &Folder, is_later_twin: bool) -> FolderEntry {
        FolderEntry {
            path: Some(FolderPath::child(self.path.as_ref(), &folder.title)),
            is_later_twin,
            root: folder.role.or(self.root),
            is_root: folder.role.is_some(),
            in_account: self.in_account || folder.in_account,
            has_links: false,
            is_saved_tabs: false,
        }
    }
}
