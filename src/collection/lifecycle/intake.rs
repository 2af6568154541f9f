//! Bringing the items in line with what the sources hold now: new URLs enter the inbox, and known
//! items follow their bookmarks' titles, folders and tags.
//!
//! An intake never removes an item or changes a verdict. It marks a link as gone only on the word
//! of sources that were read whole.

use foldhash::{HashMap, HashMapExt, HashSet};
use serde::Serialize;

use super::item_source::ItemSource;
use super::url_change::show_if_timed_out;
use super::{By, Event, Item, ItemId, Layer, State};
use crate::model::text::short_hash;
use crate::model::time::earliest;
use crate::model::tree::{Metadata, is_toolbar_name};
use crate::model::{Bookmark, Scan, SourceId, Text, Timestamp};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Bookmarks read, counting repeats.
    pub scanned: usize,
    pub added: usize,
    /// Known links that were edited, moved, removed from one source, or came back.
    pub reconciled: usize,
    /// Known links found in a further source.
    pub merged: usize,
    pub source_gone_marked: usize,
}

/// One bookmark, tied to the item that it is or will be.
struct Find<'a> {
    position: usize,
    source: &'a SourceId,
    bookmark: &'a Bookmark,
}

/// Takes in the scans. `drip` runs once the known items are up to date and before new ones arrive,
/// so that it releases no link that has just left the browser, and none that is new in these scans.
pub fn intake(
    state: &mut State,
    scans: &[Scan],
    now: Timestamp,
    drip: impl FnOnce(&mut State),
) -> Report {
    let finds = locate(state, scans);
    let whole_sources: Vec<_> =
        scans.iter().filter(|scan| scan.proves_absence()).map(|scan| &scan.source.id).collect();
    let mut report = Report { scanned: finds.len(), ..Report::default() };
    let mut groups = finds.chunk_by(|a, b| a.position == b.position).peekable();

    for position in 0..state.items().len() {
        let finds = groups.next_if(|group| group[0].position == position).unwrap_or_default();
        let known = state.item(position);
        if is_as_recorded(known, finds) {
            continue;
        }
        let mut revised = reconcile(known.clone(), finds, &whole_sources, now);
        if revised == *known {
            continue;
        }
        let is_new = |new: &ItemSource| !known.is_in(&new.source);
        if revised.source_gone && !known.source_gone {
            report.source_gone_marked += 1;
        } else if !known.source_gone && revised.sources.iter().any(is_new) {
            report.merged += 1;
        } else if is_visible_edit(known, &revised) {
            report.reconciled += 1;
        }
        note_lost_copies(known, &mut revised);
        let is_revived = known.retirement().is_some() && !revised.source_gone;
        state.revise(position, revised);
        if is_revived {
            show_if_timed_out(state, position);
        }
    }

    drip(state);

    let new_item =
        |finds: &[Find]| reconcile(blank(state, &finds[0].bookmark.link.url, now), finds, &[], now);
    let added: Vec<_> = groups.map(new_item).collect();
    report.added = added.len();
    state.append(added);

    for scan in scans {
        let known = state.remember_source(&scan.source);
        known.note_dates_of(scan);
        known.gone = false;
        known.taken_in |= scan.outcome.is_ok();
        known.failure = match &scan.outcome {
            Ok(reading) => reading.is_incomplete().then(|| "read in part".into()),
            Err(failure) => Some(failure.reason.name().into()),
        };
    }
    if !state.has_ever_intaken() && scans.iter().any(|scan| scan.outcome.is_ok()) {
        state.header.first_intake_at = Some(now);
    }
    report
}

/// A fast path for the usual case: the link has one copy, and nothing about it has changed. This
/// saves cloning nearly every item on every intake.
fn is_as_recorded(item: &Item, finds: &[Find]) -> bool {
    let ([entry], [Find { source, bookmark, .. }]) = (&item.sources[..], finds) else {
        return false;
    };
    let (link, is_plain) = (&bookmark.link, entry.folders.is_empty() && entry.toolbar.is_none());
    is_plain
        && !(item.source_gone || bookmark.on_toolbar)
        && (&entry.source, &item.folder, &item.title) == (*source, &bookmark.folder, &link.title)
        && item.added_at == link.added_at
        && entry.metadata == link.lasting_metadata()
}

