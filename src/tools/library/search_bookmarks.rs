//! `search_bookmarks` finds links by their words, in every source.

use std::cmp::Reverse;

use super::search_history::{HistoryRequest, search_history};
use crate::actions::take_in::take_in;
use crate::collection::catalog::{CopyStatus, LinkCopy};
use crate::collection::search::{Hits, Index, Query, Scope, SearchField, Wordings};
use crate::model::address::{looks_like_url, with_scheme};
use crate::model::named_enum;
use crate::model::page_key::page_key;
use crate::render::collection::BookmarkView;
use crate::tools::prelude::*;
use crate::tools::views::check::CheckView;
use crate::tools::views::search_results::SearchResults;

const MAX_WORDS: usize = 32;
pub(super) const CLOSEST: usize = 10;
const DELETED: usize = 10;

named_enum! {
    Place { Bookmarks = "bookmarks", History = "history" }
}

pub const TOOL: Tool = Tool {
    name: "search_bookmarks",
    title: "Search bookmarks",
    description: "Find web links in all browsers, imported files and saved links, by title, URL, \
        folder, tags or note. It matches words, not meanings, so give alternatives. results \
        match every word; closest forgives typos and extra words. Needs no intake.",
    effect: Effect::Reads,
    set: ToolSet::Library,
    params: &[
        Param::text("query", "Words, \"a phrase\", #tag, -word, or a URL."),
        Param::choice("in", Place::NAMES, "").default("\"bookmarks\""),
        Param::text("visitedSince", "A date, for in: history."),
        Param::text("visitedUntil", ""),
        Param::new(
            "alternatives",
            ParamKind::Texts { most: 8 },
            "Up to 8 synonyms or translations.",
        ),
        Param::flag("title_only", ""),
        Param::flag("url_only", ""),
        Param::text("tag", ""),
        Param::integer("limit", 1, UNBOUNDED, "").default("20"),
        OFFSET,
        BROWSER,
        WHERE,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    query: Option<String>,
    #[serde(rename = "in")]
    place: Place,
    #[serde(rename = "visitedSince")]
    visited_since: Option<String>,
    #[serde(rename = "visitedUntil")]
    visited_until: Option<String>,
    #[serde(default)]
    alternatives: Vec<String>,
    title_only: bool,
    url_only: bool,
    tag: Option<String>,
    limit: usize,
    offset: usize,
    browser: Option<String>,
    #[serde(rename = "where")]
    conditions: Option<Where>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit<'a> {
    #[serde(flatten)]
    bookmark: serde_json::Value,
    sources: Vec<&'a SourceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    item_id: Option<&'a ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Layer>,
    #[serde(skip_serializing_if = "is_default")]
    left_by_you: bool,
    #[serde(skip_serializing_if = "is_default")]
    same_page: bool,
    #[serde(flatten)]
    check: Option<CheckView>,
}

/// What is searched for.
pub(super) struct Words {
    /// The query, and then its alternatives. Without any, there is one empty query, which matches all.
    pub typed: Vec<Query>,
    pub scope: Scope,
    /// The page key of the query, if that is a whole URL.
    pub page: Option<String>,
}

struct Search {
    words: Words,
    tag: Query,
    /// The sources to search, or `None` for all of them.
    sources: Option<Vec<SourceId>>,
    selection: Option<Selection>,
    evidence: Evidence,
    offset: usize,
    limit: usize,
    cap: usize,
    warnings: Vec<String>,
}

impl Words {
    fn of(input: &Input) -> Result<Words, ToolError> {
        let alternatives = input.alternatives.iter().filter(|text| !text.trim().is_empty());
        let mut typed: Vec<_> =
            input.query.iter().chain(alternatives).map(|it| Query::parse(it)).collect();
        if !typed.iter().all(|query| (1..=MAX_WORDS).contains(&query.len())) {
            return Err(ToolError::bad_arguments(
                "query takes 1 to 32 words, as does each alternative",
            ));
        }
        typed.resize(typed.len().max(1), Query::default());
        let scope = match (input.title_only, input.url_only) {
            (true, true) => {
                return Err(ToolError::bad_arguments("give title_only or url_only, not both"));
            }
            (true, false) => Scope::Only(SearchField::Title),
            (false, true) => Scope::Only(SearchField::Url),
            (false, false) => Scope::Everything,
        };
        let text = input.query.as_deref().unwrap_or_default().trim();
        let url = if looks_like_url(text) && !text.contains(' ') {
            Some(text.into())
        } else {
            with_scheme(text)
        };
        Ok(Words { typed, scope, page: url.map(|url| page_key(&url)) })
    }
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let input: Input = arguments.parse()?;
    let words = Words::of(&input)?;
    let has_words = !words.typed[0].is_empty();
    let has_conditions =
        input.tag.is_some() || input.conditions.as_ref().is_some_and(|it| !it.is_empty());
    let (since, until) = (input.visited_since.as_deref(), input.visited_until.as_deref());
    let has_period = since.is_some() || until.is_some();
    let mistake = match input.place {
        Place::History if has_conditions => Some(
            "where and tag are for bookmarks. To search the history of one site, put its name in query",
        ),
        Place::History if !has_words && !has_period => {
            Some("give a query, or a period with visitedSince and visitedUntil")
        }
        Place::Bookmarks if has_period => Some(
            "visitedSince and visitedUntil need in: history. For bookmarks that were used lately, give where.usedSince",
        ),
        Place::Bookmarks if !has_words && !has_conditions => Some("give a query, a where, or both"),
        _ => None,
    };
    if let Some(mistake) = mistake {
        return Err(ToolError::bad_arguments(mistake));
    }
    if input.place == Place::History {
        let Input { offset, limit, ref browser, .. } = input;
        let browser = browser.as_deref();
        return search_history(
            session,
            HistoryRequest { words: &words, browser, since, until, offset, limit },
        );
    }
    let sources = session.ids_named(input.browser.as_deref())?;
    let scans = session.read_collection(Freshness::Exact);
    let selection = session.optional_selection(input.conditions)?;
    let is_chosen = |id: &SourceId| sources.as_ref().is_none_or(|ids| ids.contains(id));
    let chosen: Vec<_> = scans.iter().filter(|scan| is_chosen(&scan.source.id)).cloned().collect();
    let mut search = Search {
        words,
        tag: Query::tag(input.tag.as_deref().unwrap_or_default()),
        evidence: session.evidence_to_select(&scans, selection.as_ref())?.0,
        selection,
        offset: input.offset,
        limit: input.limit,
        cap: session.reply_cap()?,
        warnings: source_warnings(&chosen),
        sources,
    };
    if search.selection.is_some() {
        let context = session.context()?;
        return session.preview(&context, |state, collection| {
            // A `where` selects among items. Links that have not been taken in yet are therefore
            // taken in here, and the preview rolls that back.
            let tracked = state.items().len();
            if collection.catalog(state).entry_count() > tracked {
                take_in(state, &scans, context.now.at, 0, |_| ());
            }
            Ok(search.reply(state, &collection.catalog(state), tracked))
        });
    }
    let (state, catalog) = session.state_and_catalog(&mut search.warnings);
    Ok(search.reply(state, &catalog, state.items().len()))
}

impl Search {
    /// The catalog's first `tracked` entries are stored items. Later entries have no item id to
    /// show.
    fn reply(&self, state: &State, catalog: &Catalog, tracked: usize) -> Reply {
        let index = catalog.index(state);
        let Words { typed, scope, page } = &self.words;
        let wordings = &Wordings::new(typed, index, *scope);
        let view = View { state, catalog, evidence: &self.evidence };
        let selected = self.selection.as_ref().map(|selection| selection.matches(&view));
        let is_selected = |entry: usize| {
            self.tag.matches(index.document(entry), Scope::Everything)
                && selected.as_ref().is_none_or(|selected| selected.binary_search(&entry).is_ok())
        };
        let admits =
            |entry: usize| self.shown(catalog, entry).next().is_some() && is_selected(entry);
        let is_same_page = |entry: usize| self.is_same_page(state, catalog, entry);
        let was_deleted = |entry: &usize| {
            catalog.is_gone(*entry)
                && !state.status(*entry).is_dropped()
                && self.shown(catalog, *entry).next().is_none()
                && self.in_chosen_sources(catalog, *entry).next().is_some()
                && is_selected(*entry)
                && (is_same_page(*entry) || wordings.matches(index.document(*entry), *scope))
        };
        // Deleted links and near misses are shown on the first page only.
        let (mut deleted, mut closest_wanted) = (Vec::new(), 0);
        if self.offset == 0 {
            deleted = (0..tracked).filter(was_deleted).take(DELETED).collect();
            closest_wanted = CLOSEST;
        }
        let holds = |entry| self.matches_in_chosen_sources(wordings, state, catalog, entry);
        let counts = (self.offset.saturating_add(self.limit), closest_wanted);
        let same_page: Vec<_> =
            (0..catalog.entry_count()).filter(|it| is_same_page(*it) && admits(*it)).collect();
        let lacks_the_page = page.is_some() && same_page.is_empty();
        let is_other = |entry: usize| admits(entry) && !same_page.contains(&entry);
        let Hits { total, exact, closest } =
            index.search(wordings, *scope, holds, is_other, counts).after(same_page);
        let reword = if wordings.has_alternatives() {
            ""
        } else {
            " Give synonyms and translations in alternatives."
        };
        let message = match total {
            _ if catalog.entry_count() == 0 && catalog.scans().is_empty() => {
                Some(NONE_FOUND.into())
            }
            0 if deleted.is_empty() && typed.iter().all(Query::is_empty) => {
                Some("No link meets all the conditions.".into())
            }
            0 if deleted.is_empty() && !typed.iter().any(Query::has_letters) => Some(
                "The query has no letters or digits, and \
                no link contains those exact characters."
                    .into(),
            ),
            0 if !deleted.is_empty() => Some(
                "Only links that were deleted in the browser, or lie \
                in its folder of dropped links, hold those words: see deleted. organize with \
                bringBack returns them."
                    .into(),
            ),
            _ if lacks_the_page => Some(
                "That exact page is not bookmarked. Any link that is \
                listed only resembles the page."
                    .into(),
            ),
            0 if closest.is_empty() => Some(format!(
                "No link holds those words, or any like them. Try others, or drop a filter.{reword} For a page that was visited and never saved, search with in: history."
            )),
            0 => Some(format!(
                "No link holds all of those words. closest lists the nearest \
                matches, which may not be what the user wants.{reword}"
            )),
            _ => past_the_end(self.offset, total),
        };
        let hit = |entry: &usize| self.hit(wordings, view, *entry, tracked);
        let hits = |entries: &[usize]| entries.iter().filter_map(hit).collect();
        Reply::fitted(self.cap, 0, closest.len().max(deleted.len()), |near| {
            Reply::page(self.cap, total, self.offset, self.limit, |page| {
                Reply::json(&SearchResults {
                    total,
                    results: hits(page.of(&exact)),
                    closest: hits(at_most(near, &closest)),
                    deleted: hits(at_most(near, &deleted)),
                    next_offset: page.next_offset,
                    warnings: &self.warnings,
                    message: message.as_deref(),
                })
            })
        })
    }

    fn is_same_page(&self, state: &State, catalog: &Catalog, entry: usize) -> bool {
        self.words.page.as_ref().is_some_and(|page| *page == page_key(catalog.url(state, entry)))
    }

    /// The copies of a link that this search covers. Deleted copies count only if `where` asks for
    /// them.
    fn shown<'a>(
        &self,
        catalog: &'a Catalog,
        entry: usize,
    ) -> impl Iterator<Item = &'a LinkCopy> + Clone {
        let selection = self.selection.as_ref();
        let shows_gone = selection.is_some_and(|it| it.conditions.asks_after_gone_links());
        let copies = self.in_chosen_sources(catalog, entry);
        copies.filter(move |copy| shows_gone || copy.presence != CopyStatus::Gone)
    }

    fn in_chosen_sources<'a>(
        &self,
        catalog: &'a Catalog,
        entry: usize,
    ) -> impl Iterator<Item = &'a LinkCopy> + Clone {
        let is_chosen =
            |copy: &&LinkCopy| self.sources.as_ref().is_none_or(|ids| ids.contains(&copy.source));
        catalog.copies(entry).iter().filter(is_chosen)
    }

    /// The index holds the words of all of a link's copies. A search in Chrome must not match on
    /// the title that the link has in Firefox, so this checks the chosen copies alone.
    fn matches_in_chosen_sources(
        &self,
        wordings: &Wordings,
        state: &State,
        catalog: &Catalog,
        entry: usize,
    ) -> bool {
        if self.sources.is_none()
            || self.shown(catalog, entry).count() == catalog.copies(entry).len()
        {
            return true;
        }
        let mut narrowed = Index::with_capacity(1);
        catalog.describe(state, entry, self.shown(catalog, entry), &mut narrowed);
        wordings.matches(narrowed.document(0), self.words.scope)
    }

    /// Describes a link by the first of its copies whose title matches the query best.
    fn hit<'a>(
        &self,
        wordings: &Wordings,
        view @ View { state, catalog, .. }: View<'a>,
        entry: usize,
        tracked: usize,
    ) -> Option<Hit<'a>> {
        let is_shown =
            |copy: &&LinkCopy| copy.presence != CopyStatus::Gone || catalog.is_gone(entry);
        let copies = self.in_chosen_sources(catalog, entry).filter(is_shown);
        let copy = copies.clone().min_by_key(|copy| {
            Reverse((wordings.worth_in_title(&copy.title), !copy.title.is_empty()))
        })?;
        let left_by_you = copies.clone().any(|copy| copy.is_left_by_you);
        let mut sources: Vec<_> = copies.map(|copy| &copy.source).collect();
        sources.dedup();
        let item = state.items()[..tracked].get(entry);
        let bookmark = catalog.as_bookmark(state, entry, copy);
        let number = catalog.number_in_source(entry, copy);
        let mut shown = BookmarkView::of(&copy.source, number, &bookmark, TEXT_LIMIT);
        shown.fall_back_on_note(item.and_then(|item| item.note.as_deref()), TEXT_LIMIT);
        Some(Hit {
            bookmark: serde_json::to_value(shown).ok()?,
            sources,
            item_id: item.map(|item| &item.id),
            state: item.map(|item| item.layer),
            left_by_you,
            same_page: self.is_same_page(state, catalog, entry),
            check: if item.is_some() { CheckView::of(&view, entry) } else { None },
        })
    }
}
