//! What earlier releases stored opens whole, and their batches can still be applied and undone.

use std::fs;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::Browser;
use crate::world::{CHROME, STATE, World, column, read_json, sample};

const START: &str =
    "News[n1 n2 n3 n4] Work[w1 w2 w3] Trips[t1] Empty[] loose twice Copies[twice c1]";
const END: &str = "News[n1 n4] Work[w2 w3 loose] twice Copies[c1] Edge[e1] Filed[first]";

/// A sample's state, beside one of its `Bookmarks` files.
fn resume(release: &str, bookmarks: &str) -> Story {
    let world = World::new();
    let mut state = read_json(sample(&format!("{release}/state.json")));
    for source in state["knownSources"].as_array_mut().unwrap() {
        source["path"] =
            json!(world.path(&source["path"].as_str().unwrap()["/home/sample/".len()..]));
    }
    world.write(STATE, state.to_string());
    world.install(&sample(&format!("{release}/clean")), ".bookmarks-lifecycle/clean");
    let chrome = Browser::read(&world, CHROME, &sample(&format!("{release}/{bookmarks}")));
    Story { chrome, client: world.start(), world }
}

fn undo_everything(story: &mut Story) {
    for batch in column(&story.client.call("stats", json!({}))["recentBatches"], "batchId") {
        let undone = story.undo(&batch);
        assert!(undone["count"] != 0 && undone["failedCount"] == 0, "{undone}");
    }
}

/// An earlier release did not store a folder's place, so the order holds only within the folders.
fn assert_is_as_at_the_start(shape: &str) {
    let folders =
        ["News[n1 n2 n3 n4]", "Work[w1 w2 w3]", "Trips[t1]", "Empty[]", "Copies[twice c1]"];
    assert!(folders.iter().all(|folder| shape.contains(folder)), "{shape}");
    assert!(shape.contains("loose") && shape.len() == START.len(), "{shape}");
}

#[test]
fn the_second_releases_waiting_batches_are_applied_and_then_all_are_undone() {
    let mut story = resume("second-release", "waiting.json");
    assert_eq!(story.verify()["clean"], false);
    assert_eq!(story.apply(), END);
    undo_everything(&mut story);
    assert_is_as_at_the_start(&story.apply());
}

#[test]
fn the_second_releases_batches_are_undone_whether_or_not_its_page_was_clicked() {
    for bookmarks in ["waiting.json", "clicked.json"] {
        let mut story = resume("second-release", bookmarks);
        assert_eq!(story.verify()["clean"], bookmarks == "clicked.json");
        undo_everything(&mut story);
        assert_is_as_at_the_start(&story.apply());
    }
}

#[test]
fn every_item_of_the_second_release_is_as_it_was_after_a_save() {
    let mut story = resume("second-release", "clicked.json");
    let before = story.world.state();
    story.verify();
    let after = story.world.state();
    assert!(after["revision"] != before["revision"]);
    assert_eq!(
        (&after["items"], &after["folderEdits"]),
        (&before["items"], &before["folderEdits"])
    );
}

#[test]
fn a_drop_is_accepted_on_the_first_releases_state() {
    let world = World::new();
    world.install(&sample("first-release/state.json"), STATE);
    Browser::of(&world, CHROME, "Old job[soup bread] A[tea]");
    let dropping = json!({"where": {"site": "a.example"}, "action": "drop", "redecide": true});
    assert_eq!(world.start().confirmed("sweep", dropping)["ok"], true);
}

#[test]
fn a_tree_that_names_a_node_which_it_lacks_is_refused_and_left_alone() {
    let mut story = Story::with("a b");
    story.drop("a");
    let mut state: Value = story.world.state();
    state["trees"]["chrome:Default"]["steps"][0]["node"] = json!(99);
    let path = story.world.write(STATE, state.to_string());
    story.client.refuses("stats", json!({}), "names a node or a place that it lacks");
    assert_eq!(fs::read_to_string(path).unwrap(), state.to_string());
}

#[test]
fn a_first_sighting_of_an_empty_profile_loses_no_order() {
    let mut story = resume("second-release", "clicked.json");
    Browser::of(&story.world, CHROME, "");
    story.intake();
    story.chrome.save();
    undo_everything(&mut story);
    assert_is_as_at_the_start(&story.apply());
}

#[test]
fn a_copy_that_the_second_release_knew_only_by_its_folder_stands_for_those_saved_by_then() {
    let mut story = Story::with("A[a a b]");
    story.drop("a");
    let (mut state, id) = (story.world.state(), story.ids("a").remove(0));
    state.as_object_mut().unwrap().remove("trees");
    let spot = json!({"folder": ["Other bookmarks", "A"], "title": "a"});
    state["items"][id.as_str().unwrap()]["changes"]["copies"] = json!([{"source": "chrome:Default",
        "origin": spot, "seen": spot, "listedAt": crate::world::NOW, "steps": [{"drop": {"event": 1}}]}]);
    story.world.write(STATE, state.to_string());
    let folder = story.chrome.find("A");
    story.chrome.make(folder, "again", &crate::world::browser::url("a"));
    story.chrome.edit("again", |link| link.added = Some(crate::world::NOW_MS + 5000));
    assert_eq!(story.apply(), "A[b again]");
}
