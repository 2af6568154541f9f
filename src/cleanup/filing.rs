//! From a folder as it is asked for to the path that it has, or will have, in one source.

use std::collections::HashMap;

use crate::model::tree::Family;
use crate::model::{FolderPath, Reading, Role, Scan, Tree};

pub struct Filing<'a> {
    /// `None` for a source that is known only from its items' records.
    tree: Option<&'a Tree>,
    /// The source's folders, by their joined names in lower case.
    existing: HashMap<String, Vec<&'a FolderPath>>,
}

/// The role that a top folder of this name has in any source, or usually.
pub fn role_named(name: &str, scans: &[Scan]) -> Option<Role> {
    let mut roots =
        scans.iter().flat_map(|scan| &scan.outcome).flat_map(|reading| reading.tree.top_folders());
    let own =
        roots.find(|root| root.role.is_some() && root.title.to_lowercase() == name.to_lowercase());
    own.and_then(|root| root.role).or_else(|| Role::usually_named(name))
}

impl<'a> Filing<'a> {
    pub fn new(reading: Option<&'a Reading>) -> Filing<'a> {
        let mut existing: HashMap<_, Vec<_>> = HashMap::new();
        let folders = reading.iter().flat_map(|reading| &reading.outline.folders);
        for path in folders.filter(|entry| !entry.is_held).filter_map(|entry| entry.path.as_ref()) {
            existing.entry(path.to_lowercase()).or_default().push(path);
        }
        Filing { tree: reading.map(|reading| &reading.tree), existing }
    }

    /// Names that start with no root's go under Other bookmarks.
    pub fn typed(&self, names: &[String], scans: &[Scan]) -> Option<FolderPath> {
        let (first, below) = names.split_first()?;
        if self.tree.is_none()
            || self.existing.get(&first.to_lowercase()).is_some_and(|own| own[0].depth() == 1)
        {
            return self.spelt_as_existing(names.to_vec());
        }
        match role_named(first, scans) {
            Some(role) => self.under(role, below),
            None => self.under(Role::Other, names),
        }
    }

    /// What the source has no such root for goes under Other bookmarks, or else at the top.
    pub fn under(&self, role: Role, names: &[String]) -> Option<FolderPath> {
        let title_of = |role| Some(&*self.tree?.root(role)?.title);
        let has_fixed_roots =
            self.tree.is_some_and(|tree| matches!(tree.family, Family::Chromium | Family::Firefox));
        let root = match role {
            Role::Toolbar => title_of(role).or(Some("Bookmarks bar")),
            Role::ReadingList if title_of(role).is_none() => {
                return self.under(Role::Other, &[&["Reading List".into()], names].concat());
            }
            _ => title_of(role)
                .or(title_of(Role::Other))
                .or(has_fixed_roots.then_some("Other bookmarks")),
        };
        self.spelt_as_existing(
            root.map(String::from).into_iter().chain(names.iter().cloned()).collect(),
        )
    }

    /// So `recipes` is the Recipes that is there, and `CI/CD` the one folder of that name.
    fn spelt_as_existing(&self, names: Vec<String>) -> Option<FolderPath> {
        for count in (1..=names.len()).rev() {
            let (start, rest) = names.split_at(count);
            let Some(found) = self.existing.get(&start.join("/").to_lowercase()) else { continue };
            let exact = found.iter().find(|path| path.names().eq(start.iter().map(String::as_str)));
            if let Some(path) = exact.or(found.iter().find(|path| path.depth() <= count)) {
                return FolderPath::of(path.names().chain(rest.iter().map(String::as_str)));
            }
        }
        FolderPath::of(names)
    }
}
