//! Safari's `Bookmarks.plist`, binary or XML, with the Reading List.

use std::io::Cursor;
use std::time::{SystemTime, UNIX_EPOCH};

use plist::stream::{Event, OwnedEvent, Reader};

use super::{ParseLog, corrupt, too_deep, too_large, unicode_text};
use crate::model::tree::{Family, MAX_DEPTH};
use crate::model::{Failure, Folder, Link, Node, Role, Timestamp, Tree};

/// A binary plist can refer to one value many times, so a small file can unfold to any size. Each
/// value that is read costs its length plus `VALUE_COST`. A real link costs about 2,000 in all.
const BUDGET: usize = 1 << 30;
const VALUE_COST: usize = 32;

pub fn parse(bytes: &[u8], log: &mut ParseLog) -> Result<Tree, Failure> {
    if bytes.starts_with(b"bplist") {
        return parse_plist(bytes, log);
    }
    parse_xml(&unicode_text(bytes, log), log)
}

pub fn parse_xml(text: &str, log: &mut ParseLog) -> Result<Tree, Failure> {
    // The declaration may name an encoding that the text no longer has.
    parse_plist(text.find("<plist").map_or(text, |start| &text[start..]).as_bytes(), log)
}

fn parse_plist(bytes: &[u8], log: &mut ParseLog) -> Result<Tree, Failure> {
    let mut walk = Walk { events: Reader::new(Cursor::new(bytes)), budget: BUDGET, log };
    let mut top = Record::default();
    if let Event::StartDictionary(_) = walk.next()? {
        walk.fill(&mut top, 0)?;
    }
    if !top.is_list() {
        return Err(corrupt("it is a property list, but not of Safari's bookmarks"));
    }
    Ok(Tree { roots: top.children.unwrap_or_default(), family: Family::Safari })
}

#[derive(Default)]
struct Record {
    kind: String,
    link: Link,
    is_hidden: bool,
    children: Option<Vec<Node>>,
}

impl Record {
    fn is_list(&self) -> bool {
        self.children.is_some() || self.kind == "WebBookmarkTypeList"
    }

    fn into_node(self, depth: usize, log: &mut ParseLog) -> Option<Node> {
        if !self.link.url.is_empty() {
            return Some(self.link.into());
        }
        if !self.is_list() {
            if self.kind != "WebBookmarkTypeProxy" {
                log.skip_entry();
            }
            return None;
        }
        let (role, label) = match (&*self.link.title, depth) {
            ("BookmarksBar", 1) => (Some(Role::Toolbar), "Favorites"),
            ("BookmarksMenu", 1) => (Some(Role::Menu), "Bookmarks Menu"),
            ("com.apple.ReadingList", 1) => (Some(Role::ReadingList), "Reading List"),
            _ if self.is_hidden => return None,
            (title, _) => (None, title),
        };
        let folder = Folder::named(label, self.children.unwrap_or_default());
        Some(Folder { role, guid: self.link.guid, ..folder }.into())
    }
}

struct Walk<'a> {
    events: Reader<Cursor<&'a [u8]>>,
    budget: usize,
    log: &'a mut ParseLog,
}

impl Walk<'_> {
    fn next(&mut self) -> Result<OwnedEvent, Failure> {
        let event = self.events.next().and_then(Result::ok).ok_or_else(invalid)?;
        let length = match &event {
            Event::String(text) => text.len(),
            Event::Data(bytes) => bytes.len(),
            // The reader holds a reference for each member.
            Event::StartArray(Some(count)) | Event::StartDictionary(Some(count)) => *count as usize,
            _ => 0,
        };
        let left = self.budget.checked_sub(length + VALUE_COST);
        self.budget = left.ok_or_else(|| too_large("it unfolds to more than 1 GiB"))?;
        Ok(event)
    }

    /// The next key of the current dictionary, and the start of its value. `None` at its end.
    fn next_entry(&mut self) -> Result<Option<(String, OwnedEvent)>, Failure> {
        match self.next()? {
            Event::EndCollection => Ok(None),
            Event::String(key) => Ok(Some((key.into(), self.next()?))),
            _ => Err(invalid()),
        }
    }

    /// Reads the rest of the dictionary of a link or folder at `depth`.
    fn fill(&mut self, record: &mut Record, depth: usize) -> Result<(), Failure> {
        let link = &mut record.link;
        while let Some((key, value)) = self.next_entry()? {
            match (&*key, value) {
                ("Children", Event::StartArray(_)) => record.children = Some(self.children(depth)?),
                ("URIDictionary" | "ReadingList", Event::StartDictionary(_)) => {
                    self.details(link)?
                }
                ("WebBookmarkType", Event::String(kind)) => record.kind = kind.into(),
                ("WebBookmarkUUID", Event::String(guid)) => link.guid = Some(guid.into()),
                ("URLString", Event::String(url)) => link.url = url.into(),
                ("Title", Event::String(title)) => link.title = title.into(),
                ("DateAdded" | "dateAdded", Event::Date(date)) => link.added_at = time(date),
                ("ShouldOmitFromUI", Event::Boolean(is_hidden)) => record.is_hidden = is_hidden,
                (_, other) => self.skip(other)?,
            }
        }
        Ok(())
    }

    /// Reads the rest of a dictionary inside a link's own, which holds more about that link.
    fn details(&mut self, link: &mut Link) -> Result<(), Failure> {
        while let Some((key, value)) = self.next_entry()? {
            match (&*key, value) {
                ("title", Event::String(title)) => link.title = title.into(),
                ("PreviewText", Event::String(_)) => self.log.omit("The Reading List's previews"),
                ("DateAdded" | "dateAdded", Event::Date(date)) => link.added_at = time(date),
                ("DateLastViewed", Event::Date(date)) => {
                    link.last_used_at = time(date);
                    link.metadata.get_or_insert_default().read = true;
                }
                (_, other) => self.skip(other)?,
            }
        }
        Ok(())
    }

    /// Reads the rest of the list of a folder at `depth`.
    fn children(&mut self, depth: usize) -> Result<Vec<Node>, Failure> {
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let mut nodes = Vec::new();
        loop {
            let mut record = Record::default();
            match self.next()? {
                Event::EndCollection => return Ok(nodes),
                Event::StartDictionary(_) => self.fill(&mut record, depth + 1)?,
                other => self.skip(other)?,
            }
            self.log.admit()?;
            nodes.extend(record.into_node(depth + 1, self.log));
        }
    }

    /// Passes over the value that starts with `event`.
    fn skip(&mut self, mut event: OwnedEvent) -> Result<(), Failure> {
        let mut open = 0_usize;
        loop {
            match event {
                Event::StartArray(_) | Event::StartDictionary(_) if open == MAX_DEPTH => {
                    return Err(too_deep());
                }
                Event::StartArray(_) | Event::StartDictionary(_) => open += 1,
                Event::EndCollection => open = open.checked_sub(1).ok_or_else(invalid)?,
                _ => {}
            }
            if open == 0 {
                return Ok(());
            }
            event = self.next()?;
        }
    }
}

fn time(date: plist::Date) -> Option<Timestamp> {
    let since_1970 = SystemTime::from(date).duration_since(UNIX_EPOCH).ok()?;
    Timestamp::plausible(since_1970.as_millis().try_into().ok()?)
}

fn invalid() -> Failure {
    corrupt("it is not a valid property list")
}
