//! The reply of `search_bookmarks`, which has the same fields for bookmarks and for the history.

use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SearchResults<'a, Hit> {
    pub total: usize,
    pub results: Vec<Hit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closest: Vec<Hit>,
    /// A search in the history leaves this empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<Hit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    pub warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'a str>,
}
