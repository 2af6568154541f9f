//! The person's own edits, and the tree that undoing everything must give in spite of them (law 3).

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::laws::Decisions;
use super::{FOLDERS, Ids, Life, SITES, some_url};
use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR, Tag};
use crate::world::page::{Outcomes, list};
use crate::world::{CHROME, World};

pub struct Expectations {
    /// Otherwise the person only clicks, and the tree must come back to the letter.
    pub has_hands: bool,
    do_ids_last: bool,
    start: Browser,
    /// For what the person has and has not deleted: its folder and its title.
    theirs: HashMap<Tag, (Tag, String)>,
    moved: HashSet<Tag>,
    reordered: HashSet<Tag>,
    /// What a click has moved within its folder.
    placed: HashSet<Tag>,
    /// The person has had the last word on their addresses.
    readdressed: HashSet<Tag>,
    /// The folders that each node has been in.
    visited: HashSet<(Tag, Tag)>,
    /// Edited since the server last looked. A second edit could hide the first.
    unseen: HashSet<Tag>,
    /// Nothing can tell the person's edit of these from a change that was exported.
    ambiguous: HashSet<Tag>,
    /// What exports have asked about and no click has answered.
    pub asked: HashSet<Tag>,
    has_refused_a_cycle: bool,
    has_deleted_a_link: bool,
}

impl Expectations {
    pub fn of(start: &Browser, has_hands: bool, ids: Ids) -> Expectations {
        let mut expectations = Expectations {
            has_hands,
            do_ids_last: ids == Ids::Lasting,
            start: start.clone(),
            theirs: HashMap::new(),
            moved: HashSet::new(),
            reordered: HashSet::new(),
            placed: HashSet::new(),
            readdressed: HashSet::new(),
            visited: HashSet::new(),
            unseen: HashSet::new(),
            ambiguous: HashSet::new(),
            asked: HashSet::new(),
            has_refused_a_cycle: false,
            has_deleted_a_link: false,
        };
        start.all().into_iter().for_each(|tag| expectations.adopt(tag, start));
        expectations
    }

    pub fn is_theirs(&self, tag: Tag) -> bool {
        self.theirs.contains_key(&tag) && !self.ambiguous.contains(&tag)
    }

    /// It is to stay where it is now.
    fn adopt(&mut self, tag: Tag, browser: &Browser) {
        let Some(parent) = browser.nodes[tag].parent else { return };
        self.visited.insert((tag, parent));
        let (folder, _) =
            self.theirs.entry(tag).or_insert((parent, browser.nodes[tag].title.clone()));
        *folder = parent;
    }

    fn adopt_title(&mut self, tag: Tag, browser: &Browser) {
        if let Some((_, title)) = self.theirs.get_mut(&tag) {
            *title = browser.nodes[tag].title.clone();
        } else {
            // We made it, and so where it ends up is open.
            self.ambiguous.insert(tag);
        }
    }

    pub fn were_seen(&mut self) {
        self.unseen.clear();
    }

    pub fn note_click(
        &mut self,
        plan: &Value,
        outcomes: &Outcomes,
        before: &Browser,
        after: &Browser,
        decisions: &mut Decisions,
    ) {
        for (change, (tag, outcome)) in list(&plan["changes"]).iter().zip(outcomes) {
            let Some(tag) = *tag else { continue };
            self.asked.remove(&tag);
            self.visited.extend(after.nodes[tag].parent.map(|parent| (tag, parent)));
            match (*outcome, change["kind"].as_str().unwrap()) {
                ("done", "move") if before.nodes[tag].parent == after.nodes[tag].parent => {
                    self.placed.insert(tag);
                }
                ("unticked", "sort") => _ = self.reordered.insert(tag),
                ("unticked", "readdress") => {
                    self.readdressed.insert(tag);
                    self.ambiguous.extend((!self.theirs.contains_key(&tag)).then_some(tag));
                }
                ("unticked", "retitle") => self.adopt_title(tag, after),
                ("unticked", _) if after.nodes[tag].url == SEPARATOR => {
                    self.ambiguous.insert(tag);
                }
                ("unticked", "add" | "put-back") => _ = self.theirs.remove(&tag),
                ("unticked", _) => {
                    if self.theirs.get(&tag).map(|(folder, _)| *folder) != before.nodes[tag].parent
                    {
                        self.moved.insert(tag);
                    }
                    // An untick also holds it at the place that an earlier click gave it.
                    let holds_a_place = change["kind"] == "move" || self.placed.contains(&tag);
                    self.reordered.extend(before.nodes[tag].parent.filter(|_| holds_a_place));
                    if !self.theirs.contains_key(&tag) {
                        self.ambiguous.insert(tag);
                    }
                    self.adopt(tag, after);
                }
                _ => {}
            }
            let is_edit = change["kind"] == "retitle" || change["kind"] == "sort";
            if *outcome == "unticked" && (!is_edit || after.nodes[tag].is_link()) {
                decisions.reprieve(tag);
            }
        }
        // What was deleted from the holding folder, and then unticked, has no tag here.
        let is_unknown_untick =
            |(tag, outcome): &(Option<Tag>, &str)| tag.is_none() && *outcome == "unticked";
        if outcomes.iter().any(is_unknown_untick) {
            let alive = after.open();
            self.ambiguous.extend(self.theirs.keys().filter(|tag| !alive.contains(tag)));
        }
    }

