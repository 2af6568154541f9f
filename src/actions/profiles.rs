//! Hands the records of a browser profile that is gone to the profile that replaces it, as after a
//! reinstall. That happens unasked only if the case is clear, because a wrong guess would send one
//! profile's changes to another.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::collection::lifecycle::State;
use crate::collection::lifecycle::handover::{
    candidates, clear_case, hand_over, has_own_changes, note_doubts, profiles_for_node_ids,
};
use crate::collection::lifecycle::profiles::{is_namesake, note_presence, profiles_among};
use crate::collection::tree::SourceTree;
use crate::model::text::cut;
use crate::model::{Scan, Source, SourceId};

const NAME_LIMIT: usize = 100;

/// A new profile that may be an absent profile under another name. Only the person can tell.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MayReplace {
    pub source: SourceId,
    pub replaces: SourceId,
    pub shared_links: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum CannotReplace {
    #[error(
        "no profile called \"{}\" has been taken in. The profiles with records are: {known}",
        cut(name, NAME_LIMIT)
    )]
    Unknown { name: String, known: String },
    #[error("\"{}\" matches several profiles. Name one of: {known}", cut(name, NAME_LIMIT))]
    Several { name: String, known: String },
    #[error(
        "that name also matches {0}, which cannot replace itself. Give the new profile as source, \
            and the full id of the old profile as replaces"
    )]
    Itself(SourceId),
    #[error("{0} is a file, and only a browser's profile can take over records")]
    NoProfile(SourceId),
    #[error(
        "{0} already has drops or edits of its own, which would be lost. Find them with history and \
         undo them, and apply that undo if they were applied. Or keep the two profiles apart"
    )]
    HasOwnChanges(SourceId),
}

/// Records which profiles are here, and hands over the records in each clear case. Returns notices
/// for the person. `scans` cover every source that was found on this computer, and `on_disk` is
/// passed on to `candidates`.
pub fn follow_profiles(state: &mut State, scans: &[Scan], on_disk: &[SourceId]) -> Vec<String> {
    let mut notices: Vec<_> =
        profiles_among(scans).filter_map(|it| news_of(state, it, scans)).collect();
    note_presence(state, scans);
    let mut open = candidates(state, scans, on_disk);
    while let Some(case) = clear_case(&open) {
        inherit(state, &case.old, case.new_profile);
        notices.push(format!(
            "{} is gone, and {} holds most of its links, so the new profile inherits the old \
                profile's waiting changes, undo history and protected folders. Call export_clean \
                again before its apply page is used.",
            case.old, case.new_profile.source.id
        ));
        open = candidates(state, scans, on_disk);
    }
    for case in open.iter().filter(|case| case.is_clear_but_for_own_changes()) {
        notices.push(format!(
            "{new} holds most of the links of {old}, which is gone. It does not inherit that \
                profile's waiting changes, undo history and protected folders, because it has \
                drops or edits of its own. If the two are the same profile, undo those drops and \
                edits, and call intake with source {new} and replaces {old}.",
            new = case.new_profile.source.id,
            old = case.old
        ));
    }
    note_doubts(state, &open);
    notices
}

/// What the person should know about a profile that is new, was made anew, or has come back.
fn news_of(state: &State, scan: &Scan, here: &[Scan]) -> Option<String> {
    let id = &scan.source.id;
    let has_namesake = is_namesake(&state.header.sources, scan);
    if let Some(known) = state.known_source(id) {
        let has_new_date = has_namesake && !known.created_at.is_empty();
        if !known.taken_in || !has_new_date || scan.bookmarks().is_empty() {
            return None;
        }
        return Some(format!(
            "{id} was created again, or comes from another computer. This profile holds most of \
                the known links, so it inherits their decisions and waiting changes."
        ));
    }
    let mut others = here.iter().filter_map(|other| state.known_source(&other.source.id));
    if let Some(new_profile) = others.find(|other| other.former_ids.contains(id)) {
        return Some(format!(
            "{id} is back, but its waiting changes, undo history and protected folders have gone \
                to {new_profile}, which is here too. Ask the user. If they belong to {id}, call \
                intake with source {id} and replaces {new_profile}.",
            new_profile = new_profile.id
        ));
    }
    let is_nearly_empty = scan.bookmarks().len() * 2 < state.items().len();
    if !has_namesake || !is_nearly_empty {
        return None;
    }
    Some(format!(
        "{id} is a new profile with the name of an earlier profile, whose decisions and waiting \
            changes are kept. If the browser was just reinstalled, let it sync before any drop \
            or edit, so that the new profile can inherit them."
    ))
}

