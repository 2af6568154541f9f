use std::collections::BTreeSet;
use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::world::{CHROME, PLACES, World, column, read_json, sample, snapshot};

/// Each bookmark as `[url, title, folder, date, tags]`, by the browser's own account.
fn expected(name: &str) -> Vec<Value> {
    let file = read_json(sample(name).join("expected.json"));
    let row = |bookmark: &Value| {
        let mut path: Vec<_> = bookmark["folder"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap())
            .collect();
        path[0] = file["root_display_names"][path[0]].as_str().unwrap_or(path[0]);
        let tags = bookmark["tags"].as_array().filter(|tags| !tags.is_empty());
        json!([bookmark["url"], bookmark["title"], path.join("/"), bookmark["date_added"], tags])
    };
    file["bookmarks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|bookmark| !bookmark["url"].to_string().contains("place:"))
        .map(row)
        .collect()
}

/// The same rows from a saved export, which keeps URLs exact.
fn exported(world: &World) -> Vec<Value> {
    let file = read_json(
        world.call("export_bookmarks", json!({"browser": "all", "save": "json"}))["path"]
            .as_str()
            .unwrap(),
    );
    let row = |bookmark: &Value| {
        json!([
            bookmark["url"],
            bookmark["title"],
            bookmark["folder"],
            bookmark["date_added"],
            bookmark["tags"]
        ])
    };
    file["profiles"][0]["bookmarks"].as_array().unwrap().iter().map(row).collect()
}

fn counts(report: &Value) -> Vec<String> {
    let summary = |source: &Value| {
        format!(
            "{} {}",
            source["id"].as_str().unwrap(),
            source.get("reason").unwrap_or(&source["count"])
        )
        .replace('"', "")
    };
    report["sources"].as_array().unwrap().iter().map(summary).collect()
}

#[test]
fn real_profiles_read_exactly_and_stay_untouched() {
    for (name, place) in [
        ("chromium", ".config/chromium"),
        ("firefox", ".mozilla/firefox"),
        ("firefox-live", ".mozilla/firefox/live"),
    ] {
        let world = World::new();
        world.install(&sample(name), place);
        let before = snapshot(&world.path(place));
        let rows = expected(name);
        assert_eq!(exported(&world), rows, "{name}");

        world.call("intake", json!({}));
        let state = world.state();
        let items = state["items"].as_object().unwrap();
        assert_eq!(
            items.len(),
            rows.iter().map(|row| row[0].to_string()).collect::<BTreeSet<_>>().len()
        );
        for item in items.values() {
            let copies: Vec<_> = rows.iter().filter(|row| row[0] == item["url"]).collect();
            let title = if copies[0][1] == "" { &copies[0][0] } else { &copies[0][1] };
            let earliest = copies.iter().map(|row| row[3].as_str()).min().unwrap();
            assert_eq!(
                (&item["title"], &item["folder"], item["addedAt"].as_str()),
                (title, &copies[0][2], earliest)
            );
        }

        let history = &world
            .call("export_bookmarks", json!({"browser": "all", "data_type": "history"}))["profiles"]
            [0]["history"]["urls"];
        for visit in read_json(sample(name).join("expected.json"))["history"].as_array().unwrap() {
            let mut visit = visit.clone();
            visit.as_object_mut().unwrap().remove("visits");
            assert!(history.as_array().unwrap().contains(&visit), "{name}: {visit}");
        }
        assert_eq!(history.as_array().unwrap().len(), 11);
        assert_eq!(snapshot(&world.path(place)), before, "{name}");
        assert_eq!(fs::read_dir(world.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn exports_match_the_profiles_that_they_came_from() {
    for file in [
        "chromium-bookmarks.html",
        "firefox-bookmarks.html",
        "firefox-bookmarks.json",
        "firefox-bookmarks.jsonlz4",
    ] {
        let mut world = World::new();
        world.install(&sample("exports").join(file), "no-telling-name");
        world.set("BOOKMARKS_LIFECYCLE_SOURCES", "~/no-telling-name");
        let mut rows = expected(file.split('-').next().unwrap());
        if file.ends_with(".html") {
            // HTML has whole seconds, and Firefox leaves its mobile root out.
            rows.retain(|row| row[2] != "Mobile Bookmarks");
            rows.iter_mut().for_each(|row| {
                row[3] = json!(format!("{}.000Z", &row[3].as_str().unwrap()[..19]))
            });
        }
        assert_eq!(exported(&world), rows, "{file}");
    }
}

#[test]
fn every_platforms_places_are_searched() {
    let world = World::new();
    for profile in [
        "Library/Application Support/Google/Chrome/Profile 1",
        "AppData/Local/Microsoft/Edge/User Data/Default",
        ".var/app/com.brave.Browser/config/BraveSoftware/Brave-Browser/Default",
        "snap/chromium/common/chromium/Default",
        "AppData/Roaming/Opera Software/Opera GX Stable",
    ] {
        world.chromium(profile, &[("A", "https://a.example/")]);
    }
    world.install(
        &sample("odd/arc-sidebar.json"),
        "AppData/Local/Packages/TheBrowserCompany.Arc_x1/LocalCache/Local/Arc/StorableSidebar.json",
    );
    world.install(&sample("odd/safari.plist"), "Library/Safari/Bookmarks.plist");
    for profile in
        [".mozilla/firefox/old", ".config/mozilla/firefox/new", "AppData/Roaming/zen/Profiles/z"]
    {
        world.install(&sample(PLACES), &format!("{profile}/places.sqlite"));
    }
    let found = [
        "chrome:Profile 1 1",
        "chromium:Default 1",
        "edge:Default 1",
        "brave:Default 1",
        "opera-gx:Default 1",
        "arc 3",
        "firefox:old 27",
        "firefox:new 27",
        "zen:z 27",
        "safari 2",
    ];
    assert_eq!(counts(&world.call("intake", json!({}))), found);
}

#[test]
fn settings_add_sources_and_one_file_by_two_paths_counts_once() {
    let mut world = World::new();
    for profile in [
        CHROME,
        "xdg/vivaldi/Default",
        "portable/Work",
        "wsl/AppData/Local/Google/Chrome/User Data/Default",
    ] {
        world.chromium(profile, &[("A", "https://a.example/")]);
    }
    world.install(&sample("firefox-live"), "tor");
    world.set("XDG_CONFIG_HOME", world.path("xdg").display());
    world.set(
        "CHROMIUM_BOOKMARKS_PATH",
        format!("~/portable/Work/Bookmarks, ~/portable/Work,~/{CHROME}/../Default,~/nowhere"),
    );
    world.set("BOOKMARKS_LIFECYCLE_SOURCES", "~/tor,~/wsl,~");
    let found = counts(&world.call("intake", json!({})));
    assert_eq!(
        found[..5],
        [
            "chrome:Default 1",
            "vivaldi:Default 1",
            "custom:Work 1",
            "custom:nowhere not_found",
            "custom:tor 28"
        ]
    );
    assert!(found.len() == 6 && found[5].starts_with("chrome:Default~"), "{found:?}");
}

#[test]
fn two_imported_folders_of_one_name_do_not_mark_each_others_links_gone() {
    let world = World::new();
    for (folder, url) in
        [("old/Default", "https://a.example/"), ("older/Default", "https://b.example/")]
    {
        world.chromium(folder, &[("A", url)]);
        let report = world.call("intake", json!({"path": folder}));
        assert_eq!((&report["added"], &report["sourceGoneMarked"]), (&json!(1), &json!(0)));
    }
}

#[test]
fn firefox_profiles_come_from_the_ini_and_from_groups() {
    let world = World::new();
    world.write(".mozilla/firefox/profiles.ini", "\u{feff}[Profile0]\r\nName=Empty\r\nDefault=1\r\nPath=empty\r\n[Profile1]\r\nName=Main\r\nPath=Profiles\\main\r\nStoreID=g1\r\n");
    world.write(".mozilla/firefox/empty/times.json", "{}");
    world.write(".mozilla/firefox/Profile Groups/g1.sqlite", "");
    let group = "CREATE TABLE Profiles (path, name); INSERT INTO Profiles VALUES ('far/away.Profile 1', 'Shopping')";
    Connection::open(world.path(".mozilla/firefox/Profile Groups/g1.sqlite"))
        .unwrap()
        .execute_batch(group)
        .unwrap();
    for profile in ["Profiles/main", "far/away.Profile 1"] {
        world.install(&sample(PLACES), &format!(".mozilla/firefox/{profile}/places.sqlite"));
    }
    let list = world.call("list_browsers", json!({}));
    assert_eq!(
        (column(&list["browsers"][0]["profiles"], "name"), &list["warnings"]),
        (vec![json!("Shopping"), json!("Main")], &json!([]))
    );
}

#[test]
fn account_bookmarks_count_and_a_failed_profile_marks_nothing_gone() {
    let world = World::new();
    let file = |name: &str| world.path(CHROME).join(name);
    world.chromium(CHROME, &[("🍁 Åre 東京", "https://account.example/")]);
    fs::rename(file("Bookmarks"), file("AccountBookmarks")).unwrap();
    let mut client = world.start();
    assert_eq!(counts(&client.call("intake", json!({}))), ["chrome:Default 1"]);
    assert_eq!(client.call("today", json!({}))["items"][0]["title"], "🍁 Åre 東京");

    let mut check = |summary: &str, warning: &str| {
        let report = client.call("intake", json!({}));
        assert!(
            counts(&report) == [summary]
                && report["sourceGoneMarked"] == 0
                && report["warnings"].to_string().contains(warning),
            "{report}"
        );
        assert_ne!(report["nextStep"]["code"], "grant-full-disk-access");
    };
    fs::rename(file("AccountBookmarks"), file("EncryptedAccountBookmarks2")).unwrap();
    check("chrome:Default encrypted", "as HTML");
    world.chromium(CHROME, &[("Local", "https://local.example/")]);
    check("chrome:Default 1", "only in part");
    fs::write(file("Bookmarks"), &fs::read(file("Bookmarks")).unwrap()[..100]).unwrap();
    check("chrome:Default corrupt", "Bookmarks: its JSON ends early");
}

#[test]
fn a_locked_firefox_is_read_with_its_log_and_never_locked_in_turn() {
    let world = World::new();
    let places = ".var/app/org.mozilla.firefox/.mozilla/firefox/p/places.sqlite";
    world.install(&sample(PLACES), places);
    let mut client = world.start();
    assert_eq!(counts(&client.call("intake", json!({}))), ["firefox:p 27"]);

    let browser = Connection::open(world.path(places)).unwrap();
    browser.busy_timeout(std::time::Duration::ZERO).unwrap();
    let add = "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;
        INSERT INTO moz_places (id, url) VALUES (900, 'https://in-log.example/');
        INSERT INTO moz_bookmarks (id, type, fk, parent) VALUES (900, 1, 900, 901), (901, 2, NULL, 902), (902, 2, NULL, 901); COMMIT;";
    browser.execute_batch(add).unwrap();
    let report = client.call("intake", json!({}));
    assert!(
        counts(&report) == ["firefox:p 28"] && report["warnings"].to_string().contains("loops"),
        "{report}"
    );
}

#[test]
fn a_large_database_gives_evidence_from_its_log_and_stays_untouched() {
    let world = World::new();
    let places = ".mozilla/firefox/p/places.sqlite";
    world.install(&sample(PLACES), places);
    let browser = Connection::open(world.path(places)).unwrap();
    let pad = "PRAGMA locking_mode = EXCLUSIVE; CREATE TABLE padding AS SELECT zeroblob(20000000); PRAGMA wal_checkpoint(TRUNCATE);";
    browser.execute_batch(pad).unwrap();
    let mut client = world.start();
    client.call("intake", json!({}));
    for visits in [41, 42] {
        browser
            .execute(
                "UPDATE moz_places SET visit_count = ? WHERE url = 'https://example.com/'",
                [visits],
            )
            .unwrap();
        let files = || {
            fs::read_dir(world.path(".mozilla/firefox/p"))
                .unwrap()
                .map(|entry| entry.unwrap().metadata().unwrap().modified().unwrap())
                .collect::<BTreeSet<_>>()
        };
        let before = files();
        // What is only shown may be a minute old, but a selection always reads afresh.
        assert_eq!(client.call("overview", json!({"where": {"minVisits": visits}}))["total"], 1);
        let today = client.call("today", json!({}));
        let home = today["items"]
            .as_array()
            .unwrap()
            .iter()
            .find(|item| item["url"] == "https://example.com/")
            .unwrap();
        assert_eq!(
            (&home["visitCount"], &home["onToolbar"], files()),
            (&json!(visits), &json!(true), before)
        );
    }
}

#[test]
fn a_corrupt_database_costs_only_its_own_source_and_leaves_no_copy() {
    let world = World::new();
    world.chromium(CHROME, &[("A", "https://a.example/")]);
    world.write(&format!("{CHROME}/History"), "not a database");
    world.write(".mozilla/firefox/p/places.sqlite", "not a database");
    let mut client = world.start();
    assert_eq!(
        counts(&client.call("intake", json!({}))),
        ["chrome:Default 1", "firefox:p corrupt"]
    );
    assert_eq!(client.call("today", json!({}))["count"], 1);
    let export = client.call("export_bookmarks", json!({"browser": "all", "data_type": "both"}));
    assert!(
        export["total"] == 1
            && export["warnings"].to_string().contains("history of chrome:Default"),
        "{export}"
    );
    assert_eq!(fs::read_dir(world.path("tmp")).unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn an_unreadable_safari_gets_advice_of_its_own() {
    let world = World::new();
    world.chromium(CHROME, &[("A", "https://a.example/")]);
    let plist = world.write("Library/Safari/Bookmarks.plist", "");
    let mut client = super::faults::start_unprivileged(&world);
    super::faults::set_mode(&plist, 0);
    let report = client.call("intake", json!({}));
    assert_eq!(counts(&report), ["chrome:Default 1", "safari permission_denied"]);
    assert_eq!(report["nextStep"]["code"], "grant-full-disk-access");
}
