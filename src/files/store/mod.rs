//! The state folder. All access to state.json goes through `Store`, which keeps the decoded state
//! between calls. It must never show a change that was not saved, and a crash must leave either
//! the old file or the new file.

pub mod apply_folder;
pub mod checks;
pub mod clean_record;
mod conflicting_files;
mod decode;
mod error;
pub mod exports;
mod lines;
mod migrate;
mod record;
pub mod repair;
mod side_file;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use error::StoreError;
use lines::Lines;
pub use record::{EventRecord, ItemRecord};

use super::disk::lock::Lock;
use super::disk::stamp::FileStamp;
use super::disk::write::{self, NewFile, Sink};
use super::disk::{self, ReadError};
use crate::collection::lifecycle::State;
use crate::model::source::KnownSource;

const VERSION: u64 = 3;
/// Room for some two million links.
const MAX_STATE_BYTES: u64 = 1 << 30;

/// Work that `Store::update` does after a successful save, while it still holds the lock.
pub type AfterSave = Option<Box<dyn FnOnce() -> Result<(), StoreError>>>;

pub struct Store {
    folder: PathBuf,
    loaded: Option<Loaded>,
}

struct Loaded {
    state: State,
    lines: Lines,
    stamp: FileStamp,
}

impl Store {
    pub fn new(folder: PathBuf) -> Store {
        Store { folder, loaded: None }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.is_some()
    }

    pub fn read(&mut self) -> Result<&State, StoreError> {
        Ok(&self.fresh()?.state)
    }

    /// Reads only the file's first line if it can. The list is empty if the state cannot be read.
    pub fn known_sources(&mut self) -> Vec<KnownSource> {
        if !self.is_loaded()
            && let Ok(file) = disk::open_regular(&self.file())
            && let Some(sources) = lines::read_known_sources(file)
        {
            return sources;
        }
        self.read().map(|state| state.header.sources.clone()).unwrap_or_default()
    }

    /// The state as the last successful call left it, without a look at the file. So the item
    /// positions that the call returned are still valid in it.
    pub fn last_seen(&self) -> &State {
        &self.loaded.as_ref().expect("a successful read or update leaves the cache full").state
    }

    /// Runs `change` and then takes it back.
    pub fn rehearse<T>(&mut self, change: impl FnOnce(&mut State) -> T) -> Result<T, StoreError> {
        let state = &mut self.fresh()?.state;
        let result = change(state);
        state.roll_back();
        Ok(result)
    }

    /// Runs `change`, and saves if it succeeded and changed anything.
    ///
    /// `change` first runs without the lock, so a call that changes nothing takes no lock. If the
    /// file turns out to have changed meanwhile, `change` runs again on the new state.
    /// `before_save` runs once, under the lock, and can still cancel the change by failing. The
    /// work that it returns runs after the save, under the same lock.
    pub fn update<T, E: From<StoreError>>(
        &mut self,
        mut change: impl FnMut(&mut State) -> Result<T, E>,
        before_save: impl FnOnce(&State, &mut T) -> Result<AfterSave, E>,
    ) -> Result<(T, &State), E> {
        let mut lock = None;
        let result = loop {
            let state = &mut self.fresh()?.state;
            let mut result = change(state).inspect_err(|_| state.roll_back())?;
            if !state.has_changes() {
                break result;
            }
            // The changed state leaves the cache until it is saved, so a failure discards it.
            let mut loaded = self.loaded.take().expect("`fresh` has just filled the cache");
            if lock.is_none() {
                lock = Some(self.lock().map_err(|error| self.unsaved(error))?);
                if !loaded.stamp.vouches_for(&FileStamp::of(&self.file())) {
                    continue;
                }
            }
            let after_save = before_save(&loaded.state, &mut result)?;
            self.save(&mut loaded).map_err(|error| self.unsaved(error))?;
            self.loaded = Some(loaded);
            after_save.map_or(Ok(()), |finish| finish())?;
            break result;
        };
        Ok((result, self.last_seen()))
    }

    fn file(&self) -> PathBuf {
        self.folder.join("state.json")
    }

    fn backup(&self) -> PathBuf {
        self.folder.join("state.json.bak")
    }

    /// The cached state, loaded again first if the file may have changed.
    fn fresh(&mut self) -> Result<&mut Loaded, StoreError> {
        let stamp = FileStamp::of(&self.file());
        // The old state is freed before the new one is read, which halves the peak.
        let cached =
            self.loaded.take().filter(|old| stamp.size() > 0 && old.stamp.vouches_for(&stamp));
        if let Some(cached) = cached {
            return Ok(self.loaded.insert(cached));
        }
        let mut loaded = self.load(stamp)?;
        migrate::migrate(&mut loaded.state, &self.folder);
        Ok(self.loaded.insert(loaded))
    }

