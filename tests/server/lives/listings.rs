//! Law 2 for the listings: `browse`, search, `list_layer` and `export_bookmarks` agree. The first
//! three may also show what is dropped or has timed out.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use super::life::Life;
use super::view::{Item, View};
use crate::world::page::list;

/// The item that a URL has, unless it is dropped.
fn undropped_id<'a>(view: &'a View, url: &str) -> Option<&'a str> {
    let (id, item) = view.record.item_at(url)?;
    item.standing_drop().is_none().then_some(id)
}

impl Life {
    pub fn check_that_the_listings_agree(&mut self) {
        let view = self.view();
        let mut in_html: Vec<_> = view.tree.links().map(|it| (&it.title, &it.url)).collect();
        let mut in_json: Vec<_> = view.bookmarks.iter().map(|it| (&it.title, &it.url)).collect();
        in_html.sort();
        in_json.sort();
        assert_eq!(in_html, in_json, "law 2: the two forms of export_bookmarks");
        let is_taken = |item: &&Item| {
            let is_in_a_batch =
                || self.decisions.is_taken_as_timed_out(item, &self.copies, &self.browser);
            item.has_timed_out() && (is_in_a_batch() || item.drops_in_force().next().is_some())
        };
        let taken = view.record.items.values().filter(is_taken).map(|it| &*it.url).collect();
        self.check_browse(&view, &taken);
        self.check_search_and_layer(&view, &taken);
    }

    /// `taken` has the URLs that have timed out and have a copy that is to leave. The listings
    /// show such a copy as they show any other.
    fn check_browse(&mut self, view: &View, taken: &HashSet<&str>) {
        let (mut expected, mut listed) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
        for bookmark in &view.bookmarks {
            if let Some(id) = undropped_id(view, &bookmark.url)
                && !taken.contains(&*bookmark.url)
                && listed.insert((&bookmark.folder, &bookmark.url))
            {
                let line = format!("{} {}", &id[..6], bookmark.title);
                expected.entry(&*bookmark.folder).or_default().push(line);
            }
        }
        let reply = self.client.call("browse", json!({"where": {"source": self.source()}}));
        let mut browsed = BTreeMap::<_, Vec<_>>::new();
        for group in list(&reply["groups"]) {
            for line in list(&group["links"]).iter().map(|line| line.as_str().unwrap()) {
                let mut items = view.record.items.iter();
                let (_, item) = items.find(|(id, _)| id.starts_with(&line[..6])).unwrap();
                let is_marked = line.ends_with("[dropped]") || line.ends_with("[left by you]");
                // A retired item whose URL has been saved again shows even before an intake.
                if item.is_retired() || taken.contains(&*item.url) {
                    continue;
                }
                let is_dropped = item.standing_drop().is_some();
                assert!(is_marked == is_dropped || item.has_timed_out(), "law 2: {line}");
                if !is_dropped {
                    let lines = browsed.entry(group["folder"].as_str().unwrap()).or_default();
                    lines.push(line.split(" (").next().unwrap().to_owned());
                }
            }
        }
        assert_eq!(browsed, expected, "law 2: browse");
    }

    fn check_search_and_layer(&mut self, view: &View, taken: &HashSet<&str>) {
        let query = json!({"query": "example", "browser": self.source(), "limit": 99});
        let search = self.client.call("search_bookmarks", query);
        let kept = self.client.call("list_layer", json!({"layer": "kept"}));
        let kept_here = list(&kept["items"])
            .iter()
            .filter(|it| view.record.items[it["id"].as_str().unwrap()].is_only_in(self.source()));
        for shown in list(&search["results"]).iter().chain(kept_here) {
            let url = shown["url"].as_str().unwrap();
            let copies = view.copies_at(url);
            if undropped_id(view, url).is_some() && !copies.is_empty() && !taken.contains(url) {
                let has_folder = copies.iter().any(|copy| shown["folder"] == copy.folder);
                let has_title = copies.iter().any(|copy| shown["title"] == copy.title);
                assert!(has_folder && has_title, "law 2: {shown}");
            }
        }
    }
}
