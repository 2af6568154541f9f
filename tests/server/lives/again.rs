//! Anything can be asked for again: after an undo or an untick, a repeated request takes effect.

use serde_json::{Value, json};

use super::applying::{Export, Route, Unticks};
use super::life::{FOLDERS, Life, Profile};
use super::requests::Request;
use super::tally::Count;
use crate::world::page::{list, page_plan};

/// How the person takes a request back.
#[derive(Clone, Copy, PartialEq)]
enum Retreat {
    Undo,
    ApplyAndUndo,
    ApplyUndoAndApply,
    Untick,
}

impl Life {
    /// Makes a request, takes it back, and makes it again.
    pub fn ask_twice(&mut self) {
        let mut request = self.some_request();
        let retreat = self.some_retreat(&request);
        if retreat == Retreat::Untick && request.arguments["action"] == "drop" {
            request.arguments["redecide"] = true.into();
        }
        if retreat != Retreat::Undo {
            // Then the next plan holds nothing but the request.
            self.apply();
        }
        let before = self.view();
        let Some(batch) = self.ask(request.clone()) else { return };
        let wanted = self.view();
        // A rule is not in the plan, so only an undo can take it back.
        let undoes_a_rule = retreat != Retreat::Untick && wanted.rules != before.rules;
        if (wanted.tree == before.tree && !undoes_a_rule) || self.has_ended_a_time_out(&before) {
            return;
        }
        let brings_links = wanted.bookmarks.len() > before.bookmarks.len();
        if retreat == Retreat::Untick && brings_links && self.has_protected_folders() {
            return;
        }
        let has_unticked_an_address = self.retreat(retreat, &batch);
        if undoes_a_rule {
            assert_eq!(self.view().rules, before.rules, "law 3: the rules after an undo");
        }
        // A save is about a page. It returns the page's old bookmark, or else makes a new one.
        let saves_a_page = request.tool == "save_links";
        self.ask(request);
        let now = self.view();
        assert_eq!(now.rules.len(), wanted.rules.len(), "a repeated request takes effect");
        if retreat == Retreat::Untick && brings_links {
            // A link that returns may revive an earlier sort of its folder, or let its page's last
            // copy go. Those were unticked too, and nobody has asked for them again.
            // The same goes for a new address that waited for its return.
            for link in wanted.tree.links() {
                let is_there = now.tree.links().any(|other| {
                    other == link
                        || (has_unticked_an_address && other.title == link.title)
                        || (saves_a_page && other.url == link.url)
                });
                assert!(is_there, "a repeated request returns its links");
            }
        } else if retreat == Retreat::Untick && wanted.bookmarks != before.bookmarks {
            // The request is about links. Whether a folder that they leave goes too depends on
            // whether the person has had a word on that folder, as the untick may have been.
            let [is, was] = [&now, &wanted].map(|view| view.tree.without_linkless_folders());
            assert_eq!(is, was, "a repeated request takes effect");
        } else {
            assert_eq!(now.tree, wanted.tree, "a repeated request takes effect");
        }
    }

    fn some_retreat(&mut self, request: &Request) -> Retreat {
        // Once a click has changed the tree, a sweep of duplicates may rightly choose other survivors.
        if request.arguments["where"]["duplicates"] == true {
            return Retreat::Undo;
        }
        // Filing in `A/A` makes a second `A`. An untick leaves that in the other sources, so the same
        // path is then rightly refused as ambiguous.
        let text = request.arguments.to_string();
        let makes_a_namesake =
            FOLDERS.iter().any(|name| text.contains(&format!("\"{name}/{name}\"")));
        // After an untick a new request is an `organize`, a decision with `redecide`, or a save
        // with `into`.
        let is_repeatable = !matches!(request.tool, "save_links" | "restore")
            || request.arguments["into"].is_string();
        if self.expectations.has_hands
            && is_repeatable
            && self.random.chance(50)
            && !makes_a_namesake
        {
            return Retreat::Untick;
        }
        match self.random.pick(&[Retreat::Undo, Retreat::ApplyAndUndo, Retreat::ApplyUndoAndApply])
        {
            // There a link is made anew with a date, and then counts as the newest copy.
            Retreat::ApplyUndoAndApply if self.profile == Profile::NoIdsAndNoDates => {
                Retreat::ApplyAndUndo
            }
            retreat => retreat,
        }
    }

    /// Returns whether it unticked a change of address.
    fn retreat(&mut self, how: Retreat, batch: &Value) -> bool {
        if how == Retreat::Untick {
            let plan = page_plan(&self.export(Export::Plain));
            self.click(Unticks::All, Route::Page);
            self.tally.add(Count::RepeatsAfterUntick, 1);
            return list(&plan["changes"]).iter().any(|change| change["kind"] == "readdress");
        }
        if how != Retreat::Undo {
            self.apply();
        }
        let reply = self.undo(json!({"batchId": batch}));
        assert_eq!(reply["failedCount"], 0, "law 3: the undo of the latest batch");
        if how == Retreat::ApplyUndoAndApply {
            self.apply();
        }
        self.tally.add(Count::RepeatsAfterUndo, 1);
        false
    }

    /// Keeping a link whose addition or return was unticked asks for it again.
    pub fn ask_for_unticked_links(&mut self, urls: &[String]) {
        for url in urls {
            let view = self.view();
            let Some((id, _)) = view.record.item_at(url) else { continue };
            if !view.copies_at(url).is_empty() || self.has_protected_folders() {
                continue;
            }
            let arguments = json!({"ids": [id], "action": "keep", "redecide": true});
            self.ask(Request { tool: "decide", arguments });
            assert!(!self.view().copies_at(url).is_empty(), "keeping {url} asks for it again");
            self.tally.add(Count::RepeatsAfterUntick, 1);
        }
    }

    /// Nothing is added to a protected folder, whoever asks.
    pub fn has_protected_folders(&mut self) -> bool {
        let overview = self.call("overview", json!({}));
        overview.get("protected").is_some_and(|folders| !list(folders).is_empty())
    }
}
