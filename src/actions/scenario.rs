//! Browsers in memory, and a small language of calls, for the tests of the actions.
//!
//! A script is a list of calls with `;` between them, such as `move a b to Work; undo 1`. Batches are
//! numbered from 1 in the order in which they were made. `World::call` lists every call.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use super::apply::export::{ExportRequest, Exported, settle};
use super::organize::remembering::RuleChanges;
use super::organize::request::Change;
use super::rules::folders::follow_folders;
use super::rules::run_rules;
use super::select::evidence::Evidence;
use super::select::selection::Selection;
use super::select::view::View;
use super::sweep::Sweep;
use super::take_in::take_in;
use super::undo::{Part, undo};
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::drip::{DripOrder, pull};
use crate::collection::lifecycle::event_undo::{Filter, UndoTarget};
use crate::collection::lifecycle::scenario::{Scenario, scan, shape, tree};
use crate::collection::tree::{Draft, EntryId, SourceTree};
use crate::model::{DAY_MS, Node, Role, Scan, Timestamp, Zone};

pub struct World {
    pub story: Scenario,
    /// Chrome, which the calls act on, and then Firefox if there is one.
    scans: Vec<Scan>,
    /// The result of the latest undo.
    pub parts: Vec<Part>,
    /// The result of the latest export.
    pub exported: Option<Exported>,
}

/// Reads a tree. Top folders called `Bar` and `Other` are the browser's own.
fn roots(text: &str) -> Vec<Node> {
    let mut roots = tree(text);
    for root in &mut roots {
        if let Node::Folder(folder) = root {
            folder.role = match &*folder.title {
                "Bar" => Some(Role::Toolbar),
                "Other" => Some(Role::Other),
                _ => None,
            };
        }
    }
    roots
}

fn browser(name: &str, text: &str) -> Scan {
    scan(name, roots(text))
}

impl World {
    /// `browsers` is Chrome's tree, or Chrome's and Firefox's with `|` between them.
    pub fn after(browsers: &str, script: &str) -> World {
        let named = ["chrome", "firefox"].into_iter().zip(browsers.split('|'));
        let scans: Vec<_> = named.map(|(name, text)| browser(name, text)).collect();
        let mut story = Scenario::with([]);
        story.intake(&scans);
        let mut world = World { story, scans, parts: Vec::new(), exported: None };
        for call in script.split(';') {
            world.call(&call.split_whitespace().collect::<Vec<_>>());
        }
        world
    }

    fn call(&mut self, words: &[&str]) {
        match words {
            [] => {}
            ["keep", names @ ..] => self.decide(names, Action::Keep),
            ["watch", names @ ..] => self.decide(names, Action::Watch),
            ["drop", names @ ..] => self.decide(names, Action::Drop),
            ["restore", name] => _ = self.story.restore(name),
            ["move", names @ .., "to", folder] => self.edit(|draft, id| {
                names.iter().for_each(|name| draft.move_to(id(name), id(folder)));
            }),
            ["rename", name, "to", title] => {
                self.edit(|draft, id| draft.retitle(id(name), (*title).into()));
            }
            ["protect", folder] => self.edit(|draft, id| draft.protect(id(folder), true)),
            ["undo", "everything"] => self.undo(UndoTarget::Filter(Filter::default()), false),
            ["undo", "event", id] => self.undo(UndoTarget::Events(vec![id.to_string()]), false),
            ["undo", number] => self.undo(self.batch(number), false),
            ["force", "undo", number] => self.undo(self.batch(number), true),
            // Every link joins the queue and times out, with or without `today` having shown it.
            ["time", "out"] => self.time_out(true),
            ["time", "out", "unseen"] => self.time_out(false),
            ["export", options @ ..] => self.export(options),
            // The person changes a browser by hand, so that it holds this tree, and an intake follows.
            ["chrome:", text @ ..] => self.change_by_hand(0, browser("chrome", &text.join(" "))),
            ["firefox:", text @ ..] => self.change_by_hand(1, browser("firefox", &text.join(" "))),
            // The person saves links in Chrome a day later, and `today` finds them and runs the rules.
            ["saves:", text @ ..] => self.save_by_hand(&text.join(" ")),
            ["rule", conditions, actions @ ..] => self.make_rule(conditions, actions),
            // Chrome changes by hand, and no intake follows.
            ["quietly:", text @ ..] => self.scans[0] = browser("chrome", &text.join(" ")),
            _ => panic!("no such call: {words:?}"),
        }
    }

    pub fn catalog(&self) -> Catalog {
        Catalog::new(&self.story.state, &self.scans)
    }

    /// Chrome's wanted tree.
    pub fn wanted(&self) -> String {
        shape(&self.chrome().wanted.tree(&self.story.state).roots)
    }

    fn chrome(&self) -> SourceTree {
        SourceTree::of(&self.story.state, &self.scans[0]).unwrap()
    }

    fn batch(&self, number: &str) -> UndoTarget {
        let index = number.parse::<usize>().unwrap() - 1;
        UndoTarget::Batch(self.story.state.header.batches[index].batch_id.clone())
    }

