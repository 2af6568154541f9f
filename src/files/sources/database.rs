//! Reading a browser's SQLite database while the browser holds it locked.
//!
//! SQLite only ever gets a private copy. It must never open the browser's own file, because even a
//! read-only open adds files beside it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Row};

use super::failure::unreadable;
use crate::files::disk;
use crate::files::disk::scratch::Scratch;
use crate::files::disk::stamp::FileStamp;
use crate::model::{Failure, Reason, Text};

/// The pause before each attempt at a copy, in milliseconds. Together they outlast the longest tick
/// of a file system's clock, so the stamp of a file that has stopped changing becomes reliable.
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

/// Runs `read` on a private copy of the database, which is deleted before this returns.
pub fn query<T>(
    database: &Path,
    read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
) -> Result<T, Failure> {
    disk::open_regular(database).map_err(unreadable)?;
    for pause in PAUSES {
        std::thread::sleep(Duration::from_millis(pause));
        let folder = Scratch::within(&std::env::temp_dir()).map_err(uncopied)?;
        let copy = folder.path().join(COPY_NAME);
        if copy_whole(database, &copy).map_err(uncopied)? {
            return open(&copy).and_then(|connection| read(&connection)).map_err(damaged);
        }
    }
    let cause = "the browser is busy writing to it, so no whole copy could be made; try again in a \
        moment, or close the browser";
    Err(Failure::new(Reason::Busy, cause))
}

fn open(copy: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(copy, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    // Closing would otherwise write the log into the copy and sync it, just before it is deleted.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// Copies the database with its log and journal. Returns false if a write by the browser may have
/// torn the copy. We must check, because a torn copy opens without an error and only lacks rows.
fn copy_whole(database: &Path, copy: &Path) -> io::Result<bool> {
    let files = files_of(database);
    let stamps: Vec<_> = files.iter().map(|file| FileStamp::of(file)).collect();
    // The header of the write-ahead log changes whenever the log is restarted.
    let log_header = || disk::first_bytes(&files[1], LOG_HEADER_BYTES);
    let header = log_header();
    for (from, to) in files.iter().zip(files_of(copy)) {
        if let Some(mut original) = disk::if_present(disk::open_regular(from))? {
            io::copy(&mut original, &mut File::create(to)?)?;
        }
    }
    // A log that was not restarted, and was copied after the main file, holds every page that the
    // main file can have gained meanwhile. Without a log, no file may have changed at all.
    let has_log = header.len() as u64 == LOG_HEADER_BYTES;
    let is_unchanged =
        stamps.iter().zip(&files).all(|(old, file)| old.vouches_for(&FileStamp::of(file)));
    Ok(log_header() == header && (has_log || is_unchanged))
}

fn damaged(error: rusqlite::Error) -> Failure {
    let code = error.sqlite_error().map(|failure| failure.extended_code);
    let kind = code.map_or("unexpected contents", rusqlite::ffi::code_to_str);
    let cause = format!(
        "it is not a database that can be read ({kind}); close the browser and try again, or \
         export the bookmarks as HTML"
    );
    Failure::new(Reason::Corrupt, cause)
}

fn uncopied(error: io::Error) -> Failure {
    let is_full = error.kind() == ErrorKind::StorageFull;
    let reason = if is_full { Reason::TooLarge } else { Reason::PermissionDenied };
    let cause = format!(
        "it could not be copied to the temporary folder ({error}); check that both can be \
         reached and that there is room"
    );
    let unread = unreadable(error);
    if unread.reason == Reason::Busy { unread } else { Failure::new(reason, cause) }
}

/// A text column, or `None` for NULL or another type. Bytes that are not UTF-8 are replaced.
pub fn text(row: &Row, column: usize) -> Option<Text> {
    let ValueRef::Text(bytes) = row.get_ref(column).ok()? else { return None };
    Some(String::from_utf8_lossy(bytes).into())
}
