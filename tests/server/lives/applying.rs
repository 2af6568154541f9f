//! Exporting a plan and clicking Apply, with law 2 for both: what was shown is what happens.

use std::collections::BTreeSet;

use bookmarks_lifecycle::unstable::Random;
use serde_json::{Value, json};

use super::copies::Candidates;
use super::life::{Life, Profile, SITES, grow, save_a_while_ago};
use super::replies::BatchKind;
use super::shown::Tree;
use super::tally::Count;
use crate::world::browser::{Browser, Tag};
use crate::world::page::{Outcomes, RECEIPTS_FOLDER, brings, list, number, page_plan};
use crate::world::{EDGE, read_json};

#[derive(Clone, Copy, PartialEq)]
pub enum Export {
    Plain,
    Merge,
    AlsoTimedOut,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unticks {
    None,
    Some,
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Page,
    /// An import of the clean file leaves no receipt. Chromium gives everything a new id, and
    /// Firefox keeps the ids.
    File,
}

/// An export that has not been clicked yet.
pub struct Offer {
    pub plan: Value,
    pub subjects: Vec<Candidates>,
    reply: Value,
    /// What the tools showed, unless the person has edited the browser since.
    pub shown: Option<Tree>,
}

impl Offer {
    pub fn seen(&self, at: usize) -> &Value {
        &self.plan["nodes"][number(&self.plan["changes"][at]["node"])]
    }

    /// A separator has no row on the page, and so cannot be unticked.
    fn is_listed(&self, at: usize) -> bool {
        self.seen(at)["type"] != "separator"
    }

    /// What a change has in common with the same change in another plan.
    fn identity(&self, at: usize) -> Value {
        let (change, seen) = (&self.plan["changes"][at], self.seen(at));
        match seen["absent"] == true {
            true => json!([change["kind"], seen["title"], seen["url"], change["folder"]]),
            false => json!([change["kind"], self.subjects[at]]),
        }
    }
}

impl Life {
    pub fn export(&mut self, kind: Export) -> Value {
        let mut arguments = json!({"source": self.source()});
        if kind == Export::Merge {
            let (mut edge, variant) = (Browser::blank(self.world.path(EDGE)), self.random.below(3));
            grow(&mut edge, &mut Random(variant as u64), 6, SITES + 6, &format!("m{variant}"));
            // So that no node of the two browsers has the date of another.
            edge.nodes.iter_mut().for_each(|node| node.added = node.added.map(|ms| ms - 60_000));
            save_a_while_ago(&edge);
            arguments["mergeFrom"] = json!(["edge", "saved"]);
        } else if kind == Export::AlsoTimedOut {
            arguments["alsoTimedOut"] = true.into();
        }
        self.export_with(arguments)
    }

    pub fn export_with(&mut self, arguments: Value) -> Value {
        let before = self.view();
        let reply = self.call("export_clean", arguments.clone());
        if arguments["alsoTimedOut"] == true {
            self.decisions.note_time_outs(&reply["batchId"], &before, &self.copies, &self.browser);
        }
        let shown = self.view().tree.clone();
        if arguments["mergeFrom"].is_array() {
            self.copies.note_merge(&before.tree, &shown);
        }
        self.note_batch(&reply["batchId"], before, BatchKind::default());
        self.expectations.were_seen();
        assert_eq!(Tree::read(&reply["path"], &self.browser), shown, "law 2: the clean file");
        if reply["warnings"].to_string().contains("Remove one of the two keywords") {
            self.remove_a_keyword_that_is_in_the_way();
            return self.export(Export::Plain);
        }
        let plan = page_plan(&reply);
        let subjects = self.copies.subjects(&plan, &self.browser);
        self.expectations.asked.extend(subjects.iter().flatten());
        self.offer = Some(Offer { plan, subjects, reply: reply.clone(), shown: Some(shown) });
        reply
    }

    /// Follows the advice of an export that leaves out a new address, to save a keyword.
    fn remove_a_keyword_that_is_in_the_way(&mut self) {
        let keywords = &self.browser.firefox.as_ref().unwrap().keywords;
        let is_to_be_taken = |url: &&String| {
            self.browser.open().into_iter().any(|tag| {
                let present = &self.browser.nodes[tag].url;
                present != *url
                    && keywords.contains_key(present)
                    && self.copies.addresses_of(tag).any(|it| it == *url)
            })
        };
        let url = keywords.keys().find(is_to_be_taken).expect("law 4: two keywords clash").clone();
        self.log.push(format!("by hand: remove the keyword of {url}"));
        self.browser.firefox.as_mut().unwrap().keywords.remove(&url);
        self.save();
    }

