//! The names of a profile's files, and helpers for looking into a browser's folders.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::files::disk::{self, encoding};

pub const PLACES_FILE: &str = "places.sqlite";
/// Chromium's files for the device's bookmarks and for the signed-in account's. Each pair is the
/// plain file and its encrypted counterpart.
pub const CHROMIUM_FILES: [(&str, &str); 2] =
    [("Bookmarks", "EncryptedBookmarks2"), ("AccountBookmarks", "EncryptedAccountBookmarks2")];
const MAX_SETTINGS_BYTES: u64 = 16 << 20;

pub fn chromium_files(profile: &Path) -> impl Iterator<Item = PathBuf> {
    CHROMIUM_FILES.iter().flat_map(|(clear, secret)| [clear, secret]).map(|name| profile.join(name))
}

/// The text of one of a browser's settings files. `None` if it cannot be read.
pub fn settings_text(path: &Path) -> Option<String> {
    let bytes = disk::read(path, MAX_SETTINGS_BYTES).ok()?;
    Some(encoding::unicode(&bytes).text.into_owned())
}

/// A folder's subfolders, sorted by name. There are none if the folder cannot be listed.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<_> = disk::entries(folder).filter(|path| path.is_dir()).collect();
    found.sort();
    found
}

/// Whether the folder exists, but this process may not list it.
pub fn is_denied(folder: &Path) -> bool {
    folder.is_dir() && fs::read_dir(folder).is_err_and(|e| e.kind() == ErrorKind::PermissionDenied)
}
