//! Lists of links in Markdown, whose headings become folders.
//!
//! There are two passes. The CommonMark parser first marks the links, headings and code. Then the
//! rest of each line is read for bare URLs, titles and notes, because lists that are kept by hand
//! often bend Markdown's rules.

use std::mem::take;
use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::markup::Scanner;
use super::rows::{MAX_HEADING_CHARS, Row, Rows};
use super::url_list::{UrlAndTitle, bare_links, gist};
use super::{ParseLog, Problem, front_matter, line_at, needs_splitting, too_deep, unrecognized};
use crate::model::address::{is_code, looks_like_url, with_scheme};
use crate::model::text::cut;
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, FolderPath, Link, Text, Tree};

/// A longer line is taken to be a paragraph, and not the title of the URL below it.
const MAX_TITLE_BYTES: usize = 150;
const MAX_MARKS: usize = 2_000_000;

/// `head` is the start of `text` in lower case.
pub fn recognizes(text: &str, head: &str) -> bool {
    let is_page = ["<!doctype", "<html", "<?xml"].iter().any(|start| head.starts_with(start));
    let lines_with = |start: &str| head.lines().filter(|line| line.starts_with(start)).count();
    let has_headings = head.starts_with("# ") || lines_with("# ") > 1;
    let is_outline = lines_with("## ") > 0
        || head.starts_with("- ")
        || has_sections(head)
        || front_matter::has_address(head)
        || (has_headings && lines_with("- ") + lines_with("* ") > 0);
    let sample = if head.starts_with(['#', '<', '|']) { text } else { head };
    !is_page && (is_outline || has_links(sample))
}

/// In a plain list of URLs, `#` starts a comment. But if several such lines each stand alone above
/// some links, and none of them hides a URL, then they are headings.
fn has_sections(head: &str) -> bool {
    let lines: Vec<_> = head.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_heading = |pair: &&[&str]| pair[0].starts_with("# ") && !pair[1].starts_with('#');
    lines.windows(2).filter(is_heading).count() > 1
        && !lines.iter().any(|line| line.starts_with('#') && line.contains("://"))
}

pub fn has_links(text: &str) -> bool {
    ["](http", "](<", "]: http"].iter().any(|sign| text.contains(sign))
}

/// What the parser makes of a stretch of the text.
enum Mark {
    /// A link's URL and title.
    Link(String, String),
    Heading(HeadingLevel, String),
    /// An image's URL.
    Image(String),
    /// Fenced code, or front matter that has been read.
    Hidden,
}

/// The marks with their spans, sorted by where they start.
fn marks(text: &str, log: &mut ParseLog) -> Result<Vec<(Range<usize>, Mark)>, Failure> {
    let mut marks = Vec::new();
    // All the text so far, and the offsets in it at which the current link and heading started.
    let (mut words, mut link_start, mut heading_start) = (String::new(), 0, 0);
    let mut url = String::new();
    // The parser has an option for front matter, but it would also hide a list between two `---`.
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.find("\n---")).unwrap_or(0);
    // Dashes under a line make it a heading too, but not if it is front matter or holds a URL.
    let is_heading = |span: &Range<usize>| {
        let source = &text[span.clone()];
        source.starts_with('#') || (span.start >= front_matter && !source.contains("://"))
    };
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::SoftBreak => words.push(' '),
            Event::Start(Tag::Link { dest_url, .. }) => {
                (url, link_start) = (dest_url.into_string(), words.len())
            }
            Event::End(TagEnd::Link) => {
                log.admit()?;
                marks.push((span, Mark::Link(url.clone(), words[link_start..].trim().into())));
            }
            Event::Start(Tag::Heading { .. }) => heading_start = words.len(),
            Event::End(TagEnd::Heading(level)) if is_heading(&span) => {
                log.admit()?;
                let name = cut(words[heading_start..].trim(), MAX_HEADING_CHARS).into();
                marks.push((span.start..span.start, Mark::Heading(level, name)));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                if text[span.clone()].contains("://") {
                    log.report(Problem::UrlInCode, || line_at(text, span.start));
                }
                marks.push((span, Mark::Hidden));
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                marks.push((span, Mark::Image(dest_url.into_string())))
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => anchors(text, span, &mut marks),
            _ => {}
        }
    }
    marks.sort_by_key(|(span, mark)| (span.start, !matches!(mark, Mark::Heading(..))));
    Ok(marks)
}

/// Marks each `<a href>` in a stretch of HTML as a link.
fn anchors(text: &str, html: Range<usize>, marks: &mut Vec<(Range<usize>, Mark)>) {
    for tag in Scanner::new(&text[html.clone()]) {
        let (Some(url), start) = (tag.attribute("href"), html.start + tag.offset) else { continue };
        let Some(inside) = text[start..].find('>').map(|end| start + end + 1) else { continue };
        let end = text[inside..].find(['<', '\n']).map_or(text.len(), |length| inside + length);
        let title = htmlize::unescape(text[inside..end].trim()).into();
        marks.push((start..end, Mark::Link(htmlize::unescape_attribute(url).into(), title)));
    }
}

