//! A person has a tree and goes on using it: a rename is a rename, and undo gives back the same tree.

use serde_json::{Value, json};

use crate::world::browser::{BAR, Browser, HOLDING, HOLDING_NAME, OTHER, url};
use crate::world::page::page_plan;
use crate::world::{CHROME, Client, EDGE, STATE, World, column};

pub struct Story {
    pub client: Client,
    pub chrome: Browser,
    pub world: World,
}

impl Story {
    pub fn with(tree: &str) -> Story {
        let world = World::new();
        let mut story =
            Story { chrome: Browser::of(&world, CHROME, tree), client: world.start(), world };
        story.intake();
        story
    }

    pub fn intake(&mut self) -> Value {
        self.client.call("intake", json!({}))
    }

    /// Returns the batch.
    #[track_caller]
    pub fn drop(&mut self, word: &str) -> Value {
        let ids = self.ids(word);
        self.client.sweep(json!({"ids": ids}), "drop")["batchId"].take()
    }

    pub fn ids(&mut self, words: &str) -> Vec<Value> {
        let state = self.world.state();
        let items = || state["items"].as_object().unwrap().values();
        words
            .split(' ')
            .map(|word| items().find(|item| item["url"] == url(word)).unwrap()["id"].clone())
            .collect()
    }

    #[track_caller]
    pub fn file(&mut self, words: &str, folder: &str) -> Value {
        let ids = self.ids(words);
        self.client.organize(json!({"changes": [{"ids": ids, "toFolder": folder}]}))["batchId"]
            .take()
    }

    #[track_caller]
    pub fn move_folder(&mut self, from: &str, to: &str) -> Value {
        self.client.organize(json!({"changes": [{"fromFolder": from, "toFolder": to}]}))["batchId"]
            .take()
    }

    pub fn tidy(&mut self, kind: &str) -> Value {
        self.client.organize(json!({"tidy": [kind]}))["batchId"].take()
    }

    /// Exports a merge of this tree, as another browser has it.
    pub fn merge(&mut self, tree: &str) -> Value {
        Browser::of(&self.world, EDGE, tree);
        self.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["edge"]}))
    }

    pub fn undo(&mut self, batch: &Value) -> Value {
        self.client.call("undo", json!({"batchId": batch}))
    }

    /// Exports and clicks. Returns the tree, once the server agrees that it is as it should be.
    #[track_caller]
    pub fn apply(&mut self) -> String {
        self.chrome.click(&self.client.export("chrome"));
        let check = self.verify();
        assert_eq!(check["clean"], true, "{check}");
        self.chrome.shape()
    }

    pub fn verify(&mut self) -> Value {
        self.client.call("verify_clean", json!({"source": "chrome"}))
    }

    /// The server starts anew, with its clock at that time.
    pub fn move_clock_to(&mut self, time: &str) {
        self.world.set("BOOKMARKS_LIFECYCLE_NOW", time);
        self.client = self.world.start();
    }

    /// The batch as `history` lists it.
    pub fn batch(&mut self, id: &Value) -> Value {
        self.client.call("history", json!({"batchId": id}))["batches"][0].take()
    }

    pub fn found(&mut self, word: &str) -> Vec<Value> {
        column(&self.client.call("search_bookmarks", json!({"query": word}))["results"], "folder")
    }

    pub fn listed(&mut self, layer: &str) -> Value {
        self.client.call("list_layer", json!({"layer": layer}))["items"].take()
    }
}

#[test]
fn a_link_that_was_saved_into_the_holding_folder_is_taken_in_and_warned_of() {
    let mut story = Story::with("Recipes[soup tea]");
    story.drop("soup");
    story.apply();
    story.chrome.add(&format!("{HOLDING}/Dropped from Recipes"), &url("bread"));
    let intake = story.intake();
    assert_eq!((&intake["added"], &intake["scanned"]), (&json!(1), &json!(2)));
    assert_eq!((story.found("bread").len(), story.found("soup").len()), (1, 0));
    let export = story.client.export("chrome");
    for reply in [&intake, &export, &story.verify()] {
        assert!(
            reply["warnings"][0].to_string().contains("1 link that Apply did not put there"),
            "{reply}"
        );
    }
    assert_eq!(page_plan(&export)["strays"].as_array().unwrap().len(), 1);
    story.file("bread", "Recipes");
    assert_eq!(story.apply(), "Recipes[tea bread]");
    assert_eq!(story.intake()["warnings"], json!([]));
}

