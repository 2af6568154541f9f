//! Whole lives against a simulated browser: every changing tool, undo and redo in any order,
//! exports, clicks, and edits by hand. The four laws are checked on whole trees as they go.
//!
//! `LIVES=0..5000` plays those seeds in place of the usual few.

mod hands;
mod laws;

use std::collections::{HashMap, HashSet};

use bookmarks_lifecycle::unstable::Random;
use hands::Expectations;
use laws::Decisions;
use serde_json::{Value, json};

use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};
use crate::world::page::{RECEIPTS_FOLDER, list, number, page_plan};
use crate::world::{CHROME, Client, EDGE, World, column};

const ACTIONS: usize = 30;
const FOLDERS: [&str; 4] = ["A", "B", "C", "D"];
const SITES: usize = 9;

/// How much the browser tells of which entry is which.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Ids {
    Lasting,
    /// A sync replaces them all now and then.
    Renewed,
    None,
    NoneAndNoDates,
}

/// An export that has not been clicked yet.
struct Offer {
    plan: Value,
    /// The server's node for each change.
    nodes: Vec<u64>,
    /// What the tools showed, unless the person has edited the browser since.
    shown: Option<String>,
}

pub struct Life {
    random: Random,
    ids: Ids,
    client: Client,
    chrome: Browser,
    world: World,
    batches: Vec<Value>,
    offer: Option<Offer>,
    /// What the server calls each node that a plan has been about.
    tags: HashMap<u64, Tag>,
    taken_in: HashSet<String>,
    /// The items that were given a position. What they passed may since have left.
    placed: HashSet<Value>,
    decisions: Decisions,
    expectations: Expectations,
    log: Vec<String>,
    changes_carried_out: usize,
}

fn some_url(random: &mut Random, sites: usize) -> String {
    format!(
        "{}://p{}.example/",
        random.pick(&["https", "https", "https", "http"]),
        random.below(sites)
    )
}

fn grow(browser: &mut Browser, random: &mut Random, count: usize, sites: usize, prefix: &str) {
    let mut folders = vec![TOOLBAR, OTHER];
    for number in 0..count {
        let parent = random.pick(&folders);
        match random.below(10) {
            0..=2 => folders.push(browser.make(parent, random.pick(&FOLDERS), "")),
            3 => _ = browser.make(parent, "---", SEPARATOR),
            _ => {
                let link =
                    browser.make(parent, &format!("{prefix}{number}"), &some_url(random, sites));
                if prefix == "t" && random.chance(10) {
                    let repeat = browser.nodes[link].clone();
                    browser.make(parent, &repeat.title, &repeat.url);
                }
            }
        }
    }
}

impl Life {
    fn new(seed: u64) -> Life {
        let (mut random, world) = (Random(seed), World::new());
        let ids = [Ids::Lasting, Ids::Renewed, Ids::Lasting, Ids::None, Ids::NoneAndNoDates]
            [seed as usize % 5];
        let mut chrome = Browser::of(&world, CHROME, "");
        grow(
            &mut chrome,
            &mut random,
            22,
            SITES,
            if ids == Ids::NoneAndNoDates { "u" } else { "t" },
        );
        chrome.has_guids = matches!(ids, Ids::Lasting | Ids::Renewed);
        if ids == Ids::NoneAndNoDates {
            chrome.nodes.iter_mut().for_each(|node| node.added = None);
        }
        chrome.save();
        let mut life = Life {
            expectations: Expectations::of(&chrome, !seed.is_multiple_of(3), ids),
            client: world.start(),
            random,
            ids,
            chrome,
            world,
            batches: Vec::new(),
            offer: None,
            tags: HashMap::new(),
            taken_in: HashSet::new(),
            placed: HashSet::new(),
            decisions: Decisions::default(),
            log: Vec::new(),
            changes_carried_out: 0,
        };
        life.log.push(format!("seed {seed}, ids {ids:?}: {}", life.chrome.shape()));
        life.intake();
        life
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.client.call(tool, arguments.clone());
        let [count, batch, results] = ["count", "batchId", "results"].map(|key| &reply[key]);
        self.log.push(format!("{tool} {arguments} -> {count} {batch} {results}"));
        reply
    }