/// Refuses text that would take the parser too much time or memory. For each line it goes through
/// every open quote and list, and it holds a node or two for each character such as `*` or `[`.
fn refuse_too_much(text: &str) -> Result<(), Failure> {
    let mut marks = text.bytes().filter(|byte| b"\n*_`[]<&!|\\".contains(byte)).count();
    for line in text.lines() {
        let opening =
            line.bytes().take_while(|byte| b"> \t-*+.)".contains(byte) || byte.is_ascii_digit());
        if opening.clone().count() > 10 * MAX_DEPTH {
            return Err(too_deep());
        }
        marks += opening.filter(|byte| b">-+.)".contains(byte)).count();
    }
    if marks > MAX_MARKS {
        let cause = "it has more than 2,000,000 lines and Markdown marks such as * or [";
        return Err(needs_splitting(cause));
    }
    Ok(())
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    refuse_too_much(text)?;
    let mut marks = marks(text, log)?;
    let mut clipped = Vec::new();
    if let Some((link, end)) = front_matter::read(text, log) {
        marks.retain(|(span, _)| span.start >= end);
        marks.insert(0, (0..end, Mark::Hidden));
        clipped.push(link);
    }
    let linked = marks.iter().filter_map(|(_, mark)| match mark {
        Mark::Link(url, _) | Mark::Image(url) => Some(&**url),
        _ => None,
    });
    let is_top_heading = |mark: &Mark| matches!(mark, Mark::Heading(HeadingLevel::H1, _));
    let top_headings = marks.iter().filter(|(_, mark)| is_top_heading(mark)).count();
    // Our own export puts every URL in angle brackets.
    let is_ours = text.starts_with("# ")
        && (text.contains("](<") || text.contains("\n- Script: "))
        && !text.contains("](http");
    let mut list = List { linked: linked.collect(), is_ours, links: clipped, ..List::default() };
    let (mut marks, mut done, mut end) = (marks.iter().peekable(), 0, 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        end += line.len();
        let (mut links, mut rest) = (Vec::new(), String::new());
        while let Some((span, mark)) = marks.next_if(|(span, _)| span.start < end) {
            rest += text.get(done..span.start).unwrap_or_default();
            done = done.max(span.end);
            match mark {
                Mark::Link(url, title) => links.push((url.clone(), title.clone())),
                // A lone top heading is the file's title, and in our own export the top headings
                // name the sources. Neither is a folder.
                Mark::Heading(HeadingLevel::H1, _) if top_headings == 1 || is_ours => {
                    list.enter(HeadingLevel::H1, "")
                }
                Mark::Heading(level, name) => list.enter(*level, name),
                Mark::Image(_) | Mark::Hidden => {}
            }
        }
        rest += text.get(done..end).unwrap_or_default();
        done = done.max(end);
        list.add_line(links, &rest, number, log)?;
    }
    list.enter(HeadingLevel::H1, "");
    if list.rows.is_empty() { Err(unrecognized()) } else { list.rows.into_tree(log) }
}

#[derive(Default)]
struct List<'a> {
    rows: Rows,
    /// The URLs of the parser's links and images. A line such as `[k]: https://a.example/` repeats
    /// such a URL, and is no further link.
    linked: HashSet<&'a str>,
    /// Whether this program exported the file. Then each heading is a folder's whole path.
    is_ours: bool,
    folders: Vec<(HeadingLevel, String)>,
    /// The links under the current heading, which are filed when the next heading starts.
    links: Vec<Link>,
    /// The words of the line above, if it has no link. They may be the title of a lone URL.
    above: Option<String>,
    starts_with_bare_url: bool,
}

