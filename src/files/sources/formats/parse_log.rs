//! What a parser passed over, gathered into a few warnings.

use std::collections::BTreeSet;

use crate::model::{Failure, Node, Reading, Reason, Text, Tree};

/// Bounds the memory that one file can take.
pub const MAX_ENTRIES: usize = 200_000;
/// Tags and HTML attributes. Each takes some fifty bytes of memory, however short it is.
const MAX_DETAILS: usize = 2_000_000;
/// Each link is stored with its folder's whole path.
const MAX_PATH_BYTES: usize = 32 << 20;
const NAMED_AT_MOST: usize = 5;
const SKIPPED: &str = "The entries that warnings names as skipped";

#[derive(Default)]
pub struct ParseLog {
    entries: usize,
    earlier_entries: usize,
    details: usize,
    skipped: Tally,
    undated: Tally,
    ambiguous: Tally,
    overfull: Tally,
    in_code: Tally,
    warnings: Vec<String>,
    omissions: BTreeSet<&'static str>,
    /// The file ends too soon, so links may be missing.
    pub is_cut_short: bool,
    /// One file of many, of which only those that are plainly exports count.
    pub is_member: bool,
}

/// How many, and where the first few are.
#[derive(Default)]
struct Tally {
    count: usize,
    places: Vec<String>,
}

impl Tally {
    fn add(&mut self, place: impl FnOnce() -> String) {
        self.count += 1;
        if self.places.len() < NAMED_AT_MOST {
            self.places.push(place());
        }
    }

    fn warning(self, what: &str) -> Option<String> {
        let more = if self.count > self.places.len() { ", ..." } else { "" };
        (self.count > 0)
            .then(|| format!("{what}: {} ({}{more})", self.count, self.places.join(", ")))
    }
}

impl ParseLog {
    /// Counts one link, folder or separator against the limit.
    pub fn admit(&mut self) -> Result<(), Failure> {
        self.entries += 1;
        self.check_limits()
    }

    /// Counts a link's tags or attributes against their limit. Past it the file is refused, at the
    /// next entry or at its end.
    pub fn admit_details<T>(&mut self, details: impl Iterator<Item = T>) -> Vec<T> {
        let admitted: Vec<_> =
            details.take((MAX_DETAILS + 1).saturating_sub(self.details)).collect();
        self.details += admitted.len();
        admitted
    }

    pub fn split_tags(&mut self, tags: &str, separators: &[char]) -> Vec<Text> {
        let tags = tags.split(separators).map(str::trim).filter(|tag| !tag.is_empty());
        self.admit_details(tags.map(Text::from))
    }

    fn check_limits(&self) -> Result<(), Failure> {
        let cause = if self.earlier_entries + self.entries > MAX_ENTRIES {
            "it holds more than 200,000 entries; split it into smaller files"
        } else if self.details > MAX_DETAILS {
            "it holds more than 2,000,000 tags and attributes; split it into smaller files"
        } else {
            return Ok(());
        };
        Err(Failure::new(Reason::TooLarge, cause))
    }

    /// The log for one file of an archive or folder. The limit is on all of them together.
    pub fn for_member(&self) -> ParseLog {
        let ParseLog { earlier_entries, details, .. } = *self;
        ParseLog { earlier_entries, details, is_member: true, ..ParseLog::default() }
    }

    pub fn absorb(&mut self, mut member: ParseLog, name: &str) {
        self.earlier_entries += member.entries;
        self.details = member.details;
        self.is_cut_short |= member.is_cut_short;
        self.omissions.append(&mut member.omissions);
        if member.has_skipped() {
            self.omit(SKIPPED);
        }
        self.warnings
            .extend(member.into_warnings().iter().map(|warning| format!("{name}: {warning}")));
    }

    pub fn has_bad_dates(&self) -> bool {
        self.undated.count + self.ambiguous.count > 0
    }

    /// The number of the entry last admitted.
    pub fn entry(&self) -> usize {
        self.entries
    }

    pub fn skip(&mut self, place: impl FnOnce() -> String) {
        self.skipped.add(place);
    }

    /// Skips the entry last admitted, in a format that has no lines to name.
    pub fn skip_entry(&mut self) {
        self.skipped.add(|| format!("entry {}", self.entries));
    }

    pub fn has_skipped(&self) -> bool {
        self.skipped.count > 0
    }

    pub fn unreadable_date(&mut self, place: impl FnOnce() -> String) {
        self.undated.add(place);
    }

    pub fn ambiguous_date(&mut self, place: impl FnOnce() -> String) {
        self.ambiguous.add(place);
    }

    pub fn overfull_row(&mut self, place: impl FnOnce() -> String) {
        self.overfull.add(place);
    }

    pub fn url_in_code(&mut self, place: impl FnOnce() -> String) {
        self.in_code.add(place);
    }

    pub fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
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
        if self.has_skipped() {
            self.omit(SKIPPED);
        }
        let omissions =
            self.omissions.iter().map(|what| format!("{what}: in neither saved file.")).collect();
        Ok(Reading {
            omissions,
            partial: self.is_cut_short,
            ..Reading::new(tree, self.into_warnings())
        })
    }

    pub fn into_warnings(self) -> Vec<String> {
        let tallies = [
            self.skipped.warning("entries skipped for lack of a readable URL"),
            self.in_code.warning("blocks of code whose URLs were not read"),
            self.undated.warning("dates left unknown because they could not be read (write 2024-01-31)"),
            self.ambiguous.warning(
                "dates left unknown because day and month are ambiguous (write 2024-01-31)",
            ),
            self.overfull.warning(
                "rows with more cells than the header, perhaps misread (quote cells that hold the separator)",
            ),
        ];
        self.warnings.into_iter().chain(tallies.into_iter().flatten()).collect()
    }
}

pub fn paths_too_long() -> Failure {
    Failure::new(
        Reason::TooLarge,
        "its folders' names are too long for so many links; shorten them",
    )
}

fn path_bytes(nodes: &[Node], above: usize) -> usize {
    let of = |node: &Node| match node {
        Node::Folder(folder) => {
            above + path_bytes(&folder.children, above + folder.title.len() + 1)
        }
        _ => above,
    };
    nodes.iter().map(of).fold(0, usize::saturating_add)
}
