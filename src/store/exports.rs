//! Files saved for the user, in `exports/`.

use std::io;
use std::path::{Path, PathBuf};

use super::StoreError;
use crate::disk::scratch::{self, Scratch};
use crate::disk::write::{Draft, Sink, create_private_folder};
use crate::model::Timestamp;

const FOLDER: &str = "exports";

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
        .and_then(|scratch| Draft::beside(&scratch.path().join("export"), fill)?.claim(names))
        .map_err(|cause| StoreError::FileUnsaved { folder: folder.clone(), cause })
}

/// Text that is safe in a file's name on every system.
pub(super) fn file_name_part(text: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    text.chars().take(60).map(plain).collect()
}
