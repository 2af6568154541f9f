//! `organize`: move, retitle, tag and tidy, after a preview.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::call::conditions::WHERE;
use crate::call::link_line::link_line;
use crate::call::param::Kind;
use crate::call::reply::NextStep;
use crate::call::results::{ACTOR_CLAIM, CONFIRM, Confirmed};
use crate::catalog::Catalog;
use crate::cleanup::conditions::Where;
use crate::cleanup::organize::draft::Draft;
use crate::cleanup::organize::request::{Change, Tidy};
use crate::cleanup::organize::{Edits, Organizer, Skipped};
use crate::cleanup::{View, spread};
use crate::lifecycle::changes::Spot;
use crate::lifecycle::{Actor, Position, State};
use crate::model::FolderPath;
use crate::model::text::cut;
use crate::tools::prelude::*;

const SAMPLE: usize = 10;
const NEW_FOLDERS: usize = 30;
const LINE_LIMIT: usize = 400;

const CHANGE: &[Param] = &[
    Param::new("ids", Kind::Ids { most: 1000 }, "Default: all that where selects."),
    Param::text(
        "fromFolder",
        "Only the copies under it. With toFolder it renames or merges the folder.",
    ),
    Param::text("toFolder", "A full path, or else under Other bookmarks. Made if missing."),
    Param::text("title", "For one link."),
    Param::new("addTags", Kind::Texts { most: 50 }, ""),
    Param::new("removeTags", Kind::Texts { most: 50 }, ""),
    Param::text("note", ""),
    Param::boolean("remove", "Take these copies away, but never a link's last."),
];

pub const TOOL: Tool = Tool {
    name: "organize",
    title: "File, retitle, tag and tidy",
    description: "Move links or folders, retitle, tag, annotate, or tidy. Without confirm it only previews: show \
        that, wait for a yes, then call again with its token. One undo takes it back; export_clean brings it to the browser.",
    effect: Effect::Settles,
    set: ToolSet::Cleanup,
    params: &[
        WHERE,
        Param::new("changes", Kind::Objects { of: CHANGE, most: 200 }, ""),
        Param::new(
            "tidy",
            Kind::Choices(Tidy::NAMES),
            "repeats: within a folder. copies: leaves one of each URL.",
        ),
        CONFIRM,
        ACTOR_CLAIM,
    ],
    run,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    #[serde(rename = "where")]
    conditions: Option<Where>,
    #[serde(default)]
    changes: Vec<Change>,
    #[serde(default)]
    tidy: Vec<Tidy>,
    confirm: Option<String>,
    actor_claim: Option<Actor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Preview<'a> {
    preview: bool,
    count: usize,
    sample: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    new_folders: &'a [String],
    skipped: &'a Skipped,
    token: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    warnings: &'a [String],
    next_step: NextStep,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, mut changes, tidy, confirm, actor_claim } = arguments.parse()?;
    if changes.is_empty() && tidy.is_empty() {
        return Err(ToolError::breaks("there is nothing to do: give changes, tidy or both"));
    }
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let call = session.call(&context, TOOL.name, actor_claim, None)?;
    let collection = session.read_collection();
    let selection = session.optional_selection(conditions)?;
    session
        .state()?
        .expand_ids(changes.iter_mut().flat_map(|change| change.ids.iter_mut().flatten()))?;
    let (evidence, warnings) = session.evidence_to_select(&collection.scans, selection.as_ref())?;
    let plan = |state: &State| {
        let view = View { state, catalog: &collection.catalog(state), evidence: &evidence };
        let scope = view.select(selection.as_ref());
        Organizer::new(view, selection.as_ref(), scope, call.edit(state)).run(&changes, &tidy)
    };
    let Some(token) = confirm else {
        return session.rehearse(&context, &collection.scans, |state| {
            Ok(preview(state, &collection.catalog(state), &plan(state)?, &warnings, cap))
        });
    };
    if !call.is_authorized() {
        return Ok(Reply::json(&Confirmed::unauthorized()));
    }
    let ((count, batch), housekeeping, _) =
        session.update(&context, Upkeep::ExpiryOnly, &collection.scans, |state| {
            let edits = plan(state)?;
            if edits.token() != token.trim() {
                return Err(ToolError::StaleToken { tool: TOOL.name, count: edits.count() });
            }
            Ok((edits.count(), edits.commit(state, &call)))
        })?;
    let why = match batch {
        Some(_) => {
            "undo with the batchId takes all of it back. The browser is as it was until export_clean is applied."
        }
        None => "Nothing was selected, so nothing changed.",
    };
    let next_step = NextStep::new("organized", why).and(housekeeping.export_notice());
    Ok(Reply::json(&Confirmed::done(count, batch, next_step)))
}

