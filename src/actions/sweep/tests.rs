use serde_json::{Value, json};

use crate::actions::scenario::World;
use crate::collection::lifecycle::decide::Action;

/// Runs the script, drops what `conditions` select, and checks Chrome's wanted tree and what was skipped.
#[track_caller]
fn check(browsers: &str, script: &str, conditions: Value, wanted: &str, skipped: Value) {
    let mut world = World::after(browsers, script);
    let sweep = world.sweep(conditions, Action::Drop, false);
    assert_eq!((&*world.wanted(), json!(sweep.skipped)), (wanted, skipped));
}

fn folder(name: &str) -> Value {
    json!({ "folder": name })
}

#[test]
fn dropping_a_folder_takes_all_that_is_in_it() {
    check("a Old[b c] d", "", folder("Old"), "a d", json!({}));
    check("a Old[b Older[c] Empty[]]", "", folder("Old"), "a", json!({}));
    let but_one = json!({"folder": "Old", "exceptFolders": ["Good"]});
    check("Old[a Good[b]]", "", but_one, "Old[Good[b]]", json!({}));
}

#[test]
fn a_link_that_is_also_elsewhere_is_spared() {
    let one = || json!({"alsoElsewhere": 1});
    check("Old[a b] Work[a#2]", "", folder("Old"), "Old[a] Work[a]", one());
    check("Old[a b] | Work[a]", "", folder("Old"), "Old[a]", one());
    check("a b | a", "", json!({"source": "chrome"}), "a", one());
    check("Old[a a#2] b", "", folder("Old"), "b", json!({}));
}

#[test]
fn a_link_on_the_toolbar_is_dropped_only_if_it_is_asked_for() {
    let start = "Bar[a News[b]] Other[c]";
    check(start, "", json!({"layer": "inbox"}), "Bar[a] Other[]", json!({"onToolbar": 1}));
    check(start, "", json!({"onToolbar": true}), "Bar[News[b]] Other[c]", json!({}));
    check(start, "", folder("Bar"), "Bar[] Other[c]", json!({}));
}

#[test]
fn earlier_decisions_stand() {
    check("Old[a b]", "keep a", folder("Old"), "Old[a]", json!({"alreadyDecided": 1}));
    check("Old[a b]", "watch a", folder("Old"), "Old[a]", json!({"watching": 1}));
    let start = "Old[a Safe[b]]";
    check(start, "protect Safe", folder("Old"), "Old[Safe[b]]", json!({"protected": 1}));
    check("a", "", json!({"ids": ["nonsense"]}), "a", json!({"notFound": 1}));
}

#[test]
fn redecide_overrules_a_keep() {
    let mut world = World::after("Old[a b] c", "keep a");
    assert_eq!(world.sweep(folder("Old"), Action::Drop, true).items.len(), 2);
    assert_eq!(world.wanted(), "c");
}
