//! The `where` argument as a caller writes it. `Selection` checks it and matches links against it.

use std::ops::Range;

use chrono::{Days, Months, NaiveDate};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::actions::checks::Finding;
use crate::collection::lifecycle::Layer;
use crate::model::link_kinds::LinkKind;
use crate::model::{Timestamp, Zone};

/// A link is selected if all the conditions hold.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(remote = "Self", rename_all = "camelCase")]
pub struct Where {
    pub ids: Option<Vec<String>>,
    pub folder: Option<String>,
    pub site: Option<String>,
    pub sites: Option<Vec<String>>,
    pub urls: Option<Vec<String>>,
    pub query: Option<String>,
    pub source: Option<String>,
    pub layer: Option<Layer>,
    pub added_before: Option<String>,
    pub added_after: Option<String>,
    pub added_in: Option<String>,
    pub unused_since: Option<String>,
    pub used_since: Option<String>,
    pub min_visits: Option<u64>,
    pub duplicates: Option<bool>,
    pub source_gone: Option<bool>,
    pub on_toolbar: Option<bool>,
    pub folders: Option<Vec<String>>,
    pub except_ids: Option<Vec<String>>,
    pub except_folders: Option<Vec<String>>,
    pub words: Option<String>,
    pub tag: Option<String>,
    pub decided_since: Option<String>,
    pub kind: Option<LinkKind>,
    pub read: Option<bool>,
    pub entry_point: Option<bool>,
    pub own_document: Option<bool>,
    pub reference: Option<bool>,
    pub not_added_since: Option<String>,
    pub checked: Option<Finding>,
    pub untagged: Option<bool>,
    pub undecided: Option<bool>,
}

/// Writes only the conditions that are set. With `remote = "Self"`, the derived code is in the inherent
/// functions `Where::serialize` and `Where::deserialize`, which these two implementations call.
impl Serialize for Where {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let all = Where::serialize(self, serde_json::value::Serializer);
        let all = all.map_err(serde::ser::Error::custom)?;
        out.collect_map(all.as_object().into_iter().flatten().filter(|(_, it)| !it.is_null()))
    }
}

impl<'de> Deserialize<'de> for Where {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Where, D::Error> {
        Where::deserialize(input)
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum WhereError {
    #[error(
        "where is empty, which would select everything. Give it a condition, such as folder, site, ids or unusedSince"
    )]
    Empty,
    #[error("where.{0} holds nothing to match")]
    Blank(&'static str),
    #[error("where.{0} takes a host such as example.com; match a path with where.query")]
    NotAHost(&'static str),
    #[error(
        "where.urls takes whole addresses such as https://example.com/page; match a part of one with where.query"
    )]
    NotAUrl,
    #[error("where.{0} takes a date such as 2019, 2019-06 or 2019-06-30")]
    NotADate(&'static str),
}

impl Where {
    /// Whether the caller has chosen nothing. Some clients fill in every flag with `false`, and that
    /// must not select the whole collection. `onToolbar: false` and `read: false` count as a choice,
    /// unless the caller is such a client.
    pub fn is_empty(&self) -> bool {
        let is_filler = self.has_filler();
        let chosen = Where {
            duplicates: self.duplicates.filter(|flag| *flag),
            source_gone: self.source_gone.filter(|flag| *flag),
            on_toolbar: self.on_toolbar.filter(|flag| *flag || !is_filler),
            read: self.read.filter(|flag| *flag || !is_filler),
            entry_point: self.entry_point.filter(|flag| *flag),
            own_document: self.own_document.filter(|flag| *flag),
            reference: self.reference.filter(|flag| *flag),
            ..self.clone().without_filler()
        };
        chosen == Where::default()
    }

    /// Giving both `duplicates` and `sourceGone` is the sign of a client that fills in every flag.
    fn has_filler(&self) -> bool {
        self.duplicates.is_some() && self.source_gone.is_some()
    }

    /// Such a client's `untagged: false` and `undecided: false` are no wish for just the tagged or
    /// the decided links.
    pub fn without_filler(mut self) -> Where {
        if self.has_filler() {
            self.untagged = self.untagged.filter(|flag| *flag);
            self.undecided = self.undecided.filter(|flag| *flag);
        }
        self
    }

    /// Whether the only conditions are on folders and sources, so that a folder can be selected as
    /// well as a link.
    pub fn names_only_places(&self) -> bool {
        Where { folder: None, folders: None, except_folders: None, source: None, ..self.clone() }
            .is_empty()
    }

    /// Whether the caller may be looking for a link that has left every source.
    pub fn asks_after_gone_links(&self) -> bool {
        self.ids.is_some()
            || self.layer.is_some()
            || self.decided_since.is_some()
            || self.source_gone == Some(true)
    }
}

/// The year, month or day that a text such as `2019`, `2019-06` or `2019-06-30` names, in local time.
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
