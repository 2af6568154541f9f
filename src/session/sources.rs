//! Finds the sources that a caller means by a name or a path.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Session;
use super::error::{NotFound, ToolError};
use crate::actions::select::conditions::Where;
use crate::actions::select::selection::Selection;
use crate::config::expand_path;
use crate::files::demo::DemoError;
use crate::files::sources::{self, Freshness};
use crate::model::source::KnownSource;
use crate::model::{Reading, Scan, Source, SourceId};

impl Session {
    /// The sources that a library tool's `browser` argument names, or all of them if it is absent.
    pub fn browsers_named(&mut self, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
        choose(self.discover()?, name).map_err(ToolError::UnknownBrowser)
    }

    /// Like `browsers_named`, but an unknown name is never a protocol error.
    pub fn sources_named(&mut self, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
        choose(self.discover()?, name).map_err(ToolError::SourceNotFound)
    }

    fn search(&mut self) -> Result<(sources::FoundSources, Vec<KnownSource>), ToolError> {
        let locations = self.config.locations.clone()?;
        let known = self.store().map(|store| store.known_sources()).unwrap_or_default();
        Ok((sources::discover(&locations, &known), known))
    }

    pub(super) fn discover(&mut self) -> Result<Vec<Source>, ToolError> {
        let (found, known) = self.search()?;
        Ok(self.told_apart(found.into_sources(), &known))
    }

    pub(super) fn discover_with_imports(&mut self) -> Result<Vec<Source>, ToolError> {
        let (found, known) = self.search()?;
        Ok(self.told_apart(found.with_imports(), &known))
    }

    /// Expands a path that a caller gives. The demo refuses, because it must not read real files.
    pub fn local_path(&self, path: &str) -> Result<PathBuf, ToolError> {
        if self.config.demo {
            return Err(DemoError::ReadsNoFiles.into());
        }
        Ok(expand_path(path.trim(), self.config.locations.clone()?.home.as_deref()))
    }

    pub fn sources_at(&mut self, path: &str) -> Result<Vec<Source>, ToolError> {
        let local = self.local_path(path)?;
        if path.contains("://") {
            return Err(ToolError::bad_arguments(
                "that is a URL, and this program reads only local files; give a file's path, or add the link with save_links",
            ));
        }
        let (found, _) = self.search()?;
        Ok(found.only_at(&local))
    }

    /// Reads the one source that `name` means, and fails unless all of it could be read. `name` may
    /// also be the path of an export file.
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
        let scan =
            self.scan_beside_state(sources, Freshness::Exact).pop().ok_or(ToolError::NoSources)?;
        let reading = whole(&scan)?;
        Ok((scan.source, reading))
    }

    /// Checks a `where`, and spells out its short ids.
    pub fn selection(&mut self, mut conditions: Where) -> Result<Selection, ToolError> {
        if let Some(name) = &conditions.source {
            self.refuse_unknown_source(name)?;
        }
        let ids = conditions.ids.iter_mut().chain(&mut conditions.except_ids).flatten();
        self.state()?.expand_ids(ids)?;
        Ok(Selection::new(conditions, self.config.zone()?)?)
    }

    /// Like `selection`, for a tool whose `where` is optional. An empty `where` counts as absent.
    pub fn optional_selection(
        &mut self,
        conditions: Option<Where>,
    ) -> Result<Option<Selection>, ToolError> {
        let chosen = conditions.filter(|conditions| *conditions != Where::default());
        chosen.map(|conditions| self.selection(conditions)).transpose()
    }

    /// The ids that a library tool's `browser` argument names, or `None` for all. Unlike
    /// `browsers_named`, this also finds a source that is known only from its items.
    pub fn ids_named(&mut self, name: Option<&str>) -> Result<Option<Vec<SourceId>>, ToolError> {
        self.config.locations.as_ref().map_err(Clone::clone)?;
        let Some(name) = name.filter(|name| !name.trim().eq_ignore_ascii_case("all")) else {
            return Ok(None);
        };
        let mut found = ids(&self.discover_with_imports()?);
        if !found.iter().any(|id| id.answers_to(name)) || name.trim().eq_ignore_ascii_case("file") {
            found = self.all_ids().unwrap_or(found);
        }
        let chosen: Vec<_> = found.iter().filter(|id| id.answers_to(name)).cloned().collect();
        if chosen.is_empty() {
            return Err(ToolError::UnknownBrowser(NotFound { name: name.into(), found }));
        }
        Ok(Some(chosen))
    }

    /// The ids that `mergeFrom` names, and those of their sources that are on this machine.
    pub fn sources_to_merge(
        &mut self,
        names: &[String],
        target: &SourceId,
    ) -> Result<(Vec<SourceId>, Vec<Source>), ToolError> {
        let known = self.all_ids()?;
        let mut sources = self.discover_with_imports()?;
        let mut chosen = Vec::new();
        for name in names {
            let mut named: Vec<_> =
                known.iter().filter(|id| id.answers_to(name)).cloned().collect();
            if named.is_empty() && name.contains(['/', '\\']) {
                let at_path = self.sources_at(name)?;
                named = ids(&at_path);
                sources.retain(|source| !named.contains(&source.id));
                sources.extend(at_path);
            }
            match &named[..] {
                // Naming `saved` before any link has been saved is not a mistake.
                [] if SourceId(name.trim().into()).is_saved() => {}
                [] => return Err(ToolError::UnknownSource { name: name.clone(), known }),
                [only] if only == target => return Err(ToolError::MergeIntoItself(target.clone())),
                _ => chosen.extend(named.into_iter().filter(|id| id != target)),
            }
        }
        sources.retain(|source| chosen.contains(&source.id));
        Ok((chosen, sources))
    }

    /// Every source that is on this machine, or that an item came from.
    fn all_ids(&mut self) -> Result<Vec<SourceId>, ToolError> {
        let here = self.discover_with_imports().unwrap_or_default();
        let mut known: BTreeSet<_> = here.iter().map(|source| &source.id).collect();
        for item in self.state()?.items() {
            known.extend(item.sources.iter().map(|entry| &entry.source));
        }
        Ok(known.into_iter().cloned().collect())
    }

    /// A source is known if an item came from it, or if it is on this machine.
    pub fn refuse_unknown_source(&mut self, name: &str) -> Result<(), ToolError> {
        let known = self.all_ids()?;
        if known.is_empty() || known.iter().any(|id| id.answers_to(name)) {
            return Ok(());
        }
        Err(ToolError::UnknownSource { name: name.into(), known })
    }
}

/// The reading, or a refusal if any of the source could not be read.
pub fn whole(Scan { source, outcome }: &Scan) -> Result<Arc<Reading>, ToolError> {
    match outcome {
        Err(failure) => Err(ToolError::Unreadable(Box::new(source.clone()), failure.clone())),
        Ok(reading) if reading.is_incomplete() => {
            Err(ToolError::ReadInPart { id: source.id.clone(), warnings: reading.warnings.clone() })
        }
        Ok(reading) => Ok(reading.clone()),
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
