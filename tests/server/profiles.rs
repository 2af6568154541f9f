//! Profiles are told apart by evidence, and an absence is never final.

use std::fs;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, OTHER, TOOLBAR, url};
use crate::world::{CHROME, STATE, World, column, snapshot};

const WORK: &str = ".config/google-chrome/Profile 1";
const THIRD: &str = ".config/google-chrome/Profile 2";
const BRAVE: &str = ".config/BraveSoftware/Brave-Browser/Default";
const WORK_ID: &str = "chrome:Profile 1";

/// The same bookmarks in a profile that was made on another day, with ids of its own.
pub fn made_on(day: i64, mut browser: Browser) -> Browser {
    for root in [TOOLBAR, OTHER] {
        browser.nodes[root].added = Some(1_700_000_000_000 + day * 86_400_000);
    }
    browser.renew_ids();
    browser.save();
    browser
}

fn profile(story: &Story, folder: &str, day: i64, tree: &str) -> Browser {
    made_on(day, Browser::of(&story.world, folder, tree))
}

fn copy_to(story: &Story, folder: &str, day: i64, browser: &Browser) -> Browser {
    let mut copy = browser.clone();
    copy.profile = story.world.path(folder);
    made_on(day, copy)
}

fn remove(browser: &Browser) {
    fs::remove_dir_all(&browser.profile).unwrap();
}

/// Home and Work, which share most links and have both been taken in.
fn home_and_work() -> (Story, Browser) {
    let mut story = Story::with("a b c Bank[k] Docs[d] home");
    let work = profile(&story, WORK, 1, "a b c Bank[k] Docs[d] job");
    story.intake();
    (story, work)
}

fn change_in(story: &mut Story, source: &str, change: Value) -> Value {
    let arguments = json!({"where": {"source": source}, "changes": [change]});
    story.client.organize(arguments)["batchId"].take()
}

fn apply_in(story: &mut Story, source: &str, browser: &mut Browser) -> String {
    browser.click(&story.client.export(source));
    assert_eq!(story.client.call("verify_clean", json!({"source": source}))["clean"], true);
    browser.shape()
}

fn waiting(story: &mut Story) -> Value {
    story.client.call("stats", json!({}))["waiting"].take()
}

fn protected(story: &mut Story) -> Value {
    story.client.call("overview", json!({}))["protected"].take()
}

fn titles_today(story: &mut Story) -> Vec<Value> {
    column(&story.client.call("today", json!({}))["items"], "title")
}

#[test]
fn deleting_the_work_profile_hands_nothing_to_the_home_profile() {
    let (mut story, work) = home_and_work();
    change_in(&mut story, WORK_ID, json!({"fromFolder": "Docs", "renameTo": "Papers"}));
    remove(&work);
    assert!(story.intake().get("mayReplace").is_none());
    assert_eq!(story.apply(), "a b c Bank[k] Docs[d] home");
}

#[test]
fn profiles_that_were_seen_together_stay_apart_though_one_was_never_taken_in_and_is_renamed() {
    let mut story = Story::with("a b c d");
    let mut work = profile(&story, WORK, 1, "a b c d");
    story.client.call("today", json!({}));
    story.drop("a");
    remove(&story.chrome);
    // Under a new name, and then even under the name of the deleted one.
    for folder in [THIRD, CHROME] {
        remove(&work);
        work.profile = story.world.path(folder);
        work.save();
        let id = story.intake()["sources"][0]["id"].take();
        assert_eq!(apply_in(&mut story, id.as_str().unwrap(), &mut work), "a b c d");
    }
}

#[test]
fn profiles_that_an_older_state_lists_count_as_having_been_together() {
    for keeps_known_sources in [true, false] {
        let (mut story, work) = home_and_work();
        change_in(&mut story, WORK_ID, json!({"fromFolder": "Docs", "renameTo": "Papers"}));
        let mut state = story.world.state();
        for known in state["knownSources"].as_array_mut().unwrap() {
            known.as_object_mut().unwrap().remove("seenWith").unwrap();
        }
        if !keeps_known_sources {
            state.as_object_mut().unwrap().remove("knownSources");
        }
        story.world.write(STATE, state.to_string());
        remove(&work);
        story.intake();
        assert_eq!(story.apply(), "a b c Bank[k] Docs[d] home");
    }
}

