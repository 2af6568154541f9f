//! Giving entries a node when a step is about to need one. A ledger follows only part of a tree, so most
//! entries have none until then.

use foldhash::HashSet;

use super::seen::{EntryId, Seen};
use crate::collection::lifecycle::ledger::{Ledger, NodeDetail, NodeId, NodeKind, SlotId, Tracked};
use crate::model::{Node, Text};

pub struct Tracker<'a> {
    pub ledger: Ledger,
    pub(super) seen: &'a Seen,
    pub(super) node_of: Vec<Option<NodeId>>,
}

impl Tracker<'_> {
    /// The entry's node, with its details. If it has none yet, its folder is listed.
    pub fn track(&mut self, entry: EntryId) -> NodeId {
        if self.node_of[entry].is_none() {
            self.list(self.seen.entries[entry].parent);
        }
        // Listing gives every child a node, except for one that lies in another computer's holding folder.
        let node = self.node_of[entry].unwrap_or_else(|| {
            let folder = self.list(self.seen.entries[entry].parent);
            let slot = self.ledger.new_last_slot(folder);
            self.add(entry, slot)
        });
        if self.ledger.nodes[node].detail.is_none() {
            let content = self.seen.get(entry).map(|seen| &seen.content);
            self.ledger.nodes[node].detail = content.map(detail_of);
        }
        node
    }

    /// The folder's node. Lists the folder, which means that each of its children gets a node and a slot.
    pub fn list(&mut self, folder: EntryId) -> NodeId {
        let node = self.track(folder);
        if !self.ledger.nodes[node].is_listed() {
            self.ledger.nodes[node].slots_mut();
            let seen = self.seen;
            let children = seen.get(folder).into_iter().flat_map(|_| seen.children(folder));
            for child in children.filter(|child| seen.is_shown(*child)) {
                let slot = self.ledger.new_last_slot(node);
                self.add(child, slot);
            }
        }
        node
    }

    /// Gives a node to every copy of these URLs. Otherwise `bind` could later mistake a copy that has no node
    /// for the one that was dropped.
    pub fn track_copies(&mut self, urls: &HashSet<&str>) {
        for entry in self.seen.ids().filter(|entry| self.seen.is_shown(*entry)) {
            if self.seen.entries[entry]
                .content
                .as_link()
                .is_some_and(|link| urls.contains(&*link.url))
            {
                self.track(entry);
            }
        }
    }

    pub(super) fn add(&mut self, entry: EntryId, origin: SlotId) -> NodeId {
        let kind = self.seen.kind(entry);
        let node = self.ledger.add_node(Tracked {
            kind,
            guid: self.seen.guid_hash(entry),
            url: self.seen.url_hash(entry),
            added: self.seen.second(entry),
            origin,
            detail: (kind == NodeKind::Folder)
                .then(|| detail_of(&self.seen.entries[entry].content)),
            ..Tracked::default()
        });
        self.node_of[entry] = Some(node);
        node
    }
}

pub fn detail_of(content: &Node) -> Box<NodeDetail> {
    let (link, folder) = (content.as_link(), content.as_folder());
    Box::new(NodeDetail {
        url: link.map_or_else(Text::default, |link| link.url.clone()),
        title: content.title(),
        metadata: link.and_then(|link| link.lasting_metadata()),
        role: folder.and_then(|folder| folder.role),
        in_account: folder.is_some_and(|folder| folder.in_account),
        ..NodeDetail::default()
    })
}
