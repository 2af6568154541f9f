//! The mirror's contents, kept as JSON so that fields we don't know survive.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{MirrorError, WorkspaceError};
use super::uri::BookmarkTarget;
use crate::model::named_enum;

const VERSION: u64 = 2;

named_enum! {
    BookmarkKind { File = "file", Folder = "folder" }
}

pub type JsonObject = Map<String, Value>;

/// What an addition or an edit says of an item.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    pub collection_id: Option<String>,
    pub collection_name: Option<String>,
    pub create_collection: bool,
    pub description: Option<String>,
}

#[derive(Deserialize)]
pub struct NewBookmark {
    pub uri: String,
    #[serde(rename = "type")]
    pub kind: BookmarkKind,
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Deserialize)]
pub struct BookmarkEdit {
    pub id: String,
    pub uncollected: bool,
    pub remove: bool,
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Clone, Default)]
pub struct Mirror {
    /// `None` if the file is absent or empty.
    pub version: Option<u64>,
    pub items: Vec<JsonObject>,
    pub collections: Vec<JsonObject>,
    /// The top level as it was read, for its other fields and their order.
    frame: JsonObject,
}

impl Mirror {
    pub fn parse(text: &str) -> Result<Mirror, MirrorError> {
        if text.trim().is_empty() {
            return Ok(Mirror::default());
        }
        #[derive(Deserialize)]
        struct Lists {
            items: Vec<JsonObject>,
            collections: Vec<JsonObject>,
        }
        let file: Value = serde_json::from_str(text).map_err(MirrorError::NotJson)?;
        let version = match file["version"].as_u64() {
            None | Some(0) => return Err(MirrorError::Foreign),
            Some(found @ ..=VERSION) => found,
            Some(found) => return Err(MirrorError::Newer { found, known: VERSION }),
        };
        let Lists { items, collections } =
            Lists::deserialize(&file).map_err(|_| MirrorError::Foreign)?;
        let all_have = |records: &[JsonObject], key| {
            records.iter().all(|record| field(record, "id").and(field(record, key)).is_some())
        };
        if !all_have(&items, "uri") || !all_have(&collections, "name") {
            return Err(MirrorError::Foreign);
        }
        let frame = file.as_object().cloned().unwrap_or_default();
        Ok(Mirror { version: Some(version), items, collections, frame })
    }

    pub fn text(self) -> String {
        let mut file = Value::Object(self.frame);
        file["version"] = VERSION.into();
        file["items"] = self.items.into();
        file["collections"] = self.collections.into();
        format!("{file:#}\n")
    }

    pub fn item(&self, id: &str) -> Option<&JsonObject> {
        self.items.iter().find(|item| field(item, "id") == Some(id))
    }

    pub fn collection_of(&self, item: &JsonObject) -> Option<&JsonObject> {
        let id = field(item, "collectionId")?;
        self.collections.iter().find(|collection| field(collection, "id") == Some(id))
    }

    pub(super) fn append(
        &mut self,
        id: &str,
        target: &BookmarkTarget,
        addition: &NewBookmark,
    ) -> Result<(), WorkspaceError> {
        let mut item = record(json!({"id": id, "type": addition.kind, "uri": target.uri}));
        let collection = self.collection_for(&addition.details)?;
        self.file(&mut item, collection.as_deref())?;
        describe(&mut item, &addition.details);
        self.items.push(item);
        Ok(())
    }

    pub(super) fn edit(
        &mut self,
        BookmarkEdit { id, uncollected, remove, details }: &BookmarkEdit,
    ) -> Result<(), WorkspaceError> {
        let at = self.items.iter().position(|item| field(item, "id") == Some(id));
        let at = at.ok_or_else(|| WorkspaceError::NoSuchItem(id.clone()))?;
        let mut item = self.items.remove(at);
        if *remove {
            return Ok(());
        }
        let collection = self.collection_for(details)?;
        if (*uncollected || collection.is_some())
            && collection.as_deref() != field(&item, "collectionId")
        {
            self.file(&mut item, collection.as_deref())?;
        }
        describe(&mut item, details);
        self.items.insert(at, item);
        Ok(())
    }

    /// Puts an item that is not in the list last in a collection, or among those that have none.
    fn file(&self, item: &mut JsonObject, collection: Option<&str>) -> Result<(), WorkspaceError> {
        let target = BookmarkTarget::stored(field(item, "uri").unwrap_or_default());
        let siblings = || self.items.iter().filter(|it| field(it, "collectionId") == collection);
        if let Some(twin) =
            siblings().find(|it| field(it, "uri").is_some_and(|uri| target.is_same_as(uri)))
        {
            let id = field(twin, "id").unwrap_or_default().into();
            return Err(WorkspaceError::AlreadyThere { uri: target.uri, id });
        }
        item.extend(record(json!({"collectionId": collection, "order": next_order(siblings())})));
        Ok(())
    }

    /// The id of the collection that the details name, if they name one.
    fn collection_for(&mut self, details: &Details) -> Result<Option<String>, WorkspaceError> {
        let (id, name) = (details.collection_id.as_deref(), details.collection_name.as_deref());
        if id.is_none() && name.is_none() {
            return Ok(None);
        }
        let matching = |is_same: fn(&str, &str) -> bool| -> Vec<_> {
            let has_name = |collection: &&JsonObject| {
                name.is_none_or(|name| {
                    field(collection, "name").is_some_and(|stored| is_same(stored, name))
                })
            };
            self.collections
                .iter()
                .filter(|collection| id.is_none() || field(collection, "id") == id)
                .filter(has_name)
                .collect()
        };
        let exact = matching(|a, b| a == b);
        let found = if exact.is_empty() {
            matching(|a, b| a.trim().to_lowercase() == b.trim().to_lowercase())
        } else {
            exact
        };
        let choices = || self.collections.iter().map(name_and_id).collect();
        let new_name = name
            .map(str::trim)
            .filter(|name| details.create_collection && id.is_none() && !name.is_empty());
        match found[..] {
            [only] => Ok(field(only, "id").map(String::from)),
            [] if new_name.is_some() => {
                let (id, order) =
                    (uuid::Uuid::new_v4().to_string(), next_order(self.collections.iter()));
                self.collections.push(record(json!({"id": id, "name": new_name, "order": order})));
                Ok(Some(id))
            }
            [] => Err(WorkspaceError::NoSuchCollection(choices())),
            _ => Err(WorkspaceError::AmbiguousCollection(choices())),
        }
    }
}

fn record(object: Value) -> JsonObject {
    object.as_object().cloned().unwrap_or_default()
}

fn next_order<'a>(siblings: impl Iterator<Item = &'a JsonObject>) -> i64 {
    let largest = siblings.filter_map(|record| record.get("order")?.as_f64()).reduce(f64::max);
    largest.map_or(0, |largest| (largest.floor() as i64).saturating_add(1))
}

/// The extension has no blank description, and none that is `null`.
fn describe(item: &mut JsonObject, details: &Details) {
    match details.description.as_deref().map(str::trim) {
        Some("") => _ = item.shift_remove("description"),
        Some(text) => _ = item.insert("description".into(), text.into()),
        None => {}
    }
}

fn name_and_id(collection: &JsonObject) -> String {
    let [name, id] = ["name", "id"].map(|key| field(collection, key).unwrap_or_default());
    format!("{name} (id {id})")
}

pub(super) fn field<'a>(record: &'a JsonObject, key: &str) -> Option<&'a str> {
    record.get(key)?.as_str()
}
