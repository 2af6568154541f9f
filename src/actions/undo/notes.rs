//! Notes on each part what the undo could not give back, so that the reply promises no more than
//! will happen. It may give a refused part a more exact reason, but it never changes the state.
//! Each `catalog` here is from before the undo.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::{Part, UndoOutcome};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::ledger::{Cause, Presence};
use crate::collection::lifecycle::{RefusalReason, State};
use crate::collection::tree::SourceTree;
use crate::model::tree::Family;

/// Notes the copies that cannot return, because the person deleted them or changed their address.
/// The ledger records both as deleted, but a changed bookmark still has its id in the browser.
pub fn note_missing_copies(state: &State, catalog: &Catalog, parts: &mut [Part]) {
    // Both sets hold pairs of an item and an event, as a part has them.
    let (mut deleted, mut changed) = (HashSet::default(), HashSet::default());
    for SourceTree { wanted, .. } in catalog.trees() {
        let browser_ids = LazyCell::new(|| {
            wanted.seen.ids().map(|id| wanted.seen.guid_hash(id)).collect::<HashSet<_>>()
        });
        for step in &wanted.ledger.steps {
            let node = &wanted.ledger.nodes[step.node];
            let (Some(url), Presence::DeletedByUser) = (node.address(), node.presence) else {
                continue;
            };
            let key = match &step.cause {
                Cause::Verdict { item, event, .. } => (state.history_of(&item.0), Some(*event)),
                _ => (state.find_url(url), None),
            };
            if node.guid.is_some() && browser_ids.contains(&node.guid) {
                changed.insert(key);
            } else {
                deleted.insert(key);
            }
        }
    }
    for part in parts {
        let key = (part.item, part.event);
        if part.moved.is_some() {
            part.lacks_a_copy = deleted.contains(&key);
            part.has_changed_copy = changed.contains(&key);
        } else if part.outcome == UndoOutcome::Refused(RefusalReason::DeletedInBrowser)
            && changed.contains(&key)
        {
            part.outcome = UndoOutcome::Refused(RefusalReason::ChangedInBrowser);
        }
    }
}

/// Notes the links that will return to Firefox without their tags or keyword. That happens when a plan
/// removed the link and it is no longer in the holding folder, so the apply page must make it anew.
pub fn note_lost_tags(state: &State, catalog: &Catalog, parts: &mut [Part]) {
    let mut tagged = HashSet::default();
    let trees = catalog.trees().iter().map(|tree| &tree.wanted);
    for wanted in trees.filter(|wanted| wanted.family() == Family::Firefox) {
        for &id in &wanted.order {
            if !wanted.is_in_reading(id)
                && wanted.tracked(id).is_some_and(|node| node.is_removed_by_plan())
                && let Some(link) = wanted.bookmark(id).filter(|link| link.metadata.is_some())
            {
                tagged.extend(state.find_url(&link.url));
            }
        }
    }
    for part in parts.iter_mut().filter(|part| part.outcome == UndoOutcome::TakenBack) {
        part.loses_tags =
            part.item.is_some_and(|at| tagged.contains(&at) && !state.status(at).is_dropped());
    }
}
