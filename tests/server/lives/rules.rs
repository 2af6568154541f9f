//! Standing rules: making and forgetting them, saving links by hand for them, and judging each run.
//!
//! A rule acts only on a link that the person has saved by hand, and only once. It moves the link
//! only out of Other bookmarks, or out of a folder that its `where` names.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::life::{FOLDERS, Life, Profile, SITES, some_url};
use super::replies::BatchKind;
use super::requests::Request;
use super::tally::Count;
use super::view::{Bookmark, View};
use crate::world::browser::{OTHER, Tag};
use crate::world::page::list;

const ROOTS: [&str; 2] = ["Bookmarks bar", "Other bookmarks"];

#[derive(Default)]
pub struct Rules {
    /// The `where` of each rule that was ever made, by its id.
    conditions: HashMap<String, Value>,
    /// The old and the new name of each folder that was renamed, by hand or by a request.
    renamings: Vec<[String; 2]>,
    /// The links that the person has saved by hand, and that no rule has acted on.
    untouched: HashSet<Tag>,
}

fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

impl Rules {
    pub fn were_ever_made(&self) -> bool {
        !self.conditions.is_empty()
    }

    pub fn note_saved(&mut self, link: Tag) {
        self.untouched.insert(link);
    }

    pub fn note_renaming(&mut self, old: &str, new: &str) {
        let names = [old, new].map(last_name);
        if !names.iter().any(|name| ROOTS.contains(name)) {
            self.renamings.push(names.map(Into::into));
        }
    }

    /// A rule follows its folder to a new name, and back to the old name after an undo.
    fn names_folder(&self, rule: &str, path: &str) -> bool {
        let mut names = Vec::from_iter(self.conditions[rule]["folders"][0].as_str());
        for _ in &self.renamings {
            for pair in &self.renamings {
                if pair.iter().any(|name| names.contains(&&**name)) {
                    names.extend(pair.iter().map(String::as_str));
                }
            }
        }
        names.contains(&last_name(path))
    }
}

/// The links of `before` that no longer lie in the same folder.
fn moved_links<'a>(before: &'a View, after: &View) -> Vec<&'a Bookmark> {
    let mut moved: Vec<_> = before.bookmarks.iter().collect();
    for link in &after.bookmarks {
        let is_it = |it: &&Bookmark| {
            (&it.folder, &it.title, &it.url) == (&link.folder, &link.title, &link.url)
        };
        if let Some(at) = moved.iter().position(is_it) {
            moved.remove(at);
        }
    }
    moved
}

impl Life {
    /// The arguments of an `organize` that makes a rule.
    pub fn some_rule(&mut self) -> Value {
        let sites = [(); 3].map(|()| format!("p{}.example", self.random.below(SITES + 6)));
        let conditions = match self.random.below(3) {
            0 => json!({"folders": [self.random.pick(&FOLDERS)]}),
            _ => json!({"sites": sites}),
        };
        let mut change = json!({"toFolder": self.some_path()});
        if self.random.chance(40) {
            change["addTags"] = json!([format!("r{}", self.log.len())]);
        }
        let keep = self.random.chance(40);
        json!({"where": conditions, "changes": [change], "keep": keep, "remember": true})
    }

    /// Call it after each request, with what was shown before it.
    pub fn note_rules(&mut self, arguments: &Value, reply: &Value, before: &View) {
        let change = &arguments["changes"][0];
        let new_name = change["renameTo"].as_str().or(change["toFolder"].as_str());
        if let (Some(old), Some(new)) = (change["fromFolder"].as_str(), new_name) {
            self.rules.note_renaming(old, new);
        }
        let mut expected = before.rules.clone();
        if let Some(id) = arguments["forgetRule"].as_str() {
            expected.retain(|rule| rule != id);
            self.tally.add(Count::RulesForgotten, 1);
        }
        if let Some(id) = reply["ruleId"].as_str() {
            self.rules.conditions.insert(id.into(), arguments["where"].clone());
            expected.push(id.into());
            self.tally.add(Count::RulesMade, 1);
        }
        assert_eq!(self.view().rules, expected, "law 4: the rules that stand");
    }

