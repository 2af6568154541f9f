use serde_json::json;

use crate::world::{CHROME, STATE, World, column, read_json, sample};

#[test]
fn today_with_15_typical_items_is_under_7500_bytes() {
    let world = World::new();
    world.install(&sample("chromium"), ".config/chromium");
    for world in [world, World::with_mess(3000)] {
        let mut client = world.start();
        client.call("intake", json!({}));
        let text = client.text("today", json!({}));
        assert!(text.starts_with("{\"count\":15,") && text.len() < 7500, "{} bytes", text.len());
    }
}

#[test]
fn a_call_that_changes_nothing_writes_nothing() {
    let mut world = World::with_mess(100);
    world.install(&sample("firefox"), ".mozilla/firefox");
    world.call("intake", json!({"source": "FIREFOX"}));
    assert_eq!(world.call("intake", json!({}))["reconciled"], 0);
    world.call("today", json!({}));
    let before = world.state_folder();
    world.set("BOOKMARKS_LIFECYCLE_NOW", "2026-12-28T17:00:00Z");
    let mut client = world.start();
    for (tool, arguments) in [
        ("intake", json!({"source": "chrome"})),
        ("intake", json!({})),
        ("today", json!({})),
        ("decide", json!({"ids": ["none"], "action": "keep"})),
    ] {
        client.call(tool, arguments);
    }
    // Expiry and the drip are due by now, and still a preview saves neither.
    world.set("BOOKMARKS_LIFECYCLE_NOW", "2027-01-09T09:00:00Z");
    assert_eq!(
        world.call("undo", json!({"filter": {"by": "expiry"}, "preview": true}))["count"],
        15
    );
    world.call("sweep", json!({"where": {"layer": "lapsed"}, "action": "drop"}));
    assert_eq!(world.state_folder(), before);
}

#[test]
fn the_day_turns_at_local_midnight() {
    let mut world = World::with_mess(100);
    world.call("intake", json!({}));
    for (now, queue) in [
        ("2026-12-28T23:30:00+09:00", 15),
        ("2026-12-29T00:10:00+09:00", 30),
        ("2026-12-29T09:10:00+09:00", 30),
    ] {
        world.set("BOOKMARKS_LIFECYCLE_NOW", now);
        assert_eq!(world.call("today", json!({}))["count"], queue, "{now}");
    }
}

#[test]
fn fifteen_decisions_with_no_claim_all_count_and_a_batch_takes_them_back() {
    let world = World::with_mess(100);
    let mut client = world.start();
    client.call("intake", json!({}));
    let ids = column(&client.call("today", json!({}))["items"], "id");
    let batch = client.call("decide", json!({"ids": ids, "action": "drop"}))["batchId"].take();
    assert_eq!(client.call("stats", json!({}))["decidedToday"], 15);
    client.call("undo", json!({"batchId": batch}));
    assert_eq!(world.call("stats", json!({}))["decidedToday"], 0);
}

#[test]
fn a_link_deleted_in_the_browser_is_not_dripped_by_the_intake_that_finds_out() {
    let world = World::new();
    let links = [("Stays", "https://a.example/"), ("Deleted", "https://b.example/")];
    for count in [2, 1] {
        world.chromium(CHROME, &links[..count]);
        world.call("intake", json!({}));
    }
    assert_eq!(column(&world.call("today", json!({}))["items"], "title"), ["Stays"]);
}

#[test]
fn an_empty_browser_is_told_from_no_intake() {
    let world = World::new();
    world.chromium(CHROME, &[]);
    assert_eq!(world.call("intake", json!({}))["sourceStatus"], "empty");
    let today = world.call("today", json!({}));
    assert!(
        today["hasEverIntaken"] == true
            && today["nextStep"]["why"].to_string().contains("no bookmarks"),
        "{today}"
    );
}

