//! Bookmarks HTML, one entry a line, as browsers' importers expect it.

use std::io::{self, Write};

use super::{Escaped, markup_escape};
use crate::model::{Folder, Link, Node, Role, Timestamp};

const OPENING: &str = "<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV=\"Content-Type\" CONTENT=\"text/html; charset=UTF-8\">
<TITLE>Bookmarks</TITLE>
<H1>Bookmarks</H1>
";

pub fn write<'a>(
    out: &mut impl Write,
    roots: impl IntoIterator<Item = &'a Node>,
) -> io::Result<()> {
    out.write_all(OPENING.as_bytes())?;
    list(out, roots, 0)
}

/// As Chromium exports: "Other bookmarks" has no folder, so that an import adds no level.
pub fn write_for_import(out: &mut impl Write, roots: &[Node]) -> io::Result<()> {
    let unwrapped = roots.iter().flat_map(|root| match root {
        Node::Folder(folder) if folder.role == Some(Role::Other) => &folder.children[..],
        Node::Folder(folder) if folder.role == Some(Role::Mobile) && folder.children.is_empty() => {
            &[]
        }
        _ => std::slice::from_ref(root),
    });
    write(out, unwrapped)
}

fn list<'a>(
    out: &mut impl Write,
    nodes: impl IntoIterator<Item = &'a Node>,
    depth: usize,
) -> io::Result<()> {
    let indent = "    ".repeat(depth + 1);
    writeln!(out, "{}<DL><p>", &indent[4..])?;
    for node in nodes {
        out.write_all(indent.as_bytes())?;
        match node {
            Node::Separator => writeln!(out, "<HR>")?,
            Node::Link(own) => link(out, own)?,
            Node::Folder(folder) => {
                heading(out, folder)?;
                list(out, &folder.children, depth + 1)?;
            }
        }
    }
    writeln!(out, "{}</DL><p>", &indent[4..])
}

fn heading(out: &mut impl Write, folder: &Folder) -> io::Result<()> {
    write!(out, "<DT><H3")?;
    date(out, folder.added_at)?;
    let flag = match folder.role {
        Some(Role::Toolbar) => " PERSONAL_TOOLBAR_FOLDER=\"true\"",
        Some(Role::ReadingList) => " id=\"com.apple.ReadingList\"",
        _ => "",
    };
    writeln!(out, "{flag}>{}</H3>", html(&folder.title))
}

fn link(out: &mut impl Write, link: &Link) -> io::Result<()> {
    write!(out, "<DT><A HREF=\"{}\"", html(&link.url))?;
    date(out, link.added_at)?;
    if let Some(metadata) = &link.metadata {
        let tags = Some(metadata.tags.join(",")).filter(|tags| !tags.is_empty());
        let optional = [
            ("TAGS", tags.as_deref()),
            ("SHORTCUTURL", metadata.keyword.as_deref()),
            ("POST_DATA", metadata.post_data.as_deref()),
        ];
        for (name, value) in optional.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            write!(out, " {name}=\"{}\"", html(value))?;
        }
    }
    writeln!(out, ">{}</A>", html(&link.title))
}

fn date(out: &mut impl Write, added_at: Option<Timestamp>) -> io::Result<()> {
    added_at.map_or(Ok(()), |at| write!(out, " ADD_DATE=\"{}\"", at.0 / 1000))
}

fn html(text: &str) -> Escaped<'_> {
    Escaped(text, markup_escape)
}
