//! A thousand days of the daily habit, and the repair of a large state.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::table::{Table, Yardstick, median, time};
use crate::world::browser::{Browser, OTHER};
use crate::world::{BINARY, CHROME, Client, NOW_MS, STATE, World, column};

const DAYS: i64 = 1000;
const DAY_MS: i64 = 86_400_000;

pub fn print() {
    println!("| day | `today`, first call, ms | warm, ms | state folder, MB |\n|--:|--:|--:|--:|");
    let mut world = World::with_mess(3000);
    let generated =
        world.write("generated", fs::read(world.path(CHROME).join("Bookmarks")).unwrap());
    let mut chrome = Browser::read(&world, CHROME, &generated);
    assert!(world.call("intake", json!({}))["scanned"].as_u64().unwrap() >= 3000);
    for day in 1..=DAYS {
        let now = NOW_MS + day * DAY_MS;
        let clock = chrono::DateTime::from_timestamp_millis(now).unwrap();
        world.set("BOOKMARKS_LIFECYCLE_NOW", clock.to_rfc3339());
        for number in 0..3 {
            let link = chrome.make(OTHER, "New", &format!("https://new.example/{day}/{number}"));
            chrome.nodes[link].added = Some(now - 1000);
        }
        chrome.save();
        let client = &mut world.start();
        let queue = column(&client.call("today", json!({}))["items"], "id");
        if [1, 10, 100, DAYS].contains(&day) {
            let first = median(21, |_| time(|| drop(world.call("today", json!({})))));
            let warm = median(41, |_| time(|| drop(client.call("today", json!({})))));
            let bytes: usize = world.state_folder().values().map(Vec::len).sum();
            println!("| {day} | {first:.1} | {warm:.1} | {:.1} |", bytes as f64 / 1e6);
        }
        let third = |start| queue.iter().skip(start).step_by(3).collect::<Vec<&Value>>();
        client.call("decide", json!({"ids": third(0), "action": "drop"}));
        client.call("decide", json!({"ids": third(1), "action": "keep", "toFolder": "Kept"}));
        client.call("decide", json!({"ids": third(2), "action": "keep"}));
        chrome.click(&client.call("export_clean", json!({"source": "chrome", "pageOnly": true})));
        client.call("verify_clean", json!({"source": "chrome"}));
    }
}

pub fn print_repair() {
    let world = World::with_mess(100_000);
    world.call("intake", json!({}));
    world.call("today", json!({}));
    let (mut table, mut peak) = (Table::of(&world), 0.0);
    let damaged = table.state[..table.state.len() - 200].to_vec();
    table.add("`--repair` of 100,000 links", Yardstick::Floor, 10.0, || {
        median(5, |_| {
            world.write(STATE, &damaged);
            fs::File::open(world.path(STATE)).unwrap().sync_all().unwrap();
            time(|| peak = peak_mib(world.command(BINARY).arg("--repair")).max(peak))
        })
    });
    table.add_plain("its peak memory, MiB", 250.0, peak);
    for row in table.rows {
        println!("| {} | {:.0} | {} |", row.name, row.value, row.against_target());
    }
}

/// Runs it to its end.
fn peak_mib(command: &mut Command) -> f64 {
    let (mut client, mut peak) = (Client::spawn(command), 0.0);
    while client.process.try_wait().unwrap().is_none() {
        peak = client.peak_mib().unwrap_or(peak);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    assert!(client.receive().starts_with("Repaired"));
    peak
}
