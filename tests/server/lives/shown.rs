//! A whole tree in one form, whether it comes from the browser or from a file that the server wrote.

use std::fmt;
use std::path::Path;

use serde_json::Value;

use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};
use crate::world::read_json;

/// A link, a folder or a separator, with `url` as in the simulated browser.
#[derive(Clone, Default, PartialEq)]
pub struct Entry {
    pub title: String,
    pub url: String,
    pub children: Vec<Entry>,
}

/// The toolbar and Other bookmarks, less the holding folder.
#[derive(Clone, Default, PartialEq)]
pub struct Tree {
    pub toolbar: Vec<Entry>,
    pub other: Vec<Entry>,
}

impl Entry {
    fn new(title: &str, url: &str, children: Vec<Entry>) -> Entry {
        let title = if url == SEPARATOR { "" } else { title };
        Entry { title: title.into(), url: url.into(), children }
    }

    pub fn is_link(&self) -> bool {
        !self.url.is_empty() && self.url != SEPARATOR
    }
}

impl Tree {
    pub fn of(browser: &Browser) -> Tree {
        fn contents(browser: &Browser, folder: Tag) -> Vec<Entry> {
            let children = browser.nodes[folder].children.iter();
            let entry = |tag: &Tag| {
                let node = &browser.nodes[*tag];
                Entry::new(&node.title, &node.url, contents(browser, *tag))
            };
            children.filter(|tag| Some(**tag) != browser.holding).map(entry).collect()
        }
        Tree { toolbar: contents(browser, TOOLBAR), other: contents(browser, OTHER) }
    }

    /// Reads HTML, or Firefox's backup JSON.
    pub fn read(path: &Value, browser: &Browser) -> Tree {
        let path = Path::new(path.as_str().unwrap());
        let mut top = match path.extension().unwrap().to_str() {
            Some("json") => from_backup(&read_json(path)).children,
            _ => from_html(&mut std::fs::read_to_string(path).unwrap().lines()),
        };
        if let Some(holding) = browser.holding {
            remove_folders(&mut top, &browser.nodes[holding].title);
        }
        let mut tree = Tree::default();
        for entry in top {
            match entry.title.to_lowercase().as_str() {
                "bookmarks bar" | "bookmarks toolbar" | "toolbar" => tree.toolbar = entry.children,
                "other bookmarks" | "unfiled" => tree.other.extend(entry.children),
                "menu" | "mobile" if entry.children.is_empty() => {}
                // A file for Chromium's importer has the other bookmarks at its top.
                _ => tree.other.push(entry),
            }
        }
        tree
    }

    /// The contents of each folder, the toolbar's first.
    pub fn folders(&self) -> Vec<&[Entry]> {
        let mut folders = vec![&self.toolbar[..], &self.other[..]];
        let mut next = 0;
        while let Some(&contents) = folders.get(next) {
            folders.extend(contents.iter().map(|it| &it.children[..]).filter(|it| !it.is_empty()));
            next += 1;
        }
        folders
    }

    pub fn links(&self) -> impl Iterator<Item = &Entry> {
        self.folders().into_iter().flatten().filter(|entry| entry.is_link())
    }

    pub fn without_linkless_folders(&self) -> Tree {
        fn pruned(entries: &[Entry]) -> Vec<Entry> {
            let inner =
                entries.iter().map(|it| Entry::new(&it.title, &it.url, pruned(&it.children)));
            let has_link = |it: &Entry| it.children.iter().any(|child| child.url != SEPARATOR);
            inner.filter(|entry| !entry.url.is_empty() || has_link(entry)).collect()
        }
        Tree { toolbar: pruned(&self.toolbar), other: pruned(&self.other) }
    }

    /// The sorted titles of a URL's copies.
    pub fn titles_at(&self, url: &str) -> Vec<&str> {
        let mut titles: Vec<_> =
            self.links().filter(|link| link.url == url).map(|link| &*link.title).collect();
        titles.sort_unstable();
        titles
    }
}

fn remove_folders(entries: &mut Vec<Entry>, title: &str) {
    entries.retain(|entry| entry.title != title);
    entries.iter_mut().for_each(|entry| remove_folders(&mut entry.children, title));
}

fn from_backup(record: &Value) -> Entry {
    let children = record["children"].as_array().into_iter().flatten().map(from_backup).collect();
    let url =
        if record["typeCode"] == 3 { SEPARATOR } else { record["uri"].as_str().unwrap_or("") };
    Entry::new(record["title"].as_str().unwrap(), url, children)
}

/// Reads up to the end of the current folder.
fn from_html(lines: &mut std::str::Lines) -> Vec<Entry> {
    let mut entries = Vec::new();
    while let Some(line) = lines.next().map(str::trim).filter(|line| !line.starts_with("</DL>")) {
        let title = || line.rsplit_once("</").unwrap().0.rsplit_once('>').unwrap().1;
        if line.starts_with("<DT><H3") {
            entries.push(Entry::new(title(), "", from_html(lines)));
        } else if line.starts_with("<DT><A") {
            entries.push(Entry::new(title(), line.split('"').nth(1).unwrap(), Vec::new()));
        } else if line == "<HR>" {
            entries.push(Entry::new("", SEPARATOR, Vec::new()));
        }
    }
    entries
}

/// Such as `Work[a<https://p1> | B[] ] `.
fn write_entries(out: &mut fmt::Formatter, entries: &[Entry]) -> fmt::Result {
    entries.iter().try_for_each(|entry| match entry.url.as_str() {
        SEPARATOR => write!(out, "| "),
        "" => {
            write!(out, "{}[", entry.title)?;
            write_entries(out, &entry.children)?;
            write!(out, "] ")
        }
        url => write!(out, "{}<{}> ", entry.title, url.trim_end_matches(".example/")),
    })
}

impl fmt::Debug for Tree {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write_entries(out, &self.toolbar)?;
        write!(out, "/ ")?;
        write_entries(out, &self.other)
    }
}
