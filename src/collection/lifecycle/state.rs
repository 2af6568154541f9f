//! All items, with the indexes that keep a call quick and the journal that lets the
//! store take a change back or save just what changed.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::agenda::Agenda;
use super::changes::Changes;
use super::ledger::{Act, Ledger};
use super::near_copies::NearCopies;
use super::short_ids::{self, AmbiguousId, ShortIds};
use super::{Batch, Event, Item, ItemId, LapsedBy, Layer, Move};
use crate::model::source::KnownSource;
use crate::model::tree::Metadata;
use crate::model::{Link, Source, SourceId, Text, Timestamp, UnknownFields};

/// Ends a circle that an edited file could hold.
const MAX_SUCCESSORS: usize = 1000;

/// An item's place in the state. Items are never removed or reordered, so it lasts.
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
    pub unknown: UnknownFields,
}

/// What every call asks of every item, packed so that a pass over all of them is cheap.
#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub layer: Layer,
    pub entered_at: Timestamp,
    /// The end of a watch that was given one.
    pub until: Option<Timestamp>,
    /// It has timed out as a watch.
    pub was_watched: bool,
    /// Its service marks it as read or archived.
    pub is_read: bool,
    pub source_gone: bool,
    pub is_retired: bool,
    /// These two are never stored. Each call sets them from the sources, with `State::mark`.
    pub is_protected: bool,
    pub is_away: bool,
    /// Some event of it is dated later than its present clock, as after a change of the date.
    pub has_later_event: bool,
    pub lapsed_by: Option<LapsedBy>,
    pub has_changes: bool,
    /// Some call has moved it between layers.
    pub has_batches: bool,
    /// It is dropped, and some source's ledger has yet to hear of that.
    pub has_uncovered_drop: bool,
}

impl Status {
    fn of(item: &Item) -> Status {
        let Item { layer, entered_at, source_gone, .. } = *item;
        let lapsed_by = item.lapsed_by();
        let has_uncovered_drop = lapsed_by == Some(LapsedBy::Drop)
            && item.drop_record().is_none_or(|record| !record.unread.is_empty());
        let has_changes = item.changes.is_some();
        let is_watch = |(_, event): (usize, &Event)| event.layer == Layer::Watching;
        let was_watched = lapsed_by == Some(LapsedBy::Expiry)
            && item.standing_events().nth(1).is_some_and(is_watch);
        let (until, is_read) = (item.watched_until(), item.source_metadata().any(|it| it.read));
        Status {
            layer,
            entered_at,
            until,
            was_watched,
            is_read,
            source_gone,
            is_retired: item.retirement().is_some(),
            is_protected: false,
            is_away: false,
            has_later_event: item.history.iter().any(|event| event.at > entered_at),
            lapsed_by,
            has_changes,
            has_batches: item.history.iter().any(|event| event.batch().is_some()),
            has_uncovered_drop,
        }
    }

    /// The status of the item after a change, which has no effect on the marks.
    fn renewed(self, item: &Item) -> Status {
        Status { is_protected: self.is_protected, is_away: self.is_away, ..Status::of(item) }
    }

    /// Whether some source that is on this computer holds it.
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

    /// It waits for a decision today.
    pub fn is_open(&self) -> bool {
        self.layer == Layer::Pending && self.is_at_hand()
    }
}

/// Versions are counted for the whole process, so that none is used twice, not even by a state that
/// was loaded anew or after a change was rolled back.
static NEXT_VERSION: AtomicU64 = AtomicU64::new(1);

#[derive(Debug, Default)]
pub struct State {
    /// Raised by every change to an item or a ledger. What is derived from them holds while it lasts.
    version: u64,
    pub header: Header,
    /// For each source, the URLs that the first release left out of its latest export. That release
    /// kept them in a file beside the state, so the store adds them when it loads such a state.
    pub left_out_by_first_release: BTreeMap<SourceId, BTreeSet<Text>>,
    items: Vec<Item>,
    statuses: Vec<Status>,
    has_marks: bool,
    indexes: Indexes,
    journal: Journal,
}

/// Each is built on first use. None depends on an item's layer, so decisions keep them.
#[derive(Debug, Default)]
struct Indexes {
    by_id: OnceLock<HashMap<ItemId, ItemIndex>>,
    by_url: OnceLock<HashMap<Text, ItemIndex>>,
    oldest_first: OnceLock<Vec<ItemIndex>>,
    near_copies: OnceLock<NearCopies>,
    short_ids: OnceLock<ShortIds>,
}

