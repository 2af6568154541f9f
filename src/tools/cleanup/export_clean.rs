//! `export_clean` makes the plan for one source, and writes it as an apply page and as a clean
//! file. It never writes to the browser.

use std::borrow::Cow;
use std::path::Path;

use crate::actions::apply::export::{ExportRequest, settle};
use crate::actions::apply::instructions;
use crate::actions::apply::losses::losses;
use crate::actions::organize::request::folder_names;
use crate::collection::tree::{EntryId, Sparing, Wanted};
use crate::model::Text;
use crate::session::{Files, WrittenExport, whole};
use crate::tools::param::ONE_SOURCE;
use crate::tools::prelude::*;
use crate::tools::views::plan::{self, Figures};
use crate::tools::views::results::Confirmed;

const SAMPLE: usize = 5;

pub const TOOL: Tool = Tool {
    name: "export_clean",
    title: "Bring the changes to the browser",
    description: "Prepare the drops and edits for one browser profile: a page on which the user \
        applies them with one click (Chrome, Firefox and relatives), a file to import instead, \
        and a backup. Undecided links stay. Pass on the paths and steps in full. The browser \
        itself is not touched.",
    effect: Effect::Adds,
    set: ToolSet::Cleanup,
    params: &[
        ONE_SOURCE,
        Param::flag(
            "alsoTimedOut",
            "Also take out links that merely timed out. Only if the user asks.",
        ),
        Param::new(
            "mergeFrom",
            ParamKind::Texts { most: 50 },
            "Other sources, such as firefox or saved, whose links to add.",
        ),
        Param::text("mergeInto", "Put all merged links under this folder."),
        Param::flag("pageOnly", "Write only the page, for daily use."),
        Param::flag("preview", "Show what would be added where, and write nothing."),
        ACTOR_CLAIM,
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
    merge_into: Option<String>,
    page_only: bool,
    preview: bool,
    actor_claim: Option<Actor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    apply_path: Option<Cow<'a, str>>,
    #[serde(flatten)]
    files: Option<FilesView<'a>>,
    #[serde(flatten)]
    figures: Figures,
    /// The batch that the merge or `alsoTimedOut` made.
    #[serde(skip_serializing_if = "Option::is_none")]
    batch_id: Option<BatchId>,
    spared: SparedView<'a>,
    #[serde(skip_serializing_if = "is_default")]
    tags_waiting: usize,
    steps: Vec<String>,
    #[serde(flatten)]
    file_route: Option<FileRoute>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    next_step: NextStep,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FilesView<'a> {
    path: Cow<'a, str>,
    backup_path: Cow<'a, str>,
    original_paths: Vec<Cow<'a, str>>,
    format: &'static str,
}

/// How to import the clean file, and what the import would lose.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FileRoute {
    file_steps: Vec<String>,
    losses: Vec<String>,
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
    let Input { source, also_timed_out, merge_from, merge_into, page_only, preview, actor_claim } =
        arguments.parse()?;
    if merge_into.is_some() && merge_from.is_empty() {
        return Err(ToolError::bad_arguments("mergeInto needs mergeFrom, the sources to merge"));
    }
    let merge_into = merge_into.as_deref().map(folder_names).transpose()?;
    let (context, cap) = (session.context()?, session.reply_cap()?);
    let call = session.call(&context, TOOL.name, actor_claim, None)?;
    let makes_a_batch = !preview && (also_timed_out || !merge_from.is_empty());
    if makes_a_batch && !call.is_authorized() {
        return Ok(Reply::json(&Confirmed::unauthorized()));
    }
    let (source, reading) = session.read_one(&source)?;
    if page_only && !source.takes_extensions() {
        return Err(ToolError::NoPage(source.id));
    }
    let reading = session.after_a_late_click(&source, reading)?;
    let (from, others) = if merge_from.is_empty() {
        Default::default()
    } else {
        session.sources_to_merge(&merge_from, &source.id)?
    };
    let others = session.scan(others);
    others.iter().try_for_each(|scan| whole(scan).map(drop))?;
    let request = ExportRequest {
        source: &source,
        reading: &reading,
        also_timed_out,
        merge_from: &from,
        merge_into: merge_into.as_deref(),
        merged_scans: &others,
        fresh_ms: context.policy.fresh_ms,
    };
    if preview {
        return session.preview(&context, |state, _| {
            let mut settled = settle(state, &call, &request)?;
            // A preview's own batch is rolled back, so its id must not be offered for undo.
            settled.waiting_batches.retain(|batch| batch.batch_id != Some(call.batch_id(state)));
            Ok(plan::preview(&settled, cap))
        });
    }
    Ok(reply(&session.export(&context, &call, &request, page_only)?, &request))
}

