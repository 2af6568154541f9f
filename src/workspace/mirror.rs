//! The mirror's contents, kept as JSON so that fields we don't know survive.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::error::{MirrorError, WorkspaceError};
use super::uri::Target;
use crate::model::named_enum;

const VERSION: u64 = 2;

named_enum! {
    Kind { File = "file", Folder = "folder" }
}

pub type Record = Map<String, Value>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    pub uri: String,
    #[serde(rename = "type")]
    pub kind: Kind,
    pub collection_id: Option<String>,
    pub collection_name: Option<String>,
    pub description: Option<String>,
}

#[derive(Default)]
pub struct Mirror {
    /// `None` if the file is absent or empty.
    pub version: Option<u64>,
    pub items: Vec<Record>,
    pub collections: Vec<Record>,
    /// The top level as it was read, for its other fields and their order.
    frame: Record,
}

impl Mirror {
    pub fn parse(text: &str) -> Result<Mirror, MirrorError> {
        if text.trim().is_empty() {
            return Ok(Mirror::default());
        }
        #[derive(Deserialize)]
        struct Lists {
            items: Vec<Record>,
            collections: Vec<Record>,
        }
        let file: Value = serde_json::from_str(text).map_err(MirrorError::NotJson)?;
        let version = match file["version"].as_u64() {
            None | Some(0) => return Err(MirrorError::Foreign),
            Some(found @ ..=VERSION) => found,
            Some(found) => return Err(MirrorError::Newer { found, known: VERSION }),
        };
        let Lists { items, collections } =
            Lists::deserialize(&file).map_err(|_| MirrorError::Foreign)?;
        let all_have = |records: &[Record], key| {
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

    pub fn has_item(&self, id: &str) -> bool {
        self.items.iter().any(|item| field(item, "id") == Some(id))
    }

    /// Returns the collection that the new item is in.
    pub(super) fn append(
        &mut self,
        id: &str,
        target: &Target,
        addition: &Addition,
    ) -> Result<Option<Record>, WorkspaceError> {
        let collection = self.collection_for(addition)?.cloned();
        let collection_id = collection.as_ref().and_then(|collection| field(collection, "id"));
        let siblings =
            || self.items.iter().filter(|item| field(item, "collectionId") == collection_id);
        if let Some(twin) =
            siblings().find(|item| field(item, "uri").is_some_and(|uri| target.is_same_as(uri)))
        {
            let id = field(twin, "id").unwrap_or_default().into();
            return Err(WorkspaceError::AlreadyThere { uri: target.uri.clone(), id });
        }
        let largest = siblings().filter_map(|item| item.get("order")?.as_f64()).reduce(f64::max);
        let order = largest.map_or(0, |largest| (largest.floor() as i64).saturating_add(1));
        let mut item = json!({"id": id, "type": addition.kind, "uri": target.uri, "collectionId": collection_id, "order": order});
        if let Some(description) =
            addition.description.as_deref().map(str::trim).filter(|text| !text.is_empty())
        {
            item["description"] = description.into();
        }
        self.items.extend(item.as_object().cloned());
        Ok(collection)
    }

    fn collection_for(&self, addition: &Addition) -> Result<Option<&Record>, WorkspaceError> {
        let (id, name) = (addition.collection_id.as_deref(), addition.collection_name.as_deref());
        if id.is_none() && name.is_none() {
            return Ok(None);
        }
        let matching = |is_same: fn(&str, &str) -> bool| -> Vec<_> {
            let has_name = |collection: &&Record| {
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
        match found[..] {
            [only] => Ok(Some(only)),
            [] => Err(WorkspaceError::NoSuchCollection(choices())),
            _ => Err(WorkspaceError::AmbiguousCollection(choices())),
        }
    }
}

fn name_and_id(collection: &Record) -> String {
    let [name, id] = ["name", "id"].map(|key| field(collection, key).unwrap_or_default());
    format!("{name} (id {id})")
}

fn field<'a>(record: &'a Record, key: &str) -> Option<&'a str> {
    record.get(key)?.as_str()
}
