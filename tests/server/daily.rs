//! The daily habit: each new save is decided while it is fresh, and nothing loses its turn unseen.

use std::collections::{BTreeMap, BTreeSet};

use chrono::DateTime;
use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{OTHER, url};
use crate::world::page::list;
use crate::world::{CHROME, NOW_MS, World, column};

const DAY_MS: i64 = 86_400_000;

fn old_links(count: usize) -> String {
    (0..count).map(|number| format!("o{number} ")).collect()
}

fn titles(today: &Value) -> Vec<Value> {
    column(&today["items"], "title")
}

fn fresh_titles(today: &Value) -> Vec<Value> {
    let fresh = list(&today["items"]).iter().take_while(|item| item["fresh"] == true);
    fresh.map(|item| item["title"].clone()).collect()
}

impl Story {
    /// A new process, so many days after the first. Each day's visit is a minute later, so that the
    /// queue of the day before has timed out.
    pub fn on_day(&mut self, day: i64) -> &mut Story {
        let now = DateTime::from_timestamp_millis(NOW_MS + day * (DAY_MS + 60_000)).unwrap();
        self.world.set("BOOKMARKS_LIFECYCLE_NOW", now.to_rfc3339());
        self.client = self.world.start();
        self
    }

    fn save_on(&mut self, day: i64, name: &str) {
        let link = self.chrome.make(OTHER, name, &url(name));
        self.chrome.nodes[link].added = Some(NOW_MS + day * DAY_MS + link as i64);
        self.chrome.save();
    }

    fn today(&mut self) -> Value {
        self.client.call("today", json!({}))
    }

    pub fn decide(&mut self, words: &str, mut arguments: Value) -> Value {
        arguments["ids"] = self.ids(words).into();
        self.client.call("decide", arguments)
    }
}

#[test]
fn in_six_weeks_every_save_is_listed_at_the_next_visit_and_every_watch_is_named() {
    let mut story = Story::with(&old_links(600));
    let (mut unlisted, mut listed) = (Vec::new(), BTreeSet::new());
    let (mut watches, mut named) = (BTreeMap::new(), BTreeSet::new());
    for day in 0..42 {
        for number in 0..1 + day % 2 {
            unlisted.push(format!("n{day}-{number}"));
            story.save_on(day, unlisted.last().unwrap());
        }
        story.on_day(day);
        if day % 7 >= 5 || (29..36).contains(&day) {
            story.client.call("stats", json!({}));
            continue;
        }
        let today = story.today();
        let newest_first: Vec<_> = unlisted.drain(..).rev().collect();
        assert_eq!(fresh_titles(&today), newest_first, "day {day}");
        assert_eq!(titles(&today).len(), fresh_titles(&today).len() + 15, "day {day}");
        for title in titles(&today) {
            assert!(listed.insert(title.to_string()), "{title} came twice");
        }
        for due in list(&today["dueSoon"]) {
            assert_eq!(due["note"], watches[due["title"].as_str().unwrap()], "day {day}");
            named.insert(due["title"].as_str().unwrap().to_owned());
        }
        if day < 8 {
            let (link, note) = (format!("n{day}-0"), json!(format!("why {day}")));
            story.decide(&link, json!({"action": "watch", "note": note}));
            watches.insert(link, note);
        }
    }
    assert!(watches.len() == 6 && watches.keys().eq(&named), "{named:?}");
    // The queue has no gap: whatever timed out unseen was listed before any later link.
    let old = listed.iter().filter(|title| title.starts_with("\"o")).count();
    assert!((0..old).all(|number| listed.contains(&format!("\"o{number}\""))));
}

#[test]
fn today_finds_a_save_by_itself_and_writes_only_if_something_has_changed() {
    let mut story = Story::with("a");
    story.today();
    story.decide("a", json!({"action": "keep"}));
    let before = story.world.state_folder();
    story.chrome.save();
    assert_eq!(story.today()["nextStep"]["code"], "all-caught-up");
    assert_eq!(story.on_day(1).today()["count"], 0);
    assert_eq!(story.world.state_folder(), before);
    story.save_on(1, "new");
    assert_eq!(fresh_titles(&story.today()), ["new"]);
    assert_eq!(fresh_titles(&story.today()), ["new"]);
}

#[test]
fn fresh_links_come_one_quota_a_day_and_stay_fresh_until_they_are_listed() {
    let mut story = Story::with(&old_links(40));
    (0..20).for_each(|number| story.save_on(1, &format!("n{number}")));
    assert_eq!(fresh_titles(&story.on_day(1).today()).len(), 15);
    assert_eq!(fresh_titles(&story.today()).len(), 15);
    assert_eq!(fresh_titles(&story.on_day(30).today()).len(), 5);
}

