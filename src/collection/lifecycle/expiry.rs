//! Timing out: a pending or watched link lapses when its deadline passes. That is no verdict.

use super::{By, Event, Layer, Move, Policy, State, Status};
use crate::model::Timestamp;

/// Lapses every item whose time has run out. The event is stamped at the deadline,
/// so the record does not depend on when somebody next looked.
pub fn expire(state: &mut State, policy: &Policy, now: Timestamp) -> Vec<Move> {
    if state.is_clock_doubted() {
        return Vec::new();
    }
    let missed = |status: &Status| policy.deadline(status).filter(|due| now > *due);
    let overdue: Vec<_> = state.having(|status| missed(status).is_some()).collect();
    let lapse = |position| {
        let deadline = missed(state.status(position))?;
        state.agenda_mut().last_expiry_at = Some(now);
        Some(state.record(position, Event::new(Layer::Lapsed, deadline, By::Expiry)))
    };
    overdue.into_iter().filter_map(lapse).collect()
}
