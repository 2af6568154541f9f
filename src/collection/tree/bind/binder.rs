//! The matches that have been made so far, and what the rules need to know about a node.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use crate::collection::lifecycle::ledger::{
    Act, Ledger, NodeId, NodeKind, Presence, SlotPosition, Tracked,
};
use crate::collection::tree::addresses::Addresses;
use crate::collection::tree::seen::{EntryId, Seen};
use crate::model::address::browser_spellings;
use crate::model::text::lasting_hash;

/// For each node that the apply page may have made anew, the span of time in which it did so.
/// A receipt gives that span, in milliseconds.
pub type MakingTimes = HashMap<NodeId, RangeInclusive<i64>>;

/// Whether the entry's date lies in the span in which the page made that node.
pub fn was_made_by_page(
    making_times: &MakingTimes,
    node: NodeId,
    seen: &Seen,
    entry: EntryId,
) -> bool {
    let added_at = seen.entries[entry].content.added_at();
    making_times.get(&node).zip(added_at).is_some_and(|(span, at)| span.contains(&at.0))
}

pub struct Binding {
    /// For each entry. `None` if we do not follow it.
    pub node_of: Vec<Option<NodeId>>,
    /// For each node. `None` if it is not in the source.
    pub entry_of: Vec<Option<EntryId>>,
    /// A sync or an import has replaced the browser's ids.
    pub are_ids_renewed: bool,
}

impl Binding {
    /// Nothing is bound yet but the two folders that hold the roots.
    pub(super) fn of_tops(ledger: &Ledger, seen: &Seen) -> Binding {
        let (node_of, entry_of) = (vec![None; seen.entries.len()], vec![None; ledger.nodes.len()]);
        let mut binding = Binding { node_of, entry_of, are_ids_renewed: false };
        binding.tie(NodeId::TOP, EntryId::TOP);
        binding
    }

    pub(super) fn tie(&mut self, node: NodeId, entry: EntryId) {
        self.node_of[entry] = Some(node);
        self.entry_of[node] = Some(entry);
    }
}

pub struct Binder<'a> {
    pub ledger: &'a Ledger,
    pub seen: &'a Seen,
    pub making_times: &'a MakingTimes,
    pub binding: Binding,
    pub positions: Vec<SlotPosition>,
    /// The hash of each entry's URL, and of the URL under which each node is sought. 0 for a folder.
    pub entry_urls: Vec<u64>,
    pub node_urls: Vec<u64>,
    /// What sent plans have asked of each node, as far as we have not heard the outcome yet.
    pub asked: HashMap<NodeId, Vec<&'a Act>>,
    /// The nodes that the latest plan is about.
    pub asked_last: HashSet<NodeId>,
    has_ids: bool,
    pub has_dates: bool,
    /// The last reading had none of the links that we follow, as happens while a sync refills a profile.
    was_empty: bool,
}

