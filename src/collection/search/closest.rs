//! Finding the documents that come closest to a query that is half remembered or mistyped. This is
//! only for showing results, and must never be used to select links for a change.
//!
//! The query is split into **clues**, mostly single words. A document scores for each clue that it
//! has, and more for a rare one.
//!
//! No dictionary is built. The other forms of a word share its start, and one typo leaves either
//! its start or its end intact. So we scan the index for just those two, and compare in full only
//! the words that they lead to. `pinterest` is found from `pinterst` by `pint`, and from `pnterest`
//! by `est`.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use memchr::memmem;
use rust_stemmers::{Algorithm, Stemmer};

use super::words::{is_in_word, is_unspaced};
use super::{FIELDS, Index, Scope, SearchField, Wordings};
use crate::model::Timestamp;

const MAX_CLUES: usize = 64;
/// A word is common if more than this many links have it, and more than one link in a hundred.
const COMMON_FROM: usize = 10;
/// In a shorter word, a typo too often makes another real word.
const TYPO_FROM_LETTERS: usize = 5;
const TWO_TYPOS_FROM_LETTERS: usize = 9;

// How much a match counts, by how it came about.
const SAME: f32 = 1.0;
const OTHER_FORM: f32 = 0.95;
const TYPO: f32 = 0.75;
const START_OF_LONGER: f32 = 0.55;
const FRAGMENT: f32 = 0.4;
const YEAR_OF_SAVING: f32 = 0.8;
const FILLER_WEIGHT: f32 = 0.1;
/// A pair of characters counts less than a word, because each pair overlaps the next.
const PAIR_WEIGHT: f32 = 0.7;
/// A title this long loses a tenth of its score to one that is empty.
const LONG_TITLE_BYTES: f32 = 100.0;

/// What people say around the thing that they are looking for.
const FILLER: &str = "a about an and around article articles at blog bookmark bookmarked by find for from \
    how i in is it last link me my of old on one or page piece post read saved site some something \
    that the there thing this to video was website what where which with year";

/// One thing that the person remembers.
struct Clue<'a> {
    text: &'a str,
    kind: ClueKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ClueKind {
    Word,
    /// A word of an alternative wording. The assistant wrote it, so no typo is allowed for.
    SureWord,
    Filler,
    /// Two characters of a script without spaces, or a lone one.
    Pair,
    /// A name with signs in it, such as `c++`.
    Literal,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Closeness {
    pub score: f32,
    /// Whether the document is worth showing. It is not if it matches only filler, or only one
    /// common word of several.
    pub is_telling: bool,
}

impl Index {
    /// How close each document comes. The words of all wordings count together.
    pub(super) fn closeness(&self, wordings: &Wordings, scope: Scope) -> Vec<Closeness> {
        let clues = clues(wordings);
        let real_clues = clues.iter().filter(|clue| clue.kind != ClueKind::Filler).count();
        let mut found = vec![Closeness::default(); self.len()];
        let mut has_a_word = vec![false; self.len()];
        let mut trails: Vec<_> = clues.iter().map(Trail::new).collect();
        for block in self.blocks() {
            trails.iter_mut().for_each(|trail| trail.follow(self, block.clone(), scope));
        }
        for Trail { clue, matches, .. } in trails {
            // A rare word may be one typo away from a common one. Those doubtful matches must not
            // lower the worth of the sure ones, so the two have separate rarities.
            let sure = self.rarity(matches.iter().filter(|hit| hit.quality >= OTHER_FORM).count());
            let unsure = self.rarity(matches.len());
            let is_aside = clue.kind == ClueKind::Filler && real_clues > 0;
            let weight = match clue.kind {
                _ if is_aside => FILLER_WEIGHT,
                ClueKind::Pair => PAIR_WEIGHT,
                _ => 1.0,
            };
            let tells_alone = real_clues < 2 || matches.len() <= COMMON_FROM.max(self.len() / 100);
            for Match { number, quality, worth } in matches {
                found[number].score +=
                    weight * worth * if quality >= OTHER_FORM { sure } else { unsure };
                if !is_aside {
                    found[number].is_telling |= tells_alone || has_a_word[number];
                    has_a_word[number] = true;
                }
            }
        }
        for year in clues.iter().filter_map(|clue| clue.text.parse().ok()) {
            let saved = self.saved_in(year);
            let worth = YEAR_OF_SAVING * self.rarity(saved.len());
            for number in saved {
                found[number].score += worth;
                // Beside other words, a year only helps what those have found.
                found[number].is_telling |= clues.len() == 1 || has_a_word[number];
            }
        }
        for (number, closeness) in found.iter_mut().enumerate().filter(|(_, it)| it.score > 0.0) {
            let length = (self.document(number).title_length() as f32 / LONG_TITLE_BYTES).min(2.0);
            closeness.score *= 1.0 - 0.1 * length;
        }
        found
    }

    /// The weight of a clue that this many documents have: the fewer, the higher.
    fn rarity(&self, documents: usize) -> f32 {
        (1.0 + self.len() as f32 / (documents as f32 + 0.5)).ln()
    }

    /// The documents that were saved in `year`, if that number is plausible as a year.
    fn saved_in(&self, year: i32) -> Vec<usize> {
        let (1990..=2100, Some(span)) = (year, Timestamp::span_of_year(year)) else {
            return Vec::new();
        };
        let is_in_year = |at: &usize| self.added[*at].is_some_and(|added| span.contains(&added));
        (0..self.len()).filter(is_in_year).collect()
    }

    /// The word that starts at `at`, if one does.
    fn word_at(&self, at: usize) -> Option<&str> {
        let (before, rest) = self.folded.split_at(at);
        if before.ends_with(is_in_word) { None } else { rest.split(|c| !is_in_word(c)).next() }
    }

    /// The word that ends at `end`, if one does, and where it starts.
    fn word_before(&self, end: usize) -> Option<(usize, &str)> {
        let (before, rest) = self.folded.split_at(end);
        if rest.starts_with(is_in_word) {
            return None;
        }
        let start = before.trim_end_matches(is_in_word).len();
        Some((start, &before[start..]))
    }
}

/// The search for one clue, and what it has found so far.
struct Trail<'a> {
    clue: &'a Clue<'a>,
    likeness: Likeness<'a>,
    /// Caches how well each word that has been met matches the clue.
    qualities: HashMap<&'a str, f32>,
    /// The best match in each document, in the order of the documents.
    matches: Vec<Match>,
}

