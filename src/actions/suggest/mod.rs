//! The few big decisions worth making. Each is counted by planning its own sweep,
//! so a preview shows exactly the number promised.

pub mod spared;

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
/// Fewer old links than this are a matter for the daily queue.
const WORTH_A_SWEEP: usize = 5;
const REGULAR_VISITS: u64 = 3;
/// Chromium remembers visits for this long.
const RECENT_DAYS: i64 = 90;
const STALE_YEARS: u32 = 2;
const ANCIENT_YEARS: u32 = 5;
/// Age alone may always suggest this many links, and otherwise half of the undecided ones.
const FEW: usize = 100;

const KINDS: [(LinkKind, &str); 3] = [
    (LinkKind::SearchResults, "Result pages of search engines, which the same search brings back."),
    (LinkKind::BrowserPage, "The browser's own pages, such as settings and new tabs."),
    (
        LinkKind::SavedTabs,
        "Folders filled within one minute and given no subject: open tabs, saved all at once.",
    ),
];
const FINDINGS: [(Finding, &str); 2] = [
    (Finding::Dead, "Dead links: each site answered that the page is gone."),
    (
        Finding::Unreachable,
        "No connection could be made. Ask whether any needs a VPN, or was only down.",
    ),
];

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
    /// What it leaves alone, in words.
    #[serde(skip)]
    spared: Vec<String>,
}

/// What the suggestions are drawn from.
pub struct Survey<'a> {
    pub view: View<'a>,
    /// The caller's own conditions, which every suggestion keeps.
    pub base: &'a Where,
    /// The items that those select, in stored order.
    pub scope: &'a [ItemIndex],
    pub undecided: &'a [ItemIndex],
    pub sites: &'a Ranking<'a>,
    pub now: Timestamp,
    pub zone: Zone,
}

