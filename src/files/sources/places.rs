//! Firefox's bookmarks, from `places.sqlite`.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use rusqlite::Connection;

use super::database::{self, text};
use super::formats::{self, ParseLog};
use crate::model::tree::{Family, MAX_DEPTH, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Separator, Text, Timestamp, Tree};

const LINK: i64 = 1;
const FOLDER: i64 = 2;
const SEPARATOR: i64 = 3;

struct Entry {
    id: i64,
    kind: i64,
    title: Text,
    url: Option<Text>,
    added_at: Option<Timestamp>,
    guid: Option<Text>,
}

#[derive(Default)]
struct Tables {
    /// Each folder's entries. They are removed as the tree is built, so a cycle of folders cannot
    /// make it loop, and whatever remains at the end has no proper folder.
    by_parent: BTreeMap<i64, Vec<Entry>>,
    /// Tags and keywords belong to a URL, not to one bookmark of it.
    metadata: HashMap<Text, Metadata>,
}

pub fn read(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    database::query(path, tables)?.into_tree(log)
}

/// Like `read`, for a database that the user named, which may belong to any program.
pub fn read_export(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    let tables = database::query(path, |connection| {
        let is_firefox = connection.table_exists(None, "moz_bookmarks")?;
        if is_firefox { tables(connection).map(Some) } else { Ok(None) }
    })?;
    tables.ok_or_else(formats::unrecognized)?.into_tree(log)
}

fn tables(connection: &Connection) -> rusqlite::Result<Tables> {
    let mut tables = Tables::default();
    let mut query = connection.prepare(
        "SELECT b.parent, b.id, b.type, b.title, p.url, b.dateAdded, b.guid
         FROM moz_bookmarks b LEFT JOIN moz_places p ON p.id = b.fk
         ORDER BY b.parent, b.position, b.id",
    )?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        tables.by_parent.entry(row.get(0).unwrap_or(-1)).or_default().push(Entry {
            id: row.get(1)?,
            kind: row.get(2).unwrap_or(LINK),
            title: text(row, 3).unwrap_or_default(),
            url: text(row, 4).filter(|url| !url.is_empty()),
            added_at: row.get(5).ok().and_then(Timestamp::from_firefox),
            guid: text(row, 6),
        });
    }
    // This query fails on old profiles, which store keywords differently. Theirs are not read.
    if let Ok(mut query) = connection.prepare(
        "SELECT p.url, k.keyword, k.post_data
         FROM moz_keywords k JOIN moz_places p ON p.id = k.place_id ORDER BY k.id DESC",
    ) {
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let metadata = tables.metadata.entry(text(row, 0).unwrap_or_default()).or_default();
            if metadata.keyword.is_some() {
                metadata.further_keywords += 1;
            }
            metadata.keyword = text(row, 1);
            metadata.post_data = text(row, 2).filter(|data| !data.is_empty());
        }
    }
    Ok(tables)
}

impl Tables {
    fn into_tree(mut self, log: &mut ParseLog) -> Result<Tree, Failure> {
        // Firefox stores each tag as a folder that holds the tagged URLs.
        if let Some(tags_root) = self.take_root("tags________") {
            for tag in self.take_children(tags_root) {
                for url in self.take_children(tag.id).into_iter().filter_map(|entry| entry.url) {
                    self.metadata.entry(url).or_default().tags.push(tag.title.clone());
                }
            }
        }
        let top = self.take_root("root________").unwrap_or(0);
        let mut roots = self.build(top, 0, log)?;
        let strays = std::mem::take(&mut self.by_parent).into_values().flatten();
        let strays: Vec<_> = strays.filter_map(|entry| self.link(entry)).map(Node::from).collect();
        if !strays.is_empty() {
            let warning = "links whose folder is missing or loops were read without one";
            log.warn(format!("{warning}: {}", strays.len()));
        }
        roots.extend(strays);
        Ok(Tree { roots, family: Family::Firefox })
    }

    fn take_root(&mut self, guid: &str) -> Option<i64> {
        self.by_parent.values_mut().find_map(|siblings| {
            let index = siblings.iter().position(|entry| entry.guid.as_deref() == Some(guid))?;
            Some(siblings.remove(index).id)
        })
    }

    fn take_children(&mut self, parent: i64) -> Vec<Entry> {
        self.by_parent.remove(&parent).unwrap_or_default()
    }

    /// The nodes in the folder `parent`, each with all that is below it.
    fn build(
        &mut self,
        parent: i64,
        depth: usize,
        log: &mut ParseLog,
    ) -> Result<Vec<Node>, Failure> {
        if depth > MAX_DEPTH {
            return Err(formats::too_deep());
        }
        let mut nodes = Vec::new();
        for entry in self.take_children(parent) {
            log.admit()?;
            let id = entry.id;
            if entry.kind == SEPARATOR {
                nodes.push(Separator { guid: entry.guid, browser_id: None }.into());
            } else if entry.kind == FOLDER {
                let Entry { title, added_at, guid, .. } = entry;
                let root = Role::FIREFOX.iter().find(|root| guid.as_deref() == Some(root.guid));
                let title = root.map_or(&*title, |root| root.label);
                let folder = Folder::named(title, self.build(id, depth + 1, log)?);
                let role = root.map(|root| root.role);
                nodes.push(Folder { role, added_at, guid, ..folder }.into());
            } else if let Some(link) = self.link(entry) {
                nodes.push(link.into());
            } else {
                log.skip(|| format!("row {id}"));
            }
        }
        Ok(nodes)
    }

    fn link(&self, Entry { title, url, added_at, guid, .. }: Entry) -> Option<Link> {
        let url = url?;
        let mut metadata = self.metadata.get(&url).cloned().unwrap_or_default();
        metadata.tags.sort();
        Some(Link { url, title, added_at, guid, metadata: metadata.boxed(), ..Link::default() })
    }
}
