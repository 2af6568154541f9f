//! Removing duplicates must lose nothing, so the survivor takes over what only the other copies had,
//! such as a title or tags.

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
    /// Prepares the survivors for a sweep of near copies. Each group is a survivor and its duplicates.
    ///
    /// A survivor takes the address of a duplicate if that address is better. Such duplicates are returned
    /// beside the edits: their copies go, but their URL lives on, so the sweep must not drop them.
    pub fn prepare_survivors(
        mut self,
        groups: impl IntoIterator<Item = (ItemIndex, Vec<ItemIndex>)>,
    ) -> (Edits<'a>, Vec<ItemIndex>) {
        let (view, catalog, mut address_givers) = (self.view, self.view.catalog, Vec::new());
        for (survivor, duplicates) in groups {
            let merit = |at: &ItemIndex| address_merit(&view, *at);
            let is_better = |at: &ItemIndex| {
                merit(at) > merit(&survivor) && can_take_address(catalog, survivor, *at)
            };
            let best = duplicates.iter().copied().filter(is_better).max_by_key(merit);
            if let Some(best) = best {
                self.take_address(survivor, best);
                address_givers.push(best);
            }
            let copies_of = |&at: &ItemIndex| staying(catalog, at).map(move |copy| (at, copy));
            let others: Vec<_> = duplicates.iter().flat_map(copies_of).collect();
            let mut copies: Vec<_> = staying(catalog, survivor).collect();
            copies.sort_by_key(|copy| (&copy.source, Reverse(catalog.filing(copy))));
            copies.dedup_by_key(|copy| &copy.source);
            for copy in copies {
                self.inherit((survivor, copy), best.unwrap_or(survivor), &others);
            }
        }
        (self.finish(), address_givers)
    }

    fn take_address(&mut self, survivor: ItemIndex, duplicate: ItemIndex) {
        let url = &self.view.state.item(duplicate).url;
        for (_, EntryRef { tree, entry }) in self.ranked(survivor) {
            self.draft(tree).readdress(entry, url.clone());
        }
        for (_, EntryRef { tree, entry }) in self.ranked(duplicate) {
            self.draft(tree).remove(entry);
        }
    }

    /// Removes `others`, which are copies of the survivor's URL in the same source.
    pub(super) fn remove_in_favour_of(
        &mut self,
        item: ItemIndex,
        survivor: &LinkCopy,
        others: &[&'a LinkCopy],
    ) {
        let mut removed = Vec::new();
        for &copy in others {
            let Some(EntryRef { tree, entry }) = copy.entry_ref else { continue };
            let draft = self.draft(tree);
            draft.remove(entry);
            // A protected copy stays, and so has nothing to hand over.
            if !draft.stays(entry) {
                removed.push((item, copy));
            }
        }
        if !removed.is_empty() {
            self.inherit((item, survivor), item, &removed);
        }
    }

    /// Gives the survivor what only `others` have. `final_item` is the item that the survivor belongs
    /// to in the end, which is another than now if it takes over a duplicate's address.
    fn inherit(
        &mut self,
        (item, survivor): (ItemIndex, &LinkCopy),
        final_item: ItemIndex,
        others: &[(ItemIndex, &LinkCopy)],
    ) {
        let (state, catalog) = (self.view.state, self.view.catalog);
        let link_of =
            |(at, copy): &(ItemIndex, &LinkCopy)| catalog.as_bookmark(state, *at, copy).link;
        let survivors_link = link_of(&(item, survivor));
        let links: Vec<_> = others.iter().map(link_of).collect();
        let mut takes = Vec::new();
        if self.take_title(survivor, &survivors_link, &links) {
            takes.push("title");
        }
        let annotations = self.annotation(final_item).edit.take_over(&survivors_link, &links);
        let waits = !annotations.is_empty() && survivor.source.is_profile();
        takes.extend(annotations);
        let replaces = others.iter().map(|(_, copy)| copy.folder.clone()).collect();
        let address =
            if final_item == item { None } else { Some(state.item(final_item).url.clone()) };
        let copy = survivor.clone();
        self.edits.survivors.push(Survivor { item, copy, replaces, address, takes, waits });
    }

    /// Gives an untitled survivor the first real title among `others`, and returns whether it did.
    /// A blank title on the toolbar is kept, because the person wants only the icon there.
    fn take_title(&mut self, survivor: &LinkCopy, link: &Link, others: &[Arc<Link>]) -> bool {
        let titled = others.iter().find(|other| !is_untitled(&other.title, &other.url));
        let (Some(titled), Some(at)) = (titled, self.editable(survivor)) else { return false };
        let (draft, is_icon) = (self.draft(at.tree), survivor.on_toolbar && link.title.is_empty());
        let needs_title = is_untitled(&draft.title(at.entry), &link.url) && !is_icon;
        let takes = needs_title && !draft.is_protected(at.entry);
        if takes {
            draft.retitle(at.entry, titled.title.clone());
        }
        takes
    }
}
