//! Finds out how much of the latest plan has reached the browser, for `verify_clean`.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::import_check::{Damage, Expected};
use super::summary::tags_waiting;
use crate::collection::lifecycle::ledger::{Act, Outcome, PlannedChange, Presence};
use crate::collection::lifecycle::{Item, Layer, State};
use crate::collection::tree::plan::{OperationKind, plan};
use crate::collection::tree::{EntryId, SourceTree, Wanted};
use crate::model::outline::Outline;
use crate::model::text::is_same_title;
use crate::model::{FolderPath, Text, Timestamp};

#[derive(Debug, Default)]
pub struct Verification {
    pub missing: BTreeSet<Text>,
    /// How many of the `missing` links the plan adds or puts back. The rest were lost in an import.
    pub to_bring: usize,
    pub still_present: BTreeSet<Text>,
    pub doubled: BTreeSet<Text>,
    /// The links that have not yet been moved, retitled or given their new address.
    pub misplaced: BTreeSet<Text>,
    /// An import has left links on the toolbar that belong elsewhere.
    pub awaits_drag: bool,
    /// The paths of the folders that were to go, come, move, be renamed or be sorted.
    pub folders_left: BTreeSet<Text>,
    /// The latest plan is no longer the one that an export would make, as after a further decision.
    pub out_of_date: bool,
    /// The browser has a receipt for the latest plan.
    pub was_clicked: bool,
    /// The URLs and paths of what the person unticked, changed first, or reversed.
    pub left_by_you: BTreeSet<Text>,
    /// How many of `left_by_you` were removed by Apply, and are back among the bookmarks.
    pub drops_reversed: usize,
    pub refused: BTreeSet<Text>,
    /// How many changes a new export would have, beside the unfinished and the refused.
    pub further: usize,
    pub tags_waiting: usize,
    /// The present name of a holding folder in which nothing lies that the person still wants.
    pub spent_holding_folder: Option<Text>,
    /// How many bookmarks were saved after the export, and so are not in its files.
    pub saved_since: usize,
    /// How many links were saved after the export and are gone now, as they would be after an import.
    pub saved_since_and_gone: usize,
}

impl Verification {
    pub fn is_clean(&self) -> bool {
        let Verification { missing, still_present, doubled, misplaced, folders_left, .. } = self;
        let lists = [missing, still_present, doubled, misplaced, folders_left];
        !self.out_of_date && lists.iter().all(|list| list.is_empty())
    }
}

/// Compares the source with its latest plan. What the person has done by hand since the export never
/// makes the result unclean.
pub fn verify(state: &mut State, tree: &SourceTree, expected: &Expected) -> Verification {
    tree.record(state);
    let wanted = &tree.wanted;
    let mut findings = Verification {
        out_of_date: wanted.ledger.is_export_outdated(state),
        was_clicked: wanted.has_latest_receipt(),
        tags_waiting: tags_waiting(state, wanted),
        spent_holding_folder: wanted.spent_holding_folder(),
        ..Verification::default()
    };
    note_what_is_left(&mut findings, wanted);
    note_what_was_declined(&mut findings, wanted);
    // Without a receipt the person may have imported the clean file, so check that import too.
    let now = match &tree.reading {
        Some(reading) if !findings.was_clicked => wanted.as_seen(reading),
        _ => return findings,
    };
    note_what_the_files_lack(&mut findings, state, tree, &now.outline, expected);
    let Damage { missing, doubled, misplaced } = expected.damage(wanted, &now.outline);
    let is_dropped =
        |url: &Text| state.find_url(url).is_some_and(|at| state.status(at).is_dropped());
    findings.missing.extend(missing.into_iter().filter(|url| !is_dropped(url)));
    findings.doubled = doubled;
    findings.awaits_drag = !misplaced.is_empty();
    findings.misplaced.extend(misplaced);
    // The first release stored no plan, and left out timed-out links without recording that. For its
    // exports, only `expected` tells what was to go.
    if wanted.ledger.sent_plans.is_empty() {
        let is_unwanted = |url: &&Text| {
            state.find_url(url).is_none_or(|at| state.status(at).layer == Layer::Lapsed)
        };
        let present =
            expected.removed.iter().filter(|url| now.outline.copies_of(url).next().is_some());
        findings.still_present.extend(present.filter(is_unwanted).cloned());
    }
    findings
}

/// Counts the links that were saved after the export. An import replaces the bookmarks, and so
/// deletes those links.
fn note_what_the_files_lack(
    findings: &mut Verification,
    state: &State,
    tree: &SourceTree,
    now: &Outline,
    expected: &Expected,
) {
    if expected.present.is_empty() {
        return;
    }
    let is_newer = |url: &Text, added_at: Option<Timestamp>| {
        added_at > Some(expected.at)
            && !expected.present.contains_key(url)
            && !expected.removed.contains(url)
    };
    findings.saved_since =
        now.bookmarks.iter().filter(|it| is_newer(&it.link.url, it.link.added_at)).count();
    let is_gone = |item: &&Item| {
        is_newer(&item.url, item.added_at)
            && item.is_in(&tree.source)
            && now.copies_of(&item.url).next().is_none()
    };
    let undropped = state.having(|status| !status.is_dropped()).map(|at| state.item(at));
    findings.saved_since_and_gone = undropped.filter(is_gone).count();
}

