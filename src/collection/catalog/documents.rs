//! The catalog's entries as search documents, and as the bookmarks that exports write.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::State;
use crate::collection::search::Index;
use crate::collection::search::SearchField::{Folder, Note, Tags, Title};
use crate::model::page_key::page_key;
use crate::model::tree::Metadata;
use crate::model::{Bookmark, Link, Text};

impl Catalog {
    /// The search index, with one document for each entry. `state` must be the state that the
    /// catalog was built from.
    pub fn index(&self, state: &State) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::with_capacity(self.entry_count());
            for entry in 0..self.entry_count() {
                self.describe(state, entry, self.copies(entry).iter(), &mut index);
            }
            index
        })
    }

    /// Adds one document to `index`, made from these copies of an entry.
    pub fn describe<'a>(
        &'a self,
        state: &State,
        entry: usize,
        copies: impl Iterator<Item = &'a LinkCopy> + Clone,
        index: &mut Index,
    ) {
        let item = state.items().get(entry);
        let metadata = || copies.clone().filter_map(|copy| self.metadata(state, entry, copy));
        copies.clone().for_each(|copy| index.add(Title, &copy.title));
        // A toolbar of icons can still be searched by the titles that it had.
        if copies.clone().all(|copy| copy.title.is_empty())
            && let Some(item) = item
        {
            index.add(Title, &item.browser_title());
        }
        let tags = metadata().flat_map(|metadata| &metadata.tags);
        match item.filter(|item| !item.edits().is_empty()) {
            Some(item) => item.edit_tags(tags).iter().for_each(|tag| index.add(Tags, tag)),
            None => tags.for_each(|tag| index.add(Tags, tag)),
        }
        let folders = copies.clone().filter_map(|copy| copy.folder.as_deref());
        folders.for_each(|folder| index.add(Folder, folder));
        let ours = item.map(|item| [item.note.as_ref(), item.edited_note(), item.edited_keyword()]);
        let from_sources = metadata().flat_map(|it| it.note.iter().chain(&it.keyword));
        for note in ours.unwrap_or_default().into_iter().flatten().chain(from_sources) {
            index.add(Note, note);
        }
        let added_at = copies.clone().find_map(|copy| self.link(copy)?.added_at);
        index.finish(self.url(state, entry), item.map_or(added_at, |item| item.added_at));
    }

    pub fn url<'a>(&'a self, state: &'a State, entry: usize) -> &'a Text {
        let untaken = || self.copies(entry).iter().find_map(|copy| Some(&self.link(copy)?.url));
        let url = state.items().get(entry).map(|item| &item.url).or_else(untaken);
        url.expect("an entry is an item or a bookmark")
    }

    fn metadata<'a>(
        &'a self,
        state: &'a State,
        entry: usize,
        copy: &LinkCopy,
    ) -> Option<&'a Metadata> {
        if let Some(link) = self.link(copy) {
            return link.metadata.as_deref();
        }
        let listings = &state.items().get(entry)?.sources;
        listings.iter().find(|listing| listing.source == copy.source)?.metadata.as_deref()
    }

    /// The copy as it is to be, with the tags, note and keyword that edits gave it.
    pub fn as_bookmark(&self, state: &State, entry: usize, copy: &LinkCopy) -> Bookmark {
        let recorded = || Link {
            url: self.url(state, entry).clone(),
            title: copy.title.clone(),
            added_at: state.items().get(entry).and_then(|item| item.added_at),
            metadata: self.metadata(state, entry, copy).cloned().map(Box::new),
            ..Link::default()
        };
        let link = self.link(copy).cloned().unwrap_or_else(|| Arc::new(recorded()));
        Bookmark {
            link: state.annotated(link),
            folder: copy.folder.clone(),
            on_toolbar: copy.on_toolbar,
            parent: 0,
        }
    }

    /// The page keys of the links that some source has, or is to have. A dropped link is not among them.
    pub fn pages_in_a_source(&self, state: &State) -> HashSet<String> {
        let stays =
            |entry: &usize| self.copies(*entry).iter().any(|it| it.presence == CopyStatus::Stays);
        (0..self.entry_count())
            .filter(stays)
            .map(|entry| page_key(self.url(state, entry)))
            .collect()
    }

    /// Finds the entry that each URL stands for. The first choice is the URL's own item, and the
    /// second another entry for the same page, as long as they are neither dropped nor gone. The
    /// last is the URL's own item even so.
    pub fn entries_for<'a>(
        &self,
        state: &State,
        urls: impl Iterator<Item = &'a str> + Clone,
    ) -> Vec<Option<usize>> {
        let mut by_page: HashMap<_, Option<usize>> =
            urls.clone().map(|url| (page_key(url), None)).collect();
        let is_dropped = |entry| entry < state.items().len() && state.status(entry).is_dropped();
        let is_live = |entry: &usize| !is_dropped(*entry) && !self.is_gone(*entry);
        for entry in (0..self.entry_count()).filter(is_live) {
            if let Some(first) = by_page.get_mut(&page_key(self.url(state, entry))) {
                first.get_or_insert(entry);
            }
        }
        let exact = |url: &str| state.find_url(url).filter(is_live);
        urls.map(|url| exact(url).or(by_page[&page_key(url)]).or(state.find_url(url))).collect()
    }
}
