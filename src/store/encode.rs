//! The state as version 3 spells it.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use crate::lifecycle::item::{Sighting, UnknownFields};
use crate::lifecycle::state::Header;
use crate::lifecycle::{Batch, BatchId, Item, ItemId, Layer};
use crate::model::text::cut;
use crate::model::{SourceId, Text, Timestamp};

/// One JSON object that holds every top-level field but `items`.
pub fn encode_header(header: &Header) -> serde_json::Result<String> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct StoredHeader<'a> {
        version: u64,
        revision: u64,
        last_drip_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "Option::is_none")]
        first_intake_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        recent_batches: &'a [Batch],
        #[serde(flatten)]
        unknown: &'a UnknownFields,
    }
    serde_json::to_string(&StoredHeader {
        version: super::VERSION,
        revision: header.revision,
        last_drip_at: header.last_drip_at,
        first_intake_at: header.first_intake_at,
        recent_batches: &header.recent_batches,
        unknown: &header.unknown,
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredItem<'a> {
    id: &'a ItemId,
    url: &'a str,
    title: &'a str,
    folder: Option<&'a str>,
    #[serde(serialize_with = "sources")]
    sources: &'a [Sighting],
    added_at: Option<Timestamp>,
    state: Layer,
    entered_state_at: Timestamp,
    #[serde(serialize_with = "history")]
    history: &'a Item,
    note: Option<&'a str>,
    source_gone: bool,
    #[serde(flatten)]
    unknown: &'a UnknownFields,
}

impl StoredItem<'_> {
    pub fn of(item: &Item) -> StoredItem<'_> {
        StoredItem {
            id: &item.id,
            url: &item.url,
            title: &item.title,
            folder: item.folder.as_deref(),
            sources: &item.sources,
            added_at: item.added_at,
            state: item.layer,
            entered_state_at: item.entered_at,
            history: item,
            note: item.note.as_deref(),
            source_gone: item.source_gone,
            unknown: &item.unknown,
        }
    }
}

fn sources<S: Serializer>(sightings: &[Sighting], out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct StoredSighting<'a> {
        id: &'a SourceId,
        last_seen_at: Option<Timestamp>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        folders: &'a [Option<Text>],
        #[serde(flatten)]
        unknown: &'a UnknownFields,
    }
    out.collect_seq(sightings.iter().map(|sighting| StoredSighting {
        id: &sighting.source,
        last_seen_at: sighting.last_seen_at,
        folders: &sighting.folders,
        unknown: &sighting.unknown,
    }))
}

fn history<S: Serializer>(item: &Item, out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq((0..item.history.len()).map(|index| StoredEvent::of(item, index)))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredEvent<'a> {
    event_id: String,
    state: Layer,
    at: Timestamp,
    by: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_id: Option<&'a BatchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undo_of: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note_before: Option<&'a Option<Text>>,
    #[serde(flatten)]
    unknown: Option<&'a UnknownFields>,
}

impl StoredEvent<'_> {
    /// Less its bookkeeping, and with its note cut to `limit` characters.
    pub fn abridged(self, limit: usize) -> Self {
        let note = self.note.map(|note| cut(&note, limit).into_owned().into());
        StoredEvent { note, note_before: None, unknown: None, ..self }
    }

    pub fn of(item: &Item, index: usize) -> StoredEvent<'_> {
        let event = &item.history[index];
        let detail = event.detail.as_deref();
        StoredEvent {
            event_id: item.event_id(index),
            state: event.layer,
            at: event.at,
            by: event.by.name(),
            note: event.note().map(|note| (**note).into()),
            batch_id: event.batch(),
            undo_of: event.undoes().map(|undone| item.event_id(undone)),
            note_before: detail.and_then(|detail| detail.note_before.as_ref()),
            unknown: detail.map(|detail| &detail.unknown),
        }
    }
}