/// The state as it was last saved, as far as it differs.
#[derive(Debug, Default)]
struct Journal {
    header: Header,
    item_count: usize,
    originals: BTreeMap<ItemIndex, Item>,
    revised: bool,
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
        let passing = self
            .statuses
            .iter()
            .enumerate()
            .filter(move |(_, status)| !status.is_retired && test(status));
        passing.map(|(position, _)| position)
    }

    pub fn count(&self, test: impl Fn(&Status) -> bool) -> usize {
        self.having(test).count()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    fn raise_version(&mut self) {
        self.version = NEXT_VERSION.fetch_add(1, Ordering::Relaxed);
    }

    /// Whether the person can have seen the item's copies in this source.
    pub fn has_seen(&self, item: &Item, source: &SourceId) -> bool {
        self.has_taken_in(source) || item.is_in(source)
    }

    pub fn has_taken_in(&self, source: &SourceId) -> bool {
        self.header.sources.iter().any(|known| known.taken_in && known.id == *source)
    }

    /// Says which items lie in a protected folder, and which only an absent profile holds.
    pub fn mark(&mut self, protected: &[ItemIndex], away: &[ItemIndex]) {
        if self.has_marks {
            self.statuses.iter_mut().for_each(|it| (it.is_protected, it.is_away) = (false, false));
        }
        protected.iter().for_each(|position| self.statuses[*position].is_protected = true);
        away.iter().for_each(|position| self.statuses[*position].is_away = true);
        self.has_marks = !protected.is_empty() || !away.is_empty();
    }

    pub fn has_protected_folders(&self) -> bool {
        self.header.ledgers.values().any(|ledger| !ledger.protections(self).is_empty())
    }

    pub fn known_source(&self, id: &SourceId) -> Option<&KnownSource> {
        self.header.sources.iter().find(|known| known.id == *id)
    }

    /// Adds it if it is not known yet.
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

    /// Whether the person has ever unticked an addition or a return, which is recorded as a drop by hand.
    pub fn has_unticked_arrivals(&self) -> bool {
        let mut steps = self.header.ledgers.values().flat_map(|ledger| &ledger.steps);
        steps.any(|step| step.is_by_hand() && matches!(step.act, Act::Drop(_)))
    }

    pub fn has_ever_intaken(&self) -> bool {
        self.header.first_intake_at.is_some() || !self.items.is_empty()
    }

    /// A link's earlier ids still name it.
    pub fn find(&self, id: &str) -> Option<ItemIndex> {
        self.follow(id, true)
    }

    /// The item that has the events which were recorded under that id.
    pub fn history_of(&self, id: &str) -> Option<ItemIndex> {
        self.follow(id, false)
    }

    /// Like `having`, but also those that have joined another and keep a history of their own.
    pub fn with_histories(
        &self,
        test: impl Fn(&Status) -> bool,
    ) -> impl Iterator<Item = ItemIndex> {
        let is_current =
            |at: &ItemIndex| !self.statuses[*at].is_retired || !self.item(*at).is_superseded();
        (0..self.items.len()).filter(move |at| test(&self.statuses[*at])).filter(is_current)
    }

    fn follow(&self, id: &str, follows_joins: bool) -> Option<ItemIndex> {
        let index = || self.items.iter().map(|item| item.id.clone()).zip(0..).collect();
        let by_id = self.indexes.by_id.get_or_init(index);
        let successor = |at: &ItemIndex| {
            let retirement = self.statuses[*at].is_retired.then(|| self.item(*at).retirement());
            by_id.get(&retirement?.filter(|it| follows_joins || !it.is_joined)?.successor).copied()
        };
        std::iter::successors(by_id.get(id).copied(), successor).take(MAX_SUCCESSORS).last()
    }

    fn short_ids(&self) -> &ShortIds {
        self.indexes.short_ids.get_or_init(|| ShortIds::among(&self.items))
    }

    pub fn short_id(&self, position: ItemIndex) -> &str {
        self.short_ids().shorten(&self.items, &self.item(position).id.0)
    }

    /// Spells out each short id, also at the start of an event's id. An unknown one stays as it is.
    pub fn expand_ids<'a>(
        &self,
        ids: impl IntoIterator<Item = &'a mut String>,
    ) -> Result<(), AmbiguousId> {
        for id in ids {
            let (prefix, event) = id.split_at(id.rfind('#').unwrap_or(id.len()));
            if prefix.len() >= short_ids::MIN_LENGTH
                && self.find(id).or(self.find(prefix)).is_none()
                && let Some(whole) = self.short_ids().expand(&self.items, prefix)?
            {
                *id = whole + event;
            }
        }
        Ok(())
    }

    /// Does ahead of time what nearly every call that looks at the sources would do first.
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

    /// Undated items, then the rest by age; ties by folder and id.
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

    /// For an item that entered its layer under a wrong clock.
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

    /// Replaces what the sources say of an item.
    pub(super) fn revise(&mut self, position: ItemIndex, mut revised: Item) {
        if let Some(changes) = revised.changes.as_mut().filter(|_| !revised.source_gone) {
            changes.retired = None;
        }
        self.edit(position, |item| *item = revised);
        self.journal.revised = true;
        self.indexes.oldest_first.take();
    }

    pub(super) fn append(&mut self, mut items: Vec<Item>) {
        if items.is_empty() {
            return;
        }
        self.statuses.extend(items.iter().map(Status::of));
        if self.items.is_empty() {
            self.items = items;
        } else {
            self.items.append(&mut items);
        }
        self.journal.revised = true;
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

    /// As they were at the last commit.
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

    pub fn commit(&mut self) {
        let (header, item_count) = (self.header.clone(), self.items.len());
        self.journal = Journal { header, item_count, version: self.version, ..Journal::default() };
    }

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
        if journal.revised {
            self.indexes = Indexes::default();
        }
        self.commit();
    }
}
