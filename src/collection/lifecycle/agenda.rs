//! What the person has yet to be shown, so that no link times out for good without having been
//! seen.
//!
//! Say a call to `stats` runs Monday's drip, and nobody calls `today` until Thursday. Monday's
//! links have timed out by then. Their agenda entries say that they were never listed, so `today`
//! releases them again (see `day`). The agenda also says which links are fresh.
//!
//! The agenda must never hold a verdict. If it is lost, every link counts as listed and none as
//! fresh.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{By, ItemId, ItemIndex, Layer, State};
use crate::model::{Timestamp, UnknownFields, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Agenda {
    /// The links that are fresh, or that the drip has released.
    #[serde(rename = "turns", skip_serializing_if = "is_default")]
    entries: BTreeMap<ItemId, AgendaEntry>,
    /// When fresh links last joined the queue.
    #[serde(skip_serializing_if = "is_default")]
    pub fresh_at: Option<Timestamp>,
    /// How many fresh links joined the queue on the day of `fresh_at`.
    #[serde(skip_serializing_if = "is_default")]
    pub fresh_count: usize,
    /// The watches that `today` has reminded the person of, each by the id of the event that began
    /// it.
    #[serde(skip_serializing_if = "is_default")]
    named_watches: BTreeSet<String>,
    /// When a reply last suggested the `clear_the_backlog` prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub sitting_offered_at: Option<Timestamp>,
    /// The time of the last call in which something timed out.
    #[serde(skip_serializing_if = "is_default")]
    pub last_expiry_at: Option<Timestamp>,
    /// The dates on which the clock has been doubted since it was last believed. See `clock`.
    #[serde(skip_serializing_if = "is_default")]
    pub doubted_days: BTreeSet<String>,
    #[serde(flatten)]
    unknown: UnknownFields,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgendaEntry {
    /// The index of the item's latest event when the entry was made.
    since: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub fresh: bool,
    /// When a fresh link was saved. `Item::added_at` will not do, because it keeps the first date
    /// of a link that was saved again.
    #[serde(skip_serializing_if = "is_default")]
    saved_at: Option<Timestamp>,
    /// Whether `today` has shown the link.
    #[serde(skip_serializing_if = "is_default")]
    pub listed: bool,
    /// The link has just turned up as fresh, and the standing rules have yet to look at it.
    #[serde(skip_serializing_if = "is_default")]
    awaits_rules: bool,
    #[serde(flatten)]
    unknown: UnknownFields,
}

impl State {
    pub fn agenda_mut(&mut self) -> &mut Agenda {
        Arc::make_mut(&mut self.header.agenda)
    }

    /// The item's entry, unless a caller has moved the item since. Deciding a link thus ends its
    /// entry without touching the agenda, and undoing the decision brings the entry back.
    pub fn agenda_entry(&self, position: ItemIndex) -> Option<&AgendaEntry> {
        let item = self.item(position);
        let entry = self.header.agenda.entries.get(&item.id)?;
        let mut later = item.standing_events().take_while(|(index, _)| *index > entry.since);
        later.all(|(_, event)| !matches!(event.by, By::Caller(_))).then_some(entry)
    }

    pub fn is_fresh(&self, position: ItemIndex) -> bool {
        self.agenda_entry(position).is_some_and(|entry| entry.fresh)
    }

    /// Whether the link is on the agenda, and `today` has not shown it yet.
    pub fn was_never_listed(&self, position: ItemIndex) -> bool {
        self.agenda_entry(position).is_some_and(|entry| !entry.listed)
    }

    /// The links that `today` has yet to show, oldest first. Leaves out those that are protected,
    /// or that no source on this computer holds.
    pub fn unlisted(&self) -> Vec<ItemIndex> {
        let all = self.header.agenda.entries.keys().filter_map(|id| self.history_of(&id.0));
        let mut unlisted: Vec<_> = all.filter(|at| self.was_never_listed(*at)).collect();
        unlisted.retain(|at| self.status(*at).is_at_hand() && !self.status(*at).is_protected);
        unlisted.sort_by_key(|at| self.item(*at).added_at);
        unlisted
    }

    /// The unlisted links that are not in the queue: they wait in the inbox, or have timed out.
    pub fn held_back(&self) -> Vec<ItemIndex> {
        let mut links = self.unlisted();
        links.retain(|at| matches!(self.status(*at).layer, Layer::Inbox | Layer::Lapsed));
        links
    }

    /// When the link was saved, if it is fresh.
    pub fn fresh_since(&self, position: ItemIndex) -> Option<Timestamp> {
        let entry = self.agenda_entry(position).filter(|entry| entry.fresh)?;
        entry.saved_at.or(self.item(position).added_at)
    }

    /// Gives the link a new, unlisted entry. A link that is fresh stays fresh.
    pub fn add_to_agenda(&mut self, position: ItemIndex) {
        let (fresh, saved_at) = (self.is_fresh(position), self.fresh_since(position));
        let since = self.item(position).latest_index();
        let entry = AgendaEntry { since, fresh, saved_at, ..AgendaEntry::default() };
        self.set_agenda_entry(position, Some(entry));
    }

    /// A link that waits in the inbox is found to be fresh again at each reading. Rules look at it only
    /// the first time, and only if `is_for_rules`.
    pub fn add_fresh_to_agenda(
        &mut self,
        position: ItemIndex,
        saved_at: Timestamp,
        is_for_rules: bool,
    ) {
        let awaits_rules = match self.agenda_entry(position) {
            Some(entry) if entry.fresh && entry.saved_at.is_none_or(|at| at >= saved_at) => {
                entry.awaits_rules
            }
            _ => is_for_rules && self.standing_rules().next().is_some(),
        };
        let (since, saved_at) = (self.item(position).latest_index(), Some(saved_at));
        let entry =
            AgendaEntry { since, fresh: true, saved_at, awaits_rules, ..AgendaEntry::default() };
        self.set_agenda_entry(position, Some(entry));
    }

    /// The fresh links that the rules have yet to look at, in stored order. They are not returned again.
    pub fn take_links_for_rules(&mut self) -> Vec<ItemIndex> {
        let waiting = self.header.agenda.entries.iter().filter(|(_, entry)| entry.awaits_rules);
        let ids: Vec<_> = waiting.map(|(id, _)| id.clone()).collect();
        let mut links = Vec::new();
        for id in ids {
            links.extend(self.history_of(&id.0).filter(|at| self.is_fresh(*at)));
            self.agenda_mut().entries.entry(id).and_modify(|entry| entry.awaits_rules = false);
        }
        links.sort_unstable();
        links
    }

    pub(super) fn set_agenda_entry(&mut self, position: ItemIndex, entry: Option<AgendaEntry>) {
        let id = self.item(position).id.clone();
        match entry {
            Some(entry) => self.agenda_mut().entries.insert(id, entry),
            None => self.agenda_mut().entries.remove(&id),
        };
    }

    pub fn remove_from_agenda(&mut self, position: ItemIndex) {
        if self.agenda_entry(position).is_some() {
            self.set_agenda_entry(position, None);
        }
    }

    pub fn set_listed(&mut self, position: ItemIndex, listed: bool) {
        let id = self.item(position).id.clone();
        self.agenda_mut().entries.entry(id).and_modify(|entry| entry.listed = listed);
    }

    /// Removes the entries of listed links that have left the queue. While a link is pending, its
    /// entry is needed to show it as fresh. An unlisted entry is never pruned, because an undo may
    /// bring it back.
    pub fn prune_agenda(&mut self) {
        let is_pending = |at: ItemIndex| self.status(at).layer == Layer::Pending;
        let listed = self.header.agenda.entries.iter().filter(|(_, entry)| entry.listed);
        let past = listed.filter(|(id, _)| !self.find(&id.0).is_some_and(is_pending));
        for id in past.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.agenda_mut().entries.remove(&id);
        }
    }

    fn watch_id(&self, position: ItemIndex) -> String {
        let item = self.item(position);
        item.event_id(item.latest_watch().unwrap_or(0))
    }

    pub fn is_watch_named(&self, position: ItemIndex) -> bool {
        self.header.agenda.named_watches.contains(&self.watch_id(position))
    }

    /// Notes that `today` has reminded the person of the item's latest watch.
    pub fn name_watch(&mut self, position: ItemIndex) {
        let id = self.watch_id(position);
        self.agenda_mut().named_watches.insert(id);
    }
}
