//! Reading one environment variable as a number, a switch or a path.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::{Environment, Setting, SettingError, expand_path};

pub struct Variables<'a>(pub &'a Environment);

impl Variables<'_> {
    pub fn home(&self) -> Option<&Path> {
        self.0.home.as_deref()
    }

    /// The variable's value, trimmed. An empty variable counts as unset.
    pub fn text(&self, name: &str) -> Setting<Option<String>> {
        let Some(value) = self.0.variables.get(OsStr::new(name)) else { return Ok(None) };
        let text = value.to_str().ok_or_else(|| invalid(name, "not valid Unicode", "text"))?.trim();
        Ok(if text.is_empty() { None } else { Some(text.into()) })
    }

    /// `takes` describes the valid values, for the error that is returned if `parse` gives `None`.
    pub fn parsed<T>(
        &self,
        name: &str,
        takes: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Setting<Option<T>> {
        let Some(text) = self.text(name)? else { return Ok(None) };
        parse(&text).map(Some).ok_or_else(|| invalid(name, &format!("\"{text}\""), takes))
    }

    pub fn whole_number(
        &self,
        name: &str,
        range: RangeInclusive<usize>,
        default: usize,
    ) -> Setting<usize> {
        let takes = match *range.end() {
            usize::MAX => format!("a whole number from {}", range.start()),
            end => format!("a whole number from {} to {end}", range.start()),
        };
        let parse = |text: &str| text.parse().ok().filter(|number| range.contains(number));
        Ok(self.parsed(name, &takes, parse)?.unwrap_or(default))
    }

    /// Reads a number of units, such as `1.5` hours, and returns it in milliseconds.
    pub fn duration_ms(&self, name: &str, unit_ms: i64, default: i64) -> Setting<i64> {
        let parse =
            |text: &str| text.parse::<f64>().ok().filter(|count| *count > 0.0 && *count <= 1e6);
        let count = self.parsed(name, "a number above 0, at most 1000000", parse)?;
        Ok(count.map_or(default * unit_ms, |count| (count * unit_ms as f64).round() as i64))
    }

    pub fn switch(&self, name: &str, default: bool) -> Setting<bool> {
        let parse = |text: &str| match text.to_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        };
        Ok(self.parsed(name, "true, 1, false or 0", parse)?.unwrap_or(default))
    }

    pub fn path(&self, name: &str) -> Setting<Option<PathBuf>> {
        self.text(name)?.map(|text| self.expand(name, &text)).transpose()
    }

    pub fn paths(&self, name: &str) -> Setting<Vec<PathBuf>> {
        let list = self.text(name)?.unwrap_or_default();
        let entries = list.split(',').map(str::trim).filter(|entry| !entry.is_empty());
        entries.map(|entry| self.expand(name, entry)).collect()
    }

    /// Like `expand_path`, but refuses `${VAR}` and `$VAR`. Some clients pass those on unexpanded,
    /// and we would otherwise create a folder of that name.
    pub fn expand(&self, name: &str, text: &str) -> Setting<PathBuf> {
        if text.contains("${") || text.starts_with('$') {
            let takes = "a path written out in full (the client did not expand the variable)";
            return Err(invalid(name, &format!("\"{text}\""), takes));
        }
        Ok(expand_path(text, self.home()))
    }
}

fn invalid(name: &str, found: &str, takes: &str) -> SettingError {
    SettingError::Invalid { name: name.into(), found: found.into(), takes: takes.into() }
}
