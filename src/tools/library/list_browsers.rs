//! `list_browsers` lists the sources on this machine, grouped by browser.

use std::borrow::Cow;

use crate::files::sources::is_known_browser;
use crate::model::Reason;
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
        // A browser that we support but that is not installed gives an empty list.
        Err(ToolError::UnknownBrowser(absent)) if is_known_browser(&absent.name) => Vec::new(),
        other => other?,
    };
    let mut scans = session.scan_as_seen(sources);
    scans.sort_by_key(|scan| scan.source.browser);
    let message =
        if scans.is_empty() { Some(NONE_FOUND.into()) } else { past_the_end(offset, scans.len()) };
    Ok(Reply::page(session.reply_cap()?, scans.len(), offset, usize::MAX, |page| {
        let groups = page.of(&scans).chunk_by(|a, b| a.source.browser == b.source.browser);
        let browsers = groups.map(|group| Browser {
            browser: group[0].source.browser,
            profiles: group.iter().map(profile).collect(),
        });
        Reply::json(&Output {
            browsers: browsers.collect(),
            next_offset: page.next_offset,
            warnings: source_warnings(&scans),
            message: message.clone(),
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
