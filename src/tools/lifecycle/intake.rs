//! `intake`: pull bookmarks into the inbox.

use serde::{Deserialize, Serialize};

use crate::call::reply::NextStep;
use crate::call::warnings::failures;
use crate::lifecycle::State;
use crate::lifecycle::drip::drip;
use crate::lifecycle::intake::Report;
use crate::model::{Reason, Scan, Source, SourceId, SourceKind};
use crate::operations::take_in::{TakenIn, follow_profiles, take_in};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "intake",
    title: "Pull in bookmarks",
    description: "Pull the user's bookmarks from every browser profile, or from one export file, into the inbox. \
        Call it first; after that, today notices what changes in those profiles. Safe to repeat; browsers are only read.",
    effect: Effect::Settles,
    set: ToolSet::Lifecycle,
    params: &[
        Param::text("source", "A browser name or source id. Default: all."),
        Param::text("path", "An export, a list (Markdown, org) or a folder of shortcuts, instead."),
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    source: Option<String>,
    path: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(flatten)]
    report: &'a Report,
    source_status: &'static str,
    warnings: Vec<String>,
    sources: Vec<SourceView<'a>>,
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
    let sources = chosen_sources(session, &input)?;
    let scans = session.scan_beside_state(sources, Freshness::Exact);
    if input.path.is_some() && scans.iter().all(|scan| scan.outcome.is_err()) {
        return Err(ToolError::NothingImported { warnings: source_warnings(&scans) });
    }
    let is_of_all = input.source.is_none() && input.path.is_none();
    let others = if is_of_all { Vec::new() } else { session.sources_named(None)? };
    let here = scans.iter().map(|scan| &scan.source).chain(&others);
    let here: Vec<_> = here.map(|source| source.id.clone()).collect();
    let mut dripped = Vec::new();
    let ((TakenIn { report, scans, warnings: notices, .. }, offer), mut housekeeping, state) =
        session.update(&context, Upkeep::ExpiryOnly, |state, collection| {
            let (was_left_out, fresh_ms) = (collection.was_left_out(), context.policy.fresh_ms);
            let mut notices = follow_profiles(state, &scans, &here, &was_left_out);
            if is_of_all {
                notices.extend(mark_gone(state, &here));
            }
            let drip = |state: &mut State| dripped = drip(state, &context.policy, context.now);
            let mut taken_in =
                take_in(state, &scans, &was_left_out, context.now.at, fresh_ms, drip);
            taken_in.warnings.append(&mut notices);
            Ok((taken_in, context.offer_a_sitting(state)))
        })?;
    housekeeping.add(state, &dripped);
    let (source_status, next_step) = assess(state, &scans, &report);
    let footer = housekeeping.then(next_step.and(offer));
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
            footer: &footer,
        })
    }))
}

/// A source that is no longer there no longer fails. One whose namesake is here is another computer's.
fn mark_gone(state: &mut State, here: &[SourceId]) -> Vec<String> {
    let mut notices = Vec::new();
    for known in &mut state.header.sources {
        known.failure = None;
        let is_found = here.iter().any(|id| id.name() == known.id.name());
        let is_gone = known.id.is_profile() && !known.imported && !is_found;
        if !std::mem::replace(&mut known.gone, is_gone) && is_gone && known.taken_in {
            notices.push(format!("{} is no longer there. Its records stay.", known.id));
        }
    }
    notices
}

fn chosen_sources(
    session: &mut Session,
    Input { source, path }: &Input,
) -> Result<Vec<Source>, ToolError> {
    let Some(path) = path else {
        return session.sources_named(source.as_deref());
    };
    if source.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case("all")) {
        return Err(ToolError::breaks("give source or path, not both"));
    }
    session.sources_at(path)
}

fn assess(state: &State, scans: &[Scan], report: &Report) -> (&'static str, NextStep) {
    let failed: Vec<_> = failures(scans).collect();
    let others =
        (report.scanned > 0).then(|| "The other sources were read: call today.".to_owned());
    let is_browser_locked = failed.iter().any(|(source, failure)| {
        source.kind != SourceKind::Export && failure.reason == Reason::PermissionDenied
    });
    let imported = state.header.sources.iter().rfind(|known| known.imported && known.taken_in);
    if let (Some(file), []) = (imported, scans) {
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
        let why = "This server may not read a browser's folder. On macOS, grant Full Disk Access to the app \
            that runs it (System Settings > Privacy & Security) and restart that app. Or export the \
            bookmarks from the browser and call intake with that file as path.";
        ("permission_denied", NextStep::new("grant-full-disk-access", why).and(others))
    } else if let Some((source, failure)) = failed.first() {
        ("permission_denied", NextStep::new("fix-source", failure.of(source)).and(others))
    } else if report.scanned == 0 {
        let why = "The sources were read, and hold no bookmarks. If some were expected, export them from \
            the browser and call intake with that file as path.";
        ("empty", NextStep::new("nothing-to-intake", why))
    } else {
        ("ok", NextStep::new("call-today", "Call today for the day's queue."))
    }
}
