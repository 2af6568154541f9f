//! Checks whether a clean file came through its import whole. The plan cannot tell, because a link
//! that the importer lost looks just like a link that the person deleted.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};
use serde::{Deserialize, Serialize};

use crate::collection::tree::{EntryId, Wanted};
use crate::model::address::browser_spellings;
use crate::model::outline::Outline;
use crate::model::{Bookmark, Role, Text, Timestamp};

/// The most ids that `Expected::landmarks` holds.
const LANDMARKS: usize = 50;

/// What a source should hold once its clean file has been imported.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Expected {
    pub at: Timestamp,
    /// How often each URL appears.
    pub present: HashMap<Text, usize>,
    /// The URLs that are left with no copy.
    pub removed: BTreeSet<Text>,
    /// The URLs that lose some of their copies, with how many copies each had before.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub thinned: BTreeMap<Text, usize>,
    /// A sample of the browser's ids. An import gives new ids, so while any of these is still there,
    /// the person has not emptied the browser and imported the file.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub landmarks: BTreeSet<Text>,
    /// How many links lie on the toolbar or below it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under_toolbar: Option<usize>,
    /// The same count before the export, of the links that stay. If it is unchanged, nothing was imported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub under_toolbar_before: Option<usize>,
}

/// The URLs that an import got wrong.
#[derive(Debug, Default)]
pub struct Damage {
    pub missing: BTreeSet<Text>,
    pub doubled: BTreeSet<Text>,
    /// The importer has left these on the toolbar, and they belong elsewhere.
    pub misplaced: BTreeSet<Text>,
}

impl Expected {
    /// `clean` is the outline of the wanted tree.
    pub fn new(wanted: &Wanted, clean: &Outline, at: Timestamp) -> Expected {
        let present = occurrences(clean.bookmarks.iter().map(|bookmark| &bookmark.link.url));
        let seen = &wanted.seen;
        let shown = || seen.ids().filter(|id| seen.is_shown(*id) && !wanted.is_root(*id));
        let leaving = shown().filter(|id| !wanted.stays(*id)).filter_map(|id| wanted.bookmark(id));
        let (mut removed, mut thinned) = (BTreeSet::new(), BTreeMap::new());
        for (url, count) in occurrences(leaving.map(|link| &link.url)) {
            match present.get(&url) {
                Some(left) => _ = thinned.insert(url, left + count),
                None => _ = removed.insert(url),
            }
        }
        let spread = shown().step_by(seen.entries.len().div_ceil(LANDMARKS));
        let landmarks =
            spread.filter_map(|id| wanted.entries[id].content.guid().cloned()).collect();
        let toolbars =
            seen.children(EntryId::TOP).filter(|id| wanted.role(*id) == Some(Role::Toolbar));
        let below = toolbars.flat_map(|id| seen.subtree(id)).filter_map(|id| wanted.bookmark(id));
        Expected {
            under_toolbar_before: Some(below.filter(|it| present.contains_key(&it.url)).count()),
            at,
            present,
            removed,
            thinned,
            landmarks,
            under_toolbar: Some(under_toolbar(clean).count()),
        }
    }

    /// `now` is the outline of the source as it is, and `wanted` what was derived from it.
    pub fn damage(&self, wanted: &Wanted, now: &Outline) -> Damage {
        let mut damage = Damage::default();
        let count = |url: &str| now.copies_of(url).count();
        for (url, promised) in &self.present {
            let found = match count(url) {
                0 => browser_spellings(url).map(|spelling| count(&spelling)).max().unwrap_or(0),
                found => found,
            };
            if found < *promised {
                damage.missing.insert(url.clone());
            } else if found > *self.thinned.get(url).unwrap_or(promised) {
                damage.doubled.insert(url.clone());
            }
        }
        let mut guids = wanted.seen.entries.iter().filter_map(|entry| entry.content.guid());
        if guids.any(|guid| self.landmarks.contains(guid)) {
            // The old bookmarks are still there, so what differs is the person's own doing. The
            // exception is a file that was imported on top of them, which doubles most links.
            damage.missing.clear();
            if damage.doubled.len() <= 1 || damage.doubled.len() * 2 <= self.present.len() {
                damage.doubled.clear();
            }
        } else if damage.doubled.is_empty()
            && let Some(promised) = self.under_toolbar
        {
            let urls = under_toolbar(now).map(|bookmark| &bookmark.link.url);
            let exported: Vec<_> = urls.filter(|url| self.present.contains_key(*url)).collect();
            if Some(exported.len()) != self.under_toolbar_before {
                damage.misplaced = exported.into_iter().skip(promised).cloned().collect();
            }
        }
        damage
    }
}

fn under_toolbar(outline: &Outline) -> impl Iterator<Item = &Bookmark> {
    let root_of = |bookmark: &Bookmark| outline.folders[bookmark.parent].root;
    outline.bookmarks.iter().filter(move |bookmark| root_of(bookmark) == Some(Role::Toolbar))
}

fn occurrences<'a>(urls: impl Iterator<Item = &'a Text>) -> HashMap<Text, usize> {
    let mut counts = HashMap::with_capacity(urls.size_hint().0);
    urls.for_each(|url| *counts.entry(url.clone()).or_default() += 1);
    counts
}
