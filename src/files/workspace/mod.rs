//! The mirror that the VS Code extension Bookmarks Plus keeps in `.vscode/bookmarks.json`.
//! We change one item at a time, and never touch a file that we do not understand.

mod error;
mod mirror;
mod uri;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use error::MirrorError;
pub use error::WorkspaceError;
pub use mirror::{BookmarkEdit, BookmarkKind, JsonObject, Mirror, NewBookmark};
use mirror::{field, is_complete, kind_of};
use uri::BookmarkTarget;

use super::disk;
use super::disk::lock::Lock;
use super::disk::stamp;
use super::disk::write::{self, NewFile};

const MAX_MIRROR_BYTES: u64 = 16 << 20;
/// The longest that an editor is taken to need for a save.
const SAVE_TIME: Duration = Duration::from_secs(2);
/// How many ids a warning lists.
const MAX_IDS_LISTED: usize = 10;

pub struct Workspace {
    pub folder: PathBuf,
    pub mirror_path: PathBuf,
}

pub struct Added {
    pub id: String,
    pub uri: String,
    pub collection: Option<JsonObject>,
    pub warning: Option<String>,
}

/// The mirror before and after a change.
pub struct Changed {
    pub before: Mirror,
    pub after: Mirror,
}

impl Workspace {
    pub fn at(folder: PathBuf) -> Result<Workspace, WorkspaceError> {
        if !folder.is_dir() {
            return Err(WorkspaceError::NotAFolder(folder));
        }
        Ok(Workspace { mirror_path: folder.join(".vscode").join("bookmarks.json"), folder })
    }

