//! Nothing is lost: crashes, rivals, full disks and meddling, with real processes.

use std::fs;
use std::time::{Duration, Instant};

use bookmarks_lifecycle::unstable::Random;
use serde_json::{Value, json};

#[cfg(unix)]
use crate::world::Client;
use crate::world::{STATE, World, column, read_json, request};

const LOCK: &str = ".bookmarks-lifecycle/state.json.lock";
const BACKUP: &str = ".bookmarks-lifecycle/state.json.bak";

/// A world with a queue of `count` links, and their ids.
fn queued(links: usize, count: usize) -> (World, Vec<Value>) {
    let mut world = World::with_mess(links);
    world.set("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", count);
    world.set("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", 0);
    world.call("intake", json!({}));
    let ids = column(&world.call("today", json!({}))["items"], "id");
    (world, ids)
}

fn keep(id: &Value) -> Value {
    json!({"ids": [id], "action": "keep"})
}

#[cfg(unix)]
pub fn set_mode(path: &std::path::Path, mode: u32) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

#[cfg(unix)]
pub fn start_unprivileged(world: &World) -> Client {
    Client::spawn(&mut unprivileged(world))
}

/// Permissions do not bind root, so as root this hands the world to another user.
#[cfg(unix)]
pub fn unprivileged(world: &World) -> std::process::Command {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    use std::process::Command;
    const NOBODY: u32 = 65534;
    if world.path("").metadata().unwrap().uid() != 0 {
        return world.command(crate::world::BINARY);
    }
    // Copied by another process: a handle of ours, inherited by a sibling test's child, would block the exec.
    assert!(
        Command::new("cp")
            .arg(crate::world::BINARY)
            .arg(world.path("server"))
            .status()
            .unwrap()
            .success()
    );
    assert!(
        Command::new("chown")
            .args(["-R", &NOBODY.to_string()])
            .arg(world.path(""))
            .status()
            .unwrap()
            .success()
    );
    let mut command = world.command(world.path("server"));
    command.uid(NOBODY).gid(NOBODY);
    command
}

#[test]
fn two_hundred_kills_lose_no_acknowledged_decision_and_block_nobody() {
    let (world, ids) = queued(500, 450);
    let (mut random, mut acknowledged, mut interrupted) = (Random(1), Vec::new(), 0);
    for pair in ids.chunks(2).take(200) {
        let mut client = world.start();
        client.call("stats", json!({}));
        // A wait on the dead process's lock would end in an error here.
        let started = Instant::now();
        client.call("decide", keep(&pair[0]));
        let one_write = started.elapsed();
        assert_eq!(world.state_folder().len(), 2, "litter outlived a write");
        acknowledged.push(&pair[0]);

        client.send(request("decide", keep(&pair[1])));
        std::thread::sleep(one_write * random.below(120) as u32 / 100);
        client.process.kill().unwrap();
        client.process.wait().unwrap();
        let reply = client.receive();
        if reply.ends_with('\n') {
            acknowledged.push(&pair[1]);
        }
        if world.path(LOCK).exists() {
            interrupted += 1;
        }

        let state = world.state();
        assert!(read_json(world.path(BACKUP))["revision"].as_u64() < state["revision"].as_u64());
        assert!(
            acknowledged.iter().all(|id| state["items"][id.as_str().unwrap()]["state"] == "kept")
        );
    }
    println!("{interrupted} of 200 kills came during a write");
    assert!(interrupted > 0);
}

