//! Links in the JSON of any service. A record with a URL is a link. A named record is a folder of
//! those that stand inside it, or that name its id.

use foldhash::HashMap;

use super::dates::DayOrder;
use super::nested::{self, Dialect, Field, Key, Record};
use super::rows::{Row, Rows};
use super::{ParseLog, holds_passwords, names, too_deep, unrecognized};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Link, Node, Text, Tree};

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
    let is_empty_list = log.entry() == 0 || (list.has_list && !log.has_skipped());
    if list.links.is_empty() && !is_empty_list {
        return Err(unrecognized());
    }
    list.into_tree(log)
}

#[derive(Default)]
struct List {
    /// The outermost record is the file itself, whose name is no folder's.
    has_wrapper: bool,
    links: Vec<Found>,
    groups: Vec<Group>,
    /// Each with its depth, until the record that holds it is finished.
    unclaimed: Vec<(usize, Child)>,
    has_list: bool,
    has_password: bool,
}

struct Found {
    link: Link,
    folder: Option<Text>,
    holder: Option<usize>,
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
    /// With the number of its entry. In a link it names a group, and elsewhere nothing.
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
            // Pinboard's title; for others a note, which serves only if there is no title.
            "description" => Field::Kind,
            // Omnivore's, Karakeep's and wallabag's words for what was read.
            "state" | "archived" | "isarchived" => Field::Used,
            "shared" => Field::Shared,
            "private" => Field::Private,
            "toread" => Field::ToRead,
            "id" => Field::Id,
            // A saved export's profile has a `source` and perhaps nothing else that we read.
            "parentid" | "source" => Field::Guid,
            _ if names::TITLE.contains(&name) => Field::Title,
            _ if names::DATE.contains(&name) => Field::Added,
            _ if names::NOTE.contains(&name) => Field::Note,
            _ if names::TAGS.contains(&name) => Field::Tags,
            _ if names::FOLDER.contains(&name) => Field::Place,
            _ if names::is_password(name) => Field::PostData,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, record: Record, _: &mut Vec<Node>, log: &mut ParseLog) {
        self.has_list |= record.children.is_some();
        let below = record.depth + 1;
        let is_file = self.has_wrapper && record.depth == 0;
        let is_named = record.get(Field::Title).is_some();
        let holds_something = self.unclaimed.last().is_some_and(|(depth, _)| *depth >= below);
        let is_group = holds_something
            || record.get(Field::Guid).is_some()
            || (is_named && record.get(Field::Id).is_some() && record.depth > 0)
            || (record.children.is_some() && (is_named || record.get(Field::Added).is_none()));
        let child = if let Some(url) = record.get(Field::Url) {
            self.add_link(url, &record, log)
        } else if is_group {
            self.adopt(below, Some(self.groups.len()), log);
            self.groups.push(Group {
                name: record.text(Field::Title).filter(|_| !is_file),
                id: record.text(Field::Id),
                parent_id: record.text(Field::Guid),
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
    fn take_below(&mut self, depth: usize) -> Vec<(usize, Child)> {
        let above = self.unclaimed.iter().rposition(|(child_depth, _)| *child_depth < depth);
        self.unclaimed.split_off(above.map_or(0, |last| last + 1))
    }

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
        self.has_password |= record.get(Field::PostData).is_some();
        let entry = log.entry();
        let is_pinboard = record.get(Field::Title).is_none() && record.get(Field::Kind).is_some();
        let separators: &[char] = if is_pinboard { &[' ', '\n'] } else { &['\n'] };
        let date = record.get(Field::Added).unwrap_or_default();
        let row = Row {
            url: url.trim(),
            title: record.get(Field::Title).or(record.get(Field::Kind)).unwrap_or_default(),
            folder: None,
            added_at: DayOrder::Unknown.read(date, log, || format!("entry {entry}")),
            note: record.get(Field::Note),
            read: record
                .get(Field::Used)
                .is_some_and(|it| ["archived", "true", "1"].contains(&&*it.to_lowercase())),
            private: record.get(Field::Shared) == Some("no")
                || record.get(Field::Private) == Some("true"),
            to_read: record.get(Field::ToRead) == Some("yes"),
            tags: log.split_tags(record.get(Field::Tags).unwrap_or_default(), separators),
        };
        let id = |(_, child)| if let Child::Stray(_, id) = child { id } else { None };
        let group_ids = self.take_below(record.depth + 1).into_iter().filter_map(id).collect();
        let folder = record.text(Field::Place);
        self.links.push(Found { link: row.into_link(), folder, holder: None, group_ids });
        Child::Link(self.links.len() - 1)
    }

    fn into_tree(self, log: &mut ParseLog) -> Result<Tree, Failure> {
        let List { links, groups, .. } = self;
        let by_id: HashMap<_, _> = groups
            .iter()
            .enumerate()
            .filter_map(|(at, group)| Some((group.id.as_ref()?, at)))
            .collect();
        let above = |at: &usize| {
            let Group { parent_id, holder, .. } = &groups[*at];
            parent_id.as_ref().and_then(|id| by_id.get(id).copied()).or(*holder)
        };
        let mut rows = Rows::default();
        for Found { link, folder, holder, group_ids } in links {
            let mut homes: Vec<_> =
                group_ids.iter().filter_map(|id| by_id.get(id).copied()).map(Some).collect();
            if homes.is_empty() {
                homes.push(holder);
            }
            let link = link.into();
            for home in homes {
                let chain: Vec<_> =
                    std::iter::successors(home, above).take(MAX_DEPTH + 4).collect();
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