    pub fn note_refusals(&mut self, reply: &Value) {
        self.has_refused_a_cycle |= reply["results"].to_string().contains("folder-inside-itself");
    }

    pub fn check(&self, end: &Browser) {
        if !self.has_hands {
            return assert_eq!(super::laws::shape(end), super::laws::shape(&self.start), "law 3");
        }
        let open = end.open();
        let has_moved_a_folder =
            self.has_refused_a_cycle || self.moved.iter().any(|tag| end.nodes[*tag].is_folder());
        for (&tag, (folder, title)) in
            self.theirs.iter().filter(|(tag, _)| !self.ambiguous.contains(tag))
        {
            let node = &end.nodes[tag];
            let is_folder_theirs = *folder <= OTHER || self.is_theirs(*folder);
            // Without lasting ids, one separator is as good as another.
            if node.url == SEPARATOR && !(is_folder_theirs && self.do_ids_last) {
                continue;
            }
            if has_look_alike(tag, end) {
                let is_there = open.iter().any(|other| end.nodes[*other].url == node.url);
                assert!(is_there || self.has_deleted_a_link, "law 3: no copy of {title} is back");
                continue;
            }
            // A move that could not be undone also leaves its former folder empty.
            if self.has_refused_a_cycle && node.is_folder() {
                continue;
            }
            assert!(open.contains(&tag), "law 3: {title} ({tag}) is not back");
            assert_eq!(&node.title, title, "law 3: the title of {tag}");
            if let Some(first) =
                self.start.nodes.get(tag).filter(|_| !self.readdressed.contains(&tag))
            {
                assert_eq!(node.url, first.url, "law 3: the address of {tag}");
            }
            // Its way back would have led into itself.
            let gave_way =
                node.is_folder() && has_moved_a_folder && end.lineage(*folder).contains(&tag);
            if is_folder_theirs && !gave_way {
                assert_eq!(node.parent, Some(*folder), "law 3: the folder of {title} ({tag})");
            }
        }
        for folder in self.start.all().into_iter().filter(|folder| !self.reordered.contains(folder))
        {
            if self.start.nodes[folder].children.iter().any(|tag| has_look_alike(*tag, end)) {
                continue;
            }
            let is_untouched = |tag: &&Tag| {
                self.is_theirs(**tag)
                    && !self.moved.contains(tag)
                    && (self.do_ids_last || end.nodes[**tag].url != SEPARATOR)
                    && [&self.start, end].iter().all(|tree| {
                        tree.nodes.get(**tag).is_some_and(|node| node.parent == Some(folder))
                    })
            };
            let [was, is] = [&self.start, end].map(|tree| {
                tree.nodes[folder].children.iter().filter(is_untouched).collect::<Vec<_>>()
            });
            assert_eq!(is, was, "law 3: the order in {}", end.nodes[folder].title);
        }
        let is_accounted_for = |tag: &Tag| {
            self.theirs.contains_key(tag)
                || self.ambiguous.contains(tag)
                || Some(*tag) == end.holding
        };
        for tag in open.into_iter().filter(|tag| *tag > OTHER) {
            assert!(
                end.subtree(tag).iter().any(is_accounted_for),
                "law 3: {} ({tag}) is left over",
                end.nodes[tag].title
            );
        }
    }
}

/// With neither an id nor a date, one copy of a URL is as good as another.
fn has_look_alike(tag: Tag, browser: &Browser) -> bool {
    let node = &browser.nodes[tag];
    let is_undated = browser.nodes[OTHER].added.is_none();
    is_undated && node.is_link() && browser.nodes.iter().filter(|it| it.url == node.url).count() > 1
}

impl Life {
    pub(super) fn edit_by_hand(&mut self) {
        if self.ids == Ids::Renewed && self.random.chance(20) {
            self.intake();
            self.chrome.renew_ids();
            self.offer.iter_mut().for_each(|offer| offer.shown = None);
            self.log.push("a sync replaces the ids".into());
            self.chrome.save();
            return self.intake();
        }
        if self.expectations.has_hands {
            let done = self.some_edit();
            self.log.push(format!("by hand: {done} -> {}", self.chrome.shape()));
            self.chrome.save();
            self.offer.iter_mut().for_each(|offer| offer.shown = None);
            // With neither ids nor dates, several edits at once are anybody's guess.
            if self.ids == Ids::NoneAndNoDates {
                self.intake();
            }
        }
    }

