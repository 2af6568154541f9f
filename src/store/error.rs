//! Why the state folder could not be read or written. None of these leaves a change behind.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::VERSION;
use crate::disk::ReadError;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("Cannot open {}: {cause}. Nothing was changed. Mend it, {}.", file.display(), way_back(backup))]
    Unreadable { file: PathBuf, cause: ReadError, backup: Option<PathBuf> },
    #[error(
        "{} is missing, but its backup {} exists. Nothing was changed. Tell the user: copy the \
         backup to state.json to carry on, or move it away to start afresh.",
        file.display(), backup.display()
    )]
    Missing { file: PathBuf, backup: PathBuf },
    #[error("{} is a symbolic link to a file that is not there. Nothing was changed. Mount or restore its target, or remove the link to start afresh.", file.display())]
    Dangling { file: PathBuf },
    #[error(
        "{} is version {version}, and this program reads up to version {VERSION}. Nothing was \
         changed. Upgrade bookmarks-lifecycle.", file.display()
    )]
    Newer { file: PathBuf, version: u64 },
    #[error("Cannot save {}: {cause}. Nothing was changed.{}", file.display(), saving_advice(cause))]
    Unsaved { file: PathBuf, cause: io::Error },
    #[error(
        "Cannot save a file in {}: {cause}. Check that the disk has room and the folder is \
         writable.", folder.display()
    )]
    FileUnsaved { folder: PathBuf, cause: io::Error },
    #[error("Cannot open {}: {cause}. Run export_clean again to renew it.", file.display())]
    RecordUnreadable { file: PathBuf, cause: ReadError },
    #[error("Cannot open {}: {cause}. It holds only what link checks found: move it away, and read a report again.", file.display())]
    ChecksUnreadable { file: PathBuf, cause: ReadError },
}

fn way_back(backup: &Option<PathBuf>) -> String {
    match backup {
        Some(backup) => format!("or copy the previous generation, {}, over it", backup.display()),
        None => "or move it away to start afresh".into(),
    }
}

fn saving_advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::TimedOut | ErrorKind::ResourceBusy | ErrorKind::FileTooLarge => "",
        _ => {
            " Check that the disk has room and the folder is writable, or set \
             BOOKMARKS_LIFECYCLE_STATE_DIR to one that is."
        }
    }
}