#[test]
fn only_what_the_person_has_just_saved_is_fresh() {
    let mut story = Story::with(&old_links(100));
    story.save_on(-400, "synced");
    story.save_on(1, "stale");
    story.save_on(19, "new");
    let undated = story.chrome.make(OTHER, "undated", &url("undated"));
    story.chrome.nodes[undated].added = None;
    story.chrome.save();
    let file = story.world.write("list.txt", "https://imported.example/");
    story.on_day(20).client.call("intake", json!({"path": file}));
    assert_eq!(fresh_titles(&story.today()), ["undated", "new"]);

    story.save_on(21, "unnoticed");
    story.world.set("BOOKMARKS_LIFECYCLE_FRESH_DAYS", 0);
    assert!(fresh_titles(&story.on_day(21).today()).is_empty());
    assert!(!story.world.state().to_string().contains("unnoticed"));
}

#[test]
fn a_dropped_link_that_is_saved_again_comes_up_and_its_old_copy_still_goes() {
    let mut story = Story::with("Old[a b]");
    story.drop("a");
    story.save_on(1, "a");
    assert_eq!(fresh_titles(&story.on_day(1).today()), ["a"]);
    story.decide("a", json!({"action": "keep"}));
    assert_eq!(story.apply(), "Old[b] a");
    assert!(fresh_titles(&story.on_day(2).today()).is_empty());
}

#[test]
fn what_apply_puts_back_is_no_new_save() {
    let mut story = Story::with(&old_links(40));
    let batch = story.drop("o39");
    story.apply();
    story.intake();
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.save();
    story.undo(&batch);
    story.apply();
    story.chrome.edit("o39", |link| link.added = Some(NOW_MS + 1000));
    assert!(fresh_titles(&story.on_day(1).today()).is_empty());
}

#[test]
fn links_that_time_out_unseen_come_round_first_and_within_the_quota() {
    let mut story = Story::with(&old_links(100));
    story.client.call("stats", json!({}));
    story.on_day(2).client.call("stats", json!({}));
    let first: Vec<_> = (0..15).map(|number| format!("o{number}")).collect();
    assert_eq!(titles(&story.today()), first);
    assert_eq!(titles(&story.on_day(4).today())[0], "o15");
}

#[test]
fn a_link_that_the_reply_had_no_room_for_is_not_listed() {
    let mut story = Story::with(&old_links(30));
    story.world.set("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", 2500);
    let shown = titles(&story.on_day(0).today()).len();
    assert!(shown < 15);
    assert_eq!(titles(&story.on_day(1).today())[0], format!("o{shown}"));
}

#[test]
fn a_watch_is_named_with_its_note_and_visits_however_late_the_person_comes() {
    let mut story = Story::with("a b");
    story.today();
    story.decide("a", json!({"action": "watch", "note": "for the trip"}));
    let micros = |day: i64| (NOW_MS + day * DAY_MS + 11_644_473_600_000) * 1000;
    let history = rusqlite::Connection::open(story.world.path(CHROME).join("History")).unwrap();
    let (address, [before, first, last]) = (url("a"), [-1, 3, 9].map(micros));
    let visits = format!(
        "CREATE TABLE urls (id, url, title, visit_count, last_visit_time);
         CREATE TABLE visits (url, visit_time);
         INSERT INTO urls VALUES (1, '{address}', 'a', 3, {last});
         INSERT INTO visits VALUES (1, {before}), (1, {first}), (1, {last});"
    );
    history.execute_batch(&visits).unwrap();
    assert_eq!(story.on_day(26).today()["dueSoon"], json!([]));
    let due = story.on_day(38).today()["dueSoon"][0].take();
    assert_eq!((&due["note"], &due["visitsSince"]), (&json!("for the trip"), &json!(2)));
    assert_eq!(story.on_day(39).today()["dueSoon"], json!([]));
}

#[test]
fn one_call_keeps_and_files_a_link_and_one_undo_takes_both_back() {
    let mut story = Story::with("Many[a b c] Few[d] Tabs[] loose");
    story.save_on(1, "new");
    let today = story.on_day(1).today();
    assert_eq!(
        today["items"][0]["filedWith"],
        json!([{"folder": "Other bookmarks/Many", "links": 3, "confident": true}, {"folder": "Other bookmarks/Few", "links": 1}])
    );
    let folder = &today["items"][0]["filedWith"][0]["folder"];
    let batch =
        story.decide("new", json!({"action": "keep", "toFolder": folder}))["batchId"].take();
    let waiting = json!([{"source": "chrome:Default", "changes": 1}]);
    assert_eq!(story.today()["waiting"], waiting);
    assert_eq!(story.world.call("stats", json!({}))["waiting"], waiting);
    assert_eq!(story.apply(), "Many[a b c new] Few[d] Tabs[] loose");
    assert!(story.today()["waiting"].is_null());
    assert_eq!(story.undo(&batch)["count"], 1);
    assert_eq!(story.apply(), "Many[a b c] Few[d] Tabs[] loose new");
    assert!(titles(&story.today()).contains(&json!("new")));
}

