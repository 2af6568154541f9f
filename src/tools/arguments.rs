//! Checks a call's arguments against the tool's parameters.
//!
//! It is lenient about types, so `"5"` is accepted for `5`. It is strict about names, because
//! ignoring a misspelt condition would select more links than the caller meant.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::param::{Param, ParamKind, UNBOUNDED};
use crate::actions::organize::request::Mistake;
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};
use crate::model::text::cut;
use crate::session::error::ToolError;

const MAX_TEXT_CHARS: usize = 4096;
const MAX_ID_CHARS: usize = 256;
const MAX_CHOICES: usize = 20;
/// Gemini CLI and n8n add these to every call, so no assistant can leave them out.
const ADDED_BY_HOSTS: [&str; 2] = ["wait_for_previous", "toolCallId"];

#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("{owner} takes a JSON object with the keys: {}", names(params))]
    NotAnObject { owner: String, params: &'static [Param] },
    #[error("unknown argument \"{name}\". {}", valid_names(params))]
    Unknown { name: String, params: &'static [Param] },
    #[error("{name} is required, and takes {}", takes(*kind))]
    Missing { name: String, kind: ParamKind },
    #[error("{name} takes {}", takes(*kind))]
    Mistyped { name: String, kind: ParamKind },
    #[error("{name} is empty. Leave it out, to select by the other keys alone")]
    EmptyList { name: String },
    #[error("{name} {TOO_MANY_VALUES}; send less in one call")]
    TooLarge { name: String },
    #[error("bookmarks takes a list of objects with a url: {0}")]
    Records(serde_json::Error),
    #[error(transparent)]
    Shape(serde_json::Error),
    #[error("links[{index}] {mistake}. Nothing was saved.")]
    Link { index: usize, mistake: Mistake },
}

impl From<ArgumentError> for ToolError {
    fn from(error: ArgumentError) -> ToolError {
        ToolError::BadArguments(error.to_string())
    }
}

/// Arguments that fit their `Param`s, with the defaults filled in.
pub struct Arguments<'a> {
    checked: Map<String, Value>,
    records: Option<Cow<'a, str>>,
}

impl<'a> Arguments<'a> {
    /// `is_change` says that the tool alters what it selects, which makes an empty list such as
    /// `folders` an error.
    pub fn check(
        params: &'static [Param],
        json: &'a str,
        is_change: bool,
    ) -> Result<Arguments<'a>, ArgumentError> {
        let mut records = None;
        let checked = check_object(params, json, "", is_change, &mut records)?;
        Ok(Arguments { checked, records })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ArgumentError> {
        T::deserialize(&self.checked).map_err(ArgumentError::Shape)
    }

    /// The JSON text of the `Records` argument.
    pub fn records(&self) -> &str {
        self.records.as_deref().unwrap_or("[]")
    }
}

/// `path` is the prefix for names in messages, such as `where.`, and is empty at the top level.
fn check_object<'a>(
    params: &'static [Param],
    json: &'a str,
    path: &str,
    is_change: bool,
    records: &mut Option<Cow<'a, str>>,
) -> Result<Map<String, Value>, ArgumentError> {
    let Ok(given) = serde_json::from_str::<BTreeMap<String, &RawValue>>(json) else {
        let owner = path.strip_suffix('.').unwrap_or("arguments").into();
        return Err(ArgumentError::NotAnObject { owner, params });
    };
    let is_from_host = |key: &str| path.is_empty() && ADDED_BY_HOSTS.contains(&key);
    let is_known = |key: &str| params.iter().any(|param| param.name == key) || is_from_host(key);
    if let Some(unknown) = given.keys().find(|key| !is_known(key)) {
        let name = format!("{path}{}", cut(unknown, 100));
        return Err(ArgumentError::Unknown { name, params });
    }
    let mut checked = Map::new();
    for param in params {
        let name = format!("{path}{}", param.name);
        let raw = given.get(param.name).map(|raw| raw.get());
        // An empty list usually counts as absent. Here that would turn "these links" into "all
        // links", so it is refused.
        let narrows = param.name == "ids"
            || (["folders", "sites", "urls"].contains(&param.name) && is_change);
        if narrows && !path.is_empty() && raw.is_some_and(is_empty_list) {
            return Err(ArgumentError::EmptyList { name });
        }
        let value = match raw.filter(|raw| !is_filler(param, raw, path.is_empty())) {
            Some(raw) => check_value(param.kind, raw, name, is_change, records)?,
            None if param.is_required => {
                return Err(ArgumentError::Missing { name, kind: param.kind });
            }
            None => param.default_value(),
        };
        if let Some(value) = value {
            checked.insert(param.name.into(), value);
        }
    }
    Ok(checked)
}

/// Whether `raw` is a placeholder. Some clients fill in every argument, and send `null`, `""`,
/// `"null"`, `[]` or `0` for those that they do not mean to give.
fn is_filler(param: &Param, raw: &str, is_at_top: bool) -> bool {
    let says_null = raw == "\"null\"";
    match param.kind {
        _ if matches!(raw, "null" | "\"\"") => true,
        ParamKind::Records(_) => false,
        // A person may really search for the word "null".
        ParamKind::Text => says_null && is_at_top && !param.is_required,
        ParamKind::Ids { .. } => (says_null && is_at_top) || is_empty_list(raw),
        ParamKind::Integer { least, .. } if least > 0 && unquoted(raw) == "0" => true,
        ParamKind::Object(_) | ParamKind::BareObject(_) => says_null,
        _ => says_null || is_empty_list(raw),
    }
}

