//! What a caller does to items: keep, watch, drop and restore.

use super::item::EventDetail;
use super::{
    Actor, Batch, BatchId, By, Event, Layer, Move, Outcome, Position, Refusal, RefusalReason, State,
};
use crate::model::text::short_hash;
use crate::model::{Text, Timestamp, named_enum};

named_enum! {
    Action { Keep = "keep", Watch = "watch", Drop = "drop" }
}

impl Action {
    fn layer(self) -> Layer {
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
    pub claim: Option<Actor>,
    pub auto_decide: bool,
    pub note: Option<Text>,
}

pub struct Applied {
    /// `None` if nothing changed.
    pub batch: Option<BatchId>,
    /// One for each entry, in order.
    pub outcomes: Vec<Outcome>,
}

/// What a rule wants done with one entry.
pub(super) struct Step {
    pub item: Position,
    pub to: Layer,
    pub undoes: Option<usize>,
}

impl Call {
    /// The assistant may decide on its own only with auto-decide.
    pub fn is_authorized(&self) -> bool {
        self.claim != Some(Actor::Ai) || self.auto_decide
    }

    /// Applies `rule` to each entry in turn. A refused entry does not stop the others.
    pub(super) fn apply<T>(
        &self,
        state: &mut State,
        entries: impl IntoIterator<Item = T>,
        rule: impl Fn(&State, T) -> Result<Step, Refusal>,
    ) -> Applied {
        // The revision is unique within one file; the time tells apart files restored from a backup.
        let revision = state.header.revision.wrapping_add(1);
        let batch_id =
            BatchId(format!("b{revision}-{}", short_hash(self.at.to_string(), 4)).into());
        let apply_one = |entry| -> Result<Move, Refusal> {
            if !self.is_authorized() {
                return Err(Refusal { why: RefusalReason::AiNotAuthorized, item: None });
            }
            let Step { item, to, undoes } = rule(state, entry)?;
            let (note, batch) = (self.note.clone(), Some(batch_id.clone()));
            let detail = Some(Box::new(EventDetail { note, batch, undoes, ..Default::default() }));
            Ok(state
                .record(item, Event { detail, ..Event::new(to, self.at, By::Caller(self.claim)) }))
        };
        let outcomes: Vec<_> = entries.into_iter().map(apply_one).collect();
        let count = outcomes.iter().flatten().count();
        let batch = (count > 0).then_some(batch_id);
        if let Some(batch_id) = batch.clone() {
            state.remember(Batch { batch_id, at: self.at, tool: self.tool.into(), count });
        }
        Applied { batch, outcomes }
    }
}

/// Decides pending items. A watched one can only be kept.
pub fn decide(state: &mut State, call: &Call, ids: &[String], action: Action) -> Applied {
    call.apply(state, ids, |state, id| {
        let item = state.find(id).ok_or(Refusal::NOT_FOUND)?;
        match (state.item(item).layer, action) {
            (Layer::Pending, _) | (Layer::Watching, Action::Keep) => {
                Ok(Step { item, to: action.layer(), undoes: None })
            }
            (Layer::Watching, _) => Err(Refusal::of(item, RefusalReason::ActionNotAllowed)),
            _ => Err(Refusal::of(item, RefusalReason::NotDecidable)),
        }
    })
}

/// Whether a sweep may decide the item: any that is undecided, and a watched one to keep it.
pub fn can_sweep(state: &State, item: Position, action: Action) -> bool {
    let status = state.status(item);
    status.is_undecided() || (status.layer == Layer::Watching && action == Action::Keep)
}

pub fn decide_all(state: &mut State, call: &Call, items: &[Position], action: Action) -> Applied {
    call.apply(state, items, |state, &item| {
        if !can_sweep(state, item, action) {
            return Err(Refusal::of(item, RefusalReason::NotDecidable));
        }
        Ok(Step { item, to: action.layer(), undoes: None })
    })
}

/// Returns lapsed items to the queue, with a fresh clock.
pub fn restore(state: &mut State, call: &Call, ids: &[String]) -> Applied {
    call.apply(state, ids, |state, id| {
        let item = state.find(id).ok_or(Refusal::NOT_FOUND)?;
        match state.item(item).layer {
            Layer::Lapsed => Ok(Step { item, to: Layer::Pending, undoes: None }),
            _ => Err(Refusal::of(item, RefusalReason::NotLapsed)),
        }
    })
}
