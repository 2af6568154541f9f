//! A link and a folder as an `Outline` lists them.

use std::sync::Arc;

use super::{FolderPath, Link, Role};

/// One copy of a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub link: Arc<Link>,
    pub folder: Option<FolderPath>,
    /// Directly on it, not in a folder there.
    pub on_toolbar: bool,
    /// Its folder, in `Outline::folders`.
    pub parent: usize,
}

#[derive(Clone, Debug, Default)]
pub struct FolderEntry {
    pub path: Option<FolderPath>,
    /// An earlier sibling has its name.
    pub is_later_twin: bool,
    /// The role of the root that it is, or lies in.
    pub root: Option<Role>,
    pub is_root: bool,
    pub in_account: bool,
    /// Whether any link lies in it, or below it.
    pub has_links: bool,
    pub is_saved_tabs: bool,
}
