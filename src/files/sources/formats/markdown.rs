//! Markdown, whose headings are folders. The CommonMark parser finds the links. Then each line is
//! read for what it has beside them, since lists that are kept by hand bend the rules.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::markup::Scanner;
use super::rows::{MAX_HEADING_CHARS, Rows};
use super::url_list::{bare_links, gist};
use super::{ParseLog, front_matter, line_at, too_deep, unrecognized};
use crate::model::address::{is_code, looks_like_url, with_scheme};
use crate::model::text::cut;
use crate::model::tree::{MAX_DEPTH, Metadata};
use crate::model::{Failure, FolderPath, Link, Reason, Tree};

/// A longer line is a paragraph.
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
    Link {
        url: String,
        title: String,
    },
    Heading(HeadingLevel, String),
    Image {
        url: String,
    },
    /// Fenced code, or front matter that has been read.
    Hidden,
}

/// In the order in which they start.
fn marks(text: &str, log: &mut ParseLog) -> Result<Vec<(Range<usize>, Mark)>, Failure> {
    let (mut marks, mut words, mut link_start, mut heading_start) =
        (Vec::new(), String::new(), 0, 0);
    let mut url = String::new();
    // The parser's own option would also hide a list that stands between two rules.
    let front_matter = text.strip_prefix("---\n").and_then(|rest| rest.find("\n---")).unwrap_or(0);
    for (event, span) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::SoftBreak => words.push(' '),
            Event::Start(Tag::Link { dest_url, .. }) => {
                (url, link_start) = (dest_url.into_string(), words.len())
            }
            Event::End(TagEnd::Link) => {
                log.admit()?;
                marks.push((
                    span,
                    Mark::Link { url: url.clone(), title: words[link_start..].trim().into() },
                ));
            }
            Event::Start(Tag::Heading { .. }) => heading_start = words.len(),
            Event::End(TagEnd::Heading(_))
                if span.start < front_matter && !text[span.clone()].starts_with('#') => {}
            // Only by accident do dashes underline a link.
            Event::End(TagEnd::Heading(level))
                if text[span.clone()].starts_with('#') || !text[span.clone()].contains("://") =>
            {
                log.admit()?;
                marks.push((
                    span.start..span.start,
                    Mark::Heading(
                        level,
                        cut(words[heading_start..].trim(), MAX_HEADING_CHARS).into(),
                    ),
                ));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                if text[span.clone()].contains("://") {
                    log.url_in_code(|| line_at(text, span.start));
                }
                marks.push((span, Mark::Hidden));
            }
            Event::Start(Tag::Image { dest_url, .. }) => {
                marks.push((span, Mark::Image { url: dest_url.into_string() }))
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => anchors(text, span, &mut marks),
            _ => {}
        }
    }
    marks.sort_by_key(|(span, mark)| (span.start, !matches!(mark, Mark::Heading(..))));
    Ok(marks)
}

fn anchors(text: &str, html: Range<usize>, marks: &mut Vec<(Range<usize>, Mark)>) {
    for tag in Scanner::new(&text[html.clone()]) {
        let (Some(url), start) = (tag.attribute("href"), html.start + tag.offset) else { continue };
        let Some(inside) = text[start..].find('>').map(|end| start + end + 1) else { continue };
        let end = text[inside..].find(['<', '\n']).map_or(text.len(), |length| inside + length);
        let title = htmlize::unescape(text[inside..end].trim()).into();
        marks
            .push((start..end, Mark::Link { url: htmlize::unescape_attribute(url).into(), title }));
    }
}

/// The parser goes through every open quote and list for each line, and holds the whole document
/// with a node or two for each mark.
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
        let cause = "it has more than 2,000,000 lines and Markdown marks such as * or [; split it into smaller files";
        return Err(Failure::new(Reason::TooLarge, cause));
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
    let linked = marks.iter().filter_map(|(_, mark)| {
        if let Mark::Link { url, .. } | Mark::Image { url } = mark { Some(&**url) } else { None }
    });
    let titles =
        marks.iter().filter(|(_, mark)| matches!(mark, Mark::Heading(HeadingLevel::H1, _))).count();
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
                Mark::Link { url, title } => links.push((url.clone(), title.clone())),
                // A lone top heading is the file's title. Ours name the sources.
                Mark::Heading(HeadingLevel::H1, _) if titles == 1 || is_ours => {
                    list.enter(HeadingLevel::H1, "")
                }
                Mark::Heading(level, name) => list.enter(*level, name),
                Mark::Image { .. } | Mark::Hidden => {}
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
    /// The URLs of the parser's links and images, which the lines that define references repeat.
    linked: HashSet<&'a str>,
    /// We head each folder with its whole path.
    is_ours: bool,
    folders: Vec<(HeadingLevel, String)>,
    /// Those under the current heading.
    links: Vec<Link>,
    /// The words of the line above, if it has no link. They may be the title of a lone URL.
    above: Option<String>,
    starts_with_bare_url: bool,
}

