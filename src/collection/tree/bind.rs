//! Which of our nodes each entry of a reading is.
//!
//! The browser's ids settle it where they last. A sync or an import replaces them all, and many
//! files have none, so then URL and date count, then place and title, and last a folder's contents.
//! A link that was deleted and saved again has another date, and is another copy.

use std::hash::Hash;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::addresses::Addresses;
use super::seen::{EntryId, HoldingStatus, Seen};
use crate::collection::lifecycle::ledger::{
    Act, Ledger, NodeId, NodeKind, Presence, SlotPosition, Tracked,
};
use crate::model::Text;
use crate::model::address::browser_spellings;
use crate::model::text::lasting_hash;

/// For each node that a page may have made anew, the times between which it did.
pub type Made = HashMap<NodeId, RangeInclusive<i64>>;

pub struct Binding {
    pub node_of: Vec<Option<NodeId>>,
    pub entry_of: Vec<Option<EntryId>>,
    /// A sync or an import has replaced the browser's ids.
    pub is_renewed: bool,
}

pub fn bind(ledger: &Ledger, seen: &Seen, made: &Made, addresses: &Addresses) -> Binding {
    let mut binding = Binding {
        node_of: vec![None; seen.entries.len()],
        entry_of: vec![None; ledger.nodes.len()],
        is_renewed: false,
    };
    binding.tie(NodeId::TOP, EntryId::TOP);
    if ledger.nodes.len() == 1 {
        return binding;
    }
    let mut binder = Binder::new(ledger, seen, made, binding);
    binder.node_urls = addresses.likeliest(ledger, seen, &binder.entry_urls);
    binder.by_guid();
    if binder.free_nodes().is_empty() {
        return binder.binding;
    }
    binder.binding.is_renewed = binder.are_ids_renewed();
    binder.allow_for_respelling();
    binder.by_role();
    binder.by_unique_date();
    binder.by_time_of_making();
    // First without the weakest sign, so that a link that has not moved is no other's look-alike.
    binder.by_slot(&SUREST_FIRST[..3]);
    binder.by_slot(&SUREST_FIRST);
    binder.folders_by_contents();
    binder.by_slot(&SUREST_FIRST);
    binder.folders_anywhere();
    binder.by_slot(&SUREST_FIRST);
    binder.links_anywhere();
    binder.binding
}

impl Binding {
    fn tie(&mut self, node: NodeId, entry: EntryId) {
        self.node_of[entry] = Some(node);
        self.entry_of[node] = Some(entry);
    }
}

struct Binder<'a> {
    ledger: &'a Ledger,
    seen: &'a Seen,
    made: &'a Made,
    binding: Binding,
    positions: Vec<SlotPosition>,
    entry_urls: Vec<u64>,
    node_urls: Vec<u64>,
    /// What exports have asked of each node, with no word on it yet.
    asked: HashMap<NodeId, Vec<&'a Act>>,
    /// The nodes that the latest export is about.
    asked_last: HashSet<NodeId>,
    has_ids: bool,
    has_dates: bool,
    /// The last reading had none of the links that we follow, as while a sync fills a profile anew.
    was_empty: bool,
}

/// What must be equal, beside the kind and the URL, for a node and an entry to be one.
#[derive(Clone, Copy)]
struct Signs {
    title: bool,
    date: bool,
}

const SUREST_FIRST: [Signs; 4] = [
    Signs { title: true, date: true },
    Signs { title: false, date: true },
    Signs { title: true, date: false },
    Signs { title: false, date: false },
];

type Look = (NodeKind, u64, Option<Text>, Option<i64>);

