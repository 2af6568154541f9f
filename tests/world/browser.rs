//! A browser's profile that a test edits as a person would: a whole tree, with its order, its empty
//! folders and its separators. It is Chromium's, unless `Browser::firefox` made it.
//!
//! Trees are written as `a Work[b | c Empty[]] / d`: links by name, folders with their contents, `|`
//! for a separator, and `/` between the toolbar and Other bookmarks.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::firefox::Annotations;
use super::{World, read_json};

pub const BAR: &str = "Bookmarks bar";
pub const HOLDING_NAME: &str = "Dropped (bookmarks-lifecycle)";
pub const HOLDING: &str = "Other bookmarks/Dropped (bookmarks-lifecycle)";
pub const TOOLBAR: Tag = 0;
pub const OTHER: Tag = 1;
/// Vivaldi's separator.
pub const SEPARATOR: &str = "http://bookmark.placeholder.url/";

/// The test's own name for a node, which no sync or import changes.
pub type Tag = usize;

#[derive(Clone, Debug)]
pub struct Node {
    pub id: u64,
    /// In Unix milliseconds.
    pub added: Option<i64>,
    pub title: String,
    /// Empty for a folder.
    pub url: String,
    /// `None` for a root, and for what was deleted.
    pub parent: Option<Tag>,
    pub children: Vec<Tag>,
}

#[derive(Clone)]
pub struct Browser {
    pub profile: PathBuf,
    pub nodes: Vec<Node>,
    pub holding: Option<Tag>,
    pub has_guids: bool,
    /// The title of a link that it will not let the page change.
    pub refuses: Option<String>,
    /// `None` in Chromium.
    pub firefox: Option<Annotations>,
    /// In Unix milliseconds. Without it, what is made gets a date in 2019.
    pub clock: Option<i64>,
    last_id: u64,
}

pub fn url(name: &str) -> String {
    format!("https://a.example/{name}")
}

impl Node {
    pub fn is_folder(&self) -> bool {
        self.url.is_empty()
    }

    pub fn is_link(&self) -> bool {
        !self.is_folder() && self.url != SEPARATOR
    }
}

impl Browser {
    /// Just the two top folders. The file is not saved.
    pub fn blank(profile: PathBuf) -> Browser {
        let mut browser = Browser {
            profile,
            nodes: Vec::new(),
            holding: None,
            has_guids: true,
            refuses: None,
            firefox: None,
            clock: None,
            last_id: 100,
        };
        for root in [BAR, "Other bookmarks"] {
            let (id, added) = browser.fresh_identity();
            browser.nodes.push(Node {
                id,
                added,
                title: root.into(),
                url: String::new(),
                parent: None,
                children: Vec::new(),
            });
        }
        browser
    }

    pub fn of(world: &World, profile: &str, tree: &str) -> Browser {
        let mut browser = Browser::blank(world.path(profile));
        let mut folder = if tree.contains(" / ") || tree.ends_with(" /") { TOOLBAR } else { OTHER };
        for word in tree.replace('[', "[ ").replace(']', " ] ").split_whitespace() {
            match (word, word.strip_suffix('[')) {
                ("/", _) => folder = OTHER,
                ("]", _) => folder = browser.nodes[folder].parent.unwrap(),
                ("|", _) => _ = browser.make(folder, "---", SEPARATOR),
                (_, Some(name)) => folder = browser.make(folder, name, ""),
                (name, None) => _ = browser.make(folder, name, &url(name)),
            }
        }
        browser.save();
        browser
    }

    /// From a file such as `save` writes.
    pub fn read(world: &World, profile: &str, file: &Path) -> Browser {
        let (mut browser, file) = (Browser::of(world, profile, ""), read_json(file));
        browser.fill(TOOLBAR, &file["roots"]["bookmark_bar"]);
        browser.fill(OTHER, &file["roots"]["other"]);
        browser.holding = browser.nodes.iter().position(|node| node.title == HOLDING_NAME);
        browser.save();
        browser
    }

