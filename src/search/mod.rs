//! Finding bookmarks by words, best match first.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use crate::model::text::{fold_into, fold_url_into};
use crate::model::{Bookmark, Reading, Timestamp};

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Everything,
    Title,
    Url,
}

/// What a word is worth in a field: whole, as the start of a word, or as a fragment.
/// Any match in a title beats a fragment elsewhere.
const TITLE: [u32; 3] = [100, 60, 25];
const TAGS: [u32; 3] = [70, 30, 10];
const FOLDER: [u32; 3] = [35, 18, 6];
const URL: [u32; 3] = [40, 20, 5];
const PHRASE_IN_TITLE: u32 = 40;
const WHOLE_TITLE: u32 = 60;

/// One entry for each URL, with all its text folded into one string that is quick to scan.
pub struct Index {
    readings: Vec<Arc<Reading>>,
    folded: String,
    pages: Vec<Page>,
    /// Each page's copies stand together.
    copies: Vec<Place>,
}

/// A bookmark: which reading, and where in it.
pub type Place = (usize, usize);

struct Page {
    /// Where its titles, tags, folders and URL start in `folded`, and where they end.
    bounds: [usize; 5],
    copies: std::ops::Range<usize>,
    added_at: Option<Timestamp>,
}

impl Index {
    pub fn of(readings: Vec<Arc<Reading>>) -> Index {
        let total = readings.iter().map(|reading| reading.outline.bookmarks.len()).sum();
        let mut numbers = HashMap::with_capacity(total);
        let mut numbered = Vec::with_capacity(total);
        for (source, reading) in readings.iter().enumerate() {
            for (position, bookmark) in reading.outline.bookmarks.iter().enumerate() {
                let next = numbers.len();
                numbered.push((
                    *numbers.entry(&*bookmark.link.url).or_insert(next),
                    (source, position),
                ));
            }
        }
        numbered.sort();

        let (mut folded, mut pages, mut start) =
            (String::new(), Vec::with_capacity(numbers.len()), 0);
        for group in numbered.chunk_by(|a, b| a.0 == b.0) {
            let copies = || {
                group
                    .iter()
                    .map(|(_, (source, position))| &readings[*source].outline.bookmarks[*position])
            };
            let first = &copies().next().expect("a chunk is never empty").link;
            let bounds = [
                append(&mut folded, copies().map(|copy| &*copy.link.title)),
                append(&mut folded, copies().flat_map(|copy| copy.link.tags()).map(|tag| &**tag)),
                append(&mut folded, copies().filter_map(|copy| copy.folder.as_deref())),
                folded.len(),
                {
                    fold_url_into(&mut folded, &first.url);
                    folded.len()
                },
            ];
            pages.push(Page {
                bounds,
                copies: start..start + group.len(),
                added_at: first.added_at,
            });
            start += group.len();
        }
        let copies = numbered.into_iter().map(|(_, place)| place).collect();
        Index { readings, folded, pages, copies }
    }

    pub fn is_of(&self, readings: &[Arc<Reading>]) -> bool {
        self.readings.iter().map(Arc::as_ptr).eq(readings.iter().map(Arc::as_ptr))
    }

    pub fn bookmark(&self, (source, position): Place) -> &Bookmark {
        &self.readings[source].outline.bookmarks[position]
    }

    /// How many pages hold all `words`, and the copies of the best `wanted` of them.
    pub fn search(&self, words: &[String], scope: Scope, wanted: usize) -> (usize, Vec<&[Place]>) {
        let phrase = words.join(" ");
        let mut hits = Vec::new();
        for (number, page) in self.pages.iter().enumerate() {
            let field = |from: usize, to: usize| &self.folded[page.bounds[from]..page.bounds[to]];
            let searched = match scope {
                Scope::Everything => field(0, 4),
                Scope::Title => field(0, 1),
                Scope::Url => field(3, 4),
            };
            if !words.iter().all(|word| searched.contains(word.as_str())) {
                continue;
            }
            let fields = [
                (field(0, 1), TITLE),
                (field(1, 2), TAGS),
                (field(2, 3), FOLDER),
                (field(3, 4), URL),
            ];
            let score = match scope {
                Scope::Everything => score(&fields, words) + title_bonus(field(0, 1), &phrase),
                Scope::Title => score(&fields[..1], words) + title_bonus(field(0, 1), &phrase),
                Scope::Url => score(&fields[3..], words),
            };
            // Among equals, the title that the words make up more of; then the newer link.
            hits.push((
                Reverse(score),
                field(0, 1).len() / page.copies.len(),
                Reverse(page.added_at),
                number,
            ));
        }
        let total = hits.len();
        if wanted < total {
            hits.select_nth_unstable(wanted);
            hits.truncate(wanted);
        }
        hits.sort_unstable();
        (
            total,
            hits.into_iter().map(|hit| &self.copies[self.pages[hit.3].copies.clone()]).collect(),
        )
    }

