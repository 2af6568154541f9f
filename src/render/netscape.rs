//! Bookmarks HTML, one entry a line, as browsers' importers expect it.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use super::{Escaped, markup_escape};
use crate::model::tree::{Family, Metadata};
use crate::model::{Folder, Link, Node, Role, Timestamp, Tree};

const OPENING: &str = "<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV=\"Content-Type\" CONTENT=\"text/html; charset=UTF-8\">
<TITLE>Bookmarks</TITLE>
";

pub fn write<'a>(
    out: &mut impl Write,
    roots: impl IntoIterator<Item = &'a Node>,
) -> io::Result<()> {
    write_under(out, "Bookmarks", roots, Family::Other)
}

fn write_under<'a>(
    out: &mut impl Write,
    heading: &str,
    roots: impl IntoIterator<Item = &'a Node>,
    importer: Family,
) -> io::Result<()> {
    writeln!(out, "{OPENING}<H1>{heading}</H1>")?;
    list(out, roots, 0, importer)
}

/// As Chromium exports: "Other bookmarks" has no folder, so that an import adds no level.
pub fn write_for_import(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    let roots = tree.joined_roots();
    // A file from Firefox has its menu at the top, and a marked folder for the others.
    let names_it = tree.root(Role::Menu).is_some() && tree.root(Role::Other).is_some();
    let top = if names_it { Role::Menu } else { Role::Other };
    let unwrapped = roots.iter().flat_map(|root| match root {
        Node::Folder(folder) if folder.role == Some(top) => &folder.children[..],
        Node::Folder(folder) if folder.role == Some(Role::Mobile) && folder.children.is_empty() => {
            &[]
        }
        _ => std::slice::from_ref(root),
    });
    write_under(out, if names_it { "Bookmarks Menu" } else { "Bookmarks" }, unwrapped, tree.family)
}

fn list<'a>(
    out: &mut impl Write,
    nodes: impl IntoIterator<Item = &'a Node>,
    depth: usize,
    importer: Family,
) -> io::Result<()> {
    let indent = "    ".repeat(depth + 1);
    writeln!(out, "{}<DL><p>", &indent[4..])?;
    for node in nodes {
        out.write_all(indent.as_bytes())?;
        let fitted = if importer == Family::Chromium { fitted_to_chromium(node) } else { None };
        match fitted.as_ref().unwrap_or(node) {
            Node::Separator(_) => writeln!(out, "<HR>")?,
            Node::Link(bookmark) => link(out, bookmark)?,
            Node::Folder(folder) => {
                heading(out, folder)?;
                list(out, &folder.children, depth + 1, importer)?;
            }
        }
    }
    writeln!(out, "{}</DL><p>", &indent[4..])
}

/// Its importer shows a line break as `&#10;`, and passes over a link that is a keyword search.
fn fitted_to_chromium(node: &Node) -> Option<Node> {
    let is_search = node.as_link().is_some_and(|link| link.is_keyword_search());
    if !is_search && !node.title().contains(['\n', '\r']) {
        return None;
    }
    let mut fitted = node.clone();
    fitted.set_title(node.title().replace(['\n', '\r'], " ").into());
    if let (Node::Link(link), true) = (&mut fitted, is_search) {
        let metadata = Arc::make_mut(link).metadata.get_or_insert_default();
        (metadata.keyword, metadata.post_data) = (None, None);
    }
    Some(fitted)
}

fn heading(out: &mut impl Write, folder: &Folder) -> io::Result<()> {
    write!(out, "<DT><H3")?;
    date(out, folder.added_at)?;
    let flag = match folder.role {
        Some(Role::Toolbar) => " PERSONAL_TOOLBAR_FOLDER=\"true\"",
        Some(Role::Other) if &*folder.title != "Other bookmarks" => {
            " UNFILED_BOOKMARKS_FOLDER=\"true\""
        }
        Some(Role::ReadingList) => " id=\"com.apple.ReadingList\"",
        _ => "",
    };
    out.write_all(flag.as_bytes())?;
    finish(out, "H3", &folder.title, folder.metadata.as_deref())
}

fn link(out: &mut impl Write, link: &Link) -> io::Result<()> {
    write!(out, "<DT><A HREF=\"{}\"", html(&link.url))?;
    date(out, link.added_at)?;
    finish(out, "A", &link.title, link.metadata.as_deref())
}

/// The rest of an open tag, its title, and its note.
fn finish(
    out: &mut impl Write,
    tag: &str,
    title: &str,
    metadata: Option<&Metadata>,
) -> io::Result<()> {
    let Some(metadata) = metadata else { return writeln!(out, ">{}</{tag}>", html(title)) };
    let tags = metadata.tags.join(",");
    let named = [
        ("TAGS", Some(&*tags).filter(|tags| !tags.is_empty())),
        ("SHORTCUTURL", metadata.keyword.as_deref()),
        ("POST_DATA", metadata.post_data.as_deref()),
        ("PRIVATE", metadata.private.then_some("1")),
    ];
    let named = named.into_iter().filter_map(|(name, value)| Some((name, value?)));
    for (name, value) in
        named.chain(metadata.attributes.iter().map(|(name, value)| (&**name, &**value)))
    {
        write!(out, " {name}=\"{}\"", html(value))?;
    }
    writeln!(out, ">{}</{tag}>", html(title))?;
    metadata.note.iter().try_for_each(|note| writeln!(out, "<DD>{}", html(note)))
}

fn date(out: &mut impl Write, added_at: Option<Timestamp>) -> io::Result<()> {
    added_at.map_or(Ok(()), |at| write!(out, " ADD_DATE=\"{}\"", at.0 / 1000))
}

fn html(text: &str) -> impl Display {
    Escaped(text, markup_escape)
}
