use std::fs;

use serde_json::{Value, json};

use crate::world::{CHROME, NOW_MS, World, column, mess, profile, read_json, sample};

#[test]
fn one_sitting_decides_most_of_3000_links_and_undo_brings_all_back() {
    let world = World::with_mess(3000);
    let mut client = world.start();
    client.call("intake", json!({}));
    let mut batches = Vec::new();
    let overview = client.text("overview", json!({}));
    assert!(overview.len() <= 6000);
    for suggestion in
        serde_json::from_str::<Value>(&overview).unwrap()["suggestions"].as_array().unwrap()
    {
        batches.push(client.sweep(suggestion["where"].clone(), suggestion["action"].as_str().unwrap())["batchId"].take());
    }
    let decided = 3000 - client.call("overview", json!({}))["undecided"].as_u64().unwrap();
    let export = client.call("export_clean", json!({"source": "chrome"}));
    let figures = format!(
        "{decided} decided, {} removed, {} calls, {} bytes",
        export["removed"], client.calls, client.bytes_received
    );
    println!("{figures}");
    assert!(decided > 2000 && client.calls <= 25 && client.bytes_received <= 60_000, "{figures}");

    for batch in batches.iter().filter(|batch| !batch.is_null()) {
        assert_eq!(client.call("undo", json!({"batchId": batch}))["failedCount"], 0);
    }
    assert!(
        world.state()["items"].as_object().unwrap().values().all(|item| item["state"] == "inbox")
    );
    assert_eq!(client.call("export_clean", json!({"source": "chrome"}))["removed"], 0);
}

#[test]
fn each_suggestion_previews_as_promised_and_stays_within_the_overviews_own_where() {
    let world = World::with_mess(1000);
    let mut client = world.start();
    client.call("intake", json!({}));
    let mut entries = mess::generate(1000, NOW_MS);
    entries.retain(|entry| !entry.folder.contains("Wish list"));
    profile::write_bookmarks(&world.path(CHROME), &entries).unwrap();
    assert_eq!(client.call("intake", json!({}))["sourceGoneMarked"], 50);
    let is_old_example = |item: &Value| {
        item["url"].to_string().contains(".example.com/") && item["addedAt"].as_str() < Some("2018")
    };
    type IsInScope<'a> = &'a dyn Fn(&Value) -> bool;
    let scopes: [(Value, IsInScope); 3] = [
        (json!({"where": {"addedBefore": "2020"}}), &|item| {
            item["addedAt"].as_str() < Some("2020")
        }),
        (json!({"where": {"folder": "Frontend"}}), &|item| {
            item["folder"].to_string().contains("Frontend")
        }),
        (json!({"where": {"site": "example.com", "unusedSince": "2018"}}), &is_old_example),
    ];
    let state = world.state();
    for (arguments, is_in_scope) in scopes {
        let overview = client.call("overview", arguments.clone());
        let suggestions = overview["suggestions"].as_array().unwrap();
        assert!(!suggestions.is_empty(), "{arguments}");
        for suggestion in suggestions {
            let preview = client.call(
                "sweep",
                json!({"where": suggestion["where"], "action": suggestion["action"]}),
            );
            assert_eq!(preview["count"], suggestion["count"], "{suggestion}");
            let mut within = suggestion["where"].clone();
            let items =
                state["items"].as_object().unwrap().values().filter(|item| is_in_scope(item));
            // Naming a toolbar link would stop a drop from sparing it.
            let items = items
                .filter(|item| suggestion["action"] == "keep" || item["folder"] != "Bookmarks bar");
            within["ids"] = items.map(|item| item["id"].clone()).collect();
            let narrowed =
                client.call("sweep", json!({"where": within, "action": suggestion["action"]}));
            assert_eq!(narrowed["token"], preview["token"], "{suggestion}");
        }
    }
    assert!(
        column(&client.call("overview", json!({}))["suggestions"], "where")
            .contains(&json!({"sourceGone": true}))
    );
}

#[test]
fn the_overview_stays_within_6000_bytes_whatever_the_names() {
    let world = World::new();
    let mut entries = mess::generate(2000, NOW_MS);
    entries.iter_mut().for_each(|entry| entry.folder += &"長".repeat(400));
    profile::write_bookmarks(&world.path(CHROME), &entries).unwrap();
    world.call("intake", json!({}));
    assert!(world.start().text("overview", json!({})).len() <= 6000);
}

#[test]
fn a_token_is_refused_once_the_selection_or_the_action_has_changed() {
    let world = World::with_mess(200);
    let mut client = world.start();
    client.call("intake", json!({}));
    let conditions = json!({"folder": "Old job"});
    let token =
        client.call("sweep", json!({"where": conditions, "action": "drop"}))["token"].take();
    client.refuses(
        "sweep",
        json!({"where": conditions, "action": "keep", "confirm": token}),
        "stale",
    );
    client.sweep(json!({"folder": "Frontend"}), "keep");
    let before = world.state_folder();
    client.refuses(
        "sweep",
        json!({"where": conditions, "action": "drop", "confirm": token}),
        "stale",
    );
    assert_eq!(world.state_folder(), before);
}

