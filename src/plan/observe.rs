//! The browser has the last word: bringing tracked copies in line with what a source holds.
//!
//! A copy that is as it was keeps waiting. One that is as we asked is done. One that changed in
//! any other way starts afresh, with no steps.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::lifecycle::changes::{Spot, TrackedCopy, is_same_title};
use crate::lifecycle::edit::FolderEdit;
use crate::lifecycle::{Item, State};
use crate::model::outline::Outline;
use crate::model::tree::Family;
use crate::model::{Bookmark, Reading, Scan, SourceId, Timestamp};

pub struct Observed {
    pub copy: TrackedCopy,
    /// Its place in the outline's bookmarks.
    pub live: Option<usize>,
}

/// Records what the sources that were read whole now show.
pub fn record_all(state: &mut State, scans: &[Scan]) {
    let tracked: Vec<_> = state.having(|status| status.is_tracked).collect();
    for (source, reading) in scans.iter().filter_map(Scan::whole) {
        for &position in &tracked {
            let item = state.item(position);
            let stored = || item.copies().iter().filter(|copy| copy.source == source.id);
            if stored().next().is_none() {
                continue;
            }
            let observed = observe(item, &source.id, reading);
            if !stored().eq(observed.iter().map(|own| &own.copy)) {
                state.amend(position, |changes| {
                    changes.copies.retain(|copy| copy.source != source.id);
                    changes.copies.extend(observed.into_iter().map(|own| own.copy));
                });
            }
        }
        for edit in state.header.folder_edits.iter_mut().filter(|edit| edit.source == source.id) {
            observe_folder(edit, &reading.outline);
        }
    }
}

/// Every copy that the item has or should have in one source, which was read whole.
pub fn observe(item: &Item, source: &SourceId, reading: &Reading) -> Vec<Observed> {
    let outline = &reading.outline;
    let stored: Vec<_> = item.copies().iter().filter(|copy| copy.source == *source).collect();
    let mut live: Vec<_> = outline.copies_of(&item.url).collect();
    if let Some(spelling) = item.respelt_in(source) {
        live.extend(outline.copies_of(&spelling));
    }
    let stored = bind_listed(item, stored, &live, outline);
    let (partners, unpaired) = pair(item, &stored, live, reading);

    let mut observed = Vec::with_capacity(stored.len() + unpaired.len());
    for (copy, partner) in stored.into_iter().zip(partners) {
        let found = partner.map(|at| fresh(source, outline, at));
        let copy = advance(item, copy, found, reading.tree.family);
        observed.extend(copy.map(|copy| Observed { copy, live: partner }));
    }
    for at in unpaired {
        observed.push(Observed { copy: fresh(source, outline, at), live: Some(at) });
    }
    observed
}

/// A bookmark as a copy with no steps.
pub fn fresh(source: &SourceId, outline: &Outline, at: usize) -> TrackedCopy {
    let Bookmark { link, folder, parent, index, .. } = &outline.bookmarks[at];
    let entry = &outline.folders[*parent];
    let spot = Spot { folder: folder.clone(), twin: entry.twin.clone(), title: link.title.clone() };
    TrackedCopy {
        source: source.clone(),
        guid: link.guid.clone(),
        added_at: link.added_at,
        in_account: entry.in_account,
        index: Some(*index),
        metadata: link.lasting_metadata(),
        origin: Some(spot.clone()),
        seen: Some(spot),
        ..TrackedCopy::default()
    }
}

/// Replaces each copy that is known only from the record by the bookmarks that it stands for.
fn bind_listed(
    item: &Item,
    stored: Vec<&TrackedCopy>,
    live: &[usize],
    outline: &Outline,
) -> Vec<TrackedCopy> {
    if stored.iter().all(|copy| copy.listed_at.is_none()) {
        return stored.into_iter().cloned().collect();
    }
    // A record may hold a path only as joined text.
    let mut by_folder: HashMap<_, Vec<usize>> = HashMap::new();
    for &at in live {
        by_folder.entry(outline.bookmarks[at].folder.as_deref()).or_default().push(at);
    }
    let mut bound = Vec::new();
    for copy in stored {
        if copy.listed_at.is_none() {
            bound.push(copy.clone());
            continue;
        }
        let folder = copy.origin.as_ref().and_then(|spot| spot.folder.as_deref());
        let mut there = by_folder.remove(&folder).unwrap_or_default();
        there
            .retain(|at| outline.bookmarks[*at].link.added_at <= copy.listed_at.max(item.added_at));
        if there.is_empty() {
            bound.push(TrackedCopy { listed_at: None, ..copy.clone() });
        }
        bound.extend(there.into_iter().map(|at| TrackedCopy {
            steps: copy.steps.clone(),
            exported: copy.exported.clone(),
            ..fresh(&copy.source, outline, at)
        }));
    }
    bound
}

/// An HTML file keeps a date only to the second.
fn second(at: Option<Timestamp>) -> Option<i64> {
    at.map(|at| at.0.div_euclid(1000))
}

