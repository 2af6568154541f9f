//! Careful file access, shared by the store, the sources and the workspace.
//! Knows nothing of what the files mean.

pub mod encoding;
pub mod lock;
pub mod scratch;
pub mod stamp;
pub mod write;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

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

/// Up to `count` bytes from the start of a regular file; none if it cannot be opened.
pub fn first_bytes(path: &Path, count: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = open_regular(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    bytes
}

/// The whole of a regular file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || {
        io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {} MiB", limit >> 20))
    };
    let file = open_regular(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize + 1)?;
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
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

/// Hands the text of such a file to `parse`. `None` if the file does not exist.
pub fn parse_if_present<T>(
    path: &Path,
    limit: u64,
    parse: impl FnOnce(&str) -> T,
) -> Result<Option<T>, ReadError> {
    match read(path, limit) {
        Ok(bytes) => Ok(Some(parse(&encoding::whole_surrogates(encoding::exactly(&bytes)?)))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}
