//! With no receipt, a plan counts as applied only if more than half of its changes show.

use serde_json::json;

use super::tree::Story;
use crate::world::browser::{HOLDING, HOLDING_NAME, url};
use crate::world::page::RECEIPTS_FOLDER;

/// The tree after these drops are exported, some links go missing, and the drop is undone.
fn after_undo(dropped: &str, missing: &str, renews_ids: bool) -> String {
    let mut story = Story::with("a b c d stays");
    let batch = story.drop(dropped);
    story.client.export("chrome");
    missing.split(' ').for_each(|name| story.chrome.delete(name));
    if renews_ids {
        story.chrome.renew_ids();
        story.chrome.save();
    }
    story.undo(&batch);
    story.apply()
}

#[test]
fn missing_links_were_dropped_only_if_most_of_the_plan_shows() {
    for renews_ids in [false, true] {
        assert_eq!(after_undo("a b c d", "a", renews_ids), "b c d stays");
        assert_eq!(after_undo("a b c d", "a b", renews_ids), "c d stays");
        assert_eq!(after_undo("a b c d", "a b c", renews_ids), "a b c d stays");
        assert_eq!(after_undo("a", "a", renews_ids), "a b c d stays");
    }
}

#[test]
fn a_sort_and_a_new_position_count_only_once_they_show() {
    let changes =
        [json!({"fromFolder": "F", "sortBy": "title"}), json!({"words": "y", "position": "first"})];
    for (change, is_imported) in changes.iter().flat_map(|it| [(it, false), (it, true)]) {
        let mut story = Story::with("a F[z y]");
        let batch = story.drop("a");
        story.client.organize(json!({"changes": [change]}));
        story.client.export("chrome");
        story.chrome.delete("a");
        if is_imported {
            story.chrome.drag("z", "F");
        }
        story.undo(&batch);
        assert_eq!(story.apply(), if is_imported { "a F[y z]" } else { "F[y z]" }, "{change}");
    }
}

#[test]
fn a_link_in_the_holding_folder_was_dropped_however_little_else_shows() {
    let mut story = Story::with("a b c d");
    let batch = story.drop("a b c d");
    story.chrome.click_without(&story.client.export("chrome"), &["b", "c", "d"]);
    story.chrome.delete(RECEIPTS_FOLDER);
    assert_eq!(story.intake()["warnings"], json!([]));
    story.undo(&batch);
    assert_eq!(story.apply(), "a b c d");
}

#[test]
fn a_link_whose_address_was_edited_is_said_to_be_changed_and_not_deleted() {
    let mut story = Story::with("a b");
    let batches = [story.drop("a"), story.file("b", "F")];
    story.client.export("chrome");
    for name in ["a", "b"] {
        story.chrome.edit(name, |link| link.url += "/edited");
    }
    let [of_drop, of_move] = batches.map(|batch| story.undo(&batch));
    assert_eq!(of_drop["results"][0]["changedInBrowser"], true, "{of_drop}");
    assert_eq!(of_move["results"][0]["reason"], "changed-in-browser");
    assert!(!of_drop.to_string().contains("deleted"), "{of_drop}");
}

#[test]
fn the_check_says_when_the_holding_folder_can_be_deleted() {
    let mut story = Story::with("a b");
    let says_so = |story: &mut Story, name: &str| {
        let why = story.verify()["nextStep"]["why"].to_string();
        why.contains(name) && why.contains("can now be deleted") && why.contains("undo")
    };
    story.drop("a");
    story.apply();
    assert!(says_so(&mut story, HOLDING_NAME));
    story.chrome.add(HOLDING, &url("mine"));
    assert!(!says_so(&mut story, HOLDING_NAME));
    story.chrome.drag("mine", "");
    story.chrome.rename(HOLDING_NAME, "Trash");
    assert!(says_so(&mut story, "Trash"));
}
