//! Saving links that a caller hands in with `save_links`, and that need not be in any browser.

use super::changes::{Edit, Whereabouts};
use super::decide::{Action, Call};
use super::intake::blank;
use super::item_source::ItemSource;
use super::{Item, ItemIndex, Layer, State};
use crate::model::source::SAVED;
use crate::model::{FolderPath, SourceId, Text, Timestamp};

#[derive(Clone)]
pub struct NewLink {
    pub url: Text,
    pub title: Option<Text>,
    pub folder: Option<FolderPath>,
    pub tags: Vec<Text>,
    pub note: Option<Text>,
}

/// Saves a link, and returns its item and whether anything changed. `known` is the link's item if
/// it already has one, and `is_held` says whether any source holds it. Without an `action`, a link
/// in the inbox or a lapsed one joins the queue, and any other stays where it is.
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
    let mut edit = Edit::blank(call.stamp(state));
    edit.add_tags = link.tags.clone();
    edit.note = link.note.clone();
    if known.is_none() || !is_held {
        let mut item = state.item(position).clone();
        let mut whereabouts = as_saved(link, &item, call.at);
        item.swap_whereabouts(&mut whereabouts);
        state.revise(position, item);
        // After the swap these are the old whereabouts, which an undo gives back to a known link.
        edit.other_record = known.map(|_| Box::new(whereabouts));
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

/// The whereabouts of a link whose only source is the list of links that were saved here.
fn as_saved(link: &NewLink, item: &Item, now: Timestamp) -> Whereabouts {
    let source = SourceId(SAVED.into());
    Whereabouts {
        title: link.title.clone().unwrap_or_else(|| item.title.clone()),
        folder: link.folder.clone(),
        source_gone: false,
        sources: vec![ItemSource { source, last_seen_at: Some(now), ..ItemSource::default() }],
        unknown: Default::default(),
    }
}
