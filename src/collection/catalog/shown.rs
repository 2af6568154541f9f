//! One source's links as the library's exports show them.

use foldhash::HashMap;

use super::{Catalog, LinkCopy};
use crate::collection::lifecycle::State;
use crate::collection::tree::{EntryId, SourceTree};
use crate::model::outline::Outline;
use crate::model::tree::Filed;
use crate::model::{Bookmark, Node};

#[derive(Default)]
pub struct Shown {
    pub roots: Vec<Node>,
    pub bookmarks: Vec<Bookmark>,
    /// For each bookmark, how many come before it in the source as it is now.
    pub numbers: Vec<usize>,
}

impl Shown {
    /// The whole tree as it is to be.
    pub fn whole(state: &State, SourceTree { wanted, .. }: &SourceTree) -> Shown {
        let tree = wanted.tree(state);
        let links =
            wanted.order.iter().filter(|id| wanted.stays(**id) && wanted.bookmark(**id).is_some());
        let numbers = links.map(|id| wanted.number_of(*id)).collect();
        Shown { bookmarks: Outline::of(&tree).bookmarks, roots: tree.roots, numbers }
    }

    /// Only these copies, each given with its catalog entry. They are grouped by folder, and the
    /// folders come in the order of their first copies.
    pub fn of(
        state: &State,
        catalog: &Catalog,
        tree: &SourceTree,
        mut copies: Vec<(usize, &LinkCopy)>,
    ) -> Shown {
        copies.sort_by_key(|(_, copy)| copy.rank);
        let mut first_seen = HashMap::default();
        for (_, copy) in &copies {
            let next = first_seen.len();
            first_seen.entry(&copy.folder).or_insert(next);
        }
        copies.sort_by_key(|(_, copy)| first_seen[&copy.folder]);

        let (mut shown, mut filed) = (Shown::default(), Filed::default());
        for (entry, copy) in copies {
            let bookmark = catalog.as_bookmark(state, entry, copy);
            filed.push(bookmark.folder.iter().flat_map(|path| path.names()), bookmark.link.clone());
            shown.bookmarks.push(bookmark);
            shown.numbers.push(catalog.number_in_source(entry, copy));
        }
        shown.roots = filed.into_nodes();
        let roots =
            tree.wanted.children(EntryId::TOP).iter().filter_map(|id| tree.wanted.folder(*id));
        let roles: HashMap<_, _> =
            roots.filter_map(|root| Some((&root.title, root.role?))).collect();
        for root in &mut shown.roots {
            if let Node::Folder(folder) = root {
                folder.role = roles.get(&folder.title).copied();
            }
        }
        shown
    }
}
