//! `today` takes in what has changed in the browsers, opens the day, and shows the queue.
//!
//! It also records which links a reply has really listed, because `alsoTimedOut` must spare a link
//! that the person has never been shown.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use crate::actions::profiles::{doubtful_cases, lag_notice};
use crate::actions::rules::RuleRun;
use crate::actions::rules::report::rule_warnings;
use crate::actions::select::selection::is_of_kind;
use crate::actions::take_in::{TakenIn, take_in};
use crate::collection::catalog::Waiting;
use crate::collection::lifecycle::Move;
use crate::collection::lifecycle::day::{in_order_of_the_day, open_day};
use crate::collection::lifecycle::drip::{DripOrder, pull};
use crate::collection::lifecycle::queue::{in_layer, watches_to_name};
use crate::model::link_kinds::LinkKind;
use crate::session::is_emptied;
use crate::tools::prelude::*;
use crate::tools::views::due_soon::Due;
use crate::tools::views::item::{DETAIL, ItemView, ReplyDetail};
use crate::tools::views::rules::{FiledByRule, TELL_ABOUT_RULES, filed_by_rule};

const MAX_DUE: usize = 25;

pub const TOOL: Tool = Tool {
    name: "today",
    title: "Today's queue",
    description: "The links waiting for a decision: new bookmarks, which this call finds in the \
        browser, then today's share of old ones, each with its evidence of use. Suggest keep, \
        watch or drop for each, and wait for the user.",
    effect: Effect::Adds,
    set: ToolSet::Lifecycle,
    params: &[
        Param::integer(
            "more",
            1,
            100,
            "Also move this many more links from the inbox to the queue.",
        ),
        Param::choice("order", DripOrder::NAMES, "Which inbox links the argument more takes.")
            .default("\"oldest\""),
        Param::integer(
            "limit",
            1,
            UNBOUNDED,
            "List at most this many. Links never listed return to the queue later.",
        ),
        OFFSET,
        DETAIL,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    more: Option<usize>,
    order: DripOrder,
    limit: Option<usize>,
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
    filed_by_rule: &'a [FiledByRule],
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
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    filed_with: &'a [FiledWith],
}

/// A folder that the link would fit in.
#[derive(Serialize)]
struct FiledWith {
    folder: String,
    /// How many of its links are like this one.
    links: u32,
    #[serde(skip_serializing_if = "is_default")]
    confident: bool,
}

fn filed_with(state: &State, catalog: &Catalog, position: ItemIndex) -> Vec<FiledWith> {
    let hints = catalog.folder_hints(state, position, |_| true);
    let views = hints.iter().map(|hint| FiledWith {
        folder: cut(&hint.folder.typed(), TEXT_LIMIT).into_owned(),
        links: hint.links_alike,
        confident: hint.is_confident,
    });
    views.collect()
}

/// What `begin` found and did, from which the reply is built.
struct Day {
    moves: Vec<Move>,
    queue: Vec<ItemIndex>,
    /// The links of the queue, from `offset` on and within `limit`, that no earlier reply has shown.
    unlisted: Vec<ItemIndex>,
    /// Whether `begin` has already marked all of `unlisted` as listed.
    are_marked: bool,
    /// How many links were found that are too old to be fresh.
    older: usize,
    /// The watches that this reply names, of `due_count` that are due.
    due: Vec<Due>,
    due_count: usize,
    watching_due_soon: usize,
    warnings: Vec<String>,
    offer: Option<String>,
    rule_run: RuleRun,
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
    let limit = input.limit.unwrap_or(usize::MAX);
    let listed =
        day.queue.iter().skip(input.offset).take(limit).map(|at| state.item(*at).url.clone());
    let urls: Vec<_> = listed.chain(day.due.iter().map(|due| due.whole_url.clone())).collect();
    let warnings = few_warnings(unread_sources(state, &scans).chain(day.warnings.clone()));
    let footer = housekeeping.into_footer(next_step(state, &day, &input, &warnings, &context));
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
    let filed_by_rule = filed_by_rule(state, &day.catalog, &day.rule_run);
    let hints: Vec<OnceCell<_>> = day.queue.iter().map(|_| OnceCell::new()).collect();
    // `Reply::page` tries several lengths, and sends the longest that fits. Note where that one
    // ends.
    let end = Cell::new(input.offset + 1);
    let reply = Reply::page(cap, day.queue.len(), input.offset, limit, |page| {
        let detail = if page.is_abridged { ReplyDetail::Brief } else { input.detail };
        let entry = |index: usize| {
            let position = day.queue[index];
            let hints: &Vec<_> =
                hints[index].get_or_init(|| filed_with(state, &day.catalog, position));
            Entry::of(view, position, hints, detail, &context)
        };
        let reply = Reply::json(&Output {
            count: state.count(Status::is_open),
            has_ever_intaken: state.has_ever_intaken(),
            inbox_remaining: state.count(Status::can_drip),
            watching_due_soon: day.watching_due_soon,
            due_soon: &day.due,
            items: page.entries.clone().map(entry).collect(),
            filed_by_rule: &filed_by_rule,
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
    // Now correct the marks. If all were marked in advance, unmark the links that did not fit in
    // the reply. If none were, mark those that did.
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

/// Makes the changes of the call. If there is something to save anyway, it marks the whole queue as
/// listed in advance. The queue nearly always fits in the reply, so that avoids a second save.
fn begin(
    state: &mut State,
    collection: &mut Collection,
    unnoticed: &[Scan],
    input: &Input,
    context: &CallContext,
    cap: usize,
) -> Day {
    let CallContext { now, policy, .. } = *context;
    let (mut warnings, mut older, mut rule_run) = (Vec::new(), 0, RuleRun::default());
    if !unnoticed.is_empty() {
        TakenIn { warnings, older, .. } =
            take_in(state, unnoticed, now.at, policy.fresh_ms, |_| ());
        rule_run = context.run_rules(state, collection);
    }
    let mut moves = open_day(state, &policy, now);
    if let Some(count) = input.more {
        moves.extend(pull(state, count, input.order, now.at));
    }
    let queue = in_order_of_the_day(state, in_layer(state, Layer::Pending));
    let is_unlisted = |at: &ItemIndex| state.was_never_listed(*at);
    let to_list = queue.iter().copied().skip(input.offset).take(input.limit.unwrap_or(usize::MAX));
    let unlisted: Vec<_> = to_list.filter(is_unlisted).collect();
    let are_marked = state.has_changes();
    if are_marked {
        unlisted.iter().for_each(|position| state.set_listed(*position, true));
    }

    let mut watches = watches_to_name(state, &policy, now.at);
    let due_count = watches.len();
    let watching_due_soon = watches.iter().filter(|at| !state.status(**at).was_watched).count();
    // Leave most of the reply for the queue. If there are too many watches, those that no reply has
    // named yet come first.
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
    warnings.extend(rule_warnings(state, &catalog, &rule_run));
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
        rule_run,
        catalog,
    }
}

impl<'a> Entry<'a> {
    fn of(
        view: View<'a>,
        position: ItemIndex,
        filed_with: &'a [FiledWith],
        detail: ReplyDetail,
        context: &CallContext,
    ) -> Entry<'a> {
        Entry {
            item: ItemView::of(view, position, detail, context).with_evidence(view, position),
            fresh: view.state.is_fresh(position),
            kind: LinkKind::ALL.iter().copied().find(|kind| is_of_kind(&view, position, *kind)),
            filed_with,
        }
    }
}

/// A warning for each known source that could not be read, so that its links may be missing.
fn unread_sources<'a>(state: &'a State, scans: &'a [Scan]) -> impl Iterator<Item = String> {
    state.header.sources.iter().filter_map(|known| {
        let (id, scan) = (&known.id, scans.iter().find(|scan| scan.source.id == known.id));
        if let Some(failure) = &known.failure {
            return Some(format!("The last intake could not read {id} ({failure})."));
        }
        // If a profile of the same name is here, the missing one belongs to another computer that
        // shares the state folder.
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
    let rotates = if day.due.len() < day.due_count {
        ", which lists only some of them, and others at the next call"
    } else {
        ""
    };
    let due = format!(
        "{{}} will time out within 3 days or already timed out: see dueSoon{rotates}. To keep, \
            drop or watch them again, call decide with redecide."
    );
    let older = "{} went to the inbox, being too old to count as newly saved. To queue them now, call \
            today with more and order newest.";
    let beyond_limit =
        input.limit.map_or(0, |it| day.queue.len().saturating_sub(input.offset.saturating_add(it)));
    let held_back = "limit left out {}. A link that times out before this tool has ever listed it returns to the \
            queue later.";
    let step = advise(state, context)
        .and_count(beyond_limit, "link", held_back)
        .and_if(day.rule_run.batch.is_some(), TELL_ABOUT_RULES)
        .and_count(day.due_count, "watched link", &due)
        .and_count(day.older, "new link", older);
    let mut step = with_held_back(step, state);
    // The warnings about unread sources come before those of the day.
    if warnings.len() > day.warnings.len() {
        let advice = "Links from that source may be missing here. Call intake, whose reply says \
            what to do.";
        step = step.and(Some(format!("{} {advice}", warnings[0])));
    }
    let is_order_unused = input.order == DripOrder::Newest && input.more.is_none();
    let can_export = context.can_sweep && !day.catalog.waiting().is_empty();
    step.and_if(
        is_order_unused,
        "order had no effect: it only chooses which inbox links the \
        argument more adds to the queue.",
    )
    .and_if(
        can_export,
        "Changes are waiting to reach the browser: at the end offer \
            export_clean with pageOnly.",
    )
    .and(day.offer.clone())
    .and(past_the_end(input.offset, day.queue.len()))
}

/// Adds how many links on the agenda have to wait for a later day.
pub(super) fn with_held_back(step: NextStep, state: &State) -> NextStep {
    let sentence =
        "The queue takes only a limited number of links a day, so {} will come up on later days.";
    step.and_count(state.held_back().len(), "newly saved or never listed link", sentence)
}

/// The main advice: to go through the queue, or else why it is empty.
fn advise(state: &State, context: &CallContext) -> NextStep {
    if !state.has_ever_intaken() {
        return NextStep::call_intake_first();
    }
    let timed_out = state.count(|status| status.has_timed_out() && status.is_at_hand());
    let or_sweep = if context.can_sweep { ", or decide them with sweep" } else { "" };
    let on_timed_out = format!(
        "{{}} timed out undecided: see list_layer lapsed, and bring them back with restore{or_sweep}."
    );
    if state.count(Status::is_open) > 0 {
        let why = "Suggest keep, watch or drop for each, wait for the user, then call decide.";
        return NextStep::new("triage-these", why).and_count(timed_out, "link", &on_timed_out);
    }
    let inbox_remaining = state.count(Status::can_drip);
    let step = if inbox_remaining > 0 {
        let why = format!(
            "The queue is empty, with {} in the inbox. More links join the queue tomorrow, and \
                nothing sends a reminder. To get some now, call today with more.",
            counted(inbox_remaining, "link")
        );
        NextStep::new("come-back-tomorrow", why)
    } else if !state.held_back().is_empty() {
        NextStep::new("come-back-tomorrow", "The queue is empty.")
    } else if state.items().is_empty() {
        let why = "The sources that were read hold no bookmarks, so there is nothing to decide.";
        NextStep::new("all-caught-up", why)
    } else {
        NextStep::new("all-caught-up", "Nothing is waiting in the queue.")
    };
    let gone = state.count(|status| status.layer == Layer::Inbox && status.source_gone);
    let read = state.count(|status| status.layer == Layer::Inbox && status.is_read);
    let away = state.count(|status| status.is_away && status.is_undecided());
    let on_away = "{} will not come up while the browser profile that holds them is missing. If \
        that profile has a new name, call intake.";
    step.and_count(timed_out, "link", &on_timed_out)
        .and_count(gone, "link", "{} in the inbox left the browser, and will not come up.")
        .and_count(away, "undecided link", on_away)
        .and_count(read, "link", "{} marked as read will not come up.")
}
