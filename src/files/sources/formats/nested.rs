//! A forgiving walk over nested JSON objects ("records"), which the JSON formats share.
//!
//! Each format is a `Dialect`, which says what each key means and turns a finished record into a
//! node. A value of the wrong type spoils at most its own record. The JSON is never held in memory
//! as a tree of values, and the depth of the walk is bounded whatever the input.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess};

use super::{ParseLog, invalid_json, too_deep};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Node, Text};

/// A folder takes two levels of JSON, a record and a list. The rest is room for wrappers and links.
const MAX_NESTING: usize = 2 * MAX_DEPTH + 16;

/// The values that a record can hold. Each dialect uses some of them.
#[derive(Clone, Copy)]
pub enum Field {
    Url,
    Title,
    Description,
    Kind,
    Added,
    Used,
    Archived,
    Tags,
    Keyword,
    PostData,
    Password,
    Guid,
    Folder,
    Id,
    ParentId,
    Shared,
    Private,
    ToRead,
    /// This must stay last, since it sets the size of `Record::values`.
    Note,
}

/// What a key of a record holds.
pub enum Key {
    /// A scalar, or a list of them, which is joined by line breaks.
    Value(Field),
    /// Records below this one.
    Children,
    /// A map whose keys count as this record's own.
    Inline,
    Skip,
    /// Like `Skip`, but the person is told that this was left out.
    Omit(&'static str),
}

#[derive(Default)]
pub struct Record<'de> {
    values: [Option<Cow<'de, str>>; Field::Note as usize + 1],
    pub children: Option<Vec<Node>>,
    /// The key whose value this record is. `None` if the record is a member of a list.
    pub key: Option<Cow<'de, str>>,
    /// How many records hold this one.
    pub depth: usize,
}

impl Record<'_> {
    /// The field, unless it is missing or empty.
    pub fn get(&self, field: Field) -> Option<&str> {
        self.values[field as usize].as_deref().filter(|value| !value.is_empty())
    }

    pub fn has(&self, field: Field) -> bool {
        self.get(field).is_some()
    }

    pub fn text(&self, field: Field) -> Option<Text> {
        self.get(field).map(Text::from)
    }

    pub fn number(&self, field: Field) -> Option<i64> {
        let value = self.get(field)?;
        value.parse().ok().or_else(|| Some(value.parse::<f64>().ok()? as i64))
    }
}

/// How one format reads the records.
pub trait Dialect {
    /// What the key `name` holds. `inside` is the `Inline` key whose map it is in, if any.
    fn key(name: &str, inside: Option<&str>) -> Key;

    /// Adds what the record stands for, if anything, to its siblings.
    fn finish(&mut self, record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog);
}

/// Walks one JSON value, or several in a row.
pub fn walk_json(
    text: &str,
    dialect: &mut impl Dialect,
    log: &mut ParseLog,
) -> Result<Vec<Node>, Failure> {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    let (mut walk, mut nodes) = (Walk { dialect, log, failure: None }, Vec::new());
    loop {
        let into = Target::Nodes { siblings: &mut nodes, key: None, depth: 0 };
        if let Err(error) = (Step { walk: &mut walk, nesting: 0, into }).deserialize(&mut parser) {
            return Err(walk.failure.unwrap_or_else(|| invalid_json(&error)));
        }
        if parser.end().is_ok() {
            return if depth(&nodes) > MAX_DEPTH { Err(too_deep()) } else { Ok(nodes) };
        }
    }
}

fn depth(nodes: &[Node]) -> usize {
    let folders = nodes.iter().filter_map(Node::as_folder);
    folders.map(|folder| 1 + depth(&folder.children)).max().unwrap_or(0)
}

struct Walk<'a, D> {
    dialect: &'a mut D,
    log: &'a mut ParseLog,
    /// Why we stopped the walk. Serde's own errors can carry only text.
    failure: Option<Failure>,
}

impl<D: Dialect> Walk<'_, D> {
    fn fail<E: de::Error>(&mut self, failure: Failure) -> E {
        self.failure = Some(failure);
        E::custom("stopped")
    }

    fn finish<E: de::Error>(&mut self, record: Record, siblings: &mut Vec<Node>) -> Result<(), E> {
        self.log.admit().map_err(|failure| self.fail(failure))?;
        self.dialect.finish(record, siblings, self.log);
        Ok(())
    }
}

/// Where the next value goes.
enum Target<'a, 'de> {
    Nodes { siblings: &'a mut Vec<Node>, key: Option<Cow<'de, str>>, depth: usize },
    Value(&'a mut Option<Cow<'de, str>>),
    Inline(&'a mut Record<'de>, Option<Cow<'de, str>>),
    Nowhere,
}

/// The serde visitor for one JSON value.
struct Step<'a, 'w, 'de, D> {
    walk: &'a mut Walk<'w, D>,
    nesting: usize,
    into: Target<'a, 'de>,
}

