//! Bringing a ledger in line with a reading. What we expect is the tree as last seen, with what the
//! receipts name as done. Any other difference is the person's doing, and is logged as a step by
//! hand, which always stands. Absence is never a step, so an empty or half-filled profile voids
//! nothing. Observing the same reading again changes nothing.

use foldhash::{HashMap, HashSet};

use super::addresses::Addresses;
use super::bind::{Binding, Made, bind, was_made_then};
use super::looks_applied::{LooksApplied, TreeSigns};
use super::order::{arranged, longest_run, rank, rearranged};
use super::replay::{Intent, replay};
use super::seen::{EntryId, HoldingStatus, Seen};
use super::sent_plans::PlanProgress;
use super::tracker::Tracker;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Outcome, Presence, SlotId, SlotPosition,
};
use crate::model::text::is_same_title;
use crate::model::tree::{Family, Metadata};

/// Returns the ledger, and each entry's node. Also settles each entry's `holding_status`.
pub fn observe(
    state: &State,
    mut ledger: Ledger,
    seen: &mut Seen,
) -> (Ledger, Vec<Option<NodeId>>) {
    let mut progress = PlanProgress::of(&ledger);
    let made = progress.hear_receipts(&mut ledger, seen);
    let addresses = Addresses::of(&ledger);
    let mut binding = bind(&ledger, seen, &made, &addresses);
    let positions = ledger.positions();
    let readdressed = readdressed(&ledger, seen, &binding);
    let edited = readdressed.values().copied().collect();
    progress.weigh(
        state,
        &TreeSigns {
            ledger: &ledger,
            seen,
            binding: &binding,
            positions: &positions,
            readdressed: edited,
        },
    );
    sort_out_holdings(&mut ledger, seen, &mut binding, &mut progress);
    if ledger.nodes.len() == 1 {
        return (ledger, binding.node_of);
    }
    note_absences(&mut ledger, seen, &binding, &progress, &readdressed);
    void_imports(&mut ledger, seen, &binding, &positions);

    let Binding { node_of, is_renewed, .. } = binding;
    let intents = replay(&ledger, &positions, state);
    let tracker = Tracker { ledger, seen, node_of };
    let mut observer = Observer {
        tracker,
        progress,
        made,
        addresses,
        positions,
        intents,
        readdressed,
        is_renewed,
        dragged: Vec::new(),
    };
    observer.follow_folders();
    observer.keep_dragged_folders();
    let Observer { mut tracker, progress, .. } = observer;
    progress.note_what_has_reached(&mut tracker.ledger, state);
    (tracker.ledger, tracker.node_of)
}

/// Tells what Apply put in each holding folder from what else lies there.
fn sort_out_holdings(
    ledger: &mut Ledger,
    seen: &mut Seen,
    binding: &mut Binding,
    progress: &mut PlanProgress,
) {
    for holding in seen.holdings.clone() {
        for entry in seen.subtree(holding) {
            let Some(node) = binding.node_of[entry] else { continue };
            let asked = progress.open_drop(ledger, node, LooksApplied::HoldingFolder);
            // An earlier release removed an emptied folder, and made one of its name here.
            let is_namesake = entry != holding && ledger.nodes[node].is_only_a_name();
            if asked.is_some() || ledger.nodes[node].is_removed_by_plan() || is_namesake {
                if let Some(act) = asked {
                    progress.mark_done(ledger, node, &act);
                }
                let tracked = &mut ledger.nodes[node];
                (tracked.presence, tracked.guid) = (Presence::RemovedByPlan, seen.guid_hash(entry));
                seen.entries[entry].holding_status = HoldingStatus::Held;
            }
        }
        let guid = seen.guid_hash(holding);
        let mut receipts = seen.receipts.iter().filter(|(folder, _)| *folder == holding).peekable();
        let is_ours = match receipts.peek() {
            Some(_) => receipts.all(|(_, receipt)| receipt.is_of(&ledger.key)),
            None => {
                guid.is_some_and(|guid| ledger.holding.contains(&guid))
                    || ledger.nodes.iter().any(|node| node.is_removed_by_plan())
            }
        };
        if is_ours
            && let Some(guid) = guid
            && !ledger.holding.contains(&guid)
        {
            ledger.holding.push(guid);
        }
        for entry in seen.subtree(holding).filter(|_| !is_ours) {
            if seen.entries[entry].holding_status == HoldingStatus::Stray
                && seen.kind(entry) != NodeKind::Folder
            {
                seen.entries[entry].holding_status = HoldingStatus::Foreign;
                if let Some(node) = binding.node_of[entry].take() {
                    binding.entry_of[node] = None;
                }
            }
        }
    }
    // A record lists a link until the next intake, and in a file for good.
    for node in ledger.node_ids().filter(|node| ledger.nodes[*node].is_removed_by_plan()) {
        if let Some(entry) = binding.entry_of[node].filter(|_| seen.is_from_records) {
            seen.entries[entry].holding_status = HoldingStatus::Held;
        }
    }
}

