//! A browser's tree less what was dropped.

use crate::lifecycle::{LapsedBy, State};
use crate::model::{Folder, Link, Node, Timestamp, Tree};

/// Leaves out dropped links and the folders that this empties. All else stays as it is.
pub fn prune(tree: &Tree, state: &State, also_timed_out: bool, now: Timestamp) -> Tree {
    let is_removed = |link: &Link| {
        let Some(item) = state.find_url(&link.url).map(|position| state.item(position)) else {
            return false;
        };
        let lapsed_at = match item.lapsed_by() {
            Some(LapsedBy::Drop) => {
                item.standing_decision().map_or(item.entered_at, |drop| drop.at)
            }
            Some(LapsedBy::Expiry) if also_timed_out => item.entered_at,
            _ => return false,
        };
        // Saving a page again after dropping it is a newer word than the drop.
        let is_saved_again =
            link.added_at > item.added_at.max(Some(lapsed_at)) && link.added_at <= Some(now);
        !is_saved_again
    };
    Tree { roots: remaining(&tree.roots, &is_removed), from_firefox: tree.from_firefox }
}

fn remaining(nodes: &[Node], is_removed: &impl Fn(&Link) -> bool) -> Vec<Node> {
    let has_content = |nodes: &[Node]| nodes.iter().any(|node| *node != Node::Separator);
    let kept = nodes.iter().filter_map(|node| match node {
        Node::Link(link) if is_removed(link) => None,
        Node::Folder(folder) => {
            let Folder { title, role, added_at, guid, children } = &**folder;
            let left = remaining(children, is_removed);
            let is_emptied = role.is_none() && has_content(children) && !has_content(&left);
            let folder = Folder {
                title: title.clone(),
                role: *role,
                added_at: *added_at,
                guid: guid.clone(),
                children: left,
            };
            (!is_emptied).then(|| folder.into())
        }
        other => Some(other.clone()),
    });
    kept.collect()
}