    /// Perhaps with unticks, by the file, or with an edit by hand between the export and the click.
    pub fn apply_somehow(&mut self) {
        if self.offer.is_none() {
            self.export(Export::Plain);
        }
        let can_import = matches!(self.profile, Profile::RenewedIds | Profile::Firefox);
        let route = if can_import && self.random.chance(30) { Route::File } else { Route::Page };
        if self.random.chance(30) {
            self.edit_by_hand();
        }
        let is_withdrawn =
            self.call("verify_clean", json!({"source": self.source()}))["outOfDate"] == true;
        let is_edited = self.offer.as_ref().is_some_and(|offer| offer.shown.is_none());
        if is_withdrawn || (route == Route::File && is_edited) {
            self.export(Export::Plain);
        }
        let unticks = self.expectations.has_hands && route == Route::Page && self.random.chance(25);
        let left_out = self.click(if unticks { Unticks::Some } else { Unticks::None }, route);
        if self.random.chance(50) {
            self.ask_for_unticked_links(&left_out);
        }
    }

    pub fn apply(&mut self) {
        self.export(Export::Plain);
        self.click(Unticks::None, Route::Page);
    }

    /// Returns the URLs of the links whose addition or return was unticked.
    pub fn click(&mut self, unticks: Unticks, route: Route) -> Vec<String> {
        let (offer, view) = (self.offer.take().unwrap(), self.view());
        let is_unticked = |at: usize| match unticks {
            Unticks::Some => offer.is_listed(at) && self.random.chance(30),
            _ => offer.is_listed(at) && unticks == Unticks::All,
        };
        let unticked: Vec<_> = (0..offer.subjects.len()).map(is_unticked).collect();
        let before = self.browser.clone();
        let former_self = |at: usize| offer.subjects[at].first().copied();
        let outcomes = self.browser.carry_out(&offer.plan, &unticked, &former_self);
        let kinds = list(&offer.plan["changes"]).iter().map(|it| it["kind"].as_str().unwrap());
        let story: Vec<_> = kinds
            .zip(&outcomes)
            .map(|(kind, (tag, outcome))| format!("{kind} {tag:?} {outcome}"))
            .collect();
        let how = if route == Route::File { "import" } else { "click" };
        self.log.push(format!("{how}: {} -> {:?}", story.join(", "), Tree::of(&self.browser)));
        if !outcomes.is_empty() {
            if let Some(engine) = &mut self.engine {
                engine.compare(&offer.plan, &unticked, &before, &self.browser, &outcomes);
                self.tally.add(Count::ClicksComparedWithEngine, 1);
            }
            self.check_tags_and_keywords(&offer, &before);
            if route == Route::File {
                self.leave_it_as_an_import_does(&offer);
            }
        }

        self.decisions.check_departures(
            &view,
            &self.copies,
            &before,
            &self.browser,
            &mut self.tally,
        );
        let done = outcomes.iter().filter(|(_, outcome)| *outcome == "done").count();
        self.tally.add(Count::ChangesCarriedOut, done);
        self.note_outcomes(&offer, &outcomes, &before);
        self.save();
        let left: Vec<_> = (0..outcomes.len()).filter(|at| outcomes[*at].1 == "unticked").collect();
        if !left.is_empty() {
            self.check_that_unticks_stay(&offer, &left);
        } else if let Some(shown) = &offer.shown {
            assert_eq!(Tree::of(&self.browser), *shown, "law 2: Apply");
        }
        if self.profile == Profile::NoIdsAndNoDates {
            self.verify_as_a_file();
        } else if route == Route::File || self.random.chance(50) {
            self.verify();
        }
        let arrivals = left.into_iter().filter(|at| brings(&offer.plan["changes"][*at]));
        let url = |seen: &Value| Some(seen["newUrl"].as_str().or(seen["url"].as_str())?.to_owned());
        arrivals.filter_map(|at| url(offer.seen(at))).collect()
    }

