//! `add_bookmark` bookmarks a file or folder in the VS Code workspace.

use super::scope::{SCOPE, WORKSPACE, refuse_global, scoped};
use crate::files::workspace::{Added, BookmarkKind, JsonObject};
use crate::tools::prelude::*;

pub const CREATE_COLLECTION: Param =
    Param::flag("createCollection", "Make collectionName if it is new.");

pub const TOOL: Tool = Tool {
    name: "add_bookmark",
    title: "Add a VS Code bookmark",
    description: "Bookmark a file or folder in this VS Code workspace (Bookmarks Plus), perhaps in a \
        collection. Not for web links.",
    effect: Effect::Settles,
    set: ToolSet::Workspace,
    params: &[
        Param::text("uri", "A file: URI, or a path that is absolute or relative to the workspace.")
            .required(),
        Param::choice("type", BookmarkKind::NAMES, "").required(),
        Param::text("collectionId", "From list_bookmarks."),
        Param::text("collectionName", ""),
        CREATE_COLLECTION,
        Param::text("description", ""),
        SCOPE,
    ],
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    id: String,
    uri: String,
    mirror_path: String,
    scope: &'static str,
    collection: Option<JsonObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    refuse_global(&arguments)?;
    let workspace = session.workspace()?;
    let home = session.config.locations.as_ref().ok().and_then(|it| it.home.as_deref());
    let Added { id, uri, collection, warning } =
        workspace.add(&arguments.parse()?, home, session.config.verify_delay.clone()?)?;
    let mirror_path = workspace.mirror_path.display().to_string();
    let (scope, collection) = (WORKSPACE, collection.map(scoped));
    Ok(Reply::structured(&Output { id, uri, mirror_path, scope, collection, warning }))
}
