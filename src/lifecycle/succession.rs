//! A new address is the same bookmark. An item's id follows from its URL, so its record is copied to
//! the new one, and the old record retires: it stays, in no listing or count.

use std::collections::BTreeMap;

use super::changes::{Edit, Retirement, is_same_tag};
use super::decide::Call;
use super::intake::blank;
use super::item::ItemSource;
use super::{Item, Layer, Position, State, Status};
use crate::model::{SourceId, Text};

/// The sources in which copies go from one item to one URL, and those that then have none left.
#[derive(Default)]
pub struct Passage {
    pub sources: Vec<SourceId>,
    pub left: Vec<SourceId>,
}

/// Returns the items whose URL was in use, each with the item that has it.
pub fn carry(
    state: &mut State,
    passages: BTreeMap<(Position, Text), Passage>,
) -> Vec<(Position, Position)> {
    let is_in_use = |at: &Position| !state.status(*at).is_retired;
    let mut taken: BTreeMap<_, _> = BTreeMap::new();
    let mut blanks = Vec::new();
    for (from, url) in passages.keys() {
        if !taken.contains_key(url) {
            let known = state.find_url(url);
            // Its own earlier record is behind the times. Another's is as that link was.
            let is_own =
                |at: Position| !is_in_use(&at) && state.find(&state.item(at).id.0) == Some(*from);
            taken.insert(url.clone(), !known.is_none_or(is_own));
            blanks.extend(known.is_none().then(|| blank(state, url, state.item(*from).entered_at)));
        }
    }
    state.append(blanks);

    // All are read before any is written, since one link may take the URL that another leaves.
    let records: Vec<_> = passages.keys().map(|(from, _)| state.item(*from).clone()).collect();
    let (mut joins, mut heirs) = (Vec::new(), BTreeMap::new());
    for (((from, url), passage), record) in passages.iter().zip(&records) {
        let Some(to) = state.find_url(url) else { continue };
        let mut item = state.item(to).clone();
        if taken.insert(url.clone(), true) == Some(true) {
            joins.push((*from, to));
        } else {
            let title = if record.title == record.url { url } else { &record.title }.clone();
            item = Item { id: item.id, url: item.url, title, source_gone: true, ..record.clone() };
            heirs.insert(*from, item.id.clone());
            state.share_turn(*from, to);
        }
        list(&mut item, record, &passage.sources);
        state.revise(to, item);
    }
    for ((from, _), Passage { left, .. }) in &passages {
        let mut item = state.item(*from).clone();
        if item.sources.iter().any(|entry| !left.contains(&entry.source)) && !item.source_gone {
            item.sources.retain(|entry| !left.contains(&entry.source));
        } else if !state.status(*from).is_retired && !left.is_empty() {
            state.end_turn(*from);
            let successor = heirs.remove(from);
            item.source_gone = true;
            item.changes.get_or_insert_default().retired = Some(Retirement { successor });
        }
        state.revise(*from, item);
    }
    joins
}

/// Gives the item what `record` says of these sources.
fn list(item: &mut Item, record: &Item, sources: &[SourceId]) {
    let is_new = |entry: &&ItemSource| {
        sources.contains(&entry.source)
            && (item.source_gone || item.sources.iter().all(|it| it.source != entry.source))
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
pub fn join(state: &mut State, call: &Call, from: Position, to: Position) {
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
    let mut edit = Edit::blank(call.deed(state));
    edit.add_tags = item.tags();
    edit.add_tags.retain(|tag| !had.iter().any(|other| is_same_tag(tag, other)));
    edit.note = match (state.item(to).latest_note(), item.latest_note()) {
        (Some(first), Some(second)) if first != second => Some(format!("{first}\n{second}").into()),
        (Some(_), _) => None,
        (None, note) => note.cloned(),
    };
    if edit.annotates() {
        state.amend(to, |changes| changes.edits.push(edit));
    }
}