#[test]
fn a_profile_that_comes_back_has_its_waiting_changes_its_undo_and_its_protection() {
    let (mut story, mut work) = home_and_work();
    change_in(&mut story, WORK_ID, json!({"fromFolder": "Bank", "protect": true}));
    let dropped = story.drop("job");
    apply_in(&mut story, WORK_ID, &mut work);
    change_in(&mut story, WORK_ID, json!({"fromFolder": "Docs", "renameTo": "Papers"}));
    assert_eq!(protected(&mut story), json!(["Other bookmarks/Bank (in chrome:Profile 1)"]));

    remove(&work);
    story.intake();
    assert!(protected(&mut story)[0].as_str().unwrap().ends_with("which is away)"));
    story.drop("k");
    work.save();
    story.intake();
    assert_eq!(story.undo(&dropped)["count"], 1);
    assert_eq!(apply_in(&mut story, WORK_ID, &mut work), "a b c Bank[k] Papers[d] job");
    assert_eq!(apply_in_home(&mut story), "a b c Docs[d] home");
}

fn apply_in_home(story: &mut Story) -> String {
    let mut home = story.chrome.clone();
    apply_in(story, "chrome:Default", &mut home)
}

#[test]
fn a_large_profile_that_has_the_few_links_of_a_deleted_one_is_only_asked_about() {
    let others: Vec<_> = (0..300).map(|number| format!("n{number}")).collect();
    let tree = format!("a b c {}", others.join(" "));
    for folder in [WORK, CHROME] {
        let mut story = Story::with("a b c");
        story.drop("a");
        remove(&story.chrome);
        let mut new = profile(&story, folder, 1, &tree);
        let intake = story.intake();
        let id = intake["sources"][0]["id"].as_str().unwrap();
        let question = json!([{"source": id, "replaces": "chrome:Default", "sharedLinks": 3}]);
        assert_eq!(intake["mayReplace"], question);
        assert!(!intake["warnings"].to_string().contains("inherits"), "{intake}");
        assert_eq!(apply_in(&mut story, id, &mut new), tree);

        let answer = json!({"source": id, "replaces": "chrome:Default"});
        assert!(story.client.call("intake", answer).get("mayReplace").is_none());
        assert_eq!(apply_in(&mut story, id, &mut new), tree[2..]);
    }
}

#[test]
fn with_two_candidates_the_server_asks_and_an_edit_of_one_does_not_settle_it() {
    let mut story = Story::with("a b c Docs[d]");
    story.move_folder("Docs", "Papers");
    remove(&story.chrome);
    profile(&story, WORK, 1, "a b c Docs[d]");
    let mut third = profile(&story, THIRD, 2, "a b c Docs[d]");
    assert_eq!(column(&story.intake()["mayReplace"], "source"), [WORK_ID, "chrome:Profile 2"]);
    change_in(&mut story, WORK_ID, json!({"fromFolder": "Docs", "renameTo": "Job"}));
    assert_eq!(column(&story.intake()["mayReplace"], "source"), ["chrome:Profile 2"]);
    assert_eq!(apply_in(&mut story, "chrome:Profile 2", &mut third), "a b c Docs[d]");
}

#[test]
fn a_move_to_another_browser_hands_over_while_both_are_there() {
    let mut story = Story::with("a b c Bank[k] Docs[d]");
    let applied = story.drop("a");
    story.apply();
    story.move_folder("Docs", "Papers");
    let mut brave = copy_to(&story, BRAVE, 1, &story.chrome);
    story.intake();
    story.chrome.add("", &url("stays"));
    story.intake();
    let handover = story.client.call("intake", json!({"source": "brave", "replaces": "chrome"}));
    assert_eq!(handover["sourceGoneMarked"], 0);
    story.undo(&applied);
    assert_eq!(apply_in(&mut story, "brave", &mut brave), "a b c Bank[k] Papers[d]");
    assert_eq!(story.apply(), "b c Bank[k] Docs[d] stays");
}

