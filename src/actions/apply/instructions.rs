//! The instructions that tell a person how to carry out a plan, with the apply page or with the clean file.

use crate::collection::tree::{EntryId, HOLDING_FOLDER, Wanted};
use crate::model::outline::Outline;
use crate::model::text::cut;
use crate::model::tree::Family;
use crate::model::{Role, Source, SourceKind};

const MAX_NAME_LENGTH: usize = 100;
const SYNC_WARNING: &str =
    "If this browser syncs, the change spreads to every device signed in to it.";
const SAVED_SINCE: &str =
    "Links saved after this export are not in the file: if you save any first, export again.";
const HIDDEN_FOLDER: &str = "A file picker may hide that folder: paste the whole path (after \
    Cmd+Shift+G on macOS, Ctrl+L on Linux).";
const CHECK: &str = "Wait a few seconds for the browser to save, then ask for verify_clean.";
const WAY_BACK: &str = "To go back, do the same with the file at backupPath.";

/// The instructions for the apply page, or `None` if the source's browser cannot load it.
pub fn with_the_page(source: &Source, wanted: &Wanted) -> Option<Vec<String>> {
    let profile = &source.name;
    let load = if source.is_chromium() {
        format!(
            "The first time only: in the profile \"{profile}\" open {}://extensions, turn on \
             Developer mode, choose Load unpacked, and pick the folder at applyPath. After that, \
             click \"Apply bookmark changes\" in the browser's Extensions menu.",
            if is_edge(source) { "edge" } else { "chrome" }
        )
    } else if source.kind == SourceKind::FirefoxProfile {
        format!(
            "Once each time the browser starts: in the profile \"{profile}\" open about:debugging, \
             choose This Firefox, then Load Temporary Add-on, and pick manifest.json in the folder \
             at applyPath. Until it restarts, click \"Apply bookmark changes\" in the Extensions menu."
        )
    } else {
        return None;
    };
    let mut steps = vec![format!("{load} {HIDDEN_FOLDER}")];
    if source.path.iter().any(|name| name == "snap" || name == ".var") {
        steps.push(
            "A Snap or Flatpak browser may not be allowed to read that folder. If so, set \
             BOOKMARKS_LIFECYCLE_APPLY_DIR to a folder in Downloads, restart the server and export again."
                .into(),
        );
    }
    steps.push(format!(
        "A page lists the changes. Untick any that you do not want, and click Apply. Later \
            exports also leave out the changes that you untick. {SYNC_WARNING}"
    ));
    steps.push(format!(
        "Nothing is deleted: dropped links move to {}. Leave \
         that folder until verify_clean has checked it; then you may delete it. To go back, ask for undo, export again and click Apply.",
        holding_folder(wanted)
    ));
    steps.push("Then ask for verify_clean.".into());
    Some(steps)
}

/// The holding folder by its current name. The person may have renamed or moved it.
fn holding_folder(wanted: &Wanted) -> String {
    let seen = &wanted.seen;
    let is_ours = |id| seen.guid_hash(id).is_some_and(|guid| wanted.ledger.holding.contains(&guid));
    let ours = seen.holdings.iter().find(|id| is_ours(**id));
    let Some(&holding) = ours.or(seen.holdings.first()) else {
        return format!("\"{HOLDING_FOLDER}\" in Other bookmarks");
    };
    let name = |id: EntryId| cut(&seen.entries[id].content.title(), MAX_NAME_LENGTH).into_owned();
    let parent = seen.entries[holding].parent;
    match wanted.role(parent) {
        Some(Role::Other) => format!("\"{}\" in Other bookmarks", name(holding)),
        _ => format!("\"{}\" in \"{}\"", name(holding), name(parent)),
    }
}

/// Shorter instructions, for a person who has applied a plan before in a browser that keeps the page.
pub fn with_the_page_again() -> Vec<String> {
    vec![
        "Click \"Apply bookmark changes\" in the browser's Extensions menu, untick what you do not want, \
         and click Apply. If it is no longer in the menu, load applyPath again with Load unpacked."
            .into(),
        "Then ask for verify_clean.".into(),
    ]
}

