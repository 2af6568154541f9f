//! Links that are handed in, not found in a source.

use super::changes::{Edit, Whereabouts};
use super::decide::{Action, Call};
use super::intake::blank;
use super::item_source::ItemSource;
use super::{ItemIndex, Layer, State};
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
    known: Option<ItemIndex>,
    is_held: bool,
    action: Option<Action>,
) -> (ItemIndex, bool) {
    let position = known.unwrap_or(state.items().len());
    if known.is_none() {
        let mut item = blank(state, &link.url, call.at);
        item.added_at = Some(call.at);
        state.append(vec![item]);
    }
    let mut edit = Edit {
        add_tags: link.tags.clone(),
        note: link.note.clone(),
        ..Edit::blank(call.stamp(state))
    };
    if known.is_none() || !is_held {
        let replaced = file_as_saved(state, position, link, call);
        edit.other_record = known.map(|_| Box::new(replaced));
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
        if known.is_none() && !is_held {
            state.amend(position, |changes| changes.saves.push(event));
        }
    }
    let edits = edit.annotates() || edit.other_record.is_some();
    if edits {
        state.amend(position, |changes| changes.edits.push(edit));
    }
    (position, moves || edits)
}

/// Returns what the record said before.
fn file_as_saved(
    state: &mut State,
    position: ItemIndex,
    link: &NewLink,
    call: &Call,
) -> Whereabouts {
    let mut item = state.item(position).clone();
    let source = SourceId(SAVED.into());
    let mut whereabouts = Whereabouts {
        title: link.title.clone().unwrap_or_else(|| item.title.clone()),
        folder: link.folder.clone(),
        source_gone: false,
        sources: vec![ItemSource { source, last_seen_at: Some(call.at), ..ItemSource::default() }],
        unknown: Default::default(),
    };
    item.swap_whereabouts(&mut whereabouts);
    state.revise(position, item);
    whereabouts
}
