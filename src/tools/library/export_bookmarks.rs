//! `export_bookmarks` returns bookmarks or history a page at a time, or saves them to a file.

use std::ops::Range;

use crate::actions::library::sharing::{Sensitive, for_sharing};
use crate::collection::catalog::shown::Shown;
use crate::files::disk::write::Sink;
use crate::files::sources::all_visits;
use crate::files::store::exports;
use crate::model::secrets::has_secret;
use crate::model::threads::both;
use crate::model::{Visit, named_enum};
use crate::render::collection::{self, ExportFormat, Profile};
use crate::session::ShownSource;
use crate::session::warnings::HISTORY_IS_OFF;
use crate::tools::prelude::*;

named_enum! {
    DataType { Bookmarks = "bookmarks", History = "history", Both = "both" }
}

const NOT_FOR_SHARING: &str = "This file is a backup, so it includes the notes, private links, local pages and secrets that are counted in holds. \
    For a copy to give to someone else, call again with forSharing.";

pub const TOOL: Tool = Tool {
    name: "export_bookmarks",
    title: "Export bookmarks or history",
    description: "A browser's bookmarks, history or both, a page at a time. With save, writes all of it to a new \
        file and returns the path: prefer that for a whole collection. Read history only if the user asks.",
    effect: Effect::Adds,
    set: ToolSet::Library,
    params: &[
        BROWSER.default("\"all\""),
        WHERE,
        Param::choice("data_type", DataType::NAMES, "").default("\"bookmarks\""),
        Param::integer("limit", 1, UNBOUNDED, "Default: all that fit."),
        OFFSET,
        Param::choice("save", ExportFormat::NAMES, "Save everything in this format instead."),
        Param::flag("forSharing", "Leave out notes, private links, local pages and secrets."),
    ],
    run,
};

#[derive(Deserialize)]
struct Input {
    browser: String,
    #[serde(rename = "where")]
    conditions: Option<Where>,
    data_type: DataType,
    limit: Option<usize>,
    offset: usize,
    save: Option<ExportFormat>,
    #[serde(rename = "forSharing")]
    is_for_sharing: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Output<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    profiles: Option<Vec<Profile<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<usize>,
    /// What a saved file holds that may not be for others to see.
    #[serde(skip_serializing_if = "Option::is_none")]
    holds: Option<&'a Sensitive>,
    #[serde(skip_serializing_if = "Option::is_none")]
    left_out: Option<&'a Sensitive>,
    warnings: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<&'a str>,
}

