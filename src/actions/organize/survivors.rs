//! Removing a copy loses nothing: the one that stays takes over what only the others had.

use std::cmp::Reverse;
use std::sync::Arc;

use super::Organizer;
use super::edits::{Edits, Survivor};
use crate::actions::select::near_copies::{address_merit, can_take_address, staying};
use crate::collection::catalog::{EntryRef, LinkCopy};
use crate::collection::lifecycle::ItemIndex;
use crate::model::Link;
use crate::model::text::is_untitled;

impl<'a> Organizer<'a> {
    /// For near copies that are swept, each group under its survivor. Also returns the spares whose
    /// address a survivor takes: their copies go, but the link lives on, and is not to be dropped.
    pub fn succeed(
        mut self,
        groups: impl IntoIterator<Item = (ItemIndex, Vec<ItemIndex>)>,
    ) -> (Edits<'a>, Vec<ItemIndex>) {
        let (view, catalog, mut living) = (self.view, self.view.catalog, Vec::new());
        for (survivor, spares) in groups {
            let merit = |at: &ItemIndex| address_merit(&view, *at);
            let is_better = |at: &ItemIndex| {
                merit(at) > merit(&survivor) && can_take_address(catalog, survivor, *at)
            };
            let best = spares.iter().copied().filter(is_better).max_by_key(merit);
            if let Some(best) = best {
                self.take_address(survivor, best);
                living.push(best);
            }
            let copies_of = |&at: &ItemIndex| staying(catalog, at).map(move |copy| (at, copy));
            let others: Vec<_> = spares.iter().flat_map(copies_of).collect();
            let mut copies: Vec<_> = staying(catalog, survivor).collect();
            copies.sort_by_key(|copy| (&copy.source, Reverse(catalog.filing(copy))));
            copies.dedup_by_key(|copy| &copy.source);
            for copy in copies {
                self.inherit((survivor, copy), best.unwrap_or(survivor), &others);
            }
        }
        (self.finish(), living)
    }

    fn take_address(&mut self, survivor: ItemIndex, spare: ItemIndex) {
        let url = &self.view.state.item(spare).url;
        for (_, EntryRef { tree, entry }) in self.ranked(survivor) {
            self.draft(tree).readdress(entry, url.clone());
        }
        for (_, EntryRef { tree, entry }) in self.ranked(spare) {
            self.draft(tree).remove(entry);
        }
    }

    /// Removes `others`, which are copies of the heir's URL in its source.
    pub(super) fn remove_in_favour_of(
        &mut self,
        position: ItemIndex,
        survivor: &LinkCopy,
        others: &[&'a LinkCopy],
    ) {
        let mut removed = Vec::new();
        for (copy, EntryRef { tree, entry }) in
            others.iter().filter_map(|it| Some((*it, it.entry_ref?)))
        {
            let draft = self.draft(tree);
            draft.remove(entry);
            if !draft.stays(entry) {
                removed.push((position, copy));
            }
        }
        if !removed.is_empty() {
            self.inherit((position, survivor), position, &removed);
        }
    }

    /// `item` is the one that the heir belongs to in the end.
    fn inherit(
        &mut self,
        (position, survivor): (ItemIndex, &LinkCopy),
        item: ItemIndex,
        others: &[(ItemIndex, &LinkCopy)],
    ) {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let link_of =
            |(at, copy): &(ItemIndex, &LinkCopy)| catalog.as_bookmark(state, *at, copy).link;
        let survivors_link = link_of(&(position, survivor));
        let links: Vec<_> = others.iter().map(link_of).collect();
        let mut takes = Vec::new();
        if self.take_title(survivor, &survivors_link, &links) {
            takes.push("title");
        }
        let annotations = self.annotation(item).edit.take_over(&survivors_link, &links);
        let waits = !annotations.is_empty() && survivor.source.is_profile();
        takes.extend(annotations);
        let replaces = others.iter().map(|(_, copy)| copy.folder.clone()).collect();
        self.edits.survivors.push(Survivor {
            item: position,
            address: (item != position).then(|| state.item(item).url.clone()),
            copy: survivor.clone(),
            replaces,
            takes,
            waits,
        });
    }

    /// On a toolbar, no title is a choice.
    fn take_title(
        &mut self,
        survivor: &LinkCopy,
        survivors_link: &Link,
        others: &[Arc<Link>],
    ) -> bool {
        let titled = others.iter().find(|link| !is_untitled(&link.title, &link.url));
        let Some((titled, EntryRef { tree, entry })) = titled.zip(self.editable(survivor)) else {
            return false;
        };
        let (draft, is_icon) =
            (self.draft(tree), survivor.on_toolbar && survivors_link.title.is_empty());
        let takes = is_untitled(&draft.title(entry), &survivors_link.url)
            && !is_icon
            && !draft.is_protected(entry);
        if takes {
            draft.retitle(entry, titled.title.clone());
        }
        takes
    }
}
