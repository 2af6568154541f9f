//! One tracked link, and what its history says about it.
//!
//! A history only grows. An undo removes nothing: it is a further event, which names the event that
//! it takes back. The events that no undo has taken back are said to **stand**.
//!
//! ```text
//! index  layer    by      undoes   stands
//! 0      inbox    system           yes
//! 1      pending  drip             yes
//! 2      lapsed   user             no
//! 3      pending  user    2        (an undo is never listed as standing)
//! ```
//!
//! A further event that undoes 3 would make the drop at 2 stand again.

use super::BatchId;
use super::changes::{Changes, DropReason};
use super::item_source::{ItemId, ItemSource};
use crate::model::tree::Metadata;
use crate::model::{DAY_MS, FolderPath, SourceId, Text, Timestamp, UnknownFields, named_enum};

/// A little over a year. An end date further off than this can only come from a wrong clock.
const LONGEST_WATCH_MS: i64 = 368 * DAY_MS;

named_enum! {
    Layer {
        Inbox = "inbox",
        Pending = "pending",
        Watching = "watching",
        Kept = "kept",
        Lapsed = "lapsed",
    }
}

named_enum! {
    LapsedBy { Drop = "drop", Expiry = "expiry" }
}

named_enum! {
    /// Who a caller says is deciding. The server cannot verify it.
    Actor { User = "user", Ai = "ai" }
}

/// Who or what caused an event.
#[derive(Clone, Debug, PartialEq)]
pub enum By {
    /// A tool call, with the actor that it named, if any.
    Caller(Option<Actor>),
    Drip,
    Expiry,
    /// The server itself, as when it takes a link in or corrects a wrong clock.
    System,
    /// A name that another program stored.
    Other(Text),
}

impl By {
    pub const NAMES: &[&str] = &["user", "ai", "mcp-client", "drip", "expiry", "system"];

    pub fn named(name: &str) -> By {
        match name {
            "system" => By::System,
            "drip" => By::Drip,
            "expiry" => By::Expiry,
            "mcp-client" => By::Caller(None),
            _ => Actor::named(name).map_or_else(|| By::Other(name.into()), |a| By::Caller(Some(a))),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            By::Caller(claim) => claim.map_or("mcp-client", Actor::name),
            By::Drip => "drip",
            By::Expiry => "expiry",
            By::System => "system",
            By::Other(name) => name,
        }
    }
}

/// One URL with its verdict and history, however many times it is bookmarked.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: ItemId,
    pub url: Text,
    /// The URL, if no source gives a title.
    pub title: Text,
    pub folder: Option<FolderPath>,
    pub sources: Vec<ItemSource>,
    /// The earliest date on which a source says that it was bookmarked.
    pub added_at: Option<Timestamp>,
    pub layer: Layer,
    /// When the timer of its layer started. That is the time of the latest event, unless `clock`
    /// has corrected it.
    pub entered_at: Timestamp,
    pub history: Vec<Event>,
    pub note: Option<Text>,
    /// No source holds the link any more. `sources` then says where it last was.
    pub source_gone: bool,
    /// Boxed, because most items have none.
    pub changes: Option<Box<Changes>>,
    pub unknown: UnknownFields,
}

/// One move of an item into a layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub layer: Layer,
    pub at: Timestamp,
    pub by: By,
    /// Boxed, because most events have none.
    pub detail: Option<Box<EventDetail>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventDetail {
    pub note: Option<Text>,
    pub batch: Option<BatchId>,
    /// When the watch that this event begins is to end.
    pub until: Option<Timestamp>,
    /// The index of the earlier event that this one takes back, along with all events in between.
    pub undoes: Option<usize>,
    /// The item's note just before this event. Stored only if it differs from what the earlier
    /// events imply.
    pub note_before: Option<Option<Text>>,
    /// A stored event id that is not `<item id>#<index>`.
    pub odd_id: Option<Text>,
    pub unknown: UnknownFields,
}

