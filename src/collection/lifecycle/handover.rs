//! Handing the records of a profile that is gone to the profile that has replaced it.
//!
//! Say the state is copied to a new computer. `chrome:Default` is absent there, and
//! `chrome:Profile 1` has nearly the same links. Each holds most of the other's links and no other
//! profile does, so `Profile 1` takes over the items and the ledger of `Default`, with the changes
//! that were waiting.
//!
//! A wrong handover would apply one profile's drops to another. So only a `clear_case` is handed
//! over unasked. If `Profile 2` had those links too, the person would have to choose.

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
    /// False if the new profile has changes of its own, which a handover would lose. Such a pair is
    /// still a reason to doubt another candidate.
    pub can_inherit: bool,
    /// The two profiles were once on a computer at the same time.
    were_together: bool,
    /// `None` if only the person can say that the two are the same.
    sign: Option<Sign>,
}

/// What speaks for two profiles being the same one. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// The records belonged to a profile of this name before, as when two computers share the
    /// state.
    FormerId,
    /// The new profile has the old one's name and most of its links.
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

/// Every pair of an absent and a present profile that is alike enough to hand over, or to ask
/// about. `on_disk` names the profiles whose folders exist although they were not scanned, as when
/// another client has other settings.
pub fn candidates<'a>(
    state: &State,
    scans: &'a [Scan],
    on_disk: &[SourceId],
) -> Vec<Candidate<'a>> {
    let mut found = Vec::new();
    for old in absent_profiles(state, scans) {
        for new_profile in profiles_among(scans).filter(|scan| scan.proves_absence()) {
            let Some(known) = as_newcomer(state, &new_profile.source.id, old) else { continue };
            // Two profiles that were here together are usually different. But moving to another
            // browser looks the same, so we ask, until the new profile has been taken in.
            let were_together = were_together(state, old, new_profile);
            if were_together && known.taken_in {
                continue;
            }
            let overlap = Overlap::of(state, &old.id, new_profile);
            let is_in_doubt = were_together
                || on_disk.contains(&old.id)
                || known.in_doubt_about.contains(&old.id);
            let sign = if is_in_doubt { None } else { sign_of(state, old, new_profile, overlap) };
            let is_alike = overlap.scan_has_most_of_source() || overlap.source_had_most_of_scan();
            if sign.is_none() && !is_alike {
                continue;
            }
            let (old, can_inherit) = (old.id.clone(), !has_own_changes(state, &known.id));
            found.push(Candidate { new_profile, old, overlap, can_inherit, were_together, sign });
        }
    }
    found
}

/// The known source with this id, if it could be `old` under a new name. It cannot be if it was
/// known before `old`, or if it has already taken over from another profile.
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

/// A pair that may be handed over unasked: it has a sign, and no other pair competes with it.
pub fn clear_case<'a, 'b>(candidates: &'b [Candidate<'a>]) -> Option<&'b Candidate<'a>> {
    let mut likely = candidates.iter().filter(|it| it.can_inherit && it.sign.is_some());
    likely.find(|candidate| candidates.iter().all(|other| !candidate.competes_with(other)))
}

/// Remembers the pairs that would be clear but for a competing pair or for the new profile's own
/// changes. From then on only the person can settle them, even once that obstacle has gone.
/// Otherwise deleting one of two look-alike profiles would hand the records to the other.
pub fn note_doubts(state: &mut State, unclear: &[Candidate]) {
    let was_nearly_clear =
        |it: &&Candidate| it.sign == Some(Sign::Links) || it.is_clear_but_for_own_changes();
    for Candidate { new_profile, old, .. } in unclear.iter().filter(was_nearly_clear) {
        state.known_source_mut(&new_profile.source.id).in_doubt_about.insert(old.clone());
    }
}

/// Pairs each source id that only the Node package uses, such as `chrome:custom`, with the profile
/// that holds most of its links.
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
    let unknown_ids = ids.into_iter().filter(|id| state.known_source(id).is_none());
    unknown_ids.filter_map(new_profile_of).collect()
}

/// Gives `new_profile` all that is recorded of `source`: its items, its ledger, and the evidence of
/// which profile it is.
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
        // The profiles that were seen with the old one now count as seen with the new one.
        let neighbours = old.seen_with.into_iter().flatten().filter(|id| id != new_profile);
        known.seen_with.get_or_insert_default().extend(neighbours);
        known.former_ids.extend(old.former_ids.into_iter().chain([old.id]));
        known.former_ids.remove(new_profile);
        known.in_doubt_about.clear();
    }
}

impl Item {
    /// Every place in the item's record that names a source.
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
