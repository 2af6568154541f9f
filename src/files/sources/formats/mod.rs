//! One parser for each file format: bytes in, a `Tree` out. A parser never opens a file. It never
//! quotes the file's content in a message either, since the user may have named a private file.

mod arc;
mod chromium;
mod dates;
mod delicious;
mod firefox_backup;
mod front_matter;
mod json_list;
mod markdown;
mod markup;
mod names;
mod nested;
mod netscape;
mod org;
mod org_links;
mod parse_log;
mod rows;
pub mod safari;
pub mod shortcut;
mod table;
mod url_list;
mod xbel;

#[cfg(test)]
mod case_tests;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::cell::LazyCell;

use foldhash::HashMap;
pub use parse_log::ParseLog;
use parse_log::Problem;
pub use rows::Rows;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::failure::{needs_splitting, refused, too_large};
use crate::files::disk::encoding;
use crate::model::tree::MAX_DEPTH;
use crate::model::{Failure, Link, Reason, Tree};

/// Vivaldi stores a separator as a link to this.
const PLACEHOLDER_URL: &str = "http://bookmark.placeholder.url/";

pub const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

/// The limit on text that must be converted or split into cells, which takes several times its
/// size in memory.
const MAX_LOOSE_TEXT_BYTES: usize = 32 << 20;

/// The limit on XML tags. It bounds memory, since the XML reader remembers every tag that is open.
const MAX_XML_TAGS: usize = 4_000_000;

/// The limit on what a compressed file unpacks to, since a small file can unpack to a huge one.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// Parses a file of any format that we know. The content decides the format, never the file's name.
pub fn parse_any(bytes: &[u8], log: &mut ParseLog) -> Result<Tree, Failure> {
    if let Some(shortcut::Shortcut { url, title }) = shortcut::read(bytes) {
        let title = title.unwrap_or_default().into();
        return Ok(Tree::of(vec![Link { url: url.into(), title, ..Link::default() }.into()]));
    }
    if bytes.starts_with(b"bplist") {
        return safari::parse(bytes, log);
    }
    if let Some(packed) = bytes.strip_prefix(b"mozLz40\0") {
        return firefox_backup::parse(&unicode_text(&unpack(packed)?, log), log);
    }
    if bytes.starts_with(ZIP_MAGIC) {
        return Err(unrecognized());
    }
    if bytes.len() > MAX_LOOSE_TEXT_BYTES && str::from_utf8(bytes).is_err() {
        let cause = "it is larger than 32 MiB and not UTF-8; save it as UTF-8, or split it";
        return Err(too_large(cause));
    }
    let decoded = match bytes.trim_ascii_start() {
        [b'{', ..] => encoding::unicode(bytes),
        _ => encoding::as_declared(bytes).unwrap_or_else(|| encoding::guessed(bytes)),
    };
    parse_text(without_wrapping(logged(decoded, log)), log)
}

/// The order of the cases matters: formats with a clear signature come first, and the loosest last.
fn parse_text(text: Cow<str>, log: &mut ParseLog) -> Result<Tree, Failure> {
    let start = text.trim_start();
    let head = start.chars().take(4096).collect::<String>();
    let head = with_unix_line_ends(&head).to_ascii_lowercase();
    // Markdown and org files inside an archive or folder are not read, since a README is no export.
    let is_member = log.is_member;
    let is_prose = LazyCell::new(|| !is_member && !is_table(start, &head));
    let is_markdown = || *is_prose && markdown::recognizes(&text, &head);
    let is_xml = head.contains("<xbel") || head.contains("<posts");
    match start.as_bytes().first() {
        None => {
            log.warn("the file is empty");
            Ok(Tree::default())
        }
        Some(b'<') if head.contains("<plist") => safari::parse_xml(start, log),
        Some(b'<') if is_xml && text.matches('<').count() > MAX_XML_TAGS => {
            Err(needs_splitting("it has more than 4,000,000 XML tags"))
        }
        Some(b'<') if head.contains("<xbel") => xbel::parse(&text, log),
        Some(b'<') if head.contains("<posts") => delicious::parse(&text, log),
        Some(b'{') if head.starts_with("{\\rtf") => {
            Err(refused("it is rich text (RTF); save it as plain text, and name that file"))
        }
        Some(b'{') => parse_json_object(&encoding::whole_surrogates(text), log),
        Some(b'[') if start[1..].trim_start().starts_with(['{', '"', ']']) => {
            json_list::parse(&encoding::whole_surrogates(text), log)
        }
        // Markdown may hold some HTML, or show it as code.
        Some(first) if netscape::recognizes(&text, &head) && (*first == b'<' || !is_markdown()) => {
            netscape::parse(&text, log)
        }
        Some(b'<') if !head.starts_with("<http") && !is_markdown() => Err(unrecognized()),
        _ if head.matches('\0').count() > 32 => Err(unrecognized()),
        _ if text.len() > MAX_LOOSE_TEXT_BYTES => {
            Err(needs_splitting("it is a table or list of more than 32 MiB"))
        }
        _ if table::has_passwords_in_prose(&text) => Err(holds_passwords()),
        _ if *is_prose && org::recognizes(&text, &head) => org::parse(&text, log),
        _ if is_markdown() => markdown::parse(&with_unix_line_ends(&text), log),
        _ => table::parse(&text, log).unwrap_or_else(|| url_list::parse(&text, log)),
    }
}

