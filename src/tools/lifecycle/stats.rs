//! `stats` counts the items in each layer, and lists the latest batches and the waiting changes.

use super::today::with_held_back;
use crate::collection::catalog::Waiting;
use crate::collection::lifecycle::Batch;
use crate::collection::lifecycle::queue::{Counts, count_layers, decided_today};
use crate::tools::prelude::*;

const RECENT_BATCHES: usize = 5;

pub const TOOL: Tool = Tool {
    name: "stats",
    title: "Counts and recent batches",
    description: "How many links are in each layer, how many were decided today, and the last five batches, \
        whose batchId undo takes.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[],
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    counts: Counts,
    decided_today: usize,
    recent_batches: Vec<&'a Batch>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    waiting: &'a [Waiting],
    #[serde(flatten)]
    footer: Footer,
}

fn run(session: &mut Session, _: Arguments) -> Result<Reply, ToolError> {
    let context = session.context()?;
    // Reading the browsers takes most of the time of a first call. It is needed only to count the
    // waiting changes, so it is skipped if there cannot be any.
    let state = session.state()?;
    let may_wait = !state.header.ledgers.is_empty()
        || state.count(|status| status.is_dropped() || status.has_changes) > 0;
    if may_wait {
        session.read_collection(Freshness::Recent);
    }
    let ((catalog, offer), housekeeping, state) =
        session.look(&context, HousekeepingScope::ExpiryAndDrip, |state, collection| {
            let catalog = if may_wait { Some(collection.catalog(state)) } else { None };
            Ok((catalog, context.offer_a_sitting(state)))
        })?;
    let counts = count_layers(state, state.having(|_| true));
    let open = state.count(Status::is_open);
    let next_step = if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if state.items().is_empty() {
        NextStep::new("queue-done", "The sources that were read hold no bookmarks.")
    } else if open == 0 {
        with_held_back(NextStep::new("queue-done", "Nothing is waiting in the queue."), state)
    } else {
        NextStep::new("call-today", format!("{} in the queue: call today.", counted(open, "link")))
    };
    Ok(Reply::json(&Output {
        counts,
        decided_today: decided_today(state, context.now),
        recent_batches: state.header.batches.iter().rev().take(RECENT_BATCHES).collect(),
        waiting: catalog.as_deref().map_or(&[], Catalog::waiting),
        footer: housekeeping.into_footer(next_step.and(offer)),
    }))
}
