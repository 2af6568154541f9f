//! Scores folders by how well a link fits among the links that they hold.
//!
//! A link is a bag of terms: the words of its title, its host and its path, and its site. A rare term
//! weighs more than a common one. A folder is the sum of its links, and a link's score for a folder is
//! the cosine between the two. A word of the folder's own name adds to that, and a large folder gets a
//! bonus, because more links belong in it.
//!
//! So if `Baking` holds "Sourdough starter" and "Rye bread", then "Easy sourdough bread" fits there,
//! whatever its site. Dates are not used: an import gives a whole folder one date, which says nothing.
//!
//! The weights were tuned on collections A to Q of docs/performance.md.

use foldhash::HashMap;

use super::words::{is_unspaced, words};
use crate::model::FolderPath;
use crate::model::address::{after_host, percent_decode, site};
use crate::model::link_kinds::is_search_results;
use crate::model::text::{cut, folded, is_untitled, lasting_hash};

const TITLE_WEIGHT: f32 = 1.0;
const SITE_WEIGHT: f32 = 0.7;
const HOST_WORD_WEIGHT: f32 = 0.6;
const PATH_WORD_WEIGHT: f32 = 0.5;
const FOLDER_NAME_WEIGHT: f32 = 0.25;
/// The name of a folder's parent counts this much less than its own, and so on upward.
const PARENT_SHARE: f32 = 0.3;
const RARITY_POWER: f32 = 1.2;
const SIZE_POWER: f32 = 0.35;
/// Only the start of a word counts, which joins its forms in any language, as with `recipe` and `recipes`.
const LETTERS_OF_A_WORD: usize = 6;
const LETTERS_OF_A_TEXT: usize = 200;

/// A link's title and URL.
pub type LinkText<'a> = (&'a str, &'a str);
/// A term's hash, and how much the term weighs where it was found.
type Term = (u64, f32);

#[derive(Default)]
pub struct FolderModel {
    /// The number of each term that some link has.
    numbers: HashMap<u64, u32>,
    /// For each term, how many links have it.
    link_counts: Vec<u32>,
    link_count: usize,
    /// Sorted by term, and then by folder.
    postings: Vec<Posting>,
    /// For each word of the folders' paths, by its hash, the folders that have it and its weight there.
    name_postings: HashMap<u64, Vec<(u32, f32)>>,
    folders: Vec<FolderSum>,
}

/// One term in one folder.
struct Posting {
    term: u32,
    folder: u32,
    weight: f32,
    links: u32,
}

struct FolderSum {
    links: usize,
    squared_length: f32,
}

/// The one term of a link that points most clearly to a folder.
#[derive(Clone, Copy, Default)]
pub struct Clue {
    /// How many other links in the folder have the term.
    pub links: u32,
    /// About what share that is of all other links with the term. One link out of one counts as a third,
    /// and eight out of eight as four fifths, since a single link may be chance.
    pub strength: f32,
}

/// A link's terms, each as its number and its weight.
type NumberedTerms = Box<[(u32, f32)]>;

