//! No link is rewritten, revealed or suggested for dropping on a guess.

use std::fs;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, OTHER, url};
use crate::world::{CHROME, NOW_MS, World, column, sample};

const TOKEN: &str = "9f86d081884c7d659a2feaa0";

fn story_of(urls: &[&str]) -> Story {
    let mut story = Story::with("");
    for (number, url) in urls.iter().enumerate() {
        story.chrome.make(OTHER, &format!("l{number}"), url);
    }
    story.chrome.save();
    story.intake();
    story
}

fn urls_after_apply(story: &mut Story) -> Vec<String> {
    story.apply();
    let open = story.chrome.open().into_iter().map(|at| &story.chrome.nodes[at]);
    open.filter(|node| node.is_link()).map(|link| link.url.clone()).collect()
}

fn saved_text(reply: &Value) -> String {
    fs::read_to_string(reply["path"].as_str().unwrap()).unwrap()
}

#[test]
fn a_change_of_host_changes_only_that_host() {
    let others = [
        "https://myclay.example/",
        "https://new.clay.example/b",
        "https://web.archive.org/web/2019/https://clay.example/",
    ];
    let own = ["https://clay.example/a?from=clay.example", "http://www.clay.example:81/c"];
    let mut story = story_of(&[&own[..], &others].concat());
    let change =
        json!({"changes": [{"findInUrl": "clay.example", "replaceWith": "new.clay.example"}]});
    assert_eq!(
        story.client.call("organize", change.clone())["skipped"],
        json!({"otherSubdomain": 1})
    );
    story.client.organize(change.clone());
    assert_eq!(story.client.call("organize", change)["count"], 0);
    let moved = ["https://new.clay.example/a?from=clay.example", "http://new.clay.example:81/c"];
    assert_eq!(urls_after_apply(&mut story), [&moved[..], &others].concat());
}

#[test]
fn text_that_only_looks_like_a_host_is_replaced_as_text() {
    let mut story = story_of(&["https://a.example/index.html"]);
    story
        .client
        .organize(json!({"changes": [{"findInUrl": "index.html", "replaceWith": "index.php"}]}));
    assert_eq!(urls_after_apply(&mut story), ["https://a.example/index.php"]);
}

#[test]
fn a_reader_view_becomes_its_article_and_a_bookmarklet_is_counted_as_left() {
    let script = "javascript:open('about:reader?url='+location)";
    let mut story = story_of(&["about:reader?url=https%3A%2F%2Fa.example%2Fkiln%3Fp%3D2", script]);
    let change = json!({"changes": [{"findInUrl": "about:reader?url="}]});
    assert_eq!(story.client.call("organize", change.clone())["skipped"], json!({"notWeb": 1}));
    story.client.organize(change);
    assert_eq!(urls_after_apply(&mut story), ["https://a.example/kiln?p=2", script]);
}

#[test]
fn a_merge_does_not_bring_back_an_address_that_was_changed() {
    let mut story = story_of(&["https://old.example/a"]);
    let change = json!({"findInUrl": "old.example", "replaceWith": "new.example"});
    story.client.organize(json!({"changes": [change]}));
    story.apply();
    let older = story.world.write("older.txt", "https://old.example/a\nhttps://old.example/b");
    story.client.call("intake", json!({"path": older}));
    story.client.call("export_clean", json!({"source": "chrome", "mergeFrom": ["file"]}));
    assert_eq!(urls_after_apply(&mut story), ["https://new.example/a", "https://old.example/b"]);
}

#[test]
fn two_mails_that_differ_in_their_token_are_no_near_copies() {
    let mut story = story_of(&[&url("view?mkt_tok=a"), &url("view?mkt_tok=b")]);
    assert_eq!(story.client.preview_drop(json!({"duplicates": true}))["count"], 0);
}

#[test]
fn replies_and_saved_graphs_hide_the_same_secrets() {
    let mut story =
        story_of(&["https://me:hunter2@b.example/", &url(&format!("?key={TOKEN}&code=7"))]);
    let mut texts = vec![story.client.text("export_bookmarks", json!({}))];
    for format in ["json", "dot", "gexf", "html"] {
        let arguments = json!({"format": format, "save": true});
        texts.push(saved_text(&story.client.call("generate_graph", arguments)));
    }
    for text in &texts {
        assert!(!text.contains("hunter2") && !text.contains(TOKEN), "{text}");
    }
    assert!(texts[..4].iter().all(|text| text.contains("code=7")));
}

#[test]
fn process_bookmarks_returns_the_callers_own_urls() {
    let list = json!({"bookmarks": [{"url": url("?token=abc")}]});
    let reply = World::new().call("process_bookmarks", list);
    assert_eq!(reply["processed_bookmarks"][0]["url"], url("?token=abc"));
}

