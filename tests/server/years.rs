//! Decisions outlast a new computer, a wrong clock and a damaged file.

use std::fs;
use std::process::Output;

use bookmarks_lifecycle::unstable::Random;
use serde_json::{Value, json};

use super::tree::Story;
use crate::world::browser::{Browser, OTHER, TOOLBAR, url};
use crate::world::page::page_plan;
use crate::world::{BINARY, CHROME, NOW, STATE, World, column};

const FOLDER: &str = ".bookmarks-lifecycle";
const BACKUP: &str = ".bookmarks-lifecycle/state.json.bak";
const RENAMED: &str = ".config/google-chrome/Profile 1";

fn warns(reply: &Value, text: &str) -> bool {
    reply["warnings"].to_string().contains(text)
}

fn at(story: &mut Story, time: &str) {
    story.world.set("BOOKMARKS_LIFECYCLE_NOW", time);
    story.client = story.world.start();
}

fn repair(world: &World) -> Output {
    world.command(BINARY).arg("--repair").output().unwrap()
}

/// The same bookmarks in a profile that was made at another time.
fn made_anew(mut chrome: Browser, world: &World, profile: &str) -> Browser {
    for root in [TOOLBAR, OTHER] {
        chrome.nodes[root].added = Some(1_790_000_000_000);
    }
    chrome.renew_ids();
    chrome.profile = world.path(profile);
    chrome.save();
    chrome
}

#[test]
fn on_a_new_computer_waiting_changes_apply_and_applied_ones_can_be_undone() {
    for profile in [RENAMED, CHROME] {
        let mut old = Story::with("a b Work[c d e] f g");
        let applied = [old.drop("a"), old.file("c", "Job")];
        old.apply();
        let waiting = [old.drop("d"), old.file("f", "Work")];
        old.client.export("chrome");

        let world = World::new();
        world.install(&old.world.path(FOLDER), FOLDER);
        // The browser's sync has brought little yet.
        for tree in ["", "g"] {
            made_anew(Browser::of(&world, profile, tree), &world, profile);
            assert_eq!(world.call("intake", json!({}))["sourceGoneMarked"], 0);
        }
        let mut story =
            Story { chrome: made_anew(old.chrome, &world, profile), client: world.start(), world };
        let intake = story.intake();
        assert!(warns(&intake, "inherits") && intake["added"] == 0, "{intake}");
        assert_eq!(story.apply(), "b Work[e f] g Job[c]");
        applied.iter().chain(&waiting).rev().for_each(|batch| drop(story.undo(batch)));
        assert_eq!(story.apply(), "a b Work[c d e] f g");
        assert_eq!(story.intake()["warnings"], json!([]));
    }
}

#[test]
fn a_renamed_profile_inherits_and_its_old_page_is_withdrawn() {
    let mut story = Story::with("a b c d");
    story.drop("a");
    let export = story.client.export("chrome");
    story.chrome.profile = story.world.path(RENAMED);
    fs::rename(story.world.path(CHROME), &story.chrome.profile).unwrap();
    assert!(warns(
        &story.client.call("intake", json!({"source": "chrome"})),
        "chrome:Profile 1 holds most"
    ));
    assert_eq!(page_plan(&export)["withdrawn"], true);
    assert_eq!(story.apply(), "b c d");
}

#[test]
fn two_computers_that_share_a_state_are_two_sources() {
    let mut story = Story::with("a b c d");
    let batch = story.drop("a");
    story.apply();
    let first = story.chrome.clone();
    story.chrome = made_anew(Browser::of(&story.world, CHROME, "x y z b"), &story.world, CHROME);
    let intake = story.intake();
    assert_eq!((&intake["sourceGoneMarked"], &intake["warnings"]), (&json!(0), &json!([])));
    assert!(story.client.call("today", json!({}))["warnings"].is_null());
    story.undo(&batch);
    story.drop("x");
    story.chrome.click(&story.client.export(intake["sources"][0]["id"].as_str().unwrap()));
    assert_eq!(story.chrome.shape(), "y z b");

    story.chrome = first;
    story.chrome.save();
    assert_eq!(story.intake()["sources"][0]["id"], "chrome:Default");
    assert_eq!(story.apply(), "a b c d");
}

