//! The fields that end every lifecycle reply: what housekeeping did, and what to do next.

use serde::Serialize;

use super::reply::NextStep;
use crate::collection::lifecycle::{ItemId, Layer, Move, State};
use crate::model::SourceId;

const SHOWN: usize = 30;
const FEW: usize = 3;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Footer {
    #[serde(flatten)]
    housekeeping: Housekeeping,
    next_step: NextStep,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Housekeeping {
    housekeeping: Vec<MoveView>,
    housekeeping_count: usize,
    /// The sources whose latest export this call has left out of date.
    #[serde(skip)]
    pub outdated: Vec<SourceId>,
    /// Warnings about the clock, and about records that a new profile has taken over.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Serialize)]
struct MoveView {
    id: ItemId,
    from: Layer,
    to: Layer,
    by: String,
}

impl Housekeeping {
    /// Counts all of `moves`, and lists as many as there is room for.
    pub fn add(&mut self, state: &State, moves: &[Move]) {
        self.housekeeping_count += moves.len();
        let room = SHOWN - self.housekeeping.len();
        for done in moves.iter().take(room) {
            let item = state.item(done.item);
            let (id, by) = (item.id.clone(), item.history[done.event].by.name().into());
            self.housekeeping.push(MoveView { id, from: done.from, to: done.to, by });
        }
    }

    /// Lists only the first few moves. The count still covers all of them.
    pub fn shorten(&mut self) {
        self.housekeeping.truncate(FEW);
    }

    pub fn export_notice(&self) -> Option<String> {
        if self.outdated.is_empty() {
            return None;
        }
        let ids: Vec<_> = self.outdated.iter().map(|id| &*id.0).collect();
        Some(format!(
            "The latest export of {} is now out of date, and must not be applied or imported: \
                call export_clean again to bring this change to the browser.",
            ids.join(" and ")
        ))
    }

    pub fn into_footer(self, next_step: NextStep) -> Footer {
        let next_step = next_step.and(self.export_notice());
        Footer { housekeeping: self, next_step }
    }
}
