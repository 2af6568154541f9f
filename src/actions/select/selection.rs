//! Which items, and which of their copies, a `where` selects.

use foldhash::{HashMap, HashSet};

use super::conditions::{Where, WhereError, period};
use super::folder_match::FolderMatch;
use super::near_copies::spares;
use super::view::View;
use crate::collection::catalog::LinkCopy;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::search::{Query, Scope};
use crate::model::address::{is_within, site};
use crate::model::link_kinds::{self, LinkKind};
use crate::model::purpose::{self, is_home_page, is_in_a_workspace, is_sign_in_page};
use crate::model::text::is_untitled;
use crate::model::{FolderPath, SourceId, Timestamp, Zone, reference};

/// A `Where` that has been checked: not empty, and every value readable.
pub struct Selection {
    pub conditions: Where,
    /// From `folder` and from `folders`. A copy must be in both.
    folders: Vec<FolderMatch>,
    excepted: Option<FolderMatch>,
    /// Whether each source met so far answers to `source`.
    sources: std::cell::RefCell<HashMap<SourceId, bool>>,
    /// It has no condition but on folders and sources.
    pub is_of_places: bool,
    site: Option<String>,
    /// From `query`, `words` and `tag`.
    query: Query,
    decided_since: Option<Timestamp>,
    added_before: Option<Timestamp>,
    added_from: Option<Timestamp>,
    not_added_since: Option<Timestamp>,
    unused_since: Option<Timestamp>,
    used_since: Option<Timestamp>,
}

impl View<'_> {
    /// With no selection, every item. In stored order.
    pub fn select(&self, selection: Option<&Selection>) -> Vec<ItemIndex> {
        selection.map_or_else(
            || self.catalog.items(self.state).collect(),
            |selection| selection.matches(self),
        )
    }
}

impl Selection {
    pub fn new(conditions: Where, zone: Zone) -> Result<Selection, WhereError> {
        if conditions.is_empty() {
            return Err(WhereError::Empty);
        }
        let parse =
            |key, text: &Option<String>, parse: fn(&str) -> Query| match text.as_deref().map(parse)
            {
                Some(query) if query.is_empty() => Err(WhereError::Blank(key)),
                query => Ok(query.unwrap_or_default()),
            };
        let query = parse("query", &conditions.query, Query::parse)?
            .and(parse("words", &conditions.words, Query::whole_words)?)
            .and(parse("tag", &conditions.tag, Query::tag)?);
        let folder = conditions
            .folder
            .iter()
            .map(|path| FolderMatch::new([path]).ok_or(WhereError::Blank("folder")));
        let folders = conditions
            .folders
            .iter()
            .map(|paths| FolderMatch::new(paths).ok_or(WhereError::Blank("folders")));
        let excepted = (conditions.except_folders.as_ref())
            .map(|paths| FolderMatch::new(paths).ok_or(WhereError::Blank("exceptFolders")));
        let start = |key, text| period(key, text, zone).map(|span| span.map(|span| span.start));
        Ok(Selection {
            folders: folder.chain(folders).collect::<Result<_, _>>()?,
            excepted: excepted.transpose()?,
            sources: Default::default(),
            is_of_places: conditions.names_only_places(),
            site: conditions.site.as_deref().map(domain).transpose()?,
            query,
            decided_since: start("decidedSince", &conditions.decided_since)?,
            added_before: start("addedBefore", &conditions.added_before)?,
            added_from: period("addedAfter", &conditions.added_after, zone)?.map(|span| span.end),
            not_added_since: start("notAddedSince", &conditions.not_added_since)?,
            unused_since: start("unusedSince", &conditions.unused_since)?,
            used_since: start("usedSince", &conditions.used_since)?,
            conditions,
        })
    }

    pub fn needs_history(&self) -> bool {
        self.unused_since.is_some()
            || self.used_since.is_some()
            || self.conditions.min_visits.is_some()
            || self.conditions.checked.is_some()
    }

