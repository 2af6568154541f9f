//! The fields of state.json, described once for both reading and writing. A field that an earlier
//! version lacked is optional here, which is how old files still open. docs/data.md has the format.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use crate::collection::lifecycle::agenda::Agenda;
use crate::collection::lifecycle::changes::Changes;
use crate::collection::lifecycle::item_source::ItemSource;
use crate::collection::lifecycle::ledger::Ledger;
use crate::collection::lifecycle::rule::Rule;
use crate::collection::lifecycle::state::Header;
use crate::collection::lifecycle::{Batch, Item, Layer};
use crate::model::source::KnownSource;
use crate::model::text::cut;
use crate::model::tree::Metadata;
use crate::model::{FolderPath, SourceId, Text, Timestamp, UnknownFields, is_default};

/// Text that is borrowed where possible: from the file when reading (unless it has escapes), and
/// from the item when writing.
#[derive(Default, Deserialize, Serialize)]
pub struct Str<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Str<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'a, T: Into<Cow<'a, str>>> From<T> for Str<'a> {
    fn from(text: T) -> Str<'a> {
        Str(text.into())
    }
}

/// The whole file. `Items` is the decoded items when reading, and an empty map when writing.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "an object with version and items")]
pub struct FileRecord<Items> {
    pub version: Option<u64>,
    pub revision: Option<u64>,
    pub last_drip_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_intake_at: Option<Timestamp>,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub batches: Vec<Batch>,
    /// Earlier releases and the Node package write these two, newest first. They are only read.
    #[serde(default, skip_serializing)]
    pub recent_batches: Option<Vec<Batch>>,
    #[serde(default, skip_serializing)]
    pub earlier_batches: Vec<Batch>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub known_sources: Vec<KnownSource>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub trees: BTreeMap<SourceId, Arc<Ledger>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub agenda: Arc<Agenda>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Arc<Vec<Rule>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
    pub items: Items,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "an item", bound(deserialize = "'de: 'a"))]
pub struct ItemRecord<'a> {
    pub id: Option<Str<'a>>,
    pub url: Str<'a>,
    pub title: Option<Str<'a>>,
    pub folder: Option<Str<'a>>,
    pub sources: Option<Vec<SourceRecord<'a>>>,
    pub added_at: Option<Timestamp>,
    pub state: Layer,
    pub entered_state_at: Timestamp,
    pub history: Vec<EventRecord<'a>>,
    pub note: Option<Text>,
    pub source_gone: Option<bool>,
    /// Each of the item's folder paths that has a `/` inside a name, stored name by name. The
    /// joined text in `folder` and `sources` cannot tell that `/` from a separator.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folder_names: Vec<FolderPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Cow<'a, Box<Changes>>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "a source", bound(deserialize = "'de: 'a"))]
pub struct SourceRecord<'a> {
    pub id: Str<'a>,
    pub last_seen_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<Option<Str<'a>>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolbar: Option<FolderPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Box<Metadata>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase", expecting = "an event", bound(deserialize = "'de: 'a"))]
pub struct EventRecord<'a> {
    pub event_id: Option<Str<'a>>,
    pub state: Layer,
    pub at: Timestamp,
    pub by: Str<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch_id: Option<Str<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo_of: Option<Str<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub note_before: Option<Option<Text>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Reads `null` as `Some(None)`, so that it differs from a missing field.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<Text>>, D::Error> {
    Option::deserialize(input).map(Some)
}

impl<Items> FileRecord<Items> {
    pub fn of(header: Header, items: Items) -> FileRecord<Items> {
        FileRecord {
            version: Some(super::VERSION),
            revision: Some(header.revision),
            last_drip_at: header.last_drip_at,
            first_intake_at: header.first_intake_at,
            batches: Arc::unwrap_or_clone(header.batches),
            recent_batches: None,
            earlier_batches: Vec::new(),
            known_sources: header.sources,
            trees: header.ledgers,
            agenda: header.agenda,
            rules: header.rules,
            unknown: header.unknown,
            items,
        }
    }

    pub fn into_parts(self) -> (Header, Items) {
        let newest_first = self.recent_batches.into_iter().flatten().chain(self.earlier_batches);
        let header = Header {
            revision: self.revision.unwrap_or(0),
            last_drip_at: self.last_drip_at,
            first_intake_at: self.first_intake_at,
            batches: Arc::new(self.batches.into_iter().chain(newest_first.rev()).collect()),
            sources: self.known_sources,
            ledgers: self.trees,
            agenda: self.agenda,
            rules: self.rules,
            unknown: self.unknown,
        };
        (header, self.items)
    }
}

impl ItemRecord<'_> {
    pub fn of(item: &Item) -> ItemRecord<'_> {
        let events = (0..item.history.len()).map(|index| EventRecord::of(item, index));
        let slashed = item.all_folders().flatten().filter(|path| path.has_slash_in_a_name());
        let mut folder_names: Vec<_> = slashed.cloned().collect();
        folder_names.sort();
        folder_names.dedup();
        ItemRecord {
            id: Some((&*item.id.0).into()),
            url: (&*item.url).into(),
            title: Some((&*item.title).into()),
            folder: item.folder.as_deref().map(Str::from),
            sources: Some(item.sources.iter().map(SourceRecord::of).collect()),
            added_at: item.added_at,
            state: item.layer,
            entered_state_at: item.entered_at,
            history: events.collect(),
            note: item.note.clone(),
            source_gone: Some(item.source_gone),
            folder_names,
            changes: item.changes.as_ref().map(Cow::Borrowed),
            unknown: item.unknown.clone(),
        }
    }
}

impl SourceRecord<'_> {
    fn of(entry: &ItemSource) -> SourceRecord<'_> {
        let folders = entry.folders.iter().map(|folder| folder.as_deref().map(Str::from));
        SourceRecord {
            id: (&*entry.source.0).into(),
            last_seen_at: entry.last_seen_at,
            folders: (!entry.folders.is_empty()).then(|| folders.collect()),
            toolbar: entry.toolbar.clone(),
            metadata: entry.metadata.clone(),
            unknown: entry.unknown.clone(),
        }
    }
}

impl EventRecord<'_> {
    pub fn of(item: &Item, index: usize) -> EventRecord<'_> {
        let event = &item.history[index];
        let detail = event.detail.as_deref();
        EventRecord {
            event_id: Some(item.event_id(index).into()),
            state: event.layer,
            at: event.at,
            by: event.by.name().into(),
            note: event.note().cloned(),
            batch_id: event.batch().map(|batch| (&*batch.0).into()),
            undo_of: event.undoes().map(|undone| item.event_id(undone).into()),
            until: detail.and_then(|detail| detail.until),
            note_before: detail.and_then(|detail| detail.note_before.clone()),
            unknown: detail.map(|detail| detail.unknown.clone()).unwrap_or_default(),
        }
    }

    /// The event as a reply shows it: without internal fields, and with its note cut to `limit`
    /// characters.
    pub fn abridged(self, limit: usize) -> Self {
        let note = self.note.map(|note| cut(&note, limit).into());
        EventRecord { note, note_before: None, unknown: UnknownFields::default(), ..self }
    }
}
