//! The parameters and results that are shared by the tools that change items.

use crate::collection::lifecycle::decide::{Action, Applied};
use crate::collection::lifecycle::{MoveResult, Refusal};
use crate::session::footer::Housekeeping;
use crate::tools::prelude::*;

pub const IDS: Param = Param::new("ids", ParamKind::Ids { most: 25 }, "Item ids.").required();
pub const ACTION: Param =
    Param::choice("action", Action::NAMES, "keep for good, watch for a while, or drop.").required();
pub const UNTIL: Param =
    Param::text("until", "For watch: its last day, as 2026-06-30, within a year.");
pub const REDECIDE: Param =
    Param::flag("redecide", "Also take decided links, to change a mind or renew a watch.");
pub const CONFIRM: Param = Param::text("confirm", "The preview's token.");
pub const NOTE: Param = Param::text("note", "Why, in the user's words.");
pub const ACTOR_CLAIM: Param = Param::choice(
    "actorClaim",
    Actor::NAMES,
    "user if the person confirmed this. ai needs auto-decide.",
);

pub fn ask_the_user() -> NextStep {
    NextStep::new(
        "ask-the-user",
        "Nothing changed: the assistant may not decide alone. Ask the user, and call again with actorClaim \
         user once they confirm. Only the user can allow more, with BOOKMARKS_LIFECYCLE_AUTO_DECIDE.",
    )
}

/// The reply to a preview's confirmation.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Confirmed {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<RefusalReason>,
    count: usize,
    batch_id: Option<BatchId>,
    next_step: NextStep,
}

impl Confirmed {
    pub fn done(count: usize, batch_id: Option<BatchId>, next_step: NextStep) -> Confirmed {
        Confirmed { ok: true, reason: None, count, batch_id, next_step }
    }

    pub fn unauthorized() -> Confirmed {
        let reason = Some(RefusalReason::AiNotAuthorized);
        Confirmed { ok: false, reason, count: 0, batch_id: None, next_step: ask_the_user() }
    }
}

/// What became of one id, event or edit that a call named.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryResult {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<RefusalReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current_state: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    latest_event_id: Option<String>,
}

impl EntryResult {
    pub fn of_edit(refusal: Option<RefusalReason>) -> EntryResult {
        EntryResult { ok: refusal.is_none(), reason: refusal, ..EntryResult::default() }
    }

    pub fn of(state: &State, outcome: &MoveResult) -> EntryResult {
        match *outcome {
            Ok(done) => EntryResult {
                ok: true,
                from: Some(done.from),
                to: Some(done.to),
                ..EntryResult::default()
            },
            Err(Refusal { why, item }) => {
                let item = item.map(|position| state.item(position));
                let latest_event_id = match (why, item) {
                    (RefusalReason::NotLatestEvent, Some(item)) => {
                        Some(item.event_id(item.latest_index()))
                    }
                    _ => None,
                };
                EntryResult {
                    reason: Some(why),
                    current_state: item.map(|item| item.layer),
                    latest_event_id,
                    ..EntryResult::default()
                }
            }
        }
    }
}

/// The id of the event that a move made, or `None` if the move was refused.
pub fn new_event_id(state: &State, outcome: &MoveResult) -> Option<String> {
    outcome.ok().map(|done| state.item(done.item).event_id(done.event))
}

/// The reply of `decide` and of `restore`.
pub fn reply_by_id(
    state: &State,
    ids: &[String],
    applied: &Applied,
    housekeeping: Housekeeping,
    next_step: NextStep,
) -> Reply {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Payload<'a> {
        batch_id: Option<&'a BatchId>,
        results: Vec<Entry<'a>>,
        #[serde(flatten)]
        footer: Footer,
    }
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Entry<'a> {
        id: &'a str,
        #[serde(flatten)]
        result: EntryResult,
        #[serde(skip_serializing_if = "Option::is_none")]
        event_id: Option<String>,
    }
    let entries = ids.iter().zip(&applied.outcomes);
    let results = entries.map(|(id, outcome)| Entry {
        id,
        result: EntryResult::of(state, outcome),
        event_id: new_event_id(state, outcome),
    });
    Reply::json(&Payload {
        batch_id: applied.batch.as_ref(),
        results: results.collect(),
        footer: housekeeping.into_footer(next_step),
    })
}
