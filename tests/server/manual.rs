//! What the server says of itself, and that the docs say the same.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::examples::REFERENCE_PAGES;
use crate::world::{BINARY, World, project, snapshot};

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

/// A tool's section has an example, and one table row for each argument and no other.
#[test]
fn the_reference_is_in_step_with_the_registry() {
    let page = |name: &str| fs::read_to_string(project(&format!("docs/tools/{name}.md"))).unwrap();
    let reference = REFERENCE_PAGES.map(page).concat() + &page("where");
    let sections: Vec<_> =
        reference.split("\n## `").skip(1).filter_map(|section| section.split_once('`')).collect();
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
        assert!(section.contains(&format!("$ bookmarks-lifecycle --demo --call {name}")), "{name}");
        let rows = section
            .split("\n# ")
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

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars();
    let kept = kept.filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_of_the_manual_leads_somewhere() {
    let mut pages: Vec<_> =
        snapshot(&project("docs")).into_keys().map(|it| project("docs").join(it)).collect();
    pages.retain(|path| path.extension().is_some_and(|it| it == "md"));
    assert!(pages.len() > 15);
    let mut broken = Vec::new();
    for page in pages.into_iter().chain([project("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, section) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_section = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == section)
            };
            if !target.exists() || !(section.is_empty() || has_section()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
