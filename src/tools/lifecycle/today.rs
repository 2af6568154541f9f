//! `today`: the day's queue.

use std::cell::Cell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::actions::profiles::{doubtful_cases, lag_notice};
use crate::actions::select::selection::is_of_kind;
use crate::actions::select::view::View;
use crate::actions::take_in::{TakenIn, take_in};
use crate::collection::catalog::Catalog;
use crate::collection::catalog::folder_hints::Waiting;
use crate::collection::lifecycle::day::{in_order_of_the_day, open_day};
use crate::collection::lifecycle::drip::{DripOrder, pull};
use crate::collection::lifecycle::queue::{in_layer, watches_to_name};
use crate::collection::lifecycle::{ItemIndex, Layer, Move, State, Status};
use crate::model::link_kinds::LinkKind;
use crate::model::text::{counted, cut};
use crate::model::{FolderPath, Scan, is_default};
use crate::session::reply::{NextStep, TEXT_LIMIT, past_the_end};
use crate::session::{Collection, is_emptied};
use crate::tools::param::OFFSET;
use crate::tools::prelude::*;
use crate::tools::views::due_soon::Due;
use crate::tools::views::item::{DETAIL, ItemView, ReplyDetail};

const MAX_DUE: usize = 25;

pub const TOOL: Tool = Tool {
    name: "today",
    title: "Today's queue",
    description: "The links waiting for a decision: fresh saves, which it finds in the browser by itself, then \
        the day's batch of old ones, each with its evidence of use. Suggest keep, watch or drop for each, and wait for the user.",
    effect: Effect::Adds,
    set: ToolSet::Lifecycle,
    params: &[
        Param::integer(
            "more",
            1,
            100,
            "Also start the clock on this many further links from the inbox.",
        ),
        Param::choice("order", DripOrder::NAMES, "Which links more takes.").default("\"oldest\""),
        OFFSET,
        DETAIL,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    more: Option<usize>,
    order: DripOrder,
    offset: usize,
    detail: ReplyDetail,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    count: usize,
    has_ever_intaken: bool,
    inbox_remaining: usize,
    watching_due_soon: usize,
    due_soon: &'a [Due],
    items: Vec<Entry<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    waiting: &'a [Waiting],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    #[serde(flatten)]
    footer: &'a Footer,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry<'a> {
    #[serde(flatten)]
    item: ItemView<'a>,
    #[serde(skip_serializing_if = "is_default")]
    fresh: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<LinkKind>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    filed_with: Vec<Home>,
}

#[derive(Serialize)]
struct Home {
    folder: String,
    links: usize,
}

/// What the update leaves for the reply.
struct Day {
    moves: Vec<Move>,
    queue: Vec<ItemIndex>,
    /// Those of the queue from `offset` that no reply has shown, and whether they are marked as listed.
    unlisted: Vec<ItemIndex>,
    are_marked: bool,
    /// How many links were found that are too old to be fresh.
    older: usize,
    due: Vec<Due>,
    due_count: usize,
    watching_due_soon: usize,
    warnings: Vec<String>,
    offer: Option<String>,
    catalog: Rc<Catalog>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let input: Input = arguments.parse()?;
    let (context, cap) = (session.context()?, session.reply_cap()?);
    let scans = session.read_collection(Freshness::Recent);
    let unnoticed =
        if context.policy.fresh_ms > 0 { session.unnoticed(&scans)? } else { Vec::new() };
    let (mut day, mut housekeeping, state) =
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            Ok(begin(state, collection, &unnoticed, &input, &context, cap))
        })?;
    housekeeping.add(state, &day.moves);
    if input.detail == ReplyDetail::Brief {
        housekeeping.shorten();
    }
    let listed = day.queue.iter().skip(input.offset).map(|at| state.item(*at).url.clone());
    let urls: Vec<_> = listed.chain(day.due.iter().map(|due| due.whole_url.clone())).collect();
    let warnings = few_warnings(unread_sources(state, &scans).chain(day.warnings.clone()));
    let footer = housekeeping.then(next_step(state, &day, &input, &warnings, &context));
    if let Some(case) = doubtful_cases(state, &scans).first() {
        session.warn(format!(
            "{} may be {} under a new name. Before any drop or edit, call intake and ask the user about its mayReplace.",
            case.source, case.replaces
        ));
    }
    session.mark_noticed(&scans)?;
    let evidence = session.evidence_for(&scans, &urls);
    for due in &mut day.due {
        due.visits_since = session.visits_since(&scans, &due.whole_url, due.began_at);
    }

    let state = session.last_state()?;
    let view = View { state, catalog: &day.catalog, evidence: &evidence };
    // Of the pages that are tried, the one that is sent is the longest that fits.
    let end = Cell::new(input.offset + 1);
    let reply = Reply::page(cap, day.queue.len(), input.offset, usize::MAX, |page| {
        let detail = if page.is_abridged { ReplyDetail::Brief } else { input.detail };
        let items = day.queue[page.entries.clone()].iter();
        let reply = Reply::json(&Output {
            count: state.count(Status::is_open),
            has_ever_intaken: state.has_ever_intaken(),
            inbox_remaining: state.count(Status::can_drip),
            watching_due_soon: day.watching_due_soon,
            due_soon: &day.due,
            items: items.map(|at| Entry::of(view, *at, detail, &context)).collect(),
            waiting: day.catalog.waiting(),
            warnings: &warnings,
            next_offset: page.next_offset,
            footer: &footer,
        });
        if reply.text.len() <= cap {
            end.set(end.get().max(page.entries.end));
        }
        reply
    });
    let cut_off = day.queue.get(end.get()..).unwrap_or_default();
    day.unlisted.retain(|position| cut_off.contains(position) == day.are_marked);
    if !day.unlisted.is_empty() {
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, _| {
            // Another program may have replaced the file meanwhile.
            day.unlisted.retain(|position| *position < state.items().len());
            day.unlisted.iter().for_each(|position| state.set_listed(*position, !day.are_marked));
            Ok(())
        })?;
    }
    Ok(reply)
}

