//! Files saved for the user, in `exports/`. A file that a reply has named is never overwritten or
//! deleted.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::StoreError;
use crate::files::disk;
use crate::files::disk::scratch::{self, Scratch};
use crate::files::disk::write::{NewFile, Sink, create_private_folder};
use crate::model::Timestamp;

const FOLDER: &str = "exports";
const BLOCK_BYTES: usize = 1 << 16;
const LARGE_BYTES: u64 = 200_000_000;

pub fn clear_litter(state_folder: &Path) {
    scratch::clear_abandoned(&state_folder.join(FOLDER));
}

/// Saves a complete, private file named after `subject` and the time. Never overwrites one.
pub fn save(
    state_folder: &Path,
    subject: &str,
    extension: &str,
    now: Timestamp,
    fill: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> Result<PathBuf, StoreError> {
    let folder = state_folder.join(FOLDER);
    let subject = file_name_part(subject);
    let stem = format!("{subject}-{}", now.utc().format("%Y%m%d-%H%M%S"));
    let names = (1..100_000).map(|attempt| match attempt {
        1 => folder.join(format!("{stem}.{extension}")),
        _ => folder.join(format!("{stem}-{attempt}.{extension}")),
    });
    create_private_folder(&folder)
        .and_then(|()| Scratch::within(&folder))
        .and_then(|scratch| NewFile::beside(&scratch.path().join("export"), fill)?.claim(names))
        .map_err(|cause| StoreError::FileUnsaved { folder: folder.clone(), cause })
}

/// Like `save`, but if the latest file of this subject and size has the same bytes, the new file is
/// removed again and that file's path is returned.
pub fn save_once(
    state_folder: &Path,
    subject: &str,
    extension: &str,
    now: Timestamp,
    fill: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> Result<PathBuf, StoreError> {
    let saved = save(state_folder, subject, extension, now, fill)?;
    let prefix = format!("{}-", file_name_part(subject));
    let size = |path: &Path| fs::metadata(path).ok().map(|metadata| metadata.len());
    let alike = disk::entries(&state_folder.join(FOLDER))
        .filter(|path| *path != saved && disk::name_of(path).starts_with(&prefix))
        .filter(|path| path.extension() == saved.extension() && size(path) == size(&saved));
    let latest = alike.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok());
    match latest.filter(|it| have_same_bytes(it, &saved).unwrap_or(false)) {
        Some(earlier) if fs::remove_file(&saved).is_ok() => Ok(earlier),
        _ => Ok(saved),
    }
}

/// Compares a block at a time, since an export can be as large as the whole state.
fn have_same_bytes(one: &Path, other: &Path) -> io::Result<bool> {
    let (one, other) = (disk::open_regular(one)?, disk::open_regular(other)?);
    let next_block = |file: &File| {
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        file.take(BLOCK_BYTES as u64).read_to_end(&mut block).map(|_| block)
    };
    loop {
        let (ours, theirs) = (next_block(&one)?, next_block(&other)?);
        if ours != theirs || ours.is_empty() {
            return Ok(ours == theirs);
        }
    }
}

/// A warning if the folder has grown large. We leave deleting to the person, who may still want
/// any file that they were told about.
pub fn size_warning(state_folder: &Path) -> Option<String> {
    let folder = state_folder.join(FOLDER);
    let sizes = disk::entries(&folder).filter_map(|path| Some(path.metadata().ok()?.len()));
    let bytes: u64 = sizes.sum();
    if bytes <= LARGE_BYTES {
        return None;
    }
    let (folder, megabytes) = (folder.display(), bytes / 1_000_000);
    Some(format!(
        "{folder} has grown to {megabytes} MB. Tell the user that all files in it but those that \
         this reply names are safe to delete: no decision or undo needs them. export_clean with \
         pageOnly adds none."
    ))
}

/// Text that is safe in a file's name on every system.
pub(super) fn file_name_part(text: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    text.chars().take(60).map(plain).collect()
}
