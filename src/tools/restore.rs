//! `restore`: bring lapsed items back to the queue.

use serde::Deserialize;

use super::kit::changes::{self, ACTOR_CLAIM, IDS};
use super::kit::housekeeping::{Chores, Moment};
use super::kit::reply::NextStep;
use super::{Arguments, Context, Effect, Reply, Tool, ToolError, ToolSet};
use crate::lifecycle::Actor;
use crate::lifecycle::decide::restore;

pub const TOOL: Tool = Tool {
    name: "restore",
    title: "Restore lapsed links",
    description: "Bring links that were dropped or timed out back to the queue, with a fresh clock. \
        Find them with list_layer lapsed.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[IDS, ACTOR_CLAIM],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    ids: Vec<String>,
    actor_claim: Option<Actor>,
}

fn run(context: &mut Context, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { ids, actor_claim } = arguments.parse()?;
    let moment = Moment::of(context)?;
    let call = changes::call(context, &moment, TOOL.name, actor_claim, None)?;
    let (applied, housekeeping, state) =
        moment.update(context, Chores::ExpiryAndDrip, |state| Ok(restore(state, &call, &ids)))?;
    let next_step = if !call.is_authorized() {
        changes::ask_the_user()
    } else if applied.outcomes.iter().all(Result::is_ok) {
        NextStep::new(
            "call-today",
            "They are back in the queue with a fresh clock. Call today or decide.",
        )
    } else {
        NextStep::new(
            "check-results",
            "Some were not restored; see each reason. Only lapsed links can be: see list_layer lapsed.",
        )
    };
    Ok(changes::reply_by_id(state, &ids, &applied, housekeeping, next_step))
}
