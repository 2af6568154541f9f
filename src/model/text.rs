//! Helpers for text that other people wrote, such as titles: shortening, hashing, comparing and
//! sorting it.

use std::borrow::Cow;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use super::secrets::mask_secrets;

/// Shared between a browser's tree, the state and the indexes without a copy.
pub type Text = Arc<str>;

/// Returns at most `limit` characters of `text`. The result is `Cow::Owned` exactly if the text was
/// too long. Secrets are masked before the cut, because half a password would no longer be
/// recognised.
pub fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().count() <= limit {
        return Cow::Borrowed(text);
    }
    Cow::Owned(mask_secrets(text).chars().take(limit).collect())
}

/// Whether any of these results of `cut` was shortened.
pub fn any_cut<'a>(texts: impl IntoIterator<Item = &'a Cow<'a, str>>) -> bool {
    texts.into_iter().any(|text| matches!(text, Cow::Owned(_)))
}

/// `text` without the space around it; `None` if nothing is left.
pub fn trimmed(text: &str) -> Option<Text> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(Text::from)
}

/// Whether two titles are equal once a browser has stored them. Chromium turns each line break and
/// tab into a space. Any other difference counts, even one of white space. `isSameTitle` in the
/// apply page's tree.js must agree with this.
pub fn is_same_title(a: &str, b: &str) -> bool {
    let as_stored =
        |c| if matches!(c, '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}') { ' ' } else { c };
    a == b || a.chars().map(as_stored).eq(b.chars().map(as_stored))
}

/// Whether the title is empty or only repeats the URL. Browsers and services fill a missing title
/// with the URL, or with most of it.
pub fn is_untitled(title: &str, url: &str) -> bool {
    fn bare(text: &str) -> &str {
        let text = text.trim();
        let address = text.split_once("://").map_or(text, |(_, rest)| rest);
        address.trim_start_matches("www.").trim_end_matches('/')
    }
    let is_url = bare(title) == bare(url) && (title.contains('/') || title == url);
    title.trim().is_empty() || is_url
}

/// Whether a spreadsheet would run this cell.
pub fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// `1 link`, `2 links`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `digits` hex digits of SHA-256.
pub fn short_hash(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    let hash = Sha256::digest(bytes);
    let nibbles = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]).take(digits);
    let mut hex = String::with_capacity(digits);
    hex.extend(nibbles.map(|nibble| char::from(b"0123456789abcdef"[usize::from(nibble)])));
    hex
}

/// A quick hash that is the same in every release. It has 48 bits, which JavaScript reads exactly.
pub fn lasting_hash(bytes: impl AsRef<[u8]>) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    std::hash::Hasher::write(&mut hasher, bytes.as_ref());
    let hash = std::hash::Hasher::finish(&hasher);
    (hash ^ hash >> 48) & 0xffff_ffff_ffff
}

/// Hashes a list of texts into the token that confirms a preview. Each text's length is hashed too,
/// so `ab, c` differs from `a, bc`.
#[derive(Default)]
pub struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn add(&mut self, text: &str) {
        self.0.update((text.len() as u64).to_le_bytes());
        self.0.update(text);
    }

    pub fn finish(self) -> String {
        short_hash(self.0.finalize(), 12)
    }
}

/// Appends `text` in lower case and without accents, so that `Crème` matches `creme`.
pub fn fold_into(out: &mut String, text: &str) {
    if text.is_ascii() {
        let start = out.len();
        out.push_str(text);
        return out[start..].make_ascii_lowercase();
    }
    // Composing again keeps kana and Hangul whole: their marks are not accents.
    for letter in text.nfkd().filter(|c| !is_accent(*c)).nfc().flat_map(char::to_lowercase) {
        match letter {
            'ß' => out.push_str("ss"),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' => out.push('d'),
            'ı' => out.push('i'),
            'ς' => out.push('σ'),
            '’' | 'ʼ' => out.push('\''),
            // Arabic and Persian keyboards have different letters for these.
            'ك' => out.push('ک'),
            'ي' | 'ى' => out.push('ی'),
            'ة' => out.push('ه'),
            // The soft hyphen, tatweel, and the spaces, joiners and marks of direction that have no width.
            '\u{ad}'
            | '\u{640}'
            | '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{feff}' => {}
            // Hiragana becomes katakana.
            'ぁ'..='ゖ' => out.extend(char::from_u32(letter as u32 + 'ァ' as u32 - 'ぁ' as u32)),
            other => out.push(other),
        }
    }
}

/// Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and emoji selectors.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5bd}' | '\u{5c1}'..='\u{5c2}' | '\u{64b}'..='\u{65f}' | '\u{fe0f}')
}

/// Appends the folded URL with its secrets masked. If the URL has escapes or an international host,
/// its readable spelling is appended too.
pub fn fold_url_into(out: &mut String, url: &str) {
    let url = mask_secrets(url);
    fold_into(out, &url);
    if let Some(readable) = super::address::readable(&url) {
        out.push(' ');
        fold_into(out, &readable);
    }
}

pub fn folded(text: &str) -> String {
    let mut out = String::new();
    fold_into(&mut out, text);
    out
}

/// A key that ignores case and accents, and puts `2` before `10`. An emoji before the first word is
/// ignored. A sign such as `_` is not, since people type it to put a name first.
pub fn sort_key(text: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(text.len());
    let is_ornament = |c: char| c.is_whitespace() || !(c.is_ascii() || c.is_alphanumeric());
    let words = text.trim_start_matches(is_ornament);
    let text = folded(if words.is_empty() { text.trim() } else { words.trim_end() });
    for run in text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|byte| **byte == b'0').count();
        if run[0].is_ascii_digit() {
            // A number is preceded by its length, so that a shorter number sorts first.
            key.extend([b'0', (run.len() - zeros).min(255) as u8]);
        }
        key.extend(&run[zeros..]);
    }
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_drops_case_and_accents_but_keeps_scripts_whole() {
        assert_eq!(folded("Crème BRÛLÉE Straße Łódź"), "creme brulee strasse lodz");
        assert_eq!(folded("ガイド　한국어 ＡＢＣ"), "ガイド 한국어 abc");
    }

    #[test]
    fn a_title_sorts_by_its_first_word() {
        let sorted = ["_First", "Apple", "\u{200e}Banana", "📚 Book", "Cherry", "Zebra", "📚"];
        assert!(sorted.is_sorted_by_key(|title| sort_key(title)));
    }

    #[test]
    fn a_cut_never_shows_part_of_a_password() {
        assert_eq!(cut("https://me:a-long-secret@a.example/", 17), "https://me:***@a.");
        assert!(matches!(cut("東京", 2), Cow::Borrowed("東京")));
    }
}
