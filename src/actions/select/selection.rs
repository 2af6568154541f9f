//! Decides which items, and which of their copies, a `where` selects.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::conditions::{Where, WhereError, parse_period};
use super::folder_match::FolderMatch;
use super::near_copies::duplicates;
use super::view::View;
use crate::collection::catalog::LinkCopy;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::search::{Query, Scope};
use crate::model::address::{is_within, site, typed_url};
use crate::model::link_kinds::{self, LinkKind};
use crate::model::page_key::page_key;
use crate::model::purpose::{self, is_home_page, is_in_a_workspace, is_sign_in_page};
use crate::model::text::is_untitled;
use crate::model::{FolderPath, SourceId, Timestamp, Zone, reference};

/// A `Where` that has been checked: not empty, and every value readable.
pub struct Selection {
    pub conditions: Where,
    /// One matcher for `folder` and one for `folders`. If both are given, a copy must match both.
    folders: Vec<FolderMatch>,
    excepted: Option<FolderMatch>,
    /// Remembers whether each source answers to `source`, since that is asked for every copy.
    sources: std::cell::RefCell<HashMap<SourceId, bool>>,
    /// The only conditions are on folders and sources.
    pub is_of_places: bool,
    /// One list for `site` and one for `sites`. A link must be on some site of each list.
    sites: Vec<Vec<String>>,
    /// The page keys of `urls`.
    pages: Option<HashSet<String>>,
    /// From `query`, `words` and `tag`.
    query: Query,
    decided_since: Option<Timestamp>,
    added_before: Option<Timestamp>,
    added_from: Option<Timestamp>,
    added_in: Option<Range<Timestamp>>,
    not_added_since: Option<Timestamp>,
    unused_since: Option<Timestamp>,
    used_since: Option<Timestamp>,
}

impl View<'_> {
    /// The selected items in stored order, or every item if there is no selection.
    pub fn select(&self, selection: Option<&Selection>) -> Vec<ItemIndex> {
        match selection {
            Some(selection) => selection.matches(self),
            None => self.catalog.items(self.state).collect(),
        }
    }
}

impl Selection {
    pub fn new(conditions: Where, zone: Zone) -> Result<Selection, WhereError> {
        if conditions.is_empty() {
            return Err(WhereError::Empty);
        }
        let conditions = conditions.without_filler();
        let query = parse_query("query", &conditions.query, Query::parse)?
            .and(parse_query("words", &conditions.words, Query::whole_words)?)
            .and(parse_query("tag", &conditions.tag, Query::tag)?);
        let matcher = |key, paths: Option<&[String]>| {
            paths.map(|paths| FolderMatch::new(paths).ok_or(WhereError::Blank(key))).transpose()
        };
        let folder = matcher("folder", conditions.folder.as_ref().map(std::slice::from_ref))?;
        let folders = matcher("folders", conditions.folders.as_deref())?;
        let period = |key, text: &Option<String>| match text {
            Some(text) => {
                parse_period(text.trim(), zone).map(Some).ok_or(WhereError::NotADate(key))
            }
            None => Ok(None),
        };
        let start = |key, text| period(key, text).map(|span| span.map(|span| span.start));
        let mut sites = Vec::new();
        if let Some(site) = &conditions.site {
            sites.push(vec![domain("site", site)?]);
        }
        if let Some(list) = &conditions.sites {
            sites.push(list.iter().map(|site| domain("sites", site)).collect::<Result<_, _>>()?);
        }
        Ok(Selection {
            folders: folder.into_iter().chain(folders).collect(),
            excepted: matcher("exceptFolders", conditions.except_folders.as_deref())?,
            sources: Default::default(),
            is_of_places: conditions.names_only_places(),
            sites,
            pages: conditions.urls.as_deref().map(pages).transpose()?,
            query,
            decided_since: start("decidedSince", &conditions.decided_since)?,
            added_before: start("addedBefore", &conditions.added_before)?,
            added_from: period("addedAfter", &conditions.added_after)?.map(|span| span.end),
            added_in: period("addedIn", &conditions.added_in)?,
            not_added_since: start("notAddedSince", &conditions.not_added_since)?,
            unused_since: start("unusedSince", &conditions.unused_since)?,
            used_since: start("usedSince", &conditions.used_since)?,
            conditions,
        })
    }

