//! The backup JSON that Firefox restores from.

use std::io::{self, Write};

use serde::Serialize;

use crate::model::tree::FIREFOX_NOTE;
use crate::model::{Node, Role, Timestamp};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    guid: Option<&'a str>,
    title: &'a str,
    index: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_added: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_modified: Option<i64>,
    type_code: u8,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uri: Option<&'a str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    tags: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    keyword: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    post_data: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    annos: Vec<Annotation<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Record<'a>>,
}

/// How Firefox kept a note while it had them.
#[derive(Serialize)]
struct Annotation<'a> {
    name: &'static str,
    value: &'a str,
}

pub fn write(out: &mut impl Write, roots: &[Node]) -> io::Result<()> {
    let role_of = |node: &Node| if let Node::Folder(folder) = node { folder.role } else { None };
    let children = Role::FIREFOX.into_iter().enumerate().map(|(index, root)| {
        let root_folder = roots.iter().find_map(|node| match node {
            Node::Folder(folder) if folder.role == Some(root.role) => Some(folder),
            _ => None,
        });
        // Firefox restores only what lies in its four roots, so anything else joins "Other".
        let strays =
            roots.iter().filter(|node| root.role == Role::Other && role_of(node).is_none());
        let contents = root_folder.into_iter().flat_map(|folder| &folder.children).chain(strays);
        Record {
            guid: Some(root.guid),
            root: Some(root.name_in_backup),
            index,
            ..container(
                root.guid.trim_end_matches('_'),
                root_folder.and_then(|folder| folder.added_at),
                records(contents),
            )
        }
    });
    let top = Record {
        guid: Some("root________"),
        root: Some("placesRoot"),
        ..container("", None, children.collect())
    };
    Ok(serde_json::to_writer(out, &top)?)
}

fn records<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Record<'a>> {
    nodes.into_iter().enumerate().map(|(index, node)| Record { index, ..record(node) }).collect()
}

fn record(node: &Node) -> Record<'_> {
    match node {
        Node::Separator(separator) => Record {
            guid: separator.guid.as_deref(),
            type_code: 3,
            r#type: "text/x-moz-place-separator",
            ..Record::default()
        },
        Node::Folder(folder) => Record {
            guid: folder.guid.as_deref(),
            ..container(&folder.title, folder.added_at, records(&folder.children))
        },
        Node::Link(link) => {
            let metadata = link.metadata.as_deref();
            Record {
                guid: link.guid.as_deref(),
                type_code: 1,
                r#type: "text/x-moz-place",
                uri: Some(&link.url),
                tags: link.tags().join(","),
                keyword: metadata.and_then(|metadata| metadata.keyword.as_deref()),
                post_data: metadata.and_then(|metadata| metadata.post_data.as_deref()),
                annos: link
                    .note()
                    .iter()
                    .map(|value| Annotation { name: FIREFOX_NOTE, value })
                    .collect(),
                ..dated(&link.title, link.added_at)
            }
        }
    }
}

fn container<'a>(
    title: &'a str,
    added_at: Option<Timestamp>,
    children: Vec<Record<'a>>,
) -> Record<'a> {
    Record {
        type_code: 2,
        r#type: "text/x-moz-place-container",
        children,
        ..dated(title, added_at)
    }
}

fn dated(title: &str, added_at: Option<Timestamp>) -> Record<'_> {
    let micros = added_at.map(|at| at.0 * 1000);
    Record { title, date_added: micros, last_modified: micros, ..Record::default() }
}