/// If it saves anyway, it marks the whole queue as listed, since that nearly always fits in the reply.
fn begin(
    state: &mut State,
    collection: &mut Collection,
    unnoticed: &[Scan],
    input: &Input,
    context: &CallContext,
    cap: usize,
) -> Day {
    let CallContext { now, policy, .. } = *context;
    let (mut warnings, mut older) = (Vec::new(), 0);
    if !unnoticed.is_empty() {
        TakenIn { warnings, older, .. } =
            take_in(state, unnoticed, now.at, policy.fresh_ms, |_| ());
        // A link that was just found may lie in a protected folder, or be in a profile that is here.
        collection.mark(state);
    }
    let mut moves = open_day(state, &policy, now);
    moves.extend(
        input.more.map(|count| pull(state, count, input.order, now.at)).unwrap_or_default(),
    );
    let queue = in_order_of_the_day(state, in_layer(state, Layer::Pending));
    let is_unlisted = |at: &ItemIndex| state.was_never_listed(*at);
    let unlisted: Vec<_> = queue.iter().copied().skip(input.offset).filter(is_unlisted).collect();
    let are_marked = state.has_changes();
    unlisted.iter().filter(|_| are_marked).for_each(|position| state.set_listed(*position, true));

    let mut watches = watches_to_name(state, &policy, now.at);
    let due_count = watches.len();
    let watching_due_soon = watches.iter().filter(|at| !state.status(**at).was_watched).count();
    // The queue itself must have room.
    let room = (cap / 2000).clamp(1, MAX_DUE);
    if due_count > room {
        watches.sort_by_cached_key(|position| state.is_watch_named(*position));
        watches.truncate(room);
    }
    watches.iter().for_each(|position| state.name_watch(*position));
    let offer = context.offer_a_sitting(state);
    if state.has_changes() {
        state.prune_agenda();
    }
    let catalog = collection.catalog(state);
    let behind = catalog.trees().iter().filter(|tree| tree.is_behind);
    warnings.extend(behind.map(|tree| lag_notice(&tree.source)));
    catalog.index_folders_by_site(state, &queue);
    let due = watches.iter().map(|at| Due::of(state, &catalog, *at, &policy)).collect();
    Day {
        moves,
        queue,
        unlisted,
        are_marked,
        older,
        due,
        due_count,
        watching_due_soon,
        warnings,
        offer,
        catalog,
    }
}

impl<'a> Entry<'a> {
    fn of(
        view: View<'a>,
        position: ItemIndex,
        detail: ReplyDetail,
        context: &CallContext,
    ) -> Entry<'a> {
        let View { state, catalog, .. } = view;
        let home = |(folder, links): (FolderPath, usize)| Home {
            folder: cut(&folder.typed(), TEXT_LIMIT).into_owned(),
            links,
        };
        Entry {
            item: ItemView::of(view, position, detail, context).with_evidence(view, position),
            fresh: state.is_fresh(position),
            kind: LinkKind::ALL.iter().copied().find(|kind| is_of_kind(&view, position, *kind)),
            filed_with: catalog.filed_with(state, position).into_iter().map(home).collect(),
        }
    }
}

