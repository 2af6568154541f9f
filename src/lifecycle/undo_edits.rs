//! Taking back the edits of one batch, or making them stand again.

use std::mem::discriminant;

use super::changes::Step;
use super::decide::Call;
use super::{Item, Position, RefusalReason, State};

pub struct UndoneEdit {
    /// `None` for a folder's.
    pub edit: Option<(Position, usize)>,
    pub refusal: Option<RefusalReason>,
}

pub fn undo_edits(state: &mut State, call: &Call, batch: &str, force: bool) -> Vec<UndoneEdit> {
    let own_batch = call.batch_id(state);
    let refusal = |is_latest: bool| match (call.is_authorized(), is_latest) {
        (false, _) => Some(RefusalReason::AiNotAuthorized),
        (true, false) => Some(RefusalReason::NotLatestEvent),
        (true, true) => None,
    };
    let mut outcomes = Vec::new();
    for position in 0..state.items().len() {
        for index in 0..state.item(position).edits().len() {
            let item = state.item(position);
            let batches = &item.edits()[index].batch;
            if !batches.has(batch) {
                continue;
            }
            let refusal = refusal(batches.ends_with(batch) && (force || !is_overlaid(item, index)));
            if refusal.is_none() {
                state.amend(position, |changes| changes.edits[index].batch.undo(own_batch.clone()));
            }
            outcomes.push(UndoneEdit { edit: Some((position, index)), refusal });
        }
    }
    for edit in state.header.folder_edits.iter_mut().filter(|edit| edit.batch.has(batch)) {
        let refusal = refusal(edit.batch.ends_with(batch));
        if refusal.is_none() {
            edit.batch.undo(own_batch.clone());
        }
        outcomes.push(UndoneEdit { edit: None, refusal });
    }
    outcomes
}

/// Whether a later edit set the same thing, so that undoing this one would show nothing.
fn is_overlaid(item: &Item, index: usize) -> bool {
    let is_own = |step: &Step| matches!(step, Step::Move { edit, .. } | Step::Retitle { edit, .. } if *edit == index);
    let is_later = |step: &Step| matches!(step, Step::Move { edit, .. } | Step::Retitle { edit, .. } if *edit > index);
    let overlays = |own: &Step, later: &Step| {
        is_later(later) && discriminant(own) == discriminant(later) && later.stands(item)
    };
    let has_later_note =
        item.edits()[index + 1..].iter().any(|edit| edit.batch.stands() && edit.note.is_some());
    (item.edits()[index].note.is_some() && has_later_note)
        || item.copies().iter().any(|copy| {
            copy.steps
                .iter()
                .any(|own| is_own(own) && copy.steps.iter().any(|later| overlays(own, later)))
        })
}
