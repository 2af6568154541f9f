//! The entries of `dueSoon` in the reply of `today`.

use crate::collection::lifecycle::Policy;
use crate::model::Text;
use crate::tools::prelude::*;

const SHORT_LIMIT: usize = 200;

/// A watch that is about to run out, or has run out.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Due {
    id: ItemId,
    title: String,
    url: String,
    state: Layer,
    due_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visits_since: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    source_gone: bool,
    /// The uncut URL and the start of the watch, from which `today` fills in `visits_since`.
    #[serde(skip)]
    pub whole_url: Text,
    #[serde(skip)]
    pub began_at: Timestamp,
}

impl Due {
    pub fn of(state: &State, catalog: &Catalog, position: ItemIndex, policy: &Policy) -> Due {
        let item = state.item(position);
        let short = |text: &str| cut(text, SHORT_LIMIT).into_owned();
        Due {
            id: item.id.clone(),
            title: short(catalog.title_and_folder(state, position).0),
            url: short(&item.url),
            state: item.layer,
            due_at: policy.deadline(state.status(position)).unwrap_or(item.entered_at),
            note: item.latest_note().map(|note| short(note)),
            visits_since: None,
            source_gone: catalog.is_gone(position),
            whole_url: item.url.clone(),
            began_at: item.latest_watch().map_or(item.entered_at, |index| item.history[index].at),
        }
    }
}
