//! What a collection is about: topics, filing by them, and the map.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{OTHER, TOOLBAR};
use crate::world::page::list;
use crate::world::{World, column};

/// Each title is on the next of three sites, which adds its name.
fn with_titles(titles: &[&str]) -> Story {
    let mut story = Story::with("");
    for (title, number) in titles.iter().zip(0..) {
        let (site, name) =
            [("daily", "Daily Planet"), ("kiln", "Kiln"), ("zh", "博客园")][number % 3];
        story.chrome.make(
            OTHER,
            &format!("{title} - {name}"),
            &format!("https://{site}.example/{number}.html"),
        );
    }
    story.chrome.save();
    story.intake();
    story
}

fn topics(story: &mut Story) -> Vec<Value> {
    story.client.call("browse", json!({"view": "topics"}))["topics"].as_array().unwrap().clone()
}

fn data_of(map: &Value) -> Value {
    let page = std::fs::read_to_string(map["path"].as_str().unwrap()).unwrap();
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn topics_are_subjects_in_any_script_and_each_selects_what_it_counts() {
    let mut story = with_titles(&[
        "How to feed a sourdough",
        "The best Sourdough guide",
        "Machine learning for all",
        "A guide to machine learning",
        "C++ in a day",
        "Why C++",
        "Дизайн для дома",
        "Новый дизайн для кухни",
        "图像处理的学习笔记",
        "数字图像处理学习笔记",
        "Crêpes",
        "Thin crêpes",
    ]);
    let topics = topics(&mut story);
    let names: BTreeSet<_> = topics.iter().map(|it| it["topic"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        ["sourdough", "machine learning", "C++", "дизайн", "图像处理", "crêpes"].into()
    );
    for topic in topics {
        assert_eq!(
            story.client.call("browse", json!({"where": {"words": topic["topic"]}}))["total"],
            topic["count"]
        );
    }
}

#[test]
fn every_count_in_a_messy_collection_is_that_of_browse() {
    let world = World::with_mess(600);
    let mut client = world.start();
    client.call("intake", json!({}));
    let topics = client.call("browse", json!({"view": "topics", "where": {"addedAfter": "2020"}}))
        ["topics"]
        .take();
    assert!(topics.as_array().unwrap().len() > 20);
    for topic in topics.as_array().unwrap() {
        let conditions = json!({"words": topic["topic"], "addedAfter": "2020"});
        assert_eq!(
            client.call("browse", json!({"where": conditions, "limit": 1}))["total"],
            topic["count"],
            "{topic}"
        );
    }
}

#[test]
fn the_first_change_whose_words_match_takes_a_link_and_the_toolbar_stays() {
    let mut story = Story::with("soup / soup-bread bread breadboard Inbox[tea-bread]");
    let changes =
        json!([{"words": "soup", "toFolder": "Soups"}, {"words": "bread", "toFolder": "Baking"}]);
    let preview = story.client.call("organize", json!({"changes": changes}));
    assert_eq!(column(&preview["perChange"], "count"), [1, 2]);
    let batch = story
        .client
        .organize(json!({"where": {"exceptFolders": ["Inbox"]}, "changes": changes}))["batchId"]
        .take();
    assert_eq!(story.apply(), "soup / breadboard Inbox[tea-bread] Soups[soup-bread] Baking[bread]");
    story.undo(&batch);
    assert_eq!(story.apply(), "soup / soup-bread bread breadboard Inbox[tea-bread]");
}

#[test]
fn words_leave_what_is_filed_under_their_subject_and_name_their_other_forms() {
    let mut story = Story::with("Bread[Rye[bread-a b]] bread-c");
    story.client.organize(json!({"changes": [{"words": "bread", "toFolder": "Baking"}]}));
    assert_eq!(story.apply(), "Bread[Rye[bread-a b]] Baking[bread-c]");

    let titles =
        ["A kiln glaze", "My glaze", "Ash glaze", "Red glazes", "Old glazes", "स्वास्थ्य", "स्वास्थ्य"];
    let found = topics(&mut with_titles(&titles));
    assert_eq!(column(&json!(found), "topic"), ["glaze", "स्वास्थ्य"]);
    assert_eq!(found[0]["otherForms"], json!(["glazes"]));
}

#[test]
fn the_map_has_the_main_subject_and_no_markup_secret_or_dropped_link() {
    let titles =
        ["Soup", "Leek soup", "Pea soup", "Cold soup", "Hot soup", "Thin soup", "Red soup"];
    let mut story =
        with_titles(&[&titles[..], &["Glaze", "Ash glaze", "</script><b>", "Gone"]].concat());
    story.chrome.make(TOOLBAR, "Mine", "https://me:secret@b.example/");
    story.chrome.save();
    story.intake();
    story.client.sweep(json!({"words": "gone"}), "drop");
    let narrowed = json!({"format": "html", "where": {"exceptFolders": ["None"]}});
    for arguments in [json!({"format": "html"}), narrowed] {
        let data = data_of(&story.client.call("generate_graph", arguments));
        assert_eq!(column(&data["subjects"], "name")[..2], ["soup", "glaze"]);
        let links = data["links"].to_string();
        assert!(
            links.contains("me:***@") && links.contains("</script><b>") && !links.contains("Gone")
        );
    }
    let graph = story.client.call("generate_graph", json!({"topics": true}));
    assert!(column(&graph["nodes"], "node_type").contains(&json!("topic")));
}

fn map(story: &mut Story, conditions: Value) -> Value {
    story.client.call("generate_graph", json!({"format": "html", "where": conditions}))
}

/// Each subject as its name, its kind and the number of its links.
fn subjects(reply: &Value) -> BTreeSet<String> {
    let line = |it: &Value| {
        format!(
            "{} {} {}",
            it["name"].as_str().unwrap(),
            it["kind"].as_str().unwrap(),
            list(&it["links"]).len()
        )
    };
    list(&data_of(reply)["subjects"]).iter().map(line).collect()
}

#[test]
fn a_folder_has_its_whole_name_counts_its_subfolders_and_is_told_from_a_namesake() {
    let mut story = Story::with("");
    let folders = [
        "Work/Docs",
        "Home/Docs",
        "CSS",
        "CS",
        "C",
        "CI|CD",
        "Trips",
        "Trips/Rome",
        "Trips/New folder",
    ];
    for number in 0..36 {
        story.chrome.add(folders[number % 9], &format!("https://a.example/{number}"));
    }
    let reply = map(&mut story, json!({}));
    let expected = [
        "Work › Docs folder 4",
        "Home › Docs folder 4",
        "CSS folder 4",
        "CS folder 4",
        "C folder 4",
        "CI/CD folder 4",
        "Trips folder 12",
        "Rome folder 4",
    ];
    assert_eq!(subjects(&reply), expected.map(String::from).into());
    assert_eq!(reply["subjects"][0], json!({"name": "Trips", "kind": "folder", "links": 12}));
    assert_eq!(
        (list(&data_of(&reply)["links"]).len(), &data_of(&reply)["isPlainList"]),
        (36, &json!(false))
    );
}

#[test]
fn on_the_map_a_topic_holds_the_titles_with_any_of_its_forms_and_a_tag_keeps_its_whole_name() {
    let mut story = with_titles(&[
        "A book",
        "My book",
        "Old book",
        "Two books",
        "Google maps",
        "Google mail",
        "Comments one",
        "Comments two",
    ]);
    for number in 0..12 {
        story.chrome.make(
            OTHER,
            &number.to_string(),
            &format!("https://google.example/book/comments/{number}"),
        );
    }
    story.chrome.save();
    story.intake();
    let changes = json!([{"words": "google.example", "addTags": ["quantified_self"]}, {"words": "kiln", "addTags": ["i2-x"]}]);
    story.client.organize(json!({"changes": changes}));
    let expected = ["book topic 4", "quantified_self tag 12", "i2-x tag 3"];
    assert_eq!(subjects(&map(&mut story, json!({}))), expected.map(String::from).into());
    for topic in topics(&mut story) {
        let listed = story.client.call("browse", json!({"where": {"words": topic["topic"]}}));
        assert_eq!(listed["total"], topic["count"], "{topic}");
    }
}

#[test]
fn few_links_or_one_subject_make_a_plain_list_and_no_link_makes_no_page() {
    let titles: Vec<_> = (0..30).map(|number| format!("Sourdough {number}")).collect();
    let mut story = with_titles(&Vec::from_iter(titles.iter().map(String::as_str)));
    for (conditions, count, filter) in [
        (json!({}), 30, Value::Null),
        (json!({"site": "kiln.example"}), 10, json!("site “kiln.example”")),
    ] {
        let data = data_of(&map(&mut story, conditions));
        assert_eq!(
            (list(&data["links"]).len(), &data["isPlainList"], &data["filter"]),
            (count, &json!(true), &filter)
        );
    }
    let files = story.world.state_folder();
    let nothing = map(&mut story, json!({"addedIn": "1999", "untagged": true}));
    assert!(
        nothing["path"].is_null()
            && nothing["message"].to_string().contains("added in “1999”, untagged"),
        "{nothing}"
    );
    assert_eq!(story.world.state_folder(), files);
    assert!(World::new().call("generate_graph", json!({"format": "html"}))["path"].is_null());
}

fn map_of_records(records: Vec<Value>, conditions: Value) -> (Value, String) {
    let world = World::new();
    let path = world.write("links.json", json!(records).to_string());
    world.call("intake", json!({"path": path}));
    let reply = world.call("generate_graph", json!({"format": "html", "where": conditions}));
    let page = fs::read_to_string(reply["path"].as_str().unwrap()).unwrap();
    (reply, page)
}

#[test]
fn a_tag_counts_only_as_a_whole_and_the_main_folder_is_a_subject() {
    let record = |number: usize| {
        let (folder, tag) = if number < 28 { ("Cooking", "objective-c") } else { ("Chess", "c") };
        json!({"url": format!("https://s{number}.example/"), "folder": folder, "tags": [tag]})
    };
    let (reply, _) = map_of_records((0..31).map(record).collect(), json!({}));
    let count = |name: &str| {
        let mut subjects = reply["subjects"].as_array().unwrap().iter();
        subjects.find(|it| it["name"] == name).map(|it| it["links"].clone())
    };
    assert_eq!([count("Cooking"), count("c")], [Some(json!(28)), Some(json!(3))], "{reply}");
}

#[test]
fn a_secret_in_a_folder_s_name_or_in_the_filter_is_masked() {
    let url = |number| format!("https://s{number}.example/?token=swordfish");
    let record = |number| json!({"url": url(number), "folder": "https://me:swordfish@h.example"});
    let (reply, page) =
        map_of_records((0..9).map(record).collect(), json!({"urls": [url(1), url(2)]}));
    assert!(page.contains("token=***”") && !format!("{reply}{page}").contains("swordfish"));

    let mut story = Story::with("Work[a]");
    story.chrome.rename("Work", "https://me:swordfish@h.example/");
    story.intake();
    let listing = story.client.text("browse", json!({}));
    assert!(listing.contains("me:***@") && !listing.contains("swordfish"), "{listing}");
}