impl Event {
    pub fn new(layer: Layer, at: Timestamp, by: By) -> Event {
        Event { layer, at, by, detail: None }
    }

    pub fn note(&self) -> Option<&Text> {
        self.detail.as_ref()?.note.as_ref()
    }

    pub fn batch(&self) -> Option<&BatchId> {
        self.detail.as_ref()?.batch.as_ref()
    }

    pub fn undoes(&self) -> Option<usize> {
        self.detail.as_ref()?.undoes
    }

    pub(super) fn odd_id(&self) -> Option<&str> {
        self.detail.as_ref()?.odd_id.as_deref()
    }

    /// Whether the event is a caller's keep, watch or drop.
    fn is_decision(&self) -> bool {
        matches!(self.by, By::Caller(_)) && !matches!(self.layer, Layer::Inbox | Layer::Pending)
    }
}

impl Item {
    pub fn event_id(&self, index: usize) -> String {
        let odd = self.history.get(index).and_then(Event::odd_id);
        odd.map_or_else(|| format!("{}#{index}", self.id.0), |id| id.to_string())
    }

    pub fn is_in(&self, source: &SourceId) -> bool {
        self.sources.iter().any(|entry| entry.source == *source)
    }

    pub fn latest_index(&self) -> usize {
        self.history.len().saturating_sub(1)
    }

    /// The events that no undo has taken back, newest first.
    pub fn standing_events(&self) -> impl Iterator<Item = (usize, &Event)> {
        self.standing_before(self.history.len())
    }

    /// Whether the item is as event `index` left it, because every later event has been taken back.
    /// After a watch, a keep and an undo of the keep, the watch is in effect again.
    pub fn is_in_effect(&self, index: usize) -> bool {
        let newest = |end| self.standing_before(end).next().map(|(standing, _)| standing);
        newest(index + 1) == newest(self.history.len())
    }

    /// The latest event that undid event `index`.
    pub fn undo_of(&self, index: usize) -> Option<usize> {
        let undo = self.history.iter().rposition(|event| event.undoes() == Some(index))?;
        (undo > index).then_some(undo)
    }

    /// Whether event `index` has been undone, and not redone since. A save is undone by dropping
    /// the link, so that drop counts too.
    pub fn is_taken_back(&self, index: usize) -> bool {
        let undos = std::iter::successors(self.undo_of(index), |at| self.undo_of(*at));
        let is_unsaved = self.is_save(index) && self.drop_reason() == Some(DropReason::Unsaved);
        undos.count() % 2 == 1 || is_unsaved
    }

    /// The events that stood when the history had `end` events, newest first.
    fn standing_before(&self, mut end: usize) -> impl Iterator<Item = (usize, &Event)> {
        std::iter::from_fn(move || {
            loop {
                end = end.checked_sub(1)?;
                match self.history[end].undoes() {
                    // `min` keeps an edited file from sending us forward, and so round in a circle.
                    Some(undone) => end = undone.min(end),
                    None => return Some((end, &self.history[end])),
                }
            }
        })
    }

    /// The keep, watch or drop that explains where the item is now.
    pub fn standing_decision(&self) -> Option<&Event> {
        let (_, event) = self.standing_events().next()?;
        (event.is_decision() && event.layer == self.layer).then_some(event)
    }

    /// Why the item is lapsed, if it is. Only a recorded decision counts as a drop. Anything else
    /// counts as a time-out, which is no verdict.
    pub fn lapsed_by(&self) -> Option<LapsedBy> {
        match self.layer {
            Layer::Lapsed if self.standing_decision().is_some() => Some(LapsedBy::Drop),
            Layer::Lapsed => Some(LapsedBy::Expiry),
            _ => None,
        }
    }

