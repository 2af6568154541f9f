//! Turns a wanted tree back into nested folders, as the writers and `intake` need it, and lists what lies
//! in its holding folder.

use std::sync::Arc;

use super::seen::{EntryId, HoldingStatus};
use super::wanted::{Fate, Wanted};
use crate::collection::lifecycle::State;
use crate::model::{Folder, Node, Reading, Text, Tree};

impl Wanted {
    /// The bookmarks as they are to be, with our tags and notes.
    pub fn tree(&self, state: &State) -> Tree {
        self.tree_of(state, &|folder| {
            self.children(folder).iter().copied().filter(|id| self.stays(*id)).collect()
        })
    }

    /// As `tree`, but with what lies in the holding folder too. Restoring a file without it would delete it.
    pub fn clean_file(&self, state: &State) -> Tree {
        self.tree_of(state, &|folder| {
            let is_kept = |id: &EntryId| self.stays(*id) || self.seen.holdings.contains(id);
            let mut children: Vec<_> =
                self.children(folder).iter().copied().filter(is_kept).collect();
            if self.holding_status(folder) == Some(HoldingStatus::Stray)
                || self.entries[folder].fate == Fate::Held
            {
                children.extend(
                    self.seen.children(folder).filter(|id| self.entries[*id].fate == Fate::Held),
                );
            }
            children
        })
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

    /// The source as it is now, less what Apply has put in the holding folder. A link that the page
    /// made has the URL and the tags that it was to have. `reading` is what this was derived from.
    pub fn as_seen(&self, reading: &Arc<Reading>) -> Arc<Reading> {
        let is_altered = |id: EntryId| {
            let links =
                self.entries[id].content.as_link().zip(self.seen.entries[id].content.as_link());
            self.entries[id].node.is_some()
                && links
                    .is_some_and(|(it, seen)| it.url != seen.url || it.metadata != seen.metadata)
        };
        if self.seen.holdings.is_empty() && !self.seen.ids().any(is_altered) {
            return reading.clone();
        }
        let is_listed = |id: &EntryId| self.seen.is_shown(*id) || self.seen.folder(*id).is_some();
        let children = |folder| self.seen.children(folder).filter(is_listed).collect();
        let content = |id: EntryId| {
            let seen = &self.seen.entries[id].content;
            if !is_altered(id) {
                return seen.clone();
            }
            let mut content = self.entries[id].content.clone();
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

    /// The links in a holding folder that Apply did not put there, and that no edit takes out.
    pub fn strays(&self) -> impl Iterator<Item = EntryId> {
        self.in_holding().filter(|id| {
            self.holding_status(*id) == Some(HoldingStatus::Stray)
                && self.stays(*id)
                && self.seen.entries[*id].parent == self.entries[*id].parent
        })
    }

    /// The links in a holding folder that another computer fills.
    pub fn foreign(&self) -> impl Iterator<Item = EntryId> {
        self.in_holding().filter(|id| self.holding_status(*id) == Some(HoldingStatus::Foreign))
    }

    /// The holding folder's name, if there is one and deleting it would delete only what was dropped.
    pub fn spent_holding_folder(&self) -> Option<Text> {
        let is_spent = |id| self.holding_status(id) == Some(HoldingStatus::Held) && !self.stays(id);
        let holding = self.seen.holdings.first()?;
        self.in_holding().all(is_spent).then(|| self.seen.entries[*holding].content.title())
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
