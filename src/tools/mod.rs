//! The tools: one file each, and this registry. A tool checks its arguments, loads, calls
//! the rules and shapes a reply; the rules themselves live further down.

mod add_bookmark;
mod decide;
mod export_bookmarks;
mod export_clean;
mod generate_graph;
mod intake;
mod kit;
mod list_bookmarks;
mod list_browsers;
mod list_layer;
mod overview;
mod process_bookmarks;
mod restore;
mod search_bookmarks;
mod stats;
mod sweep;
mod today;
mod undo;
mod verify_clean;

pub use kit::context::Context;
pub use kit::reply::{Reply, ToolError};

use crate::config::{Config, ToolSet};
use crate::model::text::cut;
use kit::arguments::Arguments;
use kit::param::{self, Param};

const REGISTRY: &[Tool] = &[
    intake::TOOL,
    today::TOOL,
    decide::TOOL,
    list_layer::TOOL,
    restore::TOOL,
    undo::TOOL,
    stats::TOOL,
    list_browsers::TOOL,
    search_bookmarks::TOOL,
    export_bookmarks::TOOL,
    process_bookmarks::TOOL,
    generate_graph::TOOL,
    list_bookmarks::TOOL,
    add_bookmark::TOOL,
    overview::TOOL,
    sweep::TOOL,
    export_clean::TOOL,
    verify_clean::TOOL,
];

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    set: ToolSet,
    params: &'static [Param],
    run: fn(&mut Context, Arguments) -> Result<Reply, ToolError>,
}

/// The most that a call can do. No tool destroys anything or reaches beyond this machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// It may write, if only for expiry and the drip, but the same call again adds nothing.
    Settles,
    /// Each call may add something: items to the queue, an event, a file.
    Adds,
}

impl Tool {
    pub fn schema(&self) -> serde_json::Value {
        param::object_schema(self.params)
    }
}

pub fn offered(config: &Config) -> impl Iterator<Item = &'static Tool> {
    REGISTRY.iter().filter(|tool| config.offers(tool.set))
}

pub fn find(name: &str) -> Option<&'static Tool> {
    REGISTRY.iter().find(|tool| tool.name == name)
}

/// `arguments` is the text of a JSON object.
pub fn call(context: &mut Context, name: &str, arguments: &str) -> Result<Reply, ToolError> {
    let Some(tool) = offered(&context.config).find(|tool| tool.name == name) else {
        let names: Vec<_> = offered(&context.config).map(|tool| tool.name).collect();
        let message =
            format!("Unknown tool \"{}\". The tools are: {}.", cut(name, 100), names.join(", "));
        return Err(ToolError::UnknownTool(message));
    };
    let arguments = Arguments::check(tool.params, arguments).map_err(ToolError::BadArguments)?;
    context.prepare()?;
    (tool.run)(context, arguments)
}
