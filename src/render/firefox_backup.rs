//! Writes the backup JSON that Firefox restores from.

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
    #[serde(skip_serializing_if = "Option::is_none")]
    annos: Option<[Annotation<'a>; 1]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<Record<'a>>,
}

/// Older versions of Firefox kept a bookmark's note in an annotation.
#[derive(Serialize)]
struct Annotation<'a> {
    name: &'static str,
    value: &'a str,
}

pub fn write(out: &mut impl Write, roots: &[Node]) -> io::Result<()> {
    let role_of = |node: &Node| node.as_folder()?.role;
    let mut children = Vec::new();
    for (index, root) in Role::FIREFOX.into_iter().enumerate() {
        let folder = roots.iter().filter_map(Node::as_folder).find(|it| it.role == Some(root.role));
        let mut contents: Vec<_> = folder.into_iter().flat_map(|it| &it.children).collect();
        // Firefox restores only what lies in its four roots, so what has no role joins "Other".
        if root.role == Role::Other {
            contents.extend(roots.iter().filter(|node| role_of(node).is_none()));
        }
        let (title, added_at) =
            (root.guid.trim_end_matches('_'), folder.and_then(|it| it.added_at));
        let record = container(Some(root.guid), title, added_at, records(contents));
        children.push(Record { root: Some(root.name_in_backup), index, ..record });
    }
    let top = container(Some("root________"), "", None, children);
    let top = Record { root: Some("placesRoot"), ..top };
    Ok(serde_json::to_writer(out, &top)?)
}

fn records<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<Record<'a>> {
    nodes.into_iter().enumerate().map(|(index, node)| Record { index, ..record(node) }).collect()
}

fn record(node: &Node) -> Record<'_> {
    let guid = node.guid().map(|guid| &**guid);
    match node {
        Node::Separator(_) => {
            Record { type_code: 3, r#type: "text/x-moz-place-separator", ..common(guid, "", None) }
        }
        Node::Folder(it) => container(guid, &it.title, it.added_at, records(&it.children)),
        Node::Link(link) => Record {
            type_code: 1,
            r#type: "text/x-moz-place",
            uri: Some(&link.url),
            tags: link.tags().join(","),
            keyword: link.keyword().map(|keyword| &**keyword),
            post_data: link.metadata.as_ref().and_then(|metadata| metadata.post_data.as_deref()),
            annos: link.note().map(|value| [Annotation { name: FIREFOX_NOTE, value }]),
            ..common(guid, &link.title, link.added_at)
        },
    }
}

fn container<'a>(
    guid: Option<&'a str>,
    title: &'a str,
    added_at: Option<Timestamp>,
    children: Vec<Record<'a>>,
) -> Record<'a> {
    let common = common(guid, title, added_at);
    Record { type_code: 2, r#type: "text/x-moz-place-container", children, ..common }
}

/// The fields that links, folders and separators all have.
fn common<'a>(guid: Option<&'a str>, title: &'a str, added_at: Option<Timestamp>) -> Record<'a> {
    let micros = added_at.map(|at| at.0 * 1000);
    Record { guid, title, date_added: micros, last_modified: micros, ..Record::default() }
}
