//! Org-mode, whose headings are folders unless they are links themselves.

use std::sync::Arc;

use super::dates::DayOrder;
use super::rows::{MAX_HEADING_CHARS, Row, Rows, split_tags};
use super::url_list::bare_links;
use super::{ParseLog, markdown, unrecognized, with_unix_line_ends};
use crate::model::address::looks_like_url;
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Text, Timestamp, Tree};

/// Each link under a heading gets its tags.
const MAX_TAGS: usize = 20;

/// `head` is the start of `text` in lower case.
pub fn recognizes(text: &str, head: &str) -> bool {
    let is_outline = head.contains("\n** ") || head.contains(":properties:");
    let has_links = text.contains("[[http")
        && (head.starts_with(['*', '-', '[']) || head.contains("\n* ") || text.contains("]["));
    head.starts_with("#+") || ((is_outline || has_links) && !markdown::has_links(text))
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
    let (mut rows, mut folders) = (Rows::default(), Vec::new());
    let (mut section, mut is_code) = (Section::default(), false);
    for (line, number) in text.lines().zip(1..) {
        let (start, rest) = line.trim_start().split_once(' ').unwrap_or((line.trim(), ""));
        let before = section.links.len();
        match &*start.to_ascii_lowercase() {
            stars if line.starts_with('*') && stars.bytes().all(|byte| byte == b'*') => {
                std::mem::replace(&mut section, Section::of(stars.len(), rest))
                    .file(&mut folders, &mut rows);
                (0..section.links.len()).try_for_each(|_| log.admit())?;
                is_code = false;
                continue;
            }
            "#+begin_src" | "#+begin_example" => is_code = true,
            "#+end_src" | "#+end_example" => is_code = false,
            _ if is_code && line.contains("://") => log.url_in_code(|| format!("line {number}")),
            setting if is_code || setting.starts_with("#+") => {}
            ":created:" | ":added:" | ":date:" => {
                let day = rest.trim().trim_start_matches(['[', '<']).split([' ', ']', '>']).next();
                section.added_at = DayOrder::Unknown
                    .read(day.unwrap_or_default(), log, || format!("line {number}"));
            }
            ":url:" | ":uri:" if !section.is_link => {
                let heading = section.heading;
                section
                    .links
                    .extend(links_in(rest).into_iter().map(|(url, _)| (url, heading.into())));
                section.is_link = true;
            }
            _ => section.links.extend(links_in(line.trim())),
        }
        (before..section.links.len()).try_for_each(|_| log.admit())?;
    }
    section.file(&mut folders, &mut rows);
    if rows.is_empty() { Err(unrecognized()) } else { Ok(rows.into_tree()) }
}

impl<'a> Section<'a> {
    fn of(level: usize, line: &'a str) -> Section<'a> {
        let line = line.trim().trim_start_matches("TODO ").trim_start_matches("DONE ");
        let is_tags = |(_, word): &(&str, &str)| {
            word.len() > 2 && word.starts_with(':') && word.ends_with(':')
        };
        let (heading, tags) = line.rsplit_once([' ', '\t']).filter(is_tags).unwrap_or((line, ""));
        let (heading, tags) =
            (heading.trim_end(), split_tags(tags, &[':']).into_iter().take(MAX_TAGS).collect());
        let links = links_in(heading);
        Section { level, heading, is_link: !links.is_empty(), tags, added_at: None, links }
    }

    fn file(self, folders: &mut Vec<(usize, &'a str)>, rows: &mut Rows) {
        folders.retain(|(level, _)| *level < self.level);
        if !self.is_link && !self.heading.is_empty() && folders.len() < MAX_DEPTH {
            let end = self.heading.char_indices().nth(MAX_HEADING_CHARS);
            folders.push((self.level, end.map_or(self.heading, |(end, _)| &self.heading[..end])));
        }
        for (url, title) in &self.links {
            let row = Row {
                url,
                title,
                added_at: self.added_at,
                tags: self.tags.clone(),
                ..Row::default()
            };
            rows.file(folders.iter().map(|(_, name)| *name).collect(), &Arc::new(row.into_link()));
        }
    }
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

/// Each `[[url][title]]` and `[[url]]`, and then the bare URLs.
fn links_in(line: &str) -> Vec<(String, String)> {
    let (mut links, mut rest) = (Vec::new(), String::new());
    for part in line.replace("\\[", "%5B").replace("\\]", "%5D").split("[[") {
        let (inside, after) = part.split_once("]]").unwrap_or(("", part));
        let (url, title) = inside.split_once("][").unwrap_or((inside, ""));
        if looks_like_url(url) {
            links.push((url.into(), title.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        rest.extend([after, " "]);
    }
    links.extend(bare_links(&rest));
    links
}
