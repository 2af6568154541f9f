//! Removing a copy loses nothing: the one that stays takes over what only the others had.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Organizer;
use super::edits::{Edits, Survivor};
use crate::actions::select::near_copies::{address_merit, can_take_address, staying};
use crate::collection::catalog::{Copy, Spot};
use crate::collection::lifecycle::Position;
use crate::model::Link;
use crate::model::text::is_untitled;

impl<'a> Organizer<'a> {
    /// For near copies that are swept, each group under its survivor. Also returns the spares whose
    /// address a survivor takes: their copies go, but the link lives on, and is not to be dropped.
    pub fn succeed(
        mut self,
        groups: impl IntoIterator<Item = (Position, Vec<Position>)>,
    ) -> (Edits<'a>, Vec<Position>) {
        let (view, catalog, mut living) = (self.view, self.view.catalog, Vec::new());
        for (survivor, spares) in groups {
            let merit = |at: &Position| address_merit(&view, *at);
            let is_better = |at: &Position| {
                merit(at) > merit(&survivor) && can_take_address(catalog, survivor, *at)
            };
            let best = spares.iter().copied().filter(is_better).max_by_key(merit);
            if let Some(best) = best {
                self.take_address(survivor, best);
                living.push(best);
            }
            let copies_of = |&at: &Position| staying(catalog, at).map(move |copy| (at, copy));
            let others: Vec<_> = spares.iter().flat_map(copies_of).collect();
            let mut heirs: Vec<_> = staying(catalog, survivor).collect();
            heirs.sort_by_key(|copy| (&copy.source, Reverse(catalog.filing(copy))));
            heirs.dedup_by_key(|copy| &copy.source);
            for heir in heirs {
                self.inherit((survivor, heir), best.unwrap_or(survivor), &others);
            }
        }
        (self.finish(), living)
    }

    fn take_address(&mut self, survivor: Position, spare: Position) {
        let url = &self.view.state.item(spare).url;
        for (_, Spot { tree, entry }) in self.ranked(survivor) {
            self.draft(tree).readdress(entry, url.clone());
        }
        for (_, Spot { tree, entry }) in self.ranked(spare) {
            self.draft(tree).remove(entry);
        }
    }

    /// Removes `others`, which are copies of the heir's URL in its source.
    pub(super) fn remove_in_favour_of(
        &mut self,
        position: Position,
        heir: &Copy,
        others: &[&'a Copy],
    ) {
        let mut removed = Vec::new();
        for (copy, Spot { tree, entry }) in others.iter().filter_map(|it| Some((*it, it.spot?))) {
            let draft = self.draft(tree);
            draft.remove(entry);
            if !draft.stays(entry) {
                removed.push((position, copy));
            }
        }
        if !removed.is_empty() {
            self.inherit((position, heir), position, &removed);
        }
    }

    /// `item` is the one that the heir belongs to in the end.
    fn inherit(
        &mut self,
        (position, heir): (Position, &Copy),
        item: Position,
        others: &[(Position, &Copy)],
    ) {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let link_of = |(at, copy): &(Position, &Copy)| catalog.as_bookmark(state, *at, copy).link;
        let heirs_link = link_of(&(position, heir));
        let links: Vec<_> = others.iter().map(link_of).collect();
        let mut takes = Vec::new();
        if self.take_title(heir, &heirs_link, &links) {
            takes.push("title");
        }
        let annotations = self.annotation(item).edit.take_over(&heirs_link, &links);
        let waits = !annotations.is_empty() && heir.source.is_profile();
        takes.extend(annotations);
        let replaces = others.iter().map(|(_, copy)| copy.folder.clone()).collect();
        self.edits.survivors.push(Survivor {
            item: position,
            address: (item != position).then(|| state.item(item).url.clone()),
            copy: heir.clone(),
            replaces,
            takes,
            waits,
        });
    }

    /// On a toolbar, no title is a choice.
    fn take_title(&mut self, heir: &Copy, heirs_link: &Link, others: &[Arc<Link>]) -> bool {
        let titled = others.iter().find(|link| !is_untitled(&link.title, &link.url));
        let Some((titled, Spot { tree, entry })) = titled.zip(self.editable(heir)) else {
            return false;
        };
        let (draft, is_icon) = (self.draft(tree), heir.on_toolbar && heirs_link.title.is_empty());
        let takes = is_untitled(&draft.title(entry), &heirs_link.url)
            && !is_icon
            && !draft.is_protected(entry);
        if takes {
            draft.retitle(entry, titled.title.clone());
        }
        takes
    }
}
