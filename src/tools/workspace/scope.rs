//! The `scope` of the workspace tools, of which only `workspace` can be reached.

use serde::Deserialize;

use crate::files::workspace::{JsonObject, WorkspaceError};
use crate::tools::prelude::*;

pub const WORKSPACE: &str = "workspace";
pub const SCOPE: Param =
    Param::choice("scope", &[WORKSPACE, "global"], "Only workspace is available.");

pub fn refuse_global(arguments: &Arguments) -> Result<(), ToolError> {
    #[derive(Deserialize)]
    struct Input {
        scope: Option<String>,
    }
    match arguments.parse::<Input>()?.scope.as_deref() {
        None | Some(WORKSPACE) => Ok(()),
        Some(_) => Err(WorkspaceError::GlobalScope.into()),
    }
}

/// A record as a result shows it. The file itself never holds a scope.
pub fn scoped(mut record: JsonObject) -> JsonObject {
    record.insert("scope".into(), WORKSPACE.into());
    record
}
