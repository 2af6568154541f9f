//! Cases that random lives found, each cut down to a story that does not depend on a seed.

use serde_json::{Value, json};

use crate::server::tree::Story;
use crate::world::browser::{Browser, HOLDING_NAME, OTHER, TOOLBAR, url};
use crate::world::page::page_plan;
use crate::world::{CHROME, Client, EDGE, NOW_MS, World, read_json};

/// A profile that has neither ids nor dates.
fn undated(tree: &str) -> Story {
    let world = World::new();
    let mut chrome = Browser::of(&world, CHROME, tree);
    chrome.has_guids = false;
    chrome.nodes.iter_mut().for_each(|node| node.added = None);
    chrome.save();
    let mut story = Story { chrome, client: world.start(), world };
    story.intake();
    story
}

#[test]
fn a_folder_that_returns_after_an_empty_reading_is_not_taken_for_its_awaited_namesake() {
    let mut story = undated("Work[a B[] B[]]");
    let batch = story.tidy("twin-folders");
    assert_eq!(story.apply(), "Work[a B[]]");
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.save();
    story.undo(&batch);
    story.client.export("chrome");

    Browser::of(&story.world, CHROME, "");
    story.intake();
    story.chrome.save();
    story.intake();
    assert_eq!(story.apply(), "Work[a B[] B[]]");
}

/// The undo is rightly counted though nothing moves. If it were refused, `a` would return behind `b`.
#[test]
fn undoing_a_position_shows_once_the_neighbour_that_was_passed_is_back() {
    let mut story = Story::with("Work[a b]");
    let ids = story.ids("b");
    let position = story.client.organize(json!({"changes": [{"ids": ids, "position": "first"}]}));
    story.client.organize(json!({"changes": [{"ids": ids, "url": "https://new.example/"}]}));
    let drop = story.drop("a");
    assert_eq!(story.apply(), "Work[b]");
    assert_eq!(story.undo(&position["batchId"])["count"], 1);
    assert_eq!(story.apply(), "Work[b]");
    story.undo(&drop);
    assert_eq!(story.apply(), "Work[a b]");
}

#[test]
fn a_separator_that_is_made_anew_is_not_taken_for_its_undated_neighbour() {
    let mut story = undated("A[| a] B[| b]");
    let drop = story.drop("a");
    assert_eq!(story.apply(), "B[| b]");
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.save();
    story.undo(&drop);
    let merge = story.move_folder("B", "A");
    assert_eq!(story.apply(), "A[| a | b]");
    let first = story.chrome.nodes[story.chrome.find("A")].children[0];
    story.undo(&merge);
    assert_eq!(story.apply(), "A[| a] B[| b]");
    assert_eq!(story.chrome.nodes[story.chrome.find("A")].children[0], first);
}

#[test]
fn undoing_two_sorts_gives_the_first_order_though_the_holding_folder_was_deleted_between_them() {
    let mut story = Story::with("b c a x");
    story.drop("x");
    story.apply();
    story.chrome.add("", &url("d"));
    story.intake();
    let sort = |story: &mut Story, by: &str| {
        let change = json!({"fromFolder": "Other bookmarks", "sortBy": by});
        story.client.organize(json!({"changes": [change]}))["batchId"].take()
    };
    story.chrome.delete(HOLDING_NAME);
    let first = sort(&mut story, "title");
    assert_eq!(story.apply(), "a b c d");
    story.chrome.delete(HOLDING_NAME);
    let second = sort(&mut story, "newest");
    story.undo(&second);
    story.undo(&first);
    assert_eq!(story.apply(), "b c a d");
}

/// Brings back all that lay under Other bookmarks, and returns the batch.
fn bring_back(story: &mut Story) -> Value {
    let change = json!({"fromFolder": "Other bookmarks", "bringBack": true});
    story.client.organize(json!({"where": {"source": "chrome"}, "changes": [change]}))["batchId"]
        .take()
}

#[test]
fn a_link_that_timed_out_can_be_brought_back_again_before_the_undo_is_applied() {
    let mut story = Story::with("a");
    story.client.call("today", json!({}));
    story.chrome.add("", &url("b"));
    story.world.set("BOOKMARKS_LIFECYCLE_NOW", "2026-12-30T09:00:00Z");
    story.client = story.world.start();
    story.client.call("export_clean", json!({"source": "chrome", "alsoTimedOut": true}));
    assert_eq!(story.apply(), "b");
    let batch = bring_back(&mut story);
    assert_eq!(story.apply(), "a b");
    story.undo(&batch);
    bring_back(&mut story);
    assert_eq!(story.apply(), "a b");
}

