//! A sealed world for the real binary: a scratch home, an empty environment, a pinned clock.

#![allow(dead_code, unused_imports, reason = "the tests and the benchmark each use a part")]

pub mod browser;
mod client;
pub mod firefox;
pub mod page;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use bookmarks_lifecycle::unstable::{clutter, mess, profile};
pub use client::{Client, request};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_bookmarks-lifecycle");
pub const NOW: &str = "2026-12-28T09:00:00Z";
pub const NOW_MS: i64 = 1_798_448_400_000;
pub const CHROME: &str = ".config/google-chrome/Default";
pub const EDGE: &str = ".config/microsoft-edge/Default";
pub const PLACES: &str = "firefox/j61ny0v9.default-esr/places.sqlite";
pub const STATE: &str = ".bookmarks-lifecycle/state.json";

pub struct World {
    home: TempDir,
    variables: BTreeMap<String, String>,
}

pub fn project(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

pub fn sample(relative: &str) -> PathBuf {
    project("tests/samples").join(relative)
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// Every file below `folder`, with its bytes.
pub fn snapshot(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| match path.is_dir() {
        true => snapshot(&path),
        false => [(path.clone(), fs::read(path).unwrap())].into(),
    });
    files.collect()
}

/// One field of each object in a list.
pub fn column(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

impl World {
    pub fn new() -> World {
        let mut world = World { home: TempDir::new().unwrap(), variables: BTreeMap::new() };
        fs::create_dir(world.path("tmp")).unwrap();
        for (name, folder) in [("HOME", ""), ("USERPROFILE", ""), ("TMPDIR", "tmp"), ("TMP", "tmp")]
        {
            world.set(name, world.path(folder).display());
        }
        world.variables.extend(std::env::var("SystemRoot").map(|root| ("SystemRoot".into(), root)));
        world.set("BOOKMARKS_LIFECYCLE_NOW", NOW);
        world
    }

    /// With a Chrome profile of `links` generated links.
    pub fn with_mess(links: usize) -> World {
        let (world, entries) = (World::new(), mess::generate(links, NOW_MS));
        profile::write_bookmarks(&world.path(CHROME), &entries).unwrap();
        profile::write_history(&world.path(CHROME), &entries).unwrap();
        world
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.insert(name.into(), value.to_string());
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.path().join(relative).components().collect()
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// Copies a file or a folder in.
    pub fn install(&self, from: &Path, relative: &str) {
        if from.is_file() {
            self.write(relative, fs::read(from).unwrap());
        }
        for (path, bytes) in snapshot(from) {
            self.write(
                &format!("{relative}/{}", path.strip_prefix(from).unwrap().display()),
                bytes,
            );
        }
    }

    /// A Chromium profile with these titles and URLs under "Other bookmarks".
    pub fn chromium(&self, relative: &str, links: &[(&str, &str)]) {
        let entry = |(title, url): &(&str, &str)| profile::SampleLink {
            url: url.to_string(),
            title: title.to_string(),
            folder: "Other bookmarks".into(),
            added_ms: None,
            visits: None,
        };
        profile::write_bookmarks(
            &self.path(relative),
            &links.iter().map(entry).collect::<Vec<_>>(),
        )
        .unwrap();
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().envs(&self.variables).current_dir(self.path(""));
        command
    }

    pub fn start(&self) -> Client {
        Client::spawn(&mut self.command(BINARY))
    }

    /// One successful call in a process of its own.
    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.start().call(tool, arguments)
    }

    pub fn state(&self) -> Value {
        read_json(self.path(STATE))
    }

    pub fn state_folder(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        snapshot(&self.path(".bookmarks-lifecycle"))
    }
}
