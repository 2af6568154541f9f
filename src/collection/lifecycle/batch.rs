//! A batch is one call that changed something, and one `undo` takes it back.

use serde::{Deserialize, Serialize};

use crate::model::{Text, Timestamp, UnknownFields};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BatchId(pub Text);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub batch_id: BatchId,
    pub at: Timestamp,
    pub tool: String,
    /// How many changes the call made.
    pub count: usize,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Batch {
    pub fn new(batch_id: BatchId, at: Timestamp, tool: &str, count: usize) -> Batch {
        Batch { batch_id, at, tool: tool.into(), count, unknown: UnknownFields::default() }
    }
}

/// Who made an edit and when, and whether it has been undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditStamp {
    /// The batch that made the edit, and then each batch that undid the one before. `[b1, b4]` is
    /// an undone edit, and `[b1, b4, b7]` is one that stands again.
    batch_ids: Vec<BatchId>,
    pub at: Timestamp,
    pub by: Text,
    /// A stamp is flattened into its `Edit`, so this also catches the unknown fields of the edit.
    #[serde(flatten)]
    unknown: UnknownFields,
}

impl EditStamp {
    pub fn new(batch: BatchId, at: Timestamp, by: Text) -> EditStamp {
        EditStamp { batch_ids: vec![batch], at, by, unknown: UnknownFields::default() }
    }

    pub fn batches(&self) -> &[BatchId] {
        &self.batch_ids
    }

    pub fn made_by(&self) -> Option<&BatchId> {
        self.batch_ids.first()
    }

    pub fn stands(&self) -> bool {
        self.batch_ids.len() % 2 == 1
    }

    /// Whether `batch` made, undid or redid the edit.
    pub fn involves(&self, batch: &BatchId) -> bool {
        self.batch_ids.contains(batch)
    }

    /// Whether the edit is as `batch` left it, because the later undos and redos cancel out.
    pub fn is_as_left_by(&self, batch: &BatchId) -> bool {
        let later_flips = self.batch_ids.iter().rev().position(|id| id == batch);
        later_flips.is_some_and(|count| count % 2 == 0)
    }

    /// Undoes the edit if it stands, and otherwise redoes it.
    pub fn flip(&mut self, batch: BatchId) {
        self.batch_ids.push(batch);
    }

    /// Forgets the latest `flip`, for an undo that was tried and then refused.
    pub fn cancel_flip(&mut self) {
        self.batch_ids.pop();
    }
}
