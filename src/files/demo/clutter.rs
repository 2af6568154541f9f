//! The clutter that real collections have beside their tidy folders: saved searches, local servers,
//! browser pages, saved tabs, duplicates and empty folders.

use super::mess::generate;
use super::profile::SampleLink;
use crate::model::DAY_MS;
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

/// Links with exactly `count` distinct URLs, of which some 180 are clutter. Some URLs occur twice.
pub fn generate_with_clutter(count: usize, now_ms: i64) -> Vec<SampleLink> {
    let mut random = Random(2);
    let mut clutter = Vec::new();
    let mut add = |folder: &str, title: &str, url: &str| {
        clutter.push(SampleLink::new(folder, title, url, Some(some_time(&mut random, now_ms))));
    };
    for (number, topic) in TOPICS.iter().cycle().take(36).enumerate() {
        let folder = if number % 3 == 0 { "Bookmarks bar" } else { "Other bookmarks" };
        let url = format!("https://duckduckgo.com/?q={}&n={number}", topic.replace(' ', "+"));
        add(folder, &format!("{topic} at DuckDuckGo"), &url);
    }
    for port in 3000..3009 {
        add("Other bookmarks", "Dev server", &format!("http://localhost:{port}/"));
    }
    for page in ["newtab", "settings", "history", "downloads", "flags", "extensions"] {
        add("Other bookmarks", page, &format!("chrome://{page}/"));
    }
    for (number, topic) in TOPICS.iter().cycle().take(108).enumerate() {
        let folder = if number < 48 { "Bookmarks bar" } else { "Other bookmarks/Unsorted" };
        let url = format!("https://forum.example.net/{}-{number}", topic.replace(' ', "-"));
        let title = if number % 5 == 4 { url.clone() } else { format!("Help with {topic}") };
        add(folder, &title, &url);
    }
    clutter.sort_by(|a, b| a.folder.cmp(&b.folder));

    let new_tabs = TAB_FOLDERS * TABS / 2;
    let mut entries = generate(count.saturating_sub(clutter.len() + new_tabs), now_ms);
    let tabs = saved_tabs(&entries, &mut random, now_ms);
    for (number, entry) in clutter.into_iter().enumerate() {
        if number % 9 == 0 {
            entries.push(entry.clone());
        }
        entries.push(entry);
    }
    entries.extend(tabs);
    for empty_folder in ["To read", "Misc", "Temp"] {
        entries.push(SampleLink::new(&format!("Other bookmarks/{empty_folder}"), "", "", None));
    }
    entries
}

/// A time from a month to some seven years ago.
fn some_time(random: &mut Random, now_ms: i64) -> i64 {
    now_ms - (30 + random.below(2500) as i64) * DAY_MS
}

/// What "Bookmark all tabs" leaves: several folders that are all called "New folder". Every second
/// tab is a copy of a `known` link.
fn saved_tabs(known: &[SampleLink], random: &mut Random, now_ms: i64) -> Vec<SampleLink> {
    let mut tabs = Vec::new();
    for window in 0..TAB_FOLDERS {
        let folder = format!("Other bookmarks/New folder\0{window}");
        let saved_at = some_time(random, now_ms);
        for tab in 0..TABS {
            let title = format!("Question about {}", TOPICS[(window * 2 + tab) % TOPICS.len()]);
            let url = format!("https://answers.example.net/{window}/{tab}");
            let (title, url) = match known.get(random.below(known.len())) {
                Some(known) if tab % 2 == 0 => (&known.title, &known.url),
                _ => (&title, &url),
            };
            tabs.push(SampleLink::new(&folder, title, url, Some(saved_at + tab as i64 * 1000)));
        }
    }
    tabs
}
