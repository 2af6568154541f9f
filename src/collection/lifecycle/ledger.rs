//! The ledger: all that is stored about one source's tree.
//!
//! It has the nodes that we follow, the steps that were asked of them, and the last few plans that
//! were sent to the browser. It never stores where a node is to be. `tree` works that out for each
//! call, from the steps that stand.
//!
//! A ledger follows only what it needs to. With `Work[a b] Home[c]`, dropping `a` "lists" `Work` and
//! the top, which means that each of their children gets a node. `b` is then stored as two hashes and
//! a date, `a` and the folders with all their details, and `c` not at all.
//!
//! Several fields are stored under an older name, such as `places` for the slots. Those names must stay.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::batch::EditStamp;
use super::changes::DropReason;
use super::rule::RuleId;
use super::{Item, ItemId, State};
use crate::model::text::lasting_hash;
use crate::model::tree::Metadata;
use crate::model::{
    Role, SourceId, Text, Timestamp, UnknownFields, index_type, is_default, named_enum,
};

index_type! {
    /// Our id for a link, folder or separator. It stays the same when the browser's id changes.
    NodeId
}
index_type!(StepId);
index_type! {
    /// A position among a folder's children. A slot is never removed. If `b` is dropped from `a b c`,
    /// its slot stays empty, so an undo puts it back between `a` and `c`.
    SlotId
}

/// Where a slot lies at present.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SlotPosition {
    pub folder: NodeId,
    /// How many slots come before it in that folder.
    pub rank: u32,
}

