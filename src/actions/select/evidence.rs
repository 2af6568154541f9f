//! What the browsers say about the use of each link, and what a link checker last found. None of it
//! is part of the state.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::actions::checks::Checks;
use crate::model::{Scan, SourceId, Text, Use};

#[derive(Default)]
pub struct Evidence {
    uses: HashMap<Text, Use>,
    sources_with_usage: HashSet<SourceId>,
    pub checks: Rc<Checks>,
}

impl Evidence {
    /// Adds the last-used dates that the bookmarks themselves carry, for the URLs that pass `is_wanted`.
    pub fn add_bookmarks(&mut self, scans: &[Scan], is_wanted: impl Fn(&str) -> bool) {
        for scan in scans {
            let links = scan.outcome.iter().flat_map(|reading| &reading.outline.used);
            for link in links.filter(|link| is_wanted(&link.url)) {
                let used = Use { visits: 0, last: link.last_used_at };
                self.add_use(&scan.source.id, &link.url, used);
            }
        }
    }

    pub fn add_use(&mut self, source: &SourceId, url: &Text, used: Use) {
        if (used.visits > 0 || used.last.is_some()) && !self.has_usage(source) {
            self.sources_with_usage.insert(source.clone());
        }
        self.uses.entry(url.clone()).or_default().add(used);
    }

    /// Whether the source records any visit or last-used date. If it records none, a link without
    /// visits may well be in use.
    pub fn has_usage(&self, source: &SourceId) -> bool {
        self.sources_with_usage.contains(source)
    }

    pub fn has_any_use(&self) -> bool {
        !self.sources_with_usage.is_empty()
    }

    pub fn use_of(&self, url: &str) -> Use {
        self.uses.get(url).copied().unwrap_or_default()
    }
}
