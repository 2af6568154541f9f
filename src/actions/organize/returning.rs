//! The part of `bringBack` that makes nothing anew, because the ledger still has a node to return.
//! That covers a link that was taken out for timing out, a link whose addition was undone, and a
//! link whose addition or return the person unticked.

use foldhash::{HashMap, HashSet};

use super::Organizer;
use super::instruction::Instruction;
use super::request::Mistake;
use crate::actions::select::near_copies::staying;
use crate::collection::catalog::EntryRef;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::ledger::Presence;
use crate::collection::tree::{EntryId, Fate, SourceTree, Wanted};
use crate::model::FolderPath;

impl Organizer<'_> {
    /// `named` holds the items that the change's `ids` name, if it has any.
    pub(super) fn return_entries(
        &mut self,
        change: &Instruction,
        named: Option<&HashSet<ItemIndex>>,
    ) -> Result<(), Mistake> {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let is_under = |path: Option<&FolderPath>| {
            change.target.folder().is_none_or(|from| path.is_some_and(|path| from.holds(path)))
        };
        let mut returned: HashMap<_, Vec<Option<&FolderPath>>> = HashMap::default();
        for tree in self.editable_trees() {
            let SourceTree { source, wanted, .. } = &catalog.trees()[tree as usize];
            for &entry in wanted.order.iter().filter(|id| can_return(wanted, **id)) {
                let entry_ref = EntryRef { tree, entry };
                let Some(link) = wanted.bookmark(entry) else {
                    // A folder returns with the links in it, so only an empty one is handled here.
                    let takes_folders = named.is_none() && change.destination().is_none();
                    let is_empty_arrival =
                        wanted.is_unticked_arrival(entry) && wanted.children(entry).is_empty();
                    if takes_folders && is_empty_arrival && is_under(wanted.path(entry)) {
                        // `is_in_scope` needs the draft to have been started.
                        self.draft(tree);
                        if self.is_in_scope(entry_ref) {
                            self.draft(tree).bring_back(entry);
                        }
                    }
                    continue;
                };
                let Some(item) = state.find_url(&link.url) else { continue };
                let folder = wanted.folder_of(entry);
                let is_recovered = wanted.tracked(entry).is_some_and(|node| node.is_recovered());
                // A deleted folder comes back whole, also with a link that only another source has.
                let where_takes_folder =
                    || self.selection.is_some_and(|it| it.takes_folder(source, folder));
                let is_in_scope = self.scope.binary_search(&item).is_ok()
                    || (is_recovered && where_takes_folder());
                let is_named = named.is_none_or(|named| named.contains(&item));
                let is_selected = is_named && is_in_scope && is_under(folder);
                // Every copy that the person made returns. A copy that we added returns only if the
                // source has no other, or for a recovered copy, no other in the same folder.
                let counts = |other: Option<&FolderPath>| !is_recovered || other == folder;
                let has_copy = || {
                    returned.get(&(tree, item)).into_iter().flatten().any(|it| counts(*it))
                        || staying(catalog, item)
                            .any(|it| it.source == *source && counts(it.folder.as_ref()))
                };
                let is_needless = wanted.is_our_addition(entry) && has_copy();
                if !is_selected || is_needless || state.status(item).is_dropped() {
                    continue;
                }
                returned.entry((tree, item)).or_default().push(folder);
                self.recovered.insert(item);
                if self.draft(tree).bring_back(entry)
                    && let Some(names) = change.destination()
                {
                    let folder =
                        self.destination(entry_ref, names, &change.target)?.make(self.draft(tree));
                    self.draft(tree).move_to(entry, folder);
                }
            }
        }
        Ok(())
    }
}

/// Whether the entry is out of the wanted tree for a reason that `bringBack` may overrule.
fn can_return(wanted: &Wanted, id: EntryId) -> bool {
    let Some(node) = wanted.tracked(id) else { return false };
    // A link whose merge was undone returns only while the browser still has it. After that, it
    // can be merged again from its own source.
    let is_at_hand =
        node.is_recovered() || matches!(wanted.entries[id].fate, Fate::Held | Fate::Leaves);
    match node.presence {
        _ if wanted.stays(id) => false,
        Presence::DeletedByUser => false,
        _ if wanted.is_unticked_arrival(id) => true,
        Presence::ToBeCreated => false,
        _ if wanted.is_undone_addition(id) && is_at_hand => true,
        // The link was taken out, then brought back, and that was undone. It is in the browser
        // until the next Apply.
        Presence::Present => wanted.time_out(id).is_some_and(|it| wanted.ledger.steps[it].reached),
        Presence::RemovedByPlan | Presence::PresumedRemoved => wanted.time_out(id).is_some(),
    }
}
