//! Why the state folder could not be read or written. None of these leaves a change behind.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use super::VERSION;
use crate::files::disk::ReadError;

const REPAIR: &str = "run bookmarks-lifecycle --repair";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("Cannot open {}: {cause}. Nothing was changed. Tell the user to {REPAIR}, which keeps \
        everything that is undamaged.", file.display())]
    Damaged { file: PathBuf, cause: ReadError },
    #[error("Cannot open {}: {cause}. Nothing was changed. Check the permissions of the file and its folder, and that their disk is there.", file.display())]
    OutOfReach { file: PathBuf, cause: io::Error },
    #[error(
        "{} is missing, but its backup {} exists. Nothing was changed. If a sync service is at \
            work, wait for it. Otherwise {REPAIR} in a terminal, which continues from the backup.",
        file.display(), backup.display()
    )]
    Missing { file: PathBuf, backup: PathBuf },
    #[error("{} is a symbolic link to something that is not there. Nothing was changed. Mount or restore its target.", link.display())]
    Dangling { link: PathBuf },
    #[error("iCloud has left only a placeholder for the state in {}. Nothing was changed. In the Finder, choose Download Now for that folder.", folder.display())]
    InTheCloud { folder: PathBuf },
    #[error("No undamaged link is left in {} or its backup. Nothing was changed. Restore a copy \
        of that file; only if there is no copy, move both files away to start afresh.", file.display())]
    NothingWhole { file: PathBuf },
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

fn saving_advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::TimedOut | ErrorKind::ResourceBusy | ErrorKind::FileTooLarge => "",
        _ => {
            " Check that the disk has room and the folder is writable, or set \
             BOOKMARKS_LIFECYCLE_STATE_DIR to one that is."
        }
    }
}
