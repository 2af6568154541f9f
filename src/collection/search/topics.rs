//! What a collection is about: the words and phrases that recur in its own titles and tags.
//!
//! Topics are named and ranked by titles and tags alone, because the words of a URL, such as `comments`,
//! say little. Which links a topic then holds depends on who asks: see `Membership`.

use std::borrow::Cow;
use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::filler::Filler;
use super::query::has_tag;
use super::word_forms::base_form;
use super::words::{is_unspaced, words};
use super::{Index, Query, Scope, SearchField};
use crate::model::Text;
use crate::model::address::site;
use crate::model::text::{folded, is_untitled};

/// Topics are named from at most this many links. A larger sample names the same topics.
const SAMPLE: usize = 10_000;
const TITLE_LIMIT: usize = 300;
const CANDIDATES: usize = 128;
const SEPARATORS: [&str; 12] =
    [" - ", "|", " – ", " — ", " · ", " • ", " :: ", " » ", " / ", "_", "｜", " : "];
/// Chinese has no spaces, but these stand between words.
const PARTICLES: &str = "的了和与及在是之或等把被";
/// The longest run of characters that is tried as a word, in a script without spaces.
const LONGEST_GRAM: usize = 7;
/// Tags that say what is to be done with a link, or where it came from, and not what it is about.
const CHORES: [&str; 10] = [
    "toread",
    "to-read",
    "to read",
    "todo",
    "unread",
    "read",
    "later",
    "read later",
    "imported",
    "ifttt",
];

/// The parts of a link from which topics are named.
pub struct LinkWords<'a> {
    pub url: &'a str,
    pub title: &'a str,
    pub tags: Cow<'a, [Text]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Membership {
    /// All that `where.words` selects with the topic's name, so that a count can be acted on.
    AsWordsSelects,
    /// The links that have the name, or another form of it, in their title or as a tag.
    ByTitleOrTags,
}

pub struct Topic {
    pub name: String,
    /// Rarer forms of the word, such as its plural, which select other links.
    pub other_forms: Vec<String>,
    /// The topic's links, as indexes into `documents`, in rising order.
    pub members: Vec<usize>,
}

/// The topics of these documents, the one in most titles and tags first. `subject(n)` describes `documents[n]`.
pub fn topics<'a>(
    index: &Index,
    documents: &[usize],
    membership: Membership,
    subject: impl Fn(usize) -> LinkWords<'a>,
) -> Vec<Topic> {
    let step = documents.len().div_ceil(SAMPLE).max(1);
    let mut sample: Vec<_> = (0..documents.len()).step_by(step).map(subject).collect();
    for LinkWords { title, .. } in &mut sample {
        *title = title.char_indices().nth(TITLE_LIMIT).map_or(title, |(end, _)| &title[..end]);
    }
    let terms = candidates(&sample);
    let members = members(index, documents, &terms, membership);
    // Reject a term that selects far more links than have it in their titles, as `html` does by the
    // endings of URLs. Links in a folder of that name do not count against it.
    let is_sound = |(term, members): &(Term, Vec<usize>)| {
        let query = Query::whole_words(&term.spelling);
        let is_filed = |at: usize| {
            query.matches(index.document(documents[at]), Scope::Only(SearchField::Folder))
        };
        let most = term.copies * step * 4;
        members.len() <= most || members.iter().filter(|at| !is_filed(**at)).count() <= most
    };
    let mut topics: Vec<Topic> = Vec::new();
    for (term, members) in terms.into_iter().zip(members).filter(is_sound) {
        if members.len() > 1 && !topics.iter().any(|it| are_alike(&it.members, &members)) {
            topics.push(Topic { name: term.spelling, other_forms: term.other_forms, members });
        }
    }
    topics
}

/// Whether two topics share nine in ten of their links, as `borrow checker` and `Rust borrow` may.
/// Only the first is then kept.
fn are_alike(a: &[usize], b: &[usize]) -> bool {
    let enough = a.len().max(b.len()) * 9;
    a.len().min(b.len()) * 10 >= enough
        && a.iter().filter(|it| b.binary_search(it).is_ok()).count() * 10 >= enough
}

