//! The person has the last word on the apply page, and the server hears it.
//! tests/outside/apply_page.py has what needs a real browser.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::SystemTime;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, HOLDING_NAME, OTHER, url};
use crate::world::page::{RECEIPT, page_plan};
use crate::world::{
    BINARY, CHROME, EDGE, PLACES, World, column, read_json, request, sample, snapshot,
};

fn why(reply: &Value) -> &str {
    reply["nextStep"]["why"].as_str().unwrap()
}

fn receipt(chrome: &Browser) -> String {
    let mut titles = chrome.all().into_iter().map(|tag| chrome.nodes[tag].title.clone());
    titles.find(|title| title.starts_with(RECEIPT)).unwrap()
}

#[test]
fn an_unticked_drop_stays_until_it_is_decided_afresh() {
    let mut story = Story::with("a b c d");
    story.drop("a b");
    story.chrome.click_without(&story.client.export("chrome"), &["a"]);
    story.drop("c");
    assert_eq!([story.apply(), story.apply()], ["a d", "a d"]);
    let again = json!({"where": {"ids": story.ids("a")}, "action": "drop", "redecide": true});
    assert_eq!(story.client.confirmed("sweep", again)["count"], 1);
    assert_eq!(story.apply(), "d");
}

#[test]
fn what_is_dragged_back_before_any_tool_runs_stays() {
    let mut story = Story::with("a Old[b c] Inbox[d e]");
    story.drop("a b c");
    story.file("d", "Filed");
    story.chrome.click(&story.client.export("chrome"));
    story.chrome.drag("a", "");
    story.chrome.drag("Old", "");
    story.chrome.drag("d", "Inbox");
    assert_eq!(story.verify()["leftByYou"]["count"], 5);
    assert_eq!([story.apply(), story.apply()], ["Inbox[e d] a Old[b c]"; 2]);
}

#[test]
fn the_check_tells_no_click_from_an_untick_and_from_a_refusal() {
    let mut story = Story::with("a b c d");
    story.drop("a b c");
    let export = story.client.export("chrome");
    assert!(why(&story.verify()).contains("no sign of a click"));
    story.chrome.refuses = Some("b".into());
    story.chrome.click_without(&export, &["a"]);
    let check = story.verify();
    assert_eq!(check["clean"], true, "{check}");
    assert_eq!(
        [&check["leftByYou"]["sample"], &check["refused"]["sample"]],
        [&json!([url("a")]), &json!([url("b")])]
    );
    assert!(why(&check).contains("refused 1 change") && !why(&check).contains("matches"));
}

#[test]
fn a_held_link_that_is_changed_before_its_return_is_named() {
    let mut story = Story::with("a b c d e");
    let batch = story.drop("a b c d");
    story.apply();
    story.undo(&batch);
    let export = story.client.export("chrome");
    story.chrome.rename("a", "mine");
    story.chrome.delete("b");
    story.chrome.edit("c", |link| link.url = url("other"));
    story.chrome.click(&export);
    assert_eq!(story.chrome.shape(), "d e");
    assert_eq!(story.verify()["leftByYou"]["sample"], json!(["a", "b", "c"].map(url)));
}

#[test]
fn a_receipt_that_is_edited_cut_deleted_or_foreign_causes_no_change() {
    let spoil: [fn(&mut Browser, &str); 3] = [
        |chrome, title| chrome.rename(title, &title.replace("done 0", "unticked 0")),
        |chrome, title| chrome.rename(title, &title[..title.len() / 2]),
        |chrome, title| chrome.delete(title),
    ];
    for spoil in spoil {
        let mut story = Story::with("a b c");
        story.drop("a");
        story.chrome.click(&story.client.export("chrome"));
        let title = receipt(&story.chrome);
        spoil(&mut story.chrome, &title);
        assert_eq!(page_plan(&story.client.export("chrome"))["changes"], json!([]));
    }

    let [mut here, mut there] = [Story::with("a b c"), Story::with("a b c")];
    for (story, word) in [(&mut here, "a"), (&mut there, "b")] {
        story.drop(word);
    }
    here.client.export("chrome");
    there.chrome.click_without(&there.client.export("chrome"), &["b"]);
    let holding = here.chrome.holding_folder();
    here.chrome.make(holding, &receipt(&there.chrome), "");
    here.chrome.save();
    assert_eq!(here.verify()["leftByYou"]["count"], 0);
    assert_eq!(here.apply(), "b c");
}

