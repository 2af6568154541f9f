//! `verify_clean`: check a browser against its latest clean file.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::call::param::ONE_SOURCE;
use crate::call::reply::{NextStep, TEXT_LIMIT};
use crate::model::text::cut;
use crate::model::{Text, Timestamp};
use crate::plan::verify::Findings;
use crate::store::clean_record;
use crate::tools::prelude::*;

const SAMPLE: usize = 5;

pub const TOOL: Tool = Tool {
    name: "verify_clean",
    title: "Check the browser",
    description: "After the user has followed the steps of export_clean, compare the browser with that file: \
        what is missing, what is still present, and what an import doubled.",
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
    exported_at: Timestamp,
    missing: Finding<'a>,
    still_present: Finding<'a>,
    doubled: Finding<'a>,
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
    let folder = session.config.state_folder.clone()?;
    let (source, reading) = session.read_one(&source)?;
    let promise = clean_record::load(&folder, &source.id)?.ok_or(ToolError::NoExport(source.id))?;
    session.settle(&context, Upkeep::ExpiryOnly)?;
    let findings = promise.check(&reading.bookmarks);
    let clean = findings == Findings::default();

    let next_step = advise(&findings);
    Ok(Reply::json(&Output {
        clean,
        exported_at: promise.at,
        missing: finding(&findings.missing),
        still_present: finding(&findings.still_present),
        doubled: finding(&findings.doubled),
        next_step,
    }))
}

fn finding(urls: &[Text]) -> Finding<'_> {
    Finding {
        count: urls.len(),
        sample: urls.iter().take(SAMPLE).map(|url| cut(url, TEXT_LIMIT)).collect(),
    }
}

fn advise(findings: &Findings) -> NextStep {
    let why = if !findings.doubled.is_empty() {
        "The file was imported on top of the old bookmarks. Follow the steps of export_clean again, from the emptying or the restore."
    } else if !findings.missing.is_empty() {
        "Links that should have stayed are missing. Unless the user deleted them on purpose, follow the steps again \
         with the same file; do not export anew. The backup still holds everything."
    } else if !findings.still_present.is_empty() {
        "Dropped links are still there: the steps have not been followed, the browser has not saved yet, or sync brought them back."
    } else {
        return NextStep::new(
            "clean",
            "The browser matches the clean file. Call intake to bring the records up to date.",
        );
    };
    NextStep::new("follow-steps", why)
}
