//! Links that are handed in, not found in a source.

use super::decide::{Action, Call};
use super::intake::blank;
use super::item::ItemSource;
use super::{Layer, Position, State};
use crate::model::source::SAVED;
use crate::model::{FolderPath, SourceId, Text};

pub struct NewLink {
    pub url: Text,
    pub title: Option<Text>,
    pub folder: Option<FolderPath>,
    pub tags: Vec<Text>,
    pub note: Option<Text>,
}

/// Returns the link's item, and whether anything changed. `known` is the item that it already
/// is, and `is_held` whether any source holds it.
pub fn save(
    state: &mut State,
    call: &Call,
    link: &NewLink,
    known: Option<Position>,
    is_held: bool,
    action: Option<Action>,
) -> (Position, bool) {
    let position = known.unwrap_or(state.items().len());
    if known.is_none() {
        let mut item = blank(state, &link.url, call.at);
        item.added_at = Some(call.at);
        state.append(vec![item]);
    }
    if known.is_none() || !is_held {
        let mut item = state.item(position).clone();
        item.title = link.title.clone().unwrap_or(item.title);
        item.folder = link.folder.clone();
        item.source_gone = false;
        item.sources = vec![ItemSource {
            source: SourceId(SAVED.into()),
            last_seen_at: Some(call.at),
            ..ItemSource::default()
        }];
        state.revise(position, item);
    }
    let from = state.item(position).layer;
    let to = match (action, from) {
        (Some(action), _) => action.layer(),
        (None, Layer::Inbox | Layer::Lapsed) => Layer::Pending,
        (None, decided) => decided,
    };
    let moves = to != from || !is_held;
    if moves {
        let event = state.record(position, call.event(state, to, None)).event;
        if !is_held {
            state.amend(position, |changes| changes.saves.push(event));
        }
    }
    let annotates = !link.tags.is_empty() || link.note.is_some();
    if annotates {
        let mut edit = call.edit(state);
        edit.add_tags = link.tags.clone();
        edit.note = link.note.clone();
        state.amend(position, |changes| changes.edits.push(edit));
    }
    (position, moves || annotates)
}