    fn note_outcomes(&mut self, offer: &Offer, outcomes: &Outcomes, before: &Browser) {
        for (at, &(tag, outcome)) in outcomes.iter().enumerate() {
            let (kind, candidates) = (&offer.plan["changes"][at]["kind"], &offer.subjects[at]);
            if candidates.len() > 1 {
                self.expectations.note_ambiguous(candidates);
            }
            let Some(tag) = tag.or(candidates.first().copied()) else { continue };
            let is_ours =
                kind == "add" || tag >= before.nodes.len() || self.copies.was_deleted(tag);
            if is_ours && brings(&offer.plan["changes"][at]) && outcome == "done" {
                self.copies.note_added(tag, &self.browser);
                self.decisions.note_addition(tag, &self.browser);
            }
            let is_edit = kind == "retitle" || kind == "sort";
            if outcome == "unticked" && (!is_edit || self.browser.nodes[tag].is_link()) {
                self.decisions.reprieve(tag);
            }
            // If it is asked for again and that is undone, the untick stands again.
            if outcome == "unticked" && kind == "put-back" {
                self.decisions.note_addition(tag, &self.browser);
            }
            let kind = kind.as_str().unwrap();
            self.expectations.note_outcome(tag, kind, outcome, before, &self.browser);
        }
    }

    fn check_that_unticks_stay(&mut self, offer: &Offer, unticked: &[usize]) {
        self.export(Export::Plain);
        let next = self.offer.as_ref().unwrap();
        // An unticked folder may be needed after all, for something else that is to go into it.
        let changes = list(&next.plan["changes"]);
        let is_needed = |at: usize| {
            brings(&changes[at]) && changes.iter().any(|it| it["to"] == changes[at]["node"])
        };
        let asked: Vec<_> =
            (0..changes.len()).filter(|at| !is_needed(*at)).map(|at| next.identity(at)).collect();
        for change in
            unticked.iter().filter(|at| offer.is_listed(**at)).map(|at| offer.identity(*at))
        {
            assert!(!asked.contains(&change), "law 1: the unticked {change} is asked for again");
        }
    }

    /// In Firefox a click loses no keyword, and takes no tag off a link without a word.
    fn check_tags_and_keywords(&mut self, offer: &Offer, before: &Browser) {
        let (Some(was), Some(is)) = (&before.firefox, &self.browser.firefox) else { return };
        let [had, has] = [was, is].map(|it| it.keywords.values().collect::<BTreeSet<_>>());
        assert_eq!(has, had, "law 1: a keyword was deleted");
        let moved =
            was.keywords.iter().filter(|(url, it)| is.keywords.get(*url) != Some(it)).count();
        self.tally.add(Count::KeywordsThatMoved, moved);
        let loses_tags = |tag: &Tag| {
            let [old, new] = [before, &self.browser].map(|it| &it.nodes[*tag].url);
            let stays = |name: &String| is.tags.get(new).is_some_and(|now| now.contains(name));
            // A link that returns to its first address only loses tags that were another's.
            new != self.copies.first_address(*tag)
                && !was.tags.get(old).into_iter().flatten().all(stays)
        };
        if offer.shown.is_some() && before.open().iter().any(loses_tags) {
            assert!(
                offer.reply["tagsWaiting"].as_u64() > Some(0),
                "law 4: tags went without a word"
            );
        }
    }

    fn leave_it_as_an_import_does(&mut self, offer: &Offer) {
        self.browser.detach(self.browser.holding.unwrap());
        if self.profile == Profile::Firefox {
            self.browser.restore_details(&read_json(offer.reply["path"].as_str().unwrap()));
        } else {
            self.browser.renew_ids();
        }
    }

    /// Only files have neither ids nor dates, and they have no holding folder. So the server gets to
    /// read just the receipts, and then those go too.
    fn verify_as_a_file(&mut self) {
        let Some(holding) = self.browser.holding else { return };
        for tag in self.browser.nodes[holding].children.clone() {
            if self.browser.nodes[tag].title != RECEIPTS_FOLDER {
                self.browser.detach(tag);
            }
        }
        self.save();
        self.verify();
        self.browser.detach(holding);
        self.save();
    }

    /// Also checks that a second look finds nothing new to write.
    pub fn verify(&mut self) -> Value {
        let check = self.call("verify_clean", json!({"source": self.source()}));
        let revision = self.record().revision;
        self.client.call("verify_clean", json!({"source": self.source()}));
        assert_eq!(self.record().revision, revision, "observing again changes nothing");
        self.expectations.were_seen();
        check
    }
}