#[test]
fn an_older_state_that_comes_back_destroys_nothing() {
    let mut story = Story::with("a b c d");
    story.client.export("chrome");
    let older = fs::read(story.world.path(STATE)).unwrap();
    story.drop("a b");
    let export = story.client.export("chrome");
    story.world.write(STATE, older);
    for _ in 0..2 {
        assert!(warns(&story.client.call("stats", json!({})), "state.newer.json"));
        story.drop("c");
    }
    assert_eq!(page_plan(&export)["withdrawn"], true);

    // The person chooses the newer one, after a page was made of the other.
    let export = story.client.export("chrome");
    let newer = story.world.path(FOLDER).join("state.newer.json");
    fs::rename(newer, story.world.path(STATE)).unwrap();
    assert!(story.client.call("stats", json!({}))["warnings"].is_null());
    assert_eq!(page_plan(&export)["withdrawn"], true);
    story.world.write(".bookmarks-lifecycle/state (conflicted copy).json", "");
    assert!(warns(&story.client.call("stats", json!({})), "conflicted copy"));
    assert_eq!(story.apply(), "c d");
}

#[test]
fn a_receipt_from_the_lost_future_is_not_that_of_the_next_plan() {
    let mut story = Story::with("a b c d");
    story.client.export("chrome");
    let older = fs::read(story.world.path(STATE)).unwrap();
    story.drop("a");
    story.apply();
    story.world.write(STATE, older);
    story.drop("b");
    assert_eq!(story.apply(), "c d");
}

fn watch(story: &mut Story, word: &str) {
    let ids = story.ids(word);
    story.client.sweep(json!({"ids": ids}), "watch");
}

fn time_left(story: &mut Story, layer: &str) -> Vec<Value> {
    column(&story.client.call("list_layer", json!({"layer": layer}))["items"], "remainingMs")
}

#[test]
fn one_day_in_the_future_is_taken_back() {
    let mut story = Story::with("a b c d e f");
    story.world.set("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", 2);
    at(&mut story, NOW);
    watch(&mut story, "f");
    let before = ["inbox", "pending", "watching"].map(|layer| time_left(&mut story, layer));
    at(&mut story, "2036-12-28T09:00:00Z");
    assert_eq!(story.client.call("stats", json!({}))["counts"]["lapsed"], 3);
    at(&mut story, NOW);
    assert!(warns(&story.client.call("stats", json!({})), "run ahead, to 2036-12-28"));
    assert_eq!(["inbox", "pending", "watching"].map(|layer| time_left(&mut story, layer)), before);
    assert!(story.client.call("stats", json!({}))["warnings"].is_null());

    at(&mut story, "2037-01-01T09:00:00Z");
    watch(&mut story, "e");
    at(&mut story, NOW);
    assert_eq!(time_left(&mut story, "watching"), [before[2][0].clone(), before[2][0].clone()]);
}

#[test]
fn a_clock_that_is_behind_moves_nothing_and_its_watch_is_named() {
    let mut story = Story::with("a b c");
    watch(&mut story, "a");
    at(&mut story, "2001-01-01T09:00:00Z");
    let today = story.client.call("today", json!({}));
    assert!(warns(&today, "clock says 2001-01-01") && today["count"] == 0, "{today}");
    watch(&mut story, "b");
    assert_eq!(time_left(&mut story, "watching"), [30 * 86_400_000_u64; 2]);
    at(&mut story, NOW);
    let today = story.client.call("today", json!({}));
    assert_eq!(
        (column(&today["dueSoon"], "url"), &today["count"]),
        (vec![json!(url("b"))], &json!(1))
    );
}

#[test]
fn after_days_in_the_future_the_right_clock_is_believed_in_the_end() {
    let mut story = Story::with("a b c");
    for (word, time) in [("a", "2036-01-01T09:00:00Z"), ("b", "2036-01-03T09:00:00Z")] {
        at(&mut story, time);
        watch(&mut story, word);
    }
    let counts = [1, 2, 3, 4].map(|day| {
        at(&mut story, &format!("2027-01-0{day}T09:00:00Z"));
        story.client.call("today", json!({}))["count"].take()
    });
    assert_eq!(counts, [0, 0, 0, 1]);
}

