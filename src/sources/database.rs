//! Reading a browser's SQLite database while the browser holds it locked.
//!
//! SQLite never gets the browser's own path, because even a read-only open adds files beside it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use super::failure::{in_file, unreadable};
use crate::disk::{self, stamp::Stamp};
use crate::model::{Failure, Reason, Text};

const ATTEMPTS: usize = 4;
const COPY_NAME: &str = "copy.sqlite";

/// The database, its write-ahead log and its journal.
pub fn files_of(database: &Path) -> Vec<PathBuf> {
    let with_ending = |ending| {
        let mut name = database.as_os_str().to_owned();
        name.push(ending);
        name.into()
    };
    ["", "-wal", "-journal"].map(with_ending).into()
}

/// Runs `read` on a private snapshot, which is gone when this returns.
pub fn query<T>(
    database: &Path,
    read: impl Fn(&Connection) -> rusqlite::Result<T>,
) -> Result<T, Failure> {
    disk::open_regular(database).map_err(|error| unreadable(database, &error))?;
    let files = files_of(database);
    let stamps = || files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>();
    let is_unchanged = |old: &[Stamp]| old.iter().zip(stamps()).all(|(a, b)| a.looks_like(&b));
    let private_folder = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        builder.prefix("bookmarks-lifecycle-").tempdir().map_err(|error| uncopied(database, &error))
    };

    let mut attempt = 0;
    loop {
        attempt += 1;
        let (before, folder) = (stamps(), private_folder()?);
        let copy = folder.path().join(COPY_NAME);
        for (from, to) in files.iter().zip(files_of(&copy)) {
            copy_if_present(from, &to).map_err(|error| uncopied(from, &error))?;
        }
        // A copy made during a commit may be torn.
        if !is_unchanged(&before) && attempt < ATTEMPTS {
            continue;
        }
        let opened = Connection::open_with_flags(&copy, OpenFlags::SQLITE_OPEN_READ_WRITE);
        return opened.and_then(|connection| read(&connection)).map_err(|error| {
            let kind = error
                .sqlite_error()
                .map_or("unexpected contents", |e| rusqlite::ffi::code_to_str(e.extended_code));
            let cause = format!(
                "it is not a database that can be read ({kind}); close the browser and try again, \
                 or export the bookmarks as HTML"
            );
            in_file(database, Failure::new(Reason::Corrupt, cause))
        });
    }
}

fn copy_if_present(from: &Path, to: &Path) -> io::Result<()> {
    match disk::open_regular(from) {
        Ok(mut original) => io::copy(&mut original, &mut File::create(to)?).map(drop),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

fn uncopied(file: &Path, error: &io::Error) -> Failure {
    let is_full = error.kind() == ErrorKind::StorageFull;
    let reason = if is_full { Reason::TooLarge } else { Reason::PermissionDenied };
    let cause = format!(
        "it could not be copied to the temporary folder ({error}); check that both can be \
         reached and that there is room"
    );
    in_file(file, Failure::new(reason, cause))
}

/// A text column; `None` for NULL or another type. Damaged bytes do not cost the row.
pub fn text(row: &Row, column: usize) -> Option<Text> {
    match row.get_ref(column).ok()? {
        ValueRef::Text(bytes) => Some(String::from_utf8_lossy(bytes).into()),
        _ => None,
    }
}

/// Finds columns by name once, where each row would otherwise search for them again.
pub fn columns<const N: usize>(
    query: &rusqlite::Statement,
    names: [&str; N],
) -> rusqlite::Result<[usize; N]> {
    let mut indexes = [0; N];
    for (index, name) in indexes.iter_mut().zip(names) {
        *index = query.column_index(name)?;
    }
    Ok(indexes)
}
