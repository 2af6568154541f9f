//! Searching, exporting and graphing. These need no intake, and change no item.

pub mod export_bookmarks;
pub mod generate_graph;
pub mod list_browsers;
mod map;
pub mod process_bookmarks;
pub mod search_bookmarks;
mod search_history;
