//! Turns the records of state.json, of any version, into items.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::de::{self, MapAccess};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::record::{EventRecord, FileRecord, ItemRecord, SourceRecord, Str};
use super::{StoreError, VERSION};
use crate::collection::lifecycle::item::EventDetail;
use crate::collection::lifecycle::item_source::ItemSource;
use crate::collection::lifecycle::state::Header;
use crate::collection::lifecycle::{BatchId, By, Event, Item, ItemId, State};
use crate::model::source::KnownSource;
use crate::model::{FolderPath, SourceId, Text};

/// Decodes a whole state file in any layout. The error is `Newer` or `Damaged`, and names `file`.
pub fn whole(text: &str, file: &Path) -> Result<State, StoreError> {
    #[derive(Deserialize)]
    struct JustVersion {
        version: Option<u64>,
    }
    let parsed = serde_json::from_str::<FileRecord<Items>>(text);
    // A newer version may have any shape, and must be reported as newer and not as damaged.
    let version = match &parsed {
        Ok(file) => file.version,
        Err(_) => serde_json::from_str(text).ok().and_then(|file: JustVersion| file.version),
    };
    if let Some(version) = version.filter(|version| *version > VERSION) {
        return Err(StoreError::Newer { file: file.into(), version });
    }
    let damaged =
        |cause: serde_json::Error| StoreError::Damaged { file: file.into(), cause: cause.into() };
    let (header, Items(items)) = parsed.map_err(damaged)?.into_parts();
    Ok(State::new(header, items))
}

/// Decodes the header from a file of the current version whose items have been cut off.
pub fn header(text: &str) -> Option<Header> {
    let file: FileRecord<Items> = serde_json::from_str(text).ok()?;
    (file.version == Some(VERSION) && file.items.0.is_empty()).then(|| file.into_parts().0)
}

/// Like `header`, but decodes only the known sources, which saves building the ledgers.
pub fn known_sources(text: &str) -> Option<Vec<KnownSource>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct JustSources {
        #[serde(default)]
        known_sources: Vec<KnownSource>,
    }
    serde_json::from_str(text).ok().map(|file: JustSources| file.known_sources)
}

/// Decodes a line that is exactly one member of `items`: `"<id>":{...}`.
pub fn entry(line: &str, pool: &mut Pool) -> Option<Item> {
    let (item, length) = leading_entry(line, pool)?;
    (length == line.len()).then_some(item)
}

/// Decodes the member of `items` with which `text` starts. Also returns its length in bytes.
pub fn leading_entry(text: &str, pool: &mut Pool) -> Option<(Item, usize)> {
    let mut keys = serde_json::Deserializer::from_str(text).into_iter::<Str>();
    let key = keys.next()?.ok()?;
    let rest = text[keys.byte_offset()..].strip_prefix(':')?;
    let mut records = serde_json::Deserializer::from_str(rest).into_iter();
    let item = item(&key, records.next()?.ok()?, pool)?;
    Some((item, text.len() - rest.len() + records.byte_offset()))
}

/// The `items` object. Each record becomes an item as it is read, so that all the records are never
/// in memory beside all the items.
struct Items(Vec<Item>);

