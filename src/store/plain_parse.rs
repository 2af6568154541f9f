//! A short path for the commonest line of state.json: an item as we write it, with no escape,
//! note or unknown field. It is several times quicker than the general parser, which gets
//! every line that this declines, and it accepts nothing that the general parser would not.

use super::record::{EventRecord, Record, SourceRecord, Str};
use crate::lifecycle::Layer;
use crate::model::Timestamp;

/// The key and the record of `"<id>":{...}`.
pub fn parse(line: &str) -> Option<(Str<'_>, Record<'_>)> {
    if line.bytes().fold(false, |found, byte| found | (byte < b' ') | (byte == b'\\')) {
        return None;
    }
    let mut rest = Rest(line);
    let key = rest.text("")?;
    let record = Record {
        id: Some(rest.text(r#":{"id":"#)?),
        url: rest.text(r#","url":"#)?,
        title: Some(rest.text(r#","title":"#)?),
        folder: rest.or_null(r#","folder":"#, Rest::text)?,
        sources: Some(rest.list(r#","sources":["#, source)?),
        added_at: rest.or_null(r#","addedAt":"#, Rest::time)?,
        state: rest.layer(r#","state":"#)?,
        entered_state_at: rest.time(r#","enteredStateAt":"#)?,
        history: rest.list(r#","history":["#, event)?,
        source_gone: rest
            .0
            .strip_prefix(r#","note":null,"sourceGone":"#)?
            .strip_suffix('}')?
            .parse()
            .ok()
            .map(Some)?,
        source: None,
        note: None,
        unknown: None,
    };
    Some((key, record))
}

fn source<'a>(rest: &mut Rest<'a>) -> Option<SourceRecord<'a>> {
    let (id, last_seen_at) = (rest.text(r#"{"id":"#)?, Some(rest.time(r#","lastSeenAt":"#)?));
    Some(SourceRecord { id, last_seen_at, folders: None, unknown: None })
}

fn event<'a>(rest: &mut Rest<'a>) -> Option<EventRecord<'a>> {
    Some(EventRecord {
        event_id: Some(rest.text(r#"{"eventId":"#)?),
        state: rest.layer(r#","state":"#)?,
        at: rest.time(r#","at":"#)?,
        by: rest.text(r#","by":"#)?,
        batch_id: rest.text(r#","batchId":"#),
        undo_of: rest.text(r#","undoOf":"#),
        note: None,
        note_before: None,
        unknown: None,
    })
}

/// Looks at 16 bytes at a time, which the compiler turns into one vector comparison.
#[inline(always)]
fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let has_quote =
        |chunk: &&[u8; 16]| chunk.iter().fold(false, |found, byte| found | (*byte == b'"'));
    let start = 16 * bytes.as_chunks().0.iter().take_while(|chunk| !has_quote(chunk)).count();
    Some(start + bytes[start..].iter().position(|byte| *byte == b'"')?)
}

/// What is left of the line. Each method first expects `lead`.
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    #[inline(always)]
    fn skip(&mut self, lead: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(lead)?;
        Some(())
    }

    /// Takes nothing unless it succeeds.
    #[inline(always)]
    fn text(&mut self, lead: &str) -> Option<Str<'a>> {
        let inside = self.0.strip_prefix(lead)?.strip_prefix('"')?;
        let end = closing_quote(inside.as_bytes())?;
        self.0 = &inside[end + 1..];
        Some(Str(inside[..end].into()))
    }

    #[inline(always)]
    fn time(&mut self, lead: &str) -> Option<Timestamp> {
        let (time, rest) = self.0.strip_prefix(lead)?.strip_prefix('"')?.split_at_checked(24)?;
        self.0 = rest.strip_prefix('"')?;
        Timestamp::parse(time)
    }

    #[inline(always)]
    fn layer(&mut self, lead: &str) -> Option<Layer> {
        Layer::named(&self.text(lead)?.0)
    }

    fn or_null<T>(
        &mut self,
        lead: &str,
        value: fn(&mut Self, &str) -> Option<T>,
    ) -> Option<Option<T>> {
        self.skip(lead)?;
        if self.skip("null").is_some() { Some(None) } else { value(self, "").map(Some) }
    }

    /// One or more objects, each of which `object` reads up to its closing brace.
    fn list<T>(&mut self, lead: &str, object: fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.skip(lead)?;
        let mut list = Vec::with_capacity(4);
        list.push(object(self)?);
        while self.skip("},").is_some() {
            list.push(object(self)?);
        }
        self.skip("}]").map(|()| list)
    }
}
