//! Whether a redirect leads to the same page at a new address.
//!
//! Sites also redirect what they no longer have: to their home page, to a category, or to an offer to
//! subscribe. Repairing a bookmark with such an address would lose the page. So the new address must
//! keep something that identifies the old one.

use url::Url;

use crate::model::address::{percent_decode, site};
use crate::model::purpose::{is_front, is_home_page, segments};
use crate::model::text::folded;
use crate::model::tracking::without_tracking;
use crate::model::word_list::WordList;

/// Many pages of a site end in one of these, so it identifies none of them.
static COMMON_ENDS: WordList = WordList::new(
    "overview intro introduction readme about view show page article post item product details",
);
/// A page with a path segment that starts with one of these words is a substitute for the real
/// page, even if it repeats the slug, as `/lander/red-kiln` does.
static STAND_INS: WordList = WordList::new(
    "lander landing paywall subscribe unavailable blocked sold search tag tags category categories",
);
/// Comparing longer addresses word by word would take too long.
const LONGEST_ADDRESS: usize = 2000;
/// A number in a path needs this many digits to identify a page.
const SHORTEST_NUMBER: usize = 3;
const SHORTEST_WORD: usize = 3;

/// What a new address has kept of the page.
#[derive(Debug, PartialEq)]
pub enum Kept {
    /// The slug or the id number is kept, or both addresses are home pages.
    Name,
    /// The new slug has most words of the bookmark's title.
    TitleWords,
    Nothing,
}

pub fn what_is_kept(old: &str, title: &str, new: &str) -> Kept {
    let (Some(old), Some(new)) = (Address::of(old), Address::of(new)) else { return Kept::Nothing };
    let has_gone_up = new.path.len() < old.path.len() && old.path.starts_with(&new.path);
    let are_home_pages = old.is_home && old.query_id.is_none() && new.is_home;
    if new.is_stand_in() && !old.is_stand_in() {
        Kept::Nothing
    } else if are_home_pages && have_the_same_sections(&old, &new) {
        Kept::Name
    } else if has_gone_up && !new.path.is_empty() {
        Kept::Nothing
    } else if keeps_slug(&old, &new) || keeps_number(&old, &new) {
        Kept::Name
    } else if !old.is_home && spells_title(title, &old, &new) {
        Kept::TitleWords
    } else {
        Kept::Nothing
    }
}

/// A URL split into lower-case words, so that `Gas_Kilns.html` equals `gas-kilns`.
struct Address {
    is_home: bool,
    /// The parts of the host.
    labels: Vec<String>,
    /// The words of each path segment, except for segments such as `en`, `index` and `overview`.
    /// The last segment is called the slug.
    path: Vec<Vec<String>>,
    /// Every value in the query.
    values: Vec<String>,
    /// The longest of them, which is the likeliest to name the page: the `77` of `?id=77&page=1`.
    query_id: Option<String>,
}

impl Address {
    fn of(url: &str) -> Option<Address> {
        if url.len() > LONGEST_ADDRESS {
            return None;
        }
        let plain = Url::parse(without_tracking(url).as_deref().unwrap_or(url)).ok()?;
        let telling = segments(url).filter(|it| !is_front(it) && !COMMON_ENDS.has(it));
        let values: Vec<_> = plain.query_pairs().map(|(_, it)| words_of(&it).concat()).collect();
        let longest = values.iter().rev().filter(|it| !it.is_empty()).max_by_key(|it| it.len());
        Some(Address {
            is_home: is_home_page(url),
            labels: site(url)?.split('.').map(|label| words_of(label).concat()).collect(),
            path: telling.map(|segment| words_of(&percent_decode(segment))).collect(),
            query_id: longest.cloned(),
            values,
        })
    }

    fn is_stand_in(&self) -> bool {
        self.path.iter().filter_map(|words| words.first()).any(|word| STAND_INS.has(word))
    }

    /// The segment before the slug, with its words joined.
    fn parent(&self) -> Option<String> {
        Some(self.path.iter().rev().nth(1)?.concat())
    }

    /// Whether one whole segment or one part of the host is this name.
    fn has_name(&self, name: &str) -> bool {
        self.path.iter().any(|it| it.concat() == name) || self.labels.iter().any(|it| it == name)
    }
}

