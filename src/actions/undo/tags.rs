//! Finds the tags that an undo cannot change.
//!
//! The tags that we show are those which a bookmark has in its source, with our edits applied.
//! Say we add the tag `x`, and
//! the person imports the clean file. Firefox then has `x` itself, and we cannot tell that from a tag
//! which the person has typed there. So undoing our edit no longer takes `x` away.

use super::Part;
use crate::actions::select::near_copies::staying;
use crate::collection::catalog::Catalog;
use crate::collection::lifecycle::changes::{Edit, is_same_tag};
use crate::collection::lifecycle::{RefusalReason, State};
use crate::model::Text;

fn named_in(edit: &Edit) -> impl Iterator<Item = &Text> {
    edit.add_tags.iter().chain(&edit.remove_tags)
}

/// For each tag that the part's edits name, why taking them back would not change it. `None` for a tag
/// that would change on some copy. Call this before the edits are flipped.
fn hindrances(state: &State, catalog: &Catalog, part: &Part) -> Vec<Option<RefusalReason>> {
    let (Some(position), [_, ..]) = (part.item, &part.edits[..]) else { return Vec::new() };
    let item = state.item(position);
    let before_and_after: Vec<_> = staying(catalog, position)
        .filter_map(|copy| catalog.link(copy))
        .map(|link| (item.edit_tags(link.tags()), item.tags_if_flipped(&part.edits, link.tags())))
        .collect();
    let hindrance = |tag: &Text| {
        let stays_as_it_is = |(before, after): &(Vec<Text>, Vec<Text>)| {
            let [was, is] = [before, after].map(|it| it.iter().find(|it| is_same_tag(it, tag)));
            was == is
        };
        let mut other_edits =
            item.edits().iter().enumerate().filter(|(at, _)| !part.edits.contains(at));
        if before_and_after.is_empty() || !before_and_after.iter().all(stays_as_it_is) {
            None
        } else if other_edits
            .any(|(_, it)| it.stamp.stands() && named_in(it).any(|it| is_same_tag(it, tag)))
        {
            Some(RefusalReason::NotLatestEvent)
        } else {
            Some(RefusalReason::ChangedInBrowser)
        }
    };
    part.edits.iter().flat_map(|at| named_in(&item.edits()[*at])).map(hindrance).collect()
}

/// Why the undo would show nothing, if the part changes tags and nothing else.
pub fn objection(state: &State, catalog: &Catalog, part: &Part) -> Option<RefusalReason> {
    let edits = state.item(part.item?).edits();
    let changes_more = |at: &usize| {
        let Edit { note, keyword, other_record, .. } = &edits[*at];
        note.is_some() || keyword.is_some() || other_record.is_some()
    };
    if part.event.is_some() || !part.steps.is_empty() || part.edits.iter().any(changes_more) {
        return None;
    }
    let hindrances = hindrances(state, catalog, part);
    if hindrances.contains(&None) { None } else { *hindrances.first()? }
}

/// Whether some tag of the part will stay as it is, because the browser has it that way by now.
pub fn is_any_kept_by_the_browser(state: &State, catalog: &Catalog, part: &Part) -> bool {
    hindrances(state, catalog, part).contains(&Some(RefusalReason::ChangedInBrowser))
}
