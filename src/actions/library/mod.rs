//! The rules behind the library tools: deduplicating, categorising, graphing and sharing bookmarks.
//! Nothing here changes the state or touches a file.

pub mod categories;
pub mod dedupe;
pub mod entry;
pub mod graph;
pub mod sharing;
pub mod subjects;
