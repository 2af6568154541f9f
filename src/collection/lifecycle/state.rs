//! The state in memory: all items, their indexes, and a journal of what has changed.
//!
//! A call changes the state in place. The store then either saves the changed items and calls
//! `commit`, or calls `roll_back`. Say a call drops item 7: the journal keeps item 7 as it was,
//! `changed_items` gives `[7]`, and `roll_back` would put the original back.
//!
//! An existing item must change only through `edit`, which keeps the journal, the item's `Status`
//! and the version up to date. Items are never removed or reordered, except that `roll_back`
//! removes those that were never saved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::agenda::Agenda;
use super::changes::Changes;
use super::ledger::{Act, Ledger};
use super::near_copies::NearCopies;
use super::rule::Rule;
use super::short_ids::{self, AmbiguousId, ShortIds};
use super::{Batch, Event, Item, ItemId, LapsedBy, Layer, Move};
use crate::model::source::KnownSource;
use crate::model::tree::Metadata;
use crate::model::{Link, Source, SourceId, Text, Timestamp, UnknownFields};

/// How many URL changes an id is followed through. An edited file could hold a circle of them.
const MAX_SUCCESSORS: usize = 1000;

/// An item's index in the state. Saved items are never removed or reordered, so it stays valid.
pub type ItemIndex = usize;

/// All of the state that is not an item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    pub revision: u64,
    pub last_drip_at: Option<Timestamp>,
    /// Tells "nothing scanned yet" from "scanned, and empty".
    pub first_intake_at: Option<Timestamp>,
    /// Oldest first.
    pub batches: Arc<Vec<Batch>>,
    pub sources: Vec<KnownSource>,
    /// Only for the sources in which something has been changed or exported.
    pub ledgers: BTreeMap<SourceId, Arc<Ledger>>,
    pub agenda: Arc<Agenda>,
    /// Oldest first, with those that were forgotten or undone.
    pub rules: Arc<Vec<Rule>>,
    pub unknown: UnknownFields,
}

/// The facts about an item that most calls need, derived from it and kept apart, so that a pass
/// over all items is cheap.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub layer: Layer,
    pub entered_at: Timestamp,
    /// When the watch ends, if it was given an end date.
    pub until: Option<Timestamp>,
    /// The item timed out while it was being watched.
    pub was_watched: bool,
    /// A read-later service marks the link as read or archived.
    pub is_read: bool,
    pub source_gone: bool,
    /// All its copies were given other URLs. See `url_change`.
    pub is_retired: bool,
    /// The link lies in a protected folder. This is not stored: `State::mark` sets it.
    pub is_protected: bool,
    /// Only profiles that are not on this computer hold the link. `State::mark` sets this too.
    pub is_away: bool,
    /// Some event is dated after `entered_at`, as happens when the computer's date is set back.
    pub has_later_event: bool,
    pub lapsed_by: Option<LapsedBy>,
    /// The item has `Changes`.
    pub has_changes: bool,
    /// Some event of the item belongs to a batch.
    pub has_batches: bool,
    /// The item is dropped, and some source's ledger may still lack the steps that drop its copies.
    pub has_uncovered_drop: bool,
}

impl Status {
    fn of(item: &Item) -> Status {
        let lapsed_by = item.lapsed_by();
        let is_watch = |(_, event): (usize, &Event)| event.layer == Layer::Watching;
        Status {
            layer: item.layer,
            entered_at: item.entered_at,
            until: item.watched_until(),
            was_watched: lapsed_by == Some(LapsedBy::Expiry)
                && item.standing_events().nth(1).is_some_and(is_watch),
            is_read: item.source_metadata().any(|metadata| metadata.read),
            source_gone: item.source_gone,
            is_retired: item.retirement().is_some(),
            is_protected: false,
            is_away: false,
            has_later_event: item.history.iter().any(|event| event.at > item.entered_at),
            lapsed_by,
            has_changes: item.changes.is_some(),
            has_batches: item.history.iter().any(|event| event.batch().is_some()),
            has_uncovered_drop: lapsed_by == Some(LapsedBy::Drop)
                && item.drop_record().is_none_or(|record| !record.unread.is_empty()),
        }
    }

    /// The status of the item after a change. What `State::mark` set is kept.
    fn renewed(self, item: &Item) -> Status {
        Status { is_protected: self.is_protected, is_away: self.is_away, ..Status::of(item) }
    }

