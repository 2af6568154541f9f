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
mod rules;
mod shown;
mod tally;
mod view;

use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Mutex;
use std::thread;

use engine::Engine;
use life::Life;
pub use life::save_a_while_ago;
use tally::Tally;

/// Plays the seeds that `variable` names, or else the `usual` ones, on all cores.
pub fn play_seeds<T: Send>(
    variable: &str,
    usual: Range<u64>,
    play: impl Fn(u64) -> T + Sync + RefUnwindSafe,
) -> Vec<T> {
    let seeds = std::env::var(variable).map_or(usual, |seeds| {
        let (first, end) = seeds.split_once("..").expect("it is a range such as 0..5000");
        first.parse().unwrap()..end.parse().unwrap()
    });
    let (waiting, results) = (Mutex::new(seeds), Mutex::new((Vec::new(), Vec::new())));
    let next_seed = || waiting.lock().unwrap().next();
    let work = || {
        while let Some(seed) = next_seed() {
            let played = std::panic::catch_unwind(|| play(seed));
            let (passed, failed) = &mut *results.lock().unwrap();
            match played {
                Ok(result) => passed.push(result),
                Err(_) => failed.push(seed),
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let (passed, mut failed) = results.into_inner().unwrap();
    failed.sort_unstable();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
    passed
}

/// `engine` starts the real page's engine, if clicks are to be compared.
fn play_all(engine: fn() -> Option<Engine>) {
    let mut total = Tally::default();
    for tally in play_seeds("LIVES", 0..14, |seed| Life::new(seed, engine()).play()) {
        total.absorb(tally);
    }
    println!("{total}");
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
