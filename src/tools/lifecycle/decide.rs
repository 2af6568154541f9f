//! `decide`: keep, watch or drop items of the queue.

use serde::Deserialize;

use crate::call::reply::NextStep;
use crate::call::results::{self, ACTION, ACTOR_CLAIM, IDS, NOTE};
use crate::lifecycle::decide::{Action, Applied, decide};
use crate::lifecycle::{Actor, Layer, State};
use crate::model::text::counted;
use crate::operations::drop_items;
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "decide",
    title: "Keep, watch or drop links",
    description: "Record the user's decision on pending links; a watched link can only be kept. A drop is a mark: \
        nothing is deleted and the browser is untouched. Call it only for what the user confirmed. The server \
        cannot verify that; the real guards are the client's approval prompt and undo.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[IDS, ACTION, ACTOR_CLAIM, NOTE],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    ids: Vec<String>,
    action: Action,
    actor_claim: Option<Actor>,
    note: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { mut ids, action, actor_claim, note } = arguments.parse()?;
    let context = session.context()?;
    let call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
    // Only a drop is about copies.
    if action == Action::Drop {
        session.read_collection(Freshness::Exact);
    }
    session.state()?.expand_ids(&mut ids)?;
    let (applied, housekeeping, state) =
        session.update(&context, Upkeep::ExpiryAndDrip, |state, collection| {
            Ok(match action {
                Action::Drop => drop_items(state, &collection.catalog(state), &call, &ids),
                Action::Keep | Action::Watch => decide(state, &call, &ids, action),
            })
        })?;
    let next_step = if call.is_authorized() {
        advise(state, &applied, &context)
    } else {
        results::ask_the_user()
    };
    Ok(results::reply_by_id(state, &ids, &applied, housekeeping, next_step))
}

fn advise(state: &State, applied: &Applied, context: &CallContext) -> NextStep {
    let refused: Vec<_> = applied.outcomes.iter().filter_map(|outcome| outcome.err()).collect();
    let statuses = || refused.iter().filter_map(|refusal| Some(state.status(refusal.item?)));
    let timed_out = statuses().filter(|status| status.has_timed_out()).count();
    let pending = state.count(|status| status.layer == Layer::Pending);
    if timed_out > 0 {
        let way = match context.can_sweep {
            true => "Apply the decision with sweep, naming each in where.ids.",
            false => "Call restore, then decide again.",
        };
        NextStep::new(
            "timed-out",
            format!("{} timed out before this decision arrived. {way}", counted(timed_out, "link")),
        )
    } else if !refused.is_empty() {
        let is_early = context.can_sweep && statuses().any(|status| status.layer == Layer::Inbox);
        let why = "Some were not applied; see each reason. Only pending links can be decided, and watched \
            ones kept. To change an earlier decision, undo it first.";
        NextStep::new("check-results", why)
            .and(is_early.then(|| "sweep can decide links still in the inbox.".into()))
            .and(
                context
                    .can_sweep
                    .then(|| "sweep with redecide changes a decision in one call.".into()),
            )
    } else if pending > 0 {
        NextStep::new(
            "triage-these",
            format!(
                "{} left in the queue. undo with the batchId takes this back.",
                counted(pending, "link")
            ),
        )
    } else {
        NextStep::new("queue-done", "The queue is empty. undo with the batchId takes this back.")
            .and(context.backlog_hint(state))
    }
}