/// The instructions for the clean file. An import only adds bookmarks, so each browser needs its own
/// way to get rid of the old ones.
pub fn with_the_file(source: &Source, family: Family, clean: &Outline) -> Vec<String> {
    let replacing = match source.kind {
        SourceKind::ChromiumProfile | SourceKind::ChromiumFile => chromium(source, clean),
        SourceKind::FirefoxProfile => firefox(),
        SourceKind::SafariFile => safari(),
        SourceKind::ArcSidebar => return arc(),
        SourceKind::Export => return export_file(family),
    };
    let before = format!("{SYNC_WARNING} {SAVED_SINCE} Read losses first.");
    [vec![before], replacing, vec![CHECK.into(), WAY_BACK.into()]].concat()
}

fn is_edge(source: &Source) -> bool {
    source.browser.starts_with("edge")
}

fn chromium(source: &Source, clean: &Outline) -> Vec<String> {
    let (manager, import) = if is_edge(source) {
        ("edge://favorites", "Import favorites, then Favorites or bookmarks HTML file")
    } else {
        ("chrome://bookmarks", "Import bookmarks")
    };
    let mut steps = vec![
        format!(
            "In this profile open {manager}. Select and delete everything in the bar, in Other \
             bookmarks and in any other top folder. The bar must be empty, or the import adds a second copy."
        ),
        format!("In that page's menu choose {import}, and pick the file at path. {HIDDEN_FOLDER}"),
    ];
    let filled = || clean.folders.iter().filter(|entry| entry.has_links && entry.path.is_some());
    let on_bar = || filled().filter(|entry| entry.root == Some(Role::Toolbar));
    let has_others = filled().any(|entry| entry.root != Some(Role::Toolbar));
    if has_others && on_bar().next().is_none() {
        steps.push(
            "Everything has landed on the bar. Select it all, and drag it to Other bookmarks."
                .into(),
        );
    } else if has_others {
        let mut paths = on_bar().filter_map(|entry| entry.path.as_ref());
        let has_imported = paths.any(|path| path.names().skip(1).eq(["Imported"]));
        let name = if has_imported { "Imported (1)" } else { "Imported" };
        steps.push(format!(
            "The bar has a new folder, \"{name}\". Drag what it holds to Other bookmarks, and delete it."
        ));
    }
    steps
}

fn firefox() -> Vec<String> {
    vec![
        "If you use Sync, choose Sync Now on every device first: a restore replaces the bookmarks \
         on all of them, with whatever they had not synced."
            .into(),
        format!(
            "Open Bookmarks > Manage Bookmarks, choose Import and Backup > Restore > Choose File, \
             and pick the file at path. {HIDDEN_FOLDER} Do not use Import Bookmarks from HTML, \
             which doubles everything."
        ),
        "Confirm that it replaces all current bookmarks.".into(),
    ]
}

fn safari() -> Vec<String> {
    vec![
        "Open Bookmarks > Edit Bookmarks and delete the bookmarks there, since an import only adds. \
         Leave the Reading List as it is: an import may not refill it. Remove its dropped links by hand."
            .into(),
        format!("Choose File > Import Browsing Data from File or Folder, and pick the file at path. {HIDDEN_FOLDER}"),
        "Drag what Safari put in an Imported folder back to Favorites and the other folders. If it \
         holds a second Reading List, delete that with the folder."
            .into(),
    ]
}

fn arc() -> Vec<String> {
    vec![
        "Arc has no way to replace its pinned tabs from a file. Make the changes by hand: \
         verify_clean lists those that are left."
            .into(),
        "To move to another browser instead, import the file at path there.".into(),
    ]
}

fn export_file(family: Family) -> Vec<String> {
    let import = if family == Family::Firefox {
        firefox()
    } else {
        vec![format!(
            "Import the file at path into the browser or service that should hold these links. \
             {HIDDEN_FOLDER} An import only adds, so remove the old copies there first, but never \
             Safari's Reading List."
        )]
    };
    let before = format!("This source is a file, and stays as it is. {SYNC_WARNING} {SAVED_SINCE}");
    let check = "To check it, export from there again under the same name, in another folder, and ask for verify_clean with that path.";
    [vec![before], import, vec![check.into()]].concat()
}
