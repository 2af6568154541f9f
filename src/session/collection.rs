//! Every source as it was last read, and the catalog that joins them to the state.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use super::Session;
use crate::call::error::ToolError;
use crate::catalog::Catalog;
use crate::config::Config;
use crate::lifecycle::State;
use crate::model::{Scan, Source, SourceId};
use crate::sources::Freshness;
use crate::store::clean_record;
use crate::tree::SourceTree;

static NO_STATE: LazyLock<State> = LazyLock::new(State::default);

pub struct Collection {
    scans: Vec<Scan>,
    /// It lasts until a source changes, or what is wanted of one.
    catalog: Option<Rc<Catalog>>,
    state_folder: Option<PathBuf>,
}

impl Collection {
    pub(super) fn new(config: &Config) -> Collection {
        Collection {
            scans: Vec::new(),
            catalog: None,
            state_folder: config.state_folder.clone().ok(),
        }
    }

    pub fn catalog(&mut self, state: &State) -> Rc<Catalog> {
        // The old one is freed before the new one is built.
        let cached = self.catalog.take().filter(|catalog| catalog.is_of(state, &self.scans));
        let catalog = cached
            .unwrap_or_else(|| Rc::new(Catalog::new(state, &self.scans, &self.was_left_out())));
        self.catalog.insert(catalog).clone()
    }

    /// Makes room once a change has left the catalog out of date.
    pub fn free(&mut self, catalog: Rc<Catalog>) {
        self.catalog.take_if(|cached| Rc::ptr_eq(cached, &catalog));
    }

    /// After a change that may have protected a folder, or ended that.
    pub fn note_protection(&mut self, state: &mut State) {
        if state.has_new_edition()
            && state.header.ledgers.values().any(|ledger| ledger.has_protected())
        {
            self.catalog(state).trees().iter().for_each(|tree| tree.note_protection(state));
        }
    }

    /// Opens a source's record of its latest export when it is first asked about.
    pub fn was_left_out(&self) -> impl Fn(&SourceId, &str) -> bool + use<> {
        let (folder, records) = (self.state_folder.clone(), RefCell::new(HashMap::new()));
        move |source, url| {
            let load = || clean_record::load(folder.as_ref()?, source).ok()?;
            let mut records = records.borrow_mut();
            let record = records.entry(source.clone()).or_insert_with(load);
            record.as_ref().is_some_and(|expected| expected.removed.contains(url))
        }
    }
}

impl Session {
    /// Reads the browsers, and the imported files that are still there, for the catalog. Nothing
    /// here fails a call: for a source that cannot be read, its items' records serve.
    pub fn read_collection(&mut self, freshness: Freshness) -> Vec<Scan> {
        let sources = self.discover_with_imports().unwrap_or_default();
        // The old reading is freed before the new one is made.
        if sources.iter().any(|source| self.sources.has_changed(source, freshness)) {
            (self.collection.scans, self.collection.catalog) = (Vec::new(), None);
        }
        self.collection.scans = self.scan_beside_state(sources, freshness);
        self.collection.scans.clone()
    }

    /// For the library, which works without the lifecycle: a state that cannot be read is a warning.
    pub fn state_and_catalog(&mut self, warnings: &mut Vec<String>) -> (&State, Rc<Catalog>) {
        let state = match self.store.as_mut().map(|store| store.read()) {
            Ok(Ok(state)) => Ok(state),
            Ok(Err(error)) => Err(ToolError::from(error)),
            Err(error) => Err(error.clone().into()),
        };
        let state = state.map_err(|error| warnings.push(error.message())).unwrap_or(&NO_STATE);
        (state, self.collection.catalog(state))
    }

    /// The sources as they are, less what Apply has put in a holding folder.
    pub fn scan_as_seen(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        let scans = self.scan_beside_state(sources, Freshness::Exact);
        let was_left_out = self.collection.was_left_out();
        let state = self.state().unwrap_or(&NO_STATE);
        let as_seen = |scan: Scan| {
            SourceTree::of(state, &scan, &was_left_out)
                .map_or(scan.clone(), |tree| tree.as_seen(&scan))
        };
        scans.into_iter().map(as_seen).collect()
    }
}
