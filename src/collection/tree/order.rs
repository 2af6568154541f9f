//! Bringing one folder's places in line with a sort, or with the order in which its children were seen.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::collection::lifecycle::ledger::{PlaceId, Seat, Tracked};
use crate::model::text::lasting_hash;

/// `places` in the order of `list`. One that is not listed travels behind the place before it.
pub fn arranged(places: &[PlaceId], list: &[PlaceId]) -> Vec<PlaceId> {
    let ranks: HashMap<_, _> = list.iter().zip(1..).collect();
    let mut rank = 0_u32;
    let mut ranked = Vec::with_capacity(places.len());
    for place in places {
        rank = ranks.get(place).copied().unwrap_or(rank);
        ranked.push((rank, *place));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, place)| place).collect()
}

/// Numbers one folder's places in this order.
pub fn rank(seats: &mut [Seat], places: &[PlaceId]) {
    places.iter().zip(0..).for_each(|(place, rank)| seats[place.index()].rank = rank);
}

fn hash_of(list: &[PlaceId]) -> u64 {
    lasting_hash(list.iter().flat_map(|place| place.0.to_le_bytes()).collect::<Vec<_>>())
}

impl Tracked {
    /// Whether that was the last order to reach the source. What the person did to it since stands.
    pub(super) fn was_ordered(&self, list: &[PlaceId]) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.ordered == hash_of(list))
    }

    pub(super) fn see_ordered(&mut self, list: &[PlaceId]) {
        *self.places_mut() = arranged(self.places(), list);
        self.note_ordered(list);
    }

    pub(super) fn note_ordered(&mut self, list: &[PlaceId]) {
        self.detail.get_or_insert_default().ordered = hash_of(list);
    }
}

/// Which members of `ranks` form a longest rising run. `None` is in no run.
pub fn longest_run(ranks: &[Option<u32>]) -> Vec<bool> {
    // For each length, the member that ends a run of that length with the lowest rank.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = vec![None; ranks.len()];
    for (at, rank) in ranks.iter().enumerate().filter(|(_, rank)| rank.is_some()) {
        let length = ends.partition_point(|end| ranks[*end] < *rank);
        previous[at] = length.checked_sub(1).map(|shorter| ends[shorter]);
        match ends.get_mut(length) {
            Some(end) => *end = at,
            None => ends.push(at),
        }
    }
    let mut is_in_run = vec![false; ranks.len()];
    for at in std::iter::successors(ends.last().copied(), |at| previous[*at]) {
        is_in_run[at] = true;
    }
    is_in_run
}

/// `seen` has the places of the folder's children in their order, each with whether it is where it
/// was. The others move to just before the next one that is, and vacant places stay as they lie.
///
/// With `a (x) b` and the children `a n b`, that gives `a (x) n b`.
pub fn rearranged(places: &[PlaceId], seen: &[(PlaceId, bool)]) -> Vec<PlaceId> {
    let mut before = HashMap::new();
    let mut waiting = Vec::new();
    for &(place, is_fixed) in seen {
        if !is_fixed {
            waiting.push(place);
        } else if !waiting.is_empty() {
            before.insert(place, std::mem::take(&mut waiting));
        }
    }
    let moved: HashSet<_> = before.values().flatten().chain(&waiting).copied().collect();
    let mut order = Vec::with_capacity(places.len() + moved.len());
    for place in places.iter().filter(|place| !moved.contains(place)) {
        order.extend(before.get(place).into_iter().flatten());
        order.push(*place);
    }
    order.extend(waiting);
    order
}
