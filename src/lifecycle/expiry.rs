//! Timing out.

use super::{By, Event, Layer, Move, Policy, State};
use crate::model::Timestamp;

/// Lapses every item whose time has run out. The event is stamped at the deadline,
/// so the record does not depend on when somebody next looked.
pub fn expire(state: &mut State, policy: &Policy, now: Timestamp) -> Vec<Move> {
    let missed = |layer, entered| policy.deadline(layer, entered).filter(|due| now > *due);
    let overdue: Vec<_> = state.having(|s| missed(s.layer, s.entered_at).is_some()).collect();
    let lapse = |position| {
        let status = state.status(position);
        let deadline = missed(status.layer, status.entered_at)?;
        Some(state.record(position, Event::new(Layer::Lapsed, deadline, By::Expiry)))
    };
    overdue.into_iter().filter_map(lapse).collect()
}
