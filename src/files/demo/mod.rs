//! `--demo`: a sample browser, state folder and workspace in a temporary folder.
//! The tools then run their ordinary code on those files.

pub mod clutter;
pub mod mess;
pub mod profile;

use std::io;
use std::path::{Path, PathBuf};

use profile::SampleLink;
use tempfile::TempDir;

use super::sources::{self, Sources};
use crate::config::Config;
use crate::model::{Bookmark, Locations, Timestamp};

/// Enough for just over a month of daily queues. A fuzzer gets fewer, since it sets the demo up
/// for every input.
const LINKS: usize = if cfg!(fuzzing) { 40 } else { 480 };

pub struct Demo {
    folder: TempDir,
    /// The clean file that the sample browser has yet to import.
    pub awaiting_import: Option<PathBuf>,
}

impl Demo {
    /// Creates the files, and points `config` at them and away from the user's.
    pub fn start(config: &mut Config, now: Timestamp) -> Result<Demo, DemoError> {
        let folder = tempfile::Builder::new().prefix("bookmarks-demo-").tempdir()?;
        let demo = Demo { folder, awaiting_import: None };
        let home = demo.folder.path();
        let entries = clutter::generate_with_clutter(LINKS, now.0);
        profile::write_bookmarks(&demo.profile(), &entries)?;
        profile::write_history(&demo.profile(), &entries).map_err(io::Error::other)?;
        std::fs::create_dir(home.join("workspace"))?;
        config.locations = Ok(Locations { home: Some(home.into()), ..Locations::default() });
        config.state_folder = Ok(home.join("state"));
        config.apply_folder = Ok(None);
        config.workspace = Some(Ok(home.join("workspace")));
        Ok(demo)
    }

    /// Plays the person's part: replaces the sample browser's bookmarks with the clean file's.
    /// Returns false if no file is waiting to be imported.
    pub fn follow_steps(&mut self) -> Result<bool, DemoError> {
        let Some(path) = self.awaiting_import.take() else { return Ok(false) };
        let clean_file = sources::discover(&Locations::default(), &[]).only_at(&path);
        let scans = Sources::default().scan(clean_file);
        let bookmarks = scans.iter().flat_map(|scan| scan.bookmarks());
        let entry = |Bookmark { link, folder, .. }: &Bookmark| {
            let folder = folder.as_deref().unwrap_or_default();
            SampleLink::new(folder, &link.title, &link.url, link.added_at.map(|at| at.0))
        };
        profile::write_bookmarks(&self.profile(), &bookmarks.map(entry).collect::<Vec<_>>())?;
        Ok(true)
    }

    fn profile(&self) -> PathBuf {
        self.folder.path().join(".config").join("google-chrome").join("Default")
    }
}

/// Gives the sample workspace two files, of which one is bookmarked under a fixed id.
pub fn fill_workspace(folder: &Path) -> Result<(), DemoError> {
    for name in ["README.md", "notes.md"] {
        std::fs::write(folder.join(name), "")?;
    }
    let item = serde_json::json!({
        "id": "7d1e0c52-5b1f-4f0e-9d3a-2c6f8e4a1b90",
        "type": "file",
        "uri": url::Url::from_file_path(folder.join("README.md")).map(String::from).unwrap_or_default(),
        "collectionId": null,
        "order": 0,
    });
    let mirror = serde_json::json!({"version": 2, "items": [item], "collections": []});
    std::fs::create_dir(folder.join(".vscode"))?;
    Ok(std::fs::write(folder.join(".vscode").join("bookmarks.json"), mirror.to_string())?)
}

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error(
        "The demo cannot write to the temporary folder: {0}. Set TMPDIR (TEMP on Windows) to a \
         writable one."
    )]
    Unwritable(#[from] io::Error),
    #[error("The demo reads none of your files. Start the server without --demo to import one.")]
    ReadsNoFiles,
}
