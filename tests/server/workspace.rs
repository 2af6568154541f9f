use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::world::{BINARY, Client, World, column, read_json, request, sample, snapshot};

const MIRROR: &str = "project/.vscode/bookmarks.json";

fn workspace(delay_ms: u32) -> World {
    let mut world = World::new();
    world.write("project/a b.rs", "");
    world.set("BOOKMARKS_MCP_WORKSPACE", "~/project");
    world.set("BOOKMARKS_MCP_VERIFY_DELAY_MS", delay_ms);
    world
}

fn file(uri: &str) -> Value {
    json!({"uri": uri, "type": "file"})
}

#[test]
fn the_first_workspace_that_is_set_wins() {
    let mut world = workspace(0);
    let chosen =
        |mut client: Client| client.call("list_bookmarks", json!({}))["workspacePath"].take();
    for name in ["CLAUDE_PROJECT_DIR", "BOOKMARKS_PLUS_WORKSPACE"] {
        world.write(&format!("{name}/file"), "");
        world.set(name, world.path(name).display());
        assert_eq!(chosen(world.start()), json!(world.path(name)));
    }
    world.set("BOOKMARKS_PLUS_WORKSPACE", "disabled:a-new-reason");
    world.start().refuses("add_bookmark", file("x"), "disabled:a-new-reason");
    assert_eq!(
        chosen(Client::spawn(world.command(BINARY).arg("~/project"))),
        json!(world.path("project"))
    );
}

#[test]
fn every_stored_version_opens_and_an_add_changes_nothing_else() {
    for name in ["v1.json", "v2.json"] {
        let world = workspace(0);
        world.install(&sample("mirror").join(name), MIRROR);
        #[cfg(unix)]
        super::faults::set_mode(&world.path(MIRROR), 0o664);
        let added = world.call("add_bookmark", json!({"uri": "a b.rs", "type": "file", "collectionName": "Entry points", "description": " Why "}));
        let mut expected = read_json(sample("mirror").join(name));
        expected["version"] = json!(2);
        let item = json!({"id": added["id"], "type": "file", "uri": added["uri"], "collectionId": "c1", "order": 5, "description": "Why"});
        expected["items"].as_array_mut().unwrap().push(item);
        assert_eq!(fs::read_to_string(world.path(MIRROR)).unwrap(), format!("{expected:#}\n"));
        assert!(
            added["uri"].as_str().unwrap().ends_with("/project/a%20b.rs")
                && !added["warning"].to_string().contains(added["id"].as_str().unwrap())
        );
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&world.path(MIRROR).metadata().unwrap()) & 0o777,
            0o664
        );
    }
}

#[test]
fn one_file_in_any_spelling_is_refused_a_second_time() {
    let world = workspace(0);
    let mut client = world.start();
    let uri = client.call("add_bookmark", file("a b.rs"))["uri"].as_str().unwrap().to_owned();
    for spelling in [
        &uri,
        &uri.replace("%20", " "),
        "./sub/../a b.rs",
        world.path("project/a b.rs").to_str().unwrap(),
    ] {
        client.refuses("add_bookmark", file(spelling), "already bookmarked");
    }
}

