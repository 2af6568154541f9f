//! Other state files beside state.json, which a sync service or a restore has left.
//!
//! The person chooses between them, by keeping one as state.json and moving the others away.
//! Nothing here may delete a state, since it may hold the only record of some decisions.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Store, StoreError};
use crate::files::disk::write::NewFile;
use crate::files::disk::{self, write};

/// An empty file that exists while the person has yet to choose between conflicting files.
const CHOOSING: &str = ".choosing";

impl Store {
    /// Whether the backup has a higher revision than state.json. That means an older state has been
    /// put back, and the next save would overwrite the last copy of the newer state.
    pub fn has_newer_backup(&self) -> bool {
        // A save replaces the state and then the backup. Reading them in the opposite order means
        // that saves by another process cannot make the backup look newer.
        let (backup, current) = (revision(&self.backup()), revision(&self.file()));
        backup.zip(current).is_some_and(|(backup, current)| backup > current)
    }

    /// Renames a newer backup so that no save overwrites it, and notes whether the person has a
    /// choice to make. If another state has just taken over, `on_other_state` runs before that.
    pub fn settle_conflicts(
        &mut self,
        on_other_state: impl FnOnce(&mut Store) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        if self.is_settled() {
            return Ok(());
        }
        let _lock = self.lock().map_err(|error| self.unsaved(error))?;
        // A damaged state may show any revision, and `--repair` needs its backup where it is.
        if self.is_settled() || self.read().is_err() {
            return Ok(());
        }
        let has_chosen = self.folder.join(CHOOSING).exists() && self.conflicting_files().is_empty();
        if has_chosen || self.has_newer_backup() {
            on_other_state(self)?;
        }
        self.settle(has_chosen).map_err(|error| self.unsaved(error))
    }

    /// Whether the backup is safe, and the marker exists exactly if there are conflicting files.
    fn is_settled(&self) -> bool {
        let has_conflicts = !self.conflicting_files().is_empty();
        !self.has_newer_backup() && self.folder.join(CHOOSING).exists() == has_conflicts
    }

    fn settle(&self, has_chosen: bool) -> io::Result<()> {
        if self.has_newer_backup() {
            let stem = if has_chosen { "rejected" } else { "state.newer" };
            write::rename(&self.backup(), &self.free_name(stem))?;
        }
        let marker = self.folder.join(CHOOSING);
        if has_chosen {
            return fs::remove_file(&marker);
        }
        NewFile::beside(&marker, |_| Ok(()))?.replace(&marker)
    }

    /// The first unused name of `stem.json`, `stem-2.json` and so on. The caller holds the lock.
    pub(super) fn free_name(&self, stem: &str) -> PathBuf {
        let (mut name, mut number) = (self.folder.join(format!("{stem}.json")), 1);
        while name.exists() {
            number += 1;
            name.set_file_name(format!("{stem}-{number}.json"));
        }
        name
    }

    /// Files such as `state.newer.json`, `state 2.json` and `state (conflicted copy).json`.
    pub fn conflicting_files(&self) -> Vec<PathBuf> {
        let is_state = |name: &str| {
            let middle = name.strip_prefix("state").and_then(|rest| rest.strip_suffix(".json"));
            middle.is_some_and(|it| it.starts_with(|c: char| !c.is_alphabetic()))
        };
        let ours = write::through_links(&self.file());
        let mut paths: Vec<_> = disk::entries(&self.folder).collect();
        paths.retain(|path| is_state(&disk::name_of(path)) && *path != ours);
        paths.sort();
        paths
    }
}

fn revision(file: &Path) -> Option<u64> {
    leading_number(file, "\"revision\":")
}

/// Reads `version` or `revision` from the first bytes of a state file, where every save puts them.
pub(super) fn leading_number(file: &Path, key: &str) -> Option<u64> {
    let head = disk::first_bytes(file, 100);
    let head = String::from_utf8_lossy(&head);
    head.split_once(key)?.1.split_once(',')?.0.trim().parse().ok()
}
