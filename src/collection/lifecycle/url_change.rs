//! What happens to an item when its bookmark is given another URL.
//!
//! To the person it is still the same bookmark, so it must keep its verdict, history, tags and
//! note. But an item's id is derived from its URL, so the item cannot simply be edited. Say that
//! the URL `a` becomes `b`:
//!
//! - If no item has the URL `b`, the record of `a` is **copied** to a new item.
//! - If `b` is already another link, `a` **joins** it. `b` keeps its own history, and `join` gives
//!   it the tags and note of `a`, and the verdict of `a` if that is the stronger.
//!
//! Either way, `a` **retires** once none of its copies is left. A retired item is in no listing or
//! count, and its id leads to `b`. No record is ever deleted.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::changes::{Edit, Retirement, is_same_tag};
use super::decide::Call;
use super::intake::blank;
use super::{Item, ItemIndex, Layer, State, Status};
use crate::model::{SourceId, Text};

/// The copies of one item that are given one new URL.
#[derive(Default)]
pub struct UrlChange {
    /// The sources in which a copy is given the new URL.
    pub sources: Vec<SourceId>,
    /// Those of `sources` in which no wanted copy has the old URL afterwards.
    pub left: Vec<SourceId>,
}

/// The key is the item that has the old URL, and the new URL.
pub type UrlChanges = BTreeMap<(ItemIndex, Text), UrlChange>;

/// Carries each item's record over to its new URL. For each change, returns the item that has the
/// new URL, and whether the record was copied there. If it was not, that item is another link, and
/// the caller is to `join` the two.
pub fn carry(state: &mut State, url_changes: &UrlChanges) -> Vec<(ItemIndex, bool)> {
    let are_copied = which_are_copied(state, url_changes);
    let (mut originals, mut new_items) = (Vec::new(), Vec::new());
    for ((from, url), &is_copied) in url_changes.keys().zip(&are_copied) {
        originals.push((state.item(*from).clone(), state.agenda_entry(*from).cloned()));
        if is_copied && state.find_url(url).is_none() {
            new_items.push(blank(state, url, state.item(*from).entered_at));
        }
    }
    state.append(new_items);
    let targets = url_changes.keys().filter_map(|(_, url)| state.find_url(url));
    let outcomes: Vec<_> = targets.zip(are_copied).collect();

    // Every link leaves its old URL before any arrives at a new one, because one link may take the
    // URL that another gives up, as when `a` and `b` swap addresses.
    for (((from, _), url_change), &(to, is_copied)) in url_changes.iter().zip(&outcomes) {
        let mut item = state.item(*from).clone();
        if !url_change.empties(&item) {
            item.sources.retain(|entry| !url_change.left.contains(&entry.source));
        } else if !is_copied && is_dropped_and_was_joined(state, *from) {
            item.source_gone = true;
        } else if item.retirement().is_none_or(|earlier| earlier.is_joined && is_copied) {
            let successor = state.item(to).id.clone();
            item.source_gone = true;
            item.changes.get_or_insert_default().retired =
                Some(Retirement { successor, is_joined: !is_copied });
        }
        state.revise(*from, item);
    }
    for (at, (url_change, &(to, is_copied))) in url_changes.values().zip(&outcomes).enumerate() {
        let (record, agenda_entry) = &originals[at];
        let mut item = state.item(to).clone();
        if is_copied {
            // An untitled link has its URL for a title, so that title changes with the URL.
            let title = if record.title == record.url { &item.url } else { &record.title }.clone();
            // `source_gone` makes `add_sources` replace the record's sources by those that changed.
            item = Item { id: item.id, url: item.url, title, source_gone: true, ..record.clone() };
            state.set_agenda_entry(to, agenda_entry.clone());
        }
        add_sources(&mut item, record, &url_change.sources);
        state.revise(to, item);
    }
    outcomes
}

/// Say `b` was dropped, then `a` was given the URL `b`, and now that bookmark is given yet another
/// URL. What leaves is really `a`, so `b` must not retire, or its drop could no longer be undone.
fn is_dropped_and_was_joined(state: &State, position: ItemIndex) -> bool {
    state.status(position).is_dropped() && !state.item(position).joins().is_empty()
}

/// Brings a retired item back, because its URL has been bookmarked again. It is then a link of its
/// own, so that a decision on it can be undone.
pub fn revive(state: &mut State, position: ItemIndex) {
    state.revise(position, Item { source_gone: false, ..state.item(position).clone() });
    show_if_timed_out(state, position);
}

