//! A source's bookmarks as the browser holds them, and the flat list made from that.

use super::{FolderPath, Text, Timestamp};

/// Folders nested deeper than this are refused, which bounds every recursion over a tree.
pub const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub roots: Vec<Node>,
    /// Read from Firefox's database or backup, so it can go back as a backup.
    pub from_firefox: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Link(Link),
    Folder(Box<Folder>),
    Separator,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folder {
    pub title: Text,
    pub role: Option<Role>,
    pub added_at: Option<Timestamp>,
    pub guid: Option<Text>,
    pub children: Vec<Node>,
}

/// The built-in folders that browsers treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Toolbar,
    Menu,
    Other,
    Mobile,
    ReadingList,
}

pub struct FirefoxRoot {
    pub role: Role,
    pub guid: &'static str,
    pub name_in_backup: &'static str,
    pub label: &'static str,
}

impl Role {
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
    /// Boxed, because most links have none.
    pub metadata: Option<Box<Metadata>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub tags: Vec<Text>,
    pub keyword: Option<Text>,
    /// The form data that a keyword search sends.
    pub post_data: Option<Text>,
    pub guid: Option<Text>,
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

    /// Firefox's saved searches stay in the tree, to be written back, but are no bookmarks.
    pub fn is_bookmark(&self) -> bool {
        !self.url.starts_with("place:")
    }
}

/// A link with its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub link: Link,
    pub folder: Option<FolderPath>,
    pub on_toolbar: bool,
}

impl Folder {
    pub fn named(title: &str, children: Vec<Node>) -> Folder {
        Folder { title: title.into(), children, ..Folder::default() }
    }
}

impl From<Link> for Node {
    fn from(link: Link) -> Node {
        Node::Link(link)
    }
}

impl From<Folder> for Node {
    fn from(folder: Folder) -> Node {
        Node::Folder(Box::new(folder))
    }
}

impl Tree {
    pub fn of(roots: Vec<Node>) -> Tree {
        Tree { roots, from_firefox: false }
    }

    /// Every bookmark, in tree order.
    pub fn bookmarks(&self) -> Vec<Bookmark> {
        let mut found = Vec::new();
        flatten(&self.roots, None, false, &mut found);
        found
    }
}

fn flatten(nodes: &[Node], path: Option<&FolderPath>, on_toolbar: bool, found: &mut Vec<Bookmark>) {
    for node in nodes {
        match node {
            Node::Link(link) if link.is_bookmark() => {
                found.push(Bookmark { link: link.clone(), folder: path.cloned(), on_toolbar });
            }
            Node::Folder(folder) => {
                let path = FolderPath::child(path, &folder.title);
                flatten(&folder.children, Some(&path), folder.role == Some(Role::Toolbar), found);
            }
            Node::Link(_) | Node::Separator => {}
        }
    }
}
