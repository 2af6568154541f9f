//! One writer for each format that we produce. A writer takes values and never opens a file. It
//! must never let other people's text, such as a title, become markup, code or a spreadsheet
//! formula.

pub mod apply_page;
pub mod collection;
pub mod firefox_backup;
pub mod graph;
pub mod link_check;
pub mod map;
pub mod netscape;

use std::fmt;

/// Displays the text, replacing each character for which the function returns a replacement.
struct Escaped<'a, F>(&'a str, F);

impl<F: Fn(char) -> Option<&'static str>> fmt::Display for Escaped<'_, F> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Escaped(text, replacement) = self;
        let mut written = 0;
        for (at, c) in text.char_indices() {
            if let Some(replacement) = replacement(c) {
                out.write_str(&text[written..at])?;
                out.write_str(replacement)?;
                written = at + c.len_utf8();
            }
        }
        out.write_str(&text[written..])
    }
}

/// What HTML and XML both need escaped, in text and in attributes.
fn markup_escape(c: char) -> Option<&'static str> {
    match c {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        '"' => Some("&quot;"),
        '\n' => Some("&#10;"),
        '\r' => Some("&#13;"),
        _ => None,
    }
}
