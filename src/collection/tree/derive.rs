//! The whole way from a ledger and a reading to the wanted tree. `Wanted::derive` shows it on one screen.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::fate;
use super::observe::observe;
use super::order::rank;
use super::replay::{in_cycles, replay};
use super::seen::{EntryId, Seen};
use super::wanted::{Fate, Wanted, WantedEntry};
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{
    Ledger, NodeId, NodeKind, SlotId, SlotPosition, Tracked,
};
use crate::model::text::is_same_title;
use crate::model::tree::MAX_DEPTH;
use crate::model::{Folder, FolderPath, Link, Node, Reading, Separator, Timestamp};

impl Wanted {
    /// `is_from_records` says that the reading was put together from the items' records.
    pub fn derive(
        state: &State,
        ledger: &Ledger,
        reading: &Reading,
        is_from_records: bool,
    ) -> Wanted {
        let mut seen = Seen::of(reading, &ledger.holding, is_from_records);
        let (ledger, node_of) = observe(state, ledger.clone(), &mut seen);
        let mut positions = ledger.positions();
        let mut wanted = Wanted {
            intents: replay(&ledger, &positions, state),
            entries: Vec::new(),
            order: Vec::new(),
            folders: Vec::new(),
            survivors: HashMap::default(),
            annotated_by_url: OnceLock::new(),
            siblings: Vec::new(),
            ledger: Arc::new(ledger),
            seen,
        };
        // A sort that has yet to reach the source already gives its folder's slots their wanted order.
        for node in wanted.ledger.node_ids().filter(|node| wanted.intents[*node].order.is_some()) {
            rank(&mut positions, &wanted.slots_in(node));
        }
        let entry_of = wanted.gather(node_of);
        wanted.arrange(&positions, &entry_of);
        fate::settle(&mut wanted);
        wanted
    }

    /// Makes an entry for all that was read, and then for each node that is not in the source but could
    /// be made anew. Gives each its wanted title and URL. Returns the entry of each node.
    fn gather(&mut self, node_of: Vec<Option<NodeId>>) -> Vec<Option<EntryId>> {
        let mut entry_of = vec![None; self.ledger.nodes.len()];
        self.entries.reserve_exact(node_of.len());
        for (seen, node) in self.seen.entries.iter().zip(node_of) {
            if let Some(node) = node {
                entry_of[node] = Some(EntryId::at(self.entries.len()));
            }
            self.entries.push(WantedEntry::new(seen.content.clone(), seen.parent, node));
        }
        for node in self.ledger.node_ids() {
            if let (None, Some(content)) = (entry_of[node], remade(&self.ledger.nodes[node])) {
                entry_of[node] = Some(EntryId::at(self.entries.len()));
                self.entries.push(WantedEntry::new(content, EntryId::TOP, Some(node)));
            }
        }
        for entry in &mut self.entries {
            let Some(node) = entry.node else { continue };
            let (tracked, intent) = (&self.ledger.nodes[node], &self.intents[node]);
            let (Some(detail), Some(title)) = (&tracked.detail, intent.title(&self.ledger, node))
            else {
                continue;
            };
            // If the person has retitled it in the holding folder, it comes back with their title.
            let is_as_seen = tracked
                .seen_title()
                .is_some_and(|seen| is_same_title(seen, &entry.content.title()));
            if is_as_seen && !is_same_title(title, &entry.content.title()) {
                entry.content.set_title(title.clone());
            }
            let Node::Link(link) = &mut entry.content else { continue };
            if let Some(url) = intent.url(&self.ledger, node).filter(|url| link.url != **url) {
                Arc::make_mut(link).url = url.clone();
            }
            if detail.lacks_metadata {
                Arc::make_mut(link).metadata = detail.metadata.clone();
            }
        }
        entry_of
    }

