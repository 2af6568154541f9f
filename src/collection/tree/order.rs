//! Bringing one folder's slots in line with a sort, or with the order in which its children were seen.

use foldhash::{HashMap, HashSet};

use crate::collection::lifecycle::ledger::{SlotId, SlotPosition, Tracked};
use crate::model::text::lasting_hash;

/// `slots` in the order of `list`. A slot that is not listed stays behind the slot before it.
///
/// With the slots `a n b` and the list `b a`, that gives `b a n`.
pub fn arranged(slots: &[SlotId], list: &[SlotId]) -> Vec<SlotId> {
    let ranks: HashMap<_, _> = list.iter().zip(1..).collect();
    let mut rank = 0_u32;
    let mut ranked = Vec::with_capacity(slots.len());
    for slot in slots {
        rank = ranks.get(slot).copied().unwrap_or(rank);
        ranked.push((rank, *slot));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, slot)| slot).collect()
}

/// Numbers one folder's slots in this order.
pub fn rank(positions: &mut [SlotPosition], slots: &[SlotId]) {
    slots.iter().zip(0..).for_each(|(slot, rank)| positions[slot.index()].rank = rank);
}

fn hash_of(list: &[SlotId]) -> u64 {
    lasting_hash(list.iter().flat_map(|slot| slot.0.to_le_bytes()).collect::<Vec<_>>())
}

impl Tracked {
    /// Whether this was the last order to reach the source. If so it is not asked for again, also if the
    /// person has rearranged the folder since.
    pub(super) fn was_ordered(&self, list: &[SlotId]) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.ordered == hash_of(list))
    }

    pub(super) fn see_ordered(&mut self, list: &[SlotId]) {
        *self.slots_mut() = arranged(self.slots(), list);
        self.note_ordered(list);
    }

    pub(super) fn note_ordered(&mut self, list: &[SlotId]) {
        self.detail.get_or_insert_default().ordered = hash_of(list);
    }
}

/// Which members of `ranks` form a longest rising run. Those need not move to put the list in order.
/// For `1 2 0 3`, they are `1 2 3`. A `None` is in no run.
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

/// Brings `slots` into the order in which a folder's children were seen. `seen` has the slot of each
/// child, and whether that child has kept its position. A child that has not goes just before the next one
/// that has. Empty slots, such as `(x)`, stay where they are.
///
/// With `a (x) b` and the children `a n b`, that gives `a (x) n b`.
pub fn rearranged(slots: &[SlotId], seen: &[(SlotId, bool)]) -> Vec<SlotId> {
    let mut before = HashMap::default();
    let mut waiting = Vec::new();
    for &(slot, is_fixed) in seen {
        if !is_fixed {
            waiting.push(slot);
        } else if !waiting.is_empty() {
            before.insert(slot, std::mem::take(&mut waiting));
        }
    }
    let moved: HashSet<_> = before.values().flatten().chain(&waiting).copied().collect();
    let mut order = Vec::with_capacity(slots.len() + moved.len());
    for slot in slots.iter().filter(|slot| !moved.contains(slot)) {
        order.extend(before.get(slot).into_iter().flatten());
        order.push(*slot);
    }
    order.extend(waiting);
    order
}
