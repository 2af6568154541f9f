//! Trees that could be mistaken for something else: an import, a click, or the end of a link.

use serde_json::json;

use super::tree::Story;
use crate::world::browser::{Browser, HOLDING, url};
use crate::world::{CHROME, NOW_MS, STATE};

#[test]
fn deleting_links_that_have_copies_elsewhere_is_no_change_of_ids() {
    let mut story = Story::with("A[a b c d] Other[Deep[a b c]] Mine[e]");
    let export = story.merge("A[tea]");
    ["a", "b", "c"].iter().for_each(|name| story.chrome.delete(name));
    story.chrome.add("Mine", &url("tea"));
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "A[d] Other[Deep[a b c]] Mine[e tea]");
}

#[test]
fn a_link_saved_by_hand_and_a_drop_deleted_by_hand_are_no_click() {
    let mut story = Story::with("A[a b]");
    story.drop("a");
    let export = story.merge("A[tea]");
    story.chrome.delete("a");
    story.chrome.add("A", &url("tea"));
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "A[b tea]");
}

#[test]
fn a_link_that_was_saved_into_a_dropped_folder_is_warned_of() {
    let mut story = Story::with("Old[a] b");
    story.drop("a");
    story.apply();
    let held = story.chrome.find("Old");
    story.chrome.make(held, "new", &url("new"));
    story.chrome.save();
    assert!(story.intake()["warnings"][0].to_string().contains("1 link that Apply did not put"));
    assert_eq!(story.apply(), "Old[new] b");
}

#[test]
fn a_copy_in_the_holding_folder_is_never_the_one_that_stays() {
    let mut story = Story::with("a b");
    story.drop("a");
    story.apply();
    story.chrome.add(HOLDING, &url("tea"));
    story.chrome.add("Mine", &url("tea"));
    story.intake();
    story.tidy("copies");
    assert_eq!(story.apply(), "b Mine[tea]");
}

#[test]
fn a_drop_outlasts_a_profile_that_is_half_filled() {
    let mut story = Story::with("A[a] b Large[c d]");
    story.drop("a");
    story.client.export("chrome");
    let mut half = story.chrome.clone();
    ["A", "Large"].iter().for_each(|name| half.delete(name));
    story.intake();
    story.chrome.save();
    assert_eq!(story.apply(), "b Large[c d]");
}

#[test]
fn a_drop_that_meets_an_empty_profile_covers_its_link_when_that_is_back() {
    for is_by_another_program in [false, true] {
        let mut story = Story::with("A[a b]");
        if is_by_another_program {
            story.drop("a");
            let (mut state, id) = (story.world.state(), story.ids("a").remove(0));
            state.as_object_mut().unwrap().remove("trees");
            state["items"][id.as_str().unwrap()].as_object_mut().unwrap().remove("changes");
            story.world.write(STATE, state.to_string());
        }
        Browser::of(&story.world, CHROME, "");
        story.intake();
        if !is_by_another_program {
            story.drop("a");
        }
        story.chrome.save();
        assert_eq!(story.apply(), "A[b]", "{is_by_another_program}");
    }
}

#[test]
fn asking_again_to_leave_out_what_timed_out_stores_nothing_more() {
    let mut story = Story::with("a b");
    story.client.call("today", json!({}));
    story.world.set("BOOKMARKS_LIFECYCLE_NOW", "2026-12-30T09:00:00Z");
    for _ in 0..3 {
        let export =
            story.world.call("export_clean", json!({"source": "chrome", "alsoTimedOut": true}));
        assert_eq!(export["removed"], 2);
    }
    assert_eq!(
        story.world.state()["trees"]["chrome:Default"]["steps"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn an_empty_folder_that_was_moved_through_an_emptied_profile_is_still_the_person_s() {
    let mut story = Story::with("a b c F[] G[g]");
    let batch = story.move_folder("F", "G/F");
    story.client.export("chrome");
    Browser::of(&story.world, CHROME, "");
    story.verify();
    story.chrome.drag("F", "Other bookmarks/G");
    story.chrome.renew_ids();
    story.chrome.save();
    story.verify();
    story.undo(&batch);
    assert_eq!(story.apply(), "a b c F[] G[g]");
}

#[test]
fn a_link_that_the_person_saves_where_an_unclicked_merge_would_have_is_theirs() {
    for is_replaced in [false, true] {
        let mut story = Story::with("F[a]");
        let link = json!({"url": url("m"), "title": "m", "folder": "F"});
        let save = story.client.call("save_links", json!({"links": [link]}));
        story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["saved"]}));
        if is_replaced {
            story.client.export("chrome");
        }
        story.chrome.add("Other bookmarks/F", &url("m"));
        story.client.call("today", json!({}));
        story.undo(&save["batchId"]);
        assert_eq!(story.apply(), "F[a m]");
    }
}

#[test]
fn what_the_person_does_after_an_undo_is_no_click_on_the_withdrawn_plan() {
    let mut story = Story::with("a b c G[g]");
    let batches = [story.drop("a"), story.file("b c", "G")];
    story.client.export("chrome");
    batches.iter().for_each(|batch| _ = story.undo(batch));
    story.chrome.delete("a");
    story.chrome.drag("b", "Other bookmarks/G");
    story.chrome.drag("c", "Other bookmarks/G");
    assert_eq!(story.apply(), "G[g b c]");
}

#[test]
fn a_link_that_is_newer_than_the_clean_file_is_warned_of_before_and_after_an_import() {
    let mut story = Story::with("a b");
    story.drop("a");
    story.client.export("chrome");
    story.chrome.add("Other bookmarks", &url("new"));
    story.chrome.edit("new", |link| link.added = Some(NOW_MS + 1000));
    assert!(story.verify()["warnings"].to_string().contains("lacks 1 link"));
    story.intake();
    story.chrome.delete("a");
    story.chrome.delete("new");
    assert!(story.verify()["warnings"].to_string().contains("No longer in the browser: 1 link"));
}