#[test]
fn a_link_that_was_saved_into_the_holding_folder_is_named_and_is_no_place_to_file_others() {
    let mut story = Story::with("Recipes[soup tea] loose");
    story.drop("soup");
    story.apply();
    story.chrome.add(&format!("{HOLDING}/Dropped from Recipes"), &url("bread"));
    let warning = story.intake()["warnings"][0].take();
    assert!(
        warning.as_str().unwrap().contains(r#""bread" in "Dropped from Recipes""#),
        "{warning}"
    );
    let today = story.client.call("today", json!({}));
    assert!(!json!(column(&today["items"], "filedWith")).to_string().contains("Dropped"));
    story.drop("tea");
    story.apply();
    let group = story.chrome.find("Dropped from Recipes");
    assert_eq!(story.chrome.contents(group), "bread", "it does not join the dropped folder");
}

#[test]
fn a_holding_folder_that_this_state_never_filled_is_only_warned_of() {
    let mut story = Story::with("soup tea");
    story.drop("soup");
    story.apply();
    story.chrome.rename(HOLDING_NAME, "Bin");
    std::fs::remove_dir_all(story.world.path(".bookmarks-lifecycle")).unwrap();
    let intake = story.world.call("intake", json!({}));
    assert!(
        intake["added"] == 1 && intake["warnings"][0].to_string().contains("another computer"),
        "{intake}"
    );
}

#[test]
fn undoing_a_merge_never_takes_a_bookmark_of_the_persons_own() {
    let mut story = Story::with("A[soup]");
    let export = story.merge("A[tea]");
    story.chrome.add("A", &url("tea"));
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "A[soup tea]", "saved by hand before the click");

    let mut story = Story::with("A[soup]");
    let export = story.merge("A[tea]");
    story.chrome.click(&export);
    story.chrome.delete("tea");
    story.chrome.add("A", &url("tea"));
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "A[soup tea]", "deleted and saved again");

    for applies_the_tidying in [false, true] {
        let mut story = Story::with("A[soup]");
        let export = story.merge("A[tea]");
        story.chrome.click(&export);
        story.chrome.add("B", &url("tea"));
        story.intake();
        story.tidy("copies");
        if applies_the_tidying {
            story.apply();
        }
        assert_eq!(
            story.undo(&export["batchId"])["results"][0]["reason"],
            "stands-for-another-copy"
        );
        story.client.call("undo", json!({"batchId": export["batchId"], "force": true}));
        assert!(story.apply().contains("tea"), "{}", story.chrome.shape());
    }
}

#[test]
fn a_copy_whose_survivor_was_deleted_is_a_live_link() {
    let mut story = Story::with("P[soup] Q[soup]");
    story.tidy("copies");
    story.chrome.delete("soup");
    assert_eq!(story.found("soup"), ["Other bookmarks/Q"]);
    assert_eq!(story.client.preview_drop(json!({"sourceGone": true}))["count"], 0);
    assert_eq!(story.apply(), "P[] Q[soup]");
}

#[test]
fn an_earlier_drop_of_one_form_of_a_page_does_not_let_its_last_copy_go() {
    let mut story = Story::with("tea");
    story.chrome.add("A", "https://www.a.example/soup");
    story.intake();
    story.client.sweep(json!({"query": "soup"}), "drop");
    story.apply();
    story.chrome.add("B", "https://a.example/soup");
    story.chrome.add("C", "http://a.example/soup");
    story.intake();
    assert_eq!(story.client.sweep(json!({"duplicates": true, "folder": "C"}), "drop")["count"], 1);
    story.chrome.delete("https://a.example/soup");
    assert_eq!(story.apply(), "tea B[] C[soup]");
}

