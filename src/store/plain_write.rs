//! A short path for writing the commonest item: one with no note, undo or unknown field.
//! It gives the same bytes as `StoredItem`, which gets every item that this declines.

use crate::lifecycle::item::{EventDetail, Sighting};
use crate::lifecycle::{Event, Item};
use crate::model::Timestamp;

/// Appends the item's record, or nothing if it returns false.
pub fn append(buffer: &mut Vec<u8>, item: &Item) -> bool {
    let start = buffer.len();
    let is_written = Out(buffer).item(item).is_some();
    if !is_written {
        buffer.truncate(start);
    }
    is_written
}

/// Each method first writes `lead`. The patterns name every field, so that a new one
/// does not compile until it is written or declined here.
struct Out<'a>(&'a mut Vec<u8>);

impl Out<'_> {
    fn item(&mut self, item: &Item) -> Option<()> {
        let Item {
            id,
            url,
            title,
            folder,
            sources,
            added_at,
            layer,
            entered_at,
            history,
            note: None,
            source_gone,
            unknown: None,
        } = item
        else {
            return None;
        };
        self.text(r#"{"id":"#, &id.0)?;
        self.text(r#","url":"#, url)?;
        self.text(r#","title":"#, title)?;
        self.or_null(r#","folder":"#, folder.as_deref(), Self::text)?;
        self.raw(r#","sources":["#);
        for (index, sighting) in sources.iter().enumerate() {
            self.source(if index == 0 { "" } else { "," }, sighting)?;
        }
        self.or_null(r#"],"addedAt":"#, *added_at, Self::time)?;
        self.text(r#","state":"#, layer.name())?;
        self.time(r#","enteredStateAt":"#, *entered_at)?;
        self.raw(r#","history":["#);
        for (index, event) in history.iter().enumerate() {
            self.event(if index == 0 { "" } else { "," }, &item.event_id(index), event)?;
        }
        self.raw(r#"],"note":null,"sourceGone":"#);
        self.raw(if *source_gone { "true}" } else { "false}" });
        Some(())
    }

    fn source(&mut self, lead: &str, sighting: &Sighting) -> Option<()> {
        let Sighting { source, last_seen_at, folders, unknown: None } = sighting else {
            return None;
        };
        self.raw(lead);
        self.text(r#"{"id":"#, &source.0)?;
        self.or_null(r#","lastSeenAt":"#, *last_seen_at, Self::time)?;
        self.raw("}");
        folders.is_empty().then_some(())
    }

    fn event(
        &mut self,
        lead: &str,
        id: &str,
        Event { layer, at, by, detail }: &Event,
    ) -> Option<()> {
        self.raw(lead);
        self.text(r#"{"eventId":"#, id)?;
        self.text(r#","state":"#, layer.name())?;
        self.time(r#","at":"#, *at)?;
        self.text(r#","by":"#, by.name())?;
        match detail.as_deref() {
            None => {}
            Some(EventDetail {
                batch: Some(batch),
                note: None,
                undoes: None,
                note_before: None,
                odd_id: None,
                unknown: None,
            }) => self.text(r#","batchId":"#, &batch.0)?,
            Some(_) => return None,
        }
        self.raw("}");
        Some(())
    }

    fn raw(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
    }

    fn quoted(&mut self, lead: &str, text: &str) {
        [lead, "\"", text, "\""].into_iter().for_each(|part| self.raw(part));
    }

    fn text(&mut self, lead: &str, text: &str) -> Option<()> {
        let needs_escape = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
        let is_plain = !text.bytes().fold(false, |found, byte| found | needs_escape(byte));
        is_plain.then(|| self.quoted(lead, text))
    }

    fn time(&mut self, lead: &str, time: Timestamp) -> Option<()> {
        time.spell(|text| self.quoted(lead, text));
        Some(())
    }

    fn or_null<T>(
        &mut self,
        lead: &str,
        value: Option<T>,
        write: fn(&mut Self, &str, T) -> Option<()>,
    ) -> Option<()> {
        self.raw(lead);
        match value {
            Some(value) => write(self, "", value)?,
            None => self.raw("null"),
        }
        Some(())
    }
}
