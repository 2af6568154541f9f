//! Fixed lists of words or domains, written as text and looked up by hash.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::HashSet;

pub struct WordList {
    /// In lower case, and separated by white space.
    text: &'static str,
    words: OnceLock<HashSet<&'static str>>,
}

impl WordList {
    pub const fn new(text: &'static str) -> WordList {
        WordList { text, words: OnceLock::new() }
    }

    /// Whether the list has this word, in any letter case.
    pub fn has(&self, word: &str) -> bool {
        let has_capitals = word.contains(char::is_uppercase);
        let word = if has_capitals { Cow::Owned(word.to_lowercase()) } else { word.into() };
        self.words.get_or_init(|| self.text.split_whitespace().collect()).contains(&*word)
    }

    /// Whether the list has this site, or a domain above it. `a.example` covers `www.a.example`.
    pub fn covers(&self, site: &str) -> bool {
        self.has(site) || site.match_indices('.').any(|(at, _)| self.has(&site[at + 1..]))
    }
}

/// Like `WordList::has`, for a list so short that it needs no hash table.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}
