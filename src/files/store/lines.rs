//! Streams state.json, which is ordinary JSON laid out with one item on each line:
//!
//! ```text
//! {"version":3,"revision":7,...,"items":{
//! "<id>":{...},
//! "<id>":{...}
//! }}
//! ```
//!
//! A load decodes a block of lines at a time. A save encodes the items that changed, and copies the
//! other lines from the old file. So neither ever holds the whole text in memory.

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

/// `None` if the file has another layout or version, or any fault. The caller then decodes it
/// whole, which either succeeds or says what is wrong.
pub fn read(file: impl Read + Send) -> Option<(State, Lines)> {
    let mut input = BufReader::new(file);
    let (text, offset) = first_line(&mut input)?;
    let header = decode::header(&text)?;
    drop(text);
    let rest = Mutex::new(Rest { input, offset });
    let (some, others) = both(|| decode_blocks(&rest), || decode_blocks(&rest));
    let mut blocks: Vec<_> = some?.into_iter().chain(others?).collect();
    blocks.sort_by_key(|block| block.ends[0]);
    // The closing line must be there, and nothing may follow it.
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

/// Reads the known sources from the first line alone. `None` if the file has another layout.
pub fn read_known_sources(file: impl Read) -> Option<Vec<KnownSource>> {
    decode::known_sources(&first_line(&mut BufReader::new(file))?.0)
}

/// The first line with `}}` added to make it valid JSON, and the line's length in the file.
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
    /// Fills `bytes` with whole lines, up to one that ends in a comma or to the end of the file.
    /// Returns the offset in the file at which they start.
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

        // An item keeps its position for good, so its old line can be copied unless it has changed.
        // The old last line has no comma, so it is always encoded again.
        let reusable = self.0.len().saturating_sub(2);
        let old = if reusable > 0 { Some(File::open(old)?) } else { None };
        let edited = state.changed_items().take_while(|position| *position < reusable);
        let to_encode: Vec<_> = edited.chain(reusable..count).collect();
        let encoded = to_encode
            .chunks(LINES_AT_ONCE)
            .flat_map(|some| map_in_halves(some, |position| encode(state.item(*position))));
        for (&position, line) in to_encode.iter().zip(encoded) {
            let written = starts.len() - 1;
            if written < position
                && let Some(old) = &old
            {
                copy_lines(old, &self.0[written..=position], out, &mut starts)?;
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

/// One item's line, without its ending: `"<id>":{...}`.
fn encode(item: &Item) -> serde_json::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(USUAL_LINE_BYTES);
    serde_json::to_writer(&mut line, &item.id)?;
    line.push(b':');
    serde_json::to_writer(&mut line, &ItemRecord::of(item))?;
    Ok(line)
}

/// Copies a run of lines from the old file. `bounds` has the offset of each line there, and of the
/// end of the last. Their new ends are added to `starts`.
fn copy_lines(
    mut old: &File,
    bounds: &[u64],
    // With `dyn`, `io::copy` fills the writer's buffer, and does not flush it for every run.
    out: &mut dyn Write,
    starts: &mut Vec<u64>,
) -> io::Result<()> {
    let (from, to) = (bounds[0], bounds[bounds.len() - 1]);
    old.seek(SeekFrom::Start(from))?;
    if io::copy(&mut old.take(to - from), out)? < to - from {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let now_from = starts[starts.len() - 1];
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
