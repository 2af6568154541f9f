//! Lists what is lost or changed if the person imports the clean file, and does not use the apply page.

use crate::model::outline::Outline;
use crate::model::text::counted;
use crate::model::tree::{Family, Metadata};
use crate::model::{Link, Reading, Role, Source, SourceKind};

/// Whether Chromium's importer may skip or garble this URL.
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
        tally.root(Role::ReadingList, "Safari may import the Reading List as an ordinary folder");
    }
    tally.losses
}

/// Collects a sentence for each kind of loss that affects at least one link or folder.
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
            |it| !it.tags.is_empty() || it.note.is_some() || it.keyword.is_some(),
            "Tags, notes and nicknames are in the file, but the importer may ignore them",
        );
        self.links(Link::is_keyword_search, "A keyword search becomes a plain link");
        let folders =
            || clean.folders.iter().filter(|entry| entry.path.is_some() && !entry.is_root);
        let twins = folders().filter(|entry| entry.is_later_twin);
        self.add(twins.count(), "folder", "A folder is merged with its sibling of the same name");
        let empty = folders().filter(|entry| !entry.has_links);
        self.add(empty.count(), "folder", "Empty folders are dropped");
        self.root(Role::Mobile, "Mobile bookmarks become an ordinary folder");
        if clean.folders.iter().any(|entry| entry.in_account) {
            let local = clean.bookmarks.iter().filter(|it| !clean.folders[it.parent].in_account);
            let loss = "What is only on this device is imported into the account";
            self.add(local.count(), "link", loss);
        }
    }

    /// A loss that affects every link under the root with this role.
    fn root(&mut self, role: Role, loss: &str) {
        let roots = self.clean.bookmarks.iter().map(|it| self.clean.folders[it.parent].root);
        self.add(roots.filter(|root| *root == Some(role)).count(), "link", loss);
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
