//! Opening a source's files and handing them to the right parser.

use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use super::formats::{self, Notes, chromium, safari};
use super::{database, places};
use crate::disk::{self, MAX_FILE_BYTES};
use crate::model::{Failure, Node, Reading, Reason, Source, SourceKind, Tree};

pub const PLACES_FILE: &str = "places.sqlite";
/// The local and the signed-in account's bookmarks: each in clear, and encrypted.
pub const CHROMIUM_FILES: [(&str, &str); 2] =
    [("Bookmarks", "EncryptedBookmarks2"), ("AccountBookmarks", "EncryptedAccountBookmarks2")];

const EXPORT_ADVICE: &str = "export the bookmarks as HTML in the browser's bookmark manager, \
                             then call intake with that file as path";

pub fn chromium_files(profile: &Path) -> impl Iterator<Item = PathBuf> {
    CHROMIUM_FILES.iter().flat_map(|(clear, secret)| [clear, secret]).map(|name| profile.join(name))
}

/// The files whose change makes a reading stale.
pub fn files_of(source: &Source) -> Vec<PathBuf> {
    match source.kind {
        SourceKind::ChromiumProfile => chromium_files(&source.path).collect(),
        SourceKind::FirefoxProfile => database::files_of(&source.path.join(PLACES_FILE)),
        SourceKind::Export => database::files_of(&source.path),
        _ => vec![source.path.clone()],
    }
}

pub fn read(source: &Source) -> Result<Reading, Failure> {
    let path = &source.path;
    let mut notes = Notes::default();
    let tree = match source.kind {
        SourceKind::ChromiumProfile => return chromium_profile(path),
        SourceKind::ChromiumFile => parse_file(path, &mut notes, chromium::parse_bytes),
        SourceKind::FirefoxProfile => places::read(&path.join(PLACES_FILE), &mut notes),
        SourceKind::SafariFile => parse_file(path, &mut notes, safari::parse),
        SourceKind::ArcSidebar => parse_file(path, &mut notes, formats::arc::parse_bytes),
        SourceKind::Export if is_sqlite(path) => places::read_export(path, &mut notes),
        SourceKind::Export => parse_file(path, &mut notes, formats::parse_any),
    };
    Ok(Reading::new(tree?, notes.into_warnings()))
}

fn parse_file(
    path: &Path,
    notes: &mut Notes,
    parse: impl FnOnce(Vec<u8>, &mut Notes) -> Result<Tree, Failure>,
) -> Result<Tree, Failure> {
    let bytes = disk::read(path, MAX_FILE_BYTES).map_err(|error| unreadable(path, &error))?;
    parse(bytes, notes).map_err(|failure| in_file(path, failure))
}

fn is_sqlite(path: &Path) -> bool {
    let mut start = [0; 16];
    let is_read = disk::open_regular(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && start == *b"SQLite format 3\0"
}

/// The two files make one tree, as they do in the browser. If only one can be read,
/// its links still count.
fn chromium_profile(folder: &Path) -> Result<Reading, Failure> {
    let mut notes = Notes::default();
    let (mut trees, mut failures) = (Vec::new(), Vec::new());
    for (clear, secret) in CHROMIUM_FILES {
        match parse_file(&folder.join(clear), &mut notes, chromium::parse_bytes) {
            Ok(tree) => trees.push(tree),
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
    let partial = trees.is_empty() || !failures.is_empty();
    let mut reading =
        Reading::new(trees.into_iter().fold(Tree::default(), join), notes.into_warnings());
    if reading.bookmarks.is_empty() && !failures.is_empty() {
        return Err(failures.swap_remove(0));
    }
    let in_part = |f: Failure| format!("read only in part ({}): {}", f.reason.name(), f.message);
    reading.warnings.extend(failures.into_iter().map(in_part));
    Ok(Reading { partial, ..reading })
}

fn join(mut tree: Tree, other: Tree) -> Tree {
    for root in other.roots {
        let Node::Folder(mut folder) = root else {
            tree.roots.push(root);
            continue;
        };
        let twin = tree.roots.iter_mut().find_map(|node| match node {
            Node::Folder(own) if own.role.is_some() && own.role == folder.role => Some(own),
            _ => None,
        });
        match twin {
            Some(twin) => twin.children.append(&mut folder.children),
            None => tree.roots.push(Node::Folder(folder)),
        }
    }
    tree
}

pub fn in_file(path: &Path, failure: Failure) -> Failure {
    Failure { message: format!("{}: {}.", path.display(), failure.message), ..failure }
}

pub fn unreadable(path: &Path, error: &io::Error) -> Failure {
    let (reason, cause) = match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            (Reason::NotFound, "it does not exist; check the path".into())
        }
        ErrorKind::FileTooLarge | ErrorKind::OutOfMemory => {
            (Reason::TooLarge, format!("{error}; split it into smaller files"))
        }
        ErrorKind::InvalidInput => (
            Reason::Unrecognized,
            format!("{error}; name an export file, a browser profile or a home folder"),
        ),
        ErrorKind::PermissionDenied => (
            Reason::PermissionDenied,
            format!("this process may not read it; allow that, or {EXPORT_ADVICE}"),
        ),
        _ => (Reason::Corrupt, format!("{error}; try again, or {EXPORT_ADVICE}")),
    };
    in_file(path, Failure::new(reason, cause))
}
