//! The file's layout: a header line, one item a line, a closing line.
//!
//! It lets a load stream the file, and a save copy the lines of unchanged items from the
//! file before it, so neither holds the whole text and only changed items are serialised.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Mutex;

use foldhash::{HashSet, HashSetExt};

use super::MAX_STATE_BYTES;
use super::decode::{self, Pool};
use super::record::{FileRecord, ItemRecord};
use crate::collection::lifecycle::{Item, State};
use crate::model::source::KnownSource;
use crate::model::threads::{both, map_in_halves};

const ITEMS_OPEN: &str = ",\"items\":{\n";
const ITEMS_CLOSE: &str = "}}\n";
/// A longer line means another layout, which is better read whole.
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 64 << 20;
const USUAL_LINE_BYTES: usize = 640;
const LINES_AT_ONCE: usize = 4096;
/// Small in tests, so that their few items span several blocks.
const BLOCK_BYTES: u64 = if cfg!(any(test, fuzzing)) { 1000 } else { 1 << 17 };

/// Where each item's line starts in the file, and where the last one ends.
/// Empty if the file has another layout.
#[derive(Default)]
pub struct Lines(Vec<u64>);

/// `None` if the file has another layout or version, or any fault. Reading it whole then
/// either succeeds or explains.
pub fn read(file: impl Read + Send) -> Option<(State, Lines)> {
    let mut input = BufReader::new(file);
    let (text, offset) = first_line(&mut input)?;
    let header = decode::header(&text)?;
    drop(text);
    let rest = Mutex::new(Rest { input, offset });
    let (some, others) = both(|| decode_blocks(&rest), || decode_blocks(&rest));
    let mut blocks: Vec<_> = some?.into_iter().chain(others?).collect();
    blocks.sort_by_key(|block| block.ends[0]);
    if blocks.iter().position(|block| block.closes_file)? + 1 < blocks.len() {
        return None;
    }

    let mut items = Vec::with_capacity(blocks.iter().map(|block| block.items.len()).sum());
    let mut starts = vec![offset];
    for block in blocks {
        items.extend(block.items);
        starts.extend(block.ends);
    }
    let mut ids = HashSet::with_capacity(items.len());
    let is_each_once = items.iter().all(|item| ids.insert(&*item.id.0));
    is_each_once.then(|| (State::new(header, items), Lines(starts)))
}

/// From the first line alone. `None` if the file has another layout.
pub fn read_known_sources(file: impl Read) -> Option<Vec<KnownSource>> {
    decode::known_sources(&first_line(&mut BufReader::new(file))?.0)
}

/// The first line, closed as a file with no items, and its length in the file.
fn first_line(input: &mut impl BufRead) -> Option<(String, u64)> {
    let mut line = String::new();
    let length = input.take(MAX_HEADER_BYTES).read_line(&mut line).ok()?;
    line.ends_with(ITEMS_OPEN).then(|| (line + ITEMS_CLOSE, length as u64))
}

/// What is left of the file. Two threads take turns at it, a block of lines at a time.
struct Rest<R> {
    input: BufReader<R>,
    offset: u64,
}

/// One or more items, and where each one's line ends in the file.
struct Block {
    items: Vec<Item>,
    ends: Vec<u64>,
    closes_file: bool,
}

impl<R: Read> Rest<R> {
    /// Fills `bytes` up to the end of a line that has a comma, or of the file. Returns their offset.
    fn next_block(&mut self, bytes: &mut Vec<u8>) -> Option<u64> {
        bytes.clear();
        let mut input = self.input.by_ref().take(MAX_LINE_BYTES);
        input.by_ref().take(BLOCK_BYTES).read_to_end(bytes).ok()?;
        while !bytes.ends_with(b",\n") && input.read_until(b'\n', bytes).ok()? > 0 {}
        let start = self.offset;
        self.offset += bytes.len() as u64;
        Some(start)
    }
}

fn decode_blocks(rest: &Mutex<Rest<impl Read>>) -> Option<Vec<Block>> {
    let (mut blocks, mut bytes, mut pool) = (Vec::new(), Vec::new(), Pool::default());
    loop {
        let offset = rest.lock().ok()?.next_block(&mut bytes)?;
        if bytes.is_empty() {
            return Some(blocks);
        }
        blocks.push(decode_block(str::from_utf8(&bytes).ok()?, offset, &mut pool)?);
    }
}

fn decode_block(text: &str, mut offset: u64, pool: &mut Pool) -> Option<Block> {
    let before_close = text.strip_suffix(ITEMS_CLOSE);
    let closes_file = before_close.is_some();
    let mut lines = before_close.unwrap_or(text).split_inclusive('\n').peekable();
    let (mut items, mut ends) = (Vec::new(), Vec::new());
    while let Some(line) = lines.next() {
        let ending = if closes_file && lines.peek().is_none() { "\n" } else { ",\n" };
        items.push(decode::entry(line.strip_suffix(ending)?, pool)?);
        offset += line.len() as u64;
        ends.push(offset);
    }
    (!items.is_empty()).then_some(Block { items, ends, closes_file })
}

impl Lines {
    /// Writes `state` and returns its new lines. `old` is the file that `self` describes.
    pub fn write(&self, out: &mut impl Write, state: &State, old: &Path) -> io::Result<Lines> {
        let empty = FileRecord::of(state.header.clone(), serde_json::Map::new());
        let mut opening = serde_json::to_string(&empty)?;
        opening.replace_range(opening.len() - "}}".len().., "\n");
        out.write_all(opening.as_bytes())?;
        let count = state.items().len();
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(opening.len() as u64);

        // The old last line has no comma, so it is always written anew.
        let reusable = self.0.len().saturating_sub(2);
        let mut old = (reusable > 0).then(|| File::open(old)).transpose()?;
        let edited = state.changed_items().take_while(|position| *position < reusable);
        let anew: Vec<_> = edited.chain(reusable..count).collect();
        let encoded = anew
            .chunks(LINES_AT_ONCE)
            .flat_map(|some| map_in_halves(some, |position| encode(state.item(*position))));
        for (&position, line) in anew.iter().zip(encoded) {
            if let Some(old) = old.as_mut().filter(|_| starts.len() <= position) {
                copy_lines(old, &self.0[starts.len() - 1..=position], out, &mut starts)?;
            }
            let mut line = line?;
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

/// `"<id>":{...}`.
fn encode(item: &Item) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
    serde_json::to_writer(&mut line, &item.id)?;
    line.push(b':');
    serde_json::to_writer(&mut line, &ItemRecord::of(item))?;
    Ok(line)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collection::lifecycle::scenario::{Scenario, link};

    #[test]
    fn a_state_too_large_to_open_again_is_not_written() {
        let mut state = Scenario::with([link("a"), link("b")]).state;
        state.commit();
        let old = tempfile::NamedTempFile::new().unwrap();
        old.as_file().set_len(MAX_STATE_BYTES).unwrap();
        let save = |first_line_bytes| {
            Lines(vec![0, first_line_bytes, MAX_STATE_BYTES]).write(
                &mut io::sink(),
                &state,
                old.path(),
            )
        };
        assert!(save(1000).is_ok());
        let refusal = save(MAX_STATE_BYTES - 10).err().map(|error| error.kind());
        assert_eq!(refusal, Some(io::ErrorKind::FileTooLarge));
    }
}
