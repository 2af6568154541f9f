//! What the latest `export_clean` of each source expects the browser to hold afterwards.
//! `verify_clean` compares the browser with that.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{StoreError, side_file};
use crate::actions::apply::import_check::Expected;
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

pub fn exists(state_folder: &Path, source: &SourceId) -> bool {
    path_for(state_folder, source).exists()
}

pub fn save(state_folder: &Path, source: &SourceId, promise: &Expected) -> Result<(), StoreError> {
    let record = Record { version: VERSION, source: source.clone(), promise };
    side_file::write(&path_for(state_folder, source), &record)
}

pub fn load(state_folder: &Path, source: &SourceId) -> Result<Option<Expected>, StoreError> {
    let file = path_for(state_folder, source);
    let record = side_file::read::<Record<Expected>>(&file, VERSION, |it| it.version)
        .map_err(|cause| StoreError::RecordUnreadable { file, cause })?;
    Ok(record.map(|record| record.promise))
}
