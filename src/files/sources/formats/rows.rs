//! Building a tree from formats that are flat lists with a folder column.

use std::sync::Arc;

use super::parse_log::{MAX_ENTRIES, ParseLog, paths_too_long};
use crate::model::tree::{Filed, MAX_DEPTH, Metadata};
use crate::model::{Failure, FolderPath, Link, Text, Timestamp, Tree};

/// Pocket's name for the list of what was read.
pub const READ_ARCHIVE: &str = "Read Archive";

/// A heading names the folder of every link below it, so a runaway one is cut.
pub const MAX_HEADING_CHARS: usize = 1000;
const MAX_PATH_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub folder: Option<&'a str>,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
    pub note: Option<&'a str>,
    pub read: bool,
    pub private: bool,
    /// Delicious and Pinboard mark a link so. It is kept as their HTML spells it.
    pub to_read: bool,
}

impl Row<'_> {
    pub fn into_link(self) -> Link {
        let Row { url, title, added_at, tags, note, read, private, to_read, .. } = self;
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
    /// Once there are more than a file may hold, nothing more is filed, and `into_tree` refuses.
    folder_count: usize,
    has_overlong_path: bool,
}

impl Rows {
    pub fn push(&mut self, row: Row) {
        self.file_at(row.folder.unwrap_or_default(), &row.into_link().into());
    }

    /// A `/` in the path separates names, unless it is written `\/`.
    pub fn file_at(&mut self, path: &str, link: &Arc<Link>) {
        if path.len() > MAX_PATH_BYTES {
            self.has_overlong_path = true;
            return;
        }
        let names = if path.is_empty() { Vec::new() } else { FolderPath::segments(path) };
        self.file(names.iter().map(String::as_str).collect(), link);
    }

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
        if !self.has_date && !self.is_empty() && !log.has_bad_dates() {
            log.warn("no dates were found, so the links count as undated; a date is read from a column or key such as date_added".into());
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