#[test]
fn a_newer_foreign_or_broken_mirror_is_left_alone() {
    for (text, cause) in [
        (r#"{"version":3,"items":[],"collections":[]}"#, "version 3"),
        (r#"{"files":[]}"#, "another extension"),
        ("[]", "not a Bookmarks Plus"),
        ("{\"version\":", "line 1"),
    ] {
        let world = workspace(0);
        world.write(MIRROR, text);
        let (before, mut client) = (snapshot(&world.path("")), world.start());
        client.refuses("list_bookmarks", json!({}), cause);
        client.refuses("add_bookmark", file("x"), cause);
        assert_eq!(snapshot(&world.path("")), before);
    }
}

#[test]
fn eight_processes_adding_ten_each_end_with_eighty() {
    let world = &workspace(5);
    std::thread::scope(|scope| {
        for process in 0..8 {
            scope.spawn(move || {
                let mut client = world.start();
                (0..10).for_each(|n| {
                    drop(client.call("add_bookmark", file(&format!("{process}-{n}"))))
                });
            });
        }
    });
    assert_eq!(
        column(&read_json(world.path(MIRROR))["items"], "order"),
        (0..80).collect::<Vec<_>>()
    );
    assert_eq!(snapshot(&world.path("project/.vscode")).len(), 1);
}

#[test]
fn an_overwrite_during_the_delay_is_retried_once_and_then_reported() {
    for overwrites in [1, 2] {
        let world = workspace(5000);
        let mut client = world.start();
        client.send(request("add_bookmark", file("a b.rs")));
        for _ in 0..overwrites {
            let has_add = || {
                fs::read_to_string(world.path(MIRROR)).is_ok_and(|text| text.contains("a%20b.rs"))
            };
            assert!(
                (0..4000)
                    .inspect(|_| std::thread::sleep(Duration::from_millis(5)))
                    .any(|_| has_add())
            );
            let saved = world.write("saved", r#"{"version":2,"items":[],"collections":[]}"#);
            fs::rename(saved, world.path(MIRROR)).unwrap();
        }
        let reply = client.receive();
        assert_eq!(reply.contains("did not survive"), overwrites == 2, "{reply}");
        assert_eq!(column(&read_json(world.path(MIRROR))["items"], "id").len(), 2 - overwrites);
    }
}

#[test]
fn an_add_waits_for_an_editor_that_has_emptied_the_mirror_to_save_it() {
    let world = workspace(0);
    let mut client = world.start();
    client.method("ping");
    let mut editor = fs::File::create(world.write(MIRROR, "")).unwrap();
    client.send(request("add_bookmark", file("a b.rs")));
    std::thread::sleep(Duration::from_millis(200));
    std::io::copy(&mut fs::File::open(sample("mirror/v2.json")).unwrap(), &mut editor).unwrap();
    drop(editor);
    assert!(client.receive().contains("mirrorPath"));
    let count = |mirror: Value| mirror["items"].as_array().unwrap().len();
    assert_eq!(
        count(read_json(world.path(MIRROR))),
        count(read_json(sample("mirror/v2.json"))) + 1
    );
}

#[test]
fn a_bookmark_is_described_refiled_and_removed_and_each_reply_has_the_way_back() {
    let world = workspace(1);
    world.install(&sample("mirror/v2.json"), MIRROR);
    let (start, mut client) = (read_json(world.path(MIRROR)), world.start());
    let new = json!({"uri": "tpyo.rs", "type": "file", "collectionName": " Fresh ", "createCollection": true});
    let added = client.call("add_bookmark", new);
    let (id, made) = (
        &added["id"],
        read_json(world.path(MIRROR))["collections"].as_array().unwrap().last().cloned(),
    );
    let order = start["collections"].as_array().unwrap().len();
    assert_eq!(
        made,
        Some(json!({"id": added["collection"]["id"], "name": "Fresh", "order": order}))
    );
    let listed = client.call("list_bookmarks", json!({}))["items"].take();
    assert_eq!(listed.as_array().unwrap().last().unwrap()["missing"], true);

    let edit = client.call(
        "edit_bookmark",
        json!({"id": id, "description": "Why", "collectionName": "entry points"}),
    );
    assert_eq!(edit["before"]["collectionId"], added["collection"]["id"]);
    assert_eq!(
        ["collectionId", "order", "description"].map(|key| &edit["after"][key]),
        [&json!("c1"), &json!(5), &json!("Why")]
    );
    let after = client
        .call("edit_bookmark", json!({"id": id, "description": " ", "uncollected": true}))["after"]
        .take();
    assert!(after["collectionId"].is_null() && after.get("description").is_none(), "{after}");
    let removed = client.call("edit_bookmark", json!({"id": id, "remove": true}));
    assert_eq!((&removed["before"], &removed["after"]), (&after, &Value::Null));
    assert_eq!(read_json(world.path(MIRROR))["items"], start["items"]);
}

#[test]
fn an_edit_that_is_refused_leaves_the_file_alone() {
    let world = workspace(0);
    let mut client = world.start();
    let id = client.call("add_bookmark", file("a b.rs"))["id"].take();
    client.call(
        "add_bookmark",
        json!({"uri": "a b.rs", "type": "file", "collectionName": "C", "createCollection": true}),
    );
    let before = snapshot(&world.path(""));
    for (arguments, cause) in [
        (json!({"id": "other", "remove": true}), "No bookmark has the id other"),
        (json!({"id": id}), "give remove alone"),
        (json!({"id": id, "remove": true, "description": "x"}), "give remove alone"),
        (json!({"id": id, "collectionName": "D"}), "createCollection"),
        (json!({"id": id, "collectionName": "C"}), "already bookmarked"),
    ] {
        client.refuses("edit_bookmark", arguments, cause);
    }
    assert_eq!(snapshot(&world.path("")), before);
}

#[test]
fn every_reply_warns_of_a_bookmark_outside_the_root_until_it_is_removed() {
    let world = workspace(0);
    let mut client = world.start();
    let outside = client.call("add_bookmark", file("~/notes.txt"));
    assert!(!outside["uri"].to_string().contains('~'));
    let later =
        [client.call("add_bookmark", file("a b.rs")), client.call("list_bookmarks", json!({}))];
    for warning in later.iter().chain([&outside]).map(|reply| reply["warning"].to_string()) {
        assert!(
            warning.contains(outside["id"].as_str().unwrap()) && warning.contains("edit_bookmark"),
            "{warning}"
        );
    }
    assert!(
        client.call("edit_bookmark", json!({"id": outside["id"], "remove": true}))["warning"]
            .is_null()
    );
}

#[cfg(unix)]
#[test]
fn a_file_is_spelt_as_the_root_is_and_without_its_line() {
    let mut world = workspace(0);
    std::os::unix::fs::symlink(world.path("project"), world.path("link")).unwrap();
    world.set("BOOKMARKS_MCP_WORKSPACE", "~/link");
    let real = world.path("project/a b.rs").display().to_string();
    for spelling in [
        &real,
        &format!("file://{real}"),
        "~/project/a b.rs",
        "a b.rs:42",
        "a b.rs:4:2",
        "a b.rs#L4-L9",
    ] {
        let added = world.call("add_bookmark", file(spelling));
        assert!(
            added["uri"].as_str().unwrap().ends_with("/link/a%20b.rs")
                && added["warning"].is_null(),
            "{added}"
        );
        world.call("edit_bookmark", json!({"id": added["id"], "remove": true}));
    }
    world.set("BOOKMARKS_PLUS_WORKSPACE", "disabled:multi-root");
    world.start().refuses(
        "list_bookmarks",
        json!({}),
        "each has a mirror of its own. Pass one folder",
    );
}

#[test]
fn a_renamed_file_gets_its_new_path_and_that_is_checked_as_in_an_add() {
    let world = workspace(0);
    world.write("project/new.rs", "");
    let mut client = world.start();
    let id = client.call("add_bookmark", file("a b.rs"))["id"].take();
    let renamed = client.call("edit_bookmark", json!({"id": id, "uri": "new.rs:12"}));
    assert!(
        renamed["after"]["uri"].as_str().unwrap().ends_with("/project/new.rs")
            && renamed["warning"].is_null()
    );
    let missing = client.call("edit_bookmark", json!({"id": id, "uri": "gone.rs"}));
    assert!(missing["warning"].to_string().contains("does not exist"), "{missing}");
    client.call("add_bookmark", file("new.rs"));
    client.refuses("edit_bookmark", json!({"id": id, "uri": "new.rs"}), "already");
}

#[test]
fn an_add_warns_of_whatever_makes_the_extension_reject_the_mirror() {
    let remote = workspace(0).call("add_bookmark", file("vscode-remote://wsl+debian/home/x"));
    assert!(remote["warning"].to_string().contains("ignores the whole mirror"), "{remote}");
    for (key, value) in [("type", json!("link")), ("order", json!("1")), ("order", Value::Null)] {
        let world = workspace(0);
        let id = world.call("add_bookmark", file("."))["id"].take();
        let mut mirror = read_json(world.path(MIRROR));
        mirror["items"][0][key] = value;
        world.write(MIRROR, mirror.to_string());
        let warning = world.call("add_bookmark", file("a b.rs"))["warning"].to_string();
        assert!(
            warning.contains(&format!("without a valid type or order: {}", id.as_str().unwrap())),
            "{warning}"
        );
    }
}
