//! `edit_bookmark` describes, refiles or removes a bookmark of the VS Code workspace.

use super::add_bookmark::CREATE_COLLECTION;
use super::scope::scoped;
use crate::files::workspace::{BookmarkEdit, Changed, JsonObject, Mirror};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "edit_bookmark",
    title: "Edit a VS Code bookmark",
    description: "Change or remove a workspace bookmark. undo cannot reverse this; the reply has \
        the old values in before.",
    effect: Effect::Replaces,
    set: ToolSet::Workspace,
    params: &[
        Param::text("id", "From list_bookmarks.").required(),
        Param::text("uri", "Its new path."),
        Param::text("description", "A single space clears it."),
        Param::text("collectionId", ""),
        Param::text("collectionName", ""),
        CREATE_COLLECTION,
        Param::flag("uncollected", "Take it out of its collection."),
        Param::flag("remove", ""),
    ],
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    before: Option<JsonObject>,
    /// `None` once it is removed.
    after: Option<JsonObject>,
    mirror_path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let edit: BookmarkEdit = arguments.parse()?;
    let refiles = edit.details.collection_id.is_some() || edit.details.collection_name.is_some();
    let alters =
        refiles || edit.uncollected || edit.details.description.is_some() || edit.uri.is_some();
    let alters_or_removes = alters != edit.remove;
    if !alters_or_removes || (refiles && edit.uncollected) {
        return Err(ToolError::bad_arguments(
            "give remove alone, or else a uri, a description (a single space clears it), or one of collectionName and uncollected",
        ));
    }
    let workspace = session.workspace()?;
    let home = session.config.locations.as_ref().ok().and_then(|it| it.home.as_deref());
    let (Changed { before, after }, warning) =
        workspace.edit(&edit, home, session.config.verify_delay.clone()?)?;
    let shown = |mirror: &Mirror| mirror.item(&edit.id).cloned().map(scoped);
    Ok(Reply::structured(&Output {
        before: shown(&before),
        after: shown(&after),
        mirror_path: workspace.mirror_path.display().to_string(),
        warning,
    }))
}