    /// Gives each entry its folder, its rank there, and its path.
    fn arrange(&mut self, positions: &[SlotPosition], entry_of: &[Option<EntryId>]) {
        let folder_of = |slot: SlotId| entry_of[positions[slot].folder].unwrap_or(EntryId::TOP);
        let parent = |entry: &WantedEntry| {
            entry.node.map_or(entry.parent, |node| folder_of(self.intents[node].slot))
        };
        let mut parents: Vec<_> = self.entries.iter().map(parent).collect();
        // We may be waiting to move `A` into `B`, while the person has moved `B` into `A`. Then our move
        // gives way, and `A` stays where it was seen. If that ends no cycle, the folders go to the top.
        loop {
            let members = in_cycles(&parents);
            if members.is_empty() {
                break;
            }
            let mut has_given_way = false;
            for node in members.iter().filter_map(|member| self.entries[*member].node) {
                let seen = self.ledger.nodes[node].seen();
                has_given_way |= std::mem::replace(&mut self.intents[node].slot, seen) != seen;
            }
            for member in members {
                parents[member] = match self.entries[member].node {
                    Some(node) if has_given_way => folder_of(self.intents[node].slot),
                    _ if has_given_way => parents[member],
                    _ => EntryId::TOP,
                };
            }
        }

        // The children of a folder that is not listed have no slots, and keep the order of the reading.
        let sort_key = |id: EntryId| {
            let rank = self.entries[id].node.map(|node| positions[self.intents[node].slot].rank);
            (parents[id], rank.unwrap_or(u32::MAX), id)
        };
        let mut ranked: Vec<_> = EntryId::below(parents.len()).skip(1).map(sort_key).collect();
        ranked.sort_unstable();
        for (&(parent, _, id), at) in ranked.iter().zip(0..) {
            self.entries[id].parent = parent;
            let children = &mut self.entries[parent].children;
            *children = if children.start == children.end { at } else { children.start }..at + 1;
        }
        self.siblings = ranked.into_iter().map(|(_, _, id)| id).collect();
        self.order.reserve_exact(self.siblings.len());
        self.walk(EntryId::TOP, 0);
    }

    /// Lists what is below the folder in `order`, and gives each entry its path and its protection.
    fn walk(&mut self, folder: EntryId, depth: usize) {
        for at in self.entries[folder].children.clone() {
            let id = self.siblings[at as usize];
            self.order.push(id);
            self.entries[id].is_protected = self.entries[folder].is_protected || self.protects(id);
            let Some(title) = self.folder(id).map(|child| child.title.clone()) else { continue };
            self.folders.push(id);
            self.entries[id].path = Some(FolderPath::child(self.path(folder), &title));
            // Our moves and the person's together can nest deeper than a reading may, but never this deep.
            if depth < 3 * MAX_DEPTH {
                self.walk(id, depth + 1);
            }
        }
    }
}

impl WantedEntry {
    fn new(content: Node, parent: EntryId, node: Option<NodeId>) -> WantedEntry {
        WantedEntry {
            content,
            parent,
            fate: Fate::Stays,
            node,
            is_protected: false,
            path: None,
            children: 0..0,
        }
    }
}

/// A node that is not in the source, as it would be made anew. `None` for a link that no step is about:
/// we have no details of it, and never need to bring it back.
fn remade(node: &Tracked) -> Option<Node> {
    if node.kind == NodeKind::Separator {
        return Some(Separator::default().into());
    }
    let detail = node.detail.as_ref()?;
    let title = node.seen_title()?.clone();
    let added_at = node.added.map(|second| Timestamp(second.saturating_mul(1000)));
    Some(if node.kind == NodeKind::Folder {
        Folder {
            title,
            added_at,
            role: detail.role,
            in_account: detail.in_account,
            ..Folder::default()
        }
        .into()
    } else {
        Link {
            url: detail.url.clone(),
            title,
            added_at,
            metadata: detail.metadata.clone(),
            ..Link::default()
        }
        .into()
    })
}
