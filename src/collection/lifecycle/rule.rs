//! What is stored of a standing rule, such as "always file GitHub links under Code".
//!
//! `actions/organize/remembering.rs` makes rules, and `actions/rules/` runs them. Like every other
//! record, a rule is never removed. Forgetting it is an edit, which an undo can take back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::batch::EditStamp;
use super::{BatchId, ItemId, State};
use crate::model::{Text, UnknownFields, is_default};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleId(pub Text);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rule {
    pub rule_id: RuleId,
    /// The `where`, as the caller gave it.
    #[serde(rename = "where")]
    pub conditions: Map<String, Value>,
    /// As the caller typed it. Once the folder has been found in a source, that source's ledger names it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub to_folder: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub keep: bool,
    /// The first is the stamp of the call that made the rule. Each further one is of a call that forgot it.
    pub stamps: Vec<EditStamp>,
    /// Each fresh link that the rule has acted on, with the batch of that run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub acted_on: Vec<(ItemId, BatchId)>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Rule {
    pub fn stands(&self) -> bool {
        !self.is_undone() && !self.stamps.iter().skip(1).any(EditStamp::stands)
    }

    /// Whether the call that made the rule was taken back.
    pub fn is_undone(&self) -> bool {
        !self.stamps.first().is_some_and(EditStamp::stands)
    }

    /// Such as `New links with site "github.com": file in Code, keep`. `folder` replaces the typed path.
    pub fn describe(&self, folder: Option<&str>) -> String {
        let conditions = self.conditions.iter().map(|(key, value)| format!("{key} {value}"));
        let mut actions =
            Vec::from_iter(folder.or(self.to_folder.as_deref()).map(|it| format!("file in {it}")));
        actions.extend(self.add_tags.iter().map(|tag| format!("tag {tag}")));
        if self.keep {
            actions.push("keep".into());
        }
        format!(
            "New links with {}: {}",
            Vec::from_iter(conditions).join(" and "),
            actions.join(", ")
        )
    }
}

impl State {
    /// The rules that stand, oldest first, each with its index among all rules.
    pub fn standing_rules(&self) -> impl Iterator<Item = (usize, &Rule)> {
        self.header.rules.iter().enumerate().filter(|(_, rule)| rule.stands())
    }

    pub fn rules_mut(&mut self) -> &mut Vec<Rule> {
        // The wanted trees depend on the rules, which keep their folders from being removed.
        self.raise_version();
        Arc::make_mut(&mut self.header.rules)
    }
}