impl<'a> Binder<'a> {
    fn new(ledger: &'a Ledger, seen: &'a Seen, made: &'a Made, binding: Binding) -> Binder<'a> {
        let mut asked: HashMap<_, Vec<_>> = HashMap::default();
        for change in ledger.sent_plans.iter().flat_map(|export| &export.changes) {
            if change.outcome.is_none() {
                asked.entry(change.node).or_default().push(&change.act);
            }
        }
        let latest = ledger.sent_plans.last().into_iter().flat_map(|export| &export.changes);
        let is_present_link =
            |node: &Tracked| node.kind == NodeKind::Link && node.presence == Presence::Present;
        Binder {
            ledger,
            seen,
            made,
            binding,
            positions: ledger.positions(),
            entry_urls: EntryId::below(seen.entries.len()).map(|id| seen.url_hash(id)).collect(),
            node_urls: Vec::new(),
            asked,
            asked_last: latest.map(|change| change.node).collect(),
            has_ids: seen.entries.iter().any(|entry| entry.content.guid().is_some()),
            has_dates: seen.ids().any(|id| seen.second(id).is_some()),
            was_empty: !ledger.nodes.iter().any(is_present_link),
        }
    }

    fn free_nodes(&self) -> Vec<NodeId> {
        self.ledger.node_ids().filter(|node| self.binding.entry_of[*node].is_none()).collect()
    }

    fn is_free(&self, entry: &EntryId) -> bool {
        self.binding.node_of[*entry].is_none()
    }

    /// The free entries that some free node has the URL of, and all free folders and separators.
    fn candidates(&self) -> Vec<EntryId> {
        let urls: HashSet<_> = self.free_nodes().iter().map(|node| self.node_urls[*node]).collect();
        let is_candidate = |entry: &EntryId| urls.contains(&self.entry_urls[*entry]);
        self.seen.ids().filter(|entry| self.is_free(entry)).filter(is_candidate).collect()
    }

    fn progress(&self, node: NodeId) -> impl Iterator<Item = &'a Act> {
        self.asked.get(&node).into_iter().flatten().copied()
    }

    /// A plan was to make it, so it may come with a new id and today's date.
    fn is_awaited(&self, node: NodeId) -> bool {
        let is_absent = self.ledger.nodes[node].presence != Presence::Present;
        self.made.contains_key(&node) || (is_absent && self.progress(node).any(Act::is_put))
    }

    /// Whether there is a reason for an absent node to turn up. After an empty reading, all that
    /// went missing is due back. So if `Work[B[]]` returns while a plan is to put back a second `B`,
    /// the folder that shows is the one that was there before.
    fn is_due(&self, node: NodeId) -> bool {
        self.is_awaited(node)
            || (self.was_empty && self.ledger.nodes[node].presence == Presence::DeletedByUser)
    }

    fn may_have_left(&self, node: NodeId) -> bool {
        self.ledger.nodes[node].is_removed_by_plan()
            || self.progress(node).any(|act| matches!(act, Act::Drop(_)))
    }

    fn is_in_holding(&self, entry: EntryId) -> bool {
        self.seen.entries[entry].holding_status != HoldingStatus::Open
    }

    /// Its id would have found it, if it were there.
    fn has_lasting_id(&self, node: NodeId) -> bool {
        self.has_ids && !self.binding.is_renewed && self.ledger.nodes[node].guid.is_some()
    }

    /// Until a plan makes it, a link of its URL elsewhere is the person's.
    fn may_lie_anywhere(&self, node: NodeId) -> bool {
        self.ledger.nodes[node].presence != Presence::ToBeCreated
            || (self.binding.is_renewed && self.is_awaited(node))
    }

    fn by_guid(&mut self) {
        let mut nodes = HashMap::with_capacity(self.ledger.nodes.len());
        for id in self.ledger.node_ids() {
            let node = &self.ledger.nodes[id];
            if node.guid.is_some() {
                nodes
                    .entry((node.kind, node.guid, self.node_urls[id], self.is_account_root(id)))
                    .or_insert(id);
            }
        }
        for entry in self.seen.ids() {
            // The account's roots have the guids of the device's.
            let in_account = self.seen.folder(entry).is_some_and(|folder| folder.in_account);
            let guid = self.seen.guid_hash(entry);
            let key = (self.seen.kind(entry), guid, self.entry_urls[entry], in_account);
            if let Some(node) = nodes.remove(&key) {
                self.binding.tie(node, entry);
            }
        }
    }

    fn is_account_root(&self, node: NodeId) -> bool {
        self.ledger.nodes[node].detail.as_ref().is_some_and(|detail| detail.in_account)
    }

    /// Whether links have turned up under new ids in a way that the person's own doing does not
    /// explain: no id has lasted, or several links have another id and yet their old date.
    fn are_ids_renewed(&self) -> bool {
        let candidates = self.candidates();
        let urls: HashSet<_> = candidates.iter().map(|entry| self.entry_urls[*entry]).collect();
        let dated: HashSet<_> =
            candidates.iter().map(|id| (self.entry_urls[*id], self.seen.second(*id))).collect();
        let (mut found, mut lost, mut replaced, mut with_their_dates) = (0, 0, 0, 0);
        for id in self.ledger.node_ids() {
            let node = &self.ledger.nodes[id];
            let is_expected = matches!(node.presence, Presence::Present | Presence::DeletedByUser);
            let is_root = node.detail.as_ref().is_some_and(|detail| detail.role.is_some());
            if self.binding.entry_of[id].is_some() {
                let is_telling =
                    node.kind == NodeKind::Folder || (node.kind == NodeKind::Link && is_expected);
                found += usize::from(is_telling && !is_root);
            } else if node.kind != NodeKind::Link || node.guid.is_none() || !is_expected {
                continue;
            } else if urls.contains(&self.node_urls[id]) {
                replaced += 1;
                with_their_dates += usize::from(dated.contains(&(self.node_urls[id], node.added)));
            } else if node.presence == Presence::Present && self.progress(id).next().is_none() {
                lost += 1;
            }
        }
        replaced > lost && (found == 0 || with_their_dates >= 3)
    }

