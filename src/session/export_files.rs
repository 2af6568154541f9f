//! Carries out `export_clean`: records the plan in the state, and writes the apply page, the clean
//! file and the backups. An apply page must never offer a plan that the saved state lacks.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::context::CallContext;
use super::error::ToolError;
use super::{Collection, HousekeepingScope, Session};
use crate::actions::apply::export::{ExportRequest, Exported, settle};
use crate::actions::apply::import_check::Expected;
use crate::actions::apply::summary::Summary;
use crate::collection::lifecycle::State;
use crate::collection::lifecycle::decide::Call;
use crate::collection::tree::Wanted;
use crate::files::disk;
use crate::files::sources::folder_for_new_bookmarks;
use crate::files::store::apply_folder::ApplyFolder;
use crate::files::store::{AfterSave, StoreError, clean_record, exports};
use crate::model::outline::Outline;
use crate::model::threads::both;
use crate::model::tree::Family;
use crate::model::{Text, Timestamp, Tree};
use crate::render::apply_page::PagePlan;
use crate::render::{firefox_backup, netscape};

pub struct WrittenExport {
    pub settled: Exported,
    pub summary: Summary,
    /// `None` with `pageOnly`.
    pub files: Option<Files>,
    /// The folder of the apply page. `None` if the browser cannot load one.
    pub page: Option<PathBuf>,
}

pub struct Files {
    /// The outline of the wanted tree.
    pub outline: Outline,
    pub format: &'static str,
    pub clean: PathBuf,
    pub backup: PathBuf,
    pub originals: Vec<PathBuf>,
}

impl Session {
    pub fn export(
        &mut self,
        context: &CallContext,
        call: &Call,
        request: &ExportRequest,
        is_page_only: bool,
    ) -> Result<WrittenExport, ToolError> {
        let (folders, source) = (self.folders()?, request.source);
        let mut export = None;
        let work = |state: &mut State, _: &mut Collection| {
            let settled = settle(state, call, request)?;
            if source.takes_extensions()
                && let Some(ledger) = state.header.ledgers.get_mut(&source.id)
            {
                Arc::make_mut(ledger).pages = folders.pages.to_str().map(Text::from);
            }
            Ok(Some(settled))
        };
        let publish = |state: &State, settled: &mut Option<Exported>| {
            let Some(settled) = settled.take() else { return Ok(None) };
            let wanted = &settled.tree.wanted;
            let write = || {
                if is_page_only {
                    return Ok(None);
                }
                write_files(state, request, wanted, &folders.state, call.at).map(Some)
            };
            let describe = || {
                let mut page_plan = None;
                if source.takes_extensions() {
                    let (plan, ledger) = (&settled.plan, &state.header.ledgers[&source.id]);
                    let saves_into = folder_for_new_bookmarks(source);
                    page_plan =
                        Some(PagePlan::new(source, wanted, plan, ledger, saves_into, call.at));
                }
                (Summary::of(state, wanted), page_plan)
            };
            let (files, (summary, page_plan)) = both(write, describe);
            let files = files?;
            let expected = match &files {
                Some(files) => Expected::new(wanted, &files.outline, call.at),
                None => Expected { at: call.at, ..Expected::default() },
            };
            clean_record::save(&folders.state, &source.id, &expected)?;

            let page = ApplyFolder::of(&folders.pages, &source.id);
            let path = page_plan.as_ref().map(|_| page.path().to_owned());
            export = Some(WrittenExport { settled, summary, files, page: path });
            let Some(page_plan) = page_plan else { return Ok(None) };
            // The old plan is withdrawn before the save, and the new one is offered after it. So if
            // the process dies at any point, no page has a plan that the state lacks or has
            // replaced.
            page.install()?;
            folders.page_of(&source.id, state.saved_ledgers().get(&source.id)).withdraw()?;
            let offer: AfterSave = Some(Box::new(move || page.offer(&page_plan)));
            Ok(offer)
        };
        self.update_and_publish(context, HousekeepingScope::ExpiryOnly, work, publish)?;
        self.warn_of_large_exports();
        Ok(export.expect("a new export always changes the state"))
    }

    pub fn warn_of_large_exports(&mut self) {
        let folder = self.config.state_folder.as_deref().ok();
        self.warnings.extend(folder.and_then(exports::size_warning));
    }
}

/// Writes the clean file, a backup in the same format, and a copy of each of the browser's own
/// files.
fn write_files(
    state: &State,
    ExportRequest { source, reading, .. }: &ExportRequest,
    wanted: &Wanted,
    state_folder: &Path,
    now: Timestamp,
) -> Result<Files, StoreError> {
    let is_firefox = reading.tree.family == Family::Firefox;
    let format = if is_firefox { "json" } else { "html" };
    let save = |tree: &Tree, kind: &str| {
        let subject = format!("{kind}-{}", source.id);
        exports::save_once(state_folder, &subject, format, now, |out| {
            if is_firefox {
                firefox_backup::write(out, &tree.roots)
            } else {
                netscape::write_for_import(out, tree)
            }
        })
    };
    let copy = |file: &PathBuf| {
        let subject = format!("original-{}", source.id);
        exports::save_once(state_folder, &subject, &extension_for(file), now, |out| {
            io::copy(&mut disk::open_regular(file)?, out).map(drop)
        })
    };
    let save_as_it_is = || {
        let originals = reading.files.iter().map(copy).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, StoreError>((originals, save(&reading.tree, "backup")?))
    };
    let save_as_wanted =
        || (save(&wanted.clean_file(state), "clean"), Outline::of(&wanted.tree(state)));
    let (as_it_is, (clean, outline)) = both(save_as_it_is, save_as_wanted);
    let (originals, backup) = as_it_is?;
    Ok(Files { outline, format, clean: clean?, backup, originals })
}

/// The extension for a copy of `file`. Chromium's files, such as `Bookmarks`, have none, so their
/// name is used instead.
fn extension_for(file: &Path) -> String {
    let name = file.extension().or(file.file_name()).unwrap_or_default().to_string_lossy();
    name.chars().filter(char::is_ascii_alphanumeric).take(20).collect()
}
