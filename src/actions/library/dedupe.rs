//! Reduces the near copies of a page to one entry, in a list that a caller handed in.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt, HashSet};
use serde::Serialize;

use super::entry::InputBookmark;
use crate::model::named_enum;
use crate::model::page_key::page_key;
use crate::model::text::is_untitled;

named_enum! {
    Strategy { First = "first", Last = "last", Recent = "recent", Merge = "merge" }
}

#[derive(Serialize)]
pub struct DuplicateGroup {
    /// The survivor's URL.
    pub url: String,
    pub count: usize,
    pub urls: Vec<String>,
}

/// Returns one survivor for each page, in the order in which the pages first appear, and a group
/// for each page that had several copies. An entry without a usable URL is never a duplicate.
pub fn dedupe(
    entries: Vec<InputBookmark>,
    strategy: Strategy,
) -> (Vec<InputBookmark>, Vec<DuplicateGroup>) {
    let mut index_of_page = HashMap::with_capacity(entries.len());
    let mut later_copies: HashMap<usize, Vec<InputBookmark>> = HashMap::default();
    let mut survivors = Vec::with_capacity(entries.len());
    for entry in entries {
        let next = survivors.len();
        match entry
            .sound_url()
            .map_or(next, |url| *index_of_page.entry(page_key(url)).or_insert(next))
        {
            index if index == next => survivors.push(entry),
            index => later_copies.entry(index).or_default().push(entry),
        }
    }
    let url_of = |entry: &InputBookmark| entry.sound_url().unwrap_or_default().to_owned();
    let mut groups = Vec::new();
    for (index, survivor) in survivors.iter_mut().enumerate() {
        if let Some(mut copies) = later_copies.remove(&index) {
            copies.insert(0, std::mem::take(survivor));
            *survivor = choose(&copies, strategy);
            let urls = copies.iter().map(url_of).collect();
            groups.push(DuplicateGroup { url: url_of(survivor), count: copies.len(), urls });
        }
    }
    (survivors, groups)
}

fn choose(copies: &[InputBookmark], strategy: Strategy) -> InputBookmark {
    let chosen = match strategy {
        Strategy::First => copies.first(),
        Strategy::Last => copies.last(),
        Strategy::Recent => copies.iter().min_by_key(|copy| Reverse(copy.added_at())),
        Strategy::Merge => return merge(copies),
    };
    chosen.expect("a group has members").clone()
}

/// The first copy, with the newest real title, the oldest date, the first folder and all the tags.
fn merge(copies: &[InputBookmark]) -> InputBookmark {
    let mut merged = copies[0].clone();
    let titled = copies.iter().filter(|copy| {
        let title = copy.title.as_deref().unwrap_or_default();
        !is_untitled(title, copy.sound_url().unwrap_or_default())
    });
    if let Some(newest) = titled.max_by_key(|copy| copy.added_at()) {
        merged.title = newest.title.clone();
    }
    let dated = copies.iter().filter(|copy| copy.added_at().is_some());
    if let Some(oldest) = dated.min_by_key(|copy| copy.added_at()) {
        merged.date_added = oldest.date_added.clone();
    }
    merged.folder = copies.iter().find_map(|copy| copy.folder.clone());
    let mut seen = HashSet::default();
    let tags =
        copies.iter().flat_map(|copy| copy.tags.iter().flatten()).filter(|tag| seen.insert(*tag));
    merged.tags = Some(tags.cloned().collect::<Vec<_>>()).filter(|tags| !tags.is_empty());
    merged
}
