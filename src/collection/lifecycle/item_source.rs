//! An item's id, and what each of its sources says of it.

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
    /// The folders in which the source has the link, with `None` for no folder. Empty if that is
    /// just the item's own `folder`, so read it through `Item::folders_in`.
    pub folders: Box<[Option<FolderPath>]>,
    /// The name of the toolbar that the link is on, unless that is one of the usual names.
    pub toolbar: Option<FolderPath>,
    pub metadata: Option<Box<Metadata>>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}
