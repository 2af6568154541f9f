//! Gathers the evidence about links: their visits, their use as bookmarks, and the results of link
//! checks. A browser that cannot be read adds no evidence, and never fails the call.

use foldhash::HashSet;

use super::Session;
use super::error::ToolError;
use super::warnings::{HISTORY_IS_OFF, failures, few_warnings};
use crate::actions::select::evidence::Evidence;
use crate::actions::select::selection::Selection;
use crate::files::sources::Freshness;
use crate::model::{Scan, Text, Timestamp};

impl Session {
    /// Evidence that holds only the results of link checks, and a warning if they cannot be read.
    pub fn evidence_of_checks(&mut self) -> (Evidence, Option<String>) {
        let mut evidence = Evidence::default();
        match self.checks().map(|file| file.read()) {
            Ok(Ok(checks)) => evidence.checks = checks,
            Ok(Err(error)) => return (evidence, Some(error.to_string())),
            Err(_) => {}
        }
        (evidence, None)
    }

    /// All the evidence about a few links. It is only for display, so it may be slightly out of
    /// date.
    pub fn evidence_for(&mut self, scans: &[Scan], urls: &[Text]) -> Evidence {
        let wanted: HashSet<_> = urls.iter().map(|url| &**url).collect();
        let (mut evidence, _) = self.evidence_of_checks();
        evidence.add_bookmarks(scans, |url| wanted.contains(url));
        self.add_visits(scans, urls, &mut evidence, Freshness::Recent);
        evidence
    }

    /// Counts the visits to `url` since a given time. `evidence_for` must have been called for that
    /// URL first. Returns `None` if the settings do not allow reading the history.
    pub fn visits_since(&mut self, scans: &[Scan], url: &Text, since: Timestamp) -> Option<u64> {
        let counts = scans.iter().map(|scan| self.sources.visits_since(&scan.source, url, since));
        if self.config.reads_history == Ok(true) { Some(counts.sum()) } else { None }
    }

    /// The evidence that `selection` needs, and a warning for whatever could not be read. Browser
    /// history is read only if a condition depends on it.
    pub fn evidence_to_select(
        &mut self,
        scans: &[Scan],
        selection: Option<&Selection>,
    ) -> Result<(Evidence, Vec<String>), ToolError> {
        if selection.is_some_and(Selection::needs_history) {
            return self.evidence_for_all(scans);
        }
        let (evidence, warning) = self.evidence_of_checks();
        Ok((evidence, unread_warnings(scans).chain(warning).collect()))
    }

    /// All the evidence about every item, and a warning for whatever could not be read.
    pub fn evidence_for_all(
        &mut self,
        scans: &[Scan],
    ) -> Result<(Evidence, Vec<String>), ToolError> {
        let urls: Vec<_> = self.state()?.items().iter().map(|item| item.url.clone()).collect();
        let (mut evidence, warning) = self.evidence_of_checks();
        evidence.add_bookmarks(scans, |_| true);
        let mut warnings = self.add_visits(scans, &urls, &mut evidence, Freshness::Exact);
        if self.config.reads_history == Ok(false) {
            warnings.push(HISTORY_IS_OFF.into());
        }
        warnings.extend(unread_warnings(scans).chain(warning));
        Ok((evidence, few_warnings(warnings)))
    }

    /// Adds the visits to `urls`, and returns a warning for each history that could not be read.
    pub fn add_visits(
        &mut self,
        scans: &[Scan],
        urls: &[Text],
        evidence: &mut Evidence,
        freshness: Freshness,
    ) -> Vec<String> {
        match &self.config.reads_history {
            Ok(true) => {}
            Ok(false) => return Vec::new(),
            Err(error) => return vec![error.to_string()],
        }
        let mut warnings = Vec::new();
        for Scan { source, .. } in scans {
            match self.sources.usage(source, urls, freshness) {
                Ok(usage) => {
                    for (url, used) in urls.iter().filter_map(|url| Some((url, usage.of(url)?))) {
                        evidence.add_use(&source.id, url, used);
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

fn unread_warnings(scans: &[Scan]) -> impl Iterator<Item = String> {
    failures(scans).map(|(source, failure)| {
        let reason = failure.reason.name();
        format!("{} could not be read ({reason}), so its last intake was used.", source.id)
    })
}
