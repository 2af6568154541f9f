//! Turning the table of browsers and the user's settings into a list of sources.
//! Looks at names only; reading is `read`'s job.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::browsers::{BROWSERS, Base, BrowserFamily};
use super::files::{
    CHROMIUM_FILES, PLACES_FILE, chromium_files, is_denied, settings_text, subfolders,
};
use super::firefox_profiles;
use crate::model::source::KnownSource;
use crate::model::text::short_hash;
use crate::model::{Locations, Source, SourceId, SourceKind};

const CUSTOM: &str = "custom";

/// The sources so far, each with the real path that makes it one and not two.
#[derive(Default)]
pub struct FoundSources {
    sources: Vec<(PathBuf, Source)>,
    /// The index of every source reached, also a second time.
    reached: Vec<usize>,
    /// Each with its real path.
    known: Vec<(PathBuf, KnownSource)>,
}

/// Every source on this machine, in a fixed order.
pub fn everything(locations: &Locations, known: &[KnownSource]) -> FoundSources {
    let known =
        known.iter().map(|source| (real_path(source.path.as_ref()), source.clone())).collect();
    let mut found = FoundSources { known, ..FoundSources::default() };
    if let Some(home) = &locations.home {
        found.search_home(home, locations);
    }
    if let Some(folder) = &locations.chrome_user_data {
        found.search_chromium("chrome", folder);
    }
    for path in &locations.chromium_paths {
        if path.is_dir() {
            found.search_folder(path, |found| found.add_custom(path, SourceKind::ChromiumProfile));
        } else if !found.add_profile_of(path) {
            found.add_custom(path, SourceKind::ChromiumFile);
        }
    }
    for path in &locations.further_sources {
        found.search_path(path);
    }
    found
}

impl FoundSources {
    pub fn into_sources(self) -> Vec<Source> {
        self.sources.into_iter().map(|(_, source)| source).collect()
    }

    /// Adds what was imported by its path, and is still there.
    pub fn with_imports(mut self) -> Vec<Source> {
        let found = self.sources.len();
        for (real, known) in self.known.clone() {
            if known.imported && real.exists() {
                self.search_path(known.path.as_ref());
            }
        }
        let mut sources = self.into_sources();
        sources[found..].iter_mut().for_each(|source| source.is_one_off = true);
        sources
    }

    /// The sources at a path that a caller named.
    pub fn only_at(mut self, path: &Path) -> Vec<Source> {
        let known = self.sources.len();
        self.reached.clear();
        self.search_path(path);
        let reached =
            self.sources.into_iter().enumerate().filter(|(i, _)| self.reached.contains(i));
        reached
            .map(|(index, (_, source))| Source { is_one_off: index >= known, ..source })
            .collect()
    }

    fn search_path(&mut self, path: &Path) {
        let as_file = |found: &mut FoundSources| {
            found.add("file", Some(&name_of(path)), None, path, SourceKind::Export);
        };
        let holds_file = |(_, source): &(PathBuf, Source)| {
            path.parent().is_some_and(|folder| real_path(folder) == real_path(&source.path))
        };
        if path.is_dir() {
            self.search_folder(path, as_file);
        } else if !(self.sources.iter().any(holds_file) && self.add_profile_of(path)) {
            as_file(self);
        }
    }

    /// A profile, a browser's folder of profiles, or a home folder.
    fn search_folder(&mut self, folder: &Path, otherwise: impl FnOnce(&mut FoundSources)) {
        let before = self.reached.len();
        self.search_chromium(CUSTOM, folder);
        self.search_firefox(CUSTOM, folder);
        for (file, kind) in [
            (PLACES_FILE, SourceKind::FirefoxProfile),
            ("Bookmarks.plist", SourceKind::SafariFile),
            ("StorableSidebar.json", SourceKind::ArcSidebar),
        ] {
            if folder.join(file).exists() {
                let path = if file == PLACES_FILE { folder.into() } else { folder.join(file) };
                self.add(CUSTOM, Some(&name_of(folder)), None, &path, kind);
            }
        }
        self.search_home(folder, &Locations::default());
        if self.reached.len() == before {
            otherwise(self);
        }
    }

