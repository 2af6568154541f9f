//! How every lifecycle result ends: what expiry and the drip did, and what to do next.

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
    /// Of the clock, and of records that a profile has inherited.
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
    pub fn add(&mut self, state: &State, moves: &[Move]) {
        self.housekeeping_count += moves.len();
        let room = SHOWN - self.housekeeping.len();
        for done in moves.iter().take(room) {
            let item = state.item(done.item);
            let by = item.history[done.event].by.name().into();
            self.housekeeping.push(MoveView {
                id: item.id.clone(),
                from: done.from,
                to: done.to,
                by,
            });
        }
    }

    /// Lists only the first few. The count stays.
    pub fn shorten(&mut self) {
        self.housekeeping.truncate(FEW);
    }

    pub fn export_notice(&self) -> Option<String> {
        let ids: Vec<_> = self.outdated.iter().map(|id| &*id.0).collect();
        (!ids.is_empty()).then(|| {
            format!(
                "The latest export of {} is now out of date, and must not be applied or imported: \
                 the browser needs a new export_clean to follow this.",
                ids.join(" and ")
            )
        })
    }

    pub fn then(self, next_step: NextStep) -> Footer {
        let next_step = next_step.and(self.export_notice());
        Footer { housekeeping: self, next_step }
    }
}
