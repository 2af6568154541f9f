//! Writing a file so that a crash leaves the old one or the new one, never a part.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::stamp::COARSE_TICK;

/// What a file's contents are written to.
pub type Sink<'a> = BufWriter<&'a File>;

/// A complete, synced, private (0600) file that does not have its real name yet.
pub struct Draft(NamedTempFile);

impl Draft {
    pub fn beside(
        target: &Path,
        fill: impl FnOnce(&mut Sink) -> io::Result<()>,
    ) -> io::Result<Draft> {
        let draft = temporary_beside(target)?;
        let mut sink = BufWriter::with_capacity(1 << 18, draft.as_file());
        fill(&mut sink)?;
        sink.flush()?;
        drop(sink);
        Ok(Draft(draft))
    }

    /// Sets the modification time back one tick, so that any later write gets another one.
    pub fn backdated(self) -> Draft {
        // Without it the file is only read once more than it need be.
        let _ = self.0.as_file().set_modified(SystemTime::now() - COARSE_TICK);
        self
    }

    pub fn set_permissions(&self, permissions: fs::Permissions) -> io::Result<()> {
        self.0.as_file().set_permissions(permissions)
    }

    pub fn replace(self, target: &Path) -> io::Result<()> {
        self.0.as_file().sync_all()?;
        self.0.persist(target)?;
        sync_folder_of(target);
        Ok(())
    }

    /// Takes the first of `names` that is free.
    pub fn claim(self, names: impl IntoIterator<Item = PathBuf>) -> io::Result<PathBuf> {
        let mut draft = self.0;
        draft.as_file().sync_all()?;
        for name in names {
            match draft.persist_noclobber(&name) {
                Ok(_) => {
                    sync_folder_of(&name);
                    return Ok(name);
                }
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    draft = taken.file;
                }
                Err(failed) => return Err(failed.error),
            }
        }
        Err(io::ErrorKind::AlreadyExists.into())
    }
}

pub(super) fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(&temporary_prefix(target)).tempfile_in(folder_of(target))
}

/// A name that `clear_litter` will remove if a crash leaves it behind.
pub fn temporary_name(target: &Path, ending: &str) -> PathBuf {
    folder_of(target).join(temporary_prefix(target) + ending)
}

fn temporary_prefix(target: &Path) -> String {
    format!(".{}.tmp-", target.file_name().unwrap_or_default().to_string_lossy())
}

/// Removes what killed writers of `target` left. The caller holds the lock.
pub fn clear_litter(target: &Path) {
    let prefix = temporary_prefix(target);
    for entry in fs::read_dir(folder_of(target)).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            // The next write tries again.
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The file that `path` leads to, so that replacing it keeps a symbolic link whole.
pub fn through_links(path: &Path) -> PathBuf {
    let resolved = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
    resolved.unwrap_or_else(|| path.to_owned())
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
fn sync_folder_of(path: &Path) {
    if cfg!(unix)
        && let Err(error) = File::open(folder_of(path)).and_then(|folder| folder.sync_all())
    {
        log::warn!("could not sync the folder of {}: {error}", path.display());
    }
}
