//! Adding to one source what others have and it lacks.

use std::collections::HashSet;

use super::filing::{Filing, role_named};
use super::organize::draft::Draft;
use super::organize::request::one_line;
use crate::catalog::{Catalog, Copy, Presence};
use crate::lifecycle::changes::{Spot, Step, TrackedCopy};
use crate::lifecycle::decide::Call;
use crate::lifecycle::{BatchId, Item, Position, State};
use crate::model::outline::HOLDING_FOLDER;
use crate::model::page_key::page_key;
use crate::model::{FolderPath, Reading, Role, SourceId};

pub struct Merge<'a> {
    pub target: &'a SourceId,
    pub reading: &'a Reading,
    pub from: &'a [SourceId],
    pub leaves_out_timed_out: bool,
}

impl Merge<'_> {
    /// One batch, whose undo takes the added links out again. `None` if nothing is lacking.
    pub fn apply(&self, state: &mut State, catalog: &Catalog, call: &Call) -> Option<BatchId> {
        let filing = Filing::new(Some(self.reading));
        let outline = &self.reading.outline;
        let in_account =
            outline.bookmarks.iter().filter(|own| outline.folders[own.parent].in_account).count();
        let in_account = in_account * 2 > outline.bookmarks.len();
        let blank = call.edit(state);
        let lacking = self.lacking(state, catalog);
        for (order, (position, copy)) in lacking.iter().enumerate() {
            let item = state.item(*position);
            let link = catalog.as_bookmark(state, *position, copy).link;
            let at = Spot {
                folder: folder_for(item, copy, &filing, catalog),
                twin: None,
                title: link.title.clone(),
            };
            let mut draft = Draft::new(item, catalog.scans(), &blank);
            let step = Step::Add { edit: draft.number(), at };
            match draft
                .copies
                .iter_mut()
                .find(|own| own.source == *self.target && own.origin.is_none())
            {
                Some(earlier) => earlier.steps.push(step),
                None => draft.copies.push(TrackedCopy {
                    source: self.target.clone(),
                    added_at: link.added_at,
                    in_account,
                    // Past the end of any folder, and so appended in the order that they had.
                    index: Some(outline.bookmarks.len() + outline.folders.len() + APPENDED + order),
                    metadata: link.lasting_metadata(),
                    steps: vec![step],
                    ..TrackedCopy::default()
                }),
            }
            draft.commit(state, *position);
        }
        call.close(state, lacking.len())
    }

    /// One copy of each page that is not dropped and that the target lacks, even as a near copy.
    fn lacking<'a>(&self, state: &State, catalog: &'a Catalog) -> Vec<(Position, &'a Copy)> {
        let mut pages = HashSet::new();
        let mut offered = Vec::new();
        for entry in 0..catalog.entry_count() {
            let copies = catalog.copies(entry);
            let item = state.items().get(entry);
            let is_dropped = item.is_some() && state.status(entry).is_dropped();
            // What the person dropped there, or deleted after an earlier merge, does not come back.
            let was_deleted = item.is_some_and(|item| {
                item.copies().iter().any(|own| own.source == *self.target && own.overruled)
            });
            let is_there = |copy: &Copy| {
                copy.source == *self.target && (is_dropped || copy.presence != Presence::Gone)
            };
            if was_deleted || copies.iter().any(is_there) {
                pages.insert(page_key(catalog.url(state, entry)));
            } else if item.is_some()
                && !is_dropped
                && !(self.leaves_out_timed_out && state.status(entry).has_timed_out())
            {
                let own = copies.iter().filter(|copy| {
                    copy.presence == Presence::Stays && self.from.contains(&copy.source)
                });
                offered.extend(own.map(|copy| (entry, copy)));
            }
        }
        offered.sort_by_key(|(entry, copy)| {
            let source = self.from.iter().position(|id| *id == copy.source);
            (
                !copy.on_toolbar,
                copy.in_saved_tabs,
                source,
                catalog.place_of(copy).map(|(_, at)| at),
                *entry,
            )
        });
        offered.retain(|(entry, _)| pages.insert(page_key(&state.item(*entry).url)));
        offered
    }
}

/// More than any folder has separators.
const APPENDED: usize = 1_000_000;

/// Toolbar to toolbar, and below that the same names.
fn folder_for(item: &Item, copy: &Copy, filing: &Filing, catalog: &Catalog) -> Option<FolderPath> {
    let names =
        copy.folder.iter().flat_map(FolderPath::names).filter(|name| *name != HOLDING_FOLDER);
    let names: Vec<String> =
        names.map(|name| one_line(name).as_deref().unwrap_or_default().into()).collect();
    let Some((first, below)) = names.split_first() else { return filing.under(Role::Other, &[]) };
    let role = match catalog.reading_of(&copy.source) {
        Some(reading) => reading.tree.role_of(first).or(Role::usually_named(first)),
        None if item.sources.iter().any(|entry| entry.toolbar.as_deref() == Some(first)) => {
            Some(Role::Toolbar)
        }
        None => role_named(first, catalog.scans()),
    };
    match role {
        // Chromium hides its mobile folder while that is empty, and an extension cannot fill it.
        Some(Role::Mobile) => filing.under(Role::Other, &names),
        Some(role) => filing.under(role, below),
        None => filing.under(Role::Other, &names),
    }
}
