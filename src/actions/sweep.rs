//! What one bulk decision would change, and what it spares.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;
use serde::Serialize;

use super::organize::{Edits, Organizer, Survivor, carry_items};
use super::select::evidence::Evidence;
use super::select::near_copies::spares;
use super::select::selection::Selection;
use super::select::view::View;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::{Action, Call, can_sweep, decide_all};
use crate::collection::lifecycle::ledger::Act;
use crate::collection::lifecycle::{BatchId, ItemIndex, Layer, State};
use crate::collection::tree::{SourceTree, ask_again, cover_drops};
use crate::model::Timestamp;
use crate::model::text::Fingerprint;

pub struct Sweep {
    pub items: Vec<ItemIndex>,
    pub skipped: SweepSkips,
    /// Of those spared as also elsewhere, how many have a copy that `organize` could remove.
    pub removable: usize,
    redecides: bool,
}

/// Matches that are left alone, by cause.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SweepSkips {
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub already_decided: usize,
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub watching: usize,
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub also_elsewhere: usize,
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub on_toolbar: usize,
    #[serde(skip_serializing_if = "crate::model::is_default")]
    pub not_found: usize,
    #[serde(skip_serializing_if = "crate::model::is_default")]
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

    /// `matches` are the items that the selection takes.
    pub fn among(
        view: &View,
        selection: &Selection,
        action: Action,
        redecides: bool,
        matches: Vec<ItemIndex>,
    ) -> Sweep {
        let mut sweep =
            Sweep { items: Vec::new(), skipped: SweepSkips::default(), removable: 0, redecides };
        let unticked = LazyCell::new(|| {
            let trees = view.catalog.trees().iter();
            let urls = trees.flat_map(|tree| tree.wanted.unticked_arrivals());
            urls.filter_map(|(_, url)| view.state.find_url(url)).collect::<HashSet<_>>()
        });
        for position in matches {
            let is_open = can_sweep(view.state, position, action)
                || (redecides && would_change(view, position, action))
                || (redecides && action == Action::Keep && unticked.contains(&position));
            if view.catalog.is_protected(position) {
                sweep.skipped.protected += 1;
            } else if !is_open && view.state.status(position).layer == Layer::Watching {
                sweep.skipped.watching += 1;
            } else if !is_open {
                sweep.skipped.already_decided += 1;
            } else if action == Action::Drop && is_also_elsewhere(view, selection, position) {
                sweep.skipped.also_elsewhere += 1;
                if has_copy_to_spare(view, selection, position) {
                    sweep.removable += 1;
                }
            } else if action == Action::Drop && is_on_unnamed_toolbar(view, selection, position) {
                sweep.skipped.on_toolbar += 1;
            } else {
                sweep.items.push(position);
            }
        }
        sweep
    }

    /// If it drops near copies: what their survivors take over, and the items that thereby live on.
    pub fn succession<'a>(
        &self,
        view: View<'a>,
        selection: &Selection,
        action: Action,
        call: &Call,
    ) -> (Edits<'a>, Vec<ItemIndex>) {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if action == Action::Drop && selection.conditions.duplicates == Some(true) {
            let survivors = spares(&view);
            self.items.iter().for_each(|at| groups.entry(survivors[at]).or_default().push(*at));
        }
        Organizer::new(view, None, &[], call.stamp(view.state)).succeed(groups)
    }

    /// Decides its items as one batch. It was planned by this state and this evidence.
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
        let (edits, living) = self.succession(view, selection, action, call);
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
        let reason = if selection.conditions.duplicates == Some(true) {
            DropReason::NearCopy
        } else {
            DropReason::Page
        };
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

    /// Changes with the action, any item and any copy, so a yes applies to just what was shown.
    pub fn token(&self, view: &View, action: Action, until: Option<Timestamp>) -> String {
        let mut token = Fingerprint::default();
        token.add(action.name());
        until.iter().for_each(|until| token.add(&until.to_string()));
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

/// A watch can always be renewed, and a drop can be extended to the copies that it spared.
fn would_change(view: &View, position: ItemIndex, action: Action) -> bool {
    view.state.status(position).layer != action.layer()
        || action == Action::Watch
        || (action == Action::Drop && has_staying_copy(view, position))
}

pub const DROP_AGAIN: &str = "If dropped links are back by accident, as after a restore, one sweep drops \
    them again: where {\"layer\":\"lapsed\",\"decidedSince\":\"2000\"}, with redecide. Its preview also has \
    any that the user unticked or saved again: put those in exceptIds.";

/// How many of these items have a copy that Apply took, and that is among the bookmarks again.
pub fn dropped_but_back(View { state, catalog, .. }: &View, items: &[ItemIndex]) -> usize {
    let mut urls = HashSet::default();
    for SourceTree { wanted, .. } in catalog.trees() {
        let drops = wanted
            .ledger
            .steps
            .iter()
            .filter(|step| step.reached && matches!(step.act, Act::Drop(_)));
        let taken: HashSet<_> = drops.map(|step| Some(step.node)).collect();
        let back = wanted.order.iter().filter(|id| {
            !taken.is_empty() && taken.contains(&wanted.entries[**id].node) && wanted.stays(**id)
        });
        urls.extend(back.filter_map(|id| Some(&wanted.bookmark(*id)?.url)));
    }
    items
        .iter()
        .filter(|at| state.status(**at).is_dropped() && urls.contains(&state.item(**at).url))
        .count()
}

fn has_staying_copy(view: &View, position: ItemIndex) -> bool {
    view.catalog.known_copies(position).any(|copy| copy.presence == CopyStatus::Stays)
}

fn has_copy_to_spare(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let staying =
        || view.catalog.known_copies(position).filter(|copy| copy.presence == CopyStatus::Stays);
    let outside: HashSet<_> =
        staying().filter(|copy| !selection.selects(copy)).map(|copy| &copy.source).collect();
    staying().any(|copy| selection.selects(copy) && outside.contains(&copy.source))
}

/// A drop by place or by source says nothing of the link's other homes.
fn is_also_elsewhere(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let copies = view.catalog.copies(position);
    // Another browser protects a link from any source's drop. Another file does so only from
    // a file's: it is often just a backup of the browser.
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

/// The survivor of near copies stands for the folders of those dropped in its favour.
fn stands_for_other_folders(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let dropped = view
        .state
        .near_copies()
        .others(position)
        .filter(|other| view.state.status(*other).is_dropped());
    let mut gave_way = dropped.filter(|other| {
        !matches!(
            view.state.item(*other).drop_reason(),
            Some(DropReason::Page | DropReason::Unsaved)
        )
    });
    !view.catalog.is_gone(position)
        && gave_way
            .any(|other| view.catalog.copies(other).iter().any(|copy| !selection.is_in_place(copy)))
}

fn is_on_unnamed_toolbar(view: &View, selection: &Selection, position: ItemIndex) -> bool {
    let is_named =
        |copy: &LinkCopy| selection.names_folders() && selection.is_in_folder(copy.folder.as_ref());
    selection.conditions.ids.is_none()
        && selection.conditions.on_toolbar != Some(true)
        && view.catalog.copies(position).iter().any(|copy| copy.on_toolbar && !is_named(copy))
}