impl FolderModel {
    /// The folders are numbered in the order in which they are given.
    pub fn new<'a>(
        folders: impl Iterator<Item = (&'a FolderPath, Vec<LinkText<'a>>)>,
    ) -> FolderModel {
        let (mut model, mut contents) = (FolderModel::default(), Vec::new());
        for ((path, links), number) in folders.zip(0..) {
            model.add_name(path, number);
            contents.push(Vec::from_iter(links.into_iter().map(|link| model.count_terms(link))));
        }
        // A term's rarity is known only now that every link has been counted.
        let rarities: Vec<_> = model.link_counts.iter().map(|count| model.rarity(*count)).collect();
        contents.into_iter().for_each(|links| model.add_folder(&links, &rarities));
        model.postings.sort_unstable_by_key(|posting| (posting.term, posting.folder));
        model
    }

    fn count_terms(&mut self, link: LinkText) -> NumberedTerms {
        self.link_count += 1;
        let count = |(hash, weight): Term| {
            let number = *self.numbers.entry(hash).or_insert(self.link_counts.len() as u32);
            self.link_counts.resize(self.numbers.len(), 0);
            self.link_counts[number as usize] += 1;
            (number, weight)
        };
        terms(link).iter().copied().map(count).collect()
    }

    fn add_name(&mut self, path: &FolderPath, folder: u32) {
        // The first name is that of a root such as "Other bookmarks", unless it is the only name.
        let names: Vec<_> = path.names().skip(usize::from(path.depth() > 1)).collect();
        for (name, height) in names.into_iter().rev().zip(0..) {
            let mut words = Vec::new();
            add_words(name, PARENT_SHARE.powi(height), &mut words);
            for (hash, weight) in &words {
                let share = weight / words.len() as f32;
                self.name_postings.entry(*hash).or_default().push((folder, share));
            }
        }
    }

    fn add_folder(&mut self, links: &[NumberedTerms], rarities: &[f32]) {
        let mut all = Vec::new();
        for terms in links {
            let weighted =
                terms.iter().map(|(term, weight)| (*term, weight * rarities[*term as usize]));
            let length = weighted.clone().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            all.extend(weighted.map(|(term, weight)| (term, weight / length)));
        }
        all.sort_unstable_by_key(|(term, _)| *term);
        let (folder, mut squared_length) = (self.folders.len() as u32, 0.0);
        for run in all.chunk_by(|a, b| a.0 == b.0) {
            let weight: f32 = run.iter().map(|(_, weight)| weight).sum();
            squared_length += weight * weight;
            self.postings.push(Posting { term: run[0].0, folder, weight, links: run.len() as u32 });
        }
        self.folders.push(FolderSum { links: links.len(), squared_length });
    }

    fn postings_of(&self, term: u32) -> &[Posting] {
        let rest = &self.postings[self.postings.partition_point(|it| it.term < term)..];
        &rest[..rest.partition_point(|it| it.term == term)]
    }

    fn rarity(&self, links_with_term: u32) -> f32 {
        ((self.link_count as f32 + 1.0) / (links_with_term as f32 + 0.5)).ln().powf(RARITY_POWER)
    }

    /// The link's score for each folder. `own` are the folders that hold this very link. They are scored
    /// as if they did not, since a link is no evidence for itself.
    pub fn scores(&self, link: LinkText, own: &[usize]) -> Vec<f32> {
        let mut products = vec![0.0; self.folders.len()];
        let mut name_scores = vec![0.0; self.folders.len()];
        let (mut squared_length, mut squared_shared_length) = (0.0_f32, 0.0_f32);
        for (hash, weight) in terms(link) {
            let number = self.numbers.get(&hash).map(|number| *number as usize);
            let count = number.map_or(0, |number| self.link_counts[number]);
            if let Some(number) = number {
                let weight = weight * self.rarity(count);
                squared_length += weight * weight;
                if count as usize > own.len() {
                    squared_shared_length += weight * weight;
                }
                for posting in self.postings_of(number as u32) {
                    products[posting.folder as usize] += weight * posting.weight;
                }
            }
            // From 1 for a word that no link has, down to 0 for one that all have.
            let all = self.link_count as f32 + 2.0;
            let rarity = (all / (count as f32 + 2.0)).ln() / all.ln();
            for (folder, share) in self.name_postings.get(&hash).into_iter().flatten() {
                name_scores[*folder as usize] += FOLDER_NAME_WEIGHT * weight * share * rarity;
            }
        }
        let (length, shared_length) = (squared_length.sqrt(), squared_shared_length.sqrt());
        let score = |(number, folder): (usize, &FolderSum)| {
            let (mut product, mut squared, mut size) =
                (products[number], folder.squared_length, folder.links);
            if own.contains(&number) && length > 0.0 {
                // The link went into the folder's sum with a length of 1, so take that out again.
                (product, squared, size) =
                    (product - length, squared - 2.0 * product / length + 1.0, size - 1);
            }
            let has_shared_terms =
                product > 0.0 && size > 0 && shared_length > 0.0 && squared > 0.0;
            let cosine =
                if has_shared_terms { product / (shared_length * squared.sqrt()) } else { 0.0 };
            let score = cosine + name_scores[number];
            if score > 0.0 { score * (size.max(1) as f32).powf(SIZE_POWER) } else { 0.0 }
        };
        self.folders.iter().enumerate().map(score).collect()
    }

    /// `own` is as for `scores`.
    pub fn best_clue(&self, link: LinkText, folder: usize, own: &[usize]) -> Clue {
        let clue = |(hash, _): Term| {
            let term = *self.numbers.get(&hash)?;
            let postings = self.postings_of(term);
            let at = postings.binary_search_by_key(&folder, |it| it.folder as usize).ok()?;
            let links = postings[at].links - u32::from(own.contains(&folder));
            let everywhere = self.link_counts[term as usize] as usize - own.len();
            Some(Clue { links, strength: links as f32 / (everywhere + 2) as f32 })
        };
        let clues = terms(link).into_iter().filter_map(clue);
        clues.max_by(|a, b| a.strength.total_cmp(&b.strength)).unwrap_or_default()
    }
}

/// Each term of the link once, with its greatest weight.
fn terms((title, url): LinkText) -> Vec<Term> {
    let mut terms = Vec::with_capacity(32);
    if !is_untitled(title, url) {
        add_words(title, TITLE_WEIGHT, &mut terms);
    }
    if let Some(hash) = site_term(url) {
        terms.push((hash, SITE_WEIGHT));
        // The last part of a host, such as `com`, is shared by sites that have nothing in common.
        let site = site(url).unwrap_or_default();
        add_words(
            site.rsplit_once('.').map_or(&site, |(name, _)| name),
            HOST_WORD_WEIGHT,
            &mut terms,
        );
    }
    add_words(&percent_decode(after_host(url).unwrap_or_default()), PATH_WORD_WEIGHT, &mut terms);
    terms.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    terms.dedup_by_key(|(hash, _)| *hash);
    terms
}

/// `None` for a page of search results, whose host says nothing about what was searched for.
fn site_term(url: &str) -> Option<u64> {
    // Inverting the hash keeps a site such as `localhost` apart from the word.
    if is_search_results(url) { None } else { Some(!lasting_hash(&*site(url)?)) }
}

/// In a script without spaces, each two neighbouring characters count as a word.
fn add_words(text: &str, weight: f32, terms: &mut Vec<Term>) {
    let text = folded(&cut(text, LETTERS_OF_A_TEXT));
    for (_, word) in words(&text) {
        let word = word.strip_suffix('s').filter(|singular| singular.len() > 2).unwrap_or(word);
        let end = word.char_indices().nth(LETTERS_OF_A_WORD).map_or(word.len(), |(at, _)| at);
        terms.push((lasting_hash(&word[..end]), weight));
    }
    if !text.is_ascii() {
        for run in text.split(|c| !is_unspaced(c)).filter(|run| !run.is_empty()) {
            let bounds: Vec<_> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
            let pairs = bounds.windows(bounds.len().min(3)).map(|it| &run[it[0]..it[it.len() - 1]]);
            terms.extend(pairs.map(|pair| (lasting_hash(pair), weight)));
        }
    }
}