#[test]
fn a_rename_changes_only_the_name_and_takes_along_what_was_saved_since() {
    let mut story = Story::with("Work[a Specs[b] | c Empty[]] Mail /");
    story.chrome.add("Bookmarks bar/Work", &url("d"));
    let before = story.chrome.nodes[story.chrome.find("Work")].clone();
    let batch = story.move_folder("Work", "Bookmarks bar/Job");
    let export = story.client.export("chrome");
    assert_eq!(column(&page_plan(&export)["changes"], "kind"), ["retitle"]);
    assert_eq!(export["changes"]["foldersRenamed"], 1);
    assert_eq!(story.apply(), "Job[a Specs[b] | c Empty[] d] Mail /");
    let after = &story.chrome.nodes[story.chrome.find("Job")];
    assert_eq!((after.id, after.added), (before.id, before.added));
    assert_eq!(story.undo(&batch)["results"][0]["title"], "Job");
    assert_eq!(story.apply(), "Work[a Specs[b] | c Empty[] d] Mail /");
}

#[test]
fn a_dropped_folder_goes_whole_and_comes_back_as_it_was() {
    for deletes_the_holding_folder in [false, true] {
        let mut story = Story::with("first Old[a | Sub[b] Empty[] c] last");
        let batch = story.client.sweep(json!({"folder": "Old"}), "drop")["batchId"].take();
        assert_eq!(story.apply(), "first last");
        assert_eq!(story.chrome.contents(story.chrome.find("Old")), "a | Sub[b] Empty[] c");
        if deletes_the_holding_folder {
            story.chrome.delete(HOLDING_NAME);
        }
        assert_eq!(story.undo(&batch)["count"], 3);
        assert_eq!(story.apply(), "first Old[a | Sub[b] Empty[] c] last");
    }
}

#[test]
fn restoring_one_link_of_a_dropped_folder_leaves_the_others_dropped() {
    let mut story = Story::with("Old[a b c] last");
    story.client.sweep(json!({"folder": "Old"}), "drop");
    story.apply();
    let ids = story.ids("b");
    story.client.call("restore", json!({"ids": ids}));
    assert_eq!(story.apply(), "Old[b] last");
}

#[test]
fn what_returns_lies_between_its_old_neighbours() {
    let mut story = Story::with("n1 n2 n3 n4 n5");
    story.drop("n1 n2");
    let third = story.drop("n3");
    story.apply();
    story.undo(&third);
    assert_eq!(story.apply(), "n3 n4 n5");

    let mut story = Story::with("w1 w2 w3");
    let batches = ["w1", "w2"].map(|word| (story.drop(word), story.apply()).0);
    batches.iter().for_each(|batch| drop(story.undo(batch)));
    assert_eq!(story.apply(), "w1 w2 w3");
}

#[test]
fn the_persons_own_empty_folder_stays_when_what_we_put_there_is_taken_out() {
    let mut story = Story::with("a b Mine[] Also[]");
    let filing = story.file("a", "Mine");
    let merge = story.merge("Also[c]");
    story.chrome.click(&merge);
    assert_eq!(story.chrome.shape(), "b Mine[a] Also[c]");
    story.undo(&merge["batchId"]);
    story.undo(&filing);
    assert_eq!(story.apply(), "a b Mine[] Also[]");
    story.file("a", "Mine");
    story.apply();
    story.file("a", "New");
    assert_eq!(story.apply(), "b Mine[] Also[] New[a]");
}

