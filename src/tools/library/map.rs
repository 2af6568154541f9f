//! The part of `generate_graph` that saves the map.

use std::borrow::Cow;

use serde_json::Value;

use crate::actions::library::subjects::{MapContents, SubjectKind};
use crate::files::store::exports;
use crate::model::Bookmark;
use crate::model::secrets::mask_secrets;
use crate::render::map;
use crate::tools::prelude::*;

const SUBJECTS_IN_REPLY: usize = 10;
/// The heading names every condition, but only this many values of each, and this much of each value.
const VALUES_NAMED: usize = 3;
const VALUE_LIMIT: usize = 60;

#[derive(Serialize)]
struct Output<'a> {
    /// `None` if there is no link to show.
    path: Option<String>,
    links: usize,
    subjects: Vec<SubjectCount<'a>>,
    /// The size of the map as a graph, as for the other saved formats.
    nodes: usize,
    edges: usize,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct SubjectCount<'a> {
    name: Cow<'a, str>,
    kind: SubjectKind,
    links: usize,
}

pub fn save_map(
    session: &mut Session,
    bookmarks: &[&Bookmark],
    browser: &str,
    conditions: Option<&Where>,
    mut warnings: Vec<String>,
) -> Result<Reply, ToolError> {
    let (contents, filter) = (MapContents::of(bookmarks), filter_in_words(browser, conditions));
    let (mut path, mut message) = (None, None);
    if contents.links.is_empty() {
        message = Some(match &filter {
            Some(filter) => format!(
                "No page was written, because no link meets this filter: {filter}. Loosen it, or leave it out."
            ),
            None => "No page was written, because no bookmarks were read.".into(),
        });
    } else {
        let (folder, now, zone) = (
            session.config.state_folder.clone()?,
            session.config.now()?.at,
            session.config.zone()?,
        );
        let saved = exports::save(&folder, &format!("{browser}-graph"), "html", now, |out| {
            map::write(out, &contents, filter.as_deref(), zone)
        })?;
        path = Some(saved.display().to_string());
        session.warn_of_large_exports();
        warnings.push("The page holds the title, URL, folders and tags of each link: narrow it with where before it is sent to anyone.".into());
        if contents.is_plain_list() {
            message = Some("The page is a plain list with a search, because there are few links, or too few subjects to compare.".into());
        }
    }
    let MapContents { links, subjects } = &contents;
    let largest = subjects.iter().take(SUBJECTS_IN_REPLY);
    Ok(Reply::json(&Output {
        path,
        links: links.len(),
        subjects: largest
            .map(|it| SubjectCount {
                name: cut(&it.name, TEXT_LIMIT),
                kind: it.kind,
                links: it.links.len(),
            })
            .collect(),
        nodes: links.len() + subjects.len(),
        edges: subjects.iter().map(|subject| subject.links.len()).sum(),
        warnings,
        message,
    }))
}

/// Such as `folder “Work”, added in “2019”`. `None` if every link was asked for.
fn filter_in_words(browser: &str, conditions: Option<&Where>) -> Option<String> {
    let mut parts = Vec::new();
    if !browser.eq_ignore_ascii_case("all") {
        parts.push(format!("browser “{browser}”"));
    }
    let quoted = |value: &Value| {
        let Some(text) = value.as_str() else { return value.to_string() };
        match cut(&mask_secrets(text), VALUE_LIMIT) {
            Cow::Owned(start) => format!("“{start}…”"),
            Cow::Borrowed(whole) => format!("“{whole}”"),
        }
    };
    for (key, value) in serde_json::json!(conditions).as_object().into_iter().flatten() {
        let spaced = key.chars().flat_map(|c| {
            if c.is_uppercase() { vec![' ', c.to_ascii_lowercase()] } else { vec![c] }
        });
        let name: String = spaced.collect();
        parts.push(match value {
            Value::Bool(true) => name,
            Value::Bool(false) if key == "untagged" => "tagged".into(),
            Value::Bool(false) => format!("not {name}"),
            Value::Array(ids) if key == "ids" => counted(ids.len(), "chosen link"),
            Value::Array(ids) if key == "exceptIds" => {
                format!("except {}", counted(ids.len(), "chosen link"))
            }
            Value::Array(values) if values.len() > VALUES_NAMED => {
                let first = Vec::from_iter(values[..VALUES_NAMED].iter().map(quoted)).join(", ");
                format!("{name} {first} or {} more", values.len() - VALUES_NAMED)
            }
            Value::Array(values) => {
                format!("{name} {}", Vec::from_iter(values.iter().map(quoted)).join(" or "))
            }
            value => format!("{name} {}", quoted(value)),
        });
    }
    if parts.is_empty() { None } else { Some(parts.join(", ")) }
}
