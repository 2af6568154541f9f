//! `where`, as a caller writes it.

use std::ops::Range;

use chrono::{Days, Months, NaiveDate};
use serde::{Deserialize, Serialize};

use crate::actions::checks::Finding;
use crate::collection::lifecycle::Layer;
use crate::model::link_kinds::LinkKind;
use crate::model::{Timestamp, Zone};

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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_toolbar: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except_ids: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub except_folders: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<LinkKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry_point: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub own_document: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_added_since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<Finding>,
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

impl Where {
    /// A client that fills in every flag with `false` has chosen nothing. Alone, `onToolbar` or `read` has.
    pub fn is_empty(&self) -> bool {
        let is_filler = self.duplicates.is_some() && self.source_gone.is_some();
        let chosen = Where {
            duplicates: self.duplicates.filter(|flag| *flag),
            source_gone: self.source_gone.filter(|flag| *flag),
            on_toolbar: self.on_toolbar.filter(|flag| *flag || !is_filler),
            read: self.read.filter(|flag| *flag || !is_filler),
            entry_point: self.entry_point.filter(|flag| *flag),
            own_document: self.own_document.filter(|flag| *flag),
            reference: self.reference.filter(|flag| *flag),
            ..self.clone()
        };
        chosen == Where::default()
    }

    /// Whether it could select a folder as well as a link.
    pub fn names_only_places(&self) -> bool {
        Where { folder: None, folders: None, except_folders: None, source: None, ..self.clone() }
            .is_empty()
    }

    /// Whether a link that has left every source may be what it is after.
    pub fn asks_after_gone_links(&self) -> bool {
        self.ids.is_some()
            || self.layer.is_some()
            || self.decided_since.is_some()
            || self.source_gone == Some(true)
    }
}

/// The local year, month or day that the value of `key` names.
pub fn period(
    key: &'static str,
    text: &Option<String>,
    zone: Zone,
) -> Result<Option<Range<Timestamp>>, WhereError> {
    text.as_deref()
        .map(|text| parse_period(text.trim(), zone).ok_or(WhereError::NotADate(key)))
        .transpose()
}

pub fn parse_period(text: &str, zone: Zone) -> Option<Range<Timestamp>> {
    let parts: Vec<u32> = text.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let year = parts.first().filter(|year| (1000..=9999).contains(*year))?;
    let day = |month, day| NaiveDate::from_ymd_opt(*year as i32, month, day);
    let (start, end) = match parts[..] {
        [_] => (day(1, 1)?, day(1, 1)? + Months::new(12)),
        [_, month] => (day(month, 1)?, day(month, 1)? + Months::new(1)),
        [_, month, of_month] => (day(month, of_month)?, day(month, of_month)? + Days::new(1)),
        _ => return None,
    };
    Some(zone.start_of(start)..zone.start_of(end))
}
