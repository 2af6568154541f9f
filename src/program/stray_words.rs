//! A word that belongs to no flag names the workspace. But `bookmarks-lifecycle today` is surely meant as
//! a command, and would otherwise start a server that waits in silence.

use std::path::Path;

use super::quoted;
use crate::config::{FLAGS, is_json};
use crate::tools;

/// What to tell the person, unless the words can be a workspace.
pub fn hint(words: &[String], is_demo: bool) -> Option<String> {
    let (first, rest) = words.split_first()?;
    if !Path::new(first).is_dir()
        && let Some(command) = command_meant(first, rest)
    {
        let demo = if is_demo { "--demo " } else { "" };
        return Some(format!(
            "\"{first}\" is no folder. Did you mean this?\n  bookmarks-lifecycle {demo}{command}"
        ));
    }
    if rest.is_empty() {
        return None;
    }
    Some(format!(
        "\"{}\" is neither a command nor one workspace folder. For the commands, run:\n  \
         bookmarks-lifecycle --help",
        words.join(" ")
    ))
}

fn command_meant(word: &str, rest: &[String]) -> Option<String> {
    let name = word.to_lowercase().replace('-', "_");
    let (arguments, plain): (Vec<_>, Vec<_>) =
        rest.iter().cloned().partition(|word| is_json(word) || word.contains('='));
    let followed_by = |start: String, words: &[String]| {
        Vec::from_iter([start].into_iter().chain(words.iter().map(|it| as_typed(it)))).join(" ")
    };
    if FLAGS.contains(&&*name) {
        return Some(followed_by(format!("--{name}"), rest));
    }
    // The first word of a tool's name will do, such as `search`.
    let tool = tools::find(&name).or_else(|| tools::find(&format!("{name}_bookmarks")))?;
    let start = format!("--call {}", tool.name);
    if plain.is_empty() {
        Some(followed_by(start, &arguments))
    } else if tool.schema()["properties"]["query"].is_object() {
        Some(followed_by(format!("{start} query={}", quoted(&plain.join(" "))), &arguments))
    } else {
        Some(format!("--help {}", tool.name))
    }
}

/// In a pair only the value is quoted, as in `query='night train'`.
fn as_typed(word: &str) -> String {
    match word.split_once('=') {
        Some((key, value)) if !is_json(word) => format!("{key}={}", quoted(value)),
        _ => quoted(word),
    }
}