/// A whole tag, or from a title a word, two words, or a few characters of a script without spaces.
#[derive(Default)]
struct Term {
    /// The term, folded.
    key: String,
    spelling: String,
    /// How many different URLs have the term. A page that was saved ten times makes no topic.
    links: usize,
    /// How many bookmarks have it, counting each copy.
    copies: usize,
    /// Of the `links`, how many have it in their site's name.
    as_site: usize,
    /// Up to three of the sites that use the term.
    sites: HashSet<usize>,
    is_tag: bool,
    other_forms: Vec<String>,
    /// The last link that was counted, so that a link counts once however often it has the term.
    last_link: Option<usize>,
}

/// The terms that could name a topic, commonest first.
fn candidates(sample: &[LinkWords]) -> Vec<Term> {
    let sites: Vec<_> = sample.iter().map(|it| site(it.url).unwrap_or_default()).collect();
    let numbers: HashMap<_, _> = sites.iter().zip(0..).collect();
    let mut repeats: HashMap<_, HashSet<_>> = HashMap::default();
    for (subject, site) in sample.iter().zip(&sites) {
        for part in parts(subject.title).into_iter().skip(1) {
            repeats.entry((site, part)).or_default().insert(subject.title);
        }
    }
    let mut terms: HashMap<String, Term> = HashMap::default();
    let mut urls = HashSet::default();
    for (link, (subject, site)) in sample.iter().zip(&sites).enumerate() {
        let is_first_copy = urls.insert(subject.url);
        let mut title =
            if is_untitled(subject.title, subject.url) { Vec::new() } else { parts(subject.title) };
        // A part that a site repeats in its titles, such as `YouTube` in `Cats - YouTube`, is the
        // name of the site.
        title.retain(|part| repeats.get(&(site, *part)).is_none_or(|titles| titles.len() < 2));
        let in_title = title.into_iter().flat_map(spellings).map(|it| (it, false));
        let in_tags = subject.tags.iter().map(|tag| (tag.trim(), true));
        for (spelling, is_tag) in in_title.chain(in_tags) {
            let term = terms.entry(folded(spelling)).or_insert_with_key(|key| Term {
                key: key.clone(),
                spelling: spelling.into(),
                ..Term::default()
            });
            // A tag is spelt as the person wrote it, and any other word in lower case if it ever is.
            if !term.is_tag
                && term.spelling != spelling
                && (is_tag || !spelling.contains(char::is_uppercase))
            {
                term.spelling = spelling.into();
            }
            term.is_tag |= is_tag;
            if term.last_link.replace(link) == Some(link) {
                continue;
            }
            term.copies += 1;
            if is_first_copy {
                term.links += 1;
                if !is_tag && term.key.split(' ').all(|word| site.contains(word)) {
                    term.as_site += 1;
                }
                if term.sites.len() < 3 {
                    term.sites.insert(numbers[site]);
                }
            }
        }
    }

    let fragments = fragments(&terms);
    let having = |word: &str| terms.get(word).map_or(0, |term| term.links);
    let filler = Filler::of(urls.len(), having);
    let fewest_links = if urls.len() < 200 { 2 } else { 3 };
    let fewest_sites = (numbers.len() / 10).clamp(1, 2);
    let names_a_subject = |term: &Term| match term.key.split_once(' ') {
        _ if term.is_tag => {
            term.key.contains(char::is_alphanumeric) && !CHORES.contains(&&*term.key)
        }
        Some((first, second)) => {
            term.links * 2 >= having(first).min(having(second))
                && [first, second].iter().all(|word| is_word(word) && filler.suits_a_phrase(word))
                && (!filler.has(first) || !filler.has(second))
        }
        None => {
            is_word(&term.key)
                && !is_all_filler(&term.key, &filler)
                && !filler.is_too_broad(&term.key)
        }
    };
    let is_candidate = |term: &&Term| {
        term.links >= fewest_links
            && (term.is_tag || !fragments.contains(&*term.key))
            && (term.is_tag || (term.as_site * 2 <= term.links && term.sites.len() >= fewest_sites))
            && names_a_subject(term)
    };
    let mut keys: Vec<_> =
        terms.values().filter(is_candidate).map(|it| (Reverse(it.links), it.key.clone())).collect();
    keys.sort_unstable();
    keys.truncate(4 * CANDIDATES);
    let candidates = keys.into_iter().filter_map(|(_, key)| terms.remove(&key)).collect();
    with_forms_gathered(without_parts_of_phrases(candidates), terms.into_values())
}

