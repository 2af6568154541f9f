//! Writing a file so that a crash leaves the old one or the new one, never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;

use super::stamp::COARSE_TICK;

const WAIT_FOR_READERS: Duration = Duration::from_secs(5);

/// What a file's contents are written to.
pub type Sink<'a> = BufWriter<&'a File>;

/// A complete, private (0600) file under a temporary name. `replace` or `claim` syncs it and gives
/// it its real name. If it is dropped before that, it is deleted.
pub struct NewFile(NamedTempFile);

impl NewFile {
    pub fn beside(
        target: &Path,
        fill: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> io::Result<NewFile> {
        let draft = temporary_beside(target)?;
        let mut sink = BufWriter::with_capacity(1 << 18, draft.as_file());
        fill(&mut sink)?;
        sink.flush()?;
        drop(sink);
        Ok(NewFile(draft))
    }

    /// Sets the modification time back one tick. Any later write then gets a different time, so
    /// the file's stamp can be trusted at once.
    pub fn backdated(self) -> NewFile {
        // If this fails, the only cost is that the file is read once more.
        let _ = self.0.as_file().set_modified(SystemTime::now() - COARSE_TICK);
        self
    }

    pub fn set_permissions(&self, permissions: fs::Permissions) -> io::Result<()> {
        self.0.as_file().set_permissions(permissions)
    }

    pub fn replace(self, target: &Path) -> io::Result<()> {
        sync(self.0.as_file())?;
        rename_over(self.0, target)?;
        sync_name(target);
        Ok(())
    }

    /// Gives the file the first of `names` that is free. Never overwrites a file.
    pub fn claim(self, names: impl IntoIterator<Item = PathBuf>) -> io::Result<PathBuf> {
        let mut draft = self.0;
        sync(draft.as_file())?;
        for name in names {
            match rename_if_free(draft, &name)? {
                Ok(_) => {
                    sync_name(&name);
                    return Ok(name);
                }
                Err(unplaced) => draft = unplaced,
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }
}

/// Returns the file under its new name, or gives the draft back if the name is taken.
pub(super) fn rename_if_free(
    draft: NamedTempFile,
    name: &Path,
) -> io::Result<Result<File, NamedTempFile>> {
    match draft.persist_noclobber(name) {
        Ok(file) => Ok(Ok(file)),
        Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => Ok(Err(failed.file)),
        Err(failed) if failed.error.kind() == ErrorKind::NotFound => Err(failed.error),
        Err(failed) => reserve_and_rename(failed.file, name),
    }
}

/// Takes the name by creating an empty file, and then renames the draft over that. This is for
/// file systems such as exFAT, which have neither hard links nor an exclusive rename.
fn reserve_and_rename(
    draft: NamedTempFile,
    name: &Path,
) -> io::Result<Result<File, NamedTempFile>> {
    match File::create_new(name).map(drop) {
        Ok(()) => rename_over(draft, name).map(Ok).inspect_err(|_| _ = fs::remove_file(name)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(Err(draft)),
        Err(error) => Err(error),
    }
}

fn rename_over(draft: NamedTempFile, target: &Path) -> io::Result<File> {
    let (file, path) = draft.keep()?;
    rename(&path, target).map(|()| file).inspect_err(|_| _ = fs::remove_file(&path))
}

/// Like `fs::rename`, but retries for a while on Windows. There a rename fails while a reader or
/// a virus scanner holds the file open, or while the file is being replaced.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32)) => {
                if started.elapsed() > WAIT_FOR_READERS {
                    let cause = "another program holds it open, or it is read-only; close that program and call again";
                    return Err(io::Error::new(ErrorKind::ResourceBusy, cause));
                }
                std::thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
}

/// Flushes the file to disk. A share that cannot do so, such as SMB on macOS, is still worth saving
/// to, so that is no error.
pub fn sync(file: &File) -> io::Result<()> {
    let Err(error) = file.sync_all() else { return Ok(()) };
    // 25 and 45 are `ENOTTY` and `ENOTSUP`, which have no `ErrorKind` on macOS.
    let is_unsupported = matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::InvalidInput)
        || (cfg!(target_os = "macos") && matches!(error.raw_os_error(), Some(25 | 45)));
    if is_unsupported { Ok(()) } else { Err(error) }
}

pub(super) fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(&temporary_prefix(target)).tempfile_in(folder_of(target))
}

/// A name that `clear_litter` will remove if a crash leaves it behind.
pub fn temporary_name(target: &Path) -> PathBuf {
    folder_of(target).join(temporary_prefix(target) + &uuid::Uuid::new_v4().to_string())
}

fn temporary_prefix(target: &Path) -> String {
    format!(".{}.tmp-", super::name_of(target))
}

/// Removes the temporary files that killed writers of `target` left. The caller holds the lock.
pub fn clear_litter(target: &Path) {
    let prefix = temporary_prefix(target);
    for path in super::entries(folder_of(target)) {
        if super::name_of(&path).starts_with(&prefix) {
            // If this fails, the next write tries again.
            let _ = fs::remove_file(path);
        }
    }
}

/// The file that `path` leads to. Replacing that file leaves a symbolic link at `path` in place.
pub fn through_links(path: &Path) -> PathBuf {
    if path.is_symlink() { super::real_path(path) } else { path.to_owned() }
}

/// Creates a folder that only its owner can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// Makes a rename survive a power cut. The rename is visible by now, so a failure is no error.
fn sync_name(path: &Path) {
    // Windows cannot sync a folder, but flushing a file flushes the journal that holds its name.
    let handle = if cfg!(windows) {
        File::options().write(true).open(path)
    } else {
        File::open(folder_of(path))
    };
    if let Err(error) = handle.and_then(|handle| sync(&handle)) {
        log::warn!("could not sync the name of {}: {error}", path.display());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_an_exclusive_rename_a_name_is_still_taken_only_once() {
        let folder = tempfile::tempdir().unwrap();
        let name = folder.path().join("export.html");
        let placed = ["first", "second"].map(|text| {
            let draft = NewFile::beside(&name, |sink| sink.write_all(text.as_bytes())).unwrap();
            reserve_and_rename(draft.0, &name).unwrap().is_ok()
        });
        assert_eq!((placed, &*fs::read_to_string(name).unwrap()), ([true, false], "first"));
    }

    /// Linux refuses to sync this device, as some shares do any file.
    #[cfg(target_os = "linux")]
    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let file = File::open("/dev/null").unwrap();
        assert!(file.sync_all().is_err() && sync(&file).is_ok());
    }
}
