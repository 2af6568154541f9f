//! The only way for a tool to change the state, and the previews that change nothing.
//!
//! An update runs housekeeping, then the tool's own work, and saves both at once. Before the save
//! it withdraws every plan that the change has made outdated, so that no apply page offers one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::CallContext;
use super::error::ToolError;
use super::footer::Housekeeping;
use super::{Collection, Session};
use crate::actions::select::evidence::Evidence;
use crate::actions::select::view::View;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::clock::{self, ClockVerdict};
use crate::collection::lifecycle::drip::{drip, recall_protected};
use crate::collection::lifecycle::expiry::expire;
use crate::collection::lifecycle::ledger::Ledger;
use crate::config::Setting;
use crate::files::store::apply_folder::ApplyFolder;
use crate::files::store::{AfterSave, StoreError};
use crate::model::{Now, SourceId};
use crate::render::apply_page::Heard;

/// Which housekeeping runs before a tool's work. Links time out in every scope.
#[derive(Clone, Copy, PartialEq)]
pub enum HousekeepingScope {
    ExpiryAndDrip,
    ExpiryOnly,
    /// Like `ExpiryOnly`, but does not hand an old profile's records to a new one. `intake` does
    /// that itself, because its caller may say which profile replaces which.
    NoHandover,
}

/// Where exports and apply pages are kept.
pub struct Folders {
    pub state: PathBuf,
    pub pages: PathBuf,
}

impl Folders {
    /// Where the source's latest page was written, perhaps by a client with other settings.
    pub fn page_of(&self, source: &SourceId, ledger: Option<&Arc<Ledger>>) -> ApplyFolder {
        let recorded = ledger.and_then(|ledger| ledger.pages.as_deref()).map(Path::new);
        ApplyFolder::of(recorded.filter(|path| path.is_dir()).unwrap_or(&self.pages), source)
    }
}

impl Session {
    pub fn folders(&self) -> Setting<Folders> {
        let state = self.config.state_folder.clone()?;
        let pages = self.config.apply_folder.clone()?.unwrap_or_else(|| state.join("apply"));
        Ok(Folders { state, pages })
    }

    /// Runs housekeeping and then `work`, and saves all their changes at once. If another process
    /// saved in the meantime, both run again on the new state.
    pub fn update<T>(
        &mut self,
        context: &CallContext,
        scope: HousekeepingScope,
        work: impl FnMut(&mut State, &mut Collection) -> Result<T, ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        self.update_and_publish(context, scope, work, |_, _| Ok(None))
    }

    /// Like `update`, and runs `publish` under the lock just before the save. If nothing changed,
    /// `publish` does not run.
    pub(super) fn update_and_publish<T>(
        &mut self,
        context: &CallContext,
        scope: HousekeepingScope,
        mut work: impl FnMut(&mut State, &mut Collection) -> Result<T, ToolError>,
        publish: impl FnOnce(&State, &mut T) -> Result<AfterSave, ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        let folders = self.folders()?;
        self.read_collection_if_needed()?;
        let store = self.store.as_mut().map_err(|error| error.clone())?;
        let change = |state: &mut State| {
            let before = steps_hashes(state);
            let mut housekeeping = keep_house(state, &mut self.collection, context, scope);
            let result = work(state, &mut self.collection)?;
            housekeeping.outdated = outdated(state, &before);
            Ok((result, housekeeping))
        };
        let before_save = |state: &State, (result, housekeeping): &mut (T, Housekeeping)| {
            refresh_pages(state, &housekeeping.outdated, &folders)?;
            publish(state, result)
        };
        let ((result, housekeeping), state) = store.update(change, before_save)?;
        self.warnings.extend(housekeeping.warnings.clone());
        Ok((result, housekeeping, state))
    }

    /// Like `update`, for a tool that only shows things. If the housekeeping cannot be saved, as on
    /// a full disk, the tool still gets the last saved state, with a warning.
    pub fn look<T>(
        &mut self,
        context: &CallContext,
        scope: HousekeepingScope,
        mut work: impl FnMut(&mut State, &mut Collection) -> Result<T, ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        let (result, housekeeping) = match self.update(context, scope, &mut work) {
            Ok((result, housekeeping, _)) => (result, housekeeping),
            Err(ToolError::Store(error @ StoreError::Unsaved { .. })) => {
                self.warnings.push(format!("This is as of the last save. {error}"));
                let store = self.store.as_mut().map_err(|error| error.clone())?;
                let as_saved = |state: &mut State| {
                    self.collection.mark(state);
                    work(state, &mut self.collection)
                };
                (store.rehearse(as_saved)??, Housekeeping::default())
            }
            Err(error) => return Err(error),
        };
        Ok((result, housekeeping, self.last_state()?))
    }

