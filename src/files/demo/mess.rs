//! Generates a believable collection of any size, on example hosts. It has a toolbar in daily use,
//! current and abandoned folders, one dominant site, near copies and undated imports.

use std::ops::Range;

use super::profile::SampleLink;
use crate::model::DAY_MS;
use crate::model::random::Random;

/// Nobody keeps more than this in one folder without splitting it.
const FOLDER_SIZE: usize = 500;

/// The recipe for one folder's links. Each list is separated by `|`. A title is one of the `forms`,
/// with one of the `subjects` in place of its `_`.
struct Shelf {
    folder: &'static str,
    percent: usize,
    /// Empty for links that lost their date.
    years_ago: Range<usize>,
    hosts: &'static str,
    forms: &'static str,
    subjects: &'static str,
}

const TOOLBAR: &[(&str, &str)] = &[
    ("Mail", "https://mail.example.com/"),
    ("Calendar", "https://calendar.example.com/"),
    ("Morning headlines", "https://news.example.org/"),
    ("Online banking", "https://bank.example/login"),
    ("Weather", "https://weather.example/"),
];

#[rustfmt::skip]
const SHELVES: &[Shelf] = &[
    Shelf { folder: "Bookmarks bar/Dev/Rust", percent: 7, years_ago: 0..3,
        hosts: "rust.example.org|code.example.com|devblog.example",
        forms: "_ in Rust|Understanding Rust: _|Rust notes on _|A Rust guide to _",
        subjects: "Lifetimes|Error handling|Trait objects|Async streams|Macros|Iterators|Profiling|Pinning" },
    Shelf { folder: "Bookmarks bar/Dev/Machine learning", percent: 5, years_ago: 0..3,
        hosts: "papers.example.org|ml.example.com",
        forms: "_ for neural networks|An ML primer: _|What an LLM does: _",
        subjects: "Attention|Tokenizers|Fine-tuning|Evaluation|Quantization|Retrieval" },
    Shelf { folder: "Bookmarks bar/Read later", percent: 12, years_ago: 0..9,
        hosts: "news.example.org|longreads.example|magazine.example.net",
        forms: "The quiet return of _|What we get wrong about _|A short history of _|The case for _",
        subjects: "night trains|public libraries|tide mills|handwriting|city trees|the four-day week|sleep|maps" },
    Shelf { folder: "Other bookmarks/Old job/Team wiki", percent: 9, years_ago: 8..11,
        hosts: "intranet.example.com|tracker.example.com",
        forms: "_ meeting notes|_ roadmap|Onboarding: _|_ checklist",
        subjects: "Billing|Search|Mobile app|Release|Support|Data warehouse" },
    Shelf { folder: "Other bookmarks/Old job/Frontend", percent: 8, years_ago: 8..12,
        hosts: "answers.example.net|snippets.example|code.example.com",
        forms: "_ with jQuery|_ in pure CSS|AngularJS: _|_ on IE8 without JavaScript",
        subjects: "Sticky footers|Carousels|Date pickers|Rounded corners|Drag and drop|Modal dialogs" },
    Shelf { folder: "Other bookmarks/Watch later", percent: 16, years_ago: 1..10,
        hosts: "video.example",
        forms: "_, explained in ten minutes|_: the full talk|I tried _ for a month|_ for beginners",
        subjects: "Woodworking|Chess openings|Jazz piano|Bouldering|Bookbinding|Astrophotography|Origami" },
    Shelf { folder: "Other bookmarks/Flat hunting", percent: 7, years_ago: 6..7,
        hosts: "flats.example|lettings.example.net",
        forms: "Two rooms near _|Studio by _|Top floor, view of _|Mortgage guide: living near _",
        subjects: "the canal|the station|the old market|the park|the harbour" },
    Shelf { folder: "Other bookmarks/Japan trip", percent: 6, years_ago: 7..8,
        hosts: "travel.example.com|rail.example|inns.example.org",
        forms: "Three days in _|Where to stay in _|_ by train|What to eat in _",
        subjects: "Tokyo 東京|Kyoto 京都|Kanazawa|Nara|Sapporo|Naoshima" },
    Shelf { folder: "Other bookmarks/Recipes", percent: 8, years_ago: 0..8,
        hosts: "recipes.example|kitchen.example.net|cookbook.example.org",
        forms: "_, step by step|Weeknight _|The only _ recipe you need|_ for a crowd",
        subjects: "Sourdough|Crème brûlée|Dal|Ramen|Focaccia|Shakshuka|Pierogi" },
    Shelf { folder: "Other bookmarks/University", percent: 8, years_ago: 11..14,
        hosts: "campus.example.edu|library.example.edu",
        forms: "_ lecture notes|_ syllabus|Past papers: _|_ reading list",
        subjects: "Linear algebra|Statistics|Microeconomics|Logic|Thermodynamics" },
    Shelf { folder: "Other bookmarks/Wish list", percent: 5, years_ago: 2..7,
        hosts: "shop.example.com|deals.example.net",
        forms: "_, on sale|Best _ of the year|Second-hand _",
        subjects: "Headphones|Standing desks|Rain jackets|Coffee grinders|Bike lights" },
    Shelf { folder: "Other bookmarks/Imported from old laptop", percent: 5, years_ago: 0..0,
        hosts: "wiki.example.org|forum.example.net|homepage.example",
        forms: "_|_ FAQ|All about _",
        subjects: "Guitar tabs|Knots|Morse code|Bird songs|Star charts|Calligraphy" },
];

