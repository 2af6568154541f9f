//! Makes up a reading for a source that cannot be read, such as `saved` or a file that has moved. It is
//! put together from the folders that each item's record lists.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::collection::lifecycle::State;
use crate::model::tree::Filed;
use crate::model::{FolderPath, Link, Node, Reading, Role, SourceId, Tree};

/// One reading for each source that an item or a ledger names, and that is not among `read`.
pub fn readings(state: &State, read: &[&SourceId]) -> BTreeMap<SourceId, Reading> {
    let unread = state.header.ledgers.keys().filter(|source| !read.contains(source));
    let mut sources: BTreeMap<&SourceId, (Filed, Option<&FolderPath>)> =
        unread.map(|source| (source, Default::default())).collect();
    for item in state.items().iter().filter(|item| !item.source_gone) {
        for entry in item.sources.iter().filter(|entry| !read.contains(&&entry.source)) {
            let (filed, toolbar) = sources.entry(&entry.source).or_default();
            *toolbar = toolbar.or(entry.toolbar.as_ref());
            let link = Arc::new(Link {
                url: item.url.clone(),
                title: item.browser_title(),
                added_at: item.added_at,
                metadata: entry.metadata.clone(),
                ..Link::default()
            });
            for folder in item.folders_in(entry) {
                filed.push(folder.iter().flat_map(FolderPath::names), link.clone());
            }
        }
    }
    let reading = |(filed, toolbar): (Filed, Option<&FolderPath>)| {
        let mut roots = filed.into_nodes();
        for root in &mut roots {
            if let Node::Folder(folder) = root {
                let is_toolbar = toolbar.is_some_and(|name| **name == *folder.title);
                folder.role = if is_toolbar {
                    Some(Role::Toolbar)
                } else {
                    Role::usually_named(&folder.title)
                };
            }
        }
        Reading::new(Tree::of(roots), Vec::new())
    };
    sources.into_iter().map(|(source, parts)| (source.clone(), reading(parts))).collect()
}
