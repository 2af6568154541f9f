//! `undo` takes back single events, a whole batch, or whatever a filter selects.

use std::collections::BTreeSet;

use crate::actions::undo::{Part, UndoOutcome, undo};
use crate::collection::lifecycle::event_undo::{Filter, UndoTarget};
use crate::collection::lifecycle::{By, Refusal};
use crate::session::footer::Housekeeping;
use crate::tools::prelude::*;
use crate::tools::views::results::{self, EntryResult, NOTE};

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
        Param::text("batchId", "Undo all that one call changed."),
        Param::new("eventIds", ParamKind::Ids { most: 25 }, ""),
        Param::new(
            "filter",
            ParamKind::Object(FILTER),
            "Each link's latest event, and every edit, that matches all keys.",
        ),
        Param::flag("preview", "Show the outcome and change nothing."),
        Param::flag("force", "Also take back events that later ones followed."),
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
    /// How many changes were taken back.
    count: usize,
    failed_count: usize,
    #[serde(skip_serializing_if = "is_default")]
    withdrawn_count: usize,
    batch_id: Option<BatchId>,
    results: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// Filled in last, once the update has said what housekeeping did.
    #[serde(flatten)]
    footer: Option<Footer>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    /// Absent for an edit, which makes no event.
    #[serde(skip_serializing_if = "Option::is_none")]
    event_id: Option<String>,
    item_id: Option<ItemId>,
    /// Given for a folder, and for a link that is not an item. A preview gives it for every link.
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
    let Input { batch_id, mut event_ids, filter, preview, force, offset, actor_claim, note } =
        arguments.parse()?;
    if let Some(ids) = &mut event_ids {
        session.state()?.expand_ids(ids)?;
    }
    if offset > 0 && !preview {
        let rule = "offset is only for paging through a preview. Leave it out: an undo always \
            takes back everything that is selected";
        return Err(ToolError::bad_arguments(rule));
    }
    let target = target(event_ids, batch_id, filter)?;
    if let UndoTarget::Filter(Filter { source_id: Some(name), .. }) = &target {
        session.refuse_unknown_source(name)?;
    }
    let context = session.context()?;
    let mut call = session.call(&context, TOOL.name, actor_claim, note.as_deref())?;
    // A preview changes nothing, so the assistant needs no permission for it.
    call.auto_decide |= preview;
    session.read_collection(Freshness::Exact);
    let work = |state: &mut State, collection: &mut Collection| {
        let (batch_id, parts) = undo(state, &collection.catalog(state), &call, &target, force);
        let output = Output::of(state, batch_id, &parts, &target, preview, offset);
        let next_step = advise(state, &output, &parts, &target);
        Ok((output, if call.is_authorized() { next_step } else { results::ask_the_user() }))
    };
    let ((output, next_step), housekeeping) = if preview {
        (session.preview(&context, work)?, Housekeeping::default())
    } else {
        let (done, housekeeping, _) =
            session.update(&context, HousekeepingScope::ExpiryOnly, work)?;
        (done, housekeeping)
    };
    Ok(Reply::json(&Output { footer: Some(housekeeping.into_footer(next_step)), ..output }))
}

/// Exactly one of the three must be given. An empty `filter` beside one of the others is ignored,
/// because some clients fill in every argument.
fn target(
    events: Option<Vec<String>>,
    batch: Option<String>,
    filter: Option<Filter>,
) -> Result<UndoTarget, ToolError> {
    let is_filter_empty = filter == Some(Filter::default());
    let mistake = match (events, batch, filter.filter(|it| *it != Filter::default())) {
        (Some(ids), None, None) => return Ok(UndoTarget::Events(ids)),
        (None, Some(id), None) => return Ok(UndoTarget::Batch(BatchId(id.into()))),
        (None, None, Some(filter)) => return Ok(UndoTarget::Filter(filter)),
        (None, None, None) if is_filter_empty => {
            "filter needs at least one of: sourceId, sinceMs, untilMs, by"
        }
        _ => "give exactly one of eventIds, batchId and filter; stats lists the recent batches",
    };
    Err(ToolError::bad_arguments(mistake))
}

