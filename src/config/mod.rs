//! Turns the command line and the environment variables into a `Config`.
//!
//! An invalid variable must never stop the server, because a client seldom shows why a server did
//! not start. Each field is a `Setting` instead, and only the tools that need it report the error.

mod command_line;
mod environment;
mod error;
mod variables;

use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, Local};
pub use command_line::{Command, CommandLine, FLAGS, HELP, is_json};
pub use environment::Environment;
pub use error::{Setting, SettingError};
use variables::Variables;

use crate::collection::lifecycle::Policy;
use crate::model::{DAY_MS, HOUR_MS, Locations, Now, Timestamp, Zone, named_enum};

named_enum! {
    ToolSet {
        Lifecycle = "lifecycle",
        Library = "library",
        Workspace = "workspace",
        Cleanup = "cleanup",
    }
}

pub struct Config {
    pub tool_sets: Setting<Vec<ToolSet>>,
    pub demo: bool,
    pub policy: Setting<Policy>,
    pub auto_decide: Setting<bool>,
    pub state_folder: Setting<PathBuf>,
    /// Where apply pages are written. `None` means the default, inside the state folder.
    pub apply_folder: Setting<Option<PathBuf>>,
    pub locations: Setting<Locations>,
    pub reads_history: Setting<bool>,
    /// `usize::MAX` when the cap is lifted.
    pub max_reply_bytes: Setting<usize>,
    /// A fixed time to use in place of the real clock.
    pub frozen_clock: Setting<Option<DateTime<FixedOffset>>>,
    /// `None` if neither an argument nor a variable names a workspace.
    pub workspace: Option<Setting<PathBuf>>,
    pub verify_delay: Setting<Duration>,
}

impl Config {
    pub fn new(environment: &Environment, line: &CommandLine) -> Config {
        let vars = Variables(environment);
        let cap = vars.whole_number("BOOKMARKS_LIFECYCLE_MAX_REPLY_BYTES", 0..=usize::MAX, 40_000);
        let delay = vars.whole_number("BOOKMARKS_MCP_VERIFY_DELAY_MS", 0..=60_000, 400);
        Config {
            tool_sets: tool_sets(&vars, line),
            demo: line.demo,
            policy: policy(&vars),
            auto_decide: vars.switch("BOOKMARKS_LIFECYCLE_AUTO_DECIDE", false),
            state_folder: state_folder(&vars),
            apply_folder: vars.path("BOOKMARKS_LIFECYCLE_APPLY_DIR"),
            locations: locations(&vars),
            reads_history: vars.switch("BOOKMARKS_LIFECYCLE_HISTORY", true),
            max_reply_bytes: cap.map(|cap| if cap == 0 { usize::MAX } else { cap }),
            frozen_clock: vars.parsed(
                "BOOKMARKS_LIFECYCLE_NOW",
                "an RFC 3339 instant such as 2026-01-05T09:00:00Z",
                |text| DateTime::parse_from_rfc3339(text).ok(),
            ),
            workspace: workspace(&vars, line.words.first().map(String::as_str)),
            verify_delay: delay.map(|ms| Duration::from_millis(ms as u64)),
        }
    }

    fn errors(self) -> impl Iterator<Item = SettingError> {
        let errors = [
            self.tool_sets.err(),
            self.policy.err(),
            self.auto_decide.err(),
            self.state_folder.err(),
            self.apply_folder.err(),
            self.locations.err(),
            self.reads_history.err(),
            self.max_reply_bytes.err(),
            self.frozen_clock.err(),
            self.workspace.and_then(Result::err),
            self.verify_delay.err(),
        ];
        errors.into_iter().flatten()
    }

    /// With an invalid list every set is offered, so that a call can report the mistake.
    pub fn offers(&self, set: ToolSet) -> bool {
        self.tool_sets.as_ref().map_or(true, |sets| sets.contains(&set))
    }

    pub fn offers_only(&self, only: ToolSet) -> bool {
        ToolSet::ALL.iter().all(|set| self.offers(*set) == (*set == only))
    }

    pub fn now(&self) -> Setting<Now> {
        let pinned = self.frozen_clock.clone()?;
        let time = pinned.unwrap_or_else(|| Local::now().fixed_offset());
        let (date, zone) = (time.date_naive(), self.zone()?);
        Ok(Now { at: Timestamp(time.timestamp_millis()), date, day_start: zone.start_of(date) })
    }

    pub fn zone(&self) -> Setting<Zone> {
        Ok(Zone(self.frozen_clock.clone()?.map(|pinned| pinned.timezone())))
    }
}

/// The environment without the variables that have an invalid value, and what is wrong with those. They
/// are tried one at a time, because a field of `Config` that is made from several variables reports only
/// the first mistake.
pub fn without_invalid_settings(environment: &Environment) -> (Environment, Vec<SettingError>) {
    let mut variables: Vec<_> = environment.variables.clone().into_iter().collect();
    variables.sort();
    let mut usable = Environment { home: environment.home.clone(), ..Default::default() };
    let mut errors = Vec::new();
    for variable in variables {
        let alone =
            Environment { variables: [variable].into_iter().collect(), ..Default::default() };
        let mut found = Config::new(&alone, &CommandLine::default()).errors();
        match found.find(|error| matches!(error, SettingError::Invalid { .. })) {
            Some(error) => errors.push(error),
            None => usable.variables.extend(alone.variables),
        }
    }
    (usable, errors)
}

