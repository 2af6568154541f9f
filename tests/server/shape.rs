//! Keeping a collection in shape: order, addresses, protection, recovery and history.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{BAR, Browser, url};
use crate::world::page::{list, page_plan};
use crate::world::{EDGE, column};

impl Story {
    /// Returns the batch.
    #[track_caller]
    fn change(&mut self, change: Value) -> Value {
        self.client.organize(json!({"changes": [change]}))["batchId"].take()
    }

    #[track_caller]
    fn preview(&mut self, change: Value) -> Value {
        self.client.call("organize", json!({"changes": [change]}))
    }

    fn sort(&mut self, folder: &str) -> Value {
        self.change(json!({"fromFolder": folder, "sortBy": "title"}))
    }

    fn readdress(&mut self, from: &str, to: &str) -> Value {
        let ids = self.ids(from);
        self.change(json!({"ids": ids, "url": url(to)}))
    }

    fn protect(&mut self, folder: &str, is_on: bool) -> Value {
        self.change(json!({"fromFolder": folder, "protect": is_on}))
    }

    /// The end of each URL, in the browser's order.
    fn addresses(&self) -> String {
        let links = self.chrome.open().into_iter().map(|tag| &self.chrome.nodes[tag]);
        let ends = links.filter(|it| it.is_link()).map(|it| it.url.replace(&url(""), ""));
        ends.collect::<Vec<_>>().join(" ")
    }

    fn counts(&mut self) -> Value {
        self.client.call("overview", json!({}))["counts"].take()
    }

    fn statuses(&mut self) -> Vec<Value> {
        column(&self.client.call("history", json!({}))["batches"], "status")
    }
}

#[test]
fn a_sort_puts_folders_first_and_takes_each_run_between_separators_on_its_own() {
    let start = "y x / W[b10 Z[q p] É b2 a | d C]";
    let mut story = Story::with(start);
    let batch = story.sort("W");
    assert_eq!(story.apply(), "y x / W[Z[q p] a b2 b10 É | C d]");
    assert_eq!(story.preview(json!({"fromFolder": "W", "sortBy": "title"}))["count"], 0);
    let all = story.change(json!({"sortBy": "newest"}));
    assert_eq!(story.apply(), "y x / W[Z[p q] a b2 É b10 | C d]");
    assert_eq!(story.undo(&batch)["results"][0]["reason"], "not-latest-event");
    story.undo(&all);
    story.undo(&batch);
    assert_eq!(story.apply(), start);
    story.change(json!({"fromFolder": BAR, "sortBy": "title"}));
    story.change(json!({"fromFolder": "W", "sortBy": "title", "subfolders": true}));
    assert_eq!(story.apply(), "x y / W[Z[p q] a b2 b10 É | C d]");
}

#[test]
fn in_a_sort_a_place_travels_behind_the_entry_before_it() {
    let mut story = Story::with("W[c x a] n");
    let drop = story.drop("x");
    story.apply();
    let sort = story.sort("W");
    story.file("n", "W");
    assert_eq!(story.apply(), "W[a c n]");
    story.undo(&drop);
    assert_eq!(story.apply(), "W[a c x n]");
    story.undo(&sort);
    assert_eq!(story.apply(), "W[c x n a]");
}

#[test]
fn a_sort_that_is_unticked_or_reordered_by_hand_stays_so() {
    let mut story = Story::with("U[b a] V[e d c]");
    story.change(json!({"sortBy": "title"}));
    story.chrome.click_without(&story.client.export("chrome"), &["U"]);
    story.chrome.drag("c", "V");
    assert_eq!(story.verify()["leftByYou"]["sample"], json!(["Other bookmarks/U"]));
    assert_eq!(story.apply(), "U[b a] V[d e c]");
    story.sort("V");
    assert_eq!(story.apply(), "U[b a] V[c d e]");
}

