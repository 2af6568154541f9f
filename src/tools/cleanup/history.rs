//! `history`: what was done when, and what has become of it.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::actions::history::{Accounts, Standing, batches};
use crate::actions::select::conditions::{Where, parse_period};
use crate::actions::select::evidence::Evidence;
use crate::actions::select::listing::{self, ListOrder};
use crate::actions::select::selection::Selection;
use crate::actions::select::view::View;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::{Batch, BatchId, State};
use crate::model::{Timestamp, Zone, is_default};
use crate::session::reply::{NextStep, past_the_end};
use crate::tools::param::OFFSET;
use crate::tools::prelude::*;
use crate::tools::views::item::ReplyDetail;
use crate::tools::views::link_list::{Group, groups, lines_within};

const PAGE: usize = 50;

pub const TOOL: Tool = Tool {
    name: "history",
    title: "What was done",
    description: "Every batch of changes, newest first, with a summary and whether it has reached the browser. undo takes its batchId.",
    effect: Effect::Reads,
    set: ToolSet::Cleanup,
    params: &[
        Param::text("since", "A local day, as 2026-06-30."),
        Param::text("until", "Included."),
        Param::text("batchId", "List this batch's links."),
        OFFSET,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    since: Option<String>,
    until: Option<String>,
    batch_id: Option<BatchId>,
    offset: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    /// Of the batches, or else of one's links.
    total: usize,
    batches: &'a [Entry<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    groups: Option<Vec<Group<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    next_step: NextStep,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    batch_id: &'a BatchId,
    at: Timestamp,
    tool: &'a str,
    summary: String,
    count: usize,
    status: Standing,
    #[serde(skip_serializing_if = "is_default")]
    left_by_you: usize,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let input: Input = arguments.parse()?;
    let (context, cap) = (session.context()?, session.reply_cap()?);
    let span = span(&input, context.zone)?;
    session.read_collection(Freshness::Recent);
    session.preview(&context, |state, collection| {
        let (catalog, state) = (&*collection.catalog(state), &*state);
        let (mut all, accounts) = (batches(state), Accounts::of(state, catalog));
        if let Some(id) = &input.batch_id {
            let batch = all.iter().find(|batch| batch.batch_id == *id);
            let unknown =
                || ToolError::breaks("no batch has that batchId; history without it lists them");
            return links_of(
                batch.ok_or_else(unknown)?,
                &accounts,
                state,
                catalog,
                input.offset,
                cap,
            );
        }
        let empty = match all.first() {
            Some(latest) => {
                format!("Nothing was done on those days. The latest batch is of {}.", latest.at)
            }
            None => "Nothing has been decided or changed yet.".into(),
        };
        all.retain(|batch| span.contains(&batch.at));
        let entries: Vec<_> =
            all.iter().skip(input.offset).take(PAGE).map(|it| Entry::of(it, &accounts)).collect();
        Ok(Reply::page(cap, all.len(), input.offset, PAGE, |page| {
            Reply::json(&Output {
                total: all.len(),
                batches: &entries[..page.entries.len()],
                groups: None,
                next_offset: page.next_offset,
                next_step: advise(all.len(), input.offset, page.next_offset, &empty),
            })
        }))
    })
}

fn span(
    Input { since, until, .. }: &Input,
    zone: Zone,
) -> Result<RangeInclusive<Timestamp>, ToolError> {
    let days = |name, text: &Option<String>| {
        let unreadable = || ToolError::breaks(format!("{name} takes a date such as 2026-06-30"));
        text.as_deref()
            .map(|text| parse_period(text.trim(), zone).ok_or_else(unreadable))
            .transpose()
    };
    let first = days("since", since)?.map_or(Timestamp(i64::MIN), |days| days.start);
    let last = days("until", until)?.map_or(Timestamp(i64::MAX), |days| days.end.plus(-1));
    if first > last {
        Err(ToolError::breaks("since is later than until"))
    } else {
        Ok(first..=last)
    }
}

impl<'a> Entry<'a> {
    fn of(batch: &'a Batch, accounts: &Accounts) -> Entry<'a> {
        let Batch { batch_id, at, tool, count, .. } = batch;
        let (summary, status) = (accounts.summary(batch), accounts.standing(batch_id));
        let left_by_you = accounts.left_by_you(batch_id);
        Entry { batch_id, at: *at, tool, summary, count: *count, status, left_by_you }
    }
}

fn links_of(
    batch: &Batch,
    accounts: &Accounts,
    state: &State,
    catalog: &Catalog,
    offset: usize,
    cap: usize,
) -> Result<Reply, ToolError> {
    let items = accounts.get(&batch.batch_id).into_iter().flat_map(|account| &account.items);
    let ids = items.map(|at| state.item(*at).id.0.to_string()).collect();
    let selection = Selection::new(Where { ids: Some(ids), ..Where::default() }, Zone::UTC)?;
    let view = View { state, catalog, evidence: &Evidence::default() };
    let links = listing::links(&view, Some(&selection), ListOrder::Folder);
    let lines = lines_within(cap, &view, ReplyDetail::Brief, links.iter().skip(offset));
    let entry = [Entry::of(batch, accounts)];
    Ok(Reply::page(cap, links.len(), offset, lines.len(), |page| {
        Reply::json(&Output {
            total: links.len(),
            batches: &entry,
            groups: Some(groups(&links[page.entries], &lines)),
            next_offset: page.next_offset,
            next_step: advise(
                links.len(),
                offset,
                page.next_offset,
                "It changed only folders: see its summary.",
            ),
        })
    }))
}

fn advise(total: usize, offset: usize, next_offset: Option<usize>, empty: &str) -> NextStep {
    match (next_offset, past_the_end(offset, total)) {
        (Some(next), _) => NextStep::next_page(next),
        (_, Some(why)) => NextStep::new("past-the-end", why),
        _ if total == 0 => NextStep::new("no-match", empty),
        _ => NextStep::new(
            "end-of-list",
            "undo takes a batchId back. Of several, undo the newest first.",
        ),
    }
}
