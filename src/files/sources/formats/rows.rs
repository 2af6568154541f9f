//! Building a tree from formats that are flat lists with a folder column.

use std::sync::Arc;

use super::parse_log::{MAX_ENTRIES, ParseLog, Problem, paths_too_long};
use crate::model::tree::{Filed, MAX_DEPTH, Metadata};
use crate::model::{Failure, FolderPath, Link, Text, Timestamp, Tree};

/// Pocket's name for the list of what was read.
pub const READ_ARCHIVE: &str = "Read Archive";

/// A heading is stored with every link below it, so an overlong heading is cut.
pub const MAX_HEADING_CHARS: usize = 1000;
const MAX_PATH_BYTES: usize = 1 << 20;

/// One link as a flat format describes it.
#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
    pub note: Option<&'a str>,
    pub read: bool,
    pub private: bool,
    /// Delicious's and Pinboard's "to read" mark. It is kept as the `TOREAD` attribute of their
    /// HTML.
    pub to_read: bool,
}

impl Row<'_> {
    pub fn into_link(self) -> Link {
        let Row { url, title, added_at, tags, note, read, private, to_read } = self;
        let attributes = if to_read { vec![("TOREAD".into(), "1".into())] } else { Vec::new() };
        let note = note.map(Text::from);
        let metadata =
            Metadata { tags, note, read, private, attributes, ..Metadata::default() }.boxed();
        Link { url: url.into(), title: title.into(), added_at, metadata, ..Link::default() }
    }
}

#[derive(Default)]
pub struct Rows {
    filed: Filed,
    has_date: bool,
    /// Once this exceeds the limit on entries, nothing more is filed, and `into_tree` fails.
    folder_count: usize,
    has_overlong_path: bool,
}

impl Rows {
    pub fn push(&mut self, row: Row) {
        self.file(Vec::new(), &row.into_link().into());
    }

    /// Files a link under a path. A `/` in the path separates names, unless it is written `\/`.
    pub fn file_at(&mut self, path: &str, link: &Arc<Link>) {
        if path.len() > MAX_PATH_BYTES {
            self.has_overlong_path = true;
            return;
        }
        let names = if path.is_empty() { Vec::new() } else { FolderPath::segments(path) };
        self.file(names.iter().map(String::as_str).collect(), link);
    }

    /// Files a link under the folders `names`. Names beyond the greatest depth are joined into one.
    pub fn file(&mut self, mut names: Vec<&str>, link: &Arc<Link>) {
        if self.folder_count > MAX_ENTRIES {
            return;
        }
        let too_deep = (names.len() > MAX_DEPTH).then(|| names.split_off(MAX_DEPTH - 1).join("/"));
        self.has_date |= link.added_at.is_some();
        let names = names.into_iter().chain(too_deep.as_deref());
        self.folder_count += self.filed.push(names, link.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.filed.is_empty()
    }

    pub fn warn_if_undated(&self, log: &mut ParseLog) {
        let has_bad_dates = log.has(Problem::UnreadableDate) || log.has(Problem::AmbiguousDate);
        if !self.has_date && !self.is_empty() && !has_bad_dates {
            log.warn("no dates were found, so the links count as undated; a date is read from a column or key such as date_added");
        }
    }

    pub fn into_tree(self, log: &mut ParseLog) -> Result<Tree, Failure> {
        if self.has_overlong_path {
            return Err(paths_too_long());
        }
        (0..self.folder_count).try_for_each(|_| log.admit())?;
        Ok(Tree::of(self.filed.into_nodes()))
    }
}
