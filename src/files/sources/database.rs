//! Reading a browser's SQLite database while the browser holds it locked.
//!
//! SQLite never gets the browser's own path, because even a read-only open adds files beside it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use super::failure::{in_file, unreadable};
use crate::files::disk;
use crate::files::disk::scratch::Scratch;
use crate::files::disk::stamp::FileStamp;
use crate::model::{Failure, Reason, Text};

/// The pauses before each try, in milliseconds. Together they outlast the coarsest file clock.
const PAUSES: [u64; 9] = [0, 25, 25, 50, 100, 200, 400, 600, 800];
const LOG_HEADER_BYTES: u64 = 32;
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
    for pause in PAUSES {
        std::thread::sleep(Duration::from_millis(pause));
        let folder =
            Scratch::within(&std::env::temp_dir()).map_err(|error| uncopied(database, &error))?;
        let copy = folder.path().join(COPY_NAME);
        if copy_whole(database, &copy).map_err(|error| uncopied(database, &error))? {
            return open(&copy)
                .and_then(|connection| read(&connection))
                .map_err(|error| damaged(database, &error));
        }
    }
    let cause = "the browser is busy writing to it, so no whole copy could be made; try again in a \
        moment, or close the browser";
    Err(in_file(database, Failure::new(Reason::Busy, cause)))
}

fn open(copy: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // Closing would otherwise write the log into the copy and sync it, just before it is deleted.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// False if the copy may be torn. A torn one opens without an error, and lacks rows.
fn copy_whole(database: &Path, copy: &Path) -> io::Result<bool> {
    let files = files_of(database);
    let stamps: Vec<_> = files.iter().map(|file| FileStamp::of(file)).collect();
    let header = log_header(&files[1]);
    for (from, to) in files.iter().zip(files_of(copy)) {
        copy_if_present(from, &to)?;
    }
    if log_header(&files[1]) != header {
        return Ok(false);
    }
    // A log that was not restarted, and was copied last, holds every page that the main file
    // can have gained meanwhile.
    let is_covered_by_log = header.len() as u64 == LOG_HEADER_BYTES;
    Ok(is_covered_by_log
        || stamps.iter().zip(&files).all(|(old, file)| old.vouches_for(&FileStamp::of(file))))
}

/// It changes whenever the log is restarted.
fn log_header(log: &Path) -> Vec<u8> {
    disk::first_bytes(log, LOG_HEADER_BYTES)
}

fn damaged(database: &Path, error: &rusqlite::Error) -> Failure {
    let code = error.sqlite_error().map(|failure| failure.extended_code);
    let kind = code.map_or("unexpected contents", rusqlite::ffi::code_to_str);
    let cause = format!(
        "it is not a database that can be read ({kind}); close the browser and try again, or \
         export the bookmarks as HTML"
    );
    in_file(database, Failure::new(Reason::Corrupt, cause))
}

fn copy_if_present(from: &Path, to: &Path) -> io::Result<()> {
    match disk::open_regular(from) {
        Ok(mut original) => io::copy(&mut original, &mut File::create(to)?).map(drop),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

fn uncopied(file: &Path, error: &io::Error) -> Failure {
    let unread = unreadable(file, error);
    if unread.reason == Reason::Busy {
        return unread;
    }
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