/// The links that the person has given another URL: each new entry, and the node that it was.
fn readdressed(ledger: &Ledger, seen: &Seen, binding: &Binding) -> HashMap<EntryId, NodeId> {
    let is_lost = |id: &NodeId| binding.entry_of[*id].is_none() && ledger.nodes[*id].guid.is_some();
    let lost: HashMap<_, _> =
        ledger.node_ids().filter(is_lost).map(|id| (ledger.nodes[id].guid, id)).collect();
    if lost.is_empty() {
        return HashMap::default();
    }
    let new = seen.ids().filter(|entry| binding.node_of[*entry].is_none());
    new.filter_map(|entry| Some((entry, *lost.get(&seen.guid_hash(entry))?))).collect()
}

/// What is gone counts as dropped if a plan that counts as applied was to drop it, and else as deleted.
fn note_absences(
    ledger: &mut Ledger,
    seen: &Seen,
    binding: &Binding,
    progress: &PlanProgress,
    readdressed: &HashMap<EntryId, NodeId>,
) {
    let readdressed: HashSet<_> = readdressed.values().collect();
    let is_newly_absent = |node: &NodeId| {
        binding.entry_of[*node].is_none() && ledger.nodes[*node].presence == Presence::Present
    };
    let was_to_go = |node: &NodeId| {
        !seen.is_from_records
            && !readdressed.contains(node)
            && progress.open_drop(ledger, *node, LooksApplied::Changes).is_some()
    };
    let (dropped, deleted): (Vec<_>, Vec<_>) =
        ledger.node_ids().filter(is_newly_absent).partition(was_to_go);
    let is_calm =
        deleted.iter().all(|node| ledger.nodes[*node].kind != NodeKind::Link) && seen.has_links();
    for node in dropped {
        // A half-filled profile looks the same. Only a date can tell its return from a new save.
        let is_final = is_calm && ledger.nodes[node].added.is_none();
        ledger.nodes[node].presence =
            if is_final { Presence::RemovedByPlan } else { Presence::PresumedRemoved };
    }
    for node in deleted {
        ledger.nodes[node].presence = Presence::DeletedByUser;
    }
}

/// What an import left in the wrong folder, and has been dragged on, was never the person's move.
fn void_imports(ledger: &mut Ledger, seen: &Seen, binding: &Binding, positions: &[SlotPosition]) {
    for step in ledger.steps.iter_mut().filter(|step| !step.void) {
        if let (Cause::Import { from }, Act::Put(slot)) = (&step.cause, &step.act)
            && let Some(entry) = binding.entry_of[step.node].filter(|entry| seen.is_shown(*entry))
            && ledger.nodes[step.node].seen() == *slot
            && binding.node_of[seen.entries[entry].parent] != Some(positions[*slot].folder)
        {
            step.void = true;
            ledger.nodes[step.node].see_at(*from);
        }
    }
}

struct Observer<'a> {
    tracker: Tracker<'a>,
    progress: PlanProgress,
    made: Made,
    addresses: Addresses,
    /// These two know nothing of the places and nodes that are added here.
    positions: Vec<SlotPosition>,
    intents: Vec<Intent>,
    readdressed: HashMap<EntryId, NodeId>,
    is_renewed: bool,
    /// The folders that the person has just been seen to move.
    dragged: Vec<EntryId>,
}

