//! Puts what a batch did into words, such as `moved 3 bookmarks to "Work", such as "a" and "b"`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::collection::lifecycle::changes::{DropReason, Edit};
use crate::collection::lifecycle::ledger::{Act, Ledger, NodeKind, SlotId, SlotPosition, Step};
use crate::collection::lifecycle::{Item, Layer};
use crate::model::Text;
use crate::model::address::site;
use crate::model::text::{counted, cut};
use crate::model::tracking::without_tracking;

const MAX_EXAMPLES: usize = 2;
const MAX_CLAUSES: usize = 4;
const NAME_LIMIT: usize = 50;

/// One kind of change. The changes of a batch that have the same phrase share a clause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Phrase<'a> {
    verb: &'static str,
    noun: &'static str,
    /// The tag, or the new folder, name or site.
    object: Option<Cow<'a, str>>,
}

impl<'a> Phrase<'a> {
    pub fn of_event(item: &Item, index: usize) -> Phrase<'a> {
        let event = &item.history[index];
        let verb = match event.layer {
            _ if item.changes.as_ref().is_some_and(|it| it.saves.contains(&index)) => "saved",
            _ if event.undoes().is_some() => "took back",
            Layer::Kept => "kept",
            Layer::Watching => "watched",
            Layer::Lapsed => "dropped",
            Layer::Inbox | Layer::Pending => "queued",
        };
        Phrase { verb, noun: "link", object: None }
    }

    /// `index` is that of the stamp in `Rule::stamps`.
    pub fn of_rule(index: usize) -> Phrase<'a> {
        Phrase { verb: if index == 0 { "made" } else { "forgot" }, noun: "rule", object: None }
    }

    /// `None` if the edit changes neither tags nor the note.
    pub fn of_edit(edit: &'a Edit) -> Option<Phrase<'a>> {
        let (verb, tag) = match (edit.add_tags.first(), edit.remove_tags.first()) {
            (None, None) if edit.note.is_none() => return None,
            (None, None) => ("noted", None),
            (None, tag) => ("untagged", tag),
            (tag, _) => ("tagged", tag),
        };
        Some(Phrase { verb, noun: "link", object: tag.map(|tag| Cow::from(&**tag)) })
    }

    pub fn of_step(ledger: &'a Ledger, positions: &[SlotPosition], step: &'a Step) -> Phrase<'a> {
        let node = &ledger.nodes[step.node];
        let noun = if node.kind == NodeKind::Folder { "folder" } else { "bookmark" };
        let text = |text: &'a Text| Cow::from(&**text);
        let plain = || without_tracking(node.detail.as_ref()?.first_url.as_ref()?);
        let title_at = |slot: SlotId| ledger.nodes[positions[slot].folder].seen_title();
        let (verb, object) = match &step.act {
            Act::Put(_) if node.is_recovered() => ("brought back", None),
            Act::Put(_) if ledger.is_addition(step) && node.is_saved_here() => {
                ("added", title_at(node.origin).map(text))
            }
            Act::Put(_) if ledger.is_addition(step) => ("merged in", None),
            Act::Put(slot) if *slot == node.origin => ("brought back", None),
            Act::Put(slot) => ("moved", title_at(*slot).map(text)),
            Act::Title(title) if node.kind == NodeKind::Folder => ("renamed", Some(text(title))),
            Act::Title(title) if title.is_empty() => ("cleared the title of", None),
            Act::Title(_) => ("retitled", None),
            Act::Address(url) if plain().as_deref() == Some(url) => {
                ("stripped tracking from", None)
            }
            Act::Address(url) => ("changed the address of", site(url)),
            Act::Order(_) => ("sorted", None),
            Act::Drop(DropReason::TimedOut) => ("took out as timed out", None),
            Act::Drop(_) => ("removed", None),
            Act::Protect(_) => ("protected", None),
            Act::Unprotect => ("stopped protecting", None),
        };
        Phrase { verb, noun, object }
    }
}

/// The changes of one batch, by kind.
#[derive(Default)]
pub struct Tally<'a>(BTreeMap<Phrase<'a>, Subjects<'a>>);

/// The links or folders to which one kind of change was made.
struct Subjects<'a> {
    count: usize,
    examples: Vec<&'a Text>,
    /// The folder that they are in, if that is the same for all of them.
    folder: Option<&'a str>,
}

impl<'a> Tally<'a> {
    pub fn add(&mut self, phrase: Phrase<'a>, name: &'a Text, folder: Option<&'a str>) {
        let subjects =
            self.0.entry(phrase).or_insert(Subjects { count: 0, examples: Vec::new(), folder });
        subjects.count += 1;
        if subjects.folder != folder {
            subjects.folder = None;
        }
        if subjects.examples.len() < MAX_EXAMPLES && !subjects.examples.contains(&name) {
            subjects.examples.push(name);
        }
    }

    /// One clause for each of the commonest kinds of change.
    pub fn in_words(&self) -> String {
        let mut kinds: Vec<_> = self.0.iter().collect();
        kinds.sort_by_key(|(_, subjects)| std::cmp::Reverse(subjects.count));
        let clauses = kinds.iter().take(MAX_CLAUSES).map(|(phrase, it)| clause(phrase, it));
        let more = if kinds.len() > MAX_CLAUSES { "; and more" } else { "" };
        clauses.collect::<Vec<_>>().join("; ") + more
    }
}

fn clause(Phrase { verb, noun, object }: &Phrase, subjects: &Subjects) -> String {
    let quoted = |name: &str| format!("\"{}\"", cut(name, NAME_LIMIT));
    let names = subjects.examples.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" and ");
    let joint = if verb.ends_with("tagged") { "as" } else { "to" };
    let object = object.as_ref().map_or(String::new(), |it| format!(" {joint} {}", quoted(it)));
    let folder = subjects.folder.map(|it| format!(" in {}", cut(it, 2 * NAME_LIMIT)));
    let folder = folder.unwrap_or_default();
    match subjects.count {
        1 => format!("{verb} the {noun} {names}{object}"),
        count => format!("{verb} {}{folder}{object}, such as {names}", counted(count, noun)),
    }
}