/// Remembers the folders that have lost their copy of the link, so that a folder that was deleted
/// by mistake can come back whole. Going from `A` and `B` to just `A` loses `B`. Moving from `A` to
/// `B` loses nothing.
fn note_lost_copies(old: &Item, new: &mut Item) {
    let filed = |item: &Item| {
        let mut places = Vec::new();
        for entry in item.sources.iter().filter(|entry| entry.source.is_profile()) {
            let folders = item.folders_in(entry).iter().flatten();
            places.extend(folders.map(|folder| (entry.source.clone(), folder.clone())));
        }
        places
    };
    let (mut lost, kept) = (filed(old), filed(new));
    if kept.len() < lost.len() {
        let kept: HashSet<_> = kept.iter().collect();
        let known = &mut new.changes.get_or_insert_default().lost_from;
        lost.retain(|place| !kept.contains(place) && !known.contains(place));
        known.append(&mut lost);
    }
}

/// Whether the report should count the item as edited. A record from an older release may lack tags
/// and notes, and have its folder as plain text. Filling those in is no edit.
fn is_visible_edit(old: &Item, new: &Item) -> bool {
    fn places(item: &Item) -> impl Iterator<Item = Option<&str>> {
        item.all_folders().map(|place| place.map(|path| &**path))
    }
    let is_retagged =
        old.source_metadata().next().is_some() && !old.source_metadata().eq(new.source_metadata());
    (&old.title, old.added_at, old.source_gone, old.sources.len())
        != (&new.title, new.added_at, new.source_gone, new.sources.len())
        || !places(old).eq(places(new))
        || is_retagged
}

/// Every bookmark, sorted by its item. A new URL gets the index that its item will have.
fn locate<'a>(state: &State, scans: &'a [Scan]) -> Vec<Find<'a>> {
    let total = scans.iter().map(|scan| scan.bookmarks().len()).sum::<usize>();
    let mut new_urls = HashMap::with_capacity(total.saturating_sub(state.items().len()));
    let mut finds = Vec::with_capacity(total);
    for scan in scans {
        for bookmark in scan.bookmarks() {
            let url = &*bookmark.link.url;
            let next = state.items().len() + new_urls.len();
            let known = state.find_url(url);
            let position = known.unwrap_or_else(|| *new_urls.entry(url).or_insert(next));
            finds.push(Find { position, source: &scan.source.id, bookmark });
        }
    }
    finds.sort_by_key(|find| find.position);
    finds
}

/// A new inbox item that is in no source yet. The caller adds it to the state.
pub(super) fn blank(state: &State, url: &Text, now: Timestamp) -> Item {
    let mut id = short_hash(url.as_bytes(), 16);
    // Another program may have stored any string as an id, so this one may be taken.
    while state.find(&id).is_some() {
        id.push('x');
    }
    Item {
        id: ItemId(id.into()),
        url: url.clone(),
        title: url.clone(),
        folder: None,
        sources: Vec::with_capacity(1),
        added_at: None,
        layer: Layer::Inbox,
        entered_at: now,
        history: vec![Event::new(Layer::Inbox, now, By::System)],
        note: None,
        source_gone: false,
        changes: None,
        unknown: Default::default(),
    }
}

