//! A merge and `alsoTimedOut` are batches like any other: they wait until they are applied, undone
//! or unticked.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, url};
use crate::world::{EDGE, column};

/// A tree whose links `today` has listed, and that have timed out since.
fn timed_out(tree: &str) -> Story {
    let mut story = Story::with(tree);
    story.client.call("today", json!({}));
    story.move_clock_to("2026-12-30T09:00:00Z");
    story
}

fn take_out(story: &mut Story) -> Value {
    story.client.call("export_clean", json!({"source": "chrome", "alsoTimedOut": true}))
}

#[test]
fn a_merge_waits_through_later_exports_and_each_names_it() {
    let mut story = Story::with("a");
    let batch = story.merge("m1 m2")["batchId"].take();
    Browser::of(&story.world, EDGE, "m1 m2 later");
    story.intake();
    let export = story.client.export("chrome");
    assert_eq!(export["waitingBatches"], json!([{"batchId": batch, "kind": "merge", "count": 2}]));
    assert!(export["nextStep"]["why"].to_string().contains("2 links from an earlier merge"));
    assert_eq!(story.batch(&batch)["status"], "waiting");
    assert_eq!(story.apply(), "a m1 m2");
    assert_eq!(story.batch(&batch)["status"], "applied");
    assert!(story.client.export("chrome").get("waitingBatches").is_none());
}

#[test]
fn a_saved_link_is_still_added_after_a_next_step_says_to_export_again() {
    let mut story = Story::with("a b");
    story.client.call("save_links", json!({"links": [{"url": url("s"), "title": "s"}]}));
    story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}));
    story.drop("b");
    assert_eq!(story.verify()["nextStep"]["code"], "call-export-clean");
    assert_eq!(story.apply(), "a s");
}

#[test]
fn undo_cancels_a_waiting_merge_and_a_drop_takes_one_link_out_of_it() {
    let mut story = Story::with("a");
    let batch = story.merge("m1 m2")["batchId"].take();
    assert_eq!(story.undo(&batch)["count"], 2);
    assert_eq!(story.apply(), "a");
    story.merge("m1 m2");
    story.drop("m1");
    assert_eq!(story.apply(), "a m2");
}

#[test]
fn merging_a_source_again_replaces_what_waits_from_that_source_alone() {
    let mut story = Story::with("a");
    story.client.call("save_links", json!({"links": [{"url": url("s"), "title": "s"}]}));
    story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}));
    let first = story.merge("deleted Old[moved] stays")["batchId"].take();
    let second = story.merge("New[moved] stays added");
    assert_eq!(column(&second["waitingBatches"], "count"), [1, 3]);
    assert_eq!((&second["batchId"], &story.batch(&first)["count"]), (&first, &json!(3)));
    assert_eq!(story.apply(), "a s stays New[moved] added");
    let undone = story.undo(&first);
    assert_eq!([&undone["count"], &undone["failedCount"]], [3, 0]);
    assert_eq!(story.apply(), "a s");
}

#[test]
fn merging_again_keeps_an_edit_of_a_link_that_waits() {
    let mut story = Story::with("a");
    story.merge("m1 m2");
    story.file("m1", "Filed");
    story.merge("m1 m2");
    assert_eq!(story.apply(), "a m2 Filed[m1]");
}

#[test]
fn merging_again_after_the_undo_of_an_applied_merge_leaves_nothing_to_do() {
    let mut story = Story::with("a");
    let first = story.merge("m1 Trips[m2]")["batchId"].take();
    story.apply();
    story.undo(&first);
    let second = story.merge("m1 Trips[m2]");
    assert_eq!(second["nextStep"]["code"], "nothing-to-remove", "{second}");
    assert_eq!(story.batch(&second["batchId"])["status"], "applied");
    assert_eq!(story.undo(&second["batchId"])["count"], 2);
    assert_eq!(story.apply(), "a");
}

#[test]
fn taking_out_what_timed_out_is_a_batch_that_changes_no_verdict() {
    let mut story = timed_out("a b c");
    let keep = json!({"ids": story.ids("c"), "action": "keep", "redecide": true});
    story.client.call("decide", keep);
    let batch = take_out(&mut story)["batchId"].take();
    assert_eq!(take_out(&mut story)["batchId"], batch, "asking again makes no second batch");
    let export = story.client.export("chrome");
    assert_eq!(
        export["waitingBatches"],
        json!([{"batchId": batch, "kind": "alsoTimedOut", "count": 2}])
    );
    assert_eq!(story.found("a.example/a").len(), 1, "it is still in the browser");
    assert_eq!(story.batch(&batch)["status"], "waiting");
    assert_eq!(story.apply(), "c");
    assert_eq!(column(&story.listed("lapsed"), "lapsedBy"), ["expiry"; 2]);
    assert_eq!(story.undo(&batch)["count"], 2);
    assert_eq!(story.apply(), "a b c");
    take_out(&mut story);
    assert_eq!(story.apply(), "c");
}

