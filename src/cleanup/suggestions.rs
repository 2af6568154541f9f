//! The few big decisions worth making. Each is counted by planning its own sweep,
//! so a preview shows exactly the number promised.

use std::cmp::Reverse;
use std::collections::HashMap;

use chrono::Months;
use serde::Serialize;

use super::View;
use super::conditions::Where;
use super::overview::Ranking;
use super::selection::Selection;
use super::sweep::Sweep;
use crate::lifecycle::Position;
use crate::lifecycle::decide::Action;
use crate::model::FolderPath;
use crate::model::text::counted;
use crate::model::tree::is_toolbar_name;
use crate::model::{DAY_MS, Timestamp};

const MAX_SUGGESTIONS: usize = 8;
/// Fewer links than this are a matter for the daily queue.
const WORTH_A_SWEEP: usize = 5;
const REGULAR_VISITS: u64 = 3;
/// Chromium remembers visits for this long.
const RECENT_DAYS: i64 = 90;
const STALE_YEARS: u32 = 2;
const ANCIENT_YEARS: u32 = 5;

#[derive(Debug, Serialize)]
pub struct Suggestion {
    pub why: String,
    pub count: usize,
    pub action: Action,
    #[serde(rename = "where")]
    pub conditions: Where,
}

/// What the suggestions are drawn from.
pub struct Survey<'a> {
    pub view: View<'a>,
    /// The caller's own conditions, which every suggestion keeps.
    pub base: &'a Where,
    /// The items that those select, in stored order.
    pub scope: &'a [Position],
    pub undecided: &'a [Position],
    pub sites: &'a Ranking<'a>,
    pub now: Timestamp,
}

