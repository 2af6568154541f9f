//! Deduplicating, filing and graphing bookmarks. Pure, and unaware of the lifecycle.

pub mod categories;
pub mod dedupe;
pub mod entry;
pub mod graph;
pub mod sharing;
