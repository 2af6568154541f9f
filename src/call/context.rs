//! The time and the rules that one call runs under.

use crate::lifecycle::state::Status;
use crate::lifecycle::{Policy, State};
use crate::model::Now;
use crate::model::text::counted;

const MONTH_OF_DAYS: usize = 30;

#[derive(Clone, Copy)]
pub struct CallContext {
    pub now: Now,
    pub policy: Policy,
    /// Whether the cleanup tools are on offer, so that advice may name them.
    pub can_sweep: bool,
}

impl CallContext {
    /// Points to the quicker way when the daily queue alone would take over a month.
    pub fn backlog_hint(&self, state: &State) -> Option<String> {
        let backlog = state.count(Status::is_undecided);
        let days = self.policy.days_to_drain(backlog)?;
        if !self.can_sweep || days <= MONTH_OF_DAYS {
            return None;
        }
        Some(format!(
            "The backlog of {} is {days} days of queues: offer the clear_the_backlog prompt \
             (overview, then sweep).",
            counted(backlog, "link")
        ))
    }
}
