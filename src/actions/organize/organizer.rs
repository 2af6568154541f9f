//! What one call keeps while it works, and the counting of what each change did.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use foldhash::{HashMap, HashSet};

use super::edits::{EditSkips, Edits, PerChange};
use super::folder_search::AmbiguousNames;
use super::instruction::{Instruction, Operation};
use super::rewrite::HostChange;
use crate::actions::select::selection::Selection;
use crate::actions::select::view::View;
use crate::collection::catalog::{EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::tree::{Draft, EntryId};
use crate::model::FolderPath;
use crate::model::text::counted;

/// Works out the edits of one call. It reads the state, and never writes to it.
pub struct Organizer<'a> {
    pub(super) view: View<'a>,
    /// The call's `where`.
    pub(super) selection: Option<&'a Selection>,
    /// The items that `where` selects, or else every item. They are sorted, for a binary search.
    pub(super) scope: &'a [ItemIndex],
    pub(super) edits: Edits<'a>,
    pub(super) current: CurrentChange,
    /// The items that this call has brought back, so that none is made twice.
    pub(super) recovered: HashSet<ItemIndex>,
    /// The items that earlier changes picked by `ids` or `words`. Later `words` pass over them.
    pub(super) picked: HashSet<ItemIndex>,
    /// The names in `toFolder` that fit several folders. All are gathered, so that one refusal lists them.
    pub(super) ambiguous: AmbiguousNames,
    pub(super) keep: Keep,
}

/// Which of the undecided links a call also keeps.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Keep {
    #[default]
    Nothing,
    WhatIsFiled,
    /// Every link that `where` selects. A new rule does this, since it also keeps what it cannot move.
    WhatIsSelected,
}

/// What is known about the change that is being applied. `tally` empties it for the next change.
#[derive(Default)]
pub(super) struct CurrentChange {
    /// The copies or folders that `after` names, in every source.
    pub anchors: Vec<EntryRef>,
    /// Set if the change moves a site to another host.
    pub host_change: Option<HostChange>,
    /// The answers of `origin_of` so far, by the folder that holds the copy.
    pub origins: HashMap<EntryRef, Option<EntryId>>,
    /// For each folder that a link was moved out of, the folder that its other links go to as well.
    pub destinations: HashMap<EntryRef, EntryId>,
    /// The answers of `start_of_path` so far, by tree and by whether the link is in the account.
    pub starts: HashMap<(u32, bool), Option<EntryId>>,
    /// The whole paths that `toFolder` has led to.
    pub filed_in: BTreeSet<FolderPath>,
    /// The items that the change was applied to. Those that it left as they were are `alreadySo`.
    pub reached: Vec<ItemIndex>,
    /// The items whose tags or note it changed.
    pub annotated: Vec<ItemIndex>,
    /// The items that keep their address, because Firefox would otherwise lose a keyword.
    pub keyword_clashes: HashSet<ItemIndex>,
}

/// What is counted once: a link with all its copies, or else an entry that belongs to no item.
#[derive(PartialEq, Eq, Hash)]
enum Subject {
    Item(ItemIndex),
    Other(EntryRef),
}

