//! What one bulk decision would change, and what it spares.

use serde::Serialize;

use super::evidence::Evidence;
use super::selection::Selection;
use crate::lifecycle::decide::{Action, can_sweep};
use crate::lifecycle::{Layer, Position, State};
use crate::model::text::short_hash;

pub struct Plan {
    pub items: Vec<Position>,
    pub skipped: Skipped,
}

/// Matches that are left alone, by cause.
#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    #[serde(skip_serializing_if = "is_zero")]
    pub already_decided: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub watching: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub also_elsewhere: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub on_toolbar: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub not_found: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

pub fn plan(state: &State, evidence: &Evidence, selection: &Selection, action: Action) -> Plan {
    let ids = selection.conditions.ids.as_ref();
    let not_found = ids.into_iter().flatten().filter(|id| state.find(id).is_none()).count();
    let mut skipped = Skipped { not_found, ..Skipped::default() };
    let mut items = selection.matches(state, evidence);
    items.retain(|position| {
        let item = state.item(*position);
        let folder = selection.folder.as_ref();
        let is_named =
            |toolbar| ids.is_some() || folder.is_some_and(|folder| folder.holds(Some(toolbar)));
        let cause = if !can_sweep(state, *position, action) {
            if item.layer == Layer::Watching {
                &mut skipped.watching
            } else {
                &mut skipped.already_decided
            }
        } else if action != Action::Drop {
            return true;
        } else if folder.is_some_and(|folder| {
            !item.places().all(|place| folder.holds(place.map(|path| &**path)))
        }) {
            &mut skipped.also_elsewhere
        } else if evidence.toolbar_of(item).is_some_and(|toolbar| !is_named(toolbar)) {
            &mut skipped.on_toolbar
        } else {
            return true;
        };
        *cause += 1;
        false
    });
    Plan { items, skipped }
}

impl Plan {
    /// Changes with the action and with any item, so a yes applies to just what was shown.
    pub fn token(&self, state: &State, action: Action) -> String {
        let ids = self.items.iter().map(|position| &*state.item(*position).id.0);
        short_hash([action.name()].into_iter().chain(ids).collect::<Vec<_>>().join("\n"), 12)
    }

    /// Up to `count` items, spread evenly over the whole selection.
    pub fn sample(&self, count: usize) -> Vec<Position> {
        let count = count.min(self.items.len());
        (0..count).map(|index| self.items[index * self.items.len() / count]).collect()
    }
}
