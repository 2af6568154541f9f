//! Lives with two or three profiles that share most of their links. Profiles appear, vanish, return,
//! are renamed and are reinstalled, and a second computer lags behind.
//!
//! Every edit carries the number of the profile that it is meant for, so a plan shows whose it is.
//! After each step no plan may hold another profile's change, or touch a protected folder. At the
//! end every profile must still have all of its changes, and undo must give back its first tree.
//!
//! `PROFILE_LIVES=0..2000` plays those seeds in place of the usual few.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use bookmarks_lifecycle::unstable::Random;
use serde_json::{Value, json};

use super::lives::{play_seeds, save_a_while_ago};
use super::profiles::made_on;
use crate::world::browser::{Browser, url};
use crate::world::page::{list, number, page_plan};
use crate::world::{Client, World, request};

const STEPS: usize = 16;
const SHARED: [&str; 6] = ["s0", "s1", "s2", "s3", "s4", "s5"];

struct Profile {
    browser: Browser,
    first_shape: String,
    is_here: bool,
    /// What the server called it when it was last here.
    id: String,
    is_bank_protected: bool,
    /// The URLs that were dropped while this profile had them.
    dropped: BTreeSet<String>,
    /// The title that each edited link is to have, by URL.
    titles: BTreeMap<String, String>,
    /// The second computer's copy, as it was before some plan was applied here.
    unsynced: Option<Browser>,
}

struct Life {
    random: Random,
    client: Client,
    world: World,
    profiles: Vec<Profile>,
    batches: Vec<Value>,
    /// Makes each name and each date of creation a new one.
    serial: i64,
    log: Vec<String>,
    /// How often each kind of event happened.
    counts: BTreeMap<&'static str, usize>,
}