#[test]
fn any_later_event_takes_a_link_out_of_that_batch_for_good() {
    let mut story = timed_out("a b c d");
    let batch = take_out(&mut story)["batchId"].take();
    let ids = story.ids("a");
    let restored = story.client.call("restore", json!({"ids": ids}));
    story.undo(&restored["batchId"]);
    story.client.export("chrome");
    let dropped = story.drop("b");
    assert_eq!(story.apply(), "a");
    story.undo(&dropped);
    assert_eq!(story.apply(), "a b");
    let undone = story.undo(&batch);
    assert_eq!([&undone["count"], &undone["failedCount"]], [2, 0]);
    assert_eq!(story.apply(), "a b c d");
}

#[test]
fn the_toolbar_and_links_that_were_never_listed_are_spared_and_counted() {
    let mut story = Story::with("t / a b");
    story.client.call("stats", json!({}));
    story.move_clock_to("2026-12-30T09:00:00Z");
    let export = take_out(&mut story);
    assert_eq!(export["skipped"], json!({"onToolbar": 1, "neverListed": 2}));
    assert!(export.get("batchId").is_none());
    assert_eq!(story.apply(), "t / a b");

    let mut story = timed_out("t Folder[f] / a t");
    assert_eq!(take_out(&mut story)["skipped"], json!({"onToolbar": 1}));
    assert_eq!(story.apply(), "t / t");
}

#[test]
fn repeating_either_overrules_no_untick_and_counts_it() {
    let mut story = timed_out("a b");
    let export = take_out(&mut story);
    story.chrome.click_without(&export, &["a"]);
    assert_eq!(take_out(&mut story)["leftByYou"], 1);
    let export = story.merge("m1 m2");
    story.chrome.click_without(&export, &["m2"]);
    assert_eq!(story.merge("m1 m2")["leftByYou"], 1);
    assert_eq!(story.apply(), "a m1");
}

#[test]
fn the_assistant_may_make_neither_batch_on_its_own() {
    let mut story = timed_out("a");
    Browser::of(&story.world, EDGE, "m");
    for (key, value) in [("alsoTimedOut", json!(true)), ("mergeFrom", json!(["edge"]))] {
        let arguments = json!({"source": "chrome", key: value, "actorClaim": "ai"});
        assert_eq!(story.client.call("export_clean", arguments)["reason"], "ai-not-authorized");
    }
    assert_eq!(story.apply(), "a");
}

#[test]
fn after_an_undo_a_merge_also_adds_what_was_unticked_before_it() {
    let mut story = Story::with("a");
    let export = story.merge("m1 m2");
    story.chrome.click_without(&export, &["m2"]);
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "a");
    story.merge("m1 m2");
    assert_eq!(story.apply(), "a m1 m2");
}

#[test]
fn redoing_a_merge_that_was_made_again_doubles_nothing() {
    let mut story = Story::with("a");
    let first = story.merge("M[m1 m2]")["batchId"].take();
    let undo = story.undo(&first)["batchId"].take();
    story.merge("M[m1 m2]");
    assert_eq!(column(&story.undo(&undo)["results"], "reason"), ["not-latest-event"; 2]);
    assert_eq!(story.apply(), "a M[m1 m2]");
}

#[test]
fn one_undo_takes_back_a_call_that_merges_again_and_takes_out_what_timed_out() {
    let mut story = timed_out("a");
    story.merge("m1");
    Browser::of(&story.world, EDGE, "m1 m2");
    let both = json!({"source": "chrome", "mergeFrom": ["edge"], "alsoTimedOut": true});
    let batch = story.client.call("export_clean", both)["batchId"].take();
    assert_eq!(story.undo(&batch)["count"], 2);
    assert_eq!(story.apply(), "a m1");
}

#[test]
fn a_link_that_was_restored_and_is_timed_out_again_by_an_undo_can_be_taken_out_again() {
    let mut story = timed_out("a");
    take_out(&mut story);
    let ids = story.ids("a");
    let restored = story.client.call("restore", json!({"ids": ids}));
    story.undo(&restored["batchId"]);
    assert_eq!(column(&take_out(&mut story)["waitingBatches"], "count"), [1]);
    assert_eq!(story.apply(), "");
}

#[test]
fn a_link_that_was_never_listed_is_still_spared_after_its_address_was_changed_and_changed_back() {
    let mut story = Story::with("a");
    story.client.call("stats", json!({}));
    let ids = story.ids("a");
    let edit = story.client.organize(json!({"changes": [{"ids": ids, "url": url("other")}]}));
    story.undo(&edit["batchId"]);
    story.move_clock_to("2026-12-30T09:00:00Z");
    assert_eq!(take_out(&mut story)["skipped"], json!({"neverListed": 1}));
}

#[test]
fn a_merged_link_that_the_person_deleted_returns_only_if_it_is_asked_for_by_its_id() {
    let mut story = Story::with("a");
    story.merge("M[m1 m2]");
    story.apply();
    story.chrome.delete("m1");
    assert_eq!(story.merge("M[m1 m2]")["leftByYou"], 1);
    let ids = story.ids("m1");
    story.client.organize(json!({"changes": [{"ids": ids, "bringBack": true}]}));
    assert_eq!(story.apply(), "a M[m1 m2]");
}