    /// Every item that matches, decided or not, in stored order.
    pub fn matches(&self, view: &View) -> Vec<ItemIndex> {
        let mut found: Vec<_> = match &self.conditions.ids {
            Some(ids) => ids.iter().filter_map(|id| view.state.find(id)).collect(),
            None => view.catalog.items(view.state).collect(),
        };
        found.sort_unstable();
        found.dedup();
        self.narrow(view, found)
    }

    /// Those of `items` that meet every condition but `ids`.
    pub fn narrow(&self, view: &View, mut items: Vec<ItemIndex>) -> Vec<ItemIndex> {
        if let Some(wanted) = self.conditions.duplicates {
            let spares = spares(view);
            items.retain(|position| spares.contains_key(position) == wanted);
        }
        if let Some(finding) = self.conditions.checked {
            items = view.having(finding, items);
        }
        if let Some(ids) = &self.conditions.except_ids {
            let excepted: HashSet<_> = ids.iter().filter_map(|id| view.state.find(id)).collect();
            items.retain(|position| !excepted.contains(position));
        }
        items.retain(|position| self.holds_for(view, *position));
        items
    }

    /// Whether it goes by where a copy is filed.
    pub fn is_by_place(&self) -> bool {
        self.names_folders()
            || self.excepted.is_some()
            || self.conditions.kind == Some(LinkKind::SavedTabs)
    }

    pub fn is_in_folder(&self, folder: Option<&FolderPath>) -> bool {
        self.folders.iter().all(|wanted| folder.is_some_and(|folder| wanted.holds(folder)))
            && !self.excepted.as_ref().zip(folder).is_some_and(|(it, folder)| it.holds(folder))
    }

    pub fn names_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    /// Whether it selects the folder itself, and not just some links in it.
    pub fn takes_folder(&self, source: &SourceId, folder: Option<&FolderPath>) -> bool {
        self.is_of_places && self.is_in_source(source) && self.is_in_folder(folder)
    }

    /// Whether a folder that it takes may hold one that it does not.
    pub fn has_exceptions(&self) -> bool {
        self.excepted.is_some()
    }

    pub fn is_in_place(&self, copy: &LinkCopy) -> bool {
        self.is_in_folder(copy.folder.as_ref())
            && (copy.in_saved_tabs || self.conditions.kind != Some(LinkKind::SavedTabs))
    }

    pub fn is_in_source(&self, source: &SourceId) -> bool {
        let Some(name) = &self.conditions.source else { return true };
        *self.sources.borrow_mut().entry(source.clone()).or_insert_with(|| source.answers_to(name))
    }

    /// Whether this copy is one by which its item is selected.
    pub fn selects(&self, copy: &LinkCopy) -> bool {
        copy.is_known
            && self.is_in_place(copy)
            && self.is_in_source(&copy.source)
            && (copy.on_toolbar || self.conditions.on_toolbar != Some(true))
    }

    fn holds_for(&self, view: &View, position: ItemIndex) -> bool {
        let Where { layer, source, source_gone, min_visits, on_toolbar, kind, .. } =
            &self.conditions;
        let item = view.state.item(position);
        let used = || view.evidence.use_of(&item.url);
        let added_before = |limit| item.added_at.is_some_and(|added| added < limit);
        let used_since = |limit| used().last >= Some(limit);
        let is_near_copy_used = |limit| {
            let mut others = view.state.near_copies().some_others(position);
            others.any(|at| view.evidence.use_of(&view.state.item(at).url).last >= Some(limit))
        };
        let is_by_copy = self.is_by_place() || source.is_some();
        layer.is_none_or(|layer| item.layer == layer)
            && source_gone.is_none_or(|gone| view.catalog.is_gone(position) == gone)
            && self.conditions.read.is_none_or(|read| view.state.status(position).is_read == read)
            && self.added_before.is_none_or(added_before)
            && self.added_from.is_none_or(|limit| item.added_at >= Some(limit))
            && (!is_by_copy || view.catalog.copies(position).iter().any(|copy| self.selects(copy)))
            && self
                .site
                .as_ref()
                .is_none_or(|domain| site(&item.url).is_some_and(|site| is_within(&site, domain)))
            && kind.is_none_or(|kind| is_of_kind(view, position, kind))
            && self.unused_since.is_none_or(|limit| {
                added_before(limit) && !used_since(limit) && !is_near_copy_used(limit)
            })
            && self.used_since.is_none_or(used_since)
            && min_visits.is_none_or(|least| used().visits >= least)
            && on_toolbar.is_none_or(|wanted| view.catalog.is_on_toolbar(position) == wanted)
            && self.decided_since.is_none_or(|limit| {
                item.standing_decision().is_some_and(|decision| decision.at >= limit)
            })
            && self.conditions.entry_point.is_none_or(|it| is_entry_point(view, position) == it)
            && self.conditions.own_document.is_none_or(|it| is_own_document(view, position) == it)
            && self.conditions.reference.is_none_or(|it| is_reference(view, position) == it)
            && self.not_added_since.is_none_or(|limit| !was_added_since(view, position, limit))
            && (self.query.is_empty()
                || self
                    .query
                    .matches(view.catalog.index(view.state).document(position), Scope::Everything))
    }
}

