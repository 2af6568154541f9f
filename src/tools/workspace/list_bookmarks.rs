//! `list_bookmarks` lists the files and folders that are bookmarked in the VS Code workspace.

use super::scope::{SCOPE, refuse_global, scoped};
use crate::files::workspace::{JsonObject, is_missing};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "list_bookmarks",
    title: "List VS Code bookmarks",
    description: "The files and folders bookmarked in this VS Code workspace (Bookmarks Plus), with their \
        collections. Not web links: for those use search_bookmarks.",
    effect: Effect::Reads,
    set: ToolSet::Workspace,
    params: &[SCOPE],
    run,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    workspace_path: String,
    mirror_path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    version: Option<u64>,
    collections: Vec<JsonObject>,
    items: Vec<JsonObject>,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    refuse_global(&arguments)?;
    let workspace = session.workspace()?;
    let mirror = workspace.read()?;
    Ok(Reply::structured(&Output {
        workspace_path: workspace.folder.display().to_string(),
        mirror_path: workspace.mirror_path.display().to_string(),
        version: mirror.version,
        warning: workspace.warning(&mirror),
        collections: mirror.collections.into_iter().map(scoped).collect(),
        items: mirror.items.into_iter().map(scoped).map(mark_if_missing).collect(),
    }))
}

fn mark_if_missing(mut item: JsonObject) -> JsonObject {
    if is_missing(&item) {
        item.insert("missing".into(), true.into());
    }
    item
}
