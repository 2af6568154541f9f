//! The random requests of a life, and making or undoing one.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::{Value, json};

use super::life::{FOLDERS, Life, SITES, some_url};
use super::replies::{Batch, BatchKind};
use super::view::View;
use crate::world::page::list;
use crate::world::request;

#[derive(Clone)]
pub struct Request {
    pub tool: &'static str,
    pub arguments: Value,
}

impl Life {
    /// One or two ids of items, and one that names nothing.
    fn some_ids(&mut self) -> Vec<Value> {
        let view = self.view();
        let ids: Vec<_> = view.record.items.keys().collect();
        let count = if ids.is_empty() { 0 } else { 1 + self.random.below(2) };
        (0..count).map(|_| json!(self.random.pick(&ids))).chain([json!("unknown")]).collect()
    }

    fn some_path(&mut self) -> String {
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
        let (tool, arguments) = match self.random.below(26) {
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

    /// The token of a preview. `None` if the request is refused, or selects nothing.
    fn preview(&mut self, tool: &str, arguments: &Value) -> Option<Value> {
        let reply = self.client.exchange(request(tool, arguments.clone()));
        let mut preview: Value =
            serde_json::from_str(reply["result"]["content"][0]["text"].as_str()?).ok()?;
        (preview["count"] != 0).then(|| preview["token"].take())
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
        let batch = self.call(tool, arguments.clone())["batchId"].take();
        if arguments["action"] == "drop" {
            let view = self.view();
            self.decisions.note_drops(&view, &self.copies, &self.browser);
        }
        self.note_batch(&batch, before, BatchKind::of(&arguments));
        (!batch.is_null()).then_some(batch)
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
