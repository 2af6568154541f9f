//! `browse` lists links, folders, tags or topics, compactly enough for an assistant to read them
//! all.

use crate::actions::select::listing::{self, FolderCount, ListOrder};
use crate::actions::select::rankings::{TopicCount, by_tag, by_topic};
use crate::model::named_enum;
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
    let selection = session.optional_selection(conditions)?;
    let (evidence, warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    let (selection, limit) = (selection.as_ref(), limit.unwrap_or(usize::MAX));
    session.with_view(&context, &evidence, |view| {
        let reply = |page: &Page, list| {
            let (&Page { total, next_offset, .. }, next_step) = (page, advise(view, show, page));
            Reply::json(&Output { total, list, next_offset, warnings: &warnings, next_step })
        };
        Ok(match show {
            Show::Tags => {
                let tags = by_tag(&view, &view.select(selection));
                Reply::page(cap, tags.len(), offset, limit, |page| {
                    reply(&page, List::Tags(top_of(page.of(&tags), "tag", usize::MAX, TEXT_LIMIT)))
                })
            }
            Show::Topics => {
                let topics = by_topic(&view, selection);
                Reply::page(cap, topics.len(), offset, limit, |page| {
                    reply(&page, List::Topics(page.of(&topics)))
                })
            }
            Show::Folders => {
                let mut folders = listing::folders(&view, selection);
                for path in folders.iter_mut().filter_map(|folder| folder.path.as_mut()) {
                    *path = cut(path, TEXT_LIMIT).into_owned();
                }
                Reply::page(cap, folders.len(), offset, limit, |page| {
                    reply(&page, List::Folders(page.of(&folders)))
                })
            }
            Show::Links => {
                let mut links = listing::links(&view, selection, order);
                if order == ListOrder::Random {
                    listing::shuffle(&mut links, view.state, context.now.date);
                }
                let lines = lines_within(cap, &view, detail, links.iter().skip(offset).take(limit));
                Reply::page(cap, links.len(), offset, lines.len(), |page| {
                    reply(&page, List::Groups(groups(page.of(&links), &lines)))
                })
            }
        })
    })
}

fn advise(View { state, catalog, .. }: View, show: Show, page: &Page) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let why = match (show, page.total) {
        (Show::Topics, 0) => "No word recurs in the titles or tags of these links.",
        (Show::Tags, 0) => "None of these links has a tag. organize adds them.",
        (_, 0) => {
            "No link meets all the conditions. One that has left its browser shows only with ids, \
             layer, decidedSince or sourceGone."
        }
        (Show::Topics, _) => {
            "A topic as where.words lists its links. To file by subject, give organize a change with \
             words and toFolder for each, and for each of its otherForms, the narrowest first."
        }
        _ => "That is all. sweep decides about links, and organize files them.",
    };
    let code = if page.total == 0 { "no-match" } else { "end-of-list" };
    let step = page.next_step().unwrap_or_else(|| NextStep::new(code, why));
    let not_taken_in = catalog.entry_count() - state.items().len();
    step.and_count(not_taken_in, "newer link", "{} will show only after today or an intake.")
}
