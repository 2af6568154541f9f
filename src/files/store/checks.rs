//! `checks.json`: each link's latest finding. It is kept apart from the state, since it holds no
//! decision, and any report can make it anew.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{StoreError, read_version};
use crate::actions::checks::Checks;
use crate::files::disk::ReadError;
use crate::files::disk::stamp::FileStamp;
use crate::files::disk::write::{NewFile, create_private_folder};
use crate::model::Timestamp;

const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Record<Links> {
    version: u64,
    links: Links,
}

pub struct ChecksFile {
    folder: PathBuf,
    loaded: Option<(FileStamp, Rc<Checks>)>,
}

impl ChecksFile {
    pub fn new(folder: PathBuf) -> ChecksFile {
        ChecksFile { folder, loaded: None }
    }

    fn path(&self) -> PathBuf {
        self.folder.join("checks.json")
    }

    pub fn exists(&self) -> bool {
        self.path().exists()
    }

    pub fn read(&mut self) -> Result<Rc<Checks>, StoreError> {
        let (file, stamp) = (self.path(), FileStamp::of(&self.path()));
        let checks = match self.loaded.take().filter(|(old, _)| old.vouches_for(&stamp)) {
            Some((_, checks)) => checks,
            None => {
                self.load().map_err(|cause| StoreError::ChecksUnreadable { file, cause })?.into()
            }
        };
        self.loaded = Some((stamp, checks.clone()));
        Ok(checks)
    }

    fn load(&self) -> Result<Checks, ReadError> {
        let record = read_version::<Record<Checks>>(&self.path(), VERSION, |it| it.version)?;
        Ok(record.map(|record| record.links).unwrap_or_default())
    }

    /// Of two findings of one link, the later stays. But one that is dated after `now` was stored
    /// under a wrong clock, and would otherwise outlast every new one.
    pub fn add(&mut self, mut checks: Checks, now: Timestamp) -> Result<(), StoreError> {
        for (id, stored) in self.read()?.iter() {
            if checks.get(id).is_none_or(|check| check.at < stored.at && stored.at <= now) {
                checks.insert(id.clone(), stored.clone());
            }
        }
        let record = Record { version: VERSION, links: checks.iter().collect::<BTreeMap<_, _>>() };
        let path = self.path();
        create_private_folder(&self.folder)
            .and_then(|()| NewFile::beside(&path, |sink| Ok(serde_json::to_writer(sink, &record)?)))
            .and_then(|draft| draft.backdated().replace(&path))
            .map_err(|cause| StoreError::FileUnsaved { folder: self.folder.clone(), cause })?;
        self.loaded = Some((FileStamp::of(&path), checks.into()));
        Ok(())
    }
}
