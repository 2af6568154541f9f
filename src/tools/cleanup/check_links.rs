//! `check_links` writes a list of links for lychee to check, and later reads its report. The server
//! itself must never contact a site.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use crate::actions::checks::exposure::{LeftOut, objection};
use crate::actions::checks::report::{self, ReportFindings};
use crate::actions::checks::{Checks, Finding, LIST_NAME};
use crate::files::disk::{self, MAX_FILE_BYTES, encoding};
use crate::files::store::exports;
use crate::model::link_kinds::serves_as_separator;
use crate::render::link_check::{EMPTY_CONFIGURATION, Shell, pages, write_list};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "check_links",
    title: "Find dead and moved links",
    description: "Find dead and moved links. It writes a list, and gives a lychee command that contacts each \
        site: ask the user before running it. Then call again with report. No verdict changes.",
    effect: Effect::Adds,
    set: ToolSet::Cleanup,
    params: &[WHERE, Param::text("report", "The reportPath, once the command has run.")],
    run,
};

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "where")]
    conditions: Option<Where>,
    report: Option<String>,
}

/// The reply when a list was asked for.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    count: usize,
    left_out: usize,
    #[serde(skip_serializing_if = "is_default")]
    left_out_as: BTreeMap<LeftOut, usize>,
    #[serde(flatten)]
    task: Option<Task>,
    #[serde(skip_serializing_if = "is_default")]
    warnings: Vec<String>,
    next_step: NextStep,
}

/// What the person needs in order to run lychee.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    /// This is less than the count of links if some of them differ only in their fragment.
    pages: usize,
    path: String,
    command: String,
    report_path: String,
    steps: [String; 3],
}

/// The reply when a report was read.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Read {
    counts: BTreeMap<Finding, usize>,
    #[serde(skip_serializing_if = "is_default")]
    unknown: usize,
    #[serde(skip_serializing_if = "is_default")]
    warnings: Vec<&'static str>,
    next_step: NextStep,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, report } = arguments.parse()?;
    match report {
        Some(_) if conditions.as_ref().is_some_and(|it| !it.is_empty()) => Err(
            ToolError::bad_arguments("give where to write a list, or report to read one, not both"),
        ),
        Some(path) => read_report(session, &path),
        None => list(session, conditions),
    }
}

