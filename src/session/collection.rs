//! Every source as it is now, and the catalog that joins them to the state.

use std::cell::RefCell;
use std::rc::Rc;

use super::Session;
use crate::catalog::Catalog;
use crate::lifecycle::State;
use crate::model::{Scan, Source};

/// The catalog last built. It lasts until a source or an item's copies change.
pub(super) type CatalogCache = Rc<RefCell<Option<Rc<Catalog>>>>;

pub struct Collection {
    pub scans: Vec<Scan>,
    cache: CatalogCache,
}

impl Collection {
    pub fn catalog(&self, state: &State) -> Rc<Catalog> {
        let cached = self.cache.take().filter(|catalog| catalog.is_of(state, &self.scans));
        let catalog = cached.unwrap_or_else(|| Rc::new(Catalog::new(state, &self.scans)));
        self.cache.replace(Some(catalog.clone()));
        catalog
    }
}

impl Session {
    /// The browsers, and the imported files that are still there. Nothing here fails a call:
    /// for a source that cannot be read, its items' records serve.
    pub fn read_collection(&mut self) -> Collection {
        let sources = self.discover_with_imports().unwrap_or_default();
        self.read_as_collection(sources)
    }

    pub fn read_as_collection(&mut self, sources: Vec<Source>) -> Collection {
        let scans = self.beside_state(
            |_| (),
            |cache| {
                let scans = cache.scan(sources);
                // While the state is still loading, the index of URLs costs no time.
                for reading in scans.iter().flat_map(|scan| &scan.outcome) {
                    let _ = reading.outline.copies_of("");
                }
                scans
            },
        );
        Collection { scans, cache: self.catalog.clone() }
    }
}