fn latest_changes(wanted: &Wanted) -> &[PlannedChange] {
    wanted.ledger.sent_plans.last().map_or(&[], |sent| &sent.changes)
}

/// A link's URL, or a folder's path as the browser has it. A separator has no name.
fn name_of(wanted: &Wanted, entry: EntryId) -> Option<Text> {
    if let Some(link) = wanted.entries[entry].content.as_link() {
        return Some(link.url.clone());
    }
    wanted.folder(entry)?;
    let path = match wanted.seen.get(entry) {
        Some(seen) if wanted.seen.is_shown(entry) => {
            FolderPath::child(wanted.seen_folder_of(entry).as_ref(), &seen.content.title())
        }
        _ => wanted.path(entry)?.clone(),
    };
    Some(Text::from(&*path))
}

/// Makes the plan afresh, and lists those of its changes that the latest sent plan already asked for.
/// The others are only counted, in `further`.
fn note_what_is_left(findings: &mut Verification, wanted: &Wanted) {
    let sent_plans = &wanted.ledger.sent_plans;
    let nodes_with = |changes: &[PlannedChange], outcome| -> HashSet<_> {
        changes.iter().filter(|it| it.outcome == outcome).map(|it| Some(it.node)).collect()
    };
    let open = nodes_with(latest_changes(wanted), None);
    let refused = nodes_with(latest_changes(wanted), Some(Outcome::Refused));
    let asked: HashSet<_> = latest_changes(wanted).iter().map(|it| Some(it.node)).collect();
    let earlier = sent_plans.iter().rev().skip(1);
    let done_earlier: HashSet<_> =
        earlier.flat_map(|sent| nodes_with(&sent.changes, Some(Outcome::Done))).collect();
    let changes = plan(wanted);
    // If a node that an earlier plan changed needs a change that the latest plan lacks, the browser had
    // not yet saved that earlier Apply when the latest plan was made.
    let mut nodes = changes.iter().map(|change| wanted.entries[change.entry].node);
    findings.out_of_date |= !findings.was_clicked
        && nodes.any(|node| done_earlier.contains(&node) && !asked.contains(&node));

    let lacks_its_plan =
        findings.out_of_date || sent_plans.last().is_none_or(|last| last.number == 0);
    for change in changes {
        let Some(name) = name_of(wanted, change.entry) else { continue };
        let node = wanted.entries[change.entry].node;
        let list = match change.kind {
            _ if refused.contains(&node) => continue,
            _ if !lacks_its_plan && !open.contains(&node) => {
                findings.further += 1;
                continue;
            }
            _ if wanted.folder(change.entry).is_some() => &mut findings.folders_left,
            OperationKind::Add | OperationKind::PutBack => &mut findings.missing,
            OperationKind::Drop => &mut findings.still_present,
            OperationKind::Move | OperationKind::Sort => &mut findings.misplaced,
            OperationKind::Retitle | OperationKind::Readdress => &mut findings.misplaced,
        };
        list.insert(name);
    }
    findings.to_bring = findings.missing.len();
}

/// Lists the changes of the latest plan that the browser refused, that the apply page skipped, or that
/// the person unticked or has reversed since.
fn note_what_was_declined(findings: &mut Verification, wanted: &Wanted) {
    let positions = wanted.ledger.positions();
    let entry = |id: &EntryId| Some((wanted.entries[*id].node?, *id));
    let entries: HashMap<_, _> = wanted.order.iter().filter_map(entry).collect();
    for PlannedChange { node, act, outcome, .. } in latest_changes(wanted) {
        let tracked = &wanted.ledger.nodes[*node];
        let is_reversed = || match act {
            Act::Drop(_) => tracked.presence == Presence::Present,
            Act::Put(slot) => {
                tracked.presence == Presence::DeletedByUser
                    || positions[*slot].folder != positions[tracked.seen()].folder
            }
            Act::Title(title) => tracked.seen_title().is_some_and(|it| !is_same_title(it, title)),
            Act::Address(url) => tracked.seen_address() != Some(url),
            Act::Order(_) | Act::Protect(_) | Act::Unprotect => false,
        };
        let drops_a_folder = matches!(act, Act::Drop(_)) && tracked.address().is_none();
        let list = match outcome {
            // The apply page skips the drop of a folder if something in it stays. That needs no mention.
            Some(Outcome::Skipped) if drops_a_folder => continue,
            Some(Outcome::Refused) => &mut findings.refused,
            Some(Outcome::Unticked | Outcome::Skipped) => &mut findings.left_by_you,
            Some(Outcome::Done) if is_reversed() => {
                findings.drops_reversed += usize::from(matches!(act, Act::Drop(_)));
                &mut findings.left_by_you
            }
            _ => continue,
        };
        list.extend(entries.get(node).and_then(|entry| name_of(wanted, *entry)));
    }
}
