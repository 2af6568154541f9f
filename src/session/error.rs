//! Every way in which a call can fail. A message should give the cause, and say what to do next.

use std::path::PathBuf;

use super::warnings::{HISTORY_IS_OFF, NONE_FOUND};
use crate::actions::apply::export::CannotExport;
use crate::actions::organize::remembering::RuleError;
use crate::actions::organize::request::{ChangeError, Mistake};
use crate::actions::profiles::{CannotReplace, lag_notice};
use crate::actions::select::conditions::WhereError;
use crate::collection::lifecycle::short_ids::AmbiguousId;
use crate::config::SettingError;
use crate::files::demo::DemoError;
use crate::files::store::StoreError;
use crate::files::workspace::WorkspaceError;
use crate::model::secrets::mask_secrets;
use crate::model::text::{counted, cut};
use crate::model::{Failure, Source, SourceId};

const MAX_MESSAGE_CHARS: usize = 6000;
const MAX_NAME_CHARS: usize = 100;

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("Unknown tool \"{}\". The tools are: {}.", cut(name, MAX_NAME_CHARS), offered.join(", "))]
    UnknownTool { name: String, offered: Vec<&'static str> },
    #[error("{0}")]
    BadArguments(String),
    /// An unknown name given to a library tool. Older MCP revisions report this as a protocol
    /// error.
    #[error(transparent)]
    UnknownBrowser(NotFound),
    #[error(transparent)]
    SourceNotFound(NotFound),
    #[error("{0} For a file that has moved since its import, give its path as source.")]
    FileNotFound(NotFound),
    #[error("Unknown source \"{name}\". The sources are: {}.", listed(known))]
    UnknownSource { name: String, known: Vec<SourceId> },
    #[error("\"{name}\" matches several sources. Name one of: {}.", listed(ids))]
    SeveralSources { name: String, ids: Vec<SourceId> },
    #[error("{NONE_FOUND}")]
    NoSources,
    #[error("{}", .1.of(.0))]
    Unreadable(Box<Source>, Failure),
    #[error("{id} can be read only in part, so links could be lost: {}. Fix that first, or export \
        the bookmarks from the browser again.", warnings.join("; ").trim_end_matches('.'))]
    ReadInPart { id: SourceId, warnings: Vec<String> },
    #[error("Nothing was imported. {}", warnings.join(" "))]
    NothingImported { warnings: Vec<String> },
    #[error("{HISTORY_IS_OFF} Only the user can change that, in the client's settings.")]
    HistoryIsOff,
    #[error(
        "That token is wrong or stale. It is not the token of this selection and action, which now \
         cover {}. Nothing was changed. Call {tool} without confirm, and show the user the new \
         preview.", counted(*count, "link")
    )]
    StaleToken { tool: &'static str, count: usize },
    #[error(
        "There is nothing to compare {0} with yet. Call export_clean for it, and have the user \
         follow its steps."
    )]
    NoExport(SourceId),
    #[error(transparent)]
    AmbiguousId(#[from] AmbiguousId),
    #[error(
        "mergeFrom names {0}, which is the source to merge into. Name only other sources in \
        mergeFrom."
    )]
    MergeIntoItself(SourceId),
    #[error("mergeInto {0}. Nothing was changed.")]
    MergeInto(#[from] Mistake),
    #[error("{}", lag_notice(.0))]
    Behind(SourceId),
    #[error("replaces was refused: {0}. Nothing was changed.")]
    CannotReplace(#[from] CannotReplace),
    #[error(
        "{0} cannot load the apply page, so pageOnly would write nothing. Call again without \
        pageOnly."
    )]
    NoPage(SourceId),
    #[error(
        "{} cannot be used: {cause}. Nothing was marked. Call check_links without report, run its \
         command to the end on a machine that is online, and pass its reportPath.", path.display()
    )]
    BadReport { path: PathBuf, cause: String },
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Workspace(#[from] WorkspaceError),
    #[error(transparent)]
    Demo(#[from] DemoError),
}

/// A name that no source answers to.
#[derive(Debug, thiserror::Error)]
#[error("Browser not found: {}. {}", cut(name, MAX_NAME_CHARS), alternatives(found))]
pub struct NotFound {
    pub name: String,
    pub found: Vec<SourceId>,
}

fn alternatives(found: &[SourceId]) -> String {
    if found.is_empty() { NONE_FOUND.into() } else { format!("Found: {}.", listed(found)) }
}

fn listed(ids: &[SourceId]) -> String {
    ids.iter().map(|id| &*id.0).collect::<Vec<_>>().join(", ")
}

impl ToolError {
    /// The text that leaves the server: bounded, and with its passwords masked.
    pub fn message(&self) -> String {
        mask_secrets(&cut(&self.to_string(), MAX_MESSAGE_CHARS)).into_owned()
    }

    /// The error for arguments that each have the right type, but break `rule`.
    pub fn bad_arguments(rule: impl Into<String>) -> ToolError {
        ToolError::BadArguments(rule.into())
    }
}

impl From<WhereError> for ToolError {
    fn from(error: WhereError) -> ToolError {
        ToolError::BadArguments(error.to_string())
    }
}

impl From<RuleError> for ToolError {
    fn from(error: RuleError) -> ToolError {
        ToolError::BadArguments(format!("{error} Nothing was changed."))
    }
}

impl From<ChangeError> for ToolError {
    fn from(error: ChangeError) -> ToolError {
        ToolError::BadArguments(error.to_string())
    }
}

impl From<CannotExport> for ToolError {
    fn from(error: CannotExport) -> ToolError {
        match error {
            CannotExport::Behind(source) => ToolError::Behind(source),
            CannotExport::MergeInto(mistake) => ToolError::MergeInto(mistake),
        }
    }
}
