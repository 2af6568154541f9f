//! How a person gets the clean file into their browser. An import alone only adds,
//! so each browser needs its own way to replace.

use crate::model::{Source, SourceKind};

const SYNC_WARNING: &str = "If this browser syncs, the change spreads to every device signed in to it. \
    Links saved after this export are not in the file: if you save any first, export again.";
const HIDDEN_FOLDER: &str = "A file picker may hide the folder that holds the two files. Paste the whole path \
    (after Cmd+Shift+G on macOS, Ctrl+L on Linux), or copy both files to Downloads first.";
const CHECK: &str = "Wait a few seconds for the browser to save, then ask for verify_clean.";
const WAY_BACK: &str =
    "To go back, do the same with the file at backupPath, which holds everything.";

const CHROMIUM: &[&str] = &[
    "In this profile open the bookmark manager (chrome://bookmarks; edge://favorites in Edge). \
     For a backup of the browser's own, choose Export bookmarks in its menu.",
    "Select and delete everything in the bookmarks bar, in Other bookmarks and in any other top \
     folder. The bar must be empty, or the import adds a second copy.",
    "In the manager's menu choose Import bookmarks, and pick the file at path.",
    "The bar is now as it was. If a folder named Imported has appeared, drag what it holds to \
     Other bookmarks, and delete it.",
];

const FIREFOX: &[&str] = &[
    "In this profile open the Library: Bookmarks > Manage Bookmarks. For a backup of the \
     browser's own, choose Import and Backup > Backup.",
    "Choose Import and Backup > Restore > Choose File, and pick the file at path. Do not use \
     Import Bookmarks from HTML, which doubles everything.",
    "Confirm that it replaces all current bookmarks. The toolbar, dates, tags and keywords come back as they were.",
];

const SAFARI: &[&str] = &[
    "For a backup of Safari's own, export the bookmarks from its File menu.",
    "Open Bookmarks > Edit Bookmarks and delete everything, and clear the Reading List. An import only adds.",
    "In the File menu import a bookmarks HTML file, and pick the file at path.",
    "Drag what Safari put in an Imported folder back to Favorites and the other folders, and delete that folder.",
];

const ARC: &[&str] = &[
    "Arc has no way to replace its pinned tabs from a file. Remove the dropped ones by hand: \
     verify_clean lists those still present.",
    "To move to another browser instead, import the file at path there.",
];

const FILE: &[&str] = &[
    "This source is a file, and stays as it is. Import the file at path into the browser or \
     service that should hold these links.",
    "An HTML import only adds, so remove the old copies there first. A JSON file is for Firefox: \
     Import and Backup > Restore, which replaces all its bookmarks.",
    "To check it, export from there again under the name of the first file, and ask for verify_clean with that file's path.",
];

pub fn steps(source: &Source) -> Vec<&'static str> {
    let own = match source.kind {
        SourceKind::ChromiumProfile | SourceKind::ChromiumFile => CHROMIUM,
        SourceKind::FirefoxProfile => FIREFOX,
        SourceKind::SafariFile => SAFARI,
        SourceKind::ArcSidebar => return [&[SYNC_WARNING], ARC].concat(),
        SourceKind::Export => return [&[SYNC_WARNING, HIDDEN_FOLDER], FILE].concat(),
    };
    [&[SYNC_WARNING, HIDDEN_FOLDER], own, &[CHECK, WAY_BACK]].concat()
}
