//! The mirror that the VS Code extension Bookmarks Plus keeps in `.vscode/bookmarks.json`.
//! We only ever append to it, and never touch a file that we do not understand.

mod error;
mod mirror;
mod uri;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use error::MirrorError;
pub use error::WorkspaceError;
pub use mirror::{Addition, Kind, Mirror, Record};
use uri::Target;

use crate::disk;
use crate::disk::lock::Lock;
use crate::disk::stamp;
use crate::disk::write::{self, Draft};

const MAX_MIRROR_BYTES: u64 = 16 << 20;
/// The longest that an editor is taken to need for a save.
const SAVE_TIME: Duration = Duration::from_secs(2);

pub struct Workspace {
    pub folder: PathBuf,
    pub mirror_path: PathBuf,
}

pub struct Added {
    pub id: String,
    pub uri: String,
    pub collection: Option<Record>,
    pub warning: Option<String>,
}

impl Workspace {
    pub fn at(folder: PathBuf) -> Result<Workspace, WorkspaceError> {
        if !folder.is_dir() {
            return Err(WorkspaceError::NotAFolder(folder));
        }
        Ok(Workspace { mirror_path: folder.join(".vscode").join("bookmarks.json"), folder })
    }

    /// An editor empties the file before it writes it, so an empty one that has just changed is
    /// read again: adding to it would replace all that it held.
    pub fn read(&self) -> Result<Mirror, WorkspaceError> {
        let started = Instant::now();
        loop {
            // Asked first: the editor may finish between the two looks.
            let was_at_rest = stamp::age(&self.mirror_path).is_some_and(|age| age > SAVE_TIME);
            let mirror = self.read_once()?;
            let is_blank = mirror.version.is_none() && self.mirror_path.exists();
            let is_at_rest = was_at_rest && stamp::age(&self.mirror_path) > Some(SAVE_TIME);
            if !is_blank || is_at_rest || started.elapsed() > SAVE_TIME {
                return Ok(mirror);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn read_once(&self) -> Result<Mirror, WorkspaceError> {
        let read = || -> Result<Mirror, MirrorError> {
            let parsed =
                disk::parse_if_present(&self.mirror_path, MAX_MIRROR_BYTES, Mirror::parse)?;
            Ok(parsed.transpose()?.unwrap_or_default())
        };
        read().map_err(|cause| WorkspaceError::Unusable { mirror: self.mirror_path.clone(), cause })
    }

    /// VS Code takes no lock and may overwrite the file, so the add is checked after `delay`,
    /// and made once more if it was lost.
    pub fn add(&self, addition: &Addition, delay: Duration) -> Result<Added, WorkspaceError> {
        let target = Target::resolve(&addition.uri, &self.folder)?;
        let id = uuid::Uuid::new_v4().to_string();
        // A refusal should leave no folder and no lock behind.
        self.read()?.append(&id, &target, addition)?;
        for _attempt in 0..2 {
            let collection = self.append(&id, &target, addition)?;
            std::thread::sleep(delay);
            if delay.is_zero() || self.has_survived(&id, delay)? {
                let warning = target.warning(addition.kind, &self.folder);
                return Ok(Added { id, uri: target.uri, collection, warning });
            }
        }
        Err(WorkspaceError::Overwritten(self.mirror_path.clone()))
    }

    fn has_survived(&self, id: &str, delay: Duration) -> Result<bool, WorkspaceError> {
        // The editor may be halfway through its own write.
        let mirror = self.read().or_else(|_| {
            std::thread::sleep(delay);
            self.read()
        });
        Ok(mirror?.has_item(id))
    }

    fn append(
        &self,
        id: &str,
        target: &Target,
        addition: &Addition,
    ) -> Result<Option<Record>, WorkspaceError> {
        let unsaved = |cause| WorkspaceError::Unsaved { mirror: self.mirror_path.clone(), cause };
        fs::create_dir_all(self.folder.join(".vscode")).map_err(unsaved)?;
        let file = write::through_links(&self.mirror_path);
        let _lock = Lock::acquire(&file.with_extension("json.lock")).map_err(unsaved)?;
        let mut mirror = self.read()?;
        let collection = mirror.append(id, target, addition)?;
        save(&file, &mirror.text()).map_err(unsaved)?;
        Ok(collection)
    }
}

fn save(file: &Path, text: &str) -> io::Result<()> {
    write::clear_litter(file);
    let draft = Draft::beside(file, |sink| sink.write_all(text.as_bytes()))?;
    match fs::metadata(file) {
        Ok(old) => draft.set_permissions(old.permissions())?,
        // A new mirror is an ordinary file of the project, not a private one.
        #[cfg(unix)]
        Err(_) => draft.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?,
        #[cfg(not(unix))]
        Err(_) => {}
    }
    draft.replace(file)
}