    /// A browser stores `https://a.example` with a closing slash.
    fn allow_for_respelling(&mut self) {
        let awaited: Vec<_> =
            self.free_nodes().into_iter().filter(|id| self.is_awaited(*id)).collect();
        if awaited.is_empty() {
            return;
        }
        let free = self.seen.ids().filter(|entry| self.is_free(entry));
        let urls: HashSet<_> = free.map(|entry| self.entry_urls[entry]).collect();
        for id in awaited {
            let url = self.ledger.nodes[id].address().map_or("", |url| url);
            if let Some(hash) =
                browser_spellings(url).map(lasting_hash).find(|it| urls.contains(it))
            {
                self.node_urls[id] = hash;
            }
        }
    }

    fn by_role(&mut self) {
        let roots: Vec<_> = self.seen.children(EntryId::TOP).collect();
        let (ledger, seen) = (self.ledger, self.seen);
        let of_node = |node: NodeId| {
            let detail = ledger.nodes[node].detail.as_ref()?;
            Some((detail.role?, detail.in_account))
        };
        let of_entry = |entry: EntryId| {
            let folder = seen.folder(entry)?;
            Some((folder.role?, folder.in_account))
        };
        let pairs = self.pairs(&self.free_nodes(), of_node, &roots, of_entry);
        self.tie_all(pairs);
    }

    fn by_unique_date(&mut self) {
        let mut groups: HashMap<_, (Vec<NodeId>, Vec<EntryId>)> = HashMap::default();
        for id in self.free_nodes() {
            let node = &self.ledger.nodes[id];
            let goes_by_date = node.kind == NodeKind::Link || !self.has_lasting_id(id);
            // A link that is merged a second time has the date of the first one, which was taken out.
            let is_candidate = self.may_lie_anywhere(id) || self.is_awaited(id);
            if goes_by_date && node.added.is_some() && is_candidate {
                groups.entry((node.kind, self.node_urls[id], node.added)).or_default().0.push(id);
            }
        }
        for entry in self.candidates() {
            let key = (self.seen.kind(entry), self.entry_urls[entry], self.seen.second(entry));
            if let Some((_, entries)) = groups.get_mut(&key) {
                entries.push(entry);
            }
        }
        for (nodes, entries) in groups.values() {
            if let ([node], [entry]) = (&nodes[..], &entries[..])
                && self.may_lie_anywhere(*node)
            {
                self.binding.tie(*node, *entry);
            }
        }
    }

    /// Finds a link that the page made, wherever the person has dragged it since.
    fn by_time_of_making(&mut self) {
        let mut groups: HashMap<_, Vec<NodeId>> = HashMap::default();
        for id in self.free_nodes() {
            if self.ledger.nodes[id].kind == NodeKind::Link && self.made.contains_key(&id) {
                groups.entry(self.node_urls[id]).or_default().push(id);
            }
        }
        for entry in self.candidates() {
            if let Some([node]) = groups.get(&self.entry_urls[entry]).map(Vec::as_slice)
                && self.binding.entry_of[*node].is_none()
                && was_made_then(self.made, *node, self.seen, entry)
            {
                self.binding.tie(*node, entry);
            }
        }
    }

    /// From the top down: the free children of each bound folder, against the nodes that were last
    /// seen there or were to be made there, and then against those that a plan was to move there.
    fn by_slot(&mut self, signs: &[Signs]) {
        let mut expected: HashMap<NodeId, [Vec<NodeId>; 2]> = HashMap::default();
        for id in self.free_nodes() {
            let node = &self.ledger.nodes[id];
            if node.presence != Presence::ToBeCreated || self.is_awaited(id) {
                expected.entry(self.positions[node.seen()].folder).or_default()[0].push(id);
            }
            for act in self.progress(id) {
                if let Act::Put(slot) = act {
                    expected.entry(self.positions[*slot].folder).or_default()[1].push(id);
                }
            }
        }
        for folder in EntryId::below(self.seen.entries.len()) {
            let Some(lists) = self.binding.node_of[folder].and_then(|node| expected.get(&node))
            else {
                continue;
            };
            let children: Vec<_> =
                self.seen.children(folder).filter(|id| self.is_free(id)).collect();
            for nodes in lists.iter().filter(|_| !children.is_empty()) {
                for signs in signs {
                    self.by_signs(nodes, &children, *signs);
                }
            }
        }
    }

