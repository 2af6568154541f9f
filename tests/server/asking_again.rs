//! What the person unticked or undid can be asked for again, and every listing tells of an untick.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{BAR, url};
use crate::world::column;

fn untick(story: &mut Story, names: &[&str]) {
    story.chrome.click_without(&story.client.export("chrome"), names);
}

fn redecide(story: &mut Story, words: &str, action: &str) -> Value {
    let arguments = json!({"ids": story.ids(words), "action": action, "redecide": true});
    story.client.call("decide", arguments)["batchId"].take()
}

fn organize(story: &mut Story, change: Value) -> Value {
    story.client.organize(json!({"changes": [change]}))["batchId"].take()
}

/// `a b c`, after `a` and `b` were dropped and put back, with the return of `a` unticked.
fn with_unticked_return() -> Story {
    let mut story = Story::with("a b c");
    let batch = story.drop("a b");
    story.apply();
    let undo = story.undo(&batch)["batchId"].take();
    untick(&mut story, &["a"]);
    assert_eq!(story.apply(), "b c");
    assert_eq!(story.batch(&undo)["leftByYou"], 1);
    assert!(story.batch(&batch).get("leftByYou").is_none());
    story
}

#[test]
fn an_unticked_return_is_asked_for_by_decide_by_sweep_or_by_bring_back() {
    let requests: [fn(&mut Story) -> Value; 3] = [
        |story| redecide(story, "a", "keep"),
        |story| {
            let sweep =
                json!({"where": {"ids": story.ids("a")}, "action": "keep", "redecide": true});
            story.client.confirmed("sweep", sweep)["batchId"].take()
        },
        |story| {
            let ids = story.ids("a");
            organize(story, json!({"ids": ids, "bringBack": true}))
        },
    ];
    for ask in requests {
        let mut story = with_unticked_return();
        let id = story.chrome.nodes[story.chrome.find("a")].id;
        let batch = ask(&mut story);
        assert_eq!(story.apply(), "a b c");
        assert_eq!(story.chrome.nodes[story.chrome.find("a")].id, id, "it is not made anew");
        assert_eq!(story.undo(&batch)["count"], 1);
        assert_eq!(story.apply(), "b c");
        ask(&mut story);
        assert_eq!(story.apply(), "a b c");
    }
}

#[test]
fn an_unticked_addition_comes_with_a_new_decision_but_not_with_a_plain_sweep() {
    let mut story = Story::with("a");
    let export = story.merge("m1 Trips[m2]");
    story.chrome.click_without(&export, &["m2"]);
    story.client.sweep(json!({"site": "a.example"}), "keep");
    assert_eq!(
        (story.apply(), &story.batch(&export["batchId"])["leftByYou"]),
        ("a m1".into(), &json!(1))
    );
    redecide(&mut story, "m2", "keep");
    assert_eq!(story.apply(), "a m1 Trips[m2]");
}

#[test]
fn an_empty_folder_whose_return_was_unticked_can_be_brought_back() {
    let mut story = Story::with("a Empty[] b");
    let batch = story.tidy("empty-folders");
    story.apply();
    story.undo(&batch);
    untick(&mut story, &["Empty"]);
    organize(&mut story, json!({"fromFolder": "Empty", "bringBack": true}));
    assert_eq!(story.apply(), "a Empty[] b");
}

#[test]
fn each_edit_can_be_unticked_asked_for_applied_undone_and_asked_for_again() {
    const START: &str = "F[z y] x x E[]";
    let cases = [
        (json!({"changes": [{"words": "z", "toFolder": "G"}]}), "z", "F[y] x x E[] G[z]"),
        (json!({"changes": [{"words": "z", "title": "zed"}]}), "z", "F[zed y] x x E[]"),
        (json!({"changes": [{"words": "y", "position": "first"}]}), "y", "F[y z] x x E[]"),
        (json!({"changes": [{"fromFolder": "F", "sortBy": "title"}]}), "F", "F[y z] x x E[]"),
        (json!({"changes": [{"fromFolder": "F", "renameTo": "G"}]}), "F", "G[z y] x x E[]"),
        (json!({"changes": [{"fromFolder": "F", "toFolder": "E/F"}]}), "F", "x x E[F[z y]]"),
        (json!({"tidy": ["repeats"]}), "x", "F[z y] x E[]"),
        (json!({"tidy": ["empty-folders"]}), "E", "F[z y] x x"),
    ];
    for (request, name, end) in cases {
        let mut story = Story::with(START);
        let first = story.client.organize(request.clone())["batchId"].take();
        untick(&mut story, &[name]);
        assert_eq!(story.apply(), START, "{request}");
        assert_eq!(story.batch(&first)["leftByYou"], 1, "{request}");
        for _ in 0..2 {
            let batch = story.client.organize(request.clone())["batchId"].take();
            assert_eq!(story.apply(), end, "{request}");
            assert!(story.batch(&batch).get("leftByYou").is_none(), "{request}");
            story.undo(&batch);
            assert_eq!(story.apply(), START, "{request}");
        }
    }
}

#[test]
fn a_deleted_folder_returns_to_its_place_as_often_as_it_is_asked_for() {
    let mut story = Story::with("mail Trips[rome oslo] news Work[w1 w2 w3]");
    story.chrome.delete("Trips");
    story.chrome.delete("w2");
    let request = json!({"fromFolder": "Other bookmarks", "bringBack": true});
    for is_applied in [true, false, true] {
        let reply = story.client.organize(json!({"changes": [request]}));
        assert_eq!(reply["count"], 3);
        assert_eq!(story.apply(), "mail Trips[rome oslo] news Work[w1 w2 w3]");
        story.undo(&reply["batchId"]);
        if is_applied {
            assert_eq!(story.apply(), "mail news Work[w1 w3]");
        }
    }
}

