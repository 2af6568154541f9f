//! Expiry and the drip, which run before a tool's own work.

use super::Session;
use crate::call::context::CallContext;
use crate::call::error::ToolError;
use crate::call::footer::Housekeeping;
use crate::lifecycle::State;
use crate::lifecycle::drip::drip;
use crate::lifecycle::expiry::expire;

#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    ExpiryAndDrip,
    ExpiryOnly,
}

impl Session {
    /// Runs the upkeep and then `work`, and saves whatever changed as one step.
    /// `work` runs again if another process saved meanwhile.
    pub fn update<T>(
        &mut self,
        context: &CallContext,
        upkeep: Upkeep,
        mut work: impl FnMut(&mut State) -> Result<T, ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        let ((result, housekeeping), state) = self.store()?.update(|state| {
            let housekeeping = keep_house(state, context, upkeep);
            work(state).map(|result| (result, housekeeping))
        })?;
        Ok((result, housekeeping, state))
    }

    /// Just the upkeep.
    pub fn settle(
        &mut self,
        context: &CallContext,
        upkeep: Upkeep,
    ) -> Result<(Housekeeping, &State), ToolError> {
        let ((), housekeeping, state) = self.update(context, upkeep, |_| Ok(()))?;
        Ok((housekeeping, state))
    }

    /// Runs expiry and `work` as a preview, which writes nothing at all.
    pub fn rehearse<T>(
        &mut self,
        context: &CallContext,
        work: impl FnOnce(&mut State) -> T,
    ) -> Result<T, ToolError> {
        Ok(self.store()?.rehearse(|state| {
            keep_house(state, context, Upkeep::ExpiryOnly);
            work(state)
        })?)
    }
}

fn keep_house(state: &mut State, context: &CallContext, upkeep: Upkeep) -> Housekeeping {
    let mut moves = expire(state, &context.policy, context.now.at);
    if upkeep == Upkeep::ExpiryAndDrip {
        moves.append(&mut drip(state, &context.policy, context.now));
    }
    let mut housekeeping = Housekeeping::default();
    housekeeping.add(state, &moves);
    housekeeping
}