    fn fill(&mut self, tag: Tag, stored: &Value) {
        let text = |key: &str| stored[key].as_str().unwrap_or_default().to_owned();
        let node = &mut self.nodes[tag];
        (node.id, node.title, node.url) = (text("id").parse().unwrap(), text("name"), text("url"));
        node.added =
            text("date_added").parse::<i64>().ok().map(|it| it / 1000 - 11_644_473_600_000);
        for child in stored["children"].as_array().into_iter().flatten() {
            let made = self.make(tag, "", "");
            self.fill(made, child);
        }
    }

    /// Each link is a folder, as `add` takes it, and a URL.
    pub fn new(world: &World, profile: &str, links: &[(&str, &str)]) -> Browser {
        let mut browser = Browser::of(world, profile, "");
        links.iter().for_each(|(folder, url)| browser.add(folder, url));
        browser
    }

    /// Each is younger than the one before: by an hour, or with a `clock` by a second.
    pub fn fresh_identity(&mut self) -> (u64, Option<i64>) {
        self.last_id += 1;
        let serial = self.last_id as i64;
        let added = match self.clock {
            Some(now) => now + serial * 1000,
            None => 1_555_526_400_000 + serial * 3_600_000,
        };
        (self.last_id, Some(added))
    }

    /// Makes a link, or with no URL a folder, at the end of `parent`. The file is not saved.
    pub fn make(&mut self, parent: Tag, title: &str, url: &str) -> Tag {
        let (id, added) = self.fresh_identity();
        self.nodes.push(Node {
            id,
            added,
            title: title.into(),
            url: url.into(),
            parent: None,
            children: Vec::new(),
        });
        self.place(self.nodes.len() - 1, parent, usize::MAX);
        self.nodes.len() - 1
    }

    /// `index` counts the children that are there once the node has been taken out.
    pub fn place(&mut self, tag: Tag, parent: Tag, index: usize) {
        self.detach(tag);
        let children = &mut self.nodes[parent].children;
        children.insert(index.min(children.len()), tag);
        self.nodes[tag].parent = Some(parent);
    }

    pub fn detach(&mut self, tag: Tag) {
        if let Some(parent) = self.nodes[tag].parent.take() {
            self.nodes[parent].children.retain(|child| *child != tag);
        }
    }

    /// The node and all that is in it, in the order of the tree.
    pub fn subtree(&self, tag: Tag) -> Vec<Tag> {
        let inside = self.nodes[tag].children.iter().flat_map(|child| self.subtree(*child));
        [tag].into_iter().chain(inside).collect()
    }

    /// The node, and each folder above it.
    pub fn lineage(&self, tag: Tag) -> Vec<Tag> {
        std::iter::successors(Some(tag), |tag| self.nodes[*tag].parent).collect()
    }

    pub fn all(&self) -> Vec<Tag> {
        [self.subtree(TOOLBAR), self.subtree(OTHER)].concat()
    }

    /// All but the holding folder and what is in it.
    pub fn open(&self) -> Vec<Tag> {
        self.all().into_iter().filter(|tag| !self.is_held(*tag)).collect()
    }

    pub fn is_held(&self, tag: Tag) -> bool {
        self.holding.is_some_and(|holding| self.lineage(tag).contains(&holding))
    }

    /// The first link or folder with this title or URL, outside the holding folder if there is one.
    #[track_caller]
    pub fn find(&self, name: &str) -> Tag {
        let is_named = |tag: &Tag| self.nodes[*tag].title == name || self.nodes[*tag].url == name;
        self.open().into_iter().chain(self.all()).find(is_named).expect("it is in the browser")
    }

    /// A folder is written from its root, or else lies under "Other bookmarks". `|` stands for a `/`
    /// in a name, and `#2` ends the name of a twin. What is missing is made.
    pub fn folder_at(&mut self, path: &str) -> Tag {
        let (mut folder, below) = match path.strip_prefix(BAR) {
            Some(below) => (TOOLBAR, below),
            None => (OTHER, path.trim_start_matches("Other bookmarks")),
        };
        for name in below.split('/').filter(|name| !name.is_empty()) {
            let title = name.trim_end_matches("#2").replace('|', "/");
            let children = self.nodes[folder].children.iter().copied();
            let mut named = children.filter(|child| {
                self.nodes[*child].is_folder() && self.nodes[*child].title == title
            });
            folder = named
                .nth(usize::from(name.ends_with("#2")))
                .unwrap_or_else(|| self.make(folder, &title, ""));
        }
        folder
    }

