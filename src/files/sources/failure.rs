//! Why a file could not be read, as a person is told.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::model::{Failure, Reason};

pub const EXPORT_ADVICE: &str = "export the bookmarks as HTML in the browser's bookmark manager, \
    then call intake with that file as path";

pub fn in_file(path: &Path, failure: Failure) -> Failure {
    Failure { message: format!("{}: {}.", path.display(), failure.message), ..failure }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let (reason, cause) = match error.kind() {
        // Windows: a sharing or a lock violation.
        _ if cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33)) => (
            Reason::Busy,
            "it is in use by another program; close the browser and try again".into(),
        ),
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            (Reason::NotFound, "it does not exist; check the path".into())
        }
        ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => {
            (Reason::TooLarge, format!("{error}; split it into smaller files"))
        }
        ErrorKind::InvalidInput => (
            Reason::Unrecognized,
            format!("{error}; name an export file, a browser profile or a home folder"),
        ),
        ErrorKind::PermissionDenied => (
            Reason::PermissionDenied,
            format!(
                "this process may not read it; allow that (on macOS, grant Full Disk Access to the app that runs this server), or {EXPORT_ADVICE}"
            ),
        ),
        _ => (Reason::Corrupt, format!("{error}; try again, or {EXPORT_ADVICE}")),
    };
    in_file(path, Failure::new(reason, cause))
}
