//! The `Bookmarks` JSON of Chromium and its relatives.

use super::nested::{self, Dialect, Field, Key, Record};
use super::{PLACEHOLDER_URL, ParseLog, corrupt};
use crate::model::tree::{Family, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Separator, Timestamp, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut dialect = Chromium { has_roots: false };
    let mut roots = nested::walk_json(text, &mut dialect, log)?;
    if !dialect.has_roots {
        return Err(corrupt("it has no bookmark roots"));
    }
    // The file's keys are in any order; the browser's own is the order of the roles.
    roots.sort_by_key(|root| match root {
        Node::Folder(folder) => folder.role.map_or(u8::MAX, |role| role as u8),
        _ => u8::MAX,
    });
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
            (Some("meta_info"), "Speeddial" | "Thumbnail") => {
                Key::Omit("Speed Dial marks and thumbnails")
            }
            (None | Some("meta_info"), _) => Key::Skip,
            // Opera keeps further roots in `custom_root`.
            (Some(_), "custom_root") => Key::Inline,
            (Some(_), "trash") => Key::Omit("The browser's trash"),
            (Some(_), _) => Key::Children,
        }
    }

    fn finish(&mut self, mut record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog) {
        let children = record.children.take();
        let time = |field| record.number(field).and_then(Timestamp::from_chromium);
        let title = record.text(Field::Title);
        let guid = record.text(Field::Guid);
        let browser_id = record.get(Field::Id).and_then(|id| id.parse().ok());
        let (keyword, note) = (record.text(Field::Keyword), record.text(Field::Note));
        let metadata = Metadata { keyword, note, ..Metadata::default() }.boxed();
        let added_at = time(Field::Added);
        if record.depth == 0 {
            self.has_roots |= children.is_some();
            siblings.extend(children.into_iter().flatten());
        } else if children.is_some() && record.get(Field::Url).is_none()
            || record.get(Field::Kind) == Some("folder")
        {
            let (role, label) = root_named(record.key.as_deref().unwrap_or_default());
            let (title, children) =
                (title.unwrap_or_else(|| label.into()), children.unwrap_or_default());
            siblings.push(
                Folder {
                    title,
                    role,
                    in_account: false,
                    added_at,
                    guid,
                    browser_id,
                    metadata,
                    children,
                }
                .into(),
            );
        } else if record.get(Field::Url) == Some(PLACEHOLDER_URL) {
            siblings.push(Separator { guid, browser_id }.into());
        } else if let Some(url) = record.text(Field::Url) {
            let last_used_at = time(Field::Used);
            let title = title.unwrap_or_default();
            siblings.push(Node::from(Link {
                url,
                title,
                added_at,
                last_used_at,
                guid,
                browser_id,
                metadata,
            }));
        } else if record.key.is_none() {
            log.skip_entry();
        }
    }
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
