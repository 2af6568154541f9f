//! Replays protocol-fixtures/. `UPDATE_FIXTURES=1` writes the responses anew.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::world::{BINARY, World, column, project};

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// A story's steps in order, each as its path less `.requests.jsonl`.
fn steps(story: &Path) -> Vec<String> {
    let stem = |path: &PathBuf| Some(path.to_str()?.strip_suffix(".requests.jsonl")?.to_owned());
    entries(story).iter().filter_map(stem).collect()
}

fn replay(world: &World, story: &Path, step: &str) -> String {
    let mut command = world.command(BINARY);
    let settings = fs::read_to_string(format!("{step}.env")).unwrap_or_default();
    command.envs(settings.lines().filter_map(|line| line.split_once('='))).current_dir(project(""));
    if story.file_name().unwrap().to_str().unwrap().starts_with("demo-") {
        command.arg("--demo");
    }
    let output =
        command.stdin(File::open(format!("{step}.requests.jsonl")).unwrap()).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{step}: {output:?}");

    let text = String::from_utf8(output.stdout).unwrap();
    let home = world.path("").display().to_string();
    let root = std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap().display().to_string();
    let mut text = comparable(&text).replace(&comparable(&root), "<project>");
    // On Windows, as the system spells the drive, and as VS Code does in paths and in URIs.
    for drive in ["C:", "c:", "c%3A"] {
        text = text.replace(&comparable(&home.replacen("C:", drive, 1)), "<home>");
    }
    let is_uuid = |rest: &[u8]| {
        let fits = |(byte, slot): (&u8, u8)| {
            if slot == b'x' { byte.is_ascii_hexdigit() } else { *byte == slot }
        };
        rest.len() >= 36 && rest.iter().zip(*b"xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx").all(fits)
    };
    let demo = comparable("<home>/tmp/bookmarks-demo-");
    let text = without(&text, |rest| rest.starts_with(demo.as_bytes()), demo.len() + 6, "<demo>");
    without(&text, is_uuid, 36, "<uuid>")
}

/// Replaces `length` bytes wherever `starts_here` says so.
fn without(
    mut text: &str,
    starts_here: impl Fn(&[u8]) -> bool,
    length: usize,
    mark: &str,
) -> String {
    let mut done = String::new();
    while let Some(at) = (0..text.len()).find(|at| starts_here(&text.as_bytes()[*at..])) {
        done.extend([&text[..at], mark]);
        text = &text[at + length..];
    }
    done + text
}

/// One line of a response for each value, also inside the JSON that a text block holds.
fn indented(responses: &str) -> String {
    fn unfold(value: &mut Value) {
        match value {
            Value::String(text) => match serde_json::from_str(text) {
                Ok(payload @ Value::Object(_)) => *value = payload,
                _ if text.contains('\n') => *value = text.lines().collect(),
                _ => {}
            },
            Value::Array(values) => values.iter_mut().for_each(unfold),
            Value::Object(members) => members.values_mut().for_each(unfold),
            _ => {}
        }
    }
    let indent = |line: &str| {
        let mut value = serde_json::from_str(line).unwrap_or(Value::from(line));
        unfold(&mut value);
        format!("{value:#}\n")
    };
    responses.lines().map(indent).collect()
}

/// The text as it is compared on this system.
fn comparable(text: &str) -> String {
    if cfg!(windows) { without_platform(text) } else { text.into() }
}

