//! Markdown, whose headings are folders. What follows a list item's one link is its note.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::markup::Scanner;
use super::rows::{Rows, split_tags};
use super::url_list::bare_links;
use super::{ParseLog, unrecognized};
use crate::model::address::{is_web, looks_like_url, with_scheme};
use crate::model::text::cut;
use crate::model::tree::Metadata;
use crate::model::{Failure, FolderPath, Link, Tree};

const HEADING_LIMIT: usize = 1000;

/// `head` is the start of `text` in lower case.
pub fn recognizes(text: &str, head: &str) -> bool {
    let is_page = ["<!doctype", "<html", "<?xml"].iter().any(|start| head.starts_with(start));
    let has_headings = head.starts_with("# ") || head.contains("\n## ");
    let sample = if has_headings || head.starts_with('<') { text } else { head };
    !is_page && ["](http", "](<", "]: http"].iter().any(|sign| sample.contains(sign))
}

type Headings = Arc<[(HeadingLevel, String)]>;

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    top_headings: usize,
    /// Each with the headings above it.
    links: Vec<(Headings, Link)>,
    above: Headings,
    /// The first link of the current list item.
    item_start: Option<usize>,
    open_link: Option<Link>,
    line: Line,
    previous_line: String,
}

#[derive(Default)]
struct Line {
    span: Option<Range<usize>>,
    plain: String,
    links: usize,
    /// In `plain`, where its last link ends.
    after_link: usize,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let (mut reader, mut admitted, mut is_code) = (Reader { text, ..Reader::default() }, 0, false);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => is_code = false,
            Event::Text(_) if is_code => {}
            event => reader.take(event, span),
        }
        while admitted < reader.links.len() {
            log.admit()?;
            admitted += 1;
        }
    }
    reader.into_tree()
}

impl Reader<'_> {
    fn take(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Text(text) | Event::Code(text) => {
                self.line.span =
                    Some(self.line.span.as_ref().map_or(span.start, |it| it.start)..span.end);
                self.line.plain += &text;
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let url = with_scheme(&dest_url).filter(|_| dest_url.starts_with("www."));
                self.open_link = Some(Link {
                    url: url.as_deref().unwrap_or(&dest_url).into(),
                    ..Link::default()
                });
                self.line.after_link = self.line.plain.len();
            }
            Event::End(TagEnd::Link) => {
                let title = self.line.plain[self.line.after_link..].trim().to_owned();
                if let Some(link) = self.open_link.take() {
                    self.add(&link.url, &title);
                }
                (self.line.links, self.line.after_link) =
                    (self.line.links + 1, self.line.plain.len());
            }
            Event::Html(html) | Event::InlineHtml(html) => self.take_html(&html, span),
            Event::SoftBreak | Event::HardBreak if self.open_link.is_some() => {
                self.line.plain.push(' ')
            }
            Event::End(TagEnd::Heading(level)) => {
                let name = cut(self.line.plain.trim(), HEADING_LIMIT).into_owned();
                self.end_line();
                self.top_headings += usize::from(level == HeadingLevel::H1);
                let outer = self.above.iter().filter(|(outer, _)| *outer < level).cloned();
                self.above = outer.chain([(level, name)]).collect();
            }
            Event::Start(Tag::Item) | Event::End(TagEnd::Item) => {
                self.end_line();
                self.item_start = matches!(event, Event::Start(_)).then_some(self.links.len());
            }
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::TableCell | TagEnd::HtmlBlock) => {
                self.end_line()
            }
            _ => {}
        }
    }

    fn take_html(&mut self, html: &str, span: Range<usize>) {
        // buku's way.
        if let Some(tags) =
            html.strip_prefix("<!-- TAGS:").and_then(|rest| rest.split("-->").next())
        {
            return self.describe(|metadata| metadata.tags = split_tags(tags, &[',']));
        }
        let mut scanner = Scanner::new(&self.text[span.clone()]);
        while let Some(tag) = scanner.next() {
            if let Some(url) = tag.attribute("href") {
                // An inline tag is an event of its own, and its text follows.
                let inside = Some(scanner.text()).filter(|text| !text.is_empty());
                let title = inside.unwrap_or(&self.text[span.end..]).split(['<', '\n']).next();
                self.add(
                    &htmlize::unescape_attribute(url),
                    &htmlize::unescape(title.unwrap_or_default().trim()),
                );
                self.line.links += 2;
            }
        }
    }

    fn end_line(&mut self) {
        let Line { span, plain, links, after_link } = std::mem::take(&mut self.line);
        let is_in_item = self.item_start.is_some();
        match plain.split_once(": ").filter(|_| is_in_item && links == 0) {
            Some(("Tags", tags)) => {
                self.describe(|metadata| metadata.tags = split_tags(tags, &[',']))
            }
            Some(("Note", note)) => self.describe(|metadata| metadata.note = Some(note.into())),
            Some(("Keyword", keyword)) => {
                self.describe(|metadata| metadata.keyword = Some(keyword.into()))
            }
            Some(("Address", url)) => self.add(url, &self.previous_line.clone()),
            _ if links == 0 => {
                // As it was typed, since a URL may hold what looks like emphasis.
                let line = span.map_or("", |span| &self.text[span]);
                bare_links(line).into_iter().for_each(|(url, title)| self.add(&url, title));
            }
            _ => {
                let note =
                    plain[after_link..].trim_start_matches([' ', '-', '–', '—', ':']).trim_end();
                if is_in_item && links == 1 && note.contains(char::is_alphanumeric) {
                    self.describe(|metadata| metadata.note = Some(note.into()));
                }
            }
        }
        self.previous_line = plain;
    }

    /// An anchor, or the path of a file beside this one, is no bookmark.
    fn add(&mut self, url: &str, title: &str) {
        if looks_like_url(url) || is_web(url) {
            let title = if title == url { "" } else { title };
            self.links.push((
                self.above.clone(),
                Link { url: url.into(), title: title.into(), ..Link::default() },
            ));
        }
    }

    /// The last link of the current list item, if it has one.
    fn describe(&mut self, change: impl FnOnce(&mut Metadata)) {
        if let Some((_, link)) = self.links[self.item_start.unwrap_or(0)..].last_mut() {
            change(link.metadata.get_or_insert_default());
        }
    }

    fn into_tree(self) -> Result<Tree, Failure> {
        // We head each source with its id, and each folder with its whole path.
        let is_ours = self.text.starts_with("# ")
            && self.text.contains("\n- [")
            && !self.text.contains("](http")
            && self.text.contains("](<");
        let mut rows = Rows::default();
        for (above, link) in self.links {
            // A lone top heading is the title of the file.
            let is_folder = |level: &HeadingLevel| {
                *level > HeadingLevel::H1 || (self.top_headings > 1 && !is_ours)
            };
            let headings = above
                .iter()
                .filter(|(level, name)| is_folder(level) && !name.is_empty())
                .map(|(_, name)| name);
            let names: Vec<_> = if is_ours {
                headings
                    .filter(|name| *name != "No folder")
                    .flat_map(|path| FolderPath::segments(path))
                    .collect()
            } else {
                headings.cloned().collect()
            };
            rows.file(names.iter().map(String::as_str).collect(), &link.into());
        }
        if rows.is_empty() { Err(unrecognized()) } else { Ok(rows.into_tree()) }
    }
}
