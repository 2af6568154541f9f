//! Finding and reading browsers and export files. Nothing here may write to, lock,
//! or add a file beside anything that a browser owns.

mod browsers;
mod bundle;
mod database;
mod discover;
mod failure;
mod files;
mod firefox_profiles;
mod formats;
mod history;

mod places;
mod read;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use browsers::is_known_browser;
pub use discover::{Found, everything as discover};
pub use history::{Usage, all_visits};

use crate::disk::stamp::Stamp;
use crate::model::{Failure, Reading, Scan, Source, Text};

/// Reads sources, and remembers each for as long as its files are unchanged.
#[derive(Default)]
pub struct Sources {
    readings: HashMap<PathBuf, (Stamps, Arc<Reading>)>,
    usages: HashMap<PathBuf, (Stamps, Usage)>,
}

struct Stamps(Vec<Stamp>);

impl Stamps {
    fn of(files: &[PathBuf]) -> Stamps {
        Stamps(files.iter().map(|file| Stamp::of(file)).collect())
    }

    fn vouch_for(&self, later: &Stamps) -> bool {
        self.0.len() == later.0.len() && self.0.iter().zip(&later.0).all(|(a, b)| a.vouches_for(b))
    }
}

impl Sources {
    pub fn scan(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        sources.into_iter().map(|source| Scan { outcome: self.read(&source), source }).collect()
    }

    fn read(&mut self, source: &Source) -> Result<Arc<Reading>, Failure> {
        let stamps = Stamps::of(&read::files_of(source));
        let cached = self.readings.remove(&source.path).filter(|(old, _)| old.vouch_for(&stamps));
        let reading = match cached {
            Some((_, reading)) => reading,
            None => Arc::new(read::read(source)?),
        };
        self.readings.insert(source.path.clone(), (stamps, reading.clone()));
        Ok(reading)
    }

    /// What a source's history says of `urls`, and perhaps of others asked about before.
    pub fn usage(&mut self, source: &Source, urls: &[Text]) -> Result<&Usage, Failure> {
        let stamps = Stamps::of(&history::files_of(source));
        let cached = self.usages.remove(&source.path).filter(|(old, _)| old.vouch_for(&stamps));
        let mut usage = cached.map(|(_, usage)| usage).unwrap_or_default();
        usage.look_up(source, urls)?;
        Ok(&self.usages.entry(source.path.clone()).or_insert((stamps, usage)).1)
    }
}

/// Any bytes as the file of an import.
#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    let mut log = formats::ParseLog::default();
    let tree = match bytes.starts_with(bundle::ZIP_MAGIC) {
        true => bundle::unzip(std::io::Cursor::new(bytes), &mut log),
        false => formats::parse_any(bytes, &mut log),
    };
    let _ = tree.map(|tree| log.into_reading(tree));
}
