//! The list that lychee is to check, and the command that checks it.

use std::io::{self, Write};

use foldhash::HashSet;
use url::Url;

use super::{Escaped, markup_escape};
use crate::model::address::split_fragment;

/// Without `--verbose` the report has no redirects. Some sites answer 404 unless HTML is asked for,
/// and a home router drops connections at lychee's usual 128. The empty token overrides
/// `GITHUB_TOKEN`, which lychee would otherwise send to GitHub.
const OPTIONS: &str = "--no-progress --verbose --format json --max-concurrency 16 \
    --header 'Accept: text/html,*/*;q=0.8' --github-token=";

/// The command passes a configuration file with this text, so that lychee does not load a
/// `lychee.toml` that happens to be in the folder.
pub const EMPTY_CONFIGURATION: &str =
    "# Empty on purpose, so that lychee uses no other settings.\n";

/// The URLs without fragments and without repeats. lychee reports no redirects for a URL that has a
/// fragment, or for one that it has seen before.
pub fn pages<'a>(urls: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::default();
    let spelling = |page: &str| Url::parse(page).map_or(page.into(), String::from);
    urls.map(|url| split_fragment(url).0).filter(|page| seen.insert(spelling(page))).collect()
}

/// Writes the list as HTML. In plain text lychee would cut a URL at a `|`, or drop punctuation at
/// its end.
pub fn write_list(out: &mut impl Write, pages: &[&str]) -> io::Result<()> {
    writeln!(out, "<!DOCTYPE html>\n<meta charset=\"utf-8\">")?;
    for page in pages {
        writeln!(out, "<a href=\"{}\"></a>", Escaped(page, markup_escape))?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Shell {
    Posix,
    PowerShell,
}

impl Shell {
    pub const NATIVE: Shell = if cfg!(windows) { Shell::PowerShell } else { Shell::Posix };

    pub fn name(self) -> &'static str {
        match self {
            Shell::Posix => "a terminal",
            Shell::PowerShell => "PowerShell",
        }
    }

    /// The command that runs lychee. It enters the folder first, since lychee takes a path with a
    /// bracket or a star for a pattern. `stem` and `configuration` are names of our own, which need
    /// no quotes.
    pub fn command(self, folder: &str, stem: &str, configuration: &str) -> String {
        let check =
            format!("lychee {OPTIONS} --config {configuration} --output {stem}.json ./{stem}.html");
        match self {
            Shell::Posix => {
                let folder =
                    shlex::try_quote(folder).expect("a path that was written to has no NUL");
                format!("cd {folder} && {check}")
            }
            Shell::PowerShell => {
                let folder = Escaped(folder, doubled_quote);
                format!("Set-Location -LiteralPath '{folder}' -ErrorAction Stop; {check}")
            }
        }
    }
}

/// PowerShell takes each of these characters for a single quote. Doubling one escapes it.
fn doubled_quote(c: char) -> Option<&'static str> {
    ["''", "‘‘", "’’", "‚‚", "‛‛"].into_iter().find(|pair| pair.starts_with(c))
}

#[cfg(test)]
mod tests {
    use super::Shell;

    #[test]
    fn no_quote_in_a_path_ends_powershell_s_string() {
        let command = Shell::PowerShell.command(r"C:\O'Neil’s $x [1]", "list", "empty.toml");
        assert!(
            command.starts_with(r"Set-Location -LiteralPath 'C:\O''Neil’’s $x [1]' -"),
            "{command}"
        );
    }
}
