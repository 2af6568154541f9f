//! Reading and writing the smaller JSON files beside state.json. Each has a version number, and
//! none has a backup, because each can be made again.

use std::path::Path;

use serde::Serialize;
use serde::de::{DeserializeOwned, Error};

use super::StoreError;
use crate::files::disk::write::{NewFile, create_private_folder};
use crate::files::disk::{self, ReadError};

/// `None` if the file does not exist. Any version but `expected` is an error.
pub fn read<T: DeserializeOwned>(
    file: &Path,
    expected: u64,
    version_of: fn(&T) -> u64,
) -> Result<Option<T>, ReadError> {
    let parse = |text: &str| serde_json::from_str(text);
    let record = disk::parse_if_present(file, disk::MAX_FILE_BYTES, parse)?.transpose()?;
    let version = record.as_ref().map_or(expected, version_of);
    if version != expected {
        let cause = format!("it is version {version}, not {expected}");
        return Err(ReadError::Json(Error::custom(cause)));
    }
    Ok(record)
}

pub fn write(file: &Path, record: &impl Serialize) -> Result<(), StoreError> {
    let folder = file.parent().unwrap_or(file);
    create_private_folder(folder)
        .and_then(|()| NewFile::beside(file, |sink| Ok(serde_json::to_writer(sink, record)?)))
        .and_then(|draft| draft.backdated().replace(file))
        .map_err(|cause| StoreError::FileUnsaved { folder: folder.into(), cause })
}
