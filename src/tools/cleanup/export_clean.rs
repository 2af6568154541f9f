//! `export_clean`: the plan for one source, as an apply page and as a clean file.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::call::param::{self, ONE_SOURCE};
use crate::call::reply::{NextStep, TEXT_LIMIT};
use crate::lifecycle::BatchId;
use crate::model::is_default;
use crate::model::text::cut;
use crate::operations::export::Request;
use crate::plan::losses::losses;
use crate::plan::{Change, Kind, instructions};
use crate::session::{Export, whole};
use crate::tools::prelude::*;
use crate::tree::{EntryId, Sparing, Wanted};

const SAMPLE: usize = 5;

pub const TOOL: Tool = Tool {
    name: "export_clean",
    title: "Bring the changes to the browser",
    description: "Prepare the drops and edits for one browser profile: a page on which the user applies them with \
        one click (Chrome, Firefox and relatives), a clean file, and a backup. Undecided links stay. Pass on \
        the paths and steps in full. The browser itself is not touched.",
    effect: Effect::Adds,
    set: ToolSet::Cleanup,
    params: &[
        ONE_SOURCE,
        Param::boolean(
            "alsoTimedOut",
            "Also leave out links that merely timed out. Only if the user asks.",
        )
        .default("false"),
        Param::new(
            "mergeFrom",
            param::Kind::Texts { most: 50 },
            "Other sources, such as firefox or saved, whose links to add.",
        ),
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    source: String,
    also_timed_out: bool,
    #[serde(default)]
    merge_from: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    apply_path: Option<Cow<'a, str>>,
    path: Cow<'a, str>,
    backup_path: Cow<'a, str>,
    original_paths: Vec<Cow<'a, str>>,
    format: &'static str,
    before: usize,
    removed: usize,
    after: usize,
    changes: Counts,
    /// Of the merge.
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_id: Option<BatchId>,
    spared: SparedView<'a>,
    steps: Vec<String>,
    file_steps: Vec<String>,
    losses: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next_step: NextStep,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Counts {
    dropped: usize,
    moved: usize,
    retitled: usize,
    added: usize,
    restored: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_removed: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_moved: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_renamed: usize,
    #[serde(skip_serializing_if = "is_default")]
    folders_restored: usize,
}

#[derive(Serialize)]
struct SparedView<'a> {
    count: usize,
    sample: Vec<SparedCopy<'a>>,
}

#[derive(Serialize)]
struct SparedCopy<'a> {
    url: Cow<'a, str>,
    folder: Option<String>,
    why: Sparing,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { source, also_timed_out, merge_from } = arguments.parse()?;
    let context = session.context()?;
    let call = session.call(&context, TOOL.name, None, None)?;
    let (source, reading) = session.read_one(&source)?;
    let (from, others) = if merge_from.is_empty() {
        Default::default()
    } else {
        session.sources_to_merge(&merge_from, &source.id)?
    };
    let others = session.scan(others);
    others.iter().try_for_each(|scan| whole(scan).map(drop))?;
    let request = Request {
        source: &source,
        reading: &reading,
        also_timed_out,
        merge_from: &from,
        merged_scans: &others,
    };
    let export = session.export(&context, &call, &request)?;

    let Export { settled, outline, spared, .. } = &export;
    let wanted = &settled.tree.wanted;
    let of_kind = |kind| settled.plan.iter().filter(move |change: &&Change| change.kind == kind);
    let count =
        |kind| of_kind(kind).filter(|change| wanted.bookmark(change.entry).is_some()).count();
    let folders =
        |kind| of_kind(kind).filter(|change| wanted.folder(change.entry).is_some()).count();
    let is_there = |id: &EntryId| wanted.seen.is_shown(*id) && wanted.bookmark(*id).is_some();
    let file_steps = instructions::with_the_file(&source, reading.tree.family, outline);
    Ok(Reply::json(&Output {
        apply_path: export.page.as_deref().map(Path::to_string_lossy),
        path: export.clean.to_string_lossy(),
        backup_path: export.backup.to_string_lossy(),
        original_paths: export.originals.iter().map(|path| path.to_string_lossy()).collect(),
        format: export.format,
        before: wanted.seen.ids().filter(is_there).count(),
        removed: count(Kind::Drop),
        after: outline.bookmarks.len(),
        changes: Counts {
            dropped: count(Kind::Drop),
            moved: count(Kind::Move),
            retitled: count(Kind::Retitle),
            added: count(Kind::Add),
            restored: count(Kind::PutBack),
            folders_removed: folders(Kind::Drop),
            folders_moved: folders(Kind::Move),
            folders_renamed: folders(Kind::Retitle),
            folders_restored: folders(Kind::PutBack),
        },
        batch_id: settled.batch.clone(),
        spared: SparedView {
            count: spared.len(),
            sample: spared
                .iter()
                .take(SAMPLE)
                .filter_map(|copy| SparedCopy::of(wanted, copy))
                .collect(),
        },
        steps: instructions::with_the_page(&source).unwrap_or_else(|| file_steps.clone()),
        file_steps,
        losses: losses(&source, &reading, outline),
        warnings: few_warnings(
            [
                settled.tree.holding_warnings(),
                settled.tree.stand_in_warnings(),
                reading.warnings.clone(),
            ]
            .concat(),
        ),
        next_step: advise(&export),
    }))
}

impl<'a> SparedCopy<'a> {
    fn of(wanted: &'a Wanted, &(entry, why): &(EntryId, Sparing)) -> Option<SparedCopy<'a>> {
        let folder = wanted.place_of(entry).map(|folder| cut(folder, TEXT_LIMIT).into_owned());
        Some(SparedCopy { url: cut(&wanted.bookmark(entry)?.url, TEXT_LIMIT), folder, why })
    }
}

fn advise(export: &Export) -> NextStep {
    let step = match (export.settled.plan.is_empty(), export.page.is_some()) {
        (true, _) if export.has_annotations => NextStep::new(
            "follow-steps",
            "Only tags and notes differ, and only the clean file can carry those. If the user wants \
             them there, give path, losses and fileSteps.",
        ),
        (true, _) => NextStep::new(
            "nothing-to-remove",
            "No drop or edit is waiting for this source, so there is nothing to apply or import.",
        ),
        (false, true) => NextStep::new(
            "follow-steps",
            "Give the user applyPath and the steps. Only if they prefer a file, or cannot load the \
             page, give path, losses and fileSteps. When they are done, call verify_clean.",
        ),
        (false, false) => NextStep::new(
            "follow-steps",
            "Give the user both paths, the losses and the steps. When they are done, call verify_clean.",
        ),
    };
    step.and(
        (!export.spared.is_empty())
            .then(|| "Tell them which dropped links stay, and why: see spared.".into()),
    )
}
