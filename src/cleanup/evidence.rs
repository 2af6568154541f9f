//! What the browsers say of a link right now. Never stored.

use foldhash::{HashMap, HashSet};

use crate::lifecycle::Item;
use crate::lifecycle::item::ItemSource;
use crate::model::tree::is_toolbar_name;
use crate::model::{Scan, SourceId, Text, Use};

#[derive(Default)]
pub struct Evidence {
    uses: HashMap<Text, Use>,
    on_toolbar: HashSet<Text>,
    consulted: Vec<SourceId>,
    has_usage: bool,
}

impl Evidence {
    /// What the bookmarks themselves tell of the URLs that pass `is_wanted`.
    pub fn from_bookmarks(scans: &[Scan], is_wanted: impl Fn(&str) -> bool) -> Evidence {
        let mut evidence = Evidence::default();
        for scan in scans {
            let telling = scan
                .bookmarks()
                .iter()
                .filter(|own| own.on_toolbar || own.link.last_used_at.is_some());
            for bookmark in telling.filter(|own| is_wanted(&own.link.url)) {
                evidence.add_use(
                    &bookmark.link.url,
                    Use { visits: 0, last: bookmark.link.last_used_at },
                );
                if bookmark.on_toolbar {
                    evidence.on_toolbar.insert(bookmark.link.url.clone());
                }
            }
            evidence.consulted.extend(scan.proves_absence().then(|| scan.source.id.clone()));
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

    /// Whether the item sits directly on a toolbar. Its record speaks for sources that were not read.
    pub fn is_on_toolbar(&self, item: &Item) -> bool {
        let is_there = |entry: &ItemSource| {
            entry.toolbar.is_some()
                || item.folders_in(entry).iter().flatten().any(|folder| is_toolbar_name(folder))
        };
        let mut unread =
            item.sources.iter().filter(|entry| !self.consulted.contains(&entry.source));
        self.on_toolbar.contains(&item.url) || (!item.source_gone && unread.any(is_there))
    }
}
