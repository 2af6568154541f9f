//! One link in a file of its own: Windows' `.url`, and the Mac's `.webloc`.

use std::io::Cursor;
use std::path::Path;

use plist::stream::{Event, Reader};

use super::rows::{Row, Rows};
use crate::disk::encoding;
use crate::model::Tree;

const MAX_BYTES: usize = 64 << 10;

pub fn is_named_like_one(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["url", "webloc"].iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

pub fn url_in(bytes: &[u8]) -> Option<String> {
    if bytes.len() > MAX_BYTES {
        return None;
    }
    let text = encoding::guessed(bytes).text;
    if text.starts_with("bplist") || text.contains("<plist") {
        return in_property_list(bytes);
    }
    let lower = text.to_ascii_lowercase();
    let start = lower.find("[internetshortcut]").filter(|_| text.trim_start().starts_with('['))?;
    let url = text[start..]
        .split(['\r', '\n'])
        .filter_map(|line| line.split_once('='))
        .find_map(|(key, value)| key.trim().eq_ignore_ascii_case("url").then_some(value.trim()))?;
    // Windows writes `?` for what its code page lacks, and the true URL in UTF-7 below.
    let is_spoilt = url.contains("??") && lower.contains("[internetshortcut.w]");
    (!url.is_empty() && !is_spoilt).then(|| url.into())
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
    /// The file's name is its title, and the folders of its `path` are its folders.
    pub fn add(&mut self, path: &str, url: &str) {
        let mut names: Vec<_> = path.split('/').filter(|name| !name.is_empty()).collect();
        let name = names.pop().unwrap_or_default();
        let title = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        self.0.file(names, &Row { url, title, ..Row::default() }.into_link().into());
    }

    pub fn into_tree(self) -> Tree {
        self.0.into_tree()
    }
}
