//! The words in which a person is told why a source could not be read.
//!
//! A message is a cause and a way forward, such as "it does not exist; check the path". The code
//! that knows which file was meant puts the path in front, with `in_file`.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::model::{Failure, Reason};

pub const EXPORT_ADVICE: &str = "export the bookmarks as HTML in the browser's bookmark manager, \
    then call intake with that file as path";

/// The whole path of this executable, or else its usual name.
pub fn own_path() -> String {
    std::env::current_exe().map_or("bookmarks-lifecycle".into(), |path| path.display().to_string())
}

/// Claude Desktop starts a server through a helper, so the server does not share the app's permissions.
/// The sentence has no full stop, since `in_file` adds one.
pub fn access_advice() -> String {
    format!(
        "On macOS, add this program itself ({}) under System Settings > Privacy & Security > Full Disk \
         Access, and restart the client. Adding Claude Desktop there does not help. If the client was \
         started from a terminal, add that terminal. Or else export the bookmarks as HTML in the \
         browser's bookmark manager, and call intake with that file as path. Save the file in the state \
         folder (usually ~/.bookmarks-lifecycle), because macOS may also refuse Downloads, Desktop and \
         Documents",
        own_path()
    )
}

pub fn in_file(path: &Path, failure: Failure) -> Failure {
    Failure { message: format!("{}: {}.", path.display(), failure.message), ..failure }
}

pub fn too_large(cause: impl Into<String>) -> Failure {
    Failure::new(Reason::TooLarge, cause)
}

/// The file is too large to read at once, for the given reason.
pub fn needs_splitting(cause: &str) -> Failure {
    too_large(format!("{cause}; split it into smaller files"))
}

/// The file is of a kind that we do not read.
pub fn refused(cause: impl Into<String>) -> Failure {
    Failure::new(Reason::Unrecognized, cause)
}

pub fn unreadable(error: io::Error) -> Failure {
    // These two codes are Windows' sharing violation and lock violation.
    if cfg!(windows) && matches!(error.raw_os_error(), Some(32 | 33)) {
        let cause = "it is in use by another program; close the browser and try again";
        return Failure::new(Reason::Busy, cause);
    }
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            Failure::new(Reason::NotFound, "it does not exist; check the path")
        }
        ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => needs_splitting(&error.to_string()),
        ErrorKind::InvalidInput => {
            refused(format!("{error}; name an export file, a browser profile or a home folder"))
        }
        ErrorKind::PermissionDenied => {
            let cause = "this program may not read it; check its permissions";
            Failure::new(Reason::PermissionDenied, format!("{cause}. {}", access_advice()))
        }
        _ => Failure::new(Reason::Corrupt, format!("{error}; try again, or {EXPORT_ADVICE}")),
    }
}
