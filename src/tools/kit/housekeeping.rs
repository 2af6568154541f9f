//! Expiry and the drip, which run before a tool's own work, and the footer that reports them.

use serde::Serialize;

use super::context::Context;
use super::reply::{NextStep, ToolError};
use crate::config::ToolSet;
use crate::lifecycle::drip::drip;
use crate::lifecycle::expiry::expire;
use crate::lifecycle::state::Status;
use crate::lifecycle::{ItemId, Layer, Move, Policy, State};
use crate::model::Now;
use crate::model::text::counted;
use crate::store::Store;

const SHOWN: usize = 30;
const MONTH_OF_DAYS: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Chores {
    ExpiryAndDrip,
    ExpiryOnly,
}

/// One call's time and rules.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: Now,
    pub policy: Policy,
    pub can_sweep: bool,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Housekeeping {
    housekeeping: Vec<Chore>,
    housekeeping_count: usize,
}

#[derive(Clone, Serialize)]
struct Chore {
    id: ItemId,
    from: Layer,
    to: Layer,
    by: String,
}

/// How every lifecycle result ends.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Footer {
    #[serde(flatten)]
    pub housekeeping: Housekeeping,
    pub next_step: NextStep,
}

impl Moment {
    pub fn of(context: &Context) -> Result<Moment, String> {
        let config = &context.config;
        Ok(Moment {
            now: config.now()?,
            policy: config.policy.clone()?,
            can_sweep: config.offers(ToolSet::Cleanup),
        })
    }

    /// Runs the chores and then `work`, and saves whatever changed as one step.
    pub fn update<'a, T>(
        &self,
        context: &'a mut Context,
        chores: Chores,
        mut work: impl FnMut(&mut State) -> Result<T, ToolError>,
    ) -> Result<(T, Housekeeping, &'a State), ToolError> {
        let ((result, housekeeping), state) = context.store.as_mut()?.update(|state| {
            let housekeeping = self.keep_house(state, chores);
            work(state).map(|result| (result, housekeeping))
        })?;
        Ok((result, housekeeping, state))
    }

    /// Just the chores.
    pub fn settle<'a>(
        &self,
        context: &'a mut Context,
        chores: Chores,
    ) -> Result<(Housekeeping, &'a State), ToolError> {
        self.update(context, chores, |_| Ok(()))
            .map(|((), housekeeping, state)| (housekeeping, state))
    }

    /// Runs expiry and `work` as a preview, which writes nothing at all.
    pub fn rehearse<T>(
        &self,
        store: &mut Store,
        work: impl FnOnce(&mut State) -> T,
    ) -> Result<T, ToolError> {
        Ok(store.rehearse(|state| {
            self.keep_house(state, Chores::ExpiryOnly);
            work(state)
        })?)
    }

    fn keep_house(&self, state: &mut State, chores: Chores) -> Housekeeping {
        let mut housekeeping = Housekeeping::default();
        let mut moves = expire(state, &self.policy, self.now.at);
        if chores == Chores::ExpiryAndDrip {
            moves.append(&mut drip(state, &self.policy, self.now));
        }
        housekeeping.add(state, &moves);
        housekeeping
    }

    /// Points to the quicker way when the daily queue alone would take over a month.
    pub fn backlog_hint(&self, state: &State) -> Option<String> {
        let backlog = state.count(Status::is_undecided);
        let days = self.policy.days_to_drain(backlog);
        (self.can_sweep && days > MONTH_OF_DAYS).then(|| {
            format!(
                "The backlog of {} is {days} days of queues: offer the clear_the_backlog prompt \
                 (overview, then sweep).",
                counted(backlog, "link")
            )
        })
    }
}

impl Housekeeping {
    pub fn add(&mut self, state: &State, moves: &[Move]) {
        self.housekeeping_count += moves.len();
        let room = SHOWN - self.housekeeping.len();
        self.housekeeping.extend(moves.iter().take(room).map(|own| {
            let item = state.item(own.item);
            Chore {
                id: item.id.clone(),
                from: own.from,
                to: own.to,
                by: item.history[own.event].by.name().into(),
            }
        }));
    }

    pub fn then(self, next_step: NextStep) -> Footer {
        Footer { housekeeping: self, next_step }
    }
}
