//! When a new profile takes over the records of one that is gone, as on a new computer.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ledger::Step;
use super::profiles::{Overlap, absent_profiles, profiles_among, were_together};
use super::{Item, State};
use crate::model::source::KnownSource;
use crate::model::{Scan, SourceId};

/// A profile that is here, and an absent one that it might be.
pub struct Candidate<'a> {
    pub heir: &'a Scan,
    pub old: SourceId,
    pub overlap: Overlap,
    /// False if it has changes of its own. It is then still a reason to doubt another candidate.
    pub can_inherit: bool,
    /// `None` if the two are not known to be the same.
    sign: Option<Sign>,
}

/// What speaks for two profiles being the same one. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// The records have been this profile's before, as with two computers that share the state.
    FormerId,
    /// It has kept its name and most of its links.
    NameAndLinks,
    /// Each holds most of the other's links.
    Links,
}

/// Whether the source has drops or edits that a handover would lose.
pub fn has_own_changes(state: &State, source: &SourceId) -> bool {
    let Some(ledger) = state.header.ledgers.get(source) else { return false };
    // An undone drop still counts until its link is back from the holding folder.
    let is_in_force = |step: &Step| step.stands(state) || ledger.nodes[step.node].is_taken();
    ledger.steps.iter().any(|step| !step.is_by_hand() && is_in_force(step))
}

/// Every pair that is worth inheriting, or worth asking about.
pub fn candidates<'a>(state: &State, scans: &'a [Scan]) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for old in absent_profiles(state, scans) {
        for heir in profiles_among(scans).filter(|scan| scan.proves_absence()) {
            let (id, are_distinct) = (&heir.source.id, were_together(state, old, heir));
            // Two that were together are asked about once, since a move to another browser looks so.
            if !is_newer(state, id, old) || (are_distinct && state.has_taken_in(id)) {
                continue;
            }
            let overlap = Overlap::of(state, &old.id, heir);
            let sign = if are_distinct { None } else { sign_of(old, heir, overlap) };
            if sign.is_some()
                || overlap.scan_has_most_of_source()
                || overlap.source_had_most_of_scan()
            {
                let can_inherit = !has_own_changes(state, id);
                found.push(Candidate { heir, old: old.id.clone(), overlap, can_inherit, sign });
            }
        }
    }
    found
}

/// Whether the profile turned up after `old` did, and has inherited nothing so far. A profile that
/// was known first is not the other one under a new name.
fn is_newer(state: &State, id: &SourceId, old: &KnownSource) -> bool {
    let mut later = state.header.sources.iter().skip_while(|known| known.id != old.id);
    later.any(|known| known.id == *id && known.former_ids.is_empty())
}

fn sign_of(old: &KnownSource, heir: &Scan, overlap: Overlap) -> Option<Sign> {
    let name = heir.source.id.name();
    let had_that_id = old.former_ids.iter().any(|id| id.name() == name);
    if had_that_id && (old.has_date_of(heir) || overlap.is_mutual()) {
        Some(Sign::FormerId)
    } else if old.id.name() == name && overlap.suits_a_namesake() {
        Some(Sign::NameAndLinks)
    } else if overlap.is_mutual() {
        Some(Sign::Links)
    } else {
        None
    }
}

/// A pair in which neither profile has another candidate with as good a sign.
pub fn clear_case<'a, 'b>(candidates: &'b [Candidate<'a>]) -> Option<&'b Candidate<'a>> {
    let likely = || candidates.iter().filter(|candidate| candidate.sign.is_some());
    likely().filter(|candidate| candidate.can_inherit).find(|candidate| {
        let shares_a_profile = |other: &&Candidate| {
            other.old == candidate.old || other.heir.source.id == candidate.heir.source.id
        };
        likely().filter(shares_a_profile).filter(|it| it.sign <= candidate.sign).count() == 1
    })
}

/// Each id that only the Node package uses, with the profile that holds most of its links.
pub fn heirs_of_node_ids<'a>(state: &State, scans: &'a [Scan]) -> Vec<(SourceId, &'a Scan)> {
    let items = state.items().iter().filter(|item| !item.source_gone);
    let listed = items.flat_map(|item| &item.sources).map(|entry| &entry.source);
    let ids: BTreeSet<_> = listed.filter(|id| id.is_of_node_package()).collect();
    let heir_of = |id: &SourceId| {
        let whole = scans.iter().filter(|scan| scan.proves_absence());
        let overlaps = whole.map(|scan| (Overlap::of(state, id, scan), scan));
        let (overlap, scan) = overlaps.max_by_key(|(overlap, _)| overlap.shared)?;
        overlap.scan_has_most_of_source().then(|| (id.clone(), scan))
    };
    ids.into_iter().filter(|id| state.known_source(id).is_none()).filter_map(heir_of).collect()
}

/// Gives `heir` all that is recorded of `source`.
pub fn hand_over(state: &mut State, source: &SourceId, heir: &SourceId) {
    for position in 0..state.items().len() {
        let known = state.item(position);
        if !known.is_in(source) && known.changes.is_none() {
            continue;
        }
        let mut item = known.clone();
        if item.is_in(heir) {
            item.sources.retain(|entry| entry.source != *source);
        }
        item.source_ids().filter(|id| *id == source).for_each(|id| *id = heir.clone());
        if item != *known {
            state.revise(position, item);
        }
    }
    if let Some(ledger) = state.header.ledgers.remove(source) {
        state.change_ledger(heir, Arc::unwrap_or_clone(ledger));
    }
    if let Some(at) = state.header.sources.iter().position(|known| known.id == *source) {
        let old = state.header.sources.remove(at);
        let known = state.known_source_mut(heir);
        known.taken_in |= old.taken_in;
        known.created_at.retain(|date| !old.created_at.contains(date));
        known.created_at.extend(old.created_at);
        // The old profile's neighbours are now the heir's. So is the old profile, if both are here.
        let neighbours = old.seen_with.into_iter().flatten().filter(|id| id != heir);
        known.seen_with.get_or_insert_default().extend(neighbours);
        known.former_ids.extend(old.former_ids.into_iter().chain([old.id]));
        known.former_ids.remove(heir);
    }
}

impl Item {
    fn source_ids(&mut self) -> impl Iterator<Item = &mut SourceId> {
        let in_changes = self.changes.iter_mut().flat_map(|changes| {
            let earlier = changes.edits.iter_mut().flat_map(|edit| &mut edit.other_record);
            (earlier.flat_map(|record| &mut record.sources).map(|entry| &mut entry.source))
                .chain(changes.drops.iter_mut().flat_map(|record| &mut record.unread))
                .chain(changes.lost_from.iter_mut().map(|(source, _)| source))
        });
        self.sources.iter_mut().map(|entry| &mut entry.source).chain(in_changes)
    }
}
