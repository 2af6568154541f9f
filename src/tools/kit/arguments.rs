//! Checking a call's arguments: lenient about types, strict about names.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::param::{Kind, Param, UNBOUNDED};
use super::reply::ToolError;
use crate::model::json_size::{TOO_MANY_VALUES, has_too_many_values};
use crate::model::text::cut;

const MAX_TEXT_CHARS: usize = 4096;
const MAX_ID_CHARS: usize = 256;

/// Arguments that fit their `Param`s, with the defaults filled in.
pub struct Arguments<'a> {
    checked: Map<String, Value>,
    records: Option<Cow<'a, str>>,
}

impl<'a> Arguments<'a> {
    pub fn check(params: &[Param], json: &'a str) -> Result<Arguments<'a>, String> {
        let mut records = None;
        let checked = check_object(params, json, "", &mut records)?;
        Ok(Arguments { checked, records })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ToolError> {
        T::deserialize(&self.checked).map_err(|error| ToolError::BadArguments(error.to_string()))
    }

    /// The JSON text of the `Records` argument.
    pub fn records(&self) -> &str {
        self.records.as_deref().unwrap_or("[]")
    }
}

fn check_object<'a>(
    params: &[Param],
    json: &'a str,
    path: &str,
    records: &mut Option<Cow<'a, str>>,
) -> Result<Map<String, Value>, String> {
    let owner = path.strip_suffix('.').unwrap_or("arguments");
    let given: BTreeMap<String, &RawValue> = serde_json::from_str(json)
        .map_err(|_| format!("{owner} takes a JSON object with the keys: {}", names(params)))?;
    if let Some(unknown) = given.keys().find(|key| params.iter().all(|param| param.name != *key)) {
        let valid = if params.is_empty() {
            "This tool takes none".into()
        } else {
            format!("The valid names are: {}", names(params))
        };
        return Err(format!("unknown argument \"{path}{}\". {valid}", cut(unknown, 100)));
    }
    let mut checked = Map::new();
    for param in params {
        let name = format!("{path}{}", param.name);
        let raw = given
            .get(param.name)
            .map(|raw| raw.get())
            .filter(|raw| !matches!(*raw, "null" | "\"\""));
        // JSON inside a string has escaped the check on the whole request.
        if raw.is_some_and(|raw| {
            raw.starts_with('"') && has_too_many_values(unquoted(raw).as_bytes())
        }) {
            return Err(format!("{name} {TOO_MANY_VALUES}; send less in one call"));
        }
        let value = match (raw, param.kind) {
            (None, _) if param.is_required => {
                return Err(format!("{name} is required, and takes {}", takes(param.kind)));
            }
            (None, _) => param.default_value(),
            (Some(raw), Kind::Object(inner)) => {
                Some(check_object(inner, &unquoted(raw), &format!("{name}."), &mut None)?.into())
            }
            (Some(raw), Kind::Records(_)) => {
                *records = Some(unquoted(raw));
                None
            }
            (Some(raw), kind) => {
                Some(coerce(kind, raw).ok_or_else(|| format!("{name} takes {}", takes(kind)))?)
            }
        };
        checked.extend(value.map(|value| (param.name.into(), value)));
    }
    Ok(checked)
}

/// Some clients send every value as a string.
fn unquoted(raw: &str) -> Cow<'_, str> {
    serde_json::from_str::<String>(raw).map_or(raw.into(), Cow::Owned)
}

fn coerce(kind: Kind, raw: &str) -> Option<Value> {
    let text = unquoted(raw);
    match kind {
        Kind::Text => short_text(raw, MAX_TEXT_CHARS),
        Kind::Boolean => text.trim().to_lowercase().parse::<bool>().ok().map(Value::from),
        Kind::Integer { least, most } => {
            let number = text.trim().parse::<f64>().ok().filter(|number| number.fract() == 0.0)?;
            (least..=most).contains(&(number as i64)).then(|| (number as i64).into())
        }
        Kind::Choice(names) => names
            .iter()
            .find(|name| name.eq_ignore_ascii_case(text.trim()))
            .map(|name| (*name).into()),
        Kind::Ids { most } if text.trim_start().starts_with('[') => {
            let ids = serde_json::from_str::<Vec<&RawValue>>(&text)
                .ok()
                .filter(|ids| (1..=most).contains(&ids.len()))?;
            ids.iter()
                .map(|id| short_text(id.get(), MAX_ID_CHARS))
                .collect::<Option<Vec<_>>>()
                .map(Value::from)
        }
        Kind::Ids { .. } => Some(vec![short_text(raw, MAX_ID_CHARS)?].into()),
        Kind::Object(_) | Kind::Records(_) | Kind::ListOf(_) => None,
    }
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

fn takes(kind: Kind) -> String {
    match kind {
        Kind::Text => format!("text of 1 to {MAX_TEXT_CHARS} characters"),
        Kind::Boolean => "true or false".into(),
        Kind::Integer { least, most: UNBOUNDED } => format!("a whole number from {least}"),
        Kind::Integer { least, most } => format!("a whole number from {least} to {most}"),
        Kind::Choice(names) => format!("one of: {}", names.join(", ")),
        Kind::Ids { most } => format!("a list of 1 to {most} ids"),
        Kind::Object(params) => {
            format!("an object with the keys: {}", names(params))
        }
        Kind::Records(_) | Kind::ListOf(_) => "a list".into(),
    }
}
