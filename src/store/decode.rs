//! Reading state.json of any version. Each version only added fields, so the migrations
//! are the defaults below: see docs/data.md.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::plain_parse;
use super::record::{EventRecord, Record, SourceRecord, Str};
use crate::lifecycle::item::{EventDetail, Sighting, UnknownFields};
use crate::lifecycle::state::Header;
use crate::lifecycle::{Batch, BatchId, By, Event, Item, ItemId, State};
use crate::model::{SourceId, Text, Timestamp};

#[derive(Debug)]
pub enum Fault {
    Newer(u64),
    /// The cause, with its line and column.
    Broken(String),
}

pub fn whole(text: &str) -> Result<State, Fault> {
    parse(text).map(|(header, items, _)| State::new(header, items))
}

/// The header of a file of the current version that has no items.
pub fn header(text: &str) -> Option<Header> {
    let (header, items, version) = parse(text).ok()?;
    (version == super::VERSION && items.is_empty()).then_some(header)
}

/// One member of `items`: `"<id>":{...}`.
pub fn entry(line: &str, pool: &mut Pool) -> Option<Item> {
    if let Some((Str(key), record)) = plain_parse::parse(line) {
        return item(&key, record, pool).ok();
    }
    let object = format!("{{{line}}}");
    let mut parser = serde_json::Deserializer::from_str(&object);
    let mut items = parser.deserialize_map(Items(pool)).ok()?;
    items.pop().filter(|_| items.is_empty() && parser.end().is_ok())
}

/// Also gives the version that the file was stored as.
fn parse(text: &str) -> Result<(Header, Vec<Item>, u64), Fault> {
    let file: File = serde_json::from_str(text).map_err(|error| {
        // A newer version may have any shape, and deserves its own message.
        #[derive(Deserialize)]
        struct JustVersion {
            version: u64,
        }
        match serde_json::from_str(text) {
            Ok(JustVersion { version }) if version > super::VERSION => Fault::Newer(version),
            _ => Fault::Broken(error.to_string()),
        }
    })?;
    let version = file.version.unwrap_or(1);
    if version > super::VERSION {
        return Err(Fault::Newer(version));
    }
    let header = Header {
        revision: file.revision.unwrap_or(0),
        last_drip_at: file.last_drip_at,
        first_intake_at: file.first_intake_at,
        recent_batches: file.recent_batches.unwrap_or_default(),
        unknown: file.unknown,
    };
    Ok((header, file.items, version))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with version and items")]
struct File {
    version: Option<u64>,
    revision: Option<u64>,
    last_drip_at: Option<Timestamp>,
    first_intake_at: Option<Timestamp>,
    recent_batches: Option<Vec<Batch>>,
    #[serde(deserialize_with = "items")]
    items: Vec<Item>,
    #[serde(flatten, deserialize_with = "super::record::unknown")]
    unknown: UnknownFields,
}

fn items<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Item>, D::Error> {
    input.deserialize_map(Items(&mut Pool::default()))
}

/// Converts each record as it is read, so that the file is never held twice over.
struct Items<'a>(&'a mut Pool);

impl<'de> de::Visitor<'de> for Items<'_> {
    type Value = Vec<Item>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object of items by id")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Item>, A::Error> {
        let mut items = Vec::new();
        while let Some((Str(key), record)) = map.next_entry::<Str, Record>()? {
            items.push(item(&key, record, self.0).map_err(de::Error::custom)?);
        }
        Ok(items)
    }
}

/// One allocation for each distinct folder, source and batch.
#[derive(Default)]
pub struct Pool(HashSet<Text>);

impl Pool {
    fn share(&mut self, Str(text): Str) -> Text {
        self.0.get(&*text).cloned().unwrap_or_else(|| {
            let text = Text::from(text);
            self.0.insert(text.clone());
            text
        })
    }
}

fn item(id: &str, mut record: Record, pool: &mut Pool) -> Result<Item, String> {
    if record.id.as_ref().is_some_and(|own| own.0 != id) {
        return Err(format!("the item under {id} has another id"));
    }
    let sources = match (record.sources, record.source) {
        (None, Some(Value::String(source))) => {
            let last_seen_at =
                Some(record.history.first().map_or(record.entered_state_at, |e| e.at));
            vec![SourceRecord {
                id: Str(source.into()),
                last_seen_at,
                folders: None,
                unknown: None,
            }]
        }
        (sources, stray) => {
            if let Some(value) = stray {
                record.unknown.get_or_insert_default().insert("source".into(), value);
            }
            sources.unwrap_or_default()
        }
    };
    let url = Text::from(record.url.0);
    let mut item = Item {
        id: ItemId(id.into()),
        title: record.title.map_or_else(|| url.clone(), |title| title.0.into()),
        url,
        folder: record.folder.map(|folder| pool.share(folder)),
        sources: Vec::with_capacity(sources.len()),
        added_at: record.added_at,
        layer: record.state,
        entered_at: record.entered_state_at,
        history: Vec::with_capacity(record.history.len()),
        note: record.note,
        source_gone: record.source_gone.unwrap_or(false),
        unknown: record.unknown,
    };
    item.sources.extend(sources.into_iter().map(|source| Sighting {
        source: SourceId(pool.share(source.id)),
        last_seen_at: source.last_seen_at,
        folders: source.folders.into_iter().flatten().map(|f| f.map(|f| pool.share(f))).collect(),
        unknown: source.unknown,
    }));
    for record in record.history {
        let event = event(&item, record, pool);
        item.history.push(event);
    }
    Ok(item)
}

/// The event that follows `item`'s history so far.
fn event(item: &Item, record: EventRecord, pool: &mut Pool) -> Event {
    let index = item.history.len();
    let is_regular = |id: &str| {
        let number = id.strip_prefix(&*item.id.0).and_then(|rest| rest.strip_prefix('#'));
        number.is_some_and(|number| number.parse() == Ok(index))
    };
    // The Node package marks an undo only by its note, and writes no batch ids.
    let undone_by_note = || {
        let rest = record.note.as_deref()?.strip_prefix("undo of ")?;
        rest.split([' ', ':', ',']).next().filter(|_| record.batch_id.is_none())
    };
    let undone = record.undo_of.as_ref().map(|id| &*id.0).or_else(undone_by_note);
    let detail = EventDetail {
        undoes: undone.and_then(|id| (0..index).rfind(|earlier| item.event_id(*earlier) == id)),
        note: record.note,
        batch: record.batch_id.map(|id| BatchId(pool.share(id))),
        note_before: record.note_before,
        odd_id: record.event_id.filter(|id| !is_regular(&id.0)).map(|id| id.0.into()),
        unknown: record.unknown,
    };
    let detail = (detail != EventDetail::default()).then(|| Box::new(detail));
    Event { layer: record.state, at: record.at, by: By::named(&record.by.0), detail }
}
