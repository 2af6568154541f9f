//! Law 1: nothing undecided leaves. Every node that a click takes out is judged, with no exemption.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::copies::Copies;
use super::tally::{Count, Tally};
use super::view::{Item, View};
use crate::world::browser::{Browser, Tag};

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
    /// What a click has added and the person has not touched, and whether an undo has come since.
    additions: HashMap<Tag, bool>,
    /// The URLs that `today` has listed.
    listed: HashSet<String>,
    time_outs: Vec<TimeOut>,
}

/// A link that an `alsoTimedOut` was allowed to take.
struct TimeOut {
    batch: Value,
    /// Its copies. One that is still to be added has no tag yet, and goes by its title.
    tags: HashSet<Tag>,
    titles: Vec<String>,
    /// How many events it had at the call, and when the last of them happened.
    history: (usize, String),
    is_undone: bool,
    was_listed: bool,
}

fn end_of_history(item: &Item) -> (usize, String) {
    (item.history.len(), item.history.last().unwrap().at.clone())
}

impl Decisions {
    pub fn allow(&mut self, arguments: &Value, browser: &Browser) {
        let text = arguments.to_string();
        let mentions = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if mentions(&["remove", "repeats", "copies", "mirrored", "duplicates"]) {
            self.removable.extend(0..browser.nodes.len());
        }
        if mentions(&["-folders", "fromFolder", "\"folder\""]) {
            self.removable_folders.extend(0..browser.nodes.len());
        }
    }

    /// Call it only after a drop or an undo. A drop that turns up at another time covers nothing.
    pub fn note_drops(&mut self, view: &View, copies: &Copies, browser: &Browser) {
        for (_, item) in view.record.live_items() {
            if let Some(event) = item.standing_drop() {
                let covered = || copies.at(&item.url, browser);
                self.drops.entry(event.event_id.clone()).or_insert_with(covered);
            }
        }
    }

    pub fn note_listed(&mut self, url: &Value) {
        self.listed.insert(url.as_str().unwrap().into());
    }

    /// `view` is from just before the call of `alsoTimedOut`.
    pub fn note_time_outs(
        &mut self,
        batch: &Value,
        view: &View,
        copies: &Copies,
        browser: &Browser,
    ) {
        for (_, item) in view.record.live_items().filter(|(_, item)| item.has_timed_out()) {
            let tags = copies.at(&item.url, browser);
            let titles: Vec<String> =
                view.tree.titles_at(&item.url).into_iter().map(Into::into).collect();
            let by_title =
                titles.iter().flat_map(|it| copies.addresses_of_title(it)).map(|url| &**url);
            let by_tag = tags.iter().flat_map(|tag| copies.addresses_of(*tag));
            let was_listed =
                by_tag.chain(by_title).chain([&*item.url]).any(|url| self.listed.contains(url));
            let is_on_toolbar = view.tree.toolbar.iter().any(|entry| entry.url == item.url);
            // The server takes a link that the person has saved, restored or decided about as seen.
            if (was_listed || item.events_by_calls() > 0) && !is_on_toolbar {
                let (batch, history) = (batch.clone(), end_of_history(item));
                self.time_outs.push(TimeOut {
                    batch,
                    tags,
                    titles,
                    history,
                    is_undone: false,
                    was_listed,
                });
            }
        }
    }

    /// Whether an `alsoTimedOut` may have taken this item out. Any event ends that for good.
    pub fn is_taken_as_timed_out(&self, item: &Item, copies: &Copies, browser: &Browser) -> bool {
        let is_its_copy = |tag: &Tag| copies.is_at(*tag, &item.url, browser);
        let mut current = self.time_outs.iter().filter(|it| it.history == end_of_history(item));
        current.any(|it| !it.is_undone && (it.tags.is_empty() || it.tags.iter().any(is_its_copy)))
    }

