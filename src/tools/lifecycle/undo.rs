//! `undo`: take back events, a batch, or whatever a filter selects.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::call::footer::Housekeeping;
use crate::call::param::{Kind, OFFSET, UNBOUNDED};
use crate::call::reply::NextStep;
use crate::call::results::{self, ACTOR_CLAIM, EntryResult, NOTE};
use crate::lifecycle::Outcome;
use crate::lifecycle::changes::Ground;
use crate::lifecycle::decide::Call;
use crate::lifecycle::undo::{EventRef, Filter, Target, undo};
use crate::lifecycle::undo_edits::{UndoneEdit, undo_edits};
use crate::lifecycle::{Actor, BatchId, By, ItemId, State};
use crate::model::Scan;
use crate::model::text::counted;
use crate::plan::cover::cover_drops;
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
        Param::text("batchId", "A whole call, of any size."),
        Param::new("eventIds", Kind::Ids { most: 25 }, "Single events."),
        Param::new(
            "filter",
            Kind::Object(FILTER),
            "Each link's latest event, if it matches all keys.",
        ),
        Param::boolean("preview", "Show the outcome and change nothing.").default("false"),
        Param::boolean("force", "Also take back events that later ones followed.").default("false"),
        OFFSET,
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
    offset: usize,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    /// An edit is no event.
    #[serde(skip_serializing_if = "Option::is_none")]
    event_id: Option<String>,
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
    let Input { batch_id, mut event_ids, filter, preview, force, offset, actor_claim, note } =
        arguments.parse()?;
    if let Some(ids) = &mut event_ids {
        session.state()?.expand_ids(ids)?;
    }
    if offset > 0 && !preview {
        return Err(ToolError::breaks(
            "offset pages a preview; an undo itself always takes back all",
        ));
    }
    let target = target(event_ids, batch_id, filter)?;
    if let Target::Filter(Filter { source_id: Some(name), .. }) = &target {
        session.refuse_unknown_source(name)?;
    }
    let context = session.context()?;
    let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
    // Looking needs no permission.
    call.auto_decide |= preview;
    let scans = session.read_collection().scans;
    let work = |state: &mut State| {
        let (batch_id, outcomes) = take_back(state, &scans, &call, &target, force);
        Ok(Output::of(state, batch_id, &outcomes, &target, preview, offset))
    };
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

enum Undone {
    Event(Option<EventRef>, Outcome),
    Edit(UndoneEdit),
}

fn take_back(
    state: &mut State,
    scans: &[Scan],
    call: &Call,
    target: &Target,
    force: bool,
) -> (Option<BatchId>, Vec<Undone>) {
    let (events, applied) = undo(state, call, target, force);
    cover_drops(state, scans, &applied.outcomes, Ground::Unsaved, call.at);
    let moved: HashSet<_> = applied.outcomes.iter().flatten().map(|done| done.item).collect();
    let mut outcomes: Vec<_> = events
        .into_iter()
        .zip(applied.outcomes)
        .map(|(event, outcome)| Undone::Event(event, outcome))
        .collect();
    if let Target::Batch(id) = target {
        // A saved link and its tags are one change.
        let is_separate =
            |own: &UndoneEdit| own.edit.is_none_or(|(item, _)| !moved.contains(&item));
        outcomes.extend(
            undo_edits(state, call, id, force).into_iter().filter(is_separate).map(Undone::Edit),
        );
    }
    (call.close(state, outcomes.iter().filter(|own| own.is_ok()).count()), outcomes)
}

impl Undone {
    fn is_ok(&self) -> bool {
        match self {
            Undone::Event(_, outcome) => outcome.is_ok(),
            Undone::Edit(own) => own.refusal.is_none(),
        }
    }
}

impl Output {
    fn of(
        state: &State,
        batch_id: Option<BatchId>,
        outcomes: &[Undone],
        target: &Target,
        preview: bool,
        offset: usize,
    ) -> Output {
        let entry = |(place, own): (usize, &Undone)| match own {
            Undone::Event(event, outcome) => Entry {
                event_id: match target {
                    Target::Events(ids) => Some(ids[place].clone()),
                    _ => event.map(|(item, index)| state.item(item).event_id(index)),
                },
                item_id: event.map(|(item, _)| state.item(item).id.clone()),
                result: EntryResult::of(state, outcome),
                new_event_id: results::new_event_id(state, outcome).filter(|_| !preview),
            },
            Undone::Edit(UndoneEdit { edit, refusal }) => Entry {
                event_id: None,
                item_id: edit.map(|(item, _)| state.item(item).id.clone()),
                result: EntryResult::of_edit(*refusal),
                new_event_id: None,
            },
        };
        let count = outcomes.iter().filter(|own| own.is_ok()).count();
        Output {
            preview,
            count,
            failed_count: outcomes.len() - count,
            batch_id: batch_id.filter(|_| !preview),
            results: outcomes.iter().enumerate().skip(offset).take(SHOWN).map(entry).collect(),
            next_offset: Some(offset.saturating_add(SHOWN))
                .filter(|next| preview && *next < outcomes.len()),
        }
    }
}

fn advise(output: &Output, target: &Target) -> NextStep {
    let failed = (output.failed_count > 0).then(|| {
        let count = counted(output.failed_count, "change");
        format!("{count} cannot be taken back; see each reason. For not-latest-event, undo the later event first or pass force.")
    });
    let count = counted(output.count, "change");
    match target {
        Target::Batch(_) if output.count + output.failed_count == 0 => {
            NextStep::new("nothing-matched", "No batch has that id. stats lists the recent ones.")
        }
        _ if output.count + output.failed_count == 0 => {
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
            format!("Took back {count}. Any link that returned to the queue is in today."),
        )
        .and(failed),
    }
}
