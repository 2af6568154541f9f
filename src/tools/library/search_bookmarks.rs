//! `search_bookmarks`: find links by words.

use serde::{Deserialize, Serialize};

use crate::call::param::BROWSER;
use crate::call::param::{OFFSET, UNBOUNDED};
use crate::call::reply::{TEXT_LIMIT, past_the_end};
use crate::lifecycle::{ItemId, Layer};
use crate::model::SourceId;
use crate::model::text::query_words;
use crate::render::collection::BookmarkView;
use crate::search::{Place, Scope};
use crate::tools::prelude::*;

const MAX_WORDS: usize = 32;

pub const TOOL: Tool = Tool {
    name: "search_bookmarks",
    title: "Search bookmarks",
    description: "Find web bookmarks in all browsers by words in the title, URL, folder or tags, ignoring case \
        and accents. All words must match; best match first. Needs no intake.",
    effect: Effect::Reads,
    set: ToolSet::Library,
    params: &[
        Param::text("query", "Words, in any order.").required(),
        Param::boolean("title_only", "Match titles only.").default("false"),
        Param::boolean("url_only", "Match URLs only.").default("false"),
        Param::integer("limit", 1, UNBOUNDED, "Most results to return.").default("20"),
        OFFSET,
        BROWSER,
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    query: String,
    title_only: bool,
    url_only: bool,
    limit: usize,
    offset: usize,
    browser: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    total: usize,
    results: Vec<Hit<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hit<'a> {
    #[serde(flatten)]
    bookmark: BookmarkView<'a>,
    sources: Vec<&'a SourceId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    item_id: Option<&'a ItemId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<Layer>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { query, title_only, url_only, limit, offset, browser } = arguments.parse()?;
    let words = query_words(&query);
    let cap = session.reply_cap()?;
    let scope = match (title_only, url_only) {
        _ if !(1..=MAX_WORDS).contains(&words.len()) => {
            return Err(ToolError::breaks("query takes 1 to 32 words"));
        }
        (true, true) => {
            return Err(ToolError::breaks("give title_only or url_only, not both"));
        }
        (true, false) => Scope::Title,
        (false, true) => Scope::Url,
        (false, false) => Scope::Everything,
    };
    let sources = session.browsers_named(browser.as_deref())?;
    let (scans, index) = session.search_index(sources);
    let ids: Vec<_> =
        scans.iter().filter(|scan| scan.outcome.is_ok()).map(|scan| &scan.source.id).collect();
    let (total, pages) = index.search(&words, scope, offset.saturating_add(limit));

    // Search works without the lifecycle, so a state that cannot be read only costs `itemId`.
    let mut warnings = source_warnings(&scans);
    let state = session.state().map_err(|error| warnings.push(error.message())).ok();
    let message = match total {
        _ if scans.is_empty() => Some(NONE_FOUND.into()),
        0 => Some("No bookmark holds all of those words. Try fewer or shorter ones.".into()),
        _ => past_the_end(offset, total),
    };
    let hit = |copies: &&[Place]| {
        let place = index.best_copy(copies, &words);
        let bookmark = index.bookmark(place);
        let item = state.and_then(|state| Some(state.item(state.find_url(&bookmark.link.url)?)));
        let mut sources: Vec<_> = copies.iter().map(|(source, _)| ids[*source]).collect();
        sources.dedup();
        let bookmark = BookmarkView::of(ids[place.0], place.1, bookmark, TEXT_LIMIT);
        Hit {
            bookmark,
            sources,
            item_id: item.map(|item| &item.id),
            state: item.map(|item| item.layer),
        }
    };
    Ok(Reply::page(cap, total, offset, limit, |page| {
        let results = pages[page.entries].iter().map(hit).collect();
        Reply::json(&Output {
            total,
            results,
            next_offset: page.next_offset,
            warnings: &warnings,
            message: message.as_deref(),
        })
    }))
}
