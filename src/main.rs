//! Logging, then the program in this process's environment.

use std::process::ExitCode;

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("warn")).init();
    bookmarks_lifecycle::run(&bookmarks_lifecycle::Environment::of_process())
}