pub fn is_of_kind(view: &View, position: ItemIndex, kind: LinkKind) -> bool {
    let url = &view.state.item(position).url;
    let is_of_it = match kind {
        LinkKind::SearchResults => link_kinds::is_search_results(url),
        LinkKind::Local => link_kinds::is_local(url),
        LinkKind::BrowserPage => link_kinds::is_browser_page(url),
        LinkKind::SavedTabs => view.catalog.known_copies(position).any(|copy| copy.in_saved_tabs),
        LinkKind::Untitled => {
            view.catalog.known_copies(position).all(|copy| is_untitled(&copy.title, url))
        }
    };
    is_of_it && !is_layout(view, position)
}

fn is_layout(View { state, catalog, .. }: &View, position: ItemIndex) -> bool {
    let mut links = catalog.copies(position).iter().filter_map(|copy| catalog.link(copy));
    links.any(|link| link_kinds::is_layout(link)) || state.item(position).edited_keyword().is_some()
}

/// A way in, which does not go stale as a page that was saved to be read does.
pub fn is_entry_point(view: &View, position: ItemIndex) -> bool {
    let url = &view.state.item(position).url;
    // This machine's own front page is whatever ran there at the time.
    let is_elsewhere = || !matches!(site(url).as_deref(), Some("localhost" | "127.0.0.1"));
    let is_way_in = || is_home_page(url) || is_sign_in_page(url) || is_in_a_workspace(url);
    let work_out = || (is_way_in() && is_elsewhere()) || is_layout(view, position);
    *view.catalog.purposes(position).is_entry_point.get_or_init(work_out)
}

pub fn is_own_document(view: &View, position: ItemIndex) -> bool {
    let work_out = || purpose::is_own_document(&view.state.item(position).url);
    *view.catalog.purposes(position).is_own_document.get_or_init(work_out)
}

pub fn is_reference(view: &View, position: ItemIndex) -> bool {
    let url = &view.state.item(position).url;
    let work_out = || {
        let mut titles = view.catalog.known_copies(position).map(|copy| &copy.title);
        match link_kinds::words_searched_for(url) {
            Some(words) => titles.any(|title| reference::is_named_search(url, words, title)),
            None => titles.any(|title| reference::is_reference(url, title)),
        }
    };
    *view.catalog.purposes(position).is_reference.get_or_init(work_out)
}

/// Whether any copy was. A page that was saved years ago may be among this week's tabs too.
pub fn was_added_since(view: &View, position: ItemIndex, limit: Timestamp) -> bool {
    let mut links = view.catalog.known_copies(position).filter_map(|copy| view.catalog.link(copy));
    view.state.item(position).added_at >= Some(limit) || links.any(|it| it.added_at >= Some(limit))
}

fn domain(text: &str) -> Result<String, WhereError> {
    let host = text.trim().trim_start_matches(['*', '.']);
    let url = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
    if url.trim_end_matches('/').matches('/').count() != 2 {
        return Err(WhereError::NotAHost);
    }
    site(&url).map(String::from).ok_or(WhereError::Blank("site"))
}
