//! One source's tree as it is to be, with the fate of everything that is or was in it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt};

use super::fate::{self, Fate, Sparing};
use super::observe::observe;
use super::order::{arranged, rank};
use super::replay::{Dropping, Intent, in_cycles, replay};
use super::seen::{EntryId, Seen, Sight};
use super::tracker::Tracker;
use crate::lifecycle::State;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::ledger::{
    Act, Kind, Ledger, NodeId, PlaceId, Presence, Seat, SortBy, StepId, Tracked,
};
use crate::model::text::is_same_title;
use crate::model::tree::{Family, MAX_DEPTH};
use crate::model::{Folder, FolderPath, Link, Node, Reading, Role, Separator, Text, Timestamp};

pub struct Wanted {
    pub seen: Seen,
    /// Brought in line with what was seen.
    pub ledger: Arc<Ledger>,
    /// Those of `seen` under the same ids, and then the nodes that are not in the source.
    pub entries: Vec<Entry>,
    /// All but the top, each folder before its contents.
    pub order: Vec<EntryId>,
    /// Just the folders of `order`.
    pub folders: Vec<EntryId>,
    /// For a link that leaves only while its page stays: the URL of a copy that does.
    pub survivors: HashMap<EntryId, Text>,
    pub(super) intents: Vec<Intent>,
    /// The links that were seen with tags or a keyword. Only Firefox's rules ask for it.
    pub(super) annotated_by_url: OnceLock<HashMap<Text, EntryId>>,
    /// By folder, and within one in their order.
    siblings: Vec<EntryId>,
}

pub struct Entry {
    /// With the title that it is to have. A folder comes without its children.
    pub content: Node,
    pub parent: EntryId,
    pub fate: Fate,
    pub node: Option<NodeId>,
    /// It is a protected folder, or is to lie below one.
    pub is_protected: bool,
    /// A folder's own path.
    path: Option<FolderPath>,
    /// Its part of `siblings`.
    children: Range<u32>,
}

impl Wanted {
    pub fn derive(
        state: &State,
        ledger: &Ledger,
        reading: &Reading,
        is_from_records: bool,
    ) -> Wanted {
        let mut seen = Seen::of(reading, &ledger.holding, is_from_records);
        let (ledger, node_of) = observe(state, ledger.clone(), &mut seen);
        let mut seats = ledger.seats();
        let mut wanted = Wanted {
            intents: replay(&ledger, &seats, state),
            entries: Vec::new(),
            order: Vec::new(),
            folders: Vec::new(),
            survivors: HashMap::new(),
            annotated_by_url: OnceLock::new(),
            siblings: Vec::new(),
            ledger: Arc::new(ledger),
            seen,
        };
        for node in wanted.ledger.node_ids().filter(|node| wanted.intents[*node].order.is_some()) {
            rank(&mut seats, &wanted.places_in(node));
        }
        let entry_of = wanted.gather(node_of);
        wanted.place(&seats, &entry_of);
        fate::settle(&mut wanted);
        wanted
    }