#[test]
fn a_deleted_folder_can_be_brought_back_again_though_its_link_has_a_copy_elsewhere() {
    let mut story = Story::with("Work[a] a");
    story.chrome.delete("Work");
    story.intake();
    let batch = bring_back(&mut story);
    let tree = story.apply();
    story.undo(&batch);
    bring_back(&mut story);
    assert_eq!((story.apply(), tree.contains("Work[a]")), (tree, true));
}

#[test]
fn a_deleted_folder_can_be_brought_back_again_though_only_another_browser_has_its_link() {
    let mut story = Story::with("Work[a] b");
    Browser::of(&story.world, EDGE, "a");
    story.intake();
    story.chrome.delete("Work");
    let batch = bring_back(&mut story);
    let tree = story.apply();
    story.undo(&batch);
    bring_back(&mut story);
    assert_eq!((tree.contains("Work[a]"), story.apply()), (true, tree));
}

/// Firefox with one link, and a merge that adds `m` from another browser.
struct Merging {
    client: Client,
    firefox: Browser,
    _world: World,
}

impl Merging {
    fn new() -> Merging {
        let world = World::new();
        let mut firefox = Browser::firefox(&world);
        firefox.add("", &url("a"));
        Browser::of(&world, EDGE, "| | m");
        Merging { client: world.start(), firefox, _world: world }
    }

    /// Returns the arguments that undo it.
    fn merge(&mut self) -> Value {
        let merge = json!({"source": "firefox", "mergeFrom": ["edge"]});
        json!({"batchId": self.client.call("export_clean", merge)["batchId"]})
    }

    /// A restore leaves no receipt, and gives a merged link the date that its source has.
    fn restore(&mut self) -> String {
        let export = self.client.export("firefox");
        self.firefox.click(&export);
        self.firefox.detach(self.firefox.holding.unwrap());
        self.firefox.restore_details(&read_json(export["path"].as_str().unwrap()));
        self.firefox.save();
        self.client.call("verify_clean", json!({"source": "firefox"}));
        self.firefox.shape()
    }
}

#[test]
fn a_link_that_is_merged_again_is_not_taken_for_the_one_that_was_added_and_undone() {
    let mut story = Merging::new();
    let first = story.merge();
    assert_eq!(story.restore(), "a m");
    story.client.call("undo", first);
    assert_eq!(story.restore(), "a");
    story.merge();
    assert_eq!(story.restore(), "a m");
    assert_eq!(page_plan(&story.client.export("firefox"))["changes"], json!([]));
}

#[test]
fn a_link_that_is_merged_again_is_not_taken_for_the_one_that_was_exported_and_undone() {
    let mut story = Merging::new();
    let first = story.merge();
    story.client.call("undo", first);
    let second = story.merge();
    assert_eq!(story.restore(), "a m");
    story.client.call("undo", second);
    assert_eq!(story.restore(), "a");
}

#[test]
fn an_edit_of_a_deleted_folder_is_undone_if_that_folder_is_to_be_made_anew() {
    let mut story = Story::with("a Work[w]");
    story.file("a", "Work");
    story.chrome.delete("Work");
    let rename = story.move_folder("Work", "Job");
    assert_eq!(story.undo(&rename)["failedCount"], 0);
    assert_eq!(story.apply(), "Work[a]");
}

#[test]
fn a_verdict_that_an_undo_takes_back_is_not_replaced_by_that_of_a_link_which_returns_to_its_address()
 {
    let mut story = Story::with("Work[a] Home[a b]");
    let ids = story.ids("a");
    let moved = json!({"changes": [{"fromFolder": "Home", "findInUrl": "example/a", "replaceWith": "example/c"}]});
    story.client.organize(moved);
    let other = story.ids("c");
    story.client.call(
        "decide",
        json!({"ids": other, "action": "keep", "redecide": true, "actorClaim": "user"}),
    );
    story.client.call("decide", json!({"ids": ids, "action": "watch", "redecide": true}));
    let undone = story.client.call("undo", json!({"filter": {"by": "mcp-client"}}));
    let promised = &undone["results"][0];
    assert_eq!(
        story.world.state()["items"][ids[0].as_str().unwrap()]["state"],
        promised["to"],
        "{undone}"
    );
}

