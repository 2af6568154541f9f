//! A sweep gives one verdict to all the links that a `where` selects.
//!
//! `Sweep::new` works out which links would change and which are spared, and changes nothing, so it
//! also serves as the preview. A sweep must never drop a protected link, or a link that the person
//! has also filed somewhere that the `where` does not cover.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use serde::Serialize;

use super::organize::{Edits, Organizer, Survivor, carry_items};
use super::select::evidence::Evidence;
use super::select::near_copies::duplicates;
use super::select::selection::Selection;
use super::select::view::View;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::{Action, Call, can_sweep, decide_all};
use crate::collection::lifecycle::ledger::{Act, Step};
use crate::collection::lifecycle::{BatchId, ItemIndex, Layer, State};
use crate::collection::tree::{SourceTree, ask_again, cover_drops};
use crate::model::text::Fingerprint;
use crate::model::{Timestamp, is_default};

pub struct Sweep {
    /// The items that get the verdict.
    pub items: Vec<ItemIndex>,
    pub skipped: SweepSkips,
    /// How many of the links counted in `also_elsewhere` have a selected copy that `organize` could
    /// remove, because the same source has another copy.
    pub removable: usize,
    redecides: bool,
}

/// How many of the selected links are left alone, for each reason.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SweepSkips {
    #[serde(skip_serializing_if = "is_default")]
    pub already_decided: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub watching: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub also_elsewhere: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub on_toolbar: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub not_found: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub protected: usize,
}

impl Sweep {
    pub fn new(view: &View, selection: &Selection, action: Action, redecides: bool) -> Sweep {
        let ids = selection.conditions.ids.iter().flatten();
        let not_found = ids.filter(|id| view.state.find(id).is_none()).count();
        let mut sweep = Sweep::among(view, selection, action, redecides, selection.matches(view));
        sweep.skipped.not_found = not_found;
        sweep
    }

    /// Like `new`, for a caller that has already found the items which the selection matches.
    pub fn among(
        view: &View,
        selection: &Selection,
        action: Action,
        redecides: bool,
        matches: Vec<ItemIndex>,
    ) -> Sweep {
        let mut sweep =
            Sweep { items: Vec::new(), skipped: SweepSkips::default(), removable: 0, redecides };
        // Keeping a link again asks once more for an addition or return that the person unticked.
        let mut unticked = HashSet::default();
        if redecides && action == Action::Keep {
            let urls = view.catalog.trees().iter().flat_map(|tree| tree.wanted.unticked_arrivals());
            unticked.extend(urls.filter_map(|(_, url)| view.state.find_url(url)));
        }
        for position in matches {
            let is_open = can_sweep(view.state, position, action)
                || (redecides && would_change(view, position, action))
                || unticked.contains(&position);
            if view.catalog.is_protected(position) {
                sweep.skipped.protected += 1;
            } else if !is_open && view.state.status(position).layer == Layer::Watching {
                sweep.skipped.watching += 1;
            } else if !is_open {
                sweep.skipped.already_decided += 1;
            } else if action == Action::Drop && is_also_elsewhere(view, selection, position) {
                sweep.skipped.also_elsewhere += 1;
                sweep.removable += usize::from(has_removable_copy(view, selection, position));
            } else if action == Action::Drop && is_on_unnamed_toolbar(view, selection, position) {
                sweep.skipped.on_toolbar += 1;
            } else {
                sweep.items.push(position);
            }
        }
        sweep
    }

    /// For a sweep that drops near copies, returns the edits by which each survivor takes over from
    /// its near copies. It also returns the items that live on through those edits, and so are not
    /// dropped. For any other sweep both are empty.
    pub fn survivor_edits<'a>(
        &self,
        view: View<'a>,
        selection: &Selection,
        action: Action,
        call: &Call,
    ) -> (Edits<'a>, Vec<ItemIndex>) {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if action == Action::Drop && selection.conditions.duplicates == Some(true) {
            let survivors = duplicates(&view);
            self.items.iter().for_each(|at| groups.entry(survivors[at]).or_default().push(*at));
        }
        Organizer::new(view, None, &[], call.stamp(view.state)).prepare_survivors(groups)
    }

    /// Gives the items their verdict, as one batch. The sweep must have been worked out from this
    /// same state and evidence.
    pub fn apply(
        &self,
        state: &mut State,
        catalog_of: &mut dyn FnMut(&State) -> Rc<Catalog>,
        evidence: &Evidence,
        call: &Call,
        selection: &Selection,
        action: Action,
    ) -> Option<BatchId> {
        let mut catalog = catalog_of(state);
        let view = View { state, catalog: &catalog, evidence };
        let (edits, living) = self.survivor_edits(view, selection, action, call);
        let mut batch = None;
        if edits.survivors.iter().any(Survivor::changes) {
            batch = edits.prepare(living.len(), state, &catalog).commit(state, &catalog, call);
            carry_items(state, call);
            catalog = catalog_of(state);
        }
        catalog.record_and_revive(state);
        let living: HashSet<_> = living.into_iter().collect();
        let items: Vec<_> = self.items.iter().copied().filter(|at| !living.contains(at)).collect();
        let applied = decide_all(state, call, &items, action);
        let moves: Vec<_> = applied.outcomes.iter().flatten().copied().collect();
        let is_of_near_copies = selection.conditions.duplicates == Some(true);
        let reason = if is_of_near_copies { DropReason::NearCopy } else { DropReason::Page };
        cover_drops(state, catalog.trees(), &moves, reason, &|tree, folder| {
            selection.names_folders()
                && !selection.has_exceptions()
                && selection.takes_folder(&tree.source, tree.wanted.path(folder))
        });
        if self.redecides && action != Action::Drop && state.has_unticked_arrivals() {
            ask_again(state, catalog_of(state).trees(), &moves, &call.stamp(state));
        }
        applied.batch.or(batch)
    }

    /// The token that confirms a preview. It changes if the action, an item or a copy does, so the
    /// person's yes applies to exactly what they were shown.
    pub fn token(&self, view: &View, action: Action, until: Option<Timestamp>) -> String {
        let mut token = Fingerprint::default();
        token.add(action.name());
        if let Some(until) = until {
            token.add(&until.to_string());
        }
        for position in &self.items {
            token.add(&view.state.item(*position).id.0);
            for copy in view.catalog.copies(*position) {
                token.add(&copy.source.0);
                token.add(copy.folder.as_deref().unwrap_or_default());
                token.add(&copy.title);
                token.add(if copy.presence == CopyStatus::Gone { "gone" } else { "there" });
            }
        }
        token.finish()
    }
}

