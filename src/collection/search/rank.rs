//! What a search finds, best first.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use super::query::{Term, has_tag};
use super::words::fit;
use super::{Document, Index, Query, Scope, SearchField, Wordings};
use crate::model::text::folded;

/// What a word is worth in a field: whole, as the start of a word, or as a fragment.
/// Any match in a title beats a fragment elsewhere.
const WORTH: [(SearchField, [u32; 3]); 5] = [
    (SearchField::Title, [100, 60, 25]),
    (SearchField::Tags, [70, 30, 10]),
    (SearchField::Url, [40, 20, 5]),
    (SearchField::Folder, [35, 18, 6]),
    (SearchField::Note, [30, 12, 4]),
];
/// With this many exact matches of the query, no merely close ones are offered.
const ENOUGH_EXACT: usize = 5;
const EXACT_TAG: u32 = 170;
const PHRASE_IN_TITLE: u32 = 40;
const WHOLE_TITLE: u32 = 60;

/// The result of a search, as document numbers.
pub struct Hits {
    /// How many documents match exactly. `exact` has only the best of them.
    pub total: usize,
    pub exact: Vec<usize>,
    /// Documents that match no wording exactly, but come close.
    pub closest: Vec<usize>,
}

impl Hits {
    /// Puts documents that the search has left out before its exact matches.
    pub fn after(self, mut first: Vec<usize>) -> Hits {
        let total = self.total + first.len();
        let closest = if first.is_empty() { self.closest } else { Vec::new() };
        first.extend(self.exact);
        Hits { total, exact: first, closest }
    }
}

impl Index {
    /// Finds the best `wanted` exact matches. A search without words ranks the newest first.
    /// If the query itself has few, also finds up to `near`
    /// documents that come close. Every result must pass `admits`, and an exact match must pass
    /// `holds` too.
    pub fn search(
        &self,
        wordings: &Wordings,
        scope: Scope,
        holds: impl Fn(usize) -> bool,
        admits: impl Fn(usize) -> bool,
        (wanted, near): (usize, usize),
    ) -> Hits {
        let admits = |number| admits(number) && !wordings.excludes(self.document(number));
        let matching = |query, documents| {
            let is_match = move |at: &usize| Query::matches(query, self.document(*at), scope);
            self.candidates(query, documents)
                .filter(is_match)
                .filter(|at| admits(*at) && holds(*at))
        };
        let query = &wordings.all[0];
        if wordings.all.iter().all(Query::is_empty) {
            let mut exact: Vec<_> = (0..self.len()).filter(|at| admits(*at)).collect();
            exact.sort_by_key(|at| Reverse(self.added[*at]));
            return Hits { total: exact.len(), exact, closest: Vec::new() };
        }
        let phrase = query.texts().collect::<Vec<_>>().join(" ");
        let mut hits: Vec<_> = matching(query, 0..self.len())
            .map(|at| (score(self.document(at), query, &phrase, scope), at))
            .collect();
        let has_few = hits.len() < ENOUGH_EXACT;
        let needs_closeness = wordings.has_alternatives() || (has_few && near > 0);
        let closeness = if needs_closeness { self.closeness(wordings, scope) } else { Vec::new() };
        // Positive floats sort as their bits do.
        let by_closeness = |at: usize| (closeness[at].score.to_bits(), at);
        if wordings.has_alternatives() {
            // Plain scores of different wordings cannot be compared, since the wordings differ in
            // length and in how rare their words are. Closeness allows for both, so rank by that.
            let mut numbers: Vec<_> = hits.iter().map(|(_, at)| *at).collect();
            for block in self.blocks() {
                numbers.extend(wordings.all[1..].iter().flat_map(|it| matching(it, block.clone())));
            }
            numbers.sort_unstable();
            numbers.dedup();
            hits = numbers.into_iter().map(by_closeness).collect();
        }
        let is_hit = |at: &usize| hits.binary_search_by_key(at, |(_, hit)| *hit).is_ok();
        let is_near = |at: &usize| closeness[*at].is_telling && !is_hit(at) && admits(*at);
        let others = (0..closeness.len()).filter(is_near).map(by_closeness);
        let closest = if has_few { self.best(others, near) } else { Vec::new() };
        Hits { total: hits.len(), exact: self.best(hits, wanted), closest }
    }

    /// Those of `documents` that contain the query's longest word. One scan of their text finds
    /// them, which is much quicker than testing each document.
    pub(super) fn candidates<'a>(
        &'a self,
        query: &'a Query,
        mut documents: Range<usize>,
    ) -> impl Iterator<Item = usize> {
        let words = query.texts().map(|text| text.trim_start_matches('#'));
        let finder = memmem::Finder::new(words.max_by_key(|word| word.len()).unwrap_or_default());
        std::iter::from_fn(move || {
            let rest = self.span(documents.clone());
            let at = rest.start + finder.find(&self.folded.as_bytes()[rest])?;
            documents.find(|number| at < self.span(*number..number + 1).end)
        })
    }

    /// The `wanted` documents with the highest scores. A tie goes to the shorter title, and then to
    /// the newer link.
    fn best(&self, scored: impl IntoIterator<Item = (u32, usize)>, wanted: usize) -> Vec<usize> {
        let key = |(score, at)| {
            (Reverse(score), self.document(at).title_length(), Reverse(self.added[at]), at)
        };
        let mut all: Vec<_> = scored.into_iter().map(key).collect();
        if wanted < all.len() {
            all.select_nth_unstable(wanted);
            all.truncate(wanted);
        }
        all.sort_unstable();
        all.into_iter().map(|(.., at)| at).collect()
    }
}

fn score(document: Document, query: &Query, phrase: &str, scope: Scope) -> u32 {
    let titles =
        if scope.has(SearchField::Title) { document.field(SearchField::Title) } else { "" };
    let terms: u32 = query.terms.iter().map(|term| worth(document, term, scope)).sum();
    terms + title_bonus(titles, phrase)
}

impl Query {
    pub(super) fn worth_in_title(&self, title: &str) -> u32 {
        let title = folded(title);
        let (_, worth) = WORTH[0];
        self.texts().filter_map(|word| fit(&title, word)).map(|fit| worth[fit as usize]).sum()
    }
}

/// What a term adds to the score. It counts once, in the field where it is worth most.
fn worth(document: Document, term: &Term, scope: Scope) -> u32 {
    let word = match term {
        Term::Hash(word) if has_tag(document, &word[1..]) => return EXACT_TAG,
        _ => term.text(),
    };
    let mut best = 0;
    for (field, worth) in WORTH {
        if worth[0] > best && scope.has(field) {
            best = best.max(fit(document.field(field), word).map_or(0, |fit| worth[fit as usize]));
        }
    }
    best
}

/// A bonus if the query's words are a whole title, and a smaller one if they stand together in a
/// title.
fn title_bonus(titles: &str, phrase: &str) -> u32 {
    if phrase.is_empty() || !titles.contains(phrase) {
        0
    } else if titles.lines().any(|title| title.trim() == phrase) {
        WHOLE_TITLE
    } else if phrase.contains(' ') {
        PHRASE_IN_TITLE
    } else {
        0
    }
}