#[test]
fn a_replaces_that_cannot_be_followed_is_refused_and_changes_nothing() {
    let (mut story, _) = home_and_work();
    let edit = change_in(&mut story, WORK_ID, json!({"fromFolder": "Docs", "renameTo": "Papers"}));
    let before = snapshot(&story.world.path(".bookmarks-lifecycle"));
    for (arguments, cause) in [
        (json!({"source": WORK_ID, "replaces": "safari"}), "no profile called \"safari\""),
        (json!({"source": WORK_ID, "replaces": WORK_ID}), "cannot replace itself"),
        (json!({"source": WORK_ID, "replaces": "chrome:Default"}), "edits of its own"),
        (json!({"source": "chrome", "replaces": "chrome:Default"}), "several sources"),
        (json!({"source": WORK_ID, "replaces": "chrome"}), "cannot replace itself"),
        (json!({"source": WORK_ID, "replaces": "all"}), "cannot replace itself"),
        (json!({"replaces": WORK_ID}), "need source"),
    ] {
        story.client.refuses("intake", arguments, cause);
        assert_eq!(story.world.state_folder(), before);
    }
    story.undo(&edit);
    story.client.call("intake", json!({"source": WORK_ID, "replaces": "chrome:Default"}));
}

#[test]
fn after_a_reinstall_today_notices_that_sync_has_filled_the_profile() {
    for folder in [CHROME, WORK] {
        let mut story = Story::with("a b c Bank[k1 k2]");
        story.client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": true}]}));
        remove(&story.chrome);
        profile(&story, folder, 1, "");
        story.intake();
        story.chrome = copy_to(&story, folder, 1, &story.chrome);
        story.client.call("today", json!({}));
        story.drop("a");
        assert_eq!(protected(&mut story), json!(["Other bookmarks/Bank"]));
        let change = json!({"changes": [{"ids": story.ids("k1"), "toFolder": "Out"}]});
        assert_eq!(story.client.call("organize", change)["skipped"]["protected"], 1);
        assert_eq!(story.apply(), "b c Bank[k1 k2]");
    }
}

#[test]
fn once_two_profiles_are_one_source_the_records_go_to_whichever_is_present() {
    let mut story = Story::with("a b");
    remove(&story.chrome);
    let mut second = profile(&story, WORK, 1, "a b v w x y z");
    story.client.call("intake", json!({"source": WORK_ID, "replaces": "chrome:Default"}));
    story.drop("a");
    remove(&second);
    story.chrome.save();
    assert_eq!(story.apply(), "b");
    remove(&story.chrome);
    second.save();
    story.client.call("today", json!({}));
    assert_eq!(column(&story.world.state()["knownSources"], "id"), [WORK_ID]);
    story.client.call("intake", json!({"source": WORK_ID, "upToDate": true}));
    story.drop("b");
    assert_eq!(apply_in(&mut story, WORK_ID, &mut second), "a v w x y z");
}

#[test]
fn a_second_computer_that_lags_behind_reverses_nothing() {
    for folder in [CHROME, WORK] {
        let mut story = Story::with("a b c Docs[d] e f");
        let unsynced = story.chrome.clone();
        let batches =
            [story.drop("a"), story.file("b", "Docs"), story.move_folder("Docs", "Papers")];
        story.apply();
        story.client.export("chrome");

        remove(&story.chrome);
        let second = copy_to(&story, folder, 1, &unsynced);
        for tool in ["today", "intake"] {
            let reply = story.client.call(tool, json!({}));
            assert!(
                reply["warnings"].to_string().contains("until the browser has synced"),
                "{reply}"
            );
        }
        story.client.refuses("export_clean", json!({"source": "chrome"}), "upToDate");
        assert!(story.found("a.example/a").is_empty());

        remove(&second);
        story.chrome.save();
        batches.iter().rev().for_each(|batch| assert_eq!(story.undo(batch)["failedCount"], 0));
        assert_eq!(story.apply(), "a b c Docs[d] e f");
    }
}

#[test]
fn once_the_second_computer_has_synced_a_link_can_be_dragged_back_there() {
    let mut story = Story::with("a b c");
    story.drop("a");
    story.apply();
    story.chrome = copy_to(&story, CHROME, 1, &story.chrome);
    story.intake();
    story.chrome.drag("a", "");
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.save();
    assert_eq!(story.apply(), "b c a");
}

#[test]
fn a_link_that_was_dragged_out_of_a_protected_folder_can_be_dropped_at_once() {
    let mut story = Story::with("Bank[k1 k2 k3]");
    story.client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": true}]}));
    story.chrome.drag("k1", "");
    story.drop("k1");
    story.chrome.drag("k2", "");
    let drop = json!({"ids": story.ids("k2"), "action": "drop", "redecide": true});
    assert_eq!(story.client.call("decide", drop)["results"][0]["ok"], true);
    assert_eq!(story.apply(), "Bank[k3]");
    assert!(!story.world.state().to_string().contains("protectedIn"));
}

