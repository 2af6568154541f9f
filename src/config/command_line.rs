//! The command line: its flags, and the help text that describes them.

use std::ffi::OsString;
use std::path::Path;

use lexopt::prelude::*;

use super::{TOOL_SETS_TAKE, ToolSet, parse_tool_sets};

pub const HELP: &str = "\
bookmarks-lifecycle: a local MCP server that helps you decide about your bookmarks

Usage: bookmarks-lifecycle [OPTIONS] [WORKSPACE]

With no --call it serves MCP on stdin and stdout: register its path with your MCP client.
WORKSPACE is the folder whose .vscode/bookmarks.json the workspace tools use.

Options:
  --tour              show what it does, on sample bookmarks; reads none of your files
  --doctor            check your browsers, the stored data and the settings; changes nothing
  --call TOOL [KEY=VALUE... | JSON]
                      run one tool and print its result; exit 1 if it fails
  --demo              use sample bookmarks and a throw-away state; reads none of your files
  --tools SETS        offer only these, comma-separated: lifecycle, library, workspace, cleanup
  --repair            rebuild a damaged state from its undamaged parts and its backup
  -h, --help [TOOL]   print this, or a tool's arguments
  -V, --version       print the version

Try it:
  bookmarks-lifecycle --tour
  bookmarks-lifecycle --demo --call search_bookmarks query=sourdough limit=3

Settings are environment variables, listed in docs/settings.md. RUST_LOG=debug logs to stderr.";

/// Every long flag, without its dashes.
pub const FLAGS: [&str; 8] =
    ["tour", "doctor", "call", "demo", "tools", "repair", "help", "version"];

#[derive(Default)]
pub enum Command {
    #[default]
    Serve,
    Call {
        tool: String,
        /// One JSON object, or `key=value` pairs.
        arguments: Vec<String>,
    },
    Help {
        tool: Option<String>,
    },
    Tour,
    Doctor,
    Repair,
    Version,
}

#[derive(Default)]
pub struct CommandLine {
    pub command: Command,
    pub demo: bool,
    pub tool_sets: Option<Vec<ToolSet>>,
    /// The words that belong to no flag. A correct line has at most one, which is the workspace.
    pub words: Vec<String>,
}

impl CommandLine {
    pub fn parse(arguments: &[OsString]) -> Result<CommandLine, lexopt::Error> {
        let mut parser = lexopt::Parser::from_args(arguments);
        let mut line = CommandLine::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => {
                    let tool = tool_name(&mut parser)?;
                    return Ok(CommandLine { command: Command::Help { tool }, ..line });
                }
                Short('V') | Long("version") => {
                    return Ok(CommandLine { command: Command::Version, ..line });
                }
                Long("tour") => line.choose(Command::Tour)?,
                Long("doctor") => line.choose(Command::Doctor)?,
                Long("repair") => line.choose(Command::Repair)?,
                Long("demo") => line.demo = true,
                Long("tools") => {
                    let sets = parse_tool_sets(&parser.value()?.string()?);
                    line.tool_sets = Some(sets.ok_or(format!("--tools takes {TOOL_SETS_TAKE}"))?);
                }
                Long("call") => {
                    let tool = parser.value()?.string()?;
                    line.choose(Command::Call { tool, arguments: Vec::new() })?;
                }
                Value(word) => match (&mut line.command, word.string()?) {
                    (Command::Call { arguments, .. }, word) if is_argument(&word, arguments) => {
                        arguments.push(word)
                    }
                    (_, word) => line.words.push(word),
                },
                other => return Err(other.unexpected()),
            }
        }
        Ok(line)
    }

    fn choose(&mut self, command: Command) -> Result<(), lexopt::Error> {
        if !matches!(self.command, Command::Serve) {
            return Err("give only one of --call, --tour, --doctor and --repair".into());
        }
        self.command = command;
        Ok(())
    }
}

/// Whether a word after `--call TOOL` is meant for the tool, and is not the workspace. A slip counts as
/// meant for the tool, so that it is reported. In `query=night train`, the word `train` is such a slip
/// even if there is a folder of that name.
fn is_argument(word: &str, earlier: &[String]) -> bool {
    match earlier.first() {
        None => !Path::new(word).is_dir(),
        Some(first) if is_json(first) => {
            (is_json(word) || word.contains('=')) && !Path::new(word).is_dir()
        }
        Some(_) => true,
    }
}

/// Whether an argument of `--call` is meant as JSON, and not as a `key=value` pair.
pub fn is_json(argument: &str) -> bool {
    argument.trim_start().starts_with(['{', '['])
}

/// The word after `--help`, unless it is a flag or names a folder (the workspace).
fn tool_name(parser: &mut lexopt::Parser) -> Result<Option<String>, lexopt::Error> {
    let word = parser
        .raw_args()?
        .next_if(|word| !word.as_encoded_bytes().starts_with(b"-") && !Path::new(word).is_dir());
    word.map(|word| word.string()).transpose()
}
