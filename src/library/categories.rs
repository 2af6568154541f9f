//! Filing a link under a topic, by whole host labels and whole words.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::entry::Entry;
use crate::model::FolderPath;
use crate::model::address::site;

struct Category {
    name: &'static str,
    /// These, and everything below them.
    sites: &'static str,
    /// In a title, or as a label of a host.
    words: &'static str,
}

/// Earlier rows win ties.
#[rustfmt::skip]
const CATEGORIES: &[Category] = &[
    Category {
        name: "AI & ML",
        sites: "openai.com chatgpt.com anthropic.com claude.ai huggingface.co kaggle.com pytorch.org \
                tensorflow.org paperswithcode.com deepmind.google",
        words: "ai ml llm llms gpt chatgpt neural pytorch tensorflow embeddings nlp transformer",
    },
    Category {
        name: "Development",
        sites: "github.com gitlab.com bitbucket.org codeberg.org stackoverflow.com docs.rs rust-lang.org \
                python.org go.dev nodejs.org developer.mozilla.org dev.to docker.com kubernetes.io \
                readthedocs.io",
        words: "programming developer rust python javascript typescript golang java jquery angularjs css \
                sql api git docker kubernetes linux compiler debugging devops github",
    },
    Category {
        name: "Design",
        sites: "figma.com dribbble.com behance.net canva.com unsplash.com fonts.google.com",
        words: "design typography typeface fonts icons palette ux ui figma illustration",
    },
    Category {
        name: "Finance",
        sites: "paypal.com coinbase.com investopedia.com fidelity.com vanguard.com chase.com wise.com \
                finance.yahoo.com",
        words: "finance bank banking investing investment mortgage tax taxes stocks pension budget",
    },
    Category {
        name: "Education",
        sites: "edu ac.uk coursera.org udemy.com edx.org khanacademy.org duolingo.com",
        words: "course courses lecture lectures lesson university homework syllabus education",
    },
    Category {
        name: "Work",
        sites: "slack.com notion.so atlassian.net trello.com asana.com zoom.us office.com salesforce.com \
                docs.google.com drive.google.com calendar.google.com mail.google.com",
        words: "jira intranet meeting roadmap onboarding payroll timesheet jobs careers",
    },
    Category {
        name: "Shopping",
        sites: "amazon.com amazon.co.uk amazon.de amazon.co.jp ebay.com etsy.com aliexpress.com \
                walmart.com ikea.com bestbuy.com",
        words: "shop shopping buy deals coupon wishlist amazon ebay",
    },
    Category {
        name: "Entertainment",
        sites: "youtube.com youtu.be netflix.com spotify.com twitch.tv imdb.com hulu.com vimeo.com \
                disneyplus.com soundcloud.com bandcamp.com steampowered.com",
        words: "movie movies film films music game games gaming trailer podcast video videos concert",
    },
    Category {
        name: "Social",
        sites: "x.com twitter.com facebook.com instagram.com linkedin.com reddit.com tiktok.com \
                pinterest.com discord.com bsky.app mastodon.social threads.net tumblr.com",
        words: "social forum mastodon",
    },
    Category {
        name: "News",
        sites: "nytimes.com bbc.com bbc.co.uk cnn.com theguardian.com reuters.com apnews.com wsj.com \
                washingtonpost.com bloomberg.com news.ycombinator.com arstechnica.com theverge.com \
                techcrunch.com lemonde.fr spiegel.de",
        words: "news headlines election",
    },
    Category {
        name: "Reference",
        sites: "wikipedia.org wiktionary.org britannica.com archive.org arxiv.org merriam-webster.com \
                stackexchange.com",
        words: "wiki wikipedia reference dictionary encyclopedia glossary manual documentation docs",
    },
];

type Table = LazyLock<HashMap<&'static str, usize>>;
static BY_SITE: Table = LazyLock::new(|| table(|category| category.sites));
static BY_WORD: Table = LazyLock::new(|| table(|category| category.words));

fn table(keys: fn(&Category) -> &'static str) -> HashMap<&'static str, usize> {
    let rows = CATEGORIES.iter().enumerate();
    rows.flat_map(|(row, category)| keys(category).split(' ').map(move |key| (key, row))).collect()
}

/// Words with an everyday meaning too, which count for half.
const AMBIGUOUS: &[&str] = &[
    "budget",
    "bank",
    "stocks",
    "investment",
    "course",
    "lesson",
    "meeting",
    "jobs",
    "buy",
    "deals",
    "game",
    "trailer",
    "social",
    "transformer",
    "palette",
    "ml",
];
const ENOUGH_VOTES: usize = 2;

/// A known site decides; otherwise the words of the title and the labels of the host vote.
pub fn category(site: Option<&str>, title: &str) -> Option<&'static str> {
    let mut parents = std::iter::successors(site, |site| Some(site.split_once('.')?.1));
    if let Some(row) = parents.find_map(|domain| BY_SITE.get(domain)) {
        return Some(CATEGORIES[*row].name);
    }
    // The last label says nothing of the topic: `.ai` and `.ml` are countries.
    let labels = site.unwrap_or_default().rsplit('.').skip(1);
    let title = title.to_lowercase();
    let mut votes = [0_usize; CATEGORIES.len()];
    for word in title.split(|c: char| !c.is_alphanumeric()).chain(labels) {
        if let Some(row) = BY_WORD.get(word) {
            votes[*row] += if AMBIGUOUS.contains(&word) { 1 } else { ENOUGH_VOTES };
        }
    }
    let winner = CATEGORIES.iter().zip(votes).rev().max_by_key(|(_, votes)| *votes);
    winner.filter(|(_, votes)| *votes >= ENOUGH_VOTES).map(|(category, _)| category.name)
}

/// Puts the entry's category above its folder, unless it is there already.
pub fn organize(entry: &mut Entry) {
    let Some(url) = entry.sound_url() else { return };
    let site = site(url);
    let named =
        category(site.as_deref(), entry.title.as_deref().unwrap_or_default()).map(String::from);
    let Some(top) = named.or_else(|| Some(format!("Domains/{}", site?))) else { return };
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
    fn only_whole_labels_and_whole_words_count() {
        for (site, title, expected) in [
            ("netflix.com", "", Some("Entertainment")),
            ("x.com", "", Some("Social")),
            ("gist.github.com", "Tax calculator", Some("Development")),
            ("notgithub.com", "Trust the rain in Spain", None),
            ("tourism.ai", "Beaches", None),
            ("news.example.org", "Today", Some("News")),
            ("blog.example", "Making 3D graphics on a low budget", None),
            ("blog.example", "Why Rust?", Some("Development")),
        ] {
            assert_eq!(category(Some(site), title), expected, "{site}");
        }
    }
}
