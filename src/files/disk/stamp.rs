//! Telling whether a file has changed without reading it, from its size, times and inode.
//!
//! A file system's clock moves in ticks, so two writes within one tick can leave the same stamp.
//! A stamp that was taken within a tick of the last write therefore proves nothing.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The longest tick of a file system's clock (FAT's).
pub const COARSE_TICK: Duration = Duration::from_secs(2);
const FINE_TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub struct FileStamp {
    facts: Result<Facts, ErrorKind>,
    /// False while a second write could still get the same modification time.
    settled: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Facts {
    size: u64,
    modified: Option<SystemTime>,
    identity: Identity,
}

impl FileStamp {
    /// Take the stamp before reading the file, so that a change during the read shows later.
    pub fn of(path: &Path) -> FileStamp {
        let facts = fs::metadata(path).map_err(|error| error.kind()).map(|metadata| Facts {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            identity: identity(&metadata),
        });
        let settled = facts.as_ref().map_or(true, |facts| facts.modified.is_some_and(is_settled));
        FileStamp { facts, settled }
    }

    /// Whether the file is certain to be as it was when `self` was taken.
    pub fn vouches_for(&self, later: &FileStamp) -> bool {
        self.settled && self.looks_like(later)
    }

    /// Whether the two stamps are equal. Unlike `vouches_for`, this can miss a very quick change.
    pub fn looks_like(&self, later: &FileStamp) -> bool {
        self.facts == later.facts
    }

    pub fn size(&self) -> u64 {
        self.facts.as_ref().map_or(0, |facts| facts.size)
    }
}

fn is_settled(modified: SystemTime) -> bool {
    let whole_seconds = modified.duration_since(UNIX_EPOCH).is_ok_and(|t| t.subsec_nanos() == 0);
    let tick = if whole_seconds { COARSE_TICK } else { FINE_TICK };
    modified.elapsed().unwrap_or_else(|in_future| in_future.duration()) >= tick
}

/// The time since the last write.
pub fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

/// Whether two handles or paths lead to one file.
pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    identity(a).file == identity(b).file && a.modified().ok() == b.modified().ok()
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Identity {
    /// The device and the inode.
    file: (u64, u64),
    /// A change time that no editor can set back, in seconds and nanoseconds.
    changed: (i64, i64),
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Identity {
        file: (metadata.dev(), metadata.ino()),
        changed: (metadata.ctime(), metadata.ctime_nsec()),
    }
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Identity {
    Identity::default()
}
