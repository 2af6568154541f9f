//! Parsing what was typed into terms, and testing whether a document holds all of them.

use super::words::{Fit, fit};
use super::{Document, Scope, SearchField};
use crate::model::text::folded;

/// The zero-width non-joiner, which Persian puts between the parts of a word.
const HALF_SPACE: char = '\u{200c}';

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(super) terms: Vec<Term>,
}

#[derive(Clone, Debug)]
pub(super) enum Term {
    /// A word or a phrase, also as part of a longer one.
    Fragment(String),
    Whole(String),
    Tag(String),
    /// `#name`, including the `#`. It matches the tag `name`, or that very text, as in the fragment
    /// of a URL.
    Hash(String),
}

impl Term {
    fn of_word(word: &str) -> Term {
        let is_hash = word.len() > 1 && word.starts_with('#');
        if is_hash { Term::Hash(word.into()) } else { Term::Fragment(word.into()) }
    }

    pub(super) fn text(&self) -> &str {
        let (Term::Fragment(text) | Term::Whole(text) | Term::Tag(text) | Term::Hash(text)) = self;
        text
    }
}

impl Query {
    /// Words, `"phrases"`, `#tags` and `#"longer tags"`, in any order.
    pub fn parse(text: &str) -> Query {
        // Where the query has a half-space, a title may have a space or nothing, so look for the
        // parts separately.
        let text = folded(&text.replace(HALF_SPACE, " ")).replace(['“', '”', '„'], "\"");
        // A quote that is never closed is part of its word, as in `15"`.
        let is_paired = text.matches('"').count().is_multiple_of(2);
        let parts: Vec<_> = if is_paired { text.split('"').collect() } else { vec![&text] };
        let mut terms = Vec::new();
        for (number, part) in parts.iter().enumerate() {
            let words = part.split_whitespace();
            // Every second part lies between quotes. A `#`, `-` or `-#` just before the quote was
            // taken for a word, but belongs to the phrase.
            if number % 2 == 1 {
                let phrase = words.collect::<Vec<_>>().join(" ");
                let mark = parts[number - 1].rsplit(' ').next();
                if mark == Some("#") {
                    terms.pop();
                    terms.push(Term::Tag(phrase));
                } else if let Some(mark @ ("-" | "-#")) = mark {
                    terms.pop();
                    terms.push(Term::Fragment(format!("{mark}{phrase}")));
                } else if !phrase.is_empty() {
                    terms.push(Term::Fragment(phrase));
                }
            } else {
                terms.extend(words.map(Term::of_word));
            }
        }
        Query { terms }
    }

    /// Like `parse`, but no word may be part of a longer one.
    pub fn whole_words(text: &str) -> Query {
        let whole = |term| if let Term::Fragment(word) = term { Term::Whole(word) } else { term };
        let Query { terms } = Query::parse(&text.replace(HALF_SPACE, ""));
        Query { terms: terms.into_iter().map(whole).collect() }
    }

    /// Just these whole words, next to each other and in this order.
    pub fn phrase(text: &str) -> Query {
        Query { terms: vec![Term::Whole(folded(&text.replace(HALF_SPACE, "")))] }
    }

    pub fn tag(name: &str) -> Query {
        let name = folded(name.trim().trim_start_matches('#'));
        let terms = if name.is_empty() { Vec::new() } else { vec![Term::Tag(name)] };
        Query { terms }
    }

    pub fn and(mut self, other: Query) -> Query {
        self.terms.extend(other.terms);
        self
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn has_letters(&self) -> bool {
        self.texts().any(|text| text.contains(char::is_alphanumeric))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.terms.iter().map(Term::text)
    }

    /// Whether `text` has each of the query's terms as a whole word.
    pub fn is_in(&self, text: &str) -> bool {
        let text = folded(text);
        self.texts().all(|word| fit(&text, word) == Some(Fit::Whole))
    }

    pub fn matches(&self, document: Document, scope: Scope) -> bool {
        let text = document.text(scope);
        self.terms.iter().all(|term| match term {
            Term::Fragment(word) => text.contains(word),
            Term::Whole(word) => text.contains(word) && fit(text, word) == Some(Fit::Whole),
            Term::Tag(name) => has_tag(document, name),
            Term::Hash(word) => {
                text.contains(word)
                    || (scope.has(SearchField::Tags) && has_tag(document, &word[1..]))
            }
        })
    }
}

pub(super) fn has_tag(document: Document, name: &str) -> bool {
    document.field(SearchField::Tags).lines().any(|tag| tag == name)
}
