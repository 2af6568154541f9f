//! The text of `--help TOOL`, which is made from the tool's description and schema.

use serde_json::Value;

use super::{REGISTRY, find};
use crate::session::error::ToolError;

/// The keys of a schema that are worth showing, each with its label.
const LABELS: [(&str, &str); 4] =
    [("minimum", "from"), ("maximum", "up to"), ("maxItems", "at most"), ("default", "default")];

pub fn of(name: &str) -> Result<String, ToolError> {
    let offered = REGISTRY.iter().map(|tool| tool.name).collect();
    let tool = find(name).ok_or(ToolError::UnknownTool { name: name.into(), offered })?;
    let mut lines = Vec::new();
    list_arguments(&tool.schema(), 1, &mut lines);
    let heading = if lines.is_empty() { "It takes no arguments." } else { "Arguments:\n" };
    Ok(format!("{name}: {}\n\n{heading}{}", tool.description, lines.join("\n")))
}

fn list_arguments(object: &Value, depth: usize, lines: &mut Vec<String>) {
    let required = object["required"].as_array().cloned().unwrap_or_default();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let mut facts = vec![kind(schema)];
        if required.contains(&name.as_str().into()) {
            facts.push("required".into());
        }
        for (key, label) in LABELS {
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
