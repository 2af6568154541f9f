//! Links in the JSON of any service, whose layout we do not know beforehand.
//!
//! A record with a URL is a link. A record that holds others, or that has a name and an id, is a
//! group. A group with a name becomes a folder. Some services nest their records, and others refer
//! to a group by its id, so the folders are only worked out once the whole file has been read.

use foldhash::HashMap;

use super::dates::DayOrder;
use super::nested::{self, Dialect, Field, Key, Record};
use super::rows::{Row, Rows};
use super::{ParseLog, Problem, holds_passwords, names, too_deep, unrecognized};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Link, Node, Text, Tree};

/// Keys whose values are lists of further records.
const LISTS: &[&str] = &[
    "profiles",
    "bookmarks",
    "processedbookmarks",
    "children",
    "links",
    "urls",
    "posts",
    "lists",
    "cards",
    "collections",
    "folders",
    "groups",
    "items",
    "tabs",
];

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut list = List { has_wrapper: text.trim_start().starts_with('{'), ..List::default() };
    nested::walk_json(text, &mut list, log)?;
    list.adopt(0, None, log);
    if list.has_password {
        return Err(holds_passwords());
    }
    let is_empty_list = log.entry() == 0 || (list.has_list && !log.has(Problem::Skipped));
    if list.links.is_empty() && !is_empty_list {
        return Err(unrecognized());
    }
    list.into_tree(log)
}

#[derive(Default)]
struct List {
    /// Whether the file is one object. That object is no folder, even if it has a name.
    has_wrapper: bool,
    links: Vec<Found>,
    groups: Vec<Group>,
    /// Finished records, each with its depth, that wait for the record around them to be finished.
    unclaimed: Vec<(usize, Child)>,
    has_list: bool,
    has_password: bool,
}

/// A link, and the three ways in which the file may say where it belongs.
struct Found {
    link: Link,
    /// A path in the link's own record. It overrides the groups.
    folder: Option<Text>,
    /// The index of the group whose record holds the link's record.
    holder: Option<usize>,
    /// The ids of the groups that the link names. They override `holder`.
    group_ids: Vec<Text>,
}

struct Group {
    name: Option<Text>,
    id: Option<Text>,
    parent_id: Option<Text>,
    holder: Option<usize>,
}

enum Child {
    Link(usize),
    Group(usize),
    /// Neither a link nor a group, with its entry number and its id. Inside a link it refers to a
    /// group. Anywhere else it is reported as skipped.
    Stray(usize, Option<Text>),
}