#[test]
fn a_rename_by_hand_voids_nothing() {
    let mut story = Story::with("News[a b c] Inbox[d e]");
    let batches = [story.drop("a"), story.file("d", "Later")];
    story.chrome.click(&story.client.export("chrome"));
    story.chrome.rename("News", "Press");
    story.chrome.rename("Later", "Soon");
    batches.iter().for_each(|batch| assert_eq!(story.undo(batch)["count"], 1));
    assert_eq!(story.apply(), "Press[a b c] Inbox[d e]");

    story.drop("b");
    story.chrome.rename("Press", "Papers");
    assert_eq!(story.apply(), "Papers[a c] Inbox[d e]");
}

#[test]
fn each_copy_returns_to_its_own_folder_when_one_was_deleted_from_the_holding_folder() {
    let mut story = Story::with("P[a soup] Q[soup b]");
    let batch = story.drop("soup");
    story.apply();
    let held = story.chrome.folder_at(&format!("{HOLDING}/Dropped from Q"));
    story.chrome.detach(story.chrome.nodes[held].children[0]);
    story.chrome.save();
    story.undo(&batch);
    assert_eq!(story.apply(), "P[a soup] Q[soup b]");
}

#[test]
fn what_the_person_deleted_or_readdressed_before_the_click_is_not_made_anew() {
    for looks_in_between in [false, true] {
        let mut story = Story::with("a b c d");
        let batch = story.drop("a b c");
        let export = story.client.export("chrome");
        story.chrome.delete("a");
        story.chrome.edit("b", |link| link.url = url("other"));
        if looks_in_between {
            story.intake();
        }
        story.chrome.click(&export);
        let undone = story.undo(&batch);
        let why = undone["nextStep"]["why"].to_string();
        assert!(why.contains("deleted 1 link") && why.contains("address of 1 link"), "{why}");
        assert_eq!(story.apply(), "b c d");
    }
}

#[test]
fn the_holding_folder_may_be_renamed_and_moved() {
    let mut story = Story::with("a b c Keep[d]");
    let batch = story.drop("a");
    story.chrome.click(&story.client.export("chrome"));
    story.chrome.rename(HOLDING_NAME, "Bin");
    story.chrome.drag("Bin", "Keep");
    assert_eq!(story.intake()["scanned"], 3);
    story.drop("b d");
    assert_eq!(story.apply(), "c Keep[]");
    story.undo(&batch);
    assert_eq!(story.apply(), "a c Keep[]");
}

#[test]
fn a_profile_that_is_empty_for_a_while_voids_nothing() {
    let mut story = Story::with("A[a b c] d");
    let applied = story.drop("a");
    story.apply();
    let waiting = [story.drop("b"), story.file("c", "B")];
    story.client.export("chrome");
    Browser::of(&story.world, CHROME, "");
    story.intake();
    assert_eq!(story.verify()["clean"], false);
    story.chrome.save();
    assert_eq!(story.apply(), "d B[c]");
    waiting.iter().chain([&applied]).for_each(|batch| assert_eq!(story.undo(batch)["count"], 1));
    assert_eq!(story.apply(), "A[a b c] d");
}

#[test]
fn a_check_before_the_last_drag_of_the_file_route_is_not_clean_and_loses_nothing() {
    let mut story = Story::with("bar / A[a b c] d e");
    let batches =
        [story.drop("a"), story.file("b", "Other bookmarks"), story.move_folder("A", "Z")];
    let mut imported = story.chrome.clone();
    imported.click(&story.client.export("chrome"));
    imported.delete(HOLDING_NAME);
    imported.renew_ids();
    let contents = imported.nodes[OTHER].children.clone();
    let folder = imported.folder_at(&format!("{BAR}/Imported"));
    contents.iter().for_each(|tag| imported.place(*tag, folder, usize::MAX));
    imported.save();
    let check = story.verify();
    assert!(
        check["clean"] == false && check["nextStep"]["why"].to_string().contains("drag"),
        "{check}"
    );

    contents.iter().for_each(|tag| imported.place(*tag, OTHER, usize::MAX));
    imported.delete("Imported");
    story.chrome = imported;
    assert_eq!(
        (story.verify()["clean"].take(), story.chrome.shape()),
        (json!(true), "bar / Z[c] d e b".into())
    );
    batches.iter().rev().for_each(|batch| assert_eq!(story.undo(batch)["count"], 1));
    assert_eq!(story.apply(), "bar / A[a b c] d e");
}

