//! One source's wanted tree, from the state and back into it; and which copies a drop covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::addresses::follow_addresses;
use super::hidden_roots::with_stand_ins;
use super::lag::{applied_plans, lags_behind};
use super::replay::Sparing;
use super::seen::EntryId;
use super::tracker::Tracker;
use super::wanted::{Fate, Wanted, WantedEntry};
use super::{migration, records};
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::{DropReason, DropRecord};
use crate::collection::lifecycle::ledger::{Act, Cause, Ledger, Presence};
use crate::collection::lifecycle::{Item, ItemIndex, Layer, Move, State};
use crate::model::text::{counted, cut};
use crate::model::{FolderPath, Reading, Scan, SourceId, SourceKind, Text, Timestamp};

/// The most letters of a title that a warning quotes.
const NAME_LIMIT: usize = 50;

pub struct SourceTree {
    pub source: SourceId,
    pub wanted: Wanted,
    /// What the source was read as, unless its items' records stand in for it.
    pub reading: Option<Arc<Reading>>,
    /// False for a browser that could not be read whole. Its tree is shown, and nothing is done to it.
    pub is_reliable: bool,
    /// It is a profile on another computer that an applied plan has not reached. It is not reliable.
    pub is_behind: bool,
    /// False also for a profile with no link at all, as while a sync fills it anew.
    shows_copies: bool,
    /// What `record` stores.
    ledger: Arc<Ledger>,
    /// The items whose drops were made while this source could not be asked, and are covered now.
    covered: Vec<ItemIndex>,
}

impl SourceTree {
    /// A tree for each scan, and for each further source that the state knows. For a profile that
    /// lags behind, the records are truer than the scan, so its tree is made from those.
    pub fn all(state: &State, scans: &[Scan]) -> Vec<SourceTree> {
        let scanned = scans.iter().filter_map(|scan| SourceTree::of(state, scan));
        let (behind, mut trees): (Vec<_>, Vec<_>) = scanned.partition(|tree| tree.is_behind);
        let read: Vec<_> = trees.iter().map(|tree| &tree.source).collect();
        for (source, reading) in records::readings(state, &read) {
            let is_behind = behind.iter().any(|tree| tree.source == source);
            let tree = SourceTree::new(state, source, &reading, None);
            trees.push(SourceTree { is_behind, ..tree });
        }
        trees
    }

    /// `None` if the scan failed.
    pub fn of(state: &State, scan: &Scan) -> Option<SourceTree> {
        let reading = scan.outcome.as_ref().ok()?;
        let mut tree =
            SourceTree::new(state, scan.source.id.clone(), reading, Some(reading.clone()));
        if scan.source.kind == SourceKind::Export && tree.is_reliable {
            tree.drop_every_copy(state, reading);
        }
        Some(tree)
    }

    fn new(
        state: &State,
        source: SourceId,
        reading: &Reading,
        real: Option<Arc<Reading>>,
    ) -> SourceTree {
        let is_whole = if real.is_some() { !reading.is_incomplete() } else { !source.is_profile() };
        let derive = |ledger: &Ledger| Wanted::derive(state, ledger, reading, real.is_none());
        let stored = match state.header.ledgers.get(&source) {
            Some(stored) => stored.clone(),
            None => Arc::new(migration::migrate(state, &source, reading, &derive)),
        };
        let mut wanted = derive(&stored);
        let created_at = if source.is_profile() { reading.created_at().next() } else { None };
        let is_behind = is_whole && created_at.is_some_and(|at| lags_behind(&stored, &wanted, at));
        let is_reliable = is_whole && !is_behind;
        let shows_copies = is_reliable && (wanted.seen.has_links() || !source.is_profile());
        let covered = if shows_copies { uncovered_drops(state, &source) } else { Vec::new() };
        if !covered.is_empty() {
            wanted = derive(&cover_as_listed(state, &source, &wanted, &covered));
        }
        if let Some(ledger) = with_stand_ins(&wanted).filter(|_| source.is_profile()) {
            wanted = derive(&ledger);
        }
        if let Some(created_at) = created_at {
            Arc::make_mut(&mut wanted.ledger).applied = applied_plans(&stored, &wanted, created_at);
        }
        // Sharing an unchanged ledger lets the store see at once that there is nothing to save.
        if wanted.ledger == stored {
            wanted.ledger = stored.clone();
        }
        let ledger = match state.header.ledgers.contains_key(&source) {
            // An earlier release's indexes mean nothing until the links beside them are there.
            false if !shows_copies && real.is_some() => Arc::default(),
            _ if is_reliable => wanted.ledger.clone(),
            _ => stored,
        };
        SourceTree {
            source,
            wanted,
            reading: real,
            is_reliable,
            is_behind,
            shows_copies,
            ledger,
            covered,
        }
    }

