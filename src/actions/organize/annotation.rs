//! Tags and notes. They are stored with the item, so they need no draft and no copy in a browser.

use foldhash::HashSet;

use super::Organizer;
use super::instruction::Annotate;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::changes::{Edit, is_same_tag};
use crate::model::Text;

/// One item's tags and note, as the changes so far leave them.
pub struct Annotation {
    /// What is to be stored.
    pub edit: Edit,
    /// All the tags that the item has by now, in lower case.
    tags: HashSet<String>,
    note_before: Option<Text>,
    /// All that was noted about the link, wherever that came from.
    whole_note: Option<Text>,
}

impl Organizer<'_> {
    /// The item's annotation, which is started on first use.
    pub(super) fn annotation(&mut self, item: ItemIndex) -> &mut Annotation {
        let stored = self.view.state.item(item);
        self.edits.annotations.entry(item).or_insert_with(|| Annotation {
            edit: Edit::blank(self.edits.stamp.clone()),
            tags: stored.tags().iter().map(|tag| tag.to_lowercase()).collect(),
            note_before: stored.edited_note().cloned(),
            whole_note: stored.whole_note(),
        })
    }
}

impl Annotation {
    /// The old note, if the new one does not include it.
    pub fn replaced_note(&self) -> Option<&Text> {
        let new = self.edit.note.as_ref()?;
        self.whole_note.as_ref().filter(|old| !new.contains(&***old))
    }

    /// Returns whether the operation changed anything.
    pub fn apply(&mut self, operation: &Annotate) -> bool {
        let mut is_changed = false;
        match operation {
            // Removing comes first, so that removing `rust` and adding `Rust` respells the tag.
            Annotate::Tags { add, remove } => {
                for tag in remove {
                    if self.tags.remove(&tag.to_lowercase()) {
                        // Removing a tag that this very call has added leaves nothing to store.
                        match self.edit.add_tags.iter().position(|it| is_same_tag(it, tag)) {
                            Some(at) => _ = self.edit.add_tags.remove(at),
                            None => self.edit.remove_tags.push(tag.clone()),
                        }
                        is_changed = true;
                    }
                }
                for tag in add {
                    if self.tags.insert(tag.to_lowercase()) {
                        self.edit.add_tags.push(tag.clone());
                        is_changed = true;
                    }
                }
            }
            Annotate::Note(note) => {
                if self.edit.note.as_ref().or(self.note_before.as_ref()) != Some(note) {
                    self.edit.note = Some(note.clone());
                    is_changed = true;
                }
            }
            // Repeating a call must not add the same lines again.
            Annotate::AddNote(more) => match self.edit.note.as_ref().or(self.whole_note.as_ref()) {
                Some(note) if format!("\n{note}\n").contains(&format!("\n{more}\n")) => {}
                note => {
                    self.edit.note =
                        Some(note.map_or(more.clone(), |it| format!("{it}\n{more}").into()));
                    is_changed = true;
                }
            },
        }
        is_changed
    }
}
