//! Org-mode, whose headings are folders unless they are links themselves.

use std::sync::Arc;

use super::dates::DayOrder;
use super::org_links::{Abbreviations, links_in};
use super::rows::{MAX_HEADING_CHARS, Row, Rows};
use super::{ParseLog, markdown, unrecognized, with_unix_line_ends};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Text, Timestamp, Tree};

/// Each link under a heading gets its tags.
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

/// In a plain list `*` is a bullet. It is a heading if it has no URL itself and several below it.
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
    /// It names one page, and so is no folder.
    is_link: bool,
    tags: Vec<Text>,
    added_at: Option<Timestamp>,
    links: Vec<(String, String)>,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let text = &unwrapped(&with_unix_line_ends(text));
    let abbreviations = &Abbreviations::of(text);
    let (mut rows, mut folders) = (Rows::default(), Vec::new());
    let (mut section, mut is_code) = (Section::default(), false);
    for (line, number) in text.lines().zip(1..) {
        let (start, rest) = line.trim_start().split_once(' ').unwrap_or((line.trim(), ""));
        let before = section.links.len();
        let mut links_in =
            |text| links_in(text, abbreviations, &mut || log.skip(|| format!("line {number}")));
        match &*start.to_ascii_lowercase() {
            stars if line.starts_with('*') && stars.bytes().all(|byte| byte == b'*') => {
                std::mem::replace(&mut section, Section::of(stars.len(), rest, links_in)).file(
                    &mut folders,
                    &mut rows,
                    log,
                );
                (0..section.links.len()).try_for_each(|_| log.admit())?;
                is_code = false;
                continue;
            }
            "#+begin_src" | "#+begin_example" => is_code = true,
            "#+end_src" | "#+end_example" => is_code = false,
            _ if is_code && line.contains("://") => log.url_in_code(|| format!("line {number}")),
            setting if is_code || setting.starts_with("#+") => {}
            ":created:" | ":added:" | ":date:" => {
                section.added_at =
                    DayOrder::Unknown.read(&day_and_time(rest), log, || format!("line {number}"));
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
        (before..section.links.len()).try_for_each(|_| log.admit())?;
    }
    section.file(&mut folders, &mut rows, log);
    if rows.is_empty() { Err(unrecognized()) } else { rows.into_tree(log) }
}

impl<'a> Section<'a> {
    fn of(
        level: usize,
        line: &'a str,
        links_in: impl FnOnce(&'a str) -> Vec<(String, String)>,
    ) -> Section<'a> {
        let line = line.trim().trim_start_matches("TODO ").trim_start_matches("DONE ");
        let is_tags = |(_, word): &(&str, &str)| {
            (3..=MAX_TAG_BYTES).contains(&word.len())
                && word.starts_with(':')
                && word.ends_with(':')
        };
        let (heading, tags) = line.rsplit_once([' ', '\t']).filter(is_tags).unwrap_or((line, ""));
        let tags = tags.split(':').filter(|tag| !tag.is_empty()).take(MAX_TAGS).map(Text::from);
        let (heading, tags) = (heading.trim_end(), tags.collect());
        let links = links_in(heading);
        Section { level, heading, is_link: !links.is_empty(), tags, added_at: None, links }
    }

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

/// Editors wrap a long link's title.
fn unwrapped(text: &str) -> String {
    let mut whole = String::with_capacity(text.len());
    for (line, next) in text.lines().zip(text.lines().skip(1).chain([""])) {
        let is_open = !next.starts_with('*')
            && line
                .rsplit_once("[[")
                .is_some_and(|(_, link)| link.contains("][") && !link.contains("]]"));
        whole.extend([line, if is_open { " " } else { "\n" }]);
    }
    whole
}