#[test]
fn a_saved_export_keeps_everything_unless_it_is_for_sharing() {
    let world = World::new();
    let file = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>
        <DT><H3>Pottery</H3><DD>hush<DL>
            <DT><A HREF="https://a.example/kiln" TAGS="clay">Kiln</A><DD>hush
            <DT><A HREF="https://a.example/hush" PRIVATE="1">B</A>
        </DL>
        <DT><H3>hush</H3><DL>
            <DT><A HREF="http://nas/hush">C</A>
            <DT><A HREF="https://a.example/?token=hush">D</A>
            <DT><A HREF="https://a.example/hush/x7Kp2Qm9Lz4Tb8Wd">E</A>
        </DL></DL>"#;
    let mut client = world.start();
    client.call("intake", json!({"path": world.write("list.html", file)}));
    let counts = json!({"notes": 1, "privateLinks": 1, "localPages": 1, "secrets": 2});
    for format in ["json", "html", "csv", "markdown"] {
        let backup = client.call("export_bookmarks", json!({"save": format}));
        assert_eq!((&backup["total"], &backup["holds"]), (&json!(5), &counts));
        assert!(backup["message"].to_string().contains("forSharing"));
        assert!(saved_text(&backup).contains("token=hush"));

        let shared = client.call("export_bookmarks", json!({"save": format, "forSharing": true}));
        assert_eq!((&shared["total"], &shared["leftOut"]), (&json!(1), &counts));
        let text = saved_text(&shared);
        assert!(text.contains("clay") && !text.contains("hush"), "{text}");
    }
    let with_history = json!({"forSharing": true, "data_type": "both"});
    client.refuses("export_bookmarks", with_history, "cannot go with history");
}

/// Each suggestion's count, once its own sweep has confirmed it.
fn suggested(story: &mut Story) -> Vec<Value> {
    let suggestions = story.client.call("overview", json!({}))["suggestions"].take();
    for suggestion in suggestions.as_array().unwrap() {
        let preview = story.client.preview_drop(suggestion["where"].clone());
        assert_eq!(preview["count"], suggestion["count"]);
    }
    column(&suggestions, "count")
}

#[test]
fn a_suggested_drop_spares_own_documents_and_recent_tabs() {
    for (days_ago, counts) in [(2, vec![]), (40, vec![json!(5)])] {
        let mut story = Story::with("");
        story.chrome.clock = Some(NOW_MS - days_ago * 86_400_000);
        let tabs = story.chrome.folder_at("Tabs");
        for name in ["t0", "t1", "t2", "t3", "t4"] {
            story.chrome.make(tabs, name, &url(name));
        }
        story.chrome.make(tabs, "Budget", "https://docs.google.com/spreadsheets/d/1/edit");
        story.chrome.save();
        story.intake();
        assert_eq!(suggested(&mut story), counts, "{days_ago}");
    }
}

#[test]
fn a_suggestion_by_age_spares_reference_pages() {
    let mut story = Story::with("");
    for number in 0..6 {
        let title = format!("What happened at the pottery fair, part {number}");
        story.chrome.make(OTHER, &title, &url(&format!("fair-{number}")));
    }
    story.chrome.make(OTHER, "The complete glaze cheat sheet for potters", &url("glazes"));
    story.chrome.make(OTHER, "cone temps", &url("cones"));
    story.chrome.save();
    story.intake();
    assert!(suggested(&mut story).iter().all(|count| count == 6));
    assert!(story.client.text("overview", json!({})).contains("spares 2 reference pages"));
}

fn bookmarks_of(path: &str) -> Value {
    let world = World::new();
    Browser::of(&world, CHROME, "");
    let intake = world.call("intake", json!({"path": sample(&format!("cases/lists/{path}"))}));
    assert_eq!(intake["warnings"], json!([]));
    world.call("export_bookmarks", json!({"browser": "file"}))["profiles"][0]["bookmarks"].take()
}

#[test]
fn shortcuts_of_linux_and_of_pinned_sites_have_titles() {
    assert_eq!(column(&bookmarks_of("shortcuts-desktop"), "title"), ["Glaze", "Firing a kiln"]);
    assert_eq!(column(&bookmarks_of("shortcuts-website"), "title"), ["Glaze", "Kiln guide"]);
}

#[test]
fn an_org_link_keeps_its_time_and_a_numbered_link_gets_no_note() {
    assert_eq!(bookmarks_of("org-time.org")[0]["date_added"], "2024-02-26T19:31:00.000Z");
    let world = World::new();
    world.call("intake", json!({"path": world.write("l.md", "1. [One](https://a.example/1)")}));
    let listed = world.call("export_bookmarks", json!({}));
    assert_eq!(listed["profiles"][0]["bookmarks"][0].get("note"), None, "{listed}");
}

#[test]
fn the_marks_of_delicious_reach_the_clean_file() {
    let world = World::new();
    let mut client = world.start();
    client.call("intake", json!({"path": sample("cases/lists/delicious-private.xml")}));
    let clean = saved_text(&client.export("file"));
    assert_eq!(
        (clean.matches("PRIVATE=\"1\"").count(), clean.matches("TOREAD=\"1\"").count()),
        (2, 1)
    );
}
