//! The collection as a person would see it: every link with its copies, as the sources are now
//! and with the waiting edits made. Pure. Selections, sweeps and search all look at this.

mod build;
mod documents;

use std::sync::OnceLock;

use crate::lifecycle::state::Edition;
use crate::lifecycle::{Position, State};
use crate::model::{Bookmark, FolderPath, Reading, Scan, SourceId, Text};
use crate::search::Index;

/// Entries are numbered. The first are the state's items, by position; the rest are links
/// that have not been taken in.
pub struct Catalog {
    scans: Vec<Scan>,
    edition: Edition,
    copies: Vec<Copy>,
    /// Where each entry's copies start, and where the last one's end.
    starts: Vec<usize>,
    index: OnceLock<Index>,
}

#[derive(Clone, Debug)]
pub struct Copy {
    pub source: SourceId,
    pub folder: Option<FolderPath>,
    pub title: Text,
    pub presence: Presence,
    pub on_toolbar: bool,
    pub in_saved_tabs: bool,
    /// In a folder that has an earlier sibling of its name, or below one.
    pub in_twin: bool,
    /// False in a profile that was never taken in. Such a copy is shown by search and protects
    /// its link from a sweep, but nothing is done to it.
    pub is_known: bool,
    /// Its place in what `cover::locate` gives for the item.
    pub slot: u32,
    /// Which scan, and where in its bookmarks.
    live: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// In the source, or on its way there.
    Stays,
    /// Dropped, and still in the source.
    Leaving,
    /// No longer in the source. Listed only for a link that has no other copy.
    Gone,
}

impl Catalog {
    pub fn is_of(&self, state: &State, scans: &[Scan]) -> bool {
        self.edition == *state.edition()
            && self.scans.len() == scans.len()
            && self.scans.iter().zip(scans).all(|(old, new)| old.is_same_as(new))
    }

    pub fn scans(&self) -> &[Scan] {
        &self.scans
    }

    pub fn reading_of(&self, source: &SourceId) -> Option<&Reading> {
        self.scans.iter().find(|scan| scan.source.id == *source)?.outcome.as_deref().ok()
    }

    /// The copy's place in its source. One that is not there yet is numbered past the end.
    pub fn number_in_source(&self, entry: usize, copy: &Copy) -> usize {
        let past_the_end =
            || self.reading_of(&copy.source).map_or(0, |own| own.outline.bookmarks.len()) + entry;
        self.place_of(copy).map_or_else(past_the_end, |(_, at)| at)
    }

    pub fn entry_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn copies(&self, entry: usize) -> &[Copy] {
        &self.copies[self.starts[entry]..self.starts[entry + 1]]
    }

    pub fn known_copies(&self, position: Position) -> impl Iterator<Item = &Copy> {
        self.copies(position).iter().filter(|copy| copy.is_known)
    }

    /// Whether no source holds the link any more.
    pub fn is_gone(&self, entry: usize) -> bool {
        self.copies(entry).iter().all(|copy| copy.presence == Presence::Gone)
    }

    pub fn is_on_toolbar(&self, position: Position) -> bool {
        self.copies(position).iter().any(|copy| copy.on_toolbar)
    }

    /// The copy's source as it was read, and the copy's place in its bookmarks.
    pub fn place_of(&self, copy: &Copy) -> Option<(&Reading, usize)> {
        let (scan, at) = copy.live?;
        Some((self.scans[scan as usize].outcome.as_deref().ok()?, at as usize))
    }

    pub fn bookmark(&self, copy: &Copy) -> Option<&Bookmark> {
        self.place_of(copy).map(|(reading, at)| &reading.outline.bookmarks[at])
    }
}
