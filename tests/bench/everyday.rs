//! The everyday requests that have a target of their own: rules, folder suggestions and the history.

use std::fs;

use serde_json::{Value, json};

use super::measure::{fill_large_history, repeated, save_in_chrome, timed};
use super::table::Yardstick::Skim;
use super::table::{Table, median, rounded, time};
use crate::world::{CHROME, World, read_json, request};

const RUNS: usize = 7;

pub fn print() {
    println!("| ms | | Beside |\n|---|--:|---|");
    let (plain, with_rules) = first_today(10_000);
    println!(
        "| first `today` after a new save, 10,000 links, 100 rules | {} | {} with no rule |",
        rounded(with_rules),
        rounded(plain)
    );

    let [(small, _, _), (large, skim, peak)] = [10_000, 100_000].map(filing);
    println!(
        "| `view: \"filing\"` for 1,000 of 100,000 links | {} | {:.1} skims, and {:.1} times a tenth of that size; {peak:.0} MiB |",
        rounded(large),
        large / skim,
        large / small
    );

    let world = World::with_mess(3000);
    fill_large_history(&world);
    let floor = median(RUNS, |_| copy_and_like(&world));
    for (name, query) in [("one page", "0000000123456"), ("every page", "visited")] {
        let ms = repeated(
            RUNS,
            &mut world.start(),
            "search_bookmarks",
            json!({"query": query, "in": "history"}),
        );
        println!(
            "| search in a 200 MB history, matching {name} | {} | {:.2} times a copy and a `LIKE` |",
            rounded(ms),
            ms / floor
        );
    }
}

/// Without rules and with them. The last rule is the one that acts, so all are tried.
fn first_today(links: usize) -> (f64, f64) {
    let world = World::with_mess(links);
    let mut client = world.start();
    client.call("intake", json!({}));
    let after_a_save = |first: usize| {
        median(RUNS, |run| {
            save_in_chrome(&world, first + run);
            timed(&mut world.start(), &request("today", json!({})))
        })
    };
    let plain = after_a_save(0);
    for number in (0..100).rev() {
        let conditions = match number {
            0 => json!({"site": "new.example"}),
            _ if number % 2 == 0 => json!({"site": format!("site{number}.example")}),
            _ => json!({"words": format!("word{number}")}),
        };
        let changes = json!([{"toFolder": format!("Filed {number}")}]);
        client.organize(json!({"where": conditions, "changes": changes, "remember": true}));
    }
    let with_rules = after_a_save(RUNS);
    assert_eq!(client.call("overview", json!({}))["rules"][99]["linksFiled"], RUNS);
    (plain, with_rules)
}

/// The time with only the state loaded, so that the call also reads the browser; a skim; and the peak memory.
fn filing(links: usize) -> (f64, f64, f64) {
    let world = World::with_mess(links);
    let path = world.path(CHROME).join("Bookmarks");
    let (mut file, mut loose) = (read_json(&path), Vec::new());
    take_every_hundredth(&mut file["roots"]["other"], &mut 0, &mut loose);
    take_every_hundredth(&mut file["roots"]["bookmark_bar"], &mut 0, &mut loose);
    file["roots"]["other"]["children"].as_array_mut().unwrap().append(&mut loose);
    fs::write(path, serde_json::to_vec_pretty(&file).unwrap()).unwrap();
    world.call("intake", json!({}));

    let (line, mut peak) = (request("browse", json!({"view": "filing"})), f64::NAN);
    let ms = median(RUNS, |_| {
        let mut client = world.start();
        client.call("stats", json!({}));
        let ms = timed(&mut client, &line);
        peak = client.peak_mib().unwrap_or(f64::NAN);
        ms
    });
    let reply = world.call("browse", json!({"view": "filing"}));
    assert!(
        reply["total"].as_u64().unwrap() + reply["unplaced"].as_u64().unwrap()
            >= links as u64 / 100,
        "{reply}"
    );
    let table = Table::of(&world);
    (ms, median(RUNS, |_| table.take(Skim)), peak)
}

fn take_every_hundredth(folder: &mut Value, count: &mut usize, taken: &mut Vec<Value>) {
    let Some(children) = folder["children"].as_array_mut() else { return };
    children.retain_mut(|child| {
        if child["type"] == "folder" {
            take_every_hundredth(child, count, taken);
            return true;
        }
        *count += 1;
        if *count % 100 == 1 {
            taken.push(child.take());
        }
        *count % 100 != 1
    });
}

/// The least that a search must do, since a running browser keeps its history locked.
fn copy_and_like(world: &World) -> f64 {
    time(|| {
        let copy = tempfile::NamedTempFile::new().unwrap();
        fs::copy(world.path(CHROME).join("History"), copy.path()).unwrap();
        let like = "SELECT count(*) FROM urls WHERE url LIKE '%0000000123456%' OR title LIKE '%0000000123456%'";
        let count: i64 = rusqlite::Connection::open(copy.path())
            .unwrap()
            .query_row(like, [], |row| row.get(0))
            .unwrap();
        assert_eq!(count, 1);
    })
}