#[test]
fn links_and_folders_go_first_last_or_after_another() {
    let start = "a b Mail[m] c / W[d e]";
    let mut story = Story::with(start);
    let [c, d, e] = ["c", "d", "e"].map(|name| story.ids(name).remove(0));
    let changes = json!([
        {"fromFolder": "Mail", "position": "first"},
        {"ids": [e, c], "after": "Mail"},
        {"ids": [d], "toFolder": BAR, "position": "first"},
        {"ids": story.ids("a"), "position": "last"},
        {"fromFolder": "Mail", "after": &c.as_str().unwrap()[..6]},
    ]);
    let preview = story.client.call("organize", json!({"changes": changes}));
    assert_eq!(column(&preview["perChange"], "count"), [1, 2, 1, 1, 1]);
    let batch = story.client.organize(json!({"changes": changes}))["batchId"].take();
    assert_eq!(story.apply(), "d e c Mail[m] b a /");
    assert_eq!(story.preview(json!({"ids": [d], "position": "first"}))["skipped"]["alreadySo"], 1);
    story.undo(&batch);
    assert_eq!(story.apply(), start);
}

#[test]
fn a_rename_is_of_one_folder_in_every_source() {
    let mut story = Story::with("Work[a] Old[Work[b]] Job[]");
    Browser::of(&story.world, EDGE, "Work[c]");
    story.intake();
    let mut rename = json!({"fromFolder": "Work", "renameTo": "CI/CD"});
    let both = "Other bookmarks/Old/Work; Other bookmarks/Work";
    story.client.refuses("organize", json!({"changes": [rename]}), both);
    rename["fromFolder"] = "Other bookmarks/Work".into();
    assert_eq!(story.preview(rename.clone())["count"], 2);
    story.change(rename);
    assert_eq!(story.apply(), "CI/CD[a] Old[Work[b]] Job[]");
}

#[test]
fn titles_are_cleared_on_the_toolbar_and_lose_literal_text_anywhere() {
    let mut story = Story::with("mail F[x.*y] / mail .*");
    story.change(json!({"fromFolder": BAR, "clearTitle": true}));
    story.change(json!({"findInTitle": ".*", "replaceWith": "$0"}));
    assert_eq!(story.apply(), " F[x$0y] / mail $0");
    assert_eq!(story.preview(json!({"findInTitle": "$0"}))["count"], 1);
}

#[test]
fn what_contradicts_itself_is_refused_with_the_cause() {
    let mut story = Story::with("A[a B[b]] C[] D[d] D[]");
    let (a, before) = (story.ids("a"), story.world.state_folder());
    for (change, cause) in [
        (
            json!({"fromFolder": "A", "renameTo": "X", "toFolder": "Y"}),
            "both renameTo and toFolder",
        ),
        (json!({"ids": a, "position": "first", "after": "C"}), "both position and after"),
        (json!({"fromFolder": "A", "protect": true, "sortBy": "site"}), "both protect and sortBy"),
        (json!({"ids": a, "replaceWith": "x"}), "needs findInUrl or findInTitle"),
        (json!({"fromFolder": "A", "after": "B"}), "into itself"),
        (json!({"ids": a, "after": "Nowhere"}), "names no other"),
        (json!({"ids": a, "toFolder": "C", "after": "B"}), "names no other"),
        (json!({"fromFolder": "A", "renameTo": "c"}), "name of another"),
        (json!({"fromFolder": "D", "renameTo": "E"}), "twin-folders"),
        (json!({"fromFolder": BAR, "renameTo": "E"}), "top folders"),
        (json!({"fromFolder": "Z", "sortBy": "title"}), "names no folder"),
        (json!({"fromFolder": "A", "url": url("x")}), "selects 2"),
        (json!({"ids": a, "url": "javascript:alert(1)"}), "no valid http"),
        (json!({"findInUrl": "https://"}), "no valid http"),
        (json!({"findInUrl": "a.example", "replaceWith": "https://b.example"}), "no valid http"),
    ] {
        story.client.refuses("organize", json!({"changes": [change]}), cause);
    }
    assert_eq!(story.world.state_folder(), before);
}

