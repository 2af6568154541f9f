//! Resolves a folder path in one source: which folders on it exist, and which have to be made.
//! Only `Destination::make` changes the draft.

use super::entries::is_stray;
use super::request::{Mistake, check_new_name};
use crate::collection::catalog::Catalog;
use crate::collection::tree::{Draft, EntryId};
use crate::model::tree::Family;
use crate::model::{Folder, FolderPath, Role};

/// For the path Recipes/Soups/Cold in a source that has only Recipes, `found` is Recipes, and
/// `missing` is Soups and Cold.
pub struct Destination {
    pub found: EntryId,
    pub missing: Vec<Folder>,
}

/// The role of a top folder with this name in any source, or else the role that the name usually
/// has. So one browser's name for its toolbar also finds the toolbar of another.
fn role_named(name: &str, catalog: &Catalog) -> Option<Role> {
    let readings = catalog.scans().iter().flat_map(|scan| &scan.outcome);
    let mut roots = readings.flat_map(|reading| reading.tree.top_folders());
    let root =
        roots.find(|root| root.role.is_some() && root.title.to_lowercase() == name.to_lowercase());
    root.and_then(|root| root.role).or_else(|| Role::usually_named(name))
}

/// Whether the path is a whole one. In a tree that is made up from records, every path counts as whole.
pub fn starts_at_the_top(draft: &Draft, names: &[String], catalog: &Catalog) -> bool {
    let is_top = |name: &String| {
        subfolder(draft, EntryId::TOP, name).is_some() || role_named(name, catalog).is_some()
    };
    names.first().is_none_or(is_top) || draft.wanted.seen.is_from_records
}

impl Destination {
    /// Resolves a path as a caller typed it, without searching for it. A path that does not start with the name of a top
    /// folder goes under Other bookmarks.
    pub fn typed(
        draft: &Draft,
        names: &[String],
        in_account: bool,
        catalog: &Catalog,
    ) -> Destination {
        let Some((first, below)) = names.split_first() else {
            return Destination::below(draft, EntryId::TOP, &[]);
        };
        let top_role = subfolder(draft, EntryId::TOP, first).map(|top| draft.role(top));
        let is_ordinary_top_folder = top_role == Some(None);
        if is_ordinary_top_folder || draft.wanted.seen.is_from_records {
            return Destination::below(draft, EntryId::TOP, names);
        }
        match top_role.flatten().or_else(|| role_named(first, catalog)) {
            Some(role) => Destination::under(draft, role, below, in_account),
            None => Destination::under(draft, Role::Other, names, in_account),
        }
    }

    /// Resolves a path below the root that has this role. A missing toolbar is made. For any other
    /// missing root the path goes under Other bookmarks, or at the top in a source without such roots.
    pub fn under(draft: &Draft, role: Role, names: &[String], in_account: bool) -> Destination {
        if let Some(root) = draft.root(role, in_account) {
            return Destination::below(draft, root, names);
        }
        let has_fixed_roots = matches!(draft.wanted.family(), Family::Chromium | Family::Firefox);
        let title = match role {
            Role::Toolbar => "Bookmarks bar",
            Role::Other if has_fixed_roots => "Other bookmarks",
            Role::Other => return Destination::below(draft, EntryId::TOP, names),
            Role::ReadingList => {
                let names = [&["Reading List".into()], names].concat();
                return Destination::under(draft, Role::Other, &names, in_account);
            }
            Role::Menu | Role::Mobile => {
                return Destination::under(draft, Role::Other, names, in_account);
            }
        };
        let root = Folder { role: Some(role), in_account, ..Folder::named(title, Vec::new()) };
        let below = names.iter().map(|name| Folder::named(name, Vec::new()));
        Destination { found: EntryId::TOP, missing: [root].into_iter().chain(below).collect() }
    }

    /// Follows `names` down from `folder` as far as they exist, in any letter case. The names CI and
    /// CD also find a single folder called `CI/CD`, unless there is a CI that has a CD in it.
    pub fn below(draft: &Draft, mut folder: EntryId, mut names: &[String]) -> Destination {
        while let Some((first, rest)) = names.split_first() {
            let single = subfolder(draft, folder, first);
            let leads_on = |child: &EntryId| {
                rest.first().is_none_or(|next| subfolder(draft, *child, next).is_some())
            };
            let joined =
                |count| Some((subfolder(draft, folder, &names[..count].join("/"))?, count));
            let step = (single.filter(leads_on).map(|child| (child, 1)))
                .or_else(|| (2..=names.len()).rev().find_map(joined))
                .or(single.map(|child| (child, 1)));
            let Some((child, count)) = step else { break };
            (folder, names) = (child, &names[count..]);
        }
        let missing = names.iter().map(|name| Folder::named(name, Vec::new())).collect();
        Destination { found: folder, missing }
    }

    /// The whole path, once the missing folders are made.
    pub fn path(&self, draft: &Draft) -> Option<FolderPath> {
        let below = |path: Option<FolderPath>, folder: &Folder| {
            Some(FolderPath::child(path.as_ref(), &folder.title))
        };
        self.missing.iter().fold(draft.path(self.found), below)
    }

    /// Whether the destination lies in the holding folder, whatever that is called by now.
    pub fn is_in_holding(&self, draft: &Draft) -> bool {
        draft.lineage(self.found).any(|folder| draft.wanted.seen.holdings.contains(&folder))
    }

    /// Refuses what a caller may not ask for: a new folder with an odd name, or the holding folder.
    pub fn checked(self, draft: &Draft) -> Result<Destination, Mistake> {
        self.missing.iter().try_for_each(|folder| check_new_name(&folder.title))?;
        if self.is_in_holding(draft) { Err(Mistake::HoldingFolder) } else { Ok(self) }
    }

    /// Makes the missing folders, and returns the last folder of the path.
    pub fn make(self, draft: &mut Draft) -> EntryId {
        self.missing.into_iter().fold(self.found, |parent, folder| draft.add_folder(parent, folder))
    }
}

/// The best subfolder of that name: not a holding folder, then one that stays, then one that is spelt
/// exactly so. A folder that was to go is still found, and stays once something is put in it.
fn subfolder(draft: &Draft, parent: EntryId, name: &str) -> Option<EntryId> {
    let flaws =
        |id: &EntryId| (is_stray(draft, *id), !draft.stays(*id), *draft.title(*id) != *name);
    draft.subfolders(parent, name).min_by_key(flaws)
}
