//! What earlier releases stored opens whole, and their batches can still be applied and undone.

use std::fs;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::Browser;
use crate::world::{CHROME, EDGE, STATE, World, column, read_json, sample};

const START: &str =
    "News[n1 n2 n3 n4] Work[w1 w2 w3] Trips[t1] Empty[] loose twice Copies[twice c1]";
const END: &str = "News[n1 n4] Work[w2 w3 loose] twice Copies[c1] Edge[e1] Filed[first]";
/// `START` as undo restores it if the second release's own page had applied the changes. That
/// release did not store enough to restore the order of the top level. Each folder's order holds.
const START_REORDERED: &str =
    "News[n1 n2 n3 n4] Work[w1 w2 w3] twice loose Copies[twice c1] Trips[t1] Empty[]";

/// A sample's state, beside one of its `Bookmarks` files.
fn resume(release: &str, bookmarks: &str) -> Story {
    resume_in(World::new(), release, bookmarks)
}

fn resume_in(world: World, release: &str, bookmarks: &str) -> Story {
    let mut state = read_json(sample(&format!("{release}/state.json")));
    move_home(&mut state, &world);
    world.write(STATE, state.to_string());
    world.install(&sample(&format!("{release}/clean")), ".bookmarks-lifecycle/clean");
    let chrome = Browser::read(&world, CHROME, &sample(&format!("{release}/{bookmarks}")));
    Story { chrome, client: world.start(), world }
}

/// Points every path of a sample's state into this world.
fn move_home(value: &mut Value, world: &World) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(|it| move_home(it, world)),
        Value::Object(fields) => fields.values_mut().for_each(|it| move_home(it, world)),
        Value::String(text) => {
            if let Some(relative) = text.strip_prefix("/home/sample/") {
                *value = json!(world.path(relative));
            }
        }
        _ => {}
    }
}

fn undo_everything(story: &mut Story) {
    for batch in column(&story.client.call("stats", json!({}))["recentBatches"], "batchId") {
        let undone = story.undo(&batch);
        assert!(undone["count"] != 0 && undone["failedCount"] == 0, "{undone}");
    }
}

#[test]
fn the_second_releases_waiting_batches_are_applied_and_then_all_are_undone() {
    let mut story = resume("second-release", "waiting.json");
    assert_eq!(story.verify()["clean"], false);
    assert_eq!(story.apply(), END);
    undo_everything(&mut story);
    assert_eq!(story.apply(), START);
}

