//! Other states beside ours, which a sync service or a restore leaves.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Store, StoreError};
use crate::disk::{self, write};

impl Store {
    /// Then an older state has come back, and the next save would destroy the last of the newer.
    pub fn has_newer_backup(&self) -> bool {
        // The backup first: a save renews it after the state.
        let (backup, own) = (revision(&self.backup()), revision(&self.file()));
        backup.zip(own).is_some_and(|(backup, own)| backup > own)
    }

    /// Gives the backup a name of its own, once `first` has succeeded.
    pub fn keep_newer_backup(
        &mut self,
        first: impl FnOnce(&mut Store) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let _lock = self.lock().map_err(|error| self.unsaved(error))?;
        // A damaged state may have any revision, and needs its backup.
        if !self.has_newer_backup() || self.read().is_err() {
            return Ok(());
        }
        first(self)?;
        let mut name = self.folder.join("state.newer.json");
        for number in 2.. {
            if !name.exists() {
                break;
            }
            name.set_file_name(format!("state.newer-{number}.json"));
        }
        write::rename(&self.backup(), &name).map_err(|error| self.unsaved(error))
    }

    /// Such as `state.newer.json`, `state 2.json` and `state (conflicted copy).json`.
    pub fn rivals(&self) -> Vec<PathBuf> {
        let is_rival = |name: &str| {
            name.starts_with("state") && name.ends_with(".json") && name != "state.json"
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let rivals = entries.filter(|entry| is_rival(&entry.file_name().to_string_lossy()));
        let mut paths: Vec<_> = rivals.map(|entry| entry.path()).collect();
        paths.retain(|path| *path != write::through_links(&self.file()));
        paths.sort();
        paths
    }
}

pub(super) fn revision(file: &Path) -> Option<u64> {
    leading_number(file, "\"revision\":")
}

/// One of the fields with which every save begins.
pub(super) fn leading_number(file: &Path, key: &str) -> Option<u64> {
    let head = disk::first_bytes(file, 100);
    let head = String::from_utf8_lossy(&head);
    head.split_once(key)?.1.split_once(',')?.0.trim().parse().ok()
}
