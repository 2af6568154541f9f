//! All that the server shows at one moment. Looking costs several calls, so a life keeps its view
//! until it makes a call that may change something, or edits the browser.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::life::Life;
use super::shown::Tree;
use crate::world::STATE;

pub struct View {
    /// The tree as it is to be.
    pub tree: Tree,
    pub bookmarks: Vec<Bookmark>,
    pub record: Record,
    /// The ids of the rules that `overview` lists.
    pub rules: Vec<String>,
}

/// One link of `export_bookmarks`.
#[derive(Debug, Deserialize, PartialEq)]
pub struct Bookmark {
    pub folder: String,
    pub title: String,
    pub url: String,
    #[serde(default)]
    pub tags: Vec<String>,
}

/// The part of state.json that the model may read: the verdicts, and not where anything is to be.
#[derive(Deserialize)]
pub struct Record {
    pub revision: Value,
    pub items: BTreeMap<String, Item>,
}

#[derive(Deserialize)]
pub struct Item {
    pub url: String,
    pub state: String,
    pub sources: Vec<Source>,
    pub history: Vec<Event>,
    #[serde(default)]
    changes: Changes,
}

#[derive(Deserialize)]
pub struct Source {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    pub event_id: String,
    pub at: String,
    state: String,
    by: String,
    undo_of: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Changes {
    retired: Option<Value>,
    joins: Vec<usize>,
}

/// The event by which a history ends in `lapsed`, once each undo has cancelled what it undid.
fn lapse_at_end_of(mut history: &[Event]) -> Option<&Event> {
    while let Some(undone) = &history.last()?.undo_of {
        history = &history[..history.iter().position(|event| event.event_id == *undone)?];
    }
    history.last().filter(|event| event.state == "lapsed")
}

fn drop_at_end_of(history: &[Event]) -> Option<&Event> {
    lapse_at_end_of(history).filter(|event| event.by != "expiry")
}

impl Item {
    pub fn standing_drop(&self) -> Option<&Event> {
        drop_at_end_of(&self.history)
    }

    /// Its standing drop, and each that another link's verdict has overtaken by taking its address.
    pub fn drops_in_force(&self) -> impl Iterator<Item = &Event> {
        let joins = self.changes.joins.iter();
        let overtaken = joins.filter_map(|join| drop_at_end_of(&self.history[..*join]));
        self.standing_drop().into_iter().chain(overtaken)
    }

    pub fn has_timed_out(&self) -> bool {
        lapse_at_end_of(&self.history).is_some_and(|event| event.by == "expiry")
    }

    /// How many of its events come from calls such as `save_links`, `decide` or `undo`.
    pub fn events_by_calls(&self) -> usize {
        self.history.iter().filter(|event| event.by == "mcp-client").count()
    }

    /// All of its copies have been given another address.
    pub fn is_retired(&self) -> bool {
        self.changes.retired.is_some()
    }

    pub fn is_only_in(&self, browser: &str) -> bool {
        self.sources.iter().all(|source| source.id.starts_with(browser))
    }
}

impl Record {
    pub fn live_items(&self) -> impl Iterator<Item = (&String, &Item)> {
        self.items.iter().filter(|(_, item)| !item.is_retired())
    }

    pub fn item_at(&self, url: &str) -> Option<(&String, &Item)> {
        self.live_items().find(|(_, item)| item.url == url)
    }
}

impl View {
    pub fn copies_at(&self, url: &str) -> Vec<&Bookmark> {
        self.bookmarks.iter().filter(|bookmark| bookmark.url == url).collect()
    }
}

impl Life {
    pub fn view(&mut self) -> Rc<View> {
        if let Some(view) = &self.view {
            return view.clone();
        }
        let browser = self.source();
        let saved =
            self.client.call("export_bookmarks", json!({"browser": browser, "save": "html"}));
        let tree = Tree::read(&saved["path"], &self.browser);
        std::fs::remove_file(saved["path"].as_str().unwrap()).unwrap();
        let mut listed = self.client.call("export_bookmarks", json!({"browser": browser}));
        let bookmarks = serde_json::from_value(listed["profiles"][0]["bookmarks"].take());
        let (rules, record) = (self.listed_rules(), self.record());
        let view = View { tree, bookmarks: bookmarks.unwrap_or_default(), record, rules };
        self.copies.note_shown(&view.tree, &self.browser);
        self.view.insert(Rc::new(view)).clone()
    }

    fn listed_rules(&mut self) -> Vec<String> {
        if !self.rules.were_ever_made() {
            return Vec::new();
        }
        let overview = self.client.call("overview", json!({}));
        let rules = overview["rules"].as_array().into_iter().flatten();
        rules.map(|rule| rule["ruleId"].as_str().unwrap().into()).collect()
    }

    pub fn record(&self) -> Record {
        serde_json::from_slice(&std::fs::read(self.world.path(STATE)).unwrap()).unwrap()
    }
}