/// Whether the term has at least two characters, and no more digits than letters.
fn is_word(key: &str) -> bool {
    let letters = key.chars().filter(|c| c.is_alphabetic()).count();
    key.chars().count() > 1 && letters * 2 >= key.chars().filter(|c| c.is_alphanumeric()).count()
}

/// The runs of characters that are only parts of words. `务器` is one, because it mostly occurs
/// within `服务器`.
fn fragments(terms: &HashMap<String, Term>) -> HashSet<&str> {
    let mut fragments = HashSet::default();
    let is_gram = |key: &str| key.starts_with(is_unspaced) && !key.starts_with(is_thai);
    for Term { key, links, .. } in terms.values().filter(|it| it.links > 1 && is_gram(&it.key)) {
        let is_mostly_within =
            |part: &&str| terms.get(*part).is_some_and(|it| links * 5 >= it.links * 3);
        let shorter = [key.strip_prefix(is_unspaced), key.strip_suffix(is_unspaced)];
        fragments.extend(shorter.into_iter().flatten().filter(is_mostly_within));
        // A run of the greatest length may be cut out of a longer one, so it is no word either.
        if key.chars().count() == LONGEST_GRAM && !key.starts_with(is_katakana) {
            fragments.insert(key);
        }
    }
    fragments
}

/// Whether the term is filler, or two filler words without a space between them, such as `学习笔记`.
fn is_all_filler(key: &str, filler: &Filler) -> bool {
    let mut cuts = key.char_indices().skip(2).map(|(at, _)| key.split_at(at));
    filler.has(key)
        || (key.starts_with(is_unspaced)
            && cuts.any(|(a, b)| b.len() > 3 && filler.has(a) && filler.has(b)))
}

fn is_katakana(c: char) -> bool {
    matches!(c, 'ァ'..='ー') && is_unspaced(c)
}

fn is_thai(c: char) -> bool {
    c <= '\u{eff}' && is_unspaced(c)
}

/// Splits a title at separators: `Cats - YouTube` has the parts `Cats` and `YouTube`.
fn parts(title: &str) -> Vec<&str> {
    let mut parts = vec![title];
    for separator in SEPARATORS.iter().filter(|separator| title.contains(**separator)) {
        parts = parts.into_iter().flat_map(|part| part.split(separator)).map(str::trim).collect();
    }
    parts
}

/// Each word, each two that follow one another, and each short run of characters without spaces.
fn spellings(text: &str) -> impl Iterator<Item = &str> {
    let all: Vec<_> = words(text).collect();
    let pairs = all.windows(2).filter_map(|pair| {
        let [(start, first), (next, second)] = *pair else { return None };
        (&text[start + first.len()..next] == " ").then(|| &text[start..next + second.len()])
    });
    let mut found: Vec<_> = all.iter().map(|(_, word)| *word).chain(pairs).collect();
    if !text.is_ascii() {
        found.extend(text.split(|c| !is_katakana(c)).filter(|run| !run.is_empty()));
        // Thai is written with an alphabet, in which a few letters mean nothing, so only a whole
        // run counts.
        found.extend(text.split(|c| !is_thai(c)).filter(|run| !run.is_empty()));
        let is_part = |c: char| {
            is_unspaced(c) && !is_thai(c) && !matches!(c, 'ぁ'..='ー') && !PARTICLES.contains(c)
        };
        for run in text.split(|c| !is_part(c)) {
            let bounds: Vec<_> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
            let grams = (2..=LONGEST_GRAM).flat_map(|length| bounds.windows(length + 1));
            found.extend(grams.map(|gram| &run[gram[0]..gram[gram.len() - 1]]));
        }
    }
    found.into_iter()
}

