//! Saves the links that the assistant hands in. It never makes a second item for a page that is known.

use foldhash::HashMap;

use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::decide::{Action, Call};
use crate::collection::lifecycle::save::{NewLink, save};
use crate::collection::lifecycle::{BatchId, ItemIndex, State};
use crate::model::page_key::page_key;

pub struct Saved<'a> {
    pub item: ItemIndex,
    /// The copies that the link had before this call.
    pub copies: Vec<&'a LinkCopy>,
    /// An earlier link in the same call was the same page, so this one was not saved again.
    pub is_repeat: bool,
}

/// Returns the batch, if anything changed, and one result for each of `links`.
pub fn save_all<'a>(
    state: &mut State,
    catalog: &'a Catalog,
    call: &Call,
    links: &[NewLink],
    action: Option<Action>,
) -> (Option<BatchId>, Vec<Saved<'a>>) {
    catalog.record(state);
    let entries = catalog.entries_for(state, links.iter().map(|link| &*link.url));
    let item_count = state.items().len();
    let (mut by_page, mut changed, mut results) = (HashMap::default(), 0, Vec::new());
    for (link, entry) in links.iter().zip(entries) {
        let copies = entry.iter().flat_map(|entry| catalog.copies(*entry));
        let copies: Vec<_> = copies.filter(|copy| copy.presence != CopyStatus::Gone).collect();
        let page = page_key(&link.url);
        if let Some(&item) = by_page.get(&page) {
            results.push(Saved { item, copies, is_repeat: true });
            continue;
        }
        // A catalog entry past the items is a bookmark that has not been taken in yet.
        let known = entry.filter(|entry| *entry < item_count).or(state.find_url(&link.url));
        let (item, is_changed) = save(state, call, link, known, !copies.is_empty(), action);
        changed += usize::from(is_changed);
        by_page.insert(page, item);
        results.push(Saved { item, copies, is_repeat: false });
    }
    (call.close(state, changed), results)
}