#[test]
fn a_new_address_is_the_same_bookmark() {
    let mut story = Story::with("W[a b]");
    story.client.call("today", json!({}));
    story.decide("a", json!({"action": "watch", "until": "2027-02-01", "note": "why"}));
    let (ids, counts, link) = (story.ids("a"), story.counts(), story.chrome.find("a"));
    story.change(json!({"ids": ids, "addTags": ["wiki"]}));
    let watched = story.listed("watching")[0].take();
    let change = json!({"findInUrl": "a.example/a", "replaceWith": "new.example/a"});
    let line = story.preview(change.clone())["sample"][0].to_string();
    assert!(line.contains("https://a.example/a to https://new.example/a (another host)"), "{line}");
    let batch = story.change(change);
    for _ in 0..2 {
        let moved = story.listed("watching");
        assert_eq!(column(&moved, "url"), ["https://new.example/a"]);
        assert!(["remainingMs", "note", "tags"].iter().all(|key| moved[0][key] == watched[key]));
        assert_eq!((story.intake()["added"].take(), story.counts()), (json!(0), counts.clone()));
        assert_eq!(story.client.call("browse", json!({"where": {"sourceGone": true}}))["total"], 0);
        story.apply();
    }
    assert_eq!(story.chrome.nodes[link].url, "https://new.example/a");
    assert_eq!(story.world.state()["items"].as_object().unwrap().len(), 3);

    // By its old id, and what is decided meanwhile comes back with it.
    story.client.call("decide", json!({"ids": ids, "action": "keep"}));
    assert_eq!(story.undo(&batch)["count"], 1);
    story.apply();
    story.intake();
    assert_eq!((story.addresses(), column(&story.listed("kept"), "id")), ("a b".into(), ids));
    assert_eq!(story.client.call("overview", json!({}))["total"], 2);
}

#[test]
fn at_a_known_address_the_stronger_verdict_wins_and_a_drop_covers_only_its_own_copies() {
    let mut story = Story::with("old new");
    story.decide("old", json!({"action": "keep", "redecide": true, "note": "why"}));
    story.drop("new");
    let counts = story.counts();
    let batch = story.readdress("old", "new");
    assert_eq!((story.apply(), story.addresses()), ("old".into(), "new".into()));
    let kept = story.listed("kept");
    assert_eq!((column(&kept, "url"), &kept[0]["note"]), (vec![json!(url("new"))], &json!("why")));
    story.undo(&batch);
    story.apply();
    assert_eq!((story.addresses(), story.counts()), ("old".into(), counts));
    let ids = story.ids("new");
    assert_eq!(story.preview(json!({"ids": ids, "url": url("x")}))["skipped"]["dropped"], 1);
}

#[test]
fn tracking_is_stripped_also_where_two_links_become_one_address() {
    let start = "p?utm_source=a p?fbclid=1 q?id=2&gclid=3#top r?id=4";
    let mut story = Story::with(start);
    story.client.call("today", json!({}));
    let counts = story.counts();
    let batch = story.change(json!({"stripTracking": true}));
    story.apply();
    story.intake();
    assert_eq!(
        (story.addresses(), &story.counts()["pending"]),
        ("p p q?id=2#top r?id=4".into(), &json!(3))
    );
    story.undo(&batch);
    story.apply();
    assert_eq!((story.addresses(), story.counts()), (start.into(), counts));
}

#[test]
fn an_address_that_is_unticked_or_changed_back_stays_so_with_its_verdict() {
    let mut story = Story::with("a1 b1");
    story.client.sweep(json!({"source": "chrome"}), "keep");
    story.change(json!({"findInUrl": "1", "replaceWith": "2"}));
    story.chrome.click_without(&story.client.export("chrome"), &["a1"]);
    story.chrome.edit("b1", |link| link.url = url("b1"));
    assert_eq!(story.verify()["leftByYou"]["count"], 2);
    assert_eq!(page_plan(&story.client.export("chrome"))["changes"], json!([]));
    assert_eq!(column(&story.listed("kept"), "url"), [url("a1"), url("b1")]);
}

