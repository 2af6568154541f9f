//! Building a catalog: going through every wanted tree, and grouping the bookmarks by link.
//!
//! Say the state has the items `a`, `b` and `c`. Chrome has `Work[a n] News[a]`, Firefox has
//! `Old[b]`, and `b` has been dropped:
//!
//! ```text
//! entry  link  copies
//! 0      a     Work in Chrome (stays), News in Chrome (stays)
//! 1      b     Old in Firefox (leaving)
//! 2      c     where its record last saw it (gone)
//! 3      n     Work in Chrome (stays; not taken in, so it is numbered after the items)
//! ```

use foldhash::HashMap;

use super::{Catalog, CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::ledger::Presence::ToBeCreated;
use crate::collection::lifecycle::{Item, ItemIndex, Layer, State};
use crate::collection::tree::{Fate, SourceTree};
use crate::model::{Role, Scan};

impl Catalog {
    pub fn new(state: &State, scans: &[Scan]) -> Catalog {
        let trees = SourceTree::all(state, scans);
        let mut catalog = Catalog {
            scans: scans.to_vec(),
            version: state.version(),
            are_known: trees.iter().map(|tree| state.has_taken_in(&tree.source)).collect(),
            trees,
            copies: Vec::new(),
            starts: vec![0],
            index: Default::default(),
            homes: Default::default(),
            waiting: Default::default(),
            purposes: Default::default(),
        };
        let (found, entry_count) = catalog.find_copies(state);
        catalog.copies.reserve(found.len());
        let mut found = found.into_iter().peekable();
        let mut copies = Vec::new();
        for entry in 0..entry_count {
            let item = state.items().get(entry);
            let is_lapsed = item.is_some_and(|item| item.layer == Layer::Lapsed);
            while let Some(find) = found.next_if(|find| find.entry == entry) {
                let source = &catalog.tree_at(find.entry_ref).source;
                let is_seen = item.is_some_and(|item| state.has_seen(item, source));
                catalog.are_known[find.entry_ref.tree as usize] |= is_seen;
                copies.push(catalog.copy_at(find, is_seen, is_lapsed));
            }
            if item.is_some() {
                catalog.complete(state, entry, &mut copies);
            }
            catalog.copies.append(&mut copies);
            catalog.starts.push(catalog.copies.len() as u32);
        }
        catalog
    }

    /// Every bookmark of every tree, sorted by catalog entry, and the number of entries.
    fn find_copies(&self, state: &State) -> (Vec<Find>, usize) {
        let mut new_urls = HashMap::default();
        let mut found = Vec::with_capacity(state.items().len());
        for (SourceTree { wanted, .. }, tree) in self.trees.iter().zip(0..) {
            for &id in &wanted.order {
                let Some(link) = wanted.bookmark(id) else { continue };
                // A bookmark that was to be added, and no longer is, was never a copy of anything.
                let never_came =
                    || wanted.tracked(id).is_none_or(|node| node.presence == ToBeCreated);
                let entry = match state.find_url(&link.url) {
                    Some(position) if wanted.stays(id) || !never_came() => position,
                    None if wanted.stays(id) => {
                        let next = state.items().len() + new_urls.len();
                        *new_urls.entry(&link.url).or_insert(next)
                    }
                    _ => continue,
                };
                let entry_ref = EntryRef { tree, entry: id };
                found.push(Find { entry, rank: found.len() as u32, entry_ref });
            }
        }
        found.sort_by_key(|find| find.entry);
        (found, state.items().len() + new_urls.len())
    }

    /// Describes one bookmark. `is_seen` says whether the person can have seen its link in that
    /// source, and `is_lapsed` whether the link is lapsed now.
    fn copy_at(&self, find: Find, is_seen: bool, is_lapsed: bool) -> LinkCopy {
        let Find { rank, entry_ref, .. } = find;
        let SourceTree { source, wanted, .. } = self.tree_at(entry_ref);
        let entry = &wanted.entries[entry_ref.entry];
        // If a link was dropped in `Old` and then saved again in `New`, it is no longer lapsed. The
        // copy in `Old` still leaves, but counts as gone, so that the link is listed in `New` only.
        let presence = match entry.fate {
            Fate::Stays | Fate::Spared(_) | Fate::Arrives => CopyStatus::Stays,
            Fate::Leaves if is_lapsed && wanted.is_dropped(entry_ref.entry) => CopyStatus::Leaving,
            Fate::Leaves | Fate::Held | Fate::Gone => CopyStatus::Gone,
        };
        let is_unmoved =
            wanted.seen.get(entry_ref.entry).is_some_and(|it| it.parent == entry.parent);
        LinkCopy {
            source: source.clone(),
            folder: wanted.folder_of(entry_ref.entry).cloned(),
            title: entry.content.title(),
            presence,
            on_toolbar: presence != CopyStatus::Gone
                && wanted.role(entry.parent) == Some(Role::Toolbar),
            in_saved_tabs: is_unmoved && wanted.seen.entries[entry.parent].is_saved_tabs,
            is_left_by_you: is_lapsed && wanted.is_left_by_you(entry_ref.entry),
            is_known: is_seen || wanted.is_our_addition(entry_ref.entry),
            rank,
            entry_ref: Some(entry_ref),
        }
    }

    /// Adds the copies that only the item's record knows of, and removes the gone copies of a link
    /// that has a known copy left.
    fn complete(&self, state: &State, position: ItemIndex, copies: &mut Vec<LinkCopy>) {
        let (item, status) = (state.item(position), state.status(position));
        let presence = if status.is_dropped() { CopyStatus::Leaving } else { CopyStatus::Stays };
        // A file, or a profile that was not read whole, does not prove that a link has left it. Say
        // `pocket.html` had `a`, and is replaced by an export without it. `a` keeps its copy.
        for source in item.sources.iter().map(|listing| &listing.source) {
            let is_inconclusive = |scan: &Scan| scan.source.id == *source && !scan.proves_absence();
            let is_missing = !item.source_gone && copies.iter().all(|copy| copy.source != *source);
            if is_missing && self.scans.iter().any(is_inconclusive) {
                copies.extend(recorded(item, presence).filter(|copy| copy.source == *source));
            }
        }
        if copies.iter().any(|copy| copy.is_known && copy.presence != CopyStatus::Gone) {
            copies.retain(|copy| copy.presence != CopyStatus::Gone);
        } else if status.is_retired {
            copies.clear();
        } else if !copies.iter().any(|copy| copy.is_known) {
            copies.extend(recorded(item, CopyStatus::Gone));
        }
    }
}

/// One bookmark of a tree, and the catalog entry of its link.
struct Find {
    entry: usize,
    rank: u32,
    entry_ref: EntryRef,
}

/// The copies that the item's record lists, one for each folder of each source.
fn recorded(item: &Item, presence: CopyStatus) -> impl Iterator<Item = LinkCopy> {
    item.sources.iter().flat_map(move |listing| {
        item.folders_in(listing).iter().map(move |folder| LinkCopy {
            source: listing.source.clone(),
            folder: folder.clone(),
            title: item.browser_title(),
            presence,
            on_toolbar: false,
            in_saved_tabs: false,
            is_left_by_you: false,
            is_known: true,
            rank: u32::MAX,
            entry_ref: None,
        })
    })
}