/// Lets `today` show an item that was just revived, if its record says that it has timed out. That
/// time-out was about the bookmark which has left this URL. The person has not seen the new bookmark.
pub(super) fn show_if_timed_out(state: &mut State, position: ItemIndex) {
    if state.status(position).has_timed_out() {
        state.add_to_agenda(position);
    }
}

/// For each change, whether the record is copied to the new URL. Otherwise the link joins the item
/// that is there.
///
/// A record may be overwritten only if it lives on at another URL, so that none is ever lost. With
/// `a → b` and `b → c`, where `c` is new, `b` is copied to `c`, and so `a` may be copied over `b`.
/// But if `c` is another link, `b` only joins it and still needs its own record, so `a` joins `b`.
///
/// We first assume that every item which loses all its copies may be overwritten, and then rule out
/// those that turn out not to be copied anywhere, until nothing changes.
fn which_are_copied(state: &State, url_changes: &UrlChanges) -> Vec<bool> {
    let emptied = url_changes.iter().filter(|((from, _), it)| it.empties(state.item(*from)));
    let mut vacated: HashSet<_> = emptied.map(|((from, _), _)| *from).collect();
    loop {
        let is_free = |at| vacated.contains(&at) || state.item(at).is_superseded();
        let (mut claimed_urls, mut still_vacated) = (HashSet::default(), HashSet::default());
        let mut are_copied = Vec::new();
        for (from, url) in url_changes.keys() {
            let may_overwrite = |at| is_free(at) && !state.item(*from).is_superseded();
            // If several links are given the same URL, the first is copied and the others join it.
            let is_copied =
                state.find_url(url).is_none_or(may_overwrite) && claimed_urls.insert(url);
            if is_copied && vacated.contains(from) {
                still_vacated.insert(*from);
            }
            are_copied.push(is_copied);
        }
        if still_vacated.len() == vacated.len() {
            return are_copied;
        }
        vacated = still_vacated;
    }
}

impl UrlChange {
    /// Whether the change leaves the item with no copy in any source.
    fn empties(&self, item: &Item) -> bool {
        let leaves_every_source = item.sources.iter().all(|it| self.left.contains(&it.source));
        !self.left.is_empty() && (item.source_gone || leaves_every_source)
    }
}

/// Lists the item in each of `sources` as `record` was listed there. If the item had left every
/// source, these listings replace its old ones.
fn add_sources(item: &mut Item, record: &Item, sources: &[SourceId]) {
    let mut listings = record.sources.clone();
    listings.retain(|it| sources.contains(&it.source));
    listings.retain(|it| item.source_gone || !item.is_in(&it.source));
    if item.folder != record.folder {
        // An empty list of folders stands for the item's own folder, which is not the record's.
        listings.iter_mut().for_each(|it| it.folders = record.folders_in(it).into());
    }
    if item.source_gone && !listings.is_empty() {
        item.sources.clear();
    }
    item.source_gone = false;
    item.sources.extend(listings);
}

/// Gives `to` the tags, note and keyword of `from`, and its verdict if that is the stronger. From
/// the strongest down, the order is kept, watching, undecided and dropped. So giving a kept link
/// the URL of a dropped one does not drop it.
pub fn join(state: &mut State, call: &Call, from: ItemIndex, to: ItemIndex) {
    let strength = |status: &Status| match status.layer {
        Layer::Kept => 3,
        Layer::Watching => 2,
        _ if status.is_dropped() => 0,
        _ => 1,
    };
    let status = *state.status(from);
    if strength(&status) > strength(state.status(to)) {
        let layer = if status.has_timed_out() { Layer::Inbox } else { status.layer };
        let event = Call { until: status.until, ..call.clone() }.event(state, layer, None);
        let index = state.record(to, event).event;
        state.amend(to, |changes| changes.joins.push(index));
    }
    let (item, had) = (state.item(from), state.item(to).tags());
    let mut edit = Edit::blank(call.stamp(state));
    edit.add_tags = item.tags();
    edit.add_tags.retain(|tag| !had.iter().any(|other| is_same_tag(tag, other)));
    edit.note = match (state.item(to).latest_note(), item.latest_note()) {
        (Some(first), Some(second)) if !first.contains(&**second) => {
            Some(format!("{first}\n{second}").into())
        }
        (Some(_), _) => None,
        (None, note) => note.cloned(),
    };
    edit.keyword = item.edited_keyword().cloned();
    if edit.annotates() {
        state.amend(to, |changes| changes.edits.push(edit));
    }
}
