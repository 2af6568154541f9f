//! Archives, folders, paths and state files as people really have them.

use std::fs;
use std::io::{Cursor, Write};

use serde_json::json;

use crate::world::{CHROME, STATE, World, sample};

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in members {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn with_links(count: usize) -> World {
    let world = World::new();
    let links =
        [("Kiln", "https://a.example/"), ("B", "https://b.example/"), ("C", "https://c.example/")];
    world.chromium(CHROME, &links[..count]);
    world.call("intake", json!({}));
    world
}

#[test]
fn an_archive_or_a_folder_is_one_source_without_its_passwords() {
    for name in ["safari.zip", "safari-unzipped", "pocket.zip"] {
        let world = World::new();
        let path = sample(&format!("cases/{name}"));
        let report = world.call("intake", json!({"path": path}));
        assert_eq!(
            report["sources"],
            json!([{"id": format!("file:{name}"), "count": 2, "status": "ok"}])
        );
        assert_eq!(world.call("export_clean", json!({"source": path}))["after"], 2);
        let written =
            world.state_folder().into_values().map(|bytes| String::from_utf8(bytes).unwrap());
        for text in written.chain([report.to_string()]) {
            assert!(
                ["bank.example", "Passwörter", "Kennwoerter"]
                    .iter()
                    .all(|secret| !text.contains(secret))
            );
        }
    }
}

#[test]
fn an_archive_that_is_of_no_use_says_why() {
    let world = World::new();
    let pocket = fs::read(sample("cases/pocket.zip")).unwrap();
    let mut swollen = zipped(&[("a.csv", b"url,title\n")]);
    let directory = swollen.windows(4).position(|magic| magic == b"PK\x01\x02").unwrap();
    swollen[directory + 24..directory + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    for (bytes, cause) in [
        (zipped(&[("inner.zip", &pocket)]), "an archive inside it"),
        (zipped(&[("notes.txt", b"https://a.example/")]), "no file of bookmarks"),
        (zipped(&[("[Content_Types].xml", b"")]), "spreadsheet"),
        (pocket[..100].into(), "damaged"),
        (swollen, "64 MiB"),
    ] {
        world.start().refuses("intake", json!({"path": world.write("export.zip", bytes)}), cause);
    }
}

#[test]
fn a_path_may_be_pasted_from_explorer() {
    let world = World::new();
    let file = world.write("My Files/links.txt", "https://a.example/");
    for path in [format!("\"{}\"", file.display()), r"%UserProfile%\My Files\links.txt".into()] {
        assert_eq!(world.call("intake", json!({"path": path}))["scanned"], 1, "{path}");
    }
    world.start().refuses(
        "intake",
        json!({"path": "https://me:secret@a.example/"}),
        "that is a URL",
    );
}

#[test]
fn newer_browsers_are_found_and_an_absent_one_is_an_empty_list() {
    let world = World::new();
    let folders = [
        "Comet",
        "net.imput.helium",
        "Dia/User Data",
        "Naver/Whale",
        "Yandex/YandexBrowser",
        "BraveSoftware/Brave-Browser-Beta",
        "BraveSoftware/Brave-Browser-Nightly",
    ];
    for folder in folders {
        world.chromium(
            &format!("Library/Application Support/{folder}/Default"),
            &[("A", "https://a.example/")],
        );
    }
    assert_eq!(world.call("intake", json!({}))["scanned"], folders.len());
    assert_eq!(world.call("list_browsers", json!({"browser": "firefox"}))["browsers"], json!([]));
}

#[test]
fn a_signed_out_chrome_can_be_cleaned() {
    let world = with_links(1);
    world.write(&format!("{CHROME}/AccountBookmarks"), r#"{"roots":{},"version":1}"#);
    assert_eq!(world.start().export("chrome")["after"], 1);
}

#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_listed_is_not_an_empty_browser() {
    let world = World::new();
    world.chromium(CHROME, &[("A", "https://a.example/")]);
    let mut command = super::faults::unprivileged(&world);
    let program = std::fs::canonicalize(command.get_program()).unwrap();
    let mut client = crate::world::Client::spawn(&mut command);
    let folder = world.path(CHROME).parent().unwrap().to_owned();
    super::faults::set_mode(&folder, 0o111);
    let report = client.call("intake", json!({}));
    super::faults::set_mode(&folder, 0o755);
    assert_eq!(report["sources"][0]["reason"], "permission_denied");
    for advice in [&report["warnings"][0], &report["nextStep"]["why"]] {
        let advice = advice.as_str().unwrap();
        let named = advice.split_once("itself (").unwrap().1.split_once(')').unwrap().0;
        assert_eq!(std::fs::canonicalize(named).unwrap(), program);
        assert!(advice.contains("Full Disk Access") && advice.contains("state folder"), "{advice}");
    }
}

#[cfg(windows)]
#[test]
fn a_database_that_is_held_exclusively_is_in_use() {
    use std::os::windows::fs::OpenOptionsExt;
    let world = World::new();
    let places = world.write(".mozilla/firefox/p/places.sqlite", "held");
    let _held = fs::File::options().read(true).share_mode(0).open(places).unwrap();
    let report = world.call("intake", json!({}));
    assert!(
        report["sources"][0]["reason"] == "busy"
            && report["warnings"].to_string().contains("in use"),
        "{report}"
    );
}

#[test]
fn half_a_surrogate_pair_does_not_lock_the_state_or_the_mirror() {
    let mut world = with_links(1);
    world.write(
        STATE,
        fs::read_to_string(world.path(STATE)).unwrap().replace("Kiln", r"Kiln \ud83d"),
    );
    assert_eq!(
        world.call("list_layer", json!({"layer": "pending", "detail": "full"}))["items"][0]["title"],
        "Kiln \u{fffd}"
    );
    world.set("BOOKMARKS_MCP_WORKSPACE", world.path("project").display());
    world.write(
        "project/.vscode/bookmarks.json",
        r#"{"version":2,"items":[],"collections":[{"id":"c","name":"\ud83d","order":0}]}"#,
    );
    assert_eq!(world.call("list_bookmarks", json!({}))["collections"][0]["name"], "\u{fffd}");
}

#[test]
fn a_doubled_item_is_refused_by_its_line() {
    let world = with_links(2);
    let text = fs::read_to_string(world.path(STATE)).unwrap();
    let line = text.split_inclusive('\n').nth(1).unwrap();
    world.write(STATE, text.replace(line, &line.repeat(2)));
    world.start().refuses("stats", json!({}), "a second time at line 3");
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_not_replaced() {
    let world = World::new();
    fs::create_dir(world.path(STATE).parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(world.path("unmounted/state.json"), world.path(STATE)).unwrap();
    world.start().refuses(
        "save_links",
        json!({"links": [{"url": "https://a.example/"}]}),
        "symbolic link",
    );
    assert!(world.path(STATE).is_symlink());
}

#[test]
fn what_a_killed_run_left_is_cleared_by_the_next() {
    let world = World::new();
    let markers = ["tmp", ".bookmarks-lifecycle/exports"].map(|parent| {
        world.write(&format!("{parent}/.bookmarks-lifecycle-scratch-x/in-use"), "\n")
    });
    world.call("stats", json!({}));
    assert!(markers.iter().all(|marker| !marker.parent().unwrap().exists()));
}

#[test]
fn a_foreign_source_id_passes_to_the_profile_that_holds_its_links() {
    let world = with_links(3);
    let mut state = world.state();
    state.as_object_mut().unwrap().remove("knownSources");
    world.write(STATE, state.to_string().replace("chrome:Default", "custom"));
    world.chromium(CHROME, &[("Kiln", "https://a.example/"), ("B", "https://b.example/")]);
    assert_eq!(world.call("intake", json!({}))["sourceGoneMarked"], 1);
}

#[test]
fn a_quota_of_zero_stops_the_drip() {
    let mut world = with_links(3);
    world.set("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", 0);
    assert_eq!(world.call("today", json!({}))["count"], 0);
    assert!(world.call("overview", json!({}))["daysLeftAtQuota"].is_null());
    assert_eq!(world.call("today", json!({"more": 2}))["count"], 2);
}

#[test]
fn alone_the_library_answers_where_bookmark_mcp_does() {
    let mut world = with_links(2);
    world.set("BOOKMARKS_LIFECYCLE_TOOLS", "library");
    let result = |tool, arguments| {
        world.start().exchange(crate::world::request(tool, arguments))["result"].take()
    };
    let list = json!({"bookmarks": [{"url": "https://TOKEN@a.example/", "description": "mine"}]});
    let entry = &result("process_bookmarks", list)["processed_bookmarks"][0];
    assert!(
        entry["description"] == "mine" && entry["url"] == "https://TOKEN@a.example/",
        "{entry}"
    );
    assert_eq!(result("generate_graph", json!({"format": "dot"}))["metadata"]["bookmarks"], 2);
}

#[test]
fn a_bookmark_that_the_extension_would_not_want_gets_a_warning() {
    let mut world = World::new();
    world.write("project/a.rs", "");
    world.set("BOOKMARKS_MCP_WORKSPACE", world.path("project").display());
    let outside = world.write("project-two/b.rs", "");
    let warning = |uri: &str| {
        world.call("add_bookmark", json!({"uri": uri, "type": "file"}))["warning"].to_string()
    };
    assert_eq!(warning("a.rs"), "null");
    assert!(warning(outside.to_str().unwrap()).contains("outside the workspace"));
    assert!(warning("https://a.example/").contains("save_links"));
}
