//! Says what the standing rules are, what they have done, and which of them cannot act.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::Serialize;

use super::RuleRun;
use super::folders::{Obstacle, followed, obstacle_at};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::ledger::RuleKey;
use crate::collection::lifecycle::rule::{Rule, RuleId};
use crate::collection::lifecycle::{BatchId, ItemId, State};
use crate::collection::tree::SourceTree;
use crate::model::text::cut;

const WHAT_LIMIT: usize = 250;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleLine<'a> {
    rule_id: &'a RuleId,
    what: String,
    /// How many fresh links it has acted on, less those for which that was undone.
    links_filed: usize,
}

pub fn rule_lines<'a>(state: &'a State, catalog: &Catalog) -> Vec<RuleLine<'a>> {
    let mut moved = HashSet::default();
    for ledger in state.header.ledgers.values().filter(|ledger| !ledger.rule_folders.is_empty()) {
        for step in ledger.steps.iter().filter(|step| step.act.is_put() && step.stands(state)) {
            moved.extend(
                ledger.nodes[step.node].address().zip(step.stamp().and_then(|it| it.made_by())),
            );
        }
    }
    let still_stands = |(id, batch): &&(ItemId, BatchId)| {
        state.find(&id.0).map(|at| state.item(at)).is_some_and(|item| {
            moved.contains(&(&item.url, batch))
                || item.standing_edits().any(|edit| edit.stamp.made_by() == Some(batch))
                || item.event_of(batch).is_some_and(|event| !item.is_taken_back(event))
        })
    };
    let line = |(_, rule): (usize, &'a Rule)| RuleLine {
        rule_id: &rule.rule_id,
        what: cut(&rule.describe(present_folder(rule, catalog).as_deref()), WHAT_LIMIT).into(),
        links_filed: rule.acted_on.iter().filter(still_stands).count(),
    };
    state.standing_rules().map(line).collect()
}

/// The path that the rule's folder has now, or its several paths if that differs between profiles.
pub fn present_folder(rule: &Rule, catalog: &Catalog) -> Option<String> {
    let mut paths = BTreeSet::new();
    for SourceTree { wanted, .. } in catalog.trees() {
        paths.extend(
            followed(wanted, rule, RuleKey::ToFolder)
                .filter_map(|id| Some(wanted.path(id)?.typed())),
        );
    }
    if paths.is_empty() { None } else { Some(Vec::from_iter(paths).join(" and ")) }
}

/// A warning for each rule whose folder is deleted or protected, or that could not act in this run.
pub fn rule_warnings(state: &State, catalog: &Catalog, run: &RuleRun) -> Vec<String> {
    let warning = |(index, rule): (usize, &Rule)| {
        // A profile that a sync is filling anew has no folders either, but they are not deleted.
        let mut trees =
            catalog.trees().iter().filter(|it| it.is_reliable && it.wanted.seen.has_links());
        let in_tree = |SourceTree { source, wanted, .. }: &SourceTree| {
            let obstacle =
                followed(wanted, rule, RuleKey::ToFolder).find_map(|id| obstacle_at(wanted, id))?;
            Some((obstacle, format!(" in {source}")))
        };
        let (obstacle, place) =
            trees.find_map(in_tree).or(run.hindered.get(&index).map(|it| (*it, String::new())))?;
        let folder = present_folder(rule, catalog).or(rule.to_folder.clone())?;
        let remedy =
            if obstacle == Obstacle::Protected { "Lift the protection, or call" } else { "Call" };
        let (id, folder, why) = (&rule.rule_id.0, cut(&folder, WHAT_LIMIT), obstacle.in_words());
        Some(format!(
            "Rule {id} does nothing{place}, because its folder {folder} {why}. {remedy} organize with forgetRule {id} and perhaps a new rule."
        ))
    };
    state.standing_rules().filter_map(warning).collect()
}
