//! What was asked of an item's copies, and how far each browser has got. Stored as it stands.
//!
//! Where a copy should be is never stored. It is worked out from the steps whose drop or edit
//! still stands, so that an undo, by any program, changes nothing here.

use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::{Item, Layer};
use crate::model::address::as_a_browser_stores;
use crate::model::outline::Twin;
use crate::model::tree::Metadata;
use crate::model::{FolderPath, SourceId, Text, Timestamp, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Changes {
    /// The drops whose copies were recorded. Any other was made by a program that records none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drops: Vec<DropRecord>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Edit>,
    /// The events by which `save_links` brought the link in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub saves: Vec<usize>,
    /// Every copy in each source where some copy has a step, so that a new one can be told.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<TrackedCopy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DropRecord {
    pub event: usize,
    pub ground: Ground,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ground {
    /// The page itself was not wanted.
    Page,
    /// It went in favour of a near copy.
    NearCopy,
    /// Its saving was undone.
    Unsaved,
    /// The program that dropped it did not say.
    Unknown,
}

/// Where a copy is, and what it is called there.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    pub folder: Option<FolderPath>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub twin: Option<Twin>,
    pub title: Text,
}

/// One entry for the item, in one source. A spot of `None` means: not among the bookmarks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TrackedCopy {
    pub source: SourceId,
    #[serde(skip_serializing_if = "is_default")]
    pub guid: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub added_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "is_default")]
    pub in_account: bool,
    /// Its place in its folder, and its tags and the like: what a put-back needs.
    #[serde(skip_serializing_if = "is_default")]
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub metadata: Option<Box<Metadata>>,
    /// Before any step.
    pub origin: Option<Spot>,
    /// When the source was last read.
    pub seen: Option<Spot>,
    /// What the last two exports asked for and has not been seen yet, the latest last.
    /// The browser may still come to either.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exported: Vec<Option<Spot>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    /// Set while it is known only from the item's record. It then stands for every copy in its
    /// folder that was saved by this time.
    #[serde(skip_serializing_if = "is_default")]
    pub listed_at: Option<Timestamp>,
    /// A copy that we added has been seen in the source.
    #[serde(skip_serializing_if = "is_default")]
    pub arrived: bool,
    /// The person changed or deleted it in a way of their own, which ended its earlier steps.
    #[serde(skip_serializing_if = "is_default")]
    pub overruled: bool,
}

/// `event` is a place in the item's history, and `edit` one in its edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    Drop {
        event: usize,
    },
    Remove {
        edit: usize,
    },
    Move {
        edit: usize,
        to: FolderPath,
    },
    /// Into the first folder of its own path.
    JoinTwin {
        edit: usize,
    },
    Retitle {
        edit: usize,
        to: Text,
    },
    Add {
        edit: usize,
        at: Spot,
    },
}

impl Step {
    pub fn stands(&self, item: &Item) -> bool {
        match *self {
            Step::Drop { event } => item.lapse_event() == Some(event),
            Step::Remove { edit }
            | Step::Move { edit, .. }
            | Step::JoinTwin { edit }
            | Step::Retitle { edit, .. }
            | Step::Add { edit, .. } => {
                item.edits().get(edit).is_some_and(|edit| edit.batch.stands())
            }
        }
    }
}

impl TrackedCopy {
    /// Where the standing steps put it.
    pub fn wanted(&self, item: &Item) -> Option<Spot> {
        self.filed(item).filter(|_| !self.is_dropped(item))
    }