#[test]
fn eight_processes_at_once_lose_no_update_and_drip_once() {
    let mut world = World::with_mess(400);
    world.set("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", 80);
    world.call("intake", json!({}));
    let mut clients: Vec<_> = (0..8).map(|_| world.start()).collect();
    // Every request is sent before any reply is read, so the processes race with no barrier.
    clients.iter_mut().for_each(|client| client.send(request("today", json!({}))));
    clients.iter_mut().for_each(|client| assert!(client.receive().contains(r#"\"count\":80"#)));
    let ids = column(&clients[0].call("today", json!({}))["items"], "id");
    for round in ids.chunks(8) {
        for (client, id) in clients.iter_mut().zip(round) {
            client.send(request("decide", keep(id)));
        }
        for reply in clients.iter_mut().map(|client| client.receive()) {
            assert!(reply.contains(r#"\"ok\":true"#), "{reply}");
        }
    }
    let counts = json!({"inbox": 320, "pending": 0, "watching": 0, "kept": 80, "lapsed": 0});
    assert_eq!(
        (&world.call("stats", json!({}))["counts"], &world.state()["revision"]),
        (&counts, &json!(82))
    );
}

#[test]
fn a_lock_of_the_node_package_is_respected_until_it_is_stale() {
    let (world, ids) = queued(20, 5);
    let lock_aged = |seconds| {
        json!({"pid": 1, "at": (chrono::Utc::now() - Duration::from_secs(seconds)).to_rfc3339()})
            .to_string()
    };
    world.write(LOCK, lock_aged(0));
    let (before, mut client) = (world.state_folder(), world.start());
    client.call("stats", json!({}));
    client.refuses("decide", keep(&ids[0]), "process 1 holds");
    assert_eq!(world.state_folder(), before);
    for (lock, id) in [lock_aged(31), "not JSON".into()].into_iter().zip(&ids) {
        world.write(LOCK, lock);
        assert_eq!(client.call("decide", keep(id))["results"][0]["ok"], true);
        assert!(!world.path(LOCK).exists());
    }
}

#[cfg(unix)]
fn check_a_failed_save(world: &World, mut client: Client, id: &Value) {
    let before = world.state_folder();
    client.refuses("decide", keep(id), "Cannot save");
    assert_eq!(world.state_folder(), before);
    assert_eq!(client.call("stats", json!({}))["counts"]["kept"], 0);
}

/// A limit on file size fails a write halfway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_changes_nothing() {
    let (world, ids) = queued(200, 5);
    let mut command = world.command("/bin/sh");
    command.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$0\"", crate::world::BINARY]);
    check_a_failed_save(&world, Client::spawn(&mut command), &ids[0]);
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_changes_nothing_and_can_still_be_read() {
    let (world, ids) = queued(20, 5);
    set_mode(&world.path(".bookmarks-lifecycle"), 0o500);
    check_a_failed_save(&world, start_unprivileged(&world), &ids[0]);
    set_mode(&world.path(".bookmarks-lifecycle"), 0o700);
}

#[test]
fn an_edit_of_the_same_size_right_after_a_call_is_noticed_and_kept() {
    let (world, ids) = queued(40, 30);
    let mut client = world.start();
    let mut title = "Weather".to_owned();
    for (round, id) in ids.iter().take(20).enumerate() {
        client.call(
            if round % 2 == 0 { "decide" } else { "restore" },
            if round % 2 == 0 { keep(id) } else { json!({"ids": [id]}) },
        );
        let text = fs::read_to_string(world.path(STATE)).unwrap();
        let old = std::mem::replace(&mut title, format!("Edit{round:03}"));
        assert!(text.contains(&old));
        world.write(STATE, text.replace(&old, &title));
        let mut listed =
            |layer| client.text("list_layer", json!({"layer": layer, "detail": "full"}));
        assert!(
            ["inbox", "pending", "kept"].into_iter().any(|layer| listed(layer).contains(&title))
        );
    }
    world.write(STATE, format!("\u{feff}{:#}", world.state()));
    assert_eq!(client.call("stats", json!({}))["counts"]["kept"], 10);
}

#[test]
fn a_newer_broken_or_missing_state_is_refused_and_its_backup_kept() {
    let (world, _) = queued(20, 5);
    let mut client = world.start();
    client.call("stats", json!({}));
    for (text, cause) in [
        (Some(r#"{"items":7,"version":4}"#), "version 4"),
        (Some("{\"version\":3,\n\"items\":{"), "line 2"),
        (Some(""), "line 1"),
        (None, "is missing, but its backup"),
    ] {
        match text {
            Some(text) => drop(world.write(STATE, text)),
            None => fs::remove_file(world.path(STATE)).unwrap(),
        }
        let before = world.state_folder();
        client.refuses("intake", json!({}), cause);
        assert_eq!(world.state_folder(), before);
    }
    world.install(&world.path(BACKUP), STATE);
    assert_eq!(client.call("today", json!({}))["count"], 5);
}

#[test]
fn a_closed_stdout_ends_the_process_quietly() {
    use std::process::Stdio;
    let world = World::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let requests =
        fs::File::open(world.write("requests", (request("stats", json!({})) + "\n").repeat(1000)))
            .unwrap();
    let output = world
        .command(crate::world::BINARY)
        .stdin(requests)
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// On Windows a file that is open cannot be replaced, so this is where a save must wait.
#[test]
fn a_hundred_decisions_succeed_beside_reading_processes() {
    let (world, ids) = queued(300, 100);
    let is_done = std::sync::atomic::AtomicBool::new(false);
    let order = std::sync::atomic::Ordering::Relaxed;
    let failures: Vec<_> = std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let mut reader = world.start();
                while !is_done.load(order) {
                    reader.call("stats", json!({}));
                }
            });
        }
        let mut writer = world.start();
        let replies =
            ids.iter().map(|id| writer.exchange(crate::world::request("decide", keep(id))));
        let failures = replies.filter(|reply| reply["result"]["isError"] == true).collect();
        is_done.store(true, order);
        failures
    });
    assert!(failures.is_empty(), "{failures:?}");
    assert_eq!(world.call("stats", json!({}))["counts"]["kept"], 100);
}
