//! Lists that people keep by hand, and other scripts than Latin.

use serde_json::{Value, json};

use crate::world::{CHROME, World, read_json};

fn exported(world: &World, format: &str) -> String {
    world.call("export_bookmarks", json!({"save": format}))["path"].as_str().unwrap().into()
}

fn bookmarks(world: &World) -> Vec<Value> {
    let all = read_json(exported(world, "json"))["profiles"][0]["bookmarks"].take();
    let fields = |it: &Value| json!(["folder", "title", "url", "tags", "note"].map(|key| &it[key]));
    all.as_array().unwrap().iter().map(fields).collect()
}

#[test]
fn our_markdown_is_text_and_comes_back_whole() {
    let links = json!([
        {"url": "https://a.example/?a=1&copy;=<2>", "title": "~~[A]~~ &copy; *b*", "folder": "Work/Old", "tags": ["x", "y z"], "note": "See `it`"},
        {"url": "javascript:alert([1]*2)", "title": "# 1. Tool", "folder": "Work/Old"},
        {"url": "https://b.example/", "title": "Loose"},
    ]);
    let [first, second] = [World::new(), World::new()];
    first.call("intake", json!({"path": first.write("links.json", links.to_string())}));
    let path = exported(&first, "markdown");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(
        !text.contains("(<javascript") && !text.contains("~~") && !text.contains("&copy;"),
        "{text}"
    );
    second.call("intake", json!({"path": path}));
    assert_eq!(bookmarks(&second), bookmarks(&first));
}

#[test]
fn a_folder_of_shortcuts_keeps_its_subfolders() {
    let world = World::new();
    let webloc = "<?xml version=\"1.0\"?><plist><dict><key>URL</key><string>https://b.example/</string></dict></plist>";
    world.write(
        "Favorites/Clay/Fire/Kiln 2.0.url",
        "[DEFAULT]\r\nBASEURL=x\r\n[InternetShortcut]\r\nURL=https://a.example/\r\n",
    );
    world.write("Favorites/Clay/Fire/Raku.webloc", webloc);
    world.write("Favorites/Clay/notes.txt", "https://c.example/");
    world.write("Favorites/Broken.url", "");
    world.write("Favorites/links.md", "- [D](https://d.example/)");
    world.write("Favorites/.NET/.NET docs.url", "[internetshortcut]\nurl = https://e.example/");
    let intake = world.call("intake", json!({"path": world.path("Favorites")}));
    let warnings = intake["warnings"].to_string();
    assert!(
        warnings.contains("Broken.url") && warnings.contains("each list by itself"),
        "{intake}"
    );
    let found: Vec<_> = bookmarks(&world).iter().map(|it| json!([it[0], it[1]])).collect();
    assert_eq!(
        json!(found),
        json!([[".NET", ".NET docs"], ["Clay/Fire", "Kiln 2.0"], ["Clay/Fire", "Raku"]])
    );
}

#[test]
fn a_shortcut_in_a_subfolder_that_was_not_read_is_warned_of_and_not_gone() {
    let world = World::new();
    world.write("Favorites/A.url", "[InternetShortcut]\nURL=https://a.example/");
    world.write("Favorites/Clay/Fire/B.url", "[InternetShortcut]\nURL=https://b.example/");
    let intake = || world.call("intake", json!({"path": world.path("Favorites")}));
    assert_eq!(intake()["added"], 2);
    for number in 0..10_000 {
        std::fs::create_dir(world.path(&format!("Favorites/{number}"))).unwrap();
    }
    let again = intake();
    assert!(again["warnings"].to_string().contains("subfolders were not read"), "{again}");
    assert_eq!((&again["scanned"], &again["sourceGoneMarked"]), (&json!(1), &json!(0)));
}

#[test]
fn browse_gives_cyrillic_as_much_room_and_spells_out_a_host_that_cannot_deceive() {
    let (world, title) = (World::new(), "ж".repeat(80));
    world.chromium(
        CHROME,
        &[(&title, "https://xn--e1afmkfd.xn--p1ai/"), ("Fruit", "https://xn--80ak6aa92e.com/")],
    );
    world.call("intake", json!({}));
    let lines = world.call("browse", json!({})).to_string();
    assert!(
        lines.contains(&format!("{title} (пример.рф)")) && lines.contains("(xn--80ak6aa92e.com)"),
        "{lines}"
    );
}

#[test]
fn a_miss_asks_for_alternatives_and_they_find_it() {
    let world = World::new();
    world.chromium(CHROME, &[("Budget airfare", "https://a.example/")]);
    let miss = world.call("search_bookmarks", json!({"query": "cheap flights"}));
    assert!(miss["message"].as_str().unwrap().contains("alternatives"));
    assert_eq!(
        world.call(
            "search_bookmarks",
            json!({"query": "cheap flights", "alternatives": ["airfare"]})
        )["total"],
        1
    );
}
