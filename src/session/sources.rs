//! Choosing sources by name or by path.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Session;
use crate::call::error::{NotFound, ToolError};
use crate::cleanup::conditions::Where;
use crate::cleanup::selection::Selection;
use crate::config::expand_path;
use crate::demo::DemoError;
use crate::model::{Reading, Scan, Source, SourceId};
use crate::sources;

impl Session {
    /// The sources that a library tool's `browser` stands for; all of them if there is none.
    pub fn browsers_named(&mut self, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
        choose(self.discover()?, name).map_err(ToolError::UnknownBrowser)
    }

    /// The same for the other tools, where an unknown name is an ordinary failure.
    pub fn sources_named(&mut self, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
        choose(self.discover()?, name).map_err(ToolError::SourceNotFound)
    }

    fn look(&mut self) -> Result<sources::Found, ToolError> {
        let locations = self.config.locations.clone()?;
        let known = self.store().map(|store| store.known_sources()).unwrap_or_default();
        Ok(sources::discover(&locations, &known))
    }

    pub(super) fn discover(&mut self) -> Result<Vec<Source>, ToolError> {
        Ok(self.look()?.into_sources())
    }

    pub(super) fn discover_with_imports(&mut self) -> Result<Vec<Source>, ToolError> {
        Ok(self.look()?.with_imports())
    }

    pub fn sources_at(&mut self, path: &str) -> Result<Vec<Source>, ToolError> {
        if self.config.demo {
            return Err(DemoError::ReadsNoFiles.into());
        }
        let locations = self.config.locations.clone()?;
        let path = expand_path(path.trim(), locations.home.as_deref());
        Ok(self.look()?.only_at(&path))
    }

    /// Exactly one source, read whole. A path serves people whose browser is read by export.
    pub fn read_one(&mut self, name: &str) -> Result<(Source, Arc<Reading>), ToolError> {
        let sources = match choose(self.discover_with_imports()?, Some(name)) {
            Ok(sources) => sources,
            Err(_) if name.contains(['/', '\\']) => self.sources_at(name)?,
            Err(error) if name.starts_with("file:") => return Err(ToolError::FileNotFound(error)),
            Err(error) => return Err(ToolError::SourceNotFound(error)),
        };
        if sources.len() > 1 {
            return Err(ToolError::SeveralSources { name: name.into(), ids: ids(&sources) });
        }
        let Scan { source, outcome } =
            self.scan_beside_state(sources).pop().ok_or(ToolError::NoSources)?;
        match outcome {
            Err(failure) => Err(ToolError::Unreadable(Box::new(source), failure)),
            Ok(reading) if reading.partial && !reading.warnings.is_empty() => {
                Err(ToolError::ReadInPart { id: source.id, warnings: reading.warnings.clone() })
            }
            Ok(reading) => Ok((source, reading)),
        }
    }

    /// Checks a `where`.
    pub fn selection(&mut self, conditions: Where) -> Result<Selection, ToolError> {
        if let Some(name) = &conditions.source {
            self.refuse_unknown_source(name)?;
        }
        Ok(Selection::new(conditions)?)
    }

    /// A source is known if an item came from it, or if it is on this machine.
    pub fn refuse_unknown_source(&mut self, name: &str) -> Result<(), ToolError> {
        let on_machine = self.discover().unwrap_or_default();
        let mut known: BTreeSet<_> = on_machine.iter().map(|source| &source.id).collect();
        for item in self.state()?.items() {
            known.extend(item.sources.iter().map(|entry| &entry.source));
        }
        if known.is_empty() || known.iter().any(|id| id.answers_to(name)) {
            return Ok(());
        }
        Err(ToolError::UnknownSource {
            name: name.into(),
            known: known.into_iter().cloned().collect(),
        })
    }
}

fn choose(all: Vec<Source>, name: Option<&str>) -> Result<Vec<Source>, NotFound> {
    let name = name.unwrap_or("all");
    let chosen: Vec<_> = all.iter().filter(|source| source.id.answers_to(name)).cloned().collect();
    if chosen.is_empty() && !name.trim().eq_ignore_ascii_case("all") {
        return Err(NotFound { name: name.into(), found: ids(&all) });
    }
    Ok(chosen)
}

fn ids(sources: &[Source]) -> Vec<SourceId> {
    sources.iter().map(|source| source.id.clone()).collect()
}
