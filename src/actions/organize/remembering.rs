//! Making and forgetting standing rules, for `organize` with `remember` or `forgetRule`.
//!
//! A rule acts with nobody watching. So it may do less than a call may: it files, tags and keeps, and it
//! selects only by what a link that was just saved already has.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::destination::Destination;
use super::folder_search::AmbiguousNames;
use super::request::{Change, Mistake, folder_names, tags};
use crate::actions::select::near_copies::staying;
use crate::actions::select::selection::Selection;
use crate::actions::select::view::View;
use crate::collection::catalog::Filing;
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::rule::{Rule, RuleId};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::tree::Draft;
use crate::model::FolderPath;
use crate::model::address::is_within;
use crate::model::text::counted;

pub const MOST_RULES: usize = 100;
const KEYS_OF_A_RULE: [&str; 9] =
    ["site", "sites", "words", "query", "folder", "folders", "exceptFolders", "tag", "source"];

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error(
        "A rule needs a where that says which new links it is for, such as {{\"site\": \"github.com\"}}."
    )]
    NoConditions,
    #[error("A rule cannot have where.{0}. It can select by: {keys}.", keys = KEYS_OF_A_RULE.join(", "))]
    Condition(String),
    #[error("A rule takes where.folder or where.folders, and not both.")]
    BothFolderKeys,
    #[error(
        "A rule never drops or removes anything, so it cannot have remove or tidy. Use sweep or organize for that."
    )]
    Removes,
    #[error(
        "A rule can only file, tag and keep, so its changes can have only toFolder and addTags. Choose its links with where."
    )]
    Operation,
    #[error(
        "A rule files links in one folder. Make one rule for each toFolder, each with its own where."
    )]
    SeveralFolders,
    #[error("The rule would do nothing. Give it a change with toFolder or addTags, or keep.")]
    NothingToDo,
    #[error("The rule {0}.")]
    Value(#[from] Mistake),
    #[error(
        "There are {MOST_RULES} rules already, which is the limit. overview lists them, and forgetRule removes one. where.sites lets one rule cover many sites."
    )]
    TooMany,
    #[error("There is no rule with that ruleId. overview lists the rules.")]
    Unknown,
}

/// What one call does to the rules.
#[derive(Default)]
pub struct RuleChanges {
    /// It has no stamp yet.
    pub new: Option<Rule>,
    /// The index of the rule to forget.
    forgotten: Option<usize>,
    /// These changes in words, for the preview.
    pub lines: Vec<String>,
    /// Why the rule is not made, or will not act. Both the preview and the confirmation say this.
    pub notices: Vec<String>,
    /// What the person should know before they say yes.
    pub advice: Option<String>,
    /// The folders that the new rule's `where` names. They stay when this call empties them.
    pub watched: Vec<FolderPath>,
}

impl RuleChanges {
    pub fn is_empty(&self) -> bool {
        self.new.is_none() && self.forgotten.is_none()
    }

    /// Call this before `remember`, so that one call can replace a rule.
    pub fn forget(&mut self, state: &State, id: &str) -> Result<(), RuleError> {
        let is_meant = |(_, rule): &(usize, &Rule)| *rule.rule_id.0 == *id.trim();
        let (index, rule) = state.standing_rules().find(is_meant).ok_or(RuleError::Unknown)?;
        self.lines.push(format!("Forget rule {}. {}", rule.rule_id.0, rule.describe(None)));
        self.forgotten = Some(index);
        Ok(())
    }

    pub fn remember(
        &mut self,
        view: View,
        selection: Option<&Selection>,
        changes: &[Change],
        keep: bool,
    ) -> Result<(), RuleError> {
        let selection = selection.ok_or(RuleError::NoConditions)?;
        let rule = new_rule(view.state, conditions_of(selection)?, changes, keep)?;
        let others =
            || view.state.standing_rules().filter(|(index, _)| Some(*index) != self.forgotten);
        if let Some((_, same)) =
            others().find(|(_, other)| other.describe(None) == rule.describe(None))
        {
            self.notices.push(format!("This rule exists already, as {}.", same.rule_id.0));
            return Ok(());
        }
        if let Some((_, first)) = others().find(|(_, other)| covers(other, &rule)) {
            let id = &first.rule_id.0;
            self.notices.push(format!(
                "Tell the user that this rule will never act while rule {id} stands, because {id} matches the same links \
                 and only the first rule that matches acts. Call again with forgetRule {id}, and make {id} anew afterwards if it is still wanted."
            ));
        }
        if others().count() >= MOST_RULES {
            return Err(RuleError::TooMany);
        }
        let folder = rule
            .to_folder
            .as_deref()
            .map(|typed| whole_paths(view, selection, typed))
            .transpose()?;
        let folder = folder.filter(|paths| !paths.is_empty());
        self.lines.push(format!(
            "Make rule {}. {}",
            rule.rule_id.0,
            rule.describe(folder.as_deref())
        ));
        let trees = view.catalog.trees().iter().map(|tree| &tree.wanted);
        let paths =
            trees.flat_map(|wanted| wanted.folders.iter().filter_map(|id| wanted.path(*id)));
        self.watched = paths.filter(|path| selection.names_exactly(path)).cloned().collect();
        if rule.to_folder.is_some() {
            self.advice = Some(advice_on_moving(view, selection));
        }
        self.new = Some(rule);
        Ok(())
    }

