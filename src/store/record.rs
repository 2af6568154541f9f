//! An item as any version of state.json may spell it.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::lifecycle::Layer;
use crate::lifecycle::item::UnknownFields;
use crate::model::{Text, Timestamp};

/// Borrowed from the file unless it has escapes.
#[derive(Deserialize)]
pub struct Str<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an item", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub id: Option<Str<'a>>,
    pub url: Str<'a>,
    pub title: Option<Str<'a>>,
    pub folder: Option<Str<'a>>,
    pub sources: Option<Vec<SourceRecord<'a>>>,
    /// Version 1 had this in place of `sources`.
    pub source: Option<Value>,
    pub added_at: Option<Timestamp>,
    pub state: Layer,
    pub entered_state_at: Timestamp,
    pub history: Vec<EventRecord<'a>>,
    pub note: Option<Text>,
    pub source_gone: Option<bool>,
    #[serde(flatten, deserialize_with = "unknown")]
    pub unknown: UnknownFields,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a source", bound(deserialize = "'de: 'a"))]
pub struct SourceRecord<'a> {
    pub id: Str<'a>,
    pub last_seen_at: Option<Timestamp>,
    pub folders: Option<Vec<Option<Str<'a>>>>,
    #[serde(flatten, deserialize_with = "unknown")]
    pub unknown: UnknownFields,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an event", bound(deserialize = "'de: 'a"))]
pub struct EventRecord<'a> {
    pub event_id: Option<Str<'a>>,
    pub state: Layer,
    pub at: Timestamp,
    pub by: Str<'a>,
    pub note: Option<Text>,
    pub batch_id: Option<Str<'a>>,
    pub undo_of: Option<Str<'a>>,
    #[serde(default, deserialize_with = "present")]
    pub note_before: Option<Option<Text>>,
    #[serde(flatten, deserialize_with = "unknown")]
    pub unknown: UnknownFields,
}

/// Tells a `null` from a missing field.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<Text>>, D::Error> {
    Option::deserialize(input).map(Some)
}

pub fn unknown<'de, D: Deserializer<'de>>(input: D) -> Result<UnknownFields, D::Error> {
    Map::deserialize(input).map(|fields| (!fields.is_empty()).then(|| Box::new(fields)))
}