/// Exactly `count` links with distinct URLs. The same arguments always give the same links.
pub fn generate(count: usize, now_ms: i64) -> Vec<SampleLink> {
    let mut random = Random(1);
    let mut entries = Vec::with_capacity(count);
    for (title, url) in TOOLBAR {
        let added_ms = Some(ago(&mut random, now_ms, 400..3000));
        let visits = Some((40, ago(&mut random, now_ms, 0..3)));
        entries
            .push(SampleLink { visits, ..SampleLink::new("Bookmarks bar", title, url, added_ms) });
    }
    for shelf in SHELVES {
        for index in 0..count * shelf.percent / 100 {
            entries.push(shelf.entry(index, entries.len(), now_ms, &mut random));
        }
    }
    // The shelves' shares add up to less than 100%. Near copies make up the rest.
    let originals = entries.len();
    let copies = count.saturating_sub(originals);
    for index in 0..copies {
        let original = &entries[TOOLBAR.len() + index * (originals - TOOLBAR.len()) / copies];
        let url = match index % 3 {
            0 => original.url.replacen("https://", "http://", 1),
            1 => original.url.replacen("://", "://www.", 1),
            _ if original.url.contains('?') => format!("{}&utm_source=newsletter", original.url),
            _ => format!("{}?utm_source=newsletter", original.url),
        };
        let added_ms = Some(ago(&mut random, now_ms, 10..1500));
        entries.push(SampleLink::new("Other bookmarks", &original.title, &url, added_ms));
    }
    entries.truncate(count);
    entries
}

impl Shelf {
    fn entry(&self, index: usize, serial: usize, now_ms: i64, random: &mut Random) -> SampleLink {
        let mut one_of = |list: &'static str| random.pick(&list.split('|').collect::<Vec<_>>());
        let host = one_of(self.hosts);
        let title = one_of(self.forms).replace('_', one_of(self.subjects));
        let words = title.split(|c: char| !c.is_ascii_alphanumeric());
        let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        let url = match host {
            "video.example" => format!("https://{host}/watch?v={:x}", 0x5eed_0000 + serial * 7919),
            _ => format!("https://{host}/{}-{serial}", slug.to_lowercase()),
        };
        let folder = match index / FOLDER_SIZE {
            0 => self.folder.into(),
            part => format!("{}/More {part}", self.folder),
        };
        let Range { start, end } = self.years_ago;
        let added_ms = (start < end).then(|| ago(random, now_ms, start * 365 + 1..end * 365));
        let mut link = SampleLink::new(&folder, &title, &url, added_ms);
        if start == 0 && random.chance(15) {
            let count = 1 + random.below(12) as i64;
            link.visits = Some((count, ago(random, now_ms, 0..80).max(added_ms.unwrap_or(0))));
        }
        link
    }
}

fn ago(random: &mut Random, now_ms: i64, days: Range<usize>) -> i64 {
    let days = days.start + random.below(days.len());
    now_ms - days as i64 * DAY_MS - random.below(86_400) as i64 * 1000
}