#[test]
fn firefox_gets_back_its_own_backup_less_the_dropped_links() {
    /// Everything that a restore uses.
    fn essence(node: &Value) -> Value {
        let children = node["children"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|child| child["title"] != "Deep");
        let has_identity = node["typeCode"] != 3 && node["root"] != "placesRoot";
        let identity = ["guid", "dateAdded"].map(|key| has_identity.then_some(&node[key]));
        json!([
            identity,
            (["typeCode", "title", "root", "uri", "tags", "keyword"].map(|key| &node[key])),
            children.map(essence).collect::<Value>()
        ])
    }
    let world = World::new();
    world.install(&sample("firefox"), ".mozilla/firefox");
    let mut client = world.start();
    client.call("intake", json!({}));
    client.sweep(json!({"folder": "Deeper"}), "drop");
    let export = client.call("export_clean", json!({"source": "firefox"}));
    let [clean, backup] =
        ["path", "backupPath"].map(|key| read_json(export[key].as_str().unwrap()));
    assert_eq!(essence(&clean), essence(&read_json(sample("exports/firefox-bookmarks.json"))));
    assert_eq!([clean, backup].map(|file| file.to_string().contains("Deep")), [false, true]);
}

#[test]
fn a_source_that_cannot_be_read_whole_is_not_exported() {
    let world = World::new();
    world.chromium(CHROME, &[("A", "https://a.example/")]);
    world.write(&format!("{CHROME}/AccountBookmarks"), "{");
    world.chromium(".config/google-chrome/Profile 1", &[]);
    let mut client = world.start();
    client.refuses("export_clean", json!({"source": "chrome"}), "chrome:Default, chrome:Profile 1");
    client.refuses("export_clean", json!({"source": "chrome:default"}), "can be read only in part");
    fs::write(world.path(CHROME).join("Bookmarks"), "").unwrap();
    client.refuses("export_clean", json!({"source": "chrome:Default"}), "corrupt");
    assert!(world.state_folder().is_empty());
}

#[test]
fn the_loop_closes_for_a_browser_that_is_read_only_by_export() {
    let world = World::new();
    world.install(&sample("exports/chromium-bookmarks.html"), "bookmarks.html");
    let (mut client, source) = (world.start(), json!({"source": "~/bookmarks.html"}));
    client.call("intake", json!({"path": "~/bookmarks.html"}));
    client.sweep(json!({"folder": "Deep"}), "drop");
    client.refuses("export_clean", json!({"source": "file:other.html"}), "give its path");
    let export = client.call("export_clean", source.clone());
    assert_eq!(client.call("verify_clean", source.clone())["clean"], false);
    world.install(export["path"].as_str().unwrap().as_ref(), "new/bookmarks.html");
    assert_eq!(
        client.call("verify_clean", json!({"source": "~/new/bookmarks.html"}))["clean"],
        true
    );
    world.install(export["path"].as_str().unwrap().as_ref(), "bookmarks.html");
    assert_eq!(client.call("verify_clean", source)["clean"], true);
}

#[test]
fn the_stored_record_of_an_export_opens() {
    let world = World::new();
    world.install(&sample("chromium/Default"), CHROME);
    world.install(&sample("clean/v1.json"), ".bookmarks-lifecycle/clean/c6a62f35878731bb.json");
    let check = world.call("verify_clean", json!({"source": "chrome"}));
    assert_eq!(
        (&check["stillPresent"]["sample"], &check["missing"]["count"]),
        (&json!(["https://example.org/untitled"]), &json!(0))
    );
}

#[test]
fn source_layer_and_source_gone_select_their_own_links() {
    let world = World::new();
    let links = [("Stays", "https://a.example/"), ("Deleted", "https://b.example/")];
    world.chromium(CHROME, &links);
    world.chromium(".config/microsoft-edge/Default", &[("Edge", "https://c.example/")]);
    let mut client = world.start();
    client.call("intake", json!({"source": "chrome"}));
    world.chromium(CHROME, &links[..1]);
    client.call("intake", json!({}));
    for (conditions, titles) in [
        (json!({"source": "edge"}), &["Edge"][..]),
        (json!({"source": "chrome", "sourceGone": false}), &["Stays"]),
        (json!({"sourceGone": true}), &["Deleted"]),
        (json!({"layer": "pending"}), &["Stays"]),
        (json!({"layer": "inbox"}), &["Deleted", "Edge"]),
    ] {
        let preview = client.call("sweep", json!({"where": conditions, "action": "keep"}));
        assert_eq!(column(&preview["sample"], "title"), titles, "{conditions}");
    }
}
