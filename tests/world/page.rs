//! A Rust imitation of what the apply page does with a plan. The page itself is tested in
//! tests/outside/, and tests/server/lives/engine.rs compares the two click by click.

use std::hash::Hasher;
use std::path::Path;

use serde_json::Value;

use super::browser::{Browser, HOLDING_NAME, Node, OTHER, SEPARATOR, TOOLBAR, Tag};
use super::read_json;

pub const RECEIPTS_FOLDER: &str = "Dropped: receipts of Apply, for your assistant";
/// How the title of a receipt starts.
pub const RECEIPT: &str = "Dropped, receipt: ";

pub fn page_plan(export: &Value) -> Value {
    read_json(Path::new(export["applyPath"].as_str().unwrap()).join("plan.json"))
}

/// For each change of a plan, the node that it was about and what became of it.
pub type Outcomes = Vec<(Option<Tag>, &'static str)>;

impl Browser {
    #[track_caller]
    pub fn click(&mut self, export: &Value) -> Outcomes {
        self.click_without(export, &[])
    }

    /// With the changes to these links and folders unticked.
    #[track_caller]
    pub fn click_without(&mut self, export: &Value, names: &[&str]) -> Outcomes {
        let plan = page_plan(export);
        assert_eq!(plan["withdrawn"], false);
        let is_named = |change: &Value| {
            names.iter().any(|name| plan["nodes"][number(&change["node"])]["title"] == *name)
        };
        let unticked: Vec<_> = list(&plan["changes"]).iter().map(is_named).collect();
        let outcomes = self.carry_out(&plan, &unticked, &|_| None);
        if !outcomes.is_empty() {
            self.save();
        }
        outcomes
    }

    /// `former_self` gives, for a change that makes something anew, the deleted node that it stands for.
    /// The file is not saved.
    pub fn carry_out(
        &mut self,
        plan: &Value,
        unticked: &[bool],
        former_self: &dyn Fn(usize) -> Option<Tag>,
    ) -> Outcomes {
        if list(&plan["changes"]).is_empty() {
            return Vec::new();
        }
        let alive = self.all();
        let locate = |sought: &Value| match sought["role"].as_str() {
            Some(role) => Some(if role == "toolbar" { TOOLBAR } else { OTHER }),
            None => {
                let nodes = || alive.iter().map(|tag| (*tag, &self.nodes[*tag]));
                let alike = || {
                    nodes().filter(|(_, node)| {
                        !node.is_link() || sought["url"] == node.url || sought["newUrl"] == node.url
                    })
                };
                let by_id = alike().find(|(tag, _)| sought["id"] == self.extension_id(*tag));
                let has_date = |node: &Node| node.added.is_some_and(|at| sought["added"] == at);
                by_id.or(alike().find(|(_, node)| has_date(node))).map(|(tag, _)| tag)
            }
        };
        let mut found: Vec<_> = list(&plan["nodes"]).iter().map(locate).collect();
        // A separator has no date, so after a sync only its place tells it.
        for (at, sought) in list(&plan["nodes"]).iter().enumerate() {
            let folder = sought["parent"].as_u64().and_then(|parent| found[parent as usize]);
            let index = sought["index"].as_u64().unwrap_or(0) as usize;
            let there = folder.and_then(|folder| self.nodes[folder].children.get(index));
            if sought["type"] == "separator" && found[at].is_none() {
                found[at] = there.copied().filter(|tag| self.nodes[*tag].url == SEPARATOR);
            }
        }
        let mut click =
            Click { browser: self, plan, found, unticked: unticked.to_vec(), made: Vec::new() };
        click.untick_dependents();
        let outcomes: Vec<_> =
            (0..unticked.len()).map(|at| click.change(at, former_self(at))).collect();
        click.leave_receipt(&outcomes);
        let subjects =
            list(&plan["changes"]).iter().map(|change| click.found[number(&change["node"])]);
        subjects.zip(outcomes).collect()
    }

    pub fn holding_folder(&mut self) -> Tag {
        let known = self.holding.filter(|holding| self.all().contains(holding));
        let holding = known.unwrap_or_else(|| self.make(OTHER, HOLDING_NAME, ""));
        *self.holding.insert(holding)
    }

    /// Moves it into the holding folder's group for what was dropped from the folder at `path`.
    pub fn hold(&mut self, tag: Tag, path: &[String]) {
        let holding = self.holding_folder();
        let has_room = |group: Tag| {
            !self.nodes[tag].is_folder() || self.subfolder(group, &self.nodes[tag].title).is_none()
        };
        let first = group_title(path);
        let mut titles = [first.clone()].into_iter().chain((2..).map(|n| format!("{first} ({n})")));
        let title = titles.find(|title| self.subfolder(holding, title).is_none_or(has_room));
        let group = self.subfolder_made(holding, &title.unwrap());
        self.place(tag, group, usize::MAX);
    }

    /// A folder that goes takes in what was dropped from it earlier, but none of the `strays`.
    fn reunite(&mut self, folder: Tag, strays: &[Tag]) {
        let (holding, title) = (self.holding_folder(), group_title(&self.path(folder)));
        let Some(group) = self.subfolder(holding, &title) else { return };
        let shares_it =
            |tag: &Tag| self.nodes[*tag].is_folder() && group_title(&self.path(*tag)) == title;
        if self.open().into_iter().filter(shares_it).count() > 1 {
            return;
        }
        for child in self.nodes[group].children.clone() {
            let node = &self.nodes[child];
            let has_namesake = node.is_folder() && self.subfolder(folder, &node.title).is_some();
            if !has_namesake && !self.subtree(child).iter().any(|tag| strays.contains(tag)) {
                self.place(child, folder, usize::MAX);
            }
        }
        if self.nodes[group].children.is_empty() {
            self.detach(group);
        }
    }

    /// The titles from its top folder down to itself.
    fn path(&self, tag: Tag) -> Vec<String> {
        self.lineage(tag).iter().rev().map(|tag| self.nodes[*tag].title.clone()).collect()
    }

    fn subfolder(&self, parent: Tag, title: &str) -> Option<Tag> {
        let is_it = |tag: &Tag| self.nodes[*tag].is_folder() && self.nodes[*tag].title == title;
        self.nodes[parent].children.iter().copied().find(is_it)
    }

    fn subfolder_made(&mut self, parent: Tag, title: &str) -> Tag {
        self.subfolder(parent, title).unwrap_or_else(|| self.make(parent, title, ""))
    }
}

fn group_title(path: &[String]) -> String {
    format!("Dropped from {}", path[usize::from(path.len() > 1)..].join(" › "))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub fn brings(change: &Value) -> bool {
    change["kind"] == "add" || change["kind"] == "put-back"
}

struct Click<'a> {
    browser: &'a mut Browser,
    plan: &'a Value,
    found: Vec<Option<Tag>>,
    unticked: Vec<bool>,
    made: Vec<i64>,
}

impl<'a> Click<'a> {
    fn untick_dependents(&mut self) {
        let changes = list(&self.plan["changes"]);
        for (at, change) in changes.iter().enumerate().rev() {
            let is_content = |other: &usize| {
                changes[*other]["to"] == change["node"]
                    && self.seen(&changes[*other])["type"] != "separator"
            };
            let contents: Vec<_> = (0..changes.len()).filter(is_content).collect();
            let stays_empty = contents.iter().all(|other| self.unticked[*other]);
            self.unticked[at] |= brings(change) && !contents.is_empty() && stays_empty;
        }
        for at in (0..changes.len()).filter(|at| changes[*at]["to"].is_u64()) {
            let is_separator = |at: usize| self.seen(&changes[at])["type"] == "separator";
            let mut beside = (0..changes.len())
                .filter(|other| changes[*other]["to"] == changes[at]["to"] && !is_separator(*other))
                .peekable();
            if is_separator(at) && beside.peek().is_some() && beside.all(|it| self.unticked[it]) {
                self.unticked[at] = true;
            }
        }
        let mut missing = Vec::new();
        for (change, is_unticked) in list(&self.plan["changes"]).iter().zip(&mut self.unticked) {
            let folder = if change["kind"] == "sort" { &change["node"] } else { &change["to"] };
            *is_unticked |= missing.contains(&folder);
            if *is_unticked && brings(change) {
                missing.push(&change["node"]);
            }
        }
    }

    fn node(&self, reference: &Value) -> Option<Tag> {
        self.found[reference.as_u64()? as usize]
    }

    fn seen(&self, change: &Value) -> &'a Value {
        &self.plan["nodes"][number(&change["node"])]
    }

    fn is_in_its_folder(&self, change: &Value, tag: Tag) -> bool {
        self.browser.nodes[tag].parent == self.node(&self.seen(change)["parent"])
    }

    fn has_its_title(&self, change: &Value, tag: Tag) -> bool {
        self.browser.nodes[tag].url == SEPARATOR
            || self.seen(change)["title"] == self.browser.nodes[tag].title
    }

    /// The ticked change of one of these kinds that is about the node.
    fn ticked(&self, tag: Tag, kinds: &[&str]) -> Option<&'a Value> {
        let mut changes = list(&self.plan["changes"]).iter().zip(&self.unticked);
        let is_about_it = |change: &Value| {
            self.node(&change["node"]) == Some(tag)
                && kinds.iter().any(|kind| change["kind"] == *kind)
        };
        changes
            .find(|(change, is_unticked)| !**is_unticked && is_about_it(change))
            .map(|(change, _)| change)
    }

    fn change(&mut self, at: usize, former_self: Option<Tag>) -> &'static str {
        let change = &self.plan["changes"][at];
        let folder = self.node(&change["to"]).filter(|folder| !self.browser.is_held(*folder));
        let is_done = match (change["kind"].as_str().unwrap(), self.node(&change["node"]), folder) {
            _ if self.unticked[at] => return "unticked",
            _ if self.seen(change)["title"].as_str() == self.browser.refuses.as_deref() => {
                return "refused";
            }
            ("drop", Some(tag), _) => self.drop(change, tag),
            ("retitle", Some(tag), _) => {
                if self.has_its_title(change, tag) {
                    self.browser.nodes[tag].title =
                        change["title"].as_str().unwrap_or_default().into();
                }
                change["title"] == self.browser.nodes[tag].title
            }
            ("readdress", Some(tag), _) => {
                self.browser.readdress(tag, self.seen(change)["newUrl"].as_str().unwrap());
                true
            }
            ("sort", Some(tag), _) => self.sort(change, tag),
            (_, Some(tag), Some(folder)) => self.bring(change, tag, folder),
            (_, None, Some(folder)) if self.seen(change)["absent"] == true => {
                self.make(change, folder, former_self)
            }
            _ => false,
        };
        if is_done { "done" } else { "skipped" }
    }

    fn sort(&mut self, change: &Value, folder: Tag) -> bool {
        let order: Vec<_> = list(&change["order"]).iter().map(|it| self.node(it)).collect();
        let (mut previous, holding) = (None, self.browser.holding);
        let rank = |tag: &Tag| {
            previous = order.iter().position(|it| *it == Some(*tag)).or(previous);
            (Some(*tag) == holding, previous)
        };
        let is_open = !self.browser.is_held(folder);
        if is_open {
            self.browser.nodes[folder].children.sort_by_cached_key(rank);
        }
        is_open
    }

    fn drop(&mut self, change: &Value, tag: Tag) -> bool {
        let is_to_go = change["along"] != true && !self.is_in_moved_folder(change);
        if !self.browser.is_held(tag) && is_to_go && self.can_go(tag, tag) {
            let path = self.browser.path(self.browser.nodes[tag].parent.unwrap());
            if self.browser.nodes[tag].is_folder() {
                self.browser.reunite(tag, &self.strays());
            }
            self.browser.hold(tag, &path);
        }
        self.browser.is_held(tag)
    }

    /// The links that the plan names as strays, and those that were saved since it was made.
    fn strays(&self) -> Vec<Tag> {
        let is_saved_since = |tag: &Tag| {
            let node = &self.browser.nodes[*tag];
            node.is_link()
                && node.added > self.plan["profile"]["newest"].as_i64()
                && !self.found.contains(&Some(*tag))
        };
        let named = list(&self.plan["strays"]).iter().filter_map(|stray| self.node(stray));
        named.chain(self.browser.all().into_iter().filter(is_saved_since)).collect()
    }

    /// Moving a dropped folder by hand keeps it, with all that is in it.
    fn is_in_moved_folder(&self, change: &Value) -> bool {
        let seen = |reference: &Value| &self.plan["nodes"][number(reference)];
        let mut above = &self.seen(change)["parent"];
        while above.is_u64() {
            let (folder, parent) = (self.node(above), &seen(above)["parent"]);
            let has_moved = folder.is_some_and(|it| {
                !self.browser.is_held(it) && self.browser.nodes[it].parent != self.node(parent)
            });
            if seen(above)["leaves"] == true && has_moved {
                return true;
            }
            above = parent;
        }
        false
    }

    fn can_go(&self, tag: Tag, outermost: Tag) -> bool {
        let (browser, node) = (&*self.browser, &self.browser.nodes[tag]);
        let Some(change) = self.ticked(tag, &["drop"]) else { return node.url == SEPARATOR };
        let survives = |copy: &Tag| {
            change["needs"] == browser.nodes[*copy].url
                && !browser.lineage(*copy).contains(&outermost)
        };
        self.is_in_its_folder(change, tag)
            && (node.is_folder() || self.has_its_title(change, tag))
            && (change["needs"].is_null() || browser.open().iter().any(survives))
            && node.children.iter().all(|child| self.can_go(*child, outermost))
    }

    fn bring(&mut self, change: &Value, tag: Tag, folder: Tag) -> bool {
        let is_return = self.seen(change)["held"] == true;
        let is_as_seen = match is_return {
            true => {
                self.has_its_title(change, tag)
                    && (self.browser.is_held(tag) || self.is_in_its_folder(change, tag))
            }
            false => {
                self.is_in_its_folder(change, tag) && !self.browser.lineage(folder).contains(&tag)
            }
        };
        if !is_as_seen {
            return self.browser.nodes[tag].parent == Some(folder) && !self.browser.is_held(tag);
        }
        if is_return {
            self.set_aside(tag);
        }
        if let Some(title) = change["title"].as_str() {
            self.browser.nodes[tag].title = title.into();
        }
        let from = self.browser.nodes[tag].parent.unwrap();
        self.put(change, tag, folder);
        if is_return {
            self.remove_emptied_groups(from);
        }
        true
    }

    /// A folder such as "Dropped from Recipes" goes once all that it held has returned.
    fn remove_emptied_groups(&mut self, innermost: Tag) {
        for folder in self.browser.lineage(innermost) {
            let at = self.found.iter().position(|tag| *tag == Some(folder));
            let is_group = at.is_some_and(|at| self.plan["nodes"][at]["mirror"] == true);
            if !is_group || !self.browser.nodes[folder].children.is_empty() {
                return;
            }
            self.browser.detach(folder);
        }
    }

    fn set_aside(&mut self, folder: Tag) {
        for child in self.browser.nodes[folder].children.clone() {
            let seen = self
                .found
                .iter()
                .position(|tag| *tag == Some(child))
                .map(|at| &self.plan["nodes"][at]);
            if self
                .ticked(child, &["add", "put-back"])
                .is_some_and(|change| self.node(&change["to"]) == Some(folder))
            {
                self.set_aside(child);
            } else if seen.is_some_and(|seen| seen["held"] == true || seen["mirror"] == true) {
                let change = self.ticked(folder, &["add", "put-back"]).unwrap();
                let above = change["folder"].as_array().into_iter().flatten();
                let mut path: Vec<_> = above.map(|it| it.as_str().unwrap().to_owned()).collect();
                let title = &self.browser.nodes[folder].title;
                path.push(change["title"].as_str().unwrap_or(title).into());
                self.browser.hold(child, &path);
            }
        }
    }

    fn put(&mut self, change: &Value, tag: Tag, folder: Tag) {
        self.browser.detach(tag);
        let mut seen = self.seen(change);
        let index = loop {
            let Some(after) = seen["after"].as_u64() else {
                break if seen["first"] == true { 0 } else { usize::MAX };
            };
            let children = &self.browser.nodes[folder].children;
            if let Some(index) =
                children.iter().position(|child| Some(*child) == self.found[after as usize])
            {
                break index + 1;
            }
            seen = &self.plan["nodes"][after as usize];
        };
        self.browser.place(tag, folder, index);
    }

    fn make(&mut self, change: &Value, folder: Tag, former_self: Option<Tag>) -> bool {
        let seen = self.seen(change);
        let (title, url) = match change["title"].as_str().or(seen["title"].as_str()) {
            _ if seen["type"] == "separator" => ("---", SEPARATOR),
            title => (title.unwrap(), seen["url"].as_str().unwrap_or_default()),
        };
        let is_made_since = |tag: &Tag| {
            let node = &self.browser.nodes[*tag];
            let is_alike = node.url == url && (node.is_link() || node.title == title);
            is_alike
                && node.added > self.plan["profile"]["newest"].as_i64()
                && !self.found.contains(&Some(*tag))
        };
        // What the person has made there since the export serves in place of ours.
        let in_folder = self.browser.nodes[folder].children.iter().copied().find(is_made_since);
        if in_folder.is_some() {
            self.found[number(&change["node"])] = in_folder;
            return false;
        }
        let is_saved_since = |tag: &Tag| self.browser.nodes[*tag].is_link() && is_made_since(tag);
        if self.browser.open().iter().any(is_saved_since) {
            return false;
        }
        let mut tag = self.browser.make(folder, title, url);
        if let Some(former) = former_self.filter(|former| !self.browser.all().contains(former)) {
            self.browser.detach(tag);
            self.browser.detach(former);
            for child in self.browser.nodes[former].children.clone() {
                self.browser.detach(child);
            }
            self.browser.nodes[former] = self.browser.nodes.pop().unwrap();
            tag = former;
        }
        self.made.extend(self.browser.nodes[tag].added);
        self.found[number(&change["node"])] = Some(tag);
        self.put(change, tag, folder);
        true
    }

    fn leave_receipt(&mut self, outcomes: &[&str]) {
        let holding = self.browser.holding_folder();
        let second = self.browser.nodes[holding].added.unwrap() / 1000;
        let mut text =
            format!("{RECEIPT}plan {}; folder {second}", self.plan["id"].as_str().unwrap());
        if let (Some(first), Some(last)) = (self.made.first(), self.made.last()) {
            text += &format!("; made {first}-{last}");
        }
        for (at, outcome) in outcomes.iter().enumerate() {
            text += &format!("; {outcome} {at}");
        }
        text += "; for a test";
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(text.as_bytes());
        let check = (hasher.finish() ^ hasher.finish() >> 48) & 0xffff;
        let receipts = self.browser.subfolder_made(holding, RECEIPTS_FOLDER);
        self.browser.place(receipts, holding, usize::MAX);
        self.browser.make(receipts, &format!("{text}; check {check:x}"), "");
    }
}
