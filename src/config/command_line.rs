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
  --tools SETS        offer only these, comma-separated: lifecycle, library, workspace, cleanup
  --call TOOL [JSON]  run one tool and print its result; exit 1 if it fails
  --demo              use sample bookmarks and a throw-away state; reads none of your files
  --repair            mend a damaged state from its whole parts and its backup
  -h, --help [TOOL]   print this, or a tool's arguments
  -V, --version       print the version

Try it:
  bookmarks-lifecycle --demo --call search_bookmarks '{\"query\":\"sourdough\",\"limit\":3}'
  bookmarks-lifecycle --call list_browsers

Settings are environment variables, listed in docs/settings.md. RUST_LOG=debug logs to stderr.";

#[derive(Default)]
pub enum Command {
    #[default]
    Serve,
    Call {
        tool: String,
        arguments: Option<String>,
    },
    Help {
        tool: Option<String>,
    },
    Repair,
    Version,
}

#[derive(Default)]
pub struct CommandLine {
    pub command: Command,
    pub demo: bool,
    pub tool_sets: Option<Vec<ToolSet>>,
    pub workspace: Option<String>,
}

impl CommandLine {
    pub fn parse(arguments: &[OsString]) -> Result<CommandLine, lexopt::Error> {
        let mut parser = lexopt::Parser::from_args(arguments);
        let mut line = CommandLine::default();
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => {
                    let tool = operand(&mut parser)?;
                    return Ok(CommandLine { command: Command::Help { tool }, ..line });
                }
                Short('V') | Long("version") => {
                    return Ok(CommandLine { command: Command::Version, ..line });
                }
                Long("repair") => line.command = Command::Repair,
                Long("demo") => line.demo = true,
                Long("tools") => {
                    let sets = parse_tool_sets(&parser.value()?.string()?);
                    line.tool_sets = Some(sets.ok_or(format!("--tools takes {TOOL_SETS_TAKE}"))?);
                }
                Long("call") => {
                    let tool = parser.value()?.string()?;
                    line.command = Command::Call { tool, arguments: operand(&mut parser)? };
                }
                Value(folder) if line.workspace.is_none() => {
                    line.workspace = Some(folder.string()?)
                }
                other => return Err(other.unexpected()),
            }
        }
        Ok(line)
    }
}

/// The optional word after `--help` or `--call TOOL`. Any word counts, unless it is a flag or names
/// a folder (the workspace). So mistyped JSON is reported as bad JSON, not taken for a workspace.
fn operand(parser: &mut lexopt::Parser) -> Result<Option<String>, lexopt::Error> {
    let word = parser
        .raw_args()?
        .next_if(|word| !word.as_encoded_bytes().starts_with(b"-") && !Path::new(word).is_dir());
    word.map(|word| word.string()).transpose()
}
