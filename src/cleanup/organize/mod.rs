//! Moving, retitling, tagging and tidying. An edit changes no verdict and no clock.

mod edits;
mod folders;
pub mod request;
mod tidy;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use edits::Annotation;
pub use edits::{Edited, Edits, Skipped};
use request::{Change, ChangeError, Checked, Mistake, Tidy};

use super::View;
use super::filing::Destination;
use super::selection::Selection;
use crate::catalog::{Copy, Spot};
use crate::lifecycle::Position;
use crate::lifecycle::batch::Deed;
use crate::model::Role;
use crate::model::text::is_same_title;
use crate::model::tree::MAX_DEPTH;
use crate::tree::{Draft, EntryId};

pub struct Organizer<'a> {
    view: View<'a>,
    selection: Option<&'a Selection>,
    /// What `where` selects, or else every item, in stored order.
    scope: &'a [Position],
    edits: Edits<'a>,
    /// For the change in hand and each folder: the outermost one at or above it that `fromFolder` names.
    origins: HashMap<Spot, Option<EntryId>>,
    /// For the change in hand and each folder: where what is in it goes.
    targets: HashMap<Spot, EntryId>,
}

impl<'a> Organizer<'a> {
    pub fn new(
        view: View<'a>,
        selection: Option<&'a Selection>,
        scope: &'a [Position],
        deed: Deed,
    ) -> Organizer<'a> {
        let edits = Edits {
            deed,
            drafts: BTreeMap::new(),
            annotations: BTreeMap::new(),
            skipped: Skipped::default(),
        };
        Organizer {
            view,
            selection,
            scope,
            edits,
            origins: HashMap::new(),
            targets: HashMap::new(),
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
        self.edits.annotations.retain(|_, annotation| annotation.edit.annotates());
        Ok(self.edits)
    }

