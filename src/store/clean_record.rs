//! What the latest `export_clean` of each source promised, kept for `verify_clean`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cleanup::verify::Promise;
use crate::disk::write::{Draft, create_private_folder};
use crate::disk::{self, encoding};
use crate::model::SourceId;
use crate::model::text::short_hash;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Record<P> {
    version: u64,
    source: SourceId,
    promise: P,
}

fn path_for(state_folder: &Path, source: &SourceId) -> PathBuf {
    state_folder.join("clean").join(format!("{}.json", short_hash(source.0.as_bytes(), 16)))
}

pub fn save(state_folder: &Path, source: &SourceId, promise: &Promise) -> Result<(), String> {
    let path = path_for(state_folder, source);
    let record = Record { version: VERSION, source: source.clone(), promise };
    create_private_folder(&state_folder.join("clean"))
        .and_then(|()| Draft::beside(&path, |sink| Ok(serde_json::to_writer(sink, &record)?)))
        .and_then(|draft| draft.replace(&path))
        .map_err(|error| {
            format!("Cannot save {}: {error}. Check that the disk has room.", path.display())
        })
}

pub fn load(state_folder: &Path, source: &SourceId) -> Result<Option<Promise>, String> {
    let path = path_for(state_folder, source);
    let refusal = |cause: String| {
        format!("Cannot open {}: {cause}. Run export_clean again to renew it.", path.display())
    };
    let bytes = disk::read_if_present(&path, disk::MAX_FILE_BYTES);
    let Some(bytes) = bytes.map_err(|error| refusal(error.to_string()))? else { return Ok(None) };
    let text = encoding::decode_exactly(bytes).map_err(refusal)?;
    let record: Record<Promise> =
        serde_json::from_str(&text).map_err(|error| refusal(error.to_string()))?;
    match record.version {
        VERSION => Ok(Some(record.promise)),
        other => Err(refusal(format!("it is version {other}, not {VERSION}"))),
    }
}
