//! The file's layout, one item a line, and a cache of those lines so that a save
//! serialises only the items that changed.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use super::encode::{StoredItem, encode_header};
use crate::lifecycle::State;
use crate::lifecycle::state::Header;

const ITEMS_OPEN: &str = ",\"items\":{";
const ITEMS_CLOSE: &str = "\n}}\n";

/// One for each item, or fewer if the file had another layout.
#[derive(Default)]
pub struct Lines(Vec<Line>);

/// `,\n"<id>":{...}`, within the text that it was read from or written to. The first
/// line's comma is never written, so there it may be any byte.
struct Line {
    buffer: Arc<Vec<u8>>,
    range: Range<usize>,
}

impl Lines {
    /// The lines of `text`, which `state` was parsed from, if it has our layout.
    pub fn of_file(text: String, state: &State) -> Lines {
        let ranges = item_ranges(&text, state).unwrap_or_default();
        let buffer = Arc::new(text.into_bytes());
        Lines(ranges.into_iter().map(|range| Line { buffer: buffer.clone(), range }).collect())
    }

    /// Serialises the items that changed or have no line yet.
    pub fn refresh(&mut self, state: &State) -> io::Result<()> {
        let cached = self.0.len();
        let edited = state.changed_items().take_while(|position| *position < cached);
        let mut buffer = Vec::new();
        let mut ranges = Vec::new();
        for position in edited.chain(cached..state.items().len()) {
            let (item, start) = (state.item(position), buffer.len());
            buffer.extend_from_slice(b",\n");
            serde_json::to_writer(&mut buffer, &item.id)?;
            buffer.push(b':');
            serde_json::to_writer(&mut buffer, &StoredItem::of(item))?;
            ranges.push((position, start..buffer.len()));
        }
        buffer.shrink_to_fit();
        let buffer = Arc::new(buffer);
        for (position, range) in ranges {
            let line = Line { buffer: buffer.clone(), range };
            match self.0.get_mut(position) {
                Some(old) => *old = line,
                None => self.0.push(line),
            }
        }
        Ok(())
    }

    pub fn write_file(&self, out: &mut impl Write, header: &Header) -> io::Result<()> {
        let header = encode_header(header)?;
        write!(out, "{}{ITEMS_OPEN}", &header[..header.len() - "}".len()])?;
        let adjoin =
            |a: &Line, b: &Line| Arc::ptr_eq(&a.buffer, &b.buffer) && a.range.end == b.range.start;
        for (index, run) in self.0.chunk_by(adjoin).enumerate() {
            let start = run[0].range.start + usize::from(index == 0);
            out.write_all(&run[0].buffer[start..run[run.len() - 1].range.end])?;
        }
        out.write_all(ITEMS_CLOSE.as_bytes())
    }
}

/// JSON has no raw line break inside a string, so if each line opens with its own item's
/// key, and no line is left over, each line is exactly that item.
fn item_ranges(text: &str, state: &State) -> Option<Vec<Range<usize>>> {
    let mut lines = text.strip_suffix(ITEMS_CLOSE)?.split('\n');
    let mut offset = lines.next().filter(|header| header.ends_with(ITEMS_OPEN))?.len();
    let mut ranges = Vec::with_capacity(state.items().len());
    for (position, item) in state.items().iter().enumerate() {
        let line = lines.next()?;
        let is_last = position + 1 == state.items().len();
        let entry = if is_last { line } else { line.strip_suffix(',')? };
        let record = entry.strip_prefix('"')?.strip_prefix(&*item.id.0)?.strip_prefix("\":")?;
        // Only the last line could also close `items` and go on with other fields.
        if is_last && serde_json::from_str::<serde::de::IgnoredAny>(record).is_err() {
            return None;
        }
        ranges.push(offset - 1..offset + 1 + entry.len());
        offset += 1 + line.len();
    }
    lines.next().is_none().then_some(ranges)
}
