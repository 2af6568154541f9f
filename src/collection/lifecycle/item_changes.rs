//! What an item's `Changes` say of it now: why it was dropped, and which tags and note it has.

use super::Item;
use super::changes::{DropReason, DropRecord, Edit, Retirement, Whereabouts, is_same_tag};
use crate::model::Text;

impl Item {
    /// The record of the drop by which the item is lapsed now.
    pub fn drop_record(&self) -> Option<&DropRecord> {
        let event = self.lapse_event()?;
        self.changes.as_ref()?.drops.iter().find(|record| record.event == event)
    }

    /// Whether the item is lapsed by a drop that `--repair` took from the backup.
    pub fn is_dropped_as_in_backup(&self) -> bool {
        let recovered = self.changes.as_ref().and_then(|changes| changes.drop_from_backup);
        recovered.is_some() && recovered == self.lapse_event()
    }

    pub fn drop_reason(&self) -> Option<DropReason> {
        self.drop_record().map(|record| record.reason)
    }

    /// Set if all copies of the item were given other URLs. A retirement lasts only while no source
    /// has the old URL.
    pub fn retirement(&self) -> Option<&Retirement> {
        if self.source_gone { self.changes.as_ref()?.retired.as_ref() } else { None }
    }

    /// Whether the item has retired and its record was copied, so that its history goes on under
    /// the new URL.
    pub fn is_superseded(&self) -> bool {
        self.retirement().is_some_and(|retirement| !retirement.is_joined)
    }

    /// The events by which the item took the verdict of a link that was given its URL.
    pub(super) fn joins(&self) -> &[usize] {
        self.changes.as_ref().map_or(&[], |changes| &changes.joins)
    }

    /// Whether `save_links` created the item with this event.
    pub(super) fn is_save(&self, event: usize) -> bool {
        self.changes.as_ref().is_some_and(|changes| changes.saves.contains(&event))
    }

    pub fn edits(&self) -> &[Edit] {
        self.changes.as_ref().map_or(&[], |changes| &changes.edits)
    }

    pub fn standing_edits(&self) -> impl DoubleEndedIterator<Item = &Edit> {
        self.edits().iter().filter(|edit| edit.stamp.stands())
    }

    /// Applies the standing edits to `tags`, and removes repeats, whatever their case.
    pub fn edit_tags<'a>(&'a self, tags: impl IntoIterator<Item = &'a Text>) -> Vec<Text> {
        tags_after(self.standing_edits(), tags)
    }

    /// What `edit_tags` would give if the edits with these indexes were undone or redone.
    pub fn tags_if_flipped(&self, flipped: &[usize], tags: &[Text]) -> Vec<Text> {
        let edits = self.edits().iter().enumerate();
        let standing_then = edits.filter(|(at, it)| it.stamp.stands() != flipped.contains(at));
        tags_after(standing_then.map(|(_, edit)| edit), tags)
    }

    /// The tags that the item's sources gave it, as the standing edits leave them.
    pub fn tags(&self) -> Vec<Text> {
        self.edit_tags(self.source_metadata().flat_map(|metadata| &metadata.tags))
    }

    pub fn edited_note(&self) -> Option<&Text> {
        self.standing_edits().rev().find_map(|edit| edit.note.as_ref())
    }

    pub fn edited_keyword(&self) -> Option<&Text> {
        self.standing_edits().rev().find_map(|edit| edit.keyword.as_ref())
    }

    /// The note of the latest edit or decision, whichever is newer. Failing both, the note that a
    /// source has.
    pub fn latest_note(&self) -> Option<&Text> {
        let edit = self.standing_edits().rev().find(|edit| edit.note.is_some());
        let decision = self.standing_events().find(|(_, event)| event.note().is_some());
        let decided_at = decision.map(|(_, event)| event.at);
        edit.filter(|edit| Some(edit.stamp.at) >= decided_at)
            .and_then(|edit| edit.note.as_ref())
            .or(self.note.as_ref())
            .or_else(|| self.source_metadata().find_map(|metadata| metadata.note.as_ref()))
    }

    /// The bookmark's own note, which exports carry, followed by a decision's note if that is the one
    /// which listings show. An edit of the note takes the place of both.
    pub fn whole_note(&self) -> Option<Text> {
        let from_source = || self.source_metadata().find_map(|metadata| metadata.note.as_ref());
        match (self.edited_note().or_else(from_source), self.latest_note()) {
            (Some(own), Some(latest)) if !own.contains(&**latest) => {
                Some(format!("{own}\n{latest}").into())
            }
            (own, latest) => own.or(latest).cloned(),
        }
    }

    /// The note that listings show now, if giving the item the note `new` would hide it.
    pub fn note_replaced_by(&self, new: Option<&Text>) -> Option<&Text> {
        let (old, new) = self.latest_note().zip(new)?;
        if new.contains(&**old) { None } else { Some(old) }
    }

    pub(super) fn swap_whereabouts(&mut self, other: &mut Whereabouts) {
        std::mem::swap(&mut self.title, &mut other.title);
        std::mem::swap(&mut self.folder, &mut other.folder);
        std::mem::swap(&mut self.source_gone, &mut other.source_gone);
        std::mem::swap(&mut self.sources, &mut other.sources);
    }
}

fn tags_after<'a>(
    edits: impl Iterator<Item = &'a Edit>,
    tags: impl IntoIterator<Item = &'a Text>,
) -> Vec<Text> {
    let mut edited: Vec<Text> = tags.into_iter().cloned().collect();
    for edit in edits {
        edited.retain(|tag| !edit.remove_tags.iter().any(|removed| is_same_tag(removed, tag)));
        edited.extend(edit.add_tags.iter().cloned());
    }
    let mut seen = foldhash::HashSet::default();
    edited.retain(|tag| seen.insert(tag.to_lowercase()));
    edited
}
