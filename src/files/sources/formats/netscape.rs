//! Bookmarks HTML: the Netscape format of browsers and services, and Pocket's lists.

use std::sync::Arc;

use super::dates::DayOrder;
use super::markup::{Scanner, Tag};
use super::{PLACEHOLDER_URL, ParseLog, line_at, too_deep, with_unix_line_ends};
use crate::model::tree::{MAX_DEPTH, Metadata};
use crate::model::{Failure, Folder, Link, Node, Role, Text, Timestamp, Tree};

/// `head` is the start of `text` in lower case. An ordinary web page is no bookmark file.
pub fn recognizes(text: &str, head: &str) -> bool {
    let titles = ["<!doctype netscape-bookmark", "<title>pocket export", "<title>instapaper"];
    if titles.iter().any(|title| head.contains(title)) {
        return true;
    }
    let mut follows_term = false;
    Scanner::new(text).take(200).any(|tag| {
        let is_dated = tag.attribute("add_date").or(tag.attribute("time_added")).is_some();
        let is_entry = follows_term && (tag.is("h3") || tag.attribute("href").is_some());
        follows_term = tag.is("dt");
        is_dated || is_entry
    })
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut scanner = Scanner::new(text);
    let mut builder = Builder::default();
    let mut page_heading = Text::default();
    // Whether a `<dt>` or `<dl>` has been seen. From then on, `<ul>` and `<ol>` mean nothing.
    let mut has_terms = false;
    while let Some(tag) = scanner.next() {
        let place = || line_at(text, tag.offset);
        has_terms |= tag.is("dt") || tag.is("dl") || tag.is("/dl");
        if tag.is("dl") || (!has_terms && (tag.is("ul") || tag.is("ol"))) {
            // Pocket has lists under headings where the others have folders.
            if !has_terms && !page_heading.is_empty() {
                builder.announce(Some(Folder::named(&page_heading, Vec::new())));
                page_heading = Text::default();
            }
            builder.open()?;
        } else if tag.is("/dl") || (!has_terms && (tag.is("/ul") || tag.is("/ol"))) {
            builder.close();
        } else if tag.is("hr") && builder.has_begun() {
            log.admit()?;
            builder.add(Node::Separator(Default::default()));
        } else if tag.is("dd") {
            builder.annotate(plain(scanner.note().trim()));
        } else if tag.is("h1") || tag.is("h2") {
            page_heading = plain(scanner.text());
        } else if tag.is("h3") {
            log.admit()?;
            let (title, added_at) = (plain(scanner.text()), date(&tag, log, place));
            let (role, metadata) = (role(&tag), metadata(&tag, log));
            builder.announce(Some(Folder { title, role, added_at, metadata, ..Folder::default() }));
        } else if tag.is("a") {
            log.admit()?;
            match link(&tag, scanner.text(), log, place) {
                Some(link) if *link.url == *PLACEHOLDER_URL => {
                    builder.is_from_vivaldi = true;
                    builder.add(Node::Separator(Default::default()));
                }
                Some(link) => builder.add(link.into()),
                None => {
                    builder.takes_note = false;
                    log.skip(place);
                }
            }
        }
    }
    if !builder.open.is_empty() {
        log.is_cut_short = true;
        log.warn("the file ends inside a list, so it may be cut short");
    }
    Ok(builder.finish(&page_heading, log))
}

fn link(
    tag: &Tag,
    title: &str,
    log: &mut ParseLog,
    place: impl FnOnce() -> String,
) -> Option<Link> {
    let url = tag.attribute("href").map(str::trim).filter(|url| !url.is_empty())?;
    Some(Link {
        url: htmlize::unescape_attribute(url).into(),
        title: plain(title),
        added_at: date(tag, log, place),
        metadata: metadata(tag, log),
        ..Link::default()
    })
}

fn metadata(tag: &Tag, log: &mut ParseLog) -> Option<Box<Metadata>> {
    let mut metadata = Metadata::default();
    for (name, value) in tag.attributes.iter().filter(|(_, value)| !value.trim().is_empty()) {
        match name.to_ascii_lowercase().as_str() {
            "href" | "add_date" | "time_added" | "id" => {}
            "personal_toolbar_folder" | "unfiled_bookmarks_folder" => {}
            "tags" => metadata.tags = log.split_tags(&plain(value), &[',']),
            "shortcuturl" | "nickname" => metadata.keyword = Some(plain(value)),
            "post_data" => metadata.post_data = Some(plain(value)),
            "private" if value.trim() == "1" => metadata.private = true,
            other if is_inert(other) => metadata.attributes.push(((*name).into(), plain(value))),
            _ => {}
        }
    }
    metadata.attributes = log.admit_details(metadata.attributes.into_iter());
    metadata.boxed()
}

/// Whether an attribute is safe to keep. We write it into exports, which a browser may open as a
/// page, so `onclick` and its like must not get through.
fn is_inert(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_plain && !name.is_empty() && !name.starts_with("on") && !["style", "ping"].contains(&name)
}

