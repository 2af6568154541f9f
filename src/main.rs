//! Flags, logging, then serve. See docs/architecture.md for the map.

mod cleanup;
mod config;
mod demo;
mod disk;
mod library;
mod lifecycle;
mod model;
mod prompts;
mod render;
mod server;
mod sources;
mod store;
mod tools;
mod workspace;

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use config::{Command, CommandLine, Config, ToolSet};
use tools::Context;

const USAGE_ERROR: u8 = 2;
const GREETING: &str = "bookmarks-lifecycle is an MCP server, and is now waiting for JSON-RPC on \
    stdin (Ctrl-C ends it).\nRegister its path with your MCP client, or try:\n  \
    bookmarks-lifecycle --demo --call list_browsers\n  bookmarks-lifecycle --help";

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn")).init();
    let line = match CommandLine::of_process() {
        Ok(line) => line,
        Err(mistake) => {
            return fail(USAGE_ERROR, &format!("bookmarks-lifecycle: {mistake}; see --help"));
        }
    };
    let context = Context::new(Config::from_environment(&line));
    match line.command {
        Command::Help => print(config::HELP),
        Command::Version => print(concat!("bookmarks-lifecycle ", env!("CARGO_PKG_VERSION"))),
        Command::Call { tool, arguments } => call(context, &tool, arguments.as_deref()),
        Command::Serve => serve(context),
    }
}

fn serve(mut context: Context) -> ExitCode {
    let config = &context.config;
    let needs_workspace =
        ToolSet::ALL.iter().all(|set| config.offers(*set) == (*set == ToolSet::Workspace));
    if needs_workspace && config.workspace.is_none() && !config.demo {
        return fail(1, config::NO_WORKSPACE);
    }
    if io::stdin().is_terminal() {
        tell(GREETING);
    }
    match server::serve(&mut context, io::stdin().lock(), io::stdout().lock()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(1, &format!("bookmarks-lifecycle: {error}"))
        }
        _ => ExitCode::SUCCESS,
    }
}

fn call(mut context: Context, tool: &str, arguments: Option<&str>) -> ExitCode {
    match tools::call(&mut context, tool, arguments.unwrap_or("{}")) {
        Ok(reply) => {
            reply.notice.iter().for_each(|notice| tell(notice));
            let json = serde_json::from_str::<serde_json::Value>(&reply.text);
            print(&json.map_or(reply.text, |value| format!("{value:#}")))
        }
        Err(error) => fail(1, &error.message()),
    }
}

// Unlike `println!`, these three do not panic when nobody is reading.

fn print(text: &str) -> ExitCode {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => fail(1, &error.to_string()),
        _ => ExitCode::SUCCESS,
    }
}

fn tell(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

fn fail(code: u8, text: &str) -> ExitCode {
    tell(text);
    code.into()
}
