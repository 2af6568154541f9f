//! What a reply says of the sources that it could not read, or read only in part.

use crate::model::text::cut;
use crate::model::{Failure, Scan, Source};

const MAX_WARNINGS: usize = 20;
const MAX_WARNING_CHARS: usize = 900;

pub const NONE_FOUND: &str = "No browser profile was found. A browser makes its profile when it is \
    first started. If yours has one: for Chrome and its relatives, open chrome://version, set CHROMIUM_BOOKMARKS_PATH to the Profile Path shown there, and restart \
    this server. For any other, set BOOKMARKS_LIFECYCLE_SOURCES to the profile folder or an \
    export file.";
pub const HISTORY_IS_OFF: &str =
    "No visits were read, because BOOKMARKS_LIFECYCLE_HISTORY is false.";

pub fn failures(scans: &[Scan]) -> impl Iterator<Item = (&Source, &Failure)> {
    scans.iter().filter_map(|scan| Some((&scan.source, scan.outcome.as_ref().err()?)))
}

/// A warning for each source that could not be read, followed by the warnings of those that could.
pub fn source_warnings(scans: &[Scan]) -> Vec<String> {
    let mut warnings: Vec<_> =
        failures(scans).map(|(source, failure)| failure.of(source)).collect();
    for scan in scans {
        for warning in scan.outcome.iter().flat_map(|reading| &reading.warnings) {
            warnings.push(format!("{}: {warning}", scan.source.id));
        }
    }
    few_warnings(warnings)
}

/// The first few warnings, and how many more there were.
pub fn few_warnings(warnings: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut warnings = warnings.into_iter();
    let first = warnings.by_ref().take(MAX_WARNINGS);
    let mut shown: Vec<_> = first.map(|text| cut(&text, MAX_WARNING_CHARS).into_owned()).collect();
    let more = warnings.count();
    if more > 0 {
        shown.push(format!("and {more} more"));
    }
    shown
}
