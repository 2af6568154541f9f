//! CSV and its relatives: Pocket, Instapaper, Raindrop, and any table with a URL column.

use csv::StringRecord;

use super::dates::DayOrder;
use super::rows::{READ_ARCHIVE, Row, Rows};
use super::{ParseLog, holds_passwords, line_at, names, unrecognized, with_unix_line_ends};
use crate::model::address::{looks_like_url, scheme, with_scheme};
use crate::model::json_size::has_too_many_values;
use crate::model::text::is_formula;
use crate::model::{Failure, Reason, Text, Tree};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down a header may stand, and how many rows judge a table that has none.
const OPENING_ROWS: usize = 40;
/// Each stray quote may cost a pass over the rest of the file.
const MAX_RESTARTS: usize = 100;

/// Each takes memory, even an empty one.
const MAX_CELLS: usize = 16_000_000;
const MAX_COLUMNS: usize = 1000;

#[derive(Default)]
struct Layout {
    separator: u8,
    /// The byte at which the data starts.
    start: usize,
    width: usize,
    url: usize,
    title: Option<usize>,
    folder: Option<usize>,
    tags: Option<usize>,
    date: Option<usize>,
    note: Option<usize>,
    /// Pocket's `status`, which stands in for a folder.
    status: Option<usize>,
    /// In a saved export, `kind` tells visits from bookmarks.
    kind: Option<usize>,
    /// Readwise also lists what its feeds brought, which nobody saved.
    location: Option<usize>,
    /// Instapaper's folder, of which one is its archive.
    shelf: Option<usize>,
    has_header: bool,
}

/// `None` if the text is no table.
pub fn parse(text: &str, log: &mut ParseLog) -> Option<Result<Tree, Failure>> {
    if text.bytes().filter(|byte| SEPARATORS.contains(byte)).count() > MAX_CELLS {
        let cause = "it has more than 16,000,000 cells; split it into smaller files";
        return Some(Err(Failure::new(Reason::TooLarge, cause)));
    }
    let text = &with_unix_line_ends(text);
    if SEPARATORS.into_iter().any(|separator| has_passwords(text, separator)) {
        return Some(Err(holds_passwords()));
    }
    let named = SEPARATORS.into_iter().rev().filter_map(|separator| by_header(text, separator));
    let layout = match named.max_by_key(Layout::known_columns) {
        Some(layout) => Ok(layout),
        None if log.is_member => Err(unrecognized()),
        None => SEPARATORS.into_iter().find_map(|separator| by_content(text, separator, log))?,
    };
    Some(layout.and_then(|layout| layout.read(text, log)))
}

fn has_passwords(text: &str, separator: u8) -> bool {
    headers(text, separator)
        .any(|(_, header)| header.len() > 1 && header.iter().any(|name| names::is_password(name)))
}

/// Whether it is a table by a separator that Markdown has no use for.
pub fn is_spreadsheet(text: &str) -> bool {
    SEPARATORS.into_iter().filter(|separator| *separator != b'|').any(|separator| {
        has_passwords(text, separator)
            || by_header(text, separator).is_some()
            || by_content(text, separator, &mut ParseLog::default()).is_some()
    })
}

/// Whether a table of bars, anywhere in a Markdown or org file, has a column of them.
pub fn has_passwords_in_prose(text: &str) -> bool {
    let lines = || text.split(['\n', '\r']).filter(|line| !line.is_empty());
    let is_row = |line: &str| line.contains('|');
    lines().zip([""].into_iter().chain(lines())).any(|(line, above)| {
        let is_first_row = !is_row(above) || !above.contains(char::is_alphanumeric);
        let is_password = |cell: &str| names::is_password(&names::plain(cell));
        is_row(line) && is_first_row && !line.contains("://") && line.split('|').any(is_password)
    })
}

pub fn is_header(line: &str) -> bool {
    line.len() < 4096
        && SEPARATORS.into_iter().any(|separator| by_header(line, separator).is_some())
}

/// Each record that is not blank, with the bytes that it spans.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, usize, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let all = std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, StringRecord::new());
        reader.read_record(&mut record).ok()?.then_some(())?;
        let blank_lines =
            text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        Some((start + blank_lines, reader.position().byte() as usize, record))
    });
    all.filter(|(_, _, record)| record.iter().any(|cell| !cell.trim().is_empty()))
}

/// The rows above the first URL, each as the byte after it and its plain names.
fn headers(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    records(text, separator)
        .take(OPENING_ROWS)
        .take_while(|(_, _, row)| !row.iter().any(|cell| looks_like_url(cell.trim())))
        .map(|(_, end, row)| (end, row.iter().take(MAX_COLUMNS).map(names::plain).collect()))
}

