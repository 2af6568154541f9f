//! Searching a browser's history, which may have a million pages.
//!
//! The pages are offered one at a time, and only a few thousand are kept: the most recent ones that hold
//! the words, and the most recent of the rest. Those are then searched like bookmarks, so a history
//! search forgives a typo or a word too many among the pages that were visited last.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{Hits, Index, Query, Scope, SearchField, Wordings};
use crate::model::page_key::page_key;
use crate::model::text::fold_into;
use crate::model::{SourceId, Use, Visit};

/// How many pages each of the two lists keeps.
pub const MOST_PAGES: usize = if cfg!(test) { 3 } else { 5000 };

/// A page with its near copies, in all the browsers that have visited it.
pub struct VisitedPage {
    pub visit: Visit,
    pub sources: Vec<SourceId>,
}

pub struct HistorySearch<'a> {
    typed: &'a [Query],
    /// The typed queries without their exclusions.
    wordings: Wordings,
    scope: Scope,
    /// The page key of the query, if that is a whole URL.
    page: Option<&'a str>,
    matching: MostRecent,
    others: MostRecent,
    /// `document` and `folded` are buffers, which are cleared and filled again for each page.
    document: Index,
    folded: String,
}

pub struct HistoryHits {
    pub pages: Vec<VisitedPage>,
    /// The numbers in `hits` are indexes into `pages`.
    pub hits: Hits,
    /// More pages hold the words than were kept.
    pub is_cut_off: bool,
}

impl<'a> HistorySearch<'a> {
    pub fn new(typed: &'a [Query], scope: Scope, page: Option<&'a str>) -> HistorySearch<'a> {
        let document = Index::with_capacity(1);
        let wordings = Wordings::new(typed, &document, scope);
        let (matching, others, folded) = Default::default();
        HistorySearch { typed, wordings, scope, page, matching, others, document, folded }
    }

    pub fn offer(&mut self, source: &SourceId, url: &str, title: &str, used: Use) {
        if self.matching.is_too_old(used) {
            return;
        }
        let is_match =
            self.page.is_some_and(|page| page == page_key(url)) || self.holds_words(url, title);
        let list = if is_match { &mut self.matching } else { &mut self.others };
        list.offer(source, url, title, used);
    }

    fn holds_words(&mut self, url: &str, title: &str) -> bool {
        // Most pages are plain text that lacks the words. Telling so is several times quicker than
        // indexing the page, which also masks secrets and decodes escapes.
        if title.is_ascii() && url.is_ascii() && !url.contains('%') && !url.contains("xn--") {
            self.folded.clear();
            fold_into(&mut self.folded, title);
            fold_into(&mut self.folded, url);
            let has_all = |query: &Query| query.texts().all(|word| self.folded.contains(word));
            if !self.wordings.all.iter().any(has_all) {
                return false;
            }
        }
        self.document.clear();
        self.document.add(SearchField::Title, title);
        self.document.finish(url, None);
        self.wordings.all.iter().any(|query| query.matches(self.document.document(0), self.scope))
    }

    /// Ranks the best `wanted` matches, and finds up to `near` pages that come close. Without any
    /// words, every page matches, and the most recent comes first.
    pub fn finish(mut self, (wanted, near): (usize, usize)) -> HistoryHits {
        self.matching.prune();
        self.others.prune();
        let pages = join_near_copies(self.matching.visits.into_iter().chain(self.others.visits));
        let mut index = Index::with_capacity(pages.len());
        for VisitedPage { visit, .. } in &pages {
            index.add(SearchField::Title, &visit.title);
            index.finish(&visit.url, visit.last_visit);
        }
        let is_same_page =
            |at: usize| self.page.is_some_and(|it| it == page_key(&pages[at].visit.url));
        let wordings = Wordings::new(self.typed, &index, self.scope);
        let hits =
            index.search(&wordings, self.scope, |_| true, |at| !is_same_page(at), (wanted, near));
        let hits = hits.after((0..pages.len()).filter(|at| is_same_page(*at)).collect());
        HistoryHits { pages, hits, is_cut_off: self.matching.cut_off_at.is_some() }
    }
}

/// The `MOST_PAGES` pages that were visited last.
#[derive(Default)]
struct MostRecent {
    visits: Vec<(SourceId, Visit)>,
    /// Once the list has overflowed, the last visit of the oldest page that it kept.
    cut_off_at: Option<i64>,
}

impl MostRecent {
    fn is_too_old(&self, used: Use) -> bool {
        self.cut_off_at.is_some_and(|oldest| used.last.map_or(0, |at| at.0) <= oldest)
    }

    fn offer(&mut self, source: &SourceId, url: &str, title: &str, used: Use) {
        if self.is_too_old(used) {
            return;
        }
        let visit = Visit {
            url: url.into(),
            title: title.into(),
            visit_count: used.visits,
            last_visit: used.last,
        };
        self.visits.push((source.clone(), visit));
        if self.visits.len() > 2 * MOST_PAGES {
            self.prune();
        }
    }

    fn prune(&mut self) {
        if self.visits.len() > MOST_PAGES {
            self.visits.sort_by_key(|(_, visit)| Reverse(visit.last_visit));
            self.visits.truncate(MOST_PAGES);
            self.cut_off_at =
                self.visits.last().map(|(_, visit)| visit.last_visit.map_or(0, |at| at.0));
        }
    }
}

/// A page is shown under the first address that it is given with, and the visits to all its addresses add up.
fn join_near_copies(visits: impl Iterator<Item = (SourceId, Visit)>) -> Vec<VisitedPage> {
    let (mut pages, mut indexes) = (Vec::<VisitedPage>::new(), HashMap::default());
    for (source, visit) in visits {
        let index = *indexes.entry(page_key(&visit.url)).or_insert(pages.len());
        let Some(page) = pages.get_mut(index) else {
            pages.push(VisitedPage { visit, sources: vec![source] });
            continue;
        };
        page.visit.visit_count = page.visit.visit_count.saturating_add(visit.visit_count);
        page.visit.last_visit = page.visit.last_visit.max(visit.last_visit);
        if !page.sources.contains(&source) {
            page.sources.push(source);
        }
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Timestamp;

    /// The titles that the query finds, and whether there were more. Each title is visited after the one before.
    fn found(titles: &[&str], query: &str) -> (Vec<String>, bool) {
        let typed = [Query::parse(query)];
        let mut search = HistorySearch::new(&typed, Scope::Everything, None);
        for (title, time) in titles.iter().zip(1..) {
            let used = Use { visits: 1, last: Some(Timestamp(time)) };
            search.offer(
                &SourceId("chrome".into()),
                &format!("https://x.example/{time}"),
                title,
                used,
            );
        }
        let HistoryHits { pages, hits, is_cut_off } = search.finish((10, 0));
        (hits.exact.iter().map(|at| pages[*at].visit.title.to_string()).collect(), is_cut_off)
    }

    #[test]
    fn an_old_match_is_found_among_any_number_of_newer_pages() {
        let titles = [&["Crème brûlée"][..], &["News"; 20]].concat();
        assert_eq!(found(&titles, "creme"), (vec!["Crème brûlée".into()], false));
    }

    #[test]
    fn of_too_many_matches_the_most_recent_are_kept() {
        let titles = ["a1", "a2", "a3", "a4", "a5", "a6", "a7", "a8", "a9"];
        assert_eq!(found(&titles, "a"), (vec!["a9".into(), "a8".into(), "a7".into()], true));
    }
}