fn date(tag: &Tag, log: &mut ParseLog, place: impl FnOnce() -> String) -> Option<Timestamp> {
    DayOrder::Unknown.read(tag.attribute("add_date").or(tag.attribute("time_added"))?, log, place)
}

fn role(tag: &Tag) -> Option<Role> {
    let is_set =
        |flag| tag.attribute(flag).is_some_and(|value| !value.eq_ignore_ascii_case("false"));
    if is_set("personal_toolbar_folder") {
        Some(Role::Toolbar)
    } else if is_set("unfiled_bookmarks_folder") {
        Some(Role::Other)
    } else {
        (tag.attribute("id") == Some("com.apple.ReadingList")).then_some(Role::ReadingList)
    }
}

/// Decodes character references by HTML's rules for attributes. Chromium leaves `&copy=1` in a URL
/// unescaped, and under those rules it stays as it is.
fn plain(markup: &str) -> Text {
    htmlize::unescape_attribute(with_unix_line_ends(markup)).into()
}

/// Builds the tree from tags in the order of the file. A folder is a heading followed by a list.
#[derive(Default)]
struct Builder {
    top: Vec<Node>,
    /// The open folders, outermost first.
    folders: Vec<Folder>,
    /// For each open list, whether it belongs to a folder.
    open: Vec<bool>,
    /// A heading whose list has not opened yet.
    announced: Option<Folder>,
    is_from_vivaldi: bool,
    /// Whether a `<dd>` here belongs to the last entry. It does not if that entry was skipped.
    takes_note: bool,
}

impl Builder {
    fn has_begun(&self) -> bool {
        !self.open.is_empty() || !self.top.is_empty()
    }

    /// Sets the folder whose list comes next. An earlier heading that got no list is an empty
    /// folder.
    fn announce(&mut self, next: Option<Folder>) {
        self.takes_note = next.is_some();
        if let Some(empty) = std::mem::replace(&mut self.announced, next) {
            self.siblings().push(empty.into());
        }
    }

    fn siblings(&mut self) -> &mut Vec<Node> {
        self.folders.last_mut().map_or(&mut self.top, |folder| &mut folder.children)
    }

    fn add(&mut self, mut node: Node) {
        if let (Node::Link(link), [shelf]) = (&mut node, &self.folders[..])
            && *shelf.title == *super::rows::READ_ARCHIVE
        {
            Arc::make_mut(link).metadata.get_or_insert_default().read = true;
        }
        self.announce(None);
        self.takes_note = true;
        self.siblings().push(node);
    }

    fn annotate(&mut self, note: Text) {
        if note.is_empty() || !std::mem::take(&mut self.takes_note) {
            return;
        }
        if let Some(folder) = &mut self.announced {
            folder.metadata.get_or_insert_default().note = Some(note);
        } else if let Some(Node::Link(link)) = self.siblings().last_mut() {
            Arc::make_mut(link).metadata.get_or_insert_default().note = Some(note);
        }
    }

    fn open(&mut self) -> Result<(), Failure> {
        self.open.push(self.announced.is_some());
        self.folders.extend(self.announced.take());
        if self.folders.len() > MAX_DEPTH { Err(too_deep()) } else { Ok(()) }
    }

    fn close(&mut self) {
        self.announce(None);
        if self.open.pop() == Some(true)
            && let Some(folder) = self.folders.pop()
        {
            self.siblings().push(folder.into());
        }
    }

    fn finish(mut self, page_heading: &str, log: &mut ParseLog) -> Tree {
        self.announce(None);
        while !self.open.is_empty() {
            self.close();
        }
        // Vivaldi exports its trash as a plain folder; in other files that name is the user's own.
        let is_trash =
            |node: &Node| matches!(node, Node::Folder(folder) if &*folder.title == "Trash");
        if self.is_from_vivaldi && self.top.iter().any(is_trash) {
            self.top.retain(|node| !is_trash(node));
            log.omit("The browser's trash");
            log.warn("Vivaldi's Trash folder was left out");
        }
        Tree::of(with_unnamed_root(self.top, page_heading))
    }
}

/// Firefox writes its menu, and Chromium its "Other bookmarks", with no folder around them.
/// Giving them back their folder makes an export read like the profile that it came from.
fn with_unnamed_root(top: Vec<Node>, page_heading: &str) -> Vec<Node> {
    let is_root = |node: &Node| {
        matches!(node, Node::Folder(folder) if folder.role.is_some()
            || ["Other bookmarks", "Mobile bookmarks"].contains(&&*folder.title))
    };
    let has_bar = matches!(top.first(), Some(Node::Folder(bar))
        if bar.role == Some(Role::Toolbar) && bar.title.eq_ignore_ascii_case("Bookmarks bar"));
    let (role, title) = match page_heading {
        "Bookmarks Menu" => (Role::Menu, page_heading),
        "Bookmarks" if has_bar => (Role::Other, "Other bookmarks"),
        _ => return top,
    };
    let (mut roots, loose): (Vec<_>, Vec<_>) = top.into_iter().partition(is_root);
    if !loose.is_empty() {
        let root = Folder { role: Some(role), ..Folder::named(title, loose) };
        roots.insert(usize::from(role == Role::Other), root.into());
    }
    roots
}