/// The golden files have forward slashes and a command for a POSIX shell. This removes the slashes,
/// and masks the words that differ in PowerShell. The folder and lychee's options are still compared.
fn without_platform(text: &str) -> String {
    const BY_SHELL: [(&str, &str, &str); 3] = [
        (r#""command\":\"cd "#, r#""command\":\"Set-Location -LiteralPath '"#, "<enter> "),
        (" && lychee --", "' -ErrorAction Stop; lychee --", " <then> lychee --"),
        ("Run the command in a terminal.", "Run the command in PowerShell.", "Run it in <shell>."),
    ];
    let mut text = text.to_owned();
    for (posix, powershell, mask) in BY_SHELL {
        text = text.replace(posix, mask).replace(powershell, mask);
    }
    text.replace(['/', '\\'], "")
}

/// This runs on every system, so that the comparison for Windows is tested without Windows.
#[test]
fn on_windows_only_the_words_of_the_shell_are_masked() {
    let golden = project("protocol-fixtures/demo-reshape/1-shaping.responses.jsonl");
    let golden = fs::read_to_string(golden).unwrap();
    let posix = golden.lines().find(|line| line.contains("lychee --")).unwrap();
    let powershell = posix
        .replace(
            "cd <demo>/state/exports &&",
            r"Set-Location -LiteralPath '<demo>\\\\state\\\\exports' -ErrorAction Stop;",
        )
        .replace("a terminal", "PowerShell");
    assert!(powershell.contains("Set-Location") && powershell.contains("in PowerShell"));
    assert_eq!(without_platform(&powershell), without_platform(posix));
    for part in ["count", "exports' ", "--verbose", "Exit code 2", "run-lychee"] {
        let changed = powershell.replace(part, &format!("other-{part}"));
        assert_ne!(without_platform(&changed), without_platform(posix), "{part}");
    }
}

#[test]
fn every_response_is_as_recorded() {
    let is_update = std::env::var_os("UPDATE_FIXTURES").is_some();
    let mut differing = Vec::new();
    for story in entries(&project("protocol-fixtures")) {
        let world = World::new();
        world.install(&story.join("home"), ".");
        for step in steps(&story) {
            let golden = format!("{step}.responses.jsonl");
            let expected = fs::read_to_string(&golden).unwrap_or_default();
            let actual = replay(&world, &story, &step);
            if actual == comparable(&expected) {
                continue;
            }
            let (old, new) = (indented(&comparable(&expected)), indented(&actual));
            let difference = similar::TextDiff::from_lines(&old, &new);
            // Straight to the stream: the harness hides what a passing test prints.
            writeln!(io::stderr(), "{}", difference.unified_diff().header(&golden, "now")).unwrap();
            if is_update {
                fs::write(&golden, &actual).unwrap();
            } else {
                differing.push(golden);
            }
        }
    }
    assert!(differing.is_empty(), "these differ as shown above: {differing:#?}");
}

#[test]
fn every_tool_prompt_and_error_code_has_its_fixtures() {
    let mut seen = BTreeSet::new();
    for step in entries(&project("protocol-fixtures")).iter().flat_map(|story| steps(story)) {
        let messages = |kind| {
            let bytes = fs::read(format!("{step}.{kind}.jsonl")).unwrap();
            bytes
                .split(|byte| *byte == b'\n')
                .filter_map(|line| serde_json::from_slice(line).ok())
                .collect::<Vec<Value>>()
        };
        let requests = messages("requests");
        for response in messages("responses") {
            let failed = !response["error"].is_null() || response["result"]["isError"] == true;
            let asked = requests.iter().find(|request| request["id"] == response["id"]);
            seen.extend(asked.map(|request| (request["params"]["name"].to_string(), failed)));
            seen.insert((response["error"]["code"].to_string(), true));
        }
    }
    let world = World::new();
    let mut client = world.start();
    let tools = column(&client.method("tools/list")["tools"], "name");
    let prompts = column(&client.method("prompts/list")["prompts"], "name");
    let needed = (tools.iter().chain(&prompts).map(|name| (name.to_string(), false)))
        .chain(tools.iter().map(|name| (name.to_string(), true)))
        .chain(
            [-32700, -32600, -32601, -32602, -32603, -32022].map(|code| (code.to_string(), true)),
        );
    let missing: Vec<_> = needed.filter(|case| !seen.contains(case)).collect();
    assert!(missing.is_empty(), "no fixture for (name, fails): {missing:?}");
}
