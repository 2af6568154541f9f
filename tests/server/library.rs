use std::fs;

use serde_json::{Value, json};

use crate::world::{CHROME, STATE, World, column, sample};

const HOSTILE: &[(&str, &str)] = &[
    ("Why <script> blocks", "https://a.example/?a=1&copy=2&amp;b=\"3\""),
    ("Next", "https://a.example/next"),
    ("=HYPERLINK(\"x\"), 'and' \\", "javascript:alert('</A>')"),
    ("bell\u{7} line\nbreak &amp; ]]> \u{ffff}", "https://me:secret@b.example/"),
];

fn links(world: &World) -> Vec<(Value, Value)> {
    world.state()["items"]
        .as_object()
        .unwrap()
        .values()
        .map(|item| (item["title"].clone(), item["url"].clone()))
        .collect()
}

#[test]
fn saved_files_come_back_with_the_same_links_and_never_overwrite() {
    let world = World::new();
    world.chromium(CHROME, HOSTILE);
    let expected: Vec<_> = HOSTILE.iter().map(|(title, url)| (json!(title), json!(url))).collect();
    let save = |format| {
        world.call("export_bookmarks", json!({"browser": "all", "save": format}))["path"].take()
    };
    for format in ["html", "json", "csv"] {
        let (path, other) = (save(format), World::new());
        other.call("intake", json!({"path": path}));
        assert_eq!(links(&other), expected, "{format}");
        assert_ne!(save(format), path);
    }
    let text = |format| fs::read_to_string(save(format).as_str().unwrap()).unwrap();
    assert!(text("csv").contains("\n\"'=HYPERLINK"));
    assert!(text("markdown").contains("- [Why &lt;script> blocks](<https://a.example/?a=1"));
}

#[test]
fn a_folder_with_a_slash_in_its_name_stays_one_level() {
    let world = World::new();
    world.install(&sample("chromium"), ".config/chromium");
    let saved = world.call("export_bookmarks", json!({"browser": "chromium", "save": "html"}));
    let html = fs::read_to_string(saved["path"].as_str().unwrap()).unwrap();
    assert!(html.contains(">CI/CD</H3>") && !html.contains(">CD</H3>"));
}

#[test]
fn saved_history_is_not_taken_for_bookmarks() {
    let world = World::new();
    world.install(&sample("chromium"), ".config/chromium");
    for format in ["json", "csv"] {
        let saved = world.call(
            "export_bookmarks",
            json!({"browser": "all", "data_type": "both", "save": format}),
        );
        assert_eq!(
            (
                &saved["total"],
                &World::new().call("intake", json!({"path": saved["path"]}))["scanned"]
            ),
            (&json!(36), &json!(25))
        );
    }
}

#[test]
fn with_history_off_no_visit_shows_anywhere() {
    let mut world = World::with_mess(50);
    world.set("BOOKMARKS_LIFECYCLE_HISTORY", "false");
    let mut client = world.start();
    client.refuses(
        "export_bookmarks",
        json!({"browser": "all", "data_type": "history"}),
        "BOOKMARKS_LIFECYCLE_HISTORY",
    );
    assert_eq!(
        client.call("export_bookmarks", json!({"browser": "all", "data_type": "both"}))["total"],
        50
    );
    client.call("intake", json!({}));
    assert!(!client.text("today", json!({"more": 50})).contains("visitCount"));
    assert_eq!(client.call("generate_graph", json!({}))["nodes"][0]["size"], 1);
}

#[test]
fn search_follows_the_browser_and_outlives_a_broken_state() {
    let world = World::new();
    world.write(STATE, "broken");
    let mut client = world.start();
    for title in ["Tides", "Winds"] {
        world.chromium(CHROME, &[(title, "https://a.example/")]);
        let found = client.call("search_bookmarks", json!({"query": title}));
        assert!(
            column(&found["results"], "title") == [title]
                && found["warnings"].to_string().contains("state.json"),
            "{found}"
        );
    }
}

#[test]
fn each_strategy_picks_its_survivor_and_other_pages_stay() {
    let bookmarks = json!([
        {"id": "a", "url": "https://a.example/x", "title": "Middle", "date_added": "2020-01-01T00:00:00Z", "tags": ["one"], "folder": "F"},
        {"url": "https://a.example/x?id=2", "tags": "", "children": null},
        {"title": "Nest", "children": [
            {"id": "b", "url": "https://a.example/x/", "title": "Newest", "date_added": "2021-01-01T00:00:00Z"},
            {"id": "c", "url": "http://www.a.example/x", "title": "", "date_added": "2019-01-01T00:00:00Z", "tags": ["two", "one"]},
        ]},
    ]);
    let world = World::new();
    let mut client = world.start();
    let mut survivors = |strategy| {
        client.call(
            "process_bookmarks",
            json!({"bookmarks": bookmarks, "mode": "dedupe", "strategy": strategy}),
        )["processed_bookmarks"]
            .take()
    };
    for (strategy, id) in [("first", "a"), ("last", "c"), ("recent", "b")] {
        assert_eq!(column(&survivors(strategy), "id"), [json!(id), Value::Null]);
    }
    let merged = json!({"id": "a", "title": "Newest", "url": "https://a.example/x", "folder": "F", "date_added": "2019-01-01T00:00:00Z", "tags": ["one", "two"]});
    assert_eq!(survivors("merge")[0], merged);
}

