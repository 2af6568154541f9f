//! Words that name no subject.

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};

use crate::model::text::folded;

/// Common in titles on any subject, and missing from the published lists.
const GENERIC: &str = include_str!("filler.txt");
/// The published lists have these, but people do save links about them.
const SUBJECTS: &str =
    "ai ml ui ux qt vr tv js db shell computer microsoft research test novel fire";
/// A list in Latin letters has words that mean something in English, so it counts only if this
/// many titles in a hundred have one of its own.
const PERCENT_TO_COUNT: usize = 8;

pub struct Filler {
    words: HashSet<String>,
    generic: HashSet<String>,
}

impl Filler {
    /// For a collection of `titles` titles, of which `having` hold a word.
    pub fn of(titles: usize, having: impl Fn(&str) -> usize) -> Filler {
        let list =
            |language| stop_words::lookup(language).unwrap_or_default().iter().map(|it| folded(it));
        let mut words: HashSet<_> =
            list("en").chain(GENERIC.split_whitespace().map(folded)).collect();
        let mut others = Vec::new();
        for language in stop_words::available_languages() {
            let listed: HashSet<_> = list(language).filter(|word| !words.contains(word)).collect();
            let mut uses: Vec<_> =
                listed.iter().filter(|it| it.len() > 1).map(|it| having(it)).collect();
            // The commonest few may be chance: `web`, `art`, `video`.
            uses.sort_unstable();
            let is_spoken =
                uses.iter().rev().skip(3).sum::<usize>() * 100 >= titles * PERCENT_TO_COUNT;
            others.extend(listed.into_iter().filter(|word| is_spoken || !word.is_ascii()));
        }
        words.extend(others);
        words.extend(GENERIC.split_whitespace().map(|word| russian_stem(&folded(word))));
        for subject in SUBJECTS.split(' ') {
            words.remove(subject);
        }
        Filler { words, generic: GENERIC.split_whitespace().map(folded).collect() }
    }

    /// `learning` does, and `with` does not.
    pub fn suits_a_phrase(&self, word: &str) -> bool {
        !self.has(word) || self.generic.contains(word)
    }

    pub fn has(&self, word: &str) -> bool {
        // Russian has a dozen endings for each word, so the list has its stems.
        let is_russian = word.starts_with(|c| matches!(c, 'а'..='я'));
        self.words.contains(word) || (is_russian && self.words.contains(&*russian_stem(word)))
    }
}

fn russian_stem(word: &str) -> String {
    Stemmer::create(Algorithm::Russian).stem(word).into()
}
