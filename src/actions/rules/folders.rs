//! The folders that rules name. A rule knows each by its node in the source's ledger, and so follows
//! it when it is renamed or moved. In a source where the folder has not been found yet, the rule goes by
//! the path that was typed.

use foldhash::HashSet;

use crate::actions::organize::destination::Destination;
use crate::actions::organize::request::folder_names;
use crate::actions::select::conditions::Where;
use crate::actions::select::folder_match::FolderMatch;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::ledger::{NodeId, RuleFolder, RuleKey};
use crate::collection::lifecycle::rule::Rule;
use crate::collection::tree::{Draft, EntryId, SourceTree, Wanted};
use crate::model::{FolderPath, SourceId};

/// Why a rule cannot file in its folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Obstacle {
    Deleted,
    Protected,
    Ambiguous,
}

impl Obstacle {
    pub fn in_words(self) -> &'static str {
        match self {
            Obstacle::Deleted => "has been deleted or merged away",
            Obstacle::Protected => "is protected",
            Obstacle::Ambiguous => "could be one of several",
        }
    }
}

/// The folders of this tree that the rule names under `key`.
pub fn followed<'a>(
    wanted: &'a Wanted,
    rule: &'a Rule,
    key: RuleKey,
) -> impl Iterator<Item = EntryId> + 'a {
    let named = wanted
        .ledger
        .rule_folders
        .iter()
        .filter(move |it| it.rule_id == rule.rule_id && it.named_in == key);
    named.filter_map(|it| {
        let is_it = |id: &EntryId| wanted.entries[*id].node == Some(it.node);
        let folder = wanted.folders.iter().copied().find(is_it)?;
        // Say the rule brought `Code` back, and that run was undone, so `Code` has gone again. The rule
        // then goes by its typed path once more, and does not take `Code` for a deleted folder.
        let has_gone_again = it.had_gone && !wanted.stays(folder) && !wanted.is_deleted(folder);
        if has_gone_again { None } else { Some(folder) }
    })
}

pub fn obstacle_at(wanted: &Wanted, folder: EntryId) -> Option<Obstacle> {
    if !wanted.can_take_links(folder) {
        Some(Obstacle::Deleted)
    } else if wanted.entries[folder].is_protected {
        Some(Obstacle::Protected)
    } else {
        None
    }
}

/// Where the rule files a link of this tree, or `None` if it files nothing.
pub fn destination(
    rule: &Rule,
    draft: &Draft,
    in_account: bool,
    catalog: &Catalog,
) -> Result<Option<Destination>, Obstacle> {
    let Some(names) = rule.to_folder.as_deref().and_then(|typed| folder_names(typed).ok()) else {
        return Ok(None);
    };
    let wanted = draft.wanted;
    if let Some(found) =
        followed(wanted, rule, RuleKey::ToFolder).find(|id| wanted.is_in_account(*id) == in_account)
    {
        return obstacle_at(wanted, found)
            .map_or(Ok(Some(Destination { found, missing: Vec::new() })), Err);
    }
    let found =
        Destination::for_filing(draft, &names, in_account, catalog).or(Err(Obstacle::Ambiguous))?;
    if draft.is_protected(found.found) {
        return Err(Obstacle::Protected);
    }
    found.checked(draft).map(Some).or(Err(Obstacle::Deleted))
}

/// The rule's `where`, with the present path of each folder that it follows added to the typed ones.
/// `None` if the stored conditions cannot be read.
pub fn present_conditions(rule: &Rule, catalog: &Catalog) -> Option<Where> {
    let mut conditions = typed_conditions(rule)?;
    let lists = [
        (RuleKey::Folders, &mut conditions.folders),
        (RuleKey::ExceptFolders, &mut conditions.except_folders),
    ];
    for (key, list) in lists {
        let Some(list) = list else { continue };
        for SourceTree { wanted, .. } in catalog.trees() {
            list.extend(
                followed(wanted, rule, key).filter_map(|id| wanted.path(id)).map(FolderPath::typed),
            );
        }
    }
    Some(conditions)
}

/// A rule has `folder` or `folders`, so the first can be written as the second.
fn typed_conditions(rule: &Rule) -> Option<Where> {
    let mut conditions: Where = serde_json::from_value(rule.conditions.clone().into()).ok()?;
    if let Some(folder) = conditions.folder.take() {
        conditions.folders = Some(vec![folder]);
    }
    Some(conditions)
}

/// Lets these rules follow the folders that they name, as far as those exist by now. `rules` are indexes.
pub fn follow_folders(state: &mut State, catalog: &Catalog, rules: &[usize]) {
    follow_folders_after_a_run(state, catalog, rules, &HashSet::default());
}

/// The folders that have left their source, or are to leave it.
pub fn unwanted_folders(catalog: &Catalog) -> HashSet<(SourceId, NodeId)> {
    let mut unwanted = HashSet::default();
    for SourceTree { source, wanted, .. } in catalog.trees() {
        let folders = wanted.folders.iter().filter(|id| !wanted.stays(**id));
        unwanted.extend(folders.filter_map(|id| Some((source.clone(), wanted.entries[*id].node?))));
    }
    unwanted
}

/// Like `follow_folders`. `unwanted_before` is what `unwanted_folders` gave before the run.
pub fn follow_folders_after_a_run(
    state: &mut State,
    catalog: &Catalog,
    rules: &[usize],
    unwanted_before: &HashSet<(SourceId, NodeId)>,
) {
    for (_, tree) in
        catalog.known_trees().filter(|(_, it)| it.is_reliable && it.source.is_profile())
    {
        let (wanted, draft) = (&tree.wanted, Draft::new(&tree.wanted));
        let mut tracker = wanted.tracker();
        for rule in rules.iter().map(|index| &state.header.rules[*index]) {
            for (named_in, folder) in named_folders(rule, &draft, catalog) {
                if !followed(wanted, rule, named_in).any(|id| id == folder) {
                    let node = tracker.track(folder);
                    tracker.ledger.rule_folders.push(RuleFolder {
                        rule_id: rule.rule_id.clone(),
                        named_in,
                        node,
                        had_gone: unwanted_before.contains(&(tree.source.clone(), node)),
                    });
                }
            }
        }
        if tracker.ledger.rule_folders != wanted.ledger.rule_folders {
            state.set_ledger(&tree.source, tracker.ledger);
        }
    }
}

fn named_folders(rule: &Rule, draft: &Draft, catalog: &Catalog) -> Vec<(RuleKey, EntryId)> {
    let (wanted, mut named) = (draft.wanted, Vec::new());
    for in_account in [false, true] {
        if let Ok(Some(Destination { found, missing })) =
            destination(rule, draft, in_account, catalog)
            && missing.is_empty()
            && found != EntryId::TOP
            && wanted.is_in_account(found) == in_account
            && (wanted.can_take_links(found) || wanted.seen.is_shown(found))
        {
            named.push((RuleKey::ToFolder, found));
        }
    }
    let Where { folders, except_folders, .. } = typed_conditions(rule).unwrap_or_default();
    for (key, typed) in [(RuleKey::Folders, folders), (RuleKey::ExceptFolders, except_folders)] {
        let Some(matcher) = typed.and_then(FolderMatch::new) else { continue };
        let is_named =
            |id: &EntryId| wanted.path(*id).is_some_and(|path| matcher.names_exactly(path));
        // The call that made the rule may just have emptied the folder, which is to stay all the same.
        let existing = wanted
            .folders
            .iter()
            .copied()
            .filter(|id| wanted.stays(*id) || wanted.seen.is_shown(*id));
        named.extend(existing.filter(is_named).map(|id| (key, id)));
    }
    named
}
