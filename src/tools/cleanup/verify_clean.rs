//! `verify_clean` compares a source with its latest export, to see whether the plan was carried
//! out.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::actions::apply::losses::chromium_may_refuse;
use crate::actions::apply::verify::{Verification, verify};
use crate::actions::sweep::DROP_AGAIN;
use crate::collection::tree::SourceTree;
use crate::files::store::clean_record;
use crate::model::{Source, SourceKind, Text};
use crate::tools::param::ONE_SOURCE;
use crate::tools::prelude::*;
use crate::tools::views::plan::TAGS_WAITING;

const SAMPLE: usize = 5;

pub const TOOL: Tool = Tool {
    name: "verify_clean",
    title: "Check the browser",
    description: "After the user has followed the steps of export_clean, compare the browser with that export: \
        what is missing, still present, misplaced or doubled, and what the user left or the browser refused.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[
        ONE_SOURCE,
        Param::integer(
            "waitSeconds",
            0,
            15,
            "The longest to wait for the browser to save. Default: 7 for a running Chrome.",
        ),
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    source: String,
    wait_seconds: Option<u64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    clean: bool,
    out_of_date: bool,
    exported_at: Timestamp,
    missing: Finding<'a>,
    still_present: Finding<'a>,
    doubled: Finding<'a>,
    misplaced: Finding<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folders_left: Option<Finding<'a>>,
    left_by_you: Finding<'a>,
    refused: Finding<'a>,
    #[serde(skip_serializing_if = "is_default")]
    tags_waiting: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next_step: NextStep,
}

#[derive(Serialize)]
struct Finding<'a> {
    count: usize,
    sample: Vec<Cow<'a, str>>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { source, wait_seconds } = arguments.parse()?;
    let context = session.context()?;
    let folders = session.folders()?;
    let (mut source, mut reading) = session.read_one(&source)?;
    // A new export file has the name of the file that was cleaned, but may lie in another folder
    // and so have another id. It is then compared with the export of that earlier file.
    let namesake = SourceId(format!("file:{}", source.name).into());
    let is_another_file = source.kind == SourceKind::Export
        && source.id != namesake
        && !clean_record::exists(&folders.state, &source.id);
    if is_another_file && clean_record::exists(&folders.state, &namesake) {
        source.id = namesake;
    }
    let expected = clean_record::load(&folders.state, &source.id)?;
    let expected = expected.ok_or_else(|| ToolError::NoExport(source.id.clone()))?;

    let wait = wait_seconds.map_or(session.usual_wait(&source), Duration::from_secs);
    let deadline = Instant::now() + wait;
    // The browser may not have saved yet, so check each new reading until the deadline.
    let (findings, mut warnings) = loop {
        let scan = Scan { source: source.clone(), outcome: Ok(reading.clone()) };
        let check = |state: &mut State, _: &mut Collection| {
            let tree = SourceTree::of(state, &scan).expect("the scan has a reading");
            if tree.is_behind {
                return Err(ToolError::Behind(tree.source));
            }
            Ok((verify(state, &tree, &expected), tree.holding_warnings()))
        };
        let (findings, warnings) = if is_another_file {
            // What another file holds must not be recorded in this source's ledger.
            session.preview(&context, check)?
        } else {
            session.update(&context, HousekeepingScope::ExpiryOnly, check)?.0
        };
        if findings.is_clean() || findings.out_of_date {
            break (findings, warnings);
        }
        match session.next_reading(&source, &reading, deadline)? {
            Some(next) => reading = next,
            None => break (findings, warnings),
        }
    };
    let page = folders.page_of(&source.id, session.state()?.header.ledgers.get(&source.id));
    let clean = findings.is_clean();
    warnings.extend(newer_links_warning(&findings));
    let next_step = if clean {
        sum_up(&findings)
    } else if findings.out_of_date || page.is_withdrawn() {
        NextStep::new(
            "call-export-clean",
            "Something was decided, edited or undone after this export, so the export must not be \
                applied or imported. Call export_clean again: the new plan also reverses applied \
                changes that were undone since.",
        )
    } else {
        advise(&findings, &source)
    };
    Ok(Reply::json(&Output {
        clean,
        out_of_date: findings.out_of_date,
        exported_at: expected.at,
        missing: finding(&findings.missing),
        still_present: finding(&findings.still_present),
        doubled: finding(&findings.doubled),
        misplaced: finding(&findings.misplaced),
        folders_left: Some(finding(&findings.folders_left)).filter(|left| left.count > 0),
        left_by_you: finding(&findings.left_by_you),
        refused: finding(&findings.refused),
        tags_waiting: findings.tags_waiting,
        warnings,
        next_step: next_step.and_count(findings.tags_waiting, "link", TAGS_WAITING),
    }))
}

