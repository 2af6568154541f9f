//! Figures, each beside the yardstick that its target is set in.

use std::fs::{self, File};
use std::io::Write;
use std::time::Instant;

use serde::de::IgnoredAny;

use crate::world::{STATE, World};

#[derive(Clone, Copy)]
pub enum Yardstick {
    /// Writing, syncing and renaming state.json's bytes once: for a call that saves.
    Floor,
    /// Parsing them on one core, and keeping nothing: for a call that only computes.
    Skim,
}

pub struct Row {
    pub name: &'static str,
    /// Milliseconds or MiB.
    pub value: f64,
    /// With what it took at the time.
    pub yardstick: Option<(Yardstick, f64)>,
    /// In yardsticks, if it has one.
    pub target: Option<f64>,
}

pub struct Table<'a> {
    world: &'a World,
    pub state: Vec<u8>,
    pub rows: Vec<Row>,
}

impl<'a> Table<'a> {
    /// The yardsticks are of the world's state as it is now.
    pub fn of(world: &'a World) -> Table<'a> {
        Table { world, state: fs::read(world.path(STATE)).unwrap(), rows: Vec::new() }
    }

    /// The speed of a disk and of a shared processor drifts, so each row has its own yardstick.
    pub fn add(
        &mut self,
        name: &'static str,
        yardstick: Yardstick,
        target: impl Into<Option<f64>>,
        measure: impl FnOnce() -> f64,
    ) {
        let before = median(3, |_| self.take(yardstick));
        let value = measure();
        let after = median(3, |_| self.take(yardstick));
        let yardstick = Some((yardstick, (before + after) / 2.0));
        self.rows.push(Row { name, value, yardstick, target: target.into() });
    }

    pub fn add_plain(&mut self, name: &'static str, target: impl Into<Option<f64>>, value: f64) {
        self.rows.push(Row { name, value, yardstick: None, target: target.into() });
    }

    pub fn take(&self, yardstick: Yardstick) -> f64 {
        time(|| match yardstick {
            Yardstick::Skim => _ = serde_json::from_slice::<IgnoredAny>(&self.state).unwrap(),
            Yardstick::Floor => {
                let mut file = File::create(self.world.path("floor.tmp")).unwrap();
                file.write_all(&self.state).and_then(|()| file.sync_all()).unwrap();
                drop(file);
                fs::rename(self.world.path("floor.tmp"), self.world.path("floor")).unwrap();
            }
        })
    }
}

impl Row {
    /// Two cells: the figure in its yardstick, and the target.
    pub fn against_target(&self) -> String {
        let (figure, cell) = match self.yardstick {
            Some((yardstick, ms)) => {
                let unit = match yardstick {
                    Yardstick::Floor => "floors",
                    Yardstick::Skim => "skims",
                };
                (self.value / ms, format!("{:.2} {unit}", self.value / ms))
            }
            None => (self.value, String::new()),
        };
        match self.target {
            Some(target) if figure > target => format!("{cell} | {target}, **missed**"),
            Some(target) => format!("{cell} | {target}"),
            None => format!("{cell} |"),
        }
    }
}

pub fn median(runs: usize, run: impl FnMut(usize) -> f64) -> f64 {
    let mut times: Vec<_> = (0..runs).map(run).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

pub fn time(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64() * 1000.0
}

pub fn rounded(figure: f64) -> String {
    if figure < 10.0 { format!("{figure:.1}") } else { format!("{figure:.0}") }
}
