//! A state that has gone back in time, or is damaged.

use std::path::Path;

use super::Session;
use crate::call::error::ToolError;
use crate::demo::DemoError;
use crate::model::text::counted;
use crate::store::apply_folder::ApplyFolder;
use crate::store::repair::Repaired;
use crate::store::{Store, StoreError};

const RIVALS_NAMED: usize = 3;

impl Session {
    /// Keeps a newer state than the present one, and warns of each that lies beside it.
    pub(super) fn look_for_rivals(&mut self) {
        let (Ok(folders), Ok(store)) = (self.folders(), &mut self.store) else { return };
        if store.has_newer_backup()
            && let Err(error) =
                store.keep_newer_backup(|store| withdraw_pages(store, &folders.pages))
        {
            self.warnings.push(format!("state.json is older than its backup. {error}"));
        }
        self.warnings.extend(store.rivals().iter().take(RIVALS_NAMED).map(|file| {
            format!(
                "{} may hold decisions that state.json lacks: a sync service or a restore has left two states. \
                 Ask the user to choose: rename that file to state.json to go on with it, or move it out of \
                 the folder to go on as now.",
                file.display()
            )
        }));
    }

    /// `--repair`. Returns what to tell the person.
    pub fn repair(&mut self) -> Result<String, ToolError> {
        if self.config.demo {
            return Err(DemoError::ReadsNoFiles.into());
        }
        let (folders, now) = (self.folders()?, self.config.now()?.at);
        let store = self.store()?;
        let Some(Repaired { whole, from_backup, has_own_header, set_aside }) = store.repair(now)?
        else {
            return Ok("There is nothing to repair. Nothing was changed.".into());
        };
        withdraw_pages(store, &folders.pages)?;
        let mut lines = vec![format!(
            "Repaired. Kept {} from state.json, and took {} from the backup, which is one change older.",
            counted(whole, "whole link"),
            counted(from_backup, "link")
        )];
        if !has_own_header {
            lines.push("Its first line was lost: moves and renames that the backup lacks have to be made again.".into());
        }
        lines.extend(set_aside.map(|file| format!("The damaged file is now {}.", file.display())));
        lines.push(
            "intake brings in any link that both lacked. An apply page needs a new export_clean."
                .into(),
        );
        Ok(lines.join("\n"))
    }
}

/// Their plans are of another state. A client with other settings may have written them elsewhere.
fn withdraw_pages(store: &mut Store, usual: &Path) -> Result<(), StoreError> {
    let ledgers = store.read().into_iter().flat_map(|state| state.header.ledgers.values());
    let recorded = ledgers.filter_map(|ledger| ledger.pages.as_deref()).map(Path::new);
    recorded.chain([usual]).flat_map(ApplyFolder::all_in).try_for_each(|page| page.withdraw())
}
