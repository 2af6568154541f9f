//! Law 3: the tree that undoing everything must give, in spite of the person's own edits.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::life::Profile;
use super::shown::Tree;
use super::tally::{Count, Tally};
use crate::world::browser::{Browser, OTHER, SEPARATOR, Tag};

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
    /// Edited since the server last looked. A second edit could hide the first.
    pub unseen: HashSet<Tag>,
    /// Where these end up is open. Either nothing can tell the person's edit from a change that
    /// was exported, or we made the node and they edited it, or it had a look-alike when it was
    /// made anew. They are counted, and are exempt from this law only.
    ambiguous: HashSet<Tag>,
    /// What exports have asked about and no click has answered.
    pub asked: HashSet<Tag>,
    has_refused_a_cycle: bool,
    has_deleted_a_link: bool,
}

impl Expectations {
    pub fn of(start: &Browser, has_hands: bool, profile: Profile) -> Expectations {
        let mut expectations = Expectations {
            has_hands,
            do_ids_last: matches!(profile, Profile::Chromium | Profile::Firefox),
            start: start.clone(),
            theirs: HashMap::new(),
            moved: HashSet::new(),
            reordered: HashSet::new(),
            placed: HashSet::new(),
            readdressed: HashSet::new(),
            unseen: HashSet::new(),
            ambiguous: HashSet::new(),
            asked: HashSet::new(),
            has_refused_a_cycle: false,
            has_deleted_a_link: false,
        };
        start.all().into_iter().for_each(|tag| expectations.adopt(tag, start));
        expectations
    }

    fn is_theirs(&self, tag: Tag) -> bool {
        self.theirs.contains_key(&tag) && !self.ambiguous.contains(&tag)
    }

    /// It is to stay where it is now.
    fn adopt(&mut self, tag: Tag, browser: &Browser) {
        let Some(parent) = browser.nodes[tag].parent else { return };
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

    pub fn note_ambiguous(&mut self, tags: &[Tag]) {
        self.ambiguous.extend(tags);
    }

    /// What a click did with one change.
    pub fn note_outcome(
        &mut self,
        tag: Tag,
        kind: &str,
        outcome: &str,
        before: &Browser,
        after: &Browser,
    ) {
        self.asked.remove(&tag);
        match (outcome, kind) {
            ("done", "move") if before.nodes[tag].parent == after.nodes[tag].parent => {
                self.placed.insert(tag);
            }
            ("unticked", "sort") => _ = self.reordered.insert(tag),
            ("unticked", "readdress") => {
                self.readdressed.insert(tag);
                self.ambiguous.extend((!self.theirs.contains_key(&tag)).then_some(tag));
            }
            ("unticked", "retitle") => self.adopt_title(tag, after),
            ("unticked", _) if after.nodes[tag].url == SEPARATOR => _ = self.ambiguous.insert(tag),
            ("unticked", "add" | "put-back") => _ = self.theirs.remove(&tag),
            ("unticked", _) => {
                if self.theirs.get(&tag).map(|(folder, _)| *folder) != before.nodes[tag].parent {
                    self.moved.insert(tag);
                }
                // An untick also holds it at the place that an earlier click gave it.
                let holds_a_place = kind == "move" || self.placed.contains(&tag);
                self.reordered.extend(before.nodes[tag].parent.filter(|_| holds_a_place));
                if !self.theirs.contains_key(&tag) {
                    self.ambiguous.insert(tag);
                }
                self.adopt(tag, after);
            }
            _ => {}
        }
    }

    pub fn note_made(&mut self, tag: Tag, browser: &Browser) {
        // A folder takes the place of a namesake that is gone.
        let (name, open) = (&browser.nodes[tag].title, browser.open());
        for (other, (_, title)) in &self.theirs {
            if (title == name || browser.nodes[*other].title == *name) && !open.contains(other) {
                self.ambiguous.insert(*other);
            }
        }
        self.adopt(tag, browser);
        self.unseen.insert(tag);
    }

    pub fn note_retitled(&mut self, tag: Tag, browser: &Browser) {
        self.adopt_title(tag, browser);
        self.unseen.insert(tag);
    }

    pub fn note_reordered(&mut self, folder: Tag) {
        self.reordered.insert(folder);
    }

    pub fn note_moved(&mut self, tag: Tag, browser: &Browser) {
        if self.asked.contains(&tag) || !self.theirs.contains_key(&tag) {
            self.ambiguous.insert(tag);
        }
        self.adopt(tag, browser);
        self.moved.insert(tag);
        self.unseen.insert(tag);
    }

    /// Returns whether the server may take this for a plan's doing: a plan was about the node, or
    /// the server has not seen it leave the holding folder.
    pub fn note_deleted(&mut self, tag: Tag, browser: &Browser) -> bool {
        self.theirs.remove(&tag);
        self.has_deleted_a_link |= browser.nodes[tag].is_link();
        let is_ambiguous =
            self.asked.contains(&tag) || (self.unseen.contains(&tag) && self.moved.contains(&tag));
        self.ambiguous.extend(is_ambiguous.then_some(tag));
        is_ambiguous
    }

    pub fn note_refusals(&mut self, reply: &Value) {
        self.has_refused_a_cycle |= reply["results"].to_string().contains("folder-inside-itself");
    }

    pub fn check(&self, end: &Browser, tally: &mut Tally) {
        if !self.has_hands {
            assert_eq!(Tree::of(end), Tree::of(&self.start), "law 3");
            return;
        }
        let known: HashSet<_> = self.theirs.keys().chain(&self.ambiguous).collect();
        tally.add(Count::Nodes, known.len());
        tally.add(Count::AmbiguousNodes, self.ambiguous.len());
        let look_alikes = self.theirs.keys().filter(|tag| has_look_alike(**tag, end));
        tally.add(Count::UndatedLookAlikes, look_alikes.count());
        self.check_each_node(end);
        self.check_the_order(end);
        self.check_that_nothing_is_left_over(end);
    }

    fn check_each_node(&self, end: &Browser) {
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
    }

    fn check_the_order(&self, end: &Browser) {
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
    }

    fn check_that_nothing_is_left_over(&self, end: &Browser) {
        let is_accounted_for = |tag: &Tag| {
            self.theirs.contains_key(tag)
                || self.ambiguous.contains(tag)
                || Some(*tag) == end.holding
        };
        // Without lasting ids one separator is as good as another, so only their number is checked.
        // The same goes for one that was made anew in a folder which could be either of two.
        let is_separator = |tag: &&Tag| end.nodes[**tag].url == SEPARATOR;
        let has_no_extra_separator = end.open().iter().filter(is_separator).count()
            <= self.theirs.keys().filter(is_separator).count();
        for tag in end.open().into_iter().filter(|tag| *tag > OTHER) {
            let is_nameless = !self.do_ids_last
                || end.nodes[tag].parent.is_some_and(|folder| self.ambiguous.contains(&folder));
            if is_separator(&&tag) && is_nameless && has_no_extra_separator {
                continue;
            }
            assert!(
                end.subtree(tag).iter().any(is_accounted_for),
                "law 3: {} ({tag}) is left over",
                end.nodes[tag].title
            );
        }
    }
}

/// With neither an id nor a date, one copy of a URL is as good as another.
pub fn has_look_alike(tag: Tag, browser: &Browser) -> bool {
    let node = &browser.nodes[tag];
    let is_undated = browser.nodes[OTHER].added.is_none();
    is_undated && node.is_link() && browser.nodes.iter().filter(|it| it.url == node.url).count() > 1
}
