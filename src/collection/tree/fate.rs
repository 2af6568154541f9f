//! The fate of each entry: whether it stays, arrives or leaves.
//!
//! `replay` has said what the steps ask of each node by itself. This joins that to where the entry is
//! now, and applies the rules that look at several entries together. Links come first, because a folder's
//! fate follows from what is left in it.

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

/// The plain case, by where the entry is now and whether it is wanted.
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
    let is_wanted = intent.is_wanted() && !wanted.is_deleted(id);
    match fate(wanted, id, is_wanted) {
        Fate::Stays => intent.reprieve.map_or(Fate::Stays, Fate::Spared),
        Fate::Leaves if is_guarded(wanted, id) => Fate::Spared(Sparing::Protected),
        fate => fate,
    }
}

/// Whether a protected folder keeps the entry from leaving. The one exception is an undo, which may take
/// out what we ourselves had added there.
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

/// If we are to add `a`, and the person has meanwhile saved `a` themselves, we do not add a second copy.
fn withhold_needless_additions(wanted: &mut Wanted) {
    let is_to_be_made = |id| {
        wanted.stays(id)
            && wanted.tracked(id).is_some_and(|node| node.presence == Presence::ToBeCreated)
    };
    let additions: Vec<_> = links(wanted).filter(|(id, _)| is_to_be_made(*id)).collect();
    if additions.is_empty() {
        return;
    }
    let is_there = |id| wanted.stays(id) && !is_to_be_made(id) && !wanted.is_our_addition(id);
    let there = || links(wanted).filter(|(id, _)| is_there(*id));
    let urls: HashSet<_> = there().map(|(_, url)| url).collect();
    let urls_and_folders = LazyCell::new(|| {
        there().map(|(id, url)| (url, wanted.folder_of(id))).collect::<HashSet<_>>()
    });
    // A recovered link is to be in its old folder, so only a copy in that folder makes it needless.
    let is_needless = |(id, url): &&(EntryId, &Text)| {
        let is_recovered = wanted.tracked(*id).is_some_and(|node| node.is_recovered());
        urls.contains(url)
            && (!is_recovered || urls_and_folders.contains(&(url, wanted.folder_of(*id))))
    };
    let needless: Vec<_> = additions.iter().filter(is_needless).map(|(id, _)| *id).collect();
    drop(urls_and_folders);
    for id in needless {
        wanted.entries[id].fate = Fate::Gone;
    }
}

/// What is known of the copies of one page.
#[derive(Default)]
struct Page {
    /// For the URL of each copy that stays, the URL that this copy is to have.
    staying: HashMap<Text, Text>,
    /// The wanted URL of the first copy that stays.
    survivor: Option<Text>,
    /// The latest step that drops a copy whatever else stays.
    dropped_outright: Option<StepId>,
    /// A plan has already removed one of the person's own copies, in favour of another copy.
    has_given_way: bool,
}

impl Page {
    fn keep(&mut self, url: &Text, wanted_url: &Text) {
        self.staying.insert(url.clone(), wanted_url.clone());
        self.survivor.get_or_insert_with(|| wanted_url.clone());
    }
}

/// Keeps the last copy of a page from leaving as a mere duplicate.
///
/// Say `Work[a]` is to go because `Home[a]` stays, and the person then deletes `Home[a]`. The copy in
/// `Work` is spared, unless they have since dropped the page itself. The same holds for undoing a merge:
/// the copy that we added is spared if the person's own copy was removed in its favour.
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
        // A survivor that has since got a new address still counts as a copy of the old one.
        let first = wanted.tracked(id).and_then(|node| node.detail.as_ref()?.first_url.as_ref());
        if let Some(first) = first
            && wanted.stays(id)
            && let Some(page) = pages.get_mut(&page_key(first))
        {
            page.keep(first, url);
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
    // If two copies could be spared, the person's own comes before one that we added.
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

/// Settles the fate of folders and separators.
///
/// A folder in which something stays is needed. Any other folder goes only for a reason: we made it, it
/// was dropped, or our steps took out what the person had put there. So dropping `a` from
/// `Old[Work[a]] Empty[]` takes `Work` and `Old` with it, and leaves `Empty`, which was empty to begin with.
fn prune_folders(wanted: &mut Wanted) {
    let count = wanted.entries.len();
    let (mut is_needed, mut has_reason) = (vec![false; count], vec![false; count]);
    let mut emptied_by: Vec<Option<StepId>> = vec![None; count];
    // First from the inside out, since what becomes of a folder depends on its contents.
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
                    let from_below = if intent.is_kept_for_a_rule { None } else { emptied_by[id] };
                    let latest = from_below.max(intent.emptied_by).max(our_removal);
                    emptied_by[id] = if latest > intent.kept_by { latest } else { None };
                }
                has_reason[id] = emptied_by[id].is_some()
                    || removal.is_some()
                    || intent.is_some_and(|intent| intent.is_unmade)
                    || wanted.is_deleted(id)
                    || is_part_of_holding(wanted, id);
                is_needed[id] |= (wanted.is_root(id) && wanted.is_in_reading(id))
                    || is_guarded(wanted, id)
                    || (!has_reason[id] && drop.is_none());
                is_needed[parent] |= is_needed[id] || wanted.seen.holdings.contains(&id);
                if intent.is_none_or(|intent| intent.is_placed_by_hand) {
                    emptied_by[parent] = emptied_by[parent].max(emptied_by[id]);
                }
            }
        }
    }
    // Then from the outside in, since a separator or an empty subfolder goes only with its folder.
    for at in 0..wanted.order.len() {
        let id = wanted.order[at];
        let is_parent_wanted = wanted.stays(wanted.entries[id].parent);
        wanted.entries[id].fate = match wanted.entries[id].content {
            Node::Link(_) => continue,
            Node::Separator(_) => fate(wanted, id, is_parent_wanted && !wanted.is_deleted(id)),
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
