//! Firefox's bookmarks, from `places.sqlite`.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;
use rusqlite::Connection;

use super::database::{self, text};
use super::failure::in_file;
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
    /// Taken out as the tree is built, so that a cycle of folders ends.
    by_parent: BTreeMap<i64, Vec<Entry>>,
    /// Tags and keywords belong to a URL, not to one bookmark of it.
    metadata: HashMap<Text, Metadata>,
}

pub fn read(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    database::query(path, tables)?.into_tree(log).map_err(|failure| in_file(path, failure))
}

/// Like `read`, for a database that may be any program's.
pub fn read_export(path: &Path, log: &mut ParseLog) -> Result<Tree, Failure> {
    let tables = database::query(path, |connection| {
        connection.table_exists(None, "moz_bookmarks")?.then(|| tables(connection)).transpose()
    })?;
    let tree = tables.ok_or_else(formats::unrecognized).and_then(|tables| tables.into_tree(log));
    tree.map_err(|failure| in_file(path, failure))
}

fn tables(connection: &Connection) -> rusqlite::Result<Tables> {
    let mut tables = Tables::default();
    let mut query = connection.prepare(
        "SELECT b.id, b.type, b.parent, b.title, b.dateAdded, b.guid, p.url
         FROM moz_bookmarks b LEFT JOIN moz_places p ON p.id = b.fk
         ORDER BY b.parent, b.position, b.id",
    )?;
    let [id, kind, parent, title, added, guid, url] =
        database::columns(&query, ["id", "type", "parent", "title", "dateAdded", "guid", "url"])?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        tables.by_parent.entry(row.get(parent).unwrap_or(-1)).or_default().push(Entry {
            id: row.get(id)?,
            kind: row.get(kind).unwrap_or(LINK),
            title: text(row, title).unwrap_or_default(),
            url: text(row, url).filter(|url| !url.is_empty()),
            added_at: row.get(added).ok().and_then(Timestamp::from_firefox),
            guid: text(row, guid),
        });
    }
    // Old profiles keep keywords in another shape, and do without them here.
    if let Ok(mut query) = connection.prepare(
        "SELECT p.url, k.keyword, k.post_data
         FROM moz_keywords k JOIN moz_places p ON p.id = k.place_id ORDER BY k.id DESC",
    ) {
        let [url, keyword, post_data] = database::columns(&query, ["url", "keyword", "post_data"])?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            let metadata = tables.metadata.entry(text(row, url).unwrap_or_default()).or_default();
            if metadata.keyword.is_some() {
                metadata.further_keywords += 1;
            }
            metadata.keyword = text(row, keyword);
            metadata.post_data = text(row, post_data).filter(|data| !data.is_empty());
        }
    }
    Ok(tables)
}

impl Tables {
    fn into_tree(mut self, log: &mut ParseLog) -> Result<Tree, Failure> {
        if let Some(tags_root) = self.take_root("tags________") {
            for tag in self.take_children(tags_root) {
                for url in self.take_children(tag.id).into_iter().filter_map(|entry| entry.url) {
                    self.metadata.entry(url).or_default().tags.push(tag.title.clone());
                }
            }
        }
        let top = self.take_root("root________").unwrap_or(0);
        let mut roots = self.nodes_below(top, 0, log)?;
        let strays = std::mem::take(&mut self.by_parent).into_values().flatten();
        let strays: Vec<_> = strays.filter_map(|entry| self.link(entry)).map(Node::from).collect();
        if !strays.is_empty() {
            let count = strays.len();
            log.warn(format!(
                "links whose folder is missing or loops were read without one: {count}"
            ));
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

    fn nodes_below(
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
            match entry.kind {
                SEPARATOR => nodes.push(Separator { guid: entry.guid, browser_id: None }.into()),
                FOLDER => {
                    let children = self.nodes_below(entry.id, depth + 1, log)?;
                    let Entry { title, added_at, guid, .. } = entry;
                    let mut folder =
                        Folder { title, added_at, guid, children, ..Folder::default() };
                    let has_guid = |guid| folder.guid.as_deref() == Some(guid);
                    if let Some(root) = Role::FIREFOX.into_iter().find(|root| has_guid(root.guid)) {
                        (folder.role, folder.title) = (Some(root.role), root.label.into());
                    }
                    nodes.push(folder.into());
                }
                _ => {
                    let id = entry.id;
                    match self.link(entry) {
                        Some(link) => nodes.push(link.into()),
                        None => log.skip(|| format!("row {id}")),
                    }
                }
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
