//! `overview` sums up the collection, and suggests bulk decisions and tidying.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::actions::checks::{Checks, Finding};
use crate::actions::organize::request::{Change, Repair, Tidy};
use crate::actions::organize::{Edited, Organizer};
use crate::actions::rules::report::{RuleLine, rule_lines};
use crate::actions::select::rankings::{by_folder, by_site, by_year};
use crate::actions::suggest::{Suggestion, Survey};
use crate::actions::sweep::{DROP_AGAIN, dropped_but_back};
use crate::collection::lifecycle::decide::Call;
use crate::collection::lifecycle::queue::{Counts, count_layers, yet_to_come};
use crate::tools::prelude::*;
use crate::tools::views::ranking::{Top, top_of};

const MAX_BYTES: usize = 6000;
const TOP: usize = 10;
const NAME_LIMIT: usize = 120;
const MAX_YEARS: usize = 30;
const MAX_WARNINGS: usize = 3;
const TIDY_KINDS: [(Tidy, &str); 5] = [
    (Tidy::Repeats, "Copies with the same URL, title and folder as another."),
    (Tidy::MirroredFolders, "Copies in a folder whose links are all in one other folder too."),
    (
        Tidy::Copies,
        "All further copies of a URL, those in other folders too. The best filed copy stays.",
    ),
    (
        Tidy::TwinFolders,
        "Links and folders to move, so that sibling folders of one name become one.",
    ),
    (Tidy::EmptyFolders, "Folders that hold no link."),
];

pub const TOOL: Tool = Tool {
    name: "overview",
    title: "Overview of the backlog",
    description: "Start here for a large backlog, after intake: totals, the undecided links by year, folder and \
        site, suggestions (pass where and action to sweep) and tidy calls (pass arguments to organize).",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[WHERE],
    run,
};

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "where")]
    conditions: Option<Where>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    total: usize,
    undecided: usize,
    timed_out: usize,
    #[serde(skip_serializing_if = "is_default")]
    dropped_but_back: usize,
    counts: &'a Counts,
    days_left_at_quota: Option<usize>,
    by_year: &'a BTreeMap<String, usize>,
    top_folders: Vec<Top<'a>>,
    top_sites: Vec<Top<'a>>,
    suggestions: &'a [Suggestion],
    tidy: &'a [TidyCall],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    protected: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    rules: &'a [RuleLine<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

#[derive(Serialize)]
struct TidyCall {
    why: &'static str,
    count: usize,
    arguments: Value,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions } = arguments.parse()?;
    let context = session.context()?;
    let reply_cap = session.reply_cap()?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(conditions)?;
    let (evidence, mut warnings) = session.evidence_for_all(&scans)?;
    warnings.truncate(MAX_WARNINGS);
    let call = session.call(&context, TOOL.name, None, None)?;
    let is_unchecked = session.checks().is_ok_and(|file| !file.exists());
    let (catalog, _, state) =
        session.look(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            Ok(collection.catalog(state))
        })?;

    let view = View { state, catalog: &catalog, evidence: &evidence };
    let scope = view.select(selection.as_ref());
    let undecided: Vec<_> =
        scope.iter().copied().filter(|at| state.status(*at).is_undecided()).collect();
    let sites = by_site(state, &undecided);
    let folders = by_folder(&catalog, &undecided, selection.as_ref());
    let tidy = tidy_calls(view, selection.as_ref(), &scope, &call);
    let base = &selection.map(|selection| selection.conditions).unwrap_or_default();
    let survey = Survey {
        view,
        base,
        scope: &scope,
        undecided: &undecided,
        sites: &sites,
        now: context.now.at,
        zone: context.zone,
    };
    let suggestions = survey.suggestions();
    let protected: Vec<_> = catalog.protected_folders().into_iter().take(TOP).collect();
    let timed_out = undecided.iter().filter(|at| state.status(**at).has_timed_out()).count();
    let counts = count_layers(state, scope.iter().copied());
    let by_year = labelled(by_year(state, &undecided, context.zone));
    let backlog = yet_to_come(state, undecided.iter().copied());

    let dropped_but_back = dropped_but_back(&view, &scope);
    let offers_a_check = is_unchecked && !scope.is_empty();
    // This is the only list of the rules, so they get room of their own.
    let mut rules = rule_lines(state, &catalog);
    let (rule_count, bytes_of) = (rules.len(), |rules: &[RuleLine]| json!(rules).to_string().len());
    while !rules.is_empty()
        && bytes_of(&rules) > reply_cap.saturating_sub(MAX_BYTES).max(reply_cap / 4)
    {
        rules.pop();
    }
    let cap = reply_cap.min(MAX_BYTES + if rules.is_empty() { 0 } else { bytes_of(&rules) });
    // If the reply is too large, the rankings are shortened first, and then the suggestions.
    let reply = Reply::fitted(cap, 0, suggestions.len() + TOP, |room| {
        let (shown, top) = (room.min(suggestions.len()), room.saturating_sub(suggestions.len()));
        Reply::json(&Output {
            total: scope.len(),
            undecided: undecided.len(),
            timed_out,
            dropped_but_back,
            counts: &counts,
            days_left_at_quota: context.policy.days_to_drain(backlog),
            by_year: &by_year,
            top_folders: top_of(&folders, "folder", top, NAME_LIMIT),
            top_sites: top_of(&sites, "site", top, NAME_LIMIT),
            suggestions: &suggestions[..shown],
            tidy: &tidy,
            protected: &protected,
            rules: &rules,
            warnings: &warnings,
            next_step: advise(state, scope.len(), undecided.len(), shown)
                .and_if(dropped_but_back > 0, DROP_AGAIN)
                .and_if(!tidy.is_empty(), "For a tidy entry, pass its arguments to organize.")
                .and_count(
                    rule_count - rules.len(),
                    "further rule",
                    "{} did not fit in this reply.",
                )
                .and_if(offers_a_check, "Dead links can be found too: offer check_links."),
        })
    });
    if offers_a_check {
        // An empty file of findings records that the offer was made. If it cannot be written, the
        // offer is merely repeated.
        let _ = session.checks()?.add(Checks::default(), context.now.at);
    }
    Ok(reply)
}

