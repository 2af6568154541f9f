//! Runs the command that the command line names. All use of the standard streams, and every exit
//! code, is here.

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use crate::config::{self, Command, CommandLine, Config, Environment, SettingError, ToolSet};
use crate::session::Session;
use crate::{server, tools};

const FAILURE: u8 = 1;
const USAGE_ERROR: u8 = 2;
const GREETING: &str = "bookmarks-lifecycle is an MCP server, and is now waiting for JSON-RPC on \
    stdin (Ctrl-C ends it).\nRegister its path with your MCP client, or try:\n  \
    bookmarks-lifecycle --demo --call list_browsers\n  bookmarks-lifecycle --help";

/// Runs the command that the environment's arguments name.
pub fn run(environment: &Environment) -> ExitCode {
    let line = match CommandLine::parse(&environment.arguments) {
        Ok(line) => line,
        Err(error) => {
            return fail(USAGE_ERROR, format!("bookmarks-lifecycle: {error}; see --help"));
        }
    };
    let mut session = Session::new(Config::new(environment, &line));
    match line.command {
        Command::Help { tool: None } => print(config::HELP),
        Command::Help { tool: Some(tool) } => match tools::help::of(&tool) {
            Ok(text) => print(&text),
            Err(error) => fail(USAGE_ERROR, error.message()),
        },
        Command::Version => print(concat!("bookmarks-lifecycle ", env!("CARGO_PKG_VERSION"))),
        Command::Call { tool, arguments } => call(session, &tool, arguments.as_deref()),
        Command::Repair => match session.repair() {
            Ok(report) => print(&report),
            Err(error) => fail(FAILURE, error.message()),
        },
        Command::Serve => serve(session),
    }
}

fn serve(mut session: Session) -> ExitCode {
    let config = &session.config;
    if config.offers_only(ToolSet::Workspace) && config.workspace.is_none() && !config.demo {
        return fail(FAILURE, SettingError::NoWorkspace);
    }
    if io::stdin().is_terminal() {
        tell(GREETING);
    }
    exit_code(server::serve(&mut session, tools::call, io::stdin().lock(), io::stdout().lock()))
}

fn call(mut session: Session, tool: &str, arguments: Option<&str>) -> ExitCode {
    let reply = match tools::call(&mut session, tool, arguments.unwrap_or("{}")) {
        Ok(reply) => reply,
        Err(error) => return fail(FAILURE, error.message()),
    };
    if let Some(notice) = &reply.notice {
        tell(notice);
    }
    match serde_json::from_str::<serde_json::Value>(&reply.text) {
        Ok(json) => print(&format!("{json:#}")),
        Err(_) => print(&reply.text),
    }
}

/// A closed pipe, as with `| head`, is not a failure.
fn exit_code(written: io::Result<()>) -> ExitCode {
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(FAILURE, format!("bookmarks-lifecycle: {error}"))
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Unlike `println!`, this does not panic if the reader has gone away.
fn print(text: &str) -> ExitCode {
    exit_code(writeln!(io::stdout(), "{text}"))
}

/// Writes to stderr, and ignores a failure to do so.
fn tell(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

fn fail(code: u8, text: impl Display) -> ExitCode {
    tell(text);
    code.into()
}

/// Any bytes as the input of a demo server, which touches only its own temporary folder.
#[cfg(fuzzing)]
pub fn fuzz(input: &[u8]) {
    let line = CommandLine { demo: true, ..CommandLine::default() };
    let mut session = Session::new(Config::new(&Environment::default(), &line));
    server::serve(&mut session, tools::call, input, io::sink()).unwrap();
}