fn by_header(text: &str, separator: u8) -> Option<Layout> {
    let headers = headers(text, separator).filter_map(|(start, names)| {
        let column = |wanted: &[&str]| {
            wanted.iter().find_map(|name| names.iter().position(|header| header == name))
        };
        let ends_in_url =
            || names.iter().position(|header| header.ends_with("url") && names.len() > 1);
        Some(Layout {
            separator,
            start,
            width: names.len(),
            url: column(names::URL).or_else(ends_in_url)?,
            title: column(names::TITLE),
            folder: column(names::FOLDER),
            tags: column(names::TAGS),
            date: column(names::DATE),
            note: column(names::NOTE),
            status: column(&["timeadded"]).and(column(&["status"])),
            kind: column(&["visitcount"]).and(column(&["kind"])),
            location: column(&["readingprogress"]).and(column(&["location"])),
            shelf: column(&["selection"]).and(column(&["folder"])),
            has_header: true,
        })
    });
    // Under a lone "Links" stands a list, whose URLs may hold any separator.
    headers.max_by_key(Layout::known_columns).filter(|layout| layout.width > 1)
}

/// A table with no header that we know: the URL column shows itself.
fn by_content(text: &str, separator: u8, log: &mut ParseLog) -> Option<Result<Layout, Failure>> {
    let opening: Vec<_> = records(text, separator).take(OPENING_ROWS).collect();
    let url_in = |row: &StringRecord| row.iter().position(|cell| looks_like_url(cell.trim()));
    let data: Vec<_> = opening.iter().filter(|(_, _, row)| url_in(row).is_some()).collect();
    let (start, _, first) = data.first()?;
    let url = url_in(first)?;
    // After a leading URL, cells that vary in number, or that a spaced bar parts, are one title.
    let is_one_title = url == 0
        && data.iter().all(|(_, _, row)| row.len() > 1)
        && data.iter().any(|(_, _, row)| {
            row.len() != first.len() || (separator == b'|' && row[0].ends_with(' '))
        });
    let width = if is_one_title { 2 } else { first.len() };
    let is_regular = |row: &StringRecord| {
        (is_one_title || row.len() == width)
            && row.get(url).is_some_and(|cell| looks_like_url(cell.trim()))
    };
    // Such a line is a list of addresses, and has no column of titles.
    let has_only_urls = |row: &StringRecord| {
        row.iter().skip(1).all(|cell| cell.starts_with(' ') && looks_like_url(cell.trim()))
    };
    if !(2..=MAX_COLUMNS).contains(&width)
        || (url == 0 && data.iter().all(|(_, _, row)| has_only_urls(row)))
        || data.len() * 2 < opening.len()
        || !data.iter().all(|(_, _, row)| is_regular(row))
    {
        return None;
    }
    let is_title = |cell: &str| cell.contains(char::is_alphabetic) && !looks_like_url(cell.trim());
    let title = (0..width).find(|column| data.iter().any(|(_, _, row)| is_title(&row[*column])));
    let is_one_word =
        |(from, to, _): &&(usize, usize, _)| !text[*from..*to].trim().contains([' ', '\t', '"']);
    let is_filled = data.iter().any(|(_, _, row)| row.iter().skip(1).any(|cell| !cell.is_empty()));
    if url == 0 && is_filled && data.iter().all(is_one_word) {
        let cause = format!(
            "every line holds a URL and a '{}', which may be part of it or start a column; \
             add a header line that names the columns, such as url,title, or put each URL in quotes",
            separator as char
        );
        return (data.len() > 1 && !is_one_title)
            .then(|| Err(Failure::new(Reason::Unrecognized, cause)));
    }
    if width > 2 {
        log.warn("no header names the columns, so only URLs and the first text column were read; add one such as url,title,folder,tags,date".into());
    }
    Some(Ok(Layout { separator, start: *start, width, url, title, ..Layout::default() }))
}

impl Layout {
    fn known_columns(&self) -> (usize, usize) {
        ([self.title, self.folder, self.tags, self.date].iter().flatten().count(), self.width)
    }

