//! Careful file access, shared by the store, the sources and the workspace.
//! Nothing here knows what the files mean.

pub mod encoding;
pub mod lock;
pub mod scratch;
pub mod stamp;
pub mod write;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// The most that is read into memory from one file.
pub const MAX_FILE_BYTES: u64 = 512 << 20;

/// Opens a regular file. Checking first matters: opening a pipe would block for ever.
pub fn open_regular(path: &Path) -> io::Result<File> {
    if !fs::metadata(path)?.is_file() {
        let cause = "it is a folder, device or pipe, not a regular file";
        return Err(io::Error::new(ErrorKind::InvalidInput, cause));
    }
    File::open(path)
}

/// Turns "not found" into `None`, and keeps every other error.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The paths of a folder's entries, in no order. There are none if it cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The path with all its symbolic links followed, or as it is if it does not exist.
pub fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The last name in a path, or the whole path if it has none.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// Up to `count` bytes from the start of a regular file; none if it cannot be opened.
pub fn first_bytes(path: &Path, count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = open_regular(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    bytes
}

/// The whole of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let cause = format!("it is larger than {} MiB", limit >> 20);
    let too_large = io::Error::new(ErrorKind::FileTooLarge, cause);
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(too_large);
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    file.take(limit + 1).read_to_end(&mut bytes)?;
    // The file may have grown since its size was taken.
    if bytes.len() as u64 > limit { Err(too_large) } else { Ok(bytes) }
}

/// Why a JSON file that we also write could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    NotText(#[from] encoding::Doubt),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

/// Hands the text of a JSON file that we also write to `parse`. `None` if the file does not exist.
pub fn parse_if_present<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> T,
) -> Result<Option<T>, ReadError> {
    let Some(bytes) = if_present(read(path, limit))? else { return Ok(None) };
    Ok(Some(parse(&encoding::whole_surrogates(encoding::exactly(&bytes)?))))
}
