//! The one derivation: from a source's ledger and a reading of it to where everything is to be.
//! Pure. Every tool and export reads the result, and nothing else works out where a link is.
//!
//! 1. `seen` lays the reading out flat, and finds the holding folder and the `receipt`s in it.
//! 2. `bind` tells which of our nodes each entry is.
//! 3. `observe` logs whatever our plans do not explain as a step by hand.
//! 4. `replay` goes through the steps that stand.
//! 5. `wanted` places every entry, and `fate` says what becomes of it.
//!
//! The rule above all: a link leaves only under a standing decision about that very copy.
//! docs/architecture.md has a worked example.

mod addresses;
mod bind;
mod derive;
mod draft;
mod fate;
mod firefox;
mod hidden_roots;
mod lag;
mod looks_applied;
mod migration;
mod observe;
mod order;
pub mod plan;
pub mod receipt;
mod records;
mod replay;
mod seen;
mod sent_plans;
mod shape;
mod source_tree;
mod tracker;
mod wanted;

pub use addresses::follow_addresses;
pub use draft::{Anchor, Difference, Draft};
pub use replay::Sparing;
pub use replay::{folders_in_cycles, is_to_hold_something};
pub use seen::{EntryId, HOLDING_FOLDER, HoldingStatus};
pub use source_tree::{SourceTree, ask_again, cover_drops};
pub use wanted::Fate;
pub use wanted::Wanted;
