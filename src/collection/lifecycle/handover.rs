//! When a new profile takes over the records of one that is gone, as on a new computer.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::ledger::Step;
use super::profiles::{
    Overlap, absent_profiles, has_kept_its_links, profiles_among, were_together,
};
use super::{Item, State};
use crate::model::source::KnownSource;
use crate::model::{Scan, SourceId};

/// A profile that is here, and an absent one that it might be.
pub struct Candidate<'a> {
    pub new_profile: &'a Scan,
    pub old: SourceId,
    pub overlap: Overlap,
    /// False if it has changes of its own. It is then still a reason to doubt another candidate.
    pub can_inherit: bool,
    were_together: bool,
    /// `None` if only the person can say that the two are the same.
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
    let is_in_force =
        |step: &Step| step.stands(state) || ledger.nodes[step.node].is_removed_by_plan();
    ledger.steps.iter().any(|step| !step.is_by_hand() && is_in_force(step))
}

/// Every pair that is worth inheriting, or worth asking about. `on_disk` names the profiles that no
/// scan has, though their folders exist, as when another client has other settings.
pub fn candidates<'a>(
    state: &State,
    scans: &'a [Scan],
    on_disk: &[SourceId],
) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for old in absent_profiles(state, scans) {
        for new_profile in profiles_among(scans).filter(|scan| scan.proves_absence()) {
            let Some(known) = as_newcomer(state, &new_profile.source.id, old) else { continue };
            // Two that were together are asked about once, since a move to another browser looks so.
            let were_together = were_together(state, old, new_profile);
            if were_together && known.taken_in {
                continue;
            }
            let overlap = Overlap::of(state, &old.id, new_profile);
            let is_in_doubt = were_together
                || on_disk.contains(&old.id)
                || known.in_doubt_about.contains(&old.id);
            let sign = if is_in_doubt { None } else { sign_of(state, old, new_profile, overlap) };
            if sign.is_some()
                || overlap.scan_has_most_of_source()
                || overlap.source_had_most_of_scan()
            {
                let (old, can_inherit) = (old.id.clone(), !has_own_changes(state, &known.id));
                found.push(Candidate {
                    new_profile,
                    old,
                    overlap,
                    can_inherit,
                    were_together,
                    sign,
                });
            }
        }
    }
    found
}

/// The profile, if it can be `old` under a new name. One that was known before `old` cannot, and
/// nor can one that has inherited, since we already know which profile that is.
fn as_newcomer<'a>(state: &'a State, id: &SourceId, old: &KnownSource) -> Option<&'a KnownSource> {
    let mut later = state.header.sources.iter().skip_while(|known| known.id != old.id);
    later.find(|known| known.id == *id && known.former_ids.is_empty())
}

fn sign_of(state: &State, old: &KnownSource, new_profile: &Scan, overlap: Overlap) -> Option<Sign> {
    let name = new_profile.source.id.name();
    let had_that_id = old.former_ids.iter().any(|id| id.name() == name);
    if had_that_id && (old.has_date_of(new_profile) || overlap.is_mutual()) {
        Some(Sign::FormerId)
    } else if old.id.name() == name && has_kept_its_links(state, old, new_profile) {
        Some(Sign::NameAndLinks)
    } else if overlap.is_mutual() {
        Some(Sign::Links)
    } else {
        None
    }
}

impl Candidate<'_> {
    pub fn is_clear_but_for_own_changes(&self) -> bool {
        self.sign.is_some() && !self.can_inherit
    }

    /// Whether `other` is about one of the same two profiles, and has as good a claim.
    fn competes_with(&self, other: &Candidate) -> bool {
        let shares_one_profile =
            (other.old == self.old) != (other.new_profile.source.id == self.new_profile.source.id);
        let is_as_good = match other.sign {
            Some(_) => other.sign <= self.sign,
            None => self.sign == Some(Sign::Links) && other.overlap.shared >= self.overlap.shared,
        };
        shares_one_profile && !other.were_together && is_as_good
    }
}

/// A pair that has a sign, and in which neither profile has another candidate.
pub fn clear_case<'a, 'b>(candidates: &'b [Candidate<'a>]) -> Option<&'b Candidate<'a>> {
    let mut likely = candidates.iter().filter(|it| it.can_inherit && it.sign.is_some());
    likely.find(|candidate| candidates.iter().all(|other| !candidate.competes_with(other)))
}

/// Remembers the pairs that would be clear but for a rival or for the new profile's own changes.
/// From then on only the person can settle them, even once that obstacle has gone.
pub fn note_doubts(state: &mut State, unclear: &[Candidate]) {
    let was_nearly_clear =
        |it: &&Candidate| it.sign == Some(Sign::Links) || it.is_clear_but_for_own_changes();
    for Candidate { new_profile, old, .. } in unclear.iter().filter(was_nearly_clear) {
        state.known_source_mut(&new_profile.source.id).in_doubt_about.insert(old.clone());
    }
}

/// Each id that only the Node package uses, with the profile that holds most of its links.
pub fn profiles_for_node_ids<'a>(state: &State, scans: &'a [Scan]) -> Vec<(SourceId, &'a Scan)> {
    let items = state.items().iter().filter(|item| !item.source_gone);
    let listed = items.flat_map(|item| &item.sources).map(|entry| &entry.source);
    let ids: BTreeSet<_> = listed.filter(|id| id.is_of_node_package()).collect();
    let new_profile_of = |id: &SourceId| {
        let whole = scans.iter().filter(|scan| scan.proves_absence());
        let overlaps = whole.map(|scan| (Overlap::of(state, id, scan), scan));
        let (overlap, scan) = overlaps.max_by_key(|(overlap, _)| overlap.shared)?;
        overlap.scan_has_most_of_source().then(|| (id.clone(), scan))
    };
    ids.into_iter()
        .filter(|id| state.known_source(id).is_none())
        .filter_map(new_profile_of)
        .collect()
}

/// Gives `new_profile` all that is recorded of `source`.
pub fn hand_over(state: &mut State, source: &SourceId, new_profile: &SourceId) {
    for position in 0..state.items().len() {
        let known = state.item(position);
        if !known.is_in(source) && known.changes.is_none() {
            continue;
        }
        let mut item = known.clone();
        if item.is_in(new_profile) {
            item.sources.retain(|entry| entry.source != *source);
        }
        item.source_ids().filter(|id| *id == source).for_each(|id| *id = new_profile.clone());
        if item != *known {
            state.revise(position, item);
        }
    }
    if let Some(ledger) = state.header.ledgers.remove(source) {
        state.set_ledger(new_profile, Arc::unwrap_or_clone(ledger));
    }
    if let Some(at) = state.header.sources.iter().position(|known| known.id == *source) {
        let old = state.header.sources.remove(at);
        let known = state.known_source_mut(new_profile);
        known.taken_in |= old.taken_in;
        known.created_at.retain(|date| !old.created_at.contains(date));
        known.created_at.extend(old.created_at);
        // The old profile's neighbours are now the heir's. So is the old profile, if both are here.
        let neighbours = old.seen_with.into_iter().flatten().filter(|id| id != new_profile);
        known.seen_with.get_or_insert_default().extend(neighbours);
        known.former_ids.extend(old.former_ids.into_iter().chain([old.id]));
        known.former_ids.remove(new_profile);
        known.in_doubt_about.clear();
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
