//! Org-mode, whose headings are folders unless they are links themselves.

use std::sync::Arc;

use super::dates::DayOrder;
use super::rows::{Row, Rows, split_tags};
use super::url_list::bare_links;
use super::{ParseLog, unrecognized};
use crate::model::address::looks_like_url;
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Text, Timestamp, Tree};

/// `head` is the start of `text` in lower case.
pub fn recognizes(text: &str, head: &str) -> bool {
    let is_outline =
        head.starts_with("#+") || head.contains("\n** ") || head.contains(":properties:");
    text.contains("[[http") || (is_outline && !head.contains("](http"))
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
    links: Vec<(String, &'a str)>,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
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
            setting if is_code || setting.starts_with("#+") => {}
            ":created:" | ":added:" | ":date:" => {
                let day = rest.trim().trim_start_matches(['[', '<']).split([' ', ']', '>']).next();
                section.added_at = DayOrder::Unknown
                    .read(day.unwrap_or_default(), log, || format!("line {number}"));
            }
            ":url:" | ":uri:" if !section.is_link => {
                let heading = section.heading;
                section.links.extend(links_in(rest).into_iter().map(|(url, _)| (url, heading)));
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
        let (heading, tags) = (heading.trim_end(), split_tags(tags, &[':']));
        let links = links_in(heading);
        Section { level, heading, is_link: !links.is_empty(), tags, added_at: None, links }
    }

    fn file(self, folders: &mut Vec<(usize, &'a str)>, rows: &mut Rows) {
        folders.retain(|(level, _)| *level < self.level);
        if !self.is_link && !self.heading.is_empty() && folders.len() < MAX_DEPTH {
            folders.push((self.level, self.heading));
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

/// Each `[[url][title]]` and `[[url]]`, or else the bare URLs.
fn links_in(line: &str) -> Vec<(String, &str)> {
    if !line.contains("[[") {
        return bare_links(line);
    }
    let insides = line.split("[[").skip(1).filter_map(|rest| Some(rest.split_once("]]")?.0));
    let links = insides.map(|inside| inside.split_once("][").unwrap_or((inside, "")));
    links.filter(|(url, _)| looks_like_url(url)).map(|(url, title)| (url.into(), title)).collect()
}
