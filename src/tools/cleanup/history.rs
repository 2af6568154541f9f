//! `history` lists the batches with what has become of each, or the links of one batch.

use std::ops::RangeInclusive;

use crate::actions::history::{Accounts, Standing, batches};
use crate::actions::select::conditions::parse_period;
use crate::actions::select::listing::{self, ListOrder};
use crate::collection::lifecycle::Batch;
use crate::model::Zone;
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
        Param::text("since", "The first day to list, as 2026-06-30."),
        Param::text("until", "The last day to list."),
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
    /// The number of batches, or of links if one batch's links are listed.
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
    session.with_view(&context, &Evidence::default(), |view| {
        let (mut all, accounts) = (batches(view.state), Accounts::of(view.state, view.catalog));
        if let Some(id) = &input.batch_id {
            let Some(batch) = all.iter().find(|batch| batch.batch_id == *id) else {
                let rule =
                    "no batch has that batchId; call history without batchId to list the batches";
                return Err(ToolError::bad_arguments(rule));
            };
            return links_of(batch, &accounts, view, input.offset, cap);
        }
        let empty = match all.first() {
            Some(latest) => {
                format!(
                    "Nothing was done on those days. The latest batch was made on {}.",
                    latest.at
                )
            }
            None => "Nothing has been decided or changed yet.".into(),
        };
        all.retain(|batch| span.contains(&batch.at));
        let entries: Vec<_> =
            all.iter().skip(input.offset).take(PAGE).map(|it| Entry::of(it, &accounts)).collect();
        Ok(Reply::page(cap, all.len(), input.offset, PAGE, |page| {
            reply(&page, &entries[..page.entries.len()], None, &empty)
        }))
    })
}

/// From the start of the day `since` to the end of the day `until`. Either end may be open.
fn span(input: &Input, zone: Zone) -> Result<RangeInclusive<Timestamp>, ToolError> {
    let period = |name, text: &Option<String>| {
        let Some(text) = text else { return Ok(None) };
        let unreadable =
            || ToolError::bad_arguments(format!("{name} takes a date such as 2026-06-30"));
        parse_period(text.trim(), zone).map(Some).ok_or_else(unreadable)
    };
    let first = period("since", &input.since)?.map_or(Timestamp(i64::MIN), |days| days.start);
    let last = period("until", &input.until)?.map_or(Timestamp(i64::MAX), |days| days.end.plus(-1));
    if first > last {
        return Err(ToolError::bad_arguments("since is later than until"));
    }
    Ok(first..=last)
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
    view: View,
    offset: usize,
    cap: usize,
) -> Result<Reply, ToolError> {
    let items = accounts.get(&batch.batch_id).into_iter().flat_map(|account| &account.items);
    let ids = items.map(|at| view.state.item(*at).id.0.to_string()).collect();
    let selection = Selection::new(Where { ids: Some(ids), ..Where::default() }, Zone::UTC)?;
    let links = listing::links(&view, Some(&selection), ListOrder::Folder);
    let lines = lines_within(cap, &view, ReplyDetail::Brief, links.iter().skip(offset));
    let entry = [Entry::of(batch, accounts)];
    Ok(Reply::page(cap, links.len(), offset, lines.len(), |page| {
        let groups = groups(page.of(&links), &lines);
        reply(&page, &entry, Some(groups), "This batch changed only folders: see its summary.")
    }))
}

/// `why_empty` is the advice if the whole list is empty.
fn reply(page: &Page, batches: &[Entry], groups: Option<Vec<Group>>, why_empty: &str) -> Reply {
    let &Page { total, next_offset, .. } = page;
    let next_step = page.next_step().unwrap_or_else(|| match total {
        0 => NextStep::new("no-match", why_empty),
        _ => NextStep::new(
            "end-of-list",
            "To take a batch back, call undo with its batchId. To take back several, undo the \
                newest first.",
        ),
    });
    Reply::json(&Output { total, batches, groups, next_offset, next_step })
}
