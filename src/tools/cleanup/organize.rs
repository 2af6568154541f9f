//! `organize`: moves, rewrites, tags and tidies. A call without `confirm` only previews. The rules
//! are in `actions/organize`.

use serde::Deserialize;

use crate::actions::organize::request::{Change, End, Repair, Tidy};
use crate::actions::organize::{Edited, Organizer, carry_items};
use crate::actions::select::conditions::Where;
use crate::actions::select::view::View;
use crate::collection::lifecycle::Actor;
use crate::collection::lifecycle::ledger::SortBy;
use crate::model::text::counted;
use crate::session::reply::NextStep;
use crate::tools::param::ParamKind;
use crate::tools::prelude::*;
use crate::tools::views::edits::preview;
use crate::tools::views::results::{ACTOR_CLAIM, CONFIRM, Confirmed};
use crate::tools::where_param::WHERE;

const CHANGE: &[Param] = &[
    Param::new("ids", ParamKind::Ids { most: 1000 }, "Default: all that where selects."),
    Param::text("words", "Or those with this topic that no earlier change took."),
    Param::text(
        "fromFolder",
        "Only the copies under it. With toFolder it renames or merges the folder.",
    ),
    Param::text("toFolder", "A full path, or else under Other bookmarks. Made if missing."),
    Param::text("renameTo", "A new name for fromFolder."),
    Param::choice("position", End::NAMES, "Of the links, or else of fromFolder."),
    Param::text("after", "Or behind this link id or folder."),
    Param::choice("sortBy", SortBy::NAMES, "Sorts fromFolder."),
    Param::boolean("subfolders", "Sort those too."),
    Param::text("title", "For one link."),
    Param::boolean("clearTitle", "For a toolbar of icons."),
    Param::text("url", "A new address for one link."),
    Param::text("findInUrl", "Literal text. Needs no where."),
    Param::text("findInTitle", ""),
    Param::text("replaceWith", "Default: nothing."),
    Param::boolean("stripTracking", ""),
    Param::choice("repair", Repair::NAMES, "For links that check_links found moved."),
    Param::new("addTags", ParamKind::Texts { most: 50 }, ""),
    Param::new("removeTags", ParamKind::Texts { most: 50 }, ""),
    Param::text("note", ""),
    Param::boolean("remove", "Take these copies away, but never a link's last."),
    Param::boolean("protect", "No tool may change fromFolder."),
    Param::boolean("bringBack", "Return links deleted in the browser."),
];

pub const TOOL: Tool = Tool {
    name: "organize",
    title: "File, retitle, tag and tidy",
    description: "Move, order, rename, re-address, tag, protect, recover or tidy links and folders. Without confirm it only previews: show \
        that, wait for a yes, then call again with its token. One undo takes it back; export_clean brings it to the browser.",
    effect: Effect::Replaces,
    set: ToolSet::Cleanup,
    params: &[
        WHERE,
        Param::new("changes", ParamKind::Objects { of: CHANGE, most: 200 }, ""),
        Param::new(
            "tidy",
            ParamKind::Choices(Tidy::NAMES),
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

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { conditions, mut changes, tidy, confirm, actor_claim } = arguments.parse()?;
    if changes.is_empty() && tidy.is_empty() {
        return Err(ToolError::bad_arguments("there is nothing to do: give changes, tidy or both"));
    }
    let context = session.context()?;
    let cap = session.reply_cap()?;
    let call = session.call(&context, TOOL.name, actor_claim, None)?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(conditions)?;
    // Replies show short ids, and `after` may hold an id too.
    for Change { ids, after, .. } in &mut changes {
        session.state()?.expand_ids(ids.iter_mut().flatten().chain(after))?;
    }
    let (evidence, mut warnings) = session.evidence_to_select(&scans, selection.as_ref())?;
    let selection = selection.as_ref();
    let Some(token) = confirm else {
        return session.preview(&context, |state, collection| {
            let view = View { state, catalog: &collection.catalog(state), evidence: &evidence };
            let scope = view.select(selection);
            let edits =
                Organizer::new(view, selection, &scope, call.stamp(state)).run(&changes, &tidy)?;
            // The catalog also lists the links that have not been taken in. They have no item yet.
            let newer = view.catalog.entry_count() - state.items().len();
            if newer > 0 && changes.iter().any(|change| change.ids.is_none()) {
                let links = counted(newer, "newer link");
                warnings.push(format!("No change selects {links} until today or an intake has found them: call that first."));
            }
            Ok(preview(state, edits, &warnings, cap))
        });
    };
    if !call.is_authorized() {
        return Ok(Reply::json(&Confirmed::unauthorized()));
    }
    let ((count, batch), housekeeping, _) =
        session.update(&context, HousekeepingScope::ExpiryOnly, |state, collection| {
            // The edits are worked out again. If they differ from the preview's, so does the token.
            let catalog = collection.catalog(state);
            let view = View { state, catalog: &catalog, evidence: &evidence };
            let scope = view.select(selection);
            let edits =
                Organizer::new(view, selection, &scope, call.stamp(state)).run(&changes, &tidy)?;
            let edited = edits.list(state);
            let count = Edited::count(&edited);
            if edits.token(&edited, state) != token.trim() {
                return Err(ToolError::StaleToken { tool: TOOL.name, count });
            }
            let batch = edits.prepare(count, state, &catalog).commit(state, &catalog, &call);
            collection.free(catalog);
            carry_items(state, &call);
            Ok((count, batch))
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
