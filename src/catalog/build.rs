//! Joining the state to the sources.

use foldhash::{HashSet, HashSetExt};

use super::{Catalog, Copy, Presence};
use crate::lifecycle::{Item, State};
use crate::model::threads::halves;
use crate::model::tree::is_toolbar_name;
use crate::model::{Bookmark, FolderPath, Role, Scan, SourceId, Timestamp};
use crate::plan::cover::{Located, locate};

impl Catalog {
    pub fn new(state: &State, scans: &[Scan]) -> Catalog {
        let items = state.items();
        let (mut entries, later) =
            halves(items.len(), |half| Entries::of(&items[half], state, scans));
        entries.append(later);
        entries.add_unclaimed(scans);
        Catalog {
            scans: scans.to_vec(),
            edition: state.edition().clone(),
            copies: entries.copies,
            starts: [0].into_iter().chain(entries.ends).collect(),
            index: Default::default(),
        }
    }
}

/// Some of a catalog's entries, while it is being built.
#[derive(Default)]
struct Entries {
    copies: Vec<Copy>,
    /// Where each entry's copies end.
    ends: Vec<usize>,
    /// The bookmarks that belong to an item, as `Copy::live` names them.
    claimed: Vec<(u32, u32)>,
}

impl Entries {
    fn of(items: &[Item], state: &State, scans: &[Scan]) -> Entries {
        let mut entries = Entries::default();
        for item in items {
            let start = entries.copies.len();
            entries.add_live(scans, &item.url, |source| state.has_seen(item, source));
            entries.claim_from(start);
            let found = &entries.copies[start..];
            let is_found = |source: &SourceId| found.iter().any(|copy| copy.source == *source);
            // Most items are just what the sources show, which spares them the general way.
            if !item.copies().is_empty()
                || !item.sources.iter().all(|entry| is_found(&entry.source))
            {
                entries.copies.truncate(start);
                entries.copies.append(&mut edited_copies(state, item, scans));
                // A browser may have respelt a link that we added.
                entries.claim_from(start);
            }
            entries.ends.push(entries.copies.len());
        }
        entries
    }

    fn claim_from(&mut self, start: usize) {
        self.claimed.extend(self.copies[start..].iter().filter_map(|copy| copy.live));
    }

    fn append(&mut self, later: Entries) {
        self.ends.extend(later.ends.iter().map(|end| end + self.copies.len()));
        self.copies.extend(later.copies);
        self.claimed.extend(later.claimed);
    }

    /// An entry for each link that has not been taken in.
    fn add_unclaimed(&mut self, scans: &[Scan]) {
        let mut is_claimed: Vec<_> =
            scans.iter().map(|scan| vec![false; scan.bookmarks().len()]).collect();
        for &(scan, at) in &self.claimed {
            is_claimed[scan as usize][at as usize] = true;
        }
        let mut listed = HashSet::new();
        for (scan, is_claimed) in scans.iter().zip(is_claimed) {
            for (bookmark, is_claimed) in scan.bookmarks().iter().zip(is_claimed) {
                if !is_claimed && listed.insert(&bookmark.link.url) {
                    self.add_live(scans, &bookmark.link.url, |_| false);
                    self.ends.push(self.copies.len());
                }
            }
        }
    }

    fn add_live(&mut self, scans: &[Scan], url: &str, is_known: impl Fn(&SourceId) -> bool) {
        let start = self.copies.len();
        for (number, scan) in scans.iter().enumerate() {
            let Ok(reading) = &scan.outcome else { continue };
            for at in reading.outline.copies_of(url) {
                let Bookmark { link, folder, on_toolbar, parent, .. } =
                    &reading.outline.bookmarks[at];
                let entry = &reading.outline.folders[*parent];
                self.copies.push(Copy {
                    source: scan.source.id.clone(),
                    folder: folder.clone(),
                    title: link.title.clone(),
                    presence: Presence::Stays,
                    on_toolbar: *on_toolbar,
                    in_saved_tabs: entry.is_saved_tabs,
                    in_twin: entry.twin.is_some(),
                    is_known: is_known(&scan.source.id),
                    slot: (self.copies.len() - start) as u32,
                    live: Some((number as u32, at as u32)),
                });
            }
        }
    }
}

fn edited_copies(state: &State, item: &Item, scans: &[Scan]) -> Vec<Copy> {
    let mut copies = Vec::new();
    for (Located { copy, live }, slot) in locate(item, scans, Timestamp(0)).into_iter().zip(0..) {
        let Some(spot) = copy.filed(item) else { continue };
        let presence = match (copy.is_dropped(item), &copy.seen) {
            (false, _) => Presence::Stays,
            (true, Some(_)) => Presence::Leaving,
            (true, None) => Presence::Gone,
        };
        let is_toolbar = |folder| is_toolbar(item, &copy.source, folder, scans);
        let entry = live.and_then(|(scan, at)| {
            let outline = &scans[scan].outcome.as_ref().ok()?.outline;
            Some(&outline.folders[outline.bookmarks[at].parent])
        });
        copies.push(Copy {
            in_saved_tabs: entry.is_some_and(|own| own.is_saved_tabs && own.path == spot.folder),
            in_twin: spot.twin.is_some(),
            on_toolbar: presence != Presence::Gone && spot.folder.as_ref().is_some_and(is_toolbar),
            is_known: state.has_seen(item, &copy.source),
            source: copy.source.clone(),
            folder: spot.folder,
            title: spot.title,
            presence,
            slot,
            live: live.map(|(scan, at)| (scan as u32, at as u32)),
        });
    }
    if copies.iter().any(|copy| copy.presence != Presence::Gone && copy.is_known) {
        copies.retain(|copy| copy.presence != Presence::Gone);
    } else if !copies.iter().any(|copy| copy.is_known) {
        copies.extend(last_recorded(item));
    }
    copies
}

/// Where the link was before it left.
fn last_recorded(item: &Item) -> impl Iterator<Item = Copy> {
    item.sources.iter().flat_map(move |entry| {
        item.folders_in(entry).iter().map(move |folder| Copy {
            source: entry.source.clone(),
            folder: folder.clone(),
            title: item.own_title(),
            presence: Presence::Gone,
            on_toolbar: false,
            in_saved_tabs: false,
            in_twin: false,
            is_known: true,
            slot: u32::MAX,
            live: None,
        })
    })
}

/// The toolbar is a role. Its name decides only where the source cannot be asked.
fn is_toolbar(item: &Item, source: &SourceId, folder: &FolderPath, scans: &[Scan]) -> bool {
    let scan = scans.iter().find(|scan| scan.source.id == *source);
    match scan.and_then(|scan| scan.outcome.as_ref().ok()) {
        Some(reading) => reading.tree.root(Role::Toolbar).is_some_and(|bar| *bar.title == **folder),
        None => {
            is_toolbar_name(folder)
                || item.sources.iter().any(|entry| entry.toolbar.as_ref() == Some(folder))
        }
    }
}
