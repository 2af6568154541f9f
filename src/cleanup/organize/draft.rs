//! One item as an edit is leaving it, before the state hears of that.

use crate::catalog::Copy;
use crate::lifecycle::changes::{Spot, Step, TrackedCopy};
use crate::lifecycle::edit::Edit;
use crate::lifecycle::{Item, Position, State};
use crate::model::Scan;
use crate::plan::cover::{locate, store};

pub struct Draft {
    /// With the new edit as its last.
    pub item: Item,
    /// By the slots that the catalog gives them.
    pub copies: Vec<TrackedCopy>,
    /// Where each was wanted before.
    pub before: Vec<Option<Spot>>,
}

impl Draft {
    pub fn new(item: &Item, scans: &[Scan], edit: &Edit) -> Draft {
        let copies: Vec<_> = locate(item, scans, edit.at).into_iter().map(|own| own.copy).collect();
        let before = copies.iter().map(|copy| copy.wanted(item)).collect();
        let mut item = item.clone();
        item.changes.get_or_insert_default().edits.push(edit.clone());
        Draft { item, copies, before }
    }

    /// The new edit's place among the item's.
    pub fn number(&self) -> usize {
        self.item.edits().len() - 1
    }

    pub fn edit(&self) -> &Edit {
        &self.item.edits()[self.number()]
    }

    pub fn edit_mut(&mut self) -> &mut Edit {
        let number = self.number();
        &mut self.item.changes.get_or_insert_default().edits[number]
    }

    pub fn tracked(&self, copy: &Copy) -> Option<&TrackedCopy> {
        self.copies.get(copy.slot as usize)
    }

    /// `None` if it is dropped or removed, or has left its source.
    pub fn wanted(&self, copy: &Copy) -> Option<Spot> {
        self.tracked(copy)?.wanted(&self.item)
    }

    /// `step` is given the edit's number. The copy is one that is wanted.
    pub fn ask(&mut self, copy: &Copy, step: impl FnOnce(usize) -> Step) {
        let step = step(self.number());
        self.copies[copy.slot as usize].steps.push(step);
    }

    /// Each copy that is now wanted otherwise, with where it was and where it is.
    pub fn differences(&self) -> impl Iterator<Item = (&TrackedCopy, &Option<Spot>, Option<Spot>)> {
        let all = self
            .copies
            .iter()
            .zip(&self.before)
            .map(|(copy, before)| (copy, before, copy.wanted(&self.item)));
        all.filter(|(copy, before, after)| !copy.is_same(before, after))
    }

    pub fn is_changed(&self) -> bool {
        let Edit { add_tags, remove_tags, note, .. } = self.edit();
        !add_tags.is_empty()
            || !remove_tags.is_empty()
            || note.is_some()
            || self.differences().next().is_some()
    }

    pub fn commit(self, state: &mut State, position: Position) {
        state.amend(position, |changes| changes.edits.push(self.edit().clone()));
        store(state, position, self.copies);
    }
}
