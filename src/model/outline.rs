//! A tree laid out flat: its bookmarks, each with its place, and its folders.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt, HashSet};

use super::bookmark::{Bookmark, FolderEntry};
use super::{Folder, FolderPath, Link, Node, Role, Text, Tree, saved_tabs};

/// In `Outline::folders`, the place of whatever is in no folder.
const TOP: usize = 0;

#[derive(Debug)]
pub struct Outline {
    /// In tree order.
    pub bookmarks: Vec<Bookmark>,
    /// `TOP`, and then every folder, each before its subfolders.
    pub folders: Vec<FolderEntry>,
    /// Those that say when they were last used.
    pub used: Vec<Arc<Link>>,
    by_url: OnceLock<UrlIndex>,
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
            self.used.extend(link.last_used_at.map(|_| link.clone()));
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
