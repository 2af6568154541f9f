//! A tree with a list of changes carried out.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Change, Destination, Kind};
use crate::lifecycle::State;
use crate::lifecycle::edit::FolderEdit;
use crate::model::outline::TOP;
use crate::model::{Folder, Link, Node, Reading, Text, Tree};

/// Also gives the folders that went, as places in the outline, innermost first.
pub fn apply(
    state: &State,
    reading: &Reading,
    changes: &[Change],
    made: &[Destination],
    unwanted: &[&FolderEdit],
) -> (Tree, Vec<usize>) {
    let mut arena = Arena::default();
    arena.load(&Folder::default(), &reading.tree.roots, reading);
    for change in changes {
        arena.take_out(change);
    }
    for slot in &mut arena.slots {
        slot.children.retain(|child| !matches!(child, Child::Vacant));
    }
    for change in changes.iter().filter(|change| change.kind != Kind::Retitle) {
        if let Some(to) = &change.to {
            let folder = arena.find_or_make(to, &reading.tree);
            let children = &mut arena.slots[folder].children;
            let index = to.index.unwrap_or(usize::MAX).min(children.len());
            children.insert(index, Child::Leaf(Node::Link(titled(change))));
        }
    }
    for to in made {
        arena.find_or_make(to, &reading.tree);
    }
    let unwanted: HashSet<_> = unwanted.iter().map(|edit| (Some(&edit.path), &edit.key)).collect();
    for (slot, entry) in arena.slots.iter_mut().zip(&reading.outline.folders) {
        slot.goes_if_empty |= unwanted.contains(&(entry.path.as_ref(), &entry.key));
    }
    let mut removed = Vec::new();
    let roots = arena.unload(TOP, state, &mut removed);
    removed.retain(|folder| !reading.outline.folders[*folder].is_held);
    (Tree { roots, family: reading.tree.family }, removed)
}

fn titled(change: &Change) -> Arc<Link> {
    match &change.new_title {
        Some(title) => Arc::new(Link { title: title.clone(), ..(*change.link).clone() }),
        None => change.link.clone(),
    }
}

/// The tree with its folders numbered as in the outline, and then the new ones.
#[derive(Default)]
struct Arena {
    slots: Vec<Slot>,
    /// By parent, name and store: the first such folder, and each by its key.
    subfolders: HashMap<(usize, Text, bool, Option<Text>), usize>,
}

struct Slot {
    /// Without its children.
    folder: Folder,
    children: Vec<Child>,
    goes_if_empty: bool,
}

enum Child {
    Leaf(Node),
    Folder(usize),
    Vacant,
}

impl Arena {
    fn load(&mut self, folder: &Folder, nodes: &[Node], reading: &Reading) -> usize {
        let own = self.push(folder.without_children());
        for node in nodes {
            let child = match node {
                Node::Folder(folder) => {
                    let slot = self.load(folder, &folder.children, reading);
                    let entry = &reading.outline.folders[slot];
                    for key in [None, Some(entry.key.clone())] {
                        self.subfolders
                            .entry((own, folder.title.clone(), entry.in_account, key))
                            .or_insert(slot);
                    }
                    Child::Folder(slot)
                }
                leaf => Child::Leaf(leaf.clone()),
            };
            self.slots[own].children.push(child);
        }
        own
    }

    fn push(&mut self, folder: Folder) -> usize {
        self.slots.push(Slot { folder, children: Vec::new(), goes_if_empty: false });
        self.slots.len() - 1
    }

    /// Retitles the change's copy where it stands, or leaves a gap there.
    fn take_out(&mut self, change: &Change) {
        let Some(from) = &change.from else { return };
        let slot = &mut self.slots[from.parent];
        if change.kind == Kind::Retitle {
            slot.children[from.index] = Child::Leaf(Node::Link(titled(change)));
            return;
        }
        slot.children[from.index] = Child::Vacant;
        // A folder that gives its twin's links back was there before they came.
        let is_back_to_twin =
            change.to.as_ref().is_some_and(|to| to.folder == from.folder && to.twin.is_some());
        slot.goes_if_empty |= !is_back_to_twin;
    }

    fn find_or_make(&mut self, to: &Destination, tree: &Tree) -> usize {
        let mut parent = TOP;
        for (depth, name) in to.folder.iter().flat_map(|path| path.names()).enumerate() {
            let key =
                to.twin.as_ref().filter(|twin| twin.depth == depth).map(|twin| twin.key.clone());
            let wanted = (parent, Text::from(name), to.in_account, key);
            parent = match self.subfolders.get(&wanted) {
                Some(found) => *found,
                None => {
                    let role = tree.role_of(name).filter(|_| parent == TOP);
                    let in_account = to.in_account && parent == TOP;
                    let made =
                        self.push(Folder { role, in_account, ..Folder::named(name, Vec::new()) });
                    self.slots[parent].children.push(Child::Folder(made));
                    self.subfolders
                        .entry((parent, name.into(), to.in_account, None))
                        .or_insert(made);
                    self.subfolders.insert(wanted, made);
                    made
                }
            };
        }
        parent
    }

    /// The children of a slot, less the folders that were emptied.
    fn unload(&mut self, own: usize, state: &State, removed: &mut Vec<usize>) -> Vec<Node> {
        let mut nodes = Vec::new();
        for child in std::mem::take(&mut self.slots[own].children) {
            match child {
                Child::Leaf(Node::Link(link)) => nodes.push(Node::Link(state.annotated(link))),
                Child::Leaf(leaf) => nodes.push(leaf),
                Child::Folder(slot) => {
                    let children = self.unload(slot, state, removed);
                    let Slot { folder, goes_if_empty, .. } = &mut self.slots[slot];
                    let is_empty = children.iter().all(|node| matches!(node, Node::Separator(_)));
                    if is_empty && *goes_if_empty && folder.role.is_none() {
                        removed.push(slot);
                        self.slots[own].goes_if_empty = true;
                    } else {
                        nodes.push(Folder { children, ..std::mem::take(folder) }.into());
                    }
                }
                Child::Vacant => {}
            }
        }
        nodes
    }
}
