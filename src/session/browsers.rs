//! Gathering evidence from the browsers as they are now. A browser that fails costs only its evidence.

use std::collections::HashSet;

use super::Session;
use crate::call::error::ToolError;
use crate::call::warnings::{HISTORY_IS_OFF, failures, few_warnings};
use crate::cleanup::evidence::Evidence;
use crate::lifecycle::State;
use crate::model::{Scan, SourceKind, Text};

pub struct Browsers {
    scans: Vec<Scan>,
}

impl Browsers {
    /// What the bookmarks alone say, of every link.
    pub fn of_bookmarks(&self) -> Evidence {
        Evidence::from_bookmarks(&self.scans, |_| true)
    }
}

impl Session {
    pub fn read_browsers(&mut self) -> Browsers {
        let mut browsers = self.discover().unwrap_or_default();
        browsers.retain(|source| source.kind != SourceKind::Export);
        let warm_up = |state: &State| _ = state.near_copies();
        Browsers { scans: self.beside_state(warm_up, |cache| cache.scan(browsers)) }
    }

    /// All that is known of a few links.
    pub fn evidence_for(&mut self, browsers: &Browsers, urls: &[Text]) -> Evidence {
        let wanted: HashSet<_> = urls.iter().map(|url| &**url).collect();
        let mut evidence = Evidence::from_bookmarks(&browsers.scans, |url| wanted.contains(url));
        self.add_visits(&browsers.scans, urls, &mut evidence);
        evidence
    }

    /// All that is known of every tracked link, and what could not be consulted.
    pub fn evidence_for_all(
        &mut self,
        browsers: &Browsers,
    ) -> Result<(Evidence, Vec<String>), ToolError> {
        let urls: Vec<_> = self.state()?.items().iter().map(|item| item.url.clone()).collect();
        let mut evidence = browsers.of_bookmarks();
        let mut warnings = self.add_visits(&browsers.scans, &urls, &mut evidence);
        if self.config.reads_history == Ok(false) {
            warnings.push(HISTORY_IS_OFF.into());
        }
        for (source, failure) in failures(&browsers.scans) {
            warnings.push(format!("{} gave no evidence ({}).", source.id, failure.reason.name()));
        }
        Ok((evidence, few_warnings(warnings)))
    }

    /// Adds the visits to `urls`, and returns a warning for each history that could not be read.
    pub fn add_visits(
        &mut self,
        scans: &[Scan],
        urls: &[Text],
        evidence: &mut Evidence,
    ) -> Vec<String> {
        match &self.config.reads_history {
            Ok(true) => {}
            Ok(false) => return Vec::new(),
            Err(error) => return vec![error.to_string()],
        }
        let mut warnings = Vec::new();
        for Scan { source, .. } in scans {
            match self.sources.usage(source, urls) {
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
}
