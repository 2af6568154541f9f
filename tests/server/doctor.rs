//! `--doctor` names each problem with its remedy, changes nothing, and quotes no bookmark.

use serde_json::json;

use crate::world::{BINARY, CHROME, EDGE, STATE, World, snapshot};

fn with_a_bookmark() -> World {
    let world = World::new();
    world.chromium(CHROME, &[("Hushed title", "https://hushed.example/")]);
    world
}

#[track_caller]
fn assert_reports(world: &World, code: i32, phrases: &[&str]) {
    let before = snapshot(&world.path(""));
    let output = world.command(BINARY).arg("--doctor").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(code), "{report}");
    for phrase in phrases.iter().chain(&["claude mcp add"]) {
        assert!(report.contains(phrase), "{phrase} is not in\n{report}");
    }
    assert!(!report.to_lowercase().contains("hushed"), "{report}");
    assert_eq!(snapshot(&world.path("")), before);
}

#[test]
fn a_sound_computer_has_no_problem() {
    let world = with_a_bookmark();
    assert_reports(&world, 0, &["chrome:Default has 1 bookmark", "No links are stored yet"]);
    world.call("intake", json!({}));
    assert_reports(&world, 0, &["holds 1 link", "No problem was found"]);
}

#[test]
fn every_problem_is_named_in_one_report() {
    let mut world = with_a_bookmark();
    world.write(STATE, r#"{"version":3,"items":"https://hushed.example/"}"#);
    world.write(".bookmarks-lifecycle/state (conflicted copy).json", "{}");
    world.write(&format!("{EDGE}/Bookmarks"), r#"{"roots": {"other": {"name": "Hushed"#);
    world.set("BOOKMARKS_LIFECYCLE_PENDING_HOURS", "soon");
    world.set("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", "lots");
    world.set("CHROMIUM_BOOKMARKS_PATH", "${PROFILE}");
    world.set("BOOKMARKS_LIFECYCLE_APPLY_DIR", world.write("a-file", "").display());
    let phrases = [
        "APPLY_DIR",
        "chrome:Default has 1 bookmark",
        "edge:Default failed (corrupt)",
        "--repair",
        "conflicted copy",
        "PENDING_HOURS",
        "DRIP_PER_DAY",
        "CHROMIUM_BOOKMARKS_PATH",
        "Found 7 problems",
    ];
    assert_reports(&world, 1, &phrases);
}

#[test]
fn a_computer_without_a_browser_or_a_usable_state_folder_is_told_what_to_set() {
    let mut world = World::new();
    world.set("BOOKMARKS_LIFECYCLE_STATE_DIR", world.write("a-file", "").display());
    assert_reports(&world, 1, &["BOOKMARKS_LIFECYCLE_SOURCES", "Found 2 problems"]);
}

#[test]
fn an_invalid_variable_is_one_problem_and_leaves_the_others_in_force() {
    let mut world = World::new();
    world.chromium("elsewhere", &[("Hushed title", "https://hushed.example/")]);
    world.set("CHROMIUM_BOOKMARKS_PATH", world.path("elsewhere").display());
    world.set("BOOKMARKS_LIFECYCLE_SOURCES", "${EXPORTS}");
    world.set("BOOKMARKS_LIFECYCLE_STATE_DIR", "${HOME}/state");
    assert_reports(&world, 1, &["has 1 bookmark", "Not checked", "Found 2 problems"]);
}

#[cfg(unix)]
#[test]
fn a_state_folder_that_cannot_be_made_is_a_problem() {
    use super::faults::{set_mode, unprivileged};
    let world = with_a_bookmark();
    let mut command = unprivileged(&world);
    set_mode(&world.path(""), 0o555);
    let output = command.arg("--doctor").output().unwrap();
    set_mode(&world.path(""), 0o755);
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(report.contains("Nothing can be saved") && report.contains("1 problem"), "{report}");
}
