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

/// The fields that adding a bookmark and editing a bookmark have in common.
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
    pub uri: Option<String>,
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
    /// The file's outermost object as it was read, which keeps unknown fields and their order.
    top_level: JsonObject,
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
        let top_level = object(file);
        Ok(Mirror { version: Some(version), items, collections, top_level })
    }

    pub fn text(self) -> String {
        let mut file = Value::Object(self.top_level);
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
        let mut item = object(json!({"id": id, "type": addition.kind, "uri": target.uri}));
        let collection = self.collection_for(&addition.details)?;
        self.put_last(&mut item, collection.as_deref())?;
        describe(&mut item, &addition.details);
        self.items.push(item);
        Ok(())
    }

    /// `target` is the edit's `uri`, if it has one.
    pub(super) fn edit(
        &mut self,
        edit: &BookmarkEdit,
        target: Option<&BookmarkTarget>,
    ) -> Result<(), WorkspaceError> {
        let at = self.items.iter().position(|item| field(item, "id") == Some(&edit.id));
        let at = at.ok_or_else(|| WorkspaceError::NoSuchItem(edit.id.clone()))?;
        let mut item = self.items.remove(at);
        if edit.remove {
            return Ok(());
        }
        if let Some(target) = target {
            item.insert("uri".into(), target.uri.clone().into());
        }
        let collection = self.collection_for(&edit.details)?;
        let asks_for_move = edit.uncollected || collection.is_some();
        if asks_for_move && collection.as_deref() != field(&item, "collectionId") {
            self.put_last(&mut item, collection.as_deref())?;
        } else if target.is_some() {
            self.refuse_twin(&item, field(&item, "collectionId"))?;
        }
        describe(&mut item, &edit.details);
        self.items.insert(at, item);
        Ok(())
    }

    /// Makes `item`, which must not be in `self.items`, the last of a collection or of the items
    /// that have no collection. Fails if the same file is already bookmarked there.
    fn put_last(
        &self,
        item: &mut JsonObject,
        collection: Option<&str>,
    ) -> Result<(), WorkspaceError> {
        self.refuse_twin(item, collection)?;
        let siblings = self.items.iter().filter(|it| field(it, "collectionId") == collection);
        item.extend(object(json!({"collectionId": collection, "order": next_order(siblings)})));
        Ok(())
    }

    fn refuse_twin(
        &self,
        item: &JsonObject,
        collection: Option<&str>,
    ) -> Result<(), WorkspaceError> {
        let target = BookmarkTarget::stored(field(item, "uri").unwrap_or_default());
        let mut siblings = self.items.iter().filter(|it| field(it, "collectionId") == collection);
        let is_twin = |it: &&JsonObject| field(it, "uri").is_some_and(|uri| target.is_same_as(uri));
        if let Some(twin) = siblings.find(is_twin) {
            let id = field(twin, "id").unwrap_or_default().into();
            return Err(WorkspaceError::AlreadyThere { uri: target.uri, id });
        }
        Ok(())
    }

    /// The id of the collection that the details name, if they name any. The collection is created
    /// if it is missing and they ask for that.
    fn collection_for(&mut self, details: &Details) -> Result<Option<String>, WorkspaceError> {
        let (id, name) = (details.collection_id.as_deref(), details.collection_name.as_deref());
        if id.is_none() && name.is_none() {
            return Ok(None);
        }
        let mut found: Vec<_> = self.collections.iter().collect();
        found.retain(|collection| id.is_none() || field(collection, "id") == id);
        if let Some(name) = name {
            // Case and surrounding space are ignored, unless some name matches exactly.
            let folded = |name: &str| name.trim().to_lowercase();
            found.retain(|collection| field(collection, "name").map(folded) == Some(folded(name)));
            if found.iter().any(|collection| field(collection, "name") == Some(name)) {
                found.retain(|collection| field(collection, "name") == Some(name));
            }
        }
        let choices = || self.collections.iter().map(name_and_id).collect();
        let new_name = name.unwrap_or_default().trim();
        match found[..] {
            [only] => Ok(field(only, "id").map(String::from)),
            [] if details.create_collection && id.is_none() && !new_name.is_empty() => {
                let id = uuid::Uuid::new_v4().to_string();
                let order = next_order(self.collections.iter());
                self.collections.push(object(json!({"id": id, "name": new_name, "order": order})));
                Ok(Some(id))
            }
            [] => Err(WorkspaceError::NoSuchCollection(choices())),
            _ => Err(WorkspaceError::AmbiguousCollection(choices())),
        }
    }
}

fn object(value: Value) -> JsonObject {
    if let Value::Object(fields) = value { fields } else { JsonObject::new() }
}

fn next_order<'a>(siblings: impl Iterator<Item = &'a JsonObject>) -> i64 {
    let largest = siblings.filter_map(|record| record.get("order")?.as_f64()).reduce(f64::max);
    largest.map_or(0, |largest| (largest.floor() as i64).saturating_add(1))
}

/// Sets the description. A blank text removes the field, since the extension stores no blank or
/// `null` description.
fn describe(item: &mut JsonObject, details: &Details) {
    match details.description.as_deref().map(str::trim) {
        Some("") => _ = item.shift_remove("description"),
        Some(text) => _ = item.insert("description".into(), text.into()),
        None => {}
    }
}

pub(super) fn kind_of(item: &JsonObject) -> Option<BookmarkKind> {
    BookmarkKind::named(field(item, "type")?)
}

/// Whether the item has the `type` and the `order` that the extension demands.
pub(super) fn is_complete(item: &JsonObject) -> bool {
    kind_of(item).is_some() && item.get("order").is_some_and(Value::is_number)
}

fn name_and_id(collection: &JsonObject) -> String {
    let [name, id] = ["name", "id"].map(|key| field(collection, key).unwrap_or_default());
    format!("{name} (id {id})")
}

pub(super) fn field<'a>(record: &'a JsonObject, key: &str) -> Option<&'a str> {
    record.get(key)?.as_str()
}