/// The calls of `organize` that are worth offering. Each is planned in full, so that its count is
/// the one that its preview will show.
fn tidy_calls(
    view: View,
    selection: Option<&Selection>,
    scope: &[ItemIndex],
    call: &Call,
) -> Vec<TidyCall> {
    let mut calls = Vec::new();
    let mut offer =
        |why, mut arguments: Value, scope: &[ItemIndex], changes: &[Change], tidy: &[Tidy]| {
            let organizer = Organizer::new(view, selection, scope, call.stamp(view.state));
            let edits = organizer.run(changes, tidy);
            let count = edits.map_or(0, |edits| Edited::count(&edits.list(view.state)));
            if let Some(selection) = selection {
                arguments["where"] = json!(selection.conditions);
            }
            // A `where` with a long list of ids would crowd out the rest of the reply.
            if count > 0 && arguments.to_string().len() < MAX_BYTES / 10 {
                calls.push(TidyCall { why, count, arguments });
            }
        };
    let moved = view.having(Finding::Moved, scope.to_vec());
    if !moved.is_empty() {
        let why = "Links that have moved, and can take their new addresses.";
        let change = Change { repair: Some(Repair::Redirect), ..Change::default() };
        offer(why, json!({"changes": [{"repair": Repair::Redirect}]}), &moved, &[change], &[]);
    }
    for (kind, why) in TIDY_KINDS {
        offer(why, json!({"tidy": [kind]}), scope, &[], &[kind]);
    }
    calls
}

/// Names each year for the reply. All but the latest `MAX_YEARS` are added up as "earlier".
fn labelled(years: BTreeMap<Option<i32>, usize>) -> BTreeMap<String, usize> {
    let mut labelled = BTreeMap::new();
    for (rank, (year, count)) in years.into_iter().rev().enumerate() {
        let label = year.map_or("undated".into(), |year| {
            if rank < MAX_YEARS { year.to_string() } else { "earlier".into() }
        });
        *labelled.entry(label).or_default() += count;
    }
    labelled
}

fn advise(state: &State, total: usize, undecided: usize, suggestions: usize) -> NextStep {
    if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if total == 0 {
        let why = if state.items().is_empty() {
            "The sources that were read hold no bookmarks."
        } else {
            "No link meets all the conditions."
        };
        NextStep::new("no-match", why)
    } else if undecided == 0 {
        let why = "All of these are decided. Offer export_clean to bring that into the browser.";
        NextStep::new("call-export-clean", why)
    } else if suggestions == 0 {
        let why = "No bulk decision stands out. Read the rest with browse, and sweep it by folder or by ids.";
        NextStep::new("choose-a-sweep", why)
    } else {
        let why = "Take one suggestion at a time: preview it with sweep and wait for a yes. Suggestions can \
            overlap, so later counts may shrink. Then read the rest with browse.";
        NextStep::new("preview-a-sweep", why)
    }
}
