//! What makes a simulated browser Firefox: its database, and its rules for tags and keywords.

use std::collections::BTreeMap;
use std::fs;

use rusqlite::{Connection, params};
use serde_json::Value;

use super::World;
use super::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};

pub const FIREFOX: &str = ".config/mozilla/firefox/abcd1234.default";

const SCHEMA: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;
    CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url, title, visit_count DEFAULT 0,
        hidden DEFAULT 0, last_visit_date);
    CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, position, title,
        dateAdded, guid);
    CREATE TABLE moz_keywords (id INTEGER PRIMARY KEY, keyword, place_id, post_data);
    INSERT INTO moz_bookmarks (id, type, parent, position, guid)
        VALUES (1, 2, 0, 0, 'root________'), (2, 2, 1, 2, 'tags________');";
const TOP_ROW: i64 = 1;
const TAGS_ROW: i64 = 2;

/// Firefox keeps tags and keywords by URL, so all bookmarks of one URL share them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    pub tags: BTreeMap<String, Vec<String>>,
    pub keywords: BTreeMap<String, String>,
}

impl Browser {
    /// An empty Firefox profile.
    pub fn firefox(world: &World) -> Browser {
        let mut browser = Browser::blank(world.path(FIREFOX));
        browser.nodes[TOOLBAR].title = "Bookmarks Toolbar".into();
        browser.nodes[OTHER].title = "Other Bookmarks".into();
        browser.firefox = Some(Annotations::default());
        browser
    }

    /// The id by which an extension knows the node. In Firefox that is its guid.
    pub fn extension_id(&self, tag: Tag) -> String {
        match tag {
            _ if self.firefox.is_none() => self.nodes[tag].id.to_string(),
            TOOLBAR => "toolbar_____".into(),
            OTHER => "unfiled_____".into(),
            _ => format!("guid{:08}", self.nodes[tag].id),
        }
    }

    /// In Firefox the link's tags stay with the old URL. Its keyword moves to the new URL, and
    /// deletes any keyword that was there.
    pub fn readdress(&mut self, tag: Tag, url: &str) {
        let old = std::mem::replace(&mut self.nodes[tag].url, url.into());
        if let Some(Annotations { keywords, .. }) = &mut self.firefox
            && let Some(keyword) = keywords.remove(&old)
        {
            keywords.insert(url.into(), keyword);
        }
    }

    /// Deletes the node and its contents. Firefox forgets the tags and the keyword of a URL when
    /// its last bookmark is deleted.
    pub fn erase(&mut self, tag: Tag) {
        self.detach(tag);
        let left = self.all();
        for gone in self.subtree(tag) {
            let url = &self.nodes[gone].url;
            if let Some(annotations) = &mut self.firefox
                && left.iter().all(|other| self.nodes[*other].url != *url)
            {
                annotations.tags.remove(url);
                annotations.keywords.remove(url);
            }
        }
    }

    /// Restoring a backup gives each link the backup's date, tags and keyword. The tree must
    /// already have the backup's shape, less the holding folder.
    pub fn restore_details(&mut self, backup: &Value) {
        self.firefox = Some(Annotations::default());
        for root in [TOOLBAR, OTHER] {
            let mut records = backup["children"].as_array().unwrap().iter();
            let guid = self.extension_id(root);
            self.restore_node(root, records.find(|record| record["guid"] == guid).unwrap());
        }
    }

    fn restore_node(&mut self, tag: Tag, record: &Value) {
        let (node, annotations) = (&mut self.nodes[tag], self.firefox.as_mut().unwrap());
        assert!(
            !node.is_link() || record["uri"] == node.url,
            "the backup has another shape: {record}"
        );
        if let Some(micros) = record["dateAdded"].as_i64() {
            node.added = Some(micros / 1000);
        }
        if let Some(names) = record["tags"].as_str() {
            annotations.tags.insert(node.url.clone(), names.split(',').map(Into::into).collect());
        }
        if let Some(keyword) = record["keyword"].as_str() {
            annotations.keywords.retain(|_, other| other != keyword);
            annotations.keywords.insert(node.url.clone(), keyword.into());
        }
        let (children, holding) =
            (node.children.clone(), self.holding.map(|it| self.extension_id(it)));
        let is_open = |record: &&Value| holding.as_ref().is_none_or(|guid| record["guid"] != *guid);
        let records = record["children"].as_array().into_iter().flatten().filter(is_open);
        for (child, record) in children.into_iter().zip(records) {
            self.restore_node(child, record);
        }
    }

    pub(super) fn save_places(&self, annotations: &Annotations) -> rusqlite::Result<()> {
        let beside = self.profile.join("places.tmp");
        let mut places = Places { database: Connection::open(&beside)?, urls: Vec::new() };
        places.database.execute_batch(SCHEMA)?;
        for root in [TOOLBAR, OTHER] {
            places.add_subtree(self, root, TOP_ROW, root)?;
        }
        let mut tag_folders = BTreeMap::new();
        for (url, names) in &annotations.tags {
            for name in names {
                if !tag_folders.contains_key(name) {
                    tag_folders.insert(name, places.add_row(TAGS_ROW, 0, name, "", None, None)?);
                }
                places.add_row(tag_folders[name], 0, "", url, None, None)?;
            }
        }
        for (url, keyword) in &annotations.keywords {
            let place = places.place_of(url)?;
            let insert = "INSERT INTO moz_keywords (keyword, place_id) VALUES (?, ?)";
            places.database.execute(insert, params![keyword, place])?;
        }
        places.database.execute_batch("COMMIT")?;
        drop(places);
        fs::rename(beside, self.file()).unwrap();
        Ok(())
    }
}

/// A `places.sqlite` that is being written.
struct Places {
    database: Connection,
    /// In the order of their rows in `moz_places`.
    urls: Vec<String>,
}

impl Places {
    fn place_of(&mut self, url: &str) -> rusqlite::Result<i64> {
        if let Some(index) = self.urls.iter().position(|known| known == url) {
            return Ok(index as i64 + 1);
        }
        self.urls.push(url.into());
        self.database.prepare_cached("INSERT INTO moz_places (url) VALUES (?)")?.insert([url])
    }

    fn add_row(
        &mut self,
        parent: i64,
        position: usize,
        title: &str,
        url: &str,
        added_ms: Option<i64>,
        guid: Option<String>,
    ) -> rusqlite::Result<i64> {
        let (kind, place, title) = match url {
            "" => (2, None, Some(title)),
            SEPARATOR => (3, None, None),
            url => (1, Some(self.place_of(url)?), Some(title)),
        };
        let insert =
            "INSERT INTO moz_bookmarks (type, fk, parent, position, title, dateAdded, guid)
            VALUES (?, ?, ?, ?, ?, ?, ?)";
        let added = added_ms.map(|ms| ms * 1000);
        let values = params![kind, place, parent, position as i64, title, added, guid];
        self.database.prepare_cached(insert)?.insert(values)
    }

    fn add_subtree(
        &mut self,
        browser: &Browser,
        tag: Tag,
        parent: i64,
        position: usize,
    ) -> rusqlite::Result<()> {
        let (node, guid) = (&browser.nodes[tag], Some(browser.extension_id(tag)));
        let row = self.add_row(parent, position, &node.title, &node.url, node.added, guid)?;
        for (position, child) in node.children.iter().enumerate() {
            self.add_subtree(browser, *child, row, position)?;
        }
        Ok(())
    }
}