    /// The drop or time-out that explains why the item is lapsed.
    pub fn lapse_event(&self) -> Option<usize> {
        let (index, event) = self.standing_events().next()?;
        (self.layer == Layer::Lapsed && event.layer == Layer::Lapsed).then_some(index)
    }

    /// The drops and time-outs whose copies are still to be removed.
    ///
    /// One is the event by which the item is lapsed now. The others are earlier drops that nobody
    /// took back. Say a link is dropped and later bookmarked again, so that the drip brings it up
    /// once more. The new copy awaits a decision, but the old copy stays dropped. The same holds if
    /// the link came up because another link was given its URL.
    pub fn lapses_in_force(&self) -> impl Iterator<Item = usize> {
        let pairs = self.standing_events().zip(self.standing_events().skip(1));
        let saved_again = pairs.filter(|((next_index, next), (_, event))| {
            let came_up_again = next.by == By::Drip || self.joins().contains(next_index);
            came_up_again && event.layer == Layer::Lapsed && event.is_decision()
        });
        self.lapse_event().into_iter().chain(saved_again.map(|(_, (index, _))| index))
    }

    pub fn latest_watch(&self) -> Option<usize> {
        self.history.iter().rposition(|event| event.layer == Layer::Watching)
    }

    /// The end date that the current watch was given, if any. The date is ignored if an undo has
    /// brought the watch back after it, or if a wrong clock put it over a year ahead.
    pub fn watched_until(&self) -> Option<Timestamp> {
        if self.layer != Layer::Watching {
            return None;
        }
        let (_, event) = self.standing_events().next()?;
        let possible = self.entered_at..self.entered_at.plus(LONGEST_WATCH_MS);
        event.detail.as_ref()?.until.filter(|until| possible.contains(until))
    }

    /// The note that the item had just before event `index`: that of the latest event with a note,
    /// skipping the events that had been undone.
    pub fn note_before(&self, mut index: usize) -> Option<Text> {
        loop {
            let recorded = self.history.get(index).and_then(|event| event.detail.as_ref());
            if let Some(note) = recorded.and_then(|detail| detail.note_before.as_ref()) {
                return note.clone();
            }
            index = index.checked_sub(1)?;
            let previous = &self.history[index];
            match (previous.undoes(), previous.note()) {
                (Some(undone), _) => index = undone.min(index),
                (None, Some(note)) => return Some(note.clone()),
                (None, None) => {}
            }
        }
    }

    /// Appends an event, and updates the layer, timer and note to match. This is the only way that
    /// a history grows.
    pub(super) fn record(&mut self, mut event: Event) {
        if self.note != self.note_before(self.history.len()) {
            event.detail.get_or_insert_default().note_before = Some(self.note.clone());
        }
        self.layer = event.layer;
        self.entered_at = event.at;
        // Most histories stay short, so spare capacity in each would waste much memory.
        self.history.reserve_exact(1);
        self.history.push(event);
        self.note = self.note_before(self.history.len());
    }

    /// The title as a browser would hold it, which is empty for an untitled link.
    pub fn browser_title(&self) -> Text {
        if self.title == self.url { Text::default() } else { self.title.clone() }
    }

    pub fn source_metadata(&self) -> impl Iterator<Item = &Metadata> {
        self.sources.iter().filter_map(|entry| entry.metadata.as_deref())
    }

    /// The folders in which one of the item's sources has it. `None` stands for no folder.
    pub fn folders_in<'a>(&'a self, entry: &'a ItemSource) -> &'a [Option<FolderPath>] {
        match &*entry.folders {
            [] => std::slice::from_ref(&self.folder),
            folders => folders,
        }
    }

    /// Every folder that the link is in, in any source, perhaps with repeats.
    pub fn all_folders(&self) -> impl Iterator<Item = Option<&FolderPath>> {
        let further = self.sources.iter().flat_map(|entry| &entry.folders);
        std::iter::once(&self.folder).chain(further).map(Option::as_ref)
    }
}