fn newer_links_warning(findings: &Verification) -> Option<String> {
    if findings.saved_since_and_gone > 0 {
        return Some(format!(
            "No longer in the browser: {} saved after this export. If importing the clean file \
                caused that loss, call organize with bringBack and where.sourceGone to reverse \
                it.",
            counted(findings.saved_since_and_gone, "link")
        ));
    }
    if findings.saved_since == 0 || findings.is_clean() {
        return None;
    }
    Some(format!(
        "The clean file lacks {} saved after this export, which importing the file would delete. \
            Export again before following fileSteps. The apply page is safe as it is.",
        counted(findings.saved_since, "link")
    ))
}

/// The advice when the check is clean.
fn sum_up(findings: &Verification) -> NextStep {
    let Verification { left_by_you, refused, further, tags_waiting, drops_reversed, .. } = findings;
    let is_whole = left_by_you.is_empty() && refused.is_empty() && *tags_waiting == 0;
    let said = if is_whole {
        "The browser matches the export."
    } else {
        "Apply has done all that it can."
    };
    let left = "The user overruled {}, by unticking on the apply page or by editing the bookmarks \
        before or after Apply: see leftByYou. Later exports leave alone what the user unticked \
        or reversed.";
    let was_refused = "The browser refused {}: see refused. Waiting will not help; the user can \
        make such a change by hand, or you can call undo to take it off the next plan.";
    let has_further = "Because of what the user did, a new export_clean would have {}.";
    NextStep::new("clean", said)
        .and_count(left_by_you.len(), "change", left)
        .and_if(*drops_reversed > SAMPLE, DROP_AGAIN)
        .and_count(refused.len(), "change", was_refused)
        .and_count(*further, "change", has_further)
        .and(findings.spent_holding_folder.as_ref().map(|name| {
            format!(
                "The holding folder, \"{}\", can now be deleted. After that, undo would still \
                    bring its links back, but as new bookmarks: with today's date and no \
                    last-used date, and in Firefox without tags or keywords.",
                cut(name, TEXT_LIMIT)
            )
        }))
}

fn finding(texts: &BTreeSet<Text>) -> Finding<'_> {
    let sample = texts.iter().take(SAMPLE).map(|text| cut(text, TEXT_LIMIT));
    Finding { count: texts.len(), sample: sample.collect() }
}

/// The advice when the check is not clean: the likeliest cause, and what to do about it.
fn advise(findings: &Verification, source: &Source) -> NextStep {
    let Verification { to_bring, missing, still_present, misplaced, folders_left, .. } = findings;
    let has_leftovers =
        !still_present.is_empty() || !misplaced.is_empty() || !folders_left.is_empty();
    let is_unfinished = *to_bring > 0 || has_leftovers;
    let is_refused = source.is_chromium() && missing.iter().all(|url| chromium_may_refuse(url));
    let why = if findings.doubled.len() > missing.len() && is_unfinished {
        "The file seems to have been imported on top of the old bookmarks. Follow fileSteps \
            again, from the step that deletes the old bookmarks or restores the file."
    } else if findings.awaits_drag {
        "The import has left links on the toolbar that belong in Other bookmarks. Finish fileSteps: \
         drag them there, then check again."
    } else if is_unfinished && findings.was_clicked {
        "Apply was clicked, and has not finished: it is still running, or its page was closed. Check \
         again with waitSeconds; if nothing moves, the user should open the page and click again."
    } else if is_unfinished && missing.len() <= *to_bring {
        "The steps have not been followed yet, as far as the browser has saved: there is no sign of \
         a click on Apply, or of an import. If the user has just done that, check again with \
         waitSeconds. What they untick on the page stays as it is."
    } else if missing.is_empty() {
        return NextStep::new(
            "check-doubled",
            "Every change is done, but some links now have more copies than before: saved again, \
                or imported twice. If the user wants the extra copies, call export_clean again, \
                which accepts them.",
        );
    } else if is_refused {
        return NextStep::new(
            "add-by-hand",
            "The browser's importer does not take the missing links, so importing again will not \
             help. The user can save them by hand; a new export_clean then accepts the result.",
        );
    } else {
        "Links that should have stayed are missing. If the user deleted or edited them on \
            purpose, a new export_clean accepts that. Otherwise do not export again: the missing \
            links are in the clean file and the backup, and fileSteps say how to import those."
    };
    NextStep::new("follow-steps", why)
}