/// Whether the text is CSV or the like, and not Markdown or org-mode. That takes care, because
/// Markdown may hold a table, and a cell of a table may hold a Markdown link.
fn is_table(text: &str, head: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    if text.starts_with(['#', '-', '*', '[', '<', '>', '|']) {
        return table::is_header(first_line)
            && !(text.starts_with('|') && markdown::has_links(text));
    }
    let is_outline = ["\n- ", "\n* ", "\n## "].iter().any(|mark| head.contains(mark));
    table::is_header(first_line)
        || table::is_spreadsheet(if is_outline { first_line } else { text })
}

pub fn parse_chromium(bytes: &[u8], log: &mut ParseLog) -> Result<Tree, Failure> {
    chromium::parse(&unicode_text(bytes, log), log)
}

pub fn parse_arc(bytes: &[u8], log: &mut ParseLog) -> Result<Tree, Failure> {
    arc::parse(&unicode_text(bytes, log), log)
}

/// Blanks out a Markdown fence around the text and `//` comments above it, which are left by
/// copying from a chat or an editor. The lines stay, so that warnings give the right line numbers.
fn without_wrapping(text: Cow<str>) -> Cow<str> {
    let is_wrapping =
        |line: &str| line.is_empty() || line.starts_with("```") || line.starts_with("//");
    let wrapping = text.split_inclusive('\n').take_while(|line| is_wrapping(line.trim()));
    let (lines, length) = (wrapping.clone().count(), wrapping.map(str::len).sum());
    let (opening, mut body) = text.split_at(length);
    if opening.trim().is_empty() {
        return text;
    }
    if opening.contains("```") {
        body = body.trim_end().trim_end_matches("```");
    }
    ("\n".repeat(lines) + body).into()
}

/// The keys of a file's outermost object that tell its format.
#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(field_identifier, rename_all = "camelCase")]
enum TopKey {
    Roots,
    Sidebar,
    Root,
    Children,
    #[serde(alias = "type", alias = "typeCode")]
    Guid,
    #[serde(other)]
    Other,
}

fn parse_json_object(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    let first = serde_json::Deserializer::from_str(text).into_iter().next();
    let keys: HashMap<TopKey, IgnoredAny> =
        first.ok_or_else(unrecognized)?.map_err(|error| invalid_json(&error))?;
    let has = |key| keys.contains_key(&key);
    if has(TopKey::Roots) {
        chromium::parse(text, log)
    } else if has(TopKey::Sidebar) {
        arc::parse(text, log)
    } else if has(TopKey::Root) || (has(TopKey::Children) && has(TopKey::Guid)) {
        firefox_backup::parse(text, log)
    } else {
        json_list::parse(text, log)
    }
}

/// Unpacks Firefox's `.jsonlz4`. After its magic bytes come the unpacked size and one LZ4 block.
fn unpack(packed: &[u8]) -> Result<Vec<u8>, Failure> {
    let damaged = || corrupt("its compressed data is damaged");
    let (size, block) = lz4_flex::block::uncompressed_size(packed).map_err(|_| damaged())?;
    if size as u64 > MAX_UNPACKED_BYTES {
        return Err(too_large("it unpacks to more than 64 MiB"));
    }
    // LZ4 cannot shrink anything more than 255 times, so a larger size is false. Do not allocate
    // it.
    if size / 255 > block.len() {
        return Err(damaged());
    }
    lz4_flex::block::decompress(block, size).map_err(|_| damaged())
}

fn unicode_text<'a>(bytes: &'a [u8], log: &mut ParseLog) -> Cow<'a, str> {
    encoding::whole_surrogates(logged(encoding::unicode(bytes), log))
}

fn logged<'a>(decoded: encoding::Decoded<'a>, log: &mut ParseLog) -> Cow<'a, str> {
    if let Some(doubt) = decoded.doubt {
        log.warn(doubt.to_string());
    }
    decoded.text
}

fn with_unix_line_ends(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    text.replace("\r\n", "\n").replace('\r', "\n").into()
}

/// The line that holds the byte at `offset`, as a warning names it.
fn line_at(text: &str, offset: usize) -> String {
    format!("line {}", encoding::line_number(&text.as_bytes()[..offset.min(text.len())]))
}

pub fn unrecognized() -> Failure {
    refused(
        "it is in no format that can be read. These are: bookmarks HTML, XBEL, a browser's own \
         file or backup, JSON or CSV with URLs, Markdown, org-mode, Delicious XML, a list of URLs, \
         and a ZIP or folder of exports or shortcuts",
    )
}

fn holds_passwords() -> Failure {
    refused("it holds passwords, so none of it was read; name a file of bookmarks that has none")
}

pub fn too_deep() -> Failure {
    too_large(format!("its folders nest more than {MAX_DEPTH} deep; flatten them and try again"))
}

fn corrupt(cause: &str) -> Failure {
    let advice = "export the bookmarks again, or start the browser so that it rewrites the file";
    Failure::new(Reason::Corrupt, format!("{cause}; {advice}"))
}

fn invalid_json(error: &serde_json::Error) -> Failure {
    let what = if error.is_eof() { "ends early" } else { "is not valid" };
    corrupt(&format!("its JSON {what} at line {}, column {}", error.line(), error.column()))
}