impl<'de> Deserialize<'de> for Items {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Items, D::Error> {
        input.deserialize_map(Items(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Items {
    type Value = Items;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object of items by id")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Items, A::Error> {
        let (mut pool, mut ids) = (Pool::default(), HashSet::default());
        while let Some((key, record)) = map.next_entry::<Str, ItemRecord>()? {
            let Some(item) = item(&key, record, &mut pool) else {
                return Err(de::Error::custom(format!("the item under {} has another id", &*key)));
            };
            if !ids.insert(item.id.0.clone()) {
                return Err(de::Error::custom(format!("the item {} stands a second time", &*key)));
            }
            self.0.push(item);
        }
        Ok(self)
    }
}

/// Lets all items share one allocation for each distinct folder, source id and batch id.
#[derive(Default)]
pub struct Pool {
    texts: HashSet<Text>,
    folders: HashMap<Box<str>, FolderPath>,
}

impl Pool {
    fn text(&mut self, text: &str) -> Text {
        if let Some(shared) = self.texts.get(text) {
            return shared.clone();
        }
        let shared = Text::from(text);
        self.texts.insert(shared.clone());
        shared
    }

    /// Turns `A/B` into a path. If a name has a slash of its own, splitting would be wrong, so such
    /// paths are stored name by name in the record's `folder_names`. `exact` is that sorted list.
    fn folder(&mut self, joined: &str, exact: &[FolderPath]) -> FolderPath {
        if let Ok(index) = exact.binary_search_by(|path| (**path).cmp(joined)) {
            return exact[index].clone();
        }
        if let Some(shared) = self.folders.get(joined) {
            return shared.clone();
        }
        let shared = FolderPath::split(joined);
        self.folders.insert(joined.into(), shared.clone());
        shared
    }
}

/// `None` if the record's own id differs from `id`, the key under which it is stored.
fn item(id: &str, mut record: ItemRecord, pool: &mut Pool) -> Option<Item> {
    if record.id.as_deref().is_some_and(|named| named != id) {
        return None;
    }
    let sources = record.sources.take().unwrap_or_else(|| source_of_version_1(&mut record));
    let exact = &record.folder_names;
    let source = |source: SourceRecord| {
        let folders = source.folders.into_iter().flatten();
        ItemSource {
            source: SourceId(pool.text(&source.id)),
            last_seen_at: source.last_seen_at,
            folders: folders.map(|folder| Some(pool.folder(&folder?, exact))).collect(),
            toolbar: source.toolbar,
            metadata: source.metadata,
            unknown: source.unknown,
        }
    };
    // `collect` could reuse the records' allocation, which is larger than the item needs.
    let mut entries = Vec::with_capacity(sources.len());
    entries.extend(sources.into_iter().map(source));
    let url = Text::from(&*record.url);
    let mut item = Item {
        id: ItemId(id.into()),
        title: record.title.map_or_else(|| url.clone(), |title| Text::from(&*title)),
        url,
        folder: record.folder.map(|folder| pool.folder(&folder, exact)),
        sources: entries,
        added_at: record.added_at,
        layer: record.state,
        entered_at: record.entered_state_at,
        history: Vec::with_capacity(record.history.len()),
        note: record.note,
        source_gone: record.source_gone.unwrap_or(false),
        changes: record.changes.map(Cow::into_owned),
        unknown: record.unknown,
    };
    for record in record.history {
        let event = event(&item, record, pool);
        item.history.push(event);
    }
    Some(item)
}

/// Version 1 had one `source` in place of `sources`.
fn source_of_version_1<'a>(record: &mut ItemRecord<'a>) -> Vec<SourceRecord<'a>> {
    let Some(Value::String(id)) = record.unknown.get("source").cloned() else { return Vec::new() };
    record.unknown.remove("source");
    let first_seen = record.history.first().map_or(record.entered_state_at, |event| event.at);
    vec![SourceRecord { id: id.into(), last_seen_at: Some(first_seen), ..SourceRecord::default() }]
}

/// Decodes the event that comes next in `item`'s history.
fn event(item: &Item, record: EventRecord, pool: &mut Pool) -> Event {
    let index = item.history.len();
    // An event's id is normally `<item id>#<index>`. Only other ids need to be kept in memory.
    let is_regular = |id: &str| {
        let number = id.strip_prefix(&*item.id.0).and_then(|rest| rest.strip_prefix('#'));
        number.is_some_and(|number| number.parse() == Ok(index))
    };
    // The Node package marks an undo only by its note, and writes no batch ids.
    let undone_by_note = || {
        if record.batch_id.is_some() {
            return None;
        }
        record.note.as_deref()?.strip_prefix("undo of ")?.split([' ', ':', ',']).next()
    };
    let undone = record.undo_of.as_deref().or_else(undone_by_note);
    let detail = EventDetail {
        undoes: undone.and_then(|id| (0..index).rfind(|earlier| item.event_id(*earlier) == id)),
        note: record.note,
        until: record.until,
        batch: record.batch_id.map(|id| BatchId(pool.text(&id))),
        note_before: record.note_before,
        odd_id: record.event_id.as_deref().filter(|id| !is_regular(id)).map(Text::from),
        unknown: record.unknown,
    };
    let detail = (detail != EventDetail::default()).then(|| Box::new(detail));
    Event { layer: record.state, at: record.at, by: By::named(&record.by), detail }
}
