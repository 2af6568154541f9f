//! The `scope` argument of the workspace tools. Only `workspace` works, and `global` is refused.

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

/// Adds `scope` to a record for the reply. The file itself never holds a scope.
pub fn scoped(mut record: JsonObject) -> JsonObject {
    record.insert("scope".into(), WORKSPACE.into());
    record
}