    /// Of one page's copies, the first whose title holds the most of `words`.
    pub fn best_copy(&self, copies: &[Place], words: &[String]) -> Place {
        let fit = |place: &&Place| {
            let mut title = String::new();
            fold_into(&mut title, &self.bookmark(**place).link.title);
            Reverse((score(&[(&title, TITLE)], words), !title.is_empty()))
        };
        *copies.iter().min_by_key(fit).expect("a page has a copy")
    }
}

/// Appends each text on a line of its own, and returns where they start.
fn append<'a>(folded: &mut String, texts: impl Iterator<Item = &'a str>) -> usize {
    let start = folded.len();
    for text in texts {
        fold_into(folded, &crate::model::address::mask_passwords(text));
        folded.push('\n');
    }
    start
}

/// Each word counts once, where it is worth most.
fn score(fields: &[(&str, [u32; 3])], words: &[String]) -> u32 {
    let best = |word: &String| {
        fields.iter().fold(0, |best, (text, worth)| match worth[0] > best {
            true => best.max(closeness(text, word).map_or(0, |rank| worth[rank])),
            false => best,
        })
    };
    words.iter().map(best).fold(0, u32::saturating_add)
}

/// 0 for a whole word, 1 for the start of one, 2 for a fragment.
fn closeness(text: &str, word: &str) -> Option<usize> {
    if !text.contains(word) {
        return None;
    }
    let joins =
        |a: Option<char>, b: Option<char>| a.is_some_and(is_in_word) && b.is_some_and(is_in_word);
    let rank = |start: usize| {
        let before = joins(text[..start].chars().next_back(), word.chars().next());
        let after = joins(word.chars().next_back(), text[start + word.len()..].chars().next());
        if before { 2 } else { usize::from(after) }
    };
    // `match_indices` spends longer setting up than these short texts take to scan.
    let (text_bytes, word_bytes) = (text.as_bytes(), word.as_bytes());
    let starts = (0..text.len()).filter(|at| Some(&text_bytes[*at]) == word_bytes.first());
    starts.filter(|at| text_bytes[*at..].starts_with(word_bytes)).map(rank).min()
}

/// Chinese, Japanese and Thai put no spaces between words, so there any place is a boundary.
fn is_in_word(c: char) -> bool {
    let is_unspaced = matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..);
    c.is_alphanumeric() && !is_unspaced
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::text::query_words;
    use crate::model::{Link, Node, Tree};

    fn check(links: &[(&str, &str)], query: &str, titles: &[&str]) {
        let node = |(title, url): &(&str, &str)| {
            Node::from(Link { title: (*title).into(), url: (*url).into(), ..Link::default() })
        };
        let reading = Reading::new(Tree::of(links.iter().map(node).collect()), Vec::new());
        let (index, words) = (Index::of(vec![Arc::new(reading)]), query_words(query));
        let (_, pages) = index.search(&words, Scope::Everything, 10);
        let title =
            |copies: &&[Place]| &*index.bookmark(index.best_copy(copies, &words)).link.title;
        assert_eq!(pages.iter().map(title).collect::<Vec<_>>(), titles, "{query}");
    }

    #[test]
    fn a_whole_word_in_the_title_beats_every_other_match() {
        let links = [
            ("Bank", "https://trustee.example/"),
            ("Antitrust law", "https://a.example/1"),
            ("Home", "https://rust.example/"),
            ("Rustic bread", "https://a.example/2"),
            ("A long talk about Rust", "https://a.example/3"),
            ("Rust", "https://a.example/4"),
            ("Unrelated", "https://a.example/5"),
        ];
        check(
            &links,
            "rust",
            &["Rust", "A long talk about Rust", "Rustic bread", "Home", "Antitrust law", "Bank"],
        );
    }

    #[test]
    fn all_words_are_needed_in_any_order_and_the_phrase_comes_first() {
        let links =
            [("Book on async", "x:1"), ("The async book, revised", "x:2"), ("Async", "x:3")];
        check(&links, "ASYNC book", &["The async book, revised", "Book on async"]);
    }

    #[test]
    fn cjk_accents_and_escaped_urls_are_found() {
        let links = [
            ("Escaped", "https://a.example/%E6%9D%B1%E4%BA%AC"),
            ("東京の天気", "x:1"),
            ("Crème", "x:2"),
        ];
        check(&links, "東京", &["東京の天気", "Escaped"]);
        check(&links, "creme", &["Crème"]);
    }

    #[test]
    fn a_url_appears_once_under_the_title_that_matched_and_passwords_are_not_searched() {
        let links =
            [("First", "https://me:secret@a.example/"), ("Second", "https://me:secret@a.example/")];
        check(&links, "second", &["Second"]);
        check(&links, "secret", &[]);
    }
}
