//! Finds what an export holds that its owner may not want to pass on, and makes a version for
//! sharing that must never contain any of it.

use std::sync::Arc;

use serde::Serialize;

use crate::actions::checks::exposure::{is_on_a_private_host, may_give_access};
use crate::collection::catalog::shown::Shown;
use crate::model::address::{is_web, scheme};
use crate::model::secrets::has_secret;
use crate::model::tree::Metadata;
use crate::model::word_list::WordList;
use crate::model::{Bookmark, Folder, Link, Node};

/// How many bookmarks are sensitive in each way. One bookmark may count under several.
#[derive(Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sensitive {
    pub notes: usize,
    pub private_links: usize,
    pub local_pages: usize,
    pub secrets: usize,
}

impl Sensitive {
    pub fn among<'a>(bookmarks: impl Iterator<Item = &'a Bookmark>) -> Sensitive {
        let mut found = Sensitive::default();
        for Bookmark { link, .. } in bookmarks {
            found.notes += usize::from(link.note().is_some());
            found.private_links += usize::from(link.is_private());
            found.local_pages += usize::from(is_local_page(link));
            found.secrets += usize::from(holds_a_secret(link));
        }
        found
    }
}

pub fn for_sharing(shown: &Shown) -> Shown {
    let mut shared = Shown { roots: shared_nodes(&shown.roots), ..Shown::default() };
    for (bookmark, number) in shown.bookmarks.iter().zip(&shown.numbers) {
        if let Some(link) = shared_link(&bookmark.link) {
            shared.bookmarks.push(Bookmark { link, ..bookmark.clone() });
            shared.numbers.push(*number);
        }
    }
    shared
}

/// A folder that is left with no link goes too, since its name may say what was in it.
fn shared_nodes(nodes: &[Node]) -> Vec<Node> {
    let shared = |node: &Node| match node {
        Node::Link(link) => shared_link(link).map(Node::Link),
        Node::Separator(_) => Some(node.clone()),
        Node::Folder(folder) => {
            let children = shared_nodes(&folder.children);
            if children.iter().all(|child| matches!(child, Node::Separator(_))) {
                return None;
            }
            Some(Folder { children, metadata: None, ..folder.without_children() }.into())
        }
    };
    nodes.iter().filter_map(shared).collect()
}

/// The link with no metadata but its tags, or `None` if it must not be shared. The other metadata
/// is personal: a keyword's form data may even hold a password.
fn shared_link(link: &Link) -> Option<Arc<Link>> {
    if link.is_private() || is_local_page(link) || holds_a_secret(link) || !link.is_bookmark() {
        return None;
    }
    let metadata = Metadata { tags: link.tags().to_vec(), ..Metadata::default() }.boxed();
    Some(Arc::new(Link { metadata, ..link.clone() }))
}

/// Whether the link works only for its owner, as a file, a page of the browser or of an extension,
/// or a server in their own network does.
fn is_local_page(Link { url, .. }: &Link) -> bool {
    static OPEN_ANYWHERE: WordList =
        WordList::new("javascript data mailto tel ftp magnet gemini gopher");
    if is_web(url) {
        return is_on_a_private_host(url);
    }
    !scheme(url).is_some_and(|scheme| OPEN_ANYWHERE.has(scheme))
}

/// The title is checked too, because browsers use the URL as the title of a page that has none.
fn holds_a_secret(link: &Link) -> bool {
    may_give_access(&link.url) || has_secret(&link.title)
}