#[test]
fn a_move_off_the_toolbar_that_waits_is_not_taken_for_an_import() {
    let mut story = Story::with("A[a b c] / d");
    story.chrome.has_guids = false;
    story.chrome.save();
    story.file("a b", "Filed");
    story.client.export("chrome");
    assert!(story.verify()["nextStep"]["why"].to_string().contains("no sign of a click"));
}

#[test]
fn folders_of_one_name_and_second_that_had_no_ids_each_return_to_their_own_place() {
    let mut story = Story::with("P[New[a] p] Q[New[b] q]");
    let [first, second] = ["P/New", "Q/New"].map(|path| story.chrome.folder_at(path));
    story.chrome.nodes[second].added = story.chrome.nodes[first].added.map(|at| at + 63);
    story.chrome.has_guids = false;
    story.chrome.save();
    let batch = story.drop("a b");
    story.chrome.has_guids = true;
    let export = story.client.export("chrome");
    story.chrome.folder_at(&format!("{HOLDING}/Dropped from Q"));
    story.chrome.holding = Some(story.chrome.find(HOLDING_NAME));
    story.chrome.click(&export);
    story.undo(&batch);
    assert_eq!(story.apply(), "P[New[a] p] Q[New[b] q]");
    assert_eq!(["P/New", "Q/New"].map(|path| story.chrome.folder_at(path)), [first, second]);
}

#[test]
fn deleting_an_unrelated_link_by_hand_leaves_the_check_clean() {
    let mut story = Story::with("a b c");
    story.drop("a");
    story.apply();
    story.chrome.delete("b");
    story.chrome.delete(HOLDING_NAME);
    assert_eq!(story.verify()["clean"], true);
}

#[test]
fn undoing_the_save_of_a_link_that_was_deleted_leaves_it_as_it_was() {
    let mut story = Story::with("Recipes[soup tea]");
    story.client.sweep(json!({"query": "soup"}), "keep");
    story.chrome.delete("soup");
    story.intake();
    let facts = |story: &mut Story| {
        ["title", "folder", "sourceGone"].map(|key| story.listed("kept")[0][key].take())
    };
    let before = facts(&mut story);
    let saved = story.client.call(
        "save_links",
        json!({"links": [{"url": url("soup"), "title": "Broth", "folder": "New"}]}),
    );
    assert_eq!(facts(&mut story), [json!("Broth"), json!("New"), Value::Null]);
    story.undo(&saved["batchId"]);
    assert_eq!(facts(&mut story), before);
    assert_eq!(before[0], "soup");
}

#[test]
fn undoing_the_save_of_a_dropped_link_leaves_it_dropped() {
    let mut story = Story::with("soup tea");
    story.drop("soup");
    story.apply();
    let saved = story.client.call("save_links", json!({"links": [{"url": url("soup")}]}));
    story.undo(&saved["batchId"]);
    assert_eq!(
        (story.apply(), story.listed("lapsed")[0]["lapsedBy"].take()),
        ("tea".into(), json!("drop"))
    );
}

#[test]
fn a_save_is_taken_back_whole_or_not_at_all() {
    let mut story = Story::with("tea");
    let saved =
        story.client.call("save_links", json!({"links": [{"url": url("soup"), "tags": ["warm"]}]}));
    story.client.sweep(json!({"query": "soup"}), "keep");
    assert_eq!(story.undo(&saved["batchId"])["failedCount"], 1);
    assert_eq!(story.listed("kept")[0]["tags"], json!(["warm"]));
    story.client.call("undo", json!({"filter": {"by": "mcp-client"}}));
    assert_eq!(column(&story.listed("pending"), "tags"), [Value::Null, json!(["warm"])]);
}

