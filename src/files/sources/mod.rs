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

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;

pub use browsers::is_known_browser;
pub use discover::{FoundSources, everything as discover};
pub use failure::{access_advice, own_path};
pub use firefox_profiles::folder_for_new_bookmarks;
pub use history::{Usage, all_visits, each_page_visited};
pub use read::saves_late;

use super::disk::stamp::FileStamp;
use crate::model::{Failure, Reading, Scan, Source, SourceKind, Text, Timestamp};

/// Reads sources, and remembers each for as long as its files are unchanged.
#[derive(Default)]
pub struct Sources {
    readings: HashMap<PathBuf, (Stamps, Arc<Reading>)>,
    usages: HashMap<PathBuf, (Stamps, Usage)>,
}

/// How current a reading must be.
#[derive(Clone, Copy, PartialEq)]
pub enum Freshness {
    Exact,
    /// A large database may be answered from a reading that is up to a minute old. This is for data
    /// that is only shown. A browser in use changes its databases all the time, and copying a large
    /// database for every call would be noticeably slow.
    Recent,
}

const RECENT: Duration = Duration::from_secs(60);
const LARGE_BYTES: u64 = 16 << 20;

/// The stamps of a source's files, taken just before they were read.
struct Stamps {
    files: Vec<FileStamp>,
    taken: Instant,
}

impl Stamps {
    fn of(files: &[PathBuf]) -> Stamps {
        let files = files.iter().map(|file| FileStamp::of(file)).collect();
        Stamps { files, taken: Instant::now() }
    }

    fn is_large(&self) -> bool {
        self.files.iter().map(FileStamp::size).sum::<u64>() > LARGE_BYTES
    }

    /// Whether what was read under these stamps may still be used, now that the stamps are `later`.
    fn serve_for(&self, later: &Stamps, freshness: Freshness) -> bool {
        let is_unchanged = self.files.len() == later.files.len()
            && self.files.iter().zip(&later.files).all(|(a, b)| a.vouches_for(b));
        is_unchanged
            || (freshness == Freshness::Recent && self.is_large() && self.taken.elapsed() < RECENT)
    }
}

impl Freshness {
    /// The freshness to use for a source's bookmarks. Only Firefox keeps them in a file that also
    /// changes with every visit, so all other sources are read exactly.
    fn of(self, source: &Source) -> Freshness {
        if source.kind == SourceKind::FirefoxProfile { self } else { Freshness::Exact }
    }
}

impl Sources {
    pub fn scan(&mut self, sources: Vec<Source>) -> Vec<Scan> {
        self.scan_with(sources, Freshness::Exact)
    }

    pub fn scan_with(&mut self, sources: Vec<Source>, freshness: Freshness) -> Vec<Scan> {
        let scan = |source| Scan { outcome: self.read(&source, freshness), source };
        sources.into_iter().map(scan).collect()
    }

    fn read(&mut self, source: &Source, freshness: Freshness) -> Result<Arc<Reading>, Failure> {
        let stamps = Stamps::of(&read::files_of(source));
        if let Some((old, reading)) = self.readings.get(&source.path)
            && old.serve_for(&stamps, freshness.of(source))
        {
            return Ok(reading.clone());
        }
        // The old reading is released first, so that the cache never holds two of one source.
        self.readings.remove(&source.path);
        let reading = Arc::new(read::read(source)?);
        self.readings.insert(source.path.clone(), (stamps, reading.clone()));
        Ok(reading)
    }

    /// Whether the source has been read before, and a scan would now have to read it again.
    pub fn has_changed(&self, source: &Source, freshness: Freshness) -> bool {
        self.readings.get(&source.path).is_some_and(|(old, _)| {
            !old.serve_for(&Stamps::of(&read::files_of(source)), freshness.of(source))
        })
    }

    /// False if `Freshness::Recent` may have answered the source's last scan with an older reading.
    pub fn is_current(&self, source: &Source) -> bool {
        let is_large = self.readings.get(&source.path).is_some_and(|(stamps, _)| stamps.is_large());
        let may_be_old = is_large && source.kind == SourceKind::FirefoxProfile;
        !may_be_old || !self.has_changed(source, Freshness::Exact)
    }

    /// How often the URL was visited from `since` on. Call `usage` with that URL first.
    pub fn visits_since(&mut self, source: &Source, url: &Text, since: Timestamp) -> u64 {
        let Some((_, usage)) = self.usages.get_mut(&source.path) else { return 0 };
        usage.count_since(source, url, since)
    }

    /// What a source's history says of `urls`, and perhaps of others asked about before.
    pub fn usage(
        &mut self,
        source: &Source,
        urls: &[Text],
        freshness: Freshness,
    ) -> Result<&Usage, Failure> {
        let stamps = Stamps::of(&history::files_of(source));
        let cached =
            self.usages.remove(&source.path).filter(|(old, _)| old.serve_for(&stamps, freshness));
        let (stamps, mut usage) = cached.unwrap_or((stamps, Usage::default()));
        usage.look_up(source, urls)?;
        Ok(&self.usages.entry(source.path.clone()).or_insert((stamps, usage)).1)
    }
}

/// Reads any bytes as a file to import.
#[cfg(fuzzing)]
pub fn fuzz(bytes: &[u8]) {
    let mut log = formats::ParseLog::default();
    let tree = match bytes.starts_with(formats::ZIP_MAGIC) {
        true => bundle::unzip(std::io::Cursor::new(bytes), &mut log),
        false => formats::parse_any(bytes, &mut log),
    };
    if let Ok(tree) = tree {
        let _ = log.into_reading(tree);
    }
}
