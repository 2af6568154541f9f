//! A Chromium profile that a test edits as a person would. Each copy keeps its id and date.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{World, read_json};

pub const BAR: &str = "Bookmarks bar";
pub const HOLDING: &str = "Other bookmarks/Dropped (bookmarks-lifecycle)";

#[derive(Clone, Debug)]
pub struct Saved {
    pub id: u64,
    /// From its root. `|` stands for a `/` in a name, and `#2` ends the name of a twin.
    pub folder: String,
    pub title: String,
    /// Empty for an entry that only makes its folder.
    pub url: String,
}

pub struct Browser {
    profile: PathBuf,
    pub links: Vec<Saved>,
    last_id: u64,
}

impl Browser {
    /// Each link is a folder and a URL. A folder that names no root is under "Other bookmarks".
    pub fn new(world: &World, profile: &str, links: &[(&str, &str)]) -> Browser {
        let mut browser = Browser { profile: world.path(profile), links: Vec::new(), last_id: 100 };
        links.iter().for_each(|(folder, url)| browser.add(folder, url));
        browser.save();
        browser
    }

    /// Its title is the end of its URL.
    pub fn add(&mut self, folder: &str, url: &str) {
        self.last_id += 1;
        let title = url.trim_end_matches('/').rsplit('/').next().unwrap().into();
        self.links.push(Saved { id: self.last_id, folder: rooted(folder), title, url: url.into() });
        self.save();
    }

    /// Changes the first copy of `url`.
    pub fn edit(&mut self, url: &str, change: impl FnOnce(&mut Saved)) {
        change(self.links.iter_mut().find(|link| link.url == url).unwrap());
        self.save();
    }

    pub fn drag(&mut self, url: &str, folder: &str) {
        self.edit(url, |link| link.folder = rooted(folder));
    }

    pub fn delete(&mut self, is_deleted: impl Fn(&Saved) -> bool) {
        self.links.retain(|link| !is_deleted(link));
        self.save();
    }

    /// `folder: title` for each link outside the holding folder, sorted.
    pub fn listing(&self) -> Vec<String> {
        let shown = self
            .links
            .iter()
            .filter(|link| !link.folder.starts_with(HOLDING) && !link.url.is_empty());
        let line = |link: &Saved| {
            format!("{}: {}", link.folder.trim_start_matches("Other bookmarks/"), link.title)
        };
        let mut lines: Vec<_> = shown.map(line).collect();
        lines.sort();
        lines
    }

    /// Does what the apply page would. The page itself is tested in tests/outside/.
    pub fn click(&mut self, export: &Value) {
        for change in page_plan(export)["changes"].as_array().unwrap() {
            let path = |key: &str| {
                let names = change[key]["names"].as_array().unwrap().iter();
                names
                    .map(|name| name.as_str().unwrap().replace('/', "|"))
                    .collect::<Vec<_>>()
                    .join("/")
            };
            let link = self
                .links
                .iter_mut()
                .find(|link| change["id"].as_str() == Some(&link.id.to_string()));
            match (change["kind"].as_str().unwrap(), link) {
                ("drop", Some(link)) => link.folder = format!("{HOLDING}/{}", path("from")),
                ("retitle", Some(link)) => link.title = change["newTitle"].as_str().unwrap().into(),
                ("move" | "put-back" | "add", Some(link)) => link.folder = path("to"),
                ("put-back" | "add" | "make-folder", None) => {
                    self.add(&path("to"), change["url"].as_str().unwrap());
                    self.links.last_mut().unwrap().title = change["title"].as_str().unwrap().into();
                }
                ("remove-folder", _) => {
                    self.links.retain(|link| !link.url.is_empty() || link.folder != path("from"))
                }
                other => panic!("{other:?}"),
            }
        }
        self.save();
    }

    fn save(&self) {
        let mut roots = [BAR, "Other bookmarks"].map(|name| folder(name, name));
        for link in &self.links {
            let mut names = link.folder.split('/');
            let mut node = &mut roots[usize::from(names.next() != Some(BAR))];
            for name in names {
                let guid = format!("{}/{name}", node["guid"].as_str().unwrap());
                let children = node["children"].as_array_mut().unwrap();
                let index =
                    children.iter().position(|child| child["guid"] == guid).unwrap_or_else(|| {
                        children.push(folder(name, &guid));
                        children.len() - 1
                    });
                node = &mut children[index];
            }
            let Saved { id, title, url, .. } = link;
            let added = (13_200_000_000 + id * 3600) * 1_000_000;
            let entry = json!({"type": "url", "id": id.to_string(), "guid": format!("guid-{id}"), "name": title, "url": url, "date_added": added.to_string()});
            node["children"].as_array_mut().unwrap().extend((!url.is_empty()).then_some(entry));
        }
        fs::create_dir_all(&self.profile).unwrap();
        let file = json!({"version": 1, "roots": {"bookmark_bar": roots[0], "other": roots[1]}});
        fs::write(self.profile.join("Bookmarks"), file.to_string()).unwrap();
    }
}

pub fn page_plan(export: &Value) -> Value {
    read_json(Path::new(export["applyPath"].as_str().unwrap()).join("plan.json"))
}

fn folder(name: &str, guid: &str) -> Value {
    json!({"type": "folder", "name": name.trim_end_matches("#2").replace('|', "/"), "guid": guid, "children": []})
}

fn rooted(folder: &str) -> String {
    if folder.starts_with(BAR) || folder.starts_with("Other bookmarks") {
        folder.into()
    } else {
        format!("Other bookmarks/{folder}")
    }
}