#[test]
fn the_refusal_to_drop_a_protected_link_names_a_way_that_works() {
    let mut story = Story::with("Bank[k] a");
    story.client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": true}]}));
    let mut drop = json!({"ids": story.ids("k"), "action": "drop"});
    let refusal = story.client.call("decide", drop.clone());
    assert_eq!(refusal["results"][0]["reason"], "protected");
    assert!(refusal["nextStep"]["why"].to_string().contains("protect false"));
    story.client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": false}]}));
    drop["redecide"] = true.into();
    assert_eq!(story.client.call("decide", drop)["results"][0]["ok"], true);
}

#[test]
fn links_that_only_an_absent_profile_holds_are_left_out_of_the_queue_until_it_is_back() {
    let mut story = Story::with("shared");
    let work = profile(&story, WORK, 1, "shared w1 w2");
    story.intake();
    remove(&work);
    story.move_clock_to("2027-12-28T09:00:00Z");
    story.client.call("stats", json!({}));
    assert_eq!(titles_today(&mut story), ["shared"]);
    work.save();
    story.move_clock_to("2027-12-29T08:00:00Z");
    assert_eq!(titles_today(&mut story), ["shared", "w1", "w2"]);
    remove(&work);
    assert_eq!(titles_today(&mut story), ["shared"]);
    assert_eq!(waiting(&mut story), Value::Null);
}

#[test]
fn ninety_saved_tabs_do_not_hold_up_the_link_that_is_saved_after_them() {
    let mut story = Story::with("old");
    story.chrome.clock = Some(crate::world::NOW_MS);
    let tabs = story.chrome.folder_at("Tabs");
    for number in 0..90 {
        story.chrome.make(tabs, &format!("t{number}"), &url(&format!("t{number}")));
    }
    story.chrome.clock = Some(crate::world::NOW_MS + 3_600_000);
    story.chrome.add("", &url("later"));
    story.move_clock_to("2026-12-28T11:00:00Z");
    assert_eq!(titles_today(&mut story)[..3], ["later", "t89", "t88"]);
}

#[test]
fn in_an_export_file_a_copy_that_was_saved_after_the_drop_stays() {
    let world = World::new();
    let write = |dates: &[i64]| {
        let link = |date| format!("<DT><A HREF=\"{}\" ADD_DATE=\"{date}\">a{date}</A>\n", url("a"));
        let links: String = dates.iter().map(link).collect();
        world.write("export.html", format!("<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>\n{links}</DL>"))
    };
    let mut client = world.start();
    client.call("intake", json!({"path": write(&[1_500_000_000])}));
    client.sweep(json!({"source": "file"}), "drop");
    let later = crate::world::NOW_MS / 1000 + 60;
    client.call("intake", json!({"path": write(&[1_500_000_000, 1_600_000_000, later])}));
    let clean = fs::read_to_string(client.export("file")["path"].as_str().unwrap()).unwrap();
    assert_eq!((clean.matches("HREF").count(), clean.contains(&format!("a{later}"))), (1, true));
}

#[test]
fn a_plain_file_that_is_much_older_than_the_encrypted_one_is_warned_of() {
    let mut story = Story::with("a");
    story.world.write(&format!("{CHROME}/EncryptedBookmarks2"), "v10");
    assert_eq!(story.intake()["warnings"], json!([]));
    let plain = fs::File::options().write(true).open(story.chrome.file()).unwrap();
    plain.set_modified(SystemTime::now() - Duration::from_secs(30 * 86_400)).unwrap();
    for reply in [story.intake(), story.client.export("chrome")] {
        assert!(reply["warnings"].to_string().contains("Bookmarks is out of date"), "{reply}");
    }
}

#[test]
fn a_profile_that_only_other_settings_find_is_not_gone() {
    let mut world = World::new();
    for (day, name) in [(1, "work"), (2, "home")] {
        made_on(day, Browser::of(&world, name, "a b c"));
        world.set("BOOKMARKS_LIFECYCLE_SOURCES", world.path(name).display());
        let intake = world.call("intake", json!({}));
        assert!(!intake["warnings"].to_string().contains("inherits"), "{intake}");
    }
    assert_eq!(column(&world.state()["knownSources"], "id"), ["custom:work", "custom:home"]);
}

