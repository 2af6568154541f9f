//! Holds what lasts from one call to the next, and does the loading and saving that tools ask for.
//! It must not hold rules about bookmarks, which belong in `actions` and `collection`.

mod collection;
pub mod context;
mod demo;
pub mod error;
mod evidence;
mod export_files;
pub mod footer;
mod identity;
mod noticing;
mod recovery;
pub mod reply;
mod shown;
mod slow_saves;
mod sources;
mod updates;
pub mod warnings;

pub use collection::Collection;
pub use export_files::{Files, WrittenExport};
pub use noticing::is_emptied;
pub use shown::ShownSource;
pub use sources::whole;
pub use updates::HousekeepingScope;

use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::{Actor, State};
use crate::config::{Config, Setting, SettingError, ToolSet};
use crate::files::demo::Demo;
use crate::files::sources::{Freshness, Sources};
use crate::files::store::Store;
use crate::files::store::checks::ChecksFile;
use crate::files::workspace::Workspace;
use crate::model::text::trimmed;
use crate::model::threads::both;
use crate::model::{Scan, Source};
use context::CallContext;
use error::ToolError;
use reply::Reply;

pub struct Session {
    pub config: Config,
    store: Setting<Store>,
    checks: Setting<ChecksFile>,
    sources: Sources,
    collection: Collection,
    noticed: noticing::Noticed,
    demo: Option<Demo>,
    has_cleared_litter: bool,
    /// Warnings for the reply to the current call, such as those about the clock or the state
    /// folder.
    warnings: Vec<String>,
}

impl Session {
    /// Touches no file: some clients start a server only to probe it.
    pub fn new(config: Config) -> Session {
        Session {
            collection: Collection::default(),
            store: config.state_folder.clone().map(Store::new),
            checks: config.state_folder.clone().map(ChecksFile::new),
            config,
            sources: Sources::default(),
            noticed: Default::default(),
            demo: None,
            has_cleared_litter: false,
            warnings: Vec::new(),
        }
    }

    /// Runs before each tool.
    pub fn prepare(&mut self, set: ToolSet) -> Result<(), ToolError> {
        self.warnings.clear();
        self.collection.is_of_this_call = false;
        // An invalid list of tool sets fails every call.
        self.config.tool_sets.clone()?;
        self.start_demo()?;
        if !self.has_cleared_litter {
            self.has_cleared_litter = true;
            crate::files::disk::scratch::clear_abandoned(&std::env::temp_dir());
            if let Ok(folder) = &self.config.state_folder {
                crate::files::store::exports::clear_litter(folder);
            }
        }
        if set != ToolSet::Workspace {
            self.look_for_conflicting_files();
        }
        Ok(())
    }

    /// Runs after each tool.
    pub fn finish(&mut self, reply: Reply) -> Reply {
        self.warnings.dedup();
        reply.with_warnings(&self.warnings)
    }

    /// Adds a warning to the reply of the current call.
    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub fn forget_caches(&mut self) {
        self.store = self.config.state_folder.clone().map(Store::new);
        self.checks = self.config.state_folder.clone().map(ChecksFile::new);
        self.sources = Sources::default();
        self.collection = Collection::default();
    }

    pub fn context(&self) -> Setting<CallContext> {
        Ok(CallContext {
            now: self.config.now()?,
            zone: self.config.zone()?,
            policy: self.config.policy.clone()?,
            can_sweep: self.config.offers(ToolSet::Cleanup),
        })
    }

    /// Describes a call of `tool` for the record: when it was made, who claims it, and why.
    pub fn call(
        &self,
        context: &CallContext,
        tool: &'static str,
        claim: Option<Actor>,
        note: Option<&str>,
    ) -> Setting<Call> {
        let note = note.and_then(trimmed);
        let auto_decide = self.config.auto_decide.clone()?;
        Ok(Call { tool, at: context.now.at, claim, auto_decide, note, until: None })
    }

    /// The largest size of a reply, in bytes.
    pub fn reply_cap(&self) -> Setting<usize> {
        self.config.max_reply_bytes.clone()
    }

    pub fn workspace(&self) -> Result<Workspace, ToolError> {
        let folder = self.config.workspace.clone().ok_or(SettingError::NoWorkspace)??;
        Ok(Workspace::at(folder)?)
    }

    fn store(&mut self) -> Setting<&mut Store> {
        self.store.as_mut().map_err(|error| error.clone())
    }

    pub fn checks(&mut self) -> Setting<&mut ChecksFile> {
        self.checks.as_mut().map_err(|error| error.clone())
    }

    /// The state as it is on disk, with no housekeeping.
    pub fn state(&mut self) -> Result<&State, ToolError> {
        Ok(self.store()?.read()?)
    }

    pub fn scan(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        let scans = self.sources.scan(sources);
        self.identified(scans)
    }

    /// Like `scan`, for a tool that will need the state too. If that has not been read yet, a second
    /// thread reads it meanwhile. A state that cannot be read is reported when it is next asked for.
    pub fn scan_beside_state(&mut self, sources: Vec<Source>, freshness: Freshness) -> Vec<Scan> {
        let scan = || self.sources.scan_with(sources, freshness);
        let scans = match &mut self.store {
            Ok(store) if !store.is_loaded() => {
                both(|| store.read().map(State::build_indexes), scan).1
            }
            _ => scan(),
        };
        self.identified(scans)
    }
}
