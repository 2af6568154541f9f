//! Writing a sample Chromium profile.

use std::path::Path;
use std::{fs, io};

use rusqlite::Connection;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct SampleLink {
    /// Empty if the entry is no link, and only stands for an empty folder.
    pub url: String,
    pub title: String,
    /// The folder's path, starting with `Bookmarks bar` or `Other bookmarks`. Whatever follows a
    /// NUL in a name is not written, so `A\01` and `A\02` are two folders that are both called `A`.
    pub folder: String,
    pub added_ms: Option<i64>,
    /// The number of visits, and the time of the last visit.
    pub visits: Option<(i64, i64)>,
}

impl SampleLink {
    pub(super) fn new(folder: &str, title: &str, url: &str, added_ms: Option<i64>) -> SampleLink {
        let (folder, title, url) = (folder.into(), title.into(), url.into());
        SampleLink { url, title, folder, added_ms, visits: None }
    }
}

/// Writes the profile's `Bookmarks` file. The entries of one folder must be next to each other.
pub fn write_bookmarks(profile: &Path, entries: &[SampleLink]) -> io::Result<()> {
    let (on_bar, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.folder.starts_with("Bookmarks bar"));
    let mut last_id = 0;
    let bar = folder("Bookmarks bar", &on_bar, 1, &mut last_id);
    let other = folder("Other bookmarks", &others, 1, &mut last_id);
    let file = json!({"roots": {"bookmark_bar": bar, "other": other}, "version": 1});
    fs::create_dir_all(profile)?;
    fs::write(profile.join("Bookmarks"), serde_json::to_vec_pretty(&file)?)
}

/// The folder that holds `entries`, whose paths agree in their first `depth` names.
fn folder(name: &str, entries: &[&SampleLink], depth: usize, last_id: &mut u64) -> Value {
    fn subfolder(entry: &SampleLink, depth: usize) -> Option<&str> {
        entry.folder.split('/').nth(depth)
    }
    let mut node = with_ids(json!({"name": name.split('\0').next(), "type": "folder"}), last_id);
    let mut children = Vec::new();
    for run in entries.chunk_by(|a, b| subfolder(a, depth) == subfolder(b, depth)) {
        if let Some(name) = subfolder(run[0], depth) {
            children.push(folder(name, run, depth + 1, last_id));
        } else {
            let links = run.iter().filter(|entry| !entry.url.is_empty());
            children.extend(links.map(|entry| with_ids(link(entry), last_id)));
        }
    }
    node["children"] = children.into();
    node
}

fn link(SampleLink { url, title, added_ms, .. }: &SampleLink) -> Value {
    let added = added_ms.map_or(0, chromium_time).to_string();
    json!({"date_added": added, "date_last_used": "0", "name": title, "type": "url", "url": url})
}

fn with_ids(mut node: Value, last_id: &mut u64) -> Value {
    *last_id += 1;
    node["guid"] = format!("00000000-0000-4000-8000-{last_id:012x}").into();
    node["id"] = last_id.to_string().into();
    node
}

pub fn write_history(profile: &Path, entries: &[SampleLink]) -> rusqlite::Result<()> {
    let database = Connection::open(profile.join("History"))?;
    database.execute_batch(
        "PRAGMA synchronous = OFF; BEGIN;
         CREATE TABLE urls (id INTEGER PRIMARY KEY, url TEXT, title TEXT, visit_count INTEGER,
                            typed_count INTEGER DEFAULT 0, last_visit_time INTEGER, hidden INTEGER DEFAULT 0);
         CREATE INDEX urls_url_index ON urls (url);",
    )?;
    let mut insert = database.prepare(
        "INSERT INTO urls (url, title, visit_count, last_visit_time) VALUES (?, ?, ?, ?)",
    )?;
    for entry in entries {
        if let Some((count, last_ms)) = entry.visits {
            insert.execute((&entry.url, &entry.title, count, chromium_time(last_ms)))?;
        }
    }
    database.execute_batch("COMMIT")
}

fn chromium_time(unix_ms: i64) -> i64 {
    (unix_ms + 11_644_473_600_000) * 1000
}
