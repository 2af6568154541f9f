//! `undo`: take back events, a batch, or whatever a filter selects.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::actions::undo::{Part, UndoOutcome, undo};
use crate::collection::lifecycle::event_undo::{Filter, UndoTarget};
use crate::collection::lifecycle::{Actor, BatchId, By, ItemId, Refusal, RefusalReason, State};
use crate::model::is_default;
use crate::model::text::{counted, cut};
use crate::session::Collection;
use crate::session::footer::Housekeeping;
use crate::session::reply::NextStep;
use crate::tools::param::{OFFSET, ParamKind, UNBOUNDED};
use crate::tools::prelude::*;
use crate::tools::views::results::{self, ACTOR_CLAIM, EntryResult, NOTE};

const SHOWN: usize = 25;
const TITLE_LIMIT: usize = 100;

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
    effect: Effect::Replaces,
    set: ToolSet::Lifecycle,
    params: &[
        Param::text("batchId", "A whole call, of any size."),
        Param::new("eventIds", ParamKind::Ids { most: 25 }, "Single events."),
        Param::new(
            "filter",
            ParamKind::Object(FILTER),
            "Each link's latest event, and every edit, that matches all keys.",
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
    /// What was taken back.
    count: usize,
    failed_count: usize,
    #[serde(skip_serializing_if = "is_default")]
    withdrawn_count: usize,
    batch_id: Option<BatchId>,
    results: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip)]
    refusals: BTreeSet<RefusalReason>,
    #[serde(skip)]
    deleted_count: usize,
    #[serde(skip)]
    changed_count: usize,
    #[serde(skip)]
    untagged_count: usize,
    #[serde(skip)]
    is_known_batch: bool,
    /// Whether some link changed its layer, which no undo of an edit or a merge does.
    #[serde(skip)]
    has_moved_links: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    /// An edit is no event.
    #[serde(skip_serializing_if = "Option::is_none")]
    event_id: Option<String>,
    item_id: Option<ItemId>,
    /// Of a folder, or of a link that is no item. In a preview, of every link.
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    #[serde(flatten)]
    result: EntryResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_event_id: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    withdrawn: bool,
    #[serde(skip_serializing_if = "is_default")]
    deleted_in_browser: bool,
    #[serde(skip_serializing_if = "is_default")]
    changed_in_browser: bool,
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
    let is_filler = |filter: &Filter| {
        *filter == Filter::default() && (batch_id.is_some() || event_ids.is_some())
    };
    let filter = filter.filter(|filter| !is_filler(filter));
    let target = target(event_ids, batch_id, filter)?;
    if let UndoTarget::Filter(Filter { source_id: Some(name), .. }) = &target {
        session.refuse_unknown_source(name)?;
    }
    let context = session.context()?;
    let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
    // Looking needs no permission.
    call.auto_decide |= preview;
    session.read_collection(Freshness::Exact);
    let work = |state: &mut State, collection: &mut Collection| {
        let (batch_id, parts) = undo(state, &collection.catalog(state), &call, &target, force);
        Ok(Output::of(state, batch_id, &parts, &target, preview, offset))
    };
    let (output, housekeeping) = if preview {
        (session.preview(&context, work)?, Housekeeping::default())
    } else {
        let (output, housekeeping, _) =
            session.update(&context, HousekeepingScope::ExpiryOnly, work)?;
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
) -> Result<UndoTarget, ToolError> {
    let mistake = match (events, batch, filter) {
        (Some(ids), None, None) => return Ok(UndoTarget::Events(ids)),
        (None, Some(id), None) => return Ok(UndoTarget::Batch(BatchId(id.into()))),
        (None, None, Some(filter)) if filter != Filter::default() => {
            return Ok(UndoTarget::Filter(filter));
        }
        (None, None, Some(_)) => "filter needs at least one of: sourceId, sinceMs, untilMs, by",
        _ => "give exactly one of eventIds, batchId and filter; stats lists the recent batches",
    };
    Err(ToolError::breaks(mistake))
}