    fn by_signs(&mut self, nodes: &[NodeId], entries: &[EntryId], signs: Signs) {
        let of_entry = |entry: EntryId| -> Option<Look> {
            let title = signs.title.then(|| self.seen.entries[entry].content.title());
            let date = self.seen.second(entry).filter(|_| signs.date);
            Some((self.seen.kind(entry), self.entry_urls[entry], title, date))
        };
        let pairs = self.pairs(nodes, |node| self.looks_of(node, signs), entries, of_entry);
        self.tie_all(pairs);
    }

    /// How it may look by these signs. Empty if they are too weak for it.
    fn looks_of(&self, id: NodeId, signs: Signs) -> Vec<Look> {
        let node = &self.ledger.nodes[id];
        let is_dated = signs.date && node.added.is_some();
        let may_have_new_date = node.added.is_none() || !self.has_dates || signs.date;
        let are_enough = match node.kind {
            NodeKind::Link => {
                is_dated || self.is_awaited(id) || (may_have_new_date && !self.has_lasting_id(id))
            }
            NodeKind::Folder => signs.title,
            NodeKind::Separator => {
                !signs.title && (!self.has_lasting_id(id) || self.is_awaited(id))
            }
        };
        // What the page makes anew has a date that we do not know yet, unless it is a separator.
        let has_unknown_date =
            node.added.is_none() && node.kind != NodeKind::Separator && self.made.contains_key(&id);
        if !are_enough || (signs.date && has_unknown_date) {
            return Vec::new();
        }
        let look =
            |title| (node.kind, self.node_urls[id], title, node.added.filter(|_| signs.date));
        if !signs.title {
            return vec![look(None)];
        }
        let asked = self
            .progress(id)
            .filter_map(|act| if let Act::Title(title) = act { Some(title) } else { None });
        node.seen_title().into_iter().chain(asked).map(|title| look(Some(title.clone()))).collect()
    }

    /// A folder is the one that most of its links were in.
    fn folders_by_contents(&mut self) {
        for folder in self.seen.ids().rev() {
            if self.seen.kind(folder) != NodeKind::Folder || !self.is_free(&folder) {
                continue;
            }
            let children = self.seen.children(folder).filter_map(|id| self.binding.node_of[id]);
            let mut homes: Vec<_> =
                children.map(|id| self.positions[self.ledger.nodes[id].seen()].folder).collect();
            homes.sort_unstable();
            let most = homes.chunk_by(|a, b| a == b).find(|run| run.len() * 2 > homes.len());
            if let Some(&[home, ..]) = most
                && self.binding.entry_of[home].is_none()
                && self.may_be_elsewhere(home, folder)
            {
                self.binding.tie(home, folder);
            }
        }
    }

    fn may_be_elsewhere(&self, folder: NodeId, entry: EntryId) -> bool {
        let node = &self.ledger.nodes[folder];
        let is_root = node.detail.as_ref().is_some_and(|detail| detail.role.is_some());
        // A folder there may hold its dropped links without being it, as "Dropped from Work" does.
        if self.is_in_holding(entry) && !self.may_have_left(folder) && !node.is_only_a_name() {
            return false;
        }
        let is_lost = !self.has_lasting_id(folder) && !node.is_removed_by_plan() && !node.made;
        let has_its_date = node.added.is_some() && node.added == self.seen.second(entry);
        was_made_then(self.made, folder, self.seen, entry)
            || (has_its_date && !self.has_lasting_id(folder))
            || (!is_root && (is_lost || self.binding.is_renewed))
    }

