//! Finds the folder that a person means by a path such as `Recipes/Soups`, when they file links.
//!
//! The path's first name is looked for directly under Other bookmarks, then directly on the toolbar, and
//! then anywhere. If it is nowhere, it is made under Other bookmarks. If only the last step finds it, and
//! finds it several times, we do not guess.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::destination::{Destination, starts_at_the_top};
use super::entries::is_stray;
use crate::collection::catalog::Catalog;
use crate::collection::tree::{Draft, EntryId};
use crate::model::Role;
use crate::model::text::cut;

const MOST_PATHS: usize = 10;
const NAME_LIMIT: usize = 200;

/// For each name that several folders have, the paths of those folders.
#[derive(Debug, Default)]
pub struct AmbiguousNames(BTreeMap<String, BTreeSet<String>>);

impl AmbiguousNames {
    pub fn add(&mut self, more: AmbiguousNames) {
        for (name, paths) in more.0 {
            self.0.entry(name).or_default().extend(paths);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for AmbiguousNames {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (name, paths) in &self.0 {
            let listed: Vec<_> =
                paths.iter().take(MOST_PATHS).map(|it| cut(it, NAME_LIMIT)).collect();
            let more = if paths.len() > MOST_PATHS { ", or others" } else { "" };
            write!(out, "\"{}\" could be {}{more}. ", cut(name, NAME_LIMIT), listed.join(", or "))?;
        }
        Ok(())
    }
}

/// The folder from which the path is to be followed. `None` if the path needs no search because it starts
/// with a top folder, or if the search finds nothing.
///
/// A signed-in Chrome keeps some bookmarks in the account and some on the device. Only the side that
/// `in_account` names is searched, because a move to the other side would start or end the link's syncing.
pub fn start_of_path(
    draft: &Draft,
    names: &[String],
    in_account: bool,
    catalog: &Catalog,
) -> Result<Option<EntryId>, AmbiguousNames> {
    if starts_at_the_top(draft, names, catalog) {
        return Ok(None);
    }
    let first_folder_in = |parent: EntryId| {
        let found = Destination::below(draft, parent, names).found;
        let first = draft.lineage(found).take_while(|above| *above != parent).last()?;
        let is_usable = draft.stays(first) && !draft.is_protected(first) && !is_stray(draft, first);
        if is_usable { Some(first) } else { None }
    };
    let mut roots =
        [Role::Other, Role::Toolbar].into_iter().filter_map(|it| draft.root(it, in_account));
    if let Some(root) = roots.find(|root| first_folder_in(*root).is_some()) {
        return Ok(Some(root));
    }
    let mut parents_by_path = BTreeMap::new();
    for parent in draft.folders() {
        if let Some(path) = first_folder_in(parent).and_then(|first| draft.path(first))
            && draft.is_in_account(parent) == in_account
        {
            parents_by_path.entry(path.typed()).or_insert(parent);
        }
    }
    if parents_by_path.len() > 1 {
        return Err(AmbiguousNames(
            [(names[0].clone(), parents_by_path.into_keys().collect())].into(),
        ));
    }
    Ok(parents_by_path.into_values().next())
}

impl Destination {
    /// Follows the path from where `start_of_path` said.
    pub fn from_start(
        draft: &Draft,
        start: Option<EntryId>,
        names: &[String],
        in_account: bool,
        catalog: &Catalog,
    ) -> Destination {
        match start {
            Some(parent) => Destination::below(draft, parent, names),
            None => Destination::typed(draft, names, in_account, catalog),
        }
    }

    /// Resolves the path that links are to be filed under.
    pub fn for_filing(
        draft: &Draft,
        names: &[String],
        in_account: bool,
        catalog: &Catalog,
    ) -> Result<Destination, AmbiguousNames> {
        let start = start_of_path(draft, names, in_account, catalog)?;
        Ok(Destination::from_start(draft, start, names, in_account, catalog))
    }
}
