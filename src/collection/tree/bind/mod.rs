//! Binding: finding out which node of the ledger each entry of a reading is.
//!
//! Usually the browser's own id answers that. But a sync or an import replaces every id, most export
//! files have none, and whatever the apply page makes anew gets a new one. So `bind` tries a few
//! rules, the surest first. Each rule looks only at the nodes and entries that are still free, which
//! means not bound yet.
//!
//! | Rule | A node and an entry are the same if they have |
//! |---|---|
//! | `by_id` | the same id in the browser and the same URL, or the same role, such as the toolbar's |
//! | `by_date` | the same URL and date, and nothing else has those |
//! | `by_parent` | the same folder around them, and the same URL or title |
//! | `folders_by_contents` | mostly the same children, counting only those that are bound already |
//! | `folders_anywhere`, `links_anywhere` | the same title or URL, where no id could have found them |
//!
//! A node that stays free is absent from the source, and an entry that stays free is new to us. So a
//! link that was deleted and saved again is not bound to its old node: it has another id and another
//! date, and is another copy. A wrong match is worse than none, since it would let an old drop take
//! a new bookmark.
//!
//! That takes an id or a date, and a plain list of URLs has neither. There, a link that was saved again
//! is taken for the old one. And if two bookmarks have the same URL, title and folder, nothing tells
//! them apart, so `look_alikes.rs` pairs them off in their order.

mod binder;
mod look_alikes;
mod rules;

#[cfg(test)]
mod tests;

use binder::Binder;
pub use binder::{Binding, MakingTimes, was_made_by_page};
use look_alikes::{ALL_SIGNS, SURE_SIGNS};

use super::addresses::Addresses;
use super::seen::Seen;
use crate::collection::lifecycle::ledger::Ledger;

pub fn bind(
    ledger: &Ledger,
    seen: &Seen,
    making_times: &MakingTimes,
    addresses: &Addresses,
) -> Binding {
    if ledger.follows_nothing() {
        return Binding::of_tops(ledger, seen);
    }
    let mut binder = Binder::new(ledger, seen, making_times, addresses);
    binder.by_id();
    if binder.free_nodes().is_empty() {
        return binder.binding;
    }
    binder.binding.are_ids_renewed = binder.are_ids_renewed();
    binder.allow_for_respelling();
    binder.by_date();
    // A folder that is found lets `by_parent` find what is in it, so these rules take turns. After
    // any match we start again with the surest of them.
    while binder.by_parent(SURE_SIGNS)
        || binder.by_parent(ALL_SIGNS)
        || binder.folders_by_contents()
        || binder.folders_anywhere()
    {}
    binder.links_anywhere();
    binder.binding
}