#[test]
fn a_profile_with_the_name_of_one_and_the_links_of_the_other_is_asked_about() {
    let (mut story, work) = home_and_work();
    remove(&story.chrome);
    remove(&work);
    copy_to(&story, CHROME, 2, &work);
    assert_eq!(column(&story.intake()["mayReplace"], "replaces"), [WORK_ID, "chrome:Default"]);
}

#[test]
fn neither_an_absence_nor_further_links_take_a_candidate_out_of_the_question() {
    for other_tree in ["a b c d", "a b c d v w x y z"] {
        let mut story = Story::with("a b c d");
        remove(&story.chrome);
        profile(&story, WORK, 1, "a b c job");
        let other = profile(&story, THIRD, 2, other_tree);
        assert_eq!(column(&story.intake()["mayReplace"], "sharedLinks"), [4, 3]);
        remove(&other);
        assert!(
            column(&story.intake()["mayReplace"], "replaces").contains(&json!("chrome:Default"))
        );
    }
}

#[test]
fn a_computer_that_lags_behind_a_drop_without_a_receipt_reverses_nothing_either() {
    let mut story = Story::with("a b c d");
    let (unsynced, batch) = (story.chrome.clone(), story.drop("a"));
    story.client.export("chrome");
    story.chrome.delete("a");
    assert_eq!(story.verify()["clean"], true);
    story.file("b", "Docs");
    story.client.export("chrome");
    copy_to(&story, CHROME, 1, &unsynced);
    assert!(story.client.call("today", json!({}))["warnings"].to_string().contains("has synced"));
    story.chrome.save();
    story.undo(&batch);
    assert_eq!(story.apply(), "a c d Docs[b]");
}

#[test]
fn a_lag_is_recognised_though_an_import_hides_which_folder_was_renamed() {
    let mut story = Story::with("a b c Docs[d] e f");
    let mut imported = story.chrome.clone();
    let batch = story.drop("a");
    story.move_folder("Docs", "Papers");
    story.apply();
    let docs = imported.folder_at("Docs");
    imported.nodes[docs].added = Some(1_750_000_000_000);
    copy_to(&story, CHROME, 1, &imported);
    story.client.refuses("export_clean", json!({"source": "chrome"}), "upToDate");
    story.chrome.save();
    story.undo(&batch);
    assert_eq!(story.apply(), "a b c Papers[d] e f");
}

#[test]
fn a_drop_before_sync_has_finished_does_not_end_the_protection_in_silence() {
    let mut story = Story::with("a b c Bank[k]");
    story.client.organize(json!({"changes": [{"fromFolder": "Bank", "protect": true}]}));
    profile(&story, CHROME, 1, "");
    assert!(story.intake()["warnings"].to_string().contains("let it sync before any drop"));
    let mut new = profile(&story, CHROME, 1, "welcome");
    assert_eq!(story.intake()["warnings"], json!([]));
    let early = story.drop("welcome");
    for (folder, name) in [("", "a"), ("", "b"), ("", "c"), ("Bank", "k")] {
        new.add(folder, &url(name));
    }
    let intake = story.intake();
    assert!(
        intake["warnings"].to_string().contains("undo those drops and edits, and call intake"),
        "{intake}"
    );
    story.undo(&early);
    let answer = json!({"source": intake["sources"][0]["id"], "replaces": "chrome:Default"});
    story.client.call("intake", answer);
    assert_eq!(protected(&mut story), json!(["Other bookmarks/Bank"]));
}

#[test]
fn a_profile_that_returns_beside_its_heir_can_have_its_records_back() {
    let mut story = Story::with("a b c Docs[d]");
    story.move_folder("Docs", "Papers");
    remove(&story.chrome);
    let mut other = profile(&story, WORK, 1, "a b c Docs[d]");
    story.intake();
    story.chrome.save();
    assert!(story.intake()["warnings"].to_string().contains("chrome:Default is back"));
    story.client.call("intake", json!({"source": "chrome:Default", "replaces": WORK_ID}));
    assert_eq!(apply_in(&mut story, WORK_ID, &mut other), "a b c Docs[d]");
    assert_eq!(apply_in_home(&mut story), "a b c Papers[d]");
}

#[test]
fn today_says_when_a_new_profile_needs_an_answer() {
    let mut story = Story::with("a b c");
    remove(&story.chrome);
    profile(&story, WORK, 1, "a b c v w x y z");
    story.intake();
    assert!(story.client.call("today", json!({}))["warnings"].to_string().contains("mayReplace"));
}
