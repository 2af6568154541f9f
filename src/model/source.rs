//! Sources of bookmarks (browser profiles and files), and the results of reading them.

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::outline::Outline;
use super::{Bookmark, Role, Text, Timestamp, Tree, UnknownFields, named_enum};

/// Such as `chrome:Default`. The id of a file starts with `file:`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId(pub Text);

/// The source of the links that `save_links` brought in.
pub const SAVED: &str = "saved";

impl SourceId {
    /// Whether the source is a browser profile, and not a file or the links saved here.
    pub fn is_profile(&self) -> bool {
        !self.0.starts_with("file:") && !self.is_saved()
    }

    pub fn is_saved(&self) -> bool {
        *self.0 == *SAVED
    }

    /// The Node package gives such an id to a profile that a setting names. Ours is `custom:<name>`.
    pub fn is_of_node_package(&self) -> bool {
        self.0.ends_with(":custom")
    }

    /// The id without the `~…` ending that tells two sources of the same name apart.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('~').map_or(&self.0, |(name, _)| name)
    }

    /// Whether `name`, in any letter case, is this id, its browser, or `all`.
    pub fn answers_to(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        let id = self.0.to_lowercase();
        let browser = id.split([':', '~']).next().unwrap_or_default();
        name == "all" || name == id || name.replace([' ', '_'], "-") == browser
    }
}

impl fmt::Display for SourceId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Where to look for sources.
#[derive(Clone, Default)]
pub struct Locations {
    pub home: Option<PathBuf>,
    pub config_home: Option<PathBuf>,
    pub chrome_config_home: Option<PathBuf>,
    pub chrome_user_data: Option<PathBuf>,
    pub local_app_data: Option<PathBuf>,
    pub roaming_app_data: Option<PathBuf>,
    pub chromium_paths: Vec<PathBuf>,
    pub further_sources: Vec<PathBuf>,
}

/// One browser profile or one file.
#[derive(Clone, Debug)]
pub struct Source {
    pub id: SourceId,
    pub browser: &'static str,
    /// What the browser calls the profile.
    pub name: String,
    pub path: PathBuf,
    pub kind: SourceKind,
    /// A call named this source by its path. It was not found by searching the usual locations.
    pub is_one_off: bool,
}

impl Source {
    pub fn is_chromium(&self) -> bool {
        matches!(self.kind, SourceKind::ChromiumProfile | SourceKind::ChromiumFile)
    }

    /// Whether the source's browser can load the apply page.
    pub fn takes_extensions(&self) -> bool {
        self.is_chromium() || self.kind == SourceKind::FirefoxProfile
    }
}

/// A source as the state remembers it, so that its id never passes to another.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KnownSource {
    pub id: SourceId,
    pub path: String,
    /// When the profile's toolbar was made. There are several dates if the profile is signed in, or
    /// is on several computers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created_at: Vec<Timestamp>,
    /// The source was named by a path, so searching the usual locations does not find it.
    #[serde(skip_serializing_if = "super::is_default")]
    pub imported: bool,
    /// An intake has read it, so the person has had the chance to see its links.
    pub taken_in: bool,
    /// An intake of all sources has already missed this source, so its absence is not news.
    #[serde(skip_serializing_if = "super::is_default")]
    pub gone: bool,
    /// Why the last intake could not read the source, or could read only a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Text>,
    /// The profiles that were on a computer at the same time as this one, and so are not the same.
    /// `None` in a state of an earlier release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seen_with: Option<BTreeSet<SourceId>>,
    /// The ids of the earlier profiles whose records were handed over to this one.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub former_ids: BTreeSet<SourceId>,
    /// Absent profiles that this one may be the continuation of, where something stood in the way,
    /// such as a second candidate. From then on only the person can hand their records over to it.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub in_doubt_about: BTreeSet<SourceId>,
    #[serde(flatten)]
    pub unknown: UnknownFields,
}

impl KnownSource {
    /// Whether this is a browser profile that the server finds by itself.
    pub fn is_found_profile(&self) -> bool {
        self.id.is_profile() && !self.imported
    }

    pub fn has_date_of(&self, scan: &Scan) -> bool {
        scan.created_at().iter().any(|at| self.created_at.contains(at))
    }

    /// Remembers when the scanned profile was made. An empty profile's date is not noted, since a
    /// backup or a sync may yet fill that profile.
    pub fn note_dates_of(&mut self, scan: &Scan) {
        for date in scan.created_at() {
            if !scan.bookmarks().is_empty() && !self.created_at.contains(&date) {
                self.created_at.push(date);
            }
        }
    }
}

