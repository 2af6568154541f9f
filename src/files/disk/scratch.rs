//! A private folder for work in progress, which the next run removes if this one is killed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use fs2::FileExt;
use tempfile::TempDir;

const PREFIX: &str = ".bookmarks-lifecycle-scratch-";
/// A file that is locked for as long as the folder is in use. It stays empty if it cannot be
/// locked.
const MARKER: &str = "in-use";
/// A folder whose marker is missing or empty counts as abandoned at this age.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

pub struct Scratch {
    // Closed before the folder is removed, as Windows demands.
    _marker: File,
    folder: TempDir,
}

impl Scratch {
    pub fn within(parent: &Path) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let mut marker = File::create(folder.path().join(MARKER))?;
        if FileExt::lock_exclusive(&marker).is_ok() {
            marker.write_all(b"\n")?;
        }
        Ok(Scratch { _marker: marker, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes the scratch folders that killed processes left in `parent`.
pub fn clear_abandoned(parent: &Path) {
    for path in super::entries(parent) {
        if super::name_of(&path).starts_with(PREFIX) && is_abandoned(&path) {
            // If this fails, the next run tries again.
            let _ = fs::remove_dir_all(path);
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    let was_locked = |marker: &File| marker.metadata().is_ok_and(|metadata| metadata.len() > 0);
    match super::open_regular(&folder.join(MARKER)) {
        Ok(marker) if was_locked(&marker) => FileExt::try_lock_exclusive(&marker).is_ok(),
        _ => super::stamp::age(folder).is_some_and(|age| age > ABANDONED_AFTER),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_whose_owner_is_gone_is_cleared() {
        let parent = tempfile::tempdir().unwrap();
        let live = Scratch::within(parent.path()).unwrap();
        let Scratch { _marker: marker, folder } = Scratch::within(parent.path()).unwrap();
        let left = folder.keep();
        drop(marker);
        clear_abandoned(parent.path());
        assert!(live.path().exists() && !left.exists());
    }
}