fn run(session: &mut Session, arguments: Arguments) -> Result<Reply, ToolError> {
    let Input { browser, conditions, data_type, limit, offset, save, is_for_sharing } =
        arguments.parse()?;
    let export_date = session.config.now()?.at;
    let cap = session.reply_cap()?;
    let ids = session.ids_named(Some(&browser))?;
    let selection = session.optional_selection(conditions)?;
    if selection.is_some() && data_type != DataType::Bookmarks {
        return Err(ToolError::bad_arguments(
            "where selects bookmarks, and cannot go with history",
        ));
    }
    if is_for_sharing && data_type != DataType::Bookmarks {
        return Err(ToolError::bad_arguments(
            "forSharing is for bookmarks, and cannot go with history",
        ));
    }
    let mut warnings = Vec::new();
    let mut sources = session.show_sources(ids.as_deref(), selection.as_ref(), &mut warnings)?;
    let histories = histories(session, &sources, data_type, &mut warnings)?;
    let mut left_out = None;
    if is_for_sharing {
        let all = sources.iter().flat_map(|source| &source.shown).flat_map(|it| &it.bookmarks);
        left_out = Some(Sensitive::among(all));
        for shown in sources.iter_mut().flat_map(|source| &mut source.shown) {
            *shown = for_sharing(shown);
        }
    }
    let nothing = Shown::default();
    let mut profiles = Vec::new();
    for (ShownSource { source, shown }, visits) in sources.iter().zip(&histories) {
        let Shown { roots, bookmarks, numbers } = match shown {
            Some(shown) if data_type != DataType::History => shown,
            _ => &nothing,
        };
        let is_listed = if selection.is_some() { !bookmarks.is_empty() } else { shown.is_some() };
        if is_listed || !visits.is_empty() {
            profiles.push(Profile {
                source,
                export_date,
                roots,
                bookmarks,
                skipped: 0,
                numbers,
                visits,
                text_limit: usize::MAX,
            });
        }
    }
    let (total, warnings) = (collection::total(&profiles), &few_warnings(warnings));
    let message = match total {
        _ if sources.is_empty() => Some(NONE_FOUND.into()),
        0 if left_out.as_ref().is_some_and(|it| !is_default(it)) => {
            Some("forSharing has left out every link. leftOut says why.".into())
        }
        0 if selection.is_some() => {
            Some("No link that has been taken in meets all the conditions.".into())
        }
        0 => Some("The sources that could be read hold nothing of that kind.".into()),
        _ if save.is_some() => None,
        _ => past_the_end(offset, total),
    };
    let output = || Output {
        total,
        warnings,
        left_out: left_out.as_ref(),
        message: message.as_deref(),
        ..Output::default()
    };

    if let Some(format) = save {
        let (folder, subject) =
            (session.config.state_folder.clone()?, format!("{browser}-{}", data_type.name()));
        let write = |out: &mut Sink| collection::write(out, &profiles, format);
        let (path, holds) = both(
            || exports::save(&folder, &subject, format.extension(), export_date, write),
            || sensitive_in(&profiles),
        );
        session.warn_of_large_exports();
        let mut output = Output { path: Some(path?.display().to_string()), ..output() };
        if !is_for_sharing {
            output.holds = Some(&holds);
        }
        if !is_default(&holds) {
            output.message = Some(NOT_FOR_SHARING);
        }
        return Ok(Reply::json(&output));
    }
    Ok(Reply::page(cap, total, offset, limit.unwrap_or(usize::MAX), |page| {
        let text_limit = if page.is_abridged { TEXT_LIMIT } else { usize::MAX };
        Reply::json(&Output {
            profiles: Some(slice(&profiles, page.entries, text_limit)),
            next_offset: page.next_offset,
            ..output()
        })
    }))
}

fn sensitive_in(profiles: &[Profile]) -> Sensitive {
    let mut found = Sensitive::among(profiles.iter().flat_map(|profile| profile.bookmarks));
    let visits = profiles.iter().flat_map(|profile| profile.visits);
    found.secrets += visits.filter(|visit| has_secret(&visit.url)).count();
    found
}

/// The visits of each source, in the order of `sources`. A list is empty if history was not asked
/// for or could not be read.
fn histories(
    session: &Session,
    sources: &[ShownSource],
    data_type: DataType,
    warnings: &mut Vec<String>,
) -> Result<Vec<Vec<Visit>>, ToolError> {
    if data_type == DataType::Bookmarks {
        return Ok(vec![Vec::new(); sources.len()]);
    }
    if !session.config.reads_history.clone()? {
        if data_type == DataType::History {
            return Err(ToolError::HistoryIsOff);
        }
        warnings.push(HISTORY_IS_OFF.into());
        return Ok(vec![Vec::new(); sources.len()]);
    }
    let read = |ShownSource { source, .. }: &ShownSource| {
        all_visits(source).unwrap_or_else(|failure| {
            warnings.push(format!("The history of {}", failure.of(source)));
            Vec::new()
        })
    };
    Ok(sources.iter().map(read).collect())
}

/// Cuts the profiles down to one page. Entries are numbered through the first profile's bookmarks,
/// then its visits, and so on through the next profile. With 3 bookmarks and 2 visits, `2..4` gives
/// the last bookmark and the first visit.
fn slice<'a>(
    profiles: &[Profile<'a>],
    mut wanted: Range<usize>,
    text_limit: usize,
) -> Vec<Profile<'a>> {
    let mut take = |length: usize| {
        let part = wanted.start.min(length)..wanted.end.min(length);
        wanted = wanted.start.saturating_sub(length)..wanted.end.saturating_sub(length);
        part
    };
    let cut_down = |profile: &Profile<'a>| {
        let (bookmarks, visits) = (take(profile.bookmarks.len()), take(profile.visits.len()));
        Profile {
            skipped: bookmarks.start,
            bookmarks: &profile.bookmarks[bookmarks],
            visits: &profile.visits[visits],
            text_limit,
            ..*profile
        }
    };
    profiles.iter().map(cut_down).collect()
}
