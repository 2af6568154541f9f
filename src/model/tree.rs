//! A source's bookmarks as the browser holds them.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{Text, Timestamp, UnknownFields, is_default, named_enum};

/// Folders nested deeper than this are refused, which bounds every recursion over a tree.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub roots: Vec<Node>,
    pub family: Family,
}

/// Which browser's format a tree was read from. An export has to suit that browser.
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

/// The name of the annotation in which older versions of Firefox kept a note.
pub const FIREFOX_NOTE: &str = "bookmarkProperties/description";

/// One of Firefox's four built-in folders, with the names that Firefox has for it.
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

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    /// A read-later service marks it as read or archived.
    #[serde(skip_serializing_if = "is_default")]
    pub read: bool,
    /// A bookmarking service marks it as not public.
    #[serde(skip_serializing_if = "is_default")]
    pub private: bool,
    /// How many keywords the URL has besides `keyword`. Firefox allows several, but its backup
    /// format holds only one.
    #[serde(skip)]
    pub further_keywords: usize,
    /// The other attributes that an HTML file gave the entry, such as its icon. They are written
    /// back in an export, and never stored in the state.
    #[serde(skip)]
    pub attributes: Vec<(Text, Text)>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Metadata {
    /// Returns `None` if the metadata is empty.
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

    pub fn keyword(&self) -> Option<&Text> {
        self.metadata.as_ref()?.keyword.as_ref()
    }

    pub fn is_private(&self) -> bool {
        self.metadata.as_ref().is_some_and(|metadata| metadata.private)
    }

    /// The part of its metadata that the state keeps.
    pub fn lasting_metadata(&self) -> Option<Box<Metadata>> {
        let metadata = self.metadata.as_deref()?;
        Metadata { further_keywords: 0, attributes: Vec::new(), ..metadata.clone() }.boxed()
    }

    /// Whether typing its keyword fills in its URL, or sends a form.
    pub fn is_keyword_search(&self) -> bool {
        let Some(metadata) = &self.metadata else { return false };
        metadata.post_data.is_some() || (metadata.keyword.is_some() && self.url.contains("%s"))
    }

    /// False for Firefox's saved searches (`place:` URLs). They stay in the tree so that an export
    /// can write them back, but are not treated as bookmarks.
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

impl Node {
    pub fn as_link(&self) -> Option<&Arc<Link>> {
        if let Node::Link(link) = self { Some(link) } else { None }
    }

    pub fn as_folder(&self) -> Option<&Folder> {
        if let Node::Folder(folder) = self { Some(folder) } else { None }
    }

    /// Empty for a separator.
    pub fn title(&self) -> Text {
        match self {
            Node::Link(link) => link.title.clone(),
            Node::Folder(folder) => folder.title.clone(),
            Node::Separator(_) => Text::default(),
        }
    }

    pub fn set_title(&mut self, title: Text) {
        match self {
            Node::Link(link) => Arc::make_mut(link).title = title,
            Node::Folder(folder) => folder.title = title,
            Node::Separator(_) => {}
        }
    }

    pub fn added_at(&self) -> Option<Timestamp> {
        match self {
            Node::Link(link) => link.added_at,
            Node::Folder(folder) => folder.added_at,
            Node::Separator(_) => None,
        }
    }

    pub fn guid(&self) -> Option<&Text> {
        match self {
            Node::Link(link) => link.guid.as_ref(),
            Node::Folder(folder) => folder.guid.as_ref(),
            Node::Separator(separator) => separator.guid.as_ref(),
        }
    }

    pub fn browser_id(&self) -> Option<u64> {
        match self {
            Node::Link(link) => link.browser_id,
            Node::Folder(folder) => folder.browser_id,
            Node::Separator(separator) => separator.browser_id,
        }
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
        self.roots.iter().filter_map(Node::as_folder)
    }

    /// The first root with this role: the device's, where the account has one too.
    pub fn root(&self, role: Role) -> Option<&Folder> {
        self.top_folders().find(|folder| folder.role == Some(role))
    }

    /// The roots, with each of the account's roots merged into the device's root of the same role
    /// just before it. A file can hold only one toolbar, for example.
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

/// Builds a tree from a flat list in which each link names its folder, as in a CSV file.
#[derive(Default)]
pub struct Filed {
    nodes: Vec<Node>,
    /// For each subfolder's name: its index in `nodes`, and what it holds so far.
    subfolders: HashMap<String, (usize, Filed)>,
}

impl Filed {
    /// Adds the link to the folder with this path, and returns how many folders had to be made.
    pub fn push<'a>(&mut self, names: impl Iterator<Item = &'a str>, link: Arc<Link>) -> usize {
        let (mut folder, mut made) = (self, 0);
        for name in names {
            folder = folder.subfolder(name);
            made += usize::from(folder.is_empty());
        }
        folder.nodes.push(Node::Link(link));
        made
    }

    fn subfolder(&mut self, name: &str) -> &mut Filed {
        let (_, filed) = self.subfolders.entry(name.into()).or_insert_with(|| {
            // A placeholder, which `into_nodes` replaces with the finished folder.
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