    /// We cannot follow what happens to an export file, so there a drop covers every copy of its URL.
    /// Only a copy that is dated later than the drop is known to have been saved again.
    fn drop_every_copy(&mut self, state: &State, reading: &Reading) {
        let dropped: Vec<_> = state.having(|status| status.is_dropped()).collect();
        let mut copies = self.wanted.copies_of(state, &dropped);
        copies.retain(|&(position, id)| {
            let entry = &self.wanted.entries[id];
            let dropped_at = state.item(position).standing_decision().map(|event| event.at);
            matches!(entry.fate, Fate::Stays | Fate::Spared(Sparing::Changed | Sparing::Left))
                && entry.content.added_at() <= dropped_at
        });
        if !copies.is_empty() {
            let ledger = self.wanted.with_drops(state, &copies).ledger;
            self.wanted = Wanted::derive(state, &ledger, reading, false);
            self.ledger = self.wanted.ledger.clone();
        }
    }

    /// Stores what was seen. Every change starts with it, so that its steps come after the person's.
    pub fn record(&self, state: &mut State) {
        if !self.ledger.is_blank() {
            state.set_ledger(&self.source, self.ledger.clone());
        }
        for &position in &self.covered {
            let item = state.item(position);
            let Some(event) = item.lapse_event() else { continue };
            let unread = item.sources.iter().map(|entry| entry.source.clone()).collect();
            state.amend(position, |changes| {
                if changes.drops.iter().all(|record| record.event != event) {
                    changes.drops.push(DropRecord {
                        event,
                        reason: DropReason::Unknown,
                        unread,
                        unknown: Default::default(),
                    });
                }
                for record in changes.drops.iter_mut().filter(|record| record.event == event) {
                    record.unread.retain(|source| *source != self.source);
                }
            });
        }
        let is_readdressed = |entry: &WantedEntry| {
            let url = entry.node.and_then(|node| self.wanted.ledger.nodes[node].address());
            url.zip(entry.content.as_link()).is_some_and(|(url, link)| *url != link.url)
        };
        if self.is_reliable && self.wanted.entries.iter().any(is_readdressed) {
            follow_addresses(state);
        }
    }

    /// What the person should hear before they delete the holding folder.
    pub fn holding_warnings(&self) -> Vec<String> {
        let wanted = &self.wanted;
        let (strays, foreign) = (wanted.strays().count(), wanted.foreign().count());
        let mut warnings = Vec::new();
        if let Some(first) = wanted.strays().next() {
            let [link, folder] =
                [first, wanted.entries[first].parent].map(|id| wanted.entries[id].content.title());
            warnings.push(format!(
                "{}: the holding folder has {} that Apply did not put there, such as \"{}\" in \"{}\". Tell \
                 the user not to delete the folder yet. They can drag such a link out, or you can find it \
                 with search_bookmarks and file it with organize and toFolder.",
                self.source,
                counted(strays, "link"),
                cut(&link, NAME_LIMIT),
                cut(&folder, NAME_LIMIT),
            ));
        }
        if foreign > 0 {
            warnings.push(format!(
                "{}: a holding folder that was filled on another computer, or under another state folder, has \
                 {}. They are not taken in; the user should look them over before deleting it.",
                self.source,
                counted(foreign, "link")
            ));
        }
        warnings
    }

    /// Says where that goes which cannot go where it belongs.
    pub fn stand_in_warnings(&self) -> Vec<String> {
        let wanted = &self.wanted;
        let is_new_stand_in = |id: &&EntryId| {
            let detail = wanted.tracked(**id).and_then(|node| node.detail.as_ref());
            wanted.entries[**id].fate == Fate::Arrives && detail.is_some_and(|it| it.stands_in)
        };
        let paths = wanted.folders.iter().filter(is_new_stand_in).filter_map(|id| wanted.path(*id));
        let warning = |path: &FolderPath| {
            format!(
                "The browser hides a top folder that is empty, and nothing can be put there. Tell the \
                 user that what belongs in it goes to {} instead.",
                path.typed()
            )
        };
        paths.map(warning).collect()
    }

    /// Says which changes of address the page leaves out, to save a keyword.
    pub fn keyword_warning(&self) -> Option<String> {
        let wanted = &self.wanted;
        let count = wanted.order.iter().filter(|id| wanted.would_delete_keyword(**id)).count();
        (count > 0).then(|| {
            format!(
                "The page leaves out the new address of {}. Another bookmark has that address and a keyword, \
                 which Firefox would delete. Remove one of the two keywords in Firefox, and export again.",
                counted(count, "link")
            )
        })
    }