    /// An editor empties the file before it writes the new text. Adding to the mirror in that
    /// moment would lose all its bookmarks, so a file that is empty and has just changed is read
    /// again.
    pub fn read(&self) -> Result<Mirror, WorkspaceError> {
        let started = Instant::now();
        loop {
            // The age is also taken before the read, since the editor may finish during the read.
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
        let unusable = |cause| WorkspaceError::Unusable { mirror: self.mirror_path.clone(), cause };
        let parsed = disk::parse_if_present(&self.mirror_path, MAX_MIRROR_BYTES, Mirror::parse);
        let parsed = parsed.map_err(|cause| unusable(MirrorError::Unreadable(cause)))?;
        Ok(parsed.transpose().map_err(unusable)?.unwrap_or_default())
    }

    pub fn add(
        &self,
        addition: &NewBookmark,
        home: Option<&Path>,
        delay: Duration,
    ) -> Result<Added, WorkspaceError> {
        let target = BookmarkTarget::resolve(&addition.uri, &self.folder, home)?;
        let id = uuid::Uuid::new_v4().to_string();
        let after = self.change(&id, delay, |mirror| mirror.append(&id, &target, addition))?.after;
        let collection = after.item(&id).and_then(|item| after.collection_of(item)).cloned();
        let warning = joined([target.warning(addition.kind), self.warning(&after)]);
        Ok(Added { id, uri: target.uri, collection, warning })
    }

    /// Also returns a warning, as `add` does.
    pub fn edit(
        &self,
        edit: &BookmarkEdit,
        home: Option<&Path>,
        delay: Duration,
    ) -> Result<(Changed, Option<String>), WorkspaceError> {
        let target = edit
            .uri
            .as_ref()
            .map(|uri| BookmarkTarget::resolve(uri, &self.folder, home))
            .transpose()?;
        let changed = self.change(&edit.id, delay, |mirror| mirror.edit(edit, target.as_ref()))?;
        let kind = changed.after.item(&edit.id).and_then(kind_of);
        let about_target = target.zip(kind).and_then(|(target, kind)| target.warning(kind));
        let warning = joined([about_target, self.warning(&changed.after)]);
        Ok((changed, warning))
    }

    /// Warns of bookmarks because of which the extension rejects the whole mirror.
    pub fn warning(&self, mirror: &Mirror) -> Option<String> {
        let listed = |is_bad: &dyn Fn(&JsonObject) -> bool| {
            let ids: Vec<_> = mirror
                .items
                .iter()
                .filter(|it| is_bad(it))
                .filter_map(|it| field(it, "id"))
                .collect();
            let subject = if ids.len() == 1 { "This bookmark is" } else { "These bookmarks are" };
            if ids.is_empty() {
                None
            } else {
                Some((subject, ids[..ids.len().min(MAX_IDS_LISTED)].join(", ")))
            }
        };
        let outside = listed(&|item| {
            field(item, "uri").is_some_and(|uri| uri::is_outside(uri, &self.folder))
        });
        let outside = outside.map(|(subject, ids)| format!(
            "{subject} outside the workspace: {ids}. Unless it made them itself, the extension ignores \
             the whole mirror until edit_bookmark removes them."
        ));
        let incomplete = listed(&|item| !is_complete(item)).map(|(subject, ids)| format!(
            "{subject} without a valid type or order: {ids}. The extension ignores the whole mirror until \
             edit_bookmark removes them. Then add them again."
        ));
        joined([outside, incomplete])
    }

    /// VS Code takes no lock and may overwrite the file, so the item is checked after `delay`,
    /// and the change made once more if it was lost.
    fn change(
        &self,
        id: &str,
        delay: Duration,
        change: impl Fn(&mut Mirror) -> Result<(), WorkspaceError>,
    ) -> Result<Changed, WorkspaceError> {
        // Try the change on a copy first, so that a refused change creates no folder and no lock.
        change(&mut self.read()?)?;
        for _attempt in 0..2 {
            let changed = self.write(&change)?;
            std::thread::sleep(delay);
            if delay.is_zero() || summary(&self.reread(delay)?, id) == summary(&changed.after, id) {
                return Ok(changed);
            }
        }
        Err(WorkspaceError::Overwritten(self.mirror_path.clone()))
    }

    /// Like `read`, but tries a second time, because the editor may be halfway through a write.
    fn reread(&self, delay: Duration) -> Result<Mirror, WorkspaceError> {
        self.read().or_else(|_| {
            std::thread::sleep(delay);
            self.read()
        })
    }

    fn write(
        &self,
        change: impl Fn(&mut Mirror) -> Result<(), WorkspaceError>,
    ) -> Result<Changed, WorkspaceError> {
        let unsaved = |cause| WorkspaceError::Unsaved { mirror: self.mirror_path.clone(), cause };
        fs::create_dir_all(self.folder.join(".vscode")).map_err(unsaved)?;
        let file = write::through_links(&self.mirror_path);
        let _lock = Lock::acquire(&file.with_extension("json.lock")).map_err(unsaved)?;
        let before = self.read()?;
        let mut after = before.clone();
        change(&mut after)?;
        save(&file, &after.clone().text()).map_err(unsaved)?;
        Ok(Changed { before, after })
    }
}

fn joined(warnings: [Option<String>; 2]) -> Option<String> {
    warnings.into_iter().flatten().reduce(|first, second| first + " " + &second)
}

/// An item's URI, its description and its collection's name, which show whether our change has lasted.
/// Its order and its collection's id do not, because the extension may renumber both.
fn summary<'a>(mirror: &'a Mirror, id: &str) -> Option<[Option<&'a str>; 3]> {
    let item = mirror.item(id)?;
    let collection = mirror.collection_of(item).and_then(|it| field(it, "name"));
    Some([field(item, "uri"), field(item, "description"), collection])
}

/// Whether the item names a local file or folder that does not exist.
pub fn is_missing(item: &JsonObject) -> bool {
    field(item, "uri").is_some_and(|uri| BookmarkTarget::stored(uri).is_missing())
}

fn save(file: &Path, text: &str) -> io::Result<()> {
    write::clear_litter(file);
    let draft = NewFile::beside(file, |sink| sink.write_all(text.as_bytes()))?;
    if let Ok(old) = fs::metadata(file) {
        draft.set_permissions(old.permissions())?;
    } else {
        // A new mirror is an ordinary file of the project, so it is not private.
        #[cfg(unix)]
        draft.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o644))?;
    }
    draft.replace(file)
}