#[test]
fn an_edit_is_undone_and_redone_as_a_sweep_is() {
    let mut story = Story::with("a b c");
    for batch in [story.file("a", "A"), story.drop("b")] {
        let undone = story.undo(&batch);
        assert_eq!(story.undo(&batch)["count"], 0);
        assert_eq!(story.undo(&undone["batchId"])["count"], 1);
        assert_eq!(story.undo(&batch)["count"], 1);
        assert_eq!(story.undo(&undone["batchId"])["count"], 1);
    }
    assert_eq!(story.apply(), "c A[a]");
}

#[test]
fn one_merge_exported_twice_is_one_batch() {
    let mut story = Story::with("a");
    let (first, second) = (story.merge("b c"), story.merge("b c d"));
    assert_eq!(first["batchId"], second["batchId"]);
    story.chrome.click(&second);
    assert_eq!(
        (story.chrome.shape(), story.undo(&first["batchId"])["count"].take()),
        ("a b c d".into(), json!(3))
    );
    assert_eq!(story.apply(), "a");
}

#[test]
fn a_filter_takes_back_edits_too_and_only_once() {
    let mut story = Story::with("A[a b] c");
    story.file("a", "B");
    story.file("a", "C");
    story.move_folder("A", "Z");
    story.drop("c");
    let today = json!({"filter": {"sinceMs": crate::world::NOW_MS, "by": "mcp-client"}});
    assert_eq!([(); 2].map(|()| story.client.call("undo", today.clone())["count"].take()), [4, 0]);
    assert_eq!(story.apply(), "A[a b] c");
}

#[test]
fn every_listing_shows_where_a_link_is_to_be() {
    let mut story = Story::with("A[a b]");
    story.client.sweep(json!({"folder": "A"}), "keep");
    story.file("a", "B");
    story.apply();
    story.intake();
    story.file("a", "C");
    assert_eq!(story.listed("kept")[0]["folder"], "Other bookmarks/C");
    let ids = story.ids("a");
    assert_eq!(
        column(&story.client.call("browse", json!({"where": {"ids": ids}}))["groups"], "folder"),
        ["Other bookmarks/C"]
    );
}

#[test]
fn an_edit_under_a_later_one_is_refused_and_force_withdraws_it_uncounted() {
    let mut story = Story::with("A[a b]");
    let [first, second] = [story.file("a", "B"), story.file("a", "C")];
    assert_eq!(story.undo(&first)["results"][0]["reason"], "not-latest-event");
    let forced = story.client.call("undo", json!({"batchId": first, "force": true}));
    assert_eq!([&forced["count"], &forced["withdrawnCount"]], [0, 1]);
    assert_eq!(story.apply(), "A[b] C[a]");
    story.chrome.drag("a", "D");
    assert_eq!(story.undo(&second)["results"][0]["reason"], "changed-in-browser");
}

#[test]
fn no_undo_and_no_waiting_move_puts_a_folder_inside_itself() {
    let mut story = Story::with("B[A[a] b]");
    let first = story.move_folder("B/A", "Other bookmarks/A");
    story.move_folder("B", "A/B");
    assert_eq!(story.undo(&first)["results"][0]["reason"], "folder-inside-itself");
    assert_eq!(story.apply(), "A[a B[b]]");

    let mut story = Story::with("A[a] B[b]");
    story.move_folder("A", "B/A");
    story.chrome.drag("B", "A");
    assert_eq!(story.apply(), "A[a B[b]]");
}

#[test]
fn a_where_that_is_false_on_the_toolbar_selects_and_an_empty_one_is_absent() {
    let mut story = Story::with("a / b c");
    assert_eq!(story.client.preview_drop(json!({"onToolbar": false}))["count"], 2);
    for tool in ["browse", "overview", "export_bookmarks"] {
        assert_eq!(story.client.call(tool, json!({"where": {}}))["total"], 3, "{tool}");
    }
    for filler in [json!({}), json!({"onToolbar": false, "duplicates": false, "sourceGone": false})]
    {
        story.client.refuses("sweep", json!({"where": filler, "action": "drop"}), "where is empty");
    }
}

