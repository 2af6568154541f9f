//! What the server says of itself, and that the docs say the same.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::world::{BINARY, World, project, request};

fn newest_tool_list() -> Value {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    World::new().start().exchange(
        json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}})
            .to_string(),
    )
}

#[test]
fn the_tool_list_suits_every_host() {
    fn check(schema: &Value) {
        assert!(schema["type"].is_string(), "{schema}");
        assert!(
            ["anyOf", "oneOf", "allOf", "$ref"].iter().all(|key| schema.get(key).is_none()),
            "{schema}"
        );
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|properties| properties.values())
            .for_each(check);
        if schema["type"] == "array" {
            check(&schema["items"]);
        }
    }
    let list = newest_tool_list();
    assert!(list.to_string().len() < 34_000);
    assert_eq!(list["result"]["tools"].as_array().unwrap().len(), 24);
    list["result"]["tools"].as_array().unwrap().iter().for_each(|tool| check(&tool["inputSchema"]));
}

/// A tool's section has one table row for each argument, and no other.
#[test]
fn the_reference_is_in_step_with_the_registry() {
    let reference = fs::read_to_string(project("docs/tools.md")).unwrap();
    let sections: Vec<_> =
        reference.split("\n### `").skip(1).filter_map(|section| section.split_once('`')).collect();
    let list = newest_tool_list();
    let tools = list["result"]["tools"].as_array().unwrap();
    assert_eq!(
        sections.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        tools
            .iter()
            .map(|tool| &tool["name"])
            .map(|name| name.as_str().unwrap())
            .collect::<Vec<_>>()
    );
    for ((name, section), tool) in sections.into_iter().zip(tools) {
        let rows = section
            .split("\n## ")
            .next()
            .unwrap()
            .lines()
            .filter_map(|line| line.strip_prefix("| `")?.split_once('`'));
        let properties = tool["inputSchema"]["properties"].as_object().unwrap();
        assert_eq!(
            rows.map(|row| row.0).collect::<BTreeSet<_>>(),
            properties.keys().map(String::as_str).collect(),
            "{name}"
        );
        for key in properties
            .values()
            .filter_map(|property| property["properties"].as_object())
            .flat_map(|properties| properties.keys())
        {
            assert!(reference.contains(&format!("`{key}`")), "{name}: {key}");
        }
    }
}

#[test]
fn help_lists_a_tool_s_arguments() {
    let help = |tool| World::new().command(BINARY).args(["--help", tool]).output().unwrap();
    let text = String::from_utf8(help("sweep").stdout).unwrap();
    assert!(
        text.contains("\n  action (keep | watch | drop, required)")
            && text.contains("\n    folder (string)"),
        "{text}"
    );
    assert_eq!(help("swep").status.code(), Some(2));
}

#[test]
fn each_tool_has_an_example_that_its_schema_accepts() {
    let reference = fs::read_to_string(project("docs/tools.md")).unwrap();
    let world = World::new();
    let mut client = world.start();
    for section in reference.split("\n### `").skip(1) {
        let (name, rest) = section.split_once('`').unwrap();
        let example = rest.split_once(&format!("```text\n{name} ")).unwrap().1.split("```").next();
        let arguments = serde_json::from_str(example.unwrap()).unwrap();
        let reply = client.exchange(request(name, arguments));
        assert!(reply["error"]["code"] != -32602, "{name}: {reply}");
    }
}
