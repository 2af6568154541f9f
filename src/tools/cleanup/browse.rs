//! `browse`: the collection, cheap enough to read whole.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::actions::select::conditions::Where;
use crate::actions::select::listing::{self, FolderCount, ListOrder};
use crate::actions::select::rankings::{TopicCount, by_tag, by_topic};
use crate::actions::select::view::View;
use crate::collection::lifecycle::State;
use crate::model::named_enum;
use crate::model::text::{counted, cut};
use crate::session::reply::{NextStep, Page, TEXT_LIMIT, past_the_end};
use crate::tools::param::{OFFSET, UNBOUNDED};
use crate::tools::prelude::*;
use crate::tools::views::item::ReplyDetail;
use crate::tools::views::link_list::{Group, groups, lines_within};
use crate::tools::views::ranking::{Top, top_of};
use crate::tools::where_param::DESCRIBED_WHERE;

named_enum! {
    Show { Links = "links", Folders = "folders", Tags = "tags", Topics = "topics" }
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
        Param::choice("view", Show::NAMES, "topics says what the links are about.")
            .default("\"links\""),
        Param::choice("order", ListOrder::NAMES, "random stays the same all day.")
            .default("\"folder\""),
        Param::choice("detail", ReplyDetail::NAMES, "full adds each URL, date and note.")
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
    order: ListOrder,
    detail: ReplyDetail,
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
    Tags(Vec<Top<'a>>),
    Topics(&'a [TopicCount]),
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
            let next_step = advise(state, show, total, offset, page.next_offset, not_taken_in);
            Reply::json(&Output {
                total,
                list,
                next_offset: page.next_offset,
                warnings: &warnings,
                next_step,
            })
        };
        let limit = limit.unwrap_or(usize::MAX);
        if show == Show::Tags {
            let tags = by_tag(&view, &view.select(selection.as_ref()));
            return Ok(Reply::page(cap, tags.len(), offset, limit, |page| {
                let list =
                    List::Tags(top_of(&tags[page.entries.clone()], "tag", usize::MAX, TEXT_LIMIT));
                reply(tags.len(), page, list)
            }));
        }
        if show == Show::Topics {
            let topics = by_topic(&view, selection.as_ref());
            return Ok(Reply::page(cap, topics.len(), offset, limit, |page| {
                let list = List::Topics(&topics[page.entries.clone()]);
                reply(topics.len(), page, list)
            }));
        }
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
        if order == ListOrder::Random {
            listing::shuffle(&mut links, state, context.now.date);
        }
        let lines = lines_within(cap, &view, detail, links.iter().skip(offset).take(limit));
        Ok(Reply::page(cap, links.len(), offset, lines.len(), |page| {
            let list = List::Groups(groups(&links[page.entries.clone()], &lines));
            reply(links.len(), page, list)
        }))
    })
}

fn advise(
    state: &State,
    show: Show,
    total: usize,
    offset: usize,
    next_offset: Option<usize>,
    not_taken_in: usize,
) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let step = match (next_offset, past_the_end(offset, total)) {
        (Some(next), _) => NextStep::next_page(next),
        (_, Some(why)) => NextStep::new("past-the-end", why),
        _ if show == Show::Topics && total > 0 => NextStep::new(
            "end-of-list",
            "A topic as where.words lists its links. To file by subject, give organize a change with \
             words and toFolder for each, and for each of its otherForms, the narrowest first.",
        ),
        _ if show == Show::Topics => {
            NextStep::new("no-match", "No word recurs in the titles or tags of these links.")
        }
        _ if total > 0 => NextStep::new(
            "end-of-list",
            "That is all. sweep decides about links, and organize files them.",
        ),
        _ if show == Show::Tags => {
            NextStep::new("no-match", "None of these links has a tag. organize adds them.")
        }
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
