//! A bookmark that a caller hands in for processing.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::model::Timestamp;
use crate::model::address::scheme;
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};

/// Values are kept as they came, so that an odd entry passes through unharmed.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, expecting = "a bookmark: an object with a url")]
pub struct InputBookmark {
    pub id: Option<Loose>,
    pub title: Option<String>,
    pub url: Option<Loose>,
    pub folder: Option<String>,
    pub date_added: Option<Loose>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "lenient_list")]
    pub tags: Option<Vec<String>>,
    #[serde(skip_serializing, deserialize_with = "lenient_list")]
    children: Option<Vec<InputBookmark>>,
    // Search results carry these, and may be handed in as they are.
    #[serde(skip_serializing, rename = "sources")]
    _sources: IgnoredAny,
    #[serde(skip_serializing, rename = "itemId")]
    _item_id: IgnoredAny,
    #[serde(skip_serializing, rename = "state")]
    _state: IgnoredAny,
    #[serde(skip_serializing_if = "Option::is_none")]
    truncated: Option<bool>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// Reads a list. Some clients send `null`, `""` or the list as a JSON string, so those are accepted
/// too.
fn lenient_list<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    input: D,
) -> Result<Option<Vec<T>>, D::Error> {
    struct List<T>(PhantomData<T>);
    impl<'de, T: DeserializeOwned> de::Visitor<'de> for List<T> {
        type Value = Option<Vec<T>>;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a list")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list)).map(Some)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
            if has_too_many_values(text.as_bytes()) {
                return Err(E::custom(format!("a list {TOO_MANY_VALUES}")));
            }
            if text.is_empty() {
                return Ok(None);
            }
            let list = serde_json::from_str(text);
            list.map(Some).map_err(|_| E::custom("tags and children take a list"))
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }
    }
    input.deserialize_any(List(PhantomData))
}

/// A field that should be text. Any other JSON value is kept too, and is written back unchanged.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged, from = "Value")]
pub enum Loose {
    Text(Box<str>),
    Other(Box<Value>),
}

impl From<Value> for Loose {
    fn from(value: Value) -> Loose {
        match value {
            Value::String(text) => Loose::Text(text.into()),
            other => Loose::Other(Box::new(other)),
        }
    }
}

fn text(value: &Option<Loose>) -> Option<&str> {
    match value {
        Some(Loose::Text(text)) => Some(text),
        _ => None,
    }
}

impl InputBookmark {
    /// The URL, if it is text with a scheme. An entry that a reply had truncated has none, because
    /// a URL that was cut no longer says which page it is.
    pub fn sound_url(&self) -> Option<&str> {
        let url = text(&self.url)?;
        (scheme(url).is_some() && self.truncated != Some(true)).then_some(url)
    }

    pub fn added_at(&self) -> Option<Timestamp> {
        let date = text(&self.date_added)?;
        Timestamp::parse(date).or_else(|| Some(Timestamp::start_of(date.parse().ok()?)))
    }
}

/// Lifts nested entries to one list. An entry with children and no URL is their folder.
pub fn flatten(entries: Vec<InputBookmark>) -> Vec<InputBookmark> {
    if entries.iter().all(|entry| entry.children.is_none()) {
        return entries;
    }
    let mut flat = Vec::with_capacity(entries.len());
    lift(entries, "", &mut flat);
    flat
}

/// Appends the entries and their descendants to `flat`. An entry that names no folder of its own
/// gets `parent`, which is empty at the top level.
fn lift(entries: Vec<InputBookmark>, parent: &str, flat: &mut Vec<InputBookmark>) {
    for mut entry in entries {
        let own_folder = entry.folder.take().filter(|folder| !folder.is_empty());
        let mut path = own_folder.unwrap_or_else(|| parent.into());
        let children = entry.children.take();
        let has_url = entry.url.is_some() && text(&entry.url) != Some("");
        if has_url || children.is_none() {
            entry.folder = (!path.is_empty()).then(|| path.clone());
            flat.push(entry);
        } else if let Some(name) = entry.title {
            path = if path.is_empty() { name } else { format!("{path}/{name}") };
        }
        lift(children.unwrap_or_default(), &path, flat);
    }
}