    fn read(&self, text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
        let day_order = self.date.map_or(DayOrder::Unknown, |column| {
            let rows = records(&text[self.start..], self.separator);
            DayOrder::shown_by(rows.filter_map(|(_, _, row)| Some(row.get(column)?.to_owned())))
        });
        let read = [self.title, self.folder, self.tags, self.date, self.note, self.status];
        if self.width > 1 + read.iter().flatten().count() {
            log.omit("Columns other than URL, title, folder, date, tags and note");
        }
        let mut rows = Rows::default();
        let (mut offset, mut restarts) = (self.start, 0);
        'pass: loop {
            for (from, to, mut row) in records(&text[offset..], self.separator) {
                log.admit()?;
                let (from, to) = (offset + from, offset + to);
                let place = || line_at(text, from);
                let raw = text[from..to].trim_end();
                if let Some(line_end) =
                    raw.find('\n').filter(|_| restarts < MAX_RESTARTS && self.swallows_rows(&row))
                {
                    log.skip(place);
                    (offset, restarts) = (from + line_end + 1, restarts + 1);
                    continue 'pass;
                }
                if row.iter().skip(self.width).any(|extra| !extra.trim().is_empty()) {
                    if self.width > 2 || (!self.has_header && self.separator == b',') {
                        log.overfull_row(place);
                    }
                    row = self.with_whole_title(row);
                }
                self.read_row(&row, day_order, &mut rows, log, place);
            }
            if self.has_header {
                rows.warn_if_undated(log);
            }
            // Text that merely has the word "url" in it is no table.
            let is_false_alarm = rows.is_empty() && log.has_skipped();
            return if is_false_alarm { Err(unrecognized()) } else { rows.into_tree(log) };
        }
    }

    /// A row has too many cells. They are the title's, if it is last or they have pushed the URL on.
    fn with_whole_title(&self, row: StringRecord) -> StringRecord {
        let cells: Vec<_> = row.iter().take(MAX_COLUMNS).collect();
        let extra = cells.len() - self.width;
        let is_url_pushed =
            |title| title < self.url && looks_like_url(cells[self.url + extra].trim());
        let Some(title) =
            self.title.filter(|title| title + 1 == self.width || is_url_pushed(*title))
        else {
            return row;
        };
        let whole = cells[title..=title + extra].join(&(self.separator as char).to_string());
        [&cells[..title], &[&whole], &cells[title + extra + 1..]].concat().into()
    }

    /// Whether a record of several lines is really a stray quote running on into other rows.
    fn swallows_rows(&self, row: &StringRecord) -> bool {
        let separator = self.separator as char;
        let is_row = |line: &str| {
            line.split(separator).nth(self.url).is_some_and(looks_like_url)
                && line.split(separator).count() >= self.width
        };
        let runs_on = |url: &str| {
            url.trim().contains('\n')
                && (row.len() != self.width || url.lines().skip(1).any(looks_like_url))
        };
        row.get(self.url).is_none_or(runs_on)
            || row.iter().any(|cell| cell.contains('\n') && cell.lines().any(is_row))
    }

    fn read_row(
        &self,
        row: &StringRecord,
        day_order: DayOrder,
        rows: &mut Rows,
        log: &mut ParseLog,
        place: impl Fn() -> String,
    ) {
        let cell = |column: Option<usize>| {
            without_formula_guard(row.get(column?)?.trim_matches('\0').trim())
        };
        if cell(self.kind) == Some("history") || cell(self.location) == Some("feed") {
            return;
        }
        // As a browser reads it.
        let written = &cell(Some(self.url)).unwrap_or_default().replace(['\n', '\t'], "");
        let is_url =
            looks_like_url(written) || (scheme(written).is_some() && !written.contains(' '));
        let Some(url) = is_url.then(|| written.to_owned()).or_else(|| with_scheme(written)) else {
            return log.skip(place);
        };
        let shelf = cell(self.status).map(|status| match status.eq_ignore_ascii_case("archive") {
            true => READ_ARCHIVE,
            false => "Unread",
        });
        rows.push(Row {
            url: &url,
            title: cell(self.title).unwrap_or_default(),
            folder: cell(self.folder).or(shelf),
            added_at: day_order.read_cell(cell(self.date).unwrap_or_default(), log, place),
            note: cell(self.note),
            read: cell(self.status.or(self.location).or(self.shelf))
                .is_some_and(|it| it.eq_ignore_ascii_case("archive")),
            tags: tags(cell(self.tags).unwrap_or_default(), log),
            ..Row::default()
        });
    }
}

/// A cell less the `'` that keeps a spreadsheet from running it; `None` if it is empty.
fn without_formula_guard(cell: &str) -> Option<&str> {
    let guarded = cell.strip_prefix('\'').filter(|rest| is_formula(rest));
    Some(guarded.unwrap_or(cell)).filter(|cell| !cell.is_empty())
}

/// Instapaper writes a JSON array, Readwise a Python list, Pocket bars, the others commas.
fn tags(cell: &str, log: &mut ParseLog) -> Vec<Text> {
    let Some(items) = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
        return log.split_tags(cell, if cell.contains('|') { &['|'] } else { &[',', ';'] });
    };
    if !has_too_many_values(cell.as_bytes())
        && let Ok(listed) = serde_json::from_str::<Vec<Text>>(cell)
    {
        log.admit_details(listed.into_iter())
    } else if items.starts_with(['\'', '"']) {
        let quoted = items.split(", ").map(|tag| tag.trim_matches(['\'', '"']).into());
        log.admit_details(quoted)
    } else {
        log.split_tags(cell, &[',', ';', '|'])
    }
}
