//! What becomes of each entry: first of the links, then of the folders that they leave empty.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};

use super::replay::{Intent, Sparing};
use super::seen::{EntryId, HoldingStatus};
use super::wanted::{Fate, Wanted};
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{Presence, StepId};
use crate::model::page_key::page_key;
use crate::model::{Node, Text};

pub fn settle(wanted: &mut Wanted) {
    for id in EntryId::below(wanted.entries.len()) {
        if wanted.entries[id].content.as_link().is_some() {
            wanted.entries[id].fate = of_link(wanted, id);
        }
    }
    withhold_needless_additions(wanted);
    spare_last_copies(wanted);
    prune_folders(wanted);
}

fn presence(wanted: &Wanted, id: EntryId) -> Presence {
    wanted.tracked(id).map_or(Presence::Present, |node| node.presence)
}

fn fate(wanted: &Wanted, id: EntryId, is_wanted: bool) -> Fate {
    match (wanted.holding_status(id), is_wanted) {
        (Some(HoldingStatus::Open | HoldingStatus::Stray), true) => Fate::Stays,
        (Some(HoldingStatus::Open | HoldingStatus::Stray), false) => Fate::Leaves,
        (Some(HoldingStatus::Foreign), _) | (Some(HoldingStatus::Held), false) => Fate::Held,
        (Some(HoldingStatus::Held) | None, true) => Fate::Arrives,
        (None, false) => Fate::Gone,
    }
}

fn of_link(wanted: &Wanted, id: EntryId) -> Fate {
    let Some(intent) = wanted.intent(id) else { return fate(wanted, id, true) };
    let is_wanted = intent.drop.is_none()
        && !intent.is_unmade
        && presence(wanted, id) != Presence::DeletedByUser;
    match fate(wanted, id, is_wanted) {
        Fate::Stays => intent.reprieve.map_or(Fate::Stays, Fate::Spared),
        Fate::Leaves if is_guarded(wanted, id) => Fate::Spared(Sparing::Protected),
        fate => fate,
    }
}

/// In a protected folder only an undo takes anything away, and that only what we had added.
fn is_guarded(wanted: &Wanted, id: EntryId) -> bool {
    let is_undone = |it: &Intent| {
        it.is_unmade || it.drop.is_some_and(|drop| drop.reason == DropReason::Unsaved)
    };
    wanted.holding_status(id) == Some(HoldingStatus::Open)
        && wanted.seen.lineage(id).any(|above| wanted.protects(above))
        && !wanted.intent(id).is_some_and(is_undone)
}

fn links(wanted: &Wanted) -> impl Iterator<Item = (EntryId, &Text)> {
    wanted.order.iter().filter_map(|id| Some((*id, &wanted.entries[*id].content.as_link()?.url)))
}

/// A link that the person has saved meanwhile is not added a second time.
fn withhold_needless_additions(wanted: &mut Wanted) {
    let is_to_be_made = |id| wanted.stays(id) && presence(wanted, id) == Presence::ToBeCreated;
    let additions: Vec<_> = links(wanted).filter(|(id, _)| is_to_be_made(*id)).collect();
    if additions.is_empty() {
        return;
    }
    let is_there = |id| wanted.stays(id) && !is_to_be_made(id) && !wanted.is_our_addition(id);
    let there = || links(wanted).filter(|(id, _)| is_there(*id));
    let urls: HashSet<_> = there().map(|(_, url)| url).collect();
    let slots = LazyCell::new(|| {
        there().map(|(id, url)| (url, wanted.folder_of(id))).collect::<HashSet<_>>()
    });
    // What is recovered belongs in its folder, whatever other copies there are.
    let is_needless = |(id, url): &&(EntryId, &Text)| {
        let is_recovered = wanted.tracked(*id).is_some_and(|node| node.is_recovered());
        urls.contains(url) && (!is_recovered || slots.contains(&(url, wanted.folder_of(*id))))
    };
    let needless: Vec<_> = additions.iter().filter(is_needless).map(|(id, _)| *id).collect();
    drop(slots);
    for id in needless {
        wanted.entries[id].fate = Fate::Gone;
    }
}

/// What is known of the copies of one page.
#[derive(Default)]
struct Page {
    /// For the URL of each that stays, the one that it is to have; and the first of those.
    staying: HashMap<Text, Text>,
    survivor: Option<Text>,
    /// The latest step that drops a copy whatever else stays.
    dropped_outright: Option<StepId>,
    /// One of the person's own has left in favour of another copy.
    has_given_way: bool,
}

impl Page {
    fn keep(&mut self, url: &Text, wanted_url: &Text) {
        self.staying.insert(url.clone(), wanted_url.clone());
        self.survivor.get_or_insert_with(|| wanted_url.clone());
    }
}

