//! Of near copies, which survives and which are spare.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::View;
use super::kinds::serves_as_separator;
use crate::catalog::{Catalog, Copy, Presence};
use crate::lifecycle::{Layer, Position};

/// Each near copy for which a better one stays in every source that has it, with that survivor.
pub fn spares(view: &View) -> HashMap<Position, Position> {
    let View { state, catalog, .. } = view;
    let merit = |position: &Position| {
        let item = state.item(*position);
        (
            !state.status(*position).is_dropped(),
            !catalog.is_gone(*position),
            staying(catalog, *position).map(|copy| catalog.filing(copy)).max(),
            matches!(item.layer, Layer::Kept | Layer::Watching),
            address_merit(&item.url),
            Reverse((item.added_at, &item.id)),
        )
    };
    let is_layout = |position: &Position| {
        let mut links = catalog.copies(*position).iter().filter_map(|copy| catalog.link(copy));
        links.any(|link| link.is_keyword_search() || serves_as_separator(link))
    };
    let mut spares = HashMap::default();
    for group in state.near_copies().groups() {
        let mut ranked: Vec<_> = group.iter().copied().filter(|at| !is_layout(at)).collect();
        ranked.sort_by_cached_key(|position| Reverse(merit(position)));
        let mut best_in = HashMap::default();
        for (rank, &position) in ranked.iter().enumerate() {
            let sources = || staying(catalog, position).map(|copy| &copy.source);
            if rank > 0 && sources().all(|source| best_in.contains_key(source)) {
                spares.insert(position, sources().next().map_or(ranked[0], |it| best_in[it]));
            } else {
                sources().for_each(|source| _ = best_in.entry(source).or_insert(position));
            }
        }
    }
    spares
}

pub fn address_merit(url: &str) -> impl Ord + use<> {
    (url.starts_with("https:"), Reverse(url.len()))
}

pub fn staying(catalog: &Catalog, position: Position) -> impl Iterator<Item = &Copy> {
    catalog.copies(position).iter().filter(|copy| copy.presence == Presence::Stays)
}
