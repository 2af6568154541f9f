//! The random requests of a life, and making or undoing one.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::life::{FOLDERS, Life, SITES, some_url};
use super::replies::{Batch, BatchKind};
use super::tally::Count;
use super::view::View;
use crate::world::page::list;
use crate::world::request;

#[derive(Clone)]
pub struct Request {
    pub tool: &'static str,
    pub arguments: Value,
}

fn folder_to_save_in(arguments: &Value) -> Option<&str> {
    arguments.get("into").and(arguments["links"][0]["folder"].as_str())
}

impl Life {
    /// One or two ids of items, and one that names nothing.
    fn some_ids(&mut self) -> Vec<Value> {
        let view = self.view();
        let ids: Vec<_> = view.record.items.keys().collect();
        let count = if ids.is_empty() { 0 } else { 1 + self.random.below(2) };
        (0..count).map(|_| json!(self.random.pick(&ids))).chain([json!("unknown")]).collect()
    }

    pub fn some_path(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.random.pick(&["A", "B", "C", "D", "New"]));
        match self.random.below(5) {
            0 => format!("Bookmarks bar/{first}"),
            1 => format!("{first}/{second}"),
            2 => self.random.pick(&["Bookmarks bar", "Other bookmarks"]).into(),
            _ => first.into(),
        }
    }

    pub fn some_request(&mut self) -> Request {
        let (ids, folder, path) = (self.some_ids(), self.random.pick(&FOLDERS), self.some_path());
        let title = format!("r{}", self.log.len());
        let organize = |change: Value| ("organize", json!({"changes": [change]}));
        let (tool, arguments) = match self.random.below(32) {
            0 | 1 => ("sweep", json!({"where": {"ids": ids}, "action": "drop", "redecide": true})),
            2 | 3 => ("sweep", json!({"where": {"folder": folder}, "action": "drop"})),
            4 => ("sweep", json!({"where": {"duplicates": true}, "action": "drop"})),
            5 => {
                let action = self.random.pick(&["keep", "keep", "watch"]);
                ("sweep", json!({"where": {"ids": ids}, "action": action, "redecide": true}))
            }
            6 | 7 => organize(json!({"ids": ids, "toFolder": path})),
            8 | 9 => organize(json!({"fromFolder": folder, "toFolder": path})),
            10 => organize(json!({"ids": [ids[0]], "title": title, "addTags": [title]})),
            11 => organize(json!({"fromFolder": folder, "remove": true})),
            12 => {
                let kinds =
                    ["repeats", "copies", "twin-folders", "empty-folders", "mirrored-folders"];
                ("organize", json!({"tidy": [self.random.pick(&kinds)]}))
            }
            13 => {
                let url = some_url(&mut self.random, SITES + 3);
                ("save_links", json!({"links": [{"url": url, "title": title, "folder": folder}]}))
            }
            14 => ("restore", json!({"ids": ids})),
            15 => (
                "decide",
                json!({"ids": ids, "action": "keep", "toFolder": path, "redecide": true}),
            ),
            16 => {
                let recovery = json!({"fromFolder": "Other bookmarks", "bringBack": true});
                ("organize", json!({"where": {"source": self.source()}, "changes": [recovery]}))
            }
            17..=24 => organize(self.some_reshaping(ids, folder, path)),
            25 | 26 => {
                let url = some_url(&mut self.random, SITES + 9);
                let link = json!({"url": url, "title": title, "folder": path});
                let mut arguments = json!({"links": [link], "into": self.source()});
                if self.random.chance(30) {
                    arguments["action"] = "keep".into();
                }
                ("save_links", arguments)
            }
            27 | 28 => {
                ("organize", json!({"changes": [{"ids": ids, "toFolder": path}], "keep": true}))
            }
            29 | 30 => match self.view().rules.first() {
                Some(rule) if self.random.chance(60) => ("organize", json!({"forgetRule": rule})),
                _ => ("organize", self.some_rule()),
            },
            _ => ("decide", json!({"ids": ids, "action": "drop"})),
        };
        Request { tool, arguments }
    }

    fn some_reshaping(&mut self, ids: Vec<Value>, folder: &str, path: String) -> Value {
        let (end, other) = (self.random.pick(&["first", "last"]), self.some_ids().remove(0));
        let order = self.random.pick(&["title", "site", "newest", "oldest"]);
        let (site, url) =
            (format!("p{}.", self.random.below(SITES)), some_url(&mut self.random, SITES + 9));
        match self.random.below(13) {
            0 => json!({"fromFolder": path, "sortBy": order, "subfolders": true}),
            1 | 2 => json!({"sortBy": order}),
            3 => json!({"ids": ids, "position": end}),
            4 => json!({"ids": ids, "after": other}),
            5 => json!({"fromFolder": path, "position": end}),
            6 => json!({"fromFolder": path, "renameTo": folder}),
            7 | 8 => json!({"ids": [ids[0]], "url": url}),
            9 => json!({"findInUrl": site, "replaceWith": format!("q{}.", self.random.below(2))}),
            10 => json!({"fromFolder": folder, "findInUrl": "//p", "replaceWith": "//q"}),
            _ => json!({"fromFolder": path, "protect": self.random.chance(70)}),
        }
    }

    /// The token of a preview. `None` if the request is refused, or would change nothing.
    fn preview(&mut self, tool: &str, arguments: &Value) -> Option<Value> {
        let reply = self.client.exchange(request(tool, arguments.clone()));
        let mut preview: Value =
            serde_json::from_str(reply["result"]["content"][0]["text"].as_str()?).ok()?;
        (preview["count"] != 0 || preview["rule"].is_string()).then(|| preview["token"].take())
    }

    /// `decide` and `save_links` have no preview, so the call itself refuses a folder that is
    /// protected or could be one of several. Then it returns `None`, and nothing may have changed.
    fn call_to_file(&mut self, tool: &str, arguments: &Value, path: &str) -> Option<Value> {
        let before = self.view();
        self.view = None;
        let reply = self.client.exchange(request(tool, arguments.clone()));
        let Some(refusal) = reply["error"]["message"].as_str() else {
            let text = reply["result"]["content"][0]["text"].as_str().unwrap();
            let reply: Value = serde_json::from_str(text).expect(text);
            self.log.push(format!(
                "{tool} {arguments} -> {} -> {}",
                reply["batchId"], reply["results"]
            ));
            return Some(reply);
        };
        self.log.push(format!("{tool} {arguments} -> {refusal}"));
        if refusal.contains("exists several times") {
            let name = path.split('/').next().unwrap();
            let namesakes =
                before.tree.folders().into_iter().flatten().filter(|it| it.title == name);
            assert!(namesakes.count() > 1, "law 4: {refusal}");
        } else {
            assert!(refusal.contains("protected") && self.has_protected_folders(), "{refusal}");
        }
        assert_eq!(self.view().tree, before.tree, "law 4: a refusal changes nothing");
        None
    }

    /// Returns the batch, if the request made one.
    pub fn ask(&mut self, Request { tool, mut arguments }: Request) -> Option<Value> {
        let before = self.view();
        if matches!(tool, "sweep" | "organize") {
            arguments["confirm"] = self.preview(tool, &arguments)?;
        }
        self.decisions.allow(&arguments, &self.browser);
        let change = &arguments["changes"][0];
        if let (Some(title), Some(id)) = (change["title"].as_str(), change["ids"][0].as_str()) {
            let url = &before.record.items[id].url;
            self.copies.note_retitling(&before.tree, url, title, &self.browser);
        }
        let reply = match arguments["toFolder"].as_str().or(folder_to_save_in(&arguments)) {
            Some(path) => self.call_to_file(tool, &arguments, path)?,
            None => self.call(tool, arguments.clone()),
        };
        self.note_rules(&arguments, &reply, &before);
        if arguments["keep"] == true {
            self.check_what_was_kept(&reply, &before);
        }
        if arguments["into"].is_string() {
            self.check_what_was_saved(&arguments["links"][0], &reply["results"][0], &before);
        }
        let batch = reply["batchId"].clone();
        if arguments["action"] == "drop" {
            let view = self.view();
            self.decisions.note_drops(&view, &self.copies, &self.browser);
        }
        self.note_batch(&batch, before, BatchKind::of(&arguments));
        (!batch.is_null()).then_some(batch)
    }

    /// `organize` with `keep` keeps as many links as it says, and overrules no decision.
    fn check_what_was_kept(&mut self, reply: &Value, before: &View) {
        let after = self.view();
        let mut count = 0;
        for (id, item) in after.record.live_items().filter(|(_, item)| item.state == "kept") {
            let was = before.record.items.get(id);
            if was.is_none_or(|it| it.state != "kept") {
                let is_decided =
                    was.is_some_and(|it| it.state == "watching" || it.standing_drop().is_some());
                assert!(!is_decided, "keep overruled the decision on {}", item.url);
                count += 1;
            }
        }
        assert_eq!(reply["kept"].as_u64().unwrap_or(0), count as u64, "law 4: kept");
        self.tally.add(Count::LinksFiledAndKept, count);
    }

    /// After `save_links` with `into` the browser is to have the page, and no second copy of it.
    fn check_what_was_saved(&mut self, link: &Value, result: &Value, before: &View) {
        let (after, url) = (self.view(), link["url"].as_str().unwrap());
        // An `http` and an `https` address are the same page.
        let page = url.trim_start_matches("https").trim_start_matches("http");
        let [had, has] = [before, &after]
            .map(|view| Vec::from_iter(view.bookmarks.iter().filter(|it| it.url.ends_with(page))));
        assert!(!has.is_empty(), "law 2: {url} is saved, and is not to be in the browser");
        if !had.is_empty() {
            assert!(result["folder"].is_null(), "law 4: {url} is added again");
        } else if let Some(folder) = result["folder"].as_str() {
            assert!(has.iter().any(|copy| copy.folder == folder), "law 4: {result}");
            self.tally.add(Count::LinksSavedIntoTheBrowser, 1);
        }
    }

    /// A merge that is asked for again keeps its id, and is noted again under it.
    pub fn note_batch(&mut self, id: &Value, before: Rc<View>, kind: BatchKind) {
        if !id.is_null() {
            let after = self.view();
            self.batches.push(Batch { id: id.clone(), before, after, kind });
        }
    }

    pub fn change(&mut self) {
        let (before, request) = (self.view(), self.some_request());
        let Some(batch) = self.ask(request) else { return };
        if self.random.chance(15) {
            let is_for_good = self.has_ended_a_time_out(&before);
            let undone = self.undo(json!({"batchId": batch}));
            assert_eq!(undone["failedCount"], 0, "law 3: an undo at once");
            assert_eq!(self.view().rules, before.rules, "law 3: an undo at once");
            if !is_for_good {
                assert_eq!(self.view().tree, before.tree, "law 3: an undo at once");
            }
        }
    }

    /// Whether a link that `alsoTimedOut` had taken has had an event since `before`. That takes it
    /// out of the batch for good, so undoing the event does not give the tree of `before`.
    pub fn has_ended_a_time_out(&mut self, before: &View) -> bool {
        let now = self.view();
        before.record.live_items().any(|(id, item)| {
            now.record.items[id].history.len() > item.history.len()
                && self.decisions.is_taken_as_timed_out(item, &self.copies, &self.browser)
        })
    }

    pub fn undo(&mut self, arguments: Value) -> Value {
        let before = self.view();
        let targets = self.targets_of(&arguments);
        let is_redo = targets.iter().any(|batch| batch.kind.is_undo);
        let kind = BatchKind::undoing(&targets);
        let reply = self.call("undo", arguments.clone());
        self.check_that_the_reply_is_true(&arguments, &reply, &before);
        let after = self.view();
        self.decisions.note_drops(&after, &self.copies, &self.browser);
        self.tally.add(Count::UndosThatChangedTheRules, usize::from(after.rules != before.rules));
        if !reply["batchId"].is_null() {
            let results = list(&reply["results"]).iter().filter(|result| result["ok"] == true);
            let items = results.filter_map(|it| before.record.items.get(it["itemId"].as_str()?));
            let undone: HashSet<_> =
                items.flat_map(|item| self.copies.at(&item.url, &self.browser)).collect();
            self.decisions.note_undo(&arguments["batchId"], is_redo, &undone);
        }
        self.note_batch(&reply["batchId"], before, kind);
        reply
    }

    pub fn undo_something(&mut self) {
        if self.batches.is_empty() {
            return;
        }
        let batch = self.batches[self.random.below(self.batches.len())].id.clone();
        let arguments = match self.random.below(10) {
            0 => json!({"filter": {"by": "mcp-client"}}),
            1 => json!({"batchId": batch, "force": true}),
            _ => json!({"batchId": batch}),
        };
        self.undo(arguments);
    }
}
