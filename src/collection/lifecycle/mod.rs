//! The rules that move a link between layers.
//!
//! ```text
//! inbox --drip--> pending --keep---> kept
//!                 pending --watch--> watching --keep--> kept
//!                 pending --drop---> lapsed --restore--> pending
//!     pending or watching --time out--> lapsed
//! ```
//!
//! Those are the everyday moves. `redecide`, a sweep and an undo can make others. Start with `item`
//! and `state`, which hold the data, and then read `intake`, `drip`, `decide` and `expiry`.
//!
//! This module is pure: the caller supplies the time, and nothing here touches a file, an
//! environment variable or the protocol.

pub mod agenda;
pub mod batch;
pub mod changes;
pub mod clock;
pub mod day;
pub mod decide;
pub mod drip;
pub mod event_undo;
pub mod expiry;
pub mod handover;
pub mod intake;
pub mod item;
pub mod item_changes;
pub mod item_source;
pub mod ledger;
mod near_copies;
pub mod profiles;
pub mod queue;
pub mod repair;
pub mod rule;
pub mod save;
pub mod short_ids;
pub mod state;
pub mod url_change;

#[cfg(test)]
pub mod scenario;
#[cfg(test)]
mod tests;

pub use batch::{Batch, BatchId};
pub use item::{Actor, By, Event, Item, LapsedBy, Layer};
pub use item_source::ItemId;
pub use state::{ItemIndex, State, Status};

use crate::model::{Timestamp, named_enum};

/// How long each layer lasts, and how fast the queue is fed.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub pending_ms: i64,
    pub watching_ms: i64,
    pub drip_per_day: usize,
    /// How long a newly saved bookmark counts as fresh. With 0, `today` does not look for new ones.
    pub fresh_ms: i64,
}

impl Policy {
    /// When an item times out, if its layer has a clock.
    pub fn deadline(&self, status: &Status) -> Option<Timestamp> {
        match status.layer {
            Layer::Pending => Some(status.entered_at.plus(self.pending_ms)),
            Layer::Watching => status.until.or(Some(status.entered_at.plus(self.watching_ms))),
            Layer::Inbox | Layer::Kept | Layer::Lapsed => None,
        }
    }

    /// How many days the drip alone needs for `backlog` links. `None` if the drip is off.
    pub fn days_to_drain(&self, backlog: usize) -> Option<usize> {
        if self.drip_per_day == 0 { None } else { Some(backlog.div_ceil(self.drip_per_day)) }
    }
}

/// One item's change of layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    pub item: ItemIndex,
    pub from: Layer,
    pub to: Layer,
    /// The index of the new event in the item's history.
    pub event: usize,
}

named_enum! {
    /// Why one entry of a call was not applied.
    RefusalReason {
        NotFound = "not-found",
        NotDecidable = "not-decidable",
        ActionNotAllowed = "action-not-allowed-from-state",
        NotLapsed = "not-lapsed",
        // Something later is in the way of an undo: an event, but also an edit, a move or a merge.
        NotLatestEvent = "not-latest-event",
        NothingToUndo = "nothing-to-undo",
        AiNotAuthorized = "ai-not-authorized",
        ChangedInBrowser = "changed-in-browser",
        DeletedInBrowser = "deleted-in-browser",
        FolderInsideItself = "folder-inside-itself",
        StandsForAnotherCopy = "stands-for-another-copy",
        Protected = "protected",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Refusal {
    pub why: RefusalReason,
    pub item: Option<ItemIndex>,
}

impl Refusal {
    pub const NOT_FOUND: Refusal = Refusal { why: RefusalReason::NotFound, item: None };

    pub fn of(item: ItemIndex, why: RefusalReason) -> Refusal {
        Refusal { why, item: Some(item) }
    }
}

pub type MoveResult = Result<Move, Refusal>;
