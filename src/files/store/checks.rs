//! `checks.json`: what the latest link check found for each link. It is kept apart from the state,
//! because it holds no decision and can be rebuilt by reading a checker's report again.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{StoreError, side_file};
use crate::actions::checks::Checks;
use crate::files::disk::stamp::FileStamp;
use crate::model::Timestamp;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Record<Links> {
    version: u64,
    links: Links,
}

pub struct ChecksFile {
    path: PathBuf,
    loaded: Option<(FileStamp, Rc<Checks>)>,
}

impl ChecksFile {
    pub fn new(folder: PathBuf) -> ChecksFile {
        ChecksFile { path: folder.join("checks.json"), loaded: None }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn read(&mut self) -> Result<Rc<Checks>, StoreError> {
        let stamp = FileStamp::of(&self.path);
        if let Some((old_stamp, checks)) = &self.loaded
            && old_stamp.vouches_for(&stamp)
        {
            return Ok(checks.clone());
        }
        let record = side_file::read::<Record<Checks>>(&self.path, VERSION, |it| it.version)
            .map_err(|cause| StoreError::ChecksUnreadable { file: self.path.clone(), cause })?;
        let checks = Rc::new(record.map(|record| record.links).unwrap_or_default());
        self.loaded = Some((stamp, checks.clone()));
        Ok(checks)
    }

    /// Saves `checks` together with those already stored. If a link is in both, the later finding
    /// wins. A stored finding that is dated after `now` loses, though: it was stored under a wrong
    /// clock, and would otherwise beat every new finding.
    pub fn add(&mut self, mut checks: Checks, now: Timestamp) -> Result<(), StoreError> {
        for (id, stored) in self.read()?.iter() {
            if checks.get(id).is_none_or(|check| check.at < stored.at && stored.at <= now) {
                checks.insert(id.clone(), stored.clone());
            }
        }
        let record = Record { version: VERSION, links: checks.iter().collect::<BTreeMap<_, _>>() };
        side_file::write(&self.path, &record)?;
        self.loaded = Some((FileStamp::of(&self.path), checks.into()));
        Ok(())
    }
}
