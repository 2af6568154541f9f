//! Finding the copies of a link in a wanted tree, and saying which of them a drop covers.
//!
//! A verdict is about a link, but a step is about one copy. Usually a drop is turned into steps at
//! once, in `verdicts.rs`. That cannot be done if the browser was unreadable at the time, or if the
//! Node package made the drop. Such a drop is "uncovered", and is covered here at the next reading.

use foldhash::HashMap;

use super::migration;
use super::seen::EntryId;
use super::tracker::Tracker;
use super::wanted::Wanted;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Act, Cause, Ledger};
use crate::collection::lifecycle::{Item, ItemIndex, State};
use crate::model::{SourceId, Text, Timestamp};

impl Wanted {
    /// The copies of these items that the person has not deleted, wherever they are.
    pub fn copies_of(&self, state: &State, items: &[ItemIndex]) -> Vec<(ItemIndex, EntryId)> {
        if items.is_empty() {
            return Vec::new();
        }
        let by_url: HashMap<_, _> = items.iter().map(|at| (&*state.item(*at).url, *at)).collect();
        let exists = |id: &EntryId| match self.tracked(*id) {
            Some(node) => !node.is_deleted(),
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

    /// A tracker with a new step that drops each of these copies. Its cause is the drop of the copy's item.
    pub fn with_drops(&self, state: &State, copies: &[(ItemIndex, EntryId)]) -> Tracker<'_> {
        let mut tracker = self.tracker();
        tracker.track_copies(&copies.iter().map(|(at, _)| &*state.item(*at).url).collect());
        for &(position, entry) in copies {
            let item = state.item(position);
            tracker.drop_under(item, entry, item.drop_reason().unwrap_or(DropReason::Unknown));
        }
        tracker
    }

    /// Whether the copy lies in a folder that the item's record lists, and was saved no later than `time`.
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
    pub(super) fn drop_under(&mut self, item: &Item, entry: EntryId, reason: DropReason) {
        let node = self.track(entry);
        if let Some(event) = item.lapse_event() {
            self.ledger.add_step(node, Act::Drop(reason), Cause::verdict(item, event));
        }
    }
}

/// The dropped items whose copies in this source have no step yet.
pub fn uncovered_drops(state: &State, source: &SourceId) -> Vec<ItemIndex> {
    let is_uncovered = |position: &ItemIndex| {
        let item = state.item(*position);
        match item.drop_record() {
            Some(record) => record.unread.contains(source),
            None => item.is_in(source),
        }
    };
    state.having(|status| status.has_uncovered_drop).filter(is_uncovered).collect()
}

/// The ledger with steps for these uncovered drops. Each covers only the copies that the item's record
/// lists, and that were saved before the drop. If the record says `Work`, a copy in `Home` stays.
pub fn cover_as_listed(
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
    // The first release may have exported some of these drops already.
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