    /// Such as those that an import has left in its own folder.
    fn folders_anywhere(&mut self) {
        let mut folders = self.free_nodes();
        folders.retain(|id| {
            let node = &self.ledger.nodes[*id];
            let is_lost =
                node.guid.is_some() && !self.has_lasting_id(*id) && !node.is_removed_by_plan();
            let is_imported = self.binding.is_renewed && self.is_awaited(*id);
            let is_dated = node.added.is_some() && !self.has_lasting_id(*id);
            node.kind == NodeKind::Folder && (is_lost || is_imported || is_dated)
        });
        let mut entries = self.candidates();
        self.by_signs(&folders, &entries, Signs { title: true, date: true });
        folders.retain(|id| self.binding.is_renewed && !self.may_have_left(*id));
        let by_title = Signs { title: true, date: false };
        let (new, old): (Vec<_>, Vec<_>) = folders
            .iter()
            .partition(|id| self.ledger.nodes[**id].presence == Presence::ToBeCreated);
        entries.retain(|id| !self.is_in_holding(*id));
        self.by_signs(&old, &entries, by_title);
        // A name alone does not show that a new folder has been made.
        let sent = self.asked.keys().filter(|id| self.progress(**id).any(Act::is_put));
        let sent: HashSet<_> = sent.map(|id| self.node_urls[*id]).filter(|url| *url != 0).collect();
        entries.retain(|id| self.seen.subtree(*id).any(|it| sent.contains(&self.entry_urls[it])));
        self.by_signs(&new, &entries, by_title);
    }

    fn links_anywhere(&mut self) {
        let mut links = self.free_nodes();
        links.retain(|id| {
            let is_named_by_place = self.is_awaited(*id) && !self.binding.is_renewed;
            self.ledger.nodes[*id].kind == NodeKind::Link
                && self.may_lie_anywhere(*id)
                && !is_named_by_place
        });
        let entries = self.candidates();
        for signs in SUREST_FIRST {
            self.by_signs(&links, &entries, signs);
        }
    }

    /// Pairs off the free nodes and entries that have a key in common, in their order. Of
    /// look-alikes, those that are left are taken to be those that were to stay.
    fn pairs<Key: Eq + Hash, Keys: IntoIterator<Item = Key>>(
        &self,
        nodes: &[NodeId],
        of_node: impl Fn(NodeId) -> Keys,
        entries: &[EntryId],
        of_entry: impl Fn(EntryId) -> Option<Key>,
    ) -> Vec<(NodeId, EntryId)> {
        // Each node with whether that is its first key, which is how it was last seen.
        let mut groups: HashMap<Key, (Vec<_>, Vec<EntryId>)> = HashMap::default();
        for &node in nodes.iter().filter(|node| self.binding.entry_of[**node].is_none()) {
            for (rank, key) in of_node(node).into_iter().enumerate() {
                groups.entry(key).or_default().0.push((node, rank == 0));
            }
        }
        if groups.is_empty() {
            return Vec::new();
        }
        for &entry in entries.iter().filter(|entry| self.is_free(entry)) {
            if let Some((_, entries)) = of_entry(entry).and_then(|key| groups.get_mut(&key)) {
                entries.push(entry);
            }
        }
        let mut pairs = Vec::new();
        // A node has not taken its new title while all that looked like it are still there, and
        // whatever has that title had it before.
        let full = groups.values().filter(|(nodes, entries)| entries.len() >= nodes.len());
        let unchanged: HashSet<_> =
            full.flat_map(|(nodes, _)| nodes).filter(|it| it.1).map(|it| it.0).collect();
        for (nodes, entries) in groups.into_values() {
            let has_newcomer = entries.len() > nodes.iter().filter(|it| it.1).count();
            let possible = nodes
                .iter()
                .filter(|(id, is_first)| *is_first || has_newcomer || !unchanged.contains(id));
            let mut nodes: Vec<_> = possible.map(|(id, _)| *id).collect();
            nodes.dedup();
            nodes.sort_by_key(|id| {
                let presence = self.ledger.nodes[*id].presence;
                let is_to_change = self.asked.contains_key(id);
                let is_absent = presence != Presence::Present;
                let is_unexpected = is_absent && !self.is_due(*id);
                // If a merge was undone and made again, both exports were to add the link.
                let is_outdated = is_absent && !self.asked_last.contains(id);
                (
                    is_absent,
                    is_unexpected,
                    presence != Presence::DeletedByUser,
                    is_outdated,
                    is_to_change,
                )
            });
            nodes.truncate(entries.len());
            nodes.sort_by_key(|id| self.positions[self.ledger.nodes[*id].seen()]);
            pairs.extend(nodes.into_iter().zip(entries));
        }
        pairs.sort_unstable();
        pairs
    }

    fn tie_all(&mut self, pairs: Vec<(NodeId, EntryId)>) {
        for (node, entry) in pairs {
            if self.binding.entry_of[node].is_none() {
                self.binding.tie(node, entry);
            }
        }
    }
}

/// Whether the entry's date lies in the time in which a page made that node.
pub fn was_made_then(made: &Made, node: NodeId, seen: &Seen, entry: EntryId) -> bool {
    let added_at = seen.entries[entry].content.added_at();
    made.get(&node).zip(added_at).is_some_and(|(span, at)| span.contains(&at.0))
}