impl<'a> Trail<'a> {
    fn new(clue: &'a Clue) -> Trail<'a> {
        let likeness = Likeness::new(clue.text, clue.kind == ClueKind::Word);
        Trail { clue, likeness, qualities: HashMap::default(), matches: Vec::new() }
    }

    /// Looks for the clue in the next block of documents.
    fn follow(&mut self, index: &'a Index, documents: Range<usize>, scope: Scope) {
        let mut places = self.places(index, index.span(documents.clone()));
        places.sort_by_key(|(at, _)| *at);
        let mut field_index = documents.start * FIELDS.len();
        for (at, quality) in places {
            while index.starts[field_index + 1] <= at {
                field_index += 1;
            }
            let (number, field) = (field_index / FIELDS.len(), FIELDS[field_index % FIELDS.len()]);
            let found = Match { number, quality, worth: quality * field_weight(field) };
            match self.matches.last_mut().filter(|last| last.number == number) {
                _ if !scope.has(field) => {}
                Some(last) if last.worth < found.worth => *last = found,
                Some(_) => {}
                None => self.matches.push(found),
            }
        }
    }

    /// Each place in `span` that could be the clue, with the quality of the match.
    fn places(&mut self, index: &'a Index, span: Range<usize>) -> Vec<(usize, f32)> {
        let block = &index.folded.as_bytes()[span.clone()];
        let places_of = |text: &'a str| memmem::find_iter(block, text).map(|at| span.start + at);
        let Clue { text, kind } = *self.clue;
        if !matches!(kind, ClueKind::Word | ClueKind::SureWord) {
            let counts = |at: &usize| kind != ClueKind::Filler || index.word_at(*at) == Some(text);
            return places_of(text).filter(counts).map(|at| (at, SAME)).collect();
        }
        let (likeness, mut places) = (&self.likeness, Vec::new());
        let mut quality_of =
            |word| *self.qualities.entry(word).or_insert_with(|| likeness.of(word));
        let (start, end) = likeness.anchors();
        // Hosts and paths run words together, so a long word also counts in the middle of another.
        let may_be_a_fragment = likeness.letters >= TYPO_FROM_LETTERS && kind == ClueKind::Word;
        for at in places_of(start) {
            match index.word_at(at) {
                Some(word) => places.push((at, quality_of(word))),
                None if may_be_a_fragment && index.folded[at..].starts_with(text) => {
                    places.push((at, FRAGMENT));
                }
                None => {}
            }
        }
        if let Some(end) = end {
            let words = places_of(end).filter_map(|at| index.word_before(at + end.len()));
            let others = words.filter(|(_, word)| !word.starts_with(start));
            places.extend(others.map(|(at, word)| (at, quality_of(word))));
        }
        places.retain(|(_, quality)| *quality > 0.0);
        places
    }
}

struct Match {
    number: usize,
    /// How like the clue the word is.
    quality: f32,
    /// The quality, weighted by the field that the word is in.
    worth: f32,
}

fn field_weight(field: SearchField) -> f32 {
    match field {
        SearchField::Title => 1.0,
        SearchField::Tags => 0.9,
        SearchField::Note => 0.7,
        SearchField::Url => 0.6,
        SearchField::Folder => 0.45,
    }
}

fn clues(wordings: &Wordings) -> Vec<Clue<'_>> {
    let mut clues: Vec<Clue> = Vec::new();
    let kinds = [ClueKind::Word].into_iter().chain(std::iter::repeat(ClueKind::SureWord));
    let tokens = wordings.all.iter().zip(kinds).flat_map(|(query, kind)| {
        query.texts().flat_map(str::split_whitespace).map(move |token| (token, kind))
    });
    for (token, kind) in tokens {
        let name = token.trim_matches(|c: char| !c.is_alphanumeric() && !"+#".contains(c));
        if name.starts_with(is_in_word) && name.ends_with(['+', '#']) {
            clues.push(Clue { text: name, kind: ClueKind::Literal });
            continue;
        }
        for text in token.split(|c| !is_in_word(c)).filter(|word| !word.is_empty()) {
            let is_filler = FILLER.split(' ').any(|filler| filler == text);
            clues.push(Clue { text, kind: if is_filler { ClueKind::Filler } else { kind } });
        }
        // Korean has spaces, but joins particles to its words, and people leave spaces out.
        let is_paired = |c| is_unspaced(c) || matches!(c, '가'..='힣');
        for run in token.split(|c| !is_paired(c)).filter(|run| !run.is_empty()) {
            let bounds: Vec<_> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
            for window in bounds.windows(bounds.len().min(3)) {
                let text = &run[window[0]..window[window.len() - 1]];
                clues.push(Clue { text, kind: ClueKind::Pair });
            }
        }
    }
    let mut seen = HashSet::default();
    clues.retain(|clue| seen.insert(clue.text));
    clues.truncate(MAX_CLUES);
    clues
}

