//! Plays a few days on the sample bookmarks, so that one `--demo --call` has something to show.
//!
//! The days always end on the same date, since the ids of batches depend on the clock. The examples in
//! the manual rely on those ids.

use chrono::{DateTime, FixedOffset, TimeDelta};
use serde_json::{Value, json};

use crate::config::{CommandLine, Config, Environment};
use crate::files::demo;
use crate::session::Session;
use crate::session::error::ToolError;
use crate::tools;

const TODAY: &str = "2026-03-12T09:00:00Z";

/// Calls tools on the sample bookmarks, as an assistant would. None of the person's settings apply.
pub struct Player(Session);

impl Player {
    pub fn new() -> Player {
        let line = CommandLine { demo: true, ..CommandLine::default() };
        let mut player = Player(Session::new(Config::new(&Environment::default(), &line)));
        player.set_clock(today());
        player
    }

    fn set_clock(&mut self, time: DateTime<FixedOffset>) {
        self.0.config.frozen_clock = Ok(Some(time));
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        let reply = tools::call(&mut self.0, tool, &arguments.to_string())?;
        Ok(serde_json::from_str(&reply.text).unwrap_or_default())
    }

    /// Says yes to a preview that these arguments gave.
    pub fn confirm(
        &mut self,
        tool: &str,
        mut arguments: Value,
        preview: &Value,
    ) -> Result<Value, ToolError> {
        arguments["confirm"] = preview["token"].clone();
        arguments["actorClaim"] = "user".into();
        self.call(tool, arguments)
    }

    fn preview_and_confirm(&mut self, tool: &str, arguments: Value) -> Result<Value, ToolError> {
        let preview = self.call(tool, arguments.clone())?;
        self.confirm(tool, arguments, &preview)
    }

    /// Keeps the first link of the day's queue, watches the second and drops the third.
    pub fn decide_three(&mut self, queue: &Value) -> Result<Value, ToolError> {
        let id = |number: usize| &queue["items"][number]["id"];
        let also = json!([{"ids": [id(1)], "action": "watch"}, {"ids": [id(2)], "action": "drop"}]);
        self.call(
            "decide",
            json!({"ids": [id(0)], "action": "keep", "also": also, "actorClaim": "user"}),
        )
    }

    /// In the demo, a check that fails makes the sample browser take the latest export.
    pub fn apply(&mut self) -> Result<Value, ToolError> {
        self.call("verify_clean", json!({"source": "chrome", "waitSeconds": 0}))
    }
}

fn today() -> DateTime<FixedOffset> {
    DateTime::parse_from_rfc3339(TODAY).expect("the date is well formed")
}

/// A session that is ready for a call of `tool`, with the person's `settings` but none of their files.
pub fn before(tool: &str, settings: Config) -> Result<Session, ToolError> {
    let today = settings.frozen_clock.clone()?.unwrap_or_else(today);
    let mut player = Player::new();

    player.set_clock(today - TimeDelta::days(2));
    player.call("intake", json!({}))?;
    let queue = player.call("today", json!({}))?;
    player.decide_three(&queue)?;

    player.set_clock(today - TimeDelta::days(1));
    let recipes = json!({"folder": "Recipes"});
    player.preview_and_confirm("sweep", json!({"where": recipes, "action": "keep"}))?;
    player.preview_and_confirm(
        "sweep",
        json!({"where": {"kind": "browser-page"}, "action": "drop"}),
    )?;
    let changes = json!([{"toFolder": "Chess", "addTags": ["chess"]}]);
    player.preview_and_confirm(
        "organize",
        json!({"where": {"words": "chess"}, "changes": changes}),
    )?;

    player.set_clock(today);
    player.call("today", json!({}))?;
    // For all other tools the changes still wait. This one needs an export to compare the browser with.
    if tool == "verify_clean" {
        player.call("export_clean", json!({"source": "chrome"}))?;
        player.apply()?;
    }

    let Player(mut session) = player;
    let Config { locations, state_folder, apply_folder, workspace, frozen_clock, .. } =
        session.config;
    if let Some(Ok(folder)) = &workspace {
        demo::fill_workspace(folder)?;
    }
    session.config =
        Config { locations, state_folder, apply_folder, workspace, frozen_clock, ..settings };
    Ok(session)
}
