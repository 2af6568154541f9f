//! Making one export: settling it in the state, and writing its files.

use std::io;
use std::path::{Path, PathBuf};

use super::updates::{Folders, refresh_pages};
use super::{Session, Upkeep};
use crate::call::context::CallContext;
use crate::call::error::ToolError;
use crate::disk;
use crate::lifecycle::State;
use crate::model::outline::Outline;
use crate::model::threads::both;
use crate::model::tree::Family;
use crate::model::{Reading, Scan, Source, Timestamp, Tree};
use crate::plan::verify::Expected;
use crate::plan::{Plan, offer, plan};
use crate::render::apply_page::PagePlan;
use crate::render::{firefox_backup, netscape};
use crate::store::apply_folder::ApplyFolder;
use crate::store::{StoreError, clean_record, exports};

pub struct Export {
    pub plan: Plan,
    /// Of the clean file.
    pub outline: Outline,
    pub format: &'static str,
    pub clean: PathBuf,
    pub backup: PathBuf,
    pub originals: Vec<PathBuf>,
    pub page: Option<PathBuf>,
}

impl Session {
    /// `prepare` settles what this export asks for beyond the standing decisions and edits.
    /// `scans` include the source's own.
    pub fn export<T>(
        &mut self,
        context: &CallContext,
        (source, reading): (&Source, &Reading),
        scans: &[Scan],
        mut prepare: impl FnMut(&mut State) -> Result<T, ToolError>,
    ) -> Result<(T, Export), ToolError> {
        let folders = self.folders()?;
        let settle = |state: &mut State| {
            let prepared = prepare(state)?;
            offer::record(state, &source.id);
            state.remember_source(source);
            state.insist_on_saving();
            Ok((prepared, None))
        };
        let publish = |state: &State, (_, export): &mut (T, Option<Export>)| {
            refresh_pages(state, scans, &folders, Some(&source.id))?;
            *export = Some(write(state, source, reading, &folders, context.now.at)?);
            Ok(())
        };
        match self.update_and_publish(context, Upkeep::ExpiryOnly, scans, settle, publish) {
            Ok(((prepared, export), ..)) => Ok((prepared, export.expect("a save was insisted on"))),
            Err(error @ ToolError::Store(StoreError::Unsaved { .. })) => {
                // The page may have a plan that the state knows nothing of.
                let _ = ApplyFolder::of(&folders.pages, &source.id).withdraw();
                Err(error)
            }
            Err(error) => Err(error),
        }
    }
}

fn write(
    state: &State,
    source: &Source,
    reading: &Reading,
    folders: &Folders,
    now: Timestamp,
) -> Result<Export, StoreError> {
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
    let save_as_it_is = || {
        let originals = reading.files.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, StoreError>((originals, save(&reading.tree, "backup")?))
    };
    let save_as_planned = || {
        let plan = plan(state, &source.id, reading);
        let (clean, (outline, expected)) = both(
            || save(&plan.clean, "clean"),
            || {
                let outline = Outline::of(&plan.clean);
                let expected = Expected::new(&reading.outline.bookmarks, &outline.bookmarks, now);
                (outline, expected)
            },
        );
        Ok::<_, StoreError>((clean?, plan, outline, expected))
    };
    let (as_it_is, as_planned) = both(save_as_it_is, save_as_planned);
    let ((originals, backup), (clean, plan, outline, expected)) = (as_it_is?, as_planned?);

    // The page comes last: it must not offer a plan whose backup or record could not be saved.
    let page_plan = || PagePlan::new(source, reading, &plan, &outline, now, state.header.revision);
    let (recorded, page_plan) = both(
        || clean_record::save(&folders.state, &source.id, &expected),
        || source.takes_extensions().then(page_plan),
    );
    recorded?;
    let mut page = None;
    if let Some(page_plan) = page_plan {
        let folder = ApplyFolder::of(&folders.pages, &source.id);
        folder.install(&page_plan)?;
        page = Some(folder.path().to_owned());
    }
    Ok(Export { plan, outline, format, clean, backup, originals, page })
}

/// Chromium's files have none, so there the name itself says which is which.
fn extension_for(file: &Path) -> String {
    let own = file.extension().or(file.file_name()).unwrap_or_default().to_string_lossy();
    own.chars().filter(char::is_ascii_alphanumeric).take(20).collect()
}
