//! Seeded queries for known links. Each starts from two words of the title, picked at random
//! among those that tell it apart: no more than five titles hold both.

use std::collections::HashSet;

use bookmarks_lifecycle::unstable::Random;

const FILLERS: [&str; 5] = [
    "that article about _",
    "the page on _",
    "_ thing I saved",
    "something about _",
    "where is that _ post",
];
const COMMON: &str =
    "the and for with how you your are from that this what why not can all www com http https html";

pub struct Known {
    pub url: String,
    pub title: String,
    pub folder: String,
    pub note: String,
    pub tags: Vec<String>,
    pub year: Option<String>,
}

pub struct Maker<'a> {
    links: &'a [Known],
    titles: Vec<String>,
    random: Random,
}

type Make = fn(&mut Maker, &Known) -> Option<String>;

pub const KINDS: [(&str, Make); 10] = [
    ("exact", |maker, link| Some(maker.pair(link)?.join(" "))),
    ("phrase", phrase),
    ("tag", |maker, link| {
        let tag = link.tags.iter().find(|tag| !tag.contains(' '))?;
        Some(format!("#{tag} {}", maker.pair(link)?.join(" ")))
    }),
    ("note", |maker, link| {
        Some(format!("{} {}", maker.one_of(words(&link.note))?, maker.pair(link)?[0]))
    }),
    ("word form", word_form),
    ("typo", typo),
    ("filler", |maker, link| {
        Some(maker.random.pick(&FILLERS).replace('_', &maker.pair(link)?.join(" ")))
    }),
    ("extra word", extra_word),
    ("year", |maker, link| {
        Some(format!("{} {}", maker.pair(link)?.join(" "), link.year.as_ref()?))
    }),
    ("no spaces", no_spaces),
];

fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}')
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let all = text.split(|c: char| !c.is_alphanumeric() || is_cjk(c));
    let is_telling = |word: &&str| {
        word.chars().count() > 2
            && word.chars().all(char::is_alphabetic)
            && !COMMON.split(' ').any(|common| common == *word)
    };
    all.filter(is_telling).map(String::from).collect()
}

impl<'a> Maker<'a> {
    pub fn new(links: &'a [Known]) -> Maker<'a> {
        Maker {
            links,
            titles: links.iter().map(|link| link.title.to_lowercase()).collect(),
            random: Random(1),
        }
    }

    /// Each for another link. Fewer than `count` if the links do not lend themselves to this kind.
    pub fn queries(&mut self, make: Make, count: usize) -> Vec<(&'a Known, String)> {
        let mut tried = HashSet::new();
        let mut queries = Vec::new();
        while queries.len() < count && tried.len() < self.links.len() {
            let at = self.random.below(self.links.len());
            let link = &self.links[at];
            if tried.insert(at) && link.title != link.url {
                queries.extend(make(self, link).map(|query| (link, query)));
            }
        }
        queries
    }

    fn one_of(&mut self, mut choices: Vec<String>) -> Option<String> {
        (!choices.is_empty()).then(|| choices.swap_remove(self.random.below(choices.len())))
    }

    fn tells_apart(&self, parts: &[String]) -> bool {
        self.titles.iter().filter(|title| parts.iter().all(|part| title.contains(part))).count()
            <= 5
    }

    fn pair(&mut self, link: &Known) -> Option<[String; 2]> {
        let pair = [self.one_of(words(&link.title))?, self.one_of(words(&link.title))?];
        (pair[0] != pair[1] && self.tells_apart(&pair)).then_some(pair)
    }
}

fn phrase(maker: &mut Maker, link: &Known) -> Option<String> {
    let title = link.title.to_lowercase();
    let neighbours = words(&title)
        .windows(2)
        .map(|pair| pair.join(" "))
        .filter(|phrase| title.contains(phrase))
        .collect();
    let phrase = [maker.one_of(neighbours)?];
    maker.tells_apart(&phrase).then(|| format!("\"{}\"", phrase[0]))
}

/// The singular for the plural, or the other way round.
fn word_form(maker: &mut Maker, link: &Known) -> Option<String> {
    let [word, other] = maker.pair(link).filter(|[word, _]| word.is_ascii() && word.len() > 3)?;
    let changed = match word.as_bytes() {
        [.., b'i', b'e', b's'] => format!("{}y", &word[..word.len() - 3]),
        [.., b'i', b'n', b'g'] => format!("{}ed", &word[..word.len() - 3]),
        [.., b's', b's'] | [.., b'x'] | [.., b'c' | b's', b'h'] => format!("{word}es"),
        [.., b's'] => word[..word.len() - 1].into(),
        [.., before, b'y'] if !b"aeou".contains(before) => {
            format!("{}ies", &word[..word.len() - 1])
        }
        _ => format!("{word}s"),
    };
    Some(format!("{changed} {other}"))
}

/// A letter left out, doubled, mistyped or swapped, in a word of six or more.
fn typo(maker: &mut Maker, link: &Known) -> Option<String> {
    let [word, other] = maker.pair(link)?;
    let mut letters: Vec<_> =
        Some(word.chars().collect::<Vec<_>>()).filter(|letters| letters.len() >= 6)?;
    let at = 1 + maker.random.below(letters.len() - 1);
    match maker.random.below(4) {
        0 => drop(letters.remove(at)),
        1 => letters.insert(at, letters[at]),
        2 => letters[at] = char::from(b'a' + maker.random.below(26) as u8),
        _ => letters.swap(at - 1, at),
    }
    let slip = String::from_iter(letters);
    (slip != word).then(|| format!("{slip} {other}"))
}

/// A word from another link's title, so one that really leads astray.
fn extra_word(maker: &mut Maker, link: &Known) -> Option<String> {
    let another = &maker.links[maker.random.below(maker.links.len())];
    let stray = maker
        .one_of(words(&another.title))
        .filter(|word| !link.title.to_lowercase().contains(word))?;
    Some(format!("{} {stray}", maker.pair(link)?.join(" ")))
}

/// Two parts of a Chinese or Japanese title that do not touch there, run together.
fn no_spaces(maker: &mut Maker, link: &Known) -> Option<String> {
    let letters: Vec<_> = link.title.chars().collect();
    let pairs: Vec<String> = letters
        .windows(2)
        .filter(|pair| pair.iter().copied().all(is_cjk))
        .map(String::from_iter)
        .collect();
    let parts = [maker.one_of([words(&link.title), pairs.clone()].concat())?, maker.one_of(pairs)?];
    let query = parts.concat();
    let are_apart =
        !parts[0].contains(|c| parts[1].contains(c)) && !link.title.to_lowercase().contains(&query);
    (are_apart && maker.tells_apart(&parts)).then_some(query)
}
