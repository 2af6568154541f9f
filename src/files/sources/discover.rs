//! Turns the table of browsers and the user's settings into a list of sources.
//! This reads the browsers' lists of profiles, but no bookmarks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::browsers::{BROWSERS, Base, BrowserFamily};
use super::files::{
    CHROMIUM_FILES, PLACES_FILE, chromium_files, is_denied, settings_text, subfolders,
};
use super::firefox_profiles;
use crate::files::disk::{name_of, real_path};
use crate::model::source::KnownSource;
use crate::model::text::short_hash;
use crate::model::{Locations, Source, SourceId, SourceKind};

const SAFARI_FILE: (&str, SourceKind) = ("Bookmarks.plist", SourceKind::SafariFile);
const ARC_FILE: (&str, SourceKind) = ("StorableSidebar.json", SourceKind::ArcSidebar);
/// The browser name of a profile that was found through a setting or a path, and not by the table.
const CUSTOM: &str = "custom";

#[derive(Default)]
pub struct FoundSources {
    /// The sources so far, each with its real path. Two paths to one file make one source.
    sources: Vec<(PathBuf, Source)>,
    /// The index of each source that a search came upon, even if it had been found before.
    reached: Vec<usize>,
    /// The sources that the state remembers, each with its real path.
    known: Vec<(PathBuf, KnownSource)>,
    /// Whether sources found from now on are one-offs, which no browser or setting names.
    finds_one_offs: bool,
}

