//! Turns paths and URIs into the exact spelling that VS Code uses, since the extension compares
//! them as text.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{BookmarkKind, WorkspaceError};
use crate::model::address::{is_web, percent_decode, scheme};

/// VS Code escapes all but the unreserved characters, even a drive's colon.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// The file, folder or URI that a bookmark points to.
pub struct BookmarkTarget {
    pub uri: String,
    /// `None` for a remote or virtual URI.
    local: Option<PathBuf>,
    /// `local` with its links followed, if it exists.
    real: Option<PathBuf>,
}

impl BookmarkTarget {
    /// Reads what a caller typed: a URI, an absolute path, or a path relative to `~` or the
    /// workspace.
    pub fn resolve(
        text: &str,
        workspace: &Path,
        home: Option<&Path>,
    ) -> Result<Self, WorkspaceError> {
        let (text, base) = match (text.trim(), home) {
            ("", _) => return Err(WorkspaceError::EmptyUri),
            (text, Some(home)) if text == "~" || text.starts_with("~/") => {
                (text[1..].trim_start_matches('/'), home)
            }
            (text, _) => (text, workspace),
        };
        let mut target = Self::of(text, base);
        if target.is_missing() && !without_line(text).is_empty() {
            target = Self::of(without_line(text), base);
        }
        Ok(target.respelt_under(workspace))
    }

    /// Reads a URI from the mirror.
    pub fn stored(uri: &str) -> BookmarkTarget {
        BookmarkTarget::of(uri, Path::new("/"))
    }

    pub fn is_missing(&self) -> bool {
        self.local.is_some() && self.real.is_none()
    }

    /// Respells a file that only seems to be outside the workspace because of a symbolic link.
    /// If the workspace `/ws` is a link to `/data/ws`, then `/data/ws/a.rs` becomes `/ws/a.rs`.
    fn respelt_under(self, workspace: &Path) -> BookmarkTarget {
        if is_outside(&self.uri, workspace)
            && let Ok(root) = workspace.canonicalize()
            && let Some(path) = self.real.as_ref().or(self.local.as_ref())
            && let Ok(below) = path.strip_prefix(root)
        {
            return Self::of(&format!("./{}", below.display()), workspace);
        }
        self
    }

    fn of(text: &str, base: &Path) -> BookmarkTarget {
        let scheme = scheme(text).unwrap_or_default();
        let rest = &text[scheme.len()..];
        if scheme.eq_ignore_ascii_case("file") {
            // What follows `?` or `#` is no part of the path.
            let (path, suffix) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
            let target = Self::of_path(&percent_decode(&path[1..]).replace("//localhost/", "///"));
            return BookmarkTarget { uri: target.uri + suffix, ..target };
        }
        // `C:/x` has a drive and `notes:today` is a file's name, so neither has a real scheme.
        if scheme == "untitled" || (scheme.len() > 1 && rest.starts_with(":/")) {
            return BookmarkTarget { uri: text.into(), local: None, real: None };
        }
        let path = if has_drive(text) || text.starts_with("\\\\") {
            text.replace('\\', "/")
        } else {
            base.join(text).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
        };
        Self::of_path(&without_verbatim_prefix(path))
    }

    /// `path` is absolute, with forward slashes, and may start with `//server`.
    fn of_path(path: &str) -> BookmarkTarget {
        let (server, path) = match path.strip_prefix("//").filter(|rest| !has_drive(rest)) {
            Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
            None => ("", path),
        };
        let mut segments = Vec::new();
        for segment in path.split('/') {
            match segment {
                "" | "." => {}
                ".." => drop(segments.pop()),
                drive if segments.is_empty() && drive.len() == 2 && has_drive(drive) => {
                    segments.push(drive.to_lowercase())
                }
                name => segments.push(name.to_owned()),
            }
        }
        let (server, path) = (server.to_lowercase(), segments.join("/"));
        let uri = format!("file://{server}/{}", utf8_percent_encode(&path, ESCAPED));
        if !server.is_empty() {
            // We never use the network, so a share on another machine is not looked at.
            return BookmarkTarget { uri, local: None, real: None };
        }
        let local = PathBuf::from(if cfg!(windows) { path } else { format!("/{path}") });
        BookmarkTarget { uri, real: local.canonicalize().ok(), local: Some(local) }
    }

