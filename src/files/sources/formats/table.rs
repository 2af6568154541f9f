//! CSV and its relatives: Pocket, Instapaper, Raindrop, and any table with a URL column.

use csv::StringRecord;

use super::dates::DayOrder;
use super::rows::{READ_ARCHIVE, Row, Rows};
use super::{
    ParseLog, Problem, holds_passwords, line_at, names, unrecognized, with_unix_line_ends,
};
use crate::files::sources::failure::{needs_splitting, refused};
use crate::model::address::{looks_like_url, scheme, with_scheme};
use crate::model::json_size::has_too_many_values;
use crate::model::text::is_formula;
use crate::model::{Failure, Text, Tree};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows are searched for a header. As many decide the layout of a table that has none.
const OPENING_ROWS: usize = 40;
/// After a stray quote, reading restarts on the next line. That may cost a pass over the rest of
/// the file each time, so the number of restarts is limited.
const MAX_RESTARTS: usize = 100;

/// Each cell takes memory, even if it is empty.
const MAX_CELLS: usize = 16_000_000;
const MAX_COLUMNS: usize = 1000;

/// How a table is separated, and which column holds what.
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
    /// In our own CSV export, `kind` tells visits from bookmarks.
    kind: Option<usize>,
    /// Readwise's `location`. It is `feed` for what a feed brought, which nobody saved.
    location: Option<usize>,
    /// Instapaper's `folder`. The folder `Archive` holds what has been read.
    shelf: Option<usize>,
    has_header: bool,
}

/// `None` if the text is no table.
pub fn parse(text: &str, log: &mut ParseLog) -> Option<Result<Tree, Failure>> {
    if text.bytes().filter(|byte| SEPARATORS.contains(byte)).count() > MAX_CELLS {
        return Some(Err(needs_splitting("it has more than 16,000,000 cells")));
    }
    let text = &with_unix_line_ends(text);
    if SEPARATORS.into_iter().any(|separator| has_passwords(text, separator)) {
        return Some(Err(holds_passwords()));
    }
    // `max_by_key` takes the last of equals, so reversing makes the first separator win a tie.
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

/// Whether the text is a table with any separator but `|`, which Markdown uses too.
pub fn is_spreadsheet(text: &str) -> bool {
    SEPARATORS.into_iter().filter(|separator| *separator != b'|').any(|separator| {
        has_passwords(text, separator)
            || by_header(text, separator).is_some()
            || by_content(text, separator, &mut ParseLog::default()).is_some()
    })
}

/// Whether a table written with `|`, anywhere in a Markdown or org file, has a column of passwords.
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

/// Each row that is not blank, after the offsets at which it starts and ends.
fn records(text: &str, separator: u8) -> impl Iterator<Item = (usize, usize, StringRecord)> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let all = std::iter::from_fn(move || {
        let (start, mut record) = (reader.position().byte() as usize, StringRecord::new());
        if !reader.read_record(&mut record).ok()? {
            return None;
        }
        let blank_lines =
            text.as_bytes()[start..].iter().take_while(|byte| **byte == b'\n').count();
        Some((start + blank_lines, reader.position().byte() as usize, record))
    });
    all.filter(|(_, _, record)| record.iter().any(|cell| !cell.trim().is_empty()))
}

/// The rows above the first URL, any of which may be the header. Each is given as the offset at
/// which it ends, and its cells as `names::plain` spells them.
fn headers(text: &str, separator: u8) -> impl Iterator<Item = (usize, Vec<String>)> {
    records(text, separator)
        .take(OPENING_ROWS)
        .take_while(|(_, _, row)| !row.iter().any(is_url))
        .map(|(_, end, row)| (end, row.iter().take(MAX_COLUMNS).map(names::plain).collect()))
}

fn is_url(cell: &str) -> bool {
    looks_like_url(cell.trim())
}

/// The layout by the header that names the most columns that we know.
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
    // A lone word such as "Links" heads a plain list, whose URLs may contain any separator.
    headers.max_by_key(Layout::known_columns).filter(|layout| layout.width > 1)
}