impl<'a> Binder<'a> {
    pub fn new(
        ledger: &'a Ledger,
        seen: &'a Seen,
        making_times: &'a MakingTimes,
        addresses: &Addresses,
    ) -> Binder<'a> {
        let mut asked: HashMap<_, Vec<_>> = HashMap::default();
        for change in ledger.sent_plans.iter().flat_map(|plan| &plan.changes) {
            if change.outcome.is_none() {
                asked.entry(change.node).or_default().push(&change.act);
            }
        }
        let latest = ledger.sent_plans.last().into_iter().flat_map(|plan| &plan.changes);
        let entry_urls: Vec<_> =
            EntryId::below(seen.entries.len()).map(|id| seen.url_hash(id)).collect();
        let is_present_link = |node: &Tracked| node.kind == NodeKind::Link && node.is_present();
        Binder {
            ledger,
            seen,
            making_times,
            binding: Binding::of_tops(ledger, seen),
            positions: ledger.positions(),
            node_urls: addresses.likeliest(ledger, seen, &entry_urls),
            entry_urls,
            asked,
            asked_last: latest.map(|change| change.node).collect(),
            has_ids: seen.has_ids(),
            has_dates: seen.ids().any(|id| seen.second(id).is_some()),
            was_empty: !ledger.nodes.iter().any(is_present_link),
        }
    }

    pub fn free_nodes(&self) -> Vec<NodeId> {
        self.ledger.node_ids().filter(|node| self.binding.entry_of[*node].is_none()).collect()
    }

    pub fn is_free(&self, entry: &EntryId) -> bool {
        self.binding.node_of[*entry].is_none()
    }

    /// The free entries that could be some free node, because they have its URL or are no link either.
    pub fn candidates(&self) -> Vec<EntryId> {
        let urls: HashSet<_> = self.free_nodes().iter().map(|node| self.node_urls[*node]).collect();
        let is_candidate = |id: &EntryId| self.is_free(id) && urls.contains(&self.entry_urls[*id]);
        self.seen.ids().filter(is_candidate).collect()
    }

    pub fn asked_of(&self, node: NodeId) -> impl Iterator<Item = &'a Act> {
        self.asked.get(&node).into_iter().flatten().copied()
    }

    /// The folder in which the node was last seen.
    pub fn last_folder(&self, node: NodeId) -> NodeId {
        self.positions[self.ledger.nodes[node].seen()].folder
    }

    /// Whether a plan was to make it, so that it may turn up with a new id and today's date.
    pub fn is_awaited(&self, node: NodeId) -> bool {
        let is_absent = !self.ledger.nodes[node].is_present();
        self.making_times.contains_key(&node) || (is_absent && self.asked_of(node).any(Act::is_put))
    }

    /// Whether there is a reason for an absent node to turn up. After an empty reading, all that
    /// went missing is due back. So if `Work[B[]]` returns while a plan is to put back a second `B`,
    /// the folder that shows is the one that was there before.
    pub fn is_due(&self, node: NodeId) -> bool {
        self.is_awaited(node) || (self.was_empty && self.ledger.nodes[node].is_deleted())
    }

    /// Whether a plan has dropped it, or was to.
    pub fn may_have_left(&self, node: NodeId) -> bool {
        self.ledger.nodes[node].is_removed_by_plan() || self.asked_of(node).any(Act::is_drop)
    }

    /// Whether its id would have found it, if it were there.
    pub fn has_lasting_id(&self, node: NodeId) -> bool {
        self.has_ids && !self.binding.are_ids_renewed && self.ledger.nodes[node].guid.is_some()
    }

    /// Whether it may be found outside the folder in which we expect it. That is not so for a link
    /// that we have yet to add: one with its URL in another folder is the person's own. Only an
    /// import may put our addition elsewhere.
    pub fn may_lie_anywhere(&self, node: NodeId) -> bool {
        self.ledger.nodes[node].presence != Presence::ToBeCreated
            || (self.binding.are_ids_renewed && self.is_awaited(node))
    }

    /// Whether links have turned up under new ids in a way that the person's own doing does not
    /// explain: either no id has lasted, or several links have a new id and yet their old date.
    pub fn are_ids_renewed(&self) -> bool {
        let candidates = self.candidates();
        let urls: HashSet<_> = candidates.iter().map(|entry| self.entry_urls[*entry]).collect();
        let dated: HashSet<_> =
            candidates.iter().map(|id| (self.entry_urls[*id], self.seen.second(*id))).collect();
        let (mut same_id, mut gone, mut new_id, mut new_id_and_old_date) = (0, 0, 0, 0);
        for id in self.ledger.node_ids() {
            let (node, url) = (&self.ledger.nodes[id], self.node_urls[id]);
            let is_expected_link =
                node.kind == NodeKind::Link && (node.is_present() || node.is_deleted());
            if self.binding.entry_of[id].is_some() {
                // The roots have the same ids in every profile, so they show nothing.
                let is_own_folder = node.kind == NodeKind::Folder && node.role().is_none();
                same_id += usize::from(is_expected_link || is_own_folder);
            } else if !is_expected_link || node.guid.is_none() {
                continue;
            } else if urls.contains(&url) {
                new_id += 1;
                new_id_and_old_date += usize::from(dated.contains(&(url, node.added)));
            } else if node.is_present() && !self.asked.contains_key(&id) {
                gone += 1;
            }
        }
        new_id > gone && (same_id == 0 || new_id_and_old_date >= 3)
    }

    /// A browser may respell a URL that the page adds: it stores `https://a.example` with a closing
    /// slash. If such a spelling is in the source, the node is sought under that one.
    pub fn allow_for_respelling(&mut self) {
        let mut awaited = self.free_nodes();
        awaited.retain(|id| self.is_awaited(*id));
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
}
