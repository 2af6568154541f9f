//! A decision covers the copies that it was made about. This records which those are.

use super::observe::{fresh, observe};
use crate::lifecycle::changes::{DropRecord, Ground, Spot, Step, TrackedCopy};
use crate::lifecycle::item::ItemSource;
use crate::lifecycle::{Item, Layer, Outcome, Position, State};
use crate::model::{Scan, SourceId, Timestamp};

/// One of an item's copies, with the bookmark that it is: which scan, and where in its outline.
pub struct Located {
    pub copy: TrackedCopy,
    pub live: Option<(usize, usize)>,
}

/// Every copy that the item has now, tracked or not. Where a source cannot tell, its record does.
pub fn locate(item: &Item, scans: &[Scan], now: Timestamp) -> Vec<Located> {
    let mut located = Vec::new();
    let mut settled = Vec::new();
    for (number, scan) in scans.iter().enumerate() {
        let (source, Ok(reading)) = (&scan.source.id, &scan.outcome) else { continue };
        let before = located.len();
        let is_tracked = item.copies().iter().any(|copy| copy.source == *source);
        if !reading.partial {
            for own in observe(item, source, reading) {
                located.push(Located { copy: own.copy, live: own.live.map(|at| (number, at)) });
            }
        } else if !is_tracked {
            for at in reading.outline.copies_of(&item.url) {
                located.push(Located {
                    copy: fresh(source, &reading.outline, at),
                    live: Some((number, at)),
                });
            }
        }
        if located.len() > before || scan.proves_absence() || (is_tracked && !reading.partial) {
            settled.push(source);
        }
    }
    for copy in item.copies().iter().filter(|copy| !settled.contains(&&copy.source)) {
        located.push(Located { copy: copy.clone(), live: None });
    }
    for entry in
        item.sources.iter().filter(|entry| !item.source_gone && !settled.contains(&&entry.source))
    {
        if item.copies().iter().all(|copy| copy.source != entry.source) {
            located.extend(listed(item, entry, now).map(|copy| Located { copy, live: None }));
        }
    }
    located
}

/// The copies that the item's record lists for one source.
fn listed<'a>(
    item: &'a Item,
    entry: &'a ItemSource,
    now: Timestamp,
) -> impl Iterator<Item = TrackedCopy> {
    item.folders_in(entry).iter().map(move |folder| {
        let spot = Spot { folder: folder.clone(), twin: None, title: item.own_title() };
        TrackedCopy {
            source: entry.source.clone(),
            added_at: item.added_at,
            metadata: entry.metadata.clone(),
            origin: Some(spot.clone()),
            seen: Some(spot),
            listed_at: Some(now),
            ..TrackedCopy::default()
        }
    })
}

/// Saves the copies of each source in which there is something to remember.
pub fn store(state: &mut State, position: Position, mut copies: Vec<TrackedCopy>) {
    let matters =
        |copy: &&TrackedCopy| !copy.steps.is_empty() || !copy.exported.is_empty() || copy.overruled;
    let mut sources: Vec<_> =
        copies.iter().filter(matters).map(|copy| copy.source.clone()).collect();
    sources.dedup();
    copies.retain(|copy| sources.contains(&copy.source));
    if copies != state.item(position).copies() {
        state.amend(position, |changes| changes.copies = copies);
    }
}

/// Records the copies that each of these drops is about. Those in a profile that was never
/// taken in are left out: nobody has seen them.
pub fn cover_drops(
    state: &mut State,
    scans: &[Scan],
    outcomes: &[Outcome],
    ground: Ground,
    now: Timestamp,
) {
    for done in outcomes.iter().flatten().filter(|done| done.to == Layer::Lapsed) {
        let item = state.item(done.item);
        if item.history[done.event].undoes().is_some() {
            continue;
        }
        let mut copies: Vec<_> = locate(item, scans, now).into_iter().map(|own| own.copy).collect();
        // Undoing a save takes back what we added, and not what the person saved themselves.
        let is_covered = |copy: &TrackedCopy| match ground {
            Ground::Unsaved => copy.origin.is_none() || copy.source.is_saved(),
            _ => state.has_seen(item, &copy.source),
        };
        for copy in copies.iter_mut().filter(|copy| is_covered(copy)) {
            copy.steps.push(Step::Drop { event: done.event });
        }
        store(state, done.item, copies);
        state.amend(done.item, |changes| {
            changes.drops.push(DropRecord { event: done.event, ground })
        });
    }
}

/// A drop by a program that records no copies covers those that the item's record lists.
/// `was_removed` tells whether a source's latest export left a URL out.
pub fn cover_unrecorded_drops(
    state: &mut State,
    mut was_removed: impl FnMut(&SourceId, &str) -> bool,
) {
    let unrecorded: Vec<_> = state.having(|status| status.has_unrecorded_drop).collect();
    for position in unrecorded {
        let item = state.item(position);
        let Some(event) = item.lapse_event() else { continue };
        let mut copies = item.copies().to_vec();
        for entry in &item.sources {
            let is_exported = was_removed(&entry.source, &item.url);
            let is_tracked = copies.iter().any(|copy| copy.source == entry.source);
            // What the person deleted themselves is not ours to put back.
            if is_tracked || (item.source_gone && !is_exported) {
                continue;
            }
            let exported = if is_exported { vec![None] } else { Vec::new() };
            let listed = listed(item, entry, item.history[event].at);
            copies.extend(listed.map(|copy| TrackedCopy { exported: exported.clone(), ..copy }));
        }
        copies.iter_mut().for_each(|copy| copy.steps.push(Step::Drop { event }));
        state.amend(position, |changes| {
            changes.copies = copies;
            changes.drops.push(DropRecord { event, ground: Ground::Unknown });
        });
    }
}
