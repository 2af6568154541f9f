//! What lasts from one call to the next: the settings and the caches.

use crate::config::{Config, NO_WORKSPACE, Setting};
use crate::demo::Demo;
use crate::library::search::Index;
use crate::lifecycle::State;
use crate::model::{Scan, Source};
use crate::sources::Sources;
use crate::store::Store;
use crate::workspace::Workspace;

pub struct Context {
    pub config: Config,
    pub store: Setting<Store>,
    pub sources: Sources,
    pub search_index: Option<Index>,
    pub demo: Option<Demo>,
}

impl Context {
    /// Touches no file: some clients start a server only to probe it.
    pub fn new(config: Config) -> Context {
        let store = config.state_folder.clone().map(Store::new);
        Context { config, store, sources: Sources::default(), search_index: None, demo: None }
    }

    /// Runs before each tool.
    pub fn prepare(&mut self) -> Result<(), String> {
        self.config.tool_sets.as_ref()?;
        if self.config.demo && self.demo.is_none() {
            let now = self.config.now()?.at;
            self.demo = Some(Demo::start(&mut self.config, now)?);
            self.forget_caches();
        }
        Ok(())
    }

    pub fn forget_caches(&mut self) {
        self.store = self.config.state_folder.clone().map(Store::new);
        self.sources = Sources::default();
        self.search_index = None;
    }

    pub fn reply_cap(&self) -> Setting<usize> {
        self.config.max_reply_bytes.clone()
    }

    pub fn workspace(&self) -> Setting<Workspace> {
        Workspace::at(self.config.workspace.clone().ok_or(NO_WORKSPACE)??)
    }

    pub fn scan_beside_state(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        self.beside_state(|_| (), |cache| cache.scan(sources))
    }

    /// Does `work` while a second thread reads the state, if that has not been read yet, and
    /// runs `warm_up` on it. A state that cannot be read is reported when it is next asked for.
    pub fn beside_state<T>(
        &mut self,
        warm_up: fn(&State),
        work: impl FnOnce(&mut Sources) -> T,
    ) -> T {
        std::thread::scope(|scope| {
            if let Some(store) = self.store.as_mut().ok().filter(|store| !store.is_loaded()) {
                let _ = std::thread::Builder::new()
                    .spawn_scoped(scope, move || store.read().map(warm_up));
            }
            work(&mut self.sources)
        })
    }
}