    /// Adds the profile that `file` is the bookmarks of, if it has a browser's name for them.
    fn add_profile_of(&mut self, file: &Path) -> bool {
        let kind = match name_of(file).as_str() {
            PLACES_FILE => SourceKind::FirefoxProfile,
            name if CHROMIUM_FILES.iter().any(|(clear, _)| *clear == name) => {
                SourceKind::ChromiumProfile
            }
            _ => return false,
        };
        let Some(folder) = file.parent().filter(|_| file.is_file()) else { return false };
        self.add_custom(folder, kind);
        true
    }

    /// Every platform's places are tried on every platform: it is cheap, and it serves WSL.
    fn search_home(&mut self, home: &Path, moved: &Locations) {
        // Most places lie below a folder of another platform, which one look rules out.
        let mut is_there = BTreeMap::new();
        for browser in BROWSERS {
            for (base, relative) in browser.folders {
                let is_chrome = browser.name.starts_with("chrom");
                let elsewhere = match base {
                    Base::Config if is_chrome => [&moved.chrome_config_home, &moved.config_home],
                    Base::Config => [&moved.config_home, &None],
                    Base::Local => [&moved.local_app_data, &None],
                    Base::Roaming => [&moved.roaming_app_data, &None],
                    _ => [&None, &None],
                };
                let usual = below(home, base.below_home());
                let bases = elsewhere.into_iter().flatten().chain(&usual).filter(|base| {
                    *is_there.entry(base.as_os_str().to_owned()).or_insert_with(|| may_exist(base))
                });
                for folder in bases.flat_map(|base| below(base, relative)) {
                    self.search_browser(browser.name, browser.family, &folder);
                }
            }
        }
    }

    fn search_browser(&mut self, browser: &'static str, family: BrowserFamily, folder: &Path) {
        if !may_exist(folder) {
            return;
        }
        let mut single = |file: &str, kind| {
            if may_exist(&folder.join(file)) {
                self.add(browser, None, None, &folder.join(file), kind);
            }
        };
        match family {
            BrowserFamily::Chromium => self.search_chromium(browser, folder),
            BrowserFamily::Firefox => self.search_firefox(browser, folder),
            BrowserFamily::Safari => single("Bookmarks.plist", SourceKind::SafariFile),
            BrowserFamily::Arc => {
                single("StorableSidebar.json", SourceKind::ArcSidebar);
                self.search_chromium(browser, &folder.join("User Data"));
            }
        }
    }

    fn search_chromium(&mut self, browser: &'static str, folder: &Path) {
        if !folder.exists() {
            return;
        }
        let names = chromium_profile_names(folder);

        let has_bookmarks = |profile: &Path| chromium_files(profile).any(|file| file.is_file());
        for profile in
            subfolders(folder).into_iter().chain(subfolders(&folder.join("_side_profiles")))
        {
            let folder_name = name_of(&profile);
            let is_profile = names.contains_key(&folder_name)
                || folder_name == "Default"
                || folder_name.starts_with("Profile ");
            let is_built_in = folder_name == "System Profile" || folder_name == "Guest Profile";
            if is_profile || (!is_built_in && has_bookmarks(&profile)) {
                self.add(
                    browser,
                    Some(&folder_name),
                    names.get(&folder_name),
                    &profile,
                    SourceKind::ChromiumProfile,
                );
            }
        }
        // Opera keeps its one profile in the folder itself. An unreadable folder is reported.
        if has_bookmarks(folder) || is_denied(folder) {
            let folder_name = if browser == CUSTOM { name_of(folder) } else { "Default".into() };
            self.add(browser, Some(&folder_name), None, folder, SourceKind::ChromiumProfile);
        }
    }

