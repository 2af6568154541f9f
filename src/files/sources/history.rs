//! Visits, from the history databases of Chromium, Firefox and Safari.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet, HashSetExt};
use rusqlite::Connection;

use super::database::{self, text};
use super::files::{PLACES_FILE, subfolders};
use crate::model::{Failure, Source, SourceKind, Text, Timestamp, Use, Visit};

struct Schema {
    table: &'static str,
    /// Yields `url, title, visit_count, last_visit`, and ends in a `WHERE` to add to.
    select: &'static str,
    /// Yields the time of each visit to one URL.
    visits: &'static str,
    time: fn(&rusqlite::Row, usize) -> Option<Timestamp>,
}

const CHROMIUM: Schema = Schema {
    table: "urls",
    select: "SELECT url, title, visit_count, last_visit_time AS last_visit FROM urls
             WHERE (visit_count > 0 OR last_visit_time > 0)",
    visits: "SELECT visit_time FROM visits JOIN urls ON urls.id = visits.url WHERE urls.url = ?",
    time: |row, column| Timestamp::from_chromium(row.get(column).ok()?),
};

const FIREFOX: Schema = Schema {
    table: "moz_places",
    // The `+` keeps SQLite from preferring an index on these columns to the one on the URL.
    select: "SELECT url, title, visit_count, last_visit_date AS last_visit FROM moz_places
             WHERE (+visit_count > 0 OR +last_visit_date > 0)",
    visits: "SELECT visit_date FROM moz_historyvisits
             WHERE place_id IN (SELECT id FROM moz_places WHERE url = ?)",
    time: |row, column| Timestamp::from_firefox(row.get(column).ok()?),
};

const SAFARI: Schema = Schema {
    table: "history_items",
    select: "SELECT url, visit_count,
               (SELECT max(visit_time) FROM history_visits WHERE history_item = i.id) AS last_visit,
               (SELECT title FROM history_visits WHERE history_item = i.id AND title <> ''
                ORDER BY visit_time DESC LIMIT 1) AS title
             FROM history_items i WHERE true",
    visits: "SELECT visit_time FROM history_visits
             WHERE history_item IN (SELECT id FROM history_items WHERE url = ?)",
    time: |row, column| Timestamp::from_apple(row.get(column).ok()?),
};

/// The source's history databases. A browser that has none yet has no visits.
fn databases(source: &Source) -> Vec<(PathBuf, &'static Schema)> {
    let mut found = match source.kind {
        SourceKind::ChromiumProfile => vec![(source.path.join("History"), &CHROMIUM)],
        SourceKind::FirefoxProfile => vec![(source.path.join(PLACES_FILE), &FIREFOX)],
        SourceKind::SafariFile => {
            let library = source.path.ancestors().nth(2).unwrap_or(&source.path);
            let profiles = library.join("Containers/com.apple.Safari/Data/Library/Safari/Profiles");
            let further = subfolders(&profiles).into_iter().map(|folder| folder.join("History.db"));
            let all = [source.path.with_file_name("History.db")].into_iter().chain(further);
            all.map(|path| (path, &SAFARI)).collect()
        }
        SourceKind::ChromiumFile | SourceKind::ArcSidebar | SourceKind::Export => Vec::new(),
    };
    found.retain(|(path, _)| path.try_exists().unwrap_or(true));
    found
}

pub fn files_of(source: &Source) -> Vec<PathBuf> {
    databases(source).iter().flat_map(|(path, _)| database::files_of(path)).collect()
}

/// A source's whole history, latest visit first.
pub fn all_visits(source: &Source) -> Result<Vec<Visit>, Failure> {
    let mut visits = Vec::new();
    for (path, schema) in databases(source) {
        visits.append(&mut database::query(&path, |connection| {
            select(connection, schema, None, |_| true)
        })?);
    }
    visits.sort_by(|a, b| b.last_visit.cmp(&a.last_visit).then_with(|| a.url.cmp(&b.url)));
    Ok(visits)
}

/// What one source's history says of the URLs that were asked about.
#[derive(Default)]
pub struct Usage {
    asked: HashSet<Text>,
    visited: HashMap<Text, Use>,
    counted: HashMap<(Text, Timestamp), u64>,
}

impl Usage {
    pub fn of(&self, url: &str) -> Option<Use> {
        self.visited.get(url).copied()
    }

