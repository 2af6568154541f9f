//! Whole lives against a simulated Chromium or Firefox: every changing tool, undo and redo in any
//! order, exports, clicks, edits by hand, and days that pass. The four laws of
//! docs/architecture.md are checked on whole trees as they go.
//!
//! The model keeps its own account from its calls, the replies, the plan and the browser. Of
//! state.json it reads only the items and their histories, and never the ledger (`trees`), which
//! is the thing under test. Wherever it cannot tell what to expect, it counts an exemption.
//!
//! `LIVES=0..5000` plays those seeds in place of the usual few. A failing seed prints its story.

mod again;
mod applying;
mod copies;
mod departures;
mod engine;
mod found;
mod hands;
mod life;
mod listings;
mod replies;
mod requests;
mod returns;
mod shown;
mod tally;
mod view;

use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use engine::Engine;
use life::Life;
use tally::Tally;

fn seeds() -> Range<u64> {
    let seeds = std::env::var("LIVES").unwrap_or("0..14".into());
    let (first, end) = seeds.split_once("..").expect("LIVES is a range such as 0..5000");
    first.parse().unwrap()..end.parse().unwrap()
}

/// Plays the seeds on all cores. `engine` starts the real page's engine, if clicks are to be compared.
fn play_all(engine: fn() -> Option<Engine>) {
    let (waiting, results) = (Mutex::new(seeds()), Mutex::new((Tally::default(), Vec::new())));
    let next_seed = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let played = std::panic::catch_unwind(|| Life::new(seed, engine()).play());
            let (total, failed) = &mut *results.lock().unwrap();
            match played {
                Ok(tally) => total.absorb(tally),
                Err(_) => failed.push(seed),
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let (total, mut failed) = results.into_inner().unwrap();
    failed.sort_unstable();
    println!("{total}");
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    total.check();
}

#[test]
fn the_four_laws_hold_through_whole_lives() {
    play_all(|| None);
}

#[test]
#[ignore = "needs Node"]
fn the_real_engine_does_what_its_imitation_does() {
    play_all(|| Some(Engine::start()));
}