#[test]
fn a_change_of_mind_is_one_call() {
    let mut story = Story::with("a b");
    story.drop("a");
    story.apply();
    let mut change = json!({"action": "keep", "toFolder": "Saved"});
    assert_eq!(story.decide("a", change.clone())["results"][0]["reason"], "not-decidable");
    change["redecide"] = true.into();
    assert_eq!(story.decide("a", change)["results"][0]["to"], "kept");
    assert_eq!(story.apply(), "b Saved[a]");
}

#[test]
fn a_watch_lasts_to_the_end_of_its_day_which_is_within_a_year() {
    let mut story = Story::with("a b");
    story.today();
    for until in ["2026-12-27", "2027-12-29", "soon"] {
        let arguments = json!({"ids": story.ids("a"), "action": "watch", "until": until});
        story.client.refuses("decide", arguments, "from 2026-12-28 to 2027-12-28");
    }
    let arguments = json!({"ids": story.ids("a"), "action": "keep", "until": "2027-01-02"});
    story.client.refuses("decide", arguments, "only for the action watch");
    story.decide("a", json!({"action": "watch", "until": "2027-03-01"}));
    let sweep = json!({"where": {"ids": story.ids("b")}, "action": "watch", "until": "2026-12-30"});
    story.client.confirmed("sweep", sweep);
    for (day, watched) in [(2, 2), (3, 1), (63, 1), (64, 0)] {
        let counts = story.on_day(day).client.call("stats", json!({}))["counts"].take();
        assert_eq!(counts["watching"], watched, "day {day}");
    }
}

#[test]
fn a_pending_link_that_has_left_the_browser_is_listed_last_and_is_not_open() {
    let mut story = Story::with("a b");
    story.today();
    story.chrome.delete("a");
    let today = story.today();
    assert_eq!((titles(&today), &today["count"]), (vec![json!("b"), json!("a")], &json!(1)));
    assert_eq!(today["items"][1]["sourceGone"], true);
}

#[test]
fn timed_out_links_are_no_days_of_queues_and_a_sitting_is_offered_once_a_week() {
    let mut story = Story::with(&old_links(600));
    story.world.set("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", 0);
    story.on_day(0);
    (0..6).for_each(|_| _ = story.client.call("today", json!({"more": 100})));
    let is_offered = |story: &mut Story, day| {
        story.save_on(day, &format!("n{day}"));
        let why = story.on_day(day).today()["nextStep"]["why"].to_string();
        assert!(!why.contains("days of daily queues") && why.contains("timed out"), "{why}");
        why.contains("clear_the_backlog")
    };
    assert_eq!([8, 9, 14, 15].map(|day| is_offered(&mut story, day)), [true, false, false, true]);
    assert_eq!(story.client.call("overview", json!({}))["daysLeftAtQuota"], 1);
}

#[test]
fn the_day_after_a_lapse_the_reply_is_lean_and_an_idle_order_is_named() {
    let mut story = Story::with(&old_links(40));
    story.today();
    let today = story.on_day(1).client.call("today", json!({"order": "newest"}));
    assert_eq!((list(&today["housekeeping"]).len(), &today["housekeepingCount"]), (3, &json!(30)));
    assert_eq!(list(&today["items"][0]["history"]).len(), 1);
    assert!(today["nextStep"]["why"].to_string().contains("order had no effect"));
}

#[test]
fn a_profile_that_is_unreadable_or_gone_is_a_warning_beside_the_queue() {
    let mut story = Story::with("a b");
    story.world.write(&format!("{CHROME}/Bookmarks"), "{\"roots\": {");
    let today = story.today();
    assert!(today["count"] == 2 && today["warnings"].to_string().contains("chrome:Default"));
    std::fs::remove_file(story.world.path(CHROME).join("Bookmarks")).unwrap();
    let today = story.today();
    assert!(today["count"] == 2 && today["warnings"].to_string().contains("chrome:Default"));
    std::fs::remove_dir_all(story.world.path(CHROME)).unwrap();
    let today = story.today();
    assert!(today["count"] == 0 && today["warnings"].to_string().contains("no longer there"));
    story.intake();
    assert!(story.today()["warnings"].is_null());
}

