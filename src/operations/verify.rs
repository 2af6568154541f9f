//! What is left of a source's latest export.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::lifecycle::{Layer, State};
use crate::model::Text;
use crate::plan::import_check::{Damage, Expected};
use crate::plan::{Kind, plan};
use crate::tree::SourceTree;

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    pub missing: BTreeSet<Text>,
    /// How many of those the plan adds or puts back. The rest were lost in an import.
    pub to_bring: usize,
    pub still_present: BTreeSet<Text>,
    pub doubled: BTreeSet<Text>,
    /// Not yet moved, or not yet retitled.
    pub misplaced: BTreeSet<Text>,
    /// An import has left links on the toolbar that belong elsewhere.
    pub awaits_drag: bool,
    /// The paths of the folders that were to go, come, move or be renamed.
    pub folders_left: Vec<Text>,
    pub out_of_date: bool,
}

/// What the person has done by hand since the export is none of its business.
pub fn verify(state: &mut State, tree: &SourceTree, expected: &Expected) -> Findings {
    tree.record(state);
    let wanted = &tree.wanted;
    let mut findings =
        Findings { out_of_date: wanted.ledger.is_export_outdated(state), ..Findings::default() };
    let export = wanted.ledger.exports.last();
    let asked: HashSet<_> =
        export.iter().flat_map(|export| &export.changes).map(|change| change.node).collect();
    let lacks_its_plan = findings.out_of_date || export.is_none_or(|export| export.number == 0);
    for change in plan(wanted) {
        if !lacks_its_plan
            && !wanted.entries[change.entry].node.is_some_and(|node| asked.contains(&node))
        {
            continue;
        }
        if let Some(link) = wanted.entries[change.entry].content.as_link() {
            let list = match change.kind {
                Kind::Add | Kind::PutBack => &mut findings.missing,
                Kind::Move | Kind::Retitle => &mut findings.misplaced,
                Kind::Drop => &mut findings.still_present,
            };
            list.insert(link.url.clone());
        } else if let Some(path) = wanted.path(change.entry) {
            findings.folders_left.push(Text::from(&**path));
        }
    }
    findings.folders_left.sort();
    findings.folders_left.dedup();
    findings.to_bring = findings.missing.len();

    let plan_id = export.map(|export| wanted.ledger.plan_id(export));
    let was_clicked =
        wanted.seen.receipts.iter().any(|(_, receipt)| Some(&receipt.plan) == plan_id.as_ref());
    let Some(now) =
        tree.reading.as_ref().filter(|_| !was_clicked).map(|reading| wanted.as_seen(reading))
    else {
        return findings;
    };
    let Damage { missing, doubled, misplaced } = expected.damage(wanted, &now.outline);
    let is_dropped =
        |url: &Text| state.find_url(url).is_some_and(|at| state.status(at).is_dropped());
    findings.missing.extend(missing.into_iter().filter(|url| !is_dropped(url)));
    findings.doubled = doubled;
    findings.awaits_drag = !misplaced.is_empty();
    findings.misplaced.extend(misplaced);
    // The first release kept no plan, and left out what had timed out without recording that.
    for url in expected.removed.iter().filter(|_| export.is_none()) {
        let is_unwanted =
            state.find_url(url).is_none_or(|at| state.status(at).layer == Layer::Lapsed);
        if is_unwanted && now.outline.copies_of(url).next().is_some() {
            findings.still_present.insert(url.clone());
        }
    }
    findings
}
