//! What the browsers say of a link right now. Never stored.

use std::collections::HashMap;

use crate::lifecycle::Item;
use crate::model::{FolderPath, Scan, SourceId, Text, Use};

/// The toolbar's usual names, for a link whose browser cannot be asked.
const TOOLBAR_NAMES: &[&str] =
    &["Bookmarks bar", "Bookmarks Toolbar", "Favorites bar", "Favorites"];

#[derive(Default)]
pub struct Evidence {
    uses: HashMap<Text, Use>,
    /// The links that sit directly on a toolbar, with that toolbar's name.
    toolbars: HashMap<Text, FolderPath>,
    consulted: Vec<SourceId>,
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
                if let Some(toolbar) = bookmark.folder.clone().filter(|_| bookmark.on_toolbar) {
                    evidence.toolbars.insert(bookmark.link.url.clone(), toolbar);
                }
            }
            evidence.consulted.extend(scan.proves_absence().then(|| scan.source.id.clone()));
        }
        evidence
    }

    pub fn add_use(&mut self, url: &Text, used: Use) {
        self.uses.entry(url.clone()).or_default().add(used);
    }

    pub fn use_of(&self, url: &str) -> Use {
        self.uses.get(url).copied().unwrap_or_default()
    }

    /// The name of the toolbar that the item sits directly on.
    pub fn toolbar_of<'a>(&'a self, item: &'a Item) -> Option<&'a str> {
        let as_stored = || {
            let unasked = item
                .sources
                .iter()
                .filter(|own| !item.source_gone && !self.consulted.contains(&own.source));
            let mut folders = unasked.flat_map(|entry| item.folders_in(entry)).flatten();
            folders.find(|folder| is_toolbar_name(folder))
        };
        self.toolbars.get(&item.url).or_else(as_stored).map(|name| &**name)
    }
}

pub fn is_toolbar_name(folder: &str) -> bool {
    TOOLBAR_NAMES.iter().any(|name| folder.eq_ignore_ascii_case(name))
}
