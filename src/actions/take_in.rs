//! Bringing the ledgers and the items in line with the sources, and noting what was newly saved.

use std::cell::LazyCell;

use foldhash::HashSet;

use crate::collection::lifecycle::intake::{Report, intake};
use crate::collection::lifecycle::ledger::NodeId;
use crate::collection::lifecycle::{Layer, State};
use crate::collection::tree::{Fate, SourceTree, Wanted};
use crate::model::{Scan, SourceId, SourceKind, Text, Timestamp};

pub struct TakenIn {
    pub report: Report,
    /// How many of the new links are not fresh.
    pub older: usize,
    /// The scans less what Apply has put in a holding folder.
    pub scans: Vec<Scan>,
    /// The profiles that were left out, because they lag behind another computer.
    pub behind: Vec<SourceId>,
    pub warnings: Vec<String>,
}

/// A link saved within `fresh_ms` before `now` is fresh. `drip` is as for `intake`.
pub fn take_in(
    state: &mut State,
    scans: &[Scan],
    now: Timestamp,
    fresh_ms: i64,
    drip: impl FnOnce(&mut State),
) -> TakenIn {
    let first_event =
        || state.items().iter().filter_map(|item| item.history.first()).map(|it| it.at).min();
    let first_intake = state.header.first_intake_at.or_else(first_event).filter(|_| fresh_ms > 0);
    let (mut seen, mut warnings, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
    let mut behind = Vec::new();
    for scan in scans {
        let Some(tree) = SourceTree::of(state, scan) else {
            seen.push(scan.clone());
            continue;
        };
        if tree.is_behind {
            behind.push(tree.source);
            continue;
        }
        tree.record(state);
        if let Some(first) = first_intake.filter(|_| scan.source.kind != SourceKind::Export) {
            fresh.extend(newly_saved(state, &tree, first.max(now.plus(-fresh_ms)), now));
        }
        seen.push(tree.as_seen(scan));
        warnings.extend(tree.holding_warnings());
    }
    let unknown = fresh.iter().filter(|(url, _)| state.find_url(url).is_none()).count();
    let report = intake(state, &seen, now, drip);
    let older = report.added.saturating_sub(unknown);
    for (url, saved_at) in fresh {
        if let Some(position) = state.find_url(&url) {
            state.add_fresh_to_agenda(position, saved_at);
        }
    }
    TakenIn { report, older, scans: seen, behind, warnings }
}

/// The URLs that the person has saved from `since` on, and has not had before them since.
/// Each comes with the time at which it was saved.
fn newly_saved(
    state: &State,
    SourceTree { source, wanted, .. }: &SourceTree,
    since: Timestamp,
    now: Timestamp,
) -> Vec<(Text, Timestamp)> {
    // What the page puts back or adds has today's date too.
    let ours = LazyCell::new(|| nodes_of_our_steps(wanted));
    let is_known = state.has_taken_in(source);
    let mut urls = Vec::new();
    for &id in wanted.order.iter().filter(|id| wanted.entries[**id].fate == Fate::Stays) {
        let Some(link) = wanted.bookmark(id) else { continue };
        if !link.added_at.map_or(is_known, |added| added >= since) {
            continue;
        }
        let is_new =
            state.find_url(&link.url).map(|at| state.status(at)).is_none_or(|status| {
                match (status.layer, link.added_at) {
                    (Layer::Inbox, Some(_)) => true,
                    (Layer::Lapsed, Some(added)) => (status.entered_at..=now).contains(&added),
                    (Layer::Lapsed, None) => status.is_dropped(),
                    _ => false,
                }
            });
        if is_new && wanted.entries[id].node.is_none_or(|node| !ours.contains(&node)) {
            urls.push((link.url.clone(), link.added_at.unwrap_or(now)));
        }
    }
    urls
}

fn nodes_of_our_steps(wanted: &Wanted) -> HashSet<NodeId> {
    wanted.ledger.steps.iter().filter(|step| !step.is_by_hand()).map(|step| step.node).collect()
}