/// The earlier Node package named its sources differently. This hands the records under each such name
/// to the profile that holds most of their links.
pub fn adopt_node_ids(state: &mut State, scans: &[Scan]) {
    for (id, new_profile) in profiles_for_node_ids(state, scans) {
        hand_over(state, &id, &new_profile.source.id);
    }
}

/// The cases that `follow_profiles` has left open, the likeliest first.
pub fn doubtful_cases(state: &State, scans: &[Scan]) -> Vec<MayReplace> {
    let mut cases = candidates(state, scans, &[]);
    cases.retain(|case| case.can_inherit);
    cases.sort_by_key(|case| std::cmp::Reverse(case.overlap.shared));
    let questions = cases.into_iter().map(|case| MayReplace {
        source: case.new_profile.source.id.clone(),
        replaces: case.old,
        shared_links: case.overlap.shared,
    });
    questions.collect()
}

/// Hands over the records of the profile that `name` stands for, and returns that profile's id.
pub fn replace(
    state: &mut State,
    name: &str,
    new_profile: &Scan,
) -> Result<SourceId, CannotReplace> {
    let id = &new_profile.source.id;
    if !id.is_profile() {
        return Err(CannotReplace::NoProfile(id.clone()));
    }
    if id.answers_to(name) {
        return Err(CannotReplace::Itself(id.clone()));
    }
    let old = profile_to_replace(state, name, id)?;
    // An earlier release's edits show as steps only once the tree has been recorded.
    record_tree(state, new_profile);
    if has_own_changes(state, id) {
        return Err(CannotReplace::HasOwnChanges(id.clone()));
    }
    state.remember_source(&new_profile.source);
    inherit(state, &old, new_profile);
    Ok(old)
}

fn profile_to_replace(
    state: &State,
    name: &str,
    new_profile: &SourceId,
) -> Result<SourceId, CannotReplace> {
    let listed = state.items().iter().flat_map(|item| &item.sources).map(|entry| &entry.source);
    let taken_in = state.header.sources.iter().filter(|it| it.taken_in).map(|it| &it.id);
    let profiles: BTreeSet<_> =
        listed.chain(taken_in).filter(|id| id.is_profile() && *id != new_profile).collect();
    let named: Vec<_> = profiles.iter().copied().filter(|id| id.answers_to(name)).collect();
    let name = name.to_owned();
    match named[..] {
        [only] => Ok(only.clone()),
        [] if profiles.is_empty() => Err(CannotReplace::Unknown { name, known: "none".into() }),
        [] => Err(CannotReplace::Unknown { name, known: joined(profiles) }),
        _ => Err(CannotReplace::Several { name, known: joined(named) }),
    }
}

fn joined<'a>(ids: impl IntoIterator<Item = &'a SourceId>) -> String {
    ids.into_iter().map(|id| &*id.0).collect::<Vec<_>>().join(", ")
}

fn inherit(state: &mut State, old: &SourceId, new_profile: &Scan) {
    // Edits stored by an earlier release name their source. Turn them into a ledger while the old id
    // still finds them.
    if !state.header.ledgers.contains_key(old) {
        let source = Source { id: old.clone(), ..new_profile.source.clone() };
        record_tree(state, &Scan { source, ..new_profile.clone() });
    }
    hand_over(state, old, &new_profile.source.id);
}

fn record_tree(state: &mut State, scan: &Scan) {
    if let Some(tree) = SourceTree::of(state, scan) {
        tree.record(state);
    }
}

/// Takes the person's word that this profile is not waiting for a sync, so it is read as it is.
pub fn accept_as_up_to_date(state: &mut State, scan: &Scan) {
    let Some(ledger) = state.header.ledgers.get(&scan.source.id) else { return };
    let Some(&date) = scan.created_at().first() else { return };
    let mut ledger = (**ledger).clone();
    for plan in ledger.applied.iter_mut().filter(|plan| !plan.seen_in.contains(&date)) {
        plan.seen_in.push(date);
    }
    state.set_ledger(&scan.source.id, ledger);
}

/// Why nothing is read from a profile that lags behind, and what to do about it.
pub fn lag_notice(source: &SourceId) -> String {
    format!(
        "{source} lacks changes that were applied in another copy of this profile, such as on \
            another computer. Nothing is recorded from this profile until the browser has \
            synced. If the browser will never sync, call intake with this source and upToDate: \
            the missing changes then count as reversed by the user."
    )
}
