//! Writing a sample Chromium profile.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct SampleLink {
    /// Empty for an entry that only makes its folder.
    pub url: String,
    pub title: String,
    /// Starts with `Bookmarks bar` or `Other bookmarks`. What follows a NUL in a name only tells twins apart.
    pub folder: String,
    pub added_ms: Option<i64>,
    /// How many, and the time of the last.
    pub visits: Option<(i64, i64)>,
}

/// Entries of one folder must stand together.
pub fn write_bookmarks(profile: &Path, entries: &[SampleLink]) -> io::Result<()> {
    let (on_bar, others): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| entry.folder.starts_with("Bookmarks bar"));
    let mut ids = 1..;
    let bar = folder("Bookmarks bar", &on_bar, 1, &mut ids);
    let other = folder("Other bookmarks", &others, 1, &mut ids);
    fs::create_dir_all(profile)?;
    let mut file = BufWriter::new(File::create(profile.join("Bookmarks"))?);
    serde_json::to_writer_pretty(
        &mut file,
        &json!({"roots": {"bookmark_bar": bar, "other": other}, "version": 1}),
    )?;
    file.flush()
}

fn folder(
    name: &str,
    entries: &[&SampleLink],
    depth: usize,
    ids: &mut std::ops::RangeFrom<u64>,
) -> Value {
    fn subfolder(entry: &SampleLink, depth: usize) -> Option<&str> {
        entry.folder.split('/').nth(depth)
    }
    let mut node = identified(json!({"name": name.split('\0').next(), "type": "folder"}), ids);
    let mut children = Vec::new();
    for run in entries.chunk_by(|a, b| subfolder(a, depth) == subfolder(b, depth)) {
        match subfolder(run[0], depth) {
            Some(name) => children.push(folder(name, run, depth + 1, ids)),
            None => children.extend(run.iter().filter(|entry| !entry.url.is_empty()).map(|SampleLink { url, title, added_ms, .. }| {
                let added = added_ms.map_or(0, chromium_time).to_string();
                identified(json!({"date_added": added, "date_last_used": "0", "name": title, "type": "url", "url": url}), ids)
            })),
        }
    }
    node["children"] = children.into();
    node
}

fn identified(mut node: Value, ids: &mut std::ops::RangeFrom<u64>) -> Value {
    let id = ids.next().unwrap_or_default();
    node["guid"] = format!("00000000-0000-4000-8000-{id:012x}").into();
    node["id"] = id.to_string().into();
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
