//! `intake` reads the browsers, or one file, and puts each new link into the inbox.

use crate::actions::profiles::{
    MayReplace, accept_as_up_to_date, adopt_node_ids, doubtful_cases, lag_notice, replace,
};
use crate::actions::rules::report::rule_warnings;
use crate::actions::take_in::{TakenIn, take_in};
use crate::collection::lifecycle::drip::drip;
use crate::collection::lifecycle::intake::Report;
use crate::collection::lifecycle::profiles::note_presence;
use crate::files::sources::access_advice;
use crate::model::{Reason, SourceKind};
use crate::session::warnings::failures;
use crate::tools::prelude::*;
use crate::tools::views::rules::{FiledByRule, TELL_ABOUT_RULES, filed_by_rule};

const MOST_QUESTIONS: usize = 10;
const ASK_ABOUT_PROFILES: &str = "But before any drop or edit, ask the user about mayReplace: do \
    source and replaces in an entry name the same browser profile? If so, call intake with that \
    source and replaces, which hands over the waiting changes, the undo history and the \
    protected folders. If not, do nothing.";

pub const TOOL: Tool = Tool {
    name: "intake",
    title: "Pull in bookmarks",
    description: "Pull the user's bookmarks from every browser profile, or from one export file, into the inbox. \
        Call it first; after that, today notices what changes in those profiles. Safe to repeat; browsers are only read.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[
        Param::text("source", "A browser name or source id. Default: all."),
        Param::text(
            "path",
            "Import this export file, Markdown or org list, or folder of shortcuts.",
        ),
        Param::text(
            "replaces",
            "An old profile whose waiting changes and undo history pass to source. Ask the user \
                first.",
        ),
        Param::flag(
            "upToDate",
            "Read source although it lacks changes applied on another \
            computer. Only if it will never sync.",
        ),
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    source: Option<String>,
    path: Option<String>,
    replaces: Option<String>,
    up_to_date: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(flatten)]
    report: &'a Report,
    source_status: &'static str,
    warnings: Vec<String>,
    sources: Vec<SourceView<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    may_replace: &'a [MayReplace],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    filed_by_rule: &'a [FiledByRule],
    #[serde(flatten)]
    footer: &'a Footer,
}

#[derive(Serialize)]
struct SourceView<'a> {
    id: &'a SourceId,
    count: usize,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let input: Input = arguments.parse()?;
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let scans = chosen_scans(session, &input)?;
    let mut dripped = Vec::new();
    let work = |state: &mut State, collection: &mut Collection| {
        let mut scans = scans.clone();
        let (mut notices, may_replace) = sort_out_profiles(state, collection, &input, &mut scans)?;
        collection.mark(state);
        let drip = |state: &mut State| dripped = drip(state, &context.policy, context.now);
        let fresh_ms = context.policy.fresh_ms;
        let mut taken_in = take_in(state, &scans, context.now.at, fresh_ms, drip);
        taken_in.warnings.append(&mut notices);
        taken_in.warnings.extend(taken_in.behind.iter().map(lag_notice));
        let mut by_rule = Vec::new();
        if state.standing_rules().next().is_some() && collection.scans_of_this_call().is_some() {
            let (run, catalog) = (context.run_rules(state, collection), collection.catalog(state));
            taken_in.warnings.extend(few_warnings(rule_warnings(state, &catalog, &run)));
            by_rule = filed_by_rule(state, &catalog, &run);
        }
        Ok((taken_in, may_replace, by_rule, context.offer_a_sitting(state)))
    };
    let ((taken_in, may_replace, by_rule, offer), mut housekeeping, state) =
        session.update(&context, HousekeepingScope::NoHandover, work)?;
    let TakenIn { report, scans, behind, warnings: notices, .. } = taken_in;
    housekeeping.add(state, &dripped);
    let (source_status, next_step) = match behind.first() {
        Some(source) if scans.is_empty() => {
            ("ok", NextStep::new("wait-for-sync", lag_notice(source)))
        }
        _ => assess(state, &scans, &report),
    };
    let next_step = next_step
        .and_if(!may_replace.is_empty(), ASK_ABOUT_PROFILES)
        .and_if(!by_rule.is_empty(), TELL_ABOUT_RULES)
        .and(offer);
    let footer = housekeeping.into_footer(next_step);
    Ok(Reply::fitted(cap, 0, scans.len(), |count| {
        let sources = scans[..count].iter().map(|scan| SourceView {
            id: &scan.source.id,
            count: scan.bookmarks().len(),
            status: scan.status(),
            reason: scan.reason(),
        });
        let mut warnings = [notices.clone(), source_warnings(&scans)].concat();
        if count < scans.len() {
            warnings.push(format!("Only {count} of {} sources are listed.", scans.len()));
        }
        Reply::json(&Output {
            report: &report,
            source_status,
            warnings,
            sources: sources.collect(),
            may_replace: &may_replace,
            filed_by_rule: &by_rule,
            footer: &footer,
        })
    }))
}

