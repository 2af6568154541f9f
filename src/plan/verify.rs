//! Comparing a source with its latest export.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use super::{Kind, Plan, offer};
use crate::lifecycle::{Layer, State};
use crate::model::address::as_a_browser_stores;
use crate::model::{Bookmark, Reading, Source, SourceKind, Text, Timestamp};

/// What a source should hold once an export is in.
#[derive(Debug, Serialize, Deserialize)]
pub struct Expected {
    pub at: Timestamp,
    /// How often each URL appears.
    pub present: HashMap<Text, usize>,
    /// The URLs that are left with no copy.
    pub removed: BTreeSet<Text>,
    /// Those that are left with fewer, and how many they had.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub thinned: BTreeMap<Text, usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    pub missing: BTreeSet<Text>,
    pub still_present: BTreeSet<Text>,
    pub doubled: BTreeSet<Text>,
    /// Not yet moved, or not yet retitled.
    pub misplaced: BTreeSet<Text>,
    /// The paths of folders that were to be removed.
    pub folders_left: Vec<Text>,
    pub out_of_date: bool,
}

impl Expected {
    pub fn new(before: &[Bookmark], after: &[Bookmark], at: Timestamp) -> Expected {
        let present = occurrences(after);
        let (mut removed, mut thinned) = (BTreeSet::new(), BTreeMap::new());
        for (url, had) in occurrences(before) {
            match present.get(&url) {
                None => _ = removed.insert(url),
                Some(left) if *left < had => _ = thinned.insert(url, had),
                Some(_) => {}
            }
        }
        Expected { at, present, removed, thinned }
    }

    /// `left` is the plan for the source as it is now. Links saved since the export, and
    /// changes that the person overruled, are none of its business.
    pub fn check(
        &self,
        state: &State,
        source: &Source,
        reading: &Reading,
        left: &Plan,
    ) -> Findings {
        let urls = |kinds: &[Kind]| {
            let changes = left.changes.iter().filter(|change| kinds.contains(&change.kind));
            changes.map(|change| change.link.url.clone()).collect()
        };
        let paths = left
            .removed_folders
            .iter()
            .filter_map(|at| reading.outline.folders[*at].path.as_deref());
        let tracked = state.having(|status| status.is_tracked);
        let mut findings = Findings {
            missing: urls(&[Kind::PutBack, Kind::Add]),
            still_present: urls(&[Kind::Drop]),
            doubled: BTreeSet::new(),
            misplaced: urls(&[Kind::Move, Kind::Retitle]),
            folders_left: paths.map(Text::from).collect(),
            out_of_date: offer::out_of_date(state, tracked).contains(&source.id),
        };
        let count = |url: &str| reading.outline.copies_of(url).count();
        let item_of = |url: &str| state.find_url(url).map(|position| state.item(position));
        for (url, promised) in &self.present {
            let found = match count(url) {
                0 => as_a_browser_stores(url).map_or(0, |spelling| count(&spelling)),
                found => found,
            };
            let is_dropped = || item_of(url).is_some_and(|item| item.drop_ground().is_some());
            if found < *promised && !is_dropped() {
                findings.missing.insert(url.clone());
            } else if found > *self.thinned.get(url).unwrap_or(promised) {
                findings.doubled.insert(url.clone());
            }
        }
        for url in &self.removed {
            let item = item_of(url);
            let is_tracked = item.is_some_and(|item| item.changes.is_some());
            // Only an export of a release that tracked no copies leaves out what is not tracked.
            let is_wanted_again = !is_tracked
                && item.is_some_and(|item| {
                    item.layer != Layer::Lapsed
                        && item.history.iter().any(|own| own.layer == Layer::Lapsed)
                });
            findings.out_of_date |= is_wanted_again;
            match count(url) {
                0 if is_wanted_again => _ = findings.missing.insert(url.clone()),
                0 => {}
                _ if !is_tracked || source.kind == SourceKind::Export => {
                    let is_still_unwanted = item.is_none_or(|item| item.layer == Layer::Lapsed);
                    findings.still_present.extend(is_still_unwanted.then(|| url.clone()));
                }
                _ => {}
            }
        }
        findings
    }
}

fn occurrences(bookmarks: &[Bookmark]) -> HashMap<Text, usize> {
    let mut counts = HashMap::with_capacity(bookmarks.len());
    bookmarks.iter().for_each(|own| *counts.entry(own.link.url.clone()).or_default() += 1);
    counts
}