    fn some_edit(&mut self) -> String {
        let open = self.chrome.open();
        let folders: Vec<_> =
            open.iter().copied().filter(|tag| self.chrome.nodes[*tag].is_folder()).collect();
        let (folder, index) = (self.random.pick(&folders), self.random.below(6));
        let (tag, title) = (self.random.pick(&open), format!("h{}", self.log.len()));
        let kind = self.random.below(12);
        let node = self.chrome.nodes[tag].clone();
        let is_separator = !node.is_link() && !node.is_folder();
        let can_be_told =
            self.chrome.has_guids || (node.added.is_some() && !is_separator) || node.is_link();
        let is_editable = tag > OTHER && can_be_told && !self.expectations.unseen.contains(&tag);
        match kind {
            0 | 1 => {
                let url =
                    if kind == 0 { some_url(&mut self.random, SITES + 6) } else { String::new() };
                let name = if kind == 0 { &title } else { self.random.pick(&FOLDERS) };
                // A folder takes the place of a namesake that is gone.
                let is_namesake = |(tag, (_, title)): &(&Tag, &(Tag, String))| {
                    (title == name || self.chrome.nodes[**tag].title == name) && !open.contains(tag)
                };
                let namesakes = self.expectations.theirs.iter().filter(is_namesake);
                self.expectations.ambiguous.extend(namesakes.map(|(tag, _)| tag));
                let made = self.chrome.make(folder, name, &url);
                self.chrome.place(made, folder, index);
                self.expectations.adopt(made, &self.chrome);
                self.expectations.unseen.insert(made);
                format!("make {name} ({made}) {url}")
            }
            2 => self.leave_the_profile_empty_for_a_while(),
            3 | 4 => self.handle_the_holding_folder(folder),
            _ if !is_editable => "nothing".into(),
            5 | 6 if !is_separator => {
                self.chrome.nodes[tag].title = title;
                self.expectations.adopt_title(tag, &self.chrome);
                self.expectations.unseen.insert(tag);
                if node.is_link() {
                    self.decisions.reprieve(tag);
                }
                format!("retitle {tag}")
            }
            7 => {
                let parent = node.parent.unwrap_or(TOOLBAR);
                self.chrome.place(tag, parent, index);
                self.expectations.reordered.insert(parent);
                format!("reorder {tag}")
            }
            8 | 9
                if !self.expectations.visited.contains(&(tag, folder))
                    && !self.chrome.lineage(folder).contains(&tag) =>
            {
                self.put_by_hand(tag, folder, index);
                format!("move {tag}")
            }
            10 if self
                .chrome
                .holding
                .is_none_or(|holding| !self.chrome.lineage(holding).contains(&tag)) =>
            {
                for inside in self.chrome.subtree(tag) {
                    self.expectations.theirs.remove(&inside);
                    self.expectations.has_deleted_a_link |= self.chrome.nodes[inside].is_link();
                    if self.expectations.asked.contains(&inside) {
                        self.expectations.ambiguous.insert(inside);
                    }
                }
                self.chrome.detach(tag);
                format!("delete {tag}")
            }
            _ => "nothing".into(),
        }
    }

    fn put_by_hand(&mut self, tag: Tag, folder: Tag, index: usize) {
        self.chrome.place(tag, folder, index);
        if self.expectations.asked.contains(&tag) || !self.expectations.theirs.contains_key(&tag) {
            self.expectations.ambiguous.insert(tag);
        }
        self.expectations.adopt(tag, &self.chrome);
        self.expectations.moved.insert(tag);
        self.expectations.unseen.insert(tag);
        if !has_look_alike(tag, &self.chrome) {
            self.decisions.reprieve(tag);
        }
    }

    fn leave_the_profile_empty_for_a_while(&mut self) -> String {
        let file = Browser::of(&World::new(), CHROME, "");
        let empty = std::mem::replace(&mut self.chrome.nodes, file.nodes);
        self.chrome.save();
        self.call("intake", json!({"source": "chrome"}));
        self.chrome.nodes = empty;
        self.chrome.save();
        self.intake();
        "empty for a while".into()
    }

    /// Renames it, deletes it once the server has read its receipt, or drags a link back out.
    fn handle_the_holding_folder(&mut self, folder: Tag) -> String {
        let Some(holding) = self.chrome.holding.filter(|tag| self.chrome.all().contains(tag))
        else {
            return "nothing".into();
        };
        let links: Vec<_> = self
            .chrome
            .subtree(holding)
            .into_iter()
            .filter(|tag| self.chrome.nodes[*tag].is_link())
            .collect();
        match self.random.below(3) {
            0 => {
                self.chrome.nodes[holding].title = "Bin".into();
                "rename the holding folder".into()
            }
            1 if !links.is_empty() => {
                let link = self.random.pick(&links);
                if self.expectations.visited.contains(&(link, folder)) {
                    self.expectations.reordered.insert(folder);
                }
                self.put_by_hand(link, folder, usize::MAX);
                format!("drag back {link}")
            }
            _ => {
                self.intake();
                self.chrome.detach(holding);
                "delete the holding folder".into()
            }
        }
    }
}
