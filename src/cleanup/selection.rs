//! `where`: which items a bulk decision is about.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{Days, Months, NaiveDate};
use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use crate::lifecycle::queue::holds_words;
use crate::lifecycle::{Item, LapsedBy, Layer, Position, State};
use crate::model::Timestamp;
use crate::model::address::{is_within, site};
use crate::model::text::query_words;

/// The conditions as a caller writes them. All must hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Where {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ids: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layer: Option<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added_before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub added_after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unused_since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_visits: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicates: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_gone: Option<bool>,
}

/// A `Where` that has been checked: not empty, and every value readable.
pub struct Selection {
    pub conditions: Where,
    pub folder: Option<FolderMatch>,
    site: Option<String>,
    words: Vec<String>,
    added_before: Option<Timestamp>,
    added_from: Option<Timestamp>,
    unused_since: Option<Timestamp>,
    used_since: Option<Timestamp>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum WhereError {
    #[error(
        "where is empty, which would select everything. Give it a condition, such as folder, site, ids or unusedSince"
    )]
    Empty,
    #[error("where.{0} holds nothing to match")]
    Blank(&'static str),
    #[error("where.site takes a host such as example.com; match a path with where.query")]
    NotAHost,
    #[error("where.{0} takes a date such as 2019, 2019-06 or 2019-06-30")]
    NotADate(&'static str),
}

impl Selection {
    pub fn new(conditions: Where) -> Result<Selection, WhereError> {
        // A client that fills in every flag with `false` has chosen nothing.
        let chosen = Where {
            duplicates: conditions.duplicates.filter(|flag| *flag),
            source_gone: conditions.source_gone.filter(|flag| *flag),
            ..conditions.clone()
        };
        if chosen == Where::default() {
            return Err(WhereError::Empty);
        }
        let blank = WhereError::Blank;
        let words = query_words(conditions.query.as_deref().unwrap_or_default());
        if conditions.query.is_some() && words.is_empty() {
            return Err(blank("query"));
        }
        let folder =
            conditions.folder.as_deref().map(|own| FolderMatch::new(own).ok_or(blank("folder")));
        let domain = conditions.site.as_deref().map(|own| {
            let own = own.trim().trim_start_matches(['*', '.']);
            let url = if own.contains("://") { own.to_owned() } else { format!("https://{own}") };
            match url.trim_end_matches('/').matches('/').count() {
                2 => site(&url).map(String::from).ok_or(blank("site")),
                _ => Err(WhereError::NotAHost),
            }
        });
        let period = |key, text: &Option<String>| {
            let mistake = || WhereError::NotADate(key);
            text.as_deref().map(|text| period(text.trim()).ok_or_else(mistake)).transpose()
        };
        Ok(Selection {
            folder: folder.transpose()?,
            site: domain.transpose()?,
            words,
            added_before: period("addedBefore", &conditions.added_before)?.map(|span| span.0),
            added_from: period("addedAfter", &conditions.added_after)?.map(|span| span.1),
            unused_since: period("unusedSince", &conditions.unused_since)?.map(|span| span.0),
            used_since: period("usedSince", &conditions.used_since)?.map(|span| span.0),
            conditions,
        })
    }

    pub fn needs_history(&self) -> bool {
        self.unused_since.is_some()
            || self.used_since.is_some()
            || self.conditions.min_visits.is_some()
    }

    /// Every item that matches, decided or not, in stored order.
    pub fn matches(&self, state: &State, evidence: &Evidence) -> Vec<Position> {
        let mut found: Vec<_> = match &self.conditions.ids {
            Some(ids) => ids.iter().filter_map(|id| state.find(id)).collect(),
            None => (0..state.items().len()).collect(),
        };
        found.sort_unstable();
        found.dedup();
        if let Some(wanted) = self.conditions.duplicates {
            let spares = spare_copies(state, evidence);
            found.retain(|position| spares.contains(position) == wanted);
        }
        let mut scratch = String::new();
        found.retain(|position| self.holds_for(state.item(*position), evidence, &mut scratch));
        found
    }

    fn holds_for(&self, item: &Item, evidence: &Evidence, scratch: &mut String) -> bool {
        let Where { layer, source, source_gone, min_visits, .. } = &self.conditions;
        let added_before = |limit| item.added_at.is_some_and(|added| added < limit);
        let used_since = |limit| evidence.use_of(&item.url).last >= Some(limit);
        layer.is_none_or(|layer| item.layer == layer)
            && source_gone.is_none_or(|gone| item.source_gone == gone)
            && self.added_before.is_none_or(added_before)
            && self.added_from.is_none_or(|limit| item.added_at >= Some(limit))
            && self.folder.as_ref().is_none_or(|folder| {
                item.places().any(|place| folder.holds(place.map(|path| &**path)))
            })
            && self
                .site
                .as_ref()
                .is_none_or(|domain| site(&item.url).is_some_and(|own| is_within(&own, domain)))
            && source
                .as_ref()
                .is_none_or(|name| item.sources.iter().any(|own| own.source.answers_to(name)))
            && self.unused_since.is_none_or(|limit| added_before(limit) && !used_since(limit))
            && self.used_since.is_none_or(used_since)
            && min_visits.is_none_or(|least| evidence.use_of(&item.url).visits >= least)
            && (self.words.is_empty() || holds_words(item, &self.words, scratch))
    }
}

/// The start of a year, month or day in UTC, and the start of the next.
fn period(text: &str) -> Option<(Timestamp, Timestamp)> {
    let parts: Vec<u32> = text.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let day = |month, day| {
        NaiveDate::from_ymd_opt(parts[0] as i32, month, day)
            .filter(|_| (1000..=9999).contains(&parts[0]))
    };
    let (start, end) = match parts[..] {
        [_] => (day(1, 1)?, day(1, 1)? + Months::new(12)),
        [_, month] => (day(month, 1)?, day(month, 1)? + Months::new(1)),
        [_, month, of_month] => (day(month, of_month)?, day(month, of_month)? + Days::new(1)),
        _ => return None,
    };
    Some((Timestamp::start_of(start), Timestamp::start_of(end)))
}

/// Whole path segments, anywhere in a path, in any letter case.
pub struct FolderMatch {
    between_slashes: String,
    /// Neighbouring items mostly share a folder, so the last answer is usually the next.
    last: RefCell<(String, bool)>,
}

impl FolderMatch {
    fn new(folder: &str) -> Option<FolderMatch> {
        let is_blank = folder.trim_matches(|c: char| c == '/' || c.is_whitespace()).is_empty();
        let between_slashes = format!("/{}/", folder.trim_matches('/').to_lowercase());
        (!is_blank).then_some(FolderMatch { between_slashes, last: RefCell::default() })
    }

    pub fn holds(&self, place: Option<&str>) -> bool {
        let (path, mut last) = (place.unwrap_or_default(), self.last.borrow_mut());
        if last.0 != path {
            *last =
                (path.into(), format!("/{}/", path.to_lowercase()).contains(&self.between_slashes));
        }
        last.1
    }
}

/// Every near copy but the best of its group. A copy that was dropped, or has left the
/// browser, is never the best of a group that has a live one: the page itself must survive.
fn spare_copies(state: &State, evidence: &Evidence) -> HashSet<Position> {
    let merit = |position: &Position| {
        let item = state.item(*position);
        (
            state.status(*position).lapsed_by != Some(LapsedBy::Drop),
            !item.source_gone,
            item.sources.iter().any(|own| !own.source.is_imported_file()),
            matches!(item.layer, Layer::Kept | Layer::Watching),
            evidence.toolbar_of(item).is_some(),
            item.url.starts_with("https:"),
            Reverse((item.url.len(), item.added_at, &item.id)),
        )
    };
    let spares = state.near_copies().groups().iter().flat_map(|group| {
        let best = group.iter().copied().max_by_key(merit);
        group.iter().copied().filter(move |position| Some(*position) != best)
    });
    spares.collect()
}