#[test]
fn thousands_of_videos_stay_apart_and_organizing_twice_changes_nothing() {
    let videos: Value = (0..8046)
        .map(|n| json!({"url": format!("https://www.youtube.com/watch?v={n}"), "folder": "Later"}))
        .collect();
    let world = World::new();
    let once =
        world.call("process_bookmarks", json!({"bookmarks": videos}))["processed_bookmarks"].take();
    assert_eq!(
        (once.as_array().unwrap().len(), &once[0]["folder"]),
        (8046, &json!("Domains/youtube.com/Later"))
    );
    assert!(
        world.call("process_bookmarks", json!({"bookmarks": once}))["processed_bookmarks"] == once
    );
}

#[test]
fn a_large_graph_is_cut_to_hubs_with_sound_edges_and_saved_whole() {
    let world = World::with_mess(3000);
    world.install(&sample("firefox"), ".mozilla/firefox");
    let reply = world.start().exchange(crate::world::request("generate_graph", json!({})));
    let [text, notice] = &column(&reply["result"]["content"], "text")[..] else {
        panic!("{reply}")
    };
    assert!(
        text.as_str().unwrap().len() <= 40_000
            && notice.to_string().contains("cut to its largest hubs")
    );
    let whole = crate::world::read_json(
        world.call("generate_graph", json!({"save": true}))["path"].as_str().unwrap(),
    );
    assert_eq!(
        (&whole["metadata"]["bookmark_count"], &whole["nodes"][0]["size"]),
        (&json!(3027), &json!(41))
    );
    for graph in [serde_json::from_str(text.as_str().unwrap()).unwrap(), whole] {
        let ids: std::collections::HashSet<_> = column(&graph["nodes"], "id").into_iter().collect();
        let ends = [column(&graph["edges"], "source"), column(&graph["edges"], "target")].concat();
        assert!(
            graph["metadata"]["total_nodes"] == ids.len()
                && !ends.is_empty()
                && ends.iter().all(|end| ids.contains(end))
        );
    }
}

#[test]
fn all_takes_in_imported_files_and_saved_links_and_any_source_can_be_named() {
    let world = World::new();
    world.chromium(CHROME, &[("Tides", "https://a.example/tides")]);
    let mut client = world.start();
    client.call("intake", json!({"path": world.write("list.txt", "https://a.example/imported")}));
    client.call("save_links", json!({"links": [{"url": "https://a.example/saved"}]}));
    let export = client.call("export_bookmarks", json!({}));
    assert_eq!(export["total"], 3);
    assert_eq!(client.call("generate_graph", json!({}))["metadata"]["bookmark_count"], 3);
    for source in column(&export["profiles"], "source") {
        assert_eq!(
            client.call("generate_graph", json!({"browser": source}))["metadata"]["bookmark_count"],
            1
        );
    }
    let graph = client.call("generate_graph", json!({"where": {"query": "imported"}}));
    assert_eq!(column(&graph["nodes"], "url")[0], "https://a.example/imported");
}

#[test]
fn a_tag_with_a_space_is_found_and_a_keyword_is_shown() {
    let world = World::new();
    let page = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="https://a.example/a" TAGS="to read" SHORTCUTURL="kw">a</A>
        <DT><A HREF="https://a.example/b">How to read</A></DL>"#;
    let mut client = world.start();
    client.call("intake", json!({"path": world.write("b.html", page)}));
    let found = client.call("search_bookmarks", json!({"query": "#\"to read\""}));
    assert_eq!(column(&found["results"], "keyword"), ["kw"]);
    for (format, text) in
        [("json", "\"keyword\":\"kw\""), ("csv", ",kw\n"), ("markdown", "Keyword: kw")]
    {
        let saved = client.call("export_bookmarks", json!({"save": format}));
        assert!(
            fs::read_to_string(saved["path"].as_str().unwrap()).unwrap().contains(text),
            "{format}"
        );
    }
}

#[test]
fn a_merge_prefers_a_title_to_a_url_and_knows_a_site_s_other_hosts() {
    for (old, new) in [("en.wikipedia.org", "en.m.wikipedia.org"), ("doi.org", "dx.doi.org")] {
        let [old, new] = [old, new].map(|host| format!("https://{host}/x"));
        let bookmarks = json!([{"url": old, "title": "X", "date_added": "2019-01-01"}, {"url": new, "title": new, "date_added": "2020-01-01"}]);
        let merged = World::new().call("process_bookmarks", json!({"bookmarks": bookmarks}));
        assert_eq!(column(&merged["processed_bookmarks"], "title"), ["X"]);
    }
}
