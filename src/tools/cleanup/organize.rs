//! `organize`: move, retitle, tag and tidy, after a preview.

use serde::{Deserialize, Serialize};

use crate::call::conditions::WHERE;
use crate::call::link_line::link_line;
use crate::call::param::Kind;
use crate::call::reply::NextStep;
use crate::call::results::{ACTOR_CLAIM, CONFIRM, Confirmed};
use crate::cleanup::conditions::Where;
use crate::cleanup::organize::request::{Change, Tidy};
use crate::cleanup::organize::{Edited, Edits, Organizer, Skipped};
use crate::cleanup::{View, spread};
use crate::lifecycle::{Actor, State};
use crate::model::FolderPath;
use crate::model::text::{counted, cut};
use crate::tools::prelude::*;
use crate::tree::{Difference, Draft};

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
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(conditions)?;
    session
        .state()?
        .expand_ids(changes.iter_mut().flat_map(|change| change.ids.iter_mut().flatten()))?;
    let (evidence, warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    let selection = selection.as_ref();
    let Some(token) = confirm else {
        return session.preview(&context, |state, collection| {
            let view = View { state, catalog: &collection.catalog(state), evidence: &evidence };
            let scope = view.select(selection);
            let edits =
                Organizer::new(view, selection, &scope, call.deed(state)).run(&changes, &tidy)?;
            Ok(preview(state, &edits, &warnings, cap))
        });
    };
    if !call.is_authorized() {
        return Ok(Reply::json(&Confirmed::unauthorized()));
    }
    let ((count, batch), housekeeping, _) =
        session.update(&context, Upkeep::ExpiryOnly, |state, collection| {
            let catalog = collection.catalog(state);
            let view = View { state, catalog: &catalog, evidence: &evidence };
            let scope = view.select(selection);
            let edits =
                Organizer::new(view, selection, &scope, call.deed(state)).run(&changes, &tidy)?;
            let edited = edits.list(state);
            let count = Edited::count(&edited);
            if Edited::token(&edited, state) != token.trim() {
                return Err(ToolError::StaleToken { tool: TOOL.name, count });
            }
            Ok((count, edits.prepare(count, &catalog).commit(state, &catalog, &call)))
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

fn preview(state: &State, edits: &Edits, warnings: &[String], cap: usize) -> Reply {
    let edited = edits.list(state);
    let (links, folders): (Vec<_>, Vec<_>) =
        edited.iter().partition(|edited| edited.item.is_some());
    let sample = spread(&links, SAMPLE).into_iter().chain(folders.into_iter().take(SAMPLE));
    let line = |text: &str| cut(text, LINE_LIMIT).into_owned();
    let sample: Vec<_> = sample.map(|edited| line(&describe(state, edited))).collect();
    let new_folders: Vec<_> =
        edits.new_folders().iter().take(NEW_FOLDERS).map(|path| line(&path.typed())).collect();
    let (count, token) = (Edited::count(&edited), Edited::token(&edited, state));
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

/// A link as `browse` shows it and what would become of it, or else a folder's change in words.
fn describe(state: &State, Edited { item, differences, annotation }: &Edited) -> String {
    let mut parts = Vec::new();
    for (draft, difference) in differences.iter().take(3) {
        if draft.is_folder(difference.entry) {
            return describe_folder(draft, difference);
        }
        let from = typed(draft.wanted.place_of(difference.entry));
        if difference.is_removed {
            parts.push(format!("remove its copy in {from}"));
        }
        if let Some(to) = difference.moved_to.map(|folder| typed(draft.path(folder).as_ref())) {
            parts.push(if from == to {
                format!("move to the first {to}")
            } else {
                format!("move from {from} to {to}")
            });
        }
        parts.extend(difference.title.iter().map(|title| format!("retitle as {title}")));
    }
    if let Some(edit) = annotation {
        parts.extend(edit.add_tags.iter().map(|tag| format!("tag {tag}")));
        parts.extend(edit.remove_tags.iter().map(|tag| format!("untag {tag}")));
        parts.extend(edit.note.iter().map(|note| format!("note {note}")));
    }
    parts.dedup();
    let title =
        differences.first().map(|(draft, it)| draft.wanted.entries[it.entry].content.title());
    let name = match *item {
        Some(at) => link_line(state, at, title.as_ref().unwrap_or(&state.item(at).title)),
        None => title.unwrap_or_default().to_string(),
    };
    format!("{name}: {}", parts.join("; "))
}

fn describe_folder(
    draft: &Draft,
    &Difference { entry, moved_to, is_removed, .. }: &Difference,
) -> String {
    let (from, to) = (typed(draft.wanted.path(entry)), typed(draft.path(entry).as_ref()));
    let links = counted(draft.link_count(entry), "link");
    match moved_to {
        _ if is_removed && draft.wanted.children(entry).is_empty() => {
            format!("remove the empty folder {from}")
        }
        _ if is_removed => format!("remove the folder {from}, which is left with no link"),
        Some(_) => format!("move the folder {from} to {to}, with its {links}"),
        None => format!("rename the folder {from} to {}, with its {links}", draft.title(entry)),
    }
}

fn typed(folder: Option<&FolderPath>) -> String {
    folder.map_or("no folder".into(), FolderPath::typed)
}
