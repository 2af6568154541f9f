//! The JSON that Firefox writes as a backup.

use super::ParseLog;
use super::nested::{self, Dialect, Field, Key, Record};
use crate::model::tree::{FIREFOX_NOTE, Family, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Separator, Text, Timestamp, Tree};

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let roots = nested::walk_json(text, &mut Backup::default(), log)?;
    Ok(Tree { roots, family: Family::Firefox })
}

#[derive(Default)]
struct Backup {
    /// A note is a record inside the link's `annos`, so it is finished before the link. It waits
    /// here, with the link's depth.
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
            "root" => Field::Folder,
            _ => return Key::Skip,
        })
    }

    fn finish(&mut self, mut record: Record, siblings: &mut Vec<Node>, log: &mut ParseLog) {
        // Only an annotation has a `name`.
        if let Some(annotation) = record.get(Field::Id) {
            if annotation == FIREFOX_NOTE {
                let link_depth = record.depth.saturating_sub(1);
                self.note = record.text(Field::Note).map(|note| (link_depth, note));
            }
            return;
        }
        let note = self.note.take_if(|(depth, _)| *depth == record.depth).map(|(_, note)| note);
        let children = record.children.take();
        let (title, guid) =
            (record.text(Field::Title).unwrap_or_default(), record.text(Field::Guid));
        let added_at = record.number(Field::Added).and_then(Timestamp::from_firefox);
        let (kind, root_name) = (record.get(Field::Kind), record.get(Field::Folder));
        let root = Role::FIREFOX.into_iter().find(|root| {
            root_name == Some(root.name_in_backup) || guid.as_deref() == Some(root.guid)
        });
        if let Some(url) = record.text(Field::Url) {
            let tags = log.split_tags(record.get(Field::Tags).unwrap_or_default(), &[',', '\n']);
            let (keyword, post_data) = (record.text(Field::Keyword), record.text(Field::PostData));
            let metadata = Metadata { tags, keyword, post_data, note, ..Metadata::default() };
            let link = Link { url, title, added_at, guid, ..Link::default() };
            siblings.push(Link { metadata: metadata.boxed(), ..link }.into());
        } else if matches!(kind, Some("3" | "text/x-moz-place-separator")) {
            siblings.push(Separator { guid, browser_id: None }.into());
        } else if record.depth == 0 && root.is_none() {
            siblings.extend(children.into_iter().flatten());
        } else if root_name == Some("tagsFolder") {
            // Old backups repeat each tagged link here.
        } else if children.is_some() || matches!(kind, Some("2" | "text/x-moz-place-container")) {
            // Old backups hold a root's label in the user's language. New backups hold a bare word
            // such as `toolbar`, which we replace by the label that Firefox shows.
            let title = match &root {
                Some(root) if title.bytes().all(|byte| byte.is_ascii_lowercase()) => root.label,
                _ => &title,
            };
            let folder = Folder::named(title, children.unwrap_or_default());
            let role = root.map(|root| root.role);
            siblings.push(Folder { role, added_at, guid, ..folder }.into());
        } else {
            log.skip_entry();
        }
    }
}
