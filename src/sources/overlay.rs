//! Reads a large database without copying it: SQLite is told that it has a private copy,
//! and only the open of the main file is sent to the original, read-only and with no lock.
//! Its write-ahead log and anything that SQLite might create stay in the private folder.
//!
//! `immutable=1` would be simpler, but it ignores the log, which holds the latest visits.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Once;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Error, OpenFlags, ffi};

const NAME: &CStr = c"overlay";
/// SQLite's own file layer, less its locking.
const BASE: &CStr = c"unix-none";

thread_local! {
    /// The original that this thread's `Overlay` reads.
    static ORIGINAL: RefCell<Option<CString>> = const { RefCell::new(None) };
}

pub struct Overlay {
    connection: Connection,
    /// SQLite keeps a pointer to this name, so it is declared last and dropped last.
    _original: Option<CString>,
}

impl std::ops::Deref for Overlay {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// `stand_in` is a path in a private folder; the log's copy lies beside it.
pub fn open(original: &Path, stand_in: &Path) -> rusqlite::Result<Overlay> {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(register);
    // SQLite asks the stand-in for the mode that its log should have.
    std::fs::File::create(stand_in).map_err(|_| Error::InvalidPath(stand_in.into()))?;
    // It does not follow links at this level.
    let real = std::fs::canonicalize(original).map_err(|_| Error::InvalidPath(original.into()))?;
    ORIGINAL.set(Some(CString::new(real.as_os_str().as_bytes())?));
    let opened =
        Connection::open_with_flags_and_vfs(stand_in, OpenFlags::SQLITE_OPEN_READ_ONLY, NAME);
    let original = ORIGINAL.take();
    let overlay = Overlay { connection: opened?, _original: original };
    overlay.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Keeps the log's index in memory; the base layer has no shared memory.
    overlay.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    Ok(overlay)
}

fn register() {
    // SAFETY: the base is a static table of SQLite's, and its copy is leaked, so both last.
    unsafe {
        if let Some(base) = ffi::sqlite3_vfs_find(BASE.as_ptr()).as_ref() {
            let vfs = ffi::sqlite3_vfs { zName: NAME.as_ptr(), xOpen: Some(open_file), ..*base };
            ffi::sqlite3_vfs_register(Box::leak(Box::new(vfs)), 0);
        }
    }
}

unsafe extern "C" fn open_file(
    _: *mut ffi::sqlite3_vfs,
    mut name: *const c_char,
    file: *mut ffi::sqlite3_file,
    mut flags: c_int,
    out_flags: *mut c_int,
) -> c_int {
    if flags & ffi::SQLITE_OPEN_MAIN_DB != 0 {
        let Some(original) = ORIGINAL.with_borrow(|name| Some(name.as_ref()?.as_ptr())) else {
            return ffi::SQLITE_CANTOPEN;
        };
        // Without the URI flag SQLite looks for no parameters behind the name.
        (name, flags) = (original, ffi::SQLITE_OPEN_MAIN_DB | ffi::SQLITE_OPEN_READONLY);
    }
    // SAFETY: the base exists, or this function would not be registered; the arguments are
    // SQLite's own, or a name that the `Overlay` keeps alive for longer than its connection.
    unsafe {
        let base = ffi::sqlite3_vfs_find(BASE.as_ptr());
        (*base).xOpen.map_or(ffi::SQLITE_CANTOPEN, |open| open(base, name, file, flags, out_flags))
    }
}
