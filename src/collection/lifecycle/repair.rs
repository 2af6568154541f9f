//! Making a header and items agree that may be of two generations of the state.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::ledger::Step;
use super::{Batch, ItemIndex, State, Status};

/// Without its own header the state has an older one, or none.
pub fn make_consistent(state: &mut State, has_own_header: bool) {
    // Otherwise whichever event came next, even a time-out, would pass for the lost verdict.
    let lacks_its_event = |state: &State, step: &Step| {
        step.cause.event().is_some_and(|(item, event)| {
            state.history_of(&item.0).is_none_or(|at| state.item(at).history.len() <= event)
        })
    };
    for (source, ledger) in state.header.ledgers.clone() {
        let mut ledger = Arc::unwrap_or_clone(ledger);
        ledger.steps.iter_mut().for_each(|step| step.is_cancelled |= lacks_its_event(state, step));
        state.set_ledger(&source, ledger);
    }
    if !has_own_header {
        recover_batches(state);
    }
}

/// Marks the drops of the items from `first` on, so that an export can name them. Returns how many.
pub fn mark_drops_from_backup(state: &mut State, first: ItemIndex) -> usize {
    let dropped: Vec<_> = state.having(Status::is_dropped).filter(|at| *at >= first).collect();
    for &position in &dropped {
        let event = state.item(position).lapse_event();
        state.amend(position, |changes| changes.drop_from_backup = event);
    }
    dropped.len()
}

/// Lists the batches that only the items know, and has their drops covered anew.
fn recover_batches(state: &mut State) {
    let known: HashSet<_> = state.header.batches.iter().map(|it| it.batch_id.clone()).collect();
    let mut lost = BTreeMap::new();
    for position in 0..state.items().len() {
        let item = state.item(position);
        let mut events = Vec::new();
        for (index, event) in item.history.iter().enumerate() {
            if let Some(id) = event.batch().filter(|id| !known.contains(*id)) {
                *lost.entry((event.at, id.clone())).or_default() += 1;
                events.push(index);
            }
        }
        if item.drop_record().is_some_and(|record| events.contains(&record.event)) {
            let sources: Vec<_> = item.sources.iter().map(|entry| entry.source.clone()).collect();
            state.amend(position, |changes| {
                let records = changes.drops.iter_mut().filter(|it| events.contains(&it.event));
                records.for_each(|record| record.unread = sources.clone());
            });
        }
    }
    let batch = |((at, batch_id), count)| Batch {
        batch_id,
        at,
        tool: "decide".into(),
        count,
        unknown: Default::default(),
    };
    Arc::make_mut(&mut state.header.batches).extend(lost.into_iter().map(batch));
}