fn refusal(part: &Part) -> Option<RefusalReason> {
    if let UndoOutcome::Refused(why) = part.outcome { Some(why) } else { None }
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
        let entry = |(index, part): (usize, &Part)| {
            let item = part.item.map(|position| state.item(position));
            let event_id = match target {
                UndoTarget::Events(ids) => Some(ids[index].clone()),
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
            let (mut title, mut new_event_id) = (part.title.as_ref(), None);
            if preview {
                title = title.or(item.map(|item| &item.title));
            } else if let Some(moved) = part.moved {
                new_event_id = results::new_event_id(state, &Ok(moved));
            }
            Entry {
                event_id,
                item_id: item.map(|item| item.id.clone()),
                title: title.map(|title| cut(title, TITLE_LIMIT).into_owned()),
                result,
                new_event_id,
                withdrawn: part.outcome == UndoOutcome::Withdrawn,
                deleted_in_browser: part.lacks_a_copy,
                changed_in_browser: part.has_changed_copy,
            }
        };
        let count = |outcome| parts.iter().filter(|part| part.outcome == outcome).count();
        let page_end = offset.saturating_add(SHOWN);
        Output {
            preview,
            count: count(UndoOutcome::TakenBack),
            failed_count: parts.iter().filter_map(refusal).count(),
            withdrawn_count: count(UndoOutcome::Withdrawn),
            batch_id: if preview { None } else { batch_id },
            results: parts.iter().enumerate().skip(offset).take(SHOWN).map(entry).collect(),
            next_offset: if preview && page_end < parts.len() { Some(page_end) } else { None },
            footer: None,
        }
    }
}

fn way_forward(why: &RefusalReason) -> Option<&'static str> {
    Some(match why {
        RefusalReason::NotLatestEvent => {
            "For not-latest-event, undo the later event first or pass force."
        }
        RefusalReason::NothingToUndo => {
            "For nothing-to-undo, the link or folder is already as it was before the change."
        }
        RefusalReason::ChangedInBrowser => {
            "For changed-in-browser, the user has since unticked the change on the apply page, \
                edited the bookmark by hand or imported its tags into Firefox, and undo does not overrule the user."
        }
        RefusalReason::DeletedInBrowser => {
            "For deleted-in-browser, the user has since deleted the link or folder in the \
                browser, and undo does not overrule the user."
        }
        RefusalReason::FolderInsideItself => {
            "For folder-inside-itself, undo the later move of a folder first."
        }
        RefusalReason::StandsForAnotherCopy => {
            "For stands-for-another-copy, a merge added this bookmark, and the user's own copy \
                was later removed as its duplicate. Undo that removal first; history lists the \
                batches."
        }
        _ => return None,
    })
}

fn advise(state: &State, output: &Output, parts: &[Part], target: &UndoTarget) -> NextStep {
    let count = |test: fn(&Part) -> bool| parts.iter().filter(|part| test(part)).count();
    let changes = counted(output.count, "change");
    let changes_nothing = output.count + output.withdrawn_count == 0;
    let mut step = if changes_nothing && output.failed_count == 0 {
        NextStep::new("nothing-matched", why_nothing_matched(state, target))
    } else if changes_nothing {
        NextStep::new("check-results", "Nothing changed.")
    } else if output.preview {
        let why =
            format!("Nothing changed yet. Call again without preview to take back {changes}.");
        NextStep::new("confirm-undo", why)
    } else {
        // Undoing an edit or a merge moves no link to another layer.
        let has_moved_links = parts.iter().any(|part| part.moved.is_some());
        NextStep::new("undone", format!("Took back {changes}."))
            .and_if(has_moved_links, "Call today to see any link that returned to the queue.")
    };
    step =
        step.and_count(output.failed_count, "change", "{} cannot be taken back; see each reason.");
    for why in parts.iter().filter_map(refusal).collect::<BTreeSet<_>>() {
        step = step.and(way_forward(&why).map(String::from));
    }
    let withdrawn = "force cancels {} that later changes had already replaced, so the later \
        changes stay in effect.";
    let deleted =
        "The user has deleted {} in the browser, and what they deleted does not come back.";
    let changed =
        "The user has changed the address of {} in the browser, and the new address stays.";
    let untagged = "The holding folder no longer has {}, and the apply page cannot give tags or a \
        keyword to a bookmark that it creates again. This server keeps the tags and keywords, \
        and the clean file from export_clean carries them.";
    let browser_tags = "On {}, a tag did not change back, because the browser now has the tags \
        that way itself. To change it, call organize with addTags or removeTags.";
    step.and_count(output.withdrawn_count, "change", withdrawn)
        .and_count(count(|part| part.lacks_a_copy), "link", deleted)
        .and_count(count(|part| part.has_changed_copy), "link", changed)
        .and_count(count(|part| part.loses_tags), "tagged link", untagged)
        .and_count(count(|part| part.keeps_browser_tags), "link", browser_tags)
}

fn why_nothing_matched(state: &State, target: &UndoTarget) -> &'static str {
    match target {
        UndoTarget::Batch(id) if state.header.batches.iter().any(|it| it.batch_id == *id) => {
            "Nothing of that batch is left to take back: its links were restored, decided or merged again since."
        }
        UndoTarget::Batch(_) => {
            "No batch has that id. history lists them all, and stats the recent ones."
        }
        _ => "The filter matches no change that is still in effect.",
    }
}