    /// `undone` has the copies of each link that the undo took back. If its target is itself an
    /// undo, it may have redone an `alsoTimedOut`.
    pub fn note_undo(&mut self, target: &Value, is_redo: bool, undone: &HashSet<Tag>) {
        self.additions.values_mut().for_each(|may_leave| *may_leave = true);
        for time_out in &mut self.time_outs {
            if is_redo {
                time_out.is_undone = false;
            } else if time_out.batch == *target && !time_out.tags.is_disjoint(undone) {
                time_out.is_undone = !time_out.is_undone;
            }
        }
    }

    pub fn note_addition(&mut self, tag: Tag, browser: &Browser) {
        self.additions.insert(tag, false);
        let title = &browser.nodes[tag].title;
        for time_out in self.time_outs.iter_mut().filter(|it| it.titles.contains(title)) {
            time_out.tags.insert(tag);
        }
    }

    /// The person has had the last word on it.
    pub fn reprieve(&mut self, tag: Tag) {
        self.drops.values_mut().for_each(|copies| _ = copies.remove(&tag));
        self.time_outs.iter_mut().for_each(|time_out| _ = time_out.tags.remove(&tag));
        self.removable.remove(&tag);
        self.additions.remove(&tag);
    }

    pub fn check_departures(
        &mut self,
        view: &View,
        copies: &Copies,
        before: &Browser,
        after: &Browser,
        tally: &mut Tally,
    ) {
        let (was_open, staying) = (before.open(), after.open());
        self.filled.extend(was_open.iter().filter(|it| !before.nodes[**it].children.is_empty()));
        for tag in was_open.into_iter().filter(|tag| !staying.contains(tag)) {
            let node = &before.nodes[tag];
            if node.is_folder() {
                // A new folder takes the place of a deleted namesake, and gets what returns to that one.
                let takes_the_place_of = |other: &Tag| {
                    copies.was_deleted(*other)
                        && before.nodes[*other].title == node.title
                        && copies.has_been_in(*other, node.parent.unwrap())
                };
                let has_reason = self.filled.contains(&tag)
                    || self.filled.iter().any(takes_the_place_of)
                    || self.removable_folders.contains(&tag)
                    || self.additions.contains_key(&tag);
                assert!(has_reason, "law 1: the empty folder {} ({tag}) has left", node.title);
            } else if !node.is_link() {
                // It goes with the folder that it is in, or with one that a merge of folders sends it to.
                let has_reason = !staying.contains(&node.parent.unwrap())
                    || self.removable_folders.contains(&tag);
                assert!(has_reason, "law 1: the separator {tag} has left alone");
            } else if !self.may_leave(tag, view, copies, before, after) {
                let items = view.record.live_items().map(|(_, item)| item);
                let mut its_items = items.filter(|item| copies.is_at(tag, &item.url, before));
                let time_out = its_items.find_map(|item| {
                    let is_it =
                        |it: &TimeOut| it.tags.contains(&tag) && it.history == end_of_history(item);
                    self.time_outs.iter().rfind(|it| is_it(it) && !it.is_undone)
                });
                let time_out =
                    time_out.unwrap_or_else(|| panic!("law 1: {} ({tag}) has left", node.title));
                tally.add(Count::TimedOutLinksThatLeft, 1);
                tally.add(Count::NamedButNeverListed, usize::from(!time_out.was_listed));
            }
        }
    }

    /// Whether the link is dropped, or is an undone addition, or gives way to a copy that stays.
    fn may_leave(
        &self,
        tag: Tag,
        view: &View,
        copies: &Copies,
        before: &Browser,
        after: &Browser,
    ) -> bool {
        let items = view.record.live_items().map(|(_, item)| item);
        let is_dropped = items
            .filter(|item| copies.is_at(tag, &item.url, before))
            .flat_map(Item::drops_in_force)
            .any(|event| self.drops.get(&event.event_id).is_some_and(|tags| tags.contains(&tag)));
        let is_alike = |other: &Tag| {
            let mut addresses = copies.addresses_of(*other).chain([&*after.nodes[*other].url]);
            addresses.any(|url| copies.is_at(tag, url, before))
        };
        is_dropped
            || self.additions.get(&tag) == Some(&true)
            || (self.removable.contains(&tag) && after.open().iter().any(is_alike))
    }
}