    /// Makes the entries, and returns each node's.
    fn gather(&mut self, node_of: Vec<Option<NodeId>>) -> Vec<Option<EntryId>> {
        let mut entry_of = vec![None; self.ledger.nodes.len()];
        self.entries.reserve_exact(node_of.len());
        for (seen, node) in self.seen.entries.iter().zip(node_of) {
            if let Some(node) = node {
                entry_of[node] = Some(EntryId::at(self.entries.len()));
            }
            self.entries.push(Entry::new(seen.content.clone(), seen.parent, node));
        }
        for node in self.ledger.node_ids() {
            if let (None, Some(content)) = (entry_of[node], remade(&self.ledger.nodes[node])) {
                entry_of[node] = Some(EntryId::at(self.entries.len()));
                self.entries.push(Entry::new(content, EntryId::TOP, Some(node)));
            }
        }
        for entry in &mut self.entries {
            let Some(node) = entry.node else { continue };
            let (tracked, intent) = (&self.ledger.nodes[node], &self.intents[node]);
            let Some(detail) = &tracked.detail else { continue };
            let title = match intent.title.map(|step| &self.ledger.steps[step].act) {
                Some(Act::Title(title)) => title,
                _ => &detail.title,
            };
            // What is retitled in the holding folder comes back so.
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
    fn place(&mut self, seats: &[Seat], entry_of: &[Option<EntryId>]) {
        let folder_of = |place: PlaceId| entry_of[seats[place].folder].unwrap_or(EntryId::TOP);
        let parents_by = |wanted: &Wanted| -> Vec<EntryId> {
            let parent = |entry: &Entry| {
                entry.node.map_or(entry.parent, |node| folder_of(wanted.intents[node].place))
            };
            wanted.entries.iter().map(parent).collect()
        };
        let mut parents = parents_by(self);
        // Our move of A into B gives way where the person has moved B into A.
        loop {
            let members = in_cycles(&parents);
            if members.is_empty() {
                break;
            }
            let mut has_given_way = false;
            for node in members.iter().filter_map(|member| self.entries[*member].node) {
                let seen = self.ledger.nodes[node].seen();
                has_given_way |= std::mem::replace(&mut self.intents[node].place, seen) != seen;
            }
            for member in members {
                parents[member] = match self.entries[member].node {
                    Some(node) if has_given_way => folder_of(self.intents[node].place),
                    _ if has_given_way => parents[member],
                    _ => EntryId::TOP,
                };
            }
        }

        let seat = |id: &EntryId| {
            let place = self.entries[*id].node.map(|node| seats[self.intents[node].place].rank);
            (parents[*id], place.unwrap_or(u32::MAX), *id)
        };
        let mut ranked: Vec<_> =
            EntryId::below(parents.len()).skip(1).map(|id| seat(&id)).collect();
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

    fn walk(&mut self, folder: EntryId, depth: usize) {
        for at in self.entries[folder].children.clone() {
            let id = self.siblings[at as usize];
            self.order.push(id);
            self.entries[id].is_protected = self.entries[folder].is_protected || self.protects(id);
            let Some(title) = self.folder(id).map(|child| child.title.clone()) else { continue };
            self.folders.push(id);
            self.entries[id].path = Some(FolderPath::child(self.path(folder), &title));
            // Moves by hand on top of ours can nest deeper than a reading may, but never this deep.
            if depth < 3 * MAX_DEPTH {
                self.walk(id, depth + 1);
            }
        }
    }

    pub fn family(&self) -> Family {
        self.seen.family
    }

    pub fn children(&self, folder: EntryId) -> &[EntryId] {
        let Range { start, end } = self.entries[folder].children;
        &self.siblings[start as usize..end as usize]
    }

    pub fn stays(&self, id: EntryId) -> bool {
        self.entries[id].fate.is_wanted()
    }

    pub fn folder(&self, id: EntryId) -> Option<&Folder> {
        self.entries[id].content.as_folder()
    }

    /// The entry's link, unless it is one of Firefox's saved searches.
    pub fn bookmark(&self, id: EntryId) -> Option<&Arc<Link>> {
        self.entries[id].content.as_link().filter(|link| link.is_bookmark())
    }

    /// A folder's path; `None` for the top.
    pub fn path(&self, folder: EntryId) -> Option<&FolderPath> {
        self.entries[folder].path.as_ref()
    }

    /// The path of the folder that the entry is to be in.
    pub fn place_of(&self, id: EntryId) -> Option<&FolderPath> {
        self.path(self.entries[id].parent)
    }

    /// The folders that the entry was seen in, from its root down.
    pub fn seen_place_of(&self, id: EntryId) -> Option<FolderPath> {
        let above = |id: &EntryId| {
            self.seen.get(*id).map(|entry| entry.parent).filter(|id| *id != EntryId::TOP)
        };
        let folders: Vec<_> = std::iter::successors(above(&id), above).collect();
        FolderPath::of(folders.iter().rev().map(|id| self.seen.entries[*id].content.title()))
    }

    /// How many bookmarks come before it in the source. What is not there yet is numbered past the end.
    pub fn number_of(&self, id: EntryId) -> usize {
        self.seen.get(id).map_or(id.index(), |seen| seen.number as usize)
    }

    pub fn role(&self, id: EntryId) -> Option<Role> {
        self.folder(id)?.role
    }

    /// One of the browser's own folders. Opera's Speed Dial and the like have no role.
    pub fn is_root(&self, id: EntryId) -> bool {
        let is_top_folder = self.entries[id].parent == EntryId::TOP && self.folder(id).is_some();
        self.role(id).is_some() || (is_top_folder && self.family() == Family::Chromium)
    }

    /// The top folder that it is to be in, or itself.
    pub fn root_of(&self, mut id: EntryId) -> EntryId {
        while self.entries[id].parent != EntryId::TOP {
            id = self.entries[id].parent;
        }
        id
    }

    pub fn is_in_account(&self, id: EntryId) -> bool {
        self.folder(self.root_of(id)).is_some_and(|root| root.in_account)
    }

    /// In a signed-in Chrome what is added goes to the account, unless the device holds most links.
    pub fn is_mostly_in_account(&self) -> bool {
        let is_link = |id: &&EntryId| self.stays(**id) && self.bookmark(**id).is_some();
        let links = || self.order.iter().filter(is_link);
        self.children(EntryId::TOP).iter().any(|root| self.is_in_account(*root))
            && links().filter(|id| self.is_in_account(**id)).count() * 2 >= links().count()
    }

    pub fn sight(&self, id: EntryId) -> Option<Sight> {
        self.seen.get(id).map(|entry| entry.sight)
    }

    pub fn tracked(&self, id: EntryId) -> Option<&Tracked> {
        Some(&self.ledger.nodes[self.entries[id].node?])
    }

    pub fn is_our_addition(&self, id: EntryId) -> bool {
        self.tracked(id).is_some_and(|node| node.made)
    }

    pub(super) fn intent(&self, id: EntryId) -> Option<&Intent> {
        Some(&self.intents[self.entries[id].node?])
    }

    /// Whether it stays out only because the person unticked its addition or its return.
    pub fn is_unticked_arrival(&self, id: EntryId) -> bool {
        self.intent(id).is_some_and(|intent| {
            !intent.is_unmade && intent.drop.is_some_and(|drop| self.is_an_untick(drop))
        })
    }

    /// Whether the batch that added it, or was to, has been undone, and no decision drops it.
    pub fn is_undone_addition(&self, id: EntryId) -> bool {
        self.intent(id).is_some_and(|intent| {
            intent.is_unmade && intent.drop.is_none_or(|drop| self.is_an_untick(drop))
        })
    }

    /// Unticking an addition or a return is recorded as a drop by hand.
    fn is_an_untick(&self, drop: Dropping) -> bool {
        self.ledger.steps[drop.step].is_by_hand()
    }

    /// Whether a merge must not add this link: the person unticked its arrival, or deleted it after
    /// we had added it. Undoing the batch that added it clears the way again.
    pub fn is_declined(&self, id: EntryId) -> bool {
        let is_deleted =
            self.tracked(id).is_some_and(|node| node.made && node.presence == Presence::Missing);
        self.is_unticked_arrival(id) || (is_deleted && !self.is_undone_addition(id))
    }

    /// Whether it stays because the person unticked its drop, dragged it back or changed it.
    pub fn is_left_by_you(&self, id: EntryId) -> bool {
        matches!(self.entries[id].fate, Fate::Spared(Sparing::Left | Sparing::Changed))
    }

    /// The step by which it goes for having timed out, if it does.
    pub fn time_out(&self, id: EntryId) -> Option<StepId> {
        let drop = self.intent(id)?.drop?;
        (drop.ground == Ground::TimedOut).then_some(drop.step)
    }

    pub fn is_filed_by_us(&self, id: EntryId) -> bool {
        self.intent(id).is_some_and(|intent| !intent.is_placed_by_hand)
    }

    /// Whether we made the folder, or have already taken from it something that the person put there.
    pub fn is_bound_to_go_when_empty(&self, folder: EntryId) -> bool {
        self.intent(folder)
            .is_some_and(|intent| intent.is_unmade || intent.emptied_by > intent.kept_by)
    }

    pub fn wanted_place(&self, id: EntryId) -> Option<PlaceId> {
        Some(self.intent(id)?.place)
    }

    /// A folder's places, in the order that it is to have.
    pub(super) fn places_in(&self, folder: NodeId) -> Vec<PlaceId> {
        let list = self.intents[folder].waiting_order(&self.ledger, folder);
        arranged(self.ledger.nodes[folder].places(), list.unwrap_or_default())
    }

    /// The sort that has yet to reach the source.
    pub fn unreached_order(&self, folder: EntryId) -> Option<&[PlaceId]> {
        let node = self.entries[folder].node?;
        self.intents[node].waiting_order(&self.ledger, node)
    }

    /// The same, if it changes the order of what stays.
    pub fn waiting_order(&self, folder: EntryId) -> Option<&[PlaceId]> {
        let (node, list) = (self.entries[folder].node?, self.unreached_order(folder)?);
        let ranks: HashMap<_, _> = self.ledger.nodes[node].places().iter().zip(0_u32..).collect();
        let staying = self.children(folder).iter().filter(|child| self.stays(**child));
        let as_they_lie = staying.filter_map(|child| ranks.get(&self.wanted_place(*child)?));
        (!as_they_lie.is_sorted()).then_some(list)
    }

    /// What the folder's latest sort goes by. `None` for the earlier order that an undo returns to.
    pub fn sorted_by(&self, folder: EntryId) -> Option<SortBy> {
        self.ledger.steps[self.intent(folder)?.order?].sorted_by
    }

    /// The URL that a link in the source has yet to be given.
    pub fn waiting_address(&self, id: EntryId) -> Option<&Text> {
        let seen = self.tracked(id)?.seen_address().filter(|_| self.sight(id).is_some())?;
        Some(&self.entries[id].content.as_link()?.url).filter(|url| *url != seen && self.stays(id))
    }

    /// Whether it is the very folder that was protected.
    pub fn protects(&self, id: EntryId) -> bool {
        self.entries[id].node.is_some_and(|node| self.intents[node].protects)
    }

    /// Whether a verdict on its item takes it, or has taken it.
    pub fn is_dropped(&self, id: EntryId) -> bool {
        let drop = self.intent(id).and_then(|intent| intent.drop);
        !self.stays(id) && drop.is_some_and(|drop| drop.is_verdict)
    }

    /// Whether it is to go only together with the folder that it is in.
    pub fn goes_along(&self, id: EntryId) -> bool {
        let is_along = |intent: &Intent| {
            intent.drop.is_some_and(|drop| drop.ground == Ground::Along)
                && intent.emptied_by.is_none()
        };
        let has_no_cause = matches!(self.entries[id].content, Node::Separator(_))
            || self.entries[id].node.is_some_and(|node| is_along(&self.intents[node]));
        let folder = self.entries[id].parent;
        let is_unmoved = self.seen.get(id).is_some_and(|seen| seen.parent == folder);
        has_no_cause && is_unmoved && !self.stays(folder)
    }

    /// Whether the page has left word of the latest export.
    pub fn has_latest_receipt(&self) -> bool {
        let plan = self.ledger.exports.last().map(|export| self.ledger.plan_id(export));
        self.seen.receipts.iter().any(|(_, receipt)| Some(&receipt.plan) == plan.as_ref())
    }

    /// The number of the last of our plans that the browser has a receipt of.
    pub fn highest_receipt(&self) -> Option<u32> {
        let ours = self.seen.receipts.iter().filter(|(_, receipt)| receipt.is_of(&self.ledger.key));
        ours.filter_map(|(_, receipt)| receipt.plan.rsplit_once('-')?.1.parse().ok()).max()
    }

    /// For adding steps.
    pub fn tracker(&self) -> Tracker<'_> {
        let node_of = self.entries.iter().map(|entry| entry.node).collect();
        Tracker { ledger: (*self.ledger).clone(), seen: &self.seen, node_of }
    }
}

impl Entry {
    fn new(content: Node, parent: EntryId, node: Option<NodeId>) -> Entry {
        Entry {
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

/// A node that is not in the source, as it would be made anew. `None` for a link that was never
/// touched, and so never will be.
fn remade(node: &Tracked) -> Option<Node> {
    if node.kind == Kind::Separator {
        return Some(Separator::default().into());
    }
    let detail = node.detail.as_ref()?;
    let title = node.seen_title()?.clone();
    let added_at = node.added.map(|second| Timestamp(second.saturating_mul(1000)));
    Some(if node.kind == Kind::Folder {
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
