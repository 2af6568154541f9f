//! The wanted tree: one source's bookmarks as they are to be, with the fate of everything that is or was
//! in it. `derive.rs` makes it, and this file has the questions that can be asked of it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::order::arranged;
use super::replay::{Dropping, Intent, Sparing};
use super::seen::{EntryId, HoldingStatus, Seen};
use super::tracker::Tracker;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Ledger, NodeId, SlotId, SortBy, StepId, Tracked};
use crate::collection::lifecycle::rule::RuleId;
use crate::model::tree::Family;
use crate::model::{Folder, FolderPath, Link, Node, Role, Text};

pub struct Wanted {
    pub seen: Seen,
    /// The ledger after `observe`, which is not stored yet.
    pub ledger: Arc<Ledger>,
    /// First the entries of `seen`, under the same ids. Then the nodes that are not in the source.
    pub entries: Vec<WantedEntry>,
    /// Every entry but the top, in the wanted order. A folder comes before its contents.
    pub order: Vec<EntryId>,
    /// Just the folders of `order`.
    pub folders: Vec<EntryId>,
    /// For each link that leaves as a duplicate, the URL of the copy that stays.
    pub survivors: HashMap<EntryId, Text>,
    pub(super) intents: Vec<Intent>,
    /// The links that were seen with tags or a keyword. Only Firefox's rules ask for it.
    pub(super) annotated_by_url: OnceLock<HashMap<Text, EntryId>>,
    /// Every entry but the top, grouped by folder. `WantedEntry::children` is a range in this list.
    pub(super) siblings: Vec<EntryId>,
}

pub struct WantedEntry {
    /// With the title that it is to have. A folder comes without its children.
    pub content: Node,
    pub parent: EntryId,
    pub fate: Fate,
    pub node: Option<NodeId>,
    /// It is a protected folder, or is to lie below one.
    pub is_protected: bool,
    /// A folder's own path.
    pub(super) path: Option<FolderPath>,
    /// Its part of `siblings`.
    pub(super) children: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Stays,
    /// It stays although it was to go.
    Spared(Sparing),
    /// It is to be added, or put back.
    Arrives,
    Leaves,
    /// It lies in the holding folder, and remains there.
    Held,
    /// It is not in the source, and is not to come.
    Gone,
}

impl Fate {
    pub fn is_wanted(self) -> bool {
        matches!(self, Fate::Stays | Fate::Spared(_) | Fate::Arrives)
    }
}

impl Wanted {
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
    pub fn folder_of(&self, id: EntryId) -> Option<&FolderPath> {
        self.path(self.entries[id].parent)
    }