const TOOL_SETS_TAKE: &str =
    "a comma-separated list of lifecycle, library, workspace and cleanup, or all";

fn parse_tool_sets(list: &str) -> Option<Vec<ToolSet>> {
    let list = list.to_lowercase();
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    match names[..] {
        [] => None,
        ["all"] => Some(ToolSet::ALL.into()),
        _ => names.into_iter().map(ToolSet::named).collect(),
    }
}

fn tool_sets(vars: &Variables, line: &CommandLine) -> Setting<Vec<ToolSet>> {
    if let Some(sets) = &line.tool_sets {
        return Ok(sets.clone());
    }
    let sets = vars.parsed("BOOKMARKS_LIFECYCLE_TOOLS", TOOL_SETS_TAKE, parse_tool_sets)?;
    Ok(sets.unwrap_or(ToolSet::ALL.into()))
}

fn state_folder(vars: &Variables) -> Setting<PathBuf> {
    match vars.path("BOOKMARKS_LIFECYCLE_STATE_DIR")? {
        Some(folder) => Ok(folder),
        None => Ok(vars.home().ok_or(SettingError::NoHome)?.join(".bookmarks-lifecycle")),
    }
}

fn policy(vars: &Variables) -> Setting<Policy> {
    let fresh_days = vars.whole_number("BOOKMARKS_LIFECYCLE_FRESH_DAYS", 0..=3650, 14)?;
    Ok(Policy {
        fresh_ms: fresh_days as i64 * DAY_MS,
        pending_ms: vars.duration_ms("BOOKMARKS_LIFECYCLE_PENDING_HOURS", HOUR_MS, 24)?,
        watching_ms: vars.duration_ms("BOOKMARKS_LIFECYCLE_WATCHING_DAYS", DAY_MS, 30)?,
        drip_per_day: vars.whole_number("BOOKMARKS_LIFECYCLE_DRIP_PER_DAY", 0..=1_000_000, 15)?,
    })
}

fn locations(vars: &Variables) -> Setting<Locations> {
    // These variables belong to other programs, so an invalid value is ignored and not reported.
    let hint = |name| vars.path(name).ok().flatten();
    Ok(Locations {
        home: vars.home().map(Into::into),
        config_home: hint("XDG_CONFIG_HOME"),
        chrome_config_home: hint("CHROME_CONFIG_HOME"),
        chrome_user_data: hint("CHROME_USER_DATA_DIR"),
        local_app_data: hint("LOCALAPPDATA"),
        roaming_app_data: hint("APPDATA"),
        chromium_paths: vars.paths("CHROMIUM_BOOKMARKS_PATH")?,
        further_sources: vars.paths("BOOKMARKS_LIFECYCLE_SOURCES")?,
    })
}

fn workspace(vars: &Variables, argument: Option<&str>) -> Option<Setting<PathBuf>> {
    const FROM_EXTENSION: &str = "BOOKMARKS_PLUS_WORKSPACE";
    if let Some(argument) = argument.filter(|argument| !argument.trim().is_empty()) {
        return Some(vars.expand("The workspace argument", argument));
    }
    let from_extension = vars.text(FROM_EXTENSION).ok().flatten().unwrap_or_default();
    if let Some(reason) = from_extension.strip_prefix("disabled:") {
        return Some(Err(SettingError::WorkspaceDisabled { reason: reason.into() }));
    }
    let names = [FROM_EXTENSION, "CLAUDE_PROJECT_DIR", "BOOKMARKS_MCP_WORKSPACE"];
    names.into_iter().find_map(|name| vars.path(name).transpose())
}

/// Makes a path that a person typed absolute. Removes the quotes that Explorer's "Copy as path"
/// adds, and expands a leading `~`, `%USERPROFILE%`, `%LOCALAPPDATA%` or `%APPDATA%`.
pub fn expand_path(text: &str, home: Option<&std::path::Path>) -> PathBuf {
    const BELOW_HOME: [(&str, &str); 4] = [
        ("~", ""),
        ("%USERPROFILE%", ""),
        ("%LOCALAPPDATA%", "AppData/Local"),
        ("%APPDATA%", "AppData/Roaming"),
    ];
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let text = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(text);
    let (first, rest) = text.split_once(['/', '\\']).unwrap_or((text, ""));
    let rest: PathBuf = rest.split(['/', '\\']).collect();
    let shorthand = BELOW_HOME.iter().find(|(name, _)| first.eq_ignore_ascii_case(name));
    let path = match (shorthand, home) {
        (Some((_, folder)), Some(home)) => home.join(folder).join(rest),
        _ => text.into(),
    };
    std::path::absolute(&path).unwrap_or(path).components().collect()
}
