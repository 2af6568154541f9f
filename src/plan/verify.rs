//! Comparing a browser with the clean file that it was given.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::model::{Bookmark, Text, Timestamp};

/// What a browser should hold once the clean file is in.
#[derive(Debug, Serialize, Deserialize)]
pub struct Expected {
    pub at: Timestamp,
    /// How often each URL appears.
    pub present: BTreeMap<Text, usize>,
    pub removed: BTreeSet<Text>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Findings {
    pub missing: Vec<Text>,
    pub still_present: Vec<Text>,
    pub doubled: Vec<Text>,
}

impl Expected {
    pub fn new(before: &[Bookmark], after: &[Bookmark], at: Timestamp) -> Expected {
        let present = occurrences(after);
        let urls = before.iter().map(|bookmark| &bookmark.link.url);
        Expected {
            at,
            removed: urls.filter(|url| !present.contains_key(*url)).cloned().collect(),
            present,
        }
    }

    /// Links saved since the export are none of its business.
    pub fn check(&self, bookmarks: &[Bookmark]) -> Findings {
        let found = occurrences(bookmarks);
        let having = |test: fn(usize, usize) -> bool| {
            let differing = self
                .present
                .iter()
                .filter(|(url, count)| test(found.get(*url).copied().unwrap_or(0), **count));
            differing.map(|(url, _)| url.clone()).collect()
        };
        Findings {
            missing: having(|found, promised| found < promised),
            still_present: self
                .removed
                .iter()
                .filter(|url| found.contains_key(*url))
                .cloned()
                .collect(),
            doubled: having(|found, promised| found > promised),
        }
    }
}

fn occurrences(bookmarks: &[Bookmark]) -> BTreeMap<Text, usize> {
    let mut counts = BTreeMap::new();
    bookmarks
        .iter()
        .for_each(|bookmark| *counts.entry(bookmark.link.url.clone()).or_default() += 1);
    counts
}