/// Leaves out a word that mostly occurs within a phrase, such as `checker` in `borrow checker`.
fn without_parts_of_phrases(mut terms: Vec<Term>) -> Vec<Term> {
    let mut in_phrases: HashMap<String, usize> = HashMap::default();
    for phrase in terms.iter().filter(|term| term.key.contains(' ')) {
        for word in phrase.key.split(' ') {
            let most = in_phrases.entry(word.into()).or_default();
            *most = phrase.links.max(*most);
        }
    }
    terms.retain(|it| {
        it.is_tag || in_phrases.get(&it.key).is_none_or(|links| links * 5 < it.links * 3)
    });
    terms
}

/// Gathers the forms of a word under the commonest. `others` are the terms that name no topic, among
/// which rarer forms are found.
fn with_forms_gathered(candidates: Vec<Term>, others: impl Iterator<Item = Term>) -> Vec<Term> {
    let (mut topics, mut by_base) = (Vec::<Term>::new(), HashMap::default());
    for term in candidates {
        let at = *by_base.entry(base_form(&term.key)).or_insert(topics.len());
        match topics.get_mut(at) {
            Some(commonest) => commonest.add_form(term),
            None => topics.push(term),
        }
    }
    // Stemming every word would take as long as all the rest, and forms start alike.
    let start = |key: &str| key.chars().take(3).collect::<String>();
    let starts: HashSet<_> = by_base.keys().map(|base| start(base)).collect();
    let mut others: Vec<_> = others
        .filter(|it| !it.key.starts_with(is_unspaced) && starts.contains(&start(&it.key)))
        .collect();
    others.retain(|it| it.links > 1 || !it.key.contains(' '));
    others.sort_unstable_by(|a, b| a.key.cmp(&b.key));
    for term in others {
        if let Some(at) = by_base.get(&base_form(&term.key)) {
            topics[*at].add_form(term);
        }
    }
    topics.sort_by_key(|term| Reverse(term.links));
    topics.truncate(CANDIDATES);
    topics
}

impl Term {
    fn add_form(&mut self, form: Term) {
        self.links += form.links;
        self.copies += form.copies;
        self.other_forms.push(form.spelling);
    }
}

/// For each term, the documents that it holds, found in one pass.
fn members(
    index: &Index,
    documents: &[usize],
    terms: &[Term],
    membership: Membership,
) -> Vec<Vec<usize>> {
    // Each way to spell a term, with the number of that term.
    let mut spellings = Vec::new();
    for (number, term) in terms.iter().enumerate() {
        if membership == Membership::AsWordsSelects {
            spellings.push((number, Query::whole_words(&term.spelling)));
        } else {
            let forms = term.other_forms.iter().chain([&term.spelling]);
            spellings.extend(forms.map(|form| (number, Query::phrase(form))));
        }
    }
    let mut by_first_word: HashMap<&str, Vec<_>> = HashMap::default();
    let mut unspaced = Vec::new();
    for spelling @ (_, query) in &spellings {
        match query.texts().find_map(|text| words(text).next()) {
            Some((_, word)) => by_first_word.entry(word).or_default().push(spelling),
            None => unspaced.push(spelling),
        }
    }
    let scopes: &[Scope] = match membership {
        Membership::AsWordsSelects => &[Scope::Everything],
        Membership::ByTitleOrTags => {
            &[Scope::Only(SearchField::Title), Scope::Only(SearchField::Tags)]
        }
    };
    let mut members = vec![Vec::new(); terms.len()];
    for (place, document) in documents.iter().map(|number| index.document(*number)).enumerate() {
        for &scope in scopes {
            let text = document.text(scope);
            let spaced = words(text).filter_map(|(_, word)| by_first_word.get(word)).flatten();
            for (number, query) in spaced.chain(if text.is_ascii() { &[] } else { &unspaced[..] }) {
                // A tag counts only as a whole, so `objective-c` is not `c`.
                let is_match = || match scope {
                    Scope::Only(SearchField::Tags) => query.texts().all(|it| has_tag(document, it)),
                    _ => query.matches(document, scope),
                };
                if members[*number].last() != Some(&place) && is_match() {
                    members[*number].push(place);
                }
            }
        }
    }
    members
}
