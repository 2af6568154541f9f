//! The `Bookmarks` JSON of Chromium and its relatives.

use super::nested::{self, Dialect, Field, Key, Record};
use super::{PLACEHOLDER_URL, ParseLog, corrupt};
use crate::model::{Failure, Folder, Link, Node, Role, Timestamp, Tree};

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
    Ok(Tree::of(roots))
}

struct Chromium {
    has_roots: bool,
}

impl Dialect for Chromium {
    fn key(name: &str, is_among_roots: bool) -> Key {
        match (name, is_among_roots) {
            // Opera keeps further roots in `custom_root`.
            ("roots", false) | ("custom_root", true) => Key::Inline,
            ("trash", true) => Key::Skip,
            ("children", _) | (_, true) => Key::Children,
            ("url", _) => Key::Value(Field::Url),
            ("name", _) => Key::Value(Field::Title),
            ("type", _) => Key::Value(Field::Kind),
            ("date_added", _) => Key::Value(Field::Added),
            ("date_last_used", _) => Key::Value(Field::Used),
            _ => Key::Skip,
        }
    }

    fn finish(&mut self, mut record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog) {
        let children = record.children.take();
        let time = |field| record.number(field).and_then(Timestamp::from_chromium);
        let title = record.text(Field::Title);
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
                Folder { title, role, added_at: time(Field::Added), guid: None, children }.into(),
            );
        } else if record.get(Field::Url) == Some(PLACEHOLDER_URL) {
            siblings.push(Node::Separator);
        } else if let Some(url) = record.text(Field::Url) {
            let (added_at, last_used_at) = (time(Field::Added), time(Field::Used));
            let title = title.unwrap_or_default();
            siblings.push(Node::Link(Link { url, title, added_at, last_used_at, metadata: None }));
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
