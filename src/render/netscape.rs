//! Writes the bookmarks HTML that browsers import. Each entry has a line of its own, as their
//! importers expect.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use super::{Escaped, markup_escape};
use crate::model::tree::{Family, Metadata};
use crate::model::{Folder, Node, Role, Timestamp, Tree};

const OPENING: &str = "<!DOCTYPE NETSCAPE-Bookmark-file-1>
<META HTTP-EQUIV=\"Content-Type\" CONTENT=\"text/html; charset=UTF-8\">
<TITLE>Bookmarks</TITLE>
";

pub fn write<'a>(
    out: &mut impl Write,
    roots: impl IntoIterator<Item = &'a Node>,
) -> io::Result<()> {
    writeln!(out, "{OPENING}<H1>Bookmarks</H1>")?;
    list(out, roots, 0, Family::Other)
}

/// Writes the tree as its browser would export it, so that an import adds no extra level of
/// folders. Chromium puts the contents of "Other bookmarks" at the top of the file.
pub fn write_for_import(out: &mut impl Write, tree: &Tree) -> io::Result<()> {
    let roots = tree.joined_roots();
    // Firefox puts its menu at the top instead, and writes "Other Bookmarks" as a marked folder.
    let is_menu_on_top = tree.root(Role::Menu).is_some() && tree.root(Role::Other).is_some();
    let top = if is_menu_on_top { Role::Menu } else { Role::Other };
    let unwrapped = roots.iter().flat_map(|root| match root {
        Node::Folder(folder) if folder.role == Some(top) => &folder.children[..],
        Node::Folder(folder) if folder.role == Some(Role::Mobile) && folder.children.is_empty() => {
            &[]
        }
        _ => std::slice::from_ref(root),
    });
    let heading = if is_menu_on_top { "Bookmarks Menu" } else { "Bookmarks" };
    writeln!(out, "{OPENING}<H1>{heading}</H1>")?;
    list(out, unwrapped, 0, tree.family)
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
            Node::Link(link) => {
                write!(out, "<DT><A HREF=\"{}\"", html(&link.url))?;
                date(out, link.added_at)?;
                finish(out, "A", &link.title, link.metadata.as_deref())?;
            }
            Node::Folder(folder) => {
                heading(out, folder)?;
                list(out, &folder.children, depth + 1, importer)?;
            }
        }
    }
    writeln!(out, "{}</DL><p>", &indent[4..])
}

/// Chromium's importer shows a line break in a title as `&#10;`, and skips a link that is a keyword
/// search. This returns a copy without either, or `None` if the node is fine as it is.
fn fitted_to_chromium(node: &Node) -> Option<Node> {
    let is_search = node.as_link().is_some_and(|link| link.is_keyword_search());
    if !is_search && !node.title().contains(['\n', '\r']) {
        return None;
    }
    let mut fitted = node.clone();
    fitted.set_title(node.title().replace(['\n', '\r'], " ").into());
    if is_search && let Node::Link(link) = &mut fitted {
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

/// Writes the remaining attributes of a tag that has been opened, and then the title and the note.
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
    let known = named.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let others = metadata.attributes.iter().map(|(name, value)| (&**name, &**value));
    for (name, value) in known.chain(others) {
        write!(out, " {name}=\"{}\"", html(value))?;
    }
    writeln!(out, ">{}</{tag}>", html(title))?;
    if let Some(note) = &metadata.note {
        writeln!(out, "<DD>{}", html(note))?;
    }
    Ok(())
}

fn date(out: &mut impl Write, added_at: Option<Timestamp>) -> io::Result<()> {
    added_at.map_or(Ok(()), |at| write!(out, " ADD_DATE=\"{}\"", at.0 / 1000))
}

fn html(text: &str) -> impl Display {
    Escaped(text, markup_escape)
}
