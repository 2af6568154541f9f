//! Decides which of several near copies survives, and which are duplicate and can be dropped. The last
//! copy of a page in any source must never be duplicate.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::view::View;
use crate::actions::checks::Check;
use crate::collection::catalog::{Catalog, CopyStatus, LinkCopy};
use crate::collection::lifecycle::{ItemIndex, Layer};
use crate::model::link_kinds::{may_give_way, serves_as_separator};
use crate::model::tracking::without_tracking;
use crate::model::tree::Family;

/// Maps each duplicate near copy to its survivor. A near copy is duplicate only if a better one stays in every
/// source that has it.
pub fn duplicates(view: &View) -> HashMap<ItemIndex, ItemIndex> {
    let View { state, catalog, .. } = view;
    let is_decided = |at: ItemIndex| matches!(state.item(at).layer, Layer::Kept | Layer::Watching);
    // Near copies are ranked by the first of these in which they differ.
    let merit = |&position: &ItemIndex| {
        let item = state.item(position);
        (
            !state.status(position).is_dropped(),
            !catalog.is_gone(position),
            staying(catalog, position).map(|copy| catalog.filing(copy)).max(),
            is_decided(position),
            address_merit(view, position),
            Reverse((item.added_at, &item.id)),
        )
    };
    let links = |at: ItemIndex| staying(catalog, at).filter_map(|copy| catalog.link(copy));
    let mut duplicates = HashMap::default();
    for group in state.near_copies().groups() {
        let mut ranked = group.clone();
        ranked.retain(|at| !links(*at).any(|link| serves_as_separator(link)));
        ranked.sort_by_cached_key(|position| Reverse(merit(position)));
        // `best_in` has, for each source, the best near copy so far that stays there.
        let (mut best_in, mut keyword) = (HashMap::default(), None);
        for &position in &ranked {
            let sources = || staying(catalog, position).map(|copy| &copy.source);
            let survivor = *sources().next().and_then(|it| best_in.get(it)).unwrap_or(&ranked[0]);
            let would_lose_verdict = is_decided(position) && !is_decided(survivor);
            let would_lose_working_address = is_broken(view, survivor)
                && !is_broken(view, position)
                && !can_take_address(catalog, survivor, position);
            let is_spare = position != survivor
                && sources().all(|source| best_in.contains_key(source))
                && links(position).all(|link| may_give_way(link, keyword))
                && !would_lose_verdict
                && !would_lose_working_address;
            keyword = keyword.or(links(position).find_map(|link| link.keyword()));
            if is_spare {
                duplicates.insert(position, survivor);
            } else {
                sources().for_each(|source| _ = best_in.entry(source).or_insert(position));
            }
        }
    }
    duplicates
}

/// Ranks the addresses of one page. The greatest value is the address to keep.
pub fn address_merit(view: &View, position: ItemIndex) -> impl Ord + use<> {
    let url = &view.state.item(position).url;
    let is_plain = without_tracking(url).is_none();
    (
        !is_broken(view, position),
        holds_tags(view.catalog, position),
        is_plain,
        url.starts_with("https:"),
        Reverse(url.len()),
    )
}

/// Whether the survivor can be given the duplicate's address. Every copy of both links must be in a source
/// that we can change, and the survivor must not be protected or lose tags by it.
pub fn can_take_address(catalog: &Catalog, survivor: ItemIndex, duplicate: ItemIndex) -> bool {
    let can_change = |copy: &LinkCopy| {
        copy.is_known && copy.entry_ref.is_some_and(|it| catalog.tree_at(it).is_reliable)
    };
    let has_survivor =
        |copy: &LinkCopy| staying(catalog, survivor).any(|survivor| survivor.source == copy.source);
    staying(catalog, duplicate).next().is_some()
        && staying(catalog, duplicate).all(|copy| can_change(copy) && has_survivor(copy))
        && staying(catalog, survivor).all(can_change)
        && !catalog.is_protected(survivor)
        && !holds_tags(catalog, survivor)
}

/// Whether a new address would cost the link its tags or keyword. Firefox keeps those by URL, and the
/// apply page cannot set them.
fn holds_tags(catalog: &Catalog, position: ItemIndex) -> bool {
    let is_in_firefox = |copy: &&LinkCopy| {
        copy.entry_ref.is_some_and(|it| catalog.tree_at(it).wanted.family() == Family::Firefox)
    };
    let mut copies = staying(catalog, position).filter(is_in_firefox);
    copies.any(|copy| catalog.link(copy).is_some_and(|link| link.metadata.is_some()))
}

fn is_broken(View { state, evidence, .. }: &View, position: ItemIndex) -> bool {
    evidence.checks.get(&state.item(position).id).is_some_and(Check::is_broken)
}

/// The link's copies that are in a wanted tree.
pub fn staying(catalog: &Catalog, position: ItemIndex) -> impl Iterator<Item = &LinkCopy> {
    catalog.copies(position).iter().filter(|copy| copy.presence == CopyStatus::Stays)
}
