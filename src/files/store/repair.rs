//! Making a sound state of what is whole in a damaged one, and of its backup.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use serde::de::IgnoredAny;

use super::conflicting_files::leading_number;
use super::decode::{self, DecodeError, Pool};
use super::lines::Lines;
use super::{MAX_STATE_BYTES, Store, StoreError, VERSION};
use crate::collection::lifecycle::repair::{make_consistent, mark_drops_from_backup};
use crate::collection::lifecycle::state::Header;
use crate::collection::lifecycle::{Item, ItemId, State};
use crate::files::disk::write::{self, NewFile, Sink};
use crate::files::disk::{self, encoding};
use crate::model::Timestamp;
use crate::model::threads::{both, halves};

pub struct Repaired {
    pub whole: usize,
    pub from_backup: usize,
    /// How many of those are dropped, though the change that was lost may have undone that.
    pub dropped_in_backup: usize,
    /// `None` if the file's own header is lost, or lists none.
    pub last_change: Option<LastChange>,
    pub set_aside: Vec<PathBuf>,
}

pub struct LastChange {
    pub tool: String,
    pub count: usize,
    /// How many items have its event.
    pub kept: usize,
}

impl LastChange {
    fn of(state: &State) -> Option<LastChange> {
        let batch = state.header.batches.last()?;
        let kept = state.items().iter().filter(|item| item.event_of(&batch.batch_id).is_some());
        Some(LastChange { tool: batch.tool.clone(), count: batch.count, kept: kept.count() })
    }
}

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
            // Skimming finds most damage in a fraction of the time.
            match serde_json::from_str::<IgnoredAny>(&text).ok().map(|_| decode::whole(&text)) {
                Some(Ok(_)) => return Ok(None),
                Some(Err(DecodeError::Newer(version))) => {
                    return Err(StoreError::Newer { file, version });
                }
                Some(Err(DecodeError::Broken(_))) | None => salvage.add(&text),
            }
        }
        let (whole, has_own_header) = (salvage.items.len(), salvage.header.is_some());
        salvage.add(&text_of(&backup)?.unwrap_or_default());
        if salvage.items.is_empty() {
            return Err(StoreError::NothingWhole { file });
        }
        let mut state = State::new(salvage.header.unwrap_or_default(), salvage.items);
        make_consistent(&mut state, has_own_header);
        let last_change = if has_own_header { LastChange::of(&state) } else { None };
        let is_last_change_whole = last_change.as_ref().is_some_and(|it| it.kept >= it.count);
        let dropped_in_backup =
            if is_last_change_whole { 0 } else { mark_drops_from_backup(&mut state, whole) };
        // With a header of its own it may be an older state that has come back, and must look it.
        if !has_own_header {
            state.header.revision = state.header.revision.saturating_add(1);
        }

        let set_aside = || {
            let unsure_backup = (!has_own_header && whole > 0).then_some((&backup, "backup"));
            let olds = [(&file, "damaged")].into_iter().chain(unsure_backup);
            let copy = |(old, stem): (&PathBuf, &str)| {
                let fill =
                    |sink: &mut Sink| io::copy(&mut disk::open_regular(old)?, sink).map(drop);
                let name = self.free_name(&format!("{stem}-{}", now.day()));
                NewFile::beside(&self.file(), fill)?.claim([name])
            };
            olds.filter(|(old, _)| old.exists()).map(copy).collect::<io::Result<Vec<_>>>()
        };
        let replace = || {
            let fill = |sink: &mut Sink| Lines::default().write(sink, &state, &file).map(drop);
            let (set_aside, draft) = both(set_aside, || NewFile::beside(&file, fill));
            let set_aside = set_aside?;
            draft?.replace(&file).map(|()| set_aside)
        };
        let set_aside = replace().map_err(|error| self.unsaved(error))?;
        let from_backup = state.items().len() - whole;
        Ok(Some(Repaired { whole, from_backup, dropped_in_backup, last_change, set_aside }))
    }
}

/// A byte that is no text becomes one that no JSON holds, so that it spoils just its own item.
fn text_of(file: &Path) -> Result<Option<String>, StoreError> {
    if let Some(version) = leading_number(file, "\"version\":").filter(|it| *it > VERSION) {
        return Err(StoreError::Newer { file: file.into(), version });
    }
    let bytes = match disk::read(file, MAX_STATE_BYTES) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other.map_err(|cause| StoreError::OutOfReach { file: file.into(), cause })?,
    };
    if let Ok(text) = encoding::exactly(&bytes) {
        return Ok(Some(encoding::whole_surrogates(text).into()));
    }
    let spoilt =
        |chunk: std::str::Utf8Chunk<'_>| if chunk.invalid().is_empty() { "" } else { "\0" };
    Ok(Some(bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), spoilt(chunk)]).collect()))
}

impl Salvage {
    /// Takes what it still lacks. An item may start at any key, whatever the layout.
    fn add(&mut self, text: &str) {
        if self.header.is_none() {
            let start = text.split_once("\"items\":").map(|(start, _)| start);
            let state =
                start.and_then(|start| decode::whole(&format!("{start}\"items\":{{}}}}")).ok());
            self.header = state.map(|state| state.header);
        }
        let (earlier, later) = halves(text.len(), |half| whole_items(text, half, &self.ids));
        for item in earlier.into_iter().chain(later) {
            if self.ids.insert(item.id.clone()) {
                self.items.push(item);
            }
        }
    }
}

/// Those that are not `known`, and whose records open within `part` of the text.
fn whole_items(text: &str, part: Range<usize>, known: &HashSet<ItemId>) -> Vec<Item> {
    let (mut items, mut pool, mut done) = (Vec::new(), Pool::default(), 0);
    for brace in memchr::memchr_iter(b'{', &text.as_bytes()[part.clone()]).map(|at| part.start + at)
    {
        if brace >= done
            && let Some(before) = text[..brace].trim_end().strip_suffix("\":")
            && let Some((start, key)) = before.rsplit_once('"').map(|(it, key)| (it.len(), key))
            && key != "items"
            && !known.contains(key)
            && let Some((item, length)) = decode::leading_entry(&text[start..], &mut pool)
        {
            items.push(item);
            done = start + length;
        }
    }
    items
}
