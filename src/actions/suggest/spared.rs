//! The kinds of link that a suggested drop leaves alone. Each kind has a key in `where`, so the
//! sweep that follows a suggestion leaves out the very same links.

use super::{Suggestion, Survey};
use crate::actions::select::selection::{
    is_entry_point, is_own_document, is_reference, was_added_since,
};
use crate::model::DAY_MS;
use crate::model::text::counted;

const RECENT_DAYS: i64 = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Spared {
    EntryPoints,
    OwnDocuments,
    References,
    RecentLinks,
}

impl Spared {
    /// Dropping a near copy or a dead link loses no page.
    pub const BY_EVIDENCE: &[Spared] = &[];
    pub const BY_KIND: &[Spared] = &[Spared::OwnDocuments, Spared::RecentLinks];
    /// A search that has been given a title of its own counts as a reference.
    pub const OF_SEARCHES: &[Spared] = &[Spared::References, Spared::RecentLinks];
    /// A router's page, or a server that is being worked on, is no clutter.
    pub const OF_LOCAL_PAGES: &[Spared] =
        &[Spared::EntryPoints, Spared::OwnDocuments, Spared::RecentLinks];
    pub const BY_AGE: &[Spared] =
        &[Spared::EntryPoints, Spared::OwnDocuments, Spared::References, Spared::RecentLinks];

    /// Takes the links of this kind out of the suggestion, and adds the condition that leaves them out.
    /// Returns how many there were.
    pub fn take_out(self, suggestion: &mut Suggestion, survey: &Survey) -> usize {
        let Suggestion { items, conditions, .. } = suggestion;
        let Survey { view, now, zone, .. } = survey;
        let first_day = now.plus(-RECENT_DAYS * DAY_MS).utc().date_naive();
        let (before, recent) = (items.len(), zone.start_of(first_day));
        items.retain(|at| !match self {
            Spared::EntryPoints => is_entry_point(view, *at),
            Spared::OwnDocuments => is_own_document(view, *at),
            Spared::References => is_reference(view, *at),
            Spared::RecentLinks => was_added_since(view, *at, recent),
        });
        if items.len() < before {
            match self {
                Spared::EntryPoints => conditions.entry_point = Some(false),
                Spared::OwnDocuments => conditions.own_document = Some(false),
                Spared::References => conditions.reference = Some(false),
                Spared::RecentLinks => conditions.not_added_since = Some(first_day.to_string()),
            }
        }
        before - items.len()
    }

    pub fn in_words(self, count: usize) -> String {
        match self {
            Spared::EntryPoints => counted(count, "entry point") + " (home and sign-in pages)",
            Spared::OwnDocuments => counted(count, "own document"),
            Spared::References => counted(count, "reference page"),
            Spared::RecentLinks => format!("{count} saved in the last {RECENT_DAYS} days"),
        }
    }
}