impl Output {
    fn of(
        state: &State,
        batch_id: Option<BatchId>,
        parts: &[Part],
        target: &UndoTarget,
        preview: bool,
        offset: usize,
    ) -> Output {
        let refusal = |part: &Part| {
            if let UndoOutcome::Refused(why) = part.outcome { Some(why) } else { None }
        };
        let entry = |(place, part): (usize, &Part)| {
            let item = part.item.map(|position| state.item(position));
            let event_id = match target {
                UndoTarget::Events(ids) => Some(ids[place].clone()),
                _ => item.zip(part.event).map(|(item, event)| item.event_id(event)),
            };
            let result = match (part.moved, refusal(part)) {
                (Some(moved), _) => EntryResult::of(state, &Ok(moved)),
                (None, Some(why))
                    if part.event.is_some() && why != RefusalReason::AiNotAuthorized =>
                {
                    EntryResult::of(state, &Err(Refusal { why, item: part.item }))
                }
                (None, refusal) => EntryResult::of_edit(refusal),
            };
            Entry {
                event_id,
                item_id: item.map(|item| item.id.clone()),
                title: (part.title.as_ref().or(item.filter(|_| preview).map(|item| &item.title)))
                    .map(|title| cut(title, TITLE_LIMIT).into_owned()),
                result,
                new_event_id: part
                    .moved
                    .filter(|_| !preview)
                    .and_then(|moved| results::new_event_id(state, &Ok(moved))),
                withdrawn: part.outcome == UndoOutcome::Withdrawn,
                deleted_in_browser: part.lacks_a_copy,
                changed_in_browser: part.has_changed_copy,
            }
        };
        let count = |outcome| parts.iter().filter(|part| part.outcome == outcome).count();
        Output {
            preview,
            count: count(UndoOutcome::TakenBack),
            failed_count: parts.iter().filter_map(refusal).count(),
            withdrawn_count: count(UndoOutcome::Withdrawn),
            batch_id: batch_id.filter(|_| !preview),
            results: parts.iter().enumerate().skip(offset).take(SHOWN).map(entry).collect(),
            next_offset: Some(offset.saturating_add(SHOWN))
                .filter(|next| preview && *next < parts.len()),
            refusals: parts.iter().filter_map(refusal).collect(),
            deleted_count: parts.iter().filter(|part| part.lacks_a_copy).count(),
            changed_count: parts.iter().filter(|part| part.has_changed_copy).count(),
            untagged_count: parts.iter().filter(|part| part.loses_tags).count(),
            has_moved_links: parts.iter().any(|part| part.moved.is_some()),
            is_known_batch: matches!(target, UndoTarget::Batch(id) if state.header.batches.iter().any(|it| it.batch_id == *id)),
        }
    }
}

fn way_forward(why: &RefusalReason) -> Option<&'static str> {
    Some(match why {
        RefusalReason::NotLatestEvent => {
            "For not-latest-event, undo the later event first or pass force."
        }
        RefusalReason::NothingToUndo => "For nothing-to-undo, it is already as it was before.",
        RefusalReason::ChangedInBrowser => {
            "For changed-in-browser, the user has since unticked it, or changed it by hand, which stands."
        }
        RefusalReason::DeletedInBrowser => {
            "For deleted-in-browser, the user has since deleted it, which stands."
        }
        RefusalReason::FolderInsideItself => {
            "For folder-inside-itself, undo the later move of a folder first."
        }
        RefusalReason::StandsForAnotherCopy => {
            "For stands-for-another-copy, the user's own copy was removed in its favour: undo that first."
        }
        _ => return None,
    })
}

fn advise(output: &Output, target: &UndoTarget) -> NextStep {
    let failed = (output.failed_count > 0).then(|| {
        let count = format!(
            "{} cannot be taken back; see each reason.",
            counted(output.failed_count, "change")
        );
        output
            .refusals
            .iter()
            .filter_map(way_forward)
            .fold(count, |said, way| format!("{said} {way}"))
    });
    let withdrawn = (output.withdrawn_count > 0).then(|| {
        format!(
            "force withdraws {} that later ones cover, so nothing of that comes back.",
            counted(output.withdrawn_count, "change")
        )
    });
    let deleted = (output.deleted_count > 0).then(|| {
        format!(
            "The user has deleted {} in the browser, and what they deleted does not come back.",
            counted(output.deleted_count, "link")
        )
    });
    let changed = (output.changed_count > 0).then(|| {
        format!(
            "The user has changed the address of {} in the browser, and that change stands.",
            counted(output.changed_count, "link")
        )
    });
    let untagged = (output.untagged_count > 0).then(|| {
        format!(
            "The holding folder no longer has {}, and the page cannot give tags or a keyword to what \
             it makes anew. Our record keeps them, and the clean file carries them.",
            counted(output.untagged_count, "tagged link")
        )
    });
    let count = counted(output.count, "change");
    let changes_nothing = output.count + output.withdrawn_count == 0;
    let step = match target {
        UndoTarget::Batch(_)
            if changes_nothing && output.failed_count == 0 && output.is_known_batch =>
        {
            NextStep::new(
                "nothing-matched",
                "Nothing of that batch is left to take back: its links were restored, decided or merged again since.",
            )
        }
        UndoTarget::Batch(_) if changes_nothing && output.failed_count == 0 => {
            NextStep::new("nothing-matched", "No batch has that id. stats lists the recent ones.")
        }
        _ if changes_nothing && output.failed_count == 0 => {
            NextStep::new("nothing-matched", "No event that still stands matches the filter.")
        }
        _ if changes_nothing => NextStep::new("check-results", "Nothing changed."),
        _ if output.preview => NextStep::new(
            "confirm-undo",
            format!("Nothing changed yet. Call again without preview to take back {count}."),
        ),
        _ => NextStep::new("undone", format!("Took back {count}.")).and(
            output
                .has_moved_links
                .then(|| "Any link that returned to the queue is in today.".into()),
        ),
    };
    step.and(failed).and(withdrawn).and(deleted).and(changed).and(untagged)
}