impl<'a> Organizer<'a> {
    pub fn new(
        view: View<'a>,
        selection: Option<&'a Selection>,
        scope: &'a [ItemIndex],
        stamp: EditStamp,
    ) -> Organizer<'a> {
        let edits = Edits {
            stamp,
            drafts: BTreeMap::new(),
            annotations: BTreeMap::new(),
            skipped: EditSkips::default(),
            per_change: Vec::new(),
            survivors: Vec::new(),
            kept: BTreeSet::new(),
            filed_in: BTreeSet::new(),
            rules: Default::default(),
        };
        let (current, recovered, picked, ambiguous, keep) = Default::default();
        Organizer { view, selection, scope, edits, current, recovered, picked, ambiguous, keep }
    }

    pub fn keeping(self, keep: Keep) -> Organizer<'a> {
        Organizer { keep, ..self }
    }

    /// Notes that the links at or below this entry now lie where the change was to file them.
    pub(super) fn note_as_filed(&mut self, at: EntryRef) {
        if self.keep != Keep::WhatIsFiled || self.draft_of(at).spared.contains(&at.entry) {
            return;
        }
        let draft = self.draft_of(at);
        if let Some(link) = draft.content(at.entry).as_link() {
            self.edits.kept.extend(self.view.state.find_url(&link.url));
        } else {
            for entry in draft.children(at.entry) {
                self.note_as_filed(EntryRef { entry, ..at });
            }
        }
    }

    /// The draft of a tree, which is started on first use.
    pub(super) fn draft(&mut self, tree: u32) -> &mut Draft<'a> {
        let wanted = &self.view.catalog.trees()[tree as usize].wanted;
        self.edits.drafts.entry(tree).or_insert_with(|| Draft::new(wanted))
    }

    /// The draft that an entry is in, for reading. `draft` must have started it already.
    pub(super) fn draft_of(&self, entry_ref: EntryRef) -> &Draft<'a> {
        &self.edits.drafts[&entry_ref.tree]
    }

    /// The numbers of the trees that may be changed.
    pub(super) fn editable_trees(&self) -> Vec<u32> {
        let reliable = self.view.catalog.known_trees().filter(|(_, tree)| tree.is_reliable);
        reliable.map(|(number, _)| number).collect()
    }

    /// The copy's entry, if the copy is to stay and its source can be changed.
    pub(super) fn editable(&mut self, copy: &LinkCopy) -> Option<EntryRef> {
        let at = copy.entry_ref?;
        let is_reliable = self.view.catalog.tree_at(at).is_reliable;
        if is_reliable && self.draft(at.tree).stays(at.entry) { Some(at) } else { None }
    }

    /// Adds the change's line to `perChange`: what it does, and to how many links and folders.
    pub(super) fn report(&mut self, change: &Instruction, folders: &[EntryRef]) {
        let (mut what, mut waiting) = (change.describe(&self.current.filed_in), 0);
        self.edits.filed_in.append(&mut self.current.filed_in);
        let is_merged = |folder: &EntryRef| !self.draft_of(*folder).stays(folder.entry);
        if change.destination().is_some() && folders.iter().any(is_merged) {
            what += ", which merges it into that folder";
        }
        if let [Operation::Protect(is_on)] = change.operations[..] {
            let held_back =
                |it: &EntryRef| self.draft_of(*it).held_back_in(it.entry, self.view.state);
            waiting = folders.iter().map(held_back).sum();
            if waiting > 0 {
                let verb = if is_on { "holds back" } else { "releases" };
                what += &format!(", which {verb} {}", counted(waiting, "waiting change"));
            }
        }
        let protected_before = self.edits.skipped.protected;
        let count = self.tally();
        // `tally` finds the links that were already as asked. Here a folder that was counts as one.
        let had_no_effect = count == 0 && self.edits.skipped.protected == protected_before;
        if had_no_effect && !folders.is_empty() && self.is_only_about_folders(change, folders) {
            self.edits.skipped.already_so += 1;
        }
        self.edits.per_change.push(PerChange { count, what, waiting });
    }

    /// Returns how many links and folders have changed since the last tally, and adds those that
    /// were left alone to `skipped`. A protected folder counts for all the links in it.
    fn tally(&mut self) -> usize {
        let CurrentChange { reached, annotated, keyword_clashes, .. } = take(&mut self.current);
        let (state, skipped) = (self.view.state, &mut self.edits.skipped);
        let mut changed: HashSet<_> = annotated.into_iter().map(Subject::Item).collect();
        let mut spared = HashMap::default();
        for (&tree, draft) in &mut self.edits.drafts {
            let (changed_here, spared_here) = (take(&mut draft.changed), take(&mut draft.spared));
            let subject = |entry| {
                let item = draft.content(entry).as_link().and_then(|it| state.find_url(&it.url));
                item.map_or(Subject::Other(EntryRef { tree, entry }), Subject::Item)
            };
            let counts = |entry: &EntryId| !draft.is_separator(*entry);
            changed.extend(changed_here.into_iter().filter(counts).map(subject));
            for entry in spared_here.into_iter().filter(counts) {
                let links = if draft.is_folder(entry) { draft.link_count(entry) } else { 0 };
                spared.insert(subject(entry), links.max(1));
            }
        }
        skipped.protected += spared.values().sum::<usize>();
        skipped.keyword_in_the_way += keyword_clashes.len();
        let reached = reached.into_iter().filter(|at| !keyword_clashes.contains(at));
        let is_unchanged = |it: &Subject| !changed.contains(it) && !spared.contains_key(it);
        skipped.already_so += reached.map(Subject::Item).filter(is_unchanged).count();
        changed.len()
    }

    pub(super) fn finish(mut self) -> Edits<'a> {
        self.tally();
        self.edits.annotations.retain(|_, annotation| annotation.edit.annotates());
        let View { state, catalog, .. } = self.view;
        if self.keep == Keep::WhatIsSelected {
            self.edits.kept.extend(self.scope.iter().filter(|at| !catalog.is_gone(**at)));
        }
        self.edits
            .kept
            .retain(|at| state.status(*at).is_undecided() && !state.status(*at).is_protected);
        self.edits
    }
}
