//! Brings the ledgers and the items in line with the sources, and notes which links are fresh.

use std::cell::LazyCell;

use foldhash::HashSet;

use crate::collection::lifecycle::intake::{Report, intake};
use crate::collection::lifecycle::{Layer, State};
use crate::collection::tree::{Fate, SourceTree};
use crate::model::{Link, Scan, SourceId, SourceKind, Text, Timestamp};

pub struct TakenIn {
    pub report: Report,
    /// How many of the new links are not fresh.
    pub older: usize,
    /// The scans without what Apply has put in a holding folder.
    pub scans: Vec<Scan>,
    /// The profiles that were left out, because they lag behind another computer.
    pub behind: Vec<SourceId>,
    pub warnings: Vec<String>,
}

/// A link is fresh if it was saved after the first intake, and at most `fresh_ms` before `now`. Links
/// in export files are never fresh. `drip` is passed on to `intake`.
pub fn take_in(
    state: &mut State,
    scans: &[Scan],
    now: Timestamp,
    fresh_ms: i64,
    drip: impl FnOnce(&mut State),
) -> TakenIn {
    let first_event =
        || state.items().iter().filter_map(|item| item.history.first()).map(|it| it.at).min();
    let first_intake = state.header.first_intake_at.or_else(first_event);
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
        let can_be_fresh = fresh_ms > 0 && scan.source.kind != SourceKind::Export;
        if can_be_fresh && let Some(first) = first_intake {
            // What a new profile brings along may be recent, but it was not saved under our rules.
            let is_for_rules = state.has_taken_in(&scan.source.id);
            let saved = newly_saved(state, &tree, first.max(now.plus(-fresh_ms)), now);
            fresh.extend(saved.into_iter().map(|(url, saved_at)| (url, saved_at, is_for_rules)));
        }
        seen.push(tree.as_seen(scan));
        warnings.extend(tree.holding_warnings());
    }
    let unknown = fresh.iter().filter(|(url, ..)| state.find_url(url).is_none()).count();
    let report = intake(state, &seen, now, drip);
    let older = report.added.saturating_sub(unknown);
    for (url, saved_at, is_for_rules) in fresh {
        if let Some(position) = state.find_url(&url) {
            state.add_fresh_to_agenda(position, saved_at, is_for_rules);
        }
    }
    TakenIn { report, older, scans: seen, behind, warnings }
}

/// The URLs that the person has saved from `since` on and that still need a decision, each with the
/// time at which it was saved. An undated link counts only if its source was taken in before.
fn newly_saved(
    state: &State,
    SourceTree { source, wanted, .. }: &SourceTree,
    since: Timestamp,
    now: Timestamp,
) -> Vec<(Text, Timestamp)> {
    // What the apply page puts back or adds has today's date too, but the person did not save it.
    let our_steps = wanted.ledger.steps.iter().filter(|step| !step.is_by_hand());
    let ours = LazyCell::new(|| our_steps.map(|step| Some(step.node)).collect::<HashSet<_>>());
    let is_known = state.has_taken_in(source);
    let mut urls = Vec::new();
    for &id in wanted.order.iter().filter(|id| wanted.entries[**id].fate == Fate::Stays) {
        if let Some(link) = wanted.bookmark(id)
            && link.added_at.map_or(is_known, |added| added >= since)
            && needs_decision(state, link, now)
            && !ours.contains(&wanted.entries[id].node)
        {
            urls.push((link.url.clone(), link.added_at.unwrap_or(now)));
        }
    }
    urls
}

/// Whether the link is unknown, is still in the inbox, or was saved again after it had lapsed.
fn needs_decision(state: &State, link: &Link, now: Timestamp) -> bool {
    let Some(status) = state.find_url(&link.url).map(|at| state.status(at)) else { return true };
    match (status.layer, link.added_at) {
        (Layer::Inbox, Some(_)) => true,
        (Layer::Lapsed, Some(added)) => (status.entered_at..=now).contains(&added),
        (Layer::Lapsed, None) => status.is_dropped(),
        _ => false,
    }
}
