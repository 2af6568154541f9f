//! Finding links by words. Nothing here touches a file.
//!
//! Each link is one document in an `Index`. Its text is **folded**: case and accents are removed,
//! so that `Crème` is found by `creme`. Search and every `where` that holds words use the same
//! documents, so the two always agree on what matches.

mod closest;
mod filler;
pub mod folder_model;
mod query;
mod rank;
pub mod topics;
pub mod visited;
pub mod word_forms;
mod wordings;
mod words;

#[cfg(test)]
mod tests;

use std::ops::Range;

pub use query::Query;
pub use rank::Hits;
pub use wordings::Wordings;

use self::SearchField::{Folder, Note, Tags, Title, Url};
use crate::model::Timestamp;
use crate::model::secrets::mask_secrets;
use crate::model::text::{fold_into, fold_url_into};

/// A document's parts, in the order in which they are added.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum SearchField {
    Title,
    Tags,
    Folder,
    /// Notes and keywords.
    Note,
    Url,
}

/// How many documents are scanned at a time. It is small in tests, so that their few documents span
/// several blocks.
const BLOCK: usize = if cfg!(test) { 2 } else { 512 };
const FIELDS: [SearchField; 5] = [Title, Tags, Folder, Note, Url];

/// The fields in which a search looks.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everything,
    Only(SearchField),
}

impl Scope {
    fn has(self, field: SearchField) -> bool {
        self == Scope::Everything || self == Scope::Only(field)
    }
}

/// Numbered documents, with all their text folded into one string that is quick to scan.
/// Each value stands on a line of its own.
pub struct Index {
    folded: String,
    /// Where each field of each document starts in `folded`, and finally where the last one ends.
    starts: Vec<usize>,
    added: Vec<Option<Timestamp>>,
}

#[derive(Clone, Copy)]
pub struct Document<'a> {
    index: &'a Index,
    number: usize,
}

impl Index {
    pub fn with_capacity(documents: usize) -> Index {
        let mut starts = Vec::with_capacity(documents * FIELDS.len() + 1);
        starts.push(0);
        Index { folded: String::new(), starts, added: Vec::with_capacity(documents) }
    }

    /// Removes every document.
    fn clear(&mut self) {
        self.folded.clear();
        self.starts.truncate(1);
        self.added.clear();
    }

    /// Adds a value to the document that is being built. Fields must be added in the order of
    /// `SearchField`.
    pub fn add(&mut self, field: SearchField, text: &str) {
        self.start(field);
        let text = mask_secrets(text);
        fold_into(&mut self.folded, &text);
        self.folded.push('\n');
        // People whose keyboard has no `ö` type `oe` as well as `o`, so index both spellings.
        if !text.is_ascii() && text.contains(|c| "äöüøåÄÖÜØÅ".contains(c)) {
            let spellings = [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ø', "oe"), ('å', "aa")];
            let respell = |text: String, (letter, spelling)| text.replace(letter, spelling);
            let spelt = spellings.into_iter().fold(text.to_lowercase(), respell);
            fold_into(&mut self.folded, &spelt);
            self.folded.push('\n');
        }
    }

    /// Adds the URL, which completes the document.
    pub fn finish(&mut self, url: &str, added_at: Option<Timestamp>) {
        self.start(Url);
        fold_url_into(&mut self.folded, url);
        self.folded.push('\n');
        self.starts.push(self.folded.len());
        self.added.push(added_at);
    }

    /// Moves on to `field`, leaving empty any field that was skipped.
    fn start(&mut self, field: SearchField) {
        let count = self.added.len() * FIELDS.len() + field as usize + 1;
        self.starts.resize(count.max(self.starts.len()), self.folded.len());
    }

    pub fn len(&self) -> usize {
        self.added.len()
    }

    /// Runs of documents whose text fits in a processor's cache. Scanning one run for all words
    /// before going on to the next is several times quicker than scanning the whole index for each
    /// word.
    fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.len()).step_by(BLOCK).map(|start| start..self.len().min(start + BLOCK))
    }

    /// Where the text of these documents lies.
    fn span(&self, documents: Range<usize>) -> Range<usize> {
        self.starts[documents.start * FIELDS.len()]..self.starts[documents.end * FIELDS.len()]
    }

    pub fn document(&self, number: usize) -> Document<'_> {
        Document { index: self, number }
    }
}

impl<'a> Document<'a> {
    fn fields(self, fields: Range<usize>) -> &'a str {
        let starts = &self.index.starts[self.number * FIELDS.len()..];
        &self.index.folded[starts[fields.start]..starts[fields.end]]
    }

    fn field(self, field: SearchField) -> &'a str {
        self.fields(field as usize..field as usize + 1)
    }

    fn text(self, scope: Scope) -> &'a str {
        match scope {
            Scope::Everything => self.fields(0..FIELDS.len()),
            Scope::Only(field) => self.field(field),
        }
    }

    /// The length of the first title. A link with several copies has a title for each.
    fn title_length(self) -> usize {
        self.field(Title).lines().next().map_or(0, str::len)
    }
}
