//! `undo`: take back events, a batch, or whatever a filter selects.

use serde::{Deserialize, Serialize};

use crate::call::footer::Housekeeping;
use crate::call::results::{self, ACTOR_CLAIM, EntryResult, NOTE};

use crate::call::param::{Kind, UNBOUNDED};
use crate::call::reply::NextStep;

use crate::lifecycle::decide::Call;
use crate::lifecycle::undo::{Filter, Target, undo};
use crate::lifecycle::{Actor, BatchId, By, ItemId, State};
use crate::model::text::counted;
use crate::tools::prelude::*;

const SHOWN: usize = 25;

const FILTER: &[Param] = &[
    Param::text("sourceId", "A browser or source id."),
    Param::integer("sinceMs", 0, UNBOUNDED, "Unix milliseconds, inclusive."),
    Param::integer("untilMs", 0, UNBOUNDED, "Unix milliseconds, inclusive."),
    Param::choice("by", By::NAMES, ""),
];

pub const TOOL: Tool = Tool {
    name: "undo",
    title: "Undo",
    description: "Take back changes: each link returns to its state before the event, with a fresh clock. Give \
        one of batchId, eventIds or filter. History is kept, so an undo can be undone. Preview a filter first.",
    effect: Effect::Adds,
    set: ToolSet::Lifecycle,
    params: &[
        Param::text("batchId", "A whole decide, sweep, restore or undo call, of any size."),
        Param::new("eventIds", Kind::Ids { most: 25 }, "Single events."),
        Param::new(
            "filter",
            Kind::Object(FILTER),
            "Each link's latest event, if it matches all keys.",
        ),
        Param::boolean("preview", "Show the outcome and change nothing.").default("false"),
        Param::boolean("force", "Also take back events that later ones followed.").default("false"),
        ACTOR_CLAIM,
        NOTE,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    batch_id: Option<String>,
    event_ids: Option<Vec<String>>,
    filter: Option<Filter>,
    preview: bool,
    force: bool,
    actor_claim: Option<Actor>,
    note: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    preview: bool,
    /// The events taken back.
    count: usize,
    failed_count: usize,
    batch_id: Option<BatchId>,
    results: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    event_id: String,
    item_id: Option<ItemId>,
    #[serde(flatten)]
    result: EntryResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_event_id: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    #[derive(Serialize)]
    struct Payload {
        #[serde(flatten)]
        output: Output,
        #[serde(flatten)]
        footer: Footer,
    }
    let Input { batch_id, event_ids, filter, preview, force, actor_claim, note } =
        arguments.parse()?;
    let target = target(event_ids, batch_id, filter)?;
    if let Target::Filter(Filter { source_id: Some(name), .. }) = &target {
        session.refuse_unknown_source(name)?;
    }
    let context = session.context()?;
    let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
    // Looking needs no permission.
    call.auto_decide |= preview;
    let scans = session.read_collection().scans;
    let work = |state: &mut State| Ok(take_back(state, &call, &target, force, preview));
    let (output, housekeeping) = if preview {
        (session.rehearse(&context, &scans, work)?, Housekeeping::default())
    } else {
        let (output, housekeeping, _) =
            session.update(&context, Upkeep::ExpiryOnly, &scans, work)?;
        (output, housekeeping)
    };
    let next_step =
        if call.is_authorized() { advise(&output, &target) } else { results::ask_the_user() };
    Ok(Reply::json(&Payload { output, footer: housekeeping.then(next_step) }))
}

fn target(
    events: Option<Vec<String>>,
    batch: Option<String>,
    filter: Option<Filter>,
) -> Result<Target, ToolError> {
    let mistake = match (events, batch, filter) {
        (Some(ids), None, None) => return Ok(Target::Events(ids)),
        (None, Some(id), None) => return Ok(Target::Batch(id)),
        (None, None, Some(filter)) if filter != Filter::default() => {
            return Ok(Target::Filter(filter));
        }
        (None, None, Some(_)) => "filter needs at least one of: sourceId, sinceMs, untilMs, by",
        _ => "give exactly one of eventIds, batchId and filter; stats lists the recent batches",
    };
    Err(ToolError::breaks(mistake))
}

fn take_back(
    state: &mut State,
    call: &Call,
    target: &Target,
    force: bool,
    preview: bool,
) -> Output {
    let (events, applied) = undo(state, call, target, force);
    let entry = |(place, (event, outcome)): (usize, (&Option<(usize, usize)>, _))| Entry {
        event_id: match (target, event) {
            (Target::Events(ids), _) => ids[place].clone(),
            (_, found) => {
                found.map(|(item, index)| state.item(item).event_id(index)).unwrap_or_default()
            }
        },
        item_id: event.map(|(item, _)| state.item(item).id.clone()),
        result: EntryResult::of(state, outcome),
        new_event_id: results::new_event_id(state, outcome).filter(|_| !preview),
    };
    let results = events.iter().zip(&applied.outcomes).enumerate().take(SHOWN).map(entry).collect();
    let count = applied.outcomes.iter().flatten().count();
    Output {
        preview,
        count,
        failed_count: events.len() - count,
        batch_id: applied.batch.filter(|_| !preview),
        results,
    }
}

fn advise(output: &Output, target: &Target) -> NextStep {
    let failed = (output.failed_count > 0).then(|| {
        let count = counted(output.failed_count, "event");
        format!("{count} cannot be taken back; see each reason. For not-latest-event, undo the later event first or pass force.")
    });
    let count = counted(output.count, "event");
    match target {
        Target::Batch(_) if output.results.is_empty() => {
            NextStep::new("nothing-matched", "No batch has that id. stats lists the recent ones.")
        }
        _ if output.results.is_empty() => {
            NextStep::new("nothing-matched", "No event that still stands matches the filter.")
        }
        _ if output.count == 0 => NextStep::new("check-results", "Nothing changed.").and(failed),
        _ if output.preview => NextStep::new(
            "confirm-undo",
            format!("Nothing changed yet. Call again without preview to take back {count}."),
        )
        .and(failed),
        _ => NextStep::new(
            "undone",
            format!("Took back {count}. Links that returned to the queue are in today."),
        )
        .and(failed),
    }
}
