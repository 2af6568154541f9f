//! Reading lychee's JSON report, as versions 0.23 and 0.24 write it.

use std::borrow::Cow;
use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use url::Url;

use super::exposure::{LeftOut, objection};
use super::{Check, Finding, LIST_NAME};
use crate::lifecycle::{Position, State};
use crate::model::address::{is_web_address, site, split_fragment};
use crate::model::page_key::{page_key, without_tracking};
use crate::model::purpose::{is_error_page, is_home_page, is_sign_in_page, may_hold_a_secret};
use crate::model::{Text, Timestamp};

/// In an error's details, in lower case. A failed handshake is none of these: a server is there.
const NO_CONNECTION: [&str; 5] =
    ["connection failed", "connection refused", "dns resolution", "unreachable", "no route"];

/// Where this many pages all lead, none of them is.
const CATCH_ALL: usize = 3;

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

pub fn read(text: &str, state: &State, now: Timestamp) -> Result<Findings, ReportError> {
    let report: Report = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => ReportError::CutShort,
        false => ReportError::NotLychee(error.to_string()),
    })?;
    let inputs = report.success_map.keys().chain(report.error_map.keys());
    let at = inputs.filter_map(|name| made_at(name)).fold(now, Timestamp::min);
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

    let mut arrivals: HashMap<_, HashSet<_>> = HashMap::default();
    for (entry, end) in entries.iter().filter_map(|entry| Some((entry, entry.permanent_end()?))) {
        arrivals.entry(page_key(end)).or_default().insert(page_key(&entry.url));
    }
    let is_catch_all = |end: &str| arrivals[&page_key(end)].len() >= CATCH_ALL;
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
        let moved_to = entry.new_address(fragment, is_catch_all);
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

/// A list of ours has its time in its name, so an old report does not pass for today's.
fn made_at(list: &str) -> Option<Timestamp> {
    let (_, stamp) = list.rsplit_once(&format!("{LIST_NAME}-"))?;
    let (time, _) = NaiveDateTime::parse_and_remainder(stamp, "%Y%m%d-%H%M%S").ok()?;
    Timestamp::plausible(time.and_utc().timestamp_millis())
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

    fn permanent_end(&self) -> Option<&String> {
        let Chain { origin, redirects } = self.chain().filter(|_| self.has_succeeded())?;
        // For some sites lychee asks another URL in place of ours.
        let is_ours = split_fragment(origin).0 == split_fragment(&self.url).0;
        let is_permanent = redirects.iter().all(|hop| matches!(hop.code, 301 | 308));
        redirects.last().filter(|_| is_ours && is_permanent).map(|hop| &hop.url)
    }

    /// Sites send what they no longer have to their home page or an error page, and strangers to
    /// their sign-in. A home page that only gains https or www is still itself.
    fn new_address(&self, fragment: &str, is_catch_all: impl Fn(&str) -> bool) -> Option<Text> {
        let (page, end) = (split_fragment(&self.url).0, self.permanent_end()?);
        let is_stand_in = is_home_page(end.split('?').next()?)
            || is_sign_in_page(end)
            || is_error_page(end)
            || may_hold_a_secret(end)
            || is_catch_all(end);
        let is_local = |url| objection(url) == Some(LeftOut::Local);
        let has_moved = (!is_stand_in || page_key(end) == page_key(page))
            && (!is_local(end) || is_local(page))
            && (end.starts_with("https:") || !page.starts_with("https:"));
        let mut new = without_tracking(end).unwrap_or(end.clone());
        if !has_moved || new == page {
            return None;
        }
        if !new.contains('#') {
            new += &fragment.replace(' ', "%20");
        }
        is_web_address(&new).then(|| new.into())
    }
}
