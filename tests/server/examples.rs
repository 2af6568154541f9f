//! The examples in the manual show what the program really prints. `UPDATE_FIXTURES=1` renews them.

use std::fs;

use serde_json::Value;

use crate::world::{BINARY, World, project};

pub const REFERENCE_PAGES: [&str; 4] = ["lifecycle", "library", "workspace", "cleanup"];
const OPENING: &str = "```console\n$ bookmarks-lifecycle ";
const LIST_ENTRIES: usize = 2;
const TEXT_CHARS: usize = 72;
const LINE_CHARS: usize = 100;

/// Runs the program on a command line of the manual, with no pinned clock.
fn output_of(line: &str) -> String {
    let mut world = World::new();
    world.set("BOOKMARKS_LIFECYCLE_NOW", "");
    let output = world.command(BINARY).args(shlex::split(line).unwrap()).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Replaces what differs from run to run, and then cuts long text and long lists.
fn abridge(value: &mut Value) {
    match value {
        Value::String(text) => {
            let words = text.split(' ').map(|word| match word.split_once("/bookmarks-demo-") {
                Some((start, rest)) if start.starts_with("file:") => {
                    format!("file://<demo>{}", &rest[6..])
                }
                Some((_, rest)) => format!("<demo>{}", &rest[6..]),
                None => word.into(),
            });
            *text = Vec::from_iter(words).join(" ");
            if uuid::Uuid::try_parse(text).is_ok() && !text.starts_with("7d1e0c52") {
                *text = "<uuid>".into();
            }
            if text.chars().count() > TEXT_CHARS {
                *text = text.chars().take(TEXT_CHARS).chain(['…']).collect();
            }
        }
        Value::Array(entries) => {
            if entries.len() > LIST_ENTRIES {
                entries.splice(LIST_ENTRIES.., ["…".into()]);
            }
            entries.iter_mut().for_each(abridge);
        }
        Value::Object(fields) => fields.values_mut().for_each(abridge),
        _ => {}
    }
}

/// JSON with each object or list on one line, if it fits there.
fn laid_out(value: &Value, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    let field = |(key, value)| format!("\"{key}\": {}", laid_out(value, &deeper));
    let (open, parts, close): (_, Vec<_>, _) = match value {
        Value::Array(entries) => {
            ("[", entries.iter().map(|it| laid_out(it, &deeper)).collect(), "]")
        }
        Value::Object(fields) => ("{", fields.iter().map(field).collect(), "}"),
        _ => return value.to_string(),
    };
    let line = format!("{open}{}{close}", parts.join(", "));
    if !line.contains('\n') && indent.len() + line.chars().count() <= LINE_CHARS {
        return line;
    }
    format!("{open}\n{deeper}{}\n{indent}{close}", parts.join(&format!(",\n{deeper}")))
}

#[test]
fn each_example_of_the_reference_shows_its_real_reply() {
    for name in REFERENCE_PAGES {
        let path = project(&format!("docs/tools/{name}.md"));
        let page = fs::read_to_string(&path).unwrap();
        let mut parts = page.split(OPENING);
        let mut renewed = parts.next().unwrap().to_owned();
        for part in parts {
            let (example, rest) = part.split_once("```").unwrap();
            let line = example.lines().next().unwrap();
            let mut reply = serde_json::from_str(&output_of(line)).unwrap();
            abridge(&mut reply);
            renewed += &format!("{OPENING}{line}\n{}\n```{rest}", laid_out(&reply, ""));
        }
        if std::env::var_os("UPDATE_FIXTURES").is_some() {
            fs::write(&path, renewed).unwrap();
        } else if cfg!(target_os = "linux") {
            // Elsewhere paths are spelt differently, so there each example only has to succeed.
            assert!(
                page == renewed,
                "{}",
                similar::TextDiff::from_lines(&page, &renewed).unified_diff()
            );
        }
    }
}

#[test]
fn the_exchange_in_the_readme_is_from_the_tour() {
    let (tour, readme) = (output_of("--tour"), fs::read_to_string(project("README.md")).unwrap());
    let exchange = readme.split("```text\n").nth(1).unwrap().split("```").next().unwrap();
    assert!(exchange.lines().count() > 5);
    for passage in exchange.split("\n...\n") {
        assert!(tour.contains(passage.trim_end()), "{passage}\nis not in\n{tour}");
    }
}
