//! The one door through which tools change the state. Before a tool's own work it runs expiry
//! and the drip, and notes what the browsers have carried out. Before the save it sees to it
//! that no apply page is left with an old plan.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::Session;
use crate::call::context::CallContext;
use crate::call::error::ToolError;
use crate::call::footer::Housekeeping;
use crate::config::Setting;
use crate::lifecycle::State;
use crate::lifecycle::drip::drip;
use crate::lifecycle::expiry::expire;
use crate::model::{Scan, SourceId};
use crate::plan::{cover, observe, offer, plan};
use crate::store::apply_folder::ApplyFolder;
use crate::store::{StoreError, clean_record};

#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    ExpiryAndDrip,
    ExpiryOnly,
}

/// Where exports and apply pages are kept.
pub struct Folders {
    pub state: PathBuf,
    pub pages: PathBuf,
}

impl Session {
    pub fn folders(&self) -> Setting<Folders> {
        let state = self.config.state_folder.clone()?;
        let pages = self.config.apply_folder.clone()?.unwrap_or_else(|| state.join("apply"));
        Ok(Folders { state, pages })
    }

    /// Runs the upkeep and then `work`, and saves whatever changed as one step.
    /// `work` runs again if another process saved meanwhile.
    pub fn update<T>(
        &mut self,
        context: &CallContext,
        upkeep: Upkeep,
        scans: &[Scan],
        work: impl FnMut(&mut State) -> Result<T, ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        let folders = self.folders()?;
        self.update_and_publish(context, upkeep, scans, work, |state, _| {
            Ok(refresh_pages(state, scans, &folders, None)?)
        })
    }

    /// Like `update`. `publish` runs under the lock, if there is anything to save, and before it is.
    pub(super) fn update_and_publish<T>(
        &mut self,
        context: &CallContext,
        upkeep: Upkeep,
        scans: &[Scan],
        mut work: impl FnMut(&mut State) -> Result<T, ToolError>,
        publish: impl FnOnce(&State, &mut T) -> Result<(), ToolError>,
    ) -> Result<(T, Housekeeping, &State), ToolError> {
        let folder = self.config.state_folder.clone()?;
        let change = |state: &mut State| {
            let mut housekeeping = keep_house(state, context, upkeep, scans, &folder);
            let result = work(state)?;
            let outdated = outdated(state).into_iter();
            housekeeping.outdated =
                outdated.filter(|id| clean_record::exists(&folder, id)).collect();
            Ok((result, housekeeping))
        };
        let ((result, housekeeping), state) =
            self.store()?.update(change, |state, (result, _)| publish(state, result))?;
        Ok((result, housekeeping, state))
    }

    /// Just the upkeep.
    pub fn settle(
        &mut self,
        context: &CallContext,
        upkeep: Upkeep,
    ) -> Result<(Housekeeping, &State), ToolError> {
        let ((), housekeeping, state) = self.update(context, upkeep, &[], |_| Ok(()))?;
        Ok((housekeeping, state))
    }

    /// Runs expiry and `work` as a preview, which writes nothing at all.
    pub fn rehearse<T>(
        &mut self,
        context: &CallContext,
        scans: &[Scan],
        work: impl FnOnce(&mut State) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let folder = self.config.state_folder.clone()?;
        self.store()?.rehearse(|state| {
            keep_house(state, context, Upkeep::ExpiryOnly, scans, &folder);
            work(state)
        })?
    }
}

fn keep_house(
    state: &mut State,
    context: &CallContext,
    upkeep: Upkeep,
    scans: &[Scan],
    folder: &Path,
) -> Housekeeping {
    let mut moves = expire(state, &context.policy, context.now.at);
    if upkeep == Upkeep::ExpiryAndDrip {
        moves.append(&mut drip(state, &context.policy, context.now));
    }
    if !scans.is_empty() {
        let mut records = HashMap::new();
        cover::cover_unrecorded_drops(state, |source, url| {
            let load = || clean_record::load(folder, source).ok().flatten();
            let record = records.entry(source.clone()).or_insert_with(load);
            record.as_ref().is_some_and(|expected| expected.removed.contains(url))
        });
        observe::record_all(state, scans);
    }
    let mut housekeeping = Housekeeping::default();
    housekeeping.add(state, &moves);
    housekeeping
}

/// The sources for which this change, not yet saved, wants something else than was exported.
fn outdated(state: &State) -> BTreeSet<SourceId> {
    if !state.has_changed_copies() {
        return BTreeSet::new();
    }
    offer::out_of_date(state, state.having(|status| status.is_tracked))
}

/// Withdraws each plan that the change outdates, and strikes what is done from the others.
pub(super) fn refresh_pages(
    state: &State,
    scans: &[Scan],
    folders: &Folders,
    except: Option<&SourceId>,
) -> Result<(), StoreError> {
    if !state.has_changed_copies() {
        return Ok(());
    }
    let outdated = outdated(state);
    for source in outdated.iter().filter(|source| Some(*source) != except) {
        ApplyFolder::of(&folders.pages, source).withdraw()?;
    }
    for (source, reading) in scans.iter().filter_map(Scan::whole) {
        let folder = ApplyFolder::of(&folders.pages, &source.id);
        if Some(&source.id) != except
            && let Some(mut page) = folder.waiting()
        {
            page.renew(reading, &plan(state, &source.id, reading));
            folder.save(&page)?;
        }
    }
    Ok(())
}