impl List<'_> {
    /// Files the links so far, and starts the folder of a heading. An empty heading starts none.
    fn enter(&mut self, level: HeadingLevel, heading: &str) {
        for link in self.links.drain(..) {
            self.rows.file(self.folders.iter().map(|(_, name)| &**name).collect(), &link.into());
        }
        self.starts_with_bare_url = false;
        self.folders.retain(|(outer, _)| *outer < level);
        let names = match heading {
            "" => Vec::new(),
            "No folder" if self.is_ours => Vec::new(),
            path if self.is_ours => FolderPath::segments(path),
            name => vec![name.into()],
        };
        self.folders.extend(names.into_iter().map(|name| (level, name)));
        self.folders.truncate(MAX_DEPTH);
    }

    /// Reads one line. `rest` is the line without the `links` that the parser found. Its words
    /// become the title of a link that has none, or else the link's note.
    fn add_line(
        &mut self,
        mut links: Vec<UrlAndTitle>,
        rest: &str,
        number: usize,
        log: &mut ParseLog,
    ) -> Result<(), Failure> {
        // buku writes a link's tags in a comment after it.
        let (rest, tags) = rest.split_once("<!-- TAGS:").unwrap_or((rest, ""));
        if links.is_empty() && self.take_labelled(rest, log) {
            return Ok(());
        }
        let mut bare = bare_links(rest);
        let words = bare.first_mut().map_or_else(|| gist(rest), |(_, title)| take(title));
        let is_definition = rest.contains("]:");
        bare.retain(|(url, _)| !(is_definition && self.linked.contains(&**url)));
        bare.iter().try_for_each(|_| log.admit())?;
        let unescaped = |url: String| url.replace("\\_", "_").replace("&amp;", "&");
        links.extend(bare.into_iter().map(|(url, title)| (unescaped(url), title)));

        let mut tags = log.split_tags(tags.split("-->").next().unwrap_or_default(), &[',']);
        let is_entry =
            rest.trim_start().starts_with(|c: char| "-*+|".contains(c) || c.is_ascii_digit());
        let is_table_row = rest.trim_start().starts_with('|');
        let cells = words.split(|c| is_table_row && c == '|').map(|cell| gist(&plain(cell.trim())));
        let mut words: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        let above = self.above.take();
        if links.is_empty() && !is_table_row && !rest.starts_with('#') {
            self.above = words.pop().filter(|words| words.len() <= MAX_TITLE_BYTES);
            // A line such as `b.example/2` is an address that lacks its scheme, and not a title.
            let is_address =
                |it: &mut String| with_scheme(it).is_some() && (is_entry || it.contains('/'));
            if self.above.take_if(is_address).is_some() {
                log.skip(|| format!("line {number}"));
            }
        } else if words.is_empty() && links.len() == 1 && links[0].1.is_empty() {
            // A lone URL takes its title from the line above. But in a section that starts with a
            // bare URL, each line of words belongs to the link above it, so it is not used.
            self.starts_with_bare_url |= above.is_none() && self.links.is_empty();
            if !self.starts_with_bare_url {
                words.extend(above);
            }
        }
        for (url, title) in links {
            let whole = match with_scheme(&url) {
                _ if looks_like_url(&url) => url.clone(),
                Some(whole) if url.starts_with("www.") => whole,
                Some(_) => {
                    log.skip(|| format!("line {number}"));
                    continue;
                }
                // An anchor, or the path of a neighbouring file, is no bookmark.
                None => continue,
            };
            let title = best_title(if title == url { String::new() } else { title }, &mut words);
            // Only the line's first link gets its note and its tags.
            let (note, tags) = (take(&mut words).join(" | "), take(&mut tags));
            let note = if is_entry && !note.is_empty() { Some(&*note) } else { None };
            let row = Row { url: &whole, title: &title, note, tags, ..Row::default() };
            self.links.push(row.into_link());
        }
        Ok(())
    }

    /// Reads a line of our own export, such as `  Tags: a, b` below a link, or `- Script: …` for a
    /// bookmarklet. Returns false for any other line.
    fn take_labelled(&mut self, line: &str, log: &mut ParseLog) -> bool {
        let Some((label, value)) = line.split_once(": ") else { return false };
        // The `x` stops a value such as `1. a` from being parsed as a list.
        let value = || Text::from(plain(&format!("x {value}")).get(2..).unwrap_or_default());
        match (label, self.links.last_mut()) {
            ("- Script", _) if is_code(&value()) => {
                self.links.push(Link { url: value(), ..Link::default() })
            }
            ("  Title", Some(link)) if is_code(&link.url) => link.title = value(),
            ("  Tags", Some(link)) => {
                link.metadata.get_or_insert_default().tags = log.split_tags(&value(), &[','])
            }
            ("  Note", Some(link)) => link.metadata.get_or_insert_default().note = Some(value()),
            ("  Keyword", Some(link)) => {
                link.metadata.get_or_insert_default().keyword = Some(value())
            }
            _ => return false,
        }
        true
    }
}

/// A link's own text may say nothing, as in the row `| Dune | [4.2](…) |`. Then the first of the
/// `cells` that has letters is removed from them, and becomes the title.
fn best_title(title: String, cells: &mut Vec<String>) -> String {
    let says_nothing = !title.contains(char::is_alphabetic)
        || ["link", "url", "here"].iter().any(|word| title.eq_ignore_ascii_case(word));
    match cells.iter().position(|cell| cell.contains(char::is_alphabetic)) {
        Some(telling) if says_nothing => cells.remove(telling),
        None if title.is_empty() => cells.pop().unwrap_or_default(),
        _ => title,
    }
}

/// The text of some Markdown, without its emphasis, escapes and HTML tags.
fn plain(markdown: &str) -> String {
    let texts = Parser::new(markdown).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}
