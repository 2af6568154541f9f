//! Suggests the few large decisions that are worth making, for `overview`.
//!
//! Each suggestion is counted by working out its sweep, so the preview of that sweep shows exactly
//! the number that was promised. A suggestion must never reach beyond the caller's own `where`.

mod spared;

use std::cmp::Reverse;

use chrono::{Datelike, Months};
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::checks::Finding;
use super::select::conditions::Where;
use super::select::rankings::Ranking;
use super::select::selection::{Selection, is_entry_point};
use super::select::view::View;
use super::sweep::Sweep;
use crate::collection::lifecycle::ItemIndex;
use crate::collection::lifecycle::decide::{Action, can_sweep};
use crate::model::link_kinds::LinkKind;
use crate::model::text::counted;
use crate::model::tree::is_toolbar_name;
use crate::model::{DAY_MS, FolderPath, Timestamp, Zone, is_default};
use spared::Spared;

const MAX_SUGGESTIONS: usize = 8;
/// With fewer old links than this, nothing is suggested: the daily queue will get to them.
const WORTH_A_SWEEP: usize = 5;
const REGULAR_VISITS: u64 = 3;
/// Chromium remembers visits for this long.
const RECENT_DAYS: i64 = 90;
const STALE_YEARS: u32 = 2;
const ANCIENT_YEARS: u32 = 5;
/// If there is no usage data, suggestions by age may take this many links, or half of the undecided
/// links if that is more.
const FEW: usize = 100;

const GONE: &str = "No longer among the browser's bookmarks.";
const NEAR_COPIES: &str =
    "Near copies (http, www, a trailing slash, tracking). The best filed copy of each page stays.";
const SEARCH_RESULTS: &str = "Result pages of search engines, which the same search brings back.";
const BROWSER_PAGES: &str = "The browser's own pages, such as settings and new tabs.";
const SAVED_TABS: &str =
    "Folders filled within one minute and given no subject: open tabs, saved all at once.";
const DEAD: &str = "Dead links: each site answered that the page is gone.";
const UNREACHABLE: &str =
    "No connection could be made. Ask whether any needs a VPN, or was only down.";

/// A sweep to offer, with its reason.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    pub why: String,
    pub count: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub spared_on_toolbar: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub spared_entry_points: usize,
    pub action: Action,
    #[serde(rename = "where")]
    pub conditions: Where,
    #[serde(skip)]
    items: Vec<ItemIndex>,
    /// The links that the suggestion leaves alone, in words, such as "2 on the toolbar".
    #[serde(skip)]
    spared: Vec<String>,
}

/// What the suggestions are drawn from.
pub struct Survey<'a> {
    pub view: View<'a>,
    /// The caller's own conditions, which every suggestion keeps.
    pub base: &'a Where,
    /// The items that `base` selects, in stored order.
    pub scope: &'a [ItemIndex],
    pub undecided: &'a [ItemIndex],
    pub sites: &'a Ranking<'a>,
    pub now: Timestamp,
    pub zone: Zone,
}