/// Whether deciding an already decided link again would change anything. A watch can always be
/// renewed, and a second drop takes the copies that the first one spared.
fn would_change(view: &View, position: ItemIndex, action: Action) -> bool {
    view.state.status(position).layer != action.layer()
        || action == Action::Watch
        || (action == Action::Drop && staying_copies(view, position).next().is_some())
}

pub const DROP_AGAIN: &str = "If dropped links are back by accident, as after a restore, one sweep drops \
    them again: where {\"layer\":\"lapsed\",\"decidedSince\":\"2000\"}, with redecide. Its preview also has \
    any that the user unticked or saved again: put those in exceptIds.";

/// How many of these items are dropped, had a copy removed by Apply, and have that copy back among
/// the bookmarks, as after the person restores a backup.
pub fn dropped_but_back(View { state, catalog, .. }: &View, items: &[ItemIndex]) -> usize {
    let mut urls = HashSet::default();
    for SourceTree { wanted, .. } in catalog.trees() {
        let is_applied_drop = |step: &&Step| step.reached && matches!(step.act, Act::Drop(_));
        let drops = wanted.ledger.steps.iter().filter(is_applied_drop);
        let removed: HashSet<_> = drops.map(|step| Some(step.node)).collect();
        let staying = wanted.order.iter().filter(|id| wanted.stays(**id));
        let back = staying.filter(|id| removed.contains(&wanted.entries[**id].node));
        urls.extend(back.filter_map(|id| Some(&wanted.bookmark(*id)?.url)));
    }
    let dropped = items.iter().filter(|at| state.status(**at).is_dropped());
    dropped.filter(|at| urls.contains(&state.item(**at).url)).count()
}

fn staying_copies<'a>(view: &View<'a>, position: ItemIndex) -> impl Iterator<Item = &'a LinkCopy> {
    view.catalog.known_copies(position).filter(|copy| copy.presence == CopyStatus::Stays)
}

/// Whether one source has both a selected copy of the link and a copy that is not selected.
fn has_removable_copy(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let outside = staying_copies(view, position).filter(|copy| !selection.selects(copy));
    let sources: HashSet<_> = outside.map(|copy| &copy.source).collect();
    staying_copies(view, position).any(|it| selection.selects(it) && sources.contains(&it.source))
}

/// Whether the link also has a copy outside the selected folders or source. A verdict covers every
/// copy, so with `Old[a b] Work[a]`, dropping the folder `Old` drops `b` and spares `a`.
fn is_also_elsewhere(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let copies = view.catalog.copies(position);
    // A copy in another browser always spares the link. A copy in an export file does so only when
    // the selected copies are in files too, because a file is often just a backup of the browser.
    let is_file_drop =
        copies.iter().all(|copy| !selection.selects(copy) || !copy.source.is_profile());
    let is_outside = |copy: &LinkCopy| {
        let in_other_source =
            !selection.is_in_source(&copy.source) && (copy.source.is_profile() || is_file_drop);
        in_other_source || !selection.is_in_place(copy)
    };
    copies.iter().any(|copy| copy.presence != CopyStatus::Gone && is_outside(copy))
        || (selection.is_by_place() && stands_for_other_folders(view, selection, position))
}

/// Whether a near copy outside the selected folders was dropped in favour of this link. Dropping the
/// survivor too would lose a page that the person had filed elsewhere.
fn stands_for_other_folders(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let View { state, catalog, .. } = view;
    let gave_way = |other: &ItemIndex| {
        let reason = state.item(*other).drop_reason();
        state.status(*other).is_dropped()
            && !matches!(reason, Some(DropReason::Page | DropReason::Unsaved))
    };
    let others = state.near_copies().others(position).filter(gave_way);
    let mut their_copies = others.flat_map(|other| catalog.copies(other));
    !catalog.is_gone(position) && their_copies.any(|copy| !selection.is_in_place(copy))
}

/// A link directly on the toolbar is dropped only if the `where` asks for it: by `ids`, by
/// `onToolbar`, or by naming the toolbar as a folder.
fn is_on_unnamed_toolbar(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let is_named =
        |copy: &LinkCopy| selection.names_folders() && selection.is_in_folder(copy.folder.as_ref());
    selection.conditions.ids.is_none()
        && selection.conditions.on_toolbar != Some(true)
        && view.catalog.copies(position).iter().any(|copy| copy.on_toolbar && !is_named(copy))
}