/// Sends the call, and lets the browser save only once the server waits for that. On the way the
/// file is empty for a while, as it is under a sync service that writes in place.
fn while_saving(story: &mut Story, tool: &str, arguments: Value) -> Value {
    let input = fs::File::open(story.world.write("call", request(tool, arguments))).unwrap();
    let mut command = story.world.command(BINARY);
    command.env("RUST_LOG", "debug").stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let mut logs = |words| log.any(|line| line.unwrap().contains(words));
    assert!(logs("waiting for the browser"));
    story.world.write(&format!("{CHROME}/Bookmarks"), "");
    assert!(logs("not whole yet"));
    story.chrome.save();
    let reply: Value = serde_json::from_slice(&server.wait_with_output().unwrap().stdout).unwrap();
    let text = reply["result"]["content"][0]["text"].as_str().unwrap();
    serde_json::from_str(text).expect(text)
}

#[test]
fn a_click_that_the_browser_has_not_saved_yet_is_waited_for() {
    for undoes in [false, true] {
        let mut story = Story::with("a b");
        story.world.write(&format!("{CHROME}/../SingletonLock"), "");
        let batch = story.drop("a");
        let unsaved = story.chrome.clone();
        let clicked = story.client.export("chrome");
        story.chrome.click(&clicked);
        unsaved.save();
        if undoes {
            story.undo(&batch);
            // The wait counts from the withdrawal, however long ago a busy machine has made that.
            let plan = Path::new(clicked["applyPath"].as_str().unwrap()).join("plan.json");
            let file = fs::File::options().write(true).open(plan);
            file.and_then(|file| file.set_modified(SystemTime::now())).unwrap();
            let export = while_saving(&mut story, "export_clean", json!({"source": "chrome"}));
            assert_eq!(export["changes"]["restored"], 1);
        } else {
            let check = |seconds: u8| json!({"source": "chrome", "waitSeconds": seconds});
            assert_eq!(story.client.call("verify_clean", check(0))["clean"], false);
            assert_eq!(while_saving(&mut story, "verify_clean", check(15))["clean"], true);
            story.client.refuses("verify_clean", check(16), "15");
        }
    }
}

#[test]
fn a_plan_is_withdrawn_wherever_its_page_was_written() {
    let mut story = Story::with("a b");
    let batch = story.drop("a");
    story.world.set("BOOKMARKS_LIFECYCLE_APPLY_DIR", story.world.path("Downloads").display());
    let elsewhere = story.world.call("export_clean", json!({"source": "chrome"}));
    story.undo(&batch);
    assert_eq!(page_plan(&elsewhere)["withdrawn"], true);

    story.drop("b");
    let elsewhere = story.world.call("export_clean", json!({"source": "chrome"}));
    let here = story.client.export("chrome");
    assert_eq!(
        [&elsewhere, &here].map(|export| page_plan(export)["withdrawn"].take()),
        [true, false]
    );
}

#[cfg(unix)]
#[test]
fn no_page_has_a_plan_that_the_state_lacks() {
    let mut story = Story::with("a");
    let first = story.client.export("chrome");
    let state = fs::read(story.world.path(crate::world::STATE)).unwrap();
    // No temporary file fits beside this name, so the call ends at the save, as a kill there would.
    let long_name = story.world.write(&"s".repeat(255), &state);
    fs::remove_file(story.world.path(crate::world::STATE)).unwrap();
    std::os::unix::fs::symlink(long_name, story.world.path(crate::world::STATE)).unwrap();
    Browser::of(&story.world, EDGE, "b");
    story.client.refuses(
        "export_clean",
        json!({"source": "chrome", "mergeFrom": ["edge"]}),
        "too long",
    );
    assert_eq!(fs::read(story.world.path(crate::world::STATE)).unwrap(), state);
    assert_eq!(page_plan(&first)["changes"], json!([]));
}

