//! Building a tree from formats that are flat lists with a folder column.

use std::collections::HashMap;

use crate::model::address::scheme;
use crate::model::tree::Metadata;
use crate::model::{Folder, Link, Node, Text, Timestamp, Tree};

#[derive(Default)]
pub struct Row<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub folder: Option<&'a str>,
    pub added_at: Option<Timestamp>,
    pub tags: Vec<Text>,
}

#[derive(Default)]
pub struct Rows {
    roots: Vec<Node>,
    folders: HashMap<String, usize>,
}

impl Rows {
    /// A folder's path stays one name: only its writer knew which `/` were separators.
    pub fn push(&mut self, Row { url, title, folder, added_at, tags }: Row) {
        let metadata = Metadata { tags, ..Metadata::default() }.boxed();
        let link =
            Link { url: url.into(), title: title.into(), added_at, last_used_at: None, metadata };
        let Some(name) = folder else { return self.roots.push(Node::Link(link)) };
        let index = *self.folders.entry(name.to_owned()).or_insert_with(|| {
            self.roots.push(Folder::named(name, Vec::new()).into());
            self.roots.len() - 1
        });
        if let Node::Folder(folder) = &mut self.roots[index] {
            folder.children.push(Node::Link(link));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    pub fn into_tree(self) -> Tree {
        Tree::of(self.roots)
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
