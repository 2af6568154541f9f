//! `verify_clean`: check a source against its latest export.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::call::param::ONE_SOURCE;
use crate::call::reply::{NextStep, TEXT_LIMIT};
use crate::lifecycle::State;
use crate::model::text::cut;
use crate::model::{Scan, Source, SourceId, SourceKind, Text, Timestamp};
use crate::operations::verify::{Findings, verify};
use crate::plan::losses::chromium_may_refuse;
use crate::session::Collection;
use crate::store::apply_folder::ApplyFolder;
use crate::store::clean_record;
use crate::tools::prelude::*;
use crate::tree::SourceTree;

const SAMPLE: usize = 5;

pub const TOOL: Tool = Tool {
    name: "verify_clean",
    title: "Check the browser",
    description: "After the user has followed the steps of export_clean, compare the browser with that export: \
        what is missing, still present, misplaced or doubled.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[ONE_SOURCE],
    run,
};

#[derive(Deserialize)]
struct Input {
    source: String,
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
    let Input { source } = arguments.parse()?;
    let context = session.context()?;
    let folders = session.folders()?;
    let (mut source, reading) = session.read_one(&source)?;
    let namesake =
        exported_namesake(&source).filter(|_| !clean_record::exists(&folders.state, &source.id));
    if let Some(id) = namesake.clone().filter(|id| clean_record::exists(&folders.state, id)) {
        source.id = id;
    }
    let expected = clean_record::load(&folders.state, &source.id)?;
    let expected = expected.ok_or_else(|| ToolError::NoExport(source.id.clone()))?;

    let scan = Scan { source: source.clone(), outcome: Ok(reading) };
    let check = |state: &mut State, collection: &mut Collection| {
        let tree = SourceTree::of(state, &scan, &collection.was_left_out())
            .expect("the scan has a reading");
        Ok((verify(state, &tree, &expected), tree.holding_warnings()))
    };
    let (findings, warnings) = match namesake {
        // Another file says nothing lasting about the source.
        Some(_) => session.preview(&context, check)?,
        None => session.update(&context, Upkeep::ExpiryOnly, check)?.0,
    };
    let is_withdrawn = || ApplyFolder::of(&folders.pages, &source.id).is_withdrawn();
    let clean = findings == Findings::default();
    let next_step = if clean {
        NextStep::new(
            "clean",
            "The browser matches the export. Call intake to bring the records up to date.",
        )
    } else if findings.out_of_date || is_withdrawn() {
        NextStep::new(
            "call-export-clean",
            "Something was decided, edited or undone after this export, so it must not be applied or \
             imported. Call export_clean again: its plan also puts back what an undo wants back.",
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
        warnings,
        next_step,
    }))
}

/// A new export may be saved in another folder, under the name of the file that was cleaned.
fn exported_namesake(source: &Source) -> Option<SourceId> {
    let id = SourceId(format!("file:{}", source.name).into());
    (source.kind == SourceKind::Export && id != source.id).then_some(id)
}

fn finding<'a>(
    texts: impl IntoIterator<Item = &'a Text, IntoIter: ExactSizeIterator>,
) -> Finding<'a> {
    let texts = texts.into_iter();
    Finding {
        count: texts.len(),
        sample: texts.take(SAMPLE).map(|text| cut(text, TEXT_LIMIT)).collect(),
    }
}

fn advise(findings: &Findings, source: &Source) -> NextStep {
    let to_bring = findings.to_bring;
    let is_unfinished = to_bring > 0
        || !(findings.still_present.is_empty()
            && findings.misplaced.is_empty()
            && findings.folders_left.is_empty());
    let is_refused =
        source.is_chromium() && findings.missing.iter().all(|url| chromium_may_refuse(url));
    let why = if findings.doubled.len() > findings.missing.len() && is_unfinished {
        "The file seems to have been imported on top of the old bookmarks. Follow fileSteps again, \
         from the emptying or the restore."
    } else if findings.awaits_drag {
        "The import has left links on the toolbar that belong in Other bookmarks. Finish fileSteps: \
         drag them there, then check again."
    } else if is_unfinished && findings.missing.len() <= to_bring {
        "Some changes have not been carried out: the steps have not been followed, or the browser \
         has not saved yet. Check again in a few seconds. If the user wants one of them left as it \
         is, undo it or restore the link."
    } else if findings.missing.is_empty() {
        return NextStep::new(
            "check-doubled",
            "Every change is done, but some links now have more copies than before: saved again, or \
             imported twice. If the user wants them, a new export_clean accepts that.",
        );
    } else if is_refused {
        return NextStep::new(
            "add-by-hand",
            "The browser's importer does not take the missing links, so importing again will not \
             help. The user can save them by hand; a new export_clean then accepts the result.",
        );
    } else {
        "Links that should have stayed are missing. If the user deleted or edited them on purpose, \
         a new export_clean accepts that. Otherwise do not export anew: they are in the clean file \
         and the backup, which fileSteps bring in."
    };
    NextStep::new("follow-steps", why)
}
