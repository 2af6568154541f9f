//! The person's own edits in the browser.

use serde_json::json;

use super::life::{FOLDERS, Life, Profile, SITES, some_url};
use super::returns::has_look_alike;
use super::shown::Tree;
use crate::world::browser::{OTHER, TOOLBAR, Tag};

impl Life {
    pub fn edit_by_hand(&mut self) {
        if self.profile == Profile::RenewedIds && self.random.chance(20) {
            self.intake();
            self.browser.renew_ids();
            self.offer.iter_mut().for_each(|offer| offer.shown = None);
            self.log.push("a sync replaces the ids".into());
            self.save();
            return self.intake();
        }
        if self.expectations.has_hands {
            let done = self.some_edit();
            self.finish_edit(&done);
        }
    }

    /// `done` describes the edit, for the story.
    pub fn finish_edit(&mut self, done: &str) {
        self.log.push(format!("by hand: {done} -> {:?}", Tree::of(&self.browser)));
        self.save();
        self.offer.iter_mut().for_each(|offer| offer.shown = None);
        // With neither ids nor dates, several edits at once are anybody's guess.
        if self.profile == Profile::NoIdsAndNoDates {
            self.intake();
        }
    }

    /// Makes a link, or a folder if `url` is empty.
    pub fn make_by_hand(&mut self, folder: Tag, index: usize, name: &str, url: &str) -> String {
        let made = self.browser.make(folder, name, url);
        self.browser.place(made, folder, index);
        self.expectations.note_made(made, &self.browser);
        if !url.is_empty() {
            self.rules.note_saved(made);
        }
        format!("make {name} ({made}) {url}")
    }

    fn some_edit(&mut self) -> String {
        let open = self.browser.open();
        let folders: Vec<_> =
            open.iter().copied().filter(|tag| self.browser.nodes[*tag].is_folder()).collect();
        let (folder, index) = (self.random.pick(&folders), self.random.below(6));
        let (tag, title) = (self.random.pick(&open), format!("h{}", self.log.len()));
        let kind = self.random.below(12);
        let node = self.browser.nodes[tag].clone();
        let is_separator = !node.is_link() && !node.is_folder();
        let can_be_told =
            self.browser.has_guids || (node.added.is_some() && !is_separator) || node.is_link();
        let is_editable = tag > OTHER && can_be_told && !self.expectations.unseen.contains(&tag);
        match kind {
            0 | 1 => {
                let url =
                    if kind == 0 { some_url(&mut self.random, SITES + 6) } else { String::new() };
                let name = if kind == 0 { &title } else { self.random.pick(&FOLDERS) };
                self.make_by_hand(folder, index, name, &url)
            }
            2 => self.leave_the_profile_empty_for_a_while(),
            3 | 4 => self.handle_the_holding_folder(folder),
            _ if !is_editable => "nothing".into(),
            5 | 6 if !is_separator => {
                if node.is_folder() {
                    self.rules.note_renaming(&node.title, &title);
                }
                self.browser.nodes[tag].title = title;
                self.expectations.note_retitled(tag, &self.browser);
                if node.is_link() {
                    self.decisions.reprieve(tag);
                }
                format!("retitle {tag}")
            }
            7 => {
                let parent = node.parent.unwrap_or(TOOLBAR);
                self.browser.place(tag, parent, index);
                self.expectations.note_reordered(parent);
                format!("reorder {tag}")
            }
            8 | 9
                if !self.copies.has_been_in(tag, folder)
                    && !self.browser.lineage(folder).contains(&tag) =>
            {
                self.put_by_hand(tag, folder, index);
                format!("move {tag}")
            }
            10 if self
                .browser
                .holding
                .is_none_or(|holding| !self.browser.lineage(holding).contains(&tag)) =>
            {
                for inside in self.browser.subtree(tag) {
                    let may_return = self.expectations.note_deleted(inside, &self.browser);
                    self.copies.note_deleted(inside, may_return);
                }
                self.browser.erase(tag);
                format!("delete {tag}")
            }
            _ => "nothing".into(),
        }
    }

    fn put_by_hand(&mut self, tag: Tag, folder: Tag, index: usize) {
        self.browser.place(tag, folder, index);
        self.expectations.note_moved(tag, &self.browser);
        if !has_look_alike(tag, &self.browser) {
            self.decisions.reprieve(tag);
        }
    }

    fn leave_the_profile_empty_for_a_while(&mut self) -> String {
        let contents =
            [TOOLBAR, OTHER].map(|it| std::mem::take(&mut self.browser.nodes[it].children));
        self.save();
        self.call("intake", json!({"source": self.source()}));
        [self.browser.nodes[TOOLBAR].children, self.browser.nodes[OTHER].children] = contents;
        self.save();
        self.intake();
        "empty for a while".into()
    }

    /// Renames it, deletes it once the server has read its receipt, or drags a link back out.
    fn handle_the_holding_folder(&mut self, folder: Tag) -> String {
        let Some(holding) = self.browser.holding.filter(|tag| self.browser.all().contains(tag))
        else {
            return "nothing".into();
        };
        let links: Vec<_> = self
            .browser
            .subtree(holding)
            .into_iter()
            .filter(|tag| self.browser.nodes[*tag].is_link())
            .collect();
        match self.random.below(3) {
            0 => {
                self.browser.nodes[holding].title = "Bin".into();
                "rename the holding folder".into()
            }
            1 if !links.is_empty() => {
                let link = self.random.pick(&links);
                if self.copies.has_been_in(link, folder) {
                    self.expectations.note_reordered(folder);
                }
                self.put_by_hand(link, folder, usize::MAX);
                format!("drag back {link}")
            }
            _ => {
                self.intake();
                self.browser.erase(holding);
                "delete the holding folder".into()
            }
        }
    }
}
