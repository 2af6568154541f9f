//! Visits, from the history databases of Chromium, Firefox and Safari.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use super::database::{self, text};
use super::failure::in_file;
use super::files::{PLACES_FILE, subfolders};
use crate::model::{Failure, Source, SourceKind, Text, Timestamp, Use, Visit};

/// How to query one family of browsers.
struct Schema {
    table: &'static str,
    /// Yields URL, title, visit count, last visit and id, in that order. It ends in a `WHERE` clause,
    /// so that a condition can be added.
    select: &'static str,
    /// Leaves out what the browser's own history page hides, such as redirects and embedded frames.
    is_shown: &'static str,
    /// Yields the page's id and the time, for every visit.
    every_visit: &'static str,
    /// Yields the time of each visit to one URL.
    visits: &'static str,
    time: fn(&rusqlite::Row, usize) -> Option<Timestamp>,
}

const CHROMIUM: Schema = Schema {
    table: "urls",
    select: "SELECT url, title, visit_count, last_visit_time, id FROM urls
             WHERE (visit_count > 0 OR last_visit_time > 0)",
    is_shown: "NOT hidden",
    every_visit: "SELECT url, visit_time FROM visits",
    visits: "SELECT visit_time FROM visits JOIN urls ON urls.id = visits.url WHERE urls.url = ?",
    time: |row, column| Timestamp::from_chromium(row.get(column).ok()?),
};

const FIREFOX: Schema = Schema {
    table: "moz_places",
    // The `+` keeps SQLite from using the indexes on these columns, which is slower than one pass.
    select: "SELECT url, title, visit_count, last_visit_date, id FROM moz_places
             WHERE (+visit_count > 0 OR +last_visit_date > 0)",
    is_shown: "NOT hidden",
    every_visit: "SELECT place_id, visit_date FROM moz_historyvisits",
    visits: "SELECT visit_date FROM moz_historyvisits
             WHERE place_id IN (SELECT id FROM moz_places WHERE url = ?)",
    time: |row, column| Timestamp::from_firefox(row.get(column).ok()?),
};

const SAFARI: Schema = Schema {
    table: "history_items",
    select: "SELECT url,
               (SELECT title FROM history_visits WHERE history_item = i.id AND title <> ''
                ORDER BY visit_time DESC LIMIT 1),
               visit_count, (SELECT max(visit_time) FROM history_visits WHERE history_item = i.id), id
             FROM history_items i WHERE true",
    is_shown: "true",
    every_visit: "SELECT history_item, visit_time FROM history_visits",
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
        let found = database::query(&path, |connection| select(connection, schema, None));
        visits.extend(found.map_err(|failure| in_file(&path, failure))?);
    }
    visits.sort_by(|a, b| b.last_visit.cmp(&a.last_visit).then_with(|| a.url.cmp(&b.url)));
    Ok(visits)
}

/// Passes the URL, the title and the use of each page that was visited in `period` to `take`. Nothing is
/// kept, so a history of any size takes little memory. Returns whether the source has a history at all.
pub fn each_page_visited(
    source: &Source,
    period: &Range<Timestamp>,
    mut take: impl FnMut(&str, &str, Use),
) -> Result<bool, Failure> {
    let databases = databases(source);
    for (path, schema) in &databases {
        let read = |connection: &Connection| {
            // A page that was last visited after the period may have been visited during it too.
            let visited_then = LazyCell::new(|| pages_visited_in(connection, schema, period));
            // Recent pages mostly have high ids. If those come first, the rest need not be kept.
            let select = format!("{} AND {} ORDER BY id DESC", schema.select, schema.is_shown);
            let mut query = connection.prepare(&select)?;
            let mut rows = query.query([])?;
            while let Some(row) = rows.next()? {
                let last = (schema.time)(row, 3);
                let is_in_period = match last.unwrap_or(Timestamp(0)) {
                    last if last < period.end => last >= period.start,
                    _ => row.get(4).is_ok_and(|id| visited_then.contains(&id)),
                };
                if is_in_period && let Ok(url) = row.get_ref(0)?.as_str() {
                    let visits = row.get::<_, i64>(2).unwrap_or(0).max(0) as u64;
                    take(url, row.get_ref(1)?.as_str().unwrap_or_default(), Use { visits, last });
                }
            }
            Ok(())
        };
        database::query(path, read).map_err(|failure| in_file(path, failure))?;
    }
    Ok(!databases.is_empty())
}