    /// Whether some source on this computer holds the link.
    pub fn is_at_hand(&self) -> bool {
        !self.source_gone && !self.is_away
    }

    pub fn is_dropped(&self) -> bool {
        self.lapsed_by == Some(LapsedBy::Drop)
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self.layer, Layer::Inbox | Layer::Pending) || self.has_timed_out()
    }

    pub fn has_timed_out(&self) -> bool {
        self.lapsed_by == Some(LapsedBy::Expiry)
    }

    pub fn can_drip(&self) -> bool {
        self.layer == Layer::Inbox && self.is_at_hand() && !self.is_read && !self.is_protected
    }

    /// Whether the link waits in the queue for a decision.
    pub fn is_open(&self) -> bool {
        self.layer == Layer::Pending && self.is_at_hand()
    }
}

/// Versions are counted for the whole process, so that none is used twice, not even by a state that
/// was loaded anew or after a change was rolled back.
static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

#[derive(Debug, Default)]
pub struct State {
    /// Raised by every change to an item, a ledger or a rule. Whatever was derived from them, such as a
    /// catalog, is valid for as long as the version stays the same.
    version: u64,
    pub header: Header,
    /// For each source, the URLs that the first release left out of its latest export. That release
    /// kept them in a file beside the state, so the store adds them when it loads such a state.
    pub left_out_by_first_release: BTreeMap<SourceId, BTreeSet<Text>>,
    items: Vec<Item>,
    statuses: Vec<Status>,
    indexes: Indexes,
    journal: Journal,
}

/// Each index is built on first use. None depends on an item's layer, so a decision leaves them
/// valid.
#[derive(Debug, Default)]
struct Indexes {
    by_id: OnceLock<HashMap<ItemId, ItemIndex>>,
    by_url: OnceLock<HashMap<Text, ItemIndex>>,
    oldest_first: OnceLock<Vec<ItemIndex>>,
    near_copies: OnceLock<NearCopies>,
    short_ids: OnceLock<ShortIds>,
}

/// What is needed to return to the state as it was at the last commit.
#[derive(Debug, Default)]
struct Journal {
    header: Header,
    item_count: usize,
    /// The items that have been edited since, as they were.
    originals: BTreeMap<ItemIndex, Item>,
    /// An item has been added or revised, so a rollback must discard the indexes.
    affects_indexes: bool,
    version: u64,
}

