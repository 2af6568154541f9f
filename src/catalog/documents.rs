//! The catalog's entries as search sees them, and as exports show them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Catalog, Copy};
use crate::lifecycle::State;
use crate::model::page_key::page_key;
use crate::model::threads::halves;
use crate::model::tree::Metadata;
use crate::model::{Bookmark, Link, Text};
use crate::search::{Field, Index};

impl Catalog {
    /// One document for each entry. `state` is the one that the catalog is of.
    pub fn index(&self, state: &State) -> &Index {
        let index_of = |entries: Range<usize>| {
            let mut index = Index::with_capacity(entries.len());
            for entry in entries {
                self.describe(state, entry, self.copies(entry).iter(), &mut index);
            }
            index
        };
        self.index.get_or_init(|| {
            let (earlier, later) = halves(self.entry_count(), index_of);
            earlier.followed_by(later)
        })
    }

    /// Adds the document that these copies of an entry make.
    pub fn describe<'a>(
        &'a self,
        state: &State,
        entry: usize,
        copies: impl Iterator<Item = &'a Copy> + Clone,
        index: &mut Index,
    ) {
        let item = state.items().get(entry);
        let metadata = || copies.clone().filter_map(|copy| self.metadata(state, entry, copy));
        copies.clone().for_each(|copy| index.add(Field::Title, &copy.title));
        // Listings show the title that `intake` recorded, even if the browser has a newer one.
        let recorded = item.filter(|item| item.edits().is_empty()).map(|item| &item.title);
        if let Some(title) = recorded.filter(|own| copies.clone().all(|copy| copy.title != **own)) {
            index.add(Field::Title, title);
        }
        let tags = metadata().flat_map(|own| &own.tags);
        match item.filter(|item| !item.edits().is_empty()) {
            Some(item) => item.edit_tags(tags).iter().for_each(|tag| index.add(Field::Tags, tag)),
            None => tags.for_each(|tag| index.add(Field::Tags, tag)),
        }
        copies
            .clone()
            .filter_map(|copy| copy.folder.as_deref())
            .for_each(|folder| index.add(Field::Folder, folder));
        let own_notes =
            item.into_iter().flat_map(|item| item.note.iter().chain(item.edited_note()));
        own_notes.for_each(|note| index.add(Field::Note, note));
        metadata()
            .flat_map(|own| own.note.iter().chain(&own.keyword))
            .for_each(|note| index.add(Field::Note, note));
        let added_at = copies.clone().find_map(|copy| self.bookmark(copy)?.link.added_at);
        index.finish(self.url(state, entry), item.map_or(added_at, |item| item.added_at));
    }

    pub fn url<'a>(&'a self, state: &'a State, entry: usize) -> &'a Text {
        let live = || {
            self.copies(entry).iter().find_map(|copy| self.bookmark(copy)).map(|own| &own.link.url)
        };
        state
            .items()
            .get(entry)
            .map(|item| &item.url)
            .or_else(live)
            .expect("an entry is an item or a bookmark")
    }

    fn metadata<'a>(&'a self, state: &'a State, entry: usize, copy: &Copy) -> Option<&'a Metadata> {
        if let Some(bookmark) = self.bookmark(copy) {
            return bookmark.link.metadata.as_deref();
        }
        let item = state.items().get(entry)?;
        let recorded = item
            .sources
            .iter()
            .find(|own| own.source == copy.source)
            .and_then(|own| own.metadata.as_deref());
        recorded.or_else(|| {
            item.copies().iter().find(|own| own.source == copy.source)?.metadata.as_deref()
        })
    }

    /// The copy with its waiting edits made, and with our tags and note.
    pub fn as_bookmark(&self, state: &State, entry: usize, copy: &Copy) -> Bookmark {
        let link = match self.bookmark(copy) {
            Some(own) if own.link.title == copy.title => own.link.clone(),
            Some(own) => Arc::new(Link { title: copy.title.clone(), ..(*own.link).clone() }),
            None => Arc::new(Link {
                url: self.url(state, entry).clone(),
                title: copy.title.clone(),
                added_at: state.items().get(entry).and_then(|item| item.added_at),
                metadata: self.metadata(state, entry, copy).cloned().map(Box::new),
                ..Link::default()
            }),
        };
        Bookmark {
            link: state.annotated(link),
            folder: copy.folder.clone(),
            on_toolbar: copy.on_toolbar,
            parent: 0,
            index: 0,
        }
    }

    /// For each URL its own entry, or else that of a near copy which is neither dropped nor gone.
    pub fn entries_for<'a>(
        &self,
        state: &State,
        urls: impl Iterator<Item = &'a str> + Clone,
    ) -> Vec<Option<usize>> {
        let mut by_page: HashMap<_, Option<usize>> =
            urls.clone().map(|url| (page_key(url), None)).collect();
        for entry in 0..self.entry_count() {
            let is_dropped = entry < state.items().len() && state.status(entry).is_dropped();
            if let Some(slot) = by_page
                .get_mut(&page_key(self.url(state, entry)))
                .filter(|_| !is_dropped && !self.is_gone(entry))
            {
                slot.get_or_insert(entry);
            }
        }
        let own = |url: &str| {
            state.find_url(url).filter(|at| !state.status(*at).is_dropped() && !self.is_gone(*at))
        };
        urls.map(|url| own(url).or(by_page[&page_key(url)]).or(state.find_url(url))).collect()
    }
}
