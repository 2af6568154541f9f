//! Matches folder paths against the folders that a caller names.

use std::cell::RefCell;

use crate::model::FolderPath;

/// Matches whole folder names, anywhere in a path and in any letter case. `CI/CD` matches both a folder
/// of that name and a folder `CD` inside `CI`. `CI\/CD` matches only the first.
pub struct FolderMatch {
    /// A path matches if it matches any of these. Each is what the caller typed, in lower case and
    /// split at the slashes.
    wanted: Vec<Vec<String>>,
    /// Neighbouring copies mostly share a folder, so the last answer is usually the next.
    last: RefCell<Option<(FolderPath, Option<usize>)>>,
}

impl FolderMatch {
    /// `None` if any of `folders` is blank.
    pub fn new(folders: impl IntoIterator<Item = impl AsRef<str>>) -> Option<FolderMatch> {
        let segments = |folder: &str| {
            let mut segments = FolderPath::segments(&folder.to_lowercase());
            while segments.last().is_some_and(String::is_empty) {
                segments.pop();
            }
            let first = segments.iter().position(|segment| !segment.trim().is_empty())?;
            Some(segments.split_off(first))
        };
        let wanted =
            folders.into_iter().map(|folder| segments(folder.as_ref())).collect::<Option<_>>()?;
        Some(FolderMatch { wanted, last: RefCell::default() })
    }

    pub fn holds(&self, path: &FolderPath) -> bool {
        self.depth_in(path).is_some()
    }

    /// A quick test that needs no path. If it is false, no match ends at a folder of this name.
    pub fn may_end_in(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.wanted.iter().filter_map(|segments| segments.last()).any(|it| name.contains(it.trim()))
    }

    /// Whether this very folder is named, and not only a folder above it.
    pub fn names_exactly(&self, folder: &FolderPath) -> bool {
        self.depth_in(folder) == Some(folder.depth())
    }

    /// How many names of `path` lead to the outermost folder that matches.
    pub fn depth_in(&self, path: &FolderPath) -> Option<usize> {
        if let Some((last, depth)) = &*self.last.borrow()
            && last == path
        {
            return *depth;
        }
        let names: Vec<_> = path.names().map(str::to_lowercase).collect();
        let from = |start: usize| {
            self.wanted
                .iter()
                .find_map(|segments| Some(start + names_spelt(segments, &names[start..])?))
        };
        let depth = (0..names.len()).find_map(from);
        self.last.replace(Some((path.clone(), depth)));
        depth
    }
}

/// How many of the first `names` it takes to spell all of `segments`, or `None` if they do not. The
/// segments `ci` and `cd` take two of the names `[ci, cd, old]`, but one of `[ci/cd, old]`.
fn names_spelt(mut segments: &[String], names: &[String]) -> Option<usize> {
    for (count, name) in names.iter().enumerate() {
        let mut rest = name.trim();
        loop {
            let (segment, later) = segments.split_first()?;
            segments = later;
            rest = rest.trim_start().strip_prefix(segment.trim())?.trim_start();
            if rest.is_empty() {
                break;
            }
            rest = rest.strip_prefix('/')?;
            if rest.is_empty() && segments.is_empty() {
                break;
            }
        }
        if segments.is_empty() {
            return Some(count + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_names_match() {
        let slashed = FolderPath::of(["Bar", "CI/CD", "Old"]).unwrap();
        let nested = FolderPath::split("Bar/CI/CD/Old");
        for (wanted, depths) in [
            ("cd", [None, Some(3)]),
            ("CI", [None, Some(2)]),
            ("CI/CD", [Some(2), Some(3)]),
            ("/bar/ci\\/cd/", [Some(2), None]),
            ("Ol", [None, None]),
        ] {
            let folder = FolderMatch::new([wanted]).unwrap();
            assert_eq!([&slashed, &nested].map(|path| folder.depth_in(path)), depths, "{wanted}");
        }
    }
}
