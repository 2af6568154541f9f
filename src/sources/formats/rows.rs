//! Building a tree from formats that are flat lists with a folder column.

use std::collections::HashMap;

use crate::model::FolderPath;
use crate::model::address::scheme;
use crate::model::tree::MAX_DEPTH;
use crate::model::tree::Metadata;
use crate::model::{Folder, Link, Node, Text, Timestamp, Tree};

#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub folder: Option<&'a str>,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
    pub note: Option<&'a str>,
}

/// A folder that is still being filled.
#[derive(Default)]
pub struct Rows {
    nodes: Vec<Node>,
    /// By name: where each stands in `nodes`, and what it holds so far.
    subfolders: HashMap<String, (usize, Rows)>,
}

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
        names.into_iter().fold(self, Rows::subfolder).nodes.push(link.into());
    }

    fn subfolder(&mut self, name: String) -> &mut Rows {
        let (_, rows) = self.subfolders.entry(name).or_insert_with(|| {
            // Holds its place until `into_nodes`.
            self.nodes.push(Node::Separator);
            (self.nodes.len() - 1, Rows::default())
        });
        rows
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    fn into_nodes(mut self) -> Vec<Node> {
        for (name, (index, rows)) in self.subfolders {
            self.nodes[index] = Folder::named(&name, rows.into_nodes()).into();
        }
        self.nodes
    }

    pub fn into_tree(self) -> Tree {
        Tree::of(self.into_nodes())
    }
}

pub fn split_tags(tags: &str, separators: &[char]) -> Vec<Text> {
    tags.split(separators).map(str::trim).filter(|tag| !tag.is_empty()).map(Text::from).collect()
}

/// Whether text that nothing marks as a URL is one. `Note:this` is not.
pub fn looks_like_url(text: &str) -> bool {
    const WITHOUT_SLASHES: &[&str] =
        &["about", "data", "javascript", "magnet", "mailto", "place", "tel", "urn", "view-source"];
    scheme(text).is_some_and(|scheme| {
        let rest = &text[scheme.len() + 1..];
        let is_known = WITHOUT_SLASHES.iter().any(|known| scheme.eq_ignore_ascii_case(known));
        rest.strip_prefix("//")
            .or(is_known.then_some(rest))
            .is_some_and(|rest| !rest.is_empty() && !rest.starts_with(char::is_whitespace))
    })
}

/// `www.a.example/x` as a URL, the way an address bar takes it.
pub fn with_scheme(text: &str) -> Option<String> {
    let host = text.split(['/', '?', '#']).next()?;
    let (name, ending) = host.rsplit_once('.')?;
    let is_host = !name.is_empty()
        && name.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '-')
        && ending.len() > 1
        && ending.chars().all(char::is_alphabetic);
    (is_host && !text.contains(char::is_whitespace)).then(|| format!("https://{text}"))
}
