//! Arc's `StorableSidebar.json`. Pinned tabs and favourites are its bookmarks.

use std::collections::HashMap;

use serde_json::Value;

use super::{Notes, corrupt, invalid_json, text_of, too_deep};
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Folder, Link, Node, Reason, Role, Timestamp, Tree};

pub fn parse_bytes(bytes: Vec<u8>, notes: &mut Notes) -> Result<Tree, Failure> {
    parse(&text_of(bytes, notes), notes)
}

pub fn parse(text: &str, notes: &mut Notes) -> Result<Tree, Failure> {
    // Unlike the other formats, the sidebar is parsed whole.
    if has_too_many_values(text.as_bytes()) {
        return Err(Failure::new(Reason::TooLarge, format!("it {TOO_MANY_VALUES}")));
    }
    let file: Value = serde_json::from_str(text).map_err(|error| invalid_json(&error))?;
    let container =
        list(&file["sidebar"]["containers"]).iter().find(|entry| entry["items"].is_array());
    let container = container.ok_or_else(|| corrupt("it has no sidebar items"))?;
    let items =
        list(&container["items"]).iter().filter_map(|item| Some((item["id"].as_str()?, item)));
    let mut sidebar = Sidebar { unvisited: items.collect(), notes };

    let mut favourites = Vec::new();
    for id in list(&container["topAppsContainerIDs"]) {
        favourites.append(&mut sidebar.contents(id)?);
    }
    let mut roots =
        vec![Folder { role: Some(Role::Toolbar), ..Folder::named("Favorites", favourites) }.into()];
    for space in list(&container["spaces"]).iter().filter(|space| space.is_object()) {
        let is_pinned = |marker: &Value| marker == "pinned" || marker.get("pinned").is_some();
        let pairs = ["containerIDs", "newContainerIDs"]
            .into_iter()
            .flat_map(|key| list(&space[key]).windows(2));
        let mut pinned = Vec::new();
        for pair in pairs.filter(|pair| is_pinned(&pair[0])) {
            pinned.append(&mut sidebar.contents(&pair[1])?);
        }
        roots.push(Folder::named(space["title"].as_str().unwrap_or("Space"), pinned).into());
    }
    Ok(Tree::of(roots))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

struct Sidebar<'a> {
    /// Each item is taken out when it is reached, so a cycle ends.
    unvisited: HashMap<&'a str, &'a Value>,
    notes: &'a mut Notes,
}

impl<'a> Sidebar<'a> {
    fn take(&mut self, id: &Value) -> Option<&'a Value> {
        self.unvisited.remove(id.as_str()?)
    }

    fn contents(&mut self, container_id: &Value) -> Result<Vec<Node>, Failure> {
        self.take(container_id).map_or(Ok(Vec::new()), |container| self.children(container, 1))
    }

    fn children(&mut self, parent: &Value, depth: usize) -> Result<Vec<Node>, Failure> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut nodes = Vec::new();
        for id in list(&parent["childrenIds"]) {
            let Some(item) = self.take(id) else { continue };
            self.notes.admit()?;
            let (tab, own_title) =
                (&item["data"]["tab"], item["title"].as_str().filter(|t| !t.is_empty()));
            let time = |value: &Value| {
                Timestamp::from_apple(value.as_f64().or_else(|| value.as_str()?.parse().ok())?)
            };
            if let Some(url) = tab["savedURL"].as_str().filter(|url| !url.is_empty()) {
                nodes.push(Node::Link(Link {
                    url: url.into(),
                    title: own_title.or(tab["savedTitle"].as_str()).unwrap_or_default().into(),
                    added_at: time(&item["createdAt"]),
                    last_used_at: time(&tab["timeLastActiveAt"]),
                    marks: None,
                }));
            } else if tab.is_object() {
                self.notes.skip_entry();
            }
            let mut children = self.children(item, depth + 1)?;
            match item["data"].get("list") {
                Some(_) => {
                    nodes.push(Folder::named(own_title.unwrap_or_default(), children).into())
                }
                // A split view holds tabs without being a folder.
                None => nodes.append(&mut children),
            }
        }
        Ok(nodes)
    }
}