#[test]
fn a_protected_folder_is_left_alone_by_everything_also_after_a_rename() {
    let mut story = Story::with("Home[Bank[b a a Old[c] None[]] x] y");
    story.protect("Bank", true);
    story.chrome.rename("Bank", "Money");
    story.chrome.add("Home/Money", &url("new"));
    story.intake();
    assert_eq!(column(&story.client.call("today", json!({}))["items"], "title"), ["x", "y"]);
    let overview = story.client.call("overview", json!({}));
    assert_eq!(
        (&overview["protected"], &overview["tidy"]),
        (&json!(["Other bookmarks/Home/Money"]), &json!([]))
    );
    assert_eq!(story.client.preview_drop(json!({"folder": "Home"}))["skipped"]["protected"], 4);
    let drop = story.decide("a", json!({"action": "drop", "redecide": true}));
    assert_eq!(drop["results"][0]["reason"], "protected");
    let (a, y) = (story.ids("a"), story.ids("y"));
    for change in [
        json!({"ids": a, "toFolder": "Out", "addTags": ["t"]}),
        json!({"ids": y, "toFolder": "Home/Money/New"}),
        json!({"fromFolder": "Money", "sortBy": "title"}),
        json!({"fromFolder": "Old", "renameTo": "New"}),
        json!({"findInUrl": "/c", "replaceWith": "/d"}),
    ] {
        let preview = story.preview(change.clone());
        assert!(
            preview["count"] == 0 && preview["skipped"]["protected"].is_u64(),
            "{change} {preview}"
        );
    }
    assert_eq!(story.merge("Home[Money[m]]")["skipped"]["protected"], 1);
    story.move_folder("Home", "Other bookmarks");
    assert_eq!(story.apply(), "Home[Money[b a a Old[c] None[] new]] y x");
    assert_eq!(story.found("new").len(), 1);
}

#[test]
fn protection_holds_back_what_waits_until_it_ends_and_only_undo_passes() {
    let mut story = Story::with("Bank[e d c b a]");
    let applied = story.file("e", "Out");
    story.apply();
    story.drop("a");
    story.file("b", "Out");
    story.readdress("c", "z");
    story.sort("Bank");
    let preview = story.preview(json!({"fromFolder": "Bank", "protect": true}));
    assert_eq!(preview["perChange"][0]["waiting"], 4);
    story.protect("Bank", true);
    story.undo(&applied);
    assert_eq!((story.apply(), story.addresses()), ("Bank[e d c b a]".into(), "e d c b a".into()));
    let preview = story.preview(json!({"fromFolder": "Bank", "protect": false}));
    assert!(preview["perChange"][0]["what"].to_string().contains("releases 4"), "{preview}");
    story.protect("Bank", false);
    assert_eq!((story.apply(), story.addresses()), ("Bank[e c d] Out[b]".into(), "e z d b".into()));
}

#[test]
fn a_folder_that_was_deleted_by_mistake_is_found_and_brought_back() {
    let mut story = Story::with("Trips[rome Asia[goa] oslo bad] x");
    story.drop("bad");
    story.chrome.delete("Trips");
    story.intake();
    let search = story.client.call("search_bookmarks", json!({"query": "trips"}));
    assert_eq!((&search["total"], list(&search["deleted"]).len()), (&json!(0), 3));
    let recovery =
        json!({"where": {"sourceGone": true, "folder": "Trips"}, "changes": [{"bringBack": true}]});
    let batch = story.client.organize(recovery)["batchId"].take();
    story.client.export("chrome");
    assert_eq!(story.apply(), "Trips[rome Asia[goa] oslo] x");
    assert_eq!((&story.intake()["added"], story.found("trips").len()), (&json!(0), 3));
    assert_eq!(story.undo(&batch)["count"], 3);
    assert_eq!(story.apply(), "x");
}

#[test]
fn tags_are_counted_and_folders_can_be_excepted() {
    let mut story = Story::with("A[a B[b]] c");
    story.change(json!({"fromFolder": "A", "addTags": ["Rust"]}));
    let ids = story.ids("c");
    story.change(json!({"ids": ids, "addTags": ["rust", "web"]}));
    let tags = story.client.call("browse", json!({"view": "tags"}))["tags"].take();
    assert_eq!(tags, json!([{"tag": "Rust", "count": 3}, {"tag": "web", "count": 1}]));
    story.client.sweep(json!({"folder": "A", "exceptFolders": ["B"]}), "drop");
    assert_eq!(story.apply(), "A[B[b]] c");
}

