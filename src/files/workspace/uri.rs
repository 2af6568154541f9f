//! Paths and URIs, spelt as VS Code spells them.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{BookmarkKind, WorkspaceError};
use crate::model::address::{is_web, percent_decode, scheme};

/// VS Code escapes all but the unreserved characters, even a drive's colon.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// What is to be bookmarked.
pub struct BookmarkTarget {
    pub uri: String,
    /// `None` for a remote or virtual URI.
    local: Option<PathBuf>,
    /// `local` with its links followed, if it exists.
    real: Option<PathBuf>,
}

impl BookmarkTarget {
    pub fn resolve(
        text: &str,
        workspace: &Path,
        home: Option<&Path>,
    ) -> Result<BookmarkTarget, WorkspaceError> {
        let (text, base) = match (text.trim(), home) {
            ("", _) => return Err(WorkspaceError::EmptyUri),
            (text, Some(home)) if text == "~" || text.starts_with("~/") => {
                (text[1..].trim_start_matches('/'), home)
            }
            (text, _) => (text, workspace),
        };
        let mut target = BookmarkTarget::of(text, base);
        if target.is_missing() && !without_line(text).is_empty() {
            target = BookmarkTarget::of(without_line(text), base);
        }
        Ok(target.under(workspace))
    }

    pub fn stored(uri: &str) -> BookmarkTarget {
        BookmarkTarget::of(uri, Path::new("/"))
    }

    pub fn is_missing(&self) -> bool {
        self.local.is_some() && self.real.is_none()
    }

    /// The extension compares text, so a file that a link leads to is spelt as the root is.
    fn under(self, workspace: &Path) -> BookmarkTarget {
        let root = workspace.canonicalize().ok().filter(|_| is_outside(&self.uri, workspace));
        let path = self.real.as_ref().or(self.local.as_ref());
        match path.zip(root).and_then(|(path, root)| path.strip_prefix(root).ok()) {
            Some(below) => BookmarkTarget::of(&format!("./{}", below.display()), workspace),
            None => self,
        }
    }

    fn of(text: &str, workspace: &Path) -> BookmarkTarget {
        match scheme(text) {
            Some(scheme) if scheme.eq_ignore_ascii_case("file") => {
                let rest = &text["file:".len()..];
                // What follows `?` or `#` is no part of the path.
                let (path, suffix) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
                let target =
                    BookmarkTarget::of_path(&percent_decode(path).replace("//localhost/", "///"));
                BookmarkTarget { uri: target.uri + suffix, ..target }
            }
            Some(scheme)
                if scheme == "untitled"
                    || (scheme.len() > 1 && text[scheme.len()..].starts_with(":/")) =>
            {
                BookmarkTarget { uri: text.into(), local: None, real: None }
            }
            _ if has_drive(text) || text.starts_with("\\\\") => {
                BookmarkTarget::of_path(&without_verbatim_prefix(text.replace('\\', "/")))
            }
            _ => BookmarkTarget::of_path(&without_verbatim_prefix(
                workspace.join(text).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            )),
        }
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
        // Looking at another machine's share would be use of the network.
        let local = server
            .is_empty()
            .then(|| PathBuf::from(if cfg!(windows) { path } else { format!("/{path}") }));
        BookmarkTarget {
            uri,
            real: local.as_ref().and_then(|path| path.canonicalize().ok()),
            local,
        }
    }

    /// Whether a stored URI is the same file, however it is spelt.
    pub fn is_same_as(&self, stored: &str) -> bool {
        let other = BookmarkTarget::stored(stored);
        let plain = |target: &BookmarkTarget| percent_decode(target.uri.trim_end_matches('/'));
        let suffix = |target: &BookmarkTarget| {
            target.uri.find(['?', '#']).map(|at| target.uri[at..].to_owned())
        };
        plain(self) == plain(&other)
            || (self.real.is_some() && self.real == other.real && suffix(self) == suffix(&other))
    }

    pub fn remarks(&self, kind: BookmarkKind) -> impl Iterator<Item = String> {
        let web =
            "This is a web link, which belongs in save_links; it was bookmarked all the same.";
        self.mismatch(kind).into_iter().chain(is_web(&self.uri).then(|| web.into()))
    }

    fn mismatch(&self, kind: BookmarkKind) -> Option<String> {
        let path = self.local.as_ref()?;
        let problem = match (path.exists(), path.is_dir() == (kind == BookmarkKind::Folder)) {
            (false, _) => "does not exist".into(),
            (true, false) => format!("is not a {}", kind.name()),
            (true, true) => return None,
        };
        Some(format!("{} {problem}; it was bookmarked all the same.", path.display()))
    }
}

/// The editor may know this very folder by a remote URI, so such a one is not judged.
pub fn is_outside(uri: &str, workspace: &Path) -> bool {
    let (root, uri) = (BookmarkTarget::of(".", workspace).uri, BookmarkTarget::stored(uri).uri);
    let is_inside = format!("{uri}/").starts_with(&format!("{}/", root.trim_end_matches('/')));
    !is_inside && scheme(&uri) != Some("vscode-remote")
}

/// Less a last `:42`, `:42:7`, `#L42` or `#L4-L9`, as compilers and code hosts add them.
fn without_line(path: &str) -> &str {
    let is_line = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_digit())
            && rest.chars().all(|c| c.is_ascii_digit() || ":-LC".contains(c))
    };
    let mut marks = path.match_indices(':').chain(path.match_indices("#L"));
    marks.find(|(at, mark)| is_line(&path[at + mark.len()..])).map_or(path, |(at, _)| &path[..at])
}

/// Windows' `\\?\C:\` and `\\?\UNC\server`, with their slashes turned.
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
