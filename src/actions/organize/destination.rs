//! From a folder as it is asked for to the one that it is, or will be, in one source.

use super::request::{Mistake, check_new_name};
use crate::collection::catalog::Catalog;
use crate::collection::tree::{Draft, EntryId, HoldingStatus};
use crate::model::tree::Family;
use crate::model::{Folder, Role};

/// The innermost folder on the way that exists, and what is to be made in it.
pub struct Destination {
    pub found: EntryId,
    pub missing: Vec<Folder>,
}

/// The role that a top folder of this name has in any source, or usually.
fn role_named(name: &str, catalog: &Catalog) -> Option<Role> {
    let readings = catalog.scans().iter().flat_map(|scan| &scan.outcome);
    let mut roots = readings.flat_map(|reading| reading.tree.top_folders());
    let root =
        roots.find(|root| root.role.is_some() && root.title.to_lowercase() == name.to_lowercase());
    root.and_then(|root| root.role).or_else(|| Role::usually_named(name))
}

impl Destination {
    /// Names that start with no root's go under Other bookmarks.
    pub fn typed(
        draft: &Draft,
        names: &[String],
        in_account: bool,
        catalog: &Catalog,
    ) -> Destination {
        let Some((first, below)) = names.split_first() else {
            return Destination::below(draft, EntryId::TOP, &[]);
        };
        let top = subfolder(draft, EntryId::TOP, first).filter(|top| draft.role(*top).is_none());
        if top.is_some() || draft.wanted.seen.is_from_records {
            return Destination::below(draft, EntryId::TOP, names);
        }
        let role = subfolder(draft, EntryId::TOP, first).and_then(|root| draft.role(root));
        match role.or_else(|| role_named(first, catalog)) {
            Some(role) => Destination::under(draft, role, below, in_account),
            None => Destination::under(draft, Role::Other, names, in_account),
        }
    }

    /// What the source has no such root for goes under Other bookmarks, or else at the top.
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
                return Destination::under(
                    draft,
                    Role::Other,
                    &[&["Reading List".into()], names].concat(),
                    in_account,
                );
            }
            Role::Menu | Role::Mobile => {
                return Destination::under(draft, Role::Other, names, in_account);
            }
        };
        let root = Folder { role: Some(role), in_account, ..Folder::named(title, Vec::new()) };
        let below = names.iter().map(|name| Folder::named(name, Vec::new()));
        Destination { found: EntryId::TOP, missing: [root].into_iter().chain(below).collect() }
    }

    /// So `recipes` is the Recipes that is there, and `CI/CD` the one folder of that name.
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
        Destination {
            found: folder,
            missing: names.iter().map(|name| Folder::named(name, Vec::new())).collect(),
        }
    }

    /// Whether it lies in the holding folder, whatever that is called by now.
    pub fn is_in_holding(&self, draft: &Draft) -> bool {
        draft.lineage(self.found).any(|folder| draft.wanted.seen.holdings.contains(&folder))
    }

    /// For a path that a caller gave.
    pub fn checked(self, draft: &Draft) -> Result<Destination, Mistake> {
        self.missing.iter().try_for_each(|folder| check_new_name(&folder.title))?;
        if self.is_in_holding(draft) { Err(Mistake::HoldingFolder) } else { Ok(self) }
    }

    pub fn make(self, draft: &mut Draft) -> EntryId {
        self.missing.into_iter().fold(self.found, |parent, folder| draft.add_folder(parent, folder))
    }
}

/// One that stays is the best, and then one that is spelt just so. One that was emptied comes back.
fn subfolder(draft: &Draft, parent: EntryId, name: &str) -> Option<EntryId> {
    draft.subfolders(parent, name).min_by_key(|id| {
        let is_mirror = draft.wanted.holding_status(*id) == Some(HoldingStatus::Stray);
        (is_mirror, !draft.stays(*id), *draft.title(*id) != *name)
    })
}
