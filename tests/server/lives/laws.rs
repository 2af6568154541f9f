//! Laws 1, 2 and 4, judged from the browser and from the replies.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use super::Life;
use super::hands::Expectations;
use crate::world::browser::{Browser, OTHER, TOOLBAR, Tag};
use crate::world::column;
use crate::world::page::{list, number};

/// What the person has decided, and about which copies.
#[derive(Default)]
pub struct Decisions {
    /// By the id of the event that dropped them.
    drops: HashMap<String, HashSet<Tag>>,
    /// What there was when further copies were to be removed.
    removable: HashSet<Tag>,
    /// The folders that there were when some folder was dropped, merged or tidied away.
    removable_folders: HashSet<Tag>,
    /// The folders that have held something.
    filled: HashSet<Tag>,
}

/// The event by which an item is dropped, if it is.
fn standing_drop(item: &Value) -> Option<&str> {
    drop_at_end_of(list(&item["history"]))
}

fn drop_at_end_of(mut history: &[Value]) -> Option<&str> {
    while let Some(undone) = history.last()?.get("undoOf") {
        history = &history[..history.iter().position(|event| event["eventId"] == *undone)?];
    }
    history.last().filter(|event| event["state"] == "lapsed")?["eventId"].as_str()
}

fn items(state: &Value) -> impl Iterator<Item = &Value> {
    let all = state["items"].as_object().unwrap().values();
    all.filter(|item| item["changes"]["retired"].is_null())
}

/// Whether a copy that the browser has at `url` may be one of the item's, by a change that waits.
fn is_of(item: &Value, url: &str, state: &Value) -> bool {
    item["url"] == url || details(state).any(|it| it["url"] == item["url"] && it["seenUrl"] == url)
}

/// What waiting changes have made of the URL of some copy that the browser has at `url`.
fn wanted_urls<'a>(url: &'a str, state: &'a Value) -> impl Iterator<Item = &'a str> {
    details(state).filter(move |it| it["seenUrl"] == url).filter_map(|it| it["url"].as_str())
}

fn details(state: &Value) -> impl Iterator<Item = &Value> {
    let nodes = state["trees"]["chrome:Default"]["nodes"].as_array().into_iter().flatten();
    nodes.map(|node| &node["detail"])
}

fn is_readdressed(from: &str, to: &str, state: &Value) -> bool {
    details(state).any(|it| it["url"] == to && (it["firstUrl"] == from || it["seenUrl"] == from))
}

/// Its standing drop, and each that another link's verdict has overtaken by taking its address.
fn drops_in_force(item: &Value) -> impl Iterator<Item = &str> {
    let joins = item["changes"]["joins"].as_array().into_iter().flatten();
    let overtaken =
        joins.filter_map(|join| drop_at_end_of(&list(&item["history"])[..number(join)]));
    standing_drop(item).into_iter().chain(overtaken)
}

impl Decisions {
    pub fn allow(&mut self, arguments: &Value, browser: &Browser) {
        let mentions =
            |words: &[&str]| words.iter().any(|word| arguments.to_string().contains(word));
        if mentions(&["remove", "repeats", "copies", "mirrored", "duplicates"]) {
            self.removable.extend(0..browser.nodes.len());
        }
        if mentions(&["-folders", "fromFolder", "\"folder\""]) {
            self.removable_folders.extend(0..browser.nodes.len());
        }
    }

    pub fn note_drops(&mut self, state: &Value, browser: &Browser) {
        for (item, event) in items(state).filter_map(|item| Some((item, standing_drop(item)?))) {
            let copies =
                (0..browser.nodes.len()).filter(|tag| is_of(item, &browser.nodes[*tag].url, state));
            self.drops.entry(event.into()).or_insert_with(|| copies.collect());
        }
    }

    /// The person has had the last word on it.
    pub fn reprieve(&mut self, tag: Tag) {
        self.drops.values_mut().for_each(|copies| _ = copies.remove(&tag));
        self.removable.remove(&tag);
    }