/// Settles which profile owns which records, before any link is taken in. Returns notices of what
/// it did, and the doubtful cases that the person has to be asked about.
fn sort_out_profiles(
    state: &mut State,
    collection: &Collection,
    input: &Input,
    chosen: &mut Vec<Scan>,
) -> Result<(Vec<String>, Vec<MayReplace>), ToolError> {
    let all = collection.scans_of_this_call();
    let mut notices = Vec::new();
    if let (Some(name), [new_profile]) = (&input.replaces, &chosen[..]) {
        note_presence(state, all.as_deref().unwrap_or_default());
        let (old, id) = (replace(state, name, new_profile)?, &new_profile.source.id);
        notices.push(format!(
            "{id} has taken over the records of {old}. Call export_clean for it, and load its apply page."
        ));
        // If the old profile is still here, its links have not left, so it is taken in afresh.
        chosen.extend(all.iter().flatten().find(|scan| scan.source.id == old).cloned());
    }
    adopt_node_ids(state, chosen);
    let mut may_replace = Vec::new();
    if let Some(all) = &all {
        notices.extend(collection.follow_profiles(state));
        may_replace = doubtful_cases(state, all);
        may_replace.retain(|case| chosen.iter().any(|scan| scan.source.id == case.source));
        may_replace.truncate(MOST_QUESTIONS);
        if input.source.is_none() && input.path.is_none() {
            notices.extend(mark_gone(state, all));
        }
    }
    if input.up_to_date
        && let Some(scan) = chosen.first()
    {
        accept_as_up_to_date(state, scan);
    }
    Ok((notices, may_replace))
}

/// Marks the profiles that are no longer on this computer, and returns a notice for each that is
/// newly gone. A profile whose namesake is here belongs to another computer, so it is not gone. Old
/// failures are cleared too, so that a vanished source is not reported as failing for ever.
fn mark_gone(state: &mut State, here: &[Scan]) -> Vec<String> {
    let mut notices = Vec::new();
    for known in &mut state.header.sources {
        known.failure = None;
        let is_found = here.iter().any(|scan| scan.source.id.name() == known.id.name());
        let is_gone = known.is_found_profile() && !is_found;
        if is_gone && !known.gone && known.taken_in {
            notices.push(format!(
                "{} is no longer there. Its links and decisions stay stored. \
                Links that only this profile holds are left out of the queue until the profile \
                is back.",
                known.id
            ));
        }
        known.gone = is_gone;
    }
    notices
}

/// Reads the sources that the arguments ask to take in.
fn chosen_scans(session: &mut Session, input: &Input) -> Result<Vec<Scan>, ToolError> {
    let Input { source, path, replaces, up_to_date } = input;
    if replaces.is_some() || *up_to_date {
        let (Some(name), None) = (source, path) else {
            let rule = "replaces and upToDate need source, the id of one profile";
            return Err(ToolError::bad_arguments(rule));
        };
        let (source, reading) = session.read_one(name)?;
        session.read_collection(Freshness::Exact);
        return Ok(vec![Scan { source, outcome: Ok(reading) }]);
    }
    let Some(path) = path else {
        let sources = session.sources_named(source.as_deref())?;
        // Every profile is read, even if only one is taken in. The others are needed to tell
        // whether a profile has been renamed or replaced.
        let mut scans = session.read_collection(Freshness::Exact);
        scans.retain(|scan| sources.iter().any(|source| source.path == scan.source.path));
        return Ok(scans);
    };
    if source.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case("all")) {
        return Err(ToolError::bad_arguments("give source or path, not both"));
    }
    let sources = session.sources_at(path)?;
    let scans = session.scan_beside_state(sources, Freshness::Exact);
    if scans.iter().all(|scan| scan.outcome.is_err()) {
        return Err(ToolError::NothingImported { warnings: source_warnings(&scans) });
    }
    Ok(scans)
}

/// The reply's `sourceStatus` and its advice.
fn assess(state: &State, scans: &[Scan], report: &Report) -> (&'static str, NextStep) {
    let failed: Vec<_> = failures(scans).collect();
    let (has_read_some, others) = (report.scanned > 0, "The other sources were read: call today.");
    let is_browser_locked = failed.iter().any(|(source, failure)| {
        source.kind != SourceKind::Export && failure.reason == Reason::PermissionDenied
    });
    let imported = state.header.sources.iter().rfind(|known| known.imported && known.taken_in);
    if scans.is_empty()
        && let Some(file) = imported
    {
        let why = format!(
            "No browser was found, and an imported file is read only when it is named: to read {} again, \
             call intake with the path {}. Its links are here already, so call today.",
            file.id, file.path
        );
        ("no_sources", NextStep::new("call-today", why))
    } else if scans.is_empty() {
        let by_file = Some("An export file can also be imported with intake's path.".into());
        ("no_sources", NextStep::new("check-chromium-bookmarks-path", NONE_FOUND).and(by_file))
    } else if is_browser_locked {
        let why = format!("This server may not read a browser's folder. {}.", access_advice());
        (
            "permission_denied",
            NextStep::new("grant-full-disk-access", why).and_if(has_read_some, others),
        )
    } else if let Some((source, failure)) = failed.first() {
        (
            "permission_denied",
            NextStep::new("fix-source", failure.of(source)).and_if(has_read_some, others),
        )
    } else if report.scanned == 0 {
        let why = "The sources were read, and hold no bookmarks. If some were expected, export them from \
            the browser and call intake with that file as path.";
        ("empty", NextStep::new("nothing-to-intake", why))
    } else {
        ("ok", NextStep::new("call-today", "Call today for the day's queue."))
    }
}
