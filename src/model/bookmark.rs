//! A link and a folder as an `Outline` lists them.

use std::sync::Arc;

use super::{FolderPath, Link, Role};

/// One copy of a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Bookmark {
    pub link: Arc<Link>,
    pub folder: Option<FolderPath>,
    /// The bookmark lies directly on the toolbar, and not in a folder there.
    pub on_toolbar: bool,
    /// The index of its folder in `Outline::folders`.
    pub parent: usize,
}

/// One folder, or the top level of the tree, which has no path.
#[derive(Clone, Debug, Default)]
pub struct FolderEntry {
    pub path: Option<FolderPath>,
    /// An earlier folder in the same parent has the same name.
    pub is_later_twin: bool,
    /// The role of the built-in folder that this folder is, or lies in.
    pub root: Option<Role>,
    pub is_root: bool,
    pub in_account: bool,
    /// Whether any link lies in it, or below it.
    pub has_links: bool,
    /// The folder seems to hold open tabs that were saved all at once. See `saved_tabs`.
    pub is_saved_tabs: bool,
}
