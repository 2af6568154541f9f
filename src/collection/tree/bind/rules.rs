//! The rules by which a node and an entry are taken to be the same. Those that return a `bool` say
//! whether they have bound anything.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::binder::{Binder, was_made_by_page};
use super::look_alikes::{ALL_SIGNS, Signs};
use crate::collection::lifecycle::ledger::{Act, NodeId, NodeKind, Presence};
use crate::collection::tree::seen::EntryId;

impl Binder<'_> {
    /// By the browser's id, wherever the entry lies and whatever its title is. The URL must be the
    /// same too: a link whose address the person has edited is another link. The exception is an address
    /// that one of our own steps has given this node, or taken from it. See `addresses.rs`.
    pub fn by_id(&mut self) {
        let (ledger, seen) = (self.ledger, self.seen);
        let mut nodes = HashMap::with_capacity(ledger.nodes.len());
        for id in ledger.node_ids().filter(|id| ledger.nodes[*id].guid.is_some()) {
            // In a signed-in Chrome, the account's roots have the same ids as the device's.
            let node = &ledger.nodes[id];
            let key = (node.kind, node.guid, self.node_urls[id], node.is_account_root());
            nodes.entry(key).or_insert(id);
        }
        for entry in seen.ids() {
            let is_account_root = seen.folder(entry).is_some_and(|folder| folder.in_account);
            let key =
                (seen.kind(entry), seen.guid_hash(entry), self.entry_urls[entry], is_account_root);
            if let Some(node) = nodes.remove(&key) {
                self.binding.tie(node, entry);
            }
        }
        // A root's role serves as its id in a source that has none.
        let roots: Vec<_> = seen.children(EntryId::TOP).collect();
        let of_node =
            |id: NodeId| Some((ledger.nodes[id].role()?, ledger.nodes[id].is_account_root()));
        let of_entry = |id| seen.folder(id).and_then(|root| Some((root.role?, root.in_account)));
        self.tie_all(self.pairs(&self.free_nodes(), of_node, &roots, of_entry));
    }

    /// By URL and date, wherever the entry lies. A sync gives `a` a new id but keeps its date, so if
    /// only one node and one entry have that URL and that date, they are the same.
    ///
    /// A link that the apply page has made has a new date. Its receipt says when it was made, so it is
    /// found in the same way, also if the person has since dragged it elsewhere.
    pub fn by_date(&mut self) {
        let mut by_old_date: HashMap<_, (Vec<NodeId>, Vec<EntryId>)> = HashMap::default();
        for id in self.free_nodes() {
            let node = &self.ledger.nodes[id];
            let goes_by_date = node.kind == NodeKind::Link || !self.has_lasting_id(id);
            // A link that is merged a second time has the date of the first one, which was taken out.
            // It must be counted here, so that the date does not pass for unique.
            let could_be_meant = self.may_lie_anywhere(id) || self.is_awaited(id);
            if goes_by_date && node.added.is_some() && could_be_meant {
                let key = (node.kind, self.node_urls[id], node.added);
                by_old_date.entry(key).or_default().0.push(id);
            }
        }
        let candidates = self.candidates();
        for &entry in &candidates {
            let key = (self.seen.kind(entry), self.entry_urls[entry], self.seen.second(entry));
            if let Some((_, entries)) = by_old_date.get_mut(&key) {
                entries.push(entry);
            }
        }
        for (nodes, entries) in by_old_date.values() {
            if let ([node], [entry]) = (&nodes[..], &entries[..])
                && self.may_lie_anywhere(*node)
            {
                self.binding.tie(*node, *entry);
            }
        }

        let mut made_by_url: HashMap<_, Vec<NodeId>> = HashMap::default();
        for id in self.free_nodes() {
            if self.ledger.nodes[id].kind == NodeKind::Link && self.making_times.contains_key(&id) {
                made_by_url.entry(self.node_urls[id]).or_default().push(id);
            }
        }
        for entry in candidates {
            if let Some([node]) = made_by_url.get(&self.entry_urls[entry]).map(Vec::as_slice)
                && self.is_free(&entry)
                && was_made_by_page(self.making_times, *node, self.seen, entry)
            {
                self.tie_all(vec![(*node, entry)]);
            }
        }
    }

    /// By the folder around them, from the top down. Once `Work` is bound, a free `a` in it is the node
    /// `a` that was last seen in `Work`, or else the one that a plan was to move there.
    pub fn by_parent(&mut self, signs: &[Signs]) -> bool {
        // Each folder has three lists of nodes, which are tried in order: those last seen in it, those
        // that a plan sent there, and the subfolders that a plan has probably dropped from it.
        let mut expected: HashMap<NodeId, [Vec<NodeId>; 3]> = HashMap::default();
        let gone = self.folders_gone_with_their_links();
        for id in self.free_nodes() {
            if self.ledger.nodes[id].presence != Presence::ToBeCreated || self.is_awaited(id) {
                let [last_seen_there, _, likely_gone] =
                    expected.entry(self.last_folder(id)).or_default();
                if gone.contains(&id) { likely_gone } else { last_seen_there }.push(id);
            }
            for slot in self.asked_of(id).filter_map(Act::slot) {
                let [_, sent_there, _] = expected.entry(self.positions[slot].folder).or_default();
                sent_there.push(id);
            }
        }
        let mut has_bound = false;
        for folder in EntryId::below(self.seen.entries.len()) {
            let Some(lists) = self.binding.node_of[folder].and_then(|node| expected.get(&node))
            else {
                continue;
            };
            let children: Vec<_> =
                self.seen.children(folder).filter(|id| self.is_free(id)).collect();
            for nodes in lists {
                has_bound |= self.by_signs(nodes, &children, signs);
            }
        }
        has_bound
    }

    /// The folders that a plan was to drop, and none of whose links has been found since an import.
    /// Say one plan drops `B[m]` and puts another `B` in its place. If `m` is gone, then the `B` that
    /// shows is the other one.
    fn folders_gone_with_their_links(&self) -> HashSet<NodeId> {
        if !self.binding.are_ids_renewed {
            return HashSet::default();
        }
        let links = self.ledger.node_ids().filter(|id| {
            let node = &self.ledger.nodes[*id];
            node.kind == NodeKind::Link && node.is_present()
        });
        let (found, missing): (Vec<_>, Vec<_>) =
            links.partition(|id| self.binding.entry_of[*id].is_some());
        let mut folders: HashSet<_> = missing.iter().map(|id| self.last_folder(*id)).collect();
        found.iter().for_each(|id| _ = folders.remove(&self.last_folder(*id)));
        folders.retain(|id| self.may_have_left(*id));
        folders
    }

    /// A folder is the one in which most of its children were last seen. So after an import,
    /// `Job[a b]` is the former `Work[a b]`, although its id, its date and its title have changed.
    pub fn folders_by_contents(&mut self) -> bool {
        let mut has_bound = false;
        // Inner folders come first, since they count among the children of the outer ones.
        for folder in self.seen.ids().rev() {
            if self.seen.kind(folder) != NodeKind::Folder || !self.is_free(&folder) {
                continue;
            }
            let children = self.seen.children(folder).filter_map(|id| self.binding.node_of[id]);
            let mut former: Vec<_> = children.map(|child| self.last_folder(child)).collect();
            former.sort_unstable();
            let majority = former.chunk_by(|a, b| a == b).find(|run| run.len() * 2 > former.len());
            if let Some(&[node, ..]) = majority
                && self.could_have_become(node, folder)
            {
                has_bound |= self.tie_all(vec![(node, folder)]);
            }
        }
        has_bound
    }

    /// Whether the folder can have another id now. If not, the person has made a new folder and moved
    /// the links into it.
    fn could_have_become(&self, folder: NodeId, entry: EntryId) -> bool {
        let node = &self.ledger.nodes[folder];
        // "Dropped from Work" holds the dropped links of `Work` without being that folder.
        if self.seen.is_in_holding(entry) && !self.may_have_left(folder) && !node.is_only_a_name() {
            return false;
        }
        if was_made_by_page(self.making_times, folder, self.seen, entry) {
            return true;
        }
        let has_its_date = node.added.is_some() && node.added == self.seen.second(entry);
        let should_be_there = !node.is_removed_by_plan() && !node.made;
        let is_sought = node.role().is_none() && (should_be_there || self.binding.are_ids_renewed);
        !self.has_lasting_id(folder) && (has_its_date || is_sought)
    }

    /// A folder by its title, wherever it lies. An import needs this, since it may put `Work` into a
    /// folder of its own, such as `Imported[Work[]]`.
    pub fn folders_anywhere(&mut self) -> bool {
        let are_ids_renewed = self.binding.are_ids_renewed;
        let mut folders = self.free_nodes();
        folders.retain(|id| {
            let node = &self.ledger.nodes[*id];
            let has_lost_its_id = node.guid.is_some() && !node.is_removed_by_plan();
            let is_imported = are_ids_renewed && self.is_awaited(*id);
            node.kind == NodeKind::Folder
                && !self.has_lasting_id(*id)
                && (has_lost_its_id || is_imported || node.added.is_some())
        });
        let mut entries = self.candidates();
        let mut has_bound = self.by_signs(&folders, &entries, &[Signs::TitleAndDate]);
        if !are_ids_renewed {
            return has_bound;
        }
        folders.retain(|id| !self.may_have_left(*id));
        entries.retain(|id| !self.seen.is_in_holding(*id));
        let (to_be_created, existing): (Vec<_>, Vec<_>) = folders
            .iter()
            .partition(|id| self.ledger.nodes[**id].presence == Presence::ToBeCreated);
        has_bound |= self.by_signs(&existing, &entries, &[Signs::Title]);
        // A name alone does not show that a new folder is ours. It must hold a link that we sent.
        let sent = self.asked.keys().filter(|id| self.asked_of(**id).any(Act::is_put));
        let sent: HashSet<_> = sent.map(|id| self.node_urls[*id]).filter(|url| *url != 0).collect();
        entries.retain(|id| self.seen.subtree(*id).any(|it| sent.contains(&self.entry_urls[it])));
        self.by_signs(&to_be_created, &entries, &[Signs::Title]) || has_bound
    }

    /// A link by its URL, wherever it lies. In a file without ids or dates, this is how `a` is found
    /// after it has been moved to another folder.
    pub fn links_anywhere(&mut self) {
        let mut links = self.free_nodes();
        links.retain(|id| {
            // The page makes a link in the folder that the plan names, where `by_parent` has looked.
            let has_known_folder = self.is_awaited(*id) && !self.binding.are_ids_renewed;
            self.ledger.nodes[*id].kind == NodeKind::Link
                && self.may_lie_anywhere(*id)
                && !has_known_folder
        });
        self.by_signs(&links, &self.candidates(), ALL_SIGNS);
    }
}