impl Survey<'_> {
    /// Keeping comes before dropping, and the suggestions that rest on age come last: stale folders,
    /// then dominant sites, then all old links.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let mut found = self.plain_cases();
        let room = MAX_SUGGESTIONS.saturating_sub(found.len()).max(1);
        let mut reached = HashSet::default();
        let mut admits = |suggestion: &Suggestion| self.admits(suggestion, &mut reached);
        let folders = self.stale_folders().into_iter().filter_map(|folder| self.folder(&folder));
        let folders: Vec<_> = folders.filter(&mut admits).take(room).collect();
        let sites: Vec<_> = self.dominant_sites().filter(&mut admits).collect();
        let old = self.old().find(admits);
        let broad: Vec<_> = old.into_iter().chain(sites).take((room - 1).max(1)).collect();
        found.extend(folders.into_iter().take(room - broad.len()));
        found.extend(broad.into_iter().rev());
        found
    }

    /// Whether the suggestions by age, taken together, stay modest if this suggestion joins them.
    /// `reached` holds the items of those admitted so far, and gains this suggestion's if it is admitted.
    fn admits(&self, suggestion: &Suggestion, reached: &mut HashSet<ItemIndex>) -> bool {
        let further = suggestion.items.iter().filter(|at| !reached.contains(at)).count();
        let is_modest = self.has_usage(&suggestion.items) || self.is_few(reached.len() + further);
        if is_modest {
            reached.extend(&suggestion.items);
        }
        is_modest
    }

    /// The suggestions that do not rest on age alone.
    fn plain_cases(&self) -> Vec<Suggestion> {
        let base = || self.base.clone();
        let mut found = Vec::from_iter(self.in_use());
        let mut suggest = |conditions: Where, spared: &[Spared], why: &str| {
            found.extend(self.drop(conditions, spared).map(|it| it.explained(why)));
        };
        suggest(Where { source_gone: Some(true), ..base() }, Spared::BY_KIND, GONE);
        suggest(Where { duplicates: Some(true), ..base() }, Spared::BY_EVIDENCE, NEAR_COPIES);
        let of_kind = |kind| Where { kind: Some(kind), ..base() };
        suggest(of_kind(LinkKind::SearchResults), Spared::OF_SEARCHES, SEARCH_RESULTS);
        suggest(of_kind(LinkKind::BrowserPage), Spared::BY_KIND, BROWSER_PAGES);
        suggest(of_kind(LinkKind::SavedTabs), Spared::BY_KIND, SAVED_TABS);
        let (month, _) = self.years_ago(STALE_YEARS);
        let why = format!(
            "Local files and addresses added before {month}. Ask whether any is still in use."
        );
        let local = Where { unused_since: Some(month), ..of_kind(LinkKind::Local) };
        suggest(local, Spared::OF_LOCAL_PAGES, &why);
        if !self.view.evidence.checks.is_empty() {
            suggest(Where { checked: Some(Finding::Dead), ..base() }, Spared::BY_EVIDENCE, DEAD);
            let unreachable = Where { checked: Some(Finding::Unreachable), ..base() };
            suggest(unreachable, Spared::BY_KIND, UNREACHABLE);
        }
        found
    }

    /// The largest site dominates if it has 5% of the undecided links, and the second if it has 10%.
    fn dominant_sites(&self) -> impl Iterator<Item = Suggestion> {
        let ranked = self.sites.iter().zip([5, 10]);
        let dominant =
            ranked.filter(|((_, count), percent)| count * 100 >= percent * self.undecided.len());
        dominant.filter_map(|((site, count), _)| self.site(site, *count))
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
        Some(self.plan(Action::Keep, conditions)?.explained(&why))
    }

    fn site(&self, site: &str, total: usize) -> Option<Suggestion> {
        let (month, _) = self.years_ago(STALE_YEARS);
        let share = total * 100 / self.undecided.len();
        let why = format!(
            "This site is {share}% of the undecided links. These were added before {month}"
        );
        let stale =
            Where { site: Some(site.into()), unused_since: Some(month), ..self.base.clone() };
        Some(self.explained_by_age(self.by_age(stale)?, &why))
    }

    /// Suggestions to drop all links above some age, to be tried in turn. The first age is five years.
    /// With usage data the only other is two years. Without it, two years prove too little, so the age
    /// rises year by year, in case five years take too many links.
    fn old(&self) -> impl Iterator<Item = Suggestion> {
        let has_usage = self.has_usage(self.undecided);
        let further = if has_usage { STALE_YEARS..=STALE_YEARS } else { ANCIENT_YEARS + 1..=30 };
        [ANCIENT_YEARS].into_iter().chain(further).filter_map(move |years| {
            let (month, cutoff) = self.years_ago(years);
            let is_older = |at: &&ItemIndex| {
                self.view.state.item(**at).added_at.is_some_and(|added| added < cutoff)
            };
            let older: Vec<_> = self.unread().filter(is_older).copied().collect();
            if older.len() < WORTH_A_SWEEP || !self.is_modest(&older) {
                return None;
            }
            let why =
                format!("The broadest sweep, so keep what matters first: added before {month}");
            let found = self.by_age(Where { unused_since: Some(month), ..self.base.clone() })?;
            Some(self.explained_by_age(found, &why))
        })
    }

    /// Suggests the whole folder if none of its links was added or used lately, and otherwise just
    /// its stale links.
    fn folder(&self, path: &FolderPath) -> Option<Suggestion> {
        let (month, cutoff) = self.years_ago(STALE_YEARS);
        let whole = Where { folder: Some(path.typed()), ..self.base.clone() };
        let added_at = |position: &ItemIndex| self.view.state.item(*position).added_at;
        if let Some(found) = self.by_age(whole.clone())
            && !found.items.iter().any(|at| self.is_recent(*at, cutoff))
            && let Some(latest) = found.items.iter().filter_map(added_at).max()
        {
            let mut why = format!("Stale folder: last added to on {}", latest.day());
            let undated = found.items.iter().filter(|at| added_at(at).is_none()).count();
            if undated > 0 {
                why += &format!(" ({} undated)", counted(undated, "link"));
            }
            return Some(self.explained_by_age(found, &why));
        }
        let why = format!("Mostly stale folder: these were added before {month}");
        let found = self.by_age(Where { unused_since: Some(month), ..whole })?;
        Some(self.explained_by_age(found, &why))
    }

    /// The folders in which at least half of the links are stale and at most a fifth are recent. Those
    /// with the most stale links come first, and no folder lies within another.
    fn stale_folders(&self) -> Vec<FolderPath> {
        let (_, cutoff) = self.years_ago(STALE_YEARS);
        let mut direct: HashMap<&FolderPath, Tally> = HashMap::default();
        for position in self.unread() {
            let Some(copy) = self.view.catalog.known_copies(*position).next() else { continue };
            let Some(folder) = &copy.folder else { continue };
            let is_recent = self.is_recent(*position, cutoff);
            let tally = direct.entry(folder).or_default();
            tally.total += 1;
            tally.recent += usize::from(is_recent);
            let is_old = !is_recent && self.view.state.item(*position).added_at.is_some();
            tally.stale += usize::from(is_old && !is_entry_point(&self.view, *position));
            tally.lacks_usage |= !self.view.evidence.has_usage(&copy.source);
            tally.is_root |= copy.on_toolbar;
        }
        // Add each folder's own links to the folder and to every folder above it.
        let mut nested: HashMap<FolderPath, Tally> = HashMap::default();
        for (folder, tally) in direct {
            for path in folder.lineage() {
                let is_root = path.depth() == 1
                    && (tally.is_root || path != *folder || is_toolbar_name(&path));
                let sum = nested.entry(path).or_default();
                sum.total += tally.total;
                sum.recent += tally.recent;
                sum.stale += tally.stale;
                sum.is_root |= is_root;
                sum.lacks_usage |= tally.lacks_usage;
            }
        }
        let mut candidates: Vec<_> = nested.into_iter().collect();
        candidates.retain(|(path, tally)| {
            tally.is_stale()
                && (!tally.lacks_usage || self.is_few(tally.stale))
                && !path.ends_with('/')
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

    fn unread(&self) -> impl Iterator<Item = &ItemIndex> {
        self.undecided.iter().filter(|at| !self.view.state.status(**at).is_read)
    }

    fn is_recent(&self, position: ItemIndex, cutoff: Timestamp) -> bool {
        let item = self.view.state.item(position);
        item.added_at >= Some(cutoff) || self.view.evidence.use_of(&item.url).last >= Some(cutoff)
    }

    /// The month that many years ago, both as `where` spells it and as its first instant.
    fn years_ago(&self, years: u32) -> (String, Timestamp) {
        let today = self.now.utc().date_naive();
        let then = today.checked_sub_months(Months::new(12 * years)).unwrap_or(today);
        let first = then.with_day(1).unwrap_or(then);
        (first.format("%Y-%m").to_string(), self.zone.start_of(first))
    }

    /// Whether these links may be suggested for their age. Without usage data they must be few,
    /// because an age that most links share says nothing about any of them.
    fn is_modest(&self, items: &[ItemIndex]) -> bool {
        self.is_few(items.len()) || self.has_usage(items)
    }

    fn is_few(&self, count: usize) -> bool {
        count <= FEW || count * 2 <= self.undecided.len()
    }

    /// Whether each of the links is in a source that records use.
    fn has_usage(&self, items: &[ItemIndex]) -> bool {
        let View { catalog, evidence, .. } = self.view;
        items
            .iter()
            .all(|at| catalog.known_copies(*at).any(|copy| evidence.has_usage(&copy.source)))
    }

    /// A drop that rests on age, unless it would take too few links or too many.
    fn by_age(&self, mut conditions: Where) -> Option<Suggestion> {
        // A link that was read has served its purpose, and its age says nothing against it.
        if self.view.state.having(|status| status.is_read).next().is_some() {
            conditions.read = Some(false);
        }
        let found = self.drop(conditions, Spared::BY_AGE);
        found.filter(|found| found.count >= WORTH_A_SWEEP && self.is_modest(&found.items))
    }

    /// Completes the sentence that `age` begins, by saying whether there is usage data.
    fn explained_by_age(&self, found: Suggestion, age: &str) -> Suggestion {
        let usage = if self.has_usage(&found.items) {
            ", with no use on record lately."
        } else {
            ". There is no usage data for these bookmarks, so this rests on age alone."
        };
        found.explained(&format!("{age}{usage}"))
    }

    /// A drop of what `conditions` select, without the `spared` kinds. `None` if no link is left.
    fn drop(&self, conditions: Where, spared: &[Spared]) -> Option<Suggestion> {
        let mut found = self.plan(Action::Drop, conditions)?;
        for kind in spared {
            let count = kind.take_out(&mut found, self);
            if count > 0 {
                found.spared.push(kind.in_words(count));
            }
            if *kind == Spared::EntryPoints {
                found.spared_entry_points = count;
            }
        }
        found.count = found.items.len();
        if found.count > 0 { Some(found) } else { None }
    }

    /// Works out the sweep. `None` if it takes no link, or takes one outside the caller's scope.
    fn plan(&self, action: Action, conditions: Where) -> Option<Suggestion> {
        let View { state, catalog, .. } = self.view;
        let mut selection = Selection::new(conditions, self.zone).ok()?;
        // One of our conditions may replace one of the caller's, such as `folder`, and so reach beyond
        // the scope. To notice that, match against every item if the caller gave any condition.
        let matches = if self.base.is_empty() {
            let open = self.scope.iter().copied().filter(|at| can_sweep(state, *at, action));
            selection.narrow(&self.view, open.collect())
        } else {
            selection.matches(&self.view)
        };
        let mut sweep = Sweep::among(&self.view, &selection, action, false, matches);
        let reached = sweep.items.len();
        if action == Action::Drop {
            // A sweep drops toolbar links if the caller's `ids` or `folder` name them. A suggestion never does.
            sweep.items.retain(|at| !catalog.is_on_toolbar(*at));
            if sweep.items.len() < reached {
                selection.conditions.on_toolbar = Some(false);
            }
        }
        let widens = !self.base.is_empty()
            && sweep.items.iter().any(|at| self.scope.binary_search(at).is_err());
        if widens || sweep.items.is_empty() {
            return None;
        }
        Some(Suggestion {
            why: String::new(),
            count: sweep.items.len(),
            spared_on_toolbar: sweep.skipped.on_toolbar + reached - sweep.items.len(),
            spared_entry_points: 0,
            action,
            conditions: selection.conditions,
            items: sweep.items,
            spared: Vec::new(),
        })
    }
}

impl Suggestion {
    /// Sets the reason, followed by what the suggestion spares.
    fn explained(mut self, why: &str) -> Suggestion {
        self.why = why.into();
        if self.spared_on_toolbar > 0 {
            self.spared.insert(0, format!("{} on the toolbar", self.spared_on_toolbar));
        }
        if !self.spared.is_empty() {
            self.why += &format!(" It spares {}.", self.spared.join(", "));
        }
        self
    }
}

/// The undecided, unread links of one folder.
#[derive(Default)]
struct Tally {
    total: usize,
    /// Added or used within `STALE_YEARS`.
    recent: usize,
    /// Dated, not recent, and no entry point.
    stale: usize,
    lacks_usage: bool,
    /// The folder is one of the browser's own, which is never suggested as a whole.
    is_root: bool,
}

impl Tally {
    fn is_stale(&self) -> bool {
        !self.is_root
            && self.stale >= WORTH_A_SWEEP
            && self.stale * 2 >= self.total
            && self.recent * 5 <= self.total
    }
}
