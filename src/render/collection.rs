//! Writes the bookmarks and history of several profiles as JSON, HTML, CSV or Markdown.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

use super::{Escaped, netscape};
use crate::model::address::is_code;
use crate::model::text::{any_cut, cut, is_formula};
use crate::model::{
    Bookmark, Folder, Link, Node, Source, SourceId, Text, Timestamp, Visit, named_enum,
};

named_enum! {
    ExportFormat { Json = "json", Html = "html", Csv = "csv", Markdown = "markdown" }
}

impl ExportFormat {
    pub fn extension(self) -> &'static str {
        if self == ExportFormat::Markdown { "md" } else { self.name() }
    }
}

/// One profile's share of an export, or of a page of one.
#[derive(Clone, Copy)]
pub struct Profile<'a> {
    pub source: &'a Source,
    pub export_date: Timestamp,
    pub roots: &'a [Node],
    pub bookmarks: &'a [Bookmark],
    /// How many of the source's bookmarks come before these.
    pub skipped: usize,
    /// The position in the source of each bookmark, including the skipped ones. A bookmark's id is
    /// made from it. If the list has no entry for a bookmark, its position in the export is used.
    pub numbers: &'a [usize],
    pub visits: &'a [Visit],
    /// The number of characters after which a text is cut.
    pub text_limit: usize,
}

/// A bookmark as the library tools show it.
#[derive(Serialize)]
pub struct BookmarkView<'a> {
    id: String,
    title: Cow<'a, str>,
    url: Cow<'a, str>,
    folder: Option<Cow<'a, str>>,
    date_added: Option<Timestamp>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tags: Vec<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    keyword: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl<'a> BookmarkView<'a> {
    pub fn of(source: &SourceId, position: usize, bookmark: &'a Bookmark, limit: usize) -> Self {
        let Bookmark { link, folder, .. } = bookmark;
        let (title, url) = (cut(&link.title, limit), cut(&link.url, limit));
        let folder = folder.as_deref().map(|folder| cut(folder, limit));
        let tags: Vec<_> = link.tags().iter().take(limit / 10).map(|tag| cut(tag, limit)).collect();
        let note = link.note().map(|note| cut(note, limit));
        let truncated = tags.len() < link.tags().len()
            || any_cut([&title, &url].into_iter().chain(&folder).chain(&tags));
        let id = format!("{source}#{}", position + 1);
        let (date_added, keyword) = (link.added_at, link.keyword().map(|it| cut(it, limit)));
        let private = link.is_private();
        BookmarkView { id, title, url, folder, date_added, tags, note, keyword, private, truncated }
    }

    /// Shows this note if the bookmark has none of its own.
    pub fn fall_back_on_note(&mut self, note: Option<&'a str>, limit: usize) {
        self.note = self.note.take().or(note.map(|note| cut(note, limit)));
    }
}

impl Serialize for Profile<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shape<'a> {
            browser: &'a str,
            profile: &'a str,
            source: &'a SourceId,
            export_date: Timestamp,
            #[serde(serialize_with = "bookmarks")]
            bookmarks: &'a Profile<'a>,
            history: History<'a>,
        }
        #[derive(Serialize)]
        struct History<'a> {
            #[serde(serialize_with = "visits")]
            urls: &'a Profile<'a>,
        }
        let Profile { source: Source { id, browser, name, .. }, export_date, .. } = *self;
        let profile = id.0.split_once(':').map_or(name.as_str(), |(_, profile)| profile);
        let history = History { urls: self };
        Shape { browser, profile, source: id, export_date, bookmarks: self, history }.serialize(out)
    }
}

/// Serialises one bookmark at a time, so that a large export needs no list of all the views.
fn bookmarks<S: Serializer>(profile: &Profile, out: S) -> Result<S::Ok, S::Error> {
    let numbers = (profile.skipped..).map(|at| profile.numbers.get(at).copied().unwrap_or(at));
    let numbered = profile.bookmarks.iter().zip(numbers);
    out.collect_seq(numbered.map(|(bookmark, at)| {
        BookmarkView::of(&profile.source.id, at, bookmark, profile.text_limit)
    }))
}

fn visits<S: Serializer>(profile: &Profile, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct VisitView<'a> {
        url: Cow<'a, str>,
        title: Cow<'a, str>,
        visit_count: u64,
        last_visit: Option<Timestamp>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
    }
    out.collect_seq(profile.visits.iter().map(|visit| {
        let Visit { visit_count, last_visit, .. } = *visit;
        let [url, title] = [&visit.url, &visit.title].map(|text| cut(text, profile.text_limit));
        let truncated = any_cut([&url, &title]);
        VisitView { url, title, visit_count, last_visit, truncated }
    }))
}

pub fn write(out: &mut impl Write, profiles: &[Profile], format: ExportFormat) -> io::Result<()> {
    match format {
        ExportFormat::Json => {
            write!(out, "{{\"total\":{},\"profiles\":", total(profiles))?;
            serde_json::to_writer(&mut *out, profiles)?;
            writeln!(out, "}}")
        }
        ExportFormat::Html => html(out, profiles),
        ExportFormat::Csv => csv(out, profiles),
        ExportFormat::Markdown => markdown(out, profiles),
    }
}

