//! What the file route loses or reshapes, for one tree and its browser.

use crate::model::outline::Outline;
use crate::model::text::counted;
use crate::model::tree::{Family, Metadata};
use crate::model::{Link, Reading, Role, Source, SourceKind};

/// Whether Chromium's importer is known to pass over this URL, or may.
pub fn chromium_may_refuse(url: &str) -> bool {
    (url.starts_with("about:") && url != "about:blank")
        || url.starts_with("chrome://")
        || url.ends_with('\\')
}

/// `clean` is the outline of the clean file.
pub fn losses(source: &Source, reading: &Reading, clean: &Outline) -> Vec<String> {
    let mut tally = Tally { clean, losses: reading.omissions.clone() };
    if reading.tree.family == Family::Firefox {
        tally.metadata(|metadata| metadata.further_keywords > 0, "Only the first keyword is kept");
        tally.metadata(
            |metadata| metadata.note.is_some(),
            "Notes are in the file, but Firefox shows none",
        );
        return tally.losses;
    }
    tally.links(|link| link.last_used_at.is_some(), "The last-used date is erased");
    if source.is_chromium() {
        tally.chromium();
    }
    if source.kind == SourceKind::SafariFile {
        let reading_list = clean
            .bookmarks
            .iter()
            .filter(|bookmark| clean.folders[bookmark.parent].root == Some(Role::ReadingList));
        tally.add(
            reading_list.count(),
            "link",
            "Safari may import the Reading List as an ordinary folder",
        );
    }
    tally.losses
}

struct Tally<'a> {
    clean: &'a Outline,
    losses: Vec<String>,
}

impl Tally<'_> {
    fn chromium(&mut self) {
        let clean = self.clean;
        self.links(
            |link| chromium_may_refuse(&link.url),
            "The importer skips about: pages and chrome:// pages that it does not know, and garbles \
             a URL that ends in a backslash. Save those again by hand",
        );
        self.links(
            |link| link.added_at.is_none(),
            "A link with no date gets the time of the import",
        );
        self.metadata(
            |metadata| {
                !metadata.tags.is_empty() || metadata.note.is_some() || metadata.keyword.is_some()
            },
            "Tags, notes and nicknames are in the file, but the importer may ignore them",
        );
        self.links(Link::is_keyword_search, "A keyword search becomes a plain link");
        let folders =
            || clean.folders.iter().filter(|entry| entry.path.is_some() && !entry.is_root);
        let twins = folders().filter(|entry| entry.is_later_twin);
        self.add(twins.count(), "folder", "A folder is merged with its sibling of the same name");
        self.add(
            folders().filter(|entry| !entry.has_links).count(),
            "folder",
            "Empty folders are dropped",
        );
        let parents = || clean.bookmarks.iter().map(|bookmark| &clean.folders[bookmark.parent]);
        let mobile = parents().filter(|entry| entry.root == Some(Role::Mobile));
        self.add(mobile.count(), "link", "Mobile bookmarks become an ordinary folder");
        if clean.folders.iter().any(|entry| entry.in_account) {
            let on_device = parents().filter(|entry| !entry.in_account);
            self.add(
                on_device.count(),
                "link",
                "What is only on this device is imported into the account",
            );
        }
    }

    fn links(&mut self, is_hit: impl Fn(&Link) -> bool, loss: &str) {
        let count = self.clean.bookmarks.iter().filter(|bookmark| is_hit(&bookmark.link)).count();
        self.add(count, "link", loss);
    }

    fn metadata(&mut self, is_hit: impl Fn(&Metadata) -> bool, loss: &str) {
        self.links(|link| link.metadata.as_deref().is_some_and(&is_hit), loss);
    }

    fn add(&mut self, count: usize, noun: &str, loss: &str) {
        if count > 0 {
            self.losses.push(format!("{loss} ({}).", counted(count, noun)));
        }
    }
}
