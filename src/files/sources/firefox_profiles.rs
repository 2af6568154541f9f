//! What Firefox's settings say: which profiles there are, and where one saves new bookmarks.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::database;
use super::files::settings_text;
use crate::model::Source;

/// Each profile's folder and display name. Profiles from Firefox's profile groups come before those
/// from `profiles.ini`, because a group has the more recent names.
pub fn listed(folder: &Path) -> Vec<(PathBuf, Option<String>)> {
    let sections = sections(&settings_text(&folder.join("profiles.ini")).unwrap_or_default());
    let mut groups: Vec<_> = sections.iter().filter_map(|keys| keys.get("storeid")).collect();
    groups.dedup();
    let members = groups.into_iter().flat_map(|id| group_members(folder, id));
    let in_ini = sections
        .iter()
        .filter_map(|keys| Some((keys.get("path")?.clone(), keys.get("name").cloned())));
    members.chain(in_ini).map(|(path, name)| (resolve(folder, &path), name)).collect()
}

/// The id of the folder that the person last chose in Firefox's Ctrl+D dialog, if they chose one.
pub fn folder_for_new_bookmarks(source: &Source) -> Option<String> {
    const START: &str = r#"user_pref("browser.bookmarks.defaultLocation", ""#;
    let settings = settings_text(&source.path.join("prefs.js"))?;
    let value = settings.lines().rev().find_map(|line| line.strip_prefix(START))?;
    Some(value.split_once('"')?.0.to_owned())
}

/// Accepts both kinds of separator, since WSL may read a `profiles.ini` that Windows wrote.
fn resolve(folder: &Path, path: &str) -> PathBuf {
    if Path::new(path).is_absolute() {
        return path.into();
    }
    path.split(['/', '\\']).fold(folder.to_owned(), |parent, segment| parent.join(segment))
}

/// The paths and names of a group's profiles. If the group cannot be read, only the names are lost,
/// because `discover` also looks through the folders.
fn group_members(folder: &Path, store_id: &str) -> Vec<(String, Option<String>)> {
    let store = folder.join("Profile Groups").join(format!("{store_id}.sqlite"));
    let members = database::query(&store, |connection| {
        let mut query = connection.prepare("SELECT path, name FROM Profiles ORDER BY path")?;
        query.query_map([], |row| Ok((row.get("path")?, row.get("name")?)))?.collect()
    });
    members.unwrap_or_default()
}

/// The values in each section of an INI file, by key in lower case.
fn sections(ini: &str) -> Vec<HashMap<String, String>> {
    let mut sections: Vec<HashMap<_, _>> = Vec::new();
    for line in ini.split(['\n', '\r']).map(str::trim) {
        if line.starts_with('[') {
            sections.push(HashMap::default());
        } else if let (Some(keys), Some((key, value))) = (sections.last_mut(), line.split_once('='))
        {
            keys.insert(key.trim().to_lowercase(), value.trim().trim_matches('"').to_owned());
        }
    }
    sections
}
