//! The `Bookmarks` JSON of Chromium and its relatives.

use super::nested::{self, Dialect, Field, Key, Record};
use super::{PLACEHOLDER_URL, ParseLog, corrupt};
use crate::model::tree::{Family, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Separator, Timestamp, Tree};

const SPEED_DIAL: &str = "Speed Dial marks and thumbnails";

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut dialect = Chromium { has_roots: false };
    let mut roots = nested::walk_json(text, &mut dialect, log)?;
    if !dialect.has_roots {
        return Err(corrupt("it has no bookmark roots"));
    }
    // The file's keys may be in any order. The browser shows its roots in the order of `Role`.
    let role = |root: &Node| root.as_folder()?.role;
    roots.sort_by_key(|root| role(root).map_or(u8::MAX, |role| role as u8));
    Ok(Tree { roots, family: Family::Chromium })
}

struct Chromium {
    has_roots: bool,
}

impl Dialect for Chromium {
    fn key(name: &str, inside: Option<&str>) -> Key {
        match (inside, name) {
            (None, "roots" | "meta_info") => Key::Inline,
            (None, "children") => Key::Children,
            (None, "url") => Key::Value(Field::Url),
            (None, "name") => Key::Value(Field::Title),
            (None, "type") => Key::Value(Field::Kind),
            (None, "date_added") => Key::Value(Field::Added),
            (None, "date_last_used") => Key::Value(Field::Used),
            (None, "guid") => Key::Value(Field::Guid),
            (None, "id") => Key::Value(Field::Id),
            // These are Vivaldi's.
            (Some("meta_info"), "Nickname") => Key::Value(Field::Keyword),
            (Some("meta_info"), "Description") => Key::Value(Field::Note),
            (Some("meta_info"), "Speeddial" | "Thumbnail") => Key::Omit(SPEED_DIAL),
            (None | Some("meta_info"), _) => Key::Skip,
            // Opera keeps further roots in `custom_root`.
            (Some(_), "custom_root") => Key::Inline,
            (Some(_), "trash") => Key::Omit("The browser's trash"),
            (Some(_), _) => Key::Children,
        }
    }

    fn finish(&mut self, record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog) {
        if record.depth == 0 {
            self.has_roots |= record.children.is_some();
            siblings.extend(record.children.into_iter().flatten());
        } else {
            siblings.extend(node(record, log));
        }
    }
}

fn node(mut record: Record, log: &mut ParseLog) -> Option<Node> {
    let children = record.children.take();
    let time = |field| record.number(field).and_then(Timestamp::from_chromium);
    let (added_at, last_used_at) = (time(Field::Added), time(Field::Used));
    let guid = record.text(Field::Guid);
    let browser_id = record.get(Field::Id).and_then(|id| id.parse().ok());
    let (keyword, note) = (record.text(Field::Keyword), record.text(Field::Note));
    let metadata = Metadata { keyword, note, ..Metadata::default() }.boxed();
    let url = record.text(Field::Url);
    if record.get(Field::Kind) == Some("folder") || (children.is_some() && url.is_none()) {
        let (role, label) = root_named(record.key.as_deref().unwrap_or_default());
        let title = record.get(Field::Title).unwrap_or(label);
        let folder = Folder::named(title, children.unwrap_or_default());
        return Some(Folder { role, added_at, guid, browser_id, metadata, ..folder }.into());
    }
    let Some(url) = url else {
        // An object under a key of its own is some setting, and was never meant as a bookmark.
        if record.key.is_none() {
            log.skip_entry();
        }
        return None;
    };
    if &*url == PLACEHOLDER_URL {
        return Some(Separator { guid, browser_id }.into());
    }
    let title = record.text(Field::Title).unwrap_or_default();
    Some(Link { url, title, added_at, last_used_at, guid, browser_id, metadata }.into())
}

/// A root's role, and its label for when the file gives none.
fn root_named(key: &str) -> (Option<Role>, &str) {
    match key {
        "bookmark_bar" => (Some(Role::Toolbar), "Bookmarks bar"),
        "other" => (Some(Role::Other), "Other bookmarks"),
        "synced" => (Some(Role::Mobile), "Mobile bookmarks"),
        other => (None, other),
    }
}