impl NodeId {
    /// The folder that holds the roots.
    pub const TOP: NodeId = NodeId(0);
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub struct Ledger {
    /// The first part of each plan's id, which tells our receipts from those of another state folder.
    /// It is empty before the first export.
    pub key: Text,
    #[serde(rename = "placeCount")]
    pub slot_count: u32,
    pub nodes: Vec<Tracked>,
    /// Oldest first. A step is never removed.
    pub steps: Vec<Step>,
    /// The `guid` of each holding folder that our plans have filled.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holding: Vec<u64>,
    /// The folder on disk into which the latest apply page was written.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pages: Option<Text>,
    /// The last few plans, oldest first. The person may still apply an earlier one, or its receipt may come late.
    #[serde(default, rename = "exports", skip_serializing_if = "is_default")]
    pub sent_plans: Vec<SentPlan>,
    /// The last few plans that were applied, oldest first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub applied: Vec<AppliedPlan>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rule_folders: Vec<RuleFolder>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// A folder that a rule names. Knowing its node lets the rule follow it when it is renamed or moved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleFolder {
    pub rule_id: RuleId,
    pub named_in: RuleKey,
    pub node: NodeId,
    /// The folder had gone, and a run of the rule brought it back. Like a folder that we made, it then
    /// goes when it is emptied, so that undoing the run leaves nothing behind.
    #[serde(default, skip_serializing_if = "is_default")]
    pub had_gone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RuleKey {
    ToFolder,
    /// `where.folder` or `where.folders`.
    Folders,
    ExceptFolders,
}

/// What `tree/lag.rs` needs to recognise a second computer that this plan has not reached yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppliedPlan {
    pub number: u32,
    /// Some of the nodes that it changed, each with the act that would make it as it was before.
    pub before: Vec<(NodeId, Act)>,
    /// The profiles that it has reached, each by the date of its creation.
    pub seen_in: Vec<Timestamp>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// A node: one link, folder or separator that we follow, as it was last seen.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Tracked {
    #[serde(skip_serializing_if = "is_default")]
    pub kind: NodeKind,
    /// A hash of the browser's id for it. Most export files have no ids.
    #[serde(skip_serializing_if = "is_default")]
    pub guid: Option<u64>,
    /// A hash of its URL as the browser spells it. It is 0 for a folder or a separator.
    #[serde(skip_serializing_if = "is_default")]
    pub url: u64,
    /// When it was added. This is in Unix seconds, because an HTML file keeps nothing finer.
    #[serde(skip_serializing_if = "is_default")]
    pub added: Option<i64>,
    /// Where it was first found, or where we were to make it.
    pub origin: SlotId,
    /// Where it was last seen, if not at its origin.
    #[serde(skip_serializing_if = "is_default")]
    pub moved_to: Option<SlotId>,
    #[serde(skip_serializing_if = "is_default")]
    pub presence: Presence,
    /// We added it, as a merge or a new folder does, and the person did not.
    #[serde(skip_serializing_if = "is_default")]
    pub made: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub detail: Option<Box<NodeDetail>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NodeKind {
    #[default]
    Link,
    Folder,
    Separator,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Presence {
    #[default]
    Present,
    /// We are to make it, and have not yet.
    #[serde(rename = "unborn")]
    ToBeCreated,
    /// A plan took it, to the holding folder or out of an imported file. An undo brings it back.
    #[serde(rename = "taken")]
    RemovedByPlan,
    /// A plan was to take it, and it has gone, but there is no receipt. If it returns, its drop still waits.
    #[serde(rename = "presumedTaken")]
    PresumedRemoved,
    /// The person deleted it. No step records that, so if a sync brings it back, all is as before.
    #[serde(rename = "missing")]
    DeletedByUser,
}

/// What is needed to make a node anew. Every folder has these details, and so does every copy of a
/// link that some step is about.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeDetail {
    /// The URL as the link's item has it. A browser may spell it slightly differently.
    #[serde(skip_serializing_if = "is_default")]
    pub url: Text,
    /// Its URL before any step, and its URL as it was last seen. Only a link that some step gives another
    /// address has these two.
    #[serde(skip_serializing_if = "is_default")]
    pub first_url: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub seen_url: Option<Text>,
    /// Its title before any step.
    pub title: Text,
    /// Its title when it was last seen, if that differs from `title`.
    #[serde(skip_serializing_if = "is_default")]
    pub retitled: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Option<Box<Metadata>>,
    /// The apply page made it anew, and could not give it its Firefox tags. So `metadata` is our only copy.
    #[serde(skip_serializing_if = "is_default")]
    pub lacks_metadata: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<Role>,
    #[serde(skip_serializing_if = "is_default")]
    pub in_account: bool,
    /// It is a folder of ours that stands in for a root which the browser hides. See `tree/hidden_roots.rs`.
    #[serde(skip_serializing_if = "is_default")]
    pub stands_in: bool,
    /// We added it to bring back a link that the person had deleted.
    #[serde(skip_serializing_if = "is_default")]
    pub recovered: bool,
    /// `save_links` added it.
    #[serde(skip_serializing_if = "is_default")]
    pub saved: bool,
    /// A merge added it. This is `None` for a merge that an earlier release stored.
    #[serde(skip_serializing_if = "is_default")]
    pub merged_from: Option<Box<MergeOrigin>>,
    /// For a folder, the hash of the latest `Act::Order` that has reached the source.
    #[serde(skip_serializing_if = "is_default")]
    pub ordered: u64,
    /// A folder's slots, in the order that the source has. A folder that has them is "listed": each of its
    /// children has a node.
    #[serde(rename = "places", skip_serializing_if = "is_default")]
    pub slots: Option<Vec<SlotId>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Why a merge adds a link. A later merge of the same source compares this to see if it asks for the same.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MergeOrigin {
    pub source: SourceId,
    /// A hash of the link's URL, of its folder in that source, and of the call's `mergeInto`.
    pub request: u64,
}

/// One change to one node, and its cause. A step "stands" until that cause is undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub node: NodeId,
    pub act: Act,
    pub cause: Cause,
    /// It is cancelled for good: a later merge replaced it, or what it recorded proved untrue.
    #[serde(default, rename = "void", skip_serializing_if = "is_default")]
    pub is_cancelled: bool,
    /// It has shown in the source at some time, so `history` can call its batch applied.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reached: bool,
    /// For a sort, what it goes by. The apply page shows this.
    #[serde(default, rename = "sortedBy", skip_serializing_if = "is_default")]
    pub sorted_by: Option<SortBy>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

named_enum! {
    SortBy { Title = "title", Site = "site", Newest = "newest", Oldest = "oldest" }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Act {
    Put(SlotId),
    Title(Text),
    Address(Text),
    /// The order of a folder's slots. A slot that is not listed stays behind the slot before it.
    Order(Vec<SlotId>),
    Drop(DropReason),
    /// Protects a folder, and holds back these steps, which were waiting in it.
    Protect(Vec<StepId>),
    Unprotect,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// A drop of the whole link. The step stands until that event in the item's history is undone. So an
    /// undo by the Node package, which knows nothing of ledgers, works too.
    Verdict {
        item: ItemId,
        event: usize,
        #[serde(flatten)]
        unknown: UnknownFields,
    },
    /// A call of `organize`, or a merge. The stamp says whether its batch has been undone.
    Edit(EditStamp),
    /// An export with `alsoTimedOut`.
    TimeOut(Box<TimeOut>),
    /// The person did it in the browser, or unticked a change.
    Hand,
    /// An import left the node here. The step is cancelled if the person then drags the node on.
    Import { from: SlotId },
}

/// Such a step stands until its batch is undone, and only while timing out is the item's latest event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeOut {
    pub item: ItemId,
    pub event: usize,
    #[serde(flatten)]
    pub stamp: EditStamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SentPlan {
    /// Plans count from 1. A plan with 0 was sent by an earlier release, whose page left no receipt.
    pub number: u32,
    /// What `Ledger::steps_hash` was when the plan was sent.
    #[serde(rename = "wishes")]
    pub steps_hash: u64,
    /// A receipt names each change by its index in this list.
    pub changes: Vec<PlannedChange>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// One change of an exported plan.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedChange {
    pub node: NodeId,
    pub act: Act,
    /// The node was not among the bookmarks, so this was to add it or put it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub brings: bool,
    /// The number of the first plan that had this change, if that was an earlier plan and the outcome is
    /// still unknown.
    #[serde(default, skip_serializing_if = "is_default")]
    pub since: Option<u32>,
    /// From the receipt, or `Done` once the tree has shown it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub outcome: Option<Outcome>,
    /// If the person unticked the change, the step by hand that records this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub untick: Option<StepId>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

named_enum! {
    Outcome { Done = "done", Unticked = "unticked", Skipped = "skipped", Refused = "refused" }
}

impl Default for Ledger {
    fn default() -> Ledger {
        let top =
            Tracked { kind: NodeKind::Folder, detail: Some(Box::default()), ..Tracked::default() };
        Ledger {
            key: Text::default(),
            slot_count: 1,
            nodes: vec![top],
            steps: Vec::new(),
            holding: Vec::new(),
            pages: None,
            sent_plans: Vec::new(),
            applied: Vec::new(),
            rule_folders: Vec::new(),
            unknown: UnknownFields::default(),
        }
    }
}

impl Ledger {
    pub fn is_blank(&self) -> bool {
        self.steps.is_empty() && self.sent_plans.is_empty() && self.rule_folders.is_empty()
    }

    /// Whether it has no node but the top.
    pub fn follows_nothing(&self) -> bool {
        self.nodes.len() == 1
    }

    /// Whether a folder is protected, or ever was.
    pub fn has_protected(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.act, Act::Protect(_)))
    }

    /// The folders that are protected now, each with the waiting steps that this holds back.
    pub fn protections(&self, state: &State) -> BTreeMap<NodeId, &[StepId]> {
        let mut by_folder = BTreeMap::new();
        for step in &self.steps {
            match &step.act {
                Act::Protect(steps) if step.stands(state) => {
                    by_folder.insert(step.node, &steps[..])
                }
                Act::Unprotect if step.stands(state) => by_folder.remove(&step.node),
                _ => continue,
            };
        }
        by_folder
    }

    /// The folders that stay when we empty them, because a rule watches them or files in them.
    /// They also stay after the rule is forgotten, since forgetting it should remove nothing.
    /// A destination that we made ourselves is not among them: it is made again when it is needed.
    pub fn kept_for_rules<'a>(&'a self, state: &'a State) -> impl Iterator<Item = NodeId> {
        let keeps = move |it: &&RuleFolder| {
            let is_needed = it.named_in == RuleKey::Folders
                || (it.named_in == RuleKey::ToFolder && !self.nodes[it.node].made);
            is_needed
                && !it.had_gone
                && state
                    .header
                    .rules
                    .iter()
                    .any(|rule| rule.rule_id == it.rule_id && !rule.is_undone())
        };
        self.rule_folders.iter().filter(keeps).map(|it| it.node)
    }

    /// The addresses that links had before a step gave them another.
    pub fn earlier_addresses<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a Text> {
        let addresses = |step: &'a Step| match &step.act {
            Act::Address(url) if step.stands(state) => {
                let detail = self.nodes[step.node].detail.as_ref()?;
                let known = [detail.first_url.as_ref()?, url];
                Some(known.into_iter().filter(|it| **it != detail.url))
            }
            _ => None,
        };
        self.steps.iter().filter_map(addresses).flatten()
    }

    pub fn node_ids(&self) -> impl Iterator<Item = NodeId> + Clone + use<> {
        NodeId::below(self.nodes.len()).skip(1)
    }

    pub fn step_ids(&self) -> impl DoubleEndedIterator<Item = StepId> + use<> {
        StepId::below(self.steps.len())
    }

    /// The caller must put the new slot among some folder's slots.
    pub fn new_slot(&mut self) -> SlotId {
        self.slot_count += 1;
        SlotId(self.slot_count - 1)
    }

    pub fn new_last_slot(&mut self, folder: NodeId) -> SlotId {
        let slot = self.new_slot();
        self.nodes[folder].slots_mut().push(slot);
        slot
    }

    pub fn add_node(&mut self, node: Tracked) -> NodeId {
        self.nodes.push(node);
        NodeId::at(self.nodes.len() - 1)
    }

    pub fn add_step(&mut self, node: NodeId, act: Act, cause: Cause) -> StepId {
        let unknown = UnknownFields::default();
        self.steps.push(Step {
            node,
            act,
            cause,
            is_cancelled: false,
            reached: false,
            sorted_by: None,
            unknown,
        });
        StepId::at(self.steps.len() - 1)
    }

    /// Whether this is the step that adds a link or folder of ours.
    pub fn is_addition(&self, step: &Step) -> bool {
        let node = &self.nodes[step.node];
        node.made && step.act == Act::Put(node.origin)
    }

    /// The position of each slot.
    pub fn positions(&self) -> Vec<SlotPosition> {
        let mut positions =
            vec![SlotPosition { folder: NodeId::TOP, rank: 0 }; self.slot_count as usize];
        for folder in NodeId::below(self.nodes.len()) {
            for (slot, rank) in self.nodes[folder].slots().iter().zip(0..) {
                positions[*slot] = SlotPosition { folder, rank };
            }
        }
        positions
    }

    /// A hash that changes whenever a decision, an edit or a rule's folder starts or ceases to stand. Steps by hand do not count.
    pub fn steps_hash(&self, state: &State) -> u64 {
        let is_asked_for =
            |id: &StepId| !self.steps[*id].is_by_hand() && self.steps[*id].stands(state);
        let ids = self.step_ids().filter(is_asked_for);
        // Inverting a node's number keeps it apart from the step that has the same number.
        let numbers = ids.map(|id| id.0).chain(self.kept_for_rules(state).map(|node| !node.0));
        lasting_hash(numbers.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
    }

    /// Whether something was decided, edited or undone since the latest export.
    pub fn is_export_outdated(&self, state: &State) -> bool {
        self.sent_plans.last().is_some_and(|plan| plan.steps_hash != self.steps_hash(state))
    }

    pub fn plan_id(&self, plan: &SentPlan) -> String {
        format!("{}-{}", self.key, plan.number)
    }

    /// Whether every id in it names something, so that no lookup can fail.
    fn is_sound(&self) -> bool {
        let is_node = |id: NodeId| id != NodeId::TOP && id.index() < self.nodes.len();
        let is_slot = |id: SlotId| id.0 < self.slot_count;
        let is_act = |act: &Act| act.slot().is_none_or(is_slot);
        let is_sound_node = |node: &Tracked| {
            let is_listable = node.kind == NodeKind::Folder || node.slots().is_empty();
            let mut slots = node.slots().iter().copied().chain([node.origin, node.seen()]);
            is_listable
                && slots.all(is_slot)
                && (node.kind != NodeKind::Folder || node.detail.is_some())
        };
        let is_sound_step = |step: &Step| {
            let from = if let Cause::Import { from } = step.cause { Some(from) } else { None };
            is_node(step.node) && is_act(&step.act) && from.is_none_or(is_slot)
        };
        let is_sound_change = |asked: &PlannedChange| {
            is_node(asked.node)
                && is_act(&asked.act)
                && asked.untick.is_none_or(|step| step.index() < self.steps.len())
        };
        let listed: usize = self.nodes.iter().map(|node| node.slots().len()).sum();
        self.nodes.first().is_some_and(|top| top.kind == NodeKind::Folder)
            && listed + 1 == self.slot_count as usize
            && self.nodes.iter().all(is_sound_node)
            && self.steps.iter().all(is_sound_step)
            && self.rule_folders.iter().all(|folder| is_node(folder.node))
            && self.sent_plans.iter().flat_map(|plan| &plan.changes).all(is_sound_change)
            && (self.applied.iter().flat_map(|plan| &plan.before))
                .all(|(node, act)| is_node(*node) && is_act(act))
    }
}

impl Serialize for Ledger {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Ledger::serialize(self, out)
    }
}

impl<'de> Deserialize<'de> for Ledger {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Ledger, D::Error> {
        let ledger = Ledger::deserialize(input)?;
        if !ledger.is_sound() {
            return Err(serde::de::Error::custom("a tree names a node or a place that it lacks"));
        }
        Ok(ledger)
    }
}

impl Tracked {
    /// The slot in which it was last seen.
    pub fn seen(&self) -> SlotId {
        self.moved_to.unwrap_or(self.origin)
    }