    /// Saves a link that some rule is likely to match. It often lies where the rule may not move it.
    pub fn save_for_a_rule(&mut self) {
        if self.view().rules.is_empty() {
            let arguments = self.some_rule();
            self.ask(Request { tool: "organize", arguments });
        }
        let view = self.view();
        if view.rules.is_empty() || !self.expectations.has_hands {
            return;
        }
        let conditions = &self.rules.conditions[&view.rules[self.random.below(view.rules.len())]];
        let url = match conditions["sites"][self.random.below(3)].as_str() {
            Some(site) if self.random.chance(70) => format!("https://{site}/h{}", self.log.len()),
            Some(site) => format!("https://{site}/"),
            None => some_url(&mut self.random, SITES + 30),
        };
        let (nodes, mut folders) = (&self.browser.nodes, self.browser.open());
        folders.retain(|tag| nodes[*tag].is_folder());
        let named = folders.iter().find(|tag| conditions["folders"][0] == nodes[**tag].title);
        let movable = named.copied().unwrap_or(OTHER);
        let folder = if self.random.chance(60) { movable } else { self.random.pick(&folders) };
        let title = format!("h{}", self.log.len());
        let done = self.make_by_hand(folder, usize::MAX, &title, &url);
        self.finish_edit(&done);
        if self.profile != Profile::NoIdsAndNoDates && self.random.chance(80) {
            self.take_in_and_think_again();
        }
    }

    /// Perhaps the person applies what the rules did, or undoes it, and perhaps redoes it.
    fn take_in_and_think_again(&mut self) {
        let (before, batches) = (self.view(), self.batches.len());
        self.today_or_intake();
        let Some(run) = self.batches.get(batches) else { return };
        let (batch, wanted) = (run.id.clone(), run.after.clone());
        match self.random.below(4) {
            0 => self.apply_somehow(),
            1 | 2 => {
                let is_for_good = self.has_ended_a_time_out(&before);
                let undone = self.undo(json!({"batchId": batch}));
                assert_eq!(undone["failedCount"], 0, "law 3: the undo of a run");
                if !is_for_good {
                    assert_eq!(self.view().tree, before.tree, "law 3: the undo of a run");
                }
                self.tally.add(Count::RunsUndone, usize::from(wanted.tree != before.tree));
                if self.random.chance(50) {
                    self.undo(json!({"batchId": undone["batchId"]}));
                    assert_eq!(self.view().tree, wanted.tree, "law 3: the redo of a run");
                    self.tally.add(Count::RunsRedone, usize::from(wanted.tree != before.tree));
                }
            }
            _ => return,
        }
        // The link may be loose again, and the rule must leave it so.
        self.today_or_intake();
    }

    /// Calls `today` or `intake`, either of which runs the rules.
    pub fn take_in(&mut self, tool: &str, arguments: Value) -> Value {
        if !self.rules.were_ever_made() {
            return self.call(tool, arguments);
        }
        let before = self.view();
        let reply = self.call(tool, arguments);
        let after = self.view();
        let mut moved = moved_links(&before, &after);
        for run in reply.get("filedByRule").map_or(&[][..], |runs| list(runs)) {
            self.log.push(format!("by rule: {run}"));
            let rule = run["ruleId"].as_str().unwrap();
            assert!(before.rules.iter().any(|it| it == rule), "the rule {rule} does not stand");
            assert_eq!(run["count"], list(&run["sample"]).len(), "law 4: {run}");
            for line in list(&run["sample"]).iter().map(|line| line.as_str().unwrap()) {
                let mut items = after.record.live_items();
                let (_, item) = items.find(|(id, _)| id.starts_with(&line[..6])).unwrap();
                let its_copies: Vec<_> = moved.extract_if(.., |it| it.url == item.url).collect();
                self.check_what_a_rule_did(rule, &item.url, &its_copies);
            }
        }
        assert!(moved.is_empty(), "law 4: {moved:?} moved without a word");
        let batch = &reply["filedByRule"][0]["batchId"];
        self.note_batch(batch, before, BatchKind::default());
        reply
    }

    /// `moved` has the copies of `url` that the rule moved, as they were before.
    fn check_what_a_rule_did(&mut self, rule: &str, url: &str, moved: &[&Bookmark]) {
        let copies = self.copies.at(url, &self.browser);
        let fresh: Vec<_> = self.rules.untouched.extract_if(|tag| copies.contains(tag)).collect();
        assert!(!fresh.is_empty(), "{rule} acted on {url} again, or nobody saved it by hand");
        for link in moved {
            let is_fresh = self.copies.titled(&link.title).any(|tag| fresh.contains(&tag));
            assert!(is_fresh, "{rule} moved {link:?} again, or nobody saved it by hand");
            if link.folder.eq_ignore_ascii_case("Other bookmarks") {
                self.tally.add(Count::LooseLinksFiledByRule, 1);
            } else {
                assert!(self.rules.names_folder(rule, &link.folder), "{rule} moved {link:?}");
                self.tally.add(Count::LinksFiledFromANamedFolder, 1);
            }
        }
        self.tally.add(Count::LinksOnlyTaggedOrKeptByRule, usize::from(moved.is_empty()));
    }
}