    /// Whether a condition depends on visits, so that the browser's history has to be read.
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
            let duplicates = duplicates(view);
            items.retain(|position| duplicates.contains_key(position) == wanted);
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

    /// Whether any condition is about where a copy is filed.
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

    /// Whether `folder` or `folders` names this very folder, and not only one above it.
    pub fn names_exactly(&self, folder: &FolderPath) -> bool {
        self.folders.iter().any(|named| named.names_exactly(folder))
    }

    /// Whether the folder itself is selected, and not just some of the links in it.
    pub fn takes_folder(&self, source: &SourceId, folder: Option<&FolderPath>) -> bool {
        self.is_of_places && self.is_in_source(source) && self.is_in_folder(folder)
    }

    /// Whether a selected folder may have a subfolder that is not selected.
    pub fn has_exceptions(&self) -> bool {
        self.excepted.is_some()
    }

    /// Whether the copy meets the conditions on where it is filed.
    pub fn is_in_place(&self, copy: &LinkCopy) -> bool {
        self.is_in_folder(copy.folder.as_ref())
            && (copy.in_saved_tabs || self.conditions.kind != Some(LinkKind::SavedTabs))
    }

    pub fn is_in_source(&self, source: &SourceId) -> bool {
        let Some(name) = &self.conditions.source else { return true };
        *self.sources.borrow_mut().entry(source.clone()).or_insert_with(|| source.answers_to(name))
    }

    /// Whether the copy meets the conditions on folder, source and toolbar.
    pub fn selects(&self, copy: &LinkCopy) -> bool {
        copy.is_known
            && self.is_in_place(copy)
            && self.is_in_source(&copy.source)
            && (copy.on_toolbar || self.conditions.on_toolbar != Some(true))
    }

    /// The text query comes last, because it is the slowest condition.
    fn holds_for(&self, view: &View, position: ItemIndex) -> bool {
        let Where { layer, source, source_gone, read, undecided, untagged, .. } = &self.conditions;
        let View { state, catalog, .. } = view;
        let is_by_copy = self.is_by_place() || source.is_some();
        let document = || catalog.index(state).document(position);
        layer.is_none_or(|layer| state.item(position).layer == layer)
            && source_gone.is_none_or(|gone| catalog.is_gone(position) == gone)
            && read.is_none_or(|read| state.status(position).is_read == read)
            && undecided.is_none_or(|wanted| state.status(position).is_undecided() == wanted)
            && untagged.is_none_or(|wanted| state.item(position).tags().is_empty() == wanted)
            && (!is_by_copy || catalog.copies(position).iter().any(|copy| self.selects(copy)))
            && self.dates_hold(view, position)
            && self.kinds_hold(view, position)
            && (self.query.is_empty() || self.query.matches(document(), Scope::Everything))
    }

    /// The conditions on when the link was added, used and decided. An undated link meets none of
    /// `addedBefore`, `addedAfter`, `addedIn` and `unusedSince`.
    fn dates_hold(&self, view: &View, position: ItemIndex) -> bool {
        let item = view.state.item(position);
        let use_of = |at: ItemIndex| view.evidence.use_of(&view.state.item(at).url);
        let added_before = |limit| item.added_at.is_some_and(|added| added < limit);
        let used_since = |at, limit| use_of(at).last >= Some(limit);
        let decided_at = || item.standing_decision().map(|decision| decision.at);
        // A visit to a near copy is a visit to the same page.
        let page_used_since = |limit| {
            used_since(position, limit)
                || view.state.near_copies().some_others(position).any(|at| used_since(at, limit))
        };
        self.added_before.is_none_or(added_before)
            && self.added_from.is_none_or(|limit| item.added_at >= Some(limit))
            && (self.added_in.as_ref())
                .is_none_or(|span| item.added_at.is_some_and(|at| span.contains(&at)))
            && self.unused_since.is_none_or(|limit| added_before(limit) && !page_used_since(limit))
            && self.used_since.is_none_or(|limit| used_since(position, limit))
            && self.conditions.min_visits.is_none_or(|least| use_of(position).visits >= least)
            && self.decided_since.is_none_or(|limit| decided_at() >= Some(limit))
            && self.not_added_since.is_none_or(|limit| !was_added_since(view, position, limit))
    }

