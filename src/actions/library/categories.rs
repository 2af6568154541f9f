//! Guesses a link's category from known sites and whole words. A wrong category is worse than none,
//! so a doubtful link gets none.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::entry::InputBookmark;
use crate::model::FolderPath;
use crate::model::address::site;
use crate::model::purpose::is_home_page;

/// Each category has a heading, and under it lines such as `sites: a.example b.example`. The label
/// that starts a line says which `Sign` its words are.
const TABLE: &str = include_str!("categories.txt");
const ENOUGH_VOTES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sign {
    /// A site that belongs to the category, with all its subdomains.
    Site,
    /// A site with pages on every subject, such as YouTube. Only its home page has the category.
    Platform,
    /// A word that has enough votes by itself.
    Word,
    /// A word that has another meaning too, such as `rust`. It needs a second word to agree.
    Hint,
}

static SIGNS: LazyLock<HashMap<(Sign, &str), &str>> = LazyLock::new(|| {
    let (mut signs, mut category) = (HashMap::default(), "");
    for (label, rest) in TABLE.lines().filter_map(|line| line.split_once(' ')) {
        let sign = match label {
            "sites:" => Sign::Site,
            "platforms:" => Sign::Platform,
            "words:" => Sign::Word,
            "hints:" => Sign::Hint,
            _ => {
                category = rest;
                continue;
            }
        };
        signs.extend(rest.split(' ').map(|key| ((sign, key), category)));
    }
    signs
});

/// A known site decides. Otherwise the title and the host vote, and a tie is no answer.
pub fn category(url: &str, title: &str) -> Option<&'static str> {
    let site = site(url).unwrap_or_default();
    let known = |sign| {
        let mut parents = std::iter::successors(Some(&*site), |site| Some(site.split_once('.')?.1));
        parents.find_map(|domain| SIGNS.get(&(sign, domain)).copied())
    };
    match (known(Sign::Site), known(Sign::Platform)) {
        (Some(category), _) => Some(category),
        (None, Some(category)) if is_home_page(url) => Some(category),
        _ => vote(&site, title),
    }
}

fn vote(site: &str, title: &str) -> Option<&'static str> {
    let title = title.to_lowercase();
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric() && !"'’+#".contains(c) && !c.is_lowercase());
    // The last label says nothing of the subject: `.ai` and `.ml` are countries.
    let distinct_words: HashSet<_> = words.chain(site.rsplit('.').skip(1)).collect();
    let mut votes: HashMap<_, usize> = HashMap::default();
    for word in distinct_words {
        for (sign, weight) in [(Sign::Word, ENOUGH_VOTES), (Sign::Hint, 1)] {
            if let Some(category) = SIGNS.get(&(sign, word)) {
                *votes.entry(*category).or_default() += weight;
            }
        }
    }
    let mut sums: Vec<_> = votes.into_iter().map(|(category, sum)| (sum, category)).collect();
    sums.sort_unstable();
    let (most, winner) = sums.pop()?;
    (most >= ENOUGH_VOTES && sums.last().is_none_or(|(next, _)| *next < most)).then_some(winner)
}

/// Puts the entry's category in front of its folder, unless it is there already: `Rust` becomes
/// `Development/Rust`. An entry without a category goes under `Domains/<site>`.
pub fn organize(entry: &mut InputBookmark) {
    let Some(url) = entry.sound_url() else { return };
    let named = category(url, entry.title.as_deref().unwrap_or_default()).map(String::from);
    let Some(top) = named.or_else(|| Some(format!("Domains/{}", site(url)?))) else { return };
    let folder = entry.folder.as_deref().unwrap_or_default();
    if folder.is_empty() {
        entry.folder = Some(top);
    } else if !FolderPath::split(folder).is_within(&FolderPath::split(&top)) {
        entry.folder = Some(format!("{top}/{folder}"));
    }
}

#[cfg(test)]
mod tests {
    use super::category;

    #[test]
    fn one_word_with_another_meaning_decides_nothing() {
        for (site, title, expected) in [
            ("netflix.com", "", Some("Entertainment")),
            ("reddit.com", "", None),
            ("blog.example", "Django Unchained", None),
            ("x.com", "", Some("Social")),
            ("gist.github.com", "Tax calculator", Some("Development")),
            ("docs.aws.amazon.com", "", Some("Development")),
            ("notgithub.com", "Trust the rain in Spain", None),
            ("tourism.ai", "Beaches", None),
            ("blog.example", "Leaf rust in wheat, and stem rust", None),
            ("blog.example", "Thin film solar cells", Some("Science")),
            ("blog.example", "T’ai Chi", None),
            ("blog.example", "The Rust compiler", Some("Development")),
            ("blog.example", "A recipe for soup", Some("Food")),
            ("youtube.com", "Learn JavaScript", Some("Development")),
            ("youtube.com", "Fixing a tap", None),
        ] {
            assert_eq!(
                category(&format!("https://{site}/page"), title),
                expected,
                "{site} {title}"
            );
        }
    }
}
