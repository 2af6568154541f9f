//! The folder that holds one source's apply page. Its plan is written only under the state's lock.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::StoreError;
use super::exports::file_name_part;
use crate::disk::write::{Draft, clear_litter, create_private_folder};
use crate::disk::{self, MAX_FILE_BYTES};
use crate::model::SourceId;
use crate::model::text::short_hash;
use crate::render::apply_page::{FILES, PLAN_FILE, PagePlan};

pub struct ApplyFolder(PathBuf);

impl ApplyFolder {
    /// The same every time, so that the browser has to load it only once.
    pub fn of(parent: &Path, source: &SourceId) -> ApplyFolder {
        ApplyFolder(parent.join(format!(
            "{}-{}",
            file_name_part(&source.0),
            short_hash(&*source.0, 6)
        )))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the extension, and the plan beside it.
    pub fn install(&self, plan: &PagePlan) -> Result<(), StoreError> {
        let write_files = || -> io::Result<()> {
            create_private_folder(&self.0)?;
            for (name, text) in FILES {
                let file = self.0.join(name);
                if !fs::read(&file).is_ok_and(|old| old == text.as_bytes()) {
                    clear_litter(&file);
                    Draft::beside(&file, |sink| sink.write_all(text.as_bytes()))?.replace(&file)?;
                }
            }
            Ok(())
        };
        write_files().map_err(|cause| self.unsaved(cause))?;
        self.save(plan)
    }

    /// The plan that waits to be applied. The page refuses one that cannot be read.
    pub fn waiting(&self) -> Option<PagePlan> {
        self.load().filter(|plan| !plan.withdrawn)
    }

    pub fn is_withdrawn(&self) -> bool {
        self.load().is_some_and(|plan| plan.withdrawn)
    }

    pub fn withdraw(&self) -> Result<(), StoreError> {
        let Some(mut plan) = self.waiting() else { return Ok(()) };
        plan.withdraw();
        self.save(&plan)
    }

    fn load(&self) -> Option<PagePlan> {
        serde_json::from_slice(&disk::read(&self.0.join(PLAN_FILE), MAX_FILE_BYTES).ok()?).ok()
    }

    pub fn save(&self, plan: &PagePlan) -> Result<(), StoreError> {
        let file = self.0.join(PLAN_FILE);
        clear_litter(&file);
        Draft::beside(&file, |sink| Ok(serde_json::to_writer(sink, plan)?))
            .and_then(|draft| draft.replace(&file))
            .map_err(|cause| self.unsaved(cause))
    }

    fn unsaved(&self, cause: io::Error) -> StoreError {
        StoreError::FileUnsaved { folder: self.0.clone(), cause }
    }
}