    /// Whether a stored URI is the same file, however it is spelt.
    pub fn is_same_as(&self, stored: &str) -> bool {
        let other = BookmarkTarget::stored(stored);
        let plain = |uri: &str| percent_decode(uri.trim_end_matches('/'));
        let suffix = |uri: &str| uri.find(['?', '#']).map(|at| uri[at..].to_owned());
        let is_same_file = self.real.is_some() && self.real == other.real;
        plain(&self.uri) == plain(&other.uri)
            || (is_same_file && suffix(&self.uri) == suffix(&other.uri))
    }

    /// A warning, if the target looks like a mistake. It is bookmarked all the same.
    pub fn warning(&self, kind: BookmarkKind) -> Option<String> {
        if is_web(&self.uri) {
            let web =
                "This is a web link, which belongs in save_links; it was bookmarked all the same.";
            return Some(web.into());
        }
        if scheme(&self.uri) == Some("vscode-remote") {
            let remote = "This is a remote URI. Unless VS Code has this workspace open under that very address, the \
                extension ignores the whole mirror until edit_bookmark removes it. A path in the workspace is safer.";
            return Some(remote.into());
        }
        let path = self.local.as_ref()?;
        let problem = match (path.exists(), path.is_dir() == (kind == BookmarkKind::Folder)) {
            (false, _) => "does not exist".into(),
            (true, false) => format!("is not a {}", kind.name()),
            (true, true) => return None,
        };
        Some(format!("{} {problem}; it was bookmarked all the same.", path.display()))
    }
}

/// Whether the URI is outside the workspace. A `vscode-remote` URI never counts as outside, because
/// the editor may know this very folder by such a URI.
pub fn is_outside(uri: &str, workspace: &Path) -> bool {
    let (root, uri) = (BookmarkTarget::of(".", workspace).uri, BookmarkTarget::stored(uri).uri);
    let is_inside = format!("{uri}/").starts_with(&format!("{}/", root.trim_end_matches('/')));
    !is_inside && scheme(&uri) != Some("vscode-remote")
}

/// The path without a final `:42`, `:42:7`, `#L42` or `#L4-L9`, which compilers and code hosts add.
fn without_line(path: &str) -> &str {
    let is_line = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| c.is_ascii_digit() || ":-LC".contains(c))
    };
    let mut marks = path.match_indices(':').chain(path.match_indices("#L"));
    marks.find(|(at, mark)| is_line(&path[at + mark.len()..])).map_or(path, |(at, _)| &path[..at])
}

/// Turns Windows' `//?/C:/x` into `C:/x`, and `//?/UNC/server` into `//server`.
fn without_verbatim_prefix(path: String) -> String {
    match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or(rest.into(), |share| format!("//{share}")),
        None => path,
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_becomes_that_of_vs_code() {
        for (text, uri) in [
            ("/a b/c.rs", "file:///a%20b/c.rs"),
            ("src/../lib/é#1.rs", "file:///project/lib/%C3%A9%231.rs"),
            ("./notes:today/", "file:///project/notes%3Atoday"),
            ("C:\\x\\y", "file:///c%3A/x/y"),
            ("untitled:Untitled-1", "untitled:Untitled-1"),
            (r"\\?\C:\My Proj\a.rs", "file:///c%3A/My%20Proj/a.rs"),
            ("file:///C:/x", "file:///c%3A/x"),
            ("FILE://localhost/a%20b/./c.rs", "file:///a%20b/c.rs"),
            ("\\\\Server\\share\\x", "file://server/share/x"),
            ("vscode-remote://wsl+debian/home/x", "vscode-remote://wsl+debian/home/x"),
        ] {
            assert_eq!(BookmarkTarget::of(text, Path::new("/project")).uri, uri);
        }
    }
}
