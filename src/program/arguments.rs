//! Turns the words after `--call TOOL` into the tool's arguments.
//!
//! `limit=3 where.site=a.example` becomes `{"limit": "3", "where": {"site": "a.example"}}`. Each value
//! stays text, because the tool's own check reads `"3"`, `"true"` and `"[1]"` as the type that it needs.

use std::path::Path;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::config::is_json;
use crate::tools;

pub const EXAMPLES: &str = "Give key=value pairs, and put quotes around a value that has spaces:
  bookmarks-lifecycle --call search_bookmarks query=\"night train\" limit=3 where.site=a.example
Or give one JSON object, in single quotes:
  bookmarks-lifecycle --call search_bookmarks '{\"query\": \"night train\"}'";

#[derive(Debug, thiserror::Error)]
pub enum BadWords {
    #[error("The arguments are not valid JSON: {0}.\n{EXAMPLES}")]
    Json(serde_json::Error),
    #[error("A JSON object must be the only argument.\n{EXAMPLES}")]
    JsonAndMore,
    #[error("\"{0}\" is given twice, but takes one value.\n{EXAMPLES}")]
    Twice(String),
    #[error("\"{0}\" is not a key=value pair.\n{EXAMPLES}")]
    NoPair(String),
    #[error(
        "\"{0}\" is not a key=value pair. If it is the workspace, put it before --call.\n{EXAMPLES}"
    )]
    Folder(String),
    #[error("\"{0}\" has no value. Give it one, or leave it out.\n{EXAMPLES}")]
    NoValue(String),
    #[error("\"{0}\" is given both a value and keys of its own.\n{EXAMPLES}")]
    ValueAndKeys(String),
}

pub fn as_json(tool: &str, words: &[String]) -> Result<String, BadWords> {
    if let Some(json) = words.iter().find(|word| is_json(word)) {
        serde_json::from_str::<IgnoredAny>(json).map_err(BadWords::Json)?;
        return if words.len() == 1 { Ok(json.clone()) } else { Err(BadWords::JsonAndMore) };
    }
    let mut arguments = Map::new();
    for word in words {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        match word.split_once('=') {
            // A tool takes an empty value or `null` for "not given". An unset shell variable would
            // then drop a condition and select more links.
            Some((_, "" | "null")) => return Err(BadWords::NoValue(word.clone())),
            Some((key, value)) if key.splitn(3, '.').all(is_name) => {
                insert(&mut arguments, key, value)?
            }
            _ if Path::new(word).is_dir() => return Err(BadWords::Folder(word.clone())),
            _ => return Err(BadWords::NoPair(word.clone())),
        }
    }
    // `changes.toFolder=Work` is one change, where the tool takes a list of them.
    let schema = tools::find(tool).map(|tool| tool.schema()).unwrap_or_default();
    for (name, value) in &mut arguments {
        match schema["properties"][name]["type"].as_str() {
            Some("array") if value.is_object() => *value = json!([value.take()]),
            Some("string" | "integer" | "boolean") if value.is_array() => {
                return Err(BadWords::Twice(name.clone()));
            }
            _ => {}
        }
    }
    Ok(Value::Object(arguments).to_string())
}

/// A key that is given several times makes a list.
fn insert(object: &mut Map<String, Value>, key: &str, value: &str) -> Result<(), BadWords> {
    if let Some((outer, inner)) = key.split_once('.') {
        let nested = object.entry(outer).or_insert(json!({})).as_object_mut();
        return insert(nested.ok_or(BadWords::ValueAndKeys(outer.into()))?, inner, value);
    }
    match object.get_mut(key) {
        None => _ = object.insert(key.into(), value.into()),
        Some(Value::Array(values)) => values.push(value.into()),
        Some(Value::Object(_)) => return Err(BadWords::ValueAndKeys(key.into())),
        Some(first) => *first = json!([first.take(), value]),
    }
    Ok(())
}
