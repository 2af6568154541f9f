//! One link in a file of its own: Windows' `.url` and `.website`, the Mac's `.webloc`, and Linux's
//! `.desktop`.

use std::io::Cursor;
use std::path::Path;

use plist::stream::{Event, Reader};

use super::rows::{Row, Rows};
use crate::files::disk::encoding;

const MAX_BYTES: usize = 64 << 10;

const ENDINGS: [&str; 4] = ["url", "website", "webloc", "desktop"];

pub struct Shortcut {
    pub url: String,
    /// Only a `.desktop` file holds a title. The other kinds are titled by the file's name.
    pub title: Option<String>,
}

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension().is_some_and(|it| ENDINGS.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// Whether this is a `.desktop` file that starts a program, as most do. That is no damaged
/// shortcut.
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
    // KDE writes `URL[$e]` for a value in which it would expand variables.
    if let Some(url) = of_desktop("URL").or_else(|| of_desktop("URL[$e]")) {
        let title = of_desktop("Name").map(|name| name.replace("\\s", " "));
        return Some(Shortcut { url: url.into(), title });
    }
    let url = value_in(&text, "[InternetShortcut]", "URL")?;
    // Windows writes `?` for each character that its code page lacks, and puts the true URL in
    // another section, in UTF-7. We do not decode that, so such a shortcut counts as unreadable.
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

/// The URL in a `.webloc`. It is read as a stream, since deep nesting could overflow the stack.
fn in_property_list(bytes: &[u8]) -> Option<String> {
    let events = Reader::new(Cursor::new(bytes)).take(3).collect::<Result<Vec<_>, _>>().ok()?;
    match &events[..] {
        [Event::StartDictionary(_), Event::String(key), Event::String(url)] if key == "URL" => {
            Some(url.to_string())
        }
        _ => None,
    }
}

impl Shortcut {
    /// Files the shortcut under the folders of its `path`. `Clay/Kiln.url` gives the link "Kiln" in
    /// the folder "Clay".
    pub fn add_to(&self, rows: &mut Rows, path: &str) {
        let mut names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = names.pop().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let title = self.title.as_deref().unwrap_or(stem);
        rows.file(names, &Row { url: &self.url, title, ..Row::default() }.into_link().into());
    }
}
