//! Gathering evidence from the browsers as they are now. A browser that fails costs only its evidence.

use std::collections::HashSet;

use super::Session;
use crate::call::context::CallContext;
use crate::call::error::ToolError;
use crate::call::warnings::{HISTORY_IS_OFF, failures, few_warnings};
use crate::cleanup::evidence::Evidence;
use crate::cleanup::selection::Selection;
use crate::config::Config;
use crate::lifecycle::State;
use crate::lifecycle::expiry::expire;
use crate::model::{Scan, SourceKind, Text};
use crate::sources::{Freshness, Sources};

impl Session {
    /// For showing evidence, and never for a change. The browsers alone: a file knows nothing of use.
    pub fn read_browsers(&mut self) -> Vec<Scan> {
        let mut browsers = self.discover().unwrap_or_default();
        browsers.retain(|source| source.kind != SourceKind::Export);
        let warm_up = |state: &State| _ = state.near_copies();
        self.beside_state(warm_up, |cache| cache.scan_with(browsers, Freshness::Recent))
    }

    /// All that is known of a few links.
    pub fn evidence_for(&mut self, scans: &[Scan], urls: &[Text]) -> Evidence {
        evidence_for(&mut self.sources, &self.config, scans, urls)
    }

    /// Runs expiry and `work` as a preview. `work` can ask for the evidence of a few links.
    pub fn rehearse_with_visits<T>(
        &mut self,
        context: &CallContext,
        scans: &[Scan],
        work: impl FnOnce(&State, &mut dyn FnMut(&[Text]) -> Evidence) -> T,
    ) -> Result<T, ToolError> {
        let Session { store, sources, config, .. } = self;
        let store = store.as_mut().map_err(|error| error.clone())?;
        Ok(store.rehearse(|state| {
            expire(state, &context.policy, context.now.at);
            work(state, &mut |urls| evidence_for(sources, config, scans, urls))
        })?)
    }

    /// As much as `selection` needs, and what could not be consulted.
    pub fn evidence_to_select(
        &mut self,
        scans: &[Scan],
        selection: Option<&Selection>,
    ) -> Result<(Evidence, Vec<String>), ToolError> {
        if selection.is_some_and(Selection::needs_history) {
            return self.evidence_for_all(scans);
        }
        Ok((Evidence::default(), unread_warnings(scans).collect()))
    }

    /// All that is known of every tracked link, and what could not be consulted.
    pub fn evidence_for_all(
        &mut self,
        scans: &[Scan],
    ) -> Result<(Evidence, Vec<String>), ToolError> {
        let urls: Vec<_> = self.state()?.items().iter().map(|item| item.url.clone()).collect();
        let mut evidence = Evidence::from_bookmarks(scans, |_| true);
        let mut warnings = self.add_visits(scans, &urls, &mut evidence);
        if self.config.reads_history == Ok(false) {
            warnings.push(HISTORY_IS_OFF.into());
        }
        warnings.extend(unread_warnings(scans));
        Ok((evidence, few_warnings(warnings)))
    }

    /// Adds the visits to `urls`, and returns a warning for each history that could not be read.
    pub fn add_visits(
        &mut self,
        scans: &[Scan],
        urls: &[Text],
        evidence: &mut Evidence,
    ) -> Vec<String> {
        add_visits(&mut self.sources, &self.config, scans, urls, evidence, Freshness::Exact)
    }
}

fn unread_warnings(scans: &[Scan]) -> impl Iterator<Item = String> {
    failures(scans).map(|(source, failure)| {
        format!(
            "{} could not be read ({}), so its last intake was used.",
            source.id,
            failure.reason.name()
        )
    })
}

fn evidence_for(sources: &mut Sources, config: &Config, scans: &[Scan], urls: &[Text]) -> Evidence {
    let wanted: HashSet<_> = urls.iter().map(|url| &**url).collect();
    let mut evidence = Evidence::from_bookmarks(scans, |url| wanted.contains(url));
    add_visits(sources, config, scans, urls, &mut evidence, Freshness::Recent);
    evidence
}

fn add_visits(
    sources: &mut Sources,
    config: &Config,
    scans: &[Scan],
    urls: &[Text],
    evidence: &mut Evidence,
    freshness: Freshness,
) -> Vec<String> {
    match &config.reads_history {
        Ok(true) => {}
        Ok(false) => return Vec::new(),
        Err(error) => return vec![error.to_string()],
    }
    let mut warnings = Vec::new();
    for Scan { source, .. } in scans {
        match sources.usage(source, urls, freshness) {
            Ok(usage) => {
                for (url, used) in urls.iter().filter_map(|url| Some((url, usage.of(url)?))) {
                    evidence.add_use(url, used);
                }
            }
            Err(failure) => {
                let reason = failure.reason.name();
                warnings.push(format!("The history of {} was not read ({reason}).", source.id));
            }
        }
    }
    warnings
}