impl Dialect for List {
    fn key(name: &str, inside: Option<&str>) -> Key {
        let name = &*names::plain(name);
        Key::Value(match name {
            "url" => Field::Url,
            _ if inside.is_some() => return Key::Skip,
            "content" => return Key::Inline,
            _ if LISTS.contains(&name) => return Key::Children,
            "href" | "uri" | "link" => Field::Url,
            // Pinboard's title. Other services mean a note, so it is used only if there is no
            // title.
            "description" => Field::Description,
            // Omnivore's, Karakeep's and wallabag's ways to mark a link as read.
            "state" | "archived" | "isarchived" => Field::Archived,
            "shared" => Field::Shared,
            "private" => Field::Private,
            "toread" => Field::ToRead,
            "id" => Field::Id,
            // In our own JSON export, `source` may be the only field that marks a profile as a
            // group.
            "parentid" | "source" => Field::ParentId,
            _ if names::TITLE.contains(&name) => Field::Title,
            _ if names::DATE.contains(&name) => Field::Added,
            _ if names::NOTE.contains(&name) => Field::Note,
            _ if names::TAGS.contains(&name) => Field::Tags,
            _ if names::FOLDER.contains(&name) => Field::Folder,
            _ if names::is_password(name) => Field::Password,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, record: Record, _: &mut Vec<Node>, log: &mut ParseLog) {
        self.has_list |= record.children.is_some();
        let below = record.depth + 1;
        let is_file = self.has_wrapper && record.depth == 0;
        let is_named = record.has(Field::Title);
        let holds_something = self.unclaimed.last().is_some_and(|(depth, _)| *depth >= below);
        let can_be_referred_to = is_named && record.has(Field::Id) && record.depth > 0;
        let is_empty_group = record.children.is_some() && (is_named || !record.has(Field::Added));
        let is_group =
            holds_something || record.has(Field::ParentId) || can_be_referred_to || is_empty_group;
        let child = if let Some(url) = record.get(Field::Url) {
            self.add_link(url, &record, log)
        } else if is_group {
            self.adopt(below, Some(self.groups.len()), log);
            self.groups.push(Group {
                name: if is_file { None } else { record.text(Field::Title) },
                id: record.text(Field::Id),
                parent_id: record.text(Field::ParentId),
                holder: None,
            });
            Child::Group(self.groups.len() - 1)
        } else {
            Child::Stray(log.entry(), record.text(Field::Id))
        };
        self.unclaimed.push((record.depth, child));
    }
}

impl List {
    /// Removes the waiting records at `depth` or deeper.
    fn take_below(&mut self, depth: usize) -> Vec<(usize, Child)> {
        let above = self.unclaimed.iter().rposition(|(child_depth, _)| *child_depth < depth);
        self.unclaimed.split_off(above.map_or(0, |last| last + 1))
    }

    /// Puts the waiting records at `depth` or deeper into the group `holder`.
    fn adopt(&mut self, depth: usize, holder: Option<usize>, log: &mut ParseLog) {
        for (_, child) in self.take_below(depth) {
            match child {
                Child::Link(at) => self.links[at].holder = holder,
                Child::Group(at) => self.groups[at].holder = holder,
                Child::Stray(entry, _) => log.skip(|| format!("entry {entry}")),
            }
        }
    }

    fn add_link(&mut self, url: &str, record: &Record, log: &mut ParseLog) -> Child {
        self.has_password |= record.has(Field::Password);
        let entry = log.entry();
        let is_pinboard = !record.has(Field::Title) && record.has(Field::Description);
        let separators: &[char] = if is_pinboard { &[' ', '\n'] } else { &['\n'] };
        let value = |field| record.get(field).unwrap_or_default();
        let row = Row {
            url: url.trim(),
            title: value(if is_pinboard { Field::Description } else { Field::Title }),
            added_at: DayOrder::Unknown.read(value(Field::Added), log, || format!("entry {entry}")),
            note: record.get(Field::Note),
            read: ["archived", "true", "1"].contains(&&*value(Field::Archived).to_lowercase()),
            private: value(Field::Shared) == "no" || value(Field::Private) == "true",
            to_read: value(Field::ToRead) == "yes",
            tags: log.split_tags(value(Field::Tags), separators),
        };
        let id = |(_, child)| if let Child::Stray(_, id) = child { id } else { None };
        let group_ids = self.take_below(record.depth + 1).into_iter().filter_map(id).collect();
        let folder = record.text(Field::Folder);
        self.links.push(Found { link: row.into_link(), folder, holder: None, group_ids });
        Child::Link(self.links.len() - 1)
    }

    fn into_tree(self, log: &mut ParseLog) -> Result<Tree, Failure> {
        let List { links, groups, .. } = self;
        let ids =
            groups.iter().enumerate().filter_map(|(at, group)| Some((group.id.as_ref()?, at)));
        let by_id: HashMap<_, _> = ids.collect();
        let parent = |at: &usize| {
            let Group { parent_id, holder, .. } = &groups[*at];
            parent_id.as_ref().and_then(|id| by_id.get(id).copied()).or(*holder)
        };
        let mut rows = Rows::default();
        for Found { link, folder, holder, group_ids } in links {
            let named = group_ids.iter().filter_map(|id| by_id.get(id).copied());
            let mut homes: Vec<_> = named.map(Some).collect();
            if homes.is_empty() {
                homes.push(holder);
            }
            let link = link.into();
            for home in homes {
                // The limit also ends a cycle of parents. It allows for a few groups with no name.
                let chain: Vec<_> =
                    std::iter::successors(home, parent).take(MAX_DEPTH + 4).collect();
                if chain.len() == MAX_DEPTH + 4 {
                    return Err(too_deep());
                }
                let held_in = chain.iter().rev().filter_map(|at| groups[*at].name.as_deref());
                match &folder {
                    Some(path) => rows.file_at(path, &link),
                    None => rows.file(held_in.collect(), &link),
                }
            }
        }
        rows.warn_if_undated(log);
        rows.into_tree(log)
    }
}
