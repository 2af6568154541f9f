//! A tool's description and arguments for the terminal, from its schema.

use serde_json::Value;

use super::{REGISTRY, find};
use crate::session::error::ToolError;

pub fn of(name: &str) -> Result<String, ToolError> {
    let offered = REGISTRY.iter().map(|tool| tool.name).collect();
    let tool = find(name).ok_or(ToolError::UnknownTool { name: name.into(), offered })?;
    let mut lines = Vec::new();
    list_arguments(&tool.schema(), 1, &mut lines);
    let heading = if lines.is_empty() { "It takes no arguments." } else { "Arguments:\n" };
    Ok(format!("{name}: {}\n\n{heading}{}", tool.description, lines.join("\n")))
}

fn list_arguments(object: &Value, depth: usize, lines: &mut Vec<String>) {
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let mut facts = vec![kind(schema)];
        if object["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()))
        {
            facts.push("required".into());
        }
        for (key, label) in [
            ("minimum", "from"),
            ("maximum", "up to"),
            ("maxItems", "at most"),
            ("default", "default"),
        ] {
            facts.extend(schema.get(key).map(|value| format!("{label} {value}")));
        }
        let description = schema["description"].as_str().unwrap_or_default();
        let line = format!("{}{name} ({})  {description}", "  ".repeat(depth), facts.join(", "));
        lines.push(line.trim_end().into());
        list_arguments(schema.get("items").unwrap_or(schema), depth + 1, lines);
    }
}

fn kind(schema: &Value) -> String {
    match (schema["enum"].as_array(), schema.get("items")) {
        (Some(names), _) => names.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" | "),
        (None, Some(item)) => format!("list of {}", kind(item)),
        (None, None) => schema["type"].as_str().unwrap_or_default().into(),
    }
}
