//! A decision on links that are named, with what it does to their copies.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::organize::Organizer;
use super::organize::request::{Change, Mistake};
use super::select::evidence::Evidence;
use super::select::view::View;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::changes::DropReason;
use crate::collection::lifecycle::decide::{Action, Applied, Call, decide, redecide};
use crate::collection::lifecycle::{ItemIndex, State};
use crate::collection::tree::{ask_again, cover_drops};
use crate::model::{FolderPath, Text};

pub struct Decision {
    /// With this decision's own note and `until`.
    pub call: Call,
    pub ids: Vec<String>,
    pub action: Action,
    pub redecides: bool,
    pub to_folder: Option<String>,
}

#[derive(Default)]
pub struct FilingReport {
    pub new_folders: Vec<FolderPath>,
    pub filed_in: BTreeSet<FolderPath>,
    /// How many of the links have no copy that could be moved.
    pub out_of_reach: usize,
}

impl Decision {
    pub fn is_about_copies(&self) -> bool {
        self.action == Action::Drop || self.to_folder.is_some() || self.redecides
    }

    /// The links whose note this decision's note would replace, each with that note.
    pub fn replaced_notes(&self, state: &State) -> Vec<(ItemIndex, Text)> {
        let items = self.ids.iter().filter_map(|id| state.find(id));
        items
            .filter_map(|at| {
                Some((at, state.item(at).note_replaced_by(self.call.note.as_ref())?.clone()))
            })
            .collect()
    }

    /// A drop takes the copies that its items have now. The filing belongs to the same batch.
    pub fn apply(
        &self,
        state: &mut State,
        filed: &mut FilingReport,
        catalog_of: &mut dyn FnMut(&State) -> Rc<Catalog>,
    ) -> Result<Applied, Mistake> {
        let call = &self.call;
        let before = (self.action == Action::Drop || self.redecides).then(|| catalog_of(state));
        before.iter().for_each(|catalog| catalog.record(state));
        let rule = if self.redecides { redecide } else { decide };
        let applied = rule(state, call, &self.ids, self.action);
        let moves: Vec<_> = applied.outcomes.iter().flatten().copied().collect();
        match before {
            Some(catalog) if self.action == Action::Drop => {
                cover_drops(state, catalog.trees(), &moves, DropReason::Page, &|_, _| false);
            }
            Some(_) if state.has_unticked_arrivals() => {
                ask_again(state, catalog_of(state).trees(), &moves, &call.stamp(state));
            }
            _ => {}
        }
        let Some(folder) = self.to_folder.clone() else { return Ok(applied) };

        // After the verdict, so that a link which was dropped until now can be filed.
        let catalog = catalog_of(state);
        let mut items: Vec<_> = moves.iter().map(|done| done.item).collect();
        let ids = items.iter().map(|at| state.item(*at).id.0.to_string()).collect();
        items.sort_unstable();
        let change = Change {
            ids: Some(ids),
            to_folder: Some(folder),
            is_of_one_copy: true,
            ..Change::default()
        };
        let view = View { state, catalog: &catalog, evidence: &Evidence::default() };
        let organizer = Organizer::new(view, None, &items, call.stamp(state));
        let edits = organizer.run(&[change], &[]).map_err(|error| error.mistake)?;
        filed.new_folders.extend(edits.new_folders().pop());
        filed.filed_in.extend(edits.filed_in.iter().cloned());
        filed.out_of_reach += edits.skipped.out_of_reach + edits.skipped.protected;
        edits.prepare(0, state, &catalog).commit(state, &catalog, call);
        Ok(applied)
    }
}
