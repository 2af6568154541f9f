//! The file's layout: a header line, one item a line, a closing line.
//!
//! It lets a load stream the file, and a save copy the lines of unchanged items from the
//! file before it, so neither holds the whole text and only changed items are serialised.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use foldhash::{HashSet, HashSetExt};

use super::MAX_STATE_BYTES;
use super::decode::{self, Pool};
use super::record::{FileRecord, ItemRecord};
use crate::lifecycle::state::Header;
use crate::lifecycle::{Item, State};

const ITEMS_OPEN: &str = ",\"items\":{\n";
const ITEMS_CLOSE: &str = "}}\n";
/// A longer line means another layout, which is better read whole.
const MAX_LINE_BYTES: u64 = 16 << 20;

/// Where each item's line starts in the file, and where the last one ends.
/// Empty if the file has another layout.
#[derive(Default)]
pub struct Lines(Vec<u64>);

/// `None` if the file has another layout or version, or any fault. Reading it whole then
/// either succeeds or explains.
pub fn read(file: impl Read) -> Option<(State, Lines)> {
    let mut input = BufReader::with_capacity(1 << 16, file);
    let mut line = String::new();
    let mut next = |line: &mut String| {
        line.clear();
        input.by_ref().take(MAX_LINE_BYTES).read_line(line).ok().map(|length| length as u64)
    };
    let mut starts = vec![next(&mut line)?];
    let header = header(&line)?;
    let mut items = Vec::new();
    let mut pool = Pool::default();
    let mut has_more = true;
    while has_more {
        starts.push(starts[items.len()] + next(&mut line)?);
        let entry = line.strip_suffix('\n')?;
        has_more = entry.ends_with(',');
        items.push(decode::entry(entry.strip_suffix(',').unwrap_or(entry), &mut pool)?);
    }
    next(&mut line)?;
    let mut ids = HashSet::with_capacity(items.len());
    let is_each_once = items.iter().all(|item| ids.insert(&*item.id.0));
    (is_each_once && line == ITEMS_CLOSE && next(&mut line)? == 0)
        .then(|| (State::new(header, items), Lines(starts)))
}

/// Just the first line. `None` as for `read`.
pub fn read_header(file: impl Read) -> Option<Header> {
    let mut line = String::new();
    BufReader::new(file).take(MAX_LINE_BYTES).read_line(&mut line).ok()?;
    header(&line)
}

fn header(line: &str) -> Option<Header> {
    line.ends_with(ITEMS_OPEN).then(|| decode::header(&format!("{line}{ITEMS_CLOSE}")))?
}

impl Lines {
    /// Writes `state` and returns its new lines. `old` is the file that `self` describes.
    pub fn write(&self, out: &mut impl Write, state: &State, old: &Path) -> io::Result<Lines> {
        let empty = FileRecord::of(state.header.clone(), serde_json::Map::new());
        let empty = serde_json::to_string(&empty)?;
        let opening = format!("{}\n", &empty[..empty.len() - "}}".len()]);
        out.write_all(opening.as_bytes())?;
        let count = state.items().len();
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(opening.len() as u64);

        // The old last line has no comma, so it is always written anew.
        let reusable = self.0.len().saturating_sub(2);
        let mut old = (reusable > 0).then(|| File::open(old)).transpose()?;
        let edited = state.changed_items().take_while(|position| *position < reusable);
        let mut line = Vec::new();
        for position in edited.chain(reusable..count) {
            if let Some(old) = old.as_mut().filter(|_| starts.len() <= position) {
                copy_lines(old, &self.0[starts.len() - 1..=position], out, &mut starts)?;
            }
            encode(state.item(position), &mut line)?;
            line.extend_from_slice(if position + 1 < count { b",\n" } else { b"\n" });
            out.write_all(&line)?;
            starts.push(starts[position] + line.len() as u64);
            if starts[position + 1] + ITEMS_CLOSE.len() as u64 > MAX_STATE_BYTES {
                let cause =
                    "it would grow past 1 GiB, which could not be opened again; import fewer links";
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, cause));
            }
        }
        out.write_all(ITEMS_CLOSE.as_bytes())?;
        Ok(Lines(starts))
    }
}

/// Fills `line` with `"<id>":{...}`.
fn encode(item: &Item, line: &mut Vec<u8>) -> serde_json::Result<()> {
    line.clear();
    serde_json::to_writer(&mut *line, &item.id)?;
    line.push(b':');
    serde_json::to_writer(line, &ItemRecord::of(item))
}

/// Copies the lines between the first and the last of `bounds`, and notes where each now ends.
fn copy_lines(
    old: &mut File,
    bounds: &[u64],
    out: &mut impl Write,
    starts: &mut Vec<u64>,
) -> io::Result<()> {
    let from = bounds[0];
    let to = bounds[bounds.len() - 1];
    let now_from = starts[starts.len() - 1];
    old.seek(SeekFrom::Start(from))?;
    let mut chunk = vec![0; (to - from).min(1 << 18) as usize];
    for start in (from..to).step_by(chunk.len()) {
        let part = (to - start).min(chunk.len() as u64) as usize;
        old.read_exact(&mut chunk[..part])?;
        out.write_all(&chunk[..part])?;
    }
    starts.extend(bounds[1..].iter().map(|end| end - from + now_from));
    Ok(())
}
