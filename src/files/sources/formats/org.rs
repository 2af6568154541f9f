//! Org-mode, whose headings are folders unless they are links themselves.

use std::sync::Arc;

use super::dates::DayOrder;
use super::org_links::{Abbreviations, links_in};
use super::rows::{MAX_HEADING_CHARS, Row, Rows};
use super::url_list::UrlAndTitle;
use super::{ParseLog, Problem, markdown, unrecognized, with_unix_line_ends};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Text, Timestamp, Tree};

/// A heading's tags are copied to each of its links, so their number and length are limited.
const MAX_TAGS: usize = 20;
const MAX_TAG_BYTES: usize = 400;

/// `head` is the start of `text` in lower case.
pub fn recognizes(text: &str, head: &str) -> bool {
    let is_outline = head.contains("\n** ") || head.contains(":properties:");
    let has_links = text.contains("[[http")
        && (head.starts_with(['*', '-', '[']) || head.contains("\n* ") || text.contains("]["));
    let is_likely = is_outline || has_links || has_sections(head);
    head.starts_with("#+") || (is_likely && !markdown::has_links(text))
}

/// In a plain list, `* ` is a bullet. It marks a heading if its line has no URL, and the next two
/// lines are URLs without that mark.
fn has_sections(head: &str) -> bool {
    let lines: Vec<_> = head.lines().filter(|line| !line.trim().is_empty()).collect();
    let is_section = |lines: &[&str]| {
        let is_link = |line: &&str| line.contains("://") && !line.starts_with("* ");
        lines[0].starts_with("* ") && !lines[0].contains("://") && lines[1..].iter().all(is_link)
    };
    lines.windows(3).any(is_section) && !lines.iter().any(|line| line.starts_with("##"))
}

/// A heading and the lines below it.
#[derive(Default)]
struct Section<'a> {
    level: usize,
    heading: &'a str,
    /// Whether the heading stands for one page, by a link or a `:URL:` property. Then it is no
    /// folder.
    is_link: bool,
    tags: Vec<Text>,
    added_at: Option<Timestamp>,
    links: Vec<UrlAndTitle>,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let text = &unwrapped(&with_unix_line_ends(text));
    let abbreviations = &Abbreviations::of(text);
    let (mut rows, mut folders) = (Rows::default(), Vec::new());
    let (mut section, mut is_code) = (Section::default(), false);
    for (line, number) in text.lines().zip(1..) {
        let place = || format!("line {number}");
        let (start, rest) = line.trim_start().split_once(' ').unwrap_or((line.trim(), ""));
        let mut admitted = section.links.len();
        let mut links_in = |text| links_in(text, abbreviations, &mut || log.skip(place));
        match &*start.to_ascii_lowercase() {
            stars if line.starts_with('*') && stars.bytes().all(|byte| byte == b'*') => {
                let next = Section::of(stars.len(), rest, links_in);
                section.file(&mut folders, &mut rows, log);
                (section, admitted, is_code) = (next, 0, false);
            }
            "#+begin_src" | "#+begin_example" => is_code = true,
            "#+end_src" | "#+end_example" => is_code = false,
            _ if is_code && line.contains("://") => log.report(Problem::UrlInCode, place),
            setting if is_code || setting.starts_with("#+") => {}
            ":created:" | ":added:" | ":date:" => {
                section.added_at = DayOrder::Unknown.read(&day_and_time(rest), log, place);
            }
            ":url:" | ":uri:" if !section.is_link => {
                let mut links = links_in(rest);
                if let Some((_, title)) = links.first_mut() {
                    *title = section.heading.into();
                }
                section.links.append(&mut links);
                section.is_link = true;
            }
            _ => section.links.extend(links_in(line.trim())),
        }
        (admitted..section.links.len()).try_for_each(|_| log.admit())?;
    }
    section.file(&mut folders, &mut rows, log);
    if rows.is_empty() { Err(unrecognized()) } else { rows.into_tree(log) }
}

impl<'a> Section<'a> {
    /// Reads a heading such as `TODO Kiln :clay:fire:`, which had `level` stars before it.
    fn of(level: usize, line: &'a str, links_in: impl FnOnce(&'a str) -> Vec<UrlAndTitle>) -> Self {
        let line = line.trim().trim_start_matches("TODO ").trim_start_matches("DONE ");
        let is_tags = |word: &str| word.starts_with(':') && word.ends_with(':') && word.len() > 2;
        let (heading, tags) = match line.rsplit_once([' ', '\t']) {
            Some((heading, last)) if is_tags(last) && last.len() <= MAX_TAG_BYTES => {
                (heading, last)
            }
            _ => (line, ""),
        };
        let tags = tags.split(':').filter(|tag| !tag.is_empty()).take(MAX_TAGS).map(Text::from);
        let (heading, tags) = (heading.trim_end(), tags.collect());
        let links = links_in(heading);
        Section { level, heading, is_link: !links.is_empty(), tags, added_at: None, links }
    }

    /// Files the section's links. `folders` has the level and name of each heading that is open.
    fn file(self, folders: &mut Vec<(usize, &'a str)>, rows: &mut Rows, log: &mut ParseLog) {
        folders.retain(|(level, _)| *level < self.level);
        if !self.is_link && !self.heading.is_empty() && folders.len() < MAX_DEPTH {
            let end = self.heading.char_indices().nth(MAX_HEADING_CHARS);
            folders.push((self.level, end.map_or(self.heading, |(end, _)| &self.heading[..end])));
        }
        for (url, title) in &self.links {
            let tags = log.admit_details(self.tags.iter().cloned());
            let row = Row { url, title, added_at: self.added_at, tags, ..Row::default() };
            rows.file(folders.iter().map(|(_, name)| *name).collect(), &Arc::new(row.into_link()));
        }
    }
}

/// `[2024-02-26 Mon 19:31-20:00]` gives `2024-02-26 19:31`. The weekday may be in any language.
fn day_and_time(stamp: &str) -> String {
    let inside = stamp.trim().trim_start_matches(['[', '<']).split([']', '>']).next();
    let mut parts = inside.unwrap_or_default().split(' ');
    let day = parts.next().unwrap_or_default();
    let time = parts.find(|part| part.contains(':')).and_then(|span| span.split('-').next());
    format!("{day} {}", time.unwrap_or_default())
}

/// Joins the lines of a link whose long title an editor has wrapped.
fn unwrapped(text: &str) -> String {
    let mut whole = String::with_capacity(text.len());
    for (line, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
        let last_link = line.rsplit_once("[[").map_or("", |(_, link)| link);
        let is_wrapped = last_link.contains("][") && !last_link.contains("]]");
        whole.extend([line, if is_wrapped && !next.starts_with('*') { " " } else { "\n" }]);
    }
    whole
}
