//! One link in a file of its own: Windows' `.url` and `.website`, the Mac's `.webloc`, and Linux's `.desktop`.

use std::io::Cursor;
use std::path::Path;

use plist::stream::{Event, Reader};

use super::ParseLog;
use super::rows::{Row, Rows};
use crate::files::disk::encoding;
use crate::model::{Failure, Tree};

const MAX_BYTES: usize = 64 << 10;

const ENDINGS: [&str; 4] = ["url", "website", "webloc", "desktop"];

pub struct Shortcut {
    pub url: String,
    /// Only a `.desktop` file has one. The others go by the file's name.
    pub title: Option<String>,
}

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension().is_some_and(|it| ENDINGS.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// Most `.desktop` files start a program, and are no damaged shortcuts.
pub fn is_launcher(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]);
    value_in(&text, "[Desktop Entry]", "Type").is_some_and(|kind| kind != "Link")
}

pub fn read(bytes: &[u8]) -> Option<Shortcut> {
    if bytes.len() > MAX_BYTES {
        return None;
    }
    let text = encoding::guessed(bytes).text;
    if text.starts_with("bplist") || text.contains("<plist") {
        return Some(Shortcut { url: in_property_list(bytes)?, title: None });
    }
    if !text.trim_start().starts_with(['[', '#']) {
        return None;
    }
    let of_desktop = |key| value_in(&text, "[Desktop Entry]", key);
    // KDE marks a value in which it would fill in variables.
    if let Some(url) = of_desktop("URL").or_else(|| of_desktop("URL[$e]")) {
        return Some(Shortcut {
            url: url.into(),
            title: of_desktop("Name").map(|name| name.replace("\\s", " ")),
        });
    }
    let url = value_in(&text, "[InternetShortcut]", "URL")?;
    // Windows writes `?` for what its code page lacks, and the true URL in UTF-7 below.
    let is_spoilt = url.contains("??") && value_in(&text, "[InternetShortcut.W]", "URL").is_some();
    (!is_spoilt).then(|| Shortcut { url: url.into(), title: None })
}

/// The value of a key in a section of an INI file, unless it is empty.
fn value_in<'a>(text: &'a str, section: &str, key: &str) -> Option<&'a str> {
    let lines = text.split(['\r', '\n']).map(str::trim);
    let below = lines.skip_while(|line| !line.eq_ignore_ascii_case(section)).skip(1);
    let mut pairs =
        below.take_while(|line| !line.starts_with('[')).filter_map(|it| it.split_once('='));
    let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
    Some(value.trim()).filter(|value| !value.is_empty())
}

/// Read as a stream, since a list that nests deeply would overflow the stack.
fn in_property_list(bytes: &[u8]) -> Option<String> {
    let events = Reader::new(Cursor::new(bytes)).take(3).collect::<Result<Vec<_>, _>>().ok()?;
    match &events[..] {
        [Event::StartDictionary(_), Event::String(key), Event::String(url)] if key == "URL" => {
            Some(url.to_string())
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Shortcuts(Rows);

impl Shortcuts {
    /// The file's name serves as a title, and the folders of its `path` are its folders.
    pub fn add(&mut self, path: &str, Shortcut { url, title }: &Shortcut) {
        let mut names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = names.pop().unwrap_or_default();
        let title =
            title.as_deref().unwrap_or(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        self.0.file(names, &Row { url, title, ..Row::default() }.into_link().into());
    }

    pub fn into_tree(self, log: &mut ParseLog) -> Result<Tree, Failure> {
        self.0.into_tree(log)
    }
}