impl State {
    pub fn new(header: Header, items: Vec<Item>) -> State {
        let statuses = items.iter().map(Status::of).collect();
        let mut state = State { header, items, statuses, ..State::default() };
        state.raise_version();
        state.commit();
        state
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn item(&self, position: ItemIndex) -> &Item {
        &self.items[position]
    }

    pub fn status(&self, position: ItemIndex) -> &Status {
        &self.statuses[position]
    }

    /// The items whose status passes `test`, in stored order. Never a retired one.
    pub fn having(&self, test: impl Fn(&Status) -> bool) -> impl Iterator<Item = ItemIndex> {
        let passes = move |status: &Status| !status.is_retired && test(status);
        (0..self.statuses.len()).filter(move |position| passes(self.status(*position)))
    }

    pub fn count(&self, test: impl Fn(&Status) -> bool) -> usize {
        self.having(test).count()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn raise_version(&mut self) {
        self.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether the person can have seen the item's copies in this source.
    pub fn has_seen(&self, item: &Item, source: &SourceId) -> bool {
        self.has_taken_in(source) || item.is_in(source)
    }

    pub fn has_taken_in(&self, source: &SourceId) -> bool {
        self.header.sources.iter().any(|known| known.taken_in && known.id == *source)
    }

    /// Sets which items lie in a protected folder, and which only absent profiles hold. Replaces
    /// the earlier marks.
    pub fn mark(&mut self, protected: &[ItemIndex], away: &[ItemIndex]) {
        self.statuses.iter_mut().for_each(|it| (it.is_protected, it.is_away) = (false, false));
        protected.iter().for_each(|position| self.statuses[*position].is_protected = true);
        away.iter().for_each(|position| self.statuses[*position].is_away = true);
    }

    pub fn has_protected_folders(&self) -> bool {
        self.header.ledgers.values().any(|ledger| !ledger.protections(self).is_empty())
    }

    pub fn known_source(&self, id: &SourceId) -> Option<&KnownSource> {
        self.header.sources.iter().find(|known| known.id == *id)
    }

    /// Adds the source if it is not known yet.
    pub fn known_source_mut(&mut self, id: &SourceId) -> &mut KnownSource {
        let sources = &mut self.header.sources;
        let index = sources.iter().position(|known| known.id == *id).unwrap_or_else(|| {
            sources.push(KnownSource { id: id.clone(), ..KnownSource::default() });
            sources.len() - 1
        });
        &mut sources[index]
    }

    pub fn remember_source(&mut self, source: &Source) -> &mut KnownSource {
        let known = self.known_source_mut(&source.id);
        known.path = source.path.to_string_lossy().into();
        known.imported = source.is_one_off;
        known
    }

    /// The link with the tags, note and keyword that edits gave its item.
    pub fn annotated(&self, link: Arc<Link>) -> Arc<Link> {
        let item = self.find_url(&link.url).map(|position| self.item(position));
        let Some(item) = item.filter(|item| !item.edits().is_empty()) else { return link };
        let given = link.metadata.as_deref().cloned().unwrap_or_default();
        let note = item.edited_note().or(given.note.as_ref()).cloned();
        let keyword = given.keyword.as_ref().or(item.edited_keyword()).cloned();
        let metadata =
            Metadata { tags: item.edit_tags(&given.tags), note, keyword, ..given }.boxed();
        Arc::new(Link { metadata, ..(*link).clone() })
    }

    /// Whether the person has ever unticked a change that would add a link or put one back. That is
    /// recorded as a drop by hand.
    pub fn has_unticked_arrivals(&self) -> bool {
        let mut steps = self.header.ledgers.values().flat_map(|ledger| &ledger.steps);
        steps.any(|step| step.is_by_hand() && matches!(step.act, Act::Drop(_)))
    }

    pub fn has_ever_intaken(&self) -> bool {
        self.header.first_intake_at.is_some() || !self.items.is_empty()
    }

    /// The item that an id names now. If `a` was given the URL `b`, the id of `a` finds `b`.
    pub fn find(&self, id: &str) -> Option<ItemIndex> {
        self.follow(id, true)
    }

    /// The item that holds the events which were recorded under this id. Unlike `find`, this stays
    /// with `a` if `a` joined an existing `b`, because a join copies no history.
    pub fn history_of(&self, id: &str) -> Option<ItemIndex> {
        self.follow(id, false)
    }

    /// Like `having`, but includes the retired items that joined another link, since they still
    /// hold their own histories.
    pub fn with_histories(
        &self,
        test: impl Fn(&Status) -> bool,
    ) -> impl Iterator<Item = ItemIndex> {
        let is_superseded = |at| self.status(at).is_retired && self.item(at).is_superseded();
        (0..self.items.len()).filter(move |at| test(self.status(*at)) && !is_superseded(*at))
    }

    fn follow(&self, id: &str, follows_joins: bool) -> Option<ItemIndex> {
        let index = || self.items.iter().map(|item| item.id.clone()).zip(0..).collect();
        let by_id = self.indexes.by_id.get_or_init(index);
        let successor = |at: &ItemIndex| {
            let retirement = self.item(*at).retirement()?;
            let is_followed = follows_joins || !retirement.is_joined;
            if is_followed { by_id.get(&retirement.successor).copied() } else { None }
        };
        std::iter::successors(by_id.get(id).copied(), successor).take(MAX_SUCCESSORS).last()
    }

    fn short_ids(&self) -> &ShortIds {
        self.indexes.short_ids.get_or_init(|| ShortIds::among(&self.items))
    }

    pub fn short_id(&self, position: ItemIndex) -> &str {
        self.short_ids().shorten(position, &self.item(position).id.0)
    }

    /// Replaces each short id by the whole id, also in an event's id such as `3fa9c1#2`. An unknown
    /// id stays as it is.
    pub fn expand_ids<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a mut String>,
    ) -> Result<(), AmbiguousId> {
        for id in ids {
            let (prefix, event) = id.split_at(id.rfind('#').unwrap_or(id.len()));
            if prefix.len() >= short_ids::MIN_LENGTH
                && self.find(id).or(self.find(prefix)).is_none()
                && let Some(whole) = self.short_ids().expand(prefix)?
            {
                *id = whole + event;
            }
        }
        Ok(())
    }

    /// Builds the index by URL ahead of time, since nearly every call that reads the sources needs
    /// it.
    pub fn build_indexes(&self) {
        self.by_url();
    }

    fn by_url(&self) -> &HashMap<Text, ItemIndex> {
        let index = || self.items.iter().map(|item| item.url.clone()).zip(0..).collect();
        self.indexes.by_url.get_or_init(index)
    }

    pub fn find_url(&self, url: &str) -> Option<ItemIndex> {
        self.by_url().get(url).copied()
    }

    /// All items: the undated ones first, then the rest from the oldest on. Ties go by folder and
    /// id.
    pub fn oldest_first(&self) -> &[ItemIndex] {
        self.indexes.oldest_first.get_or_init(|| {
            let mut dated: Vec<_> = self.items.iter().map(|item| item.added_at).zip(0..).collect();
            let tie = |position: ItemIndex| (&self.item(position).folder, &self.item(position).id);
            dated.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| tie(a.1).cmp(&tie(b.1))));
            dated.into_iter().map(|(_, position)| position).collect()
        })
    }

