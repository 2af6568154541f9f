//! Building a tree from formats that are flat lists with a folder column.

use std::sync::Arc;

use super::ParseLog;
use crate::model::tree::{Filed, MAX_DEPTH, Metadata};
use crate::model::{FolderPath, Link, Text, Timestamp, Tree};

/// Pocket's name for the list of what was read.
pub const READ_ARCHIVE: &str = "Read Archive";

/// A heading names the folder of every link below it, so a runaway one is cut.
pub const MAX_HEADING_CHARS: usize = 1000;

#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub folder: Option<&'a str>,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
    pub note: Option<&'a str>,
    pub read: bool,
}

impl Row<'_> {
    pub fn into_link(self) -> Link {
        let Row { url, title, added_at, tags, note, read, .. } = self;
        let metadata =
            Metadata { tags, note: note.map(Text::from), read, ..Metadata::default() }.boxed();
        Link { url: url.into(), title: title.into(), added_at, metadata, ..Link::default() }
    }
}

#[derive(Default)]
pub struct Rows {
    filed: Filed,
    has_date: bool,
}

impl Rows {
    /// A `/` in the folder separates names, unless it is written `\/`.
    pub fn push(&mut self, row: Row) {
        let names = row.folder.map(FolderPath::segments).unwrap_or_default();
        self.file(names.iter().map(String::as_str).collect(), &row.into_link().into());
    }

    pub fn file(&mut self, mut names: Vec<&str>, link: &Arc<Link>) {
        let too_deep = (names.len() > MAX_DEPTH).then(|| names.split_off(MAX_DEPTH - 1).join("/"));
        self.has_date |= link.added_at.is_some();
        self.filed.push(names.into_iter().chain(too_deep.as_deref()), link.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.filed.is_empty()
    }

    pub fn warn_if_undated(&self, log: &mut ParseLog) {
        if !self.has_date && !self.is_empty() && !log.has_bad_dates() {
            log.warn("no dates were found, so the links count as undated; a date is read from a column or key such as date_added".into());
        }
    }

    pub fn into_tree(self) -> Tree {
        Tree::of(self.filed.into_nodes())
    }
}

pub fn split_tags(tags: &str, separators: &[char]) -> Vec<Text> {
    tags.split(separators).map(str::trim).filter(|tag| !tag.is_empty()).map(Text::from).collect()
}
