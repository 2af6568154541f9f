//! Which of the browser's nodes the server means, in a listing or in a plan.
//!
//! A change of title or address shows in the listings long before it reaches the browser. Each
//! link of a life has a title of its own, which only its exact repeats share, so the model follows
//! a link by the titles that it has had or was asked to have.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::shown::Tree;
use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};
use crate::world::page::{list, number};

#[derive(Default)]
pub struct Copies {
    titles: HashSet<(Tag, String)>,
    /// Each title that a request gave to a link, with a title that its URL had then.
    retitlings: Vec<(String, String)>,
    /// Every address that a link has had or has been shown with.
    addresses: HashSet<(Tag, String)>,
    /// The same by title, which also serves for a link that is yet to be added.
    addresses_by_title: HashMap<String, HashSet<String>>,
    first_addresses: HashMap<Tag, String>,
    /// Those that the latest listing showed.
    shown: HashMap<Tag, Vec<String>>,
    /// Each node with every folder that it has been in.
    homes: HashSet<(Tag, Tag)>,
    /// What the person deleted, and whether an undo may return it all the same.
    deleted: HashMap<Tag, bool>,
    /// What a click has added.
    added: HashSet<Tag>,
    /// The titles of the links that a merge is to add. Each is a new node, also if an earlier merge
    /// added the same link and that has left, because an undo may still return the earlier one.
    merged: HashSet<String>,
}

/// The nodes that one change of a plan may be about: none for a new one, and several only if the
/// change makes anew one of several deleted nodes that looked alike.
pub type Candidates = Vec<Tag>;

impl Copies {
    pub fn note_browser(&mut self, browser: &Browser) {
        for tag in browser.all() {
            let node = &browser.nodes[tag];
            self.titles.insert((tag, node.title.clone()));
            self.addresses.insert((tag, node.url.clone()));
            self.first_addresses.entry(tag).or_insert_with(|| node.url.clone());
            self.homes.extend(node.parent.map(|parent| (tag, parent)));
        }
    }

    pub fn note_retitling(&mut self, shown: &Tree, url: &str, title: &str, browser: &Browser) {
        self.retitlings
            .extend(shown.titles_at(url).iter().map(|old| (title.into(), (*old).into())));
        self.titles.extend(self.at(url, browser).into_iter().map(|tag| (tag, title.into())));
    }

    pub fn note_deleted(&mut self, tag: Tag, may_return: bool) {
        self.deleted.insert(tag, may_return);
    }

    pub fn was_deleted(&self, tag: Tag) -> bool {
        self.deleted.contains_key(&tag)
    }

    pub fn note_added(&mut self, tag: Tag, browser: &Browser) {
        self.added.insert(tag);
        self.deleted.remove(&tag);
        self.merged.remove(&browser.nodes[tag].title);
        let addresses: Vec<_> =
            self.addresses_of_title(&browser.nodes[tag].title).cloned().collect();
        self.addresses.extend(addresses.into_iter().map(|url| (tag, url)));
    }

    pub fn note_merge(&mut self, before: &Tree, after: &Tree) {
        let is_new = |title: &String| before.links().all(|link| link.title != *title);
        self.merged.extend(after.links().map(|link| link.title.clone()).filter(is_new));
    }

    pub fn addresses_of_title(&self, title: &str) -> impl Iterator<Item = &String> {
        self.addresses_by_title.get(title).into_iter().flatten()
    }

    pub fn first_address(&self, tag: Tag) -> &str {
        &self.first_addresses[&tag]
    }

    pub fn note_shown(&mut self, tree: &Tree, browser: &Browser) {
        self.shown.clear();
        for link in tree.links() {
            self.addresses_by_title.entry(link.title.clone()).or_default().insert(link.url.clone());
            let tags: Vec<_> =
                self.titled(&link.title).filter(|tag| browser.nodes[*tag].is_link()).collect();
            // If only one of two repeats is shown, either may be the one that is out of sight.
            let are_all_shown =
                tree.links().filter(|it| it.title == link.title).count() >= tags.len();
            for tag in tags {
                if are_all_shown {
                    self.shown.entry(tag).or_default().push(link.url.clone());
                }
                self.addresses.insert((tag, link.url.clone()));
            }
        }
    }

