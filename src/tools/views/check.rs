//! What a link check found, as any reply shows it beside a link.

use serde::Serialize;

use crate::actions::checks::{Finding, archive_url};
use crate::actions::select::view::View;
use crate::collection::lifecycle::ItemIndex;
use crate::model::text::cut;

/// A URL that is cut cannot be opened.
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
        let archived = check.is_broken().then(|| archive_url(view.state.item(position)));
        Some(CheckView {
            checked: check.finding,
            checked_on: check.at.day(),
            moved_to: check.moved_to.map(|url| cut(&url, URL_LIMIT).into()),
            archive_url: archived.map(|url| cut(&url, URL_LIMIT).into()),
        })
    }
}