/// The sources that have been taken in or tried, and whose links may be missing.
fn unread_sources<'a>(state: &'a State, scans: &'a [Scan]) -> impl Iterator<Item = String> {
    state.header.sources.iter().filter_map(|known| {
        let (id, scan) = (&known.id, scans.iter().find(|scan| scan.source.id == known.id));
        if let Some(failure) = &known.failure {
            return Some(format!("The last intake could not read {id} ({failure})."));
        }
        // The state folder is shared with another computer.
        let has_namesake = || {
            scans
                .iter()
                .any(|it| it.source.id.name() == id.name() && state.has_taken_in(&it.source.id))
        };
        let cause = match scan.map(|scan| &scan.outcome) {
            _ if !known.taken_in || !id.is_profile() => return None,
            Some(Err(failure)) => failure.reason.name(),
            Some(Ok(reading)) if reading.is_incomplete() => "read in part",
            Some(Ok(_)) if scan.is_some_and(|scan| is_emptied(state, scan)) => {
                "its bookmarks file is empty or missing"
            }
            None if has_namesake() => return None,
            None if !known.gone => "it is no longer there",
            _ => return None,
        };
        Some(format!("{id} could not be read ({cause})."))
    })
}

fn next_step(
    state: &State,
    day: &Day,
    input: &Input,
    warnings: &[String],
    context: &CallContext,
) -> NextStep {
    let reminder = (day.due_count > 0).then(|| {
        let part = if day.due.len() < day.due_count { ", which has others at each call" } else { "" };
        format!(
            "{} will time out within 3 days or did: see dueSoon{part}. decide with redecide keeps, drops or renews them.",
            counted(day.due_count, "watched link")
        )
    });
    let older = (day.older > 0).then(|| {
        let links = counted(day.older, "new link");
        format!("{links} went to the inbox, being too old to be fresh: more with order newest takes them.")
    });
    let unread = warnings.first().filter(|_| warnings.len() > day.warnings.len());
    let unread = unread
        .map(|first| format!("{first} Its links may be missing here: call intake for what to do."));
    let is_idle = input.order == DripOrder::Newest && input.more.is_none();
    let can_export = context.can_sweep && !day.catalog.waiting().is_empty();
    advise(state, context)
        .and(reminder)
        .and(older)
        .and(held_back(state))
        .and(unread)
        .and(
            is_idle
                .then(|| "order had no effect: it only chooses the links that more takes.".into()),
        )
        .and(
            can_export.then(|| {
                "Changes are waiting: at the end offer export_clean with pageOnly.".into()
            }),
        )
        .and(day.offer.clone())
        .and(past_the_end(input.offset, day.queue.len()))
}

pub(super) fn held_back(state: &State) -> Option<String> {
    let count = state.held_back().len();
    (count > 0).then(|| {
        format!(
            "today has yet to show {}, at one quota a day.",
            counted(count, "fresh or missed link")
        )
    })
}

fn advise(state: &State, context: &CallContext) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let timed_out = state.count(|status| status.has_timed_out() && status.is_at_hand());
    let timed_out = (timed_out > 0).then(|| {
        let or_sweep = if context.can_sweep { ", or decide them with sweep" } else { "" };
        format!(
            "{} timed out undecided: see list_layer lapsed, and bring them back with \
             restore{or_sweep}.",
            counted(timed_out, "link")
        )
    });
    if state.count(Status::is_open) > 0 {
        let why = "Suggest keep, watch or drop for each, wait for the user, then call decide.";
        return NextStep::new("triage-these", why).and(timed_out);
    }
    let inbox_remaining = state.count(Status::can_drip);
    let gone = state.count(|status| status.layer == Layer::Inbox && status.source_gone);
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
    } else if held_back(state).is_some() {
        NextStep::new("come-back-tomorrow", "The queue is empty.")
    } else if state.items().is_empty() {
        NextStep::new(
            "all-caught-up",
            "The sources that were read hold no bookmarks, so there is nothing to decide.",
        )
    } else {
        NextStep::new("all-caught-up", "Nothing is waiting in the queue.")
    };
    let read = state.count(|status| status.layer == Layer::Inbox && status.is_read);
    let read =
        (read > 0).then(|| format!("{} marked as read will not come up.", counted(read, "link")));
    let away = state.count(|status| status.is_away && status.is_undecided());
    let away = (away > 0).then(|| {
        let links = counted(away, "undecided link");
        format!("{links} will not come up while the profile that holds them is away. If it has a new name, call intake.")
    });
    step.and(timed_out).and(gone).and(away).and(read)
}