    fn search_firefox(&mut self, browser: &'static str, folder: &Path) {
        if is_denied(folder) {
            return self.add(browser, None, None, folder, SourceKind::FirefoxProfile);
        }
        let listed = firefox_profiles::listed(folder);
        let unlisted = [subfolders(folder), subfolders(&folder.join("Profiles"))].concat();
        let listed = listed.into_iter().filter(|(path, _)| may_exist(&path.join(PLACES_FILE)));
        let unlisted = unlisted.into_iter().filter(|path| path.join(PLACES_FILE).exists());
        for (profile, name) in listed.chain(unlisted.map(|path| (path, None))) {
            let folder_name = name_of(&profile);
            self.add(
                browser,
                Some(&folder_name),
                name.as_ref(),
                &profile,
                SourceKind::FirefoxProfile,
            );
        }
    }

    fn add_custom(&mut self, path: &Path, kind: SourceKind) {
        let is_standard = kind == SourceKind::ChromiumFile && name_of(path) == CHROMIUM_FILES[0].0;
        let name = name_of(path.parent().filter(|_| is_standard).unwrap_or(path));
        self.add(CUSTOM, Some(&name), None, path, kind);
    }

    fn add(
        &mut self,
        browser: &'static str,
        profile: Option<&str>,
        display_name: Option<&String>,
        path: &Path,
        kind: SourceKind,
    ) {
        let real = real_path(path);
        if let Some(index) = self.sources.iter().position(|(known, _)| *known == real) {
            return self.reached.push(index);
        }
        let usual =
            profile.map_or_else(|| browser.into(), |profile| format!("{browser}:{profile}"));
        let id = self.id_for(usual, path, &real);
        let name = display_name.map(String::as_str).or(profile).unwrap_or("Default").to_owned();
        let source = Source { id, browser, name, path: path.into(), kind, is_one_off: false };
        self.reached.push(self.sources.len());
        self.sources.push((real, source));
    }

    /// A source keeps the id that it has had. A profile that has moved takes its id along, but
    /// another file of the same name is another source.
    fn id_for(&self, usual: String, path: &Path, real: &Path) -> SourceId {
        if let Some((_, known)) = self.known.iter().find(|(known_path, _)| known_path == real) {
            return known.id.clone();
        }
        let holders = self
            .known
            .iter()
            .filter(|(known_path, known)| !known.id.is_profile() || known_path.exists());
        let mut taken = holders
            .map(|(_, known)| &known.id)
            .chain(self.sources.iter().map(|(_, source)| &source.id));
        if taken.any(|id| id.0.eq_ignore_ascii_case(&usual)) {
            let hash = short_hash(path.as_os_str().as_encoded_bytes(), 6);
            return SourceId(format!("{usual}~{hash}").into());
        }
        SourceId(usual.into())
    }
}

/// Display names by profile folder. Without `Local State` the folder names serve.
fn chromium_profile_names(folder: &Path) -> BTreeMap<String, String> {
    #[derive(Deserialize)]
    struct LocalState {
        profile: Profiles,
    }
    #[derive(Deserialize)]
    struct Profiles {
        info_cache: BTreeMap<String, Profile>,
    }
    #[derive(Deserialize)]
    struct Profile {
        name: Option<String>,
    }
    let profiles = settings_text(&folder.join("Local State"))
        .and_then(|text| serde_json::from_str::<LocalState>(&text).ok())
        .map(|state| state.profile.info_cache);
    let named = |(folder_name, profile): (String, Profile)| {
        (folder_name.clone(), profile.name.unwrap_or(folder_name))
    };
    profiles.into_iter().flatten().map(named).collect()
}

/// The paths that `relative` names below `base`: one, unless it has a `*`.
fn below(base: &Path, relative: &str) -> Vec<PathBuf> {
    let mut paths = vec![base.to_owned()];
    for segment in relative.split('/').filter(|segment| !segment.is_empty()) {
        match segment.strip_suffix('*') {
            None => paths.iter_mut().for_each(|path| path.push(segment)),
            Some(start) => {
                paths = paths.iter().flat_map(|path| subfolders(path)).collect();
                paths.retain(|path| name_of(path).starts_with(start));
            }
        }
    }
    paths
}

/// True also if its own folder will not let us look, which reading then reports.
fn may_exist(path: &Path) -> bool {
    path.try_exists().unwrap_or_else(|_| path.parent().is_some_and(is_denied))
}

fn real_path(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