fn list(session: &mut Session, conditions: Option<Where>) -> Result<Reply, ToolError> {
    let (context, folder) = (session.context()?, session.folders()?.state);
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(conditions)?;
    let (evidence, warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    session.with_view(&context, &evidence, |view @ View { state, catalog, .. }| {
        let (mut urls, mut left_out_as) = (Vec::new(), BTreeMap::new());
        let is_a_page = |at: &usize| {
            let mut links = catalog.copies(*at).iter().filter_map(|copy| catalog.link(copy));
            !catalog.is_gone(*at) && !links.any(|link| serves_as_separator(link))
        };
        for position in view.select(selection.as_ref()).into_iter().filter(is_a_page) {
            let url = &*state.item(position).url;
            let cause = if state.status(position).is_dropped() {
                Some(LeftOut::Dropped)
            } else if catalog.is_protected(position) {
                Some(LeftOut::Protected)
            } else {
                objection(url)
            };
            match cause {
                Some(cause) => *left_out_as.entry(cause).or_default() += 1,
                None => urls.push(url),
            }
        }
        let (count, left_out, mut task) = (urls.len(), left_out_as.values().sum(), None);
        let next_step = if count > 0 {
            task = Some(Task::write(&folder, &pages(urls.into_iter()), context.now.at)?);
            let why = "Give the user the steps and the command, or run it with their consent. Then call \
                check_links with report set to reportPath.";
            NextStep::new("run-lychee", why)
        } else if state.has_ever_intaken() {
            NextStep::new("no-match", "No list was written, because no link is selected or every \
                selected link is left out of checks.")
        } else {
            NextStep::call_intake_first()
        };
        Ok(Reply::json(&Listed { count, left_out, left_out_as, task, warnings, next_step }))
    })
}

impl Task {
    fn write(folder: &Path, pages: &[&str], now: Timestamp) -> Result<Task, ToolError> {
        let list = exports::save(folder, LIST_NAME, "html", now, |out| write_list(out, pages))?;
        let configuration = exports::save_once(folder, "no-settings", "toml", now, |out| {
            out.write_all(EMPTY_CONFIGURATION.as_bytes())
        })?;
        let command = Shell::NATIVE.command(
            &list.parent().unwrap_or(&list).to_string_lossy(),
            &list.file_stem().unwrap_or_default().to_string_lossy(),
            &configuration.file_name().unwrap_or_default().to_string_lossy(),
        );
        Ok(Task {
            pages: pages.len(),
            path: list.to_string_lossy().into(),
            command,
            report_path: list.with_extension("json").to_string_lossy().into(),
            steps: [
                "Get lychee 0.24 or later: brew install lychee, winget install lycheeverse.lychee, or cargo install lychee.".into(),
                format!(
                    "Run the command in {}. It contacts each site on the list from this computer, so each \
                     sees a visit. lychee follows redirects, so it may also open an address that is not on the list, \
                     even a local one. Thousands of links take some minutes.",
                    Shell::NATIVE.name()
                ),
                "Wait until it ends. Exit code 2 only means that some link failed.".into(),
            ],
        })
    }
}

fn read_report(session: &mut Session, path: &str) -> Result<Reply, ToolError> {
    let (context, path) = (session.context()?, session.local_path(path)?);
    let refusal = |cause: String| ToolError::BadReport { path: path.clone(), cause };
    let scans = session.read_collection(Freshness::Recent);
    let bytes = disk::read(&path, MAX_FILE_BYTES).map_err(|error| refusal(error.to_string()))?;
    let state = session.state()?;
    let ReportFindings { checks, unknown, lacks_successes, is_doubtful } =
        report::read(&encoding::unicode(&bytes).text, state, context.now.at)
            .map_err(|error| refusal(error.to_string()))?;
    drop(bytes);
    let checks: Vec<_> = checks
        .into_iter()
        .map(|(at, check)| (state.item(at).id.clone(), state.item(at).url.clone(), check))
        .collect();
    // Whether a link that looks broken counts as dead depends on the evidence of its use.
    let broken = checks.iter().filter(|(.., check)| check.is_broken());
    let broken_urls: Vec<_> = broken.map(|(_, url, _)| url.clone()).collect();
    let evidence = session.evidence_for(&scans, &broken_urls);
    let checks: Checks = checks
        .into_iter()
        .map(|(id, url, check)| (id, check.given(evidence.use_of(&url))))
        .collect();
    let mut counts: BTreeMap<_, _> = Finding::ALL.iter().map(|finding| (*finding, 0)).collect();
    checks.values().for_each(|check| *counts.entry(check.finding).or_default() += 1);
    session.checks()?.add(checks, context.now.at)?;

    let mut warnings = Vec::new();
    if lacks_successes {
        warnings.push(
            "The report was made without --verbose, so it names no link that is ok or has moved.",
        );
    }
    if is_doubtful {
        warnings.push(
            "Under half of the report's sites answered, so no link counts as \
            unreachable. Was the network down?",
        );
    }
    let next_step = advise(&counts);
    Ok(Reply::json(&Read { counts, unknown, warnings, next_step }))
}

fn advise(counts: &BTreeMap<Finding, usize>) -> NextStep {
    let moved = r#"Offer organize with {"changes":[{"repair":"redirect"}]} for the moved links."#;
    let dead = r#"Offer sweep with {"where":{"checked":"dead"},"action":"drop"}; each dead link shows an archiveUrl."#;
    let unreachable = "An unreachable site may only be down for now, so ask the user before \
        dropping its links.";
    NextStep::new("checked", "No verdict has changed. browse with where.checked lists each group.")
        .and_if(counts[&Finding::Moved] > 0, moved)
        .and_if(counts[&Finding::Dead] > 0, dead)
        .and_if(counts[&Finding::Unreachable] > 0, unreachable)
}
