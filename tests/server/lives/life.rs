//! One life: a browser, a server, and the person's random actions until everything is undone.

use std::collections::HashSet;
use std::fs::File;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use bookmarks_lifecycle::unstable::Random;
use chrono::DateTime;
use serde_json::{Value, json};

use super::applying::{Export, Offer, Route, Unticks};
use super::copies::Copies;
use super::departures::Decisions;
use super::engine::Engine;
use super::replies::Batch;
use super::returns::Expectations;
use super::rules::Rules;
use super::shown::Tree;
use super::tally::{Count, Tally};
use super::view::View;
use crate::world::browser::{Browser, OTHER, SEPARATOR, TOOLBAR};
use crate::world::page::list;
use crate::world::{CHROME, Client, NOW_MS, World};

const ACTIONS: usize = 30;
pub const FOLDERS: [&str; 4] = ["A", "B", "C", "D"];
pub const SITES: usize = 9;
const HOUR_MS: i64 = 3_600_000;

/// Which browser it is, and how much it tells of which entry is which.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Profile {
    Chromium,
    /// A sync replaces all ids now and then.
    RenewedIds,
    NoIds,
    NoIdsAndNoDates,
    Firefox,
}

const PROFILES: [Profile; 7] = [
    Profile::Chromium,
    Profile::RenewedIds,
    Profile::Firefox,
    Profile::NoIds,
    Profile::NoIdsAndNoDates,
    Profile::Chromium,
    Profile::Firefox,
];

pub struct Life {
    pub random: Random,
    pub profile: Profile,
    pub client: Client,
    pub browser: Browser,
    pub world: World,
    pub engine: Option<Engine>,
    /// `None` once something may have changed.
    pub view: Option<Rc<View>>,
    pub batches: Vec<Batch>,
    pub offer: Option<Offer>,
    pub copies: Copies,
    pub decisions: Decisions,
    pub expectations: Expectations,
    pub rules: Rules,
    pub tally: Tally,
    pub log: Vec<String>,
}

pub fn some_url(random: &mut Random, sites: usize) -> String {
    let scheme = random.pick(&["https", "https", "https", "http"]);
    format!("{scheme}://p{}.example/", random.below(sites))
}

/// Adds links, folders and separators. A link's title is `prefix` and a number.
pub fn grow(browser: &mut Browser, random: &mut Random, count: usize, sites: usize, prefix: &str) {
    let mut folders = vec![TOOLBAR, OTHER];
    for number in 0..count {
        let parent = random.pick(&folders);
        match random.below(10) {
            0..=2 => folders.push(browser.make(parent, random.pick(&FOLDERS), "")),
            3 => _ = browser.make(parent, "---", SEPARATOR),
            _ => {
                let (title, url) = (format!("{prefix}{number}"), some_url(random, sites));
                browser.make(parent, &title, &url);
                if prefix == "t" && random.chance(10) {
                    browser.make(parent, &title, &url);
                }
            }
        }
    }
}

fn first_browser(world: &World, profile: Profile, random: &mut Random) -> Browser {
    let mut browser = match profile {
        Profile::Firefox => Browser::firefox(world),
        _ => Browser::blank(world.path(CHROME)),
    };
    let is_undated = profile == Profile::NoIdsAndNoDates;
    grow(&mut browser, random, 22, SITES, if is_undated { "u" } else { "t" });
    browser.has_guids = !is_undated && profile != Profile::NoIds;
    browser.clock = Some(NOW_MS);
    if is_undated {
        browser.nodes.iter_mut().for_each(|node| node.added = None);
    }
    if let Some(annotations) = &mut browser.firefox {
        for link in browser.nodes.iter().filter(|node| node.is_link()) {
            if random.chance(30) {
                let tag = random.pick(&["red", "blue"]);
                annotations.tags.insert(link.url.clone(), vec![tag.into()]);
            }
            if random.chance(25) {
                annotations.keywords.insert(link.url.clone(), format!("k{}", link.id));
            }
        }
    }
    browser
}

/// The server reads a file that is only milliseconds old again at every call, and waits before it
/// copies such a database. A person is never that quick, so the file is dated back.
pub fn save_a_while_ago(browser: &Browser) {
    browser.save();
    let file = File::options().write(true).open(browser.file()).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3)).unwrap();
}

