//! Arc's `StorableSidebar.json`. Pinned tabs and favourites are its bookmarks.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{ParseLog, corrupt, invalid_json, too_deep, too_large};
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Folder, Link, Node, Role, Timestamp, Tree};

#[derive(Deserialize)]
struct File {
    sidebar: Sidebar,
}

#[derive(Deserialize)]
struct Sidebar {
    containers: Vec<Lenient<Container>>,
}

/// A value that may have another type than `T`. Arc's lists alternate ids and objects, and one odd
/// value should not make the whole file unreadable.
#[derive(Default, Deserialize)]
#[serde(untagged)]
enum Lenient<T> {
    Expected(T),
    Other(IgnoredAny),
    #[default]
    Absent,
}

impl<T> Lenient<T> {
    fn get(&self) -> Option<&T> {
        if let Lenient::Expected(value) = self { Some(value) } else { None }
    }
}

#[derive(Deserialize)]
struct Container {
    items: Vec<Lenient<Item>>,
    #[serde(default)]
    spaces: Vec<Lenient<Space>>,
    #[serde(default, rename = "topAppsContainerIDs")]
    favourites: Vec<Lenient<String>>,
}

/// In both lists, a marker such as `"pinned"` is followed by the id of the container that it marks.
#[derive(Deserialize)]
struct Space {
    title: Option<String>,
    #[serde(default, rename = "containerIDs")]
    containers: Vec<Value>,
    #[serde(default, rename = "newContainerIDs")]
    new_containers: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: String,
    #[serde(default)]
    title: Lenient<String>,
    #[serde(default)]
    children_ids: Lenient<Vec<String>>,
    #[serde(default)]
    created_at: Value,
    #[serde(default)]
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    tab: Lenient<Tab>,
    list: Option<IgnoredAny>,
    item_container: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tab {
    #[serde(rename = "savedURL")]
    saved_url: Lenient<String>,
    saved_title: Lenient<String>,
    time_last_active_at: Value,
}

pub fn parse(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    // Unlike the other JSON formats, this one is parsed into memory whole, so its size is checked.
    if has_too_many_values(text.as_bytes()) {
        return Err(too_large(format!("it {TOO_MANY_VALUES}")));
    }
    let file: File = serde_json::from_str(text).map_err(|error| invalid_json(&error))?;
    let container = file.sidebar.containers.iter().find_map(Lenient::get);
    let container = container.ok_or_else(|| corrupt("it has no sidebar items"))?;
    let items = container.items.iter().filter_map(Lenient::get);
    let mut walk = Walk { unvisited: items.clone().map(|item| (&*item.id, item)).collect(), log };

    // The containers of favourites are either listed, or marked as `topApps` themselves.
    let listed = container.favourites.iter().filter_map(Lenient::get).map(String::as_str);
    let marked =
        items.filter(|it| it.data.item_container["containerType"].get("topApps").is_some());
    let favourites = walk.contents(listed.chain(marked.map(|item| &*item.id)))?;
    let favourites = Folder::named("Favorites", favourites);
    let mut roots = vec![Folder { role: Some(Role::Toolbar), ..favourites }.into()];
    for space in container.spaces.iter().filter_map(Lenient::get) {
        let pinned = walk.contents(space.pinned_containers())?;
        roots.push(Folder::named(space.title.as_deref().unwrap_or("Space"), pinned).into());
    }
    Ok(Tree::of(roots))
}

impl Space {
    fn pinned_containers(&self) -> impl Iterator<Item = &str> {
        let is_pinned = |marker: &Value| marker == "pinned" || marker.get("pinned").is_some();
        let pairs = self.containers.windows(2).chain(self.new_containers.windows(2));
        pairs.filter(move |pair| is_pinned(&pair[0])).filter_map(|pair| pair[1].as_str())
    }
}

struct Walk<'a> {
    /// Each item is removed when it is reached, so that a cycle cannot make the walk loop.
    unvisited: HashMap<&'a str, &'a Item>,
    log: &'a mut ParseLog,
}

impl<'a> Walk<'a> {
    /// The joined contents of the containers with these ids.
    fn contents(&mut self, ids: impl Iterator<Item = &'a str>) -> Result<Vec<Node>, Failure> {
        let mut nodes = Vec::new();
        for id in ids {
            if let Some(container) = self.unvisited.remove(id) {
                nodes.append(&mut self.children(container, 1)?);
            }
        }
        Ok(nodes)
    }

    fn children(&mut self, parent: &Item, depth: usize) -> Result<Vec<Node>, Failure> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut nodes = Vec::new();
        for id in parent.children_ids.get().into_iter().flatten() {
            let Some(item) = self.unvisited.remove(id.as_str()) else { continue };
            self.log.admit()?;
            if let Some(tab) = item.data.tab.get() {
                match link(item, tab) {
                    Some(link) => nodes.push(link.into()),
                    None => self.log.skip_entry(),
                }
            }
            let mut children = self.children(item, depth + 1)?;
            if item.data.list.is_some() {
                nodes.push(Folder::named(filled(&item.title).unwrap_or_default(), children).into());
            } else {
                // A split view holds tabs without being a folder.
                nodes.append(&mut children);
            }
        }
        Ok(nodes)
    }
}

fn link(item: &Item, tab: &Tab) -> Option<Link> {
    Some(Link {
        url: filled(&tab.saved_url)?.into(),
        title: filled(&item.title).or(filled(&tab.saved_title)).unwrap_or_default().into(),
        added_at: time(&item.created_at),
        last_used_at: time(&tab.time_last_active_at),
        ..Link::default()
    })
}

fn filled(text: &Lenient<String>) -> Option<&str> {
    text.get().map(String::as_str).filter(|text| !text.is_empty())
}

fn time(value: &Value) -> Option<Timestamp> {
    Timestamp::from_apple(value.as_f64().or_else(|| value.as_str()?.parse().ok())?)
}