fn reply(export: &WrittenExport, ExportRequest { source, reading, .. }: &ExportRequest) -> Reply {
    let WrittenExport { settled, summary, files, page } = export;
    let (tree, spared) = (&settled.tree, &summary.spared);
    let file_route = files.as_ref().map(|Files { outline, .. }| FileRoute {
        file_steps: instructions::with_the_file(source, reading.tree.family, outline),
        losses: losses(source, reading, outline),
    });
    let file_steps = || file_route.iter().flat_map(|route| route.file_steps.clone()).collect();
    // A holding folder shows that the person has used the page before, so short steps will do.
    let is_routine =
        files.is_none() && source.is_chromium() && !tree.wanted.ledger.holding.is_empty();
    let sample = spared.iter().take(SAMPLE).filter_map(|copy| SparedCopy::of(&tree.wanted, copy));
    let mut warnings = Vec::from_iter(backup_warning(&settled.dropped_as_in_backup));
    warnings.extend(tree.holding_warnings());
    warnings.extend(tree.stand_in_warnings());
    warnings.extend(tree.keyword_warning());
    warnings.extend(reading.warnings.clone());
    Reply::json(&Output {
        apply_path: page.as_deref().map(Path::to_string_lossy),
        files: files.as_ref().map(|files| FilesView {
            path: files.clean.to_string_lossy(),
            backup_path: files.backup.to_string_lossy(),
            original_paths: files.originals.iter().map(|path| path.to_string_lossy()).collect(),
            format: files.format,
        }),
        figures: Figures::of(settled),
        batch_id: settled.batch().cloned(),
        spared: SparedView { count: spared.len(), sample: sample.collect() },
        tags_waiting: summary.tags_waiting,
        steps: if is_routine {
            instructions::with_the_page_again()
        } else {
            instructions::with_the_page(source, &tree.wanted).unwrap_or_else(file_steps)
        },
        file_route,
        warnings: few_warnings(warnings),
        next_step: advise(export),
    })
}

fn backup_warning(urls: &[Text]) -> Option<String> {
    if urls.is_empty() {
        return None;
    }
    let sample: Vec<_> = urls.iter().take(SAMPLE).map(|url| cut(url, TEXT_LIMIT)).collect();
    Some(format!(
        "This plan drops {} that --repair recovered from the backup as dropped, such as {}. The \
            backup lacked the last change, which may have undone those drops. Ask the user, and \
            call restore for the links that should stay.",
        counted(urls.len(), "link"),
        sample.join(" , ")
    ))
}

impl<'a> SparedCopy<'a> {
    fn of(wanted: &'a Wanted, &(entry, why): &(EntryId, Sparing)) -> Option<SparedCopy<'a>> {
        let folder = wanted.folder_of(entry).map(|folder| cut(folder, TEXT_LIMIT).into_owned());
        Some(SparedCopy { url: cut(&wanted.bookmark(entry)?.url, TEXT_LIMIT), folder, why })
    }
}

fn advise(WrittenExport { settled, summary, files, page }: &WrittenExport) -> NextStep {
    let is_plan_empty = settled.plan.is_empty();
    let has_nothing_to_do = is_plan_empty && !(files.is_some() && summary.has_annotations);
    let why = if has_nothing_to_do {
        "No drop or edit is waiting for this source, so there is nothing to apply or import."
    } else if is_plan_empty {
        "Only tags and notes differ, and only the clean file can carry those. If the user wants \
            them in the browser, give path, losses and fileSteps."
    } else if page.is_none() {
        "Give the user path, backupPath, the losses and the steps. When they are done, call \
            verify_clean."
    } else if files.is_some() {
        "Give the user applyPath and the steps. Only if they prefer a file, or cannot load the \
         page, give path, losses and fileSteps. When they are done, call verify_clean."
    } else {
        "Give the user the steps, and applyPath unless they have loaded it before. When they \
         are done, call verify_clean."
    };
    let code = if has_nothing_to_do { "nothing-to-remove" } else { "follow-steps" };
    let has_spared = summary.spared.iter().any(|(_, why)| *why != Sparing::Left);
    let step = NextStep::new(code, why)
        .and_if(has_spared, "Tell the user which dropped links stay, and why: see spared.");
    let tags_waiting = if page.is_some() { summary.tags_waiting } else { 0 };
    plan::with_batch_notices(step, settled).and_count(tags_waiting, "link", plan::TAGS_WAITING)
}