    /// Works out a sweep, carries it out, and returns it.
    pub fn sweep(&mut self, conditions: Value, action: Action, redecides: bool) -> Sweep {
        let selection = Selection::new(serde_json::from_value(conditions).unwrap(), Zone::UTC);
        let (selection, evidence) = (selection.unwrap(), &Evidence::default());
        let view = View { state: &self.story.state, catalog: &self.catalog(), evidence };
        let sweep = Sweep::new(&view, &selection, action, redecides);
        let call = self.story.call(None);
        let mut catalog_of = |state: &_| Rc::new(Catalog::new(state, &self.scans));
        sweep.apply(&mut self.story.state, &mut catalog_of, evidence, &call, &selection, action);
        sweep
    }

    fn decide(&mut self, names: &[&str], action: Action) {
        let ids: Vec<_> = names.iter().map(|name| &self.story.item(name).id.0).collect();
        self.sweep(json!({ "ids": ids }), action, true);
    }

    fn edit(&mut self, change: impl FnOnce(&mut Draft, &dyn Fn(&str) -> EntryId)) {
        let SourceTree { source, wanted, .. } = self.chrome();
        let named = |title: &str| {
            *wanted.order.iter().find(|id| *wanted.entries[**id].content.title() == *title).unwrap()
        };
        let mut draft = Draft::new(&wanted);
        change(&mut draft, &named);
        let (call, state) = (self.story.call(None), &mut self.story.state);
        let ledger = draft.into_ledger(&call.stamp(state), state).unwrap();
        state.set_ledger(&source, ledger);
        call.close(state, 1);
    }

    fn undo(&mut self, target: UndoTarget, force: bool) {
        let (call, catalog) = (self.story.call(None), self.catalog());
        self.parts = undo(&mut self.story.state, &catalog, &call, &target, force).1;
    }

    fn time_out(&mut self, was_shown: bool) {
        for moved in pull(&mut self.story.state, usize::MAX, DripOrder::Oldest, self.story.at) {
            self.story.state.set_listed(moved.item, was_shown);
        }
        self.story.wait(2 * DAY_MS);
    }

    /// The options are `alsoTimedOut`, `merge` (from Firefox) and a final `into Folder`.
    fn export(&mut self, options: &[&str]) {
        let (target, others) = self.scans.split_first().unwrap();
        let from: Vec<_> = others.iter().map(|scan| scan.source.id.clone()).collect();
        let into = match options {
            [.., "into", folder] => Some([folder.to_string()]),
            _ => None,
        };
        let request = ExportRequest {
            source: &target.source,
            reading: target.outcome.as_ref().ok().unwrap(),
            also_timed_out: options.contains(&"alsoTimedOut"),
            merge_from: if options.contains(&"merge") { &from } else { &[] },
            merge_into: into.as_ref().map(|names| &names[..]),
            merged_scans: others,
            fresh_ms: 0,
        };
        let call = self.story.call(None);
        self.exported = Some(settle(&mut self.story.state, &call, &request).ok().unwrap());
    }

    /// `conditions` is `key=value`. The actions are `keep`, a `#tag`, and a folder. Today's links stay as they are.
    fn make_rule(&mut self, conditions: &str, actions: &[&str]) {
        let (key, value) = conditions.split_once('=').unwrap();
        let selection =
            Selection::new(serde_json::from_value(json!({ key: value })).unwrap(), Zone::UTC)
                .unwrap();
        let change = |action: &&str| match action.strip_prefix('#') {
            Some(tag) => Change { add_tags: vec![tag.into()], ..Change::default() },
            None => Change { to_folder: Some(action.to_string()), ..Change::default() },
        };
        let changes: Vec<_> = actions.iter().filter(|it| **it != "keep").map(change).collect();
        let view = View {
            state: &self.story.state,
            catalog: &self.catalog(),
            evidence: &Evidence::default(),
        };
        let mut rules = RuleChanges::default();
        rules.remember(view, Some(&selection), &changes, actions.contains(&"keep")).unwrap();
        let (call, state) = (self.story.call(None), &mut self.story.state);
        let count = rules.commit(state, &call);
        call.close(state, count);
        follow_folders(state, &Catalog::new(state, &self.scans), &[state.header.rules.len() - 1]);
    }

    /// Links whose names start with `new` have just been saved.
    fn save_by_hand(&mut self, text: &str) {
        fn date_new_links(nodes: &mut [Node], now: Timestamp) {
            for node in nodes {
                match node {
                    Node::Link(link) if link.title.starts_with("new") => {
                        Arc::make_mut(link).added_at = Some(now)
                    }
                    Node::Folder(folder) => date_new_links(&mut folder.children, now),
                    _ => {}
                }
            }
        }
        let (now, mut roots) = (self.story.at.plus(DAY_MS), roots(text));
        date_new_links(&mut roots, now);
        self.scans[0] = scan("chrome", roots);
        let state = &mut self.story.state;
        state.header.revision += 1;
        take_in(state, &self.scans, now, DAY_MS, |_| ());
        state.mark(&Catalog::new(state, &self.scans).protected_items(state), &[]);
        run_rules(
            state,
            &mut |state| Rc::new(Catalog::new(state, &self.scans)),
            now,
            now.plus(-DAY_MS),
        );
    }

    fn change_by_hand(&mut self, index: usize, scan: Scan) {
        self.scans[index] = scan;
        take_in(&mut self.story.state, &self.scans, self.story.at, 0, |_| ());
    }
}
