//! What is recorded of an item beside its history, which holds only moves between layers:
//! why it was dropped, its tags and notes, and its saving. Its copies are in the ledgers.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::batch::Deed;
use super::item::ItemSource;
use super::{Item, ItemId};
use crate::model::{FolderPath, Link, SourceId, Text, UnknownFields, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    /// A drop that is not listed was made by a program that records no copies.
    #[serde(skip_serializing_if = "is_default")]
    pub drops: Vec<DropRecord>,
    #[serde(skip_serializing_if = "is_default")]
    pub edits: Vec<Edit>,
    /// The events by which `save_links` brought in a link that had no earlier life.
    #[serde(skip_serializing_if = "is_default")]
    pub saves: Vec<usize>,
    /// The events by which it took the verdict of a link that was given its URL.
    #[serde(skip_serializing_if = "is_default")]
    pub joins: Vec<usize>,
    /// The folders that lost a copy while another stayed. Its record names only those that have one.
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

/// All of its copies have been given other URLs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retirement {
    /// The item that its id now names.
    pub successor: ItemId,
    /// That is another link's, with a history of its own.
    #[serde(default, rename = "joined", skip_serializing_if = "is_default")]
    pub is_joined: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DropRecord {
    pub event: usize,
    pub ground: Ground,
    /// The sources that could not be read at the time. Their copies are covered once they can.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unread: Vec<SourceId>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

/// Why something is to leave its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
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
    /// It timed out, and an export was asked to take out what had.
    TimedOut,
    /// The program that dropped it did not say.
    Unknown,
}

/// What one call did to an item's tags, note or record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    #[serde(flatten)]
    pub deed: Deed,
    #[serde(default, skip_serializing_if = "is_default")]
    pub add_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub remove_tags: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub note: Option<Text>,
    /// Taken over from a copy that was removed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub keyword: Option<Text>,
    /// Where a save revived a link that had left every source: the record that an undo swaps in.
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
    /// One that does nothing yet.
    pub fn blank(deed: Deed) -> Edit {
        let (add_tags, remove_tags) = Default::default();
        Edit { deed, add_tags, remove_tags, note: None, keyword: None, other_record: None }
    }

    pub fn annotates(&self) -> bool {
        !self.add_tags.is_empty()
            || !self.remove_tags.is_empty()
            || self.note.is_some()
            || self.keyword.is_some()
    }

    /// Adds the tags, notes and keyword that `others` have and `heir` lacks, and names which it did.
    pub fn take_over(&mut self, heir: &Link, others: &[Arc<Link>]) -> Vec<&'static str> {
        let mut taken = BTreeSet::new();
        for other in others.iter().filter_map(|link| link.metadata.as_deref()) {
            for tag in &other.tags {
                let mut known = heir.tags().iter().chain(&self.add_tags).chain(&self.remove_tags);
                if !known.any(|known| is_same_tag(known, tag)) {
                    self.add_tags.push(tag.clone());
                    taken.insert("tags");
                }
            }
            let note = self.note.as_ref().or(heir.note());
            if let Some(more) =
                other.note.as_ref().filter(|more| note.is_none_or(|it| !it.contains(&***more)))
            {
                self.note =
                    Some(note.map_or(more.clone(), |note| format!("{note}\n{more}").into()));
                taken.insert("note");
            }
            let has_keyword = self.keyword.is_some() || heir.keyword().is_some();
            if other.keyword.is_some() && !has_keyword {
                self.keyword = other.keyword.clone();
                taken.insert("keyword");
            }
        }
        taken.into_iter().collect()
    }

    fn apply_to(&self, tags: &mut Vec<Text>) {
        tags.retain(|tag| !self.remove_tags.iter().any(|removed| is_same_tag(removed, tag)));
        tags.extend(self.add_tags.iter().cloned());
    }
}

pub fn is_same_tag(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

impl Item {
    /// The record of the drop by which it is lapsed now.
    pub fn drop_record(&self) -> Option<&DropRecord> {
        let event = self.lapse_event()?;
        self.changes.as_ref()?.drops.iter().find(|record| record.event == event)
    }

    pub fn is_dropped_as_in_backup(&self) -> bool {
        let recovered = self.changes.as_ref().and_then(|changes| changes.drop_from_backup);
        recovered.is_some() && recovered == self.lapse_event()
    }

    pub fn drop_ground(&self) -> Option<Ground> {
        self.drop_record().map(|record| record.ground)
    }

    /// It lasts only while no source lists the URL.
    pub fn retirement(&self) -> Option<&Retirement> {
        self.changes.as_ref()?.retired.as_ref().filter(|_| self.source_gone)
    }

    /// Its history goes on in another record.
    pub fn is_superseded(&self) -> bool {
        self.retirement().is_some_and(|retirement| !retirement.is_joined)
    }

    pub fn edits(&self) -> &[Edit] {
        self.changes.as_ref().map_or(&[], |changes| &changes.edits)
    }

    pub fn standing_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits().iter().filter(|edit| edit.deed.stands())
    }

    /// `tags`, each once, as the standing edits leave them.
    pub fn edit_tags<'a>(&'a self, tags: impl IntoIterator<Item = &'a Text>) -> Vec<Text> {
        let mut edited: Vec<Text> = tags.into_iter().cloned().collect();
        self.standing_edits().for_each(|edit| edit.apply_to(&mut edited));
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

    pub fn edited_keyword(&self) -> Option<&Text> {
        self.standing_edits().rev().find_map(|edit| edit.keyword.as_ref())
    }

    /// The latest word on it: from an edit or a decision, or else from its source.
    pub fn latest_note(&self) -> Option<&Text> {
        let edit = self.standing_edits().rev().find(|edit| edit.note.is_some());
        let decision = self.standing_events().find(|(_, event)| event.note().is_some());
        let decided_at = decision.map(|(_, event)| event.at);
        edit.filter(|edit| Some(edit.deed.at) >= decided_at)
            .and_then(|edit| edit.note.as_ref())
            .or(self.note.as_ref())
            .or_else(|| self.source_metadata().find_map(|metadata| metadata.note.as_ref()))
    }

    pub(super) fn swap_whereabouts(&mut self, other: &mut Whereabouts) {
        std::mem::swap(&mut self.title, &mut other.title);
        std::mem::swap(&mut self.folder, &mut other.folder);
        std::mem::swap(&mut self.source_gone, &mut other.source_gone);
        std::mem::swap(&mut self.sources, &mut other.sources);
    }
}
