//! Checking a call's arguments: lenient about types, strict about names.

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
    /// `is_change` is for a tool that alters what it selects.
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
        return Err(ArgumentError::Unknown {
            name: format!("{path}{}", cut(unknown, 100)),
            params,
        });
    }
    let mut checked = Map::new();
    for param in params {
        let name = format!("{path}{}", param.name);
        let raw = given.get(param.name).map(|raw| raw.get());
        // Within a `where` or a change, ignoring such a list would widen it.
        let picks = param.name == "ids" || (param.name == "folders" && is_change);
        if picks && !path.is_empty() && raw.is_some_and(is_empty_list) {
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

/// What clients send for an argument that they do not mean to give.
fn is_filler(param: &Param, raw: &str, is_at_top: bool) -> bool {
    let is_null = raw == "\"null\"";
    matches!(raw, "null" | "\"\"")
        || match param.kind {
            ParamKind::Records(_) => false,
            // It is also a word that a person may look for.
            ParamKind::Text => is_null && is_at_top && !param.is_required,
            ParamKind::Ids { .. } => (is_null && is_at_top) || is_empty_list(raw),
            ParamKind::Integer { least, .. } => {
                is_null || is_empty_list(raw) || (least > 0 && unquoted(raw) == "0")
            }
            ParamKind::Object(_) | ParamKind::BareObject(_) => is_null,
            _ => is_null || is_empty_list(raw),
        }
}

/// `None` for `Records`, whose text goes to `records`.
fn check_value<'a>(
    kind: ParamKind,
    raw: &'a str,
    name: String,
    is_change: bool,
    records: &mut Option<Cow<'a, str>>,
) -> Result<Option<Value>, ArgumentError> {
    let text = unquoted(raw);
    // JSON inside a string has escaped the check on the whole request.
    if raw.starts_with('"') && has_too_many_values(text.as_bytes()) {
        return Err(ArgumentError::TooLarge { name });
    }
    match kind {
        ParamKind::Objects { of, most } => {
            let Some(members) = list(&text, most) else {
                return Err(ArgumentError::Mistyped { name, kind });
            };
            let check = |(index, member): (usize, &str)| {
                check_object(
                    of,
                    &unquoted(member),
                    &format!("{name}[{index}]."),
                    is_change,
                    &mut None,
                )
            };
            Ok(Some(members.into_iter().enumerate().map(check).collect::<Result<_, _>>()?))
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

/// Some clients send every value as a string.
fn unquoted(raw: &str) -> Cow<'_, str> {
    serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::Owned)
}

fn coerce(kind: ParamKind, raw: &str) -> Option<Value> {
    let text = unquoted(raw);
    match kind {
        ParamKind::Text => short_text(raw, MAX_TEXT_CHARS),
        ParamKind::Boolean => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
        ParamKind::Integer { least, most } => {
            let number = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
            (least..=most).contains(&(number as i64)).then(|| (number as i64).into())
        }
        ParamKind::Choice(names) => names
            .iter()
            .find(|name| name.eq_ignore_ascii_case(text.trim()))
            .map(|name| (*name).into()),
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
        ParamKind::Object(_)
        | ParamKind::BareObject(_)
        | ParamKind::Objects { .. }
        | ParamKind::Records(_) => None,
    }
}

/// The JSON of each of 1 to `most` members.
fn list(json: &str, most: usize) -> Option<Vec<&str>> {
    let members: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    (1..=most).contains(&members.len()).then(|| members.into_iter().map(RawValue::get).collect())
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
    let text = serde_json::from_str::<String>(raw)
        .ok()
        .or_else(|| raw.parse::<f64>().ok().map(|_| raw.into()))?;
    (text.chars().count() <= most).then(|| text.into())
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
