//! Reads the JSON report of lychee 0.24, and turns it into a finding for each link.
//!
//! A finding of `Dead` or `Moved` may lead the person to drop or rewrite a bookmark, so any
//! doubtful result must become `Unsure`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use chrono::NaiveDateTime;
use foldhash::{HashMap, HashSet};
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

use super::exposure::{is_on_a_private_host, objection};
use super::moves::{Kept, what_is_kept};
use super::{Check, Finding, LIST_NAME};
use crate::collection::lifecycle::{Item, ItemIndex, State};
use crate::model::address::{is_web_address, site, split_fragment};
use crate::model::page_key::page_key;
use crate::model::purpose::{
    first_label, is_error_page, is_own_document, is_sign_in_page, segments,
};
use crate::model::secrets::has_secret;
use crate::model::threads::map_in_halves;
use crate::model::tracking::without_tracking;
use crate::model::word_list::{WordList, is_in};
use crate::model::{Text, Timestamp};

/// An error whose details have one of these phrases means that no server answered. A failed TLS
/// handshake is not listed, because it shows that a server is there.
const NO_CONNECTION: [&str; 5] =
    ["connection failed", "connection refused", "dns resolution", "unreachable", "no route"];

/// If this many pages redirect to one address, that address is a catch-all, and not their new home.
const CATCH_ALL: usize = 3;

/// These answer 404 for what is only private. For YouTube, lychee asks for a thumbnail in place of the page.
static UNTRUSTED_404: WordList = WordList::new(
    "github.com githubusercontent.com gitlab.com bitbucket.org codeberg.org gitee.com sr.ht \
    dev.azure.com visualstudio.com huggingface.co hub.docker.com salsa.debian.org kaggle.com npmjs.com zendesk.com vimeo.com soundcloud.com \
    youtube.com youtu.be youtube-nocookie.com",
);
/// So do code hosts and workspaces that a company runs for itself.
static UNTRUSTED_404_SUBDOMAINS: WordList =
    WordList::new("git gitlab github gitea forgejo bitbucket jira confluence");

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error("it is empty or cut short, as when lychee is still running or was stopped")]
    CutShort,
    #[error("it is not the JSON report of lychee 0.24 or later ({0})")]
    NotLychee(String),
    #[error(
        "it was made by a lychee older than 0.24, which leaves out the redirects of a link that fails, \
         so a page behind a sign-in would look dead; install lychee 0.24 or later"
    )]
    TooOld,
    #[error("no site in it answered, as on a machine that is offline")]
    Offline,
    #[error("it is about none of these bookmarks")]
    Foreign,
}

/// lychee groups its results by the name of the input file.
type ByInput<T> = BTreeMap<String, Vec<T>>;

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"), expecting = "an object with error_map")]
struct Report<'a> {
    successful: usize,
    redirects: usize,
    success_map: ByInput<Entry<'a>>,
    error_map: ByInput<Entry<'a>>,
    /// A report that has `total` and lacks this is from before 0.24.
    timeout_map: Option<ByInput<Entry<'a>>>,
    total: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    url: Cow<'a, str>,
    status: Status,
    redirects: Option<Box<Chain>>,
}

#[derive(Deserialize)]
struct Status {
    text: Option<Box<str>>,
    code: Option<u16>,
    details: Option<Box<str>>,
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

pub struct ReportFindings {
    pub checks: Vec<(ItemIndex, Check)>,
    /// How many URLs in the report match none of our items.
    pub unknown: usize,
    /// The report was made without `--verbose`, so it lists only failures.
    pub lacks_successes: bool,
    /// So few sites answered that the fault may be the network's.
    pub is_doubtful: bool,
}

pub fn read(text: &str, state: &State, now: Timestamp) -> Result<ReportFindings, ReportError> {
    let report: Report = match serde_json::from_str(text) {
        Ok(report) => report,
        Err(error) if error.is_eof() => return Err(ReportError::CutShort),
        Err(error) => return Err(ReportError::NotLychee(error.to_string())),
    };
    if report.total.is_some() && report.timeout_map.is_none() {
        return Err(ReportError::TooOld);
    }
    let inputs = report.success_map.keys().chain(report.error_map.keys());
    let at = inputs.filter_map(|name| made_at(name)).fold(now, Timestamp::min);
    let has_successes = report.successful + report.redirects > 0;
    let maps = [report.success_map, report.error_map, report.timeout_map.unwrap_or_default()];
    let mut entries: Vec<_> = maps.into_iter().flat_map(BTreeMap::into_values).flatten().collect();
    // If a URL has two entries, the later one wins in `by_url`. So cached answers go first.
    entries.sort_by_key(|entry| !entry.is_from_cache());

    // For each site, whether it gave any HTTP answer.
    let mut sites = HashMap::default();
    for entry in &entries {
        *sites.entry(site(&entry.url)).or_default() |= entry.status.code.is_some();
    }
    let answered = sites.values().filter(|has_answered| **has_answered).count();
    if answered == 0 && !has_successes && !entries.is_empty() {
        return Err(ReportError::Offline);
    }
    let is_doubtful = answered * 2 < sites.len();

    // For each target of a permanent redirect, the pages that lead to it.
    let mut arrivals: HashMap<_, HashSet<_>> = HashMap::default();
    for (entry, end) in entries.iter().filter_map(|entry| Some((entry, entry.permanent_end()?))) {
        arrivals.entry(page_key(end)).or_default().insert(page_key(&entry.url));
    }
    let pages_leading_to = |end: &str| arrivals[&page_key(end)].len();
    let by_url: HashMap<_, _> = entries.iter().map(|entry| &*entry.url).zip(0..).collect();
    let judge = |&(position, item): &(ItemIndex, &Item)| {
        // lychee reports each URL as the standard spells it.
        let find =
            |url: &str| by_url.get(url).or_else(|| by_url.get(Url::parse(url).ok()?.as_str()));
        let number: usize = *find(split_fragment(&item.url).0).or_else(|| find(&item.url))?;
        let entry = &entries[number];
        let moved_to = entry.new_address(item, pages_leading_to);
        let finding = match entry.finding() {
            _ if moved_to.is_some() => Finding::Moved,
            Finding::Unreachable if is_doubtful => Finding::Unsure,
            finding => finding,
        };
        Some((number, position, Check { finding, at, moved_to }))
    };
    let items: Vec<_> = state.having(|_| true).map(|at| (at, state.item(at))).collect();
    let (mut checks, mut is_known) = (Vec::new(), vec![false; entries.len()]);
    for (number, position, check) in map_in_halves(&items, judge).into_iter().flatten() {
        is_known[number] = true;
        checks.push((position, check));
    }
    if checks.is_empty() {
        return Err(ReportError::Foreign);
    }
    Ok(ReportFindings {
        checks,
        unknown: by_url.values().filter(|number| !is_known[**number]).count(),
        lacks_successes: has_successes && !entries.iter().any(Entry::has_succeeded),
        is_doubtful,
    })
}

/// The time in the file name of one of our lists. It dates the findings, so that an old report does
/// not pass for today's.
fn made_at(list: &str) -> Option<Timestamp> {
    let (_, stamp) = list.rsplit_once(&format!("{LIST_NAME}-"))?;
    let (time, _) = NaiveDateTime::parse_and_remainder(stamp, "%Y%m%d-%H%M%S").ok()?;
    Timestamp::plausible(time.and_utc().timestamp_millis())
}

/// Whether this site may answer 404 for a page that exists, because the checker is not signed in.
fn may_hide_pages(url: &str) -> bool {
    let site = site(url).unwrap_or_default();
    let section = segments(url).next().unwrap_or_default();
    UNTRUSTED_404.covers(&site)
        || UNTRUSTED_404_SUBDOMAINS.has(first_label(&site))
        || is_own_document(url)
        || is_in("admin wp-admin account dashboard", section)
        || url.contains("preview=")
}

impl Entry<'_> {
    fn has_succeeded(&self) -> bool {
        matches!(self.status.code, Some(200..300))
    }

