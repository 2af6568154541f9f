//! The way back into the browser. Pure.
//!
//! One function makes the plan. The clean file is the tree with it applied, the apply page
//! carries it out, and `verify_clean` reports what is left of it.
//!
//! The rule above all: a copy is removed only if a decision that still stands was about it.

mod apply;
mod changes;
pub mod cover;
pub mod losses;
pub mod observe;
pub mod offer;
pub mod steps;
pub mod verify;

use std::sync::Arc;

use crate::lifecycle::State;
use crate::model::outline::Twin;
use crate::model::{Bookmark, FolderPath, Link, Reading, SourceId, Text, Tree, named_enum};

pub struct Plan {
    /// In the order in which to carry them out.
    pub changes: Vec<Change>,
    /// Folders that hold no link once those are done, as places in the outline. Innermost first.
    pub removed_folders: Vec<usize>,
    /// Folders that are wanted although no link goes there.
    pub made_folders: Vec<Destination>,
    pub spared: Vec<Spared>,
    /// The tree with all of it done, and with our tags and notes.
    pub clean: Tree,
}

named_enum! {
    Kind { Retitle = "retitle", PutBack = "put-back", Add = "add", Move = "move", Drop = "drop" }
}

/// One thing to do to one copy. A copy that is both moved and retitled has two, which differ
/// only in their kind.
#[derive(Clone, Debug)]
pub struct Change {
    pub kind: Kind,
    /// As it is, or as it is to be made.
    pub link: Arc<Link>,
    /// `None` for a link that is to be made. For a put-back it lies in the holding folder.
    pub from: Option<Bookmark>,
    pub to: Option<Destination>,
    pub new_title: Option<Text>,
    /// A drop that is safe only while another copy of one of these URLs stays.
    pub needs: Vec<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Destination {
    // In this order, so that first folders are made before their twins, and filled from the top.
    pub twin: Option<Twin>,
    pub index: Option<usize>,
    pub folder: Option<FolderPath>,
    pub in_account: bool,
}

/// A copy that stays although its link was dropped, or it was to be removed.
#[derive(Debug)]
pub struct Spared {
    pub bookmark: Bookmark,
    pub why: Sparing,
}

named_enum! {
    Sparing {
        Changed = "changed in the browser since the drop",
        NotCovered = "saved or found after the drop",
        LastCopy = "the last copy of this page here",
    }
}

/// What is to be done to a source, which was read whole, for it to be as the state wants it.
pub fn plan(state: &State, source: &SourceId, reading: &Reading) -> Plan {
    let (changes, spared) = changes::list(state, source, reading);
    let waiting =
        state.header.folder_edits.iter().filter(|edit| edit.source == *source && edit.is_waiting());
    let (unwanted, wanted): (Vec<_>, Vec<_>) = waiting.partition(|edit| edit.exists);
    let made_folders: Vec<_> = wanted
        .into_iter()
        .map(|edit| Destination {
            twin: None,
            index: None,
            folder: Some(edit.path.clone()),
            in_account: edit.in_account,
        })
        .collect();
    let (clean, removed_folders) = apply::apply(state, reading, &changes, &made_folders, &unwanted);
    Plan { changes, removed_folders, made_folders, spared, clean }
}

impl Plan {
    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.kind == kind)
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.removed_folders.is_empty() && self.made_folders.is_empty()
    }
}