impl<'de, D: Dialect> DeserializeSeed<'de> for Step<'_, '_, 'de, D> {
    type Value = ();

    fn deserialize<P: Deserializer<'de>>(self, parser: P) -> Result<(), P::Error> {
        if matches!(self.into, Target::Nowhere) {
            return parser.deserialize_ignored_any(IgnoredAny).map(drop);
        }
        if self.nesting > MAX_NESTING {
            return Err(self.walk.fail(too_deep()));
        }
        parser.deserialize_any(self)
    }
}

impl<'de, D: Dialect> Step<'_, '_, 'de, D> {
    fn scalar<E: de::Error>(self, value: Cow<'de, str>) -> Result<(), E> {
        match self.into {
            Target::Value(Some(joined)) => joined.to_mut().extend(["\n", &value]),
            Target::Value(slot) => *slot = Some(value),
            // A bare value in a list is a record that has only a URL, or else an id.
            Target::Nodes { siblings, key: None, depth } => {
                let mut record = Record { depth, ..Record::default() };
                let is_url = crate::model::address::scheme(&value).is_some();
                record.values[if is_url { Field::Url } else { Field::Id } as usize] = Some(value);
                return self.walk.finish(record, siblings);
            }
            _ => {}
        }
        Ok(())
    }
}

/// Reads a map's entries into `record`. `inside` is the `Inline` key that holds the map, if any.
fn fill<'de, D: Dialect, A: MapAccess<'de>>(
    walk: &mut Walk<D>,
    nesting: usize,
    mut map: A,
    record: &mut Record<'de>,
    inside: Option<&str>,
) -> Result<(), A::Error> {
    let mut name = None;
    while map.next_key_seed(Step { walk, nesting, into: Target::Value(&mut name) })?.is_some() {
        let name = name.take();
        let into = match D::key(name.as_deref().unwrap_or(""), inside) {
            // If two keys mean the same field, the first wins.
            Key::Value(field) if record.values[field as usize].is_none() => {
                Target::Value(&mut record.values[field as usize])
            }
            Key::Omit(what) => {
                walk.log.omit(what);
                Target::Nowhere
            }
            Key::Children => {
                let siblings = record.children.get_or_insert_default();
                Target::Nodes { siblings, key: name, depth: record.depth + 1 }
            }
            Key::Inline => Target::Inline(record, name),
            Key::Value(_) | Key::Skip => Target::Nowhere,
        };
        map.next_value_seed(Step { walk, nesting, into })?;
    }
    Ok(())
}

impl<'de, D: Dialect> de::Visitor<'de> for Step<'_, '_, 'de, D> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Step { walk, nesting, into } = self;
        match into {
            Target::Nodes { siblings, key, depth } => {
                let mut record = Record { key, depth, ..Record::default() };
                fill(walk, nesting + 1, map, &mut record, None)?;
                walk.finish(record, siblings)
            }
            Target::Inline(record, key) => {
                // `"roots": {}` is a valid file with no bookmarks, unlike a file with no `roots`.
                if record.depth == 0 {
                    record.children.get_or_insert_default();
                }
                fill(walk, nesting + 1, map, record, key.as_deref())
            }
            // A tag may be written `{"name": "clay"}`.
            Target::Value(slot) => {
                while let Some(key) = map.next_key::<String>()? {
                    let into = if key == "name" { Target::Value(slot) } else { Target::Nowhere };
                    map.next_value_seed(Step { walk, nesting: nesting + 1, into })?;
                }
                Ok(())
            }
            Target::Nowhere => IgnoredAny.visit_map(map).map(drop),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        loop {
            let into = match &mut self.into {
                Target::Nodes { siblings, depth, .. } => {
                    Target::Nodes { siblings, key: None, depth: *depth }
                }
                Target::Value(slot) => Target::Value(slot),
                Target::Inline(..) | Target::Nowhere => Target::Nowhere,
            };
            let step = Step { walk: self.walk, nesting: self.nesting + 1, into };
            if list.next_element_seed(step)?.is_none() {
                return Ok(());
            }
        }
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<(), E> {
        self.scalar(value.into())
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value.to_owned().into())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.scalar(value.to_string().into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.scalar(value.to_string().into())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.scalar(value.to_string().into())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.scalar(if value { "true" } else { "false" }.into())
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        match self.into {
            Target::Nodes { .. } => self.scalar("".into()),
            _ => Ok(()),
        }
    }
}
