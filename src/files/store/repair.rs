//! `--repair`: builds a sound state from the items that are still whole in a damaged state.json,
//! and takes the others from the backup. The damaged file is copied aside before it is replaced.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::de::IgnoredAny;

use super::conflicting_files::leading_number;
use super::decode::{self, Pool};
use super::lines::Lines;
use super::{MAX_STATE_BYTES, Store, StoreError, VERSION};
use crate::collection::lifecycle::repair::{make_consistent, mark_drops_from_backup};
use crate::collection::lifecycle::state::Header;
use crate::collection::lifecycle::{Item, ItemId, State};
use crate::files::disk::write::{self, NewFile, Sink};
use crate::files::disk::{self, encoding};
use crate::model::Timestamp;
use crate::model::threads::halves;

pub struct Repaired {
    /// How many items were whole in state.json itself.
    pub whole: usize,
    pub from_backup: usize,
    /// How many items from the backup are dropped, although the lost change may have undone that.
    pub dropped_in_backup: usize,
    /// The latest batch. `None` if the file's own header is lost, or lists no batch.
    pub last_change: Option<LastChange>,
    /// The copies that were made of the files as they were.
    pub set_aside: Vec<PathBuf>,
}

pub struct LastChange {
    pub tool: String,
    pub count: usize,
    /// How many of the batch's `count` items still have its event.
    pub kept: usize,
}

impl LastChange {
    fn of(state: &State) -> Option<LastChange> {
        let batch = state.header.batches.last()?;
        let kept = state.items().iter().filter(|item| item.event_of(&batch.batch_id).is_some());
        Some(LastChange { tool: batch.tool.clone(), count: batch.count, kept: kept.count() })
    }
}

/// What has been rescued so far.
#[derive(Default)]
struct Salvage {
    header: Option<Header>,
    items: Vec<Item>,
    ids: HashSet<ItemId>,
}

impl Store {
    /// `None` if the state is sound.
    pub fn repair(&mut self, now: Timestamp) -> Result<Option<Repaired>, StoreError> {
        self.refuse_out_of_reach()?;
        let (file, backup) = (write::through_links(&self.file()), self.backup());
        if !file.exists() && !backup.exists() {
            return Ok(None);
        }
        let _lock = self.lock().map_err(|error| self.unsaved(error))?;
        let mut salvage = Salvage::default();
        if let Some(text) = text_of(&file)? {
            // A check of the syntax alone finds most damage, in a fraction of the time.
            if serde_json::from_str::<IgnoredAny>(&text).is_ok() {
                match decode::whole(&text, &file) {
                    Ok(_) => return Ok(None),
                    Err(newer @ StoreError::Newer { .. }) => return Err(newer),
                    Err(_) => {}
                }
            }
            salvage.add(&text, &file);
        }
        let (whole, has_own_header) = (salvage.items.len(), salvage.header.is_some());
        salvage.add(&text_of(&backup)?.unwrap_or_default(), &backup);
        if salvage.items.is_empty() {
            return Err(StoreError::NothingWhole { file });
        }
        let mut state = State::new(salvage.header.unwrap_or_default(), salvage.items);
        make_consistent(&mut state, has_own_header);
        let last_change = if has_own_header { LastChange::of(&state) } else { None };
        let is_last_change_whole = last_change.as_ref().is_some_and(|it| it.kept >= it.count);
        let dropped_in_backup =
            if is_last_change_whole { 0 } else { mark_drops_from_backup(&mut state, whole) };
        // A state that has its own header keeps its revision. It may be an older state that was put
        // back, which `has_newer_backup` must still be able to notice.
        if !has_own_header {
            state.header.revision = state.header.revision.saturating_add(1);
        }

        let replace = || {
            let mut set_aside = Vec::from_iter(self.copy_aside(&file, "damaged", now)?);
            // Without the header, nothing shows that the backup is older than the rescued items.
            if !has_own_header && whole > 0 {
                set_aside.extend(self.copy_aside(&backup, "backup", now)?);
            }
            let fill = |sink: &mut Sink| Lines::default().write(sink, &state, &file).map(drop);
            NewFile::beside(&file, fill)?.replace(&file).map(|()| set_aside)
        };
        let set_aside = replace().map_err(|error| self.unsaved(error))?;
        let from_backup = state.items().len() - whole;
        Ok(Some(Repaired { whole, from_backup, dropped_in_backup, last_change, set_aside }))
    }

    /// Copies `file` to a name such as `damaged-2026-01-05.json`. `None` if it does not exist.
    fn copy_aside(&self, file: &Path, stem: &str, now: Timestamp) -> io::Result<Option<PathBuf>> {
        let Some(mut old) = disk::if_present(disk::open_regular(file))? else { return Ok(None) };
        let copy = NewFile::beside(&self.file(), |sink| io::copy(&mut old, sink).map(drop))?;
        copy.claim([self.free_name(&format!("{stem}-{}", now.day()))]).map(Some)
    }
}

/// The file's text, or `None` if it does not exist. Bytes that are not UTF-8 become NUL, which is
/// never valid JSON. So the item that holds them counts as damaged, and the others can be read.
fn text_of(file: &Path) -> Result<Option<String>, StoreError> {
    if let Some(version) = leading_number(file, "\"version\":").filter(|it| *it > VERSION) {
        return Err(StoreError::Newer { file: file.into(), version });
    }
    let bytes = disk::if_present(disk::read(file, MAX_STATE_BYTES))
        .map_err(|cause| StoreError::OutOfReach { file: file.into(), cause })?;
    let Some(bytes) = bytes else { return Ok(None) };
    if let Ok(text) = encoding::exactly(&bytes) {
        return Ok(Some(encoding::whole_surrogates(text).into()));
    }
    let spoilt = |chunk: std::str::Utf8Chunk| if chunk.invalid().is_empty() { "" } else { "\0" };
    Ok(Some(bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), spoilt(chunk)]).collect()))
}

impl Salvage {
    /// Takes from the text of `file` the header and the items that are still lacking.
    fn add(&mut self, text: &str, file: &Path) {
        if self.header.is_none()
            && let Some((start, _)) = text.split_once("\"items\":")
        {
            let without_items = decode::whole(&format!("{start}\"items\":{{}}}}"), file);
            self.header = without_items.ok().map(|state| state.header);
        }
        let (earlier, later) = halves(text.len(), |half| whole_items(text, half, &self.ids));
        for item in earlier.into_iter().chain(later) {
            if self.ids.insert(item.id.clone()) {
                self.items.push(item);
            }
        }
    }
}

/// The whole items whose records open within `part` of the text, except those already `known`.
/// Damage may have broken the lines, so every `"key":{` is tried as the start of an item.
fn whole_items(text: &str, part: Range<usize>, known: &HashSet<ItemId>) -> Vec<Item> {
    let (mut items, mut pool, mut done) = (Vec::new(), Pool::default(), 0);
    let braces = memchr::memchr_iter(b'{', &text.as_bytes()[part.clone()]);
    for brace in braces.map(|at| part.start + at) {
        if brace >= done
            && let Some(before) = text[..brace].trim_end().strip_suffix("\":")
            && let Some((earlier, key)) = before.rsplit_once('"')
            && key != "items"
            && !known.contains(key)
            && let Some((item, length)) = decode::leading_entry(&text[earlier.len()..], &mut pool)
        {
            items.push(item);
            done = earlier.len() + length;
        }
    }
    items
}
