//! The part of `bringBack` that needs nothing made anew: what lies in the holding folder and is no
//! longer dropped, and what stays out because its addition or its return was unticked.

use foldhash::{HashMap, HashSet};

use super::Organizer;
use super::request::{Checked, Mistake};
use crate::actions::select::near_copies::staying;
use crate::collection::catalog::EntryRef;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::ledger::Presence;
use crate::collection::tree::{EntryId, Fate, Wanted};
use crate::model::FolderPath;

impl Organizer<'_> {
    /// `named` is what the change's `ids` name, if it has any.
    pub(super) fn bring_back_held(
        &mut self,
        change: &Checked,
        named: Option<&HashSet<ItemIndex>>,
    ) -> Result<(), Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let is_under = |path: Option<&FolderPath>| {
            change.from.as_ref().is_none_or(|from| path.is_some_and(|path| from.holds(path)))
        };
        let mut returned: HashMap<_, Vec<Option<&FolderPath>>> = HashMap::default();
        for tree in self.editable_trees() {
            let (source, wanted) =
                (&catalog.trees()[tree as usize].source, &catalog.trees()[tree as usize].wanted);
            for &entry in wanted.order.iter().filter(|id| can_return(wanted, **id)) {
                let entry_ref = EntryRef { tree, entry };
                let Some(link) = wanted.bookmark(entry) else {
                    // A folder with links returns around them. This is for an empty one.
                    if named.is_none()
                        && change.to.is_none()
                        && wanted.is_unticked_arrival(entry)
                        && wanted.children(entry).is_empty()
                        && is_under(wanted.path(entry))
                    {
                        self.draft(tree);
                        if self.is_in_scope(entry_ref) {
                            self.draft(tree).bring_back(entry);
                        }
                    }
                    continue;
                };
                let Some(position) = state.find_url(&link.url) else { continue };
                let folder = wanted.folder_of(entry);
                let is_recovered = wanted.tracked(entry).is_some_and(|node| node.is_recovered());
                // A deleted folder comes back whole, also with a link that only another source has.
                let is_in_scope = self.scope.binary_search(&position).is_ok()
                    || (is_recovered
                        && self.selection.is_some_and(|it| it.takes_folder(source, folder)));
                let is_selected = named.is_none_or(|named| named.contains(&position))
                    && is_in_scope
                    && is_under(folder);
                // Each of the person's own copies returns, but one of ours only if there is no other.
                // What was recovered belongs in its folder, so only another copy in there counts.
                let counts = |other: Option<&FolderPath>| !is_recovered || other == folder;
                let has_copy = || {
                    returned.get(&(tree, position)).into_iter().flatten().any(|it| counts(*it))
                        || staying(catalog, position)
                            .any(|it| it.source == *source && counts(it.folder.as_ref()))
                };
                let is_needless = wanted.is_our_addition(entry) && has_copy();
                if !is_selected || is_needless || state.status(position).is_dropped() {
                    continue;
                }
                returned.entry((tree, position)).or_default().push(folder);
                self.recovered.insert(position);
                if self.draft(tree).bring_back(entry)
                    && let Some(names) = &change.to
                {
                    let folder = self.destination(entry_ref, names)?.make(self.draft(tree));
                    self.draft(tree).move_to(entry, folder);
                }
            }
        }
        Ok(())
    }
}

fn can_return(wanted: &Wanted, id: EntryId) -> bool {
    let Some(node) = wanted.tracked(id).filter(|_| !wanted.stays(id)) else { return false };
    // An undone merge is brought back only while the browser has the link. Its source has it anyway.
    let is_at_hand =
        node.is_recovered() || matches!(wanted.entries[id].fate, Fate::Held | Fate::Leaves);
    match node.presence {
        Presence::DeletedByUser => false,
        Presence::ToBeCreated => wanted.is_unticked_arrival(id),
        // It was brought back, and that was undone. It is in the browser until the next Apply.
        Presence::Present => {
            wanted.is_unticked_arrival(id)
                || wanted.time_out(id).is_some_and(|step| wanted.ledger.steps[step].reached)
                || (wanted.is_undone_addition(id) && is_at_hand)
        }
        Presence::RemovedByPlan | Presence::PresumedRemoved => {
            wanted.is_unticked_arrival(id)
                || wanted.time_out(id).is_some()
                || (wanted.is_undone_addition(id) && is_at_hand)
        }
    }
}
