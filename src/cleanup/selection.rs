//! Which items, and which of their copies, a `where` selects.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::View;
use super::conditions::{Where, WhereError, period};
use super::folder_match::FolderMatch;
use crate::catalog::{Copy, Presence};
use crate::lifecycle::queue::holds_words;
use crate::lifecycle::{Layer, Position};
use crate::model::address::{is_within, site};
use crate::model::text::query_words;
use crate::model::{SourceId, Timestamp};

/// A `Where` that has been checked: not empty, and every value readable.
pub struct Selection {
    pub conditions: Where,
    folder: Option<FolderMatch>,
    /// Whether each source met so far answers to `source`.
    sources: std::cell::RefCell<HashMap<SourceId, bool>>,
    site: Option<String>,
    words: Vec<String>,
    added_before: Option<Timestamp>,
    added_from: Option<Timestamp>,
    unused_since: Option<Timestamp>,
    used_since: Option<Timestamp>,
}

impl Selection {
    pub fn new(conditions: Where) -> Result<Selection, WhereError> {
        if conditions.is_empty() {
            return Err(WhereError::Empty);
        }
        let words = query_words(conditions.query.as_deref().unwrap_or_default());
        if conditions.query.is_some() && words.is_empty() {
            return Err(WhereError::Blank("query"));
        }
        let folder = conditions
            .folder
            .as_ref()
            .map(|own| FolderMatch::new([own]).ok_or(WhereError::Blank("folder")));
        let start = |key, text| period(key, text).map(|span| span.map(|span| span.start));
        Ok(Selection {
            folder: folder.transpose()?,
            sources: Default::default(),
            site: conditions.site.as_deref().map(domain).transpose()?,
            words,
            added_before: start("addedBefore", &conditions.added_before)?,
            added_from: period("addedAfter", &conditions.added_after)?.map(|span| span.end),
            unused_since: start("unusedSince", &conditions.unused_since)?,
            used_since: start("usedSince", &conditions.used_since)?,
            conditions,
        })
    }

    pub fn needs_history(&self) -> bool {
        self.unused_since.is_some()
            || self.used_since.is_some()
            || self.conditions.min_visits.is_some()
    }

    /// Every item that matches, decided or not, in stored order.
    pub fn matches(&self, view: &View) -> Vec<Position> {
        let mut found: Vec<_> = match &self.conditions.ids {
            Some(ids) => ids.iter().filter_map(|id| view.state.find(id)).collect(),
            None => (0..view.state.items().len()).collect(),
        };
        found.sort_unstable();
        found.dedup();
        self.narrow(view, found)
    }

    /// Those of `items` that meet every condition but `ids`.
    pub fn narrow(&self, view: &View, mut items: Vec<Position>) -> Vec<Position> {
        if let Some(wanted) = self.conditions.duplicates {
            let spares = spare_copies(view);
            items.retain(|position| spares.contains(position) == wanted);
        }
        let mut scratch = String::new();
        items.retain(|position| self.holds_for(view, *position, &mut scratch));
        items
    }

    /// Whether it goes by where a copy is filed.
    pub fn is_by_place(&self) -> bool {
        self.folder.is_some()
    }

    pub fn is_in_folder(&self, folder: Option<&crate::model::FolderPath>) -> bool {
        self.folder.as_ref().is_none_or(|wanted| folder.is_some_and(|folder| wanted.holds(folder)))
    }

    pub fn is_in_source(&self, source: &SourceId) -> bool {
        let Some(name) = &self.conditions.source else { return true };
        *self.sources.borrow_mut().entry(source.clone()).or_insert_with(|| source.answers_to(name))
    }

    /// Whether this copy is one by which its item is selected.
    pub fn selects(&self, copy: &Copy) -> bool {
        copy.is_known && self.is_in_folder(copy.folder.as_ref()) && self.is_in_source(&copy.source)
    }

    fn holds_for(&self, view: &View, position: Position, scratch: &mut String) -> bool {
        let Where { layer, source, source_gone, min_visits, .. } = &self.conditions;
        let item = view.state.item(position);
        let used = || view.evidence.use_of(&item.url);
        let added_before = |limit| item.added_at.is_some_and(|added| added < limit);
        let used_since = |limit| used().last >= Some(limit);
        let is_by_copy = self.is_by_place() || source.is_some();
        layer.is_none_or(|layer| item.layer == layer)
            && source_gone.is_none_or(|gone| view.catalog.is_gone(position) == gone)
            && self.added_before.is_none_or(added_before)
            && self.added_from.is_none_or(|limit| item.added_at >= Some(limit))
            && (!is_by_copy || view.catalog.copies(position).iter().any(|copy| self.selects(copy)))
            && self
                .site
                .as_ref()
                .is_none_or(|domain| site(&item.url).is_some_and(|own| is_within(&own, domain)))
            && self.unused_since.is_none_or(|limit| added_before(limit) && !used_since(limit))
            && self.used_since.is_none_or(used_since)
            && min_visits.is_none_or(|least| used().visits >= least)
            && (self.words.is_empty() || holds_words(item, &self.words, scratch))
    }
}

fn domain(text: &str) -> Result<String, WhereError> {
    let host = text.trim().trim_start_matches(['*', '.']);
    let url = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
    if url.trim_end_matches('/').matches('/').count() != 2 {
        return Err(WhereError::NotAHost);
    }
    site(&url).map(String::from).ok_or(WhereError::Blank("site"))
}

/// Each near copy for which a better one stays in every source that has it.
fn spare_copies(view: &View) -> HashSet<Position> {
    let View { state, catalog, .. } = view;
    let merit = |position: &Position| {
        let item = state.item(*position);
        (
            !state.status(*position).is_dropped(),
            !catalog.is_gone(*position),
            matches!(item.layer, Layer::Kept | Layer::Watching),
            catalog.is_on_toolbar(*position),
            item.url.starts_with("https:"),
            Reverse((item.url.len(), item.added_at, &item.id)),
        )
    };
    let mut spares = HashSet::new();
    for group in state.near_copies().groups() {
        let mut ranked = group.clone();
        ranked.sort_by_cached_key(|position| Reverse(merit(position)));
        let mut served = HashSet::new();
        for (rank, position) in ranked.into_iter().enumerate() {
            let staying =
                catalog.copies(position).iter().filter(|copy| copy.presence == Presence::Stays);
            let mut sources = staying.map(|copy| &copy.source);
            if rank > 0 && sources.clone().all(|source| served.contains(source)) {
                spares.insert(position);
            } else {
                served.extend(&mut sources);
            }
        }
    }
    spares
}
