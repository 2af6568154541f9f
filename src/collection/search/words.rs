//! Where words begin and end.

use unicode_normalization::char::is_combining_mark;

/// How a word occurs in a text, best first. `rust` is whole in `Rust book`, the start of `rustic`,
/// and a fragment of `trust`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Whole,
    Start,
    Fragment,
}

/// Chinese, Japanese and Thai put no spaces between words, so there any place is a boundary.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..) && is_letter(c)
}

pub fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || (!c.is_ascii() && is_letter(c) && !is_unspaced(c))
}

/// Combining marks count as letters, so that a virama, a tone mark or a loose accent does not end a
/// word. The mark that selects an emoji does not count.
fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (is_combining_mark(c) && c != '\u{fe0f}')
}

/// Each word of a script with spaces, and where it starts. `C++` and `C#` are words.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_in_word)?;
        end = text[start..].find(|c| !is_in_word(c)).map_or(text.len(), |length| start + length);
        if continues_as_a_name(&text[start..end], &text[end..]) {
            end += if text[end..].starts_with('#') { 1 } else { 2 };
        }
        Some((start, &text[start..end]))
    })
}

/// The best fit among all occurrences of `word` in `text`.
pub fn fit(text: &str, word: &str) -> Option<Fit> {
    let joins =
        |a: Option<char>, b: Option<char>| a.is_some_and(is_in_word) && b.is_some_and(is_in_word);
    let fit_at = |start: usize| {
        let rest = &text[start + word.len()..];
        if joins(text[..start].chars().next_back(), word.chars().next()) {
            Fit::Fragment
        } else if joins(word.chars().next_back(), rest.chars().next())
            || continues_as_a_name(word, rest)
        {
            Fit::Start
        } else {
            Fit::Whole
        }
    };
    // A general searcher spends longer setting up than these short texts take to scan.
    let starts = memchr::memchr_iter(*word.as_bytes().first()?, text.as_bytes());
    starts.filter(|at| text.as_bytes()[*at..].starts_with(word.as_bytes())).map(fit_at).min()
}

/// `C` is not the whole of `C++` or `C#`.
fn continues_as_a_name(word: &str, rest: &str) -> bool {
    word.len() == 1 && (rest.starts_with("++") || rest.starts_with('#'))
}