    fn intake(&mut self) {
        self.call("intake", json!({"source": "chrome"}));
        self.taken_in
            .extend(self.chrome.open().iter().map(|tag| self.chrome.nodes[*tag].url.clone()));
        self.expectations.were_seen();
    }

    fn some_ids(&mut self) -> Vec<Value> {
        let ids = self.world.state()["items"]
            .as_object()
            .unwrap()
            .keys()
            .map(|id| json!(id))
            .collect::<Vec<_>>();
        let count = if ids.is_empty() { 0 } else { 1 + self.random.below(2) };
        (0..count)
            .map(|_| ids[self.random.below(ids.len())].clone())
            .chain([json!("unknown")])
            .collect()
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

    /// A call of a tool that changes something. `None` if it is refused, or selects nothing.
    fn some_change(&mut self) -> Option<Value> {
        let (ids, folder, path) = (self.some_ids(), self.random.pick(&FOLDERS), self.some_path());
        let title = format!("r{}", self.log.len());
        let (tool, mut arguments) = match self.random.below(26) {
            0 | 1 => ("sweep", json!({"where": {"ids": ids}, "action": "drop", "redecide": true})),
            2 | 3 => ("sweep", json!({"where": {"folder": folder}, "action": "drop"})),
            4 => ("sweep", json!({"where": {"duplicates": true}, "action": "drop"})),
            5 => ("sweep", json!({"where": {"ids": ids}, "action": "keep", "redecide": true})),
            6 | 7 => ("organize", json!({"changes": [{"ids": ids, "toFolder": path}]})),
            8 | 9 => ("organize", json!({"changes": [{"fromFolder": folder, "toFolder": path}]})),
            10 => (
                "organize",
                json!({"changes": [{"ids": [ids[0]], "title": title, "addTags": [title]}]}),
            ),
            11 => ("organize", json!({"changes": [{"fromFolder": folder, "remove": true}]})),
            12 => (
                "organize",
                json!({"tidy": [self.random.pick(&["repeats", "copies", "twin-folders", "empty-folders", "mirrored-folders"])]}),
            ),
            13 => {
                let link = json!({"url": some_url(&mut self.random, SITES + 3), "title": title, "folder": folder});
                return Some(self.call("save_links", json!({"links": [link]})));
            }
            14 => return Some(self.call("restore", json!({"ids": ids}))),
            15 => {
                let filing =
                    json!({"ids": ids, "action": "keep", "toFolder": path, "redecide": true});
                return Some(self.call("decide", filing));
            }
            16 => {
                let recovery = json!({"fromFolder": "Other bookmarks", "bringBack": true});
                ("organize", json!({"where": {"source": "chrome"}, "changes": [recovery]}))
            }
            17..=24 => ("organize", json!({"changes": [self.some_reshaping(ids, folder, path)]})),
            _ => return Some(self.call("decide", json!({"ids": ids, "action": "drop"}))),
        };
        let preview = self.client.exchange(crate::world::request(tool, arguments.clone()));
        let preview: Value =
            serde_json::from_str(preview["result"]["content"][0]["text"].as_str()?).ok()?;
        arguments["confirm"] = Some(preview["token"].clone()).filter(|_| preview["count"] != 0)?;
        self.decisions.allow(&arguments, &self.chrome);
        Some(self.call(tool, arguments))
    }

    fn some_reshaping(&mut self, ids: Vec<Value>, folder: &str, path: String) -> Value {
        let (end, other) = (self.random.pick(&["first", "last"]), self.some_ids().remove(0));
        let order = self.random.pick(&["title", "site", "newest", "oldest"]);
        let (site, url) =
            (format!("p{}.", self.random.below(SITES)), some_url(&mut self.random, SITES + 9));
        let kind = self.random.below(13);
        self.placed.extend(ids.iter().filter(|_| matches!(kind, 3 | 4)).cloned());
        match kind {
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

    fn change(&mut self) {
        let before = self.shown();
        let Some(batch) = self.some_change().map(|mut reply| reply["batchId"].take()) else {
            return;
        };
        self.decisions.note_drops(&self.world.state(), &self.chrome);
        if batch.is_null() {
            return;
        }
        self.batches.push(batch.clone());
        if self.random.chance(15) {
            let undone = self.undo(json!({"batchId": batch}));
            assert_eq!(
                (&undone["failedCount"], self.shown()),
                (&json!(0), before),
                "law 3: an undo at once"
            );
        }
    }

    fn undo(&mut self, arguments: Value) -> Value {
        let before = self.all_that_is_shown();
        let state = self.world.state();
        let successor =
            |id: &Value| state["items"][id.as_str()?]["changes"]["retired"].get("successor");
        self.placed
            .extend(self.placed.iter().filter_map(successor).cloned().collect::<HashSet<_>>());
        let reply = self.call("undo", arguments);
        self.check_that_the_reply_is_true(&reply, &before);
        self.decisions.note_drops(&self.world.state(), &self.chrome);
        self.batches.extend(Some(reply["batchId"].clone()).filter(|batch| !batch.is_null()));
        reply
    }

    fn undo_something(&mut self) {
        if self.batches.is_empty() {
            return;
        }
        let batch = self.batches[self.random.below(self.batches.len())].clone();
        let arguments = match self.random.below(10) {
            0 => json!({"filter": {"by": "mcp-client"}}),
            1 => json!({"batchId": batch, "force": true}),
            _ => json!({"batchId": batch}),
        };
        self.undo(arguments);
    }

    fn export(&mut self, merges: bool) {
        let mut arguments = json!({"source": "chrome"});
        if merges {
            let mut edge = Browser::of(&self.world, EDGE, "");
            grow(&mut edge, &mut Random(self.random.below(3) as u64), 6, SITES + 6, "m");
            edge.save();
            arguments["mergeFrom"] = json!(["edge", "saved"]);
        }
        let export = self.call("export_clean", arguments);
        self.batches
            .extend(export.get("batchId").filter(|batch| !self.batches.contains(batch)).cloned());
        self.expectations.were_seen();
        let shown = self.shown();
        assert_eq!(
            laws::shape_of_file(&export["path"], &self.chrome),
            shown,
            "law 2: the clean file"
        );
        let plan = page_plan(&export);
        let state = self.world.state();
        let asked = list(&state["trees"]["chrome:Default"]["exports"]).last().unwrap();
        let nodes: Vec<_> =
            column(&asked["changes"], "node").iter().map(|node| node.as_u64().unwrap()).collect();
        for (node, change) in nodes.iter().zip(list(&plan["changes"])) {
            let id = &plan["nodes"][number(&change["node"])]["id"];
            let is_meant = |tag: &Tag| id.as_str() == Some(&self.chrome.nodes[*tag].id.to_string());
            if let Some(tag) = self.chrome.all().into_iter().find(is_meant) {
                self.tags.insert(*node, tag);
                self.expectations.asked.insert(tag);
            }
        }
        self.offer = Some(Offer { plan, nodes, shown: Some(shown) });
    }

    /// By the page, or with `by_file` as an import would leave it: with new ids, and no receipt.
    fn apply(&mut self, may_untick: bool, by_file: bool) {
        let is_withdrawn =
            self.client.call("verify_clean", json!({"source": "chrome"}))["outOfDate"] == true;
        if is_withdrawn || self.offer.as_ref().is_none_or(|offer| by_file && offer.shown.is_none())
        {
            self.export(false);
        }
        self.click(may_untick, by_file);
    }

    fn click(&mut self, may_untick: bool, by_file: bool) {
        let Some(Offer { plan, nodes, shown }) = self.offer.take() else { return };
        let state = self.world.state();
        let is_listed =
            |change: &Value| plan["nodes"][number(&change["node"])]["type"] != "separator";
        let unticks = may_untick && self.random.chance(25);
        let unticked: Vec<_> = list(&plan["changes"])
            .iter()
            .map(|change| unticks && is_listed(change) && self.random.chance(30))
            .collect();

        let before = self.chrome.clone();
        let outcomes =
            self.chrome.carry_out(&plan, &unticked, &|at| self.tags.get(&nodes[at]).copied());
        self.tags.extend(
            nodes.iter().zip(&outcomes).filter_map(|(node, (tag, _))| Some((*node, (*tag)?))),
        );
        if by_file && !outcomes.is_empty() {
            self.chrome.detach(self.chrome.holding.unwrap());
            self.chrome.renew_ids();
            self.chrome.save();
        }
        self.log.push(format!("apply (file: {by_file}) {outcomes:?} -> {}", self.chrome.shape()));
        self.changes_carried_out +=
            outcomes.iter().filter(|(_, outcome)| *outcome == "done").count();
        self.decisions.check_departures(&state, &before, &self.chrome, &self.expectations);
        self.expectations.note_click(&plan, &outcomes, &before, &self.chrome, &mut self.decisions);
        let was_unticked = |at: &usize| outcomes[*at].1 == "unticked";
        let left: Vec<_> = (0..outcomes.len()).filter(was_unticked).collect();
        if let Some(shown) = shown.filter(|_| left.is_empty()) {
            assert_eq!(laws::shape(&self.chrome), shown, "law 2: Apply");
        } else if !left.is_empty() {
            self.export(false);
            let next = self.offer.as_ref().unwrap();
            for at in left.into_iter().filter(|at| is_listed(&plan["changes"][*at])) {
                let mut again = next.nodes.iter().zip(list(&next.plan["changes"]));
                let kind = &plan["changes"][at]["kind"];
                let is_asked_again =
                    again.any(|(node, it)| *node == nodes[at] && it["kind"] == *kind);
                assert!(!is_asked_again, "law 1: the unticked {kind} of {:?}", outcomes[at].0);
            }
        }
        let is_like_a_file = self.ids == Ids::NoneAndNoDates;
        // Only files have neither, and they have no holding folder. Just its receipts are read.
        let holding = self.chrome.holding.filter(|_| is_like_a_file);
        for tag in holding.map(|it| self.chrome.nodes[it].children.clone()).unwrap_or_default() {
            if self.chrome.nodes[tag].title != RECEIPTS_FOLDER {
                self.chrome.detach(tag);
                self.chrome.save();
            }
        }
        if by_file || is_like_a_file || self.random.chance(50) {
            self.verify();
        }
        if let Some(holding) = holding {
            self.chrome.detach(holding);
            self.chrome.save();
        }
    }

    /// Also checks that a second look finds nothing new to write.
    fn verify(&mut self) -> Value {
        let check = self.call("verify_clean", json!({"source": "chrome"}));
        let revision = self.world.state()["revision"].take();
        self.client.call("verify_clean", json!({"source": "chrome"}));
        assert_eq!(self.world.state()["revision"], revision, "observing again changes nothing");
        self.expectations.were_seen();
        check
    }

    fn act(&mut self) {
        match self.random.below(20) {
            0..=6 => self.change(),
            7..=9 => self.undo_something(),
            10 => self.intake(),
            11 => _ = self.call("today", json!({"more": 3})),
            12 => {
                let merges = self.random.chance(60);
                self.export(merges);
            }
            13..=15 => {
                if self.offer.is_none() {
                    self.export(false);
                }
                let by_file = self.ids == Ids::Renewed && self.random.chance(30);
                if self.random.chance(30) {
                    self.edit_by_hand();
                }
                self.apply(self.expectations.has_hands && !by_file, by_file);
            }
            _ => self.edit_by_hand(),
        }
        self.check_that_the_listings_agree();
    }

    fn undo_everything(&mut self) {
        for batch in std::mem::take(&mut self.batches).into_iter().rev() {
            let reply = self.call("undo", json!({"batchId": batch, "force": true}));
            self.decisions.note_drops(&self.world.state(), &self.chrome);
            self.expectations.note_refusals(&reply);
        }
        self.export(false);
        self.click(false, false);
        assert_eq!(self.verify()["clean"], true);
        self.expectations.check(&self.chrome);
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}

#[test]
fn the_four_laws_hold_through_whole_lives() {
    let seeds = std::env::var("LIVES").unwrap_or("0..20".into());
    let (first, end) = seeds.split_once("..").expect("LIVES is a range such as 0..5000");
    let (mut failed, mut carried_out, mut count) = (Vec::new(), 0, 0);
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let play = || {
            let mut life = Life::new(seed);
            (0..ACTIONS).for_each(|_| life.act());
            life.undo_everything();
            life.changes_carried_out
        };
        match std::panic::catch_unwind(play) {
            Ok(changes) => carried_out += changes,
            Err(_) => failed.push(seed),
        }
        count += 1;
    }
    println!("{count} lives, {carried_out} changes carried out, {} failed", failed.len());
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    assert!(count < 10 || carried_out > 10 * count, "only {carried_out} changes were carried out");
}