    pub fn is_dropped(&self, item: &Item) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Drop { .. }) && step.stands(item))
    }

    /// Where the standing edits put it, whether or not it is dropped.
    pub fn filed(&self, item: &Item) -> Option<Spot> {
        let is_ours = self.steps.iter().any(|step| matches!(step, Step::Add { .. }));
        // An addition that was withdrawn, and carried out all the same, is not ours to remove.
        let mut spot =
            if self.origin.is_some() || is_ours { &self.origin } else { &self.seen }.clone();
        for step in self.steps.iter().filter(|step| step.stands(item)) {
            match (step, &mut spot) {
                (Step::Add { at, .. }, _) => spot = Some(at.clone()),
                (Step::Remove { .. }, _) => spot = None,
                (Step::Move { to, .. }, Some(spot)) => {
                    spot.folder = Some(to.clone());
                    spot.twin = None;
                }
                (Step::JoinTwin { .. }, Some(spot)) => spot.twin = None,
                (Step::Retitle { to, .. }, Some(spot)) => spot.title = to.clone(),
                _ => {}
            }
        }
        spot
    }

    /// What the latest export holds for it.
    pub fn promised(&self) -> &Option<Spot> {
        self.exported.last().unwrap_or(&self.seen)
    }

    /// Twins come and go, so they count only for a copy that was asked to leave one.
    pub fn is_same_place(&self, a: &Spot, b: &Spot) -> bool {
        let minds_twins = self.steps.iter().any(|step| matches!(step, Step::JoinTwin { .. }));
        a.folder == b.folder && (!minds_twins || a.twin.is_some() == b.twin.is_some())
    }

    pub fn is_same(&self, a: &Option<Spot>, b: &Option<Spot>) -> bool {
        match (a, b) {
            (Some(a), Some(b)) => self.is_same_place(a, b) && is_same_title(&a.title, &b.title),
            _ => a.is_none() && b.is_none(),
        }
    }

    pub fn is_waiting(&self, item: &Item) -> bool {
        !self.is_same(&self.wanted(item), &self.seen)
    }
}

/// Chromium turns line breaks and tabs into spaces.
pub fn is_same_title(a: &str, b: &str) -> bool {
    a == b || a.split_whitespace().eq(b.split_whitespace())
}

impl Item {
    pub fn copies(&self) -> &[TrackedCopy] {
        self.changes.as_ref().map_or(&[], |changes| &changes.copies)
    }

    /// How a browser spells the URL, if that differs and we added a copy to this source.
    pub fn respelt_in(&self, source: &SourceId) -> Option<String> {
        let is_added = |copy: &TrackedCopy| copy.source == *source && copy.origin.is_none();
        self.copies().iter().any(is_added).then(|| as_a_browser_stores(&self.url))?
    }

    /// The drop or time-out that explains why the item is lapsed.
    pub fn lapse_event(&self) -> Option<usize> {
        let (index, event) = self.standing_events().next()?;
        (self.layer == Layer::Lapsed && event.layer == Layer::Lapsed).then_some(index)
    }

    /// Why it was dropped, if it is dropped and its copies were recorded.
    pub fn drop_ground(&self) -> Option<Ground> {
        let event = self.lapse_event()?;
        let record = self.changes.as_ref()?.drops.iter().find(|drop| drop.event == event)?;
        Some(record.ground)
    }

    /// Its title and folder with the waiting edits made.
    pub fn as_edited(&self) -> (Text, Option<FolderPath>) {
        let (mut title, mut folder) = (self.title.clone(), self.folder.clone());
        for copy in self.copies() {
            if let (Some(origin), Some(filed)) = (&copy.origin, copy.filed(self)) {
                if filed.title != origin.title {
                    title = filed.title;
                }
                if filed.folder != origin.folder && origin.folder == self.folder {
                    folder = filed.folder;
                }
            }
        }
        (title, folder)
    }

    /// The latest word on it: from an edit or a decision, or else from its source.
    pub fn latest_note(&self) -> Option<&Text> {
        let edit = self.standing_edits().rev().find(|edit| edit.note.is_some());
        let decided_at = self
            .standing_events()
            .find(|(_, event)| event.note().is_some())
            .map(|(_, event)| event.at);
        let edited =
            edit.filter(|edit| Some(edit.at) >= decided_at).and_then(|edit| edit.note.as_ref());
        edited
            .or(self.note.as_ref())
            .or_else(|| self.source_metadata().find_map(|own| own.note.as_ref()))
    }
}