    /// The conditions on what sort of link it is.
    fn kinds_hold(&self, view: &View, position: ItemIndex) -> bool {
        let Where { kind, on_toolbar, entry_point, own_document, reference, .. } = self.conditions;
        let url = &view.state.item(position).url;
        let is_on_site = |domain: &String| site(url).is_some_and(|site| is_within(&site, domain));
        self.sites.iter().all(|list| list.iter().any(is_on_site))
            && self.pages.as_ref().is_none_or(|pages| pages.contains(&page_key(url)))
            && kind.is_none_or(|kind| is_of_kind(view, position, kind))
            && on_toolbar.is_none_or(|wanted| view.catalog.is_on_toolbar(position) == wanted)
            && entry_point.is_none_or(|wanted| is_entry_point(view, position) == wanted)
            && own_document.is_none_or(|wanted| is_own_document(view, position) == wanted)
            && reference.is_none_or(|wanted| is_reference(view, position) == wanted)
    }
}

/// A link for which `is_layout` holds belongs to no kind, so that no sweep of clutter takes it.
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

/// Whether the link is part of how the person has set up their browser, as it is if it has a
/// keyword or serves as a separator.
fn is_layout(View { state, catalog, .. }: &View, position: ItemIndex) -> bool {
    let mut links = catalog.copies(position).iter().filter_map(|copy| catalog.link(copy));
    links.any(|link| link_kinds::is_layout(link)) || state.item(position).edited_keyword().is_some()
}

/// Whether the link is a way in to a site, such as a home page or a sign-in page. Such a link does
/// not go stale, unlike a page that was saved to be read.
pub fn is_entry_point(view: &View, position: ItemIndex) -> bool {
    let url = &view.state.item(position).url;
    // The front page of localhost is no lasting way in: it was whatever ran there at the time.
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

/// Whether any copy was added since `limit`. A page that was first saved years ago may be among this
/// week's saved tabs too.
pub fn was_added_since(view: &View, position: ItemIndex, limit: Timestamp) -> bool {
    let mut links = view.catalog.known_copies(position).filter_map(|copy| view.catalog.link(copy));
    view.state.item(position).added_at >= Some(limit) || links.any(|it| it.added_at >= Some(limit))
}

fn parse_query(
    key: &'static str,
    text: &Option<String>,
    parse: fn(&str) -> Query,
) -> Result<Query, WhereError> {
    match text.as_deref().map(parse) {
        Some(query) if query.is_empty() => Err(WhereError::Blank(key)),
        query => Ok(query.unwrap_or_default()),
    }
}

fn pages(urls: &[String]) -> Result<HashSet<String>, WhereError> {
    let page = |typed: &String| Ok(page_key(&typed_url(typed.trim()).ok_or(WhereError::NotAUrl)?));
    urls.iter().map(page).collect()
}

/// The site that a text names. It accepts `example.com`, `*.example.com` and `https://example.com/`.
fn domain(key: &'static str, text: &str) -> Result<String, WhereError> {
    let host = text.trim().trim_start_matches(['*', '.']);
    let url = if host.contains("://") { host.to_owned() } else { format!("https://{host}") };
    if url.trim_end_matches('/').matches('/').count() != 2 {
        return Err(WhereError::NotAHost(key));
    }
    site(&url).map(String::from).ok_or(WhereError::Blank(key))
}