impl Survey<'_> {
    /// Keeping comes before dropping, and what rests on age comes last.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let mut found = self.plain_cases();
        let (sites, stale_folders) = (self.dominant_sites(), self.stale_folders());
        let room = MAX_SUGGESTIONS.saturating_sub(found.len()).max(1);
        let mut reached = HashSet::default();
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
    fn admits(&self, suggestion: &Suggestion, reached: &mut HashSet<ItemIndex>) -> bool {
        let further = suggestion.items.iter().filter(|at| !reached.contains(at)).count();
        let is_modest = self.has_usage(&suggestion.items) || self.is_few(reached.len() + further);
        if is_modest {
            reached.extend(&suggestion.items);
        }
        is_modest
    }

    /// What does not rest on age.
    fn plain_cases(&self) -> Vec<Suggestion> {
        let clutter = KINDS.iter().map(|(kind, why)| {
            let conditions = Where { kind: Some(*kind), ..self.base.clone() };
            let is_search = *kind == LinkKind::SearchResults;
            let spared = if is_search { Spared::OF_SEARCHES } else { Spared::BY_KIND };
            self.drop(conditions, spared, |_| Some((*why).into()))
        });
        let findings = FINDINGS.iter().filter(|_| !self.view.evidence.checks.is_empty());
        let broken = findings.map(|(finding, why)| {
            let conditions = Where { checked: Some(*finding), ..self.base.clone() };
            let spared =
                if *finding == Finding::Dead { Spared::BY_EVIDENCE } else { Spared::BY_KIND };
            self.drop(conditions, spared, |_| Some((*why).into()))
        });
        let first = [self.in_use(), self.gone(), self.copies()].into_iter();
        first.chain(clutter).chain([self.local()]).chain(broken).flatten().collect()
    }

    fn local(&self) -> Option<Suggestion> {
        let (month, _) = self.years_ago(STALE_YEARS);
        let why = format!(
            "Local files and addresses added before {month}. Ask whether any is still in use."
        );
        let conditions =
            Where { kind: Some(LinkKind::Local), unused_since: Some(month), ..self.base.clone() };
        self.drop(conditions, Spared::OF_LOCAL_PAGES, |_| Some(why))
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
        self.plan(Action::Keep, conditions)?.explained(|_| Some(why))
    }

    fn gone(&self) -> Option<Suggestion> {
        let conditions = Where { source_gone: Some(true), ..self.base.clone() };
        self.drop(conditions, Spared::BY_KIND, |_| {
            Some("No longer among the browser's bookmarks.".into())
        })
    }

    fn copies(&self) -> Option<Suggestion> {
        let why = "Near copies (http, www, a trailing slash, tracking). The best filed copy of each page stays.";
        self.drop(
            Where { duplicates: Some(true), ..self.base.clone() },
            Spared::BY_EVIDENCE,
            |_| Some(why.into()),
        )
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

    /// Ages to try in turn: five years, and then longer where that finds too many. Two years say
    /// something only where use is on record.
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
        let mut direct: HashMap<&FolderPath, Tally> = HashMap::default();
        for position in self.unread() {
            let Some(copy) = self.view.catalog.known_copies(*position).next() else { continue };
            let Some(folder) = &copy.folder else { continue };
            let is_fresh = self.is_fresh(*position, cutoff);
            let tally = direct.entry(folder).or_default();
            tally.total += 1;
            tally.fresh += usize::from(is_fresh);
            let is_old = !is_fresh && self.view.state.item(*position).added_at.is_some();
            tally.stale += usize::from(is_old && !is_entry_point(&self.view, *position));
            tally.lacks_usage |= !self.view.evidence.has_usage(&copy.source);
            tally.is_root |= copy.on_toolbar;
        }
        let mut nested: HashMap<FolderPath, Tally> = HashMap::default();
        for (folder, tally) in direct {
            for path in folder.lineage() {
                let is_root = path.depth() == 1
                    && (tally.is_root || path != *folder || is_toolbar_name(&path));
                let sum = nested.entry(path).or_default();
                sum.total += tally.total;
                sum.fresh += tally.fresh;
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

    fn is_fresh(&self, position: ItemIndex, cutoff: Timestamp) -> bool {
        let item = self.view.state.item(position);
        item.added_at >= Some(cutoff) || self.view.evidence.use_of(&item.url).last >= Some(cutoff)
    }

    /// That month, as `where` spells it and as its first instant.
    fn years_ago(&self, years: u32) -> (String, Timestamp) {
        let today = self.now.utc().date_naive();
        let then = today.checked_sub_months(Months::new(12 * years)).unwrap_or(today);
        let first = then.with_day(1).unwrap_or(then);
        (first.format("%Y-%m").to_string(), self.zone.start_of(first))
    }

    /// Where nothing is known of use, an age that most links share says nothing about any of them.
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

    /// `age` gives the start of the reason.
    fn by_age(
        &self,
        mut conditions: Where,
        age: impl FnOnce(&[ItemIndex]) -> Option<String>,
    ) -> Option<Suggestion> {
        // What was read has served its purpose, and its age says nothing against it.
        if self.view.state.having(|status| status.is_read).next().is_some() {
            conditions.read = Some(false);
        }
        self.drop(conditions, Spared::BY_AGE, |items| {
            let usage = if self.has_usage(items) {
                ", with no use on record lately."
            } else {
                ". There is no usage data for these bookmarks, so this rests on age alone."
            };
            (items.len() >= WORTH_A_SWEEP && self.is_modest(items))
                .then(|| Some(age(items)? + usage))?
        })
    }

    fn drop(
        &self,
        conditions: Where,
        spared: &[Spared],
        why: impl FnOnce(&[ItemIndex]) -> Option<String>,
    ) -> Option<Suggestion> {
        let mut found = self.plan(Action::Drop, conditions)?;
        for kind in spared {
            let Suggestion { items, conditions, .. } = &mut found;
            let count = kind.take_out(items, conditions, &self.view, (self.now, self.zone));
            if count > 0 {
                found.spared.push(kind.in_words(count));
            }
            if *kind == Spared::EntryPoints {
                found.spared_entry_points = count;
            }
        }
        found.count = found.items.len();
        found.explained(why)
    }

    fn plan(&self, action: Action, conditions: Where) -> Option<Suggestion> {
        let View { state, catalog, .. } = self.view;
        let mut selection = Selection::new(conditions, self.zone).ok()?;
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
        (!widens).then(|| Suggestion {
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
    /// `None` if it takes nothing, or `why` has no reason for it.
    fn explained(mut self, why: impl FnOnce(&[ItemIndex]) -> Option<String>) -> Option<Suggestion> {
        self.why = Some(&self.items[..]).filter(|items| !items.is_empty()).and_then(why)?;
        if self.spared_on_toolbar > 0 {
            self.spared.insert(0, format!("{} on the toolbar", self.spared_on_toolbar));
        }
        if !self.spared.is_empty() {
            self.why += &format!(" It spares {}.", self.spared.join(", "));
        }
        Some(self)
    }
}

#[derive(Default)]
struct Tally {
    total: usize,
    fresh: usize,
    stale: usize,
    lacks_usage: bool,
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
