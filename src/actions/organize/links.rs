//! Applying a change to the links that it has chosen, one link at a time.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::Organizer;
use super::choosing::Chosen;
use super::destination::Destination;
use super::entries::{is_inside, is_on_toolbar};
use super::folder_search::start_of_path;
use super::instruction::{Instruction, Operation, Placement, Target};
use super::request::Mistake;
use crate::collection::catalog::{CopyStatus, EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::tree::EntryId;
use crate::model::tree::{MAX_DEPTH, is_toolbar_name};

impl Organizer<'_> {
    /// Returns the copies that `position` or `after` is to place. A copy in one of `folders` is
    /// neither moved nor placed, because it goes along with that folder.
    pub(super) fn change_links(
        &mut self,
        links: Chosen,
        change: &Instruction,
        folders: &[EntryRef],
    ) -> Result<Vec<EntryRef>, Mistake> {
        let folders: HashSet<_> = folders.iter().copied().collect();
        let mut to_place = Vec::new();
        for (item, copies) in links {
            let Some(mut entries) = self.edit_link(item, &copies, change)? else { continue };
            let count = entries.len();
            entries.retain(|at| {
                self.origin_of(*at, &change.target).is_none_or(|origin| !folders.contains(&origin))
            });
            // A link that moves with its folder looks unchanged, but must not count as `alreadySo`.
            if entries.len() == count || change.destination().is_none() {
                self.current.reached.push(item);
            }
            self.move_link(&mut entries, change)?;
            to_place.extend(entries);
        }
        Ok(to_place)
    }

    /// Does all but move the link. Returns the entries of the copies that may be moved next, or
    /// `None` if the link is finished with, because it was skipped or its copies were removed.
    fn edit_link(
        &mut self,
        item: ItemIndex,
        copies: &[&LinkCopy],
        change: &Instruction,
    ) -> Result<Option<Vec<EntryRef>>, Mistake> {
        let entries: Vec<_> = copies.iter().filter_map(|copy| self.editable(copy)).collect();
        if let Some(first) = entries.first()
            && entries.iter().all(|at| self.draft_of(*at).is_protected(at.entry))
        {
            self.draft(first.tree).spared.insert(first.entry);
            return Ok(None);
        }
        for operation in &change.operations {
            if let Operation::Annotate(annotate) = operation
                && self.annotation(item).apply(annotate)
            {
                self.current.annotated.push(item);
            }
        }
        if entries.is_empty() && change.any(Operation::needs_a_copy) {
            if self.view.state.status(item).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else if copies.iter().any(|copy| copy.presence == CopyStatus::Leaving) {
                self.edits.skipped.timed_out += 1;
            } else {
                self.edits.skipped.out_of_reach += 1;
            }
            return Ok(None);
        }
        if change.has(Operation::RemoveCopies) {
            self.remove_copies(item, &entries);
            return Ok(None);
        }
        entries.iter().try_for_each(|at| self.rewrite(*at, change))?;
        Ok(Some(entries))
    }

    /// Narrows one link's `copies` to those that are to be moved or placed, and moves them.
    fn move_link(
        &mut self,
        copies: &mut Vec<EntryRef>,
        change: &Instruction,
    ) -> Result<(), Mistake> {
        if let Some(names) = change.destination() {
            self.leave_well_placed(copies, names, &change.target);
        }
        // Copies that are sent to the very same position would only lie side by side there.
        let shares_a_position = match change.placement() {
            Some(Placement::After(_)) => true,
            Some(Placement::At(_)) => change.destination().is_some(),
            None => false,
        };
        if change.moves_one_copy || shares_a_position {
            copies.sort_by_cached_key(|at| (at.tree, Reverse(self.claim_to_move(*at, change))));
            copies.dedup_by_key(|at| at.tree);
        }
        let Some(names) = change.destination() else { return Ok(()) };
        for &copy in copies.iter() {
            let folder = self.new_folder_of(copy, names, &change.target)?;
            self.draft(copy.tree).move_to(copy.entry, folder);
            self.note_as_filed(copy);
        }
        Ok(())
    }

    /// Takes out of one link's `copies` those that are well placed, unless the caller has named their
    /// folder or is filling the toolbar. These are well placed:
    ///
    /// - A copy on the toolbar, if the link has another copy in that source to move.
    /// - For a change by `words`, any copy on the toolbar, or in a folder whose path has the words.
    fn leave_well_placed(&self, copies: &mut Vec<EntryRef>, names: &[String], target: &Target) {
        let where_names_folders = self.selection.is_some_and(|it| it.names_folders());
        let fills_toolbar = matches!(names, [name] if is_toolbar_name(name));
        if target.folder().is_some() || where_names_folders || fills_toolbar {
            return;
        }
        let on_toolbar = |at: &EntryRef| is_on_toolbar(self.draft_of(*at), at.entry);
        let filed_in: HashSet<_> =
            copies.iter().filter(|at| !on_toolbar(at)).map(|at| at.tree).collect();
        copies.retain(|at| match target.words() {
            None => !on_toolbar(at) || !filed_in.contains(&at.tree),
            Some(words) => {
                let draft = self.draft_of(*at);
                let path = draft.path(draft.parent(at.entry));
                !on_toolbar(at) && !path.is_some_and(|path| words.is_in(&path))
            }
        });
    }

    /// If only one copy is to move, the highest claim wins. Best is a copy that is in the right
    /// folder already, then an unprotected one, then one that is off the toolbar, then the newest.
    fn claim_to_move(&mut self, copy: EntryRef, change: &Instruction) -> impl Ord + use<> {
        let destination =
            change.destination().map(|names| self.destination(copy, names, &change.target));
        let draft = self.draft_of(copy);
        let right_folder = match destination {
            Some(Ok(Destination { found, missing })) if missing.is_empty() => Some(found),
            _ => self.anchor_for(copy).map(|anchor| draft.parent(anchor)),
        };
        let folder = draft.parent(copy.entry);
        let is_free = (!draft.is_protected(folder), !is_on_toolbar(draft, copy.entry));
        (right_folder == Some(folder), is_free, draft.content(copy.entry).added_at())
    }

    /// The folder that the copy moves to, which is made if it is missing. The folders between the
    /// copy and `fromFolder` are kept: from Work to Job, the `a` of `Work[Old[a]]` goes to Job/Old.
    fn new_folder_of(
        &mut self,
        copy: EntryRef,
        names: &[String],
        target: &Target,
    ) -> Result<EntryId, Mistake> {
        let old = EntryRef { entry: self.draft(copy.tree).parent(copy.entry), ..copy };
        if let Some(new) = self.current.destinations.get(&old) {
            return Ok(*new);
        }
        let origin = self.origin_of(copy, target);
        let is_saved = self.view.catalog.tree_at(copy).source.is_saved();
        let draft = &self.edits.drafts[&copy.tree];
        let destination = match self.current.filed_in.first() {
            // The copy among the saved links comes last. It takes the bookmark's path, so that listings
            // show the link in one folder.
            Some(path) if is_saved => Destination::below(
                draft,
                EntryId::TOP,
                &Vec::from_iter(path.names().map(String::from)),
            ),
            _ => self.destination(old, names, target)?,
        };
        let draft = &self.edits.drafts[&copy.tree];
        if !is_saved && !draft.is_protected(destination.found) && !draft.is_protected(old.entry) {
            self.current.filed_in.extend(destination.path(draft));
        }
        let draft = self.draft(copy.tree);
        let mut new = destination.make(draft);
        if let Some(EntryRef { entry: origin, .. }) = origin {
            if !target.picks_links() && new != origin && is_inside(draft, new, origin) {
                return Err(Mistake::IntoItself);
            }
            let between = draft.lineage(old.entry).take_while(|above| *above != origin);
            let mut below: Vec<_> = between.map(|above| draft.title(above).to_string()).collect();
            below.reverse();
            if draft.lineage(new).count() + below.len() >= MAX_DEPTH {
                return Err(Mistake::OddName);
            }
            new = if new == origin {
                old.entry
            } else {
                Destination::below(draft, new, &below).make(draft)
            };
        }
        self.current.destinations.insert(old, new);
        Ok(new)
    }

    /// Resolves a typed path in the source of `from`. If the browser keeps bookmarks both in an
    /// account and on the device, the path is taken on the side that `from` is on.
    ///
    /// Links are filed in a folder of that name wherever it lies. A whole folder is not, because moving
    /// `Work` to `Job` may mean a rename, and must not merge it into some `Archive/Job`.
    pub(super) fn destination(
        &mut self,
        from: EntryRef,
        names: &[String],
        target: &Target,
    ) -> Result<Destination, Mistake> {
        let in_account = self.draft(from.tree).is_in_account(from.entry);
        let (catalog, draft) = (self.view.catalog, &self.edits.drafts[&from.tree]);
        let search = || match target {
            Target::Folder(_) => None,
            // An ambiguous name refuses the call in the end, so it does not matter where it leads.
            Target::Links { .. } => start_of_path(draft, names, in_account, catalog)
                .unwrap_or_else(|names| {
                    self.ambiguous.add(names);
                    None
                }),
        };
        let start = *self.current.starts.entry((from.tree, in_account)).or_insert_with(search);
        Destination::from_start(draft, start, names, in_account, catalog).checked(draft)
    }
}
