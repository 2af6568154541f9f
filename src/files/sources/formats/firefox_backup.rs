//! The JSON that Firefox writes as a backup.

use super::ParseLog;
use super::nested::{self, Dialect, Field, Key, Record};
use crate::model::tree::{FIREFOX_NOTE, Family, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Separator, Text, Timestamp, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    Ok(Tree {
        roots: nested::walk_json(text, &mut Backup::default(), log)?,
        family: Family::Firefox,
    })
}

#[derive(Default)]
struct Backup {
    /// A note ends before the record that it belongs to, which is at this depth.
    note: Option<(usize, Text)>,
}

impl Dialect for Backup {
    fn key(name: &str, _: Option<&str>) -> Key {
        Key::Value(match name {
            "children" | "annos" => return Key::Children,
            "uri" => Field::Url,
            "title" => Field::Title,
            "type" | "typeCode" => Field::Kind,
            "dateAdded" => Field::Added,
            "tags" => Field::Tags,
            "keyword" => Field::Keyword,
            "postData" => Field::PostData,
            "name" => Field::Id,
            "value" => Field::Note,
            "guid" => Field::Guid,
            "root" => Field::Place,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, mut record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog) {
        if let Some(annotation) = record.get(Field::Id) {
            if annotation == FIREFOX_NOTE {
                self.note =
                    record.text(Field::Note).map(|note| (record.depth.saturating_sub(1), note));
            }
            return;
        }
        let note = self.note.take_if(|(depth, _)| *depth == record.depth).map(|(_, note)| note);
        let children = record.children.take();
        let (title, guid) =
            (record.text(Field::Title).unwrap_or_default(), record.text(Field::Guid));
        let added_at = record.number(Field::Added).and_then(Timestamp::from_firefox);
        let (kind, root_name) = (record.get(Field::Kind), record.get(Field::Place));
        let root = Role::FIREFOX.into_iter().find(|root| {
            root_name == Some(root.name_in_backup) || guid.as_deref() == Some(root.guid)
        });
        if let Some(url) = record.text(Field::Url) {
            let tags = log.split_tags(record.get(Field::Tags).unwrap_or_default(), &[',', '\n']);
            let (keyword, post_data) = (record.text(Field::Keyword), record.text(Field::PostData));
            let metadata =
                Metadata { tags, keyword, post_data, note, ..Metadata::default() }.boxed();
            siblings.push(Node::from(Link {
                url,
                title,
                added_at,
                guid,
                metadata,
                ..Link::default()
            }));
        } else if matches!(kind, Some("3" | "text/x-moz-place-separator")) {
            siblings.push(Separator { guid, browser_id: None }.into());
        } else if record.depth == 0 && root.is_none() {
            siblings.extend(children.into_iter().flatten());
        } else if root_name == Some("tagsFolder") {
            // Old backups repeat each tagged link here.
        } else if children.is_some() || matches!(kind, Some("2" | "text/x-moz-place-container")) {
            // Old backups hold a root's label in the user's language, new ones a bare word.
            let is_bare = title.bytes().all(|byte| byte.is_ascii_lowercase());
            let title = root.as_ref().filter(|_| is_bare).map_or(title, |root| root.label.into());
            let (role, children) = (root.map(|root| root.role), children.unwrap_or_default());
            siblings
                .push(Folder { title, role, added_at, guid, children, ..Folder::default() }.into());
        } else {
            log.skip_entry();
        }
    }
}
