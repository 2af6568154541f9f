//! The one undo, for decisions, edits, saves and merges alike.
//!
//! What one batch did to one item, or to one folder, is a part. A part is taken back whole or not
//! at all, and counts only if it will come back. Redoing is the undo of an undo, under the same rules.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::batch::Deed;
use crate::collection::lifecycle::changes::Ground;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::event_undo::{Target, flip_edit, undo_event};
use crate::collection::lifecycle::ledger::{
    Act, Cause, Kind, Ledger, NodeId, Presence, Seat, Step, StepId,
};
use crate::collection::lifecycle::url_change::join;
use crate::collection::lifecycle::{BatchId, Move, Position, RefusalReason, State, Status};
use crate::collection::tree::{
    EntryId, SourceTree, cover_drops, folders_in_cycles, follow_addresses, is_to_hold_something,
};
use crate::model::page_key::page_key;
use crate::model::tree::Family;
use crate::model::{SourceId, Text, Timestamp};

#[derive(Default)]
pub struct Part {
    pub item: Option<Position>,
    /// Of a folder, or of a link that is no item.
    pub title: Option<Text>,
    pub event: Option<usize>,
    pub outcome: Outcome,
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
        let is_open = |deed: &Deed| self.batch.iter().any(|batch| deed.is_as_left_by(batch));
        let edits = self.item.map_or(&[][..], |at| state.item(at).edits());
        self.edits.retain(|index| is_open(&edits[*index].deed));
        self.steps.retain(|&(of, id)| trials[of].ledger.steps[id].deed().is_some_and(is_open));
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Outcome {
    #[default]
    TakenBack,
    /// `force` has ended it, but something later covers it, so nothing comes back.
    Withdrawn,
    Refused(RefusalReason),
}

/// For `Target::Events`, the parts are in the order of the ids.
pub fn undo(
    state: &mut State,
    catalog: &Catalog,
    call: &Call,
    target: &Target,
    force: bool,
) -> (Option<BatchId>, Vec<Part>) {
    catalog.record(state);
    let by = call.batch_id(state);
    let mut trials: Vec<_> =
        state.header.ledgers.iter().map(|(source, ledger)| Trial::new(source, ledger)).collect();
    let mut parts = gather(state, &trials, target, force);
    let rivals = LazyCell::new({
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
        part.outcome = match objection(state, &trials, &rivals, part, target, force) {
            _ if !call.is_authorized() => Outcome::Refused(RefusalReason::AiNotAuthorized),
            _ if part.steps.iter().any(would_double) => {
                Outcome::Refused(RefusalReason::NotLatestEvent)
            }
            None => Outcome::TakenBack,
            Some(Objection::Covered(_)) if force => Outcome::Withdrawn,
            Some(Objection::Covered(why) | Objection::Firm(why)) => Outcome::Refused(why),
        };
        if !matches!(part.outcome, Outcome::Refused(_)) {
            take_back(state, &mut trials, call, &by, part);
        }
    }
    refuse_cycles(state, &mut trials, &mut parts);

    let moves: Vec<_> = parts.iter().filter_map(|part| part.moved).collect();
    cover_drops(state, catalog.trees(), &moves, Ground::Unsaved, &|_, _| false);
    for Trial { source, mut ledger, .. } in trials.into_iter().filter(|trial| trial.is_changed) {
        // The covering has only added to the stored ledger.
        let mut stored = (*state.header.ledgers[&source]).clone();
        stored.steps[..ledger.steps.len()].swap_with_slice(&mut ledger.steps);
        state.change_ledger(&source, stored);
    }
    note_missing_copies(state, catalog, &mut parts);
    follow_addresses_back(state, call);
    note_lost_tags(state, catalog, &mut parts);
    parts.retain(|part| !part.is_separator);
    let changed = parts.iter().filter(|part| !matches!(part.outcome, Outcome::Refused(_))).count();
    (call.close(state, changed), parts)
}

/// By source and URL, a link of our making that is there or on its way.
fn standing_additions(catalog: &Catalog) -> HashMap<(&SourceId, &Text), NodeId> {
    let mut added = HashMap::new();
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
    seats: Vec<Seat>,
    is_changed: bool,
}

impl Trial {
    fn new(source: &SourceId, ledger: &Ledger) -> Trial {
        let mut steps_of: HashMap<_, Vec<_>> = HashMap::new();
        ledger
            .step_ids()
            .for_each(|id| steps_of.entry(ledger.steps[id].node).or_default().push(id));
        let seats = ledger.seats();
        Trial { source: source.clone(), ledger: ledger.clone(), steps_of, seats, is_changed: false }
    }

    fn deed_mut(&mut self, id: StepId) -> Option<&mut Deed> {
        self.is_changed = true;
        self.ledger.steps[id].deed_mut()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Item(Position),
    Node(usize, NodeId),
}

/// The events first, each with what its batch did to the same item. Then the edits, newest first.
fn gather(state: &State, trials: &[Trial], target: &Target, force: bool) -> Vec<Part> {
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
            part.batch.as_ref().is_some_and(|batch| item.edits()[*index].deed.involves(batch))
        };
        part.edits = (0..item.edits().len()).filter(is_of_batch).collect();
    }

    add_steps_of_events(state, trials, &mut parts);

    let ranks: HashMap<_, _> =
        state.header.batches.iter().map(|batch| &batch.batch_id).zip(0_usize..).collect();
    let mut edits: BTreeMap<_, Part> = BTreeMap::new();
    let mut part_for =
        |deed: &Deed, subject: Subject, is_in_source: bool, fill: &dyn Fn(&mut Part)| {
            let batch = match target {
                Target::Batch(batch) => Some(batch).filter(|batch| deed.involves(batch)),
                Target::Filter(filter) => filter.batch_of(deed).filter(|_| is_in_source),
                Target::Events(_) => None,
            };
            let Some(batch) = batch else { return };
            let item = if let Subject::Item(position) = subject { Some(position) } else { None };
            // What a save or a decision did to an item stands or falls with its event.
            if item.is_none_or(|at| state.item(at).event_of(batch).is_none()) {
                let at = if matches!(target, Target::Filter(_)) { deed.at } else { Timestamp(0) };
                let key = (Reverse((ranks.get(batch).copied(), at)), batch.clone(), subject);
                fill(edits.entry(key).or_insert_with(|| Part {
                    item,
                    batch: Some(batch.clone()),
                    ..Part::default()
                }));
            }
        };
    let filter = if let Target::Filter(filter) = target { Some(filter) } else { None };
    let is_in_source =
        |at: Position| filter.is_none_or(|filter| filter.has_source_of(state.item(at)));
    for position in state.having(|status| status.has_changes) {
        for (index, edit) in state.item(position).edits().iter().enumerate() {
            part_for(&edit.deed, Subject::Item(position), is_in_source(position), &|part| {
                part.edits.push(index)
            });
        }
    }
    for (number, Trial { source, ledger, .. }) in trials.iter().enumerate() {
        let is_named = filter
            .and_then(|filter| filter.source_id.as_ref())
            .is_none_or(|name| source.answers_to(name));
        for (id, step) in ledger.step_ids().zip(&ledger.steps) {
            let (Some(deed), node) = (step.deed(), &ledger.nodes[step.node]) else { continue };
            if step.has_left_its_batch(state) {
                continue;
            }
            let item = node.address().and_then(|url| state.find_url(url));
            let subject = item.map_or(Subject::Node(number, step.node), Subject::Item);
            part_for(deed, subject, is_named || item.is_some_and(is_in_source), &|part| {
                part.steps.push((number, id));
                part.title = node.seen_title().filter(|_| item.is_none()).cloned();
                part.is_separator = node.kind == Kind::Separator;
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
            if let (Some(deed), Some(url)) = (step.deed(), ledger.nodes[step.node].address())
                && let Some(&at) = state.find_url(url).and_then(|item| by_item.get(&Some(item)))
                && parts[at].batch.as_ref().is_some_and(|batch| deed.is_as_left_by(batch))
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

type Rivals = Vec<HashMap<String, Vec<StepId>>>;

fn objection(
    state: &State,
    trials: &[Trial],
    rivals: &LazyCell<Rivals, impl FnOnce() -> Rivals>,
    part: &Part,
    target: &Target,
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
            && edits[index + 1..].iter().any(|later| later.deed.stands() && later.note.is_some())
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
        node.presence == Presence::Missing
            && !is_withdrawal
            && !(node.kind == Kind::Folder && is_to_hold_something(&trial.ledger, state, step.node))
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
        let drops = rivals[number].get(&page_key(url));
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
    let is_link = ledger.nodes[step.node].kind == Kind::Link;
    let settles_it = |later: &Step| match (&step.act, &later.act) {
        (Act::Drop(_), Act::Drop(ground)) => *ground != Ground::Along,
        (Act::Drop(Ground::TimedOut), Act::Put(_)) => true,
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
    let is_of_other_batch =
        |later: &Step| later.deed().map(Deed::made_by) != step.deed().map(Deed::made_by);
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
    Trial { ledger, steps_of, seats, .. }: &Trial,
    id: StepId,
) -> Option<NodeId> {
    let place = |step: &Step| if let Act::Put(place) = step.act { Some(place) } else { None };
    let step = &ledger.steps[id];
    let earlier =
        steps_of[&step.node].iter().rev().filter(|it| **it < id).map(|it| &ledger.steps[*it]);
    let from = earlier
        .filter(|it| it.stands(state))
        .find_map(place)
        .unwrap_or(ledger.nodes[step.node].origin);
    let to = place(step).filter(|to| *to != from)?;
    Some(seats[to].folder).filter(|folder| *folder == seats[from].folder)
}

/// By page, the steps that drop one of the person's own copies in favour of another copy.
fn conditional_drops(ledger: &Ledger) -> HashMap<String, Vec<StepId>> {
    let mut by_page: HashMap<_, Vec<_>> = HashMap::new();
    for (id, step) in ledger.step_ids().zip(&ledger.steps) {
        let node = &ledger.nodes[step.node];
        if let (Act::Drop(Ground::Repeat | Ground::NearCopy), Some(url)) =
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
        if let Some(deed) = trials[number].deed_mut(id) {
            deed.flip(by.clone());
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
                    !matches!(part.outcome, Outcome::Refused(_))
                        && part.steps.iter().any(moves_a_member)
                })
                .collect();
            if culprits.is_empty() {
                break;
            }
            for part in &mut culprits {
                part.outcome = Outcome::Refused(RefusalReason::FolderInsideItself);
                part.steps.iter().for_each(|(_, id)| {
                    trial.deed_mut(*id).into_iter().for_each(Deed::cancel_flip)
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
            let Some(url) = node.address().filter(|_| node.presence == Presence::Missing) else {
                continue;
            };
            let of_step = match &step.cause {
                Cause::Verdict { item, event, .. } => (state.history_of(&item.0), Some(*event)),
                _ => (state.find_url(url), None),
            };
            let is_there = node.guid != 0 && ids.contains(&node.guid);
            if is_there { &mut changed } else { &mut deleted }.insert(of_step);
        }
    }
    for part in parts {
        let key = (part.item, part.event);
        if part.moved.is_some() {
            (part.lacks_a_copy, part.has_changed_copy) =
                (deleted.contains(&key), changed.contains(&key));
        } else if part.outcome == Outcome::Refused(RefusalReason::DeletedInBrowser)
            && changed.contains(&key)
        {
            part.outcome = Outcome::Refused(RefusalReason::ChangedInBrowser);
        }
    }
}

/// `catalog` is from before the undo.
fn note_lost_tags(state: &State, catalog: &Catalog, parts: &mut [Part]) {
    let mut tagged = HashSet::default();
    for wanted in catalog.trees().iter().map(|tree| &tree.wanted) {
        let is_deleted = |id: &&EntryId| {
            wanted.sight(**id).is_none() && wanted.tracked(**id).is_some_and(|node| node.is_taken())
        };
        let entries = wanted.order.iter().filter(|_| wanted.family() == Family::Firefox);
        let links = entries.filter(is_deleted).filter_map(|id| wanted.bookmark(*id));
        tagged
            .extend(links.filter(|link| link.metadata.is_some()).map(|it| state.find_url(&it.url)));
    }
    for part in parts.iter_mut().filter(|part| part.outcome == Outcome::TakenBack) {
        let returns = part.item.is_some_and(|at| !state.status(at).is_dropped());
        part.loses_tags = returns && tagged.contains(&part.item);
    }
}
