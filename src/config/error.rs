//! What can be wrong with a setting.

/// A value, or why it cannot be had. Only the tools that need the value report it.
pub type Setting<T> = Result<T, SettingError>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingError {
    #[error(
        "{name} is {found}, but takes {takes}. Correct it in the client's settings and restart \
         the server."
    )]
    Invalid { name: String, found: String, takes: String },
    #[error(
        "There is no home folder. Set BOOKMARKS_LIFECYCLE_STATE_DIR to a folder for the state."
    )]
    NoHome,
    #[error(
        "No workspace is set. Give its folder as the server's first argument, or set \
         BOOKMARKS_PLUS_WORKSPACE, CLAUDE_PROJECT_DIR or BOOKMARKS_MCP_WORKSPACE, and restart \
         the server."
    )]
    NoWorkspace,
    #[error(
        "Workspace bookmarks are unavailable (BOOKMARKS_PLUS_WORKSPACE is disabled:{reason}): {}. \
         Pass one folder as the server's first argument.",
        why_disabled(reason)
    )]
    WorkspaceDisabled { reason: String },
}

fn why_disabled(reason: &str) -> &'static str {
    match reason {
        "multi-root" => "VS Code has several folders open, and each has a mirror of its own",
        "no-folder" => "VS Code has no folder open",
        _ => "the Bookmarks Plus extension has turned them off",
    }
}
