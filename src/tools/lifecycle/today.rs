//! `today`: the day's queue.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::call::item_view::{DETAIL, Detail, ItemView};
use crate::call::param::OFFSET;
use crate::call::reply::{NextStep, past_the_end};
use crate::catalog::Catalog;
use crate::cleanup::View;
use crate::lifecycle::drip::{Order, pull};
use crate::lifecycle::queue::{in_layer, watching_due_soon, watching_ran_out};
use crate::lifecycle::state::Status;
use crate::lifecycle::{ItemId, Position};
use crate::lifecycle::{Layer, State};
use crate::model::Timestamp;
use crate::model::text::counted;
use crate::model::text::cut;
use crate::tools::prelude::*;

const MAX_DUE: usize = 25;
const DUE_TEXT_LIMIT: usize = 200;

pub const TOOL: Tool = Tool {
    name: "today",
    title: "Today's queue",
    description: "The links waiting for a decision, soonest deadline first, each with its evidence of use. \
        Releases the day's batch if it is due. Suggest keep, watch or drop for each, and wait for the user.",
    effect: Effect::Adds,
    set: ToolSet::Lifecycle,
    params: &[
        Param::integer(
            "more",
            1,
            100,
            "Also start the clock on this many further links from the inbox.",
        ),
        Param::choice("order", Order::NAMES, "Which links more takes.").default("\"oldest\""),
        OFFSET,
        DETAIL,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    more: Option<usize>,
    order: Order,
    offset: usize,
    detail: Detail,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    count: usize,
    has_ever_intaken: bool,
    inbox_remaining: usize,
    watching_due_soon: usize,
    due_soon: Vec<Due<'a>>,
    items: Vec<ItemView<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    footer: &'a Footer,
}

/// A watch that is about to run out, or just has.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Due<'a> {
    id: &'a ItemId,
    title: String,
    url: Cow<'a, str>,
    state: Layer,
    due_at: Timestamp,
}

impl Due<'_> {
    fn of<'a>(
        state: &'a State,
        catalog: &Catalog,
        position: Position,
        context: &CallContext,
    ) -> Due<'a> {
        let item = state.item(position);
        Due {
            id: &item.id,
            title: cut(catalog.title_and_folder(state, position).0, DUE_TEXT_LIMIT).into_owned(),
            url: cut(&item.url, DUE_TEXT_LIMIT),
            state: item.layer,
            due_at: context.policy.deadline(item.layer, item.entered_at).unwrap_or(item.entered_at),
        }
    }
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { more, order, offset, detail } = arguments.parse()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let scans = session.read_collection(Freshness::Recent);
    let ((pulled, catalog), mut housekeeping, state) =
        session.update(&context, Upkeep::ExpiryAndDrip, |state, collection| {
            let pulled = more.map_or(Vec::new(), |count| pull(state, count, order, context.now.at));
            Ok((pulled, collection.catalog(state)))
        })?;
    housekeeping.add(state, &pulled);
    let queue = in_layer(state, Layer::Pending);
    let urls: Vec<_> =
        queue.iter().skip(offset).map(|position| state.item(*position).url.clone()).collect();
    let evidence = session.evidence_for(&scans, &urls);

    let state = session.last_state()?;
    let inbox_remaining = state.count(Status::can_drip);
    let mut due = watching_due_soon(state, &context.policy, context.now.at);
    let watching_due_soon = due.len();
    due.extend(watching_ran_out(state, context.now.at));
    let renewal =
        if context.can_sweep { " sweep with redecide keeps, drops or renews them." } else { "" };
    let reminder = (!due.is_empty()).then(|| {
        format!(
            "{} will time out within 3 days or just did: see dueSoon.{renewal}",
            counted(due.len(), "watched link")
        )
    });
    let failed = state.header.sources.iter().filter_map(|known| {
        Some(format!("The last intake could not read {} ({}).", known.id, known.failure.as_ref()?))
    });
    let warnings = few_warnings(failed);
    let unread = warnings
        .first()
        .map(|first| format!("{first} Its links may be missing here: call intake for what to do."));
    let next_step = advise(state, queue.len(), inbox_remaining, &context)
        .and(reminder)
        .and(unread)
        .and(context.backlog_hint(state));
    // The queue itself must have room.
    due.truncate(MAX_DUE.min(cap / 2000));
    let footer = housekeeping.then(next_step.and(past_the_end(offset, queue.len())));
    Ok(Reply::page(cap, queue.len(), offset, usize::MAX, |page| {
        let detail = if page.is_abridged { Detail::Brief } else { detail };
        let view = |at: &usize| {
            let view = View { state, catalog: &catalog, evidence: &evidence };
            ItemView::of(state, &catalog, *at, detail, &context).with_evidence(view, *at)
        };
        Reply::json(&Output {
            count: queue.len(),
            has_ever_intaken: state.has_ever_intaken(),
            inbox_remaining,
            watching_due_soon,
            due_soon: due.iter().map(|at| Due::of(state, &catalog, *at, &context)).collect(),
            warnings: &warnings,
            items: queue[page.entries].iter().map(view).collect(),
            next_offset: page.next_offset,
            footer: &footer,
        })
    }))
}

fn advise(
    state: &State,
    pending: usize,
    inbox_remaining: usize,
    context: &CallContext,
) -> NextStep {
    if pending > 0 {
        return NextStep::new(
            "triage-these",
            "Suggest keep, watch or drop for each, wait for the user, then call decide.",
        );
    }
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let timed_out = state.count(Status::has_timed_out);
    let timed_out = (timed_out > 0).then(|| {
        let or_sweep = if context.can_sweep { ", or decide them with sweep" } else { "" };
        format!(
            "{} timed out undecided: see list_layer lapsed, and bring them back with \
             restore{or_sweep}.",
            counted(timed_out, "link")
        )
    });
    let gone = state.count(|status| status.layer == Layer::Inbox) - inbox_remaining;
    let gone = (gone > 0).then(|| {
        format!("{} in the inbox left the browser, and will not come up.", counted(gone, "link"))
    });
    let step = if inbox_remaining > 0 {
        let why = format!(
            "The queue is empty, with {} in the inbox. The next batch comes tomorrow, and nothing sends a \
             reminder; today with more takes some now.",
            counted(inbox_remaining, "link")
        );
        NextStep::new("come-back-tomorrow", why)
    } else if state.items().is_empty() {
        NextStep::new(
            "all-caught-up",
            "The sources that were read hold no bookmarks, so there is nothing to decide.",
        )
    } else {
        NextStep::new("all-caught-up", "Nothing is waiting in the queue.")
    };
    step.and(timed_out).and(gone)
}
