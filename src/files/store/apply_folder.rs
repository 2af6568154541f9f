//! The folder that holds one source's apply page. Its plan is written only under the state's lock.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::RawValue;

use super::StoreError;
use super::exports::file_name_part;
use crate::files::disk::write::{NewFile, clear_litter, create_private_folder};
use crate::files::disk::{self, MAX_FILE_BYTES};
use crate::model::SourceId;
use crate::model::text::short_hash;
use crate::render::apply_page::{FILES, HEARD_FILE, Heard, MANIFEST_FILE, PLAN_FILE, PagePlan};

pub struct ApplyFolder(PathBuf);

/// A plan of any release, each field as it is spelt.
type Fields = BTreeMap<String, Box<RawValue>>;

impl ApplyFolder {
    /// The same every time, so that the browser has to load it only once.
    pub fn of(parent: &Path, source: &SourceId) -> ApplyFolder {
        ApplyFolder(parent.join(format!(
            "{}-{}",
            file_name_part(&source.0),
            short_hash(&*source.0, 6)
        )))
    }

    pub fn all_in(parent: &Path) -> impl Iterator<Item = ApplyFolder> + use<> {
        let folders =
            fs::read_dir(parent).into_iter().flatten().flatten().map(|entry| entry.path());
        let is_ours = |folder: &PathBuf| folder.join("apply.html").exists();
        folders.filter(is_ours).map(ApplyFolder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the extension's code, which does nothing until it has a plan.
    pub fn install(&self) -> Result<(), StoreError> {
        create_private_folder(&self.0).map_err(|cause| self.unsaved(cause))?;
        FILES.iter().try_for_each(|(name, bytes)| self.write_if_changed(name, bytes))
    }

    /// Writes the plan, and the manifest for the browser that the plan is for.
    pub fn offer(&self, plan: &PagePlan) -> Result<(), StoreError> {
        self.write_if_changed(MANIFEST_FILE, format!("{:#}\n", plan.manifest()).as_bytes())?;
        self.save(PLAN_FILE, plan)
    }

    fn write_if_changed(&self, name: &str, bytes: &[u8]) -> Result<(), StoreError> {
        let file = self.0.join(name);
        if fs::read(&file).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        clear_litter(&file);
        NewFile::beside(&file, |sink| sink.write_all(bytes))
            .and_then(|draft| draft.replace(&file))
            .map_err(|cause| self.unsaved(cause))
    }

    /// How long ago its plan was written or withdrawn.
    pub fn age(&self) -> Option<Duration> {
        disk::stamp::age(&self.0.join(PLAN_FILE))
    }

    pub fn is_withdrawn(&self) -> bool {
        self.load().is_some_and(|plan| is_withdrawn(&plan))
    }

    /// It leaves the rest as it is, so that a page of an earlier release can still read its plan.
    pub fn withdraw(&self) -> Result<(), StoreError> {
        let Some(mut plan) = self.load().filter(|plan| !is_withdrawn(plan)) else { return Ok(()) };
        for (key, json) in [("withdrawn", "true"), ("changes", "[]"), ("nodes", "[]")] {
            plan.insert(key.into(), RawValue::from_string(json.into()).expect("that is JSON"));
        }
        self.save(PLAN_FILE, &plan)
    }

    /// Tells the page what is settled, in case it loses its receipt.
    pub fn tell(&self, heard: &Heard) -> Result<(), StoreError> {
        if self.0.is_dir() { self.save(HEARD_FILE, heard) } else { Ok(()) }
    }

    /// The page refuses a plan that cannot be read.
    fn load(&self) -> Option<Fields> {
        serde_json::from_slice(&disk::read(&self.0.join(PLAN_FILE), MAX_FILE_BYTES).ok()?).ok()
    }

    fn save(&self, name: &str, content: &impl Serialize) -> Result<(), StoreError> {
        let file = self.0.join(name);
        clear_litter(&file);
        NewFile::beside(&file, |sink| Ok(serde_json::to_writer(sink, content)?))
            .and_then(|draft| draft.replace(&file))
            .map_err(|cause| self.unsaved(cause))
    }

    fn unsaved(&self, cause: io::Error) -> StoreError {
        StoreError::FileUnsaved { folder: self.0.clone(), cause }
    }
}

fn is_withdrawn(plan: &Fields) -> bool {
    plan.get("withdrawn").is_some_and(|flag| flag.get() == "true")
}
