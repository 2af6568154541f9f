//! Removing a copy loses nothing: the one that stays takes over what only the others had.

use std::sync::Arc;

use super::Organizer;
use super::edits::{Edits, Survivor};
use crate::catalog::{Copy, Spot};
use crate::cleanup::kinds::is_untitled;
use crate::cleanup::spares::{address_merit, staying};
use crate::lifecycle::Position;
use crate::model::Link;
use crate::model::tree::Family;

impl<'a> Organizer<'a> {
    /// For near copies that are swept, each group under its survivor. Also returns the spares whose
    /// address a survivor takes: their copies go, but the link lives on, and is not to be dropped.
    pub fn succeed(
        mut self,
        groups: impl IntoIterator<Item = (Position, Vec<Position>)>,
    ) -> (Edits<'a>, Vec<Position>) {
        let (state, catalog, mut living) = (self.view.state, self.view.catalog, Vec::new());
        for (survivor, spares) in groups {
            let merit = |at: &Position| address_merit(&state.item(*at).url);
            let better = spares.iter().copied().filter(|at| merit(at) > merit(&survivor));
            let best = better.max_by_key(merit).filter(|at| self.take_address(survivor, *at));
            living.extend(best);
            let copies_of = |at: &Position| {
                let at = *at;
                staying(catalog, at).map(move |copy| (at, copy))
            };
            let others: Vec<_> = spares.iter().flat_map(copies_of).collect();
            let heirs = self.ranked(survivor).into_iter().map(|(copy, _)| copy);
            if let Some(heir) = heirs.chain(staying(catalog, survivor)).next() {
                self.inherit((survivor, heir), best.unwrap_or(survivor), &others);
            }
        }
        (self.finish(), living)
    }

    /// False, with nothing done, unless every copy of both can be changed.
    fn take_address(&mut self, survivor: Position, spare: Position) -> bool {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let (heirs, others) = (self.ranked(survivor), self.ranked(spare));
        // Firefox keeps tags and keywords by URL, and the page cannot set them again.
        let would_lose = |(copy, spot): &(&Copy, Spot)| {
            catalog.tree_at(*spot).wanted.family() == Family::Firefox
                && catalog.link(copy).is_some_and(|link| link.metadata.is_some())
        };
        let can_change = !others.is_empty()
            && heirs.len() == staying(catalog, survivor).count()
            && others.len() == staying(catalog, spare).count()
            && others.iter().all(|(_, other)| heirs.iter().any(|(_, it)| it.tree == other.tree))
            && !catalog.is_protected(survivor)
            && !heirs.iter().any(would_lose);
        if can_change {
            for (_, Spot { tree, entry }) in heirs {
                self.draft(tree).readdress(entry, state.item(spare).url.clone());
            }
            others.into_iter().for_each(|(_, it)| self.draft(it.tree).remove(it.entry));
        }
        can_change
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
            removed.extend((!draft.stays(entry)).then_some((position, copy)));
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
        let (own, links) =
            (link_of(&(position, heir)), others.iter().map(link_of).collect::<Vec<_>>());
        let mut takes: Vec<_> = (item != position).then_some("address").into_iter().collect();
        if self.take_title(heir, &own, &links) {
            takes.push("title");
        }
        let annotations = self.annotation(item).edit.take_over(&own, &links);
        let waits = !annotations.is_empty() && heir.source.is_profile();
        takes.extend(annotations);
        let replaces = others.iter().map(|(_, copy)| copy.folder.clone()).collect();
        self.edits.survivors.push(Survivor {
            item: position,
            copy: heir.clone(),
            replaces,
            takes,
            waits,
        });
    }

    /// On a toolbar, no title is a choice.
    fn take_title(&mut self, heir: &Copy, own: &Link, others: &[Arc<Link>]) -> bool {
        let titled = others.iter().find(|link| !is_untitled(&link.title, &link.url));
        let Some((titled, Spot { tree, entry })) = titled.zip(self.editable(heir)) else {
            return false;
        };
        let (draft, is_icon) = (self.draft(tree), heir.on_toolbar && own.title.is_empty());
        let takes =
            is_untitled(&draft.title(entry), &own.url) && !is_icon && !draft.is_protected(entry);
        if takes {
            draft.retitle(entry, titled.title.clone());
        }
        takes
    }
}
