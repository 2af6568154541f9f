//! The one undo, for decisions, edits, saves and merges alike.
//!
//! What one batch did to one item, or to one folder, is a part. A part is taken back whole or not
//! at all, and counts only if it will come back. Redoing is the undo of an undo, under the same rules.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::event_undo::{UndoTarget, flip_edit, undo_event};
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Presence, SlotPosition, Step, StepId,
};
use crate::collection::lifecycle::url_change::join;
use crate::collection::lifecycle::{BatchId, ItemIndex, Move, RefusalReason, State, Status};
use crate::collection::tree::{
    EntryId, SourceTree, cover_drops, folders_in_cycles, follow_addresses, is_to_hold_something,
};
use crate::model::page_key::page_key;
use crate::model::tree::Family;
use crate::model::{SourceId, Text, Timestamp};

#[derive(Default)]
pub struct Part {
    pub item: Option<ItemIndex>,
    /// Of a folder, or of a link that is no item.
    pub title: Option<Text>,
    pub event: Option<usize>,
    pub outcome: UndoOutcome,
    /// The move between layers that took its event back.
    pub moved: Option<Move>,
    /// Its drop was taken back, but the person has deleted a copy, which does not return.
    pub lacks_a_copy: bool,
    /// The same, where they have only given that copy another address.
    pub has_changed_copy: bool,
    /// It will be made anew in Firefox, where the page cannot give it its tags or keyword.
    pub loses_tags: bool,
    batch: Option<BatchId>,
    edits: Vec<usize>,
    /// Each with the number of its ledger.
    steps: Vec<(usize, StepId)>,
    is_separator: bool,
}