/// The ids of the pages. It is empty for a database that does not list single visits.
fn pages_visited_in(
    connection: &Connection,
    schema: &Schema,
    period: &Range<Timestamp>,
) -> HashSet<i64> {
    let read = || -> rusqlite::Result<_> {
        let mut query = connection.prepare(schema.every_visit)?;
        let visits = query.query_map([], |row| Ok((row.get(0)?, (schema.time)(row, 1))))?.flatten();
        Ok(visits
            .filter(|(_, time)| time.is_some_and(|it| period.contains(&it)))
            .map(|(id, _)| id)
            .collect())
    };
    read().unwrap_or_default()
}

/// What one source's history says of the URLs that were asked about.
#[derive(Default)]
pub struct Usage {
    /// Every URL that has been looked up, whether or not it was ever visited.
    asked: HashSet<Text>,
    visited: HashMap<Text, Use>,
    /// The answers of `count_since` so far.
    counted: HashMap<(Text, Timestamp), u64>,
}

impl Usage {
    pub fn of(&self, url: &str) -> Option<Use> {
        self.visited.get(url).copied()
    }

    /// The number of visits to `url` from `since` on. If the last visit was in that time, this is
    /// at least 1, even if the browser no longer lists the single visits.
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

    /// Reads the history of those `urls` that have not been looked up before.
    pub(super) fn look_up(&mut self, source: &Source, urls: &[Text]) -> Result<(), Failure> {
        let databases = databases(source);
        if databases.is_empty() || urls.iter().all(|url| self.asked.contains(url)) {
            return Ok(());
        }
        let new: HashSet<_> =
            urls.iter().filter(|url| !self.asked.contains(*url)).cloned().collect();
        for (path, schema) in databases {
            let visits =
                database::query(&path, |connection| select(connection, schema, Some(&new)));
            for visit in visits.map_err(|failure| in_file(&path, failure))? {
                let used = Use { visits: visit.visit_count, last: visit.last_visit };
                self.visited.entry(visit.url).or_default().add(used);
            }
        }
        self.asked.extend(new);
        Ok(())
    }
}

/// The visited pages, in no order: all of them, or only those that are `wanted`.
fn select(
    connection: &Connection,
    schema: &Schema,
    wanted: Option<&HashSet<Text>>,
) -> rusqlite::Result<Vec<Visit>> {
    // For a few URLs it is quicker to let SQLite pick them out, even in Firefox, which has no index on
    // them. For many, it is quicker to compare each row here.
    let count_rows = format!("SELECT max(rowid) FROM {}", schema.table);
    let row_count: i64 = connection.query_row(&count_rows, [], |row| row.get(0)).unwrap_or(0);
    let few = wanted.filter(|urls| urls.len() as i64 <= row_count / 8 + 100);
    let list = few.map(|urls| serde_json::json!(urls).to_string());
    let condition = if list.is_some() { "AND url IN (SELECT value FROM json_each(?))" } else { "" };

    let mut query = connection.prepare(&format!("{} {condition}", schema.select))?;
    let mut rows = query.query(rusqlite::params_from_iter(list))?;
    let mut visits = Vec::new();
    while let Some(row) = rows.next()? {
        if let Some(url) = text(row, 0).filter(|url| wanted.is_none_or(|urls| urls.contains(url))) {
            visits.push(Visit {
                url,
                title: text(row, 1).unwrap_or_default(),
                visit_count: row.get::<_, i64>(2).unwrap_or(0).max(0) as u64,
                last_visit: (schema.time)(row, 3),
            });
        }
    }
    Ok(visits)
}