/// Judges how much other words resemble one word.
struct Likeness<'a> {
    word: &'a str,
    letters: usize,
    stemmer: Stemmer,
    stem: String,
    forgives_typos: bool,
}

impl<'a> Likeness<'a> {
    fn new(word: &'a str, may_be_mistyped: bool) -> Likeness<'a> {
        let is_cyrillic = word.starts_with(|c| matches!(c, 'а'..='я'));
        let stemmer =
            Stemmer::create(if is_cyrillic { Algorithm::Russian } else { Algorithm::English });
        let letters = word.chars().count();
        // One digit off is another number.
        let has_only_letters = word.chars().all(char::is_alphabetic);
        let forgives_typos = may_be_mistyped && letters >= TYPO_FROM_LETTERS && has_only_letters;
        Likeness { word, letters, stem: stemmer.stem(word).into(), stemmer, forgives_typos }
    }

    /// What to scan for: a start that every form of the word shares, and, if typos are forgiven, an
    /// end. One typo leaves at least one of the two intact.
    fn anchors(&self) -> (&'a str, Option<&'a str>) {
        let after = |letters: usize| {
            self.word.char_indices().nth(letters).map_or(self.word.len(), |(at, _)| at)
        };
        let shared = self.word.chars().zip(self.stem.chars()).take_while(|(a, b)| a == b).count();
        // A stem's last letter may change, as from `studi` to `study`.
        let stable = shared.saturating_sub(1).max(3).min(shared.max(1));
        if !self.forgives_typos {
            return (&self.word[..after(stable)], None);
        }
        let middle = self.letters / 2;
        (&self.word[..after(stable.min(middle))], Some(&self.word[after(middle + 1)..]))
    }

    /// The quality of `other` as a match, or 0 if it is none.
    fn of(&self, other: &str) -> f32 {
        let typos = if self.letters >= TWO_TYPOS_FROM_LETTERS { 2 } else { 1 };
        let is_near = self.forgives_typos && other.chars().count().abs_diff(self.letters) <= typos;
        if other == self.word {
            SAME
        } else if other.len() <= self.word.len() * 3 + 8 && self.stemmer.stem(other) == self.stem {
            OTHER_FORM
        } else if is_near && strsim::osa_distance(self.word, other) <= typos {
            TYPO
        } else if self.letters > 3 && other.starts_with(self.word) {
            START_OF_LONGER
        } else {
            0.0
        }
    }
}