impl List<'_> {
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

    /// `rest` is the line less its `links`. Its words are the title of a link that has none, or else its note.
    fn add_line(
        &mut self,
        mut links: Vec<(String, String)>,
        rest: &str,
        number: usize,
        log: &mut ParseLog,
    ) -> Result<(), Failure> {
        // buku's way.
        let (rest, tags) = rest.split_once("<!-- TAGS:").unwrap_or((rest, ""));
        if links.is_empty() && self.take_labelled(rest, log) {
            return Ok(());
        }
        let mut bare = bare_links(rest);
        let words = bare.first_mut().map_or_else(|| gist(rest), |(_, title)| std::mem::take(title));
        let is_definition = rest.contains("]:");
        bare.retain(|(url, _)| !(is_definition && self.linked.contains(&**url)));
        bare.iter().try_for_each(|_| log.admit())?;
        let unescaped = |url: String| url.replace("\\_", "_").replace("&amp;", "&");
        links.extend(bare.into_iter().map(|(url, title)| (unescaped(url), title)));

        let mut tags = log.split_tags(tags.split("-->").next().unwrap_or_default(), &[',']);
        let is_entry =
            rest.trim_start().starts_with(|c: char| "-*+|".contains(c) || c.is_ascii_digit());
        let cells = if rest.trim_start().starts_with('|') { usize::MAX } else { 1 };
        let words = words.splitn(cells, '|').map(|cell| gist(&plain(cell.trim())));
        let mut words: Vec<_> = words.filter(|cell| !cell.is_empty()).collect();
        let above = self.above.take();
        if links.is_empty() && cells == 1 && !rest.starts_with('#') {
            self.above = words.pop().filter(|words| words.len() <= MAX_TITLE_BYTES);
            // Such as `b.example/2`, which lacks its scheme and is no title.
            let is_address =
                |it: &mut String| with_scheme(it).is_some() && (is_entry || it.contains('/'));
            if self.above.take_if(is_address).is_some() {
                log.skip(|| format!("line {number}"));
            }
        } else if words.is_empty() && links.len() == 1 && links[0].1.is_empty() {
            // If a section starts with a bare URL, its words stand below their links, and not above.
            self.starts_with_bare_url |= above.is_none() && self.links.is_empty();
            if !self.starts_with_bare_url {
                words.extend(above);
            }
        }
        for (url, title) in links {
            // An anchor, or the path of a file beside this one, is no bookmark.
            let whole = match with_scheme(&url) {
                _ if looks_like_url(&url) => url.clone(),
                Some(whole) if url.starts_with("www.") => whole,
                Some(_) => {
                    log.skip(|| format!("line {number}"));
                    continue;
                }
                None => continue,
            };
            let title = best_title(if title == url { String::new() } else { title }, &mut words);
            let note = std::mem::take(&mut words).join(" | ");
            let note = (is_entry && !note.is_empty()).then(|| note.into());
            let metadata =
                Metadata { note, tags: std::mem::take(&mut tags), ..Metadata::default() }.boxed();
            self.links.push(Link {
                url: whole.into(),
                title: title.into(),
                metadata,
                ..Link::default()
            });
        }
        Ok(())
    }

    /// The lines that we write below a link, and for a bookmarklet.
    fn take_labelled(&mut self, line: &str, log: &mut ParseLog) -> bool {
        let Some((label, value)) = line.split_once(": ") else { return false };
        let value = || plain(&format!("x {value}")).get(2..).unwrap_or_default().to_owned();
        match (label, self.links.last_mut()) {
            ("- Script", _) if is_code(&value()) => {
                self.links.push(Link { url: value().into(), ..Link::default() })
            }
            ("  Title", Some(link)) if is_code(&link.url) => link.title = value().into(),
            ("  Tags", Some(link)) => {
                link.metadata.get_or_insert_default().tags = log.split_tags(&value(), &[','])
            }
            ("  Note", Some(link)) => {
                link.metadata.get_or_insert_default().note = Some(value().into())
            }
            ("  Keyword", Some(link)) => {
                link.metadata.get_or_insert_default().keyword = Some(value().into())
            }
            _ => return false,
        }
        true
    }
}

/// In a table the link may be on a rating, or on the word "link". Then one of the `cells` is its title.
fn best_title(title: String, cells: &mut Vec<String>) -> String {
    let says_nothing = !title.contains(char::is_alphabetic)
        || ["link", "url", "here"].iter().any(|word| title.eq_ignore_ascii_case(word));
    match cells.iter().position(|cell| cell.contains(char::is_alphabetic)) {
        Some(telling) if says_nothing => cells.remove(telling),
        None if title.is_empty() => cells.pop().unwrap_or_default(),
        _ => title,
    }
}

/// Without its emphasis, escapes and tags.
fn plain(markdown: &str) -> String {
    let texts = Parser::new(markdown).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    texts.collect()
}
