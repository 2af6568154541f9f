//! Reads the sources, and caches both their readings and the catalog that joins them to the state.

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;

use super::Session;
use super::error::ToolError;
use crate::actions::profiles::follow_profiles;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::profiles::items_that_are_away;
use crate::collection::tree::SourceTree;
use crate::files::sources::Freshness;
use crate::model::source::KnownSource;
use crate::model::{Scan, Source};

static NO_STATE: LazyLock<State> = LazyLock::new(State::default);

#[derive(Default)]
pub struct Collection {
    scans: Vec<Scan>,
    /// Whether the current call has read every source. It is false while `scans` are left over from
    /// an earlier call, and if the settings do not say where to look.
    pub(super) is_of_this_call: bool,
    /// Reused until a source or the state changes.
    catalog: Option<Rc<Catalog>>,
}

impl Collection {
    pub fn catalog(&mut self, state: &State) -> Rc<Catalog> {
        // An outdated catalog is freed before the new one is built, to keep peak memory down.
        let cached = self.catalog.take().filter(|catalog| catalog.is_of(state, &self.scans));
        let catalog = cached.unwrap_or_else(|| Rc::new(Catalog::new(state, &self.scans)));
        self.catalog.insert(catalog).clone()
    }

    /// Drops a catalog that a change has made outdated, so that its memory is free during the save.
    pub fn free(&mut self, catalog: Rc<Catalog>) {
        self.catalog.take_if(|cached| Rc::ptr_eq(cached, &catalog));
    }

    /// The scans of every source on this computer, or `None` if the current call has not read them.
    pub fn scans_of_this_call(&self) -> Option<Vec<Scan>> {
        if self.is_of_this_call { Some(self.scans.clone()) } else { None }
    }

    /// Hands an old profile's records to the new profile that clearly replaces it, and returns a
    /// notice for each such case. Does nothing unless the current call has read the sources.
    pub fn follow_profiles(&self, state: &mut State) -> Vec<String> {
        if !self.is_of_this_call {
            return Vec::new();
        }
        // A profile that was added by a setting is not scanned by a client that lacks the setting.
        // If its path still exists, it must not be taken for gone.
        let is_only_unlisted = |known: &&KnownSource| {
            let path = Path::new(&known.path);
            known.id.answers_to("custom")
                && self.scans.iter().all(|scan| scan.source.path != path)
                && path.exists()
        };
        let unlisted = state.header.sources.iter().filter(is_only_unlisted);
        let on_disk: Vec<_> = unlisted.map(|known| known.id.clone()).collect();
        follow_profiles(state, &self.scans, &on_disk)
    }

    /// Tells the state which items lie in a protected folder, and which are held only by a profile
    /// that is away.
    pub fn mark(&mut self, state: &mut State) {
        let (mut protected, mut away) = (Vec::new(), Vec::new());
        if state.has_protected_folders() {
            protected = self.catalog(state).protected_items(state);
        }
        if self.is_of_this_call {
            away = items_that_are_away(state, &self.scans);
        }
        state.mark(&protected, &away);
    }
}

impl Session {
    /// Reads the browsers, and the imported files that still exist. This never fails a call: if a
    /// source cannot be read, the catalog falls back on what its items have on record.
    pub fn read_collection(&mut self, freshness: Freshness) -> Vec<Scan> {
        let sources = self.discover_with_imports();
        self.collection.is_of_this_call = sources.is_ok();
        let sources = sources.unwrap_or_default();
        // Free the old readings before making new ones, to keep peak memory down.
        if sources.iter().any(|source| self.sources.has_changed(source, freshness)) {
            (self.collection.scans, self.collection.catalog) = (Vec::new(), None);
        }
        self.collection.scans = self.scan_beside_state(sources, freshness);
        self.collection.scans.clone()
    }

    /// Reads the sources if the tool has not done so and the queue depends on them, because a
    /// folder is protected or a profile may be away. Otherwise a call such as a keep reads no
    /// browser.
    pub(super) fn read_collection_if_needed(&mut self) -> Result<(), ToolError> {
        if self.collection.is_of_this_call {
            return Ok(());
        }
        let state = self.state()?;
        let profiles = || state.header.sources.iter().filter(|known| known.is_found_profile());
        let may_be_away = |known: &KnownSource| {
            // Two computers' profiles can have one path, and only reading tells which is here.
            let is_path_shared = profiles().filter(|other| other.path == known.path).count() > 1;
            let may_have_records = known.taken_in || known.path.is_empty();
            is_path_shared || (may_have_records && (known.gone || !Path::new(&known.path).exists()))
        };
        if state.has_protected_folders() || profiles().any(may_be_away) {
            self.read_collection(Freshness::Recent);
        }
        Ok(())
    }

    /// For the library tools, which must work without a state. If the state cannot be read, this
    /// adds a warning and goes on with an empty one.
    pub fn state_and_catalog(&mut self, warnings: &mut Vec<String>) -> (&State, Rc<Catalog>) {
        let state = match self.store.as_mut().map(|store| store.read()) {
            Ok(Ok(state)) => Ok(state),
            Ok(Err(error)) => Err(ToolError::from(error)),
            Err(error) => Err(error.clone().into()),
        };
        let state = state.map_err(|error| warnings.push(error.message())).unwrap_or(&NO_STATE);
        (state, self.collection.catalog(state))
    }

    /// Scans the sources, and leaves out what Apply has put in a holding folder.
    pub fn scan_as_seen(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        let scans = self.scan_beside_state(sources, Freshness::Exact);
        let state = self.state().unwrap_or(&NO_STATE);
        let as_seen = |scan: Scan| {
            SourceTree::of(state, &scan).map_or(scan.clone(), |tree| tree.as_seen(&scan))
        };
        scans.into_iter().map(as_seen).collect()
    }
}
