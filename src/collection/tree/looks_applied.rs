//! Whether a plan that left no receipt was applied, as it is by importing the clean file.
//!
//! It counts as applied if more than half of its changes show in the tree. Say a plan drops four
//! links. If three of them are missing, it was applied, and an undo puts them back. If only one or
//! two are, the person deleted those by hand, and they stay deleted.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::bind::Binding;
use super::order::{arranged, longest_run};
use super::seen::{EntryId, HoldingStatus, Seen};
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{
    Act, Ledger, NodeId, NodeKind, PlannedChange, SentPlan, SlotId, SlotPosition,
};
use crate::model::address::browser_spellings;
use crate::model::text::is_same_title;
use crate::model::tree::Family;

/// How far a sent plan looks applied, from the least to the most. It says what we may conclude where the
/// tree matches one of the plan's changes.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum LooksApplied {
    /// Nothing, since the plan was withdrawn or replaced, and the page would have refused it.
    No,
    /// The plan may have been clicked, but too little of it shows. Only a link that lies in the
    /// holding folder counts as dropped.
    InHoldingFolder,
    /// The change was carried out. But a new link may as well be one that the person saved.
    ButForAdditions,
    /// The change was carried out, also if it is an addition.
    Wholly,
}

pub struct TreeSigns<'a> {
    pub ledger: &'a Ledger,
    pub seen: &'a Seen,
    pub binding: &'a Binding,
    pub positions: &'a [SlotPosition],
    /// The links that seem to be missing only because the person gave them another URL.
    pub readdressed: HashSet<NodeId>,
}

impl TreeSigns<'_> {
    /// For each sent plan, oldest first. `has_receipt` says which of them left one.
    pub fn judge(&self, state: &State, has_receipt: &[bool]) -> Vec<LooksApplied> {
        let TreeSigns { ledger, seen, binding, .. } = self;
        let is_file = seen.family != Family::Chromium && !seen.has_ids();
        let steps_hash = LazyCell::new(|| ledger.steps_hash(state));
        let judge = |(at, plan): (usize, &SentPlan)| {
            // A file can be imported at any time, and a page of an earlier release left no receipt.
            let may_be_imported = binding.are_ids_renewed || is_file || plan.number == 0;
            if has_receipt[at] {
                return if may_be_imported {
                    LooksApplied::Wholly
                } else {
                    LooksApplied::ButForAdditions
                };
            }
            let (mostly_shows, present) = self.count(plan);
            // The page refuses a withdrawn plan. Only Firefox restores its file with the same ids.
            let is_possible =
                plan.steps_hash == *steps_hash || (seen.family == Family::Firefox && mostly_shows);
            let is_latest = at + 1 == ledger.sent_plans.len();
            // A person may well save one of the links by hand, and delete others. So it takes two
            // changes that show by what is there for a new link to count as ours.
            if mostly_shows && (may_be_imported || (is_possible && present >= 2)) {
                LooksApplied::Wholly
            } else if mostly_shows && is_possible && is_latest {
                LooksApplied::ButForAdditions
            } else if may_be_imported || (is_possible && is_latest) {
                LooksApplied::InHoldingFolder
            } else {
                LooksApplied::No
            }
        };
        ledger.sent_plans.iter().enumerate().map(judge).collect()
    }

    /// Whether more than half of the changes show, and how many do so by something that is there.
    /// Separators only follow their folders, and do not count.
    fn count(&self, plan: &SentPlan) -> (bool, usize) {
        let is_listed =
            |change: &&PlannedChange| self.ledger.nodes[change.node].kind != NodeKind::Separator;
        let changes: Vec<_> = plan.changes.iter().filter(is_listed).collect();
        let mut in_order = HashMap::default();
        let shown: Vec<_> =
            changes.iter().filter(|it| self.shows(it, plan, &mut in_order)).collect();
        let present = shown.iter().filter(|change| self.binding.entry_of[change.node].is_some());
        (shown.len() * 2 > changes.len(), present.count())
    }

    /// `in_order` keeps what `is_arranged` has said of each folder.
    fn shows(
        &self,
        change: &PlannedChange,
        plan: &SentPlan,
        in_order: &mut HashMap<EntryId, bool>,
    ) -> bool {
        let entry = self.binding.entry_of[change.node];
        let Some(id) =
            entry.filter(|id| self.seen.entries[*id].holding_status == HoldingStatus::Open)
        else {
            return change.act.is_drop() && !self.readdressed.contains(&change.node);
        };
        let entry = &self.seen.entries[id];
        let mut is_arranged =
            |folder| *in_order.entry(folder).or_insert_with(|| self.is_arranged(folder, plan));
        match &change.act {
            Act::Put(_) if change.brings => true,
            Act::Put(slot) => {
                let from = self.positions[self.ledger.nodes[change.node].seen()].folder;
                let (to, now) = (self.positions[*slot].folder, self.binding.node_of[entry.parent]);
                if from == to {
                    now == Some(to) && is_arranged(entry.parent)
                } else {
                    // Chromium imports what belongs in Other bookmarks into a folder of its own.
                    now == Some(to) || (self.binding.are_ids_renewed && now.is_none())
                }
            }
            Act::Order(_) => is_arranged(id),
            Act::Title(title) => is_same_title(title, &entry.content.title()),
            Act::Address(url) => entry.content.as_link().is_some_and(|link| {
                link.url == *url || browser_spellings(url).any(|it| *it == *link.url)
            }),
            Act::Drop(_) | Act::Protect(_) | Act::Unprotect => false,
        }
    }

    /// Whether the folder's children lie more as the plan asked than as they did before. If they
    /// were last seen as it asked, there is no difference, and that counts too.
    fn is_arranged(&self, folder: EntryId, plan: &SentPlan) -> bool {
        let Some(node) = self.binding.node_of[folder] else { return false };
        let before = self.ledger.nodes[node].slots();
        let (mut after, mut asked) = (before.to_vec(), HashMap::default());
        for change in &plan.changes {
            match &change.act {
                Act::Order(list) if change.node == node => after = arranged(before, list),
                Act::Put(slot) if self.positions[*slot].folder == node => {
                    asked.insert(change.node, *slot);
                }
                _ => {}
            }
        }
        let children: Vec<_> =
            self.seen.children(folder).filter_map(|child| self.binding.node_of[child]).collect();
        let in_order = |slots: &[SlotId], asked: &HashMap<NodeId, SlotId>| {
            let ranks: HashMap<_, _> = slots.iter().zip(0_u32..).collect();
            let rank = |child: &NodeId| {
                let slot = asked.get(child).copied();
                ranks.get(&slot.unwrap_or(self.ledger.nodes[*child].seen())).copied()
            };
            let run = longest_run(&children.iter().map(rank).collect::<Vec<_>>());
            run.into_iter().filter(|is_in_run| *is_in_run).count()
        };
        in_order(&after, &asked) >= in_order(before, &HashMap::default())
    }
}
