//! Sorting the trees' links by item.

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
            folders_by_site: Default::default(),
            waiting: Default::default(),
            purposes: Default::default(),
        };
        let (found, entry_count) = catalog.find_copies(state);
        catalog.copies.reserve(found.len());
        let mut groups = found.chunk_by(|a, b| a.entry == b.entry).peekable();
        let mut copies = Vec::new();
        for entry in 0..entry_count {
            let item = state.items().get(entry);
            for find in groups.next_if(|group| group[0].entry == entry).unwrap_or_default() {
                let is_listed =
                    |item: &Item| state.has_seen(item, &catalog.tree_at(find.entry_ref).source);
                let is_seen = item.is_some_and(is_listed);
                catalog.are_known[find.entry_ref.tree as usize] |= is_seen;
                let is_lapsed = item.is_some_and(|item| item.layer == Layer::Lapsed);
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

    /// Every link of every tree, by entry; and how many entries there are.
    fn find_copies(&self, state: &State) -> (Vec<Find>, usize) {
        let mut untaken = HashMap::default();
        let mut found = Vec::with_capacity(state.items().len());
        for (SourceTree { wanted, .. }, tree) in self.trees.iter().zip(0..) {
            for &id in &wanted.order {
                let Some(link) = wanted.bookmark(id) else { continue };
                let never_came =
                    || wanted.tracked(id).is_none_or(|node| node.presence == ToBeCreated);
                let entry = match state.find_url(&link.url) {
                    Some(position) if wanted.stays(id) || !never_came() => position,
                    None if wanted.stays(id) => {
                        let next = state.items().len() + untaken.len();
                        *untaken.entry(&link.url).or_insert(next)
                    }
                    _ => continue,
                };
                found.push(Find {
                    entry,
                    rank: found.len() as u32,
                    entry_ref: EntryRef { tree, entry: id },
                });
            }
        }
        found.sort_by_key(|find| find.entry);
        (found, state.items().len() + untaken.len())
    }

    /// Once a dropped link has come up again, its earlier copy is as good as gone.
    fn copy_at(
        &self,
        &Find { rank, entry_ref, .. }: &Find,
        is_seen: bool,
        is_lapsed: bool,
    ) -> LinkCopy {
        let SourceTree { source, wanted, .. } = self.tree_at(entry_ref);
        let entry = &wanted.entries[entry_ref.entry];
        let presence = match entry.fate {
            Fate::Stays | Fate::Spared(_) | Fate::Arrives => CopyStatus::Stays,
            Fate::Leaves if is_lapsed && wanted.is_dropped(entry_ref.entry) => CopyStatus::Leaving,
            Fate::Leaves | Fate::Held | Fate::Gone => CopyStatus::Gone,
        };
        let seen_folder = wanted
            .seen
            .get(entry_ref.entry)
            .map(|seen| seen.parent)
            .filter(|folder| *folder == entry.parent);
        LinkCopy {
            source: source.clone(),
            folder: wanted.folder_of(entry_ref.entry).cloned(),
            title: entry.content.title(),
            presence,
            on_toolbar: presence != CopyStatus::Gone
                && wanted.role(entry.parent) == Some(Role::Toolbar),
            in_saved_tabs: seen_folder
                .is_some_and(|folder| wanted.seen.entries[folder].is_saved_tabs),
            is_left_by_you: is_lapsed && wanted.is_left_by_you(entry_ref.entry),
            is_known: is_seen || wanted.is_our_addition(entry_ref.entry),
            rank,
            entry_ref: Some(entry_ref),
        }
    }

    /// Adds what only the item's record knows. Copies that are gone stay only if no other is known.
    fn complete(&self, state: &State, position: ItemIndex, copies: &mut Vec<LinkCopy>) {
        let item = state.item(position);
        // A file proves no absence: the next export of a service may have replaced it.
        for listing in item.sources.iter().filter(|_| !item.source_gone) {
            let is_inconclusive =
                |scan: &Scan| scan.source.id == listing.source && !scan.proves_absence();
            if copies.iter().all(|copy| copy.source != listing.source)
                && self.scans.iter().any(is_inconclusive)
            {
                let presence = if state.status(position).is_dropped() {
                    CopyStatus::Leaving
                } else {
                    CopyStatus::Stays
                };
                copies
                    .extend(recorded(item, presence).filter(|copy| copy.source == listing.source));
            }
        }
        if copies.iter().any(|copy| copy.is_known && copy.presence != CopyStatus::Gone) {
            copies.retain(|copy| copy.presence != CopyStatus::Gone);
        } else if state.status(position).is_retired {
            copies.clear();
        } else if !copies.iter().any(|copy| copy.is_known) {
            copies.extend(recorded(item, CopyStatus::Gone));
        }
    }
}

struct Find {
    entry: usize,
    rank: u32,
    entry_ref: EntryRef,
}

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
