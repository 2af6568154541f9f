//! The log that goes with every parser. It gathers what the parser passed over into a few warnings,
//! and enforces the limits that bound how much memory one file can take.

use std::collections::{BTreeMap, BTreeSet};

use super::{needs_splitting, too_large};
use crate::model::{Failure, Node, Reading, Text, Tree};

/// The limit on links, folders and separators in one source.
pub const MAX_ENTRIES: usize = 200_000;
/// The limit on tags and HTML attributes. Each takes some fifty bytes, however short it is.
const MAX_DETAILS: usize = 2_000_000;
/// The limit on the folder paths of all entries together. Each link is stored with its whole path.
const MAX_PATH_BYTES: usize = 32 << 20;
const NAMED_AT_MOST: usize = 5;
const SKIPPED: &str = "The entries that warnings names as skipped";

#[derive(Default)]
pub struct ParseLog {
    entries: usize,
    /// The entries of the members of an archive or folder that have already been read.
    earlier_entries: usize,
    details: usize,
    /// For each problem, how often it occurred and the first few places.
    problems: BTreeMap<Problem, (usize, Vec<String>)>,
    warnings: Vec<String>,
    omissions: BTreeSet<&'static str>,
    /// Whether the file ends too soon, so that links may be missing.
    pub is_cut_short: bool,
    /// Whether this is one file of an archive or folder. There only plain exports are read.
    pub is_member: bool,
}

/// Something that can be wrong with many entries of a file. Warnings come in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Debug, thiserror::Error)]
pub enum Problem {
    #[error("entries skipped for lack of a readable URL")]
    Skipped,
    #[error("blocks of code whose URLs were not read")]
    UrlInCode,
    #[error("dates left unknown because they could not be read (write 2024-01-31)")]
    UnreadableDate,
    #[error("dates left unknown because day and month are ambiguous (write 2024-01-31)")]
    AmbiguousDate,
    #[error(
        "rows with more cells than the header, perhaps misread (quote cells that hold the separator)"
    )]
    OverfullRow,
}

impl ParseLog {
    /// Counts one link, folder or separator against the limit.
    pub fn admit(&mut self) -> Result<(), Failure> {
        self.entries += 1;
        self.check_limits()
    }

    /// Counts a link's tags or attributes against their limit, and collects them. Past the limit,
    /// the file is refused at its next entry or at its end.
    pub fn admit_details<T>(&mut self, details: impl Iterator<Item = T>) -> Vec<T> {
        let room = (MAX_DETAILS + 1).saturating_sub(self.details);
        let admitted: Vec<_> = details.take(room).collect();
        self.details += admitted.len();
        admitted
    }

    pub fn split_tags(&mut self, tags: &str, separators: &[char]) -> Vec<Text> {
        let tags = tags.split(separators).map(str::trim).filter(|tag| !tag.is_empty());
        self.admit_details(tags.map(Text::from))
    }

    fn check_limits(&self) -> Result<(), Failure> {
        if self.earlier_entries + self.entries > MAX_ENTRIES {
            return Err(needs_splitting("it holds more than 200,000 entries"));
        }
        if self.details > MAX_DETAILS {
            return Err(needs_splitting("it holds more than 2,000,000 tags and attributes"));
        }
        Ok(())
    }

    /// A log for one file of an archive or folder. The limits apply to all those files together.
    pub fn for_member(&self) -> ParseLog {
        let ParseLog { earlier_entries, details, .. } = *self;
        ParseLog { earlier_entries, details, is_member: true, ..ParseLog::default() }
    }

    /// Takes over what the log of a member holds, and puts the member's `name` before its warnings.
    pub fn absorb(&mut self, mut member: ParseLog, name: &str) {
        self.earlier_entries += member.entries;
        self.details = member.details;
        self.is_cut_short |= member.is_cut_short;
        self.omissions.append(&mut member.omissions);
        if member.has(Problem::Skipped) {
            self.omit(SKIPPED);
        }
        let warnings = member.into_warnings().into_iter();
        self.warnings.extend(warnings.map(|warning| format!("{name}: {warning}")));
    }

    /// The number of the entry last admitted.
    pub fn entry(&self) -> usize {
        self.entries
    }

    /// Notes a problem. `place` gives words such as "line 7". It is called only for the first few,
    /// since finding a line's number can take a pass over the file.
    pub fn report(&mut self, problem: Problem, place: impl FnOnce() -> String) {
        let (count, places) = self.problems.entry(problem).or_default();
        *count += 1;
        if places.len() < NAMED_AT_MOST {
            places.push(place());
        }
    }

    pub fn has(&self, problem: Problem) -> bool {
        self.problems.contains_key(&problem)
    }

    pub fn skip(&mut self, place: impl FnOnce() -> String) {
        self.report(Problem::Skipped, place);
    }

    /// Reports the entry last admitted as skipped, in a format that has no lines to name.
    pub fn skip_entry(&mut self) {
        let entry = self.entries;
        self.skip(|| format!("entry {entry}"));
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Notes that the source holds something which the tree, and so the saved files, will not.
    pub fn omit(&mut self, what: &'static str) {
        self.omissions.insert(what);
    }

    pub fn into_reading(mut self, tree: Tree) -> Result<Reading, Failure> {
        self.check_limits()?;
        if path_bytes(&tree.roots, 0) > MAX_PATH_BYTES {
            return Err(paths_too_long());
        }
        if self.has(Problem::Skipped) {
            self.omit(SKIPPED);
        }
        let omissions = self.omissions.iter().map(|what| format!("{what}: in neither saved file."));
        let (omissions, partial) = (omissions.collect(), self.is_cut_short);
        Ok(Reading { omissions, partial, ..Reading::new(tree, self.into_warnings()) })
    }

    pub fn into_warnings(mut self) -> Vec<String> {
        for (problem, (count, places)) in self.problems {
            let more = if count > places.len() { ", ..." } else { "" };
            self.warnings.push(format!("{problem}: {count} ({}{more})", places.join(", ")));
        }
        self.warnings
    }
}

pub fn paths_too_long() -> Failure {
    too_large("its folders' names are too long for so many links; shorten them")
}

/// The total length of the folder paths of all entries. `above` is the length of the nodes' own.
fn path_bytes(nodes: &[Node], above: usize) -> usize {
    let folders = nodes.iter().filter_map(Node::as_folder);
    let below = folders.map(|it| path_bytes(&it.children, above + it.title.len() + 1));
    below.fold(above.saturating_mul(nodes.len()), usize::saturating_add)
}