#[test]
fn page_only_writes_no_file_and_is_checked_all_the_same() {
    let mut story = Story::with("a b");
    story.drop("a");
    let export = story.client.call("export_clean", json!({"source": "chrome", "pageOnly": true}));
    assert!(
        export.get("path").is_none() && !story.world.path(".bookmarks-lifecycle/exports").exists()
    );
    assert_eq!(story.verify()["clean"], false);
    story.chrome.click(&export);
    assert_eq!((story.verify()["clean"].take(), story.chrome.shape()), (json!(true), "b".into()));
    let file = story.world.write("links.txt", url("c"));
    story.client.refuses("export_clean", json!({"source": file, "pageOnly": true}), "pageOnly");
}

#[test]
fn a_merge_can_be_seen_first_and_sent_to_one_folder() {
    let mut story = Story::with("Work[a]");
    Browser::of(&story.world, EDGE, "top / Work[a b] Trips[c d]");
    let before = snapshot(&story.world.path(""));
    let mut merge = json!({"source": "chrome", "mergeFrom": ["edge"], "preview": true});
    let preview = story.client.call("export_clean", merge.clone());
    assert_eq!(
        preview["additions"][0],
        json!({"folder": "Other bookmarks/Trips", "newFolder": true, "count": 2, "sample": ["c", "d"]})
    );
    assert_eq!(
        (column(&preview["additions"], "count"), snapshot(&story.world.path(""))),
        (vec![json!(2), json!(1), json!(1)], before)
    );

    merge["preview"] = false.into();
    story.client.call("export_clean", merge.clone());
    merge["mergeInto"] = "From Edge".into();
    let [export, again] = [(); 2].map(|()| story.client.call("export_clean", merge.clone()));
    assert_eq!(export["batchId"], again["batchId"]);
    story.chrome.click(&again);
    assert_eq!(story.chrome.shape(), "Work[a] From Edge[Bookmarks bar[top] Work[b] Trips[c d]]");
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "Work[a]");
    story.client.refuses(
        "export_clean",
        json!({"source": "chrome", "mergeInto": "X"}),
        "needs mergeFrom",
    );
}

#[test]
fn what_chromium_respells_is_added_once_and_another_browsers_page_is_left_out() {
    let mut story = Story::with("a");
    let urls = [
        "about:config",
        "about:reader?url=https%3A%2F%2Fa.example%2Fstory",
        "https://a.example/x|y^z",
    ];
    let links = urls.map(|url| format!("<DT><A HREF=\"{url}\">t</A>")).join("\n");
    let file = story
        .world
        .write("firefox.html", format!("<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{links}</DL>"));
    let merge = json!({"source": "chrome", "mergeFrom": [file]});
    let export = story.client.call("export_clean", merge.clone());
    assert_eq!([&export["changes"]["added"], &export["leftOut"]], [2, 1]);
    story.chrome.click(&export);
    story.chrome.edit(urls[2], |link| link.url = url("x%7Cy%5Ez"));
    story.chrome.find(&url("story"));
    assert_eq!(story.verify()["clean"], true);
    story.intake();
    assert_eq!(story.client.call("export_clean", merge)["changes"]["added"], 0);
    story.undo(&export["batchId"]);
    assert_eq!(story.apply(), "a");
}

#[test]
fn what_belongs_in_a_hidden_root_returns_to_a_folder_that_the_reply_names() {
    let mut story = Story::with("a b");
    // The test's browser has no Mobile bookmarks, so the file is given that root here.
    let file = story.world.path(CHROME).join("Bookmarks");
    let with_mobile = |children: Value| {
        let mut stored = read_json(&file);
        stored["roots"]["synced"] = json!({"id": "3", "guid": "mobile", "name": "Mobile bookmarks", "type": "folder", "children": children});
        fs::write(&file, stored.to_string()).unwrap();
    };
    with_mobile(json!([{"id": "9", "guid": "m", "name": "m", "type": "url", "url": url("m")}]));
    story.intake();
    let batch = story.drop("m");
    story.client.export("chrome");
    with_mobile(json!([]));
    story.undo(&batch);
    let export = story.client.export("chrome");
    assert!(
        export["warnings"][0].to_string().contains("Other bookmarks/Mobile bookmarks"),
        "{export}"
    );
    story.chrome.click(&export);
    assert_eq!(story.chrome.contents(OTHER), "a b Mobile bookmarks[m]");
    assert!(story.chrome.all().iter().any(|tag| story.chrome.nodes[*tag].title == HOLDING_NAME));
}