fn words_of(text: &str) -> Vec<String> {
    let text = folded(text);
    let words = text.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// `a.example/blog` may move to `blog.a.example`, but not to `a.example`.
fn have_the_same_sections(old: &Address, new: &Address) -> bool {
    let is_in_both =
        |section: &Vec<String>| [old, new].iter().all(|it| it.has_name(&section.concat()));
    old.path.iter().chain(&new.path).all(is_in_both)
}

fn keeps_slug(old: &Address, new: &Address) -> bool {
    let Some(slug) = old.path.last().filter(|words| !words.is_empty()) else { return false };
    if slug.len() > 1 {
        let holds_it = |segment: &Vec<String>| segment.windows(slug.len()).any(|it| it == slug);
        return new.path.iter().any(holds_it) || reappears(old, new, &slug.concat());
    }
    // A slug of one word proves little. In `/topic.php?id=5` it is the number that names the page,
    // and `/kiln/specs` is not the same page as `/glaze/specs`.
    let has_other_parent = new.path.len() > 1 && old.parent().is_some_and(|it| !new.has_name(&it));
    old.query_id.is_none() && !has_other_parent && reappears(old, new, &slug[0])
}

/// Whether the name is a segment of the new path, or has newly become a part of the host, as when
/// `pages.example/kiln` moves to `kiln.example`.
fn reappears(old: &Address, new: &Address, name: &str) -> bool {
    let is_in_host = |address: &Address| address.labels.iter().any(|label| label == name);
    new.path.iter().any(|it| it.concat() == name) || (is_in_host(new) && !is_in_host(old))
}

/// Whether the old page's id is in the new address, as when `/topic.php?id=5` moves to
/// `/t/kilns/5`.
fn keeps_number(old: &Address, new: &Address) -> bool {
    let is_number = |word: &&String| {
        let is_year = word.parse().is_ok_and(|number: u32| (1990..2100).contains(&number));
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_hex && word.bytes().filter(u8::is_ascii_digit).count() >= SHORTEST_NUMBER && !is_year
    };
    let is_in_new = |id: &String| {
        new.values.contains(id) || new.path.iter().any(|it| it.contains(id) || it.concat() == *id)
    };
    let in_last = old.path.last().into_iter().flatten().filter(is_number);
    // The number may stand before a slug that has changed, as in `/questions/123/old-title`.
    let is_before_both_slugs = old.parent().is_some_and(|it| is_number(&&it))
        && old.parent() == new.parent()
        && old.path.last().is_some_and(|slug| slug.len() > 1);
    is_before_both_slugs || in_last.chain(&old.query_id).any(is_in_new)
}

/// Whether the new slug has most words of the title. Words that the old address had in its host or
/// above its slug name the site or a category, and do not count.
fn spells_title(title: &str, old: &Address, new: &Address) -> bool {
    let Some(slug) = new.path.last() else { return false };
    let categories = old.path.iter().rev().skip(1).flatten();
    let shared: Vec<_> = old.labels.iter().chain(categories).collect();
    let headline = title.split(['|', '·', '–', '—']).next().unwrap_or_default();
    let mut words = words_of(headline.split(" - ").next().unwrap_or_default());
    words.retain(|word| word.len() >= SHORTEST_WORD && !shared.contains(&word));
    let found = words.iter().filter(|word| slug.contains(word)).count();
    found >= 2 && found * 2 > words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Kept, moves: &[(&str, &str)]) {
        let whole = |address: &str| {
            format!("https://{}{address}", if address.starts_with('/') { "a.example" } else { "" })
        };
        for (old, new) in moves {
            let kept = what_is_kept(&whole(old), "Firing a Gas Kiln - Clay Weekly", &whole(new));
            assert_eq!(kept, expected, "{old} to {new}");
        }
    }

    #[test]
    fn a_page_keeps_its_slug_its_number_or_its_title() {
        check(
            Kept::Name,
            &[
                ("/2019/gas_kilns.html", "b.example/blog/gas-kilns-77/"),
                ("/kiln/index.html", "/docs/kiln"),
                ("/kiln", "kiln.example/"),
                ("/questions/123/old-title", "/q/123/new"),
                ("/topic.php?id=5", "/t/kilns/5"),
                ("/", "b.example/en/"),
                ("/blog", "blog.a.example/"),
            ],
        );
        check(Kept::TitleWords, &[("/?p=12", "/firing-a-gas-kiln")]);
    }

    #[test]
    fn any_other_end_may_be_a_stand_in() {
        check(
            Kept::Nothing,
            &[
                ("/kiln", "/session/new"),
                ("/kiln", "/subscribe?from=/kiln"),
                ("/kiln", "/unavailable-in-your-region"),
                ("/kiln", "/"),
                ("/", "/lander"),
                ("/blog", "/"),
                ("/shop/1234/gas-kiln", "/shop/1234"),
                ("/2019/kiln", "/archive/2019"),
                ("/topic.php?id=5", "/topic.php"),
                ("/kiln/overview", "/glaze/overview"),
                ("/products/kiln/specs", "/products/glaze/specs"),
                ("/item.php?id=77&page=1", "/catalog/page/1"),
                ("/?page=kilns", "/"),
                ("/story.php?name=kiln", "/story"),
                ("/c/12345/red-kiln", "/shop/12345"),
                ("/phone-128gb-red", "/phones/128gb"),
                ("/red-kiln", "/lander/red-kiln"),
                ("/kiln", "/tag/kiln"),
                ("/go", "b.example/"),
            ],
        );
    }
}