#[test]
fn a_field_that_we_do_not_know_survives_at_every_level() {
    let mut story = Story::with("a b c");
    story.drop("a");
    let ids = story.ids("a");
    story.client.organize(json!({"changes": [{"ids": ids, "addTags": ["x"]}]}));
    story.client.export("chrome");
    let changes = format!("/items/{}/changes", ids[0].as_str().unwrap());
    let mut places: Vec<_> =
        ["", "/drops/0", "/edits/0"].map(|below| format!("{changes}{below}")).into();
    let ledger = [
        "",
        "/nodes/1",
        "/nodes/1/detail",
        "/steps/0",
        "/steps/0/cause/verdict",
        "/exports/0",
        "/exports/0/changes/0",
    ];
    places.extend(ledger.map(|below| format!("/trees/chrome:Default{below}")));
    places.extend(["/knownSources/0".into(), "/batches/0".into()]);
    let mut state = story.world.state();
    places.iter().for_each(|place| state.pointer_mut(place).unwrap()["future"] = json!([place]));
    state.pointer_mut(&changes).unwrap()["copies"] = json!([{"source": "x", "future": 1}]);
    story.world.write(STATE, state.to_string());

    for word in ["b", "c", "b", "c", "b", "c"] {
        story.file(word, &format!("F{}", story.client.calls));
    }
    story.intake();
    let saved = story.world.state();
    for place in &places {
        assert!(saved.to_string().contains(&format!("\"future\":{}", json!([place]))), "{place}");
    }
    assert_eq!(saved.pointer(&changes).unwrap()["copies"][0]["future"], 1);
    assert_eq!(saved["batches"].as_array().unwrap().len(), 8, "every batch is on record");
}

#[test]
fn only_the_folders_that_were_touched_are_stored() {
    let many: Vec<_> = (0..200).map(|number| format!("n{number}")).collect();
    let mut story = Story::with(&format!("A[a b] Large[{}]", many.join(" ")));
    assert_eq!(story.world.state().get("trees"), None);
    story.drop("a");
    assert_eq!(
        story.world.state()["trees"]["chrome:Default"]["nodes"].as_array().unwrap().len(),
        7
    );
}

#[test]
fn a_source_that_is_half_written_changes_nothing_and_a_drop_meanwhile_waits_for_it() {
    let mut story = Story::with("A[a b c]");
    let batch = story.file("a", "B");
    let before = story.world.state()["trees"].take();
    let file = story.world.path(CHROME).join("Bookmarks");
    let whole = std::fs::read(&file).unwrap();
    std::fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    story.client.refuses("export_clean", json!({"source": "chrome"}), "corrupt");
    story.intake();
    story.drop("b");
    assert_eq!(story.world.state()["trees"], before);
    story.chrome.save();
    assert_eq!(story.apply(), "A[c] B[a]");
    story.undo(&batch);
    assert_eq!(story.apply(), "A[a c]");
}

#[test]
fn a_folder_that_only_an_abandoned_merge_would_have_made_is_the_person_s_own() {
    let mut story = Story::with("a b c d e");
    story.file("a b c d", "Filed");
    let merge = story.merge("Trips[x]");
    story.undo(&merge["batchId"]);
    story.apply();
    story.chrome.make(OTHER, "Trips", "");
    story.chrome.save();
    assert_eq!(story.apply(), "e Filed[a b c d] Trips[]");
}

#[test]
fn taking_back_a_save_leaves_the_empty_folder_that_it_was_dragged_into() {
    let mut story = Story::with("a Mine[]");
    let save = story.client.call("save_links", json!({"links": [{"url": url("x"), "title": "x"}]}));
    let merge = json!({"source": "chrome", "mergeFrom": ["saved"]});
    story.chrome.click(&story.client.call("export_clean", merge));
    story.verify();
    story.chrome.drag("x", "Other bookmarks/Mine");
    story.undo(&save["batchId"]);
    assert_eq!(story.apply(), "a Mine[]");
}
