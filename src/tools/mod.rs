//! The tools, with a file for each tool and a folder for each tool set.
//!
//! A tool takes its checked arguments, loads what it needs through the session, calls the rules,
//! and shapes the reply. The rules themselves belong in `actions` and `collection`.

mod arguments;
mod cleanup;
pub mod help;
mod library;
mod lifecycle;
mod param;
mod prelude;
mod views;
mod where_param;
mod workspace;

use prelude::{Arguments, Param, Reply, Session, ToolError, ToolSet};

use crate::config::Config;

const REGISTRY: &[Tool] = &[
    lifecycle::intake::TOOL,
    lifecycle::today::TOOL,
    lifecycle::decide::TOOL,
    lifecycle::list_layer::TOOL,
    lifecycle::restore::TOOL,
    lifecycle::undo::TOOL,
    lifecycle::stats::TOOL,
    library::list_browsers::TOOL,
    library::search_bookmarks::TOOL,
    library::export_bookmarks::TOOL,
    library::process_bookmarks::TOOL,
    library::generate_graph::TOOL,
    workspace::list_bookmarks::TOOL,
    workspace::add_bookmark::TOOL,
    workspace::edit_bookmark::TOOL,
    cleanup::overview::TOOL,
    cleanup::browse::TOOL,
    cleanup::sweep::TOOL,
    cleanup::organize::TOOL,
    cleanup::history::TOOL,
    cleanup::check_links::TOOL,
    cleanup::save_links::TOOL,
    cleanup::export_clean::TOOL,
    cleanup::verify_clean::TOOL,
];

pub struct Tool {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    set: ToolSet,
    params: &'static [Param],
    run: fn(&mut Session, Arguments) -> Result<Reply, ToolError>,
}

/// The most that a call can do. No tool reaches beyond this machine.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    /// It may write, if only for housekeeping, but repeating the call adds nothing.
    Settles,
    /// Each call may add something: items to the queue, an event, a file.
    Adds,
    /// It may overrule a verdict, or move or take away what the person had. Hosts ask first.
    Replaces,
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

/// Runs the tool of this name. `arguments` is the text of a JSON object.
pub fn call(session: &mut Session, name: &str, arguments: &str) -> Result<Reply, ToolError> {
    let Some(tool) = offered(&session.config).find(|tool| tool.name == name) else {
        let offered = offered(&session.config).map(|tool| tool.name).collect();
        return Err(ToolError::UnknownTool { name: name.into(), offered });
    };
    let arguments = Arguments::check(tool.params, arguments, tool.effect == Effect::Replaces)?;
    session.prepare(tool.set)?;
    let reply = (tool.run)(session, arguments)?;
    let reply = session.finish(reply);
    session.play_demo_user(name, reply)
}