#[test]
fn a_rule_does_not_act_again_on_a_copy_when_its_page_is_saved_a_second_time() {
    let mut story = Story::with("Work[a]");
    let changes = json!([{"toFolder": "Work"}]);
    let rule = json!({"where": {"site": "new.example"}, "changes": changes, "remember": true});
    story.client.organize(rule);
    story.chrome.clock = Some(NOW_MS);
    story.chrome.make(OTHER, "first", "https://new.example/");
    story.chrome.save();
    let run = story.intake()["filedByRule"][0]["batchId"].take();
    story.undo(&run);

    story.chrome.make(TOOLBAR, "second", "https://new.example/");
    story.chrome.save();
    story.intake();
    story.apply();
    assert_eq!(story.chrome.nodes[story.chrome.find("first")].parent, Some(OTHER));
}

#[test]
fn a_deleted_folder_that_an_import_brought_back_for_a_link_goes_when_that_is_undone() {
    let mut story = Story::with("C[a c] D[b]");
    let batch = story.file("a", "D");
    story.client.export("chrome");
    story.chrome.delete("D");
    story.chrome.click(&story.client.export("chrome"));
    // An import leaves no receipt, and gives everything a new id.
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.renew_ids();
    story.chrome.save();
    story.verify();
    story.undo(&batch);
    assert_eq!(story.apply(), "C[a c]");
}

#[test]
fn forgetting_a_rule_does_not_remove_the_folder_that_it_had_emptied() {
    let mut story = Story::with("Inbox[a] Work[b]");
    let changes = json!([{"toFolder": "Work"}]);
    let rule = json!({"where": {"folder": "Inbox"}, "changes": changes, "remember": true});
    let rule = story.client.organize(rule)["ruleId"].take();
    assert_eq!(story.apply(), "Inbox[] Work[b a]");
    story.client.organize(json!({"forgetRule": rule}));
    assert_eq!(story.apply(), "Inbox[] Work[b a]");
    story.tidy("empty-folders");
    assert_eq!(story.apply(), "Work[b a]");
}

#[test]
fn a_folder_that_a_rule_brought_back_goes_again_when_the_run_is_undone() {
    let mut story = Story::with("Code[a] Work[b]");
    story.file("a", "Work");
    assert_eq!(story.apply(), "Work[b a]");
    let changes = json!([{"toFolder": "Other bookmarks/Code"}]);
    let rule = json!({"where": {"words": "fresh"}, "changes": changes, "remember": true});
    story.client.organize(rule);
    story.chrome.clock = Some(NOW_MS);
    story.chrome.make(OTHER, "fresh", &url("fresh"));
    story.chrome.save();
    let run = story.intake()["filedByRule"][0]["batchId"].take();
    assert_eq!(story.undo(&run)["count"], 1);
    assert_eq!(story.apply(), "Work[b a] fresh");

    // The rule brings the folder back once more, and then follows it to a new name.
    let save = |story: &mut Story, name: &str| {
        story.chrome.make(OTHER, &format!("fresh {name}"), &url(name));
        story.chrome.save();
        story.intake();
    };
    save(&mut story, "two");
    story.client.organize(json!({"changes": [{"fromFolder": "Code", "renameTo": "Dev"}]}));
    save(&mut story, "three");
    assert_eq!(story.apply(), "Dev[fresh two fresh three] Work[b a] fresh");
}

#[test]
fn an_import_that_swaps_a_folder_for_its_namesake_is_read_by_the_links() {
    let mut story = Story::with("D[B[c]] a");
    let merge = story.merge("B[m]")["batchId"].take();
    assert_eq!(story.apply(), "D[B[c]] a B[m]");
    let drop = story.drop("c");
    assert_eq!(story.apply(), "a B[m]");
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.save();
    story.undo(&merge);
    story.undo(&drop);
    let moved = story.move_folder("D/B", "Other bookmarks/B");
    story.chrome.click(&story.client.export("chrome"));
    story.chrome.detach(story.chrome.holding.unwrap());
    story.chrome.renew_ids();
    story.chrome.save();
    story.verify();
    story.undo(&moved);
    assert_eq!(story.apply(), "D[B[c]] a");
}