impl Life {
    pub fn new(seed: u64, engine: Option<Engine>) -> Life {
        let (mut random, world) = (Random(seed), World::new());
        let profile = PROFILES[seed as usize % PROFILES.len()];
        let browser = first_browser(&world, profile, &mut random);
        let mut life = Life {
            expectations: Expectations::of(&browser, !seed.is_multiple_of(3), profile),
            log: vec![format!("seed {seed}, {profile:?}: {:?}", Tree::of(&browser))],
            client: world.start(),
            random,
            profile,
            browser,
            world,
            engine,
            view: None,
            batches: Vec::new(),
            offer: None,
            copies: Copies::default(),
            decisions: Decisions::default(),
            rules: Rules::default(),
            tally: Tally::default(),
        };
        life.save();
        life.intake();
        life
    }

    pub fn play(mut self) -> Tally {
        let mut checked: Option<Rc<View>> = None;
        for _ in 0..ACTIONS {
            self.act();
            let view = self.view();
            if !checked.is_some_and(|checked| Rc::ptr_eq(&checked, &view)) {
                self.check_that_the_listings_agree();
            }
            checked = Some(view);
        }
        self.undo_everything();
        self.tally.add(Count::Lives, 1);
        std::mem::take(&mut self.tally)
    }

    pub fn source(&self) -> &'static str {
        if self.profile == Profile::Firefox { "firefox" } else { "chrome" }
    }

    /// A call that may change something.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.view = None;
        self.log.push(format!("{tool} {arguments}"));
        let reply = self.client.call(tool, arguments);
        let facts = ["count", "batchId", "results"].iter().filter_map(|key| reply.get(key));
        self.log.last_mut().unwrap().extend(facts.map(|fact| format!(" -> {fact}")));
        reply
    }

    pub fn save(&mut self) {
        self.view = None;
        self.copies.note_browser(&self.browser);
        save_a_while_ago(&self.browser);
    }

    pub fn intake(&mut self) {
        self.take_in("intake", json!({"source": self.source()}));
        self.expectations.were_seen();
    }

    fn today(&mut self) {
        let reply = self.take_in("today", json!({"more": 3}));
        for item in list(&reply["items"]).iter().chain(list(&reply["dueSoon"])) {
            self.decisions.note_listed(&item["url"]);
        }
    }

    pub fn today_or_intake(&mut self) {
        if self.random.chance(50) { self.today() } else { self.intake() }
    }

    /// A queue times out after a day, and a watch after thirty. The server's clock is pinned, so
    /// the server starts anew.
    fn let_time_pass(&mut self) {
        if self.random.chance(50) {
            self.today();
        }
        let clock = self.browser.clock.as_mut().unwrap();
        *clock += self.random.pick(&[13, 25, 50, 40 * 24]) * HOUR_MS;
        let now = DateTime::from_timestamp_millis(*clock).unwrap().to_rfc3339();
        self.log.push(format!("the clock moves to {now}"));
        self.world.set("BOOKMARKS_LIFECYCLE_NOW", now);
        self.client = self.world.start();
        // Either call records what has timed out, so that no later undo seems to have done it.
        self.today_or_intake();
        if self.random.chance(50) {
            self.export(Export::AlsoTimedOut);
        }
    }

    fn act(&mut self) {
        match self.random.below(26) {
            0..=6 => self.change(),
            7..=9 => self.undo_something(),
            10 => self.intake(),
            11 => self.today(),
            12 | 13 => {
                let kinds = [Export::Plain, Export::Merge, Export::Merge, Export::AlsoTimedOut];
                let kind = self.random.pick(&kinds);
                self.export(kind);
            }
            14..=16 => self.apply_somehow(),
            17 => self.let_time_pass(),
            18 | 19 => self.ask_twice(),
            20 | 21 => self.save_for_a_rule(),
            _ => self.edit_by_hand(),
        }
    }

    /// Newest first, which must give back the first tree apart from the person's own edits.
    fn undo_everything(&mut self) {
        let mut known = HashSet::new();
        let ids = self.batches.iter().map(|batch| batch.id.clone());
        let ids: Vec<_> = ids.filter(|id| known.insert(id.clone())).collect();
        for batch in ids.into_iter().rev() {
            let reply = self.call("undo", json!({"batchId": batch, "force": true}));
            self.expectations.note_refusals(&reply);
        }
        let view = self.view();
        assert!(view.rules.is_empty(), "law 3: the rules {:?} are left over", view.rules);
        self.decisions.note_drops(&view, &self.copies, &self.browser);
        self.decisions.note_undo(&Value::Null, false, &HashSet::new());
        self.export(Export::Plain);
        self.click(Unticks::None, Route::Page);
        assert_eq!(self.verify()["clean"], true);
        self.expectations.check(&self.browser, &mut self.tally);
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\nend of {}", self.log.join("\n"), self.log[0].split(',').next().unwrap());
        }
    }
}