/// The layout of a table with no header that we know, judged by which column holds the URLs.
fn by_content(text: &str, separator: u8, log: &mut ParseLog) -> Option<Result<Layout, Failure>> {
    let mut opening: Vec<_> = records(text, separator).take(OPENING_ROWS).collect();
    let row_count = opening.len();
    opening.retain(|(_, _, row)| row.iter().any(is_url));
    let rows = || opening.iter().map(|(_, _, row)| row);
    let (start, _, first) = opening.first()?;
    let url = first.iter().position(is_url)?;
    // After a leading URL, the rest of the line is one title if the number of cells varies, or if
    // the bars have spaces around them, as in `https://a.example/ | Kiln | Pots`.
    let is_ragged = rows().any(|row| row.len() != first.len());
    let has_spaced_bar = separator == b'|' && rows().any(|row| row[0].ends_with(' '));
    let is_one_title = url == 0 && rows().all(|row| row.len() > 1) && (is_ragged || has_spaced_bar);
    let width = if is_one_title { 2 } else { first.len() };
    let is_regular =
        (is_one_title || !is_ragged) && rows().all(|it| it.get(url).is_some_and(is_url));
    // `https://a.example/, https://b.example/` is a list of URLs, and has no column of titles.
    let mut later_cells = rows().flat_map(|row| row.iter().skip(1));
    let is_list = url == 0 && later_cells.clone().all(|cell| cell.starts_with(' ') && is_url(cell));
    let is_mostly_links = opening.len() * 2 >= row_count;
    if !(2..=MAX_COLUMNS).contains(&width) || !is_regular || is_list || !is_mostly_links {
        return None;
    }
    // `https://a.example/,A` may be a URL and a title, or one URL with a comma in it.
    let is_one_word = |from: usize, to| !text[from..to].trim().contains([' ', '\t', '"']);
    let is_filled = later_cells.any(|cell| !cell.is_empty());
    if url == 0 && is_filled && opening.iter().all(|(from, to, _)| is_one_word(*from, *to)) {
        if opening.len() == 1 || is_one_title {
            return None;
        }
        return Some(Err(refused(format!(
            "every line holds a URL and a '{}', which may be part of it or start a column; \
             add a header line that names the columns, such as url,title, or put each URL in quotes",
            separator as char
        ))));
    }
    if width > 2 {
        log.warn("no header names the columns, so only URLs and the first text column were read; add one such as url,title,folder,tags,date");
    }
    let is_title = |cell: &str| cell.contains(char::is_alphabetic) && !is_url(cell);
    let title = (0..width).find(|column| rows().any(|row| is_title(&row[*column])));
    Some(Ok(Layout { separator, start: *start, width, url, title, ..Layout::default() }))
}

impl Layout {
    /// How good a header this is: first by the columns that we know, and then by its width.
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
                if let Some(line_end) = text[from..to].trim_end().find('\n')
                    && restarts < MAX_RESTARTS
                    && self.swallows_rows(&row)
                {
                    log.skip(place);
                    (offset, restarts) = (from + line_end + 1, restarts + 1);
                    continue 'pass;
                }
                if row.iter().skip(self.width).any(|extra| !extra.trim().is_empty()) {
                    if self.width > 2 || (!self.has_header && self.separator == b',') {
                        log.report(Problem::OverfullRow, place);
                    }
                    row = self.with_whole_title(row);
                }
                self.read_row(&row, day_order, &mut rows, log, place);
            }
            if self.has_header {
                rows.warn_if_undated(log);
            }
            // Text that merely has the word "url" in it is no table.
            let is_false_alarm = rows.is_empty() && log.has(Problem::Skipped);
            return if is_false_alarm { Err(unrecognized()) } else { rows.into_tree(log) };
        }
    }

    /// Repairs a row that has too many cells. They are joined into the title if that is the last
    /// column, or if they have pushed the URL to the right, as in `Kiln, wood fired,https://…`.
    fn with_whole_title(&self, row: StringRecord) -> StringRecord {
        let Some(title) = self.title else { return row };
        let cells: Vec<_> = row.iter().take(MAX_COLUMNS).collect();
        let extra = cells.len() - self.width;
        let is_url_pushed = title < self.url && is_url(cells[self.url + extra]);
        if title + 1 != self.width && !is_url_pushed {
            return row;
        }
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
        // Browsers ignore line breaks and tabs inside a URL.
        let mut url = cell(Some(self.url)).unwrap_or_default().replace(['\n', '\t'], "");
        let is_complete = looks_like_url(&url) || (scheme(&url).is_some() && !url.contains(' '));
        if !is_complete {
            let Some(completed) = with_scheme(&url) else { return log.skip(place) };
            url = completed;
        }
        let is_archive = |cell: &str| cell.eq_ignore_ascii_case("archive");
        let list = cell(self.status).map(|it| if is_archive(it) { READ_ARCHIVE } else { "Unread" });
        let row = Row {
            url: &url,
            title: cell(self.title).unwrap_or_default(),
            added_at: day_order.read_cell(cell(self.date).unwrap_or_default(), log, place),
            note: cell(self.note),
            read: cell(self.status.or(self.location).or(self.shelf)).is_some_and(is_archive),
            tags: tags(cell(self.tags).unwrap_or_default(), log),
            ..Row::default()
        };
        rows.file_at(cell(self.folder).or(list).unwrap_or_default(), &row.into_link().into());
    }
}

/// The cell without the `'` that stops a spreadsheet from running it as a formula. `None` if the
/// cell is empty.
fn without_formula_guard(cell: &str) -> Option<&str> {
    let guarded = cell.strip_prefix('\'').filter(|rest| is_formula(rest));
    Some(guarded.unwrap_or(cell)).filter(|cell| !cell.is_empty())
}

/// Splits a cell of tags. Instapaper writes a JSON array, Readwise a Python list, Pocket uses `|`,
/// and the others use commas.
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