    fn load(&self, stamp: FileStamp) -> Result<Loaded, StoreError> {
        let (file, backup) = (self.file(), self.backup());
        if stamp.size() <= MAX_STATE_BYTES
            && let Some((state, lines)) = disk::open_regular(&file).ok().and_then(lines::read)
        {
            return Ok(Loaded { state, lines, stamp });
        }
        // Look for the backup first. Otherwise, on a first run, another process could save twice
        // after we found no state, and its backup would make the state seem lost.
        let has_backup = backup.exists();
        self.refuse_out_of_reach()?;
        let decode = |text: &str| decode::whole(text, &file);
        let state = match disk::parse_if_present(&file, MAX_STATE_BYTES, decode) {
            Ok(Some(decoded)) => decoded?,
            Err(ReadError::Io(cause)) => return Err(StoreError::OutOfReach { file, cause }),
            Err(cause) => return Err(StoreError::Damaged { file, cause }),
            Ok(None) if has_backup => return Err(StoreError::Missing { file, backup }),
            Ok(None) => State::default(),
        };
        Ok(Loaded { state, lines: Lines::default(), stamp })
    }

    /// Fails if the state seems to be missing only because we cannot reach it, such as on a disk
    /// that is not mounted. That must not be mistaken for a first run.
    fn refuse_out_of_reach(&self) -> Result<(), StoreError> {
        let file = self.file();
        if file.try_exists().map_err(|cause| StoreError::OutOfReach { file: self.file(), cause })? {
            return Ok(());
        }
        if let Some(link) = file.ancestors().find(|path| path.is_symlink() && !path.exists()) {
            return Err(StoreError::Dangling { link: link.into() });
        }
        let placeholders = [".state.json.icloud", ".state.json.bak.icloud"];
        if placeholders.iter().any(|name| self.folder.join(name).exists()) {
            return Err(StoreError::InTheCloud { folder: self.folder.clone() });
        }
        Ok(())
    }

    /// Takes the lock, and removes the temporary files of killed writers. Such a file may be a hard
    /// link to state.json, and removing it changes the stamp. So check the stamp after this.
    fn lock(&self) -> io::Result<Lock> {
        write::create_private_folder(&self.folder)?;
        let lock = Lock::acquire(&self.folder.join("state.json.lock"))?;
        write::clear_litter(&write::through_links(&self.file()));
        write::clear_litter(&self.backup());
        Ok(lock)
    }

    /// Everything that can fail for lack of room happens before either file is replaced.
    fn save(&self, loaded: &mut Loaded) -> io::Result<()> {
        let (file, backup) = (write::through_links(&self.file()), self.backup());

        let Loaded { state, lines, stamp } = loaded;
        state.header.revision = state.header.revision.wrapping_add(1);
        let fill = |sink: &mut Sink| lines.write(sink, state, &file).map(|new| *lines = new);
        let draft = NewFile::beside(&file, fill)?.backdated();
        let busy = |cause| Err(io::Error::new(io::ErrorKind::ResourceBusy, cause));
        // An editor takes no lock, and lines that we copied during its write could be anything.
        if !stamp.looks_like(&FileStamp::of(&file)) {
            return busy("another program changed it meanwhile; call again");
        }
        if self.has_newer_backup() {
            return busy("an older state has just come back; call again");
        }

        // The old state becomes the backup only once the new state is in place.
        let previous = write::temporary_name(&backup);
        let replaced = link_or_copy(&file, &previous).and_then(|()| draft.replace(&file));
        *stamp = FileStamp::of(&file);
        if replaced.is_ok()
            && previous.exists()
            && let Err(error) = write::rename(&previous, &backup)
        {
            log::warn!("could not renew {}: {error}", backup.display());
        }
        let _ = fs::remove_file(&previous);
        replaced?;
        state.commit();
        Ok(())
    }

    fn unsaved(&self, cause: io::Error) -> StoreError {
        StoreError::Unsaved { file: self.file(), cause }
    }
}

/// Gives the file a second name, or copies it if the file system has no hard links.
fn link_or_copy(file: &Path, name: &Path) -> io::Result<()> {
    if !file.exists() || fs::hard_link(file, name).is_ok() {
        return Ok(());
    }
    fs::copy(file, name)?;
    write::sync(&fs::OpenOptions::new().write(true).open(name)?)
}

/// Opens any bytes as state.json. A state that opens must open again after it is saved.
#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    let whole = |text: &str| decode::whole(text, Path::new("")).ok();
    let text = disk::encoding::whole_surrogates(String::from_utf8_lossy(bytes));
    if let Some(state) = lines::read(bytes).map(|(state, _)| state).or_else(|| whole(&text)) {
        let mut saved = Vec::new();
        Lines::default().write(&mut saved, &state, Path::new("")).unwrap();
        let reopened = whole(str::from_utf8(&saved).unwrap()).unwrap();
        assert_eq!(reopened.items().len(), state.items().len());
    }
}