#[test]
fn no_listing_calls_a_link_dropped_that_the_person_unticked_or_dragged_back() {
    let mut story = Story::with("gone unticked F[dragged f]");
    let batch = story.drop("gone unticked dragged");
    untick(&mut story, &["unticked"]);
    story.chrome.drag("dragged", BAR);
    assert_eq!(story.batch(&batch)["leftByYou"], 2);
    let lines = story.client.text("browse", json!({}));
    assert_eq!((lines.matches("[left by you]").count(), lines.contains("dropped")), (2, false));
    for word in ["unticked", "dragged"] {
        let found =
            story.client.call("search_bookmarks", json!({"query": word}))["results"][0].take();
        let full = story.client.call("browse", json!({"where": {"words": word}, "detail": "full"}));
        let query = json!({"layer": "lapsed", "query": word, "detail": "full"});
        let listed = story.client.call("list_layer", query)["items"][0].take();
        assert_eq!(listed["attentionState"], "left by you");
        for shown in [&found, &full["groups"][0]["links"][0], &listed] {
            assert!(shown["leftByYou"] == true && shown.get("lapsedBy").is_none(), "{shown}");
        }
    }
    assert_eq!(
        column(&story.listed("lapsed"), "lapsedBy").iter().filter(|it| *it == "drop").count(),
        1
    );
}

#[test]
fn moving_a_dropped_folder_by_hand_keeps_its_contents_until_they_are_dropped_again() {
    for is_exported_first in [false, true] {
        let mut story = Story::with("F[f1 Sub[f2] Empty[]] G[g1 g2]");
        story.client.sweep(json!({"folder": "F"}), "drop");
        story.drop("g1");
        if is_exported_first {
            story.client.export("chrome");
        }
        story.chrome.drag("F", BAR);
        story.chrome.drag("G", BAR);
        assert_eq!(story.apply(), "F[f1 Sub[f2] Empty[]] G[g2] /");
        let again = json!({"where": {"folder": "F"}, "action": "drop", "redecide": true});
        story.client.confirmed("sweep", again);
        assert_eq!(story.apply(), "G[g2] /");
    }
}

#[test]
fn undoing_a_second_sort_gives_the_order_from_before_it() {
    let mut story = Story::with("t0 t1");
    organize(&mut story, json!({"fromFolder": "Other bookmarks", "sortBy": "newest"}));
    story.file("t1", "New");
    let before = story.apply();
    let batch = organize(&mut story, json!({"fromFolder": "Other bookmarks", "sortBy": "title"}));
    assert_eq!([before.as_str(), &story.apply()], ["t0 New[t1]", "New[t1] t0"]);
    story.undo(&batch);
    assert_eq!(story.apply(), before);
}

#[test]
fn a_drop_can_be_undone_after_another_link_has_had_its_address_for_a_while() {
    const PLAIN: &str = "http://a.example/a";
    for is_saved_in_the_browser in [true, false] {
        let mut story = Story::with("a b");
        let dropped = story.drop("a");
        story.apply();
        if is_saved_in_the_browser {
            story.chrome.add("", PLAIN);
        } else {
            story.client.call("save_links", json!({"links": [{"url": PLAIN}]}));
        }
        story.intake();
        let changed = organize(&mut story, json!({"findInUrl": "http:", "replaceWith": "https:"}));
        for batch in [changed, dropped].iter().filter(|batch| !batch.is_null()) {
            let undone = story.undo(batch);
            assert!(undone["count"] != 0 && undone["failedCount"] == 0, "{undone}");
        }
        story.apply();
        assert!(story.chrome.open().contains(&story.chrome.find(&url("a"))));
    }
}

#[test]
fn titles_that_differ_only_in_white_space_are_different_titles() {
    for odd in ["  two   words ", "\u{feff}two words", "two\u{a0}words"] {
        let mut story = Story::with("a b");
        story.chrome.rename("a", odd);
        let ids = story.ids("a");
        organize(&mut story, json!({"ids": ids, "title": "two words"}));
        assert_eq!(story.apply(), "two words b");
    }
}

#[test]
fn a_preview_names_the_folders_that_it_empties() {
    let mut story = Story::with("Outer[Inner[x]] Half[y z]");
    let ids = story.ids("x y");
    let preview =
        story.client.call("organize", json!({"changes": [{"ids": ids, "toFolder": "New"}]}));
    assert_eq!(
        preview["emptiedFolders"],
        json!(["Other bookmarks/Outer", "Other bookmarks/Outer/Inner"])
    );
    story.file("x y", "New");
    assert_eq!(story.apply(), "Half[z] New[x y]");
}

#[test]
fn an_untick_counts_only_for_the_batch_whose_change_it_was() {
    let mut story = Story::with("a b");
    let mut undos = Vec::new();
    for unticked in [&[][..], &["b"]] {
        let batch = story.drop("b");
        story.apply();
        undos.push(story.undo(&batch)["batchId"].take());
        untick(&mut story, unticked);
    }
    let counts: Vec<_> = undos.iter().map(|undo| story.batch(undo)["leftByYou"].take()).collect();
    assert_eq!(counts, [Value::Null, json!(1)]);
}
