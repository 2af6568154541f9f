//! One tracked link, and what its history says about it.

use super::BatchId;
use super::changes::{Changes, DropReason};
use super::item_source::{ItemId, ItemSource};
use crate::model::tree::Metadata;
use crate::model::{DAY_MS, FolderPath, SourceId, Text, Timestamp, UnknownFields, named_enum};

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

#[derive(Clone, Debug, PartialEq)]
pub enum By {
    Caller(Option<Actor>),
    Drip,
    Expiry,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: ItemId,
    pub url: Text,
    pub title: Text,
    pub folder: Option<FolderPath>,
    pub sources: Vec<ItemSource>,
    pub added_at: Option<Timestamp>,
    pub layer: Layer,
    pub entered_at: Timestamp,
    pub history: Vec<Event>,
    pub note: Option<Text>,
    pub source_gone: bool,
    /// Boxed, because most items have none.
    pub changes: Option<Box<Changes>>,
    pub unknown: UnknownFields,
}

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
    /// When the watch that it begins is to end.
    pub until: Option<Timestamp>,
    /// The earlier event that this one takes back.
    pub undoes: Option<usize>,
    /// The item's note just before, where the history alone would not tell it.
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

    fn is_decision(&self) -> bool {
        matches!(self.by, By::Caller(_)) && !matches!(self.layer, Layer::Inbox | Layer::Pending)
    }
}

impl Item {
    pub fn event_id(&self, index: usize) -> String {
        let odd = self.history.get(index).and_then(|event| event.detail.as_ref()?.odd_id.as_ref());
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

    /// Whether the item is as event `index` left it: all that followed has been taken back.
    pub fn is_in_effect(&self, index: usize) -> bool {
        let newest = |end| self.standing_before(end).next().map(|(standing, _)| standing);
        newest(index + 1) == newest(self.history.len())
    }

    /// The latest event that undid event `index`.
    pub fn undo_of(&self, index: usize) -> Option<usize> {
        self.history
            .iter()
            .rposition(|event| event.undoes() == Some(index))
            .filter(|at| *at > index)
    }

    /// Whether an undo of it still stands. Undoing a save is a drop.
    pub fn is_taken_back(&self, index: usize) -> bool {
        let undos = std::iter::successors(self.undo_of(index), |at| self.undo_of(*at));
        let is_save = || self.changes.iter().any(|changes| changes.saves.contains(&index));
        undos.count() % 2 == 1 || (is_save() && self.drop_reason() == Some(DropReason::Unsaved))
    }

    fn standing_before(&self, mut end: usize) -> impl Iterator<Item = (usize, &Event)> {
        std::iter::from_fn(move || {
            loop {
                let index = end.checked_sub(1)?;
                let event = &self.history[index];
                end = event.undoes().unwrap_or(index).min(index);
                if event.undoes().is_none() {
                    return Some((index, event));
                }
            }
        })
    }

    /// The keep, watch or drop that explains where the item is now.
    pub fn standing_decision(&self) -> Option<&Event> {
        let (_, event) = self.standing_events().next()?;
        (event.is_decision() && event.layer == self.layer).then_some(event)
    }

    /// Only a recorded decision counts as a drop: anything else is no verdict.
    pub fn lapsed_by(&self) -> Option<LapsedBy> {
        (self.layer == Layer::Lapsed).then(|| match self.standing_decision() {
            Some(_) => LapsedBy::Drop,
            None => LapsedBy::Expiry,
        })
    }

    /// The drop or time-out that explains why the item is lapsed.
    pub fn lapse_event(&self) -> Option<usize> {
        let (index, event) = self.standing_events().next()?;
        (self.layer == Layer::Lapsed && event.layer == Layer::Lapsed).then_some(index)
    }

    /// The drops and time-outs that still take their copies: the one by which it is lapsed, and each
    /// drop after which it came up again because another copy was saved, or given its URL.
    pub fn lapses_in_force(&self) -> impl Iterator<Item = usize> {
        let pairs = self.standing_events().zip(self.standing_events().skip(1));
        let saved_again = pairs.filter(|((index, next), (_, event))| {
            let is_join = || self.changes.iter().any(|changes| changes.joins.contains(index));
            (next.by == By::Drip || is_join())
                && event.layer == Layer::Lapsed
                && event.is_decision()
        });
        self.lapse_event().into_iter().chain(saved_again.map(|(_, (index, _))| index))
    }

    pub fn latest_watch(&self) -> Option<usize> {
        self.history.iter().rposition(|event| event.layer == Layer::Watching)
    }

    /// `None` also where an undo has brought the watch back after that date, or a wrong clock gave it.
    pub fn watched_until(&self) -> Option<Timestamp> {
        if self.layer != Layer::Watching {
            return None;
        }
        let (_, event) = self.standing_events().next()?;
        let possible = self.entered_at..self.entered_at.plus(LONGEST_WATCH_MS);
        event.detail.as_ref()?.until.filter(|until| possible.contains(until))
    }

    /// The note that the item had just before event `index`.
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

    /// The only way that history grows.
    pub(super) fn record(&mut self, mut event: Event) {
        if self.note != self.note_before(self.history.len()) {
            event.detail.get_or_insert_default().note_before = Some(self.note.clone());
        }
        self.layer = event.layer;
        self.entered_at = event.at;
        self.history.reserve_exact(1);
        self.history.push(event);
        self.note = self.note_before(self.history.len());
    }

    /// Its title as a browser would hold it: empty if it has none but its URL.
    pub fn browser_title(&self) -> Text {
        if self.title == self.url { Text::default() } else { self.title.clone() }
    }

    pub fn source_metadata(&self) -> impl Iterator<Item = &Metadata> {
        self.sources.iter().filter_map(|entry| entry.metadata.as_deref())
    }

    /// Where one of the item's sources files it.
    pub fn folders_in<'a>(&'a self, entry: &'a ItemSource) -> &'a [Option<FolderPath>] {
        match &*entry.folders {
            [] => std::slice::from_ref(&self.folder),
            folders => folders,
        }
    }

    /// Every place that the link lives in, perhaps with repeats.
    pub fn all_folders(&self) -> impl Iterator<Item = Option<&FolderPath>> {
        let further = self.sources.iter().flat_map(|entry| &entry.folders);
        std::iter::once(&self.folder).chain(further).map(Option::as_ref)
    }
}
