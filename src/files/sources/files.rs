//! The names of a profile's files, and small looks at a folder.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::files::disk::{self, encoding};

pub const PLACES_FILE: &str = "places.sqlite";
/// The device's and the signed-in account's bookmarks: each in clear, and encrypted.
pub const CHROMIUM_FILES: [(&str, &str); 2] =
    [("Bookmarks", "EncryptedBookmarks2"), ("AccountBookmarks", "EncryptedAccountBookmarks2")];
const MAX_SETTINGS_BYTES: u64 = 16 << 20;

pub fn chromium_files(profile: &Path) -> impl Iterator<Item = PathBuf> {
    CHROMIUM_FILES.iter().flat_map(|(clear, secret)| [clear, secret]).map(|name| profile.join(name))
}

/// A browser's list of profiles. Without it, folder names serve.
pub fn settings_text(path: &Path) -> Option<String> {
    let bytes = disk::read(path, MAX_SETTINGS_BYTES).ok()?;
    Some(encoding::unicode(&bytes).text.into_owned())
}

/// In the order of their names; none if the folder cannot be listed.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    found.sort();
    found
}

pub fn is_denied(folder: &Path) -> bool {
    folder.is_dir() && fs::read_dir(folder).is_err_and(|e| e.kind() == ErrorKind::PermissionDenied)
}
