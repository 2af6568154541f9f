//! The part of `search_bookmarks` that looks in the browsers' history, for a page that was never saved.

use std::borrow::Cow;
use std::ops::Range;

use super::search_bookmarks::{CLOSEST, Words};
use crate::actions::select::conditions::parse_period;
use crate::collection::search::visited::{HistoryHits, HistorySearch, MOST_PAGES, VisitedPage};
use crate::files::sources::each_page_visited;
use crate::model::Zone;
use crate::model::page_key::page_key;
use crate::tools::prelude::*;
use crate::tools::views::search_results::SearchResults;

const URL_LIMIT: usize = 2000;

pub struct HistoryRequest<'a> {
    pub words: &'a Words,
    pub browser: Option<&'a str>,
    pub since: Option<&'a str>,
    pub until: Option<&'a str>,
    pub offset: usize,
    pub limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit<'a> {
    title: Cow<'a, str>,
    url: Cow<'a, str>,
    last_visit: Option<Timestamp>,
    visit_count: u64,
    bookmarked: bool,
    #[serde(skip_serializing_if = "is_default")]
    same_page: bool,
    sources: &'a [SourceId],
}

pub fn search_history(session: &mut Session, request: HistoryRequest) -> Result<Reply, ToolError> {
    if !session.config.reads_history.clone()? {
        return Err(ToolError::HistoryIsOff);
    }
    let HistoryRequest { words, offset, limit, .. } = request;
    let (cap, period) = (session.reply_cap()?, request.period(session.config.zone()?)?);
    let mut search = HistorySearch::new(&words.typed, words.scope, words.page.as_deref());
    let (mut warnings, mut has_history) = (Vec::new(), false);
    for source in session.browsers_named(request.browser)? {
        match each_page_visited(&source, &period, |url, title, used| {
            search.offer(&source.id, url, title, used)
        }) {
            Ok(was_read) => has_history |= was_read,
            Err(failure) => warnings.push(format!("The history of {}", failure.of(&source))),
        }
    }
    let near = if offset == 0 { CLOSEST } else { 0 };
    let HistoryHits { pages, hits, is_cut_off } =
        search.finish((offset.saturating_add(limit), near));
    let message = match hits.total {
        _ if !has_history => Some("No browser's history could be read. An export file has none.".into()),
        _ if is_cut_off => Some(format!(
            "Only the {MOST_PAGES} matching addresses that were visited last are counted. For older ones, add words or give visitedUntil."
        )),
        0 if hits.closest.is_empty() => Some(
            "No visited page matches. Try other words, alternatives or a longer period. Only titles and addresses are \
             searched, and Chromium forgets visits after 90 days.".into(),
        ),
        0 => Some("No visited page holds all of those words. closest lists the nearest matches, \
            which may not be what the user wants.".into()),
        total => past_the_end(offset, total),
    };

    session.read_collection(Freshness::Recent);
    let (state, catalog) = session.state_and_catalog(&mut warnings);
    let bookmarked = catalog.pages_in_a_source(state);
    let hit = |at: &usize| {
        let VisitedPage { visit, sources } = &pages[*at];
        let key = page_key(&visit.url);
        Hit {
            title: cut(&visit.title, TEXT_LIMIT),
            url: cut(&visit.url, URL_LIMIT),
            last_visit: visit.last_visit,
            visit_count: visit.visit_count,
            bookmarked: bookmarked.contains(&key),
            same_page: words.page == Some(key),
            sources,
        }
    };
    Ok(Reply::fitted(cap, 0, hits.closest.len(), |near| {
        Reply::page(cap, hits.total, offset, limit, |page| {
            Reply::json(&SearchResults {
                deleted: Vec::new(),
                total: hits.total,
                results: page.of(&hits.exact).iter().map(hit).collect(),
                closest: at_most(near, &hits.closest).iter().map(hit).collect(),
                next_offset: page.next_offset,
                warnings: &warnings,
                message: message.as_deref(),
            })
        })
    }))
}

impl HistoryRequest<'_> {
    /// From the start of `since` to the end of `until`.
    fn period(&self, zone: Zone) -> Result<Range<Timestamp>, ToolError> {
        let parse = |key: &str, text: &str| {
            let not_a_date = || {
                ToolError::bad_arguments(format!(
                    "{key} takes a date such as 2026, 2026-06 or 2026-06-30"
                ))
            };
            parse_period(text.trim(), zone).ok_or_else(not_a_date)
        };
        let start = self.since.map(|text| parse("visitedSince", text)).transpose()?;
        let end = self.until.map(|text| parse("visitedUntil", text)).transpose()?;
        let period = start.map_or(Timestamp(i64::MIN), |it| it.start)
            ..end.map_or(Timestamp(i64::MAX), |it| it.end);
        if period.is_empty() {
            return Err(ToolError::bad_arguments("visitedUntil lies before visitedSince"));
        }
        Ok(period)
    }
}