impl Survey<'_> {
    /// The surest come first, and keeping before dropping.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let mut found: Vec<_> =
            [self.in_use(), self.gone(), self.copies()].into_iter().flatten().collect();
        // The largest site dominates from 5% of the links, a further one from 10%.
        let ranked = self.sites.iter().zip([5, 10]);
        let dominant =
            ranked.filter(|((_, count), percent)| count * 100 >= percent * self.undecided.len());
        let sites = dominant.filter_map(|((site, count), _)| self.site(site, *count));
        let last: Vec<_> =
            sites.chain(self.old(ANCIENT_YEARS).or_else(|| self.old(STALE_YEARS))).collect();
        let room = MAX_SUGGESTIONS - found.len() - last.len();
        let folders = self.stale_folders().into_iter();
        found.extend(folders.filter_map(|folder| self.folder(&folder)).take(room));
        found.extend(last);
        found
    }

    fn in_use(&self) -> Option<Suggestion> {
        let since = self.now.plus(-RECENT_DAYS * DAY_MS).day();
        let conditions = Where {
            used_since: Some(since.clone()),
            min_visits: Some(REGULAR_VISITS),
            ..self.base.clone()
        };
        self.propose(Action::Keep, conditions, 1, |_| {
            Some(format!("In regular use: each has {REGULAR_VISITS} or more visits, the latest since {since}."))
        })
    }

    fn gone(&self) -> Option<Suggestion> {
        self.propose(
            Action::Drop,
            Where { source_gone: Some(true), ..self.base.clone() },
            1,
            |_| Some("Already deleted in the browser.".into()),
        )
    }

    fn copies(&self) -> Option<Suggestion> {
        self.propose(Action::Drop, Where { duplicates: Some(true), ..self.base.clone() }, 1, |_| {
            Some("Near copies (http, www, a trailing slash, tracking). The best copy of each page stays.".into())
        })
    }

    fn site(&self, site: &str, total: usize) -> Option<Suggestion> {
        let (month, _) = self.years_ago(STALE_YEARS);
        let conditions = Where {
            site: Some(site.into()),
            unused_since: Some(month.clone()),
            ..self.base.clone()
        };
        self.propose(Action::Drop, conditions, WORTH_A_SWEEP, |_| {
            let share = total * 100 / self.undecided.len();
            Some(format!("This site is {share}% of the undecided links. These were added before {month}, with no use on record since."))
        })
    }

    fn old(&self, years: u32) -> Option<Suggestion> {
        let (month, _) = self.years_ago(years);
        self.propose(Action::Drop, Where { unused_since: Some(month.clone()), ..self.base.clone() }, WORTH_A_SWEEP, |_| {
            Some(format!("Added before {month}, with no use on record since. The broadest sweep: keep what matters first."))
        })
    }

    /// The whole folder if nothing in it is alive; otherwise just its stale links.
    fn folder(&self, path: &str) -> Option<Suggestion> {
        let (month, cutoff) = self.years_ago(STALE_YEARS);
        let whole = Where { folder: Some(path.into()), ..self.base.clone() };
        let dead = self.propose(Action::Drop, whole.clone(), WORTH_A_SWEEP, |items| {
            let dates = || items.iter().map(|position| self.view.state.item(*position).added_at);
            let newest = dates()
                .flatten()
                .max()
                .filter(|_| items.iter().all(|at| !self.is_fresh(*at, cutoff)))?;
            let undated = match dates().filter(Option::is_none).count() {
                0 => String::new(),
                count => format!(" ({} undated)", counted(count, "link")),
            };
            Some(format!(
                "Stale folder: last added to on {}{undated}, no use on record since {month}.",
                newest.day()
            ))
        });
        dead.or_else(|| {
            self.propose(Action::Drop, Where { unused_since: Some(month.clone()), ..whole }, WORTH_A_SWEEP, |_| {
                Some(format!("Mostly stale folder: these were added before {month}, with no use on record since."))
            })
        })
    }

    /// Folders that are at least half stale and at most a fifth fresh; largest first, none within another.
    fn stale_folders(&self) -> Vec<FolderPath> {
        let (_, cutoff) = self.years_ago(STALE_YEARS);
        let mut direct: HashMap<&FolderPath, Tally> = HashMap::new();
        for position in self.undecided {
            let item = self.view.state.item(*position);
            let Some(folder) = &item.folder else { continue };
            let is_fresh = self.is_fresh(*position, cutoff);
            let tally = direct.entry(folder).or_default();
            tally.total += 1;
            tally.fresh += usize::from(is_fresh);
            tally.stale += usize::from(!is_fresh && item.added_at.is_some());
            tally.is_root |= is_toolbar_name(folder) || self.view.catalog.is_on_toolbar(*position);
        }
        let mut nested: HashMap<FolderPath, Tally> = HashMap::new();
        for (folder, own) in direct {
            for path in folder.lineage() {
                let is_root = path.depth() == 1 && (own.is_root || path != *folder);
                let sum = nested.entry(path).or_default();
                sum.total += own.total;
                sum.fresh += own.fresh;
                sum.stale += own.stale;
                sum.is_root |= is_root;
            }
        }
        let mut candidates: Vec<_> = nested.into_iter().collect();
        candidates.retain(|(path, tally)| tally.is_stale() && !path.ends_with('/'));
        candidates.sort_by_cached_key(|(path, tally)| {
            (Reverse(tally.stale), Reverse(path.len()), path.clone())
        });

        let mut chosen: Vec<FolderPath> = Vec::new();
        for (path, _) in candidates {
            let overlaps = |other: &FolderPath| path.is_within(other) || other.is_within(&path);
            if chosen.len() < 2 * MAX_SUGGESTIONS && !chosen.iter().any(overlaps) {
                chosen.push(path);
            }
        }
        chosen
    }

    fn is_fresh(&self, position: Position, cutoff: Timestamp) -> bool {
        let item = self.view.state.item(position);
        item.added_at >= Some(cutoff) || self.view.evidence.use_of(&item.url).last >= Some(cutoff)
    }

    /// That month, as `where` spells it and as its first instant.
    fn years_ago(&self, years: u32) -> (String, Timestamp) {
        let today = self.now.utc().date_naive();
        let then = today.checked_sub_months(Months::new(12 * years)).unwrap_or(today);
        let first = chrono::Datelike::with_day(&then, 1).unwrap_or(then);
        (first.format("%Y-%m").to_string(), Timestamp::start_of(first))
    }

    fn propose(
        &self,
        action: Action,
        conditions: Where,
        least: usize,
        why: impl FnOnce(&[Position]) -> Option<String>,
    ) -> Option<Suggestion> {
        let selection = Selection::new(conditions).ok()?;
        let items = Sweep::new(&self.view, &selection, action).items;
        // A key of ours may have replaced one of the caller's, which must not widen the scope.
        if items.len() < least
            || items.iter().any(|position| self.scope.binary_search(position).is_err())
        {
            return None;
        }
        Some(Suggestion {
            why: why(&items)?,
            count: items.len(),
            action,
            conditions: selection.conditions,
        })
    }
}

#[derive(Default)]
struct Tally {
    total: usize,
    fresh: usize,
    stale: usize,
    /// A browser's own roots are no decision of the user's.
    is_root: bool,
}

impl Tally {
    fn is_stale(&self) -> bool {
        !self.is_root
            && self.stale >= WORTH_A_SWEEP
            && self.stale * 2 >= self.total
            && self.fresh * 5 <= self.total
    }
}
