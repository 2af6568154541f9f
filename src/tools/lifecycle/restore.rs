//! `restore` brings dropped and timed-out items back to the queue.

use crate::collection::lifecycle::decide::restore;
use crate::tools::prelude::*;
use crate::tools::views::results::{self, IDS};

pub const TOOL: Tool = Tool {
    name: "restore",
    title: "Restore lapsed links",
    description: "Bring links that were dropped or timed out back to the queue, with a fresh clock. \
        Find them with list_layer lapsed.",
    effect: Effect::Replaces,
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

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { mut ids, actor_claim } = arguments.parse()?;
    let context = session.context()?;
    let call = session.call(&context, TOOL.name, actor_claim, None)?;
    session.read_collection(Freshness::Exact);
    session.state()?.expand_ids(&mut ids)?;
    let (applied, housekeeping, state) =
        session.update(&context, HousekeepingScope::ExpiryAndDrip, |state, collection| {
            collection.catalog(state).record(state);
            Ok(restore(state, &call, &ids))
        })?;
    let next_step = if !call.is_authorized() {
        results::ask_the_user()
    } else if applied.outcomes.iter().all(Result::is_ok) {
        let why = "The links are back in the queue, and their time to be decided starts again. \
            Call today or decide.";
        NextStep::new("call-today", why)
    } else {
        let why = "Some links were not restored; see each reason. Only dropped or timed-out links \
            can be restored: see list_layer lapsed.";
        NextStep::new("check-results", why)
    };
    Ok(results::reply_by_id(state, &ids, &applied, &Default::default(), housekeeping, next_step))
}