pub fn total(profiles: &[Profile]) -> usize {
    profiles.iter().map(|profile| profile.bookmarks.len() + profile.visits.len()).sum()
}

/// Each profile gets a folder of its own, unless it is the only one.
fn html(out: &mut impl Write, profiles: &[Profile]) -> io::Result<()> {
    if let [only] = profiles {
        return netscape::write(out, only.roots.iter().chain(&history_folder(only)));
    }
    let folder = |profile: &Profile| {
        let contents = profile.roots.iter().cloned().chain(history_folder(profile)).collect();
        Node::from(Folder::named(&profile.source.id.0, contents))
    };
    netscape::write(out, &profiles.iter().map(folder).collect::<Vec<_>>())
}

fn history_folder(profile: &Profile) -> Option<Node> {
    if profile.visits.is_empty() {
        return None;
    }
    let link = |Visit { url, title, .. }: &Visit| {
        Node::from(Link { url: url.clone(), title: title.clone(), ..Link::default() })
    };
    Some(Folder::named("History", profile.visits.iter().map(link).collect()).into())
}

fn csv(out: &mut impl Write, profiles: &[Profile]) -> io::Result<()> {
    const HEADER: &str =
        "title,url,folder,date_added,tags,source,kind,visit_count,last_visit,note,keyword";
    // Without the byte order mark, Excel reads the file in the system's legacy encoding.
    writeln!(out, "\u{feff}{HEADER}")?;
    let mut table = csv::Writer::from_writer(out);
    let mut row = |cells: [&str; 11]| table.write_record(cells.map(without_formula));
    let date = |at: Option<Timestamp>| at.map(|at| at.to_string()).unwrap_or_default();
    for profile in profiles {
        let source = &*profile.source.id.0;
        for Bookmark { link, folder, .. } in profile.bookmarks {
            let Link { title, url, .. } = &**link;
            let folder = folder.as_deref().unwrap_or_default();
            let (added, tags) = (date(link.added_at), link.tags().join("|"));
            let note = link.note().map_or("", |note| note);
            let keyword = link.keyword().map_or("", |keyword| keyword);
            row([title, url, folder, &added, &tags, source, "bookmark", "", "", note, keyword])?;
        }
        for Visit { url, title, visit_count, last_visit } in profile.visits {
            let (count, last) = (visit_count.to_string(), date(*last_visit));
            row([title, url, "", "", "", source, "history", &count, &last, "", ""])?;
        }
    }
    table.flush()
}

/// A leading `'` makes a spreadsheet show the cell and not run it.
fn without_formula(cell: &str) -> Cow<'_, [u8]> {
    let would_run = cell.starts_with(['\t', '\r']) || is_formula(cell);
    if would_run { format!("'{cell}").into_bytes().into() } else { cell.as_bytes().into() }
}

fn markdown(out: &mut impl Write, profiles: &[Profile]) -> io::Result<()> {
    for profile in profiles {
        writeln!(out, "# {}", prose(&profile.source.id.0))?;
        for run in profile.bookmarks.chunk_by(|a, b| a.folder == b.folder) {
            let path = run[0].folder.as_ref().map_or("No folder".into(), |folder| folder.typed());
            writeln!(out, "\n## {}\n", prose(&path))?;
            for Bookmark { link, .. } in run {
                bullet(out, &link.title, &link.url)?;
                if !link.tags().is_empty() {
                    writeln!(out, "  Tags: {}", prose(&link.tags().join(", ")))?;
                }
                if let Some(note) = link.note() {
                    writeln!(out, "  Note: {}", prose(note))?;
                }
                if let Some(keyword) = link.keyword() {
                    writeln!(out, "  Keyword: {}", prose(keyword))?;
                }
            }
        }
        if !profile.visits.is_empty() {
            writeln!(out, "\n## History\n")?;
            profile.visits.iter().try_for_each(|visit| bullet(out, &visit.title, &visit.url))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Writes one list item. A script is written as text, so that nobody can run it with a click.
fn bullet(out: &mut impl Write, title: &Text, url: &Text) -> io::Result<()> {
    let title = if title.trim().is_empty() { url } else { title };
    if is_code(url) {
        return writeln!(out, "- Script: {}\n  Title: {}", prose(url), prose(title));
    }
    let destination = Escaped(url, |c| match c {
        // Otherwise Markdown would turn `&copy;` in a URL into one character.
        ';' => Some("\\;"),
        '<' => Some("\\<"),
        '>' => Some("\\>"),
        '\\' => Some("\\\\"),
        '\n' => Some("%0A"),
        '\r' => Some("%0D"),
        _ => None,
    });
    writeln!(out, "- [{}](<{destination}>)", prose(title))
}

/// Escapes text so that Markdown shows it literally, on one line.
fn prose(text: &str) -> impl Display {
    Escaped(text, |c| match c {
        '\\' => Some("\\\\"),
        '[' => Some("\\["),
        ']' => Some("\\]"),
        '*' => Some("\\*"),
        '_' => Some("\\_"),
        '`' => Some("\\`"),
        '#' => Some("\\#"),
        '~' => Some("\\~"),
        '<' => Some("&lt;"),
        '&' => Some("&amp;"),
        _ => c.is_control().then_some(" "),
    })
}
