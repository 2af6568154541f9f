//! Pairing off nodes and entries by how they look, where several may look the same.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::binder::Binder;
use crate::collection::lifecycle::ledger::{Act, NodeId, NodeKind};
use crate::collection::tree::seen::EntryId;
use crate::model::Text;

/// What must be equal, beside the kind and the URL, for a node and an entry to be the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Signs {
    TitleAndDate,
    Date,
    Title,
    UrlAlone,
}

/// The surest first.
pub const ALL_SIGNS: &[Signs] = &[Signs::TitleAndDate, Signs::Date, Signs::Title, Signs::UrlAlone];
/// These are tried in every folder before the URL alone is tried in any. Otherwise a link that has
/// not moved could be taken for a copy of it that a plan was to move.
pub const SURE_SIGNS: &[Signs] = ALL_SIGNS.split_at(3).0;

/// The kind and the hash of the URL, and then the title and the date if the signs include them.
type Look = (NodeKind, u64, Option<Text>, Option<i64>);

impl Signs {
    fn has_title(self) -> bool {
        matches!(self, Signs::TitleAndDate | Signs::Title)
    }

    fn has_date(self) -> bool {
        matches!(self, Signs::TitleAndDate | Signs::Date)
    }

    fn look(self, kind: NodeKind, url: u64, title: &Text, date: Option<i64>) -> Look {
        let title = if self.has_title() { Some(title.clone()) } else { None };
        (kind, url, title, if self.has_date() { date } else { None })
    }
}

impl Binder<'_> {
    /// Binds those of the nodes and entries that agree in each of these signs in turn.
    pub fn by_signs(&mut self, nodes: &[NodeId], entries: &[EntryId], signs: &[Signs]) -> bool {
        if entries.is_empty() {
            return false;
        }
        let (seen, mut has_bound) = (self.seen, false);
        for &signs in signs {
            let of_entry = |id: EntryId| {
                let title = seen.entries[id].content.title();
                Some(signs.look(seen.kind(id), self.entry_urls[id], &title, seen.second(id)))
            };
            let pairs = self.pairs(nodes, |node| self.looks_of(node, signs), entries, of_entry);
            has_bound |= self.tie_all(pairs);
        }
        has_bound
    }

    /// How the node may look: first as it was last seen, and then with each title that a plan was to
    /// give it. Empty if these signs are too weak to identify it.
    fn looks_of(&self, id: NodeId, signs: Signs) -> Vec<Look> {
        let node = &self.ledger.nodes[id];
        // What the page has made anew has a date that we do not know yet. A separator has none.
        let has_unknown_date = node.added.is_none()
            && node.kind != NodeKind::Separator
            && self.making_times.contains_key(&id);
        if !self.are_enough(id, signs) || (signs.has_date() && has_unknown_date) {
            return Vec::new();
        }
        let look = |title: &Text| signs.look(node.kind, self.node_urls[id], title, node.added);
        if !signs.has_title() {
            return vec![look(&Text::default())];
        }
        let asked = self.asked_of(id).filter_map(Act::title);
        node.seen_title().into_iter().chain(asked).map(look).collect()
    }

    fn are_enough(&self, id: NodeId, signs: Signs) -> bool {
        let node = &self.ledger.nodes[id];
        match node.kind {
            NodeKind::Folder => signs.has_title(),
            NodeKind::Separator => {
                !signs.has_title() && (!self.has_lasting_id(id) || self.is_awaited(id))
            }
            NodeKind::Link if self.is_awaited(id) => true,
            // A link that has another date has been saved again, so the date must be among the signs.
            NodeKind::Link if node.added.is_some() && signs.has_date() => true,
            NodeKind::Link if node.added.is_some() && self.has_dates => false,
            NodeKind::Link => !self.has_lasting_id(id),
        }
    }

    /// Pairs off the free nodes and entries that have a key in common, each in their order. A node may
    /// have several keys, of which the first is how it was last seen.
    ///
    /// Say two copies of `a` look alike, a plan was to drop the first, and only one is left. We take it
    /// to be the second, since that is the one that was to stay.
    pub fn pairs<Key: Eq + Hash, Keys: IntoIterator<Item = Key>>(
        &self,
        nodes: &[NodeId],
        of_node: impl Fn(NodeId) -> Keys,
        entries: &[EntryId],
        of_entry: impl Fn(EntryId) -> Option<Key>,
    ) -> Vec<(NodeId, EntryId)> {
        let mut groups: HashMap<Key, LookAlikes> = HashMap::default();
        for &node in nodes.iter().filter(|node| self.binding.entry_of[**node].is_none()) {
            for (rank, key) in of_node(node).into_iter().enumerate() {
                groups.entry(key).or_default().nodes.push((node, rank == 0));
            }
        }
        if groups.is_empty() {
            return Vec::new();
        }
        for &entry in entries.iter().filter(|entry| self.is_free(entry)) {
            if let Some(group) = of_entry(entry).and_then(|key| groups.get_mut(&key)) {
                group.entries.push(entry);
            }
        }
        // Say a plan was to retitle `x` as `y`, and there already was a `y`. While every `x` is still
        // there and no further `y` has appeared, `x` has not been retitled.
        let complete = groups.values().filter(|group| group.entries.len() >= group.nodes.len());
        let unchanged: HashSet<_> = complete.flat_map(LookAlikes::as_last_seen).collect();
        let mut pairs = Vec::new();
        for group in groups.into_values() {
            let has_newcomer = group.entries.len() > group.as_last_seen().count();
            let possible = group.nodes.iter().filter(|(id, is_as_last_seen)| {
                *is_as_last_seen || has_newcomer || !unchanged.contains(id)
            });
            let mut nodes: Vec<_> = possible.map(|(id, _)| *id).collect();
            nodes.dedup();
            nodes.sort_by_key(|id| self.unlikeliness(*id));
            nodes.truncate(group.entries.len());
            nodes.sort_by_key(|id| self.positions[self.ledger.nodes[*id].seen()]);
            pairs.extend(nodes.into_iter().zip(group.entries));
        }
        pairs.sort_unstable();
        pairs
    }

    /// Sorts look-alikes so that the node which is likeliest to be in the source comes first.
    fn unlikeliness(&self, id: NodeId) -> impl Ord {
        let node = &self.ledger.nodes[id];
        let is_absent = !node.is_present();
        let is_unexpected = is_absent && !self.is_due(id);
        // If a merge was undone and made again, two plans were to add the link. The later one counts.
        let is_outdated = is_absent && !self.asked_last.contains(&id);
        let is_to_change = self.asked.contains_key(&id);
        (is_absent, is_unexpected, !node.is_deleted(), is_outdated, is_to_change)
    }

    /// Binds each pair whose node is still free, and says whether there was one.
    pub fn tie_all(&mut self, pairs: Vec<(NodeId, EntryId)>) -> bool {
        let mut has_bound = false;
        for (node, entry) in pairs {
            if self.binding.entry_of[node].is_none() {
                self.binding.tie(node, entry);
                has_bound = true;
            }
        }
        has_bound
    }
}

/// The free nodes and entries that have one key.
#[derive(Default)]
struct LookAlikes {
    /// Each with whether this is how it was last seen.
    nodes: Vec<(NodeId, bool)>,
    entries: Vec<EntryId>,
}

impl LookAlikes {
    fn as_last_seen(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().filter(|(_, is_as_last_seen)| *is_as_last_seen).map(|(node, _)| *node)
    }
}