    /// The scan as `intake` is to see it.
    pub fn as_seen(&self, scan: &Scan) -> Scan {
        let outcome = scan.outcome.clone().map(|reading| self.wanted.as_seen(&reading));
        Scan { source: scan.source.clone(), outcome }
    }
}

impl Wanted {
    /// The copies of these items that the person has not deleted, wherever they are.
    pub fn copies_of(&self, state: &State, items: &[ItemIndex]) -> Vec<(ItemIndex, EntryId)> {
        if items.is_empty() {
            return Vec::new();
        }
        let by_url: HashMap<_, _> = items.iter().map(|at| (&*state.item(*at).url, *at)).collect();
        let exists = |id: &EntryId| match self.tracked(*id) {
            Some(node) => node.presence != Presence::DeletedByUser,
            None => self.seen.is_shown(*id),
        };
        let copy = |id: EntryId| Some((*by_url.get(&*self.bookmark(id)?.url)?, id));
        self.order.iter().copied().filter_map(copy).filter(|(_, id)| exists(id)).collect()
    }

    /// The links that stay out only because the person unticked their addition or their return.
    pub fn unticked_arrivals(&self) -> impl Iterator<Item = (EntryId, &Text)> {
        let can_be_asked_for =
            |id: &&EntryId| self.is_unticked_arrival(**id) && !self.entries[**id].is_protected;
        self.order
            .iter()
            .filter(can_be_asked_for)
            .filter_map(|id| Some((*id, &self.bookmark(*id)?.url)))
    }

    /// A tracker in which each copy is dropped under the event by which its item is lapsed.
    pub fn with_drops(&self, state: &State, copies: &[(ItemIndex, EntryId)]) -> Tracker<'_> {
        let mut tracker = self.tracker();
        tracker.track_copies(&copies.iter().map(|(at, _)| &*state.item(*at).url).collect());
        for &(position, entry) in copies {
            let item = state.item(position);
            tracker.drop_under(item, entry, item.drop_reason().unwrap_or(DropReason::Unknown));
        }
        tracker
    }

    /// Whether the copy lies where the item's record lists one, and was saved by `time`.
    pub fn is_as_recorded(
        &self,
        id: EntryId,
        item: &Item,
        source: &SourceId,
        time: Timestamp,
    ) -> bool {
        let (folder, added_at) = (self.seen_folder_of(id), self.entries[id].content.added_at());
        let listings = item.sources.iter().filter(|listing| listing.source == *source);
        let mut folders = listings.flat_map(|listing| item.folders_in(listing));
        // A record may hold a path only as joined text.
        folders.any(|listed| listed.as_deref() == folder.as_deref())
            && (!item.source_gone || added_at.is_some())
            && added_at <= item.added_at.max(Some(time))
    }
}

impl Tracker<'_> {
    fn drop_under(&mut self, item: &Item, entry: EntryId, reason: DropReason) {
        let node = self.track(entry);
        if let Some(event) = item.lapse_event() {
            self.ledger.add_step(node, Act::Drop(reason), Cause::verdict(item, event));
        }
    }
}

/// Records the copies that these moves drop: those that their items have now. A profile that was
/// never taken in is left out, since nobody has seen its copies. `is_dropped_whole` names the folders
/// that were dropped with their links, whose empty subfolders are to go along.
pub fn cover_drops(
    state: &mut State,
    trees: &[SourceTree],
    moves: &[Move],
    reason: DropReason,
    is_dropped_whole: &dyn Fn(&SourceTree, EntryId) -> bool,
) {
    let is_drop = |done: &&Move| {
        done.to == Layer::Lapsed && state.item(done.item).history[done.event].undoes().is_none()
    };
    let drops: Vec<_> = moves.iter().filter(is_drop).collect();
    for done in &drops {
        let record = DropRecord {
            event: done.event,
            reason,
            unread: Vec::new(),
            unknown: Default::default(),
        };
        state.amend(done.item, |changes| changes.drops.push(record));
    }
    let items: Vec<_> = drops.iter().map(|done| done.item).collect();
    for tree in trees {
        if !tree.shows_copies {
            put_off(state, tree, &items);
            continue;
        }
        let mut copies = tree.wanted.copies_of(state, &items);
        copies.retain(|&(position, entry)| match reason {
            _ if tree.wanted.is_our_addition(entry) => true,
            // Undoing a save takes back what we added, and not what the person saved themselves.
            DropReason::Unsaved => tree.source.is_saved(),
            _ => state.has_seen(state.item(position), &tree.source),
        });
        if !copies.is_empty() {
            let mut tracker = tree.wanted.with_drops(state, &copies);
            drop_empty_subfolders(&mut tracker, state, tree, &copies, is_dropped_whole);
            state.set_ledger(&tree.source, tracker.ledger);
        }
    }
    follow_addresses(state);
}