    pub fn near_copies(&self) -> &NearCopies {
        self.indexes.near_copies.get_or_init(|| NearCopies::among(&self.items))
    }

    /// Moves an item to the event's layer.
    pub(super) fn record(&mut self, position: ItemIndex, event: Event) -> Move {
        let (from, to) = (self.item(position).layer, event.layer);
        self.edit(position, |item| item.record(event));
        Move { item: position, from, to, event: self.item(position).latest_index() }
    }

    /// Sets when the item's timer started, for an item that entered its layer under a wrong clock.
    pub(super) fn restart_clock(&mut self, position: ItemIndex, now: Timestamp) {
        self.edit(position, |item| item.entered_at = now);
    }

    /// Changes what is recorded of an item beside its history.
    pub fn amend(&mut self, position: ItemIndex, change: impl FnOnce(&mut Changes)) {
        self.edit(position, |item| change(item.changes.get_or_insert_default()));
    }

    pub fn set_ledger(&mut self, source: &SourceId, ledger: impl Into<Arc<Ledger>>) {
        let ledger = ledger.into();
        if self.header.ledgers.get(source) != Some(&ledger) {
            self.header.ledgers.insert(source.clone(), ledger);
            self.raise_version();
        }
    }

    /// Replaces an item by a version with the same id and URL. A retired item that is in a source
    /// again is no longer retired.
    pub(super) fn revise(&mut self, position: ItemIndex, mut revised: Item) {
        if !revised.source_gone
            && let Some(changes) = &mut revised.changes
        {
            changes.retired = None;
        }
        self.edit(position, |item| *item = revised);
        self.journal.affects_indexes = true;
        self.indexes.oldest_first.take();
    }

    pub(super) fn append(&mut self, items: Vec<Item>) {
        if items.is_empty() {
            return;
        }
        self.statuses.extend(items.iter().map(Status::of));
        self.items.extend(items);
        self.journal.affects_indexes = true;
        self.indexes = Indexes::default();
        self.raise_version();
    }

    fn edit(&mut self, position: ItemIndex, change: impl FnOnce(&mut Item)) {
        let item = &mut self.items[position];
        if position < self.journal.item_count {
            self.journal.originals.entry(position).or_insert_with(|| item.clone());
        }
        change(item);
        self.statuses[position] = self.statuses[position].renewed(item);
        self.raise_version();
    }

    /// The ledgers as they were at the last commit.
    pub fn saved_ledgers(&self) -> &BTreeMap<SourceId, Arc<Ledger>> {
        &self.journal.header.ledgers
    }

    pub fn has_changes(&self) -> bool {
        self.header != self.journal.header || self.changed_items().next().is_some()
    }

    /// The items edited or added since the last commit, in order.
    pub fn changed_items(&self) -> impl Iterator<Item = ItemIndex> {
        self.journal.originals.keys().copied().chain(self.journal.item_count..self.items.len())
    }

    /// Makes the present state the one that `roll_back` returns to.
    pub fn commit(&mut self) {
        let (header, item_count) = (self.header.clone(), self.items.len());
        self.journal = Journal { header, item_count, version: self.version, ..Journal::default() };
    }

    /// Discards every change since the last commit.
    pub fn roll_back(&mut self) {
        let journal = std::mem::take(&mut self.journal);
        self.header = journal.header;
        self.version = journal.version;
        self.items.truncate(journal.item_count);
        self.statuses.truncate(journal.item_count);
        for (position, original) in journal.originals {
            self.statuses[position] = self.statuses[position].renewed(&original);
            self.items[position] = original;
        }
        if journal.affects_indexes {
            self.indexes = Indexes::default();
        }
        self.commit();
    }
}