    /// The folders that the entry was seen in, from its root down.
    pub fn seen_folder_of(&self, id: EntryId) -> Option<FolderPath> {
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

    /// Whether it is one of the browser's own top folders. Some of those have no role, such as Opera's Speed Dial.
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

    /// Whether the source has the entry now, if only in its holding folder.
    pub fn is_in_reading(&self, id: EntryId) -> bool {
        self.seen.get(id).is_some()
    }

    /// `None` for an entry that the source does not have.
    pub fn holding_status(&self, id: EntryId) -> Option<HoldingStatus> {
        self.seen.get(id).map(|entry| entry.holding_status)
    }

    pub fn tracked(&self, id: EntryId) -> Option<&Tracked> {
        Some(&self.ledger.nodes[self.entries[id].node?])
    }

    pub fn is_our_addition(&self, id: EntryId) -> bool {
        self.tracked(id).is_some_and(|node| node.made)
    }

    /// Whether a link can be filed in this folder without going against the person. That is so if it
    /// stays, or if we made it and it is gone only for being empty.
    pub fn can_take_links(&self, folder: EntryId) -> bool {
        let is_merely_empty = || {
            self.is_our_addition(folder)
                && !self.is_deleted(folder)
                && self.intent(folder).is_some_and(|intent| intent.drop.is_none())
                && self.can_take_links(self.entries[folder].parent)
        };
        let is_in_holding = self.holding_status(folder) == Some(HoldingStatus::Stray);
        !is_in_holding && (self.stays(folder) || is_merely_empty())
    }

    pub fn is_kept_for_a_rule(&self, folder: EntryId) -> bool {
        self.intent(folder).is_some_and(|intent| intent.is_kept_for_a_rule)
    }

    /// Unlike `is_kept_for_a_rule`, this ends when the rule is forgotten.
    pub fn is_needed_by_a_rule(&self, folder: EntryId, state: &State) -> bool {
        let stands = |id: &RuleId| state.standing_rules().any(|(_, rule)| rule.rule_id == *id);
        self.is_kept_for_a_rule(folder)
            && (self.ledger.rule_folders.iter())
                .any(|it| Some(it.node) == self.entries[folder].node && stands(&it.rule_id))
    }

    pub fn is_deleted(&self, id: EntryId) -> bool {
        self.tracked(id).is_some_and(Tracked::is_deleted)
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
        let is_deleted = self.is_our_addition(id) && self.is_deleted(id);
        self.is_unticked_arrival(id) || (is_deleted && !self.is_undone_addition(id))
    }

    /// Whether it stays because the person unticked its drop, dragged it back or changed it.
    pub fn is_left_by_you(&self, id: EntryId) -> bool {
        matches!(self.entries[id].fate, Fate::Spared(Sparing::Left | Sparing::Changed))
    }

    /// The step of an `alsoTimedOut` batch that drops the entry, if there is one.
    pub fn time_out(&self, id: EntryId) -> Option<StepId> {
        let drop = self.intent(id)?.drop?;
        (drop.reason == DropReason::TimedOut).then_some(drop.step)
    }

    pub fn is_filed_by_us(&self, id: EntryId) -> bool {
        self.intent(id).is_some_and(|intent| !intent.is_placed_by_hand)
    }

    /// Whether we made the folder, or have already taken from it something that the person put there.
    pub fn is_bound_to_go_when_empty(&self, folder: EntryId) -> bool {
        self.intent(folder)
            .is_some_and(|intent| intent.is_unmade || intent.emptied_by > intent.kept_by)
    }

    pub fn wanted_slot(&self, id: EntryId) -> Option<SlotId> {
        Some(self.intent(id)?.slot)
    }

    /// A folder's slots, in the order that it is to have.
    pub(super) fn slots_in(&self, folder: NodeId) -> Vec<SlotId> {
        let list = self.intents[folder].waiting_order(&self.ledger, folder);
        arranged(self.ledger.nodes[folder].slots(), list.unwrap_or_default())
    }

    /// The order that a sort asks of the folder, if that has yet to reach the source.
    pub fn unreached_order(&self, folder: EntryId) -> Option<&[SlotId]> {
        let node = self.entries[folder].node?;
        self.intents[node].waiting_order(&self.ledger, node)
    }

    /// As `unreached_order`, but `None` if the children that stay already lie in that order.
    pub fn waiting_order(&self, folder: EntryId) -> Option<&[SlotId]> {
        let (node, list) = (self.entries[folder].node?, self.unreached_order(folder)?);
        let ranks: HashMap<_, _> = self.ledger.nodes[node].slots().iter().zip(0_u32..).collect();
        let staying = self.children(folder).iter().filter(|child| self.stays(**child));
        let as_they_lie = staying.filter_map(|child| ranks.get(&self.wanted_slot(*child)?));
        (!as_they_lie.is_sorted()).then_some(list)
    }

    /// What the folder's latest sort goes by. `None` for the earlier order that an undo returns to.
    pub fn sorted_by(&self, folder: EntryId) -> Option<SortBy> {
        self.ledger.steps[self.intent(folder)?.order?].sorted_by
    }

    /// The URL that a link in the source has yet to be given.
    pub fn waiting_address(&self, id: EntryId) -> Option<&Text> {
        let (seen, url) =
            (self.tracked(id)?.seen_address()?, &self.entries[id].content.as_link()?.url);
        if url != seen && self.is_in_reading(id) && self.stays(id) { Some(url) } else { None }
    }

    /// Whether it is the very folder that was protected.
    pub fn protects(&self, id: EntryId) -> bool {
        self.entries[id].node.is_some_and(|node| self.intents[node].protects)
    }

    /// Whether it leaves, or has left, because its link was dropped or timed out.
    pub fn is_dropped(&self, id: EntryId) -> bool {
        let drop = self.intent(id).and_then(|intent| intent.drop);
        !self.stays(id) && drop.is_some_and(|drop| drop.is_verdict)
    }

    /// Whether it is to go only together with the folder that it is in.
    pub fn goes_along(&self, id: EntryId) -> bool {
        let is_along = |intent: &Intent| {
            intent.drop.is_some_and(|drop| drop.reason == DropReason::Along)
                && intent.emptied_by.is_none()
        };
        let has_no_cause = matches!(self.entries[id].content, Node::Separator(_))
            || self.entries[id].node.is_some_and(|node| is_along(&self.intents[node]));
        let folder = self.entries[id].parent;
        let is_unmoved = self.seen.get(id).is_some_and(|seen| seen.parent == folder);
        has_no_cause && is_unmoved && !self.stays(folder)
    }

    /// Whether the browser has a receipt of the latest plan.
    pub fn has_latest_receipt(&self) -> bool {
        let plan = self.ledger.sent_plans.last().map(|plan| self.ledger.plan_id(plan));
        self.seen.receipts.iter().any(|(_, receipt)| Some(&receipt.plan) == plan.as_ref())
    }

    /// The number of the last of our plans that the browser has a receipt of.
    pub fn highest_receipt(&self) -> Option<u32> {
        let ours = self.seen.receipts.iter().filter(|(_, receipt)| receipt.is_of(&self.ledger.key));
        ours.filter_map(|(_, receipt)| receipt.plan.rsplit_once('-')?.1.parse().ok()).max()
    }

    /// A copy of the ledger to which steps can be added.
    pub fn tracker(&self) -> Tracker<'_> {
        let node_of = self.entries.iter().map(|entry| entry.node).collect();
        Tracker { ledger: (*self.ledger).clone(), seen: &self.seen, node_of }
    }
}
