//! Making one export: settling it in the state, and writing its files.

use std::io;
use std::path::{Path, PathBuf};

use super::updates::Folders;
use super::{Collection, Session, Upkeep};
use crate::call::context::CallContext;
use crate::call::error::ToolError;
use crate::disk;
use crate::lifecycle::State;
use crate::lifecycle::decide::Call;
use crate::model::outline::Outline;
use crate::model::threads::both;
use crate::model::tree::Family;
use crate::model::{Timestamp, Tree};
use crate::operations::export::{Exported, Request, settle};
use crate::plan::import_check::Expected;
use crate::plan::spared;
use crate::render::apply_page::PagePlan;
use crate::render::{firefox_backup, netscape};
use crate::store::apply_folder::ApplyFolder;
use crate::store::{StoreError, clean_record, exports};
use crate::tree::{EntryId, Sparing};

pub struct Export {
    pub settled: Exported,
    pub spared: Vec<(EntryId, Sparing)>,
    /// Of the wanted tree.
    pub outline: Outline,
    /// The clean file has tags or notes that the source lacks.
    pub has_annotations: bool,
    pub format: &'static str,
    pub clean: PathBuf,
    pub backup: PathBuf,
    pub originals: Vec<PathBuf>,
    pub page: Option<PathBuf>,
}

impl Session {
    pub fn export(
        &mut self,
        context: &CallContext,
        call: &Call,
        request: &Request,
    ) -> Result<Export, ToolError> {
        let folders = self.folders()?;
        let mut export = None;
        let work = |state: &mut State, collection: &mut Collection| {
            Ok(Some(settle(state, call, request, &collection.was_left_out())))
        };
        let publish = |state: &State, settled: &mut Option<Exported>| {
            export = settled
                .take()
                .map(|settled| write(state, request, settled, &folders, call.at))
                .transpose()?;
            Ok(())
        };
        let saved = self.update_and_publish(context, Upkeep::ExpiryOnly, work, publish);
        if let Err(ToolError::Store(StoreError::Unsaved { .. })) = &saved {
            // The page may have a plan that the state knows nothing of.
            let _ = ApplyFolder::of(&folders.pages, &request.source.id).withdraw();
        }
        saved?;
        Ok(export.expect("a new export always changes the state"))
    }
}

fn write(
    state: &State,
    Request { source, reading, .. }: &Request,
    settled: Exported,
    folders: &Folders,
    now: Timestamp,
) -> Result<Export, StoreError> {
    let wanted = &settled.tree.wanted;
    let is_firefox = reading.tree.family == Family::Firefox;
    let format = if is_firefox { "json" } else { "html" };
    let save = |tree: &Tree, kind: &str| {
        exports::save(&folders.state, &format!("{kind}-{}", source.id), format, now, |out| {
            if is_firefox {
                firefox_backup::write(out, &tree.roots)
            } else {
                netscape::write_for_import(out, tree)
            }
        })
    };
    let copy = |file: &PathBuf| {
        let subject = format!("original-{}", source.id);
        exports::save(&folders.state, &subject, &extension_for(file), now, |out| {
            io::copy(&mut disk::open_regular(file)?, out).map(drop)
        })
    };
    let save_files = || {
        let originals = reading.files.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, StoreError>((
            originals,
            save(&reading.tree, "backup")?,
            save(&wanted.clean_file(state), "clean")?,
        ))
    };
    let describe = || {
        let outline = Outline::of(&wanted.tree(state));
        let expected = Expected::new(wanted, &outline, now);
        let page_plan = source
            .takes_extensions()
            .then(|| PagePlan::new(source, wanted, &settled.plan, &settled.plan_id, now));
        (outline, expected, page_plan, spared(state, wanted))
    };
    let (files, (outline, expected, page_plan, spared)) = both(save_files, describe);
    let (originals, backup, clean) = files?;

    // The page comes last: it must not offer a plan whose backup or record could not be saved.
    clean_record::save(&folders.state, &source.id, &expected)?;
    let mut page = None;
    if let Some(page_plan) = page_plan {
        let folder = ApplyFolder::of(&folders.pages, &source.id);
        folder.install(&page_plan)?;
        page = Some(folder.path().to_owned());
    }
    let has_annotations = settled.plan.is_empty() && wanted.lacks_annotations(state);
    Ok(Export { settled, spared, outline, has_annotations, format, clean, backup, originals, page })
}

/// Chromium's files have none, so there the name itself says which is which.
fn extension_for(file: &Path) -> String {
    let name = file.extension().or(file.file_name()).unwrap_or_default().to_string_lossy();
    name.chars().filter(char::is_ascii_alphanumeric).take(20).collect()
}