/// What a source's `path` leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    ChromiumProfile,
    ChromiumFile,
    FirefoxProfile,
    SafariFile,
    ArcSidebar,
    /// A file in any format that we read. Its content tells which.
    Export,
}

/// One attempt to read a source. A source that we could not read never looks like an empty one.
#[derive(Clone, Debug)]
pub struct Scan {
    pub source: Source,
    pub outcome: Result<Arc<Reading>, Failure>,
}

/// What a source held at one moment.
#[derive(Debug)]
pub struct Reading {
    pub tree: Tree,
    pub outline: Outline,
    pub warnings: Vec<String>,
    /// One sentence for each kind of thing that the source holds but the tree leaves out.
    pub omissions: Vec<String>,
    /// The files that it was read from, unless they are databases or archives.
    pub files: Vec<PathBuf>,
    /// Part of the source was missing or unreadable, so a link's absence proves nothing.
    pub partial: bool,
}

impl Reading {
    pub fn new(tree: Tree, warnings: Vec<String>) -> Reading {
        let outline = Outline::of(&tree);
        let (omissions, files) = (Vec::new(), Vec::new());
        Reading { tree, outline, warnings, omissions, files, partial: false }
    }

    /// When the toolbars were made: first the device's, and then the account's.
    pub fn created_at(&self) -> impl Iterator<Item = Timestamp> {
        let toolbars = self.tree.top_folders().filter(|root| root.role == Some(Role::Toolbar));
        toolbars.filter_map(|root| root.added_at)
    }

    /// Whether the reading may have missed links. A new profile that has no bookmarks file yet is
    /// `partial` too, but has no warning and has missed nothing.
    pub fn is_incomplete(&self) -> bool {
        self.partial && !self.warnings.is_empty()
    }
}

impl Scan {
    pub fn bookmarks(&self) -> &[Bookmark] {
        self.outcome.as_ref().map_or(&[], |reading| &reading.outline.bookmarks)
    }

    /// When the profile was made. A file has no such date.
    pub fn created_at(&self) -> Vec<Timestamp> {
        match &self.outcome {
            Ok(reading) if self.source.id.is_profile() => reading.created_at().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether both scans are of one source, and either share the very same `Reading` or both
    /// failed.
    pub fn is_same_as(&self, other: &Scan) -> bool {
        let reading = |scan: &Scan| scan.outcome.as_ref().ok().map(Arc::as_ptr);
        self.source.id == other.source.id && reading(self) == reading(other)
    }

    pub fn reason(&self) -> Option<Reason> {
        self.outcome.as_ref().err().map(|failure| failure.reason)
    }

    pub fn status(&self) -> &'static str {
        if self.outcome.is_ok() { "ok" } else { "failed" }
    }

    /// Whether a link that this scan lacks has really left the source.
    pub fn proves_absence(&self) -> bool {
        self.source.kind != SourceKind::Export
            && !self.source.is_one_off
            && self.outcome.as_ref().is_ok_and(|reading| !reading.partial)
    }
}

named_enum! {
    /// Why a source could not be read.
    Reason {
        PermissionDenied = "permission_denied",
        Busy = "busy",
        Corrupt = "corrupt",
        Encrypted = "encrypted",
        NotFound = "not_found",
        TooLarge = "too_large",
        Unrecognized = "unrecognized",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub reason: Reason,
    /// Says what went wrong and what the person can do. It must never quote the file's content.
    pub message: String,
}

impl Failure {
    pub fn new(reason: Reason, message: impl Into<String>) -> Failure {
        Failure { reason, message: message.into() }
    }

    /// The sentence that a person is told.
    pub fn of(&self, source: &Source) -> String {
        format!("{} failed ({}): {}", source.id, self.reason.name(), self.message)
    }
}

/// One URL of a browser's history.
#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub url: Text,
    pub title: Text,
    pub visit_count: u64,
    pub last_visit: Option<Timestamp>,
}

/// How much a link has been opened. Browsers forget old visits, so the default means "no visit on
/// record", and not "never opened".
#[derive(Clone, Copy, Default)]
pub struct Use {
    pub visits: u64,
    pub last: Option<Timestamp>,
}

impl Use {
    pub fn add(&mut self, other: Use) {
        self.visits = self.visits.saturating_add(other.visits);
        self.last = self.last.max(other.last);
    }
}
