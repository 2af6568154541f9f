//! `list_browsers`: the sources on this machine.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::model::{Reason, Scan, SourceId};
use crate::session::reply::past_the_end;
use crate::tools::param::{BROWSER, OFFSET};
use crate::tools::prelude::*;

pub const TOOL: Tool = Tool {
    name: "list_browsers",
    title: "List browsers",
    description: "The browsers and profiles on this machine, each with its source id, its count of bookmarks, \
        and whether it can be read.",
    effect: Effect::Reads,
    set: ToolSet::Library,
    params: &[BROWSER, OFFSET],
    run,
};

#[derive(Deserialize)]
struct Input {
    browser: Option<String>,
    offset: usize,
}

#[derive(Serialize)]
struct Output<'a> {
    browsers: Vec<Browser<'a>>,
    #[serde(rename = "nextOffset", skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct Browser<'a> {
    browser: &'a str,
    profiles: Vec<Profile<'a>>,
}

#[derive(Serialize)]
struct Profile<'a> {
    id: &'a SourceId,
    name: &'a str,
    path: Cow<'a, str>,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason>,
    bookmarks: usize,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { browser, offset } = arguments.parse()?;
    let sources = match session.browsers_named(browser.as_deref()) {
        Err(ToolError::UnknownBrowser(absent))
            if crate::files::sources::is_known_browser(&absent.name) =>
        {
            Vec::new()
        }
        other => other?,
    };
    let mut scans = session.scan_as_seen(sources);
    scans.sort_by_key(|scan| scan.source.browser);
    Ok(Reply::page(session.reply_cap()?, scans.len(), offset, usize::MAX, |page| {
        let groups = scans[page.entries].chunk_by(|a, b| a.source.browser == b.source.browser);
        Reply::json(&Output {
            browsers: groups
                .map(|group| Browser {
                    browser: group[0].source.browser,
                    profiles: group.iter().map(profile).collect(),
                })
                .collect(),
            next_offset: page.next_offset,
            warnings: source_warnings(&scans),
            message: scans
                .is_empty()
                .then(|| NONE_FOUND.into())
                .or(past_the_end(offset, scans.len())),
        })
    }))
}

fn profile(scan: &Scan) -> Profile<'_> {
    Profile {
        id: &scan.source.id,
        name: &scan.source.name,
        path: scan.source.path.to_string_lossy(),
        status: scan.status(),
        reason: scan.reason(),
        bookmarks: scan.bookmarks().len(),
    }
}
