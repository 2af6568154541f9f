//! Finishing a draft: listing how it differs from the wanted tree, and turning each difference into a step.

use foldhash::{HashMap, HashSet};

use super::Draft;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, Presence, SlotId, StepId, Tracked,
};
use crate::collection::tree::order::arranged;
use crate::collection::tree::seen::{EntryId, kind_of};
use crate::collection::tree::tracker::{Tracker, detail_of};
use crate::collection::tree::{Fate, HOLDING_FOLDER, Sparing};
use crate::model::Text;
use crate::model::text::{is_same_title, lasting_hash};

/// What a draft does to one entry of the wanted tree, or a link that it adds.
#[derive(Default, PartialEq)]
pub struct Difference {
    pub entry: EntryId,
    pub moved_to: Option<EntryId>,
    pub title: Option<Text>,
    pub url: Option<Text>,
    pub is_sorted: bool,
    pub protects: Option<bool>,
    pub is_removed: bool,
}

impl Draft<'_> {
    /// The new folders that hold something in the end.
    pub fn new_folders(&self) -> Vec<EntryId> {
        let filled = self.differences().into_iter().filter_map(|difference| difference.moved_to);
        let mut folders: Vec<_> = filled.filter(|id| self.is_made(*id)).collect();
        folders.sort_unstable();
        folders.dedup();
        folders
    }

    /// The folders that the draft leaves with nothing in them, and that will therefore go. That is
    /// so only if it takes out something that the person put there, or if we made the folder.
    pub fn emptied_folders(&self) -> Vec<EntryId> {
        let wanted = self.wanted;
        let mut emptied = HashSet::default();
        // Inner folders come first, since a folder that goes may empty the one around it.
        for &folder in wanted.folders.iter().rev().filter(|id| wanted.stays(**id)) {
            let has_left = |child: &EntryId| {
                self.parent(*child) != folder
                    || self.removed.contains(child)
                    || emptied.contains(child)
            };
            let mut left = wanted.children(folder).iter().filter(|child| has_left(child));
            let is_bound_to_go = wanted.is_bound_to_go_when_empty(folder);
            let has_cause = left.any(|child| is_bound_to_go || !wanted.is_filed_by_us(*child));
            let is_content =
                |child: &EntryId| !self.is_separator(*child) && !emptied.contains(child);
            if has_cause
                && !wanted.is_root(folder)
                && !wanted.is_kept_for_a_rule(folder)
                && !self.children(folder).iter().any(is_content)
            {
                emptied.insert(folder);
            }
        }
        emptied.into_iter().filter(|folder| !self.removed.contains(folder)).collect()
    }

    /// In the order of the entries.
    pub fn differences(&self) -> Vec<Difference> {
        let edited = self.arrivals.keys().chain(self.titles.keys()).chain(self.urls.keys());
        let all = edited.chain(self.lined_up.keys()).chain(self.protections.keys());
        let mut touched: Vec<_> = all.chain(&self.removed).chain(&self.returns).copied().collect();
        touched.sort_unstable();
        touched.dedup();
        touched.into_iter().filter_map(|entry| self.difference(entry)).collect()
    }

    fn difference(&self, entry: EntryId) -> Option<Difference> {
        let (content, none) = (self.content(entry), Difference { entry, ..Difference::default() });
        let protects = self.protections.get(&entry).copied();
        let difference = match (self.is_made(entry), self.removed.contains(&entry)) {
            (true, _) if self.is_folder(entry) => Difference { protects, ..none },
            (true, _) => Difference { moved_to: Some(self.parent(entry)), ..none },
            (false, true) => Difference { is_removed: true, ..none },
            (false, false) => Difference {
                moved_to: (self.arrivals.contains_key(&entry) || self.returns.contains(&entry))
                    .then(|| self.parent(entry)),
                title: self
                    .titles
                    .get(&entry)
                    .filter(|it| !is_same_title(it, &content.title()))
                    .cloned(),
                url: self
                    .urls
                    .get(&entry)
                    .filter(|url| content.as_link().is_some_and(|it| it.url != **url))
                    .cloned(),
                is_sorted: self.sorted_by(entry).is_some(),
                protects: protects.filter(|is_on| *is_on != self.wanted.protects(entry)),
                ..none
            },
        };
        (difference != Difference { entry, ..Difference::default() }).then_some(difference)
    }

    /// The ledger with a step for each difference. `None` if there is none.
    pub fn into_ledger(self, stamp: &EditStamp, state: &State) -> Option<Ledger> {
        let differences = self.differences();
        if differences.is_empty() {
            return None;
        }
        let mut tracker = self.wanted.tracker();
        let links = differences.iter().filter(|it| !self.is_made(it.entry));
        let urls = links.flat_map(|it| {
            self.content(it.entry).as_link().map(|link| &link.url).into_iter().chain(&it.url)
        });
        tracker.track_copies(&urls.map(|url| &**url).collect());
        self.make_nodes(&mut tracker);
        let cause = || Cause::Edit(stamp.clone());
        let mut folders: Vec<_> = self.arrived_in.keys().copied().collect();
        folders.sort_unstable();
        let vacated = vacated(&self.wanted.ledger);
        for folder in folders {
            self.fill(&mut tracker, folder, &vacated, &cause);
        }
        for Difference { entry, title, url, protects, is_removed, .. } in differences {
            let node = tracker.track(entry);
            if self.returns.contains(&entry) && !self.arrivals.contains_key(&entry) {
                let slot = self.wanted.intents[node].slot;
                tracker.ledger.add_step(node, Act::Put(slot), cause());
            }
            if url.is_some()
                && let Some(detail) = &mut tracker.ledger.nodes[node].detail
            {
                detail.first_url.get_or_insert_with(|| detail.url.clone());
                detail.seen_url.get_or_insert_with(|| detail.url.clone());
            }
            let guard = |is_on| {
                if is_on { Act::Protect(self.waiting_in(entry, state)) } else { Act::Unprotect }
            };
            let reason = if self.is_folder(entry) { DropReason::Page } else { DropReason::Repeat };
            let removal = is_removed.then_some(Act::Drop(reason));
            let acts = [title.map(Act::Title), url.map(Act::Address), protects.map(guard), removal];
            for act in acts.into_iter().flatten() {
                tracker.ledger.add_step(node, act, cause());
            }
        }
        Some(tracker.ledger)
    }

    /// Every node must exist before any is placed: a new folder may end up inside a later one.
    fn make_nodes(&self, tracker: &mut Tracker) {
        for (content, id) in self.made.iter().zip((self.wanted.entries.len()..).map(EntryId::at)) {
            let mut detail = detail_of(content);
            (detail.title, detail.recovered) = (self.title(id), self.recovered.contains(&id));
            detail.saved = self.saved.contains(&id);
            detail.merged_from = self.merged.get(&id).cloned().map(Box::new);
            let node = tracker.ledger.add_node(Tracked {
                kind: kind_of(content),
                url: content.as_link().map_or(0, |link| lasting_hash(&*link.url)),
                added: content.added_at().map(|at| at.0.div_euclid(1000)),
                presence: Presence::ToBeCreated,
                made: true,
                detail: Some(detail),
                ..Tracked::default()
            });
            tracker.node_of.push(Some(node));
        }
    }

    /// Gives a new slot to each entry that arrives in the folder, and logs the folder's sort if it has one.
    fn fill(
        &self,
        tracker: &mut Tracker,
        folder: EntryId,
        vacated: &Vacated,
        cause: &dyn Fn() -> Cause,
    ) {
        let arrives = |id: &EntryId| {
            self.arrivals.contains_key(id) && (self.is_made(*id) || !self.removed.contains(id))
        };
        let children: Vec<_> =
            self.lineup(folder).filter(|id| arrives(id) || self.stays(*id)).collect();
        let is_sorted = self.sorted_by(folder).is_some() && !self.is_made(folder);
        if !is_sorted && !children.iter().any(arrives) {
            return;
        }
        let node = tracker.list(folder);
        let intent = self.wanted.intents.get(node.index());
        let waiting = intent.and_then(|intent| intent.waiting_order(&self.wanted.ledger, node));
        let wanted_slots =
            |ledger: &Ledger| arranged(ledger.nodes[node].slots(), waiting.unwrap_or_default());
        let last = wanted_slots(&tracker.ledger).pop();
        let tail = children.iter().rposition(|id| !arrives(id)).map_or(0, |at| at + 1);

        // A new slot goes directly behind its neighbour's slot. An order that does not list it, such as that of
        // an earlier sort, then moves the two together. `None` as the neighbour means the front.
        let (mut behind, mut previous, mut order) =
            (HashMap::<_, Vec<_>>::default(), None, Vec::new());
        for (at, &id) in children.iter().enumerate() {
            let child = if arrives(&id) { Some(tracker.track(id)) } else { tracker.node_of[id] };
            let Some(child) = child else { continue };
            if !arrives(&id) {
                previous = self.wanted.wanted_slot(id).or(Some(tracker.ledger.nodes[child].origin));
                order.extend(previous);
                continue;
            }
            let slot = tracker.ledger.new_slot();
            let neighbour = if at >= tail { last } else { previous };
            // A recovered link goes where the deleted one was.
            let key = (node, tracker.ledger.nodes[child].url);
            let former = if self.recovered.contains(&id) { vacated.get(&key) } else { None };
            behind.entry(former.copied().or(neighbour)).or_default().push(slot);
            order.push(slot);
            if self.is_made(id) {
                tracker.ledger.nodes[child].origin = slot;
            }
            // A folder of our making needs no step: it is there for as long as it holds something.
            if !(self.is_made(id) && self.is_folder(id)) {
                tracker.ledger.add_step(child, Act::Put(slot), cause());
            }
        }
        let slots = tracker.ledger.nodes[node].slots_mut();
        let at_the_front = behind.remove(&None).unwrap_or_default();
        for slot in std::mem::replace(slots, at_the_front) {
            slots.push(slot);
            slots.extend(behind.remove(&Some(slot)).unwrap_or_default());
        }
        if is_sorted {
            let sorted = arranged(&wanted_slots(&tracker.ledger), &order);
            let step = self.log_sort(tracker, node, sorted, cause());
            tracker.ledger.steps[step].sorted_by = self.sorted_by(folder);
        }
    }

    /// Logs a sort. Undoing it must restore the order that the person has now, so that order is logged
    /// first, as a step by hand, unless an earlier step already has it.
    fn log_sort(
        &self,
        tracker: &mut Tracker,
        folder: NodeId,
        mut sorted: Vec<SlotId>,
        cause: Cause,
    ) -> StepId {
        let holdings = self.wanted.seen.holdings.iter().filter_map(|id| tracker.node_of[*id]);
        let ledger = &mut tracker.ledger;
        // No order lists a holding folder, since it always goes last. That includes one which was
        // deleted, because a new holding folder may be bound to its node.
        let was_holding = |node: &&Tracked| {
            node.is_deleted() && node.seen_title().is_some_and(|it| **it == *HOLDING_FOLDER)
        };
        let holdings = holdings.map(|node| &ledger.nodes[node]);
        let unlisted: Vec<_> =
            holdings.chain(ledger.nodes.iter().filter(was_holding)).map(Tracked::seen).collect();
        let mut slots = ledger.nodes[folder].slots().to_vec();
        for list in [&mut slots, &mut sorted] {
            list.retain(|slot| !unlisted.contains(slot));
        }
        complete_orders(ledger, folder, &slots);
        let latest = self.wanted.intents.get(folder.index()).and_then(|intent| intent.order);
        // What was deleted leaves an empty slot behind, which says nothing about the person's order.
        let deleted = ledger.nodes.iter().filter(|node| node.is_deleted());
        let vacant: HashSet<_> = deleted.map(Tracked::seen).collect();
        let mut filled = slots.clone();
        filled.retain(|slot| !vacant.contains(slot));
        let is_on_record = |id: StepId| match &ledger.steps[id].act {
            Act::Order(list) => {
                !ledger.nodes[folder].was_ordered(list) || arranged(&filled, list) == filled
            }
            _ => false,
        };
        if !latest.is_some_and(is_on_record) {
            ledger.nodes[folder].see_ordered(&slots);
            ledger.add_step(folder, Act::Order(slots), Cause::Hand);
        }
        ledger.add_step(folder, Act::Order(sorted), cause)
    }

    /// How many waiting changes the protection of this folder holds back, or would.
    pub fn held_back_in(&self, folder: EntryId, state: &State) -> usize {
        let wanted = self.wanted;
        let inside = wanted.seen.get(folder).into_iter().flat_map(|_| wanted.seen.subtree(folder));
        let leaving = inside.filter(|id| {
            matches!(wanted.entries[*id].fate, Fate::Leaves | Fate::Spared(Sparing::Protected))
                && wanted.bookmark(*id).is_some()
        });
        let edited =
            self.waiting_in(folder, state).into_iter().map(|id| Some(wanted.ledger.steps[id].node));
        edited.chain(leaving.map(|id| wanted.entries[id].node)).collect::<HashSet<_>>().len()
    }

    /// The edits of this folder's contents that have yet to reach the source. Drops are left out, because
    /// `fate.rs` spares whatever lies in a protected folder anyway.
    fn waiting_in(&self, folder: EntryId, state: &State) -> Vec<StepId> {
        let (wanted, ledger) = (self.wanted, &self.wanted.ledger);
        let inside = wanted.seen.get(folder).into_iter().flat_map(|_| wanted.seen.subtree(folder));
        let nodes: HashMap<_, _> =
            inside.filter_map(|id| Some((wanted.entries[id].node?, id))).collect();
        let (mut waiting, mut settled) = (Vec::new(), HashSet::default());
        for id in ledger.step_ids().rev() {
            let step = &ledger.steps[id];
            let (Some(&entry), node) = (nodes.get(&step.node), &ledger.nodes[step.node]) else {
                continue;
            };
            let has_reached = match &step.act {
                Act::Order(list) => node.was_ordered(list),
                _ if entry == folder => continue,
                Act::Put(slot) => *slot == node.seen(),
                Act::Title(title) => {
                    node.seen_title().is_some_and(|seen| is_same_title(seen, title))
                }
                Act::Address(url) => node.seen_address() == Some(url),
                Act::Drop(_) | Act::Protect(_) | Act::Unprotect => continue,
            };
            // Once a node's title is settled, say, no earlier step about its title can still be waiting.
            let matter = (step.node, std::mem::discriminant(&step.act));
            if has_reached || step.is_by_hand() {
                settled.insert(matter);
            } else if step.stands(state) && !settled.contains(&matter) {
                waiting.push(id);
            }
        }
        waiting
    }
}

/// Adds to each earlier order of the folder the slots that have come since, as they lie now.
///
/// Say `a b` was sorted, `n` came after it, and a new sort is about to give `n a b`. Unless the
/// first order becomes `a b n`, an undo of the new sort could not tell where `n` was.
fn complete_orders(ledger: &mut Ledger, folder: NodeId, slots: &[SlotId]) {
    for step in ledger.steps.iter_mut().filter(|step| step.node == folder) {
        if let Act::Order(list) = &mut step.act
            && list.len() < slots.len()
        {
            let has_reached = ledger.nodes[folder].was_ordered(list);
            *list = arranged(slots, list);
            if has_reached {
                ledger.nodes[folder].note_ordered(list);
            }
        }
    }
}

/// By folder and URL, the slots of the links that the person has deleted.
type Vacated = HashMap<(NodeId, u64), SlotId>;

fn vacated(ledger: &Ledger) -> Vacated {
    let positions = ledger.positions();
    let deleted = ledger.nodes.iter().filter(|node| node.is_deleted());
    deleted.map(|node| ((positions[node.seen()].folder, node.url), node.seen())).collect()
}
