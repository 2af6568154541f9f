//! Files and folders bookmarked in VS Code.

pub mod add_bookmark;
pub mod edit_bookmark;
pub mod list_bookmarks;
mod scope;
