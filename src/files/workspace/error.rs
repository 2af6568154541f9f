//! Why the mirror could not be used or changed.

use std::io;
use std::path::PathBuf;

use crate::files::disk::ReadError;
use crate::model::text::cut;

#[derive(Debug, thiserror::Error)]
pub enum WorkspaceError {
    #[error("The workspace {} is not a folder. Correct the path and restart the server.", .0.display())]
    NotAFolder(PathBuf),
    #[error("Cannot use {}: {cause}. It was left as it is.", mirror.display())]
    Unusable { mirror: PathBuf, cause: MirrorError },
    #[error("Cannot save {}: {cause}. Nothing was changed. Check that the folder is writable.", mirror.display())]
    Unsaved { mirror: PathBuf, cause: io::Error },
    #[error(
        "The change did not survive: {} was overwritten twice, most likely by VS Code. It is \
         not saved. Try again once the editor is idle.", .0.display()
    )]
    Overwritten(PathBuf),
    #[error(
        "uri is empty. Give a file: URI, or a path that is absolute or relative to the workspace."
    )]
    EmptyUri,
    #[error(
        "{uri} is already bookmarked there, with id {id}. Nothing was changed; choose another \
         collection to bookmark it twice. To replace it, remove it first with edit_bookmark."
    )]
    AlreadyThere { uri: String, id: String },
    #[error("No bookmark has the id {}. Nothing was changed. list_bookmarks has the ids.", cut(.0, 100))]
    NoSuchItem(String),
    #[error("No collection matches. Nothing was changed. {}. To make a new one, pass collectionName with createCollection.", choices(.0))]
    NoSuchCollection(Vec<String>),
    #[error("Several collections have that name; give collectionId. Nothing was changed. {}.", choices(.0))]
    AmbiguousCollection(Vec<String>),
    #[error(
        "The global scope is not available: VS Code keeps those bookmarks in its own storage, \
         with no mirror. Use scope workspace, or leave it out."
    )]
    GlobalScope,
}

#[derive(Debug, thiserror::Error)]
pub enum MirrorError {
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("it is not valid JSON ({0}); fix the file or move it away")]
    NotJson(serde_json::Error),
    #[error(
        "it is not a Bookmarks Plus mirror, which has version, items and collections; another \
         extension may own this file"
    )]
    Foreign,
    #[error(
        "it is version {found}, and this program reads up to version {known}; upgrade bookmarks-lifecycle"
    )]
    Newer { found: u64, known: u64 },
}

fn choices(collections: &[String]) -> String {
    if collections.is_empty() {
        return "There are none".into();
    }
    format!("The collections are: {}", collections.join(", "))
}
