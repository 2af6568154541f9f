//! What real hosts send, and what is shipped for them.

use std::fs;

use serde_json::json;

use super::tree::Story;
use crate::world::{World, project};

const SKILL: &str = "docs/skills/bookmarks-lifecycle/SKILL.md";

#[test]
fn filler_counts_as_absent_but_never_widens_a_change() {
    let mut story = Story::with("a b");
    let batch = story.drop("a");
    let nulls = json!({"sourceId": null, "sinceMs": null, "by": null});
    let undone =
        story.client.call("undo", json!({"batchId": batch, "eventIds": [], "filter": nulls}));
    assert_eq!(undone["count"], 1);
    story.client.call("today", json!({"more": 0, "wait_for_previous": true, "toolCallId": "1"}));
    assert_eq!(
        story.client.call("list_layer", json!({"layer": "kept", "limit": "null"}))["limit"],
        50
    );
    let everything = json!({"where": {"ids": [], "site": "a.example"}, "action": "drop"});
    story.client.refuses("sweep", everything, "where.ids");
    let no_folder = json!({"folders": [], "minVisits": 0, "query": "example/b"});
    assert_eq!(story.client.call("browse", json!({"where": no_folder}))["total"], 1);
    story.client.refuses("sweep", json!({"where": no_folder, "action": "drop"}), "where.folders");
    let ids = story.ids("b");
    story.client.call("decide", json!({"ids": ids, "action": "keep", "toFolder": "null"}));
    assert_eq!(story.apply(), "a b");
    story.client.refuses("undo", json!({"filter": nulls}), "filter");
}

#[test]
fn an_unexpanded_variable_names_no_folder() {
    let mut world = World::new();
    world.set("BOOKMARKS_LIFECYCLE_STATE_DIR", "$HOME/state");
    world.start().refuses("intake", json!({}), "did not expand");
    assert!(!world.path("$HOME").exists());
}

#[test]
fn hosts_ask_before_a_drop_and_find_no_object_without_properties() {
    let world = World::new();
    let mut client = world.start();
    let start = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}});
    client.exchange(start.to_string());
    let list = client.method("tools/list")["tools"].take();
    let asking = list
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["annotations"]["destructiveHint"] == true);
    let names: Vec<_> = asking.map(|tool| tool["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["decide", "restore", "undo", "edit_bookmark", "sweep", "organize"]);
    assert!(!list.to_string().contains(r#"{"type":"object"}"#));
}

/// `UPDATE_FIXTURES=1` writes it anew.
#[test]
fn the_skill_has_the_text_of_the_prompts() {
    let text_of =
        |name: &str| fs::read_to_string(project(&format!("src/server/prompts/{name}.md"))).unwrap();
    let skill = fs::read_to_string(project(SKILL)).unwrap();
    let description = skill.lines().find_map(|line| line.strip_prefix("description: ")).unwrap();
    assert!(description.chars().count() <= 200, "Claude's upload is reported to allow no more");
    let mut expected =
        skill.split_inclusive("\n## ").next().unwrap().trim_end_matches("\n## ").to_owned();
    for prompt in World::new().start().method("prompts/list")["prompts"].as_array().unwrap() {
        let [name, description] = ["name", "description"].map(|key| prompt[key].as_str().unwrap());
        expected += &format!("\n## {name}\n\n{description}\n\n{}", text_of(name));
    }
    expected += &format!(
        "\n## In every workflow\n\n{}\n{}",
        text_of("pointer_to_cleanup"),
        text_of("ground_rules")
    );
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        return fs::write(project(SKILL), expected).unwrap();
    }
    assert_eq!(skill, expected);
}