    pub fn see_at(&mut self, slot: SlotId) {
        self.moved_to = Some(slot).filter(|slot| *slot != self.origin);
    }

    pub fn seen_title(&self) -> Option<&Text> {
        let detail = self.detail.as_ref()?;
        Some(detail.retitled.as_ref().unwrap_or(&detail.title))
    }

    pub fn see_titled(&mut self, title: &Text) {
        if let Some(detail) = &mut self.detail {
            detail.retitled = Some(title.clone()).filter(|title| *title != detail.title);
        }
    }

    /// The URL of a link that has its details.
    pub fn address(&self) -> Option<&Text> {
        if self.kind == NodeKind::Link { Some(&self.detail.as_ref()?.url) } else { None }
    }

    /// The URL that it was last seen with. `None` unless some step gives it another address.
    pub fn seen_address(&self) -> Option<&Text> {
        self.detail.as_ref()?.seen_url.as_ref()
    }

    pub fn see_addressed(&mut self, url: &Text) {
        if let Some(seen) = self.detail.as_mut().and_then(|detail| detail.seen_url.as_mut())
            && seen != url
        {
            (*seen, self.url) = (url.clone(), lasting_hash(&**url));
        }
    }

    pub fn is_present(&self) -> bool {
        self.presence == Presence::Present
    }

