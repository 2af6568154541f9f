//! What a plan leaves undone, so that the reply can tell the person.

use crate::collection::lifecycle::State;
use crate::collection::tree::{EntryId, Fate, Sparing, Wanted};
use crate::model::tree::{Family, Metadata};

pub struct Summary {
    /// The copies that stay although they, or their links, were dropped, each with the reason.
    pub spared: Vec<(EntryId, Sparing)>,
    /// The clean file has tags or notes that the source lacks.
    pub has_annotations: bool,
    pub tags_waiting: usize,
}

impl Summary {
    pub fn of(state: &State, wanted: &Wanted) -> Summary {
        Summary {
            spared: spared(state, wanted),
            has_annotations: lacking(state, wanted, |_, to_be, seen| to_be == seen) > 0,
            tags_waiting: tags_waiting(state, wanted),
        }
    }
}

fn spared(state: &State, wanted: &Wanted) -> Vec<(EntryId, Sparing)> {
    let dropped: Vec<_> = state.having(|status| status.is_dropped()).collect();
    let uncovered = wanted.copies_of(state, &dropped).into_iter().map(|(_, entry)| entry);
    let uncovered = uncovered.filter(|entry| wanted.entries[*entry].fate == Fate::Stays);
    let spared = wanted.order.iter().filter_map(|&entry| match wanted.entries[entry].fate {
        Fate::Spared(why) => Some((entry, why)),
        _ => None,
    });
    spared.chain(uncovered.map(|entry| (entry, Sparing::NotCovered))).collect()
}

/// How many links are to have tags or a keyword that the apply page cannot give them. Of the browsers
/// that load the page, only Firefox has tags and keywords.
pub fn tags_waiting(state: &State, wanted: &Wanted) -> usize {
    match wanted.family() {
        Family::Firefox => lacking(state, wanted, |id, to_be, seen| {
            to_be.tags == wanted.tags_after_apply(id) && to_be.keyword == seen.keyword
        }),
        _ => 0,
    }
}

/// How many links have other metadata in the source than they are to have.
fn lacking(
    state: &State,
    wanted: &Wanted,
    is_same: impl Fn(EntryId, &Metadata, &Metadata) -> bool,
) -> usize {
    let none = Metadata::default();
    let lacks_some = |&id: &EntryId| {
        let Some(link) = wanted.bookmark(id) else { return false };
        let link = state.annotated(link.clone());
        let seen = wanted.seen_link(id).and_then(|seen| seen.metadata.as_deref());
        !is_same(id, link.metadata.as_deref().unwrap_or(&none), seen.unwrap_or(&none))
    };
    wanted.order.iter().copied().filter(|id| wanted.stays(*id)).filter(lacks_some).count()
}