/// For each stored copy the bookmark that it has become, and the bookmarks left over.
/// An import gives new guids, so place and date count too. The surest signs go first.
fn pair(
    item: &Item,
    stored: &[TrackedCopy],
    live: Vec<usize>,
    reading: &Reading,
) -> (Vec<Option<usize>>, Vec<usize>) {
    let bookmarks = &reading.outline.bookmarks;
    let mut pairing =
        Pairing { stored, bookmarks, partners: vec![None; stored.len()], unpaired: live };
    pairing.by(|copy| copy.guid.clone(), |own| own.link.guid.clone());
    pairing.by(
        |copy| copy.seen.clone().map(|spot| (spot.folder, spot.title, second(copy.added_at))),
        |own| Some((own.folder.clone(), own.link.title.clone(), second(own.link.added_at))),
    );
    let folder_of = |own: &Bookmark| Some(own.folder.clone());
    pairing.by(|copy| Some(copy.wanted(item)?.folder), folder_of);
    pairing.by(|copy| Some(copy.exported.last()?.clone()?.folder), folder_of);
    pairing.by(|copy| Some(copy.exported.first()?.clone()?.folder), folder_of);
    pairing.by(|copy| Some(copy.seen.clone()?.folder), folder_of);
    pairing.by(|copy| second(copy.added_at), |own| second(own.link.added_at));
    (pairing.partners, pairing.unpaired)
}

struct Pairing<'a> {
    stored: &'a [TrackedCopy],
    bookmarks: &'a [Bookmark],
    partners: Vec<Option<usize>>,
    unpaired: Vec<usize>,
}

impl Pairing<'_> {
    /// Pairs off those that are still single and have equal keys.
    fn by<Key: Eq + Hash>(
        &mut self,
        of_copy: impl Fn(&TrackedCopy) -> Option<Key>,
        of_bookmark: impl Fn(&Bookmark) -> Option<Key>,
    ) {
        if self.unpaired.is_empty() {
            return;
        }
        let mut single: Vec<_> =
            (0..self.stored.len()).filter(|at| self.partners[*at].is_none()).collect();
        // Of identical repeats, the one that is left is the one that was to stay.
        single.sort_by_key(|at| {
            let copy = &self.stored[*at];
            (copy.seen.is_none(), copy.promised().is_none())
        });
        let mut by_key: HashMap<Key, VecDeque<usize>> = HashMap::new();
        for at in single {
            if let Some(key) = of_copy(&self.stored[at]) {
                by_key.entry(key).or_default().push_back(at);
            }
        }
        self.unpaired.retain(|live| {
            let partner = of_bookmark(&self.bookmarks[*live])
                .and_then(|key| by_key.get_mut(&key)?.pop_front());
            partner.map(|at| self.partners[at] = Some(*live)).is_none()
        });
    }
}

/// The copy now that it was `found` so, or not at all. `None` once there is nothing to track.
fn advance(
    item: &Item,
    mut copy: TrackedCopy,
    found: Option<TrackedCopy>,
    family: Family,
) -> Option<TrackedCopy> {
    let spot = found.as_ref().and_then(|found| found.seen.clone());
    let wanted = copy.wanted(item);
    let is_overruled = if copy.is_same(&spot, &copy.seen) {
        // Deleted and saved again: a drop was not about this one.
        wanted.is_none() && found.as_ref().is_some_and(|found| is_remade(&copy, found, family))
    } else if was_asked(&copy, &wanted, &spot) {
        let mut exported = std::mem::take(&mut copy.exported);
        exported.retain(|asked| !copy.is_same(asked, &spot) && !copy.is_same(&wanted, &spot));
        copy.exported = exported;
        copy.arrived |= copy.origin.is_none();
        false
    } else {
        true
    };
    match found {
        Some(found) if is_overruled => {
            Some(TrackedCopy { overruled: !copy.steps.is_empty(), ..found })
        }
        // A link that we added and the person deleted is remembered, so as not to add it again.
        None if is_overruled => copy.origin.is_none().then(|| TrackedCopy {
            source: copy.source,
            overruled: true,
            ..TrackedCopy::default()
        }),
        Some(found) => Some(TrackedCopy {
            seen: spot,
            guid: found.guid,
            added_at: found.added_at,
            in_account: found.in_account,
            ..copy
        }),
        None => Some(TrackedCopy { seen: None, ..copy }),
    }
}

/// Whether our steps, or some of them, explain that the copy is now at `spot`.
fn was_asked(copy: &TrackedCopy, wanted: &Option<Spot>, spot: &Option<Spot>) -> bool {
    let asked = || copy.exported.iter().chain([wanted]);
    let Some(spot) = spot else { return asked().any(Option::is_none) };
    let known = || asked().chain([&copy.seen]).flatten();
    known().any(|own| copy.is_same_place(own, spot))
        && known().any(|own| is_same_title(&own.title, &spot.title))
}

fn is_remade(copy: &TrackedCopy, found: &TrackedCopy, family: Family) -> bool {
    if copy.guid.is_some() && copy.guid == found.guid {
        return false;
    }
    // Only Safari saves a bookmark with no date, so only there a new guid alone must tell.
    let is_new_in_safari = family == Family::Safari && copy.guid != found.guid;
    is_new_in_safari || second(copy.added_at) != second(found.added_at)
}

fn observe_folder(edit: &mut FolderEdit, outline: &Outline) {
    let found = outline.folders.iter().find(|entry| {
        entry.path.as_ref() == Some(&edit.path)
            && entry.in_account == edit.in_account
            && (!edit.exists || entry.key == edit.key)
    });
    if found.is_some() != edit.exists {
        edit.overruled |= !edit.is_waiting() && !edit.exported;
        edit.exists = found.is_some();
        edit.exported = false;
    }
    if let Some(entry) = found {
        edit.key = entry.key.clone();
        edit.overruled |= entry.has_links;
    }
}
