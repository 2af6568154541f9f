//! Filler: words that name no subject, and so make no topic.

use foldhash::HashSet;
use rust_stemmers::{Algorithm, Stemmer};

use super::word_forms::base_form;
use crate::model::text::folded;

/// Common in titles on any subject, and missing from the published lists.
const GENERIC: &str = include_str!("filler.txt");
/// These name no subject by themselves, but may as part of a phrase, as in `data structures`. The names of
/// sites that have pages on everything are among them.
const BROAD: &str = include_str!("broad.txt");
/// The published lists of stop words include these, but they can be a subject, or a part of one.
const SUBJECTS: &str =
    "ai ml ui ux qt vr tv js db shell computer microsoft research test novel fire";
/// These are subjects, although they are forms of words that are too broad, such as `program`.
const PURSUITS: &str =
    "programming coding networking marketing accounting writing shopping housing windows";
/// Another language's stop words may mean something in English, such as the German `war`. So its
/// ASCII words count as filler only if they are used this often per hundred titles.
const PERCENT_TO_COUNT: usize = 8;

pub struct Filler {
    words: HashSet<String>,
    generic: HashSet<String>,
    broad: HashSet<String>,
}

impl Filler {
    /// The filler for a collection of `titles` titles. `having` says how many of them hold a word.
    pub fn of(titles: usize, having: impl Fn(&str) -> usize) -> Filler {
        let list =
            |language| stop_words::lookup(language).unwrap_or_default().iter().map(|it| folded(it));
        let generic: HashSet<_> = GENERIC.split_whitespace().map(folded).collect();
        let mut words: HashSet<_> = list("en").chain(generic.iter().cloned()).collect();
        let mut others = Vec::new();
        for language in stop_words::available_languages() {
            let listed: HashSet<_> = list(language).filter(|word| !words.contains(word)).collect();
            let mut uses: Vec<_> =
                listed.iter().filter(|it| it.len() > 1).map(|it| having(it)).collect();
            // Leave out the three commonest, which may be English words by chance: `web`, `art`,
            // `video`.
            uses.sort_unstable();
            let is_spoken =
                uses.iter().rev().skip(3).sum::<usize>() * 100 >= titles * PERCENT_TO_COUNT;
            others.extend(listed.into_iter().filter(|word| is_spoken || !word.is_ascii()));
        }
        words.extend(others);
        words.extend(generic.iter().map(|word| russian_stem(word)));
        for subject in SUBJECTS.split(' ') {
            words.remove(subject);
        }
        let broad = BROAD.split_whitespace().chain(GENERIC.split_whitespace());
        Filler { words, generic, broad: broad.map(|word| base_form(&folded(word))).collect() }
    }

    /// Other forms of a listed word are too broad as well: `tests` and `hosted`, like `test` and `host`.
    pub fn is_too_broad(&self, word: &str) -> bool {
        self.broad.contains(&base_form(word)) && !PURSUITS.split(' ').any(|it| it == word)
    }

    /// Whether the word may be part of a two-word topic. `learning` is filler alone, but may, as in
    /// `machine learning`. `with` may not.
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
