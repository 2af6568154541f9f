//! Folding near copies of a page into one entry.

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

/// Each page's survivor, where the page was first seen; and the groups that had copies.
pub fn dedupe(
    entries: Vec<InputBookmark>,
    strategy: Strategy,
) -> (Vec<InputBookmark>, Vec<DuplicateGroup>) {
    let mut slots = HashMap::with_capacity(entries.len());
    let mut later_copies: HashMap<usize, Vec<InputBookmark>> = HashMap::default();
    let mut survivors = Vec::with_capacity(entries.len());
    for entry in entries {
        let next = survivors.len();
        match entry.sound_url().map_or(next, |url| *slots.entry(page_key(url)).or_insert(next)) {
            slot if slot == next => survivors.push(entry),
            slot => later_copies.entry(slot).or_default().push(entry),
        }
    }
    let url_of = |entry: &InputBookmark| entry.sound_url().unwrap_or_default().to_owned();
    let mut groups = Vec::new();
    for (slot, survivor) in survivors.iter_mut().enumerate() {
        if let Some(mut copies) = later_copies.remove(&slot) {
            copies.insert(0, std::mem::take(survivor));
            *survivor = choose(&copies, strategy);
            groups.push(DuplicateGroup {
                url: url_of(survivor),
                count: copies.len(),
                urls: copies.iter().map(url_of).collect(),
            });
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

fn merge(copies: &[InputBookmark]) -> InputBookmark {
    let mut merged = copies[0].clone();
    let titled = copies.iter().filter(|copy| {
        copy.title
            .as_ref()
            .is_some_and(|title| !is_untitled(title, copy.sound_url().unwrap_or_default()))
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
