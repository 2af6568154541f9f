//! What the browsers say of a link right now. Never stored.

use foldhash::HashMap;

use crate::model::{Scan, Text, Use};

#[derive(Default)]
pub struct Evidence {
    uses: HashMap<Text, Use>,
    has_usage: bool,
}

impl Evidence {
    /// What the bookmarks themselves tell of the URLs that pass `is_wanted`.
    pub fn from_bookmarks(scans: &[Scan], is_wanted: impl Fn(&str) -> bool) -> Evidence {
        let mut evidence = Evidence::default();
        for link in scans.iter().flat_map(Scan::bookmarks).map(|bookmark| &bookmark.link) {
            if link.last_used_at.is_some() && is_wanted(&link.url) {
                evidence.add_use(&link.url, Use { visits: 0, last: link.last_used_at });
            }
        }
        evidence
    }

    pub fn add_use(&mut self, url: &Text, used: Use) {
        self.has_usage |= used.visits > 0 || used.last.is_some();
        self.uses.entry(url.clone()).or_default().add(used);
    }

    /// Whether any link has a visit or a last-used date. With none, silence says nothing.
    pub fn has_usage(&self) -> bool {
        self.has_usage
    }

    pub fn use_of(&self, url: &str) -> Use {
        self.uses.get(url).copied().unwrap_or_default()
    }
}