    /// Law 1: nothing undecided leaves.
    pub fn check_departures(
        &mut self,
        state: &Value,
        before: &Browser,
        after: &Browser,
        expectations: &Expectations,
    ) {
        self.filled.extend(
            before.open().into_iter().filter(|tag| !before.nodes[*tag].children.is_empty()),
        );
        let staying = after.open();
        for tag in before
            .open()
            .into_iter()
            .filter(|tag| !staying.contains(tag) && expectations.is_theirs(*tag))
        {
            let node = &before.nodes[tag];
            if node.is_link() {
                let its_items = || items(state).filter(|item| is_of(item, &node.url, state));
                let is_dropped = its_items()
                    .flat_map(drops_in_force)
                    .any(|it| self.drops.get(it).is_some_and(|tags| tags.contains(&tag)));
                let is_alike = |other: &Tag| {
                    let url = &after.nodes[*other].url;
                    *url == node.url
                        || before.nodes.get(*other).is_some_and(|it| it.url == node.url)
                        || is_readdressed(&node.url, url, state)
                        || wanted_urls(&node.url, state)
                            .any(|it| it == url || is_readdressed(it, url, state))
                };
                let has_survivor = staying.iter().any(is_alike);
                assert!(
                    is_dropped || (has_survivor && self.removable.contains(&tag)),
                    "law 1: {} ({tag}) has left",
                    node.title
                );
            } else if node.is_folder() {
                assert!(
                    self.filled.contains(&tag) || self.removable_folders.contains(&tag),
                    "law 1: the empty {tag} has left"
                );
            }
        }
    }
}

/// The whole tree, less the holding folder.
pub fn shape(browser: &Browser) -> String {
    fn contents(browser: &Browser, folder: Tag) -> String {
        let word = |tag: &Tag| match &browser.nodes[*tag] {
            node if node.is_folder() => format!("{}[{}]", node.title, contents(browser, *tag)),
            node if node.is_link() => format!("{}<{}> ", node.title, node.url),
            _ => "| ".into(),
        };
        browser.nodes[folder]
            .children
            .iter()
            .filter(|tag| Some(**tag) != browser.holding)
            .map(word)
            .collect()
    }
    format!("Bookmarks bar[{}]{}", contents(browser, TOOLBAR), contents(browser, OTHER))
}

/// The same of an HTML file that the server has written.
pub fn shape_of_file(path: &Value, browser: &Browser) -> String {
    let holding = browser.holding.map(|tag| browser.nodes[tag].title.as_str());
    let text = std::fs::read_to_string(path.as_str().unwrap()).unwrap();
    let (mut shape, mut shown) = (String::new(), Vec::new());
    for line in text.lines().map(str::trim) {
        let title = line
            .rsplit_once("</")
            .and_then(|(open, _)| open.rsplit_once('>'))
            .map_or("", |(_, title)| title);
        let is_hidden = shown.contains(&None);
        if line.starts_with("<DT><H3") {
            shown.push((Some(title) != holding).then_some(title != "Other bookmarks"));
            if !is_hidden && shown.last() == Some(&Some(true)) {
                shape += &format!("{title}[");
            }
        } else if line.starts_with("</DL>") && shown.pop() == Some(Some(true)) && !is_hidden {
            shape += "]";
        } else if line.starts_with("<DT><A") && !is_hidden {
            shape += &format!("{title}<{}> ", line.split('"').nth(1).unwrap());
        } else if line == "<HR>" && !is_hidden {
            shape += "| ";
        }
    }
    shape
}

impl Life {
    /// The tree as the tools show it.
    pub(super) fn shown(&mut self) -> String {
        let saved =
            self.client.call("export_bookmarks", json!({"browser": "chrome", "save": "html"}));
        let shape = shape_of_file(&saved["path"], &self.chrome);
        std::fs::remove_file(saved["path"].as_str().unwrap()).unwrap();
        shape
    }

    fn bookmarks(&mut self) -> Vec<Value> {
        let mut export = self.client.call("export_bookmarks", json!({"browser": "chrome"}));
        serde_json::from_value(export["profiles"][0]["bookmarks"].take()).unwrap_or_default()
    }

