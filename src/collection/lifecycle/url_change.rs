//! A new address is the same bookmark. An item's id follows from its URL, so its record is copied to
//! the new one, and the old record retires: it stays, in no listing or count.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::changes::{Edit, Retirement, is_same_tag};
use super::decide::Call;
use super::intake::blank;
use super::item_source::ItemSource;
use super::{Item, ItemIndex, Layer, State, Status};
use crate::model::{SourceId, Text};

/// The sources in which copies go from one item to one URL, and those that then have none left.
#[derive(Default)]
pub struct UrlChange {
    pub sources: Vec<SourceId>,
    pub left: Vec<SourceId>,
}

/// By item and new URL.
pub type UrlChanges = BTreeMap<(ItemIndex, Text), UrlChange>;

/// Returns, for each passage, the item of its URL, and whether the record was copied there.
/// Otherwise that is another link's, which it joins.
pub fn carry(state: &mut State, url_changes: &UrlChanges) -> Vec<(ItemIndex, bool)> {
    let are_copied = which_are_copied(state, url_changes);
    let records: Vec<_> = url_changes.keys().map(|(from, _)| state.item(*from).clone()).collect();
    let new = url_changes
        .keys()
        .zip(&are_copied)
        .filter(|((_, url), is_copied)| **is_copied && state.find_url(url).is_none());
    state.append(
        new.map(|((from, url), _)| blank(state, url, state.item(*from).entered_at)).collect(),
    );
    let targets = url_changes.keys().filter_map(|(_, url)| state.find_url(url));
    let outcomes: Vec<_> = targets.zip(are_copied).collect();
    let agenda_entries: Vec<_> =
        url_changes.keys().map(|(from, _)| state.agenda_entry(*from).cloned()).collect();

    // All leave before any arrives, since one link may take the URL that another gives up.
    for (((from, _), url_change), &(to, is_copied)) in url_changes.iter().zip(&outcomes) {
        let mut item = state.item(*from).clone();
        if !url_change.empties(&item) {
            item.sources.retain(|entry| !url_change.left.contains(&entry.source));
        } else if !is_copied && was_only_lent(state, *from) {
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
        let (mut item, record) = (state.item(to).clone(), &records[at]);
        if is_copied {
            let title = if record.title == record.url { &item.url } else { &record.title }.clone();
            item = Item { id: item.id, url: item.url, title, source_gone: true, ..record.clone() };
            state.set_agenda_entry(to, agenda_entries[at].clone());
        }
        list(&mut item, record, &url_change.sources);
        state.revise(to, item);
    }
    outcomes
}

/// Whether the item is a dropped link's, and what leaves it now is another link that had been given
/// its address. The record must then not retire, or the drop could no longer be undone.
fn was_only_lent(state: &State, position: ItemIndex) -> bool {
    let was_joined = state.item(position).changes.iter().any(|changes| !changes.joins.is_empty());
    was_joined && state.status(position).is_dropped()
}

/// A former address that is saved again is a link of its own, so that a decision on it can be undone.
pub fn revive(state: &mut State, position: ItemIndex) {
    state.revise(position, Item { source_gone: false, ..state.item(position).clone() });
}

/// A record may be copied over only while it lives on elsewhere, so that none is ever lost.
fn which_are_copied(state: &State, url_changes: &UrlChanges) -> Vec<bool> {
    let emptied =
        url_changes.iter().filter(|((from, _), url_change)| url_change.empties(state.item(*from)));
    let mut vacated: HashSet<_> = emptied.map(|((from, _), _)| *from).collect();
    loop {
        let is_free = |at| vacated.contains(&at) || state.item(at).is_superseded();
        let mut claimed = HashSet::default();
        let is_copied = |(from, url): &(ItemIndex, Text)| {
            state.find_url(url).is_none_or(|at| is_free(at) && !state.item(*from).is_superseded())
                && claimed.insert(url.clone())
        };
        let are_copied: Vec<_> = url_changes.keys().map(is_copied).collect();
        let copied = url_changes.keys().zip(&are_copied).filter(|(_, is_copied)| **is_copied);
        let left: HashSet<_> =
            copied.map(|((from, _), _)| *from).filter(|from| vacated.contains(from)).collect();
        if left.len() == vacated.len() {
            return are_copied;
        }
        vacated = left;
    }
}

impl UrlChange {
    fn empties(&self, item: &Item) -> bool {
        !self.left.is_empty()
            && (item.source_gone
                || item.sources.iter().all(|entry| self.left.contains(&entry.source)))
    }
}

/// Gives the item what `record` says of these sources.
fn list(item: &mut Item, record: &Item, sources: &[SourceId]) {
    let is_new = |entry: &&ItemSource| {
        sources.contains(&entry.source) && (item.source_gone || !item.is_in(&entry.source))
    };
    let spelt = |entry: &ItemSource| {
        let is_plain = item.folder == record.folder;
        let folders =
            if is_plain { entry.folders.clone() } else { record.folders_in(entry).into() };
        ItemSource { folders, ..entry.clone() }
    };
    let listings: Vec<_> = record.sources.iter().filter(is_new).map(spelt).collect();
    if std::mem::take(&mut item.source_gone) && !listings.is_empty() {
        item.sources.clear();
    }
    item.sources.extend(listings);
}

/// Gives `to` the tags and the note of `from`, and its verdict if that is the stronger.
pub fn join(state: &mut State, call: &Call, from: ItemIndex, to: ItemIndex) {
    let strength = |status: &Status| match status.layer {
        Layer::Kept => 3,
        Layer::Watching => 2,
        _ => u8::from(!status.is_dropped()),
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