/// Every source on this machine, in a fixed order.
pub fn everything(locations: &Locations, known: &[KnownSource]) -> FoundSources {
    let known = known.iter().map(|it| (real_path(it.path.as_ref()), it.clone())).collect();
    let mut found = FoundSources { known, ..FoundSources::default() };
    if let Some(home) = &locations.home {
        found.search_home(home, locations);
    }
    if let Some(folder) = &locations.chrome_user_data {
        found.search_chromium("chrome", folder);
    }
    for path in &locations.chromium_paths {
        if path.is_dir() {
            if !found.search_folder(path) {
                found.add(source_at(CUSTOM, path, SourceKind::ChromiumProfile));
            }
        } else if !found.add_profile_of(path) {
            found.add_chromium_file(path);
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

    /// All sources, including those that were once imported by their path and still exist.
    pub fn with_imports(mut self) -> Vec<Source> {
        self.finds_one_offs = true;
        for (real, known) in self.known.clone() {
            if known.imported && real.exists() {
                self.search_path(known.path.as_ref());
            }
        }
        self.into_sources()
    }

    /// The sources at a path that a caller named.
    pub fn only_at(mut self, path: &Path) -> Vec<Source> {
        self.finds_one_offs = true;
        self.reached.clear();
        self.search_path(path);
        let reached = self.sources.iter().enumerate().filter(|(i, _)| self.reached.contains(i));
        reached.map(|(_, (_, source))| source.clone()).collect()
    }

    /// Adds the profiles at `path`. If there are none, `path` is taken to be an export.
    fn search_path(&mut self, path: &Path) {
        let is_profile = if path.is_dir() {
            self.search_folder(path)
        } else {
            // A file called `Bookmarks` stands for its profile only if we have found that profile.
            let folder = path.parent().map(real_path);
            let is_in_source = self.sources.iter().any(|(real, _)| Some(real) == folder.as_ref());
            is_in_source && self.add_profile_of(path)
        };
        if !is_profile {
            self.add(source_at("file", path, SourceKind::Export));
        }
    }

    /// Searches a profile, a browser's folder of profiles, or a home folder. Returns whether it
    /// came upon any source.
    fn search_folder(&mut self, folder: &Path) -> bool {
        let before = self.reached.len();
        self.search_chromium(CUSTOM, folder);
        self.search_firefox(CUSTOM, folder);
        if folder.join(PLACES_FILE).exists() {
            self.add(source_at(CUSTOM, folder, SourceKind::FirefoxProfile));
        }
        for (file, kind) in [SAFARI_FILE, ARC_FILE] {
            if folder.join(file).exists() {
                self.add(source(CUSTOM, Some(&name_of(folder)), &folder.join(file), kind));
            }
        }
        self.search_home(folder, &Locations::default());
        self.reached.len() > before
    }

    /// If `file` is named as browsers name their bookmarks, adds the profile that holds it.
    fn add_profile_of(&mut self, file: &Path) -> bool {
        let kind = match name_of(file).as_str() {
            _ if !file.is_file() => return false,
            PLACES_FILE => SourceKind::FirefoxProfile,
            "Bookmarks" | "AccountBookmarks" => SourceKind::ChromiumProfile,
            _ => return false,
        };
        self.add(source_at(CUSTOM, file.parent().unwrap_or(file), kind));
        true
    }

    /// Tries the folders of every platform, whichever we run on. That is cheap, and it lets WSL
    /// read a Windows home folder. `moved` has the base folders that variables have put elsewhere.
    fn search_home(&mut self, home: &Path, moved: &Locations) {
        for &(browser, family, folders) in BROWSERS {
            for (base, relative) in folders {
                let is_chrome = browser.starts_with("chrom");
                let elsewhere = match base {
                    Base::Config if is_chrome => [&moved.chrome_config_home, &moved.config_home],
                    Base::Config => [&moved.config_home, &None],
                    Base::Local => [&moved.local_app_data, &None],
                    Base::Roaming => [&moved.roaming_app_data, &None],
                    _ => [&None, &None],
                };
                let usual = below(home, base.below_home());
                let bases = elsewhere.into_iter().flatten().chain(&usual);
                for folder in
                    bases.flat_map(|base| below(base, relative)).filter(|it| may_exist(it))
                {
                    self.search_browser(browser, family, &folder);
                }
            }
        }
    }

    fn search_browser(&mut self, browser: &'static str, family: BrowserFamily, folder: &Path) {
        let (file, kind) = match family {
            BrowserFamily::Chromium => return self.search_chromium(browser, folder),
            BrowserFamily::Firefox => return self.search_firefox(browser, folder),
            BrowserFamily::Safari => SAFARI_FILE,
            BrowserFamily::Arc => ARC_FILE,
        };
        if may_exist(&folder.join(file)) {
            self.add(source(browser, None, &folder.join(file), kind));
        }
        if family == BrowserFamily::Arc {
            self.search_chromium(browser, &folder.join("User Data"));
        }
    }

    fn search_chromium(&mut self, browser: &'static str, folder: &Path) {
        let names = chromium_profile_names(folder);
        let has_bookmarks = |profile: &Path| chromium_files(profile).any(|file| file.is_file());
        for profile in [subfolders(folder), subfolders(&folder.join("_side_profiles"))].concat() {
            let folder_name = name_of(&profile);
            let is_profile = names.contains_key(&folder_name)
                || folder_name == "Default"
                || folder_name.starts_with("Profile ");
            let is_built_in = folder_name == "System Profile" || folder_name == "Guest Profile";
            if is_profile || (!is_built_in && has_bookmarks(&profile)) {
                let source = source_at(browser, &profile, SourceKind::ChromiumProfile);
                let name = names.get(&folder_name).cloned().unwrap_or(folder_name);
                self.add(Source { name, ..source });
            }
        }
        // Opera keeps its one profile in the folder itself. A folder that we may not list also
        // becomes a source, so that reading it reports the problem.
        if has_bookmarks(folder) || is_denied(folder) {
            let folder_name = if browser == CUSTOM { name_of(folder) } else { "Default".into() };
            self.add(source(browser, Some(&folder_name), folder, SourceKind::ChromiumProfile));
        }
    }

    fn search_firefox(&mut self, browser: &'static str, folder: &Path) {
        if is_denied(folder) {
            return self.add(source(browser, None, folder, SourceKind::FirefoxProfile));
        }
        let listed = firefox_profiles::listed(folder);
        let unlisted = [subfolders(folder), subfolders(&folder.join("Profiles"))].concat();
        let listed = listed.into_iter().filter(|(path, _)| may_exist(&path.join(PLACES_FILE)));
        let unlisted = unlisted.into_iter().filter(|path| path.join(PLACES_FILE).exists());
        for (profile, name) in listed.chain(unlisted.map(|path| (path, None))) {
            let source = source_at(browser, &profile, SourceKind::FirefoxProfile);
            self.add(Source { name: name.unwrap_or(source.name), ..source });
        }
    }

    /// A file called `Bookmarks` is named after its folder, and any other file after itself.
    fn add_chromium_file(&mut self, path: &Path) {
        let name = match path.parent() {
            Some(folder) if name_of(path) == CHROMIUM_FILES[0].0 => name_of(folder),
            _ => name_of(path),
        };
        self.add(source(CUSTOM, Some(&name), path, SourceKind::ChromiumFile));
    }

    /// Adds a source, unless its file or folder has been found already. Its id may change.
    fn add(&mut self, source: Source) {
        let real = real_path(&source.path);
        if let Some(index) = self.sources.iter().position(|(known, _)| *known == real) {
            return self.reached.push(index);
        }
        let id = self.id_for(&source, &real);
        self.reached.push(self.sources.len());
        self.sources.push((real, Source { id, is_one_off: self.finds_one_offs, ..source }));
    }

    /// A source at a known path keeps its id. Any other gets the `usual` id, with a hash of its
    /// path added if that id is taken. A known profile whose folder is gone frees its id, so a
    /// profile that has moved keeps it. A file never frees its id: another `export.html` is another
    /// source.
    fn id_for(&self, Source { id: usual, path, .. }: &Source, real: &Path) -> SourceId {
        if let Some((_, known)) = self.known.iter().find(|(known_path, _)| known_path == real) {
            return known.id.clone();
        }
        let is_usual = |id: &SourceId| id.0.eq_ignore_ascii_case(&usual.0);
        let is_reserved = self.known.iter().any(|(known_path, known)| {
            is_usual(&known.id) && (!known.id.is_profile() || known_path.exists())
        });
        if is_reserved || self.sources.iter().any(|(_, source)| is_usual(&source.id)) {
            let hash = short_hash(path.as_os_str().as_encoded_bytes(), 6);
            return SourceId(format!("{}~{hash}", usual.0).into());
        }
        usual.clone()
    }
}

/// A source with its usual id, such as `chrome:Default`, or just `safari` if it has no `profile`.
fn source(browser: &'static str, profile: Option<&str>, path: &Path, kind: SourceKind) -> Source {
    let id = profile.map_or(browser.into(), |profile| format!("{browser}:{profile}"));
    let name = profile.unwrap_or("Default").into();
    Source { id: SourceId(id.into()), browser, name, path: path.into(), kind, is_one_off: false }
}

/// A source that is named after the last name in its path.
fn source_at(browser: &'static str, path: &Path, kind: SourceKind) -> Source {
    source(browser, Some(&name_of(path)), path, kind)
}

/// Each profile's display name by its folder's name, from Chromium's `Local State` file.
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
    let text = settings_text(&folder.join("Local State")).unwrap_or_default();
    let Ok(state) = serde_json::from_str::<LocalState>(&text) else { return BTreeMap::new() };
    let profiles = state.profile.info_cache.into_iter();
    profiles.map(|(folder, profile)| (folder.clone(), profile.name.unwrap_or(folder))).collect()
}

/// The paths that `relative` names below `base`. There is exactly one, unless it has a `*`.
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

/// Whether the path exists, or lies in a folder that we may not list. Reading then reports that.
fn may_exist(path: &Path) -> bool {
    path.try_exists().unwrap_or_else(|_| path.parent().is_some_and(is_denied))
}