    /// Law 2, for `browse`, search and `list_layer`. They may still show what is dropped.
    pub(super) fn check_that_the_listings_agree(&mut self) {
        let (state, bookmarks) = (self.world.state(), self.bookmarks());
        let undropped = items(&state).filter(|item| standing_drop(item).is_none());
        let ids: HashMap<_, _> = undropped
            .map(|item| (item["url"].as_str().unwrap(), &item["id"].as_str().unwrap()[..6]))
            .collect();

        let (mut expected, mut listed) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
        for bookmark in &bookmarks {
            let [folder, title, url] =
                ["folder", "title", "url"].map(|key| bookmark[key].as_str().unwrap());
            if let Some(id) = ids.get(url).filter(|_| listed.insert((folder, url))) {
                expected.entry(folder.to_owned()).or_default().push(format!("{id} {title}"));
            }
        }
        // One whose URL has been saved again shows even before an intake.
        let is_retired = |line: &str| {
            let mut all = state["items"].as_object().unwrap().iter();
            all.any(|(id, item)| {
                id.starts_with(&line[..6]) && item["changes"]["retired"].is_object()
            })
        };
        let mut browsed = BTreeMap::<_, Vec<_>>::new();
        for group in
            list(&self.client.call("browse", json!({"where": {"source": "chrome"}}))["groups"])
        {
            for line in list(&group["links"])
                .iter()
                .map(|line| line.as_str().unwrap())
                .filter(|line| !line.ends_with("[dropped]") && !is_retired(line))
            {
                browsed
                    .entry(group["folder"].as_str().unwrap().to_owned())
                    .or_default()
                    .push(line.split(" (").next().unwrap().to_owned());
            }
        }
        assert_eq!(browsed, expected, "law 2: browse");

        let search = self.client.call(
            "search_bookmarks",
            json!({"query": "example", "browser": "chrome", "limit": 99}),
        );
        let kept = self.client.call("list_layer", json!({"layer": "kept"}));
        let is_only_here = |item: &&Value| {
            column(&state["items"][item["id"].as_str().unwrap()]["sources"], "id")
                == ["chrome:Default"]
        };
        for shown in
            list(&search["results"]).iter().chain(list(&kept["items"]).iter().filter(is_only_here))
        {
            let copies: Vec<_> =
                bookmarks.iter().filter(|bookmark| bookmark["url"] == shown["url"]).collect();
            let is_one_of_them = |key: &str| copies.iter().any(|copy| copy[key] == shown[key]);
            let is_judged = ids.contains_key(shown["url"].as_str().unwrap()) && !copies.is_empty();
            assert!(
                !is_judged || (is_one_of_them("folder") && is_one_of_them("title")),
                "law 2: {shown}"
            );
        }
    }

    pub(super) fn all_that_is_shown(&mut self) -> Shown {
        let (state, bookmarks) = (self.world.state(), self.bookmarks());
        let ledger = &state["trees"]["chrome:Default"];
        let steps = ledger["steps"].as_array().into_iter().flatten();
        let held_back = steps.clone().filter_map(|step| step["act"]["protect"].as_array());
        let held_back: Vec<_> =
            held_back.flatten().map(|id| &ledger["steps"][number(id)]).collect();
        let is_of_unseen_copy = |step: &&Value| {
            step["act"]["drop"].is_string()
                || held_back.contains(step)
                || ledger["nodes"][number(&step["node"])]["made"] == true
        };
        let removed: Vec<_> = (steps.filter(is_of_unseen_copy))
            .map(|step| &ledger["nodes"][number(&step["node"])]["detail"]["url"])
            .collect();
        let facts = |item: &Value| {
            // An undo may be about a copy in another source, one that is not to be there, or a change
            // that a protected folder has held back.
            let are_all_shown = column(&item["sources"], "id") == ["chrome:Default"]
                && !removed.contains(&&item["url"]);
            let copies = bookmarks.iter().filter(|it| are_all_shown && it["url"] == item["url"]);
            let copies = copies.map(|copy| json!([copy["folder"], copy["title"], copy["tags"]]));
            (item["id"].as_str().unwrap().to_owned(), (item["state"].clone(), copies.collect()))
        };
        Shown { items: items(&state).map(facts).collect(), tree: self.shown() }
    }

    /// Law 4: what is refused is left as it was, and what is counted comes back.
    pub(super) fn check_that_the_reply_is_true(&mut self, reply: &Value, before: &Shown) {
        let after = self.all_that_is_shown();
        if reply["count"] == 0 && reply.get("withdrawnCount").is_none() {
            return assert_eq!(after, *before, "law 4: nothing was counted");
        }
        let results = list(&reply["results"]);
        for result in results.iter().filter(|result| result["ok"] == true) {
            let Some(id) = result["itemId"].as_str() else { continue };
            if results.iter().filter(|other| other["itemId"] == id).count() > 1 {
                continue;
            }
            // With its address it has taken another id.
            let Some((layer, copies)) = after.items.get(id) else { continue };
            if result.get("newEventId").is_some() {
                assert_eq!(*layer, result["to"], "law 4: {result}");
            } else if !copies.is_empty()
                && result.get("withdrawn").is_none()
                && !self.placed.contains(&result["itemId"])
            {
                let has_changed =
                    after.items.get(id) != before.items.get(id) || after.tree != before.tree;
                assert!(has_changed, "law 4: nothing came back of {result}");
            }
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Shown {
    /// By id: each item's layer, and its copies with their tags.
    items: BTreeMap<String, (Value, Vec<Value>)>,
    tree: String,
}
