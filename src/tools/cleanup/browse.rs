//! `browse`: the collection, cheap enough to read whole.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::call::conditions::DESCRIBED_WHERE;
use crate::call::item_view::Detail;
use crate::call::link_line::link_line;
use crate::call::param::{OFFSET, UNBOUNDED};
use crate::call::reply::{NextStep, Page, TEXT_LIMIT, past_the_end};
use crate::catalog::Presence;
use crate::cleanup::View;
use crate::cleanup::conditions::Where;
use crate::cleanup::listing::{self, FolderCount, Listed, Order};
use crate::lifecycle::{LapsedBy, Layer, State};
use crate::model::text::{counted, cut};
use crate::model::{Timestamp, is_default, named_enum};
use crate::tools::prelude::*;

/// A URL that is cut cannot be opened.
const URL_LIMIT: usize = 2000;

named_enum! {
    Show { Links = "links", Folders = "folders" }
}

pub const TOOL: Tool = Tool {
    name: "browse",
    title: "Browse links and folders",
    description: "Read the collection cheaply, after intake: about 500 links a page, each as its short id, title, \
        site and any verdict, under its folder. Every tool takes the short ids. Shows waiting edits, and changes nothing.",
    effect: Effect::Reads,
    set: ToolSet::Cleanup,
    params: &[
        DESCRIBED_WHERE,
        Param::choice("view", Show::NAMES, "").default("\"links\""),
        Param::choice("order", Order::NAMES, "random stays the same all day.")
            .default("\"folder\""),
        Param::choice("detail", Detail::NAMES, "full adds each URL, date and note.")
            .default("\"brief\""),
        Param::integer("limit", 1, UNBOUNDED, "Default: all that fit."),
        OFFSET,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "where")]
    conditions: Option<Where>,
    view: Show,
    order: Order,
    detail: Detail,
    limit: Option<usize>,
    offset: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    total: usize,
    #[serde(flatten)]
    list: List<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum List<'a> {
    Groups(Vec<Group<'a>>),
    Folders(&'a [FolderCount]),
}

#[derive(Serialize)]
struct Group<'a> {
    folder: Option<String>,
    links: Vec<&'a RawValue>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FullLink<'a> {
    id: &'a str,
    title: Cow<'a, str>,
    url: Cow<'a, str>,
    added_at: Option<Timestamp>,
    state: Layer,
    #[serde(skip_serializing_if = "Option::is_none")]
    lapsed_by: Option<LapsedBy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "is_default")]
    read: bool,
    #[serde(skip_serializing_if = "is_default")]
    source_gone: bool,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, view: show, order, detail, limit, offset } = arguments.parse()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let scans = session.read_collection(Freshness::Exact);
    // An empty `where` is harmless here.
    let selection = session.optional_selection(conditions)?;
    let (evidence, warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    session.preview(&context, |state, collection| {
        let catalog = collection.catalog(state);
        let view = View { state, catalog: &catalog, evidence: &evidence };
        let not_taken_in = catalog.entry_count() - state.items().len();
        let reply = |total, page: Page, list| {
            let next_step = advise(state, total, offset, page.next_offset, not_taken_in);
            Reply::json(&Output {
                total,
                list,
                next_offset: page.next_offset,
                warnings: &warnings,
                next_step,
            })
        };
        let limit = limit.unwrap_or(usize::MAX);
        if show == Show::Folders {
            let mut folders = listing::folders(&view, selection.as_ref());
            for path in folders.iter_mut().filter_map(|folder| folder.path.as_mut()) {
                if let Cow::Owned(shorter) = cut(path, TEXT_LIMIT) {
                    *path = shorter;
                }
            }
            return Ok(Reply::page(cap, folders.len(), offset, limit, |page| {
                let list = List::Folders(&folders[page.entries.clone()]);
                reply(folders.len(), page, list)
            }));
        }
        let mut links = listing::links(&view, selection.as_ref(), order);
        if order == Order::Random {
            listing::shuffle(&mut links, state, context.now.date);
        }
        let lines = lines_within(cap, state, detail, links.iter().skip(offset).take(limit));
        Ok(Reply::page(cap, links.len(), offset, lines.len(), |page| {
            let list = List::Groups(groups(&links[page.entries.clone()], &lines));
            reply(links.len(), page, list)
        }))
    })
}

/// As many lines as could fit, made once for all the tries at filling a page.
fn lines_within<'a>(
    cap: usize,
    state: &State,
    detail: Detail,
    links: impl Iterator<Item = &'a Listed<'a>>,
) -> Vec<Box<RawValue>> {
    let mut bytes = 0;
    let lines = links.flat_map(|link| match detail {
        Detail::Brief => to_raw_value(&link_line(state, link.position, &link.copy.title)),
        Detail::Full => to_raw_value(&FullLink::of(state, link)),
    });
    let fitting = lines.take_while(|line| {
        let has_room = bytes < cap;
        bytes += line.get().len();
        has_room
    });
    fitting.collect()
}

impl<'a> FullLink<'a> {
    fn of(state: &'a State, &Listed { position, copy }: &Listed<'a>) -> FullLink<'a> {
        let (item, status) = (state.item(position), state.status(position));
        FullLink {
            id: state.short_id(position),
            title: cut(&copy.title, TEXT_LIMIT),
            url: cut(&item.url, URL_LIMIT),
            added_at: item.added_at,
            state: item.layer,
            lapsed_by: status.lapsed_by,
            note: item.latest_note().map(|note| cut(note, TEXT_LIMIT)),
            read: status.is_read,
            source_gone: copy.presence == Presence::Gone,
        }
    }
}

/// `lines` start with those of `links`.
fn groups<'a>(links: &[Listed], lines: &'a [Box<RawValue>]) -> Vec<Group<'a>> {
    let mut lines = lines.iter().map(|line| &**line);
    let group = |run: &[Listed]| Group {
        folder: run[0]
            .copy
            .folder
            .as_ref()
            .map(|folder| cut(&folder.typed(), TEXT_LIMIT).into_owned()),
        links: lines.by_ref().take(run.len()).collect(),
    };
    links.chunk_by(|a, b| a.copy.folder == b.copy.folder).map(group).collect()
}

fn advise(
    state: &State,
    total: usize,
    offset: usize,
    next_offset: Option<usize>,
    not_taken_in: usize,
) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let step = match (next_offset, past_the_end(offset, total)) {
        (Some(next), _) => {
            NextStep::new("next-page", format!("There is more: call again with offset {next}."))
        }
        (_, Some(why)) => NextStep::new("past-the-end", why),
        _ if total > 0 => NextStep::new(
            "end-of-list",
            "That is all. sweep decides about links, and organize files them.",
        ),
        _ => NextStep::new(
            "no-match",
            "No link meets all the conditions. One that has left its browser shows only with ids, \
             layer, decidedSince or sourceGone.",
        ),
    };
    step.and((not_taken_in > 0).then(|| {
        format!("{} will show only after today or an intake.", counted(not_taken_in, "newer link"))
    }))
}