#[test]
fn repair_keeps_every_item_whose_line_is_whole() {
    let mut story = Story::with("é Work[a b c d e] f g h i j");
    story.file("a b", "Job");
    story.drop("c f j");
    let (world, mut random) = (&story.world, Random(24));
    let [sound, backup] = [STATE, BACKUP].map(|file| fs::read(world.path(file)).unwrap());
    let items = world.state()["items"].take();
    let mut repairs = 0;
    for round in 0..200 {
        let (mut bytes, place) = (sound.clone(), random.below(sound.len()));
        if round % 2 == 0 {
            bytes.truncate(place);
        } else {
            let end = (place + 1 + random.below(40)).min(bytes.len());
            bytes[place..end]
                .fill_with(|| [0, 0xff, b'"', b'{', b'}', b'\n', b'x'][random.below(7)]);
        }
        world.write(STATE, &bytes);
        let output = repair(world);
        assert!(output.status.success(), "{round}: {output:?}");
        let mended = world.state()["items"].take();
        let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| str::from_utf8(line).ok());
        let whole =
            lines.filter(|line| str::from_utf8(&sound).unwrap().lines().any(|it| it == *line));
        for id in whole.filter_map(|line| line.strip_prefix('"')?.split('"').next()) {
            let mut item = mended[id].clone();
            // With the first line lost, a drop has yet to be matched to the browser's copies again.
            item.pointer_mut("/changes/drops/0")
                .and_then(|it| it.as_object_mut()?.remove("unread"));
            assert_eq!(item, items[id], "{round}");
        }
        assert_eq!(mended.as_object().unwrap().len(), 11, "{round}");
        assert_eq!(fs::read(world.path(BACKUP)).unwrap(), backup, "{round}");
        if output.stdout.starts_with(b"Repaired") {
            repairs += 1;
            let set_aside = world.path(FOLDER).join("damaged-2026-12-28.json");
            assert_eq!(fs::read(&set_aside).unwrap(), bytes);
            fs::remove_file(set_aside).unwrap();
        }
        assert!(world.call("history", json!({}))["warnings"].is_null());
    }
    assert!(repairs > 180);
}

#[test]
fn a_repair_keeps_the_last_sweep_and_it_still_reaches_the_browser() {
    let cut_end: fn(&mut Vec<u8>) = |bytes| bytes.truncate(bytes.len() - 200);
    let spoil_start: fn(&mut Vec<u8>) = |bytes| bytes[60..90].fill(0);
    for (damage, left) in [(cut_end, "c d"), (spoil_start, "c")] {
        let mut story = Story::with("a b c d");
        let batch = story.drop("a b d");
        let mut bytes = fs::read(story.world.path(STATE)).unwrap();
        damage(&mut bytes);
        story.world.write(STATE, bytes);
        story.client.refuses("stats", json!({}), "--repair");
        assert!(repair(&story.world).status.success());
        // The link that lost its drop times out, which is no verdict.
        for time in [NOW, "2026-12-30T09:00:00Z"] {
            at(&mut story, time);
            story.client.call("today", json!({}));
        }
        assert_eq!(story.apply(), left);
        story.undo(&batch);
        assert_eq!(story.apply(), "a b c d");
    }
}

#[test]
fn repair_leaves_alone_what_is_sound_newer_or_hopeless() {
    let world = Story::with("a").world;
    let sound = fs::read(world.path(STATE)).unwrap();
    let newer = String::from_utf8_lossy(&sound[..300]).replace("\"version\":3", "\"version\":4");
    for (bytes, said) in [
        (&sound[..], "nothing to repair"),
        (newer.as_bytes(), "version 4"),
        (b"{", "No undamaged link is left"),
    ] {
        world.write(STATE, bytes);
        let (before, output) = (world.state_folder(), repair(&world));
        assert!(String::from_utf8([output.stdout, output.stderr].concat()).unwrap().contains(said));
        assert_eq!((output.status.success(), world.state_folder()), (bytes == sound, before));
    }
}

#[test]
fn a_state_that_is_out_of_reach_is_no_first_run() {
    let world = World::new();
    world.write(".bookmarks-lifecycle/.state.json.icloud", "");
    world.start().refuses("intake", json!({}), "iCloud");
    #[cfg(unix)]
    for (target, cause) in [("unmounted", "symbolic link"), (FOLDER, "Check the permissions")] {
        let world = World::new();
        std::os::unix::fs::symlink(world.path(target), world.path(FOLDER)).unwrap();
        world.start().refuses("stats", json!({}), cause);
        assert!(!repair(&world).status.success());
    }
}

#[test]
fn where_nothing_can_be_saved_the_figures_are_still_given() {
    let mut story = Story::with("a b");
    // Unlike a folder's mode, this stops root too.
    fs::create_dir(story.world.path(".bookmarks-lifecycle/state.json.lock")).unwrap();
    let stats = story.client.call("stats", json!({}));
    assert!(warns(&stats, "Cannot save") && stats["counts"]["inbox"] == 2, "{stats}");
    assert_eq!(story.client.call("list_layer", json!({"layer": "inbox"}))["total"], 2);
}

#[test]
fn an_export_reuses_the_last_files_and_says_when_there_are_too_many() {
    let mut story = Story::with("a b");
    let first = story.client.export("chrome");
    at(&mut story, "2026-12-29T09:00:00Z");
    let second = story.client.export("chrome");
    let exports = story.world.path(".bookmarks-lifecycle/exports");
    assert_eq!((&second["path"], fs::read_dir(&exports).unwrap().count()), (&first["path"], 3));
    story.drop("a");
    fs::File::create(exports.join("old")).unwrap().set_len(200_000_001).unwrap();
    let third = story.client.export("chrome");
    assert!(third["path"] != first["path"] && third["backupPath"] == first["backupPath"]);
    assert!(warns(&third, "safe to delete") && !warns(&second, "safe to delete"));
}