    /// At least 1 if the last visit was since then, whatever has become of the single visits.
    pub(super) fn count_since(&mut self, source: &Source, url: &Text, since: Timestamp) -> u64 {
        if self.of(url).is_none_or(|used| used.last < Some(since)) {
            return 0;
        }
        let count = |(path, schema): (PathBuf, &Schema)| {
            let count = database::query(&path, |connection| {
                let mut query = connection.prepare(schema.visits)?;
                let times = query.query_map([&**url], |row| Ok((schema.time)(row, 0)))?;
                Ok(times.flatten().filter(|time| *time >= Some(since)).count() as u64)
            });
            count.unwrap_or(0)
        };
        let count_all = || databases(source).into_iter().map(count).sum::<u64>().max(1);
        *self.counted.entry((url.clone(), since)).or_insert_with(count_all)
    }

    pub(super) fn look_up(&mut self, source: &Source, urls: &[Text]) -> Result<(), Failure> {
        let databases = databases(source);
        if databases.is_empty() {
            return Ok(());
        }
        let mut wanted = HashSet::with_capacity(urls.len().saturating_sub(self.asked.len()));
        wanted.extend(urls.iter().filter(|url| !self.asked.contains(*url)).cloned());
        for (path, schema) in databases.iter().filter(|_| !wanted.is_empty()) {
            let visits = database::query(path, |connection| {
                let narrowing = narrowing(connection, schema, &wanted);
                select(connection, schema, narrowing, |url| wanted.contains(url))
            })?;
            for visit in visits {
                let used = Use { visits: visit.visit_count, last: visit.last_visit };
                self.visited.entry(visit.url).or_default().add(used);
            }
        }
        // The smaller set is the one to hash again.
        if wanted.len() > self.asked.len() {
            std::mem::swap(&mut wanted, &mut self.asked);
        }
        self.asked.extend(wanted);
        Ok(())
    }
}

/// An indexed column and the JSON list of its values to fetch, unless a full pass is quicker.
fn narrowing(
    connection: &Connection,
    schema: &Schema,
    wanted: &HashSet<Text>,
) -> Option<(&'static str, String)> {
    let last_row = format!("SELECT rowid, * FROM {} ORDER BY rowid DESC LIMIT 1", schema.table);
    let (rows, is_hashed) = connection
        .query_row(&last_row, [], |row| {
            // Firefox indexes a hash of the URL. One row shows whether it is still the one we know.
            let computed_hash = firefox_url_hash(&row.get::<_, String>("url")?);
            Ok((row.get::<_, i64>(0)?, row.get("url_hash") == Ok(computed_hash)))
        })
        .ok()?;
    if wanted.len() as i64 > rows / 8 + 100 {
        return None;
    }
    Some(match is_hashed {
        true => {
            let hashes: Vec<_> = wanted.iter().map(|url| firefox_url_hash(url)).collect();
            ("url_hash", serde_json::to_string(&hashes).ok()?)
        }
        false => ("url", serde_json::to_string(wanted).ok()?),
    })
}

/// Unordered: both callers sort or sum.
fn select(
    connection: &Connection,
    schema: &Schema,
    narrowing: Option<(&str, String)>,
    is_wanted: impl Fn(&str) -> bool,
) -> rusqlite::Result<Vec<Visit>> {
    let condition = narrowing.as_ref().map_or(String::new(), |(column, _)| {
        format!(" AND {column} IN (SELECT value FROM json_each(?1))")
    });
    let mut query = connection.prepare(&format!("{}{condition}", schema.select))?;
    let [url, title, count, last] =
        database::columns(&query, ["url", "title", "visit_count", "last_visit"])?;
    let mut rows = query.query(rusqlite::params_from_iter(narrowing.map(|(_, values)| values)))?;
    let mut visits = Vec::new();
    while let Some(row) = rows.next()? {
        if let Some(url) = text(row, url).filter(|url| is_wanted(url)) {
            visits.push(Visit {
                url,
                title: text(row, title).unwrap_or_default(),
                visit_count: row.get::<_, i64>(count).unwrap_or(0).max(0) as u64,
                last_visit: (schema.time)(row, last),
            });
        }
    }
    Ok(visits)
}

/// 16 bits from the scheme above 32 bits from the URL's first 1,500 bytes.
fn firefox_url_hash(url: &str) -> i64 {
    let hash = |bytes: &[u8]| {
        let mix = |hash: u32, byte: &u8| {
            (hash.rotate_left(5) ^ u32::from(*byte)).wrapping_mul(0x9e37_79b9)
        };
        i64::from(bytes.iter().take(1500).fold(0, mix))
    };
    let scheme = url.split_once(':').map_or(0, |(scheme, _)| hash(scheme.as_bytes()) & 0xffff);
    (scheme << 32) + hash(url.as_bytes())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_url_hash_is_the_one_that_firefox_stored() {
        assert_eq!(super::firefox_url_hash("https://example.com/"), 47_357_371_248_711);
        assert_eq!(super::firefox_url_hash("https://example.org/untitled"), 47_358_809_071_200);
    }
}