#[test]
fn tags_that_the_page_cannot_give_firefox_are_counted_and_the_file_route_is_named() {
    let world = World::new();
    world.install(&sample(PLACES), &format!(".mozilla/{PLACES}"));
    let mut client = world.start();
    client.call("intake", json!({}));
    let ids = json!([client.call("list_layer", json!({"layer": "inbox"}))["items"][0]["id"]]);
    client.organize(json!({"changes": [{"ids": ids, "addTags": ["new"]}]}));
    let export = client.call("export_clean", json!({"source": "firefox", "pageOnly": true}));
    for reply in [export, client.call("verify_clean", json!({"source": "firefox"}))] {
        assert!(
            reply["tagsWaiting"].as_u64().unwrap() > 0 && why(&reply).contains("fileSteps"),
            "{reply}"
        );
        assert!(!why(&reply).contains("matches"));
    }
}

#[test]
fn a_tagged_link_that_firefox_gets_anew_keeps_its_tags_in_our_record() {
    let world = World::new();
    world.install(&sample(PLACES), &format!(".mozilla/{PLACES}"));
    let places = rusqlite::Connection::open(world.path(&format!(".mozilla/{PLACES}"))).unwrap();
    let mut client = world.start();
    client.call("intake", json!({}));
    let items = client.call("list_layer", json!({"layer": "pending"}))["items"].take();
    let tagged = items.as_array().unwrap().iter().find(|item| item["tags"][0].is_string()).unwrap();
    let batch = client.sweep(json!({"ids": [tagged["id"]]}), "drop")["batchId"].take();
    client.export("firefox");
    let of_its_url = "FROM moz_places WHERE url = ?";
    let run = |sql: String| places.execute(&sql, [tagged["url"].as_str()]).unwrap();
    run(format!("DELETE FROM moz_bookmarks WHERE fk IN (SELECT id {of_its_url})"));
    client.call("intake", json!({}));
    let undone = client.call("undo", json!({"batchId": batch}));
    assert!(why(&undone).contains("tags"), "{undone}");

    let export = client.export("firefox");
    assert!(export["tagsWaiting"].as_u64().unwrap() > 0, "{export}");
    let clean = fs::read_to_string(export["path"].as_str().unwrap()).unwrap();
    assert!(clean.contains(tagged["tags"][0].as_str().unwrap()));
}

#[test]
fn a_clean_file_for_chromium_has_only_what_its_importer_takes() {
    let mut story = Story::with("a");
    story.chrome.rename("a", "two\nlines");
    let links = r#"<DL><DT><A HREF="https://s.example/?q=%s" SHORTCUTURL="s">s</A>
        <DT><A HREF="https://p.example/" SHORTCUTURL="p" POST_DATA="q%3D%25s">p</A></DL>"#;
    let file = story.world.write("firefox.html", links);
    let export =
        story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": [file]}));
    let clean = fs::read_to_string(export["path"].as_str().unwrap()).unwrap();
    assert!(["two lines", "s.example", "p.example"].iter().all(|it| clean.contains(it)), "{clean}");
    assert!(!["SHORTCUTURL", "POST_DATA", "&#10;"].iter().any(|it| clean.contains(it)), "{clean}");
    assert!(export["losses"].to_string().contains("keyword search"), "{export}");
}

#[test]
fn an_untick_that_is_saved_after_the_next_export_is_heard_for_that_plan_too() {
    let mut story = Story::with("a b c");
    story.drop("a b");
    let unsaved = story.chrome.clone();
    story.chrome.click_without(&story.client.export("chrome"), &["a"]);
    unsaved.save();
    story.drop("c");
    let export = story.client.export("chrome");
    assert_eq!(column(&page_plan(&export)["changes"], "since"), [json!(1), json!(1), Value::Null]);
    story.chrome.save();
    let check = story.client.call("verify_clean", json!({"source": "chrome"}));
    assert_eq!(check["leftByYou"]["sample"], json!([url("a")]));
    let heard = read_json(format!("{}/heard.json", export["applyPath"].as_str().unwrap()));
    assert_eq!([&heard["skipped"], &heard["done"]], [&json!([0]), &json!([1])]);
}