#[test]
fn history_tells_what_was_done_when_and_what_has_become_of_it() {
    let mut story = Story::with("Old[a b] Work[c] d");
    let drop = story.client.sweep(json!({"folder": "Old"}), "drop")["batchId"].take();
    story.on_day(1).change(json!({"fromFolder": "Work", "renameTo": "Job"}));
    story.decide("d", json!({"action": "keep", "redecide": true}));
    assert_eq!(story.statuses(), ["recorded", "waiting", "waiting"]);
    story.apply();
    assert_eq!(story.statuses(), ["recorded", "applied", "applied"]);

    let day = json!({"since": "2026-12-28", "until": "2026-12-28"});
    let dropped = r#"dropped 2 links in Other bookmarks/Old, such as "a" and "b""#;
    assert_eq!(column(&story.client.call("history", day)["batches"], "summary"), [dropped]);
    let links = story.client.call("history", json!({"batchId": drop}))["groups"][0]["links"].take();
    assert!(links[1].to_string().contains(" b (a.example) [dropped]"), "{links}");
    let preview = story.client.call("undo", json!({"batchId": drop, "preview": true}));
    assert_eq!(column(&preview["results"], "title"), ["a", "b"]);

    story.undo(&drop);
    assert_eq!(story.statuses(), ["waiting", "recorded", "applied", "undone"]);
    story.apply();
    let batches = story.client.call("history", json!({"since": "2026-12-29"}))["batches"].take();
    assert_eq!(column(&batches, "status"), ["applied", "recorded", "applied"]);
    assert_eq!(batches[0]["summary"], format!("took back 2 changes of: {dropped}"));
    assert_eq!(batches[2]["summary"], r#"renamed the folder "Work" to "Job""#);
    story.client.refuses("history", json!({"since": "Tuesday"}), "takes a date");
}

#[test]
fn a_folder_that_was_dropped_whole_can_still_be_protected() {
    let mut story = Story::with("Bank[a Old[b] None[]] c");
    story.client.sweep(json!({"folder": "Bank"}), "drop");
    story.protect("Bank", true);
    assert_eq!(story.apply(), "Bank[a Old[b] None[]] c");
}

#[test]
fn a_deleted_folder_returns_whole_and_still_protected() {
    for is_noticed in [false, true] {
        let mut story = Story::with("x Trips[rome x oslo]");
        story.protect("Trips", true);
        story.chrome.delete("Trips");
        if is_noticed {
            story.intake();
        }
        let recovery = json!({"fromFolder": "Trips", "bringBack": true});
        story.change(recovery.clone());
        assert_eq!(story.preview(recovery)["count"], 0);
        assert_eq!(story.apply(), "x Trips[x rome oslo]");
        assert_eq!(story.client.preview_drop(json!({"folder": "Trips"}))["count"], 0);
    }
}

#[test]
fn a_preview_tells_of_merges_hosts_and_links_that_it_cannot_reach() {
    let mut story = Story::with("a / Work[b]");
    let mut change = json!({"fromFolder": "Work", "toFolder": BAR});
    assert!(story.preview(change.clone())["perChange"][0]["what"].to_string().contains("merges"));
    change["position"] = "first".into();
    story.change(change);
    assert_eq!(story.apply(), "Work[b] a /");
    story.chrome.add("", &url("new"));
    let preview = story.preview(json!({"findInUrl": "a.example", "replaceWith": "b.example"}));
    assert_eq!(preview["newHosts"], json!([{"change": "a.example to b.example", "count": 2}]));
    assert!(preview["warnings"][0].to_string().contains("1 newer link"), "{preview}");
}

#[test]
fn links_that_swap_or_reuse_addresses_keep_their_own_verdicts() {
    let mut story = Story::with("a b");
    story.decide("a", json!({"action": "keep", "redecide": true, "note": "of a"}));
    let (a, b) = (story.ids("a"), story.ids("b"));
    let kept = |story: &mut Story| ["title", "url"].map(|key| column(&story.listed("kept"), key));
    let swap = json!([{"ids": a, "url": url("b")}, {"ids": b, "url": url("a")}]);
    let swap = story.client.organize(json!({"changes": swap}))["batchId"].take();
    assert_eq!(kept(&mut story), [[json!("a")], [json!(url("b"))]]);
    story.undo(&swap);
    let slip = story.readdress("a", "n");
    story.undo(&slip);
    story.readdress("b", "n");
    assert_eq!(kept(&mut story), [[json!("a")], [json!(url("a"))]]);
}

#[test]
fn a_link_that_has_joined_another_is_still_named_by_its_id_and_its_batches() {
    let mut story = Story::with("a b");
    let keep = story.decide("a", json!({"action": "keep", "redecide": true}))["batchId"].take();
    let a = story.ids("a");
    story.change(json!({"ids": a, "url": "HTTPS://A.example/b"}));
    assert_eq!(story.client.call("history", json!({"batchId": keep}))["total"], 1);
    assert_eq!(story.undo(&keep)["results"][0]["reason"], "not-latest-event");
    story.client.call("decide", json!({"ids": a, "action": "drop", "redecide": true}));
    assert_eq!(story.apply(), "");
}

#[test]
fn a_copy_with_a_new_address_is_no_repeat_of_the_old() {
    let mut story = Story::with("F[a] G[a]");
    let changes = json!([{"fromFolder": "F", "url": url("n")}]);
    story.client.organize(json!({"changes": changes, "tidy": ["copies"]}));
    story.apply();
    assert_eq!(story.addresses(), "n a");
}

#[test]
fn protection_goes_by_where_the_browser_has_a_link() {
    let mut story = Story::with("P[a] G[b c d]");
    story.client.call("today", json!({}));
    story.file("c", "P");
    story.drop("c");
    story.change(json!({"findInUrl": "/b", "replaceWith": "/z"}));
    story.protect("P", true);
    story.chrome.drag("b", "P");
    assert_eq!((story.apply(), story.addresses()), ("P[a b] G[d]".into(), "a b d".into()));
    story.intake();
    assert_eq!(column(&story.client.call("today", json!({}))["items"], "title"), ["d"]);
}

#[test]
fn a_link_whose_drop_is_unticked_takes_part_in_the_undoing_of_a_sort() {
    let mut story = Story::with("W[d c b a]");
    let batch = story.sort("W");
    assert_eq!(story.apply(), "W[a b c d]");
    story.drop("d");
    story.undo(&batch);
    story.chrome.click_without(&story.client.export("chrome"), &["d"]);
    assert_eq!(story.apply(), "W[d c b a]");
}

#[test]
fn a_former_address_that_is_saved_again_can_be_dropped_and_brought_back() {
    for new in ["known", "unknown"] {
        let mut story = Story::with("old known Later[]");
        story.readdress("old", new);
        story.apply();
        story.chrome.add("Other bookmarks/Later", &url("old"));
        let saved_again = story.chrome.shape();
        let batch = story.client.sweep(json!({"folder": "Later"}), "drop")["batchId"].take();
        assert_eq!(story.apply(), "old known");
        assert_eq!(story.undo(&batch)["count"], 1);
        assert_eq!(story.apply(), saved_again);
    }
}

#[test]
fn a_link_that_returns_to_an_address_that_was_saved_again_keeps_its_verdict() {
    let mut story = Story::with("old");
    let batch = story.readdress("old", "new");
    story.apply();
    story.decide("new", json!({"action": "keep", "redecide": true}));
    story.chrome.add("Other bookmarks", &url("old"));
    story.intake();
    story.undo(&batch);
    assert_eq!(column(&story.listed("kept"), "url"), [url("old")]);
}

#[test]
fn a_link_arrives_in_its_sorted_place_though_the_one_before_it_is_dropped() {
    let mut story = Story::with("W[c a b] d");
    story.file("d", "W");
    story.sort("W");
    story.drop("c");
    assert_eq!(story.apply(), "W[a b d]");
}
