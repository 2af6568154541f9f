//! Building a tree from formats that are flat lists with a folder column.

use crate::model::tree::{Filed, MAX_DEPTH, Metadata};
use crate::model::{FolderPath, Link, Text, Timestamp, Tree};

#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub folder: Option<&'a str>,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
    pub note: Option<&'a str>,
}

#[derive(Default)]
pub struct Rows(Filed);

impl Rows {
    /// A `/` in the folder separates names, unless it is written `\/`.
    pub fn push(&mut self, Row { url, title, folder, added_at, tags, note }: Row) {
        let metadata = Metadata { tags, note: note.map(Text::from), ..Metadata::default() }.boxed();
        let link =
            Link { url: url.into(), title: title.into(), added_at, metadata, ..Link::default() };
        let mut names = folder.map(FolderPath::segments).unwrap_or_default();
        if names.len() > MAX_DEPTH {
            let rest = names.split_off(MAX_DEPTH - 1).join("/");
            names.push(rest);
        }
        self.0.push(names.iter().map(String::as_str), link.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn into_tree(self) -> Tree {
        Tree::of(self.0.into_nodes())
    }
}

pub fn split_tags(tags: &str, separators: &[char]) -> Vec<Text> {
    tags.split(separators).map(str::trim).filter(|tag| !tag.is_empty()).map(Text::from).collect()
}