impl Life {
    fn play(seed: u64) -> BTreeMap<&'static str, usize> {
        let world = World::new();
        let mut life = Life {
            random: Random(seed),
            client: world.start(),
            world,
            profiles: Vec::new(),
            batches: Vec::new(),
            serial: 0,
            log: vec![format!("seed {seed}")],
            counts: BTreeMap::new(),
        };
        life.add_profile();
        life.add_profile();
        for _ in 0..STEPS {
            life.step();
            life.check_every_plan();
        }
        life.finish();
        std::mem::take(&mut life.counts)
    }

    fn note(&mut self, what: &'static str, profile: usize) {
        *self.counts.entry(what).or_default() += 1;
        let folder = self.profiles[profile].browser.profile.file_name().unwrap();
        self.log.push(format!("profile {profile} in {folder:?}: {what}"));
    }

    fn next_serial(&mut self) -> i64 {
        self.serial += 1;
        self.serial
    }

    fn new_folder(&mut self) -> String {
        format!(".config/google-chrome/Profile {}", self.next_serial())
    }

    fn step(&mut self) {
        let at = self.random.below(self.profiles.len());
        if !self.profiles[at].is_here {
            return self.come_back(at);
        }
        match self.random.below(14) {
            0 | 1 => self.retitle(at),
            2 => self.file(at),
            3 | 4 => self.drop_a_link(at),
            5 => self.protect_bank(at),
            6 | 7 => self.apply(at),
            8 | 9 => self.vanish(at),
            10 => self.rename(at),
            11 => self.reinstall(at),
            12 => self.visit_second_computer(at),
            // While a profile is away, a new one with its links rightly counts as that profile.
            _ if self.profiles.len() < 3 && self.profiles.iter().all(|it| it.is_here) => {
                self.add_profile();
            }
            _ => self.apply(at),
        }
    }

    fn add_profile(&mut self) {
        let (at, folder) = (self.profiles.len(), self.new_folder());
        let tree = format!("s0 s1 Bank[k0 k1] Docs[s2 s3] s4 s5 own{at}");
        let browser = made_on(self.next_serial(), Browser::of(&self.world, &folder, &tree));
        self.profiles.push(Profile {
            browser,
            first_shape: tree,
            is_here: true,
            id: String::new(),
            is_bank_protected: false,
            dropped: BTreeSet::new(),
            titles: BTreeMap::new(),
            unsynced: None,
        });
        self.note("appears", at);
        self.intake();
    }

    /// Takes everything in, and answers the server's questions as the person would.
    fn intake(&mut self) {
        let reply = self.client.call("intake", json!({}));
        self.log.push(format!("intake: {} {}", reply["warnings"], reply["mayReplace"]));
        for at in self.here() {
            let (old, new) = (self.profiles[at].id.clone(), self.plan(at)["source"]["id"].take());
            let is_about_it = |it: &Value| it["source"] == new && it["replaces"] == old;
            if reply.get("mayReplace").is_some_and(|all| list(all).iter().any(is_about_it)) {
                self.client.call("intake", json!({"source": new, "replaces": old}));
                self.note("is asked about", at);
            }
            self.profiles[at].id = new.as_str().unwrap().into();
        }
    }

    /// The person does not always think of `intake` first.
    fn look(&mut self) {
        if self.random.chance(50) {
            let reply = self.client.call("today", json!({}));
            self.log.push(format!("today: {}", reply["warnings"]));
        }
        self.intake();
    }

    fn here(&self) -> Vec<usize> {
        (0..self.profiles.len()).filter(|at| self.profiles[*at].is_here).collect()
    }

    fn export(&mut self, at: usize) -> Value {
        let path = &self.profiles[at].browser.profile;
        self.client.call("export_clean", json!({"source": path, "pageOnly": true}))
    }

    fn plan(&mut self, at: usize) -> Value {
        page_plan(&self.export(at))
    }

    fn item_id(&self, name: &str) -> Value {
        let mut state = self.world.state();
        let mut items = state["items"].as_object_mut().unwrap().values_mut();
        items.find(|item| item["url"] == url(name)).unwrap()["id"].take()
    }

    /// Returns whether it changed anything.
    fn confirm(&mut self, tool: &str, mut arguments: Value) -> bool {
        let reply = self.client.exchange(request(tool, arguments.clone()));
        if let Some(refusal) = reply.get("error") {
            assert!(arguments["changes"][0]["protect"] == true, "{refusal}");
            // Earlier steps have emptied Bank, and it has gone.
            return false;
        }
        let text = reply["result"]["content"][0]["text"].as_str().unwrap();
        let preview: Value = serde_json::from_str(text).unwrap();
        if preview["count"] == 0 {
            return false;
        }
        arguments["confirm"] = preview["token"].clone();
        self.log.push(format!("{tool} {arguments}"));
        self.batches.push(self.client.call(tool, arguments)["batchId"].take());
        true
    }

    fn organize(&mut self, at: usize, change: Value) -> bool {
        let source = self.profiles[at].id.clone();
        self.confirm("organize", json!({"where": {"source": source}, "changes": [change]}))
    }

    fn retitle(&mut self, at: usize) {
        let (name, title) = (self.random.pick(&SHARED), format!("for{at}-{}", self.next_serial()));
        if self.organize(at, json!({"ids": [self.item_id(name)], "title": title})) {
            self.profiles[at].titles.insert(url(name), title);
            self.note("is edited", at);
        }
    }

    fn file(&mut self, at: usize) {
        let name = self.random.pick(&["s0", "s3", "k0"]);
        if self.organize(at, json!({"ids": [self.item_id(name)], "toFolder": format!("for{at}-f")}))
        {
            self.note("is edited", at);
        }
    }

    /// A drop is about the link, so it is meant for every profile that exists by then.
    fn drop_a_link(&mut self, at: usize) {
        let own = format!("own{at}");
        let name = self.random.pick(&["s1", "s2", "k1", &own]).to_owned();
        if self.confirm("sweep", json!({"where": {"ids": [self.item_id(&name)]}, "action": "drop"}))
        {
            self.profiles.iter_mut().for_each(|it| _ = it.dropped.insert(url(&name)));
            self.note("drops", at);
        }
    }

    fn protect_bank(&mut self, at: usize) {
        self.apply(at);
        if self.organize(at, json!({"fromFolder": "Bank", "protect": true})) {
            self.profiles[at].is_bank_protected = true;
            self.note("is protected", at);
        }
    }

    fn apply(&mut self, at: usize) {
        let (export, before) = (self.export(at), self.profiles[at].browser.clone());
        if self.profiles[at].browser.click(&export).is_empty() {
            return;
        }
        save_a_while_ago(&self.profiles[at].browser);
        self.profiles[at].unsynced.get_or_insert(before);
        self.note("applies", at);
        let source = &self.profiles[at].id;
        assert_eq!(self.client.call("verify_clean", json!({"source": source}))["clean"], true);
    }

    fn take_away(&mut self, at: usize) {
        fs::remove_dir_all(&self.profiles[at].browser.profile).unwrap();
        self.profiles[at].is_here = false;
    }

    /// Under a new name, if another profile has taken its own meanwhile.
    fn put_in_place(&mut self, at: usize) {
        if self.profiles[at].browser.profile.exists() {
            let folder = self.new_folder();
            self.profiles[at].browser.profile = self.world.path(&folder);
        }
        save_a_while_ago(&self.profiles[at].browser);
        self.profiles[at].is_here = true;
    }

    fn vanish(&mut self, at: usize) {
        self.take_away(at);
        self.note("vanishes", at);
        self.look();
    }

    fn come_back(&mut self, at: usize) {
        self.put_in_place(at);
        self.note("returns", at);
        self.look();
    }

    /// It may even take the name of a profile that is away.
    fn rename(&mut self, at: usize) {
        let folder = self.new_folder();
        let away = self.profiles.iter().find(|it| !it.is_here).map(|it| it.browser.profile.clone());
        self.take_away(at);
        self.profiles[at].browser.profile = away.unwrap_or(self.world.path(&folder));
        self.put_in_place(at);
        self.note("is renamed", at);
        self.look();
    }

    /// It gets a new date, new ids and perhaps a new name, and may be seen empty before sync fills it.
    fn reinstall(&mut self, at: usize) {
        self.take_away(at);
        if self.random.chance(50) {
            let folder = self.new_folder();
            self.profiles[at].browser.profile = self.world.path(&folder);
        }
        let (day, browser) = (self.next_serial(), self.profiles[at].browser.clone());
        if self.random.chance(50) {
            made_on(day, Browser::blank(browser.profile.clone()));
            self.client.call("intake", json!({}));
        }
        self.profiles[at].browser = made_on(day, browser);
        self.profiles[at].is_here = true;
        self.note("is reinstalled", at);
        self.look();
    }

    /// That computer has only this profile, under the same name.
    fn visit_second_computer(&mut self, at: usize) {
        let Some(mut unsynced) = self.profiles[at].unsynced.clone() else { return };
        let here = self.here();
        here.iter().for_each(|at| self.take_away(*at));
        unsynced.profile = self.profiles[at].browser.profile.clone();
        let second = made_on(1000 + at as i64, unsynced);
        let reply = self.client.call("today", json!({}));
        self.log.push(format!("today on the second computer: {}", reply["warnings"]));
        if reply["warnings"].to_string().contains("has synced") {
            self.note("lags behind", at);
        }
        fs::remove_dir_all(second.profile).unwrap();
        here.iter().for_each(|at| self.put_in_place(*at));
        self.look();
    }

    fn check_every_plan(&mut self) {
        for at in self.here() {
            let plan = self.plan(at);
            let (profile, node) = (&self.profiles[at], |it: &Value| &plan["nodes"][number(it)]);
            let text = plan.to_string();
            let mut others = (0..self.profiles.len()).filter(|other| *other != at);
            assert!(others.all(|other| !text.contains(&format!("for{other}-"))), "{at}: {plan}");
            for change in list(&plan["changes"]) {
                let subject = node(&change["node"]);
                if let Some(url) = subject["url"].as_str().filter(|_| change["kind"] == "drop") {
                    assert!(profile.dropped.contains(url), "{at} is to lose {url}");
                }
                let folders = [&change["node"], &subject["parent"], &change["to"]];
                let touches_bank =
                    folders.iter().any(|it| it.is_u64() && node(it)["title"] == "Bank");
                assert!(!(profile.is_bank_protected && touches_bank), "{at}: {change} in {plan}");
            }
        }
    }

    fn finish(&mut self) {
        for at in 0..self.profiles.len() {
            if !self.profiles[at].is_here {
                self.come_back(at);
            }
        }
        for at in self.here() {
            self.apply(at);
            let Profile { browser, dropped, titles, is_bank_protected, .. } = &self.profiles[at];
            for link in browser.open().into_iter().map(|tag| &browser.nodes[tag]) {
                let is_spared = *is_bank_protected && link.url == url("k1");
                assert!(is_spared || !dropped.contains(&link.url), "{at} still has {}", link.url);
                let title = titles.get(&link.url).unwrap_or(&link.title);
                assert_eq!(&link.title, title, "{at} has lost an edit");
            }
        }
        for batch in std::mem::take(&mut self.batches).into_iter().rev() {
            self.client.call("undo", json!({"batchId": batch, "force": true}));
        }
        for at in self.here() {
            self.apply(at);
            assert_eq!(self.profiles[at].browser.shape(), self.profiles[at].first_shape, "{at}");
        }
    }
}

impl Drop for Life {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\nend of {}", self.log.join("\n"), self.log[0]);
        }
    }
}

#[test]
fn no_change_crosses_to_another_profile_and_no_absence_is_final() {
    let lives = play_seeds("PROFILE_LIVES", 0..12, Life::play);
    let mut counts = BTreeMap::<_, usize>::new();
    lives.iter().flatten().for_each(|(what, count)| *counts.entry(*what).or_default() += count);
    println!("{counts:#?}");
    // A long run in which something hardly ever happens would pass for the wrong reason.
    for what in ["is asked about", "lags behind", "is protected", "is reinstalled", "drops"] {
        let count = counts.get(what).copied().unwrap_or(0);
        assert!(lives.len() < 100 || count * 20 >= lives.len(), "{what}: only {count} times");
    }
}
