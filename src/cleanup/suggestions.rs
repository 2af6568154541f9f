//! The few big decisions worth making. Each is counted by planning its own sweep,
//! so a preview shows exactly the number promised.

use std::cmp::Reverse;

use chrono::{Datelike, Months};
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use serde::Serialize;

use super::View;
use super::conditions::Where;
use super::kinds::LinkKind;
use super::overview::Ranking;
use super::selection::Selection;
use super::sweep::Sweep;
use crate::lifecycle::Position;
use crate::lifecycle::decide::{Action, can_sweep};
use crate::model::text::counted;
use crate::model::tree::is_toolbar_name;
use crate::model::{DAY_MS, FolderPath, Timestamp, is_default};

const MAX_SUGGESTIONS: usize = 8;
/// Fewer old links than this are a matter for the daily queue.
const WORTH_A_SWEEP: usize = 5;
const REGULAR_VISITS: u64 = 3;
/// Chromium remembers visits for this long.
const RECENT_DAYS: i64 = 90;
const STALE_YEARS: u32 = 2;
const ANCIENT_YEARS: u32 = 5;
/// Age alone may always suggest this many links, and otherwise half of the undecided ones.
const FEW: usize = 100;

const KINDS: [(LinkKind, &str); 4] = [
    (LinkKind::SearchResults, "Result pages of search engines, which the same search brings back."),
    (
        LinkKind::Local,
        "Addresses of a local machine or network, and local files. Ask whether any is still in use.",
    ),
    (LinkKind::BrowserPage, "The browser's own pages, such as settings and new tabs."),
    (
        LinkKind::SavedTabs,
        "Folders filled within one minute: open tabs that were saved all at once.",
    ),
];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    pub why: String,
    pub count: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub spared_on_toolbar: usize,
    pub action: Action,
    #[serde(rename = "where")]
    pub conditions: Where,
    #[serde(skip)]
    items: Vec<Position>,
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
    /// Keeping comes before dropping, and what rests on age comes last.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let mut found = self.plain_cases();
        let (sites, stale_folders) = (self.dominant_sites(), self.stale_folders());
        let room = MAX_SUGGESTIONS - found.len();
        let mut reached = HashSet::new();
        let mut admits = |suggestion: &Suggestion| self.admits(suggestion, &mut reached);
        let folders = stale_folders.iter().filter_map(|folder| self.folder(folder));
        let folders: Vec<_> = folders.filter(&mut admits).take(room).collect();
        let sites: Vec<_> = sites.into_iter().filter(&mut admits).collect();
        let old = self.old().find(admits);
        let broad: Vec<_> = old.into_iter().chain(sites).take((room - 1).max(1)).collect();
        found.extend(folders.into_iter().take(room - broad.len()));
        found.extend(broad.into_iter().rev());
        found
    }

    /// Whether the suggestions by age stay modest together, with this one added to their `reached`.
    fn admits(&self, suggestion: &Suggestion, reached: &mut HashSet<Position>) -> bool {
        let further = suggestion.items.iter().filter(|at| !reached.contains(at)).count();
        let is_modest = self.is_modest(reached.len() + further);
        if is_modest {
            reached.extend(&suggestion.items);
        }
        is_modest
    }

    /// What does not rest on age.
    fn plain_cases(&self) -> Vec<Suggestion> {
        let clutter = KINDS.iter().map(|(kind, why)| {
            let conditions = Where { kind: Some(*kind), ..self.base.clone() };
            self.propose(Action::Drop, conditions, |_| Some((*why).into()))
        });
        [self.in_use(), self.gone(), self.copies()].into_iter().chain(clutter).flatten().collect()
    }

    /// The largest site dominates from 5% of the links, a further one from 10%.
    fn dominant_sites(&self) -> Vec<Suggestion> {
        let ranked = self.sites.iter().zip([5, 10]);
        let dominant =
            ranked.filter(|((_, count), percent)| count * 100 >= percent * self.undecided.len());
        dominant.filter_map(|((site, count), _)| self.site(site, *count)).collect()
    }

    fn in_use(&self) -> Option<Suggestion> {
        let since = self.now.plus(-RECENT_DAYS * DAY_MS).day();
        let conditions = Where {
            used_since: Some(since.clone()),
            min_visits: Some(REGULAR_VISITS),
            ..self.base.clone()
        };
        let why = format!(
            "In regular use: each has {REGULAR_VISITS} or more visits, the latest since {since}."
        );
        self.propose(Action::Keep, conditions, |_| Some(why))
    }

    fn gone(&self) -> Option<Suggestion> {
        let conditions = Where { source_gone: Some(true), ..self.base.clone() };
        self.propose(Action::Drop, conditions, |_| Some("Already deleted in the browser.".into()))
    }

    fn copies(&self) -> Option<Suggestion> {
        let why = "Near copies (http, www, a trailing slash, tracking). The best copy of each page stays.";
        self.propose(Action::Drop, Where { duplicates: Some(true), ..self.base.clone() }, |_| {
            Some(why.into())
        })
    }

    fn site(&self, site: &str, total: usize) -> Option<Suggestion> {
        let (month, _) = self.years_ago(STALE_YEARS);
        let share = total * 100 / self.undecided.len();
        let why = format!(
            "This site is {share}% of the undecided links. These were added before {month}"
        );
        self.by_age(
            Where { site: Some(site.into()), unused_since: Some(month), ..self.base.clone() },
            |_| Some(why),
        )
    }

    /// Ages to try in turn: five years, then longer where that finds too many, then two.
    fn old(&self) -> impl Iterator<Item = Suggestion> {
        let longer = (ANCIENT_YEARS + 1..30).filter(|_| !self.view.evidence.has_usage());
        [ANCIENT_YEARS].into_iter().chain(longer).chain([STALE_YEARS]).filter_map(|years| {
            let (month, cutoff) = self.years_ago(years);
            let is_older = |at: &&Position| {
                self.view.state.item(**at).added_at.is_some_and(|added| added < cutoff)
            };
            let older = self.unread().filter(is_older).count();
            if older < WORTH_A_SWEEP || !self.is_modest(older) {
                return None;
            }
            let why =
                format!("The broadest sweep, so keep what matters first: added before {month}");
            self.by_age(Where { unused_since: Some(month), ..self.base.clone() }, |_| Some(why))
        })
    }

    /// The whole folder if nothing in it is alive; otherwise just its stale links.
    fn folder(&self, path: &FolderPath) -> Option<Suggestion> {
        let (month, cutoff) = self.years_ago(STALE_YEARS);
        let whole = Where { folder: Some(path.typed()), ..self.base.clone() };
        let dead = self.by_age(whole.clone(), |items| {
            if items.iter().any(|at| self.is_fresh(*at, cutoff)) {
                return None;
            }
            let dates = || items.iter().map(|position| self.view.state.item(*position).added_at);
            let undated = match dates().filter(Option::is_none).count() {
                0 => String::new(),
                count => format!(" ({} undated)", counted(count, "link")),
            };
            Some(format!(
                "Stale folder: last added to on {}{undated}",
                dates().flatten().max()?.day()
            ))
        });
        let why = format!("Mostly stale folder: these were added before {month}");
        dead.or_else(|| self.by_age(Where { unused_since: Some(month), ..whole }, |_| Some(why)))
    }

    /// Folders that are at least half stale and at most a fifth fresh; largest first, none within another.
    fn stale_folders(&self) -> Vec<FolderPath> {
        let (_, cutoff) = self.years_ago(STALE_YEARS);
        let mut direct: HashMap<&FolderPath, Tally> = HashMap::new();
        for position in self.unread() {
            let Some(copy) = self.view.catalog.known_copies(*position).next() else { continue };
            let Some(folder) = &copy.folder else { continue };
            let is_fresh = self.is_fresh(*position, cutoff);
            let tally = direct.entry(folder).or_default();
            tally.total += 1;
            tally.fresh += usize::from(is_fresh);
            tally.stale +=
                usize::from(!is_fresh && self.view.state.item(*position).added_at.is_some());
            tally.is_root |= copy.on_toolbar;
        }
        let mut nested: HashMap<FolderPath, Tally> = HashMap::new();
        for (folder, tally) in direct {
            for path in folder.lineage() {
                let is_root = path.depth() == 1
                    && (tally.is_root || path != *folder || is_toolbar_name(&path));
                let sum = nested.entry(path).or_default();
                sum.total += tally.total;
                sum.fresh += tally.fresh;
                sum.stale += tally.stale;
                sum.is_root |= is_root;
            }
        }
        let mut candidates: Vec<_> = nested.into_iter().collect();
        candidates.retain(|(path, tally)| {
            tally.is_stale() && self.is_modest(tally.stale) && !path.ends_with('/')
        });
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

    fn unread(&self) -> impl Iterator<Item = &Position> {
        self.undecided.iter().filter(|at| !self.view.state.status(**at).is_read)
    }

    fn is_fresh(&self, position: Position, cutoff: Timestamp) -> bool {
        let item = self.view.state.item(position);
        item.added_at >= Some(cutoff) || self.view.evidence.use_of(&item.url).last >= Some(cutoff)
    }

    /// That month, as `where` spells it and as its first instant.
    fn years_ago(&self, years: u32) -> (String, Timestamp) {
        let today = self.now.utc().date_naive();
        let then = today.checked_sub_months(Months::new(12 * years)).unwrap_or(today);
        let first = then.with_day(1).unwrap_or(then);
        (first.format("%Y-%m").to_string(), Timestamp::start_of(first))
    }

    /// Where nothing is known of use, an age that most links share says nothing about any of them.
    fn is_modest(&self, count: usize) -> bool {
        self.view.evidence.has_usage() || count <= FEW || count * 2 <= self.undecided.len()
    }

    /// `age` gives the start of the reason.
    fn by_age(
        &self,
        mut conditions: Where,
        age: impl FnOnce(&[Position]) -> Option<String>,
    ) -> Option<Suggestion> {
        // What was read has served its purpose, and its age says nothing against it.
        if self.view.state.having(|status| status.is_read).next().is_some() {
            conditions.read = Some(false);
        }
        let usage = if self.view.evidence.has_usage() {
            ", with no use on record lately."
        } else {
            ". There is no usage data for these bookmarks, so this rests on age alone."
        };
        self.propose(Action::Drop, conditions, |items| {
            (items.len() >= WORTH_A_SWEEP && self.is_modest(items.len()))
                .then(|| Some(age(items)? + usage))?
        })
    }

    fn propose(
        &self,
        action: Action,
        conditions: Where,
        why: impl FnOnce(&[Position]) -> Option<String>,
    ) -> Option<Suggestion> {
        let View { state, catalog, .. } = self.view;
        let mut selection = Selection::new(conditions).ok()?;
        // A key of ours may replace one of the caller's, so with those the whole state is asked.
        let matches = if self.base.is_empty() {
            selection.narrow(
                &self.view,
                self.scope.iter().copied().filter(|at| can_sweep(state, *at, action)).collect(),
            )
        } else {
            selection.matches(&self.view)
        };
        let mut sweep = Sweep::among(&self.view, &selection, action, false, matches);
        let reached = sweep.items.len();
        if action == Action::Drop {
            // The caller's `ids` or `folder` may name the toolbar, which a sweep would honour.
            sweep.items.retain(|at| !catalog.is_on_toolbar(*at));
            if sweep.items.len() < reached {
                selection.conditions.on_toolbar = Some(false);
            }
        }
        let widens = !self.base.is_empty()
            && sweep.items.iter().any(|at| self.scope.binary_search(at).is_err());
        if sweep.items.is_empty() || widens {
            return None;
        }
        let mut why = why(&sweep.items)?;
        let spared_on_toolbar = sweep.skipped.on_toolbar + reached - sweep.items.len();
        if spared_on_toolbar > 0 {
            why += &format!(" It spares {spared_on_toolbar} on the toolbar.");
        }
        Some(Suggestion {
            why,
            count: sweep.items.len(),
            spared_on_toolbar,
            action,
            conditions: selection.conditions,
            items: sweep.items,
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
