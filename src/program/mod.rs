//! Runs the command that the command line names. All use of the standard streams, and every exit
//! code, is here.

mod arguments;
mod demo_days;
mod doctor;
mod stray_words;
mod tour;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::config::{self, Command, CommandLine, Config, Environment, SettingError, ToolSet};
use crate::server;
use crate::session::Session;
use crate::session::error::ToolError;
use crate::tools;

const FAILURE: u8 = 1;
const USAGE_ERROR: u8 = 2;
const GREETING: &str = "bookmarks-lifecycle is an MCP server, and is now waiting for JSON-RPC on \
    stdin (Ctrl-C ends it).\nRegister its path with your MCP client, or try:\n  \
    bookmarks-lifecycle --tour\n  bookmarks-lifecycle --help";

/// Runs the command that the environment's arguments name.
pub fn run(environment: &Environment) -> ExitCode {
    let line = match CommandLine::parse(&environment.arguments) {
        Ok(line) => line,
        Err(error) => {
            return fail(USAGE_ERROR, format!("bookmarks-lifecycle: {error}; see --help"));
        }
    };
    if let Some(hint) = stray_words::hint(&line.words, line.demo) {
        return fail(USAGE_ERROR, hint);
    }
    let config = Config::new(environment, &line);
    match line.command {
        Command::Help { tool: None } => print(config::HELP),
        Command::Help { tool: Some(tool) } => match tools::help::of(&tool) {
            Ok(text) => print(&text),
            Err(error) => fail(USAGE_ERROR, error.message()),
        },
        Command::Version => print(concat!("bookmarks-lifecycle ", env!("CARGO_PKG_VERSION"))),
        Command::Call { tool, arguments } => call(config, &tool, &arguments),
        Command::Tour => match tour::tell() {
            Ok(story) => print(&story),
            Err(error) => fail(FAILURE, error.message()),
        },
        Command::Doctor if config.demo => {
            fail(USAGE_ERROR, "--doctor checks your own files, so leave out --demo.")
        }
        Command::Doctor => {
            let report = doctor::examine(environment, &config);
            print_with_verdict(&report.text(), report.has_problems())
        }
        Command::Repair => match Session::new(config).repair() {
            Ok(report) => print(&report),
            Err(error) => fail(FAILURE, error.message()),
        },
        Command::Serve => serve(Session::new(config)),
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

fn call(config: Config, tool: &str, words: &[String]) -> ExitCode {
    let arguments = match arguments::as_json(tool, words) {
        Ok(arguments) => arguments,
        Err(mistake) => return fail(USAGE_ERROR, mistake),
    };
    let is_demo = config.demo;
    let session = if is_demo { demo_days::before(tool, config) } else { Ok(Session::new(config)) };
    let reply = match session.and_then(|mut it| tools::call(&mut it, tool, &arguments)) {
        Ok(reply) => reply,
        Err(error @ ToolError::BadArguments(_)) if !words.iter().any(|it| config::is_json(it)) => {
            let help = format!("To list its arguments, run: bookmarks-lifecycle --help {tool}");
            return fail(FAILURE, format!("{}\n{help}\n{}", error.message(), arguments::EXAMPLES));
        }
        Err(error) => return fail(FAILURE, error.message()),
    };
    if let Some(notice) = &reply.notice {
        tell(notice);
    }
    let Ok(json) = serde_json::from_str::<Value>(&reply.text) else { return print(&reply.text) };
    if is_demo && (json["path"].is_string() || json["applyPath"].is_string()) {
        tell("This was the demo, so the files that it wrote have been removed again.");
    }
    print_with_verdict(&format!("{json:#}"), is_all_refused(&json))
}

/// Whether the call had entries, such as the ids of a `decide`, and refused each of them. `undo` lists
/// only its first results, so its `count` is looked at too.
fn is_all_refused(reply: &Value) -> bool {
    let results = reply["results"].as_array().map_or(&[][..], Vec::as_slice);
    !results.is_empty()
        && results.iter().all(|result| result["ok"] == false)
        && reply["count"].as_u64().unwrap_or(0) == 0
}

fn print_with_verdict(text: &str, has_failed: bool) -> ExitCode {
    let printed = print(text);
    if has_failed { FAILURE.into() } else { printed }
}

/// The word as it must be typed in this system's usual shell.
fn quoted(word: &str) -> String {
    match shlex::try_quote(word) {
        Ok(quoted) if !cfg!(windows) || quoted == word => quoted.into(),
        _ => format!("\"{word}\""),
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