impl Part {
    /// Links that shared an address for a while may have been taken back one at a time.
    fn skip_what_is_back(&mut self, state: &State, trials: &[Trial]) {
        let is_open = |stamp: &EditStamp| self.batch.iter().any(|batch| stamp.is_as_left_by(batch));
        let edits = self.item.map_or(&[][..], |at| state.item(at).edits());
        self.edits.retain(|index| is_open(&edits[*index].stamp));
        self.steps.retain(|&(of, id)| trials[of].ledger.steps[id].stamp().is_some_and(is_open));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum UndoOutcome {
    #[default]
    TakenBack,
    /// `force` has ended it, but something later covers it, so nothing comes back.
    Withdrawn,
    Refused(RefusalReason),
}

/// For `UndoTarget::Events`, the parts are in the order of the ids.
pub fn undo(
    state: &mut State,
    catalog: &Catalog,
    call: &Call,
    target: &UndoTarget,
    force: bool,
) -> (Option<BatchId>, Vec<Part>) {
    catalog.record(state);
    let by = call.batch_id(state);
    let mut trials: Vec<_> =
        state.header.ledgers.iter().map(|(source, ledger)| Trial::new(source, ledger)).collect();
    let mut parts = gather(state, &trials, target, force);
    let conditional_drops = LazyCell::new({
        let ledgers: Vec<_> = state.header.ledgers.values().cloned().collect();
        move || ledgers.iter().map(|ledger| conditional_drops(ledger)).collect::<Vec<_>>()
    });
    let added = LazyCell::new(|| standing_additions(catalog));
    for part in &mut parts {
        part.skip_what_is_back(state, &trials);
        // A later merge has added the same link, so redoing this one would double it.
        let would_double = |&(number, id): &(usize, StepId)| {
            let Trial { source, ledger, .. } = &trials[number];
            let (step, node) = (&ledger.steps[id], &ledger.nodes[ledger.steps[id].node]);
            let is_redone = ledger.is_addition(step) && !node.is_recovered() && !step.stands(state);
            is_redone
                && node
                    .address()
                    .is_some_and(|url| added.get(&(source, url)).is_some_and(|it| *it != step.node))
        };
        part.outcome = match objection(state, &trials, &conditional_drops, part, target, force) {
            _ if !call.is_authorized() => UndoOutcome::Refused(RefusalReason::AiNotAuthorized),
            _ if part.steps.iter().any(would_double) => {
                UndoOutcome::Refused(RefusalReason::NotLatestEvent)
            }
            None => UndoOutcome::TakenBack,
            Some(Objection::Covered(_)) if force => UndoOutcome::Withdrawn,
            Some(Objection::Covered(why) | Objection::Firm(why)) => UndoOutcome::Refused(why),
        };
        if !matches!(part.outcome, UndoOutcome::Refused(_)) {
            take_back(state, &mut trials, call, &by, part);
        }
    }
    refuse_cycles(state, &mut trials, &mut parts);

    let moves: Vec<_> = parts.iter().filter_map(|part| part.moved).collect();
    cover_drops(state, catalog.trees(), &moves, DropReason::Unsaved, &|_, _| false);
    for Trial { source, mut ledger, .. } in trials.into_iter().filter(|trial| trial.is_changed) {
        // The covering has only added to the stored ledger.
        let mut stored = (*state.header.ledgers[&source]).clone();
        stored.steps[..ledger.steps.len()].swap_with_slice(&mut ledger.steps);
        state.set_ledger(&source, stored);
    }
    note_missing_copies(state, catalog, &mut parts);
    follow_addresses_back(state, call);
    note_lost_tags(state, catalog, &mut parts);
    parts.retain(|part| !part.is_separator);
    let changed =
        parts.iter().filter(|part| !matches!(part.outcome, UndoOutcome::Refused(_))).count();
    (call.close(state, changed), parts)
}

/// By source and URL, a link of our making that is there or on its way.
fn standing_additions(catalog: &Catalog) -> HashMap<(&SourceId, &Text), NodeId> {
    let mut added = HashMap::default();
    for SourceTree { source, wanted, .. } in catalog.trees() {
        for &id in
            wanted.order.iter().filter(|id| wanted.stays(**id) && wanted.is_our_addition(**id))
        {
            if let Some((link, node)) = wanted.bookmark(id).zip(wanted.entries[id].node) {
                added.insert((source, &link.url), node);
            }
        }
    }
    added
}

/// A link whose former address has been saved again meanwhile takes its verdict back there.
fn follow_addresses_back(state: &mut State, call: &Call) {
    let undecided: HashSet<_> = state.having(Status::is_undecided).collect();
    for (from, to) in follow_addresses(state) {
        if undecided.contains(&to) && state.status(from).is_retired {
            join(state, call, from, to);
        }
    }
}

/// One source's ledger, with the flips so far.
struct Trial {
    source: SourceId,
    ledger: Ledger,
    steps_of: HashMap<NodeId, Vec<StepId>>,
    positions: Vec<SlotPosition>,
    is_changed: bool,
}

impl Trial {
    fn new(source: &SourceId, ledger: &Ledger) -> Trial {
        let mut steps_of: HashMap<_, Vec<_>> = HashMap::default();
        ledger
            .step_ids()
            .for_each(|id| steps_of.entry(ledger.steps[id].node).or_default().push(id));
        let positions = ledger.positions();
        Trial {
            source: source.clone(),
            ledger: ledger.clone(),
            steps_of,
            positions,
            is_changed: false,
        }
    }

    fn stamp_mut(&mut self, id: StepId) -> Option<&mut EditStamp> {
        self.is_changed = true;
        self.ledger.steps[id].stamp_mut()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Item(ItemIndex),
    Node(usize, NodeId),
}

/// The events first, each with what its batch did to the same item. Then the edits, newest first.
fn gather(state: &State, trials: &[Trial], target: &UndoTarget, force: bool) -> Vec<Part> {
    let mut parts: Vec<_> = (target.events(state, force).into_iter())
        .map(|event| Part {
            item: event.map(|(item, _)| item),
            event: event.map(|(_, index)| index),
            ..Part::default()
        })
        .collect();
    for part in &mut parts {
        let Some((item, event)) = part.item.map(|at| state.item(at)).zip(part.event) else {
            continue;
        };
        part.batch = item.history[event].batch().cloned();
        let is_of_batch = |index: &usize| {
            part.batch.as_ref().is_some_and(|batch| item.edits()[*index].stamp.involves(batch))
        };
        part.edits = (0..item.edits().len()).filter(is_of_batch).collect();
    }

    add_steps_of_events(state, trials, &mut parts);

    let ranks: HashMap<_, _> =
        state.header.batches.iter().map(|batch| &batch.batch_id).zip(0_usize..).collect();
    let mut edits: BTreeMap<_, Part> = BTreeMap::new();
    let mut part_for =
        |stamp: &EditStamp, subject: Subject, is_in_source: bool, fill: &dyn Fn(&mut Part)| {
            let batch = match target {
                UndoTarget::Batch(batch) => Some(batch).filter(|batch| stamp.involves(batch)),
                UndoTarget::Filter(filter) => filter.batch_of(stamp).filter(|_| is_in_source),
                UndoTarget::Events(_) => None,
            };
            let Some(batch) = batch else { return };
            let item = if let Subject::Item(position) = subject { Some(position) } else { None };
            // What a save or a decision did to an item stands or falls with its event.
            if item.is_none_or(|at| state.item(at).event_of(batch).is_none()) {
                let at =
                    if matches!(target, UndoTarget::Filter(_)) { stamp.at } else { Timestamp(0) };
                let key = (Reverse((ranks.get(batch).copied(), at)), batch.clone(), subject);
                fill(edits.entry(key).or_insert_with(|| Part {
                    item,
                    batch: Some(batch.clone()),
                    ..Part::default()
                }));
            }
        };
    let filter = if let UndoTarget::Filter(filter) = target { Some(filter) } else { None };
    let is_in_source =
        |at: ItemIndex| filter.is_none_or(|filter| filter.has_source_of(state.item(at)));
    for position in state.having(|status| status.has_changes) {
        for (index, edit) in state.item(position).edits().iter().enumerate() {
            part_for(&edit.stamp, Subject::Item(position), is_in_source(position), &|part| {
                part.edits.push(index)
            });
        }
    }
    for (number, Trial { source, ledger, .. }) in trials.iter().enumerate() {
        let is_named = filter
            .and_then(|filter| filter.source_id.as_ref())
            .is_none_or(|name| source.answers_to(name));
        for (id, step) in ledger.step_ids().zip(&ledger.steps) {
            let (Some(stamp), node) = (step.stamp(), &ledger.nodes[step.node]) else { continue };
            if step.has_left_its_batch(state) {
                continue;
            }
            let item = node.address().and_then(|url| state.find_url(url));
            let subject = item.map_or(Subject::Node(number, step.node), Subject::Item);
            part_for(stamp, subject, is_named || item.is_some_and(is_in_source), &|part| {
                part.steps.push((number, id));
                part.title = node.seen_title().filter(|_| item.is_none()).cloned();
                part.is_separator = node.kind == NodeKind::Separator;
            });
        }
    }
    parts.extend(edits.into_values());
    parts
}

/// A link that was kept and filed in one call is taken back from both, or from neither.
fn add_steps_of_events(state: &State, trials: &[Trial], parts: &mut [Part]) {
    let by_item: HashMap<_, _> = parts.iter().map(|part| part.item).zip(0_usize..).collect();
    for (number, Trial { ledger, .. }) in trials.iter().enumerate() {
        for (id, step) in ledger.step_ids().zip(&ledger.steps) {
            if let (Some(stamp), Some(url)) = (step.stamp(), ledger.nodes[step.node].address())
                && let Some(&at) = state.find_url(url).and_then(|item| by_item.get(&Some(item)))
                && parts[at].batch.as_ref().is_some_and(|batch| stamp.is_as_left_by(batch))
            {
                parts[at].steps.push((number, id));
            }
        }
    }
}

enum Objection {
    /// Nothing would come back. `force` withdraws the part all the same.
    Covered(RefusalReason),
    Firm(RefusalReason),
}

type ConditionalDrops = Vec<HashMap<String, Vec<StepId>>>;

fn objection(
    state: &State,
    trials: &[Trial],
    conditional_drops: &LazyCell<ConditionalDrops, impl FnOnce() -> ConditionalDrops>,
    part: &Part,
    target: &UndoTarget,
    force: bool,
) -> Option<Objection> {
    let item = part.item.map(|position| state.item(position));
    if item.is_none() && part.batch.is_none() {
        return Some(Objection::Firm(RefusalReason::NotFound));
    }
    if let Some(why) =
        item.zip(part.event).and_then(|(item, event)| target.objection(item, event, force))
    {
        return Some(Objection::Firm(why));
    }
    part.batch.as_ref()?;
    let edits = item.map_or(&[][..], |item| item.edits());
    let steps = || {
        part.steps
            .iter()
            .map(|&(number, id)| (&trials[number], id, &trials[number].ledger.steps[id]))
    };
    if part.event.is_none() && part.edits.is_empty() && part.steps.is_empty() {
        return Some(Objection::Firm(RefusalReason::NothingToUndo));
    }

    let is_noted_later = |index: &usize| {
        edits[*index].note.is_some()
            && edits[index + 1..].iter().any(|later| later.stamp.stands() && later.note.is_some())
    };
    if force && part.event.is_some() {
        return None;
    }
    if part.edits.iter().any(is_noted_later) {
        return Some(Objection::Covered(RefusalReason::NotLatestEvent));
    }
    if let Some(later) = steps().find_map(|(trial, id, _)| covering_step(state, trial, id)) {
        let why = if later.is_by_hand() {
            RefusalReason::ChangedInBrowser
        } else {
            RefusalReason::NotLatestEvent
        };
        return Some(Objection::Covered(why));
    }
    let is_only_of_steps = part.edits.is_empty() && part.event.is_none();
    let is_deleted = |(trial, _, step): (&Trial, StepId, &Step)| {
        let is_withdrawal = trial.ledger.is_addition(step) && step.stands(state);
        let node = &trial.ledger.nodes[step.node];
        node.presence == Presence::DeletedByUser
            && !is_withdrawal
            && !(node.kind == NodeKind::Folder
                && is_to_hold_something(&trial.ledger, state, step.node))
    };
    if is_only_of_steps && steps().all(is_deleted) {
        return Some(Objection::Covered(RefusalReason::DeletedInBrowser));
    }
    let stands_for_another = |&(number, id): &(usize, StepId)| {
        let ledger = &trials[number].ledger;
        let (step, node) = (&ledger.steps[id], &ledger.nodes[ledger.steps[id].node]);
        let is_there =
            ledger.is_addition(step) && step.stands(state) && node.presence == Presence::Present;
        let Some(url) = node.address().filter(|_| is_there) else { return false };
        let drops = conditional_drops[number].get(&page_key(url));
        drops.into_iter().flatten().any(|drop| *drop > id && ledger.steps[*drop].stands(state))
    };
    part.steps
        .iter()
        .any(stands_for_another)
        .then_some(Objection::Covered(RefusalReason::StandsForAnotherCopy))
}

/// A later step that stands and settles the same thing, so that flipping this one would show nothing.
fn covering_step<'a>(state: &State, trial: &'a Trial, id: StepId) -> Option<&'a Step> {
    let (ledger, step) = (&trial.ledger, &trial.ledger.steps[id]);
    let is_link = ledger.nodes[step.node].kind == NodeKind::Link;
    let settles_it = |later: &Step| match (&step.act, &later.act) {
        (Act::Drop(_), Act::Drop(reason)) => *reason != DropReason::Along,
        (Act::Drop(DropReason::TimedOut), Act::Put(_)) => true,
        (Act::Drop(_), Act::Put(_)) => later.is_by_hand(),
        (act, later) if act.is_like(later) => true,
        // A link that the person has edited is theirs, and stays.
        (_, Act::Title(_) | Act::Address(_)) => {
            later.is_by_hand()
                && is_link
                && (ledger.is_addition(step) || matches!(step.act, Act::Drop(_)))
        }
        (Act::Address(_), Act::Drop(_)) => true,
        (_, Act::Drop(_)) => later.is_by_hand() && !ledger.is_addition(step),
        _ => false,
    };
    let is_of_other_batch = |later: &Step| {
        later.stamp().map(EditStamp::made_by) != step.stamp().map(EditStamp::made_by)
    };
    let later = |node| {
        let ids =
            trial.steps_of.get(&node).into_iter().flatten().rev().take_while(|later| **later > id);
        ids.map(|later| &ledger.steps[*later])
            .filter(|later| later.stands(state) && is_of_other_batch(later))
    };
    let is_sort = |later: &&Step| matches!(later.act, Act::Order(_)) && !later.is_by_hand();
    later(step.node)
        .find(|later| settles_it(later))
        .or_else(|| later(reordered_by(state, trial, id)?).find(is_sort))
}

/// The folder within which a step only changes its node's place.
fn reordered_by(
    state: &State,
    Trial { ledger, steps_of, positions, .. }: &Trial,
    id: StepId,
) -> Option<NodeId> {
    let slot = |step: &Step| if let Act::Put(slot) = step.act { Some(slot) } else { None };
    let step = &ledger.steps[id];
    let earlier =
        steps_of[&step.node].iter().rev().filter(|it| **it < id).map(|it| &ledger.steps[*it]);
    let from = earlier
        .filter(|it| it.stands(state))
        .find_map(slot)
        .unwrap_or(ledger.nodes[step.node].origin);
    let to = slot(step).filter(|to| *to != from)?;
    Some(positions[to].folder).filter(|folder| *folder == positions[from].folder)
}

/// By page, the steps that drop one of the person's own copies in favour of another copy.
fn conditional_drops(ledger: &Ledger) -> HashMap<String, Vec<StepId>> {
    let mut by_page: HashMap<_, Vec<_>> = HashMap::default();
    for (id, step) in ledger.step_ids().zip(&ledger.steps) {
        let node = &ledger.nodes[step.node];
        if let (Act::Drop(DropReason::Repeat | DropReason::NearCopy), Some(url)) =
            (&step.act, node.address())
            && !node.made
        {
            by_page.entry(page_key(url)).or_default().push(id);
        }
    }
    by_page
}

fn take_back(state: &mut State, trials: &mut [Trial], call: &Call, by: &BatchId, part: &mut Part) {
    if let Some(position) = part.item {
        part.moved = part.event.map(|event| undo_event(state, call, (position, event)));
        part.edits.iter().for_each(|index| flip_edit(state, position, *index, by));
    }
    for &(number, id) in &part.steps {
        if let Some(stamp) = trials[number].stamp_mut(id) {
            stamp.flip(by.clone());
        }
    }
}

/// Only all the moves together tell whether a folder would end up inside itself.
fn refuse_cycles(state: &State, trials: &mut [Trial], parts: &mut [Part]) {
    for (number, trial) in trials.iter_mut().enumerate() {
        while trial.is_changed {
            let ledger = &trial.ledger;
            let members: HashSet<_> = folders_in_cycles(ledger, state).into_iter().collect();
            let moves_a_member = |&(of, id): &(usize, StepId)| {
                of == number
                    && members.contains(&ledger.steps[id].node)
                    && matches!(ledger.steps[id].act, Act::Put(_))
            };
            let mut culprits: Vec<_> = (parts.iter_mut())
                .filter(|part| {
                    !matches!(part.outcome, UndoOutcome::Refused(_))
                        && part.steps.iter().any(moves_a_member)
                })
                .collect();
            if culprits.is_empty() {
                break;
            }
            for part in &mut culprits {
                part.outcome = UndoOutcome::Refused(RefusalReason::FolderInsideItself);
                part.steps.iter().for_each(|(_, id)| {
                    trial.stamp_mut(*id).into_iter().for_each(EditStamp::cancel_flip)
                });
            }
        }
    }
}

/// Tells a link that the person deleted from one that they gave another address, which keeps its id.
fn note_missing_copies(state: &State, catalog: &Catalog, parts: &mut [Part]) {
    let (mut deleted, mut changed) = (BTreeSet::new(), BTreeSet::new());
    for wanted in catalog.trees().iter().map(|tree| &tree.wanted) {
        let ids = LazyCell::new(|| {
            wanted.seen.ids().map(|id| wanted.seen.guid_hash(id)).collect::<HashSet<_>>()
        });
        for step in &wanted.ledger.steps {
            let node = &wanted.ledger.nodes[step.node];
            let Some(url) = node.address().filter(|_| node.presence == Presence::DeletedByUser)
            else {
                continue;
            };
            let of_step = match &step.cause {
                Cause::Verdict { item, event, .. } => (state.history_of(&item.0), Some(*event)),
                _ => (state.find_url(url), None),
            };
            let is_there = node.guid.is_some() && ids.contains(&node.guid);
            if is_there { &mut changed } else { &mut deleted }.insert(of_step);
        }
    }
    for part in parts {
        let key = (part.item, part.event);
        if part.moved.is_some() {
            (part.lacks_a_copy, part.has_changed_copy) =
                (deleted.contains(&key), changed.contains(&key));
        } else if part.outcome == UndoOutcome::Refused(RefusalReason::DeletedInBrowser)
            && changed.contains(&key)
        {
            part.outcome = UndoOutcome::Refused(RefusalReason::ChangedInBrowser);
        }
    }
}

/// `catalog` is from before the undo.
fn note_lost_tags(state: &State, catalog: &Catalog, parts: &mut [Part]) {
    let mut tagged = HashSet::default();
    for wanted in catalog.trees().iter().map(|tree| &tree.wanted) {
        let is_deleted = |id: &&EntryId| {
            wanted.holding_status(**id).is_none()
                && wanted.tracked(**id).is_some_and(|node| node.is_removed_by_plan())
        };
        let entries = wanted.order.iter().filter(|_| wanted.family() == Family::Firefox);
        let links = entries.filter(is_deleted).filter_map(|id| wanted.bookmark(*id));
        tagged
            .extend(links.filter(|link| link.metadata.is_some()).map(|it| state.find_url(&it.url)));
    }
    for part in parts.iter_mut().filter(|part| part.outcome == UndoOutcome::TakenBack) {
        let returns = part.item.is_some_and(|at| !state.status(at).is_dropped());
        part.loses_tags = returns && tagged.contains(&part.item);
    }
}