fn preview(
    state: &State,
    catalog: &Catalog,
    edits: &Edits,
    warnings: &[String],
    cap: usize,
) -> Reply {
    let drafts: Vec<_> = edits.drafts.iter().collect();
    let mut sample: Vec<_> = spread(&drafts, SAMPLE)
        .into_iter()
        .map(|(at, draft)| describe(state, *at, draft))
        .collect();
    for edit in edits.folders.iter().take(SAMPLE) {
        sample.push(format!(
            "{} the empty folder {}",
            if edit.makes { "make" } else { "remove" },
            edit.path.typed()
        ));
    }
    let sample: Vec<_> = sample.iter().map(|line| cut(line, LINE_LIMIT).into_owned()).collect();
    let new_folders = new_folders(catalog, edits);
    let (count, token) = (edits.count(), edits.token());
    let next_step = if count > 0 {
        NextStep::confirm("confirm-organize")
    } else if !state.has_ever_intaken() {
        NextStep::call_intake_first()
    } else if edits.skipped == Skipped::default() {
        NextStep::new(
            "no-match",
            "Nothing is selected, or there is nothing to tidy. browse shows the folders.",
        )
    } else {
        NextStep::new("no-match", "Every link was skipped; skipped gives the causes.")
    };
    Reply::fitted(cap, 0, sample.len().max(new_folders.len()), |shown| {
        Reply::json(&Preview {
            preview: true,
            count,
            sample: &sample[..shown.min(sample.len())],
            new_folders: &new_folders[..shown.min(new_folders.len())],
            skipped: &edits.skipped,
            token: &token,
            warnings,
            next_step: next_step.clone(),
        })
    })
}

/// The link as `browse` shows it, and what would become of it.
fn describe(state: &State, position: Position, draft: &Draft) -> String {
    let place = |spot: &Spot| spot.folder.as_ref().map_or("no folder".into(), FolderPath::typed);
    let mut parts = Vec::new();
    for (_, before, after) in draft.differences().take(3) {
        match (before, &after) {
            (Some(before), None) => parts.push(format!("remove its copy in {}", place(before))),
            (Some(before), Some(after)) => {
                if before.folder != after.folder {
                    parts.push(format!("move from {} to {}", place(before), place(after)));
                } else if before.twin != after.twin {
                    parts.push(format!("move to the first {}", place(after)));
                }
                parts.extend(
                    (before.title != after.title).then(|| format!("retitle as {}", after.title)),
                );
            }
            (None, _) => {}
        }
    }
    let edit = draft.edit();
    parts.extend(edit.add_tags.iter().map(|tag| format!("tag {tag}")));
    parts.extend(edit.remove_tags.iter().map(|tag| format!("untag {tag}")));
    parts.extend(edit.note.iter().map(|note| format!("note {note}")));
    parts.dedup();
    let title = draft.before.iter().flatten().next().map_or(&draft.item.title, |spot| &spot.title);
    format!("{}: {}", link_line(state, position, title), parts.join("; "))
}

/// So that a slip in a path shows before it makes a folder.
fn new_folders(catalog: &Catalog, edits: &Edits) -> Vec<String> {
    let moves = edits.drafts.values().flat_map(Draft::differences);
    let mut targets: BTreeSet<_> = moves.filter_map(|(_, _, after)| after?.folder).collect();
    for entry in
        catalog.scans().iter().flat_map(|scan| &scan.outcome).flat_map(|own| &own.outline.folders)
    {
        entry.path.iter().for_each(|path| _ = targets.remove(path));
    }
    targets
        .iter()
        .take(NEW_FOLDERS)
        .map(|path| cut(&path.typed(), LINE_LIMIT).into_owned())
        .collect()
}
