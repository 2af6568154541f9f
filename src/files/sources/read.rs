//! Opening a source's files and handing them to the right parser.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::failure::{EXPORT_ADVICE, in_file, unreadable};
use super::files::{CHROMIUM_FILES, PLACES_FILE, chromium_files, is_denied};
use super::formats::{self, ParseLog, safari};
use super::{bundle, database, places};
use crate::files::disk::{self, MAX_FILE_BYTES};
use crate::model::tree::Family;
use crate::model::{Failure, Node, Reading, Reason, Source, SourceKind, Tree};

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const STALE_AFTER: Duration = Duration::from_secs(24 * 3600);

/// The files whose change makes a reading stale.
pub fn files_of(source: &Source) -> Vec<PathBuf> {
    match source.kind {
        SourceKind::ChromiumProfile => chromium_files(&source.path).collect(),
        SourceKind::FirefoxProfile => database::files_of(&source.path.join(PLACES_FILE)),
        SourceKind::Export if source.path.is_dir() => bundle::files_in(&source.path).0,
        SourceKind::Export => database::files_of(&source.path),
        _ => vec![source.path.clone()],
    }
}

/// Whether the source belongs to a Chromium that is running, and so may have changes that it has
/// not saved yet. A running Chromium keeps a lock file beside its profiles.
pub fn saves_late(source: &Source) -> bool {
    let has = |folder: &Path, name| folder.join(name).symlink_metadata().is_ok();
    let is_locked = |folder| has(folder, "SingletonLock") || has(folder, "lockfile");
    source.is_chromium() && source.path.ancestors().take(3).any(is_locked)
}

pub fn read(source: &Source) -> Result<Reading, Failure> {
    let path = &source.path;
    // A folder that cannot be listed must not be mistaken for a profile with no bookmarks.
    if is_denied(path) && !files_of(source).iter().any(|file| disk::open_regular(file).is_ok()) {
        return Err(in_file(path, unreadable(ErrorKind::PermissionDenied.into())));
    }
    let start = disk::first_bytes(path, SQLITE_MAGIC.len() as u64);
    let (is_sqlite, is_archive) = (start == SQLITE_MAGIC, start.starts_with(formats::ZIP_MAGIC));
    let is_firefox = source.kind == SourceKind::FirefoxProfile;
    let file = &if is_firefox { path.join(PLACES_FILE) } else { path.clone() };
    let mut log = ParseLog::default();
    let tree = match source.kind {
        SourceKind::ChromiumProfile => return chromium_profile(path),
        SourceKind::ChromiumFile => parse_file(file, &mut log, formats::parse_chromium),
        SourceKind::FirefoxProfile => places::read(file, &mut log),
        SourceKind::SafariFile => parse_file(file, &mut log, safari::parse),
        SourceKind::ArcSidebar => parse_file(file, &mut log, formats::parse_arc),
        SourceKind::Export if path.is_dir() => bundle::read_folder(path, &mut log),
        SourceKind::Export if is_archive => bundle::read_archive(file, &mut log),
        SourceKind::Export if is_sqlite => places::read_export(file, &mut log),
        SourceKind::Export => parse_file(file, &mut log, formats::parse_any),
    };
    let tree = tree.map_err(|failure| in_file(file, failure))?;
    let reading = log.into_reading(tree).map_err(|failure| in_file(path, failure))?;
    let is_plain_file = !is_sqlite && !is_archive && !path.is_dir();
    Ok(Reading { files: if is_plain_file { vec![path.clone()] } else { Vec::new() }, ..reading })
}

fn parse_file(
    path: &Path,
    log: &mut ParseLog,
    parse: impl FnOnce(&[u8], &mut ParseLog) -> Result<Tree, Failure>,
) -> Result<Tree, Failure> {
    parse(&disk::read(path, MAX_FILE_BYTES).map_err(unreadable)?, log)
}

/// The device's file and the account's file make one tree, as they do in the browser. If only one
/// file can be read, its links are still returned, and the reading is marked as partial.
fn chromium_profile(folder: &Path) -> Result<Reading, Failure> {
    let mut log = ParseLog::default();
    let mut tree = Tree { roots: Vec::new(), family: Family::Chromium };
    let mut files = Vec::new();
    let (mut failures, mut stale) = (Vec::new(), Vec::new());
    for ((clear, secret), is_account) in CHROMIUM_FILES.into_iter().zip([false, true]) {
        let (clear_file, secret_file) = (folder.join(clear), folder.join(secret));
        match parse_file(&clear_file, &mut log, formats::parse_chromium) {
            Ok(parsed) => {
                if is_much_older(&clear_file, &secret_file) {
                    stale.push(format!(
                        "{clear} is out of date, because the browser now saves only to the encrypted {secret}. \
                         What was saved or deleted since is not seen; {EXPORT_ADVICE}"
                    ));
                }
                files.push(clear_file);
                if is_account { add_account(&mut tree, parsed) } else { tree = parsed }
            }
            Err(failure) if failure.reason != Reason::NotFound => {
                failures.push(in_file(&clear_file, failure));
            }
            Err(_) if secret_file.exists() => {
                let cause =
                    format!("the browser keeps these bookmarks only encrypted; {EXPORT_ADVICE}");
                failures.push(in_file(&secret_file, Failure::new(Reason::Encrypted, cause)));
            }
            Err(_) => {}
        }
    }
    // A new profile has no file yet, but neither has a profile that is being moved or restored. So
    // a missing file does not prove that the bookmarks were deleted.
    let partial = files.is_empty() || !failures.is_empty();
    let mut reading = log.into_reading(tree).map_err(|failure| in_file(folder, failure))?;
    if reading.outline.bookmarks.is_empty() && !failures.is_empty() {
        return Err(failures.swap_remove(0));
    }
    let in_part = |f: Failure| format!("read only in part ({}): {}", f.reason.name(), f.message);
    reading.warnings.extend(failures.into_iter().map(in_part).chain(stale));
    Ok(Reading { partial, files, ..reading })
}

/// While the browser keeps both files current, it writes them within seconds of each other.
fn is_much_older(file: &Path, other: &Path) -> bool {
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    modified(file).zip(modified(other)).is_some_and(|(own, other)| own + STALE_AFTER < other)
}

/// Adds the account's roots. Each goes right after the device's root of the same role, and takes
/// that root's title. So the account's toolbar follows the device's toolbar.
fn add_account(tree: &mut Tree, account: Tree) {
    for mut root in account.roots {
        let mut index = tree.roots.len();
        if let Node::Folder(folder) = &mut root {
            folder.in_account = true;
            for (at, node) in tree.roots.iter().enumerate() {
                if let Node::Folder(earlier_root) = node
                    && earlier_root.role.is_some()
                    && earlier_root.role == folder.role
                {
                    folder.title = earlier_root.title.clone();
                    index = at + 1;
                }
            }
        }
        tree.roots.insert(index, root);
    }
}