    pub fn is_deleted(&self) -> bool {
        self.presence == Presence::DeletedByUser
    }

    /// Whether we know that it is not among the bookmarks: it is yet to be made, or a plan has taken it.
    pub fn is_out_of_source(&self) -> bool {
        matches!(self.presence, Presence::ToBeCreated | Presence::RemovedByPlan)
    }

    /// `None` unless it is one of the browser's own top folders.
    pub fn role(&self) -> Option<Role> {
        self.detail.as_ref()?.role
    }

    pub fn is_account_root(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.in_account)
    }

    pub fn is_recovered(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.recovered)
    }

    pub fn is_saved_here(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.saved)
    }

    pub fn merged_from(&self) -> Option<&MergeOrigin> {
        self.detail.as_ref()?.merged_from.as_deref()
    }

    pub fn is_removed_by_plan(&self) -> bool {
        matches!(self.presence, Presence::RemovedByPlan | Presence::PresumedRemoved)
    }

    /// A folder that an earlier release knew only by its path.
    pub fn is_only_a_name(&self) -> bool {
        self.kind == NodeKind::Folder && self.guid.is_none() && self.added.is_none() && !self.made
    }

    pub fn is_listed(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.slots.is_some())
    }

    pub fn slots(&self) -> &[SlotId] {
        self.detail.as_ref().and_then(|detail| detail.slots.as_deref()).unwrap_or_default()
    }

    pub fn slots_mut(&mut self) -> &mut Vec<SlotId> {
        self.detail.get_or_insert_default().slots.get_or_insert_default()
    }
}

