//! What is recorded of an item beside its history: why it was dropped, how its tags and note were
//! edited, and whether it was saved here. The history holds only moves between layers, and changes
//! to a link's copies are in the ledgers. Events are named by their index in the history.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::batch::EditStamp;
use super::item_source::{ItemId, ItemSource};
use crate::model::{FolderPath, Link, SourceId, Text, UnknownFields, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    /// A drop that has no record here was made by a program that does not record which copies it
    /// covers.
    #[serde(skip_serializing_if = "is_default")]
    pub drops: Vec<DropRecord>,
    #[serde(skip_serializing_if = "is_default")]
    pub edits: Vec<Edit>,
    /// The events by which `save_links` created the item.
    #[serde(skip_serializing_if = "is_default")]
    pub saves: Vec<usize>,
    /// The events by which the item took the verdict of a link that was given its URL.
    #[serde(skip_serializing_if = "is_default")]
    pub joins: Vec<usize>,
    /// The folders that lost their copy while another copy stayed. `Item::sources` names only the
    /// folders that still have one.
    #[serde(skip_serializing_if = "is_default")]
    pub lost_from: Vec<(SourceId, FolderPath)>,
    /// The drop that `--repair` took from the backup. The change that was lost may have undone it.
    #[serde(skip_serializing_if = "is_default")]
    pub drop_from_backup: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub retired: Option<Retirement>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Marks an item whose copies have all been given other URLs. See `url_change`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retirement {
    /// The item that the retired item's id now leads to.
    pub successor: ItemId,
    /// True if the successor was already another link, with a history of its own.
    #[serde(default, rename = "joined", skip_serializing_if = "is_default")]
    pub is_joined: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DropRecord {
    pub event: usize,
    #[serde(rename = "ground")]
    pub reason: DropReason,
    /// The sources that could not be read at the time. The drop covers their copies once they can
    /// be.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread: Vec<SourceId>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Why something is to leave its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    /// The page, or the folder, was itself not wanted.
    Page,
    /// It goes in favour of a near copy.
    NearCopy,
    /// It goes in favour of another copy of the same URL.
    Repeat,
    /// Its saving was undone.
    Unsaved,
    /// It lies in a folder that was dropped, and goes only if that does.
    Along,
    /// It timed out, and an export was asked to remove timed-out links too.
    TimedOut,
    /// The program that dropped it did not say.
    Unknown,
}

/// What one call did to an item's tags, note or record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    #[serde(flatten)]
    pub stamp: EditStamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<Text>,
    /// Taken over from a copy that was removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keyword: Option<Text>,
    /// Set if a save brought back a link that had left every source. An undo or a redo swaps this
    /// with what the item has.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_record: Option<Box<Whereabouts>>,
}

/// The part of an item's record that saving it again replaces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Whereabouts {
    pub title: Text,
    pub folder: Option<FolderPath>,
    pub source_gone: bool,
    pub sources: Vec<ItemSource>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl Edit {
    /// An edit that changes nothing yet.
    pub fn blank(stamp: EditStamp) -> Edit {
        let (add_tags, remove_tags) = Default::default();
        Edit { stamp, add_tags, remove_tags, note: None, keyword: None, other_record: None }
    }

    /// Whether the edit changes a tag, the note or the keyword.
    pub fn annotates(&self) -> bool {
        let changes_tags = !self.add_tags.is_empty() || !self.remove_tags.is_empty();
        changes_tags || self.note.is_some() || self.keyword.is_some()
    }

    /// Adds the tags, notes and keyword that `others` have and `survivor` lacks. Returns which of
    /// "keyword", "note" and "tags" it added.
    pub fn take_over(&mut self, survivor: &Link, others: &[Arc<Link>]) -> Vec<&'static str> {
        let mut taken = BTreeSet::new();
        for other in others.iter().filter_map(|link| link.metadata.as_deref()) {
            for tag in &other.tags {
                let mut known =
                    survivor.tags().iter().chain(&self.add_tags).chain(&self.remove_tags);
                if !known.any(|known| is_same_tag(known, tag)) {
                    self.add_tags.push(tag.clone());
                    taken.insert("tags");
                }
            }
            let note = self.note.as_ref().or(survivor.note());
            if let Some(more) = &other.note
                && note.is_none_or(|note| !note.contains(&**more))
            {
                self.note = Some(note.map_or(more.clone(), |it| format!("{it}\n{more}").into()));
                taken.insert("note");
            }
            let has_keyword = self.keyword.is_some() || survivor.keyword().is_some();
            if other.keyword.is_some() && !has_keyword {
                self.keyword = other.keyword.clone();
                taken.insert("keyword");
            }
        }
        taken.into_iter().collect()
    }
}

pub fn is_same_tag(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}
