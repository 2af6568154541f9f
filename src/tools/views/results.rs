//! The parameters and results that are shared by the tools that change items.

use std::borrow::Cow;

use crate::collection::lifecycle::decide::{Action, Applied};
use crate::collection::lifecycle::rule::RuleId;
use crate::collection::lifecycle::{MoveResult, Refusal};
use crate::model::Text;
use crate::session::footer::Housekeeping;
use crate::tools::prelude::*;

const MOST_NOTES: usize = 10;
const LETTERS_OF_ALL_NOTES: usize = 8000;
pub const USE_ITEM_ID: &str = "An id was not found. From a search result, pass its itemId and not its id. A result that has no itemId needs an intake first.";

pub const IDS: Param = Param::new("ids", ParamKind::Ids { most: 25 }, "").required();
pub const ACTION: Param =
    Param::choice("action", Action::NAMES, "keep for good, watch for a while, or drop.").required();
pub const UNTIL: Param =
    Param::text("until", "For watch: its last day, as 2026-06-30, within a year.");
pub const REDECIDE: Param =
    Param::flag("redecide", "Include decided links, to change a decision or renew a watch.");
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
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<RefusalReason>,
    pub count: usize,
    pub batch_id: Option<BatchId>,
    /// These three are only for `organize`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filed_in: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub kept: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule_id: Option<RuleId>,
    pub next_step: NextStep,
}

impl Confirmed {
    pub fn done(count: usize, batch_id: Option<BatchId>, next_step: NextStep) -> Confirmed {
        let (filed_in, kept, rule_id) = Default::default();
        Confirmed { ok: true, reason: None, count, batch_id, filed_in, kept, rule_id, next_step }
    }

    pub fn unauthorized() -> Confirmed {
        let reason = Some(RefusalReason::AiNotAuthorized);
        Confirmed { ok: false, reason, ..Confirmed::done(0, None, ask_the_user()) }
    }
}

/// A note that a preview would replace.
#[derive(Serialize)]
pub struct ReplacedNote {
    id: String,
    note: String,
}

/// One of `count` replaced notes that must fit in a reply together. One that is cut ends in an ellipsis.
pub fn old_note(note: &str, count: usize) -> String {
    match cut(note, LETTERS_OF_ALL_NOTES / count.max(1)) {
        Cow::Borrowed(whole) => whole.into(),
        Cow::Owned(start) => start + "…",
    }
}

pub fn replaced_notes(state: &State, notes: &[(ItemIndex, &Text)]) -> Vec<ReplacedNote> {
    let view = |(at, note): &(ItemIndex, &Text)| ReplacedNote {
        id: state.short_id(*at).into(),
        note: old_note(note, notes.len().min(MOST_NOTES)),
    };
    notes.iter().take(MOST_NOTES).map(view).collect()
}

/// What `decide` did beside the verdicts.
#[derive(Default)]
pub struct SideEffects {
    /// The whole paths of the folders in which links were filed.
    pub filed_in: Vec<String>,
    pub replaced_notes: Vec<(ItemIndex, Text)>,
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
    side_effects: &SideEffects,
    housekeeping: Housekeeping,
    next_step: NextStep,
) -> Reply {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Payload<'a> {
        batch_id: Option<&'a BatchId>,
        results: Vec<Entry<'a>>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        filed_in: &'a [String],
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
        #[serde(skip_serializing_if = "Option::is_none")]
        replaced_note: Option<String>,
    }
    let replaced_note = |outcome: &MoveResult| {
        let item = outcome.ok()?.item;
        let (_, note) = side_effects.replaced_notes.iter().find(|(at, _)| *at == item)?;
        Some(old_note(note, side_effects.replaced_notes.len()))
    };
    let has_unknown_id =
        applied.outcomes.iter().any(|it| it.is_err_and(|it| it.why == RefusalReason::NotFound));
    let entries = ids.iter().zip(&applied.outcomes);
    let results = entries.map(|(id, outcome)| Entry {
        id,
        result: EntryResult::of(state, outcome),
        event_id: new_event_id(state, outcome),
        replaced_note: replaced_note(outcome),
    });
    Reply::json(&Payload {
        batch_id: applied.batch.as_ref(),
        results: results.collect(),
        filed_in: &side_effects.filed_in,
        footer: housekeeping.into_footer(next_step.and_if(has_unknown_id, USE_ITEM_ID)),
    })
}