#[test]
fn what_was_read_stays_read() {
    let world = World::new();
    let rows = (0..90).map(|n| {
        let status = if n < 60 { "archive" } else { "unread" };
        format!("{status} {n},https://p{n}.example/post,{},,{status}\n", 1_340_000_000 + n * 9000)
    });
    let file = format!("title,url,time_added,tags,status\n{}", rows.collect::<String>());
    let file = world.write("part_000000.csv", file);
    let mut client = world.start();
    client.call("intake", json!({"path": file}));
    let today = client.call("today", json!({}));
    assert!(titles(&today).iter().all(|title| title.to_string().contains("unread")));
    assert_eq!((&today["count"], &today["inboxRemaining"]), (&json!(15), &json!(15)));
    let suggestions = client.call("overview", json!({}))["suggestions"].take();
    assert!(!list(&suggestions).is_empty());
    for suggestion in list(&suggestions) {
        let preview = client.preview_drop(suggestion["where"].clone());
        assert!(!preview.to_string().contains("archive "), "{suggestion}");
    }
    client.organize(json!({"where": {"read": true}, "changes": [{"toFolder": "Filed"}]}));
    let filed = client.call("browse", json!({"where": {"read": true}, "detail": "full"}));
    assert_eq!(
        (&filed["total"], &filed["groups"][0]["links"][0]["read"]),
        (&json!(60), &json!(true))
    );

    let again = client.call("intake", json!({}))["nextStep"]["why"].to_string();
    assert!(again.contains("part_000000.csv") && !again.contains("Chrome"), "{again}");
}

#[test]
fn a_random_order_holds_all_day_and_changes_with_the_day() {
    let mut story = Story::with(&old_links(50));
    let mut draw = |day| {
        let arguments = json!({"order": "random", "detail": "full", "limit": 3});
        story.on_day(day).client.call("browse", arguments)["groups"][0]["links"].take()
    };
    let [first, again, next] = [0, 0, 1].map(&mut draw);
    assert!(first == again && first != next);
    assert!(first[0]["url"].is_string() && first[0]["addedAt"].is_string());
}

#[test]
fn a_whole_queue_is_decided_in_one_call_and_one_batch() {
    let mut story = Story::with("a b c d Home[e]");
    story.today();
    let also = json!([
        {"ids": story.ids("b"), "action": "drop"},
        {"ids": story.ids("c"), "action": "watch", "until": "2027-01-09", "toFolder": "Later"},
        {"ids": story.ids("c"), "action": "keep"},
    ]);
    let decided = story.decide("a", json!({"action": "keep", "toFolder": "Home", "also": also}));
    assert_eq!(column(&decided["results"], "ok"), [true, true, true, false]);
    assert_eq!(story.apply(), "d Home[e a] Later[c]");
    assert_eq!(story.undo(&decided["batchId"])["count"], 3);
    assert_eq!(story.apply(), "a b c d Home[e]");
}

#[test]
fn filing_a_link_with_its_verdict_leaves_its_other_copies_alone() {
    let mut story = Story::with("Old[a b] Home[c]");
    story.save_on(1, "a");
    story.save_on(1, "c");
    story.on_day(1).today();
    story.decide("a c", json!({"action": "keep", "toFolder": "Home"}));
    assert_eq!(story.apply(), "Old[a b] Home[c a] c");
}

#[test]
fn a_link_that_was_saved_again_and_kept_never_loses_its_last_copy() {
    let mut story = Story::with("Old[a b]");
    story.drop("a");
    story.save_on(1, "a");
    story.on_day(1).today();
    story.decide("a", json!({"action": "keep"}));
    story.chrome.detach(story.chrome.nodes.len() - 1);
    story.chrome.save();
    assert_eq!(story.apply(), "Old[a b]");
}

#[test]
fn a_link_dated_in_the_future_is_fresh_only_once() {
    let mut story = Story::with("a");
    story.save_on(300, "early");
    assert_eq!(fresh_titles(&story.on_day(1).today()), ["early"]);
    story.save_on(2, "new");
    assert_eq!(fresh_titles(&story.on_day(2).today()), ["new"]);
}

#[test]
fn missed_links_fill_what_a_short_drip_has_left_of_the_quota() {
    let mut story = Story::with(&old_links(18));
    story.client.call("stats", json!({}));
    story.on_day(2).client.call("stats", json!({}));
    let today = story.today();
    assert_eq!((&today["count"], &today["items"][14]["title"]), (&json!(15), &json!("o14")));
    assert_eq!(story.today()["count"], 15);
}
