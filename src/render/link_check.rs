//! The list that lychee is to check, and the command that checks it.

use std::io::{self, Write};

use super::{Escaped, markup_escape};
use crate::model::address::split_fragment;

/// Without `--verbose` the report has no redirects. Some sites answer 404 unless HTML is asked for,
/// and a home router drops connections at lychee's usual 128.
const OPTIONS: &str = "--no-progress --verbose --format json --max-concurrency 16 \
    --header 'Accept: text/html,*/*;q=0.8'";

/// In plain text lychee would cut a URL at a bar, or drop its last sign. With a fragment it
/// would not report the redirects.
pub fn write_list<'a>(out: &mut impl Write, urls: impl Iterator<Item = &'a str>) -> io::Result<()> {
    writeln!(out, "<!DOCTYPE html>\n<meta charset=\"utf-8\">")?;
    for (url, _) in urls.map(split_fragment) {
        writeln!(out, "<a href=\"{}\"></a>", Escaped(url, markup_escape))?;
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

    /// It enters the folder first, since lychee takes a path with a bracket or a star for a pattern.
    /// `stem` is a name of our own, which needs no quotes.
    pub fn command(self, folder: &str, stem: &str) -> String {
        let check = format!("lychee {OPTIONS} --output {stem}.json ./{stem}.html");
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

/// PowerShell takes each of these for a single quote.
fn doubled_quote(c: char) -> Option<&'static str> {
    ["''", "‘‘", "’’", "‚‚", "‛‛"].into_iter().find(|pair| pair.starts_with(c))
}

#[cfg(test)]
mod tests {
    use super::Shell;

    #[test]
    fn no_quote_in_a_path_ends_powershell_s_string() {
        let command = Shell::PowerShell.command(r"C:\O'Neil’s $x [1]", "list");
        assert!(
            command.starts_with(r"Set-Location -LiteralPath 'C:\O''Neil’’s $x [1]' -"),
            "{command}"
        );
    }
}
