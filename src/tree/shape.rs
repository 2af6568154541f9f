//! A wanted tree in the forms that writers and `intake` take.

use std::sync::Arc;

use super::fate::Fate;
use super::seen::{EntryId, Sight};
use super::wanted::Wanted;
use crate::lifecycle::State;
use crate::model::{Folder, Node, Reading, Tree};

impl Wanted {
    /// The bookmarks as they are to be, with our tags and notes.
    pub fn tree(&self, state: &State) -> Tree {
        self.tree_of(state, &|folder| {
            self.children(folder).iter().copied().filter(|id| self.stays(*id)).collect()
        })
    }

    /// The same with what lies in the holding folder, which a restore would otherwise delete.
    pub fn clean_file(&self, state: &State) -> Tree {
        self.tree_of(state, &|folder| {
            let is_kept = |id: &EntryId| self.stays(*id) || self.seen.holdings.contains(id);
            let mut children: Vec<_> =
                self.children(folder).iter().copied().filter(is_kept).collect();
            if self.sight(folder) == Some(Sight::Stray) || self.entries[folder].fate == Fate::Held {
                children.extend(
                    self.seen.children(folder).filter(|id| self.entries[*id].fate == Fate::Held),
                );
            }
            children
        })
    }

    /// Whether we have given any link a tag or a note that it lacks in the source.
    pub fn lacks_annotations(&self, state: &State) -> bool {
        let mut links =
            self.order.iter().filter(|id| self.stays(**id)).filter_map(|id| self.bookmark(*id));
        links.any(|link| state.annotated(link.clone()) != *link)
    }

    fn tree_of(&self, state: &State, children: &dyn Fn(EntryId) -> Vec<EntryId>) -> Tree {
        let has_edits =
            state.having(|status| status.has_changes).any(|at| !state.item(at).edits().is_empty());
        let content = |id: EntryId| match &self.entries[id].content {
            Node::Link(link) if has_edits => Node::Link(state.annotated(link.clone())),
            other => other.clone(),
        };
        Tree { roots: nodes_below(EntryId::TOP, children, &content), family: self.family() }
    }

    /// The source as it is now, less what Apply has put in the holding folder. A link that the
    /// browser has respelt has its item's URL. `reading` is the one that this was derived from.
    pub fn as_seen(&self, reading: &Arc<Reading>) -> Arc<Reading> {
        let url = |content: &Node| content.as_link().map(|link| link.url.clone());
        let is_respelt = |id: EntryId| {
            self.is_our_addition(id)
                && url(&self.entries[id].content) != url(&self.seen.entries[id].content)
        };
        if self.seen.holdings.is_empty() && !self.seen.ids().any(is_respelt) {
            return reading.clone();
        }
        let is_listed = |id: &EntryId| self.seen.is_shown(*id) || self.seen.folder(*id).is_some();
        let children = |folder| self.seen.children(folder).filter(is_listed).collect();
        let content = |id: EntryId| {
            let seen = &self.seen.entries[id].content;
            let mut content = if is_respelt(id) {
                self.entries[id].content.clone()
            } else {
                return seen.clone();
            };
            content.set_title(seen.title());
            content
        };
        let tree =
            Tree { roots: nodes_below(EntryId::TOP, &children, &content), family: self.family() };
        Arc::new(Reading {
            partial: reading.partial,
            ..Reading::new(tree, reading.warnings.clone())
        })
    }

    /// The links in a holding folder that Apply did not put there, and that are to stay there.
    pub fn strays(&self) -> impl Iterator<Item = EntryId> {
        self.in_holding().filter(|id| {
            self.sight(*id) == Some(Sight::Stray)
                && self.stays(*id)
                && self.sight(self.entries[*id].parent) == Some(Sight::Stray)
        })
    }

    /// The links in a holding folder that another computer fills.
    pub fn foreign(&self) -> impl Iterator<Item = EntryId> {
        self.in_holding().filter(|id| self.sight(*id) == Some(Sight::Foreign))
    }

    fn in_holding(&self) -> impl Iterator<Item = EntryId> {
        let inside = self.seen.holdings.iter().flat_map(|holding| self.seen.subtree(*holding));
        inside.filter(|id| self.bookmark(*id).is_some())
    }
}

fn nodes_below(
    folder: EntryId,
    children: &dyn Fn(EntryId) -> Vec<EntryId>,
    content: &dyn Fn(EntryId) -> Node,
) -> Vec<Node> {
    let node = |id| match content(id) {
        Node::Folder(empty) => {
            Folder { children: nodes_below(id, children, content), ..*empty }.into()
        }
        leaf => leaf,
    };
    children(folder).into_iter().map(node).collect()
}
