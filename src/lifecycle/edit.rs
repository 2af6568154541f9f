//! Changes that are no verdict: to where a link is filed, its title, tags and note, and to
//! folders. They stand beside an item's history, which holds only moves between layers.

use serde::{Deserialize, Serialize};

use super::{BatchId, Item};
use crate::model::{FolderPath, SourceId, Text, Timestamp, is_default};

/// The batch that made an edit, then each that undid the one before. Never empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batches(Vec<BatchId>);

impl Batches {
    pub fn of(batch: BatchId) -> Batches {
        Batches(vec![batch])
    }

    pub fn stands(&self) -> bool {
        self.0.len() % 2 == 1
    }

    pub fn has(&self, id: &str) -> bool {
        self.0.iter().any(|batch| *batch.0 == *id)
    }

    pub fn ends_with(&self, id: &str) -> bool {
        self.0.last().is_some_and(|batch| *batch.0 == *id)
    }

    pub(super) fn undo(&mut self, by: BatchId) {
        self.0.push(by);
    }
}

/// What one call did to one item. Its steps for single copies are kept with those.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    #[serde(rename = "batchIds")]
    pub batch: Batches,
    pub at: Timestamp,
    pub by: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<Text>,
}

/// The removal or making of a folder that holds no link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderEdit {
    #[serde(rename = "batchIds")]
    pub batch: Batches,
    pub source: SourceId,
    pub path: FolderPath,
    pub key: Text,
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_account: bool,
    pub makes: bool,
    /// When the source was last read.
    pub exists: bool,
    /// The latest export asked for the opposite of `exists`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exported: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub overruled: bool,
}

impl FolderEdit {
    pub fn is_waiting(&self) -> bool {
        let should_exist = self.batch.stands() == self.makes;
        !self.overruled && should_exist != self.exists
    }
}

pub fn is_same_tag(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

impl Item {
    pub fn edits(&self) -> &[Edit] {
        self.changes.as_ref().map_or(&[], |changes| &changes.edits)
    }

    pub fn standing_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits().iter().filter(|edit| edit.batch.stands())
    }

    /// `tags`, each once, as the standing edits leave them.
    pub fn edit_tags<'a>(&'a self, tags: impl IntoIterator<Item = &'a Text>) -> Vec<Text> {
        let mut edited: Vec<Text> = tags.into_iter().cloned().collect();
        for edit in self.standing_edits() {
            edited.retain(|tag| !edit.remove_tags.iter().any(|gone| is_same_tag(gone, tag)));
            edited.extend(edit.add_tags.iter().cloned());
        }
        if edited.len() > 1 {
            let mut seen = std::collections::HashSet::new();
            edited.retain(|tag| seen.insert(tag.to_lowercase()));
        }
        edited
    }

    /// The tags that its sources gave it, edited.
    pub fn tags(&self) -> Vec<Text> {
        self.edit_tags(self.source_metadata().flat_map(|metadata| &metadata.tags))
    }

    pub fn edited_note(&self) -> Option<&Text> {
        self.standing_edits().rev().find_map(|edit| edit.note.as_ref())
    }
}