    /// Returns how many rules have changed.
    pub fn commit(self, state: &mut State, call: &Call) -> usize {
        let (stamp, count) = (call.stamp(state), self.lines.len());
        if let Some(index) = self.forgotten {
            state.rules_mut()[index].stamps.push(stamp.clone());
        }
        if let Some(rule) = self.new {
            state.rules_mut().push(Rule { stamps: vec![stamp], ..rule });
        }
        count
    }
}

/// Whether `first` surely matches every link that `later` does: `later` has each of its conditions, or a
/// site below its site.
fn covers(first: &Rule, later: &Rule) -> bool {
    let site_of = |rule: &Rule| Some(rule.conditions.get("site")?.as_str()?.to_lowercase());
    let is_below =
        site_of(later).zip(site_of(first)).is_some_and(|(inner, outer)| is_within(&inner, &outer));
    first
        .conditions
        .iter()
        .all(|(key, value)| later.conditions.get(key) == Some(value) || (key == "site" && is_below))
}

/// The call itself moves every link that matches, although the rule will later move only loose ones.
fn advice_on_moving(view: View, selection: &Selection) -> String {
    let later = "The rule will move only new links that lie directly in Other or Mobile bookmarks, or in a folder that its where names.";
    let is_placed = |at: &ItemIndex| {
        staying(view.catalog, *at)
            .any(|copy| selection.selects(copy) && view.catalog.filing(copy) >= Filing::Filed)
    };
    match selection.matches(&view).into_iter().filter(is_placed).count() {
        count @ 1.. if !selection.names_folders() => format!(
            "{later} But this call also takes {} that the user has put in a folder or on the toolbar. To leave those, \
             name their folders in where.exceptFolders.",
            counted(count, "link")
        ),
        _ => later.into(),
    }
}

fn conditions_of(selection: &Selection) -> Result<Map<String, Value>, RuleError> {
    let Ok(Value::Object(conditions)) = serde_json::to_value(&selection.conditions) else {
        return Err(RuleError::NoConditions);
    };
    if let Some(key) = conditions.keys().find(|key| !KEYS_OF_A_RULE.contains(&key.as_str())) {
        return Err(RuleError::Condition(key.clone()));
    }
    if conditions.contains_key("folder") && conditions.contains_key("folders") {
        return Err(RuleError::BothFolderKeys);
    }
    Ok(conditions)
}

fn new_rule(
    state: &State,
    conditions: Map<String, Value>,
    changes: &[Change],
    keep: bool,
) -> Result<Rule, RuleError> {
    let (mut to_folder, mut add_tags) = (None, Vec::new());
    for change in changes {
        // Some clients fill in every flag, so `protect: false` asks for nothing here.
        let protect = change.protect.filter(|is_on| *is_on);
        let rest = Change { to_folder: None, add_tags: Vec::new(), protect, ..change.clone() };
        if rest != Change::default() {
            return Err(if change.remove { RuleError::Removes } else { RuleError::Operation });
        }
        if let Some(folder) = &change.to_folder
            && to_folder.replace(folder.clone()).is_some()
        {
            return Err(RuleError::SeveralFolders);
        }
        add_tags.extend(tags(&change.add_tags)?);
    }
    if to_folder.is_none() && add_tags.is_empty() && !keep {
        return Err(RuleError::NothingToDo);
    }
    let rule_id = RuleId(format!("r{}", state.header.rules.len() + 1).into());
    let (stamps, acted_on, unknown) = Default::default();
    Ok(Rule { rule_id, conditions, to_folder, add_tags, keep, stamps, acted_on, unknown })
}

/// Where the typed path leads in each profile that the rule is for. A rule is refused if it could not
/// file there, also while no link matches it.
fn whole_paths(view: View, selection: &Selection, typed: &str) -> Result<String, Mistake> {
    let names = folder_names(typed)?;
    let (mut paths, mut ambiguous) = (BTreeSet::new(), AmbiguousNames::default());
    for (_, tree) in view.catalog.known_trees() {
        if !tree.source.is_profile() || !tree.is_reliable || !selection.is_in_source(&tree.source) {
            continue;
        }
        let draft = Draft::new(&tree.wanted);
        match Destination::for_filing(&draft, &names, draft.adds_to_account(), view.catalog) {
            Ok(found) if draft.is_protected(found.found) => return Err(Mistake::ProtectedFolder),
            Ok(found) => paths.extend(found.checked(&draft)?.path(&draft).map(|path| path.typed())),
            Err(names) => ambiguous.add(names),
        }
    }
    if ambiguous.is_empty() {
        Ok(Vec::from_iter(paths).join(" and "))
    } else {
        Err(ambiguous.into())
    }
}
