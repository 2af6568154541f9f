use serde_json::{Value, json};

use super::*;
use crate::collection::lifecycle::decide::Action;
use crate::collection::lifecycle::scenario::{Scenario, random_nodes, scan};
use crate::collection::lifecycle::{LapsedBy, Layer};
use crate::model::Timestamp;
use crate::model::random::Random;

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/state").join(name))
        .unwrap()
}

fn open(text: &str) -> State {
    decode::whole(text, Path::new("")).unwrap()
}

/// Serialises every item anew.
fn saved(state: &State) -> String {
    let mut bytes = Vec::new();
    Lines::default().write(&mut bytes, state, Path::new("")).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn rewritten(text: &str) -> Value {
    serde_json::from_str(&saved(&open(text))).unwrap()
}

#[test]
fn any_state_survives_a_save_and_a_load_by_lines_and_whole() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..60 {
        let mut random = Random(seed);
        let (mut story, mut lines) =
            (Scenario::with(random_nodes(&mut random, 0)), Lines::default());
        for _ in 0..30 {
            if random.chance(15) {
                story.intake(&[scan(
                    random.pick(&["chrome", "edge"]),
                    random_nodes(&mut random, 0),
                )]);
            }
            story.step(&mut random);
            let mut bytes = Vec::new();
            lines = lines.write(&mut bytes, &story.state, file.path()).unwrap();
            fs::write(&file, &bytes).unwrap();
            story.state.commit();
            let text = saved(&story.state);
            assert_eq!(bytes, text.as_bytes(), "seed {seed}");

            let (streamed, streamed_lines) = lines::read(text.as_bytes()).unwrap();
            for loaded in [&streamed, &open(&text)] {
                assert_eq!(
                    (&loaded.header, loaded.items()),
                    (&story.state.header, story.state.items()),
                    "seed {seed}"
                );
            }
            if random.chance(30) {
                (story.state, lines) = (streamed, streamed_lines);
            }
        }
    }
}

#[test]
fn every_sample_of_version_3_opens_whole() {
    for name in ["v3.json", "v3-changes.json", "v3-trees.json", "v3-node.json"] {
        let mut again = rewritten(&sample(name));
        let mut original: Value = serde_json::from_str(&sample(name)).unwrap();
        let fields = original.as_object_mut().unwrap();
        let lists = ["recentBatches", "earlierBatches"].map(|key| fields.remove(key));
        let batches = lists.iter().flatten().flat_map(|list| list.as_array().unwrap());
        let oldest_first: Vec<_> = batches.rev().cloned().collect();
        if !oldest_first.is_empty() {
            fields.insert("batches".into(), oldest_first.into());
        }
        if name == "v3-node.json" {
            let undo = again["items"]["0f115db062b7c0dd"]["history"][3].as_object_mut().unwrap();
            assert_eq!(undo.remove("undoOf"), Some(json!("0f115db062b7c0dd#2")));
        }
        assert!(again == original, "{name} has changed");
    }
}

#[test]
fn versions_1_and_2_migrate_to_the_same_state() {
    let migrated = rewritten(&sample("v1.json"));
    assert_eq!(migrated, rewritten(&sample("v2.json")));
    let item = &migrated["items"]["first"];
    assert_eq!(
        (&migrated["version"], &item["history"][2]["eventId"]),
        (&json!(3), &json!("first#2"))
    );
    assert_eq!((item.get("folder"), item.get("source")), (Some(&Value::Null), None));
}

#[test]
fn unknown_fields_and_odd_ids_survive_at_every_level() {
    let mut file = rewritten(&sample("v2.json"));
    for place in ["", "/items/first", "/items/first/sources/0", "/items/first/history/1"] {
        file.pointer_mut(place).unwrap()["future"] = json!({"deep": [1, 0.1, null]});
    }
    file["items"]["first"]["history"][1]["eventId"] = json!("an odd id");
    file["items"]["first"]["history"][1]["by"] = json!("another program");
    assert_eq!(rewritten(&file.to_string()), file);
}

#[test]
fn a_note_edited_by_hand_comes_back_after_a_decision_is_undone() {
    let mut story = Scenario::with_pending("a");
    let text = saved(&story.state).replace(r#""note":null"#, r#""note":"mine""#);
    story.state = open(&text);
    story.decide("a", Action::Keep, Some("theirs"));
    story.state = open(&saved(&story.state));
    story.undo_event("a", 2, false);
    assert_eq!(story.item("a").note.as_deref(), Some("mine"));
}

#[test]
fn an_undo_by_the_node_package_does_not_turn_a_time_out_into_a_drop() {
    let event = |state, by, note: Option<&str>| json!({"state": state, "at": Timestamp(1), "by": by, "note": note});
    let history = [
        event("pending", "drip", None),
        event("lapsed", "expiry", None),
        event("pending", "user", None),
        event("lapsed", "user", Some("undo of a#2")),
    ];
    let file = json!({"items": {"a": {"url": "x:", "state": "lapsed", "enteredStateAt": Timestamp(1), "history": history}}});
    let state = open(&file.to_string());
    assert_eq!(
        (state.item(0).layer, state.item(0).lapsed_by()),
        (Layer::Lapsed, Some(LapsedBy::Expiry))
    );
}

#[test]
fn streaming_a_mutated_file_never_accepts_what_the_general_parser_reads_otherwise() {
    let (original, mut random, mut accepted) = (sample("v3.json"), Random(1), 0);
    for _ in 0..1500 {
        let mut bytes = original.clone().into_bytes();
        let at = random.below(bytes.len());
        bytes.splice(
            at..(at + random.below(3)).min(bytes.len()),
            random.pick(&["\n", " ", "}", ",", "9", "", "\t", "\"", "\\"]).bytes(),
        );
        if let Some((streamed, _)) = lines::read(&bytes[..]) {
            assert_eq!(streamed.items(), open(str::from_utf8(&bytes).unwrap()).items());
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}
