//! `--tour`: one cleanup of the sample bookmarks, told as a conversation. Every figure and title in it
//! comes from the reply of a real call.

use serde_json::{Value, json};

use super::demo_days::Player;
use crate::model::HOUR_MS;
use crate::session::error::ToolError;

const OPENING: &str = "\
A tour of bookmarks-lifecycle, on sample bookmarks. None of your files are read.
You talk to your AI assistant, and it calls the tools that are named in brackets.";
const CLOSING: &str = "\
To try this on your own bookmarks, follow docs/tutorial.md.
To see which of your browsers it can read, run it again with --doctor.";

pub fn tell() -> Result<String, ToolError> {
    let player = &mut Player::new();
    let (found, day) = (take_in(player)?, first_day(player)?);
    let (swept, batch) = sweep(player)?;
    let (filed, applied, undone) = (file(player)?, apply(player)?, undo(player, &batch)?);
    Ok([OPENING, &found, &day, &swept, &filed, &applied, &undone, CLOSING].join("\n\n"))
}

/// A missing text shows as `null`, like a missing figure, so that a test can notice it.
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("null")
}

/// One indented line for each of the first three links.
fn three_lines(links: &Value) -> String {
    let line =
        |link: &Value| format!("    {} (in {})", text(&link["title"]), text(&link["folder"]));
    Vec::from_iter(links.as_array().into_iter().flatten().take(3).map(line)).join("\n")
}

fn take_in(player: &mut Player) -> Result<String, ToolError> {
    let found = player.call("intake", json!({}))?;
    Ok(format!(
        "You: Pull in my bookmarks.
  [intake] Found {} bookmarks in {}, with {} different addresses.",
        found["scanned"],
        text(&found["sources"][0]["id"]),
        found["added"]
    ))
}

fn first_day(player: &mut Player) -> Result<String, ToolError> {
    let queue = player.call("today", json!({}))?;
    player.decide_three(&queue)?;
    let counts = player.call("stats", json!({}))?["counts"].take();
    Ok(format!(
        "You: Go through today's bookmarks.
  [today] {} old links have come up, with {} hours to decide. The first are:
{}
You: Keep the first, watch the second for a while, and drop the third.
  [decide] {} kept, {} watched and {} dropped. {} are left for today.",
        queue["count"],
        queue["items"][0]["remainingMs"].as_i64().unwrap_or(0) / HOUR_MS,
        three_lines(&queue["items"]),
        counts["kept"],
        counts["watching"],
        counts["lapsed"],
        counts["pending"]
    ))
}

/// Also returns the id of the batch.
fn sweep(player: &mut Player) -> Result<(String, Value), ToolError> {
    let arguments = json!({"where": {"kind": "search-results"}, "action": "drop"});
    let preview = player.call("sweep", arguments.clone())?;
    let mut done = player.confirm("sweep", arguments, &preview)?;
    let story = format!(
        "You: Get rid of the pages of search results that I saved.
  [sweep] That would drop {} links, and spare {} on your toolbar. For example:
{}
You: Yes.
  [sweep] Dropped {} links. Your browser has not changed yet.",
        preview["count"],
        preview["skipped"]["onToolbar"],
        three_lines(&preview["sample"]),
        done["count"]
    );
    Ok((story, done["batchId"].take()))
}

fn file(player: &mut Player) -> Result<String, ToolError> {
    let links = json!({"folder": "Unsorted", "words": "sourdough"});
    let arguments = json!({"where": links, "changes": [{"toFolder": "Recipes"}]});
    let preview = player.call("organize", arguments.clone())?;
    let done = player.confirm("organize", arguments, &preview)?;
    Ok(format!(
        "You: Move the sourdough links from Unsorted to Recipes.
  [organize] That would move {} links.
You: Yes.
  [organize] Filed them in {}.",
        preview["count"],
        text(&done["filedIn"][0])
    ))
}

fn apply(player: &mut Player) -> Result<String, ToolError> {
    let plan = player.call("export_clean", json!({"source": "chrome"}))?;
    player.apply()?;
    let check = player.call("verify_clean", json!({"source": "chrome"}))?;
    Ok(format!(
        "You: Apply all that to my browser.
  [export_clean] Wrote a small extension that lists {} drops and {} moves.
  (A link that you had saved twice counts twice there.)
  Load it into your browser and click Apply. {} bookmarks will become {}.
You: Done. (Here the sample browser has played your part.)
  [verify_clean] {} Missing links: {}.",
        plan["changes"]["dropped"],
        plan["changes"]["moved"],
        plan["before"],
        plan["after"],
        text(&check["nextStep"]["why"]),
        check["missing"]["count"]
    ))
}

fn undo(player: &mut Player, batch: &Value) -> Result<String, ToolError> {
    let undone = player.call("undo", json!({"batchId": batch, "actorClaim": "user"}))?;
    let plan = player.call("export_clean", json!({"source": "chrome", "pageOnly": true}))?;
    Ok(format!(
        "You: I want those search results back after all.
  [undo] Took back the drop of {} links.
  [export_clean] One more click puts their {} bookmarks back where they were.",
        undone["count"], plan["changes"]["restored"]
    ))
}