#[test]
fn pages_stay_within_the_cap_and_reach_every_item() {
    let world = World::new();
    let urls: Vec<_> = (0..300)
        .map(|n| format!("data:,{n}{}", "é".repeat(if n == 7 { 60_000 } else { 600 })))
        .collect();
    world.chromium(CHROME, &urls.iter().map(|url| ("Long", url.as_str())).collect::<Vec<_>>());
    let mut client = world.start();
    client.call("intake", json!({}));
    client.call("today", json!({"more": 100}));
    for (tool, mut arguments, list, total) in [
        ("today", json!({}), "/items", 115),
        ("today", json!({"detail": "full"}), "/items", 115),
        ("list_layer", json!({"layer": "inbox", "limit": 500, "detail": "full"}), "/items", 185),
        ("search_bookmarks", json!({"query": "long", "limit": 500}), "/results", 300),
        ("export_bookmarks", json!({"browser": "all"}), "/profiles/0/bookmarks", 300),
    ] {
        let mut ids = std::collections::HashSet::new();
        arguments["offset"] = json!(0);
        while !arguments["offset"].is_null() {
            let text = client.text(tool, arguments.clone());
            assert!(text.len() <= 40_000, "{tool}");
            let page: serde_json::Value = serde_json::from_str(&text).unwrap();
            ids.extend(column(page.pointer(list).unwrap(), "id"));
            arguments["offset"] = page["nextOffset"].clone();
        }
        assert_eq!(ids.len(), total, "{tool}");
    }
    let item = &client.call("today", json!({}))["items"][0];
    assert_eq!(
        (item["url"].as_str().unwrap().chars().count(), &item["truncated"]),
        (500, &json!(true))
    );
}

#[test]
fn a_password_shows_in_no_reply_but_is_stored() {
    let world = World::new();
    world.chromium(CHROME, &[("", "https://me:secret@a.example/")]);
    let mut client = world.start();
    client.call("intake", json!({}));
    for (tool, arguments) in [
        ("today", json!({"detail": "full"})),
        ("search_bookmarks", json!({"query": "example"})),
        ("export_bookmarks", json!({"browser": "all"})),
        ("generate_graph", json!({"format": "gexf"})),
        ("sweep", json!({"where": {"site": "a.example"}, "action": "keep"})),
    ] {
        let text = client.text(tool, arguments);
        assert!(text.contains("me:***@") && !text.contains("secret"), "{text}");
    }
    assert!(world.state().to_string().contains("me:secret@"));
}

#[test]
fn every_stored_version_opens_and_saves_with_its_backup() {
    for name in ["v1.json", "v2.json", "v3.json", "v3-node.json"] {
        let (world, original) = (World::new(), sample("state").join(name));
        world.install(&original, STATE);
        let list = world.write("new.txt", "https://new.example/");
        assert_eq!(world.call("intake", json!({"path": list}))["added"], 1);
        let (old, new) = (read_json(&original), world.state());
        assert_eq!(
            new["items"].as_object().unwrap().len(),
            old["items"].as_object().unwrap().len() + 1
        );
        assert_eq!(
            (&new["version"], &new["revision"]),
            (&json!(3), &json!(old["revision"].as_u64().unwrap_or(0) + 1))
        );
        assert_eq!(read_json(world.path(&format!("{STATE}.bak"))), old);
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&world.path(STATE).metadata().unwrap()) & 0o777,
            0o600
        );
    }
}

#[test]
fn every_tool_ignores_the_arguments_that_hosts_add_and_no_others() {
    let world = World::with_mess(20);
    let mut client = world.start();
    for tool in column(&client.method("tools/list")["tools"], "name") {
        let tool = tool.as_str().unwrap();
        let added = json!({"wait_for_previous": true, "toolCallId": "c1", "zzz": 1});
        client.refuses(tool, added, "unknown argument \"zzz\"");
    }
    let report = client.call("intake", json!({"wait_for_previous": true, "toolCallId": "c1"}));
    assert_eq!(report["added"], 20);
    client.refuses("browse", json!({"where": {"toolCallId": "c1"}}), "where.toolCallId");
}
