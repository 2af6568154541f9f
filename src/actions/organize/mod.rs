//! Moving, ordering, rewriting, tagging and tidying. An edit changes no verdict and no clock.

pub mod destination;
mod edits;
mod folders;
mod links;
mod ordering;
mod recovery;
pub mod request;
mod returning;
mod rewrite;
mod survivors;
mod tidy;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub use edits::{EditSkips, Edited, Edits, PerChange, Survivor, carry_items};
use request::{Change, ChangeError, Checked, Mistake, Tidy};
use rewrite::HostChange;

use super::select::selection::Selection;
use super::select::view::View;
use crate::collection::catalog::EntryRef;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::batch::EditStamp;
use crate::collection::tree::{Draft, EntryId};
use crate::model::text::counted;
use destination::Destination;

pub struct Organizer<'a> {
    view: View<'a>,
    selection: Option<&'a Selection>,
    /// What `where` selects, or else every item, in stored order.
    scope: &'a [ItemIndex],
    edits: Edits<'a>,
    /// For the change in hand and each folder: the outermost one at or above it that `fromFolder` names.
    origins: HashMap<EntryRef, Option<EntryId>>,
    /// For the change in hand and each folder: where what is in it goes.
    targets: HashMap<EntryRef, EntryId>,
    /// For the change in hand: what `after` names, the items that it is about, and those it annotated.
    anchors: Vec<EntryRef>,
    reached: Vec<ItemIndex>,
    annotated: Vec<ItemIndex>,
    /// For the change in hand: the items that keep their address, so that no keyword is lost.
    keyword_clashes: HashSet<ItemIndex>,
    /// Set while the change in hand moves a site to another host.
    host_change: Option<HostChange>,
    recovered: HashSet<ItemIndex>,
    /// What earlier changes have picked, by ids or by words. Words take no link a second time.
    picked: HashSet<ItemIndex>,
}

/// What a change counts once.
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
        };
        Organizer {
            view,
            selection,
            scope,
            edits,
            origins: HashMap::default(),
            targets: HashMap::default(),
            anchors: Vec::new(),
            reached: Vec::new(),
            annotated: Vec::new(),
            keyword_clashes: HashSet::default(),
            host_change: None,
            recovered: HashSet::default(),
            picked: HashSet::default(),
        }
    }

    /// The changes in their order, each seeing those before it, and then the tidying.
    pub fn run(mut self, changes: &[Change], tidy: &[Tidy]) -> Result<Edits<'a>, ChangeError> {
        for (index, change) in changes.iter().enumerate() {
            change
                .check()
                .and_then(|change| self.change(&change))
                .map_err(|mistake| ChangeError { index, mistake })?;
        }
        Tidy::ALL.iter().filter(|kind| tidy.contains(kind)).for_each(|kind| self.tidy(*kind));
        Ok(self.finish())
    }

    fn finish(mut self) -> Edits<'a> {
        self.tally();
        self.edits.annotations.retain(|_, annotation| annotation.edit.annotates());
        self.edits
    }

    fn draft(&mut self, tree: u32) -> &mut Draft<'a> {
        let wanted = &self.view.catalog.trees()[tree as usize].wanted;
        self.edits.drafts.entry(tree).or_insert_with(|| Draft::new(wanted))
    }

    fn change(&mut self, change: &Checked) -> Result<(), Mistake> {
        let asked = change.asked;
        let selects_by_itself = change.finds() || asked.clear_title || asked.sort_by.is_some();
        if !change.picks_links()
            && self.selection.is_none()
            && change.from.is_none()
            && !selects_by_itself
        {
            return Err(Mistake::NoSelection);
        }
        self.host_change = None;
        self.origins.clear();
        self.targets.clear();
        self.anchors = self.anchors(change)?;
        let folders = self.folders_meant(change)?;
        let is_only_of_folders = (change.needs_a_folder() || !folders.is_empty())
            && !change.annotates()
            && !change.rewrites()
            && (self.selection.is_none() || change.to.is_none());
        let mut placed = Vec::new();
        if asked.bring_back {
            self.bring_back(change)?;
        } else if !is_only_of_folders {
            placed = self.change_links(change, &folders)?;
        }
        let mut what = change.in_words();
        for &folder in &folders {
            placed.extend(self.change_folder(folder, change)?);
        }
        if change.to.is_some()
            && folders.iter().any(|it| !self.edits.drafts[&it.tree].stays(it.entry))
        {
            what += ", which merges it into that folder";
        }
        if change.places() {
            self.place(&placed, change)?;
        }
        if let Some(order) = asked.sort_by {
            self.sort(&folders, order, change);
        }
        let held_back =
            |it: &EntryRef| self.edits.drafts[&it.tree].held_back_in(it.entry, self.view.state);
        let waiting = folders.iter().filter(|_| change.protect.is_some()).map(held_back).sum();
        if waiting > 0 {
            let verb = if change.protect == Some(true) { "holds back" } else { "releases" };
            what += &format!(", which {verb} {}", counted(waiting, "waiting change"));
        }
        let spared = self.edits.skipped.protected;
        let count = self.tally();
        if count == 0 && spared == self.edits.skipped.protected && !folders.is_empty() {
            self.edits.skipped.already_so += usize::from(is_only_of_folders);
        }
        self.edits.per_change.push(PerChange { count, what, waiting });
        Ok(())
    }

    /// Counts what was left alone since the last call, and returns how many links and folders were not.
    fn tally(&mut self) -> usize {
        let (state, skipped) = (self.view.state, &mut self.edits.skipped);
        let mut changed: HashSet<_> = self.annotated.drain(..).map(Subject::Item).collect();
        let mut spared = HashMap::default();
        for (&tree, draft) in &mut self.edits.drafts {
            let entries = (std::mem::take(&mut draft.changed), std::mem::take(&mut draft.spared));
            let subject = |entry| {
                let item =
                    draft.content(entry).as_link().and_then(|link| state.find_url(&link.url));
                item.map_or(Subject::Other(EntryRef { tree, entry }), Subject::Item)
            };
            changed
                .extend(entries.0.into_iter().filter(|id| !draft.is_separator(*id)).map(subject));
            for entry in entries.1.into_iter().filter(|id| !draft.is_separator(*id)) {
                let links = if draft.is_folder(entry) { draft.link_count(entry) } else { 0 };
                spared.insert(subject(entry), links.max(1));
            }
        }
        skipped.protected += spared.values().sum::<usize>();
        let clashes = std::mem::take(&mut self.keyword_clashes);
        skipped.keyword_in_the_way += clashes.len();
        let reached = self.reached.drain(..).filter(|at| !clashes.contains(at)).map(Subject::Item);
        skipped.already_so +=
            reached.filter(|it| !changed.contains(it) && !spared.contains_key(it)).count();
        changed.len()
    }

    /// On the side of the account or the device that `from` is on.
    fn destination(&mut self, from: EntryRef, names: &[String]) -> Result<Destination, Mistake> {
        let catalog = self.view.catalog;
        let draft = self.draft(from.tree);
        Destination::typed(draft, names, draft.is_in_account(from.entry), catalog).checked(draft)
    }
}
