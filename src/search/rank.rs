//! The exact matches, best first.

use std::cmp::Reverse;

use super::query::{Term, has_tag};
use super::words::fit;
use super::{Document, Field, Index, Query, Scope};
use crate::model::text::folded;

/// What a word is worth in a field: whole, as the start of a word, or as a fragment.
/// Any match in a title beats a fragment elsewhere.
const WORTH: [(Field, [u32; 3]); 5] = [
    (Field::Title, [100, 60, 25]),
    (Field::Tags, [70, 30, 10]),
    (Field::Url, [40, 20, 5]),
    (Field::Folder, [35, 18, 6]),
    (Field::Note, [30, 12, 4]),
];
const EXACT_TAG: u32 = 170;
const PHRASE_IN_TITLE: u32 = 40;
const WHOLE_TITLE: u32 = 60;

impl Index {
    /// How many admitted documents hold all of the query, and the best `wanted` of them.
    pub fn search(
        &self,
        query: &Query,
        scope: Scope,
        admits: impl Fn(usize) -> bool,
        wanted: usize,
    ) -> (usize, Vec<usize>) {
        let phrase = query.texts().collect::<Vec<_>>().join(" ");
        let mut hits = Vec::new();
        for number in 0..self.len() {
            let document = self.document(number);
            if query.matches(document, scope) && admits(number) {
                let bonus = if scope.has(Field::Title) {
                    title_bonus(document.field(Field::Title), &phrase)
                } else {
                    0
                };
                let score =
                    query.terms.iter().map(|term| worth(document, term, scope)).sum::<u32>()
                        + bonus;
                // Among equals, the title that the words make up more of; then the newer link.
                hits.push((
                    Reverse(score),
                    document.title_length(),
                    Reverse(self.added[number]),
                    number,
                ));
            }
        }
        (hits.len(), best(hits, wanted).into_iter().map(|(.., number)| number).collect())
    }
}

/// The least `wanted`, in order.
pub(super) fn best<T: Ord>(mut all: Vec<T>, wanted: usize) -> Vec<T> {
    if wanted < all.len() {
        all.select_nth_unstable(wanted);
        all.truncate(wanted);
    }
    all.sort_unstable();
    all
}

impl Query {
    /// Tells which of a link's titles to show.
    pub fn worth_in_title(&self, title: &str) -> u32 {
        let title = folded(title);
        let (_, worth) = WORTH[0];
        self.texts().filter_map(|word| fit(&title, word)).map(|fit| worth[fit as usize]).sum()
    }
}

/// A term counts once, where it is worth most.
fn worth(document: Document, term: &Term, scope: Scope) -> u32 {
    let word = match term {
        Term::Hash(word) if has_tag(document, &word[1..]) => return EXACT_TAG,
        Term::Fragment(word) | Term::Whole(word) | Term::Tag(word) | Term::Hash(word) => word,
    };
    let mut best = 0;
    for (field, worth) in WORTH {
        if worth[0] > best && scope.has(field) {
            best = best.max(fit(document.field(field), word).map_or(0, |fit| worth[fit as usize]));
        }
    }
    best
}

fn title_bonus(titles: &str, phrase: &str) -> u32 {
    if !titles.contains(phrase) {
        0
    } else if titles.lines().any(|title| title.trim() == phrase) {
        WHOLE_TITLE
    } else if phrase.contains(' ') {
        PHRASE_IN_TITLE
    } else {
        0
    }
}