impl Cause {
    pub fn verdict(item: &Item, event: usize) -> Cause {
        Cause::Verdict { item: item.id.clone(), event, unknown: UnknownFields::default() }
    }

    pub fn time_out(item: &Item, stamp: &EditStamp) -> Cause {
        let (item, event, stamp) = (item.id.clone(), item.latest_index(), stamp.clone());
        Cause::TimeOut(Box::new(TimeOut { item, event, stamp }))
    }

    /// The item, and the event in its history, on which this cause rests.
    pub fn event(&self) -> Option<(&ItemId, usize)> {
        match self {
            Cause::Verdict { item, event, .. } => Some((item, *event)),
            Cause::TimeOut(time_out) => Some((&time_out.item, time_out.event)),
            Cause::Edit(_) | Cause::Hand | Cause::Import { .. } => None,
        }
    }

    pub fn item_mut(&mut self) -> Option<&mut ItemId> {
        match self {
            Cause::Verdict { item, .. } => Some(item),
            Cause::TimeOut(time_out) => Some(&mut time_out.item),
            Cause::Edit(_) | Cause::Hand | Cause::Import { .. } => None,
        }
    }
}

impl Act {
    pub fn is_put(&self) -> bool {
        matches!(self, Act::Put(_))
    }

    pub fn is_drop(&self) -> bool {
        matches!(self, Act::Drop(_))
    }

