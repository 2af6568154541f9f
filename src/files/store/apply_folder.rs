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
use crate::files::disk::write::{NewFile, Sink, clear_litter, create_private_folder};
use crate::files::disk::{self, MAX_FILE_BYTES};
use crate::model::SourceId;
use crate::model::text::short_hash;
use crate::render::apply_page::{FILES, HEARD_FILE, Heard, MANIFEST_FILE, PLAN_FILE, PagePlan};

pub struct ApplyFolder(PathBuf);

/// A plan's fields as raw JSON, so that a plan of any release can be changed and written back.
type Fields = BTreeMap<String, Box<RawValue>>;

impl ApplyFolder {
    /// A source always gets the same folder, so the browser has to load the extension only once.
    pub fn of(parent: &Path, source: &SourceId) -> ApplyFolder {
        let name = format!("{}-{}", file_name_part(&source.0), short_hash(&*source.0, 6));
        ApplyFolder(parent.join(name))
    }

    pub fn all_in(parent: &Path) -> impl Iterator<Item = ApplyFolder> + use<> {
        disk::entries(parent).filter(|folder| folder.join("apply.html").exists()).map(ApplyFolder)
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
        if fs::read(self.0.join(name)).is_ok_and(|old| old == bytes) {
            return Ok(());
        }
        self.write(name, |sink| sink.write_all(bytes)).map_err(|cause| self.unsaved(cause))
    }

    /// How long ago its plan was written or withdrawn.
    pub fn age(&self) -> Option<Duration> {
        disk::stamp::age(&self.0.join(PLAN_FILE))
    }

    pub fn is_withdrawn(&self) -> bool {
        self.load().is_some_and(|plan| is_withdrawn(&plan))
    }

    /// Marks the plan as withdrawn and empties its lists. Its other fields stay as they are, so
    /// that a page that an earlier release installed can still read it.
    pub fn withdraw(&self) -> Result<(), StoreError> {
        let Some(mut plan) = self.load().filter(|plan| !is_withdrawn(plan)) else { return Ok(()) };
        for (key, json) in [("withdrawn", "true"), ("changes", "[]"), ("nodes", "[]")] {
            plan.insert(key.into(), RawValue::from_string(json.into()).expect("that is JSON"));
        }
        self.save(PLAN_FILE, &plan)
    }

    /// Tells the page which changes we know the outcome of, in case the page loses its receipt.
    pub fn tell(&self, heard: &Heard) -> Result<(), StoreError> {
        if self.0.is_dir() { self.save(HEARD_FILE, heard) } else { Ok(()) }
    }

    /// `None` if the plan cannot be read. The page refuses such a plan, so it needs no withdrawing.
    fn load(&self) -> Option<Fields> {
        serde_json::from_slice(&disk::read(&self.0.join(PLAN_FILE), MAX_FILE_BYTES).ok()?).ok()
    }

    fn save(&self, name: &str, content: &impl Serialize) -> Result<(), StoreError> {
        let saved = self.write(name, |sink| Ok(serde_json::to_writer(sink, content)?));
        saved.map_err(|cause| self.unsaved(cause))
    }

    fn write(&self, name: &str, fill: impl FnOnce(&mut Sink) -> io::Result<()>) -> io::Result<()> {
        let file = self.0.join(name);
        clear_litter(&file);
        NewFile::beside(&file, fill)?.replace(&file)
    }

    fn unsaved(&self, cause: io::Error) -> StoreError {
        StoreError::FileUnsaved { folder: self.0.clone(), cause }
    }
}

fn is_withdrawn(plan: &Fields) -> bool {
    plan.get("withdrawn").is_some_and(|flag| flag.get() == "true")
}
