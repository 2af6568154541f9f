//! Paths and URIs, spelt as VS Code spells them.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Kind, WorkspaceError};
use crate::model::address::{percent_decode, scheme};

/// VS Code escapes all but the unreserved characters, even a drive's colon.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

/// What is to be bookmarked.
pub struct Target {
    pub uri: String,
    /// `None` for a remote or virtual URI.
    local: Option<PathBuf>,
    /// `local` with its links followed, if it exists.
    real: Option<PathBuf>,
}

impl Target {
    pub fn resolve(text: &str, workspace: &Path) -> Result<Target, WorkspaceError> {
        match text.trim() {
            "" => Err(WorkspaceError::EmptyUri),
            text => Ok(Target::of(text, workspace)),
        }
    }

    fn of(text: &str, workspace: &Path) -> Target {
        match scheme(text) {
            Some(scheme) if scheme.eq_ignore_ascii_case("file") => {
                let rest = &text["file:".len()..];
                // What follows `?` or `#` is no part of the path.
                let (path, suffix) = rest.split_at(rest.find(['?', '#']).unwrap_or(rest.len()));
                let target = Target::of_path(&percent_decode(path).replace("//localhost/", "///"));
                Target { uri: target.uri + suffix, ..target }
            }
            Some(scheme)
                if scheme == "untitled"
                    || (scheme.len() > 1 && text[scheme.len()..].starts_with(":/")) =>
            {
                Target { uri: text.into(), local: None, real: None }
            }
            _ if has_drive(text) || text.starts_with("\\\\") => {
                Target::of_path(&without_verbatim_prefix(text.replace('\\', "/")))
            }
            _ => Target::of_path(&without_verbatim_prefix(
                workspace.join(text).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            )),
        }
    }

    /// `path` is absolute, with forward slashes, and may start with `//server`.
    fn of_path(path: &str) -> Target {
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
        Target { uri, real: local.as_ref().and_then(|path| path.canonicalize().ok()), local }
    }

    /// Whether a stored URI is the same file, however it is spelt.
    pub fn is_same_as(&self, stored: &str) -> bool {
        let other = Target::of(stored, Path::new("/"));
        let plain = |target: &Target| percent_decode(target.uri.trim_end_matches('/'));
        let suffix =
            |target: &Target| target.uri.find(['?', '#']).map(|at| target.uri[at..].to_owned());
        plain(self) == plain(&other)
            || (self.real.is_some() && self.real == other.real && suffix(self) == suffix(&other))
    }

    pub fn warning(&self, kind: Kind, workspace: &Path) -> Option<String> {
        let root = Target::of(".", workspace);
        let is_inside = format!("{}/", self.uri)
            .starts_with(&format!("{}/", root.uri.trim_end_matches('/')))
            || self.real.as_ref().zip(root.real).is_some_and(|(real, root)| real.starts_with(root));
        let place = match scheme(&self.uri) {
            Some("http" | "https") => Some(
                "This is a web link, which belongs in save_links; it was bookmarked all the same.",
            ),
            Some("file") if !is_inside => Some(
                "This is outside the workspace, and newer versions of the extension then ignore the whole mirror.",
            ),
            _ => None,
        };
        let remarks: Vec<_> =
            self.mismatch(kind).into_iter().chain(place.map(String::from)).collect();
        (!remarks.is_empty()).then(|| remarks.join(" "))
    }

    fn mismatch(&self, kind: Kind) -> Option<String> {
        let path = self.local.as_ref()?;
        let problem = match (path.exists(), path.is_dir() == (kind == Kind::Folder)) {
            (false, _) => "does not exist".into(),
            (true, false) => format!("is not a {}", kind.name()),
            (true, true) => return None,
        };
        Some(format!("{} {problem}; it was bookmarked all the same.", path.display()))
    }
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
            assert_eq!(Target::of(text, Path::new("/project")).uri, uri);
        }
    }
}
