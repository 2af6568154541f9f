//! Reading lychee's JSON report, as versions 0.23 and 0.24 write it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::Deserialize;
use url::Url;

use super::exposure::{LeftOut, objection};
use super::{Check, Finding};
use crate::lifecycle::{Position, State};
use crate::model::address::{is_web_address, site, split_fragment};
use crate::model::page_key::page_key;
use crate::model::purpose::{is_home_page, is_sign_in_page, may_hold_a_secret};
use crate::model::{Text, Timestamp};

/// In an error's details, in lower case. A failed handshake is none of these: a server is there.
const NO_CONNECTION: [&str; 5] =
    ["connection failed", "connection refused", "dns resolution", "unreachable", "no route"];

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("it is empty or cut short, as when lychee is still running or was stopped")]
    CutShort,
    #[error("it is not the JSON report of lychee 0.23 or later ({0})")]
    NotLychee(String),
    #[error("no site in it answered, as on a machine that is offline")]
    Offline,
    #[error("it is about none of these bookmarks")]
    Foreign,
}

type ByInput<T> = BTreeMap<String, Vec<T>>;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "an object with error_map")]
struct Report<'a> {
    successful: usize,
    redirects: usize,
    success_map: ByInput<Entry<'a>>,
    error_map: ByInput<Entry<'a>>,
    #[serde(default)]
    timeout_map: ByInput<Entry<'a>>,
    #[serde(default)]
    redirect_map: ByInput<Redirected<'a>>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    url: Cow<'a, str>,
    status: Status,
    redirects: Option<Box<Chain>>,
}

/// In 0.23 this is the only entry of a link that was redirected. In 0.24 it has neither field.
#[derive(Deserialize)]
struct Redirected<'a> {
    url: Option<Cow<'a, str>>,
    status: Option<Status>,
}

#[derive(Deserialize)]
struct Status {
    code: Option<u16>,
    details: Option<Box<str>>,
    redirects: Option<Box<Chain>>,
}

#[derive(Deserialize)]
struct Chain {
    origin: String,
    redirects: Vec<Hop>,
}

#[derive(Deserialize)]
struct Hop {
    url: String,
    code: u16,
}

pub struct Findings {
    pub checks: Vec<(Position, Check)>,
    /// How many of its links are not ours.
    pub unknown: usize,
    /// It was made without `--verbose`, and lists only failures.
    pub lacks_successes: bool,
    /// So few sites answered that the fault may be the network's.
    pub is_doubtful: bool,
}

pub fn read(text: &str, state: &State, at: Timestamp) -> Result<Findings, ReportError> {
    let report: Report = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => ReportError::CutShort,
        false => ReportError::NotLychee(error.to_string()),
    })?;
    let has_successes = report.successful + report.redirects > 0;
    let redirected = report.redirect_map.into_values().flatten();
    let redirected = redirected
        .filter_map(|it| Some(Entry { url: it.url?, status: it.status?, redirects: None }));
    let maps = [report.success_map, report.error_map, report.timeout_map];
    let entries: Vec<_> =
        maps.into_iter().flat_map(BTreeMap::into_values).flatten().chain(redirected).collect();

    let mut sites = HashMap::default();
    for entry in &entries {
        *sites.entry(site(&entry.url)).or_default() |= entry.status.code.is_some();
    }
    let answered = sites.values().filter(|has_answered| **has_answered).count();
    if answered == 0 && !has_successes && !entries.is_empty() {
        return Err(ReportError::Offline);
    }
    let is_doubtful = answered * 2 < sites.len();

    let by_url: HashMap<_, _> = entries.iter().map(|entry| &*entry.url).zip(0..).collect();
    let (mut checks, mut is_known) = (Vec::new(), vec![false; entries.len()]);
    for position in state.having(|_| true) {
        // lychee reports each URL as the standard spells it.
        let url = &*state.item(position).url;
        let find =
            |url: &str| by_url.get(url).or_else(|| by_url.get(Url::parse(url).ok()?.as_str()));
        let (page, fragment) = split_fragment(url);
        let Some(&number) = find(page).or_else(|| find(url)) else { continue };
        let entry: &Entry = &entries[number];
        let moved_to = entry.new_address(fragment);
        let finding = match entry.finding() {
            _ if moved_to.is_some() => Finding::Moved,
            Finding::Unreachable if is_doubtful => Finding::Unsure,
            finding => finding,
        };
        is_known[number] = true;
        checks.push((position, Check { finding, at, moved_to }));
    }
    if checks.is_empty() {
        return Err(ReportError::Foreign);
    }
    Ok(Findings {
        checks,
        unknown: by_url.values().filter(|number| !is_known[**number]).count(),
        lacks_successes: has_successes && !entries.iter().any(Entry::has_succeeded),
        is_doubtful,
    })
}

impl Entry<'_> {
    fn has_succeeded(&self) -> bool {
        matches!(self.status.code, Some(200..300))
    }

    fn chain(&self) -> Option<&Chain> {
        let chain = self.redirects.as_deref().or(self.status.redirects.as_deref());
        chain.filter(|chain| !chain.redirects.is_empty())
    }

    fn finding(&self) -> Finding {
        let details = self.status.details.as_deref().unwrap_or_default().to_lowercase();
        let asks_to_sign_in =
            self.chain().is_some_and(|it| it.redirects.iter().any(|hop| is_sign_in_page(&hop.url)));
        match self.status.code {
            Some(200..300) if self.chain().is_none() => Finding::Ok,
            Some(404 | 410) if !asks_to_sign_in => Finding::Dead,
            None if NO_CONNECTION.iter().any(|sign| details.contains(sign)) => Finding::Unreachable,
            _ => Finding::Unsure,
        }
    }

    /// Sites send what they no longer have to their home page, and strangers to their sign-in.
    /// A home page that only gains https or www is still itself.
    fn new_address(&self, fragment: &str) -> Option<Text> {
        let Chain { origin, redirects } = self.chain().filter(|_| self.has_succeeded())?;
        let (page, _) = split_fragment(&self.url);
        let end = &redirects.last()?.url;
        let is_same_page = page_key(end) == page_key(page);
        let is_local = |url| objection(url) == Some(LeftOut::Local);
        let has_moved = redirects.iter().all(|hop| matches!(hop.code, 301 | 308))
            // For some sites lychee asks another URL in place of ours.
            && split_fragment(origin).0 == page
            && is_web_address(end)
            && (is_same_page || !(is_home_page(end) || is_sign_in_page(end) || may_hold_a_secret(end)))
            && (!is_local(end) || is_local(page));
        let new = if end.contains('#') { end.clone() } else { format!("{end}{fragment}") };
        (has_moved && end != page).then(|| new.into())
    }
}