#[test]
fn dropped_links_that_a_restored_profile_brings_back_go_with_one_sweep() {
    let mut story = Story::with("a b c d e f g");
    let before = story.chrome.clone();
    story.drop("a b c d e f");
    story.apply();
    story.chrome = before;
    story.chrome.save();
    let check = story.verify();
    assert!(check["leftByYou"]["count"] == 6 && check.to_string().contains("redecide"), "{check}");
    assert_eq!(story.client.call("overview", json!({}))["droppedButBack"], 6);
    let again = json!({"layer": "lapsed", "decidedSince": "2000"});
    story.client.confirmed("sweep", json!({"where": again, "action": "drop", "redecide": true}));
    assert_eq!(story.apply(), "g");
}

#[test]
fn a_masked_url_is_never_saved() {
    let mut story = Story::with("a");
    let masked = "https://a.example/feed?private_token=***";
    story.client.refuses("save_links", json!({"links": [{"url": masked}]}), "hid its secret");
    let change = json!({"changes": [{"ids": story.ids("a"), "url": masked}]});
    story.client.refuses("organize", change, "hid its secret");
}

#[test]
fn a_date_in_where_is_the_local_day() {
    let mut story = Story::with("a b");
    at(&mut story, "2026-12-29T08:00:00+11:00");
    story.drop("a");
    assert_eq!(
        story.client.call("browse", json!({"where": {"decidedSince": "2026-12-29"}}))["total"],
        1
    );
}

#[test]
fn a_clock_that_was_taken_for_the_right_one_ends_no_watch() {
    let mut story = Story::with("a b");
    at(&mut story, "2027-06-01T09:00:00Z");
    watch(&mut story, "a");
    let before = time_left(&mut story, "watching");
    at(&mut story, "2027-02-01T09:00:00Z");
    story.client.call("stats", json!({}));
    at(&mut story, "2027-06-01T09:00:00Z");
    assert_eq!(time_left(&mut story, "watching"), before);
}

#[test]
fn once_a_clock_that_was_behind_has_caught_up_every_deadline_is_what_it_was() {
    for wrong_days in [&["01-15"][..], &["01-15", "01-17"]] {
        let mut story = Story::with("a b c");
        at(&mut story, "2027-02-01T09:00:00Z");
        watch(&mut story, "a");
        story.client.call("today", json!({}));
        for (number, day) in wrong_days.iter().enumerate() {
            at(&mut story, &format!("2027-{day}T09:00:00Z"));
            let stats = story.client.call("stats", json!({}));
            assert!(number > 0 || warns(&stats, "cannot tell whether"), "{stats}");
        }
        at(&mut story, "2027-02-02T08:00:00Z");
        assert_eq!(time_left(&mut story, "watching"), [(29 * 24 + 1) * 3_600_000_u64]);
        assert_eq!(time_left(&mut story, "pending"), [3_600_000; 2]);
    }
}

#[test]
fn an_export_names_a_drop_that_a_repair_recovered_from_the_backup() {
    let mut story = Story::with("a b c d");
    let batch = story.drop("d");
    story.undo(&batch);
    let bytes = fs::read(story.world.path(STATE)).unwrap();
    story.world.write(STATE, &bytes[..bytes.len() - 200]);
    assert!(repair(&story.world).status.success());
    let export = story.client.export("chrome");
    assert!(warns(&export, "recovered from the backup") && warns(&export, &url("d")), "{export}");
    let ids = story.ids("d");
    story.client.call("restore", json!({"ids": ids}));
    assert!(story.client.export("chrome")["warnings"].is_null());
    assert_eq!(story.apply(), "a b c d");
}

#[test]
fn repairing_an_older_state_keeps_the_newer_backup_and_a_repair_says_what_is_lost() {
    let mut story = Story::with("a b c d");
    story.drop("a d");
    let older = fs::read(story.world.path(STATE)).unwrap();
    story.world.write(STATE, &older[..older.len() - 200]);
    let said = String::from_utf8(repair(&story.world).stdout).unwrap();
    assert!(
        said.contains("sweep with a count of 2, of which only 1 could be confirmed as intact"),
        "{said}"
    );
    ["b", "c", "d"].iter().for_each(|word| drop(story.drop(word)));
    story.world.write(STATE, &older[..older.len() - 200]);
    assert!(String::from_utf8(repair(&story.world).stdout).unwrap().contains("state.newer.json"));
}
