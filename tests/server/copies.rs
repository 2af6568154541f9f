//! Only what was decided leaves the browser, and undo reaches all the way back.

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{BAR, Browser, HOLDING_NAME, TOOLBAR, url};
use crate::world::page::page_plan;
use crate::world::{CHROME, Client, EDGE, STATE, World, column, sample};

const SOUP: &str = "https://a.example/soup";
const BREAD: &str = "https://a.example/bread";

fn taken_in(world: &World, links: &[(&str, &str)]) -> (Browser, Client) {
    let browser = Browser::new(world, CHROME, links);
    let mut client = world.start();
    client.call("intake", json!({}));
    (browser, client)
}

fn drop_soup(client: &mut Client) -> Value {
    client.sweep(json!({"query": "soup"}), "drop")["batchId"].take()
}

#[test]
fn the_survivor_of_near_copies_stands_for_their_folders() {
    let world = World::new();
    let links =
        [("Old job", SOUP), ("Old job", BREAD), ("Recipes", "https://a.example/soup?utm_source=x")];
    let (mut chrome, mut client) = taken_in(&world, &links);
    assert_eq!(client.sweep(json!({"duplicates": true}), "drop")["count"], 1);
    // Also once the near copy itself has left.
    chrome.click(&client.export("chrome"));
    client.call("intake", json!({}));
    assert_eq!(
        client.preview_drop(json!({"folder": "Old job"}))["skipped"],
        json!({"alsoElsewhere": 1})
    );
    client.sweep(json!({"folder": "Old job"}), "drop");
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["Old job: soup"]);
}

#[test]
fn dropping_near_copies_never_takes_a_sources_last_copy_of_a_page() {
    let world = World::new();
    Browser::new(&world, EDGE, &[("A", SOUP)]);
    let (mut chrome, mut client) = taken_in(&world, &[("A", "http://a.example/soup")]);
    assert_eq!(client.sweep(json!({"duplicates": true}), "drop")["count"], 0);

    chrome.add("B", SOUP);
    assert_eq!(client.sweep(json!({"duplicates": true}), "drop")["count"], 1);
    chrome.delete(SOUP);
    let export = client.export("chrome");
    assert_eq!(
        (&export["removed"], &export["spared"]["sample"][0]["why"]),
        (&json!(0), &json!("the last copy of this page here"))
    );
}

#[test]
fn a_token_is_stale_once_a_copy_has_moved() {
    for folder in ["Recipes", "Old job/Lunch"] {
        let world = World::new();
        let (mut chrome, mut client) = taken_in(&world, &[("Old job", SOUP), ("Old job", BREAD)]);
        let token = client.preview_drop(json!({"folder": "Old job"}))["token"].take();
        chrome.drag(SOUP, folder);
        client.refuses(
            "sweep",
            json!({"where": {"folder": "Old job"}, "action": "drop", "confirm": token}),
            "stale",
        );
    }
}

#[test]
fn a_copy_that_is_moved_edited_made_or_pointed_at_the_url_after_the_drop_stays() {
    let edits: [fn(&mut Browser); 4] = [
        |chrome| chrome.drag(SOUP, BAR),
        |chrome| chrome.edit(SOUP, |link| link.title = "Best soup".into()),
        |chrome| {
            chrome.delete(SOUP);
            chrome.add("A", SOUP);
        },
        |chrome| {
            chrome.delete(SOUP);
            chrome.edit(BREAD, |link| link.url = SOUP.into());
        },
    ];
    for (edit, takes_in) in edits.into_iter().flat_map(|edit| [(edit, false), (edit, true)]) {
        let world = World::new();
        let (mut chrome, mut client) = taken_in(&world, &[("A", BREAD), ("A", SOUP)]);
        drop_soup(&mut client);
        edit(&mut chrome);
        if takes_in {
            client.call("intake", json!({}));
        }
        let export = client.export("chrome");
        assert_eq!(
            (&export["removed"], &export["spared"]["count"]),
            (&json!(0), &json!(1)),
            "{:?}",
            chrome.nodes
        );
        assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["clean"], true);
    }
}

#[test]
fn a_drop_by_source_spares_what_another_profile_has() {
    let world = World::new();
    Browser::new(&world, EDGE, &[("Taxes", SOUP)]);
    let (_, mut client) = taken_in(&world, &[("A", SOUP), ("A", BREAD)]);
    let preview = client.preview_drop(json!({"source": "chrome"}));
    assert_eq!((&preview["count"], &preview["skipped"]), (&json!(1), &json!({"alsoElsewhere": 1})));
}