/// Updates an item from the bookmarks that were found of it. `whole_sources` were read whole, so a
/// link that one of them lacks has left it.
fn reconcile(mut item: Item, finds: &[Find], whole_sources: &[&SourceId], now: Timestamp) -> Item {
    let is_found = |entry: &ItemSource| finds.iter().any(|find| *find.source == entry.source);
    let has_left = |entry: &ItemSource| !is_found(entry) && whole_sources.contains(&&entry.source);
    if finds.is_empty() && !item.sources.iter().any(has_left) {
        return item;
    }
    // An empty list of folders stands for the item's own folder, which may change below. So spell
    // every list out now, and shorten them again at the end.
    let spelt: Vec<_> = item.sources.iter().map(|s| item.folders_in(s).into()).collect();
    item.sources.iter_mut().zip(spelt).for_each(|(entry, folders)| entry.folders = folders);

    if finds.is_empty() && item.sources.iter().all(has_left) {
        // Keep the last source, to say where the link was.
        item.sources.drain(..item.sources.len() - 1);
        item.source_gone = true;
    } else {
        let was_gone = std::mem::take(&mut item.source_gone);
        item.sources.retain(|entry| is_found(entry) || !(was_gone || has_left(entry)));
    }
    for in_source in finds.chunk_by(|a, b| a.source == b.source) {
        note_finds(&mut item, in_source, now);
    }
    describe(&mut item, finds);

    for entry in &mut item.sources {
        if *entry.folders == *std::slice::from_ref(&item.folder) {
            entry.folders = Box::default();
        }
    }
    item
}

/// Records what one source has of the item. `last_seen_at` changes only if the folders do, so that
/// scanning an unchanged source writes nothing.
fn note_finds(item: &mut Item, finds: &[Find], now: Timestamp) {
    let bookmarks = || finds.iter().map(|find| find.bookmark);
    for bookmark in bookmarks() {
        item.added_at = earliest(item.added_at, bookmark.link.added_at);
    }
    let mut seen = HashSet::default();
    let folders = bookmarks().map(|copy| &copy.folder).filter(|folder| seen.insert(*folder));
    let toolbar = bookmarks().filter(|copy| copy.on_toolbar).find_map(|copy| copy.folder.clone());
    let mut found = ItemSource {
        source: finds[0].source.clone(),
        last_seen_at: Some(now),
        folders: folders.cloned().collect(),
        toolbar: toolbar.filter(|name| !is_toolbar_name(name)),
        metadata: gathered_metadata(bookmarks()),
        unknown: Default::default(),
    };
    match item.sources.iter_mut().find(|entry| entry.source == found.source) {
        Some(known) => {
            let last_seen_at =
                if known.folders == found.folders { known.last_seen_at } else { Some(now) };
            if let (Some(old), Some(new)) = (&known.metadata, &mut found.metadata) {
                new.unknown = old.unknown.clone();
            }
            *known = ItemSource { last_seen_at, unknown: known.unknown.clone(), ..found };
        }
        None => item.sources.push(found),
    }
}

/// The tags of all copies, and the first note and keyword.
fn gathered_metadata<'a>(bookmarks: impl Iterator<Item = &'a Bookmark>) -> Option<Box<Metadata>> {
    let mut all = bookmarks.filter_map(|bookmark| bookmark.link.lasting_metadata());
    let mut gathered = all.next()?;
    let mut tags: HashSet<_> = gathered.tags.iter().cloned().collect();
    for other in all {
        gathered.tags.extend(other.tags.into_iter().filter(|tag| tags.insert(tag.clone())));
        gathered.read |= other.read;
        gathered.private |= other.private;
        gathered.note = gathered.note.or(other.note);
        gathered.keyword = gathered.keyword.or(other.keyword);
    }
    Some(gathered)
}

/// Sets the item's title and folder. Both follow one source, the first browser if there is any, so
/// that two sources which disagree do not overwrite each other on every intake. The other sources
/// only fill gaps.
fn describe(item: &mut Item, finds: &[Find]) {
    let browser = item.sources.iter().find(|entry| entry.source.is_profile());
    let Some(leader) = browser.or(item.sources.first()) else { return };

    let filed = std::iter::once(leader).chain(&item.sources);
    item.folder = filed.flat_map(|entry| entry.folders.iter().flatten()).next().cloned();

    let mut titled = finds.iter().filter(|find| {
        let title = &find.bookmark.link.title;
        !title.trim().is_empty() && *title != item.url
    });
    let fallback = if item.title == item.url { titled.clone().next() } else { None };
    if let Some(find) = titled.find(|find| *find.source == leader.source).or(fallback) {
        item.title = find.bookmark.link.title.clone();
    }
}
