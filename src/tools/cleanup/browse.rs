//! `browse` lists links, folders, tags, topics or years, compactly enough for an assistant to read
//! them all. It also proposes folders for loose links.

use super::organize::MOST_CHANGES;
use crate::actions::select::filing::{FilingProposal, propose_filing};
use crate::actions::select::listing::{self, FolderCount, ListOrder};
use crate::actions::select::rankings::{
    TopicCount, YearOfSaving, by_tag, by_topic, years_of_saving,
};
use crate::model::named_enum;
use crate::tools::prelude::*;
use crate::tools::views::item::ReplyDetail;
use crate::tools::views::link_list::{Group, groups, groups_under, lines_within};
use crate::tools::views::ranking::{Top, top_of};
use crate::tools::where_param::DESCRIBED_WHERE;

named_enum! {
    Show { Links = "links", Folders = "folders", Tags = "tags", Topics = "topics", Years = "years", Filing = "filing" }
}

/// How many topics and sites are shown for a year.
const TOP_OF_A_YEAR: usize = 8;

pub const TOOL: Tool = Tool {
    name: "browse",
    title: "Browse links and folders",
    description: "Read the collection cheaply, after intake: about 500 links a page, each as its short id, title, \
        site and any verdict, under its folder. Every tool takes the short ids. Shows waiting edits, and changes nothing.",
    effect: Effect::Reads,
    set: ToolSet::Cleanup,
    params: &[
        DESCRIBED_WHERE,
        Param::choice("view", Show::NAMES, "filing proposes folders for unfiled links.")
            .default("\"links\""),
        Param::choice("order", ListOrder::NAMES, "random stays the same all day.")
            .default("\"folder\""),
        Param::choice("detail", ReplyDetail::NAMES, "full adds URL, date, tags, note and visits.")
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
    /// How many loose links have no folder that stands out.
    #[serde(skip_serializing_if = "Option::is_none")]
    unplaced: Option<usize>,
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
    Years(Vec<Year<'a>>),
}

#[derive(Serialize)]
struct Year<'a> {
    year: Option<i32>,
    links: usize,
    topics: Vec<Top<'a>>,
    sites: Vec<Top<'a>>,
}

impl<'a> Year<'a> {
    fn of(YearOfSaving { year, links, topics, sites }: &'a YearOfSaving) -> Year<'a> {
        let topics = top_of(topics, "topic", TOP_OF_A_YEAR, TEXT_LIMIT);
        Year {
            year: *year,
            links: *links,
            topics,
            sites: top_of(sites, "site", TOP_OF_A_YEAR, TEXT_LIMIT),
        }
    }
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, view: show, order, detail, limit, offset } = arguments.parse()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(conditions)?;
    let (evidence, warnings) = if order == ListOrder::Visits || detail == ReplyDetail::Full {
        session.evidence_for_all(&scans)?
    } else {
        session.evidence_to_select(&scans, selection.as_ref())?
    };
    let (selection, limit) = (selection.as_ref(), limit.unwrap_or(usize::MAX));
    session.with_view(&context, &evidence, |view| {
        let reply = |page: &Page, list| {
            let (&Page { total, next_offset, .. }, next_step) =
                (page, advise(view, show, order, page));
            let (unplaced, warnings) = (None, &warnings);
            Reply::json(&Output { total, list, unplaced, next_offset, warnings, next_step })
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
            Show::Years => {
                let years = years_of_saving(&view, selection, context.zone);
                Reply::page(cap, years.len(), offset, limit, |page| {
                    reply(&page, List::Years(page.of(&years).iter().map(Year::of).collect()))
                })
            }
            Show::Filing => {
                let FilingProposal { placed, folders, unplaced } = propose_filing(&view, selection);
                // One call of `organize` must be able to file a whole page.
                let runs = folders[offset.min(folders.len())..].chunk_by(|a, b| a == b);
                let limit = limit.min(runs.take(MOST_CHANGES).map(<[_]>::len).sum());
                let lines =
                    lines_within(cap, &view, detail, placed.iter().skip(offset).take(limit));
                Reply::page(cap, placed.len(), offset, lines.len(), |page| {
                    let folders: Vec<_> = page.of(&folders).iter().copied().map(Some).collect();
                    Reply::json(&Output {
                        total: page.total,
                        list: List::Groups(groups_under(&folders, &lines)),
                        unplaced: Some(unplaced),
                        next_offset: page.next_offset,
                        warnings: &warnings,
                        next_step: with_newer_links(
                            advise_on_filing(view.state, &page, unplaced),
                            view,
                        ),
                    })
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

fn advise(view: View, show: Show, order: ListOrder, page: &Page) -> NextStep {
    if !view.state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let why = match (show, page.total) {
        (Show::Topics, 0) => "No word recurs in the titles or tags of these links.",
        (Show::Tags, 0) => {
            "None of these links has a tag. To add tags, call organize with addTags."
        }
        (_, 0) => {
            "No link meets all the conditions. A link that is no longer in its browser is listed \
                only if where has ids, layer, decidedSince or sourceGone."
        }
        (Show::Topics, _) => {
            "To list a topic's links, pass the topic as where.words. To file by subject, give \
                organize a change with words and toFolder for each topic and for each of its \
                otherForms, the narrowest topic first."
        }
        (Show::Years, _) => {
            "To list a year's links, pass the year as where.addedIn. To narrow \
            them to a topic, add where.words."
        }
        _ => "That is all. sweep decides about links, and organize files them.",
    };
    let code = if page.total == 0 { "no-match" } else { "end-of-list" };
    let step = page.next_step().unwrap_or_else(|| NextStep::new(code, why));
    let has_no_order = order == ListOrder::Visits && !view.evidence.has_any_use();
    let no_visits = "No visit to any link is on record, so this order says nothing about use.";
    with_newer_links(step.and_if(has_no_order, no_visits), view)
}

fn advise_on_filing(state: &State, page: &Page, unplaced: usize) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let step = if !page.entries.is_empty() {
        let why = "These are proposals, and about one in five is wrong. Leave out any link that \
            does not fit. Then call organize once, with a change for each group: its ids, and \
            its folder as toFolder. A link may have several unfiled copies, so add tidy \
            [\"repeats\"] if the user agrees.";
        let more = "There are more proposals. Filed links leave this list, so in the next call \
            set offset to the number of links that you left unfiled.";
        NextStep::new("file-these", why).and_if(page.next_offset.is_some(), more)
    } else if let Some(past_the_end) = page.next_step() {
        past_the_end
    } else if unplaced > 0 {
        NextStep::new("no-match", "No unfiled link clearly resembles the links of any one folder.")
    } else {
        let why = "None of these links is unfiled. To sort out a folder of the user's own, give \
            it as where.folder. For the toolbar, give where.onToolbar.";
        NextStep::new("no-match", why)
    };
    step.and_count(
        unplaced,
        "unfiled link",
        "For {} no folder stands out. Read those links with \
        view \"links\", or group them with view \"topics\".",
    )
}

fn with_newer_links(step: NextStep, View { state, catalog, .. }: View) -> NextStep {
    let not_taken_in = catalog.entry_count() - state.items().len();
    step.and_count(
        not_taken_in,
        "newer link",
        "{} will be listed only after a call of today or intake.",
    )
}
