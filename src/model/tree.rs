//! A source's bookmarks as the browser holds them.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Text, Timestamp, is_default, named_enum};

/// Folders nested deeper than this are refused, which bounds every recursion over a tree.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub roots: Vec<Node>,
    pub family: Family,
}

/// Whose format a tree was read from, where that matters for the way back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Family {
    Chromium,
    Firefox,
    Safari,
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Link(Arc<Link>),
    Folder(Box<Folder>),
    Separator(Arc<Separator>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Separator {
    pub guid: Option<Text>,
    /// Chromium's number for it.
    pub browser_id: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folder {
    pub title: Text,
    pub role: Option<Role>,
    /// A root of a signed-in Chrome's account bookmarks, which stand beside the device's.
    pub in_account: bool,
    pub added_at: Option<Timestamp>,
    pub guid: Option<Text>,
    /// Chromium's number for it.
    pub browser_id: Option<u64>,
    pub metadata: Option<Box<Metadata>>,
    pub children: Vec<Node>,
}

named_enum! {
    /// The built-in folders that browsers treat specially.
    Role { Toolbar = "toolbar", Menu = "menu", Other = "other", Mobile = "mobile", ReadingList = "reading-list" }
}

/// Whether this is what some browser calls its toolbar in English.
pub fn is_toolbar_name(name: &str) -> bool {
    Role::usually_named(name) == Some(Role::Toolbar)
}

pub const FIREFOX_NOTE: &str = "bookmarkProperties/description";

pub struct FirefoxRoot {
    pub role: Role,
    pub guid: &'static str,
    pub name_in_backup: &'static str,
    pub label: &'static str,
}

impl Role {
    pub fn usually_named(name: &str) -> Option<Role> {
        const NAMES: &[(&str, Role)] = &[
            ("Bookmarks bar", Role::Toolbar),
            ("Bookmarks Toolbar", Role::Toolbar),
            ("Favorites bar", Role::Toolbar),
            ("Favorites", Role::Toolbar),
            ("Other bookmarks", Role::Other),
            ("Other favorites", Role::Other),
            ("Bookmarks Menu", Role::Menu),
            ("Mobile bookmarks", Role::Mobile),
        ];
        NAMES.iter().find(|(usual, _)| name.eq_ignore_ascii_case(usual)).map(|(_, role)| *role)
    }
    /// Firefox's roots, in its own order.
    #[rustfmt::skip]
    pub const FIREFOX: [FirefoxRoot; 4] = [
        FirefoxRoot { role: Role::Menu, guid: "menu________", name_in_backup: "bookmarksMenuFolder", label: "Bookmarks Menu" },
        FirefoxRoot { role: Role::Toolbar, guid: "toolbar_____", name_in_backup: "toolbarFolder", label: "Bookmarks Toolbar" },
        FirefoxRoot { role: Role::Other, guid: "unfiled_____", name_in_backup: "unfiledBookmarksFolder", label: "Other Bookmarks" },
        FirefoxRoot { role: Role::Mobile, guid: "mobile______", name_in_backup: "mobileFolder", label: "Mobile Bookmarks" },
    ];
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub url: Text,
    pub title: Text,
    pub added_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
    pub guid: Option<Text>,
    /// Chromium's number for it.
    pub browser_id: Option<u64>,
    /// Boxed, because most links have none.
    pub metadata: Option<Box<Metadata>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    #[serde(skip_serializing_if = "is_default")]
    pub tags: Vec<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub note: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub keyword: Option<Text>,
    /// The form data that a keyword search sends.
    #[serde(skip_serializing_if = "is_default")]
    pub post_data: Option<Text>,
    /// Firefox allows several for a URL, but its backup holds one.
    #[serde(skip)]
    pub further_keywords: usize,
    /// What else an HTML file said of it, such as its icon. Written back, and never stored.
    #[serde(skip)]
    pub attributes: Vec<(Text, Text)>,
}

impl Metadata {
    pub fn boxed(self) -> Option<Box<Metadata>> {
        (self != Metadata::default()).then(|| Box::new(self))
    }
}

impl Link {
    pub fn tags(&self) -> &[Text] {
        self.metadata.as_ref().map_or(&[], |metadata| &metadata.tags)
    }

    pub fn note(&self) -> Option<&Text> {
        self.metadata.as_ref()?.note.as_ref()
    }

    /// The part of its metadata that the state keeps.
    pub fn lasting_metadata(&self) -> Option<Box<Metadata>> {
        let own = self.metadata.as_deref()?;
        Metadata { further_keywords: 0, attributes: Vec::new(), ..own.clone() }.boxed()
    }

    /// Firefox's saved searches stay in the tree, to be written back, but are no bookmarks.
    pub fn is_bookmark(&self) -> bool {
        !self.url.starts_with("place:")
    }
}

impl Folder {
    pub fn without_children(&self) -> Folder {
        Folder {
            title: self.title.clone(),
            guid: self.guid.clone(),
            metadata: self.metadata.clone(),
            children: Vec::new(),
            ..*self
        }
    }
    pub fn named(title: &str, children: Vec<Node>) -> Folder {
        Folder { title: title.into(), children, ..Folder::default() }
    }
}

impl From<Link> for Node {
    fn from(link: Link) -> Node {
        Node::Link(Arc::new(link))
    }
}

impl From<Separator> for Node {
    fn from(separator: Separator) -> Node {
        Node::Separator(Arc::new(separator))
    }
}

impl From<Folder> for Node {
    fn from(folder: Folder) -> Node {
        Node::Folder(Box::new(folder))
    }
}

impl Tree {
    pub fn of(roots: Vec<Node>) -> Tree {
        Tree { roots, family: Family::Other }
    }

    pub fn top_folders(&self) -> impl Iterator<Item = &Folder> {
        self.roots.iter().filter_map(|node| match node {
            Node::Folder(folder) => Some(&**folder),
            _ => None,
        })
    }

    /// The first root with this role: the device's, where the account has one too.
    pub fn root(&self, role: Role) -> Option<&Folder> {
        self.top_folders().find(|folder| folder.role == Some(role))
    }

    /// The role of the top folder of this name, or that one of this name would have.
    pub fn role_of(&self, name: &str) -> Option<Role> {
        match self.top_folders().find(|folder| *folder.title == *name) {
            Some(folder) => folder.role,
            None => Role::usually_named(name).filter(|role| self.root(*role).is_none()),
        }
    }

    /// The roots with those of one role made one, as a file has to hold them.
    pub fn joined_roots(&self) -> Vec<Node> {
        let mut joined: Vec<Node> = Vec::new();
        for root in &self.roots {
            match (joined.last_mut(), root) {
                (Some(Node::Folder(last)), Node::Folder(next))
                    if next.in_account && last.role == next.role && next.role.is_some() =>
                {
                    last.children.extend(next.children.iter().cloned());
                }
                _ => joined.push(root.clone()),
            }
        }
        joined
    }
}

/// Builds folders from links that each name their own.
#[derive(Default)]
pub struct Filed {
    nodes: Vec<Node>,
    /// By name: where each stands in `nodes`, and what it holds so far.
    subfolders: HashMap<String, (usize, Filed)>,
}

impl Filed {
    pub fn push<'a>(&mut self, folder: impl Iterator<Item = &'a str>, link: Arc<Link>) {
        folder.fold(self, Filed::subfolder).nodes.push(Node::Link(link));
    }

    fn subfolder(&mut self, name: &str) -> &mut Filed {
        let (_, filed) = self.subfolders.entry(name.into()).or_insert_with(|| {
            // Holds its place until `into_nodes`.
            self.nodes.push(Node::Separator(Arc::default()));
            (self.nodes.len() - 1, Filed::default())
        });
        filed
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn into_nodes(mut self) -> Vec<Node> {
        for (name, (index, filed)) in self.subfolders {
            self.nodes[index] = Folder::named(&name, filed.into_nodes()).into();
        }
        self.nodes
    }
}
