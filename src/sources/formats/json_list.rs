//! Flat lists of links in JSON: Pinboard's, our own saved exports, and their like.

use super::dates::DayOrder;
use super::nested::{self, Dialect, Field, Key, Record};
use super::rows::{Row, Rows, split_tags};
use super::{ParseLog, unrecognized};
use crate::model::{Failure, Node, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut list = List::default();
    nested::walk_json(text, &mut list, log)?;
    let is_empty_list = log.entry() == 0 || (list.has_list && !list.has_stray);
    if list.rows.is_empty() && !is_empty_list {
        return Err(unrecognized());
    }
    Ok(list.rows.into_tree())
}

#[derive(Default)]
struct List {
    rows: Rows,
    has_list: bool,
    has_stray: bool,
}

impl Dialect for List {
    fn key(name: &str, inside: Option<&str>) -> Key {
        let is_history = inside.is_some();
        Key::Value(match (name.trim().to_ascii_lowercase().as_str(), is_history) {
            ("urls", _) => return Key::Children,
            (_, true) => return Key::Skip,
            ("history", _) => return Key::Inline,
            (
                "profiles" | "bookmarks" | "processed_bookmarks" | "children" | "links" | "posts",
                _,
            ) => {
                return Key::Children;
            }
            ("url" | "href" | "uri" | "link", _) => Field::Url,
            ("title" | "name", _) => Field::Title,
            // Pinboard's title; for others a note, which serves only if there is no title.
            ("description", _) => Field::Kind,
            ("time" | "date_added" | "dateadded" | "addedat" | "created" | "created_at", _) => {
                Field::Added
            }
            ("extended" | "note", _) => Field::Note,
            ("tags", _) => Field::Tags,
            ("folder", _) => Field::Place,
            ("visit_count", _) => Field::Used,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, record: Record, _: &mut Vec<Node>, log: &mut ParseLog) {
        self.has_list |= record.children.is_some();
        // Visits in a saved export are history, which nobody bookmarked.
        if record.get(Field::Used).is_some() && record.depth > 0 {
            return;
        }
        let entry = log.entry();
        let place = || format!("entry {entry}");
        let Some(url) = record.get(Field::Url) else {
            if record.children.is_none() {
                self.has_stray = true;
                log.skip(place);
            }
            return;
        };
        let is_pinboard = record.get(Field::Title).is_none() && record.get(Field::Kind).is_some();
        let separators: &[char] = if is_pinboard { &[' ', '\n'] } else { &['\n'] };
        self.rows.push(Row {
            url: url.trim(),
            title: record.get(Field::Title).or(record.get(Field::Kind)).unwrap_or_default(),
            folder: record.get(Field::Place),
            added_at: DayOrder::Unknown.read(
                record.get(Field::Added).unwrap_or_default(),
                log,
                place,
            ),
            note: record.get(Field::Note),
            tags: split_tags(record.get(Field::Tags).unwrap_or_default(), separators),
        });
    }
}
