//! The flags.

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
  -h, --help          print this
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
    Help,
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
    pub fn of_process() -> Result<CommandLine, String> {
        let words: Result<Vec<_>, _> =
            std::env::args_os().skip(1).map(|word| word.into_string()).collect();
        let mut words =
            words.map_err(|_| "an argument is not valid Unicode")?.into_iter().peekable();
        let mut line = CommandLine::default();
        while let Some(word) = words.next() {
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) if flag == "--tools" || flag == "--call" => {
                    (flag, Some(value.to_owned()))
                }
                _ => (word.as_str(), None),
            };
            match flag {
                "-h" | "--help" => return Ok(CommandLine { command: Command::Help, ..line }),
                "-V" | "--version" => return Ok(CommandLine { command: Command::Version, ..line }),
                "--demo" => line.demo = true,
                "--tools" => {
                    let sets =
                        attached.or_else(|| words.next()).and_then(|list| parse_tool_sets(&list));
                    line.tool_sets =
                        Some(sets.ok_or_else(|| format!("--tools takes {TOOL_SETS_TAKE}"))?);
                }
                "--call" => {
                    let tool =
                        attached.or_else(|| words.next()).ok_or("--call takes a tool's name")?;
                    // Whatever follows is its arguments, so that a slip in them is reported.
                    let is_json = |next: &String| {
                        !next.starts_with('-') && !std::path::Path::new(next).is_dir()
                    };
                    line.command = Command::Call { tool, arguments: words.next_if(is_json) };
                }
                _ if flag.starts_with('-') => return Err(format!("unknown option {flag}")),
                _ if line.workspace.is_some() => {
                    return Err(format!("a second workspace was given: {flag}"));
                }
                _ => line.workspace = Some(word),
            }
        }
        Ok(line)
    }
}
