//! Turning the verdicts of a call into steps, in every source that has a copy of the link.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::addresses::follow_addresses;
use super::seen::EntryId;
use super::source_tree::SourceTree;
use super::tracker::Tracker;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::{DropReason, DropRecord};
use crate::collection::lifecycle::ledger::{Act, Cause};
use crate::collection::lifecycle::{ItemIndex, Layer, Move, State};

/// Adds a step for each copy that the dropped links have now. A copy that is saved tomorrow gets none,
/// and so it stays. A profile that was never taken in is left out, since nobody has seen its copies.
///
/// `is_dropped_whole` names the folders that were dropped together with their links. The empty
/// subfolders of those go too.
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

/// Asks again for links whose addition or return was unticked, because the person has now decided to
/// keep or watch them. `trees` must be derived after that decision.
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

/// Notes that the latest drop of these items is uncovered in a source that cannot be read now.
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

/// Dropping `Work[a Empty[]]` whole drops `Empty` too. Its step gets the verdict on `a` as its cause, so
/// that undoing that verdict brings `Empty` back.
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
        within[id] = within[wanted.entries[id].parent];
        if within[id].is_none() && !wanted.is_root(id) && is_dropped_whole(tree, id) {
            within[id] = Some(id);
        }
    }
    let verdicts: HashMap<_, _> = copies
        .iter()
        .filter_map(|(item, entry)| Some((within[wanted.entries[*entry].parent]?, *item)))
        .collect();
    for &id in &wanted.folders {
        if let Some(outermost) = within[id]
            && outermost != id
            && let Some(item) = verdicts.get(&outermost)
        {
            tracker.drop_under(state.item(*item), id, DropReason::Along);
        }
    }
}