/// The places in its present folder that a child may be in.
#[derive(Clone, Copy, Default)]
struct Candidates {
    seen: Option<SlotId>,
    asked: Option<SlotId>,
    wanted: Option<SlotId>,
    /// The holding folder, which a sort leaves last. It is no sign of the others' order.
    floats: bool,
}

/// One way to read a folder's children as its places.
struct Fit {
    slots: Vec<Option<SlotId>>,
    /// Which of them lie in order.
    are_fixed: Vec<bool>,
    /// How many of the known places do not.
    astray: usize,
}

impl Observer<'_> {
    /// Each listed folder, and each that something followed has come to lie in or below.
    fn follow_folders(&mut self) {
        let seen = self.tracker.seen;
        let mut leads_to_a_node = vec![false; seen.entries.len()];
        for entry in seen.ids().rev().filter(|entry| seen.is_shown(*entry)) {
            if leads_to_a_node[entry] || self.tracker.node_of[entry].is_some() {
                leads_to_a_node[seen.entries[entry].parent] = true;
            }
        }
        for folder in EntryId::below(seen.entries.len()) {
            if let Some(node) = self.tracker.node_of[folder]
                && (leads_to_a_node[folder] || self.tracker.ledger.nodes[node].is_listed())
            {
                self.follow_children(folder, node);
            }
        }
    }

    fn follow_children(&mut self, folder: EntryId, folder_node: NodeId) {
        let seen = self.tracker.seen;
        let children: Vec<_> =
            seen.children(folder).filter(|child| seen.is_shown(*child)).collect();
        let candidates: Vec<_> =
            children.iter().map(|child| self.candidates(*child, folder_node)).collect();
        let Fit { slots, are_fixed, .. } = self.follow_order(folder_node, &candidates);

        let mut order = Vec::with_capacity(children.len());
        for (at, &child) in children.iter().enumerate() {
            let slot = slots[at].unwrap_or_else(|| self.tracker.ledger.new_slot());
            match self.tracker.node_of[child] {
                Some(node) => self.follow(child, node, slot, candidates[at]),
                None => _ = self.tracker.add(child, slot),
            }
            order.push((slot, are_fixed[at]));
        }
        let listed = self.tracker.ledger.nodes[folder_node].slots_mut();
        if are_fixed.contains(&false) {
            *listed = rearranged(listed, &order);
        }
    }

    /// With no word from a receipt, a sort has been carried out if it explains the order better.
    fn follow_order(&mut self, folder: NodeId, candidates: &[Candidates]) -> Fit {
        let (mut best, ledger) = (self.best_fit(candidates), &self.tracker.ledger);
        let waiting =
            self.intents.get(folder.index()).and_then(|it| it.waiting_order(ledger, folder));
        let asked = self.progress.open(ledger, folder).filter_map(|(act, _)| match act {
            Act::Order(list) => Some(&list[..]),
            _ => None,
        });
        for list in waiting.into_iter().chain(asked).map(<[_]>::to_vec).collect::<Vec<_>>() {
            let slots = arranged(self.tracker.ledger.nodes[folder].slots(), &list);
            rank(&mut self.positions, &slots);
            let (fit, ledger) = (self.best_fit(candidates), &mut self.tracker.ledger);
            if fit.astray < best.astray {
                best = fit;
                ledger.nodes[folder].see_ordered(&list);
                self.progress.mark_done(ledger, folder, &Act::Order(list));
            }
            rank(&mut self.positions, ledger.nodes[folder].slots());
        }
        best
    }

    fn candidates(&self, child: EntryId, folder: NodeId) -> Candidates {
        let ledger = &self.tracker.ledger;
        let is_here = |slot: &SlotId| self.positions[*slot].folder == folder;
        let Some(node) = self.tracker.node_of[child] else {
            // With another URL it is another copy, but it has not moved.
            let seen = self.readdressed.get(&child).map(|former| ledger.nodes[*former].seen());
            return Candidates { seen: seen.filter(is_here), ..Candidates::default() };
        };
        let mut asked = self.progress.open(ledger, node).filter_map(|(act, _)| match act {
            Act::Put(slot) => Some(*slot),
            _ => None,
        });
        let (tracked, asked) = (&ledger.nodes[node], asked.find(is_here));
        // What was missing may be back just where it was, after a sync.
        let was_out = !matches!(tracked.presence, Presence::Present | Presence::DeletedByUser);
        let has_arrived = asked.is_some() && was_out;
        let seen = Some(tracked.seen()).filter(|slot| is_here(slot) && !has_arrived);
        let wanted = seen.and(Some(self.intents[node].slot)).filter(is_here);
        let is_sorted =
            self.intents.get(folder.index()).is_some_and(|intent| intent.order.is_some());
        let floats = is_sorted && self.tracker.seen.holdings.contains(&child);
        Candidates { seen, asked, wanted, floats }
    }

    /// A node that was moved away and back has two places in one folder, and only the order of all
    /// can tell which it is in.
    fn best_fit(&self, candidates: &[Candidates]) -> Fit {
        let fit = |choose: fn(&Candidates) -> Option<SlotId>| {
            let slots: Vec<_> = candidates.iter().map(choose).collect();
            let rank = |child: &Candidates| {
                Some(self.positions[choose(child).filter(|_| !child.floats)?].rank)
            };
            let ranks: Vec<_> = candidates.iter().map(rank).collect();
            let are_fixed = longest_run(&ranks);
            let is_astray =
                |(rank, is_fixed): &(&Option<u32>, &bool)| rank.is_some() && !**is_fixed;
            Fit { astray: ranks.iter().zip(&are_fixed).filter(is_astray).count(), slots, are_fixed }
        };
        let as_seen = fit(|child| child.seen.or(child.asked));
        let has_choice = |child: &Candidates| {
            let mut others = child.asked.iter().chain(&child.wanted);
            child.seen.is_some_and(|seen| others.any(|other| *other != seen))
        };
        if !candidates.iter().any(has_choice) {
            return as_seen;
        }
        let as_wanted = fit(|child| child.wanted.or(child.asked).or(child.seen));
        if as_wanted.astray == 0 {
            return as_wanted;
        }
        let as_asked = fit(|child| child.asked.or(child.seen));
        if as_asked.astray < as_seen.astray { as_asked } else { as_seen }
    }

    /// Notes that the node is now at `slot`, and whose doing that is.
    fn follow(&mut self, entry: EntryId, node: NodeId, slot: SlotId, candidates: Candidates) {
        let (seen, tracked) = (self.tracker.seen, &self.tracker.ledger.nodes[node]);
        let (was_at, presence) = (tracked.seen(), tracked.presence);
        let is_as_asked = candidates.asked == Some(slot);
        let was_out = matches!(presence, Presence::ToBeCreated | Presence::RemovedByPlan);
        let is_arrival =
            self.made.contains_key(&node) || (is_as_asked && presence != Presence::Present);
        let has_other_id = tracked.guid.is_none() || tracked.guid != seen.guid_hash(entry);
        let is_asked_for = || {
            self.progress
                .open(&self.tracker.ledger, node)
                .any(|(act, _)| matches!(act, Act::Put(_)))
        };
        let is_imported = has_other_id && !is_arrival && (!was_out || is_asked_for());

        if !self.is_same_copy(entry, node, is_arrival) {
            self.tracker.ledger.nodes[node].made = false;
            self.log_by_hand(node, Act::Put(slot));
        } else if is_as_asked {
            // As with a receipt: a deleted folder is back only to hold what we sent there.
            let is_remade = presence == Presence::DeletedByUser
                && self.progress.brings(&self.tracker.ledger, node);
            let tracked = &mut self.tracker.ledger.nodes[node];
            tracked.made |= is_remade && tracked.kind == NodeKind::Folder && slot != was_at;
            self.progress.mark_done(&mut self.tracker.ledger, node, &Act::Put(slot));
        } else if candidates.seen.is_none() && is_imported {
            self.tracker.ledger.add_step(node, Act::Put(slot), Cause::Import { from: was_at });
        } else if candidates.seen.is_none() || was_out {
            self.log_by_hand(node, Act::Put(slot));
            self.guard(entry);
            if !was_out && seen.kind(entry) == NodeKind::Folder {
                self.dragged.push(entry);
            }
        }
        if presence == Presence::RemovedByPlan {
            self.progress.close(&mut self.tracker.ledger, node, Outcome::Skipped, |act| {
                matches!(act, Act::Drop(_))
            });
        }
        self.follow_title(entry, node);
        self.follow_address(entry, node);

        let tracked = &mut self.tracker.ledger.nodes[node];
        tracked.see_at(slot);
        tracked.presence = Presence::Present;
        if let (Some(detail), Some(link)) =
            (&mut tracked.detail, seen.entries[entry].content.as_link())
            && seen.family == Family::Firefox
        {
            // Firefox keeps tags by URL, so they are also lost with a new address.
            let may_lack = detail.lacks_metadata
                || (is_arrival && has_other_id)
                || detail.seen_url != detail.first_url;
            let has_tags =
                |metadata: &Option<Box<Metadata>>| metadata.as_ref().map(|it| !it.tags.is_empty());
            detail.lacks_metadata =
                may_lack && has_tags(&link.metadata) < has_tags(&detail.metadata);
            if !detail.lacks_metadata {
                detail.metadata = link.lasting_metadata();
            }
        }
        if !seen.is_from_records && has_other_id {
            tracked.guid = seen.guid_hash(entry);
            tracked.url = seen.url_hash(entry);
            tracked.added = seen.second(entry);
        }
    }

    /// False if the person may have made it, as a look-alike of one that is gone or is yet to come.
    fn is_same_copy(&self, entry: EntryId, node: NodeId, is_arrival: bool) -> bool {
        let (seen, ledger) = (self.tracker.seen, &self.tracker.ledger);
        let tracked = &ledger.nodes[node];
        let is_asked_for = is_arrival || self.progress.open(ledger, node).next().is_some();
        if tracked.presence == Presence::ToBeCreated && !is_asked_for {
            return false;
        }
        let has_same_id = tracked.guid.is_some() && tracked.guid == seen.guid_hash(entry);
        let has_same_date = tracked.added.is_some() && tracked.added == seen.second(entry);
        if has_same_id || has_same_date || self.is_renewed || tracked.kind == NodeKind::Separator {
            return true;
        }
        if is_arrival {
            return was_made_then(&self.made, node, seen, entry)
                || self
                    .progress
                    .open(ledger, node)
                    .any(|(_, looks_applied)| looks_applied == LooksApplied::Additions);
        }
        tracked.kind == NodeKind::Link || tracked.guid.is_none() || seen.guid_hash(entry).is_none()
    }

    fn follow_title(&mut self, entry: EntryId, node: NodeId) {
        let ledger = &mut self.tracker.ledger;
        let Some(seen_title) = ledger.nodes[node].seen_title() else { return };
        let title = self.tracker.seen.entries[entry].content.title();
        if is_same_title(seen_title, &title) {
            return;
        }
        let is_this = |act: &Act| matches!(act, Act::Title(asked) if is_same_title(asked, &title));
        let asked =
            self.progress.open(ledger, node).map(|(act, _)| act).find(|act| is_this(act)).cloned();
        // What is put back or added gets its new title on the way.
        let is_wanted = match self.intents[node].title {
            Some(step) => is_this(&ledger.steps[step].act),
            None => ledger.nodes[node].detail.iter().any(|it| is_same_title(&it.title, &title)),
        };
        ledger.nodes[node].see_titled(&title);
        if let Some(act) = asked {
            self.progress.mark_done(ledger, node, &act);
        } else if !is_wanted {
            self.log_by_hand(node, Act::Title(title));
        }
    }

    /// Moving a dropped folder keeps it with its contents, just as moving a dropped link keeps that.
    /// A folder is dropped if no link was to stay in it. With `F[a b]` and only `a` dropped, `a` still goes.
    fn keep_dragged_folders(&mut self) {
        let seen = self.tracker.seen;
        for folder in std::mem::take(&mut self.dragged) {
            let inside = || seen.subtree(folder).skip(1).filter(|id| seen.is_shown(*id));
            let nodes: HashSet<_> =
                seen.subtree(folder).filter_map(|id| self.tracker.node_of[id]).collect();
            // A link that was saved there since the last look has a node, but no intent yet.
            let was_to_stay = |entry: EntryId| match self.tracker.node_of[entry] {
                None => true,
                Some(node) => self.intents.get(node.index()).is_some_and(|intent| {
                    intent.drop.is_none()
                        && !intent.is_unmade
                        && nodes.contains(&self.positions[intent.slot].folder)
                }),
            };
            if inside().filter(|id| seen.kind(*id) == NodeKind::Link).any(was_to_stay) {
                continue;
            }
            let is_dropped =
                |node: &NodeId| self.intents.get(node.index()).is_some_and(|it| it.drop.is_some());
            let dropped: Vec<_> =
                inside().filter_map(|id| self.tracker.node_of[id]).filter(is_dropped).collect();
            for node in dropped {
                self.intents[node].drop = None;
                self.log_by_hand(node, Act::Put(self.tracker.ledger.nodes[node].seen()));
            }
        }
    }

    /// What the person drags into a protected folder is safe from the edits that waited for it.
    fn guard(&mut self, dragged: EntryId) {
        let (seen, node_of) = (self.tracker.seen, &self.tracker.node_of);
        let intent_of = |id: EntryId| {
            node_of[id].and_then(|node| Some((node, *self.intents.get(node.index())?)))
        };
        if !seen.lineage(dragged).skip(1).filter_map(intent_of).any(|(_, intent)| intent.protects) {
            return;
        }
        let (ledger, mut stays) = (&self.tracker.ledger, Vec::new());
        for (node, intent) in seen.subtree(dragged).filter_map(intent_of) {
            let tracked = &ledger.nodes[node];
            let title = tracked.seen_title().cloned().map(Act::Title).zip(intent.title);
            let address = tracked.seen_address().cloned().map(Act::Address).zip(intent.address);
            let waiting = title
                .into_iter()
                .chain(address)
                .filter(|(act, step)| *act != ledger.steps[*step].act);
            stays.extend(waiting.map(|(act, _)| (node, act)));
        }
        stays.into_iter().for_each(|(node, act)| self.log_by_hand(node, act));
    }

    fn follow_address(&mut self, entry: EntryId, node: NodeId) {
        let (seen, ledger) = (self.tracker.seen, &mut self.tracker.ledger);
        if ledger.nodes[node].seen_address().is_none()
            || ledger.nodes[node].url == seen.url_hash(entry)
        {
            return;
        }
        let Some(url) = self.addresses.spelt(node, seen.url_hash(entry)).cloned() else { return };
        let is_known = ledger.nodes[node].seen_address() == Some(&url) || seen.is_from_records;
        let is_wanted = self.intents[node].url(ledger, node) == Some(&url);
        ledger.nodes[node].see_addressed(&url);
        ledger.nodes[node].url = seen.url_hash(entry);
        let act = Act::Address(url);
        if self.progress.open(ledger, node).any(|(asked, _)| *asked == act) {
            self.progress.mark_done(ledger, node, &act);
        } else if !is_known && !is_wanted {
            self.log_by_hand(node, act);
        }
    }

    /// A step by hand, which overrules what exports asked of the node in that respect.
    fn log_by_hand(&mut self, node: NodeId, act: Act) {
        let ledger = &mut self.tracker.ledger;
        let is_link = ledger.nodes[node].kind == NodeKind::Link;
        let is_overruled = |asked: &Act| match (asked, &act) {
            (Act::Drop(_), _) => is_link || act.is_put(),
            _ => asked.is_like(&act),
        };
        self.progress.close(ledger, node, Outcome::Skipped, is_overruled);
        ledger.add_step(node, act, Cause::Hand);
    }
}