    pub fn slot(&self) -> Option<SlotId> {
        if let Act::Put(slot) = self { Some(*slot) } else { None }
    }

    pub fn title(&self) -> Option<&Text> {
        if let Act::Title(title) = self { Some(title) } else { None }
    }

    pub fn order(&self) -> Option<&[SlotId]> {
        if let Act::Order(slots) = self { Some(slots) } else { None }
    }

    /// Whether both acts are about the same thing, such as the title, so that the later one overrides the other.
    pub fn is_like(&self, other: &Act) -> bool {
        let is_guard = |act: &Act| matches!(act, Act::Protect(_) | Act::Unprotect);
        discriminant(self) == discriminant(other) || (is_guard(self) && is_guard(other))
    }
}

impl Step {
    pub fn stands(&self, state: &State) -> bool {
        let cause_stands = match &self.cause {
            Cause::Verdict { item, event, .. } => state
                .history_of(&item.0)
                .is_some_and(|at| state.item(at).lapses_in_force().any(|it| it == *event)),
            Cause::Edit(stamp) => stamp.stands(),
            Cause::TimeOut(time_out) => time_out.stamp.stands(),
            Cause::Hand | Cause::Import { .. } => true,
        };
        cause_stands && !self.has_left_its_batch(state)
    }

    /// Whether the step can never stand again, whatever is undone or redone. It is cancelled, or it
    /// drops a link for timing out and something has happened to that link since.
    pub fn has_left_its_batch(&self, state: &State) -> bool {
        let Cause::TimeOut(time_out) = &self.cause else { return self.is_cancelled };
        let item = state.history_of(&time_out.item.0).map(|at| state.item(at));
        self.is_cancelled || item.is_none_or(|item| item.latest_index() != time_out.event)
    }

    pub fn is_by_hand(&self) -> bool {
        matches!(self.cause, Cause::Hand | Cause::Import { .. })
    }

    pub fn stamp(&self) -> Option<&EditStamp> {
        match &self.cause {
            Cause::Edit(stamp) => Some(stamp),
            Cause::TimeOut(time_out) => Some(&time_out.stamp),
            Cause::Verdict { .. } | Cause::Hand | Cause::Import { .. } => None,
        }
    }

    pub fn stamp_mut(&mut self) -> Option<&mut EditStamp> {
        match &mut self.cause {
            Cause::Edit(stamp) => Some(stamp),
            Cause::TimeOut(time_out) => Some(&mut time_out.stamp),
            Cause::Verdict { .. } | Cause::Hand | Cause::Import { .. } => None,
        }
    }
}

impl PlannedChange {
    pub fn new(node: NodeId, act: Act) -> PlannedChange {
        let unknown = UnknownFields::default();
        PlannedChange {
            node,
            act,
            brings: false,
            since: None,
            outcome: None,
            untick: None,
            unknown,
        }
    }
}
