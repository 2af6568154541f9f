//! Safari's `Bookmarks.plist`, binary or XML, with the Reading List.

use std::io::Cursor;

use serde::{Deserialize, Deserializer};

use super::nested::{self, Dialect, Field, Key, Record};
use super::{Notes, corrupt, text_of};
use crate::model::{Failure, Folder, Link, Node, Role, Timestamp, Tree};

pub fn parse(bytes: &[u8], notes: &mut Notes) -> Result<Tree, Failure> {
    if bytes.starts_with(b"bplist") {
        return parse_plist(bytes, notes);
    }
    parse_xml(&text_of(bytes.to_vec(), notes), notes)
}

pub fn parse_xml(text: &str, notes: &mut Notes) -> Result<Tree, Failure> {
    // The declaration may name an encoding that the text no longer has.
    parse_plist(text.find("<plist").map_or(text, |start| &text[start..]).as_bytes(), notes)
}

fn parse_plist(bytes: &[u8], notes: &mut Notes) -> Result<Tree, Failure> {
    let Walked(tree, own) = plist::from_reader(Cursor::new(bytes)).map_err(|_| invalid())?;
    own.into_warnings().into_iter().for_each(|warning| notes.warn(warning));
    tree
}

fn invalid() -> Failure {
    corrupt("it is not a valid property list")
}

/// The plist crate lends its parser only to a `Deserialize`.
struct Walked(Result<Tree, Failure>, Notes);

impl<'de> Deserialize<'de> for Walked {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Walked, D::Error> {
        let (mut dialect, mut notes) = (Safari { has_root: false }, Notes::default());
        let roots = nested::walk(parser, &mut dialect, &mut notes, |_| invalid());
        let tree = roots.and_then(|roots| match dialect.has_root {
            true => Ok(Tree::of(roots)),
            false => Err(corrupt("it is a property list, but not of Safari's bookmarks")),
        });
        Ok(Walked(tree, notes))
    }
}

struct Safari {
    has_root: bool,
}

impl Dialect for Safari {
    const IS_JSON: bool = false;

    fn key(name: &str, is_inline: bool) -> Key {
        Key::Value(match (name, is_inline) {
            ("Children", false) => return Key::Children,
            ("URIDictionary" | "ReadingList", false) => return Key::Inline,
            ("URLString", false) => Field::Url,
            ("Title", false) | ("title", true) => Field::Title,
            ("WebBookmarkType", false) => Field::Kind,
            ("DateAdded" | "dateAdded", _) => Field::Added,
            ("DateLastViewed", true) => Field::Used,
            ("ShouldOmitFromUI", false) => Field::Place,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, mut record: Record, siblings: &mut Vec<Node>, notes: &mut Notes) {
        let children = record.children.take();
        let time = |field| Timestamp::plausible(Timestamp::parse(record.get(field)?)?.0);
        let title = record.text(Field::Title).unwrap_or_default();
        let is_list = children.is_some() || record.get(Field::Kind) == Some("WebBookmarkTypeList");
        if record.depth == 0 {
            self.has_root = is_list;
            siblings.extend(children.into_iter().flatten());
        } else if let Some(url) = record.text(Field::Url) {
            let (added_at, last_used_at) = (time(Field::Added), time(Field::Used));
            siblings.push(Node::Link(Link { url, title, added_at, last_used_at, marks: None }));
        } else if is_list {
            let (role, label) = match (&*title, record.depth) {
                ("BookmarksBar", 1) => (Some(Role::Toolbar), "Favorites"),
                ("BookmarksMenu", 1) => (Some(Role::Menu), "Bookmarks Menu"),
                ("com.apple.ReadingList", 1) => (Some(Role::ReadingList), "Reading List"),
                _ if record.get(Field::Place) == Some("true") => return,
                (own, _) => (None, own),
            };
            siblings
                .push(Folder { role, ..Folder::named(label, children.unwrap_or_default()) }.into());
        } else if record.get(Field::Kind) != Some("WebBookmarkTypeProxy") {
            notes.skip_entry();
        }
    }
}
