//! Works out where every link and folder of a source is to be. The result is the wanted tree.
//!
//! Every tool and every export reads the wanted tree, and no other code decides where a link belongs.
//! This module is pure: it is given a ledger and a reading, and never opens a file. `derive.rs` runs
//! these stages:
//!
//! 1. `seen` lays the reading out flat, and finds the holding folder and the receipts in it.
//! 2. `bind` finds out which node of the ledger each entry of the reading is.
//! 3. `observe` records as a step by hand whatever our own plans do not explain.
//! 4. `replay` goes through the steps that stand, and gives each node's intent.
//! 5. `derive` puts every entry in its folder, and `fate` says whether it stays, arrives or leaves.
//!
//! `plan` then lists the differences between the wanted tree and the reading. `draft` goes the other
//! way, and turns edits of a wanted tree into new steps.
//!
//! One rule is above all others: a link leaves only under a decision that stands, and that was about
//! that very copy. docs/architecture.md has a worked example.

mod addresses;
mod bind;
mod copies;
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
mod verdicts;
mod wanted;
mod warnings;

#[cfg(test)]
mod story;
#[cfg(test)]
mod tests;

pub use addresses::follow_addresses;
pub use draft::{Anchor, Difference, Draft};
pub use replay::{Sparing, folders_in_cycles, is_to_hold_something};
pub use seen::{EntryId, HOLDING_FOLDER, HoldingStatus};
pub use source_tree::SourceTree;
pub use verdicts::{ask_again, cover_drops};
pub use wanted::{Fate, Wanted};