/// A new decision to keep or watch these items overrules an untick of their addition or return.
/// `trees` are from after that decision.
pub fn ask_again(state: &mut State, trees: &[SourceTree], moves: &[Move], stamp: &EditStamp) {
    let urls: HashSet<_> = moves.iter().map(|done| state.item(done.item).url.clone()).collect();
    for SourceTree { source, wanted, .. } in trees.iter().filter(|tree| tree.is_reliable) {
        let asked = wanted.unticked_arrivals().filter(|(_, url)| urls.contains(*url));
        let slots: Vec<_> = asked
            .filter_map(|(id, _)| wanted.entries[id].node.zip(wanted.wanted_slot(id)))
            .collect();
        if slots.is_empty() {
            continue;
        }
        let mut ledger = (*wanted.ledger).clone();
        for (node, slot) in slots {
            ledger.add_step(node, Act::Put(slot), Cause::Edit(stamp.clone()));
        }
        state.set_ledger(source, ledger);
    }
}

/// Leaves the covering of these items' latest drops in a source until it can be read.
fn put_off(state: &mut State, tree: &SourceTree, items: &[ItemIndex]) {
    let copies = tree.wanted.copies_of(state, items);
    let added =
        copies.iter().filter(|(_, entry)| tree.wanted.is_our_addition(*entry)).map(|(at, _)| *at);
    let is_listed = |at: &ItemIndex| state.item(*at).is_in(&tree.source);
    let concerned: BTreeSet<_> = items.iter().copied().filter(is_listed).chain(added).collect();
    for position in concerned {
        state.amend(position, |changes| {
            if let Some(record) = changes.drops.last_mut() {
                record.unread.push(tree.source.clone());
            }
        });
    }
}

/// Each goes under the verdict of one link of the dropped folder: while that link stays, so does all.
fn drop_empty_subfolders(
    tracker: &mut Tracker,
    state: &State,
    tree: &SourceTree,
    copies: &[(ItemIndex, EntryId)],
    is_dropped_whole: &dyn Fn(&SourceTree, EntryId) -> bool,
) {
    let wanted = &tree.wanted;
    // For each folder, the dropped folder that it is or lies in.
    let mut within = vec![None; wanted.entries.len()];
    for &id in wanted.folders.iter().filter(|id| wanted.stays(**id)) {
        let is_outermost = || !wanted.is_root(id) && is_dropped_whole(tree, id);
        within[id] = within[wanted.entries[id].parent].or_else(|| is_outermost().then_some(id));
    }
    let verdicts: HashMap<_, _> = copies
        .iter()
        .filter_map(|(item, entry)| Some((within[wanted.entries[*entry].parent]?, *item)))
        .collect();
    for &id in &wanted.folders {
        if let Some(item) = within[id]
            .filter(|outermost| *outermost != id)
            .and_then(|outermost| verdicts.get(&outermost))
        {
            tracker.drop_under(state.item(*item), id, DropReason::Along);
        }
    }
}

/// The items that were dropped by a program that records no copies, or while the source was unread.
fn uncovered_drops(state: &State, source: &SourceId) -> Vec<ItemIndex> {
    let is_uncovered = |position: &ItemIndex| {
        let item = state.item(*position);
        match item.drop_record() {
            Some(record) => record.unread.contains(source),
            None => item.is_in(source),
        }
    };
    state.having(|status| status.has_uncovered_drop).filter(is_uncovered).collect()
}

/// Such a drop covers the copies that the item's record lists, and that are no younger than it.
fn cover_as_listed(
    state: &State,
    source: &SourceId,
    wanted: &Wanted,
    items: &[ItemIndex],
) -> Ledger {
    let mut copies = wanted.copies_of(state, items);
    copies.retain(|&(position, entry)| {
        let item = state.item(position);
        let dropped_at = item.standing_decision().map_or(item.entered_at, |event| event.at);
        let is_listed = || {
            !wanted.seen.is_shown(entry) || wanted.is_as_recorded(entry, item, source, dropped_at)
        };
        wanted.is_our_addition(entry)
            || (item.drop_reason() != Some(DropReason::Unsaved) && is_listed())
    });
    let mut tracker = wanted.with_drops(state, &copies);
    copies.retain(|&(position, entry)| {
        let item = state.item(position);
        wanted.seen.is_shown(entry)
            && item.drop_record().is_none()
            && migration::was_left_out(state, source, item)
    });
    let exported = copies
        .iter()
        .map(|(_, entry)| (tracker.track(*entry), Act::Drop(DropReason::Page)))
        .collect();
    migration::note_export(&mut tracker.ledger, state, exported);
    tracker.ledger
}
