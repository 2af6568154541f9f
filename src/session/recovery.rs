//! Deals with a state file that is damaged, or that a sync service or a restore has set back in
//! time.

use std::path::Path;

use super::Session;
use super::error::ToolError;
use crate::files::demo::DemoError;
use crate::files::store::apply_folder::ApplyFolder;
use crate::files::store::repair::{LastChange, Repaired};
use crate::files::store::{Store, StoreError};
use crate::model::text::counted;

const CONFLICTS_NAMED: usize = 3;

impl Session {
    /// If the backup is newer than state.json, gives the backup a name of its own so that no save
    /// overwrites it. Then warns of the conflicting files in the state folder.
    pub(super) fn look_for_conflicting_files(&mut self) {
        let (Ok(folders), Ok(store)) = (self.folders(), &mut self.store) else { return };
        if let Err(error) = store.settle_conflicts(|store| withdraw_pages(store, &folders.pages)) {
            self.warnings
                .push(format!("There may be two conflicting versions of state.json. {error}"));
        }
        self.warnings.extend(store.conflicting_files().iter().take(CONFLICTS_NAMED).map(|file| {
            let is_backup =
                file.file_name().is_some_and(|name| name.to_string_lossy().contains(".newer"));
            format!(
                "A sync service or a restore has left two state files, and each may hold \
                    decisions that the other lacks: state.json, and {}{}. Ask the user to \
                    choose, and to move the other file out of the folder and keep it. The one \
                    that stays must be named state.json.",
                file.display(),
                if is_backup {
                    ", which is the newer version but lacks that version's very last change"
                } else {
                    ""
                }
            )
        }));
    }

    /// Runs `--repair`, and returns the report for the person.
    pub fn repair(&mut self) -> Result<String, ToolError> {
        if self.config.demo {
            return Err(DemoError::ReadsNoFiles.into());
        }
        let (folders, now) = (self.folders()?, self.config.now()?.at);
        let store = self.store()?;
        let mut lines = match store.repair(now)? {
            None => vec!["There is nothing to repair.".into()],
            Some(repaired) => withdraw_pages(store, &folders.pages).map(|()| report(&repaired))?,
        };
        self.look_for_conflicting_files();
        lines.append(&mut self.warnings);
        Ok(lines.join("\n"))
    }
}

fn report(repaired: &Repaired) -> Vec<String> {
    let Repaired { whole, from_backup, dropped_in_backup, last_change, set_aside } = repaired;
    let mut lines = vec![format!(
        "Repaired. Kept {} from state.json, and took {} from the backup.",
        counted(*whole, "undamaged link"),
        counted(*from_backup, "link")
    )];
    let loss = match last_change {
        Some(LastChange { tool, count, kept }) if kept < count && *from_backup > 0 => {
            Some(format!(
                "The last change was a call of {tool} with a count of {count}, of which \
                only {kept} could be confirmed as intact. Check that change, and make it again."
            ))
        }
        Some(_) => None,
        None => Some(
            "The backup lacks the last change, so some or all of that change is lost. \
            Check that change, and make it again."
                .into(),
        ),
    };
    if let Some(loss) = loss {
        lines.push(loss);
        if *dropped_in_backup > 0 {
            let links = counted(*dropped_in_backup, "link");
            lines.push(format!(
                "The backup marks {links} of those as dropped. If the lost change \
                undid such a drop, the link is now dropped again."
            ));
        }
    }
    lines.extend(set_aside.iter().map(|file| format!("Set aside: {}", file.display())));
    let advice = "intake brings in any link that both files lacked. An apply page needs a new \
            export_clean.";
    lines.push(advice.into());
    lines
}

/// Withdraws the plan of every apply page, because those plans were made from a different state.
/// Besides the `usual` folder it covers those in the ledgers, which a client with other settings
/// may have used.
fn withdraw_pages(store: &mut Store, usual: &Path) -> Result<(), StoreError> {
    let ledgers = store.read().into_iter().flat_map(|state| state.header.ledgers.values());
    let recorded = ledgers.filter_map(|ledger| ledger.pages.as_deref()).map(Path::new);
    recorded.chain([usual]).flat_map(ApplyFolder::all_in).try_for_each(|page| page.withdraw())
}