/// Returns the checked value. For `Records` it returns `None`, and puts the JSON text in `records`.
fn check_value<'a>(
    kind: ParamKind,
    raw: &'a str,
    name: String,
    is_change: bool,
    records: &mut Option<Cow<'a, str>>,
) -> Result<Option<Value>, ArgumentError> {
    let text = unquoted(raw);
    // The size check on the whole request did not look inside strings, and this one may hold JSON.
    if raw.starts_with('"') && has_too_many_values(text.as_bytes()) {
        return Err(ArgumentError::TooLarge { name });
    }
    match kind {
        ParamKind::Objects { of, most } => {
            let Some(members) = list(&text, most) else {
                return Err(ArgumentError::Mistyped { name, kind });
            };
            let mut checked = Vec::new();
            for (index, member) in members.into_iter().enumerate() {
                let path = format!("{name}[{index}].");
                checked.push(check_object(of, &unquoted(member), &path, is_change, &mut None)?);
            }
            Ok(Some(checked.into()))
        }
        ParamKind::Object(params) | ParamKind::BareObject(params) => {
            Ok(Some(check_object(params, &text, &format!("{name}."), is_change, &mut None)?.into()))
        }
        ParamKind::Records(_) => {
            *records = Some(text);
            Ok(None)
        }
        _ => coerce(kind, raw).map(Some).ok_or(ArgumentError::Mistyped { name, kind }),
    }
}

/// The content of a JSON string, or else `raw` itself. Some clients send every value as a string.
fn unquoted(raw: &str) -> Cow<'_, str> {
    serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::Owned)
}

/// Converts `raw` to a value of this kind, or returns `None` if it cannot be read as one.
fn coerce(kind: ParamKind, raw: &str) -> Option<Value> {
    let text = unquoted(raw);
    match kind {
        ParamKind::Text => short_text(raw, MAX_TEXT_CHARS),
        ParamKind::Boolean => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
        ParamKind::Integer { least, most } => {
            let number = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
            let number = number as i64;
            if (least..=most).contains(&number) { Some(number.into()) } else { None }
        }
        ParamKind::Choice(names) => names
            .iter()
            .copied()
            .find(|name| name.eq_ignore_ascii_case(text.trim()))
            .map(Value::from),
        ParamKind::Ids { most } => {
            members(raw, &text, most)?.into_iter().map(|id| short_text(id, MAX_ID_CHARS)).collect()
        }
        ParamKind::Texts { most } => members(raw, &text, most)?
            .into_iter()
            .filter(|member| *member != "null")
            .map(|member| coerce(ParamKind::Text, member))
            .collect(),
        ParamKind::Choices(names) => members(raw, &text, MAX_CHOICES)?
            .into_iter()
            .map(|member| coerce(ParamKind::Choice(names), member))
            .collect(),
        // `check_value` deals with objects and lists of objects.
        _ => None,
    }
}

/// The JSON text of each member of a list, or `None` unless it is a list of 1 to `most` members.
fn list(json: &str, most: usize) -> Option<Vec<&str>> {
    let members: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    if members.is_empty() || members.len() > most {
        return None;
    }
    Some(members.into_iter().map(RawValue::get).collect())
}

/// A lone value counts as a list of one.
fn members<'a>(raw: &'a str, unquoted: &'a str, most: usize) -> Option<Vec<&'a str>> {
    if unquoted.trim_start().starts_with('[') { list(unquoted, most) } else { Some(vec![raw]) }
}

fn is_empty_list(raw: &str) -> bool {
    raw.chars().filter(|c| !c.is_whitespace() && *c != '"').eq("[]".chars())
}

/// A string, or a number read as one: `2019` for a year.
fn short_text(raw: &str, most: usize) -> Option<Value> {
    let text = match serde_json::from_str::<String>(raw) {
        Ok(text) => text,
        Err(_) if raw.parse::<f64>().is_ok() => raw.into(),
        Err(_) => return None,
    };
    if text.chars().count() <= most { Some(text.into()) } else { None }
}

fn names(params: &[Param]) -> String {
    params.iter().map(|param| param.name).collect::<Vec<_>>().join(", ")
}

fn valid_names(params: &[Param]) -> String {
    if params.is_empty() {
        return "This tool takes none".into();
    }
    format!("The valid names are: {}", names(params))
}

fn takes(kind: ParamKind) -> String {
    match kind {
        ParamKind::Text => format!("text of 1 to {MAX_TEXT_CHARS} characters"),
        ParamKind::Boolean => "true or false".into(),
        ParamKind::Integer { least, most: UNBOUNDED } => format!("a whole number from {least}"),
        ParamKind::Integer { least, most } => format!("a whole number from {least} to {most}"),
        ParamKind::Choice(names) => format!("one of: {}", names.join(", ")),
        ParamKind::Ids { most } => format!("a list of 1 to {most} ids"),
        ParamKind::Texts { most } => format!("a list of up to {most} texts"),
        ParamKind::Choices(names) => format!("a list of: {}", names.join(", ")),
        ParamKind::Objects { of, most } => {
            format!("a list of 1 to {most} objects with the keys: {}", names(of))
        }
        ParamKind::Object(params) | ParamKind::BareObject(params) => {
            format!("an object with the keys: {}", names(params))
        }
        ParamKind::Records(_) => "a list".into(),
    }
}
