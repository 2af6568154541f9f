//! The result of a link check, as replies show it beside the link.

use crate::actions::checks::{Finding, archive_url};
use crate::tools::prelude::*;

/// Longer than the limit for other text, because a URL that is cut short cannot be opened.
pub const URL_LIMIT: usize = 2000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckView {
    checked: Finding,
    checked_on: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    archive_url: Option<String>,
}

impl CheckView {
    pub fn of(view: &View, position: ItemIndex) -> Option<CheckView> {
        let check = view.check(position)?;
        let item = view.state.item(position);
        let archived = if check.is_broken() { Some(archive_url(item)) } else { None };
        Some(CheckView {
            checked: check.finding,
            checked_on: check.at.day(),
            moved_to: check.moved_to.map(|url| cut(&url, URL_LIMIT).into()),
            archive_url: archived.map(|url| cut(&url, URL_LIMIT).into()),
        })
    }
}