#[test]
fn a_profile_that_nobody_had_seen_keeps_a_dropped_link() {
    for is_there_already in [false, true] {
        let world = World::new();
        let (_, mut client) = taken_in(&world, &[("A", SOUP)]);
        if is_there_already {
            Browser::new(&world, EDGE, &[("A", SOUP)]);
        }
        drop_soup(&mut client);
        Browser::new(&world, EDGE, &[("A", SOUP)]);
        client.call("intake", json!({}));
        assert_eq!(
            ["chrome", "edge"].map(|source| client.export(source)["removed"].take()),
            [1, 0]
        );
    }
}

#[test]
fn a_link_dropped_from_a_list_and_then_saved_in_the_browser_stays() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", BREAD)]);
    client.call("intake", json!({"path": world.write("list.txt", SOUP)}));
    drop_soup(&mut client);
    chrome.add("A", SOUP);
    client.call("intake", json!({}));
    assert_eq!(
        ["chrome", "file:list.txt"].map(|source| client.export(source)["removed"].take()),
        [0, 1]
    );
}

#[test]
fn an_old_file_imported_after_an_undo_is_found_out_and_made_good() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", SOUP), ("A", BREAD)]);
    let batch = drop_soup(&mut client);
    let export = client.export("chrome");
    let undone = client.call("undo", json!({"batchId": batch}));
    assert!(undone["nextStep"]["why"].to_string().contains("out of date"), "{undone}");
    assert_eq!(
        (&page_plan(&export)["withdrawn"], &page_plan(&export)["changes"]),
        (&json!(true), &json!([]))
    );
    client.sweep(json!({"query": "soup"}), "keep");

    chrome.delete(SOUP);
    chrome.renew_ids();
    chrome.save();
    let check = client.call("verify_clean", json!({"source": "chrome"}));
    assert_eq!(
        [&check["clean"], &check["outOfDate"], &check["missing"]["sample"]],
        [&json!(false), &json!(true), &json!([SOUP])]
    );
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["A: bread", "A: soup"]);
}

#[test]
fn undo_puts_a_link_back_from_the_holding_folder_or_else_from_its_record() {
    for empties_it in [false, true] {
        let world = World::new();
        let (mut chrome, mut client) = taken_in(&world, &[("CI|CD/Lunch", SOUP), ("A", BREAD)]);
        let batch = drop_soup(&mut client);
        chrome.click(&client.export("chrome"));
        if empties_it {
            chrome.delete(HOLDING_NAME);
        }
        assert_eq!(client.call("intake", json!({}))["sourceGoneMarked"], 1);
        let undone = client.call("undo", json!({"batchId": batch}));
        assert!(
            undone["nextStep"]["why"].to_string().contains("call export_clean again"),
            "{undone}"
        );

        let export = client.export("chrome");
        assert_eq!((&export["changes"]["restored"], &export["after"]), (&json!(1), &json!(2)));
        chrome.click(&export);
        assert_eq!(
            (
                chrome.listing(),
                chrome.all().iter().filter(|tag| chrome.nodes[**tag].is_link()).count()
            ),
            (vec!["A: bread".into(), "CI|CD/Lunch: soup".into()], 2)
        );
        assert_eq!(client.call("verify_clean", json!({"source": "chrome"}))["clean"], true);
    }
}

#[test]
fn a_done_drop_is_never_applied_again_and_a_deletion_by_hand_is_not_undone() {
    let world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", SOUP), ("A", BREAD)]);
    drop_soup(&mut client);
    let export = client.export("chrome");
    chrome.click(&export);
    client.call("verify_clean", json!({"source": "chrome"}));
    let heard = std::path::Path::new(export["applyPath"].as_str().unwrap()).join("heard.json");
    assert_eq!(crate::world::read_json(heard)["done"], json!([0]));
    chrome.drag(SOUP, "A");
    assert_eq!(client.export("chrome")["removed"], 0);

    chrome.delete(BREAD);
    let batch = client.sweep(json!({"sourceGone": true}), "drop")["batchId"].take();
    assert_eq!(client.call("undo", json!({"batchId": batch}))["count"], 1);
    assert_eq!(client.export("chrome")["changes"]["restored"], 0);
}

#[test]
fn a_further_drop_withdraws_the_plan_but_a_keep_does_not() {
    let world = World::new();
    let (_, mut client) =
        taken_in(&world, &[("A", SOUP), ("A", BREAD), ("A", "https://a.example/tea")]);
    drop_soup(&mut client);
    let export = client.export("chrome");
    for (query, action, is_outdated) in [("tea", "keep", false), ("bread", "drop", true)] {
        client.sweep(json!({"query": query}), action);
        assert_eq!(page_plan(&export)["withdrawn"], is_outdated);
        assert_eq!(
            client.call("verify_clean", json!({"source": "chrome"}))["outOfDate"],
            is_outdated
        );
    }
    assert_eq!(client.export("chrome")["applyPath"], export["applyPath"]);
}

