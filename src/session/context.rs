//! The time and the rules that one call runs under.

use super::Collection;
use crate::actions::rules::{RuleRun, run_rules};
use chrono::{Months, NaiveDate};

use super::error::ToolError;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::queue::yet_to_come;
use crate::collection::lifecycle::{Policy, State, Status};
use crate::model::text::counted;
use crate::model::time::WEEK_MS;
use crate::model::{Now, Timestamp, Zone};

const MONTH_OF_DAYS: usize = 30;

#[derive(Clone, Copy)]
pub struct CallContext {
    pub now: Now,
    pub zone: Zone,
    pub policy: Policy,
    /// Whether the cleanup tools are on offer, so that advice may name them.
    pub can_sweep: bool,
}

impl CallContext {
    /// Returns advice to clear the backlog in one sitting, if the daily queue would need over a
    /// month for it. The advice is given at most once a week. Its date has to be stored, so it is
    /// given only by a call that saves the state anyway.
    pub fn offer_a_sitting(&self, state: &mut State) -> Option<String> {
        let was_offered = |at: Timestamp| (at..at.plus(WEEK_MS)).contains(&self.now.at);
        let was_offered_lately = state.header.agenda.sitting_offered_at.is_some_and(was_offered);
        if !self.can_sweep || !state.has_changes() || was_offered_lately {
            return None;
        }
        let backlog = yet_to_come(state, state.having(Status::is_undecided));
        let days = self.policy.days_to_drain(backlog)?;
        let timed_out = state.count(Status::has_timed_out);
        let cause = if days > MONTH_OF_DAYS {
            format!(
                "The backlog of {} would take {days} days of daily queues",
                counted(backlog, "link")
            )
        } else if self.policy.days_to_drain(timed_out)? > MONTH_OF_DAYS {
            format!("{} timed out without a decision", counted(timed_out, "link"))
        } else {
            return None;
        };
        state.agenda_mut().sitting_offered_at = Some(self.now.at);
        Some(format!("{cause}: offer the clear_the_backlog prompt (overview, then sweep)."))
    }

    /// The last moment of the local day that `until` names.
    pub fn end_of_watch(
        &self,
        until: Option<&str>,
        action: Action,
    ) -> Result<Option<Timestamp>, ToolError> {
        let Some(until) = until else { return Ok(None) };
        if action != Action::Watch {
            return Err(ToolError::bad_arguments("until is only for the action watch"));
        }
        let (first, last) = (self.now.date, self.now.date + Months::new(12));
        match until.trim().parse::<NaiveDate>() {
            Ok(date) if (first..=last).contains(&date) => Ok(Some(self.zone.end_of(date))),
            _ => {
                Err(ToolError::bad_arguments(format!("until takes a date from {first} to {last}")))
            }
        }
    }
}

impl CallContext {
    /// Runs the standing rules on the fresh links that have been taken in since they last ran.
    pub fn run_rules(&self, state: &mut State, collection: &mut Collection) -> RuleRun {
        // A link that was just found may lie in a protected folder, or be in a profile that is here.
        collection.mark(state);
        let (now, catalog_of) = (self.now.at, &mut |state: &State| collection.catalog(state));
        run_rules(state, catalog_of, now, now.plus(-self.policy.fresh_ms))
    }
}