    /// Runs housekeeping without the drip, and then `work`. All their changes are rolled back, and
    /// nothing is saved.
    pub fn preview<T>(
        &mut self,
        context: &CallContext,
        work: impl FnOnce(&mut State, &mut Collection) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        self.read_collection_if_needed()?;
        let store = self.store.as_mut().map_err(|error| error.clone())?;
        store.rehearse(|state| {
            let housekeeping =
                keep_house(state, &mut self.collection, context, HousekeepingScope::ExpiryOnly);
            // The other warnings report changes, and a preview rolls those back.
            if state.is_clock_doubted() {
                self.warnings.extend(housekeeping.warnings);
            }
            work(state, &mut self.collection)
        })?
    }

    /// A `preview` for work that only reads the collection.
    pub fn with_view<T>(
        &mut self,
        context: &CallContext,
        evidence: &Evidence,
        work: impl FnOnce(View) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        self.preview(context, |state, collection| {
            work(View { state, catalog: &collection.catalog(state), evidence })
        })
    }

    /// The state as the last update left it. The file is not read again, so the item indexes from
    /// that update are still valid.
    pub fn last_state(&mut self) -> Setting<&State> {
        Ok(self.store()?.last_seen())
    }
}

fn keep_house(
    state: &mut State,
    collection: &mut Collection,
    context: &CallContext,
    scope: HousekeepingScope,
) -> Housekeeping {
    let mut housekeeping = Housekeeping::default();
    let verdict = clock::check(state, &context.policy, context.now);
    housekeeping.warnings.extend(verdict.map(|verdict| clock_warning(verdict, context.now)));
    if scope != HousekeepingScope::NoHandover && state.has_ever_intaken() {
        housekeeping.warnings.extend(collection.follow_profiles(state));
    }
    collection.mark(state);
    let mut moves = recall_protected(state, context.now.at);
    moves.append(&mut expire(state, &context.policy, context.now.at));
    if scope == HousekeepingScope::ExpiryAndDrip {
        moves.append(&mut drip(state, &context.policy, context.now));
    }
    housekeeping.add(state, &moves);
    housekeeping
}

fn clock_warning(verdict: ClockVerdict, now: Now) -> String {
    match verdict {
        ClockVerdict::ClockIsBelieved(at) => format!(
            "The clock says {}, but the saved history has a later day. The server cannot tell \
                whether the clock is behind now, or had run ahead, to {}. It goes by the clock, \
                and has taken back what timed out or joined the queue on that day. Decisions are \
                not affected. If the clock is behind, correct it, and the old deadlines return.",
            now.date,
            at.day()
        ),
        ClockVerdict::ClockIsDoubted(at) => format!(
            "The clock says {}, but the saved history goes on until {}, so nothing times out or \
                joins the queue. Decisions still work. Ask the user to check the date; if it is \
                right, this ends after some days of use.",
            now.date,
            at.day()
        ),
    }
}

/// For each source that has been exported, a hash of the decisions and edits that stand in it.
fn steps_hashes(state: &State) -> BTreeMap<SourceId, u64> {
    let exported = state.header.ledgers.iter().filter(|(_, it)| !it.sent_plans.is_empty());
    exported.map(|(source, ledger)| (source.clone(), ledger.steps_hash(state))).collect()
}

/// The sources in which this call has changed what is wanted, so that their latest plan is out of date.
fn outdated(state: &State, before: &BTreeMap<SourceId, u64>) -> Vec<SourceId> {
    let mut now = steps_hashes(state);
    now.retain(|source, hash| {
        let sent = state.header.ledgers[source].sent_plans.last();
        before.get(source) != Some(hash) && sent.is_some_and(|plan| plan.steps_hash != *hash)
    });
    now.into_keys().collect()
}

/// Withdraws each plan that is outdated or whose ledger is gone. Every other page whose ledger has
/// changed is told what became of its plan.
fn refresh_pages(
    state: &State,
    outdated: &[SourceId],
    folders: &Folders,
) -> Result<(), StoreError> {
    for (source, ledger) in state.saved_ledgers() {
        if !state.header.ledgers.contains_key(source) {
            folders.page_of(source, Some(ledger)).withdraw()?;
        }
    }
    for (source, ledger) in &state.header.ledgers {
        let folder = folders.page_of(source, Some(ledger));
        if outdated.contains(source) {
            folder.withdraw()?;
        } else if state.saved_ledgers().get(source) != Some(ledger)
            && let Some(heard) = Heard::of(ledger)
        {
            folder.tell(&heard)?;
        }
    }
    Ok(())
}