#[test]
fn the_second_releases_batches_are_undone_whether_or_not_its_page_was_clicked() {
    for (bookmarks, tree) in [("waiting.json", START), ("clicked.json", START_REORDERED)] {
        let mut story = resume("second-release", bookmarks);
        assert_eq!(story.verify()["clean"], bookmarks == "clicked.json");
        undo_everything(&mut story);
        assert_eq!(story.apply(), tree, "{bookmarks}");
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
fn a_first_reading_of_an_empty_profile_loses_no_order() {
    let mut story = resume("second-release", "clicked.json");
    Browser::of(&story.world, CHROME, "");
    story.intake();
    story.chrome.save();
    undo_everything(&mut story);
    assert_eq!(story.apply(), START_REORDERED);
}

#[test]
fn a_copy_that_the_second_release_knew_only_by_its_folder_stands_for_those_saved_by_then() {
    let mut story = Story::with("A[a a b]");
    story.drop("a");
    let (mut state, id) = (story.world.state(), story.ids("a").remove(0));
    state.as_object_mut().unwrap().remove("trees");
    let entry_ref = json!({"folder": ["Other bookmarks", "A"], "title": "a"});
    state["items"][id.as_str().unwrap()]["changes"]["copies"] = json!([{"source": "chrome:Default",
        "origin": entry_ref, "seen": entry_ref, "listedAt": crate::world::NOW, "steps": [{"drop": {"event": 1}}]}]);
    story.world.write(STATE, state.to_string());
    let folder = story.chrome.find("A");
    story.chrome.make(folder, "again", &crate::world::browser::url("a"));
    story.chrome.edit("again", |link| link.added = Some(crate::world::NOW_MS + 5000));
    assert_eq!(story.apply(), "A[b again]");
}

/// The third release made its sample in real Chromium, with its own page.
mod third_release {
    use super::*;

    const START: &str =
        "News[n1 n2 n3 n4] Work[w1 w2 w3] Trips[t1 Italy[rome]] Recipes[r1 r2] loose last";
    const AS_STORED: &str =
        "News[n1 n3 n4] Job[w1 w2 w3] Recipes[r1 r2] last Filed[loose] Edge[e1 e2]";
    const END: &str =
        "News[n1 n3 n4] Job[first w2 w3] Recipes[r2] last Filed[loose] Edge[e1 e2] Vivaldi[v1]";

    /// Each applied batch, newest first, with the tree once it and those before it here are undone.
    const APPLIED: [(&str, &str); 5] = [
        // A merge of Edge.
        ("b9-7bf6", "News[n1 n3 n4] Job[w1 w2 w3] Recipes[r1 r2] last Filed[loose]"),
        // A rename.
        ("b8-2bb7", "News[n1 n3 n4] Work[w1 w2 w3] Recipes[r1 r2] last Filed[loose]"),
        // A filing.
        ("b7-5bda", "News[n1 n3 n4] Work[w1 w2 w3] Recipes[r1 r2] loose last"),
        // A drop of a whole folder.
        (
            "b4-1a5a",
            "News[n1 n3 n4] Work[w1 w2 w3] Trips[t1 Italy[rome]] Recipes[r1 r2] loose last",
        ),
        // A drop of n2 and n3, of which n3 was unticked.
        ("b3-acca", START),
    ];
    /// A merge of Vivaldi, a new title for w1 and a drop of r1.
    const WAITING: [&str; 3] = ["b15-a1f6", "b14-5a53", "b13-0be3"];
    /// A merge of Brave, which the next export left out before anyone had clicked.
    const REPLACED: &str = "b11-8ef6";

    fn resumed() -> Story {
        let mut world = World::new();
        world.set("BOOKMARKS_LIFECYCLE_NOW", "2026-12-31T14:00:00Z");
        for (name, profile) in [
            ("edge", EDGE),
            ("brave", ".config/BraveSoftware/Brave-Browser/Default"),
            ("vivaldi", ".config/vivaldi/Default"),
        ] {
            let file = sample(&format!("third-release/{name}.json"));
            world.install(&file, &format!("{profile}/Bookmarks"));
        }
        let story = resume_in(world, "third-release", "Bookmarks");
        keep_guids(&story);
        story
    }

    /// The test's browser writes guids of its own, which the server would take for a sync.
    fn keep_guids(story: &Story) {
        let mut text = fs::read_to_string(story.chrome.profile.join("Bookmarks")).unwrap();
        let stored = read_json(sample("third-release/Bookmarks"));
        let mut nodes: Vec<_> = stored["roots"].as_object().unwrap().values().collect();
        while let Some(node) = nodes.pop() {
            let ours = format!("\"guid-{}\"", node["id"].as_str().unwrap());
            text = text.replace(&ours, &node["guid"].to_string());
            nodes.extend(node["children"].as_array().into_iter().flatten());
        }
        story.world.write(&format!("{CHROME}/Bookmarks"), text);
    }

    #[track_caller]
    fn apply(story: &mut Story) -> String {
        story.chrome.click(&story.client.export("chrome"));
        keep_guids(story);
        let check = story.verify();
        assert!(check["clean"] == true && check["warnings"][0].is_null(), "{check}");
        story.chrome.shape()
    }

    #[track_caller]
    fn undo(story: &mut Story, batch: &str) {
        let undone = story.undo(&json!(batch));
        assert!(undone["count"] != 0 && undone["failedCount"] == 0, "{undone}");
    }

    fn status(story: &mut Story, batch: &str) -> Value {
        let history = story.client.call("history", json!({}));
        let mut batches = history["batches"].as_array().unwrap().iter();
        batches.find(|it| it["batchId"] == batch).unwrap()["status"].clone()
    }

    #[test]
    fn its_waiting_batches_are_applied_and_then_all_are_undone_at_once() {
        let mut story = resumed();
        assert_eq!(story.chrome.shape(), AS_STORED);
        assert_eq!(story.verify()["clean"], false);
        WAITING.iter().for_each(|batch| assert_eq!(status(&mut story, batch), "waiting"));
        assert_eq!(apply(&mut story), END);
        for batch in WAITING.into_iter().chain(APPLIED.map(|(batch, _)| batch)) {
            assert_eq!(status(&mut story, batch), "applied");
            undo(&mut story, batch);
        }
        assert_eq!(apply(&mut story), START);
    }

    #[test]
    fn its_applied_batches_are_undone_one_by_one_and_dropped_links_keep_their_ids() {
        let mut story = resumed();
        let dropped = |story: &Story| ["n2", "Trips", "rome"].map(|name| story.chrome.find(name));
        let before = dropped(&story);
        WAITING.iter().for_each(|batch| undo(&mut story, batch));
        assert_eq!(apply(&mut story), AS_STORED);
        for (batch, tree) in APPLIED {
            undo(&mut story, batch);
            assert_eq!(apply(&mut story), tree);
        }
        assert_eq!(dropped(&story), before);
    }

    #[test]
    fn its_replaced_merge_stays_cancelled_until_it_is_asked_for_again() {
        let mut story = resumed();
        story.intake();
        assert_ne!(status(&mut story, REPLACED), "waiting");
        assert_eq!(apply(&mut story), END);
        let batch = story.drop("b1");
        story.undo(&batch);
        assert_eq!(apply(&mut story), END);
        story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["brave"]}));
        // It takes the place that the replaced merge had given it.
        assert_eq!(apply(&mut story), END.replace("Vivaldi", "Brave[b1] Vivaldi"));
    }
}
