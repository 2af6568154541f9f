//! What a caller does to items: keep, watch, drop and restore.

use std::sync::Arc;

use super::batch::EditStamp;
use super::item::EventDetail;
use super::{
    Actor, Batch, BatchId, By, Event, ItemIndex, Layer, MoveResult, Refusal, RefusalReason, State,
};
use crate::model::text::short_hash;
use crate::model::{Text, Timestamp, named_enum};

named_enum! {
    Action { Keep = "keep", Watch = "watch", Drop = "drop" }
}

impl Action {
    pub fn layer(self) -> Layer {
        match self {
            Action::Keep => Layer::Kept,
            Action::Watch => Layer::Watching,
            Action::Drop => Layer::Lapsed,
        }
    }
}

/// One call that changes items. Its events form one batch, which one `undo` takes back.
#[derive(Clone, Debug)]
pub struct Call {
    pub tool: &'static str,
    pub at: Timestamp,
    /// Who the caller says is deciding.
    pub claim: Option<Actor>,
    /// Whether the auto-decide setting is on.
    pub auto_decide: bool,
    pub note: Option<Text>,
    /// When the watches that this call begins are to end.
    pub until: Option<Timestamp>,
}

/// What a call did with the entries that it was given.
#[derive(Default)]
pub struct Applied {
    /// `None` if nothing changed.
    pub batch: Option<BatchId>,
    /// One for each entry, in order.
    pub outcomes: Vec<MoveResult>,
}

impl Call {
    /// The assistant may decide on its own only with auto-decide.
    pub fn is_authorized(&self) -> bool {
        self.claim != Some(Actor::Ai) || self.auto_decide
    }

    /// Moves each entry's item to the layer that `rule` gives. A refused entry does not stop the others.
    fn apply<T>(
        &self,
        state: &mut State,
        entries: impl IntoIterator<Item = T>,
        rule: impl Fn(&State, T) -> Result<(ItemIndex, Layer), Refusal>,
    ) -> Applied {
        let event = self.event(state, Layer::Inbox, None);
        let apply_one = |entry| -> MoveResult {
            if !self.is_authorized() {
                return Err(Refusal { why: RefusalReason::AiNotAuthorized, item: None });
            }
            let (item, layer) = rule(state, entry)?;
            if layer == Layer::Lapsed && state.status(item).is_protected {
                return Err(Refusal::of(item, RefusalReason::Protected));
            }
            Ok(state.record(item, Event { layer, ..event.clone() }))
        };
        let outcomes: Vec<_> = entries.into_iter().map(apply_one).collect();
        Applied { batch: self.close(state, outcomes.iter().flatten().count()), outcomes }
    }

    /// The id of this call's batch. The revision makes it unique within one file, and the time
    /// keeps it so after a backup has been restored.
    pub fn batch_id(&self, state: &State) -> BatchId {
        let revision = state.header.revision.wrapping_add(1);
        BatchId(format!("b{revision}-{}", short_hash(self.at.to_string(), 4)).into())
    }

    pub(super) fn event(&self, state: &State, to: Layer, undoes: Option<usize>) -> Event {
        let detail = EventDetail {
            note: self.note.clone(),
            batch: Some(self.batch_id(state)),
            until: self.until,
            undoes,
            ..EventDetail::default()
        };
        Event { detail: Some(Box::new(detail)), ..Event::new(to, self.at, By::Caller(self.claim)) }
    }

    /// The stamp that marks an edit as this call's.
    pub fn stamp(&self, state: &State) -> EditStamp {
        EditStamp::new(self.batch_id(state), self.at, By::Caller(self.claim).name().into())
    }

    /// Records the call as a batch of `count` changes, unless that is 0. Closing the same call
    /// again adds to its count.
    pub fn close(&self, state: &mut State, count: usize) -> Option<BatchId> {
        if count == 0 {
            return None;
        }
        let batch_id = self.batch_id(state);
        let batches = Arc::make_mut(&mut state.header.batches);
        match batches.last_mut() {
            Some(last) if last.batch_id == batch_id => last.count += count,
            _ => batches.push(Batch::new(batch_id.clone(), self.at, self.tool, count)),
        }
        Some(batch_id)
    }
}

/// Decides pending items. A watched one can only be kept.
pub fn decide(state: &mut State, call: &Call, ids: &[String], action: Action) -> Applied {
    let batch = call.batch_id(state);
    call.apply(state, ids, |state, id| {
        let item = state.find(id).ok_or(Refusal::NOT_FOUND)?;
        let is_first_mention = state.item(item).event_of(&batch).is_none();
        match (state.item(item).layer, action) {
            // Any other reason would advise `redecide`, which is refused in the same way.
            (_, Action::Drop) if state.status(item).is_protected => {
                Err(Refusal::of(item, RefusalReason::Protected))
            }
            (Layer::Pending, _) | (Layer::Watching, Action::Keep) if is_first_mention => {
                Ok((item, action.layer()))
            }
            (Layer::Watching, _) => Err(Refusal::of(item, RefusalReason::ActionNotAllowed)),
            _ => Err(Refusal::of(item, RefusalReason::NotDecidable)),
        }
    })
}

/// Decides items whatever their layers. An item that is named twice is refused the second time.
pub fn redecide(state: &mut State, call: &Call, ids: &[String], action: Action) -> Applied {
    let batch = call.batch_id(state);
    call.apply(state, ids, |state, id| {
        let item = state.find(id).ok_or(Refusal::NOT_FOUND)?;
        match state.item(item).event_of(&batch) {
            Some(_) => Err(Refusal::of(item, RefusalReason::NotDecidable)),
            None => Ok((item, action.layer())),
        }
    })
}

/// Whether a sweep may decide the item: any that is undecided, and a watched one to keep it.
pub fn can_sweep(state: &State, item: ItemIndex, action: Action) -> bool {
    let status = state.status(item);
    status.is_undecided() || (status.layer == Layer::Watching && action == Action::Keep)
}

/// Decides the items whatever their layers. The caller has already checked that each may be
/// decided.
pub fn decide_all(state: &mut State, call: &Call, items: &[ItemIndex], action: Action) -> Applied {
    call.apply(state, items, |_, &item| Ok((item, action.layer())))
}

/// Returns lapsed items to the queue, and restarts their timers.
pub fn restore(state: &mut State, call: &Call, ids: &[String]) -> Applied {
    call.apply(state, ids, |state, id| {
        let item = state.find(id).ok_or(Refusal::NOT_FOUND)?;
        match state.item(item).layer {
            Layer::Lapsed => Ok((item, Layer::Pending)),
            _ => Err(Refusal::of(item, RefusalReason::NotLapsed)),
        }
    })
}