    /// lychee answers a repeated URL from memory, and then says nothing of redirects or causes.
    fn is_from_cache(&self) -> bool {
        self.status.text.as_deref().is_some_and(|text| text.ends_with("(cached)"))
    }

    fn chain(&self) -> Option<&Chain> {
        self.redirects.as_deref().filter(|chain| !chain.redirects.is_empty())
    }

    /// For some sites lychee asks for another URL in place of ours.
    fn has_asked_for_our_url(&self) -> bool {
        self.chain().is_none_or(|it| split_fragment(&it.origin).0 == split_fragment(&self.url).0)
    }

    /// Whether a 404 means that the page is gone, and not that we may not see it.
    fn can_trust_not_found(&self) -> bool {
        let mut hops = self.chain().into_iter().flat_map(|chain| &chain.redirects);
        self.has_asked_for_our_url()
            && !may_hide_pages(&self.url)
            && hops.all(|hop| !may_hide_pages(&hop.url) && !is_sign_in_page(&hop.url))
    }

    fn finding(&self) -> Finding {
        let details = self.status.details.as_deref().unwrap_or_default().to_lowercase();
        match self.status.code {
            _ if self.is_from_cache() => Finding::Unsure,
            Some(200..300) if self.chain().is_none() => Finding::Ok,
            Some(404 | 410) if self.can_trust_not_found() => Finding::Dead,
            None if NO_CONNECTION.iter().any(|sign| details.contains(sign)) => Finding::Unreachable,
            _ => Finding::Unsure,
        }
    }

    /// Where the redirects end, if all of them are permanent and the last page answered with
    /// success.
    fn permanent_end(&self) -> Option<&String> {
        let hops = &self.chain()?.redirects;
        let is_permanent = hops.iter().all(|hop| matches!(hop.code, 301 | 308));
        if !is_permanent || !self.has_succeeded() || !self.has_asked_for_our_url() {
            return None;
        }
        hops.last().map(|hop| &hop.url)
    }

    /// The URL that the item's page has moved to, if it has moved. The item's fragment is carried
    /// over, unless the new URL has its own.
    fn new_address(&self, item: &Item, pages_leading_to: impl Fn(&str) -> usize) -> Option<Text> {
        let (page, end) = (split_fragment(&self.url).0, self.permanent_end()?);
        let is_the_page = match what_is_kept(page, &item.title, end) {
            Kept::Name => pages_leading_to(end) < CATCH_ALL,
            // Two products can both have the words of their category in their titles.
            Kept::TitleWords => pages_leading_to(end) == 1,
            Kept::Nothing => false,
        };
        let mut new = without_tracking(end).unwrap_or(end.clone());
        let is_stand_in = is_sign_in_page(end)
            || is_error_page(end)
            || has_secret(end)
            || (objection(&new).is_some() && objection(page).is_none());
        let is_less_safe = (is_on_a_private_host(end) && !is_on_a_private_host(page))
            || (page.starts_with("https:") && !end.starts_with("https:"));
        let has_moved = page_key(end) == page_key(page) || (is_the_page && !is_stand_in);
        if !has_moved || is_less_safe || new == page {
            return None;
        }
        if !new.contains('#') {
            new += &split_fragment(&item.url).1.replace(' ', "%20");
        }
        is_web_address(&new).then(|| new.into())
    }
}
