//! Adding to one source what others have and it lacks.

use std::collections::HashSet;

use super::filing::Destination;
use super::organize::request::one_line;
use crate::catalog::{Catalog, Copy, Presence};
use crate::lifecycle::{Position, State};
use crate::model::page_key::page_key;
use crate::model::{FolderPath, Role, SourceId};
use crate::tree::{Draft, HOLDING_FOLDER, SourceTree};

pub struct Merge<'a> {
    pub target: &'a SourceTree,
    pub from: &'a [SourceId],
    pub leaves_out_timed_out: bool,
}

impl Merge<'_> {
    /// One copy of each page that is not dropped and that the target lacks, even as a near copy.
    /// They come in the order of their sources.
    pub fn lacking<'a>(&self, state: &State, catalog: &'a Catalog) -> Vec<(Position, &'a Copy)> {
        // What the person deleted or unticked after an earlier merge does not come back.
        let wanted = &self.target.wanted;
        let declined = wanted.order.iter().filter(|id| wanted.is_declined(**id));
        let mut pages: HashSet<_> =
            declined.filter_map(|id| Some(page_key(&wanted.bookmark(*id)?.url))).collect();
        let mut offered = Vec::new();
        for entry in 0..catalog.entry_count() {
            let copies = catalog.copies(entry);
            let status = (entry < state.items().len()).then(|| state.status(entry));
            let is_dropped = status.is_some_and(|status| status.is_dropped());
            let is_there = |copy: &Copy| {
                copy.source == self.target.source && (is_dropped || copy.presence != Presence::Gone)
            };
            if copies.iter().any(is_there) {
                pages.insert(page_key(catalog.url(state, entry)));
            } else if let Some(status) = status
                && !is_dropped
                && !(self.leaves_out_timed_out && status.has_timed_out())
            {
                let is_offered = |copy: &&Copy| {
                    copy.presence == Presence::Stays && self.from.contains(&copy.source)
                };
                offered.extend(copies.iter().filter(is_offered).map(|copy| (entry, copy)));
            }
        }
        let order = |&(entry, copy): &(Position, &Copy)| {
            (self.from.iter().position(|id| *id == copy.source), copy.rank, entry)
        };
        offered
            .sort_by_cached_key(|offer| (!offer.1.on_toolbar, offer.1.in_saved_tabs, order(offer)));
        offered.retain(|(entry, _)| pages.insert(page_key(&state.item(*entry).url)));
        offered.sort_by_cached_key(order);
        offered
    }

    /// In a signed-in Chrome they go to whichever holds most of the links: the account or the device.
    pub fn add(
        &self,
        state: &State,
        catalog: &Catalog,
        draft: &mut Draft,
        lacking: &[(Position, &Copy)],
    ) {
        let wanted = &self.target.wanted;
        let links = || {
            wanted.order.iter().filter(|id| wanted.stays(**id) && wanted.bookmark(**id).is_some())
        };
        let in_account =
            links().filter(|id| wanted.is_in_account(**id)).count() * 2 > links().count();
        for &(position, copy) in lacking {
            let folder = destination(copy, catalog, draft, in_account).make(draft);
            let mut link = (*catalog.as_bookmark(state, position, copy).link).clone();
            (link.guid, link.browser_id) = (None, None);
            draft.add_link(folder, link.into());
        }
    }
}

/// Toolbar to toolbar, and below that the same names.
fn destination(copy: &Copy, catalog: &Catalog, draft: &Draft, in_account: bool) -> Destination {
    let names =
        copy.folder.iter().flat_map(FolderPath::names).filter(|name| *name != HOLDING_FOLDER);
    let names: Vec<String> =
        names.map(|name| one_line(name).as_deref().unwrap_or_default().into()).collect();
    let role = copy.spot.and_then(|spot| {
        let wanted = &catalog.tree_at(spot).wanted;
        wanted.role(wanted.root_of(spot.entry))
    });
    let found = match role.or_else(|| Role::usually_named(names.first()?)) {
        // Chromium hides its mobile folder while that is empty, and an extension cannot fill it.
        Some(Role::Mobile) | None => Destination::under(draft, Role::Other, &names, in_account),
        Some(role) => {
            Destination::under(draft, role, names.get(1..).unwrap_or_default(), in_account)
        }
    };
    if found.is_in_holding(draft) {
        Destination::under(draft, Role::Other, &[], in_account)
    } else {
        found
    }
}