/// A copy that goes in favour of another stays if that other is gone, unless the person has since
/// dropped the page itself. Our own addition stays if theirs has gone in its favour.
fn spare_last_copies(wanted: &mut Wanted) {
    let drop_of = |id| wanted.intent(id).and_then(|intent| intent.drop);
    let is_conditional = |id: EntryId| {
        wanted.entries[id].fate == Fate::Leaves
            && drop_of(id).is_none_or(|drop| !drop.reason.is_outright())
    };
    let mut leaving: Vec<_> = links(wanted)
        .filter(|(id, _)| is_conditional(*id))
        .map(|(id, url)| (id, url.clone()))
        .collect();
    if leaving.is_empty() {
        return;
    }
    let mut pages: HashMap<_, _> =
        leaving.iter().map(|(_, url)| (page_key(url), Page::default())).collect();
    for (id, url) in links(wanted) {
        // With a new address it still stands for those that gave way to it.
        let first = wanted.tracked(id).and_then(|node| node.detail.as_ref()?.first_url.as_ref());
        if let Some(first) = first.filter(|_| wanted.stays(id)) {
            pages.get_mut(&page_key(first)).into_iter().for_each(|page| page.keep(first, url));
        }
        let Some(page) = pages.get_mut(&page_key(url)) else { continue };
        match drop_of(id) {
            _ if wanted.stays(id) => page.keep(url, url),
            Some(drop) if drop.reason.is_outright() => {
                page.dropped_outright = page.dropped_outright.max(Some(drop.step));
            }
            Some(_) if !wanted.is_our_addition(id) => {
                page.has_given_way |=
                    wanted.tracked(id).is_some_and(|node| node.is_removed_by_plan());
            }
            _ => {}
        }
    }
    // Of two that could be spared, it is the person's own.
    leaving.sort_by_key(|(id, _)| wanted.is_our_addition(*id));
    let (mut spared, mut survivors) = (Vec::new(), HashMap::default());
    for (id, url) in leaving {
        let Some(page) = pages.get_mut(&page_key(&url)) else { continue };
        let drop = drop_of(id).filter(|drop| drop.reason != DropReason::Unsaved);
        let is_withdrawn_addition =
            drop.is_none() || wanted.intent(id).is_some_and(|it| it.is_unmade);
        let survivor = match drop {
            _ if is_withdrawn_addition && !page.has_given_way => continue,
            Some(drop) if drop.reason == DropReason::Repeat => page.staying.get(&url),
            Some(drop) if page.dropped_outright > Some(drop.step) => continue,
            _ => page.survivor.as_ref(),
        };
        if let Some(survivor) = survivor {
            survivors.insert(id, survivor.clone());
        } else {
            page.keep(&url, &url);
            spared.push(id);
        }
    }
    for id in spared {
        wanted.entries[id].fate = Fate::Spared(Sparing::LastCopy);
    }
    wanted.survivors = survivors;
}

/// A folder that holds nothing that stays goes only for a reason: we made it, it was dropped, or
/// our steps took from it what the person had put there. One that was empty to begin with stays.
fn prune_folders(wanted: &mut Wanted) {
    let count = wanted.entries.len();
    let (mut is_needed, mut has_reason) = (vec![false; count], vec![false; count]);
    let mut emptied_by: Vec<Option<StepId>> = vec![None; count];
    for &id in wanted.order.iter().rev() {
        let parent = wanted.entries[id].parent;
        match wanted.entries[id].content {
            Node::Link(_) => is_needed[parent] |= wanted.stays(id),
            Node::Separator(_) => {}
            Node::Folder(_) => {
                let intent = wanted.intent(id);
                let drop = intent.and_then(|intent| intent.drop);
                let removal = drop.filter(|drop| drop.reason != DropReason::Along);
                if let Some(intent) = intent {
                    let our_removal = removal.map(|drop| drop.step);
                    let our_removal =
                        our_removal.filter(|id| !wanted.ledger.steps[*id].is_by_hand());
                    let latest = emptied_by[id].max(intent.emptied_by).max(our_removal);
                    emptied_by[id] = latest.filter(|_| latest > intent.kept_by);
                }
                has_reason[id] = emptied_by[id].is_some()
                    || removal.is_some()
                    || intent.is_some_and(|intent| intent.is_unmade)
                    || presence(wanted, id) == Presence::DeletedByUser
                    || is_part_of_holding(wanted, id);
                is_needed[id] |= (wanted.is_root(id) && wanted.holding_status(id).is_some())
                    || is_guarded(wanted, id)
                    || (!has_reason[id] && drop.is_none());
                is_needed[parent] |= is_needed[id] || wanted.seen.holdings.contains(&id);
                if intent.is_none_or(|intent| intent.is_placed_by_hand) {
                    emptied_by[parent] = emptied_by[parent].max(emptied_by[id]);
                }
            }
        }
    }
    for at in 0..wanted.order.len() {
        let id = wanted.order[at];
        let is_parent_wanted = wanted.stays(wanted.entries[id].parent);
        wanted.entries[id].fate = match wanted.entries[id].content {
            Node::Link(_) => continue,
            Node::Separator(_) => fate(
                wanted,
                id,
                is_parent_wanted && presence(wanted, id) != Presence::DeletedByUser,
            ),
            Node::Folder(_) if !is_needed[id] && is_part_of_holding(wanted, id) => Fate::Held,
            Node::Folder(_) => {
                fate(wanted, id, is_needed[id] || (!has_reason[id] && is_parent_wanted))
            }
        };
    }
}

/// The holding folder itself, or a folder that Apply made in it, such as "Dropped from Recipes".
fn is_part_of_holding(wanted: &Wanted, id: EntryId) -> bool {
    wanted.seen.get(id).is_some_and(|seen| {
        seen.holding_status == HoldingStatus::Stray && seen.parent == wanted.entries[id].parent
    })
}