    /// Its title is the end of its URL. With no URL, just the folder is made.
    pub fn add(&mut self, folder: &str, url: &str) {
        let folder = self.folder_at(folder);
        if !url.is_empty() {
            self.make(folder, url.trim_end_matches('/').rsplit('/').next().unwrap(), url);
        }
        self.save();
    }

    pub fn edit(&mut self, name: &str, change: impl FnOnce(&mut Node)) {
        let tag = self.find(name);
        change(&mut self.nodes[tag]);
        self.save();
    }

    pub fn rename(&mut self, name: &str, title: &str) {
        self.edit(name, |node| node.title = title.into());
    }

    pub fn drag(&mut self, name: &str, folder: &str) {
        let (tag, folder) = (self.find(name), self.folder_at(folder));
        self.place(tag, folder, usize::MAX);
        self.save();
    }

    pub fn delete(&mut self, name: &str) {
        self.detach(self.find(name));
        self.save();
    }

    /// As a sync or an import does.
    pub fn renew_ids(&mut self) {
        for tag in 2..self.nodes.len() {
            self.nodes[tag].id = self.fresh_identity().0;
        }
    }

    /// The tree as `of` takes it, less the holding folder.
    pub fn shape(&self) -> String {
        let [bar, other] = [TOOLBAR, OTHER].map(|root| self.contents(root));
        if bar.is_empty() { other } else { format!("{bar} / {other}").trim_end().into() }
    }

    pub fn contents(&self, folder: Tag) -> String {
        let word = |tag: &Tag| match &self.nodes[*tag] {
            node if node.is_folder() => format!("{}[{}]", node.title, self.contents(*tag)),
            node if node.is_link() => node.title.clone(),
            _ => "|".into(),
        };
        let children =
            self.nodes[folder].children.iter().filter(|child| Some(**child) != self.holding);
        children.map(word).collect::<Vec<_>>().join(" ")
    }

    /// `folder: title` for each link outside the holding folder, sorted.
    pub fn listing(&self) -> Vec<String> {
        let line = |tag: Tag| {
            let names: Vec<_> = self.lineage(tag)[1..]
                .iter()
                .rev()
                .map(|tag| self.nodes[*tag].title.replace('/', "|"))
                .collect();
            format!(
                "{}: {}",
                names.join("/").trim_start_matches("Other bookmarks/"),
                self.nodes[tag].title
            )
        };
        let mut lines: Vec<_> =
            self.open().into_iter().filter(|tag| self.nodes[*tag].is_link()).map(line).collect();
        lines.sort();
        lines
    }

    /// The file that holds the bookmarks.
    pub fn file(&self) -> PathBuf {
        self.profile.join(if self.firefox.is_some() { "places.sqlite" } else { "Bookmarks" })
    }

    pub fn save(&self) {
        fs::create_dir_all(&self.profile).unwrap();
        if let Some(annotations) = &self.firefox {
            return self.save_places(annotations).unwrap();
        }
        let file = json!({"version": 1, "roots": {"bookmark_bar": self.stored(TOOLBAR), "other": self.stored(OTHER)}});
        // As Chromium does, so that a server that is watching never sees half a file.
        let beside = self.profile.join("Bookmarks.tmp");
        fs::write(&beside, file.to_string()).unwrap();
        fs::rename(beside, self.file()).unwrap();
    }

    fn stored(&self, tag: Tag) -> Value {
        let Node { id, added, title, url, children, .. } = &self.nodes[tag];
        let added = added.map_or(0, |ms| (ms + 11_644_473_600_000) * 1000);
        let mut stored =
            json!({"id": id.to_string(), "name": title, "date_added": added.to_string()});
        if self.has_guids {
            stored["guid"] = format!("guid-{id}").into();
        }
        if url.is_empty() {
            stored["type"] = "folder".into();
            stored["children"] = children.iter().map(|child| self.stored(*child)).collect();
        } else {
            stored["type"] = "url".into();
            stored["url"] = url.as_str().into();
        }
        stored
    }
}
