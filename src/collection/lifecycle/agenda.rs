//! What the person has yet to be shown, so that nothing loses its turn unseen. It holds no verdict:
//! without it, every link counts as listed and none as fresh.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{By, ItemId, ItemIndex, Layer, State};
use crate::model::{Timestamp, UnknownFields, is_default};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Agenda {
    /// The links that are fresh, or that the drip released and `today` has not listed.
    #[serde(rename = "turns", skip_serializing_if = "is_default")]
    agenda_entries: BTreeMap<ItemId, AgendaEntry>,
    /// When fresh links last joined the queue, and how many did on that day.
    #[serde(skip_serializing_if = "is_default")]
    pub fresh_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub fresh_count: usize,
    /// The events that began the watches which `today` has named.
    #[serde(skip_serializing_if = "is_default")]
    named_watches: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub sitting_offered_at: Option<Timestamp>,
    /// The time of the last call in which something timed out.
    #[serde(skip_serializing_if = "is_default")]
    pub last_expiry_at: Option<Timestamp>,
    /// The days on which the clock has lain behind the record, since it was last believed.
    #[serde(skip_serializing_if = "is_default")]
    pub doubted_days: BTreeSet<String>,
    #[serde(flatten)]
    unknown: UnknownFields,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgendaEntry {
    /// The item's latest event at the time. A decision after it, by any program, ends the turn.
    since: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub fresh: bool,
    /// When a fresh link was saved. For a link that was saved again, the item has only the first date.
    #[serde(skip_serializing_if = "is_default")]
    saved_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub listed: bool,
    #[serde(flatten)]
    unknown: UnknownFields,
}

impl State {
    pub fn agenda_mut(&mut self) -> &mut Agenda {
        Arc::make_mut(&mut self.header.agenda)
    }

    pub fn agenda_entry(&self, position: ItemIndex) -> Option<&AgendaEntry> {
        let item = self.item(position);
        let agenda_entry = self.header.agenda.agenda_entries.get(&item.id)?;
        let mut later = item.standing_events().take_while(|(index, _)| *index > agenda_entry.since);
        later.all(|(_, event)| !matches!(event.by, By::Caller(_))).then_some(agenda_entry)
    }

    pub fn is_fresh(&self, position: ItemIndex) -> bool {
        self.agenda_entry(position).is_some_and(|agenda_entry| agenda_entry.fresh)
    }

    /// Whether its turn has come, and no `today` has shown it since.
    pub fn was_never_listed(&self, position: ItemIndex) -> bool {
        self.agenda_entry(position).is_some_and(|agenda_entry| !agenda_entry.listed)
    }

    /// The links that have yet to be listed and are still in a source, oldest first.
    pub fn unlisted(&self) -> Vec<ItemIndex> {
        let all = self.header.agenda.agenda_entries.keys().filter_map(|id| self.history_of(&id.0));
        let mut unlisted: Vec<_> = all.filter(|at| self.was_never_listed(*at)).collect();
        unlisted.retain(|at| self.status(*at).is_at_hand() && !self.status(*at).is_protected);
        unlisted.sort_by_key(|at| self.item(*at).added_at);
        unlisted
    }

    /// Those of them that are not in the queue.
    pub fn held_back(&self) -> Vec<ItemIndex> {
        let mut links = self.unlisted();
        links.retain(|at| matches!(self.status(*at).layer, Layer::Inbox | Layer::Lapsed));
        links
    }

    /// When a fresh link was saved. `None` for any other.
    pub fn fresh_since(&self, position: ItemIndex) -> Option<Timestamp> {
        let agenda_entry = self.agenda_entry(position).filter(|agenda_entry| agenda_entry.fresh)?;
        agenda_entry.saved_at.or(self.item(position).added_at)
    }

    /// A link that is fresh stays so.
    pub fn add_to_agenda(&mut self, position: ItemIndex) {
        let (fresh, saved_at) = (self.is_fresh(position), self.fresh_since(position));
        let since = self.item(position).latest_index();
        self.set_agenda_entry(
            position,
            Some(AgendaEntry { since, fresh, saved_at, ..AgendaEntry::default() }),
        );
    }

    pub fn add_fresh_to_agenda(&mut self, position: ItemIndex, saved_at: Timestamp) {
        let (since, saved_at) = (self.item(position).latest_index(), Some(saved_at));
        self.set_agenda_entry(
            position,
            Some(AgendaEntry { since, fresh: true, saved_at, ..AgendaEntry::default() }),
        );
    }

    pub(super) fn set_agenda_entry(
        &mut self,
        position: ItemIndex,
        agenda_entry: Option<AgendaEntry>,
    ) {
        let id = self.item(position).id.clone();
        match agenda_entry {
            Some(agenda_entry) => self.agenda_mut().agenda_entries.insert(id, agenda_entry),
            None => self.agenda_mut().agenda_entries.remove(&id),
        };
    }

    pub fn remove_from_agenda(&mut self, position: ItemIndex) {
        if self.agenda_entry(position).is_some() {
            let id = self.item(position).id.clone();
            self.agenda_mut().agenda_entries.remove(&id);
        }
    }

    pub fn set_listed(&mut self, position: ItemIndex, listed: bool) {
        let id = self.item(position).id.clone();
        self.agenda_mut()
            .agenda_entries
            .entry(id)
            .and_modify(|agenda_entry| agenda_entry.listed = listed);
    }

    /// A listed link's turn is kept while it is pending, to show it as fresh. An unlisted one's is
    /// kept for good, since an undo may revive it.
    pub fn prune_agenda(&mut self) {
        let is_pending = |at: ItemIndex| self.status(at).layer == Layer::Pending;
        let listed = self
            .header
            .agenda
            .agenda_entries
            .iter()
            .filter(|(_, agenda_entry)| agenda_entry.listed);
        let past = listed.filter(|(id, _)| !self.find(&id.0).is_some_and(is_pending));
        for id in past.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.agenda_mut().agenda_entries.remove(&id);
        }
    }

    fn watch_id(&self, position: ItemIndex) -> String {
        let item = self.item(position);
        item.event_id(item.latest_watch().unwrap_or(0))
    }

    pub fn is_watch_named(&self, position: ItemIndex) -> bool {
        self.header.agenda.named_watches.contains(&self.watch_id(position))
    }

    pub fn name_watch(&mut self, position: ItemIndex) {
        if !self.is_watch_named(position) {
            let id = self.watch_id(position);
            self.agenda_mut().named_watches.insert(id);
        }
    }
}