    fn draft(&mut self, tree: u32) -> &mut Draft<'a> {
        let wanted = &self.view.catalog.trees()[tree as usize].wanted;
        self.edits.drafts.entry(tree).or_insert_with(|| Draft::new(wanted))
    }

    fn change(&mut self, change: &Checked) -> Result<(), Mistake> {
        if change.ids.is_none() && self.selection.is_none() && change.from.is_none() {
            return Err(Mistake::NoSelection);
        }
        self.origins.clear();
        self.targets.clear();
        let is_of_folders =
            change.ids.is_none() && self.selection.is_none_or(|selection| selection.is_of_places);
        let moved_folders = match (&change.from, &change.to) {
            (Some(from), Some(_)) if is_of_folders => self.folders_named(from),
            _ => Vec::new(),
        };
        let is_only_of_folders =
            self.selection.is_none() && !change.annotates() && change.title.is_none();
        if moved_folders.is_empty() || !is_only_of_folders {
            self.change_links(change, &moved_folders)?;
        }
        moved_folders.into_iter().try_for_each(|folder| self.move_folder(folder, change))
    }

    /// The links in `moved_folders` move with those, and need no move of their own.
    fn change_links(&mut self, change: &Checked, moved_folders: &[Spot]) -> Result<(), Mistake> {
        let mut named = self.scope.to_vec();
        if let Some(ids) = change.ids {
            named = ids.iter().filter_map(|id| self.view.state.find(id)).collect();
            self.edits.skipped.not_found += ids.len() - named.len();
            let mut seen = HashSet::new();
            named.retain(|position| seen.insert(*position));
        } else if change.to.is_some() {
            // What is filed keeps its order.
            named.sort_by_key(|position| {
                self.view.catalog.copies(*position).first().map(|copy| copy.rank)
            });
        }
        let mut chosen = Vec::new();
        for &position in named.iter().filter(|position| self.scope.binary_search(position).is_ok())
        {
            let copies = self.chosen(position, change);
            if !copies.is_empty() {
                chosen.push((position, copies));
            }
        }
        if change.ids.is_some() {
            self.edits.skipped.not_selected += named.len() - chosen.len();
        }
        if change.title.is_some() && chosen.len() > 1 {
            return Err(Mistake::TitleForMany(chosen.len()));
        }
        let moved_folders = moved_folders.iter().copied().collect();
        chosen.into_iter().try_for_each(|(position, copies)| {
            self.change_item(position, &copies, change, &moved_folders)
        })
    }

    /// The item's copies that both `where` and `fromFolder` take.
    fn chosen(&mut self, position: Position, change: &Checked) -> Vec<&'a Copy> {
        let mut copies: Vec<_> = self.view.catalog.known_copies(position).collect();
        copies.retain(|copy| self.selection.is_none_or(|selection| selection.selects(copy)));
        if let Some(from) = &change.from {
            copies.retain(|copy| match copy.spot {
                Some(spot) => self.origin_of(spot, change).is_some(),
                None => copy.folder.as_ref().is_some_and(|folder| from.holds(folder)),
            });
        }
        copies
    }

    fn origin_of(&mut self, Spot { tree, entry }: Spot, change: &Checked) -> Option<Spot> {
        let from = change.from.as_ref()?;
        let folder = self.draft(tree).parent(entry);
        let draft = &self.edits.drafts[&tree];
        let origin = self.origins.entry(Spot { tree, entry: folder }).or_insert_with(|| {
            let path = draft.path(folder)?;
            draft.lineage(folder).nth(path.depth() - from.depth_in(&path)?)
        });
        origin.map(|entry| Spot { tree, entry })
    }

    /// Where the copy is, if it is to stay and its source can be changed.
    fn editable(&mut self, copy: &Copy) -> Option<Spot> {
        let spot = copy.spot.filter(|spot| self.view.catalog.tree_at(*spot).is_reliable)?;
        self.draft(spot.tree).stays(spot.entry).then_some(spot)
    }

    fn change_item(
        &mut self,
        position: Position,
        copies: &[&Copy],
        change: &Checked,
        moved_folders: &HashSet<Spot>,
    ) -> Result<(), Mistake> {
        let mut is_changed = change.annotates() && self.annotation(position).apply(change);
        let mut spots: Vec<_> = copies.iter().filter_map(|copy| self.editable(copy)).collect();
        if let Some(names) = change.to.as_ref().filter(|_| change.is_of_one_copy) {
            spots.sort_by_cached_key(|spot| {
                (spot.tree, Reverse(self.claim_to_be_filed(*spot, names)))
            });
            spots.dedup_by_key(|spot| spot.tree);
        }
        if change.is_about_copies() && spots.is_empty() {
            if self.view.state.status(position).is_dropped() {
                self.edits.skipped.dropped += 1;
            } else {
                self.edits.skipped.out_of_reach += 1;
            }
            return Ok(());
        }
        if change.remove {
            if !self.remove_but_one(position, &spots) {
                self.edits.skipped.last_copy += 1;
            }
            return Ok(());
        }
        for spot in spots {
            let goes_along =
                self.origin_of(spot, change).is_some_and(|folder| moved_folders.contains(&folder));
            is_changed |= goes_along || self.move_link(spot, change)?;
            let draft = self.draft(spot.tree);
            if let Some(title) =
                change.title.clone().filter(|title| !is_same_title(title, &draft.title(spot.entry)))
            {
                draft.retitle(spot.entry, title);
                is_changed = true;
            }
        }
        if !is_changed {
            self.edits.skipped.already_so += 1;
        }
        Ok(())
    }

    /// Of a link's copies, the one that is there already; or else the newest, and last the toolbar's.
    fn claim_to_be_filed(&mut self, spot: Spot, names: &[String]) -> impl Ord + use<> {
        let target = self.destination(spot, names).ok().filter(|it| it.missing.is_empty());
        let draft = self.draft(spot.tree);
        let folder = draft.parent(spot.entry);
        let added_at = draft.wanted.entries[spot.entry].content.added_at();
        (
            target.is_some_and(|it| it.found == folder),
            draft.role(folder) != Some(Role::Toolbar),
            added_at,
        )
    }

    fn annotation(&mut self, position: Position) -> &mut Annotation {
        let Edits { annotations, deed, .. } = &mut self.edits;
        annotations
            .entry(position)
            .or_insert_with(|| Annotation::of(self.view.state.item(position), deed))
    }

    /// False if it is there already, or the change moves nothing.
    fn move_link(&mut self, spot: Spot, change: &Checked) -> Result<bool, Mistake> {
        let Some(names) = &change.to else { return Ok(false) };
        let folder = Spot { entry: self.draft(spot.tree).parent(spot.entry), ..spot };
        let target = match self.targets.get(&folder) {
            Some(target) => *target,
            None => {
                let origin = self.origin_of(spot, change).map(|origin| origin.entry);
                self.target_for(folder, origin, names, change)?
            }
        };
        self.targets.insert(folder, target);
        self.draft(spot.tree).move_to(spot.entry, target);
        Ok(target != folder.entry)
    }

    /// Where the links of `folder` go. The folders between it and `origin` are kept.
    fn target_for(
        &mut self,
        folder: Spot,
        origin: Option<EntryId>,
        names: &[String],
        change: &Checked,
    ) -> Result<EntryId, Mistake> {
        let destination = self.destination(folder, names)?;
        let draft = self.draft(folder.tree);
        let base = destination.make(draft);
        let Some(origin) = origin else { return Ok(base) };
        if change.ids.is_none()
            && base != origin
            && draft.lineage(base).any(|above| above == origin)
        {
            return Err(Mistake::IntoItself);
        }
        let between = draft.lineage(folder.entry).take_while(|above| *above != origin);
        let mut below: Vec<_> = between.map(|above| draft.title(above).to_string()).collect();
        below.reverse();
        if draft.lineage(base).count() + below.len() >= MAX_DEPTH {
            return Err(Mistake::OddName);
        }
        Ok(if base == origin {
            folder.entry
        } else {
            Destination::below(draft, base, &below).make(draft)
        })
    }

    /// On the side of the account or the device that `from` is on.
    fn destination(&mut self, from: Spot, names: &[String]) -> Result<Destination, Mistake> {
        let catalog = self.view.catalog;
        let draft = self.draft(from.tree);
        let destination =
            Destination::typed(draft, names, draft.is_in_account(from.entry), catalog);
        if destination.is_in_holding(draft) { Err(Mistake::HoldingFolder) } else { Ok(destination) }
    }
}