#[test]
fn what_timed_out_leaves_unless_it_was_moved_since_and_returns_when_it_is_restored() {
    let mut world = World::new();
    let (mut chrome, mut client) = taken_in(&world, &[("A", SOUP), ("A", BREAD)]);
    let ids = column(&client.call("today", json!({}))["items"], "id");
    world.set("BOOKMARKS_LIFECYCLE_NOW", "2027-01-28T09:00:00Z");
    let mut client = world.start();
    chrome.drag(BREAD, "B");
    let with_timed_out = json!({"source": "chrome", "alsoTimedOut": true});
    assert_eq!(client.call("export_clean", with_timed_out.clone())["removed"], 1);
    chrome.click(&client.call("export_clean", with_timed_out));
    assert_eq!(client.export("chrome")["changes"]["restored"], 0);
    client.call("restore", json!({"ids": ids}));
    assert_eq!(client.export("chrome")["changes"]["restored"], 1);
}

#[test]
fn two_files_of_one_name_are_two_sources() {
    let world = World::new();
    let mut client = world.start();
    let mut import = |path: &str, folder: &str| {
        world.write(path, format!("<DT><H3>{folder}</H3><DL><DT><A HREF=\"{SOUP}\">Soup</A></DL>"));
        client.call("intake", json!({"path": path}))["sources"][0]["id"].take()
    };
    let [home, work] =
        [import("home/bookmarks.html", "Recipes"), import("work/bookmarks.html", "Old job")];
    assert!(home != work && import("home/bookmarks.html", "Recipes") == home);
    for conditions in [json!({"folder": "Old job"}), json!({"source": work})] {
        assert_eq!(client.preview_drop(conditions)["skipped"], json!({"alsoElsewhere": 1}));
    }
}

#[test]
fn a_source_keeps_its_id_when_another_install_appears() {
    let world = World::new();
    Browser::new(&world, ".var/app/com.google.Chrome/config/google-chrome/Default", &[("A", SOUP)]);
    world.call("intake", json!({}));
    Browser::new(&world, CHROME, &[("A", BREAD)]);
    let report = world.call("intake", json!({}));
    assert_eq!(
        (&report["sourceGoneMarked"], &report["sources"][1]["id"]),
        (&json!(0), &json!("chrome:Default"))
    );
}

#[test]
fn the_toolbar_is_a_role_also_once_its_file_is_gone() {
    let world = World::new();
    world.install(&sample("cases/german-chrome.html"), "b.html");
    let mut client = world.start();
    client.call("intake", json!({"path": "b.html"}));
    let spared =
        |client: &mut Client| client.preview_drop(json!({"query": "example"}))["skipped"].take();
    assert_eq!(spared(&mut client), json!({"onToolbar": 1}));
    std::fs::remove_file(world.path("b.html")).unwrap();
    assert_eq!(spared(&mut client), json!({"onToolbar": 1}));
}

/// The samples: the first release dropped both links in "Old job", and exported.
#[test]
fn a_drop_by_the_first_release_covers_what_its_record_lists_and_can_be_undone() {
    let world = World::new();
    world.install(&sample("first-release/state.json"), STATE);
    world.install(&sample("first-release/clean"), ".bookmarks-lifecycle/clean");
    let mut chrome = Browser::new(
        &world,
        CHROME,
        &[("Old job", SOUP), ("Old job", BREAD), ("A", "https://a.example/tea")],
    );
    chrome.add("Recipes", SOUP);
    chrome.delete(BREAD);
    let mut client = world.start();
    let check = client.call("verify_clean", json!({"source": "chrome"}));
    assert_eq!(
        (&check["stillPresent"]["sample"], &check["outOfDate"]),
        (&json!([SOUP]), &json!(false))
    );
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["A: tea", "Recipes: soup"]);

    let batch = client.call("stats", json!({}))["recentBatches"][0]["batchId"].take();
    client.call("undo", json!({"batchId": batch}));
    chrome.click(&client.export("chrome"));
    assert_eq!(chrome.listing(), ["A: tea", "Old job: bread", "Old job: soup", "Recipes: soup"]);
}

#[test]
fn a_separator_never_stands_in_for_a_page() {
    let mut story = Story::with("Work[a]");
    story.chrome.make(TOOLBAR, "|", &url("a"));
    story.chrome.make(TOOLBAR, "|", &url("a").replace("https", "http"));
    story.chrome.save();
    story.intake();
    assert_eq!(story.client.preview_drop(json!({"duplicates": true}))["count"], 0);
    assert_eq!(story.client.call("organize", json!({"tidy": ["copies"]}))["count"], 0);
}
