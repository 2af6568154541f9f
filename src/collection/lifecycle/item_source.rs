//! What names an item, and what each of its sources says of it.

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};

use crate::model::tree::Metadata;
use crate::model::{FolderPath, SourceId, Text, Timestamp, UnknownFields};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub Text);

impl Borrow<str> for ItemId {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// An item's presence in one source.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemSource {
    pub source: SourceId,
    pub last_seen_at: Option<Timestamp>,
    /// Where the source files it (`None`: in no folder). Empty if just in the item's `folder`.
    pub folders: Box<[Option<FolderPath>]>,
    /// The toolbar that it sits on, if that has none of the usual names.
    pub toolbar: Option<FolderPath>,
    pub metadata: Option<Box<Metadata>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}