    pub fn titled(&self, title: &str) -> impl Iterator<Item = Tag> + use<> {
        let mut names = vec![title];
        for (new, old) in self.retitlings.iter().rev() {
            if names.contains(&&**new) {
                names.push(old);
            }
        }
        let tags = self.titles.iter().filter(|(_, known)| names.contains(&&**known));
        tags.map(|(tag, _)| *tag).collect::<HashSet<_>>().into_iter()
    }

    pub fn has_been_in(&self, tag: Tag, folder: Tag) -> bool {
        self.homes.contains(&(tag, folder))
    }

    pub fn addresses_of(&self, tag: Tag) -> impl Iterator<Item = &str> {
        self.addresses.iter().filter(move |(it, _)| *it == tag).map(|(_, url)| &**url)
    }

    /// Whether the link has this URL, or is to have it. One that is out of sight may have any of
    /// its addresses.
    pub fn is_at(&self, tag: Tag, url: &str, browser: &Browser) -> bool {
        browser.nodes[tag].url == url
            || match self.shown.get(&tag) {
                Some(urls) => urls.iter().any(|shown| shown == url),
                None => self.addresses_of(tag).any(|known| known == url),
            }
    }

    pub fn at(&self, url: &str, browser: &Browser) -> HashSet<Tag> {
        (0..browser.nodes.len()).filter(|tag| self.is_at(*tag, url, browser)).collect()
    }

    /// For each change of a plan that was just exported.
    pub fn subjects(&self, plan: &Value, browser: &Browser) -> Vec<Candidates> {
        let alive = browser.all();
        let locate = |sought: &Value| match sought["role"].as_str() {
            Some(role) => vec![if role == "toolbar" { TOOLBAR } else { OTHER }],
            None => alive
                .iter()
                .copied()
                .filter(|it| sought["id"] == browser.extension_id(*it))
                .collect(),
        };
        let mut found: Vec<Candidates> = list(&plan["nodes"]).iter().map(locate).collect();
        let mut gone: Vec<_> = (0..browser.nodes.len()).filter(|it| !alive.contains(it)).collect();
        for change in list(&plan["changes"]) {
            let at = number(&change["node"]);
            if plan["nodes"][at]["absent"] == true && change["to"].is_u64() {
                found[at] = self.likeliest(&gone, change, plan, &found, browser);
                gone.retain(|tag| found[at].first() != Some(tag));
            }
        }
        list(&plan["changes"]).iter().map(|it| found[number(&it["node"])].clone()).collect()
    }

    /// Those of the deleted nodes that best fit a change which makes something anew.
    fn likeliest(
        &self,
        gone: &[Tag],
        change: &Value,
        plan: &Value,
        found: &[Candidates],
        browser: &Browser,
    ) -> Candidates {
        let seen = |change: &Value| &plan["nodes"][number(&change["node"])];
        let named = |change: &Value| self.titled(seen(change)["title"].as_str().unwrap());
        let is_link = |change: &&Value| seen(change)["type"] == "link";
        let arrivals = list(&plan["changes"]).iter().filter(|it| it["to"] == change["node"]);
        let contents: Vec<_> = arrivals.filter(is_link).flat_map(named).collect();
        let namesakes: Vec<_> = named(change).collect();
        let fit = |tag: Tag| {
            let node = &browser.nodes[tag];
            let has_title = namesakes.contains(&tag);
            let was_there =
                found[number(&change["to"])].iter().any(|to| self.has_been_in(tag, *to));
            let held_them = contents.iter().any(|link| self.has_been_in(*link, tag));
            // A folder that comes back under a new name was moved, so its former place says nothing.
            let is_in_its_place = was_there && (has_title || !node.is_folder());
            let signs =
                usize::from(has_title) + usize::from(is_in_its_place) + usize::from(held_them);
            let can_return = self.deleted.get(&tag) != Some(&false);
            let is_possible = match seen(change)["type"].as_str().unwrap() {
                _ if change["kind"] == "add" && !self.added.contains(&tag) => false,
                "link" if change["kind"] == "add" && self.merged.contains(&node.title) => false,
                "link" => node.is_link() && has_title && can_return,
                "folder" => node.is_folder() && (has_title || held_them),
                _ => node.url == SEPARATOR && was_there && can_return,
            };
            if is_possible { signs } else { 0 }
        };
        let best = gone.iter().map(|tag| fit(*tag)).max().unwrap_or(0);
        gone.iter().copied().filter(|tag| best > 0 && fit(*tag) == best).collect()
    }
}
