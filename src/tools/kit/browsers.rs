//! Choosing sources by name, and gathering what they say.

use std::collections::HashSet;

use super::context::Context;
use super::param::Param;
use super::reply::{ToolError, few_warnings};
use crate::cleanup::evidence::Evidence;
use crate::config::{Config, expand_path};
use crate::lifecycle::State;
use crate::model::text::cut;
use crate::model::{Failure, Reading, Scan, Source, SourceKind, Text};
use crate::sources::{self, Sources};

pub const BROWSER: Param =
    Param::text("browser", "A browser name, a source id from list_browsers, or all.");
pub const ONE_SOURCE: Param =
    Param::text("source", "A source id, a browser that has one profile, or an export file's path.")
        .required();

pub const NONE_FOUND: &str = "No browser profile was found. For Chrome and its relatives, open chrome://version, \
    set CHROMIUM_BOOKMARKS_PATH to the Profile Path shown there, and restart this server. For any other, \
    set BOOKMARKS_LIFECYCLE_SOURCES to the profile folder or an export file.";

/// The sources that `name` stands for; all of them if there is none.
pub fn named(config: &Config, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
    let all = sources::discover(config.locations.as_ref().map_err(String::clone)?);
    let name = name.unwrap_or("all");
    let chosen: Vec<_> = all.iter().filter(|source| source.id.answers_to(name)).cloned().collect();
    if chosen.is_empty() && !name.trim().eq_ignore_ascii_case("all") {
        let found =
            if all.is_empty() { NONE_FOUND.into() } else { format!("Found: {}.", ids(&all)) };
        return Err(ToolError::UnknownBrowser(format!(
            "Browser not found: {}. {found}",
            cut(name, 100)
        )));
    }
    Ok(chosen)
}

/// Like `named`, for the tools outside the library, where an unknown name is an ordinary failure.
pub fn named_source(config: &Config, name: Option<&str>) -> Result<Vec<Source>, ToolError> {
    named(config, name).map_err(|error| ToolError::Failed(error.message()))
}

pub fn at_path(config: &Config, path: &str) -> Result<Vec<Source>, ToolError> {
    if config.demo {
        return Err(ToolError::Failed(
            "The demo reads none of your files. Start the server without --demo to import one."
                .into(),
        ));
    }
    let locations = config.locations.clone()?;
    Ok(sources::discover_at(&locations, &expand_path(path.trim(), locations.home.as_deref())))
}

/// Exactly one source, read whole. A path serves people whose browser can only be read by export.
pub fn read_one(
    context: &mut Context,
    name: &str,
) -> Result<(Source, std::sync::Arc<Reading>), ToolError> {
    let sources = named_source(&context.config, Some(name)).or_else(|unknown| match name {
        _ if name.contains(['/', '\\']) => at_path(&context.config, name),
        _ if name.starts_with("file:") => {
            Err(format!("{} For an imported file, give its path as source.", unknown.message())
                .into())
        }
        _ => Err(unknown),
    })?;
    if sources.len() > 1 {
        return Err(format!(
            "\"{name}\" stands for several sources. Name one of: {}.",
            ids(&sources)
        )
        .into());
    }
    let Scan { source, outcome } =
        context.scan_beside_state(sources).pop().ok_or(NONE_FOUND.to_owned())?;
    let reading = outcome.map_err(|failure| failure.of(&source))?;
    if reading.partial && !reading.warnings.is_empty() {
        return Err(format!(
            "{} cannot be read whole, so links could be lost: {}",
            source.id,
            reading.warnings.join(" ")
        )
        .into());
    }
    Ok((source, reading))
}

fn ids(sources: &[Source]) -> String {
    sources.iter().map(|source| &*source.id.0).collect::<Vec<_>>().join(", ")
}

pub fn failures(scans: &[Scan]) -> impl Iterator<Item = (&Source, &Failure)> {
    scans.iter().filter_map(|scan| Some((&scan.source, scan.outcome.as_ref().err()?)))
}

/// Each source that failed, and then what the others passed over.
pub fn warnings(scans: &[Scan]) -> Vec<String> {
    let failures = failures(scans).map(|(source, failure)| failure.of(source));
    let remarks = scans.iter().flat_map(|scan| {
        let own = scan.outcome.iter().flat_map(|reading| &reading.warnings);
        own.map(|warning| format!("{}: {warning}", scan.source.id))
    });
    few_warnings(failures.chain(remarks))
}

/// The browsers as they are now, for evidence. Nothing here fails a call.
pub struct Witnesses {
    scans: Vec<Scan>,
}

impl Witnesses {
    pub fn consult(context: &mut Context) -> Witnesses {
        let mut browsers = named(&context.config, None).unwrap_or_default();
        browsers.retain(|source| source.kind != SourceKind::Export);
        let warm_up = |state: &State| _ = state.near_copies();
        Witnesses { scans: context.beside_state(warm_up, |cache| cache.scan(browsers)) }
    }

    /// What the bookmarks alone say, of every link.
    pub fn of_bookmarks(&self) -> Evidence {
        Evidence::from_bookmarks(&self.scans, |_| true)
    }

    /// All that is known of a few links.
    pub fn about(&self, sources: &mut Sources, config: &Config, urls: &[Text]) -> Evidence {
        let wanted: HashSet<_> = urls.iter().map(|url| &**url).collect();
        let mut evidence = Evidence::from_bookmarks(&self.scans, |url| wanted.contains(url));
        add_visits(sources, config, &self.scans, urls, &mut evidence);
        evidence
    }

    /// All that is known of every tracked link, and what could not be consulted.
    pub fn about_all(&self, context: &mut Context) -> Result<(Evidence, Vec<String>), ToolError> {
        let urls: Vec<_> =
            context.store.as_mut()?.read()?.items().iter().map(|item| item.url.clone()).collect();
        let mut evidence = self.of_bookmarks();
        let gaps =
            add_visits(&mut context.sources, &context.config, &self.scans, &urls, &mut evidence);
        let failed = failures(&self.scans).map(|(source, failure)| {
            format!("{} gave no evidence ({}).", source.id, failure.reason.name())
        });
        let off = (context.config.reads_history == Ok(false)).then(|| HISTORY_IS_OFF.to_owned());
        Ok((evidence, few_warnings(off.into_iter().chain(gaps).chain(failed))))
    }
}

/// Adds the visits to `urls`, and returns a warning for each history that could not be read.
pub fn add_visits(
    sources: &mut Sources,
    config: &Config,
    scans: &[Scan],
    urls: &[Text],
    evidence: &mut Evidence,
) -> Vec<String> {
    match &config.reads_history {
        Ok(true) => {}
        Ok(false) => return Vec::new(),
        Err(mistake) => return vec![mistake.clone()],
    }
    let mut gaps = Vec::new();
    for Scan { source, .. } in scans {
        match sources.usage(source, urls) {
            Ok(usage) => {
                let visited = urls.iter().filter_map(|url| Some((url, usage.of(url)?)));
                visited.for_each(|(url, used)| evidence.add_use(url, used));
            }
            Err(failure) => gaps.push(format!(
                "The history of {} was not read ({}).",
                source.id,
                failure.reason.name()
            )),
        }
    }
    gaps
}

pub const HISTORY_IS_OFF: &str =
    "No visits were read, because BOOKMARKS_LIFECYCLE_HISTORY is false.";
