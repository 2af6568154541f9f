//! A lock file that the Node package bookmarks-lifecycle honours too.
//!
//! The file holds `{"pid","at"}`. It is written under a temporary name and then renamed, so nobody
//! sees half of it. The Node package's lock counts as stale after 30 seconds. We also hold an OS
//! lock on ours, and say so with `"osLock":true`. Such a lock lasts exactly as long as its process,
//! so the next process can take over at once after a crash.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use fs2::FileExt;
use serde::{Deserialize, Serialize};

use super::stamp::{COARSE_TICK, age, is_same_file};
use super::write::{clear_litter, rename_if_free, temporary_beside};
use crate::model::Timestamp;

const WAIT_FOR_ONE_HOLDER: Duration = Duration::from_secs(5);
/// A lock that keeps changing hands is busy, not stuck, and is worth a longer wait.
const WAIT_IN_ALL: Duration = Duration::from_secs(50);
const STALE_AFTER_MS: u64 = 30_000;
const POLL: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize, PartialEq)]
struct Holder {
    pid: u64,
    at: Timestamp,
    #[serde(default, rename = "osLock")]
    os_lock: bool,
}

/// Held until dropped.
pub struct Lock {
    file: File,
    path: PathBuf,
}

impl Lock {
    /// Waits for the lock, and fails with `TimedOut` if that takes too long.
    pub fn acquire(path: &Path) -> io::Result<Lock> {
        let started = Instant::now();
        let mut last_holder = None;
        let mut held_since = started;
        loop {
            let holder = live_holder(path)?;
            if holder.is_none()
                && let Some(lock) = publish(path)?
            {
                clear_litter(path);
                return Ok(lock);
            }
            if holder != last_holder {
                last_holder = holder;
                held_since = Instant::now();
            }
            if held_since.elapsed() > WAIT_FOR_ONE_HOLDER || started.elapsed() > WAIT_IN_ALL {
                let pid = last_holder.map(|holder| format!("process {}", holder.pid));
                let who = pid.as_deref().unwrap_or("another process");
                let cause = format!("{who} holds {}; try again in a moment", path.display());
                return Err(io::Error::new(ErrorKind::TimedOut, cause));
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // If this fails, closing the file still lets the next process take over.
        let _ = remove_if_still_there(&self.file, &self.path);
    }
}

/// Tries once to put our lock file in place. `None` if another process was quicker.
fn publish(path: &Path) -> io::Result<Option<Lock>> {
    let mut draft = temporary_beside(path)?;
    // Some network file systems have no OS locks; there the age alone decides.
    let os_lock = FileExt::try_lock_shared(draft.as_file()).is_ok();
    let _ = FileExt::unlock(draft.as_file());
    let holder = Holder { pid: std::process::id().into(), at: real_time(), os_lock };
    draft.write_all(&serde_json::to_vec(&holder)?)?;
    if os_lock {
        // Shared, because on Windows an exclusive lock would stop others reading the file.
        FileExt::lock_shared(draft.as_file())?;
    }
    match rename_if_free(draft, path) {
        Ok(placed) => Ok(placed.ok().map(|file| Lock { file, path: path.to_owned() })),
        // The process that won has cleared our temporary file away, or is just deleting its lock.
        Err(error) if has_vanished(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether the file is gone or going. Windows denies access to a file that is being deleted.
fn has_vanished(error: &io::Error) -> bool {
    error.kind() == ErrorKind::NotFound
        || (cfg!(windows) && error.kind() == ErrorKind::PermissionDenied)
}

/// Who holds the lock. A lock file that is stale, unreadable or left by a dead process is removed.
fn live_holder(path: &Path) -> io::Result<Option<Holder>> {
    let file = match super::open_regular(path) {
        Err(error) if has_vanished(&error) => return Ok(None),
        opened => opened?,
    };
    // Taking the OS lock also stops two processes from removing a stale file at the same time.
    let is_os_locked = FileExt::try_lock_exclusive(&file)
        .is_err_and(|error| error.raw_os_error() == fs2::lock_contended_error().raw_os_error());
    let mut bytes = Vec::new();
    let holder: Option<Holder> =
        (&file).take(4096).read_to_end(&mut bytes).ok().and(serde_json::from_slice(&bytes).ok());
    let is_held_by_age = holder.as_ref().is_some_and(|holder| {
        !holder.os_lock && holder.at.0.abs_diff(real_time().0) <= STALE_AFTER_MS
    });
    // On a file system with no exclusive rename, an empty file reserves the name for a moment.
    let is_reserved = bytes.is_empty() && age(path).is_some_and(|age| age < 2 * COARSE_TICK);
    if is_os_locked || is_reserved || is_held_by_age {
        return Ok(holder);
    }
    remove_if_still_there(&file, path)?;
    Ok(None)
}

/// Removes `path` only if it still names `file`, and not the lock of a later holder.
fn remove_if_still_there(file: &File, path: &Path) -> io::Result<()> {
    let ours = file.metadata()?;
    if fs::metadata(path).is_ok_and(|named| is_same_file(&named, &ours)) {
        super::if_present(fs::remove_file(path))?;
    }
    Ok(())
}

/// Other processes judge a lock by its age, so this ignores `BOOKMARKS_LIFECYCLE_NOW`.
fn real_time() -> Timestamp {
    Timestamp(chrono::Utc::now().timestamp_millis())
}
