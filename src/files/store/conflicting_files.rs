//! Other states beside ours, which a sync service or a restore leaves.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Store, StoreError};
use crate::files::disk::write::NewFile;
use crate::files::disk::{self, write};

/// An empty file, there while the person has yet to choose.
const CHOOSING: &str = ".choosing";

impl Store {
    /// Then an older state has come back, and the next save would destroy the last of the newer.
    pub fn has_newer_backup(&self) -> bool {
        // The backup first: a save renews it after the state.
        let (backup, current) = (revision(&self.backup()), revision(&self.file()));
        backup.zip(current).is_some_and(|(backup, current)| backup > current)
    }

    /// Gives a newer backup a name of its own. That, and the end of a choice, come after `first`.
    pub fn settle_conflicts(
        &mut self,
        first: impl FnOnce(&mut Store) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let mark = self.folder.join(CHOOSING);
        let is_settled = |store: &Store| {
            !store.has_newer_backup() && mark.exists() != store.conflicting_files().is_empty()
        };
        if is_settled(self) {
            return Ok(());
        }
        let _lock = self.lock().map_err(|error| self.unsaved(error))?;
        // A damaged state may have any revision, and needs its backup.
        if is_settled(self) || self.read().is_err() {
            return Ok(());
        }
        let has_chosen = mark.exists() && self.conflicting_files().is_empty();
        if has_chosen || self.has_newer_backup() {
            first(self)?;
        }
        let settle = || {
            if self.has_newer_backup() {
                write::rename(
                    &self.backup(),
                    &self.free_name(if has_chosen { "rejected" } else { "state.newer" }),
                )?;
            }
            if has_chosen {
                fs::remove_file(&mark)
            } else {
                NewFile::beside(&mark, |_| Ok(()))?.replace(&mark)
            }
        };
        settle().map_err(|error| self.unsaved(error))
    }

    /// The caller holds the lock.
    pub(super) fn free_name(&self, stem: &str) -> PathBuf {
        let mut name = self.folder.join(format!("{stem}.json"));
        for number in 2.. {
            if !name.exists() {
                break;
            }
            name.set_file_name(format!("{stem}-{number}.json"));
        }
        name
    }

    /// Such as `state.newer.json`, `state 2.json` and `state (conflicted copy).json`.
    pub fn conflicting_files(&self) -> Vec<PathBuf> {
        let is_candidate = |name: &str| {
            let middle = name.strip_prefix("state").and_then(|rest| rest.strip_suffix(".json"));
            middle.is_some_and(|it| it.starts_with(|c: char| !c.is_alphabetic()))
        };
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let conflicting_files =
            entries.filter(|entry| is_candidate(&entry.file_name().to_string_lossy()));
        let mut paths: Vec<_> = conflicting_files.map(|entry| entry.path()).collect();
        paths.retain(|path| *path != write::through_links(&self.file()));
        paths.sort();
        paths
    }
}

fn revision(file: &Path) -> Option<u64> {
    leading_number(file, "\"revision\":")
}

/// One of the fields with which every save begins.
pub(super) fn leading_number(file: &Path, key: &str) -> Option<u64> {
    let head = disk::first_bytes(file, 100);
    let head = String::from_utf8_lossy(&head);
    head.split_once(key)?.1.split_once(',')?.0.trim().parse().ok()
}
