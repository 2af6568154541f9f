//! Recording how an entry differs from its node, and whose doing that is.

use foldhash::HashSet;

use super::Observer;
use super::children::PossibleSlots;
use crate::collection::lifecycle::ledger::{
    Act, Cause, Ledger, NodeId, NodeKind, Presence, SlotId, SlotPosition,
};
use crate::collection::tree::bind::{Binding, was_made_by_page};
use crate::collection::tree::seen::{EntryId, Seen};
use crate::model::text::is_same_title;
use crate::model::tree::{Family, Metadata};

/// Why an entry lies where it does.
enum Explanation {
    /// It is in the folder where it was last seen.
    Unchanged,
    /// A plan that looks applied was to put it there.
    Plan,
    /// It came under a new id into a folder that no plan named, as an import of the clean file does it.
    Import,
    /// The person has moved it, or has dragged it out of the holding folder.
    Hand,
    /// It only looks like the node, and the person has made it. Say we are to add `a` to `Work`, and
    /// they save `a` there themselves. From now on the node is theirs, and no undo of ours takes it.
    OwnCopy,
}

impl Observer<'_> {
    /// Records that the node is now in `slot`, with the entry's title, address and id.
    pub(super) fn follow(
        &mut self,
        entry: EntryId,
        node: NodeId,
        slot: SlotId,
        possible: PossibleSlots,
    ) {
        let (seen, tracked) = (self.tracker.seen, &self.tracker.ledger.nodes[node]);
        let (former_slot, presence) = (tracked.seen(), tracked.presence);
        let is_as_asked = possible.asked == Some(slot);
        // A plan has added it, or has put it back.
        let is_arrival =
            self.making_times.contains_key(&node) || (is_as_asked && !tracked.is_present());
        let has_new_id = tracked.guid.is_none() || tracked.guid != seen.guid_hash(entry);

        let explanation = if !self.is_same_copy(entry, node, is_arrival) {
            Explanation::OwnCopy
        } else if is_as_asked {
            Explanation::Plan
        } else if possible.seen.is_some() && !tracked.is_out_of_source() {
            Explanation::Unchanged
        } else if possible.seen.is_none()
            && has_new_id
            && !is_arrival
            && self.could_be_imported(node)
        {
            Explanation::Import
        } else {
            Explanation::Hand
        };
        let ledger = &mut self.tracker.ledger;
        match explanation {
            Explanation::Unchanged => {}
            Explanation::Plan => {
                // The person had deleted this folder, and it is back only to hold what we sent there.
                let is_remade = presence == Presence::DeletedByUser
                    && seen.kind(entry) == NodeKind::Folder
                    && self.progress.brings(ledger, node);
                ledger.nodes[node].made |= is_remade;
                self.progress.mark_done(ledger, node, &Act::Put(slot));
            }
            Explanation::Import => {
                ledger.add_step(node, Act::Put(slot), Cause::Import { from: former_slot });
            }
            Explanation::Hand => {
                if seen.kind(entry) == NodeKind::Folder && !ledger.nodes[node].is_out_of_source() {
                    self.dragged.push(entry);
                }
                self.log_by_hand(node, Act::Put(slot));
                self.cancel_edits_if_now_protected(entry);
            }
            Explanation::OwnCopy => {
                ledger.nodes[node].made = false;
                self.log_by_hand(node, Act::Put(slot));
            }
        }
        // It was dropped and is back, so no plan that is still open can be said to drop it.
        if presence == Presence::RemovedByPlan {
            self.progress.skip(&mut self.tracker.ledger, node, Act::is_drop);
        }
        self.follow_title(entry, node);
        self.follow_address(entry, node);
        self.follow_firefox_tags(entry, node, is_arrival && has_new_id);

        let tracked = &mut self.tracker.ledger.nodes[node];
        tracked.see_at(slot);
        tracked.presence = Presence::Present;
        if has_new_id && !seen.is_from_records {
            tracked.guid = seen.guid_hash(entry);
            tracked.url = seen.url_hash(entry);
            tracked.added = seen.second(entry);
        }
    }

    /// Whether an import can have brought the node: it was in the source, or a plan was to add it or put it back.
    fn could_be_imported(&self, node: NodeId) -> bool {
        let ledger = &self.tracker.ledger;
        !ledger.nodes[node].is_out_of_source() || self.progress.open(ledger, node).any(Act::is_put)
    }

    /// False if the person may have made the entry, as a look-alike of a node that is gone or yet to come.
    fn is_same_copy(&self, entry: EntryId, node: NodeId, is_arrival: bool) -> bool {
        let (seen, ledger) = (self.tracker.seen, &self.tracker.ledger);
        let (tracked, guid) = (&ledger.nodes[node], seen.guid_hash(entry));
        let is_asked_for = is_arrival || self.progress.open(ledger, node).next().is_some();
        if tracked.presence == Presence::ToBeCreated && !is_asked_for {
            return false;
        }
        let has_same_id = guid.is_some() && tracked.guid == guid;
        let has_same_date = tracked.added.is_some() && tracked.added == seen.second(entry);
        if has_same_id
            || has_same_date
            || self.are_ids_renewed
            || tracked.kind == NodeKind::Separator
        {
            return true;
        }
        if is_arrival {
            return was_made_by_page(&self.making_times, node, seen, entry)
                || self.progress.looks_added(ledger, node);
        }
        // A folder with a new id and a new date is one that the person has made under the old name.
        tracked.kind == NodeKind::Link || tracked.guid.is_none() || guid.is_none()
    }

    fn follow_title(&mut self, entry: EntryId, node: NodeId) {
        let ledger = &mut self.tracker.ledger;
        let title = self.tracker.seen.entries[entry].content.title();
        if ledger.nodes[node].seen_title().is_none_or(|former| is_same_title(former, &title)) {
            return;
        }
        let gives_it = |act: &&Act| act.title().is_some_and(|asked| is_same_title(asked, &title));
        let asked = self.progress.open(ledger, node).find(gives_it).cloned();
        // What is put back or added gets its wanted title on the way, with no change of its own.
        let wanted = self.intents[node].title(ledger, node);
        let is_wanted = wanted.is_some_and(|wanted| is_same_title(wanted, &title));
        ledger.nodes[node].see_titled(&title);
        if let Some(act) = asked {
            self.progress.mark_done(ledger, node, &act);
        } else if !is_wanted {
            self.log_by_hand(node, Act::Title(title));
        }
    }

    /// Only for a link that some step gives another address. It may have any of those that it has had.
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
        if self.progress.open(ledger, node).any(|asked| *asked == act) {
            self.progress.mark_done(ledger, node, &act);
        } else if !is_known && !is_wanted {
            self.log_by_hand(node, act);
        }
    }

    /// The page cannot give a link tags in Firefox. So a link loses them if it is made anew, or gets a
    /// new address. We then keep our copy of them, and otherwise take what Firefox has.
    fn follow_firefox_tags(&mut self, entry: EntryId, node: NodeId, is_made_anew: bool) {
        let seen = self.tracker.seen;
        if seen.family == Family::Firefox
            && let Some(detail) = &mut self.tracker.ledger.nodes[node].detail
            && let Some(link) = seen.entries[entry].content.as_link()
        {
            let may_lack =
                detail.lacks_metadata || is_made_anew || detail.seen_url != detail.first_url;
            // No metadata is less than metadata without tags, which is less than tags.
            let richness = |it: &Option<Box<Metadata>>| it.as_ref().map(|it| !it.tags.is_empty());
            detail.lacks_metadata =
                may_lack && richness(&link.metadata) < richness(&detail.metadata);
            if !detail.lacks_metadata {
                detail.metadata = link.lasting_metadata();
            }
        }
    }

    /// Moving a dropped folder keeps it with its contents, just as moving a dropped link keeps that.
    /// A folder is dropped if no link was to stay in it. With `F[a b]` and only `a` dropped, `a` still goes.
    pub(super) fn keep_dragged_folders(&mut self) {
        let seen = self.tracker.seen;
        for folder in std::mem::take(&mut self.dragged) {
            let inside = || seen.subtree(folder).skip(1).filter(|id| seen.is_shown(*id));
            let nodes: HashSet<_> =
                seen.subtree(folder).filter_map(|id| self.tracker.node_of[id]).collect();
            // A link that was saved there since the last reading has no intent, and does not count.
            let was_to_stay = |entry: EntryId| match self.tracker.node_of[entry] {
                None => true,
                Some(node) => self.intent(node).is_some_and(|intent| {
                    intent.is_wanted() && nodes.contains(&self.positions[intent.slot].folder)
                }),
            };
            if inside().filter(|id| seen.kind(*id) == NodeKind::Link).any(was_to_stay) {
                continue;
            }
            let is_dropped = |node: &NodeId| self.intent(*node).is_some_and(|it| it.drop.is_some());
            let dropped: Vec<_> =
                inside().filter_map(|id| self.tracker.node_of[id]).filter(is_dropped).collect();
            for node in dropped {
                self.intents[node].drop = None;
                self.log_by_hand(node, Act::Put(self.tracker.ledger.nodes[node].seen()));
            }
        }
    }

    /// What the person drags into a protected folder keeps its title and address, although an edit of
    /// those was waiting.
    fn cancel_edits_if_now_protected(&mut self, dragged: EntryId) {
        let (seen, ledger) = (self.tracker.seen, &self.tracker.ledger);
        let with_intent = |id: EntryId| {
            let node = self.tracker.node_of[id]?;
            Some((node, self.intent(node)?))
        };
        if !seen.lineage(dragged).skip(1).filter_map(with_intent).any(|(_, it)| it.protects) {
            return;
        }
        let mut as_it_is = Vec::new();
        for (node, intent) in seen.subtree(dragged).filter_map(with_intent) {
            let title = ledger.nodes[node].seen_title().cloned().map(Act::Title);
            let address = ledger.nodes[node].seen_address().cloned().map(Act::Address);
            for (present, step) in
                [title.zip(intent.title), address.zip(intent.address)].into_iter().flatten()
            {
                if present != ledger.steps[step].act {
                    as_it_is.push((node, present));
                }
            }
        }
        for (node, act) in as_it_is {
            self.log_by_hand(node, act);
        }
    }

    /// Logs a step by hand. It overrules what sent plans have asked of the node in the same respect.
    /// Any such step keeps a dropped link, but only a move keeps a dropped folder.
    fn log_by_hand(&mut self, node: NodeId, act: Act) {
        let ledger = &mut self.tracker.ledger;
        let keeps_it = ledger.nodes[node].kind == NodeKind::Link || act.is_put();
        self.progress.skip(ledger, node, |asked| {
            if asked.is_drop() { keeps_it } else { asked.is_like(&act) }
        });
        ledger.add_step(node, act, Cause::Hand);
    }
}

/// An import leaves links in a folder such as `Imported`, for the person to drag to their place. Once
/// they have, the step that recorded the import is cancelled, as if the links had never lain there.
pub fn cancel_finished_imports(
    ledger: &mut Ledger,
    seen: &Seen,
    binding: &Binding,
    positions: &[SlotPosition],
) {
    for step in ledger.steps.iter_mut().filter(|step| !step.is_cancelled) {
        if let (Cause::Import { from }, Act::Put(slot)) = (&step.cause, &step.act)
            && let Some(entry) = binding.entry_of[step.node].filter(|entry| seen.is_shown(*entry))
            && ledger.nodes[step.node].seen() == *slot
            && binding.node_of[seen.entries[entry].parent] != Some(positions[*slot].folder)
        {
            step.is_cancelled = true;
            ledger.nodes[step.node].see_at(*from);
        }
    }
}
