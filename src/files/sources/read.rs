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

/// Whether it is a Chromium that is running, by the lock that it keeps beside its profiles.
pub fn saves_late(source: &Source) -> bool {
    let is_locked = |folder: &Path| {
        ["SingletonLock", "lockfile"]
            .iter()
            .any(|name| folder.join(name).symlink_metadata().is_ok())
    };
    source.is_chromium() && source.path.ancestors().take(3).any(is_locked)
}

pub fn read(source: &Source) -> Result<Reading, Failure> {
    let path = &source.path;
    // A folder that cannot be listed must not pass for one with nothing in it.
    if is_denied(path) && !files_of(source).iter().any(|file| disk::open_regular(file).is_ok()) {
        return Err(unreadable(path, &ErrorKind::PermissionDenied.into()));
    }
    let start = disk::first_bytes(path, SQLITE_MAGIC.len() as u64);
    let (is_sqlite, is_archive) = (start == SQLITE_MAGIC, start.starts_with(formats::ZIP_MAGIC));
    let mut log = ParseLog::default();
    let tree = match source.kind {
        SourceKind::ChromiumProfile => return chromium_profile(path),
        SourceKind::ChromiumFile => parse_file(path, &mut log, formats::parse_chromium),
        SourceKind::FirefoxProfile => places::read(&path.join(PLACES_FILE), &mut log),
        SourceKind::SafariFile => parse_file(path, &mut log, safari::parse),
        SourceKind::ArcSidebar => parse_file(path, &mut log, formats::parse_arc),
        SourceKind::Export if path.is_dir() => bundle::read_folder(path, &mut log),
        SourceKind::Export if is_archive => bundle::read_archive(path, &mut log),
        SourceKind::Export if is_sqlite => places::read_export(path, &mut log),
        SourceKind::Export => parse_file(path, &mut log, formats::parse_any),
    };
    let files =
        if is_sqlite || is_archive || path.is_dir() { Vec::new() } else { vec![path.clone()] };
    let reading = log.into_reading(tree?).map_err(|failure| in_file(path, failure))?;
    Ok(Reading { files, ..reading })
}

fn parse_file(
    path: &Path,
    log: &mut ParseLog,
    parse: impl FnOnce(&[u8], &mut ParseLog) -> Result<Tree, Failure>,
) -> Result<Tree, Failure> {
    let bytes = disk::read(path, MAX_FILE_BYTES).map_err(|error| unreadable(path, &error))?;
    parse(&bytes, log).map_err(|failure| in_file(path, failure))
}

/// The two files make one tree, as they do in the browser. If only one can be read,
/// its links still count.
fn chromium_profile(folder: &Path) -> Result<Reading, Failure> {
    let mut log = ParseLog::default();
    let mut tree = Tree { roots: Vec::new(), family: Family::Chromium };
    let mut files = Vec::new();
    let (mut failures, mut stale) = (Vec::new(), Vec::new());
    for ((clear, secret), is_account) in CHROMIUM_FILES.into_iter().zip([false, true]) {
        match parse_file(&folder.join(clear), &mut log, formats::parse_chromium) {
            Ok(parsed) => {
                files.push(folder.join(clear));
                if is_much_older(&folder.join(clear), &folder.join(secret)) {
                    stale.push(format!(
                        "{clear} is out of date, because the browser now saves only to the encrypted {secret}. \
                         What was saved or deleted since is not seen; {EXPORT_ADVICE}"
                    ));
                }
                if is_account { add_account(&mut tree, parsed) } else { tree = parsed }
            }
            Err(failure) if failure.reason != Reason::NotFound => failures.push(failure),
            Err(_) if folder.join(secret).exists() => {
                let cause =
                    format!("the browser keeps these bookmarks only encrypted; {EXPORT_ADVICE}");
                failures
                    .push(in_file(&folder.join(secret), Failure::new(Reason::Encrypted, cause)));
            }
            Err(_) => {}
        }
    }
    // A fresh profile has no file yet, and neither has one that is being moved or restored.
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

/// Each of the account's roots comes right after the device's of that role, under the same name.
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
