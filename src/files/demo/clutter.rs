//! What real collections have besides their honest folders, in about the shares that they do.

use super::mess::{DAY_MS, generate};
use super::profile::SampleLink;
use crate::model::random::Random;

const TOPICS: [&str; 12] = [
    "tide tables",
    "bike chain slipping",
    "cheap night train",
    "sourdough too dense",
    "rust borrow checker",
    "knee pain running",
    "sell old camera",
    "kyoto in november",
    "fix dripping tap",
    "chess endgames",
    "tax return deadline",
    "houseplants low light",
];
const TAB_FOLDERS: usize = 6;
const TABS: usize = 6;

/// Exactly `count` distinct URLs, of which some 180 are clutter. Some are there more than once.
pub fn generate_with_clutter(count: usize, now_ms: i64) -> Vec<SampleLink> {
    let mut clutter = Clutter { entries: Vec::new(), random: Random(2), now_ms };
    for (number, topic) in TOPICS.iter().cycle().take(36).enumerate() {
        let folder = if number % 3 == 0 { "Bookmarks bar" } else { "Other bookmarks" };
        let url = format!("https://duckduckgo.com/?q={}&n={number}", topic.replace(' ', "+"));
        clutter.add(folder, &format!("{topic} at DuckDuckGo"), url);
    }
    for port in 0..9 {
        clutter.add("Other bookmarks", "Dev server", format!("http://localhost:{}/", 3000 + port));
    }
    for page in ["newtab", "settings", "history", "downloads", "flags", "extensions"] {
        clutter.add("Other bookmarks", page, format!("chrome://{page}/"));
    }
    for (number, topic) in TOPICS.iter().cycle().take(108).enumerate() {
        let folder = if number < 48 { "Bookmarks bar" } else { "Other bookmarks/Unsorted" };
        let url = format!("https://forum.example.net/{}-{number}", topic.replace(' ', "-"));
        let title = if number % 5 == 4 { url.clone() } else { format!("Help with {topic}") };
        clutter.add(folder, &title, url);
    }
    clutter.entries.sort_by(|a, b| a.folder.cmp(&b.folder));

    let new_tabs = TAB_FOLDERS * TABS / 2;
    let mut entries = generate(count.saturating_sub(clutter.entries.len() + new_tabs), now_ms);
    let tabs = clutter.saved_tabs(&entries);
    for (number, entry) in clutter.entries.into_iter().enumerate() {
        if number % 9 == 0 {
            entries.push(entry.clone());
        }
        entries.push(entry);
    }
    entries.extend(tabs);
    for name in ["To read", "Misc", "Temp"] {
        let folder = format!("Other bookmarks/{name}");
        entries.push(SampleLink {
            url: String::new(),
            title: String::new(),
            folder,
            added_ms: None,
            visits: None,
        });
    }
    entries
}

struct Clutter {
    entries: Vec<SampleLink>,
    random: Random,
    now_ms: i64,
}

impl Clutter {
    fn some_time(&mut self) -> i64 {
        self.now_ms - (30 + self.random.below(2500) as i64) * DAY_MS
    }

    fn add(&mut self, folder: &str, title: &str, url: String) {
        let added_ms = Some(self.some_time());
        self.entries.push(SampleLink {
            url,
            title: title.into(),
            folder: folder.into(),
            added_ms,
            visits: None,
        });
    }

    /// Twins called "New folder". Half of each was bookmarked already.
    fn saved_tabs(&mut self, known: &[SampleLink]) -> Vec<SampleLink> {
        let mut tabs = Vec::new();
        for window in 0..TAB_FOLDERS {
            let saved_at = self.some_time();
            for tab in 0..TABS {
                let topic = TOPICS[(window * 2 + tab) % TOPICS.len()];
                let (url, title) =
                    match known.get(self.random.below(known.len())).filter(|_| tab % 2 == 0) {
                        Some(known) => (known.url.clone(), known.title.clone()),
                        None => (
                            format!("https://answers.example.net/{window}/{tab}"),
                            format!("Question about {topic}"),
                        ),
                    };
                let folder = format!("Other bookmarks/New folder\0{window}");
                tabs.push(SampleLink {
                    url,
                    title,
                    folder,
                    added_ms: Some(saved_at + tab as i64 * 1000),
                    visits: None,
                });
            }
        }
        tabs
    }
}
